"""Exercises for 04, local minima."""

from collections.abc import Callable

import numpy as np

import gdcourse as gd

from ...inputs import Array, Point
from ...objective import Objective
from ..behaviour import labelled
from ..lesson import Lesson

lesson = Lesson("04")

lesson.question(
    "just_left_of_the_hump",
    answer="a",
    why="The top of the hump is near 0.13, so at 0 the ground already slopes down to the left. "
    "With small steps, all that matters is which side of the hump you start on.",
    wrong={
        "b": "It is a little nearer, but descent knows nothing of distances. Which way does the "
        "ground slope at 0?",
        "c": "It would stay only if the gradient at 0 were zero. Put w = 0 into the formula.",
    },
    hints=["The gradient is 4w(w² − 1) + ½. What is its sign at w = 0?"],
)


def bowl(a: float, b: float, c: float) -> Callable[[Array], float]:
    """a·w₀² + b·w₀w₁ + c·w₁², named by its formula."""
    terms = [f"{k:g}·{term}" for k, term in zip((a, b, c), ("w₀²", "w₀w₁", "w₁²")) if k]
    formula = " + ".join(terms).replace("+ -", "− ").replace("1·", "")
    return labelled(formula, lambda w: a * w[0] ** 2 + b * w[0] * w[1] + c * w[1] ** 2)


ORIGIN, ELSEWHERE = np.zeros(2), np.array([1.0, -2.0])
GULLY = labelled(  # it falls only within a few degrees of the direction (1, −1)
    "a bowl with one narrow gully",
    lambda w: 0.995 * np.dot(w, w) - np.sqrt(np.dot(w, w) / 2) * (w[0] - w[1]),
)


@lesson.exercise(
    cases=[
        (bowl(1, 0, 3), ORIGIN),
        (bowl(-1, 0, -2), ORIGIN),
        (bowl(1, 0, -1), ORIGIN),
        (labelled("always 5", lambda w: 5.0), ELSEWHERE),
        (bowl(1, 4, 1), ORIGIN),
        (bowl(1, -4, 1), ORIGIN),
        (labelled("w₀² + w₁³", lambda w: w[0] ** 2 + w[1] ** 3), ORIGIN),
        (labelled("w₁² − w₀³", lambda w: w[1] ** 2 - w[0] ** 3), ORIGIN),
        (labelled("w₁² + w₀³", lambda w: w[1] ** 2 + w[0] ** 3), ORIGIN),
        (labelled("w₀² − w₁³", lambda w: w[0] ** 2 - w[1] ** 3), ORIGIN),
        (labelled("‖w‖² − 20‖w‖⁴", lambda w: np.dot(w, w) - 20 * np.dot(w, w) ** 2), ORIGIN),
        (labelled("(w₀−1)² − (w₁+2)²", lambda w: (w[0] - 1) ** 2 - (w[1] + 2) ** 2), ELSEWHERE),
        (labelled("(w₀−1)² + (w₁+2)² − 7", lambda w: np.sum((w - ELSEWHERE) ** 2) - 7), ELSEWHERE),
        (labelled("3 − (w₀−1)² − (w₁+2)²", lambda w: 3 - np.sum((w - ELSEWHERE) ** 2)), ELSEWHERE),
        (GULLY, ORIGIN),
    ],
    hints=[
        "The point at angle a on the ring is `w + 0.1 * np.array([np.cos(a), np.sin(a)])`.",
        "Collect `loss(point) - loss(w)` for all 16 angles, and look at the largest and smallest.",
    ],
    mistakes={
        "You look along the two axes only. A saddle can rise along both and still fall away "
        "between them.": {"16": "4"},
        "Minimum and maximum have changed places. At a minimum, every neighbour is higher.": {
            "loss(point) - loss(w)": "loss(w) - loss(point)"
        },
        "You compare the neighbours with zero. Compare them with the loss at w.": {
            " - loss(w)": ""
        },
        "Your ring is too wide, and reaches beyond a small dip. Its radius should be 0.1.": {
            "0.1 * ": ""
        },
        "You look round only half of the ring. A whole turn is 2π.": {"2 * np.pi": "np.pi"},
        "Your points miss a narrow way down. Are there 16, evenly spaced, with their angles in "
        "radians? A whole turn is 2π.": {"2 * np.pi": "360"},
        "Your ring is centred on the origin. It should be centred on w.": {"w + 0.1": "0.1"},
        "Level ground is being given another name. Test for it too.": [
            {'"plateau"': f'"{kind}"'} for kind in ("minimum", "maximum", "saddle")
        ],
    },
)
def kind_of_flat(loss: Callable[[Array], float], w: Array) -> str:
    """The gradient is zero at all four kinds of point, so only the ground around can tell them
    apart. A ring will do for two parameters; with a million, there are too many ways to look."""
    rises = []
    for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False):
        point = w + 0.1 * np.array([np.cos(angle), np.sin(angle)])
        rises.append(loss(point) - loss(w))
    if min(rises) < 0 < max(rises):
        return "saddle"
    if max(rises) > 0:
        return "minimum"
    if min(rises) < 0:
        return "maximum"
    return "plateau"


