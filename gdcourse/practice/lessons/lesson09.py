"""Exercises for 09, logistic regression."""

from typing import Any

import numpy as np

from ...inputs import Array
from ...losses import sigmoid
from ..behaviour import Function
from ..lesson import Lesson

lesson = Lesson("09")

lesson.question(
    "chance_of_chinstrap",
    answer=1 / (1 + np.exp(-1)),
    tolerance=0.01,
    why="The score is −2 + 6 × 0.5 = 1, and 1/(1 + e⁻¹) = 0.73. The model leans towards "
    "Chinstrap, and expects to be wrong about one such bird in four.",
    wrong={
        1: "That is the score. The sigmoid turns it into a probability.",
        0.269: "That is the chance of an Adelie. Mind the minus sign in e^(−z).",
        0.622: "That is the sigmoid of x itself. Work out the score first.",
        0.953: "The score has lost its bias, w₀.",
        73: "Right as a percentage. Give it as a probability, between 0 and 1.",
    },
    hints=["First the score, z = w₀ + w₁x. Then 1/(1 + e^(−z)); Python has `np.exp`."],
)

lesson.question(
    "descending_mistakes",
    answer="c",
    why="A tiny nudge changes no bird's label, so the slope is zero and so is the step. Descent "
    "needs a loss that notices a small improvement.",
    wrong={
        "a": "The stairs do lead down, but descent cannot see them. It knows only the slope "
        "under its feet.",
        "b": "A slow walk still needs a slope. How many labels does a tiny nudge to w₀ change?",
        "d": "Only exactly on the edge of a stair is there a jump. What is the slope elsewhere?",
    },
    hints=["What is the slope of the right-hand plot, on any one stair?"],
)

OVERFLOW = (
    "Your formula is right, but `exp` overflows on a large score, so a finite loss comes out as "
    "inf or nan. Never hand `exp` a large positive number."
)
LOG_OF_ZERO = (
    "Your formula is right, but on a large score the probability rounds to exactly 0 or 1, and "
    "log(0) is infinite. Work from the scores, without ever forming a probability."
)
CLIPPED = (
    "Your loss is right on small scores and stops growing on large ones. Clipping, or adding a "
    "tiny number inside the log, hides log(0) but puts a ceiling on the loss: the worst mistakes "
    "are undercharged, and the loss is flat just where it should be steep. Work from the scores "
    "as they are."
)


def with_large_scores(loss: Function, z: Array, y: Array) -> Any:
    """The loss, or in words the way in which large scores defeat one that is otherwise right.

    There are too many ways to clip, and to round, for each to be matched by its numbers.
    """

    def attempt(z: Array, y: Array) -> Any:
        try:
            return loss(z, y)
        except (OverflowError, ValueError):  # the math module raises where NumPy gives inf
            return np.inf

    if np.abs(z).max() < 20 or not isinstance(small := loss(z / 500, y), float):
        return loss(z, y)
    result = attempt(z, y)
    if not np.isclose(small, log_loss(z / 500, y), rtol=1e-3):
        return result
    if not np.isfinite(result):
        rounds_too = not np.isfinite(attempt(np.array([50.0, -50.0]), np.array([0, 1])))
        return {"loss": "not finite, from log(0)" if rounds_too else "not finite, from overflow"}
    return {"loss": "held under a ceiling"} if result < 0.99 * log_loss(z, y) else result


def from_probabilities(z: Array, y: Array, least: float = 0) -> float:
    p = np.clip(1 / (1 + np.exp(-z)), least, 1 - least)
    return float(-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)))


LEAN = "np.where(y == 1, -z, z)"


@lesson.exercise(
    cases=[
        (np.array([2.0, -1.0, 0.5]), np.array([1, 1, 0])),
        (np.array([0.0, -2.0, 1.5, 1.0, -0.5]), np.array([1.0, 0.0, 0.0, 1.0, 1.0])),
        (np.array([1000.0, -2000.0, 900.0, -800.0]), np.array([0, 1, 1, 0])),
    ],
    observe=with_large_scores,
    tolerance=1e-4,
    hints=[
        "Each row costs log(1 + e^u). Find u for every row first: it is z for a label of 0, and "
        "−z for a label of 1.",
        "`np.where(y == 1, a, b)` takes a where the label is 1, and b elsewhere.",
        "1 is e⁰, so log(1 + e^u) is log(e⁰ + e^u). Finish with a mean.",
    ],
    mistakes={
        "That is log(e¹ + eᵘ). Which power of e is 1?": {"logaddexp(0,": "logaddexp(1,"},
        LOG_OF_ZERO: from_probabilities,
        OVERFLOW: {"np.logaddexp(0, lean)": "np.log(1 + np.exp(lean))"},
        CLIPPED: lambda z, y: from_probabilities(z, y, 1e-15),
        "The labels are the wrong way round: a high score with a label of 1 should cost little.": {
            "y == 1": "y == 0"
        },
        "The labels make no difference to your loss. Which way is wrong depends on y.": [
            {LEAN: "z"},
            {LEAN: "-z"},
        ],
        "That formula is for labels of −1 and 1. Ours are 0 and 1, so a 0 wipes out its score.": {
            LEAN: "-y * z"
        },
        "Only the rows labelled 1 are charged. A row labelled 0 can be wrong too.": {
            "np.mean(": "np.mean(y * "
        },
        "That is the sum of the rows' losses. Take their mean.": {"np.mean": "np.sum"},
        "Each row's loss is right. Return their mean, as one number.": {
            "float(np.mean(np.logaddexp(0, lean)))": "np.logaddexp(0, lean)"
        },
        "Every score is being paired with every label. Shapes (n,) and (n, 1) give (n, n), and "
        "the mean hides it. Keep both flat.": {"y == 1": "y[:, None] == 1"},
        "Your loss is negative. The log of a probability is below zero, hence the minus sign.": {
            "np.mean": "-np.mean"
        },
        "There is no ½ in the log loss: it has no square to cancel.": {"np.mean": "0.5 * np.mean"},
    },
)
def log_loss(z: Array, y: Array) -> float:
    """`np.logaddexp(0, u)` is log(1 + e^u), worked out as max(u, 0) + log(1 + e^(−|u|)). The
    exponent is then never positive, so nothing can overflow."""
    lean = np.where(y == 1, -z, z)  # how far each score leans the wrong way
    return float(np.mean(np.logaddexp(0, lean)))


