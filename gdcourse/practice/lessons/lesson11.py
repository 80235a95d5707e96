"""Exercises for 11, decay and line search."""

from collections.abc import Iterator

import numpy as np

from ... import landscapes
from ...inputs import Point
from ...rules import Steps, basic
from ...schedules import Schedule
from ..behaviour import labelled
from ..code import Known
from ..lesson import Lesson
from ..rule import ON_ROWS

lesson = Lesson("11")

lesson.rule(
    basic,
    name="basic_rule",
    why="Those three lines now run on any objective, with any batches and any schedule.",
    hints=[
        "Inside the loop, `f.gradient(w)` is the gradient at the current point.",
        "Subtract the learning rate times that gradient from `w`.",
    ],
    mistakes={
        "Your steps use only the sign of the gradient. Basic descent uses its size too.": {
            "f.gradient(w)": "np.sign(f.gradient(w))"
        },
        "Your steps use the loss, which says how high the ground is, not which way it slopes.": {
            "f.gradient": "f.loss"
        },
        "Your rule yields the step alone. Yield the point that the step leads to.": [
            {"w - learning_rate": "learning_rate"},
            {"w - learning_rate": "-learning_rate"},
        ],
        "Every step sets out from the start. Assign the new point to `w` before yielding it.": {
            "w = w -": "new = w -",
            "yield w": "yield new",
        },
    },
)


@lesson.exercise(
    cases=[(t, 0.8, 0.5, 3) for t in (0, 2, 3, 7)] + [(25, 0.3, 0.9, 10), (4, 2.0, 0.2, 1)],
    hints=[
        "How many whole stairs lie behind step t? `7 // 3` divides and rounds down.",
        "Multiplying by the factor that many times is raising it to a power.",
    ],
    mistakes={
        "Your rate slides down smoothly. It should stay level until a whole stair has passed.": {
            "//": "/"
        },
        "Your rate drops at every step. It should drop only once in `every` steps.": {
            "t // every": "t"
        },
        "Your rate drops one step early. Steps 0 to `every - 1` all use the first rate.": {
            "t //": "(t + 1) //"
        },
        "Your rate drops one step late. Step number `every` is the first of the second stair.": [
            {"t //": "max(0, t - 1) //"},
            {"t //": "(t - 1) //"},
        ],
        "Your rate has dropped once too often. The first stair is the rate itself.": {
            "t // every": "t // every + 1"
        },
        "Your rate climbs back up. `%` gives the remainder, not the number of whole stairs.": {
            "//": "%"
        },
        "The factor is multiplied by the number of stairs. It should be applied once for each.": {
            "**": "*"
        },
        "The power applies to the first rate as well. Only the factor is repeated.": {
            "rate * factor": "(rate * factor)"
        },
        "`**` is worked out before `//`. Are brackets missing?": {"**stairs": "**t // every"},
        "Your rate always halves. Use `factor`.": {"factor**": "0.5**"},
    },
)
def staircase(t: int, rate: float, factor: float, every: int) -> float:
    """Whole-number division counts the stairs behind us, and each multiplies in the factor."""
    stairs = t // every
    return rate * factor**stairs


@lesson.exercise(
    core=False,
    cases=[
        ([3.0, 2.0], 2, labelled("0.5 / (1 + t)", lambda t: 0.5 / (1 + t))),
        ([4.0, 30.0, 5.0], 4, labelled("0.4 × 0.9ᵗ", lambda t: 0.4 * 0.9**t)),
        ([1.0, -2.0, 6.0, 3.0], 1, labelled("0.5 / (1 + t)", lambda t: 0.5 / (1 + t))),
    ],
    hints=[
        "Use two loops, one inside the other. The update is guess − rate × (guess − sample).",
        "Keep a counter that goes up by one after each update. Where must it be set to zero?",
    ],
    mistakes={
        "Your schedule's counter is reset at each epoch, so the rate keeps jumping back up. "
        "It should run on from one epoch to the next.": {
            "schedule(t)": "schedule(t % len(samples))"
        },
        "Your t counts epochs. It should count updates.": {
            "schedule(t)": "schedule(t // len(samples))"
        },
        "Your first update uses `schedule(1)`. The count starts at 0.": {" t = 0": " t = 1"},
        "Your rate never changes. Does the counter go up, and is the schedule asked again?": {
            "schedule(t)": "schedule(0)"
        },
        "Your guess starts again at each epoch. It should carry on.": {
            "        for sample": "        guess = 0\n        for sample"
        },
        "You go through the samples only once. Is `return` inside the loop over epochs?": {
            "range(n_epochs)": "range(1)"
        },
        "Your guess moves away from each sample. Step against the gradient.": {
            "guess - schedule": "guess + schedule"
        },
    },
)
def scheduled_epochs(samples: list[float], n_epochs: int, schedule: Schedule) -> float:
    """The counter lives outside both loops, so the rate keeps falling across the epochs."""
    guess = 0.0
    t = 0
    for _ in range(n_epochs):
        for sample in samples:
            guess = guess - schedule(t) * (guess - sample)
            t += 1
    return guess