DIPS = labelled("two dips", gd.landscapes.two_dips)
RIPPLES = labelled("many minima", gd.landscapes.many_minima)


@lesson.exercise(
    cases=[
        (DIPS, [1.0, -1.9, 0.5], 0.02, 10),
        (DIPS, [-0.3, 1.5], 0.05, 30),
        (RIPPLES, np.array([[3.0, 3.0], [-3.0, 0.1], [1.2, -1.3], [0.0, 2.9]]), 0.1, 20),
        (DIPS, [1.5, 0.6], 0.01, 5),
    ],
    hints=[
        "`gd.descend(f, start, learning_rate=..., max_steps=...)` gives a run for each start.",
        "A run's last point is `run.end`, and the loss there is `run.losses[-1]`.",
    ],
    mistakes={
        "You pick the start with the lowest loss. A low start can lead to a poor minimum, so "
        "compare where the runs end.": {"losses[-1]": "losses[0]"},
        "You keep the run with the highest loss.": {"min(runs": "max(runs"},
        "You return the last run's end, whether or not it was the best.": {
            "return best.end": "return runs[-1].end"
        },
        "You return the first run's end, whether or not it was the best.": {
            "return best.end": "return runs[0].end"
        },
        "That is the lowest loss. Return the point at which it was found.": {
            "best.end": "best.losses[-1]"
        },
        "That is the whole path of the best run. Return only its last point.": {
            "best.end": "best.path"
        },
        "That is the best start. Return where it ended.": {"best.end": "best.path[0]"},
        "The runs do not use both of your inputs `learning_rate` and `max_steps`. Pass them on.": [
            {", max_steps=max_steps": ""},
            {", learning_rate=learning_rate": ""},
            {", learning_rate=learning_rate, max_steps=max_steps": ""},
        ],
    },
    errors={"truth value": "Two points are being compared. Compare their losses, with `f.loss`."},
)
def best_of(f: Objective, starts: Array, learning_rate: float, max_steps: int) -> Point:
    """The loss tells you which of your answers is best. It cannot tell you that no better one
    exists."""
    runs = []
    for start in starts:
        runs.append(gd.descend(f, start, learning_rate=learning_rate, max_steps=max_steps))
    best = min(runs, key=lambda run: run.losses[-1])
    return best.end


lesson.question(
    "restarts_for_99",
    core=False,
    answer=31,
    why="All of k starts fail with probability 0.86ᵏ, which first drops below 0.01 at k = 31.",
    wrong={
        30: "Very nearly: 30 starts all fail 1.08% of the time. Round up.",
        30.5: "That is where the chance reaches 99%. Starts come in whole numbers, so round up.",
        7: "Seven starts find it once on average, but all seven fail about a third of the time.",
        8: "Chances do not add. Eight starts all fail 30% of the time.",
    },
    hints=["Find the chance that every one of k starts fails, and make it less than 0.01."],
)


@lesson.exercise(
    core=False,
    cases=[
        (labelled("w²", lambda w: w**2), -1.0, 3.0),
        (labelled("two dips", lambda w: (w**2 - 1) ** 2 + w / 2), -1.0, 1.0),
        (labelled("two dips", lambda w: (w**2 - 1) ** 2 + w / 2), -1.0, 2.0),
        (labelled("sin w", lambda w: np.sin(w)), 0.5, 5.0),
    ],
    hints=[
        "A share p of the way from a to b is (1 − p)·a + p·b. `np.linspace(0, 1, 101)` gives p.",
        "The chord's height there is the same mixture of loss(a) and loss(b).",
    ],
    mistakes={
        "You measure the chord above the curve. We want the curve above the chord.": {
            "curve - chord": "chord - curve"
        },
        "You test the middle only. The curve may rise above the chord somewhere else.": {
            "np.linspace(0, 1, 101)": "np.array([0.5])"
        },
        "Keep the sign. A curve that sags below its chord is just what a convex one does.": {
            "curve - chord": "abs(curve - chord)"
        },
        "The chord runs the wrong way: at a it should have the height loss(a).": {
            "loss(a) + p * loss(b)": "loss(b) + p * loss(a)"
        },
    },
)
def height_above_chord(loss: Callable[[Point], Point], a: float, b: float) -> float:
    """A result above zero proves that the loss is not convex. Zero proves nothing, since another
    pair of points might fail."""
    p = np.linspace(0, 1, 101)
    curve = loss((1 - p) * a + p * b)
    chord = (1 - p) * loss(a) + p * loss(b)
    return np.max(curve - chord)
