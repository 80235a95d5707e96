"""Exercises for 03, precision and stopping."""

import math

import numpy as np

from ... import landscapes
from ...inputs import Array, Point
from ...objective import Objective
from ..behaviour import labelled
from ..lesson import Lesson

lesson = Lesson("03")

SQUARE = labelled("w²", landscapes.parabola())
BOWL = labelled("the bowl", landscapes.bowl)


@lesson.exercise(
    cases=[
        (np.array([1.0, 1.0]), np.array([4.0, -3.0])),
        (np.array([0.5, -2.0, 3.0]), np.array([0.0, -1.0, 1.0])),
        (np.array([2.0]), np.array([1.6])),
    ],
    hints=["Subtract the two points first. Then use Pythagoras, or `np.linalg.norm`."],
    mistakes={
        "That is the square of the length. One operation is still to come.": {
            "np.sqrt(np.sum(step**2))": "np.sum(step**2)"
        },
        "That is the distance along the streets of a grid. We want it as the crow flies.": {
            "np.sqrt(np.sum(step**2))": "np.sum(np.abs(step))"
        },
        "Moves along different axes are cancelling. Square them before you add.": [
            {"np.sqrt(np.sum(step**2))": "np.abs(np.sum(step))"},
            {"np.sqrt(np.sum(step**2))": "np.sum(step)"},
        ],
        "That is the distance along each axis. Combine them by Pythagoras.": {
            "np.sqrt(np.sum(step**2))": "np.abs(step)"
        },
        "That compares the points' distances from zero. Subtract first, and then measure.": [
            lambda before, after: abs(np.linalg.norm(after) - np.linalg.norm(before)),
            lambda before, after: np.linalg.norm(after) - np.linalg.norm(before),
        ],
    },
    errors={
        "truth value": "An array was used where it does not fit. `np.linalg.norm` measures one "
        "array, so subtract the points first."
    },
)
def step_length(before: Array, after: Array) -> float:
    """A length is never negative, and no coordinate can cancel another. `np.linalg.norm(step)`
    says the same in one call."""
    step = after - before
    return np.sqrt(np.sum(step**2))


TESTS = ("gradient", "step", "loss")


@lesson.exercise(
    cases=[
        *[(SQUARE, 2.0, 0.3, 0.05, test, 20) for test in TESTS],
        *[(SQUARE, -2.0, 0.1, 0.01, test, 50) for test in TESTS],
        *[(BOWL, np.array([-4.0, 3.0]), 0.5, 0.011, test, 50) for test in TESTS],
        (BOWL, np.array([-3.0, 2.0]), 0.05, 4.1, "gradient", 9),
        (BOWL, np.array([-3.0, 2.0]), 0.05, 0.24, "step", 9),
        (SQUARE, 1.0, 1.2, 0.01, "loss", 4),
        (SQUARE, 2.0, 0.01, 1e-3, "gradient", 5),
    ],
    hints=[
        "Begin with your loop from lesson 2, and keep the old point as `before` when you step.",
        "After each step, use `if`, `elif` and `else` to work out one number, `size`.",
        "Append the new point first. Then `if size < precision: break`.",
    ],
    mistakes={
        "The change in the loss needs its absolute value. As it is, the sign decides when you "
        "stop.": [
            {"abs(f.loss(w) - f.loss(before))": "f.loss(w) - f.loss(before)"},
            {"abs(f.loss(w) - f.loss(before))": "f.loss(before) - f.loss(w)"},
        ],
        "You test the loss itself. The test is on its change, since the lowest loss need not "
        "be zero.": {"abs(f.loss(w) - f.loss(before))": "f.loss(w)"},
        "You test the gradient from before the step, and so stop one step late. Test it at the "
        "new point.": {"norm(f.gradient(w))": "norm(f.gradient(before))"},
        "With two parameters, a size is a length by Pythagoras, which is neither the largest "
        "entry nor their sum.": [
            {f"np.linalg.norm({vector})": f"np.{reduce}(np.abs({vector}))" for vector in vectors}
            for vectors in (["w - before"], ["f.gradient(w)"], ["w - before", "f.gradient(w)"])
            for reduce in ("max", "sum")
        ],
        "The comparison is the wrong way round. Stop when the size is below the precision.": {
            "size < precision": "size > precision"
        },
        "The run never stops early. Leave the loop when the test passes.": {"break": "pass"},
        "The step that passed the test is missing from the path. Append it before you leave.": {
            "break": "return path[:-1]"
        },
        "The points are right, but the path should begin with the start.": {"[start]": "[]"},
        "The run can go on past `max_steps`. That limit must hold whatever the test says.": {
            "range(max_steps)": "range(5000)"
        },
        "The end is right. Return the whole path, so that it can be drawn.": {
            "return path": "return w"
        },
        "Your path climbs. The gradient points uphill.": {"w - learning_rate": "w + learning_rate"},
    },
    errors={
        "truth value": "An array was compared where one number is needed. `abs` gives a size for "
        "each entry; the length of the whole array is `np.linalg.norm`."
    },
)
def path_until(
    f: Objective, start: Point, learning_rate: float, precision: float, stop_on: str, max_steps: int
) -> list[Point]:
    """The three tests differ only in which size they measure. The `for` loop is the safety net:
    it ends the run even when the test never passes."""
    w = start
    path = [start]
    for _ in range(max_steps):
        before = w
        w = w - learning_rate * f.gradient(w)
        path.append(w)
        if stop_on == "gradient":
            size = np.linalg.norm(f.gradient(w))
        elif stop_on == "step":
            size = np.linalg.norm(w - before)
        else:
            size = abs(f.loss(w) - f.loss(before))
        if size < precision:
            break
    return path