# Parameters, rows with ones in front, and labels.
PROBLEMS = [
    (np.array([0.5, -1.0]), np.array([[1, 2.0], [1, -1], [1, 0]]), np.array([1, 0, 1])),
    (
        np.array([-1.0, 0.5, 2.0]),
        np.array([[1, 2, -1], [1, 0, 1.5], [1, -3, 1], [1, 1, 1], [1, 0.5, -2]]),
        np.array([0.0, 1.0, 1.0, 0.0, 0.0]),
    ),
]


@lesson.exercise(
    cases=PROBLEMS,
    hints=[
        "Go in three stages: every row's score, every row's probability, every row's residual.",
        "From the residuals on, it is lesson 6: `X.T` collects them for each parameter, and you "
        "divide by the number of rows.",
    ],
    mistakes={
        "That is the gradient for least squares. Turn the scores into probabilities first.": {
            "sigmoid(X @ w)": "X @ w"
        },
        "That points downhill, and a gradient points uphill. Which way round is the residual?": {
            "p - y": "y - p"
        },
        "Your residuals use the predicted labels, 0 or 1. Use the probabilities, unrounded.": {
            "sigmoid(X @ w)": "1.0 * (X @ w > 0)"
        },
        "There is a factor p(1 − p) too many. It belongs to squared error; with log loss it "
        "cancels.": {"p - y": "(p - y) * p * (1 - p)"},
        "Your probabilities are those of label 0. Check the sign inside the sigmoid.": {
            "sigmoid(X": "sigmoid(-X"
        },
        "The label is inside the sigmoid. Find the probability first, and then subtract.": {
            "p - y": "sigmoid(X @ w - y)"
        },
        "That is a sum over the rows, and the loss is a mean.": {" / len(y)": ""},
        "You divide by the wrong count. The mean is over the rows.": [
            {"len(y)": "len(w)"},
            {"len(y)": "X.size"},
        ],
        "Every probability is being compared with every label: shapes (n,) and (n, 1) give "
        "(n, n). Keep both flat.": [
            {"p - y": "p - y[:, None]"},
            {"p - y": "p[:, None] - y"},
            {"p - y": "(p[:, None] - y).mean(axis=1)"},
        ],
    },
)
def logistic_gradient(w: Array, X: Array, y: Array) -> Array:
    """It is the gradient of least squares with one change: the prediction passes through the
    sigmoid. That is also why no residual can be larger than 1."""
    p = sigmoid(X @ w)
    residual = p - y
    return X.T @ residual / len(y)


lesson.question(
    "doubled_weights",
    answer="b",
    why="Doubling keeps the sign of every score, so no label changes. But the model is surer of "
    "everything, which is cheaper where it is right and dearer where it is wrong.",
    wrong={
        "a": "The boundary is where the score is 0. What is twice 0?",
        "c": "Accuracy depends only on the signs of the scores. Does doubling change a sign?",
        "d": "The labels stay, but the loss is made from probabilities. Do those stay too?",
    },
    hints=["Take a bird whose score is 1. What are its label and its probability at a score of 2?"],
)


@lesson.exercise(
    core=False,
    cases=[
        (w, X, direction)
        for (w, X, _), direction in zip(PROBLEMS, [np.array([0.6, 0.8]), np.array([2, -1, 2]) / 3])
    ],
    hints=[
        "Move a distance t along the direction. Row i's score changes by t times a number: which?",
        "Those numbers are `X @ direction`. The chain rule brings one out each time that you "
        "differentiate, and you differentiate twice.",
    ],
    mistakes={
        "Differentiating twice brings out the rate at which the score changes twice. As it "
        "stands, your curvature could be negative.": {"pace**2": "pace"},
        "That is the curvature of least squares. Here each row counts only as far as the model "
        "is unsure of it.": {"p * (1 - p) * ": ""},
        "That is the curvature against the score. How fast does each score change along the "
        "direction?": {" * pace**2": ""},
    },
)
def log_loss_curvature(w: Array, X: Array, direction: Array) -> float:
    """No term can be negative, so the loss is convex. And p(1 − p) is at most ¼, which it is for
    every row at w = 0: that is the most sharply curved place on the whole surface."""
    p = sigmoid(X @ w)
    pace = X @ direction  # how fast each row's score changes along the direction
    return float(np.mean(p * (1 - p) * pace**2))
