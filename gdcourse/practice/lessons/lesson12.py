"""Exercises for 12, momentum and Nesterov."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from ... import landscapes
from ...inputs import Point
from ...rules import Steps, momentum, nesterov
from ..behaviour import labelled
from ..code import Known
from ..lesson import Lesson
from ..rule import PROBLEMS

lesson = Lesson("12")


@lesson.exercise(
    cases=[([8.0, 4.0, 8.0], 0.75), ([1.0, -3.0, 2.5, 0.0, 7.0], 0.9), ([5.0, 2.0], 0.0)],
    hints=[
        "Set `v` to 0 and make an empty list, both before a loop over the readings.",
        "Inside the loop, update `v` by the formula and then append it.",
    ],
    mistakes={
        "Only the first reading is used. Is `return` indented inside the loop?": {
            "    return averages": "        return averages"
        },
        "The two shares are swapped. β is the share of the old average that is kept.": {
            "beta * v + (1 - beta)": "(1 - beta) * v + beta"
        },
        "Each reading goes in whole, which makes a fading sum. What share should it have?": {
            "(1 - beta) * ": ""
        },
        "Your average forgets everything at each reading. Is `v` updated, and made before the "
        "loop?": {"beta * v": "0"},
        "You blend each reading with the one before. Blend it with the average so far.": {
            "append(v)": "append(v); v = x"
        },
        "The starting 0 is in your list. Give one value for each reading.": {"= []": "= [0]"},
        "Each value is recorded before its update, so your list runs one behind.": {
            "return averages": "return [0] + averages[:-1]"
        },
        "That is the last value. Return the list of all of them.": {"return averages": "return v"},
        "Your average starts from the first reading. That is a sensible choice, but the methods "
        "ahead start from 0, so do that here.": {"v = 0.0": "v = readings[0]"},
    },
)
def moving_average(readings: list[float], beta: float) -> list[float]:
    """One number carries the whole history. It starts too near zero, which lesson 14 will mend."""
    v = 0.0
    averages = []
    for x in readings:
        v = beta * v + (1 - beta) * x
        averages.append(v)
    return averages


lesson.question(
    "top_speed",
    answer=2,
    why="The velocity stops growing when v = 0.9v + 2, at v = 20, so a step is 0.1 × 20. On a "
    "steady slope, momentum multiplies the rate by 1/(1 − β).",
    wrong={
        0.2: "That is the first step. The velocity goes on building up.",
        0.38: "That is the second step. The velocity goes on building up.",
        20: "That is the velocity. A step is the learning rate times that.",
        -2: "That is the change in w. Give the step's length, without a sign.",
        1.8: "That is the part due to the old velocity. The new gradient adds to it.",
        0.2 / 0.9: "At the limit v = βv + g. Solving that divides by 1 − β, not by β.",
    },
    hints=["At the limit, the update leaves v unchanged. Solve v = 0.9v + 2."],
)

# Momentum has many right forms, and a mistake may be made in any of them. So one rule, `ball`,
# plays them all: its `form` is the notes that apply, and its `slip` is a mistake's message.
DAMPED = (
    "It is damped: the gradient enters with a share 1 − β, so it acts like the course's form at "
    "1 − β times the rate."
)
DAMPED_LATER = (
    "It is damped, except that the first gradient enters whole, as with PyTorch's `dampening`. "
    "Later ones count for 1 − β of what they do in the course's form."
)
RATE_INSIDE = (
    "The rate is inside the velocity, where the course keeps it outside. That matters only under "
    "a schedule, which yours feels later."
)
PYTORCH = (
    "It is PyTorch's form, whose w is the course's look-ahead point. At a constant rate both take "
    "their gradients in the same places."
)
WHOLE = "The step adds the whole gradient, not its damped share."

CLIMBS = (
    "Your rule climbs: the velocity is added with the wrong sign. A `v` that gathers gradients "
    "points uphill."
)
FIGHTS = "The old velocity enters with the wrong sign, so it fights the new gradient."
FORGETS = (
    "Your rule forgets, and so acts like basic descent. Is `v` reset inside the loop, or left out "
    "of the step?"
)
NEVER_FADES = "Your velocity never fades. β should multiply the old velocity."
FIXED_BETA = "Your rule always uses β = 0.9. Use the argument `beta`."
SWAPPED = "β and 1 − β are swapped. β is the share of the old velocity that is kept."
RATE_TWICE = "The learning rate is applied twice: inside the velocity, and again in the step."
STALE = "Your step uses the velocity from before its update, so the first step goes nowhere."
SLIPS = [CLIMBS, FIGHTS, FORGETS, NEVER_FADES, FIXED_BETA, SWAPPED, RATE_TWICE, STALE]

NO_LOOK = "This is plain momentum: the gradient is taken at `w`, not at the look-ahead point."
BEHIND = "Your rule looks behind. The look-ahead point lies the way that the step will go."
TOO_FAR = "Your rule looks too far ahead. The velocity fades by β before it moves `w`."
WRONG_REACH = (
    "Your look-ahead and your step disagree about the learning rate. Either both multiply `v` by "
    "it, or neither does."
)
FROM_AHEAD = "Your step sets out from the look-ahead point, so the old velocity is used twice."
LOOKING_SLIPS = [NO_LOOK, BEHIND, TOO_FAR, WRONG_REACH, FROM_AHEAD]

Form = tuple[str, ...]
FORMS: list[Form] = list(product(["", DAMPED, DAMPED_LATER], ["", RATE_INSIDE]))
PYTORCH_FORMS = [(PYTORCH, *form) for form in FORMS]
PYTORCH_FORMS += [(PYTORCH, *form, WHOLE) for form in FORMS if form[0]]


def ball(
    w: Point, steps: Steps, beta: float, *, form: Form, looks: bool, slip: str = ""
) -> Iterator[Point]:
    beta = {FIXED_BETA: 0.9, SWAPPED: 1 - beta}.get(slip, beta)
    keep = {FIGHTS: -beta, FORGETS: 0, NEVER_FADES: 1}.get(slip, beta)
    reach = {NO_LOOK: 0, FORGETS: 0, BEHIND: -beta, TOO_FAR: 1}.get(slip, beta) if looks else 0
    v: Point = 0
    for t, (f, rate) in enumerate(steps):
        share = 1 - beta if DAMPED in form or (DAMPED_LATER in form and t) else 1
        inner, outer = (rate, 1.0) if RATE_INSIDE in form else (1.0, rate)
        inner, outer = {RATE_TWICE: (rate, rate), CLIMBS: (inner, -outer)}.get(slip, (inner, outer))
        ahead = w - (inner if slip == WRONG_REACH else outer) * reach * v
        g, old = inner * f.gradient(ahead), v
        v = keep * v + share * g
        direction = old if slip == STALE else v
        if PYTORCH in form:
            direction = beta * direction + (1 if WHOLE in form else share) * g
        w = (ahead if slip == FROM_AHEAD else w) - outer * direction
        yield w


def variants(forms: list[Form], looks: bool) -> Known:
    return {" ".join(filter(None, form)): partial(ball, form=form, looks=looks) for form in forms}


def mistakes(slips: list[str], forms: list[Form], looks: bool) -> Known:
    return {
        slip: [partial(ball, form=f, looks=looks and PYTORCH not in f, slip=slip) for f in forms]
        for slip in slips
    }


EITHER_SIGN = "Gathering −g and adding the velocity, as some books do, gives the very same path."

lesson.rule(
    momentum,
    why=f"`v` is made before the loop, so it carries each step into the next. {EITHER_SIGN}",
    settings=[{"beta": 0.6}],
    hints=[
        "Set `v = 0` above the `for` line. Anything set inside the loop is set at every step.",
        "Inside the loop there are two updates: first `v`, from the gradient, then `w`, from `v`.",
    ],
    variants=variants(FORMS[1:], looks=False),
    mistakes=mistakes(SLIPS, FORMS, looks=False)
    | {
        "β multiplies the new gradient. It should multiply only the old velocity.": [
            {"beta * v + ": "v + beta * "},
            {"beta * v + ": "beta * v + beta * "},
        ],
        "Your rule remembers only the previous gradient. The velocity should build on the "
        "previous velocity.": {
            "f.gradient(w)": "(g := f.gradient(w))",
            "yield w": "v = g; yield w",
        },
        "That is Nesterov's method, which comes next. Here, take the gradient at `w`.": nesterov,
    },
)

lesson.rule(
    nesterov,
    why=f"It is momentum with the gradient taken in a better place. {EITHER_SIGN}",
    settings=[{"beta": 0.6}],
    hints=[
        "Begin with your momentum. Only the point at which the gradient is taken changes.",
        "Work out the look-ahead point from the old `v`, and keep it in a variable of its own: "
        "the step still sets out from `w`.",
    ],
    variants=variants(FORMS[1:], looks=True) | variants(PYTORCH_FORMS, looks=False),
    mistakes=mistakes(SLIPS[:-1], FORMS + PYTORCH_FORMS, looks=True)
    | mistakes([STALE, *LOOKING_SLIPS], FORMS, looks=True)
    | {"Your step has the wrong sign, although your look-ahead is right.": {"w = w -": "w = w +"}},
)


def restarting(w: Point, steps: Steps, beta: float = 0.9) -> Iterator[Point]:
    """The ball gathers speed while it rolls downhill, and is stopped as soon as it climbs. So a
    β that is too large does much less harm."""
    v: Point = 0
    for f, learning_rate in steps:
        g = f.gradient(w)
        if np.sum(g * v) < 0:
            v = 0
        v = beta * v + g
        w = w - learning_rate * v
        yield w


lesson.rule(
    restarting,
    core=False,
    # Starts are arrays, so that `g @ v` works.
    problems=[(labelled("a bowl", landscapes.bowl), np.array([-4.0, 1.5]), 0.2)]
    + [problem for problem in PROBLEMS if np.ndim(problem[1])],
    settings=[{"beta": 0.6}],
    hints=[
        "Store the gradient in `g`, since you need it twice.",
        "The test is `np.sum(g * v) < 0`. It goes between finding `g` and updating `v`.",
    ],
    variants={DAMPED: {"beta * v + g": "beta * v + (1 - beta) * g"}},
    mistakes={
        "Your ball never restarts: this is plain momentum.": {"< 0": "< -np.inf"},
        "Your ball stops when it is rolling downhill. The step is −αv, so which sign of g·v "
        "means uphill?": [{"< 0": "> 0"}],
        "Your rule stops each parameter separately. Make one test, for the whole velocity.": {
            "np.sum(g * v) < 0": "True",
            "            v = 0": "            v = np.where(g * v < 0, 0, v)",
        },
        "You test the new velocity. Test the old one, before the gradient joins it.": {
            "np.sum(g * v) < 0": "np.sum(g * (beta * v + g)) < 0"
        },
        "After a restart your ball stands still for a step. It should take the new gradient.": {
            "            v = 0": "            v = g = 0"
        },
    },
    errors=dict.fromkeys(
        ["truth value of an array", "not have enough dimensions"],
        "The test needs one number. A dot product does not give one while `v` is a plain 0, but "
        "`np.sum(g * v)` does.",
    ),
)