lesson.question(
    "steps_per_digit",
    answer=math.log(10) / -math.log(0.98),
    tolerance=0.015,
    why="Each step multiplies the distance by 0.98, and 0.98 to the power 114 is a tenth. A rate "
    "ten times smaller costs about ten times the steps for every digit.",
    wrong={
        229: "That uses a factor of 0.99. The factor is 1 − αc, and the curvature of w² is 2.",
        10.3: "That is the cost at rate 0.1.",
        50: "Fifty steps of 2% would do it if each took 2% of the first distance. But each takes "
        "2% of what is left.",
    },
    hints=["Find the factor 1 − αc. Which power of it is 0.1? `np.log(0.1) / np.log(...)`."],
)

lesson.question(
    "fooled_by_a_bounce",
    answer="loss",
    why="The loss is 4 at both 2 and −2, so its change is exactly zero. The step and the gradient "
    "both have size 4, and rightly refuse to stop.",
    wrong={
        "step": "Each step is from 2 to −2 or back. How long is that?",
        "gradient": "The gradient is 4 at one end of the bounce and −4 at the other. Is it small?",
    },
    hints=["Write down w, the loss and the gradient at 2 and at −2. What does not change?"],
)


@lesson.exercise(
    core=False,
    cases=[
        ([5, 4, 4.5, 4.2, 3], 2),
        ([5, 6, 4, 4.5, 3, 3.5, 3.2, 3.1, 1], 3),
        ([9, 7, 7, 7, 2], 2),
        ([3, 2, 1], 1),
        ([4, 5, 3, 6, 2, 7, 8], 2),
        ([1, 2, 3, 4], 3),
    ],
    hints=[
        "Keep two things as you go: the best loss so far, and the step at which it came.",
        "At step t, the wait so far is t minus that step.",
    ],
    mistakes={
        "You compare each loss with the one before. Compare it with the best so far.": {
            "        if t - best_step": "        best = loss\n        if t - best_step"
        },
        "Your count of failures never goes back to zero. A new best starts the wait afresh.": {
            "loss, t\n": "loss, best_step + (t > 0)\n"
        },
        "You wait one step too long.": {">= patience": "> patience"},
        "A loss that only equals the best is not an improvement.": {"loss < best": "loss <= best"},
        "That is the step of the best loss. Return the step at which patience runs out.": {
            "return t": "return best_step"
        },
        "If patience never runs out, the run ends on its last step, whose index is one less than "
        "the length.": {"len(losses) - 1": "len(losses)"},
    },
)
def patient_stop(losses: list[float], patience: int) -> int:
    """One lucky or unlucky step cannot end the run: only a long spell without a new best can.
    Lesson 10 uses the same idea under the name of early stopping."""
    best, best_step = np.inf, 0
    for t, loss in enumerate(losses):
        if loss < best:
            best, best_step = loss, t
        if t - best_step >= patience:
            return t
    return len(losses) - 1