# Starts are arrays, so that `g @ g` works, and the rates are bold enough to need halving.
SEARCHES = [
    (labelled("a bowl", landscapes.bowl), np.array([1.0, 2.0]), 1.3),
    (labelled("the narrow valley", landscapes.valley), np.array([-4.0, 1.5]), 0.3),
    (labelled("a loss on batches of 2 rows", ON_ROWS), np.array([2.0, -1.0]), 1.7),
    (labelled("a shallow bowl", landscapes.ellipse(0.01, 0.2, 30)), np.array([1.0, -2.0]), 19.0),
    (labelled("a bowl", landscapes.bowl), np.array([-3.0, 0.5]), 0.07),
    # Here both sides of the test are equal, so a loop that halves on ≥ never ends.
    (labelled("a bowl, from its very bottom", landscapes.bowl), np.array([0.0, 0.0]), 1.0),
]
SEARCH_MISTAKES: Known = {
    "Your rule accepts any fall in the loss, however small. It should ask for a share of what "
    "the slope promises.": {" - share * rate * np.sum(g**2)": ""},
    "Your test lets the loss rise. Should the share of the promise be added or subtracted?": {
        "loss - share": "loss + share"
    },
    "Your rule halves at most once a step. It should go on until the test passes.": {"while": "if"},
    "Your rule never halves the rate: it always takes the first trial.": {"while": "if False and"},
    "The promise is the rate times the squared length of the gradient. Is the square there?": {
        "np.sum(g**2)": "np.linalg.norm(g)"
    },
    "The promise needs the sum of the gradient's squares: square first, add, and do not divide.": [
        {"np.sum(g**2)": "np.sum(g) ** 2"},
        {"np.sum(g**2)": "np.mean(g**2)"},
    ],
    "Your rule always asks for a tenth of the promise. Use `share`.": {"share *": "0.1 *"},
}


def backtracking(w: Point, steps: Steps, share: float = 0.1) -> Iterator[Point]:
    """The loss and gradient at w are found once, and each trial then costs one more loss."""
    for f, rate in steps:
        loss, g = f.loss(w), f.gradient(w)
        while f.loss(w - rate * g) > loss - share * rate * np.sum(g**2):
            rate = rate / 2
        w = w - rate * g
        yield w


lesson.rule(
    backtracking,
    problems=SEARCHES,
    settings=[{"share": 0.4}],
    hints=[
        "Before any trial, store the loss and the gradient at `w`. ‖g‖² is `np.sum(g**2)`.",
        "While the condition fails, halve `rate`. Both sides of the condition depend on it.",
        "The condition holds when its sides are equal, as they are at a minimum. Halve on `>`.",
        "Move `w` only after the `while` loop has ended.",
    ],
    mistakes=SEARCH_MISTAKES
    | {
        "Your rate never recovers: each step begins from the last one's halved rate. Begin "
        "afresh from the rate that you are handed.": {
            "    for f, rate in steps:": "    rate = np.inf\n    for f, handed in steps:",
            "        loss, g": "        rate = min(rate, handed)\n        loss, g",
        },
    },
)


def thrifty_search(w: Point, steps: Steps, share: float = 0.1) -> Iterator[Point]:
    """A generator keeps its variables between steps, so a memory costs one line before the loop.
    Doubling lets the rate grow again when the ground allows."""
    rate = None
    for f, first_rate in steps:
        rate = first_rate if rate is None else 2 * rate
        loss, g = f.loss(w), f.gradient(w)
        while f.loss(w - rate * g) > loss - share * rate * np.sum(g**2):
            rate = rate / 2
        w = w - rate * g
        yield w


lesson.rule(
    thrifty_search,
    core=False,
    problems=SEARCHES,
    settings=[{"share": 0.4}],
    hints=[
        "The accepted rate must outlive its step. Give it a variable that is made before the loop.",
        "Start that variable as `None`, so that you can tell the first step from the others.",
    ],
    mistakes=SEARCH_MISTAKES
    | {
        "Every step begins from the rate that is handed over. Is the `for` line overwriting the "
        "rate that you meant to remember?": {"2 * rate": "first_rate"},
        "Your rate can shrink but never grow. Double it before each new search.": {
            "2 * rate": "rate"
        },
        "The first step should begin from the rate as it is handed over, not doubled.": {
            "= first_rate": "= 2 * first_rate"
        },
    },
)

lesson.question(
    "out_of_fuel",
    core=False,
    answer=4,
    why="The rates add up to 0.1 / (1 − 0.95) = 2, and each is multiplied by the gradient, 2. "
    "A minimum further off than that would never be reached.",
    wrong={
        2: "That is the sum of the rates. Each step is a rate times the gradient.",
        0.2: "That is the first step. Add up all of them.",
        3.8: "That leaves out the first step, at t = 0.",
        float("inf"): "There are endlessly many steps, but they shrink fast enough to have a sum.",
    },
    hints=["1 + r + r² + … = 1 / (1 − r). Or add up a thousand steps in Python."],
)
