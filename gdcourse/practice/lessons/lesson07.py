"""Exercises for 07, feature scaling."""

from typing import Any

import numpy as np

from ...inputs import Array
from ...losses import with_ones
from ..behaviour import Function, as_numbers
from ..lesson import Lesson

lesson = Lesson("07")

SMALL = np.array([[1.0, 100.0], [3.0, 500.0], [8.0, 300.0]])
MIXED = np.array([[2.0, -1, 30], [4, 0.5, 10], [9, 2, 70], [5, -3, 20], [1, 1.5, 45]])
WHOLE = np.array([[4, 70], [6, 75], [8, 71], [4, 82]])

lesson.question(
    "condition_by_hand",
    answer=10,
    why="The curvature along m is (16 + 4 + 4 + 16)/4 = 10, and along b it is 1.",
    wrong={
        100: "That was for the points at −10 and 10. Work out the mean square of these four.",
        40: "That is the sum of the squares. The curvature is their mean.",
        16: "That is the largest square. The curvature is the mean of all four.",
        3: "That is the mean size of x. The curvature is the mean of its square.",
        10**0.5: "That is how much longer than wide the contours are. κ is its square.",
        0.1: "That is upside down. The steepest curvature goes on top, so κ is at least 1.",
        0.2: "That is the largest safe rate, 2/10. κ compares two curvatures.",
        4: "The curvature depends on the squares of all the x values.",
    },
    hints=["The curvature along b is always 1. Along m it is the mean of x²."],
)


@lesson.exercise(
    cases=[
        (SMALL, np.array([[2.0, 700.0], [5.0, 200.0]])),
        (MIXED, np.array([[3.0, 4.0, -5.0], [10.0, 0.0, 25.0]])),
        (WHOLE, np.array([[3, 80], [5, 76], [8, 70]])),
    ],
    hints=[
        "`train.mean(axis=0)` has a mean for each column, and `.std` works in the same way.",
        "Find the means and deviations once, from `train`. Use those same numbers twice.",
    ],
    variants={
        "You divide by n − 1 inside the deviation, as pandas does, where the course divides by n. "
        "Either makes the bowl rounder.": {"std(axis=0)": "std(axis=0, ddof=1)"},
    },
    mistakes={
        "The held-out rows are scaled by their own statistics, so the same car would get "
        "different numbers in the two tables. Use the training rows' for both.": [
            {"(held - mean) / deviation": "(held - held.mean(axis=0)) / held.std(axis=0)"},
            {"(held - mean) / deviation": "(held - mean) / held.std(axis=0)"},
            {"(held - mean) / deviation": "(held - held.mean(axis=0)) / deviation"},
        ],
        "The held-out rows have leaked into the mean and the deviation. The training rows alone "
        "should decide those.": {"train.": "np.vstack([train, held])."},
        "The held-out rows come back unscaled. Did you leave them out, or measure the training "
        "rows after scaling them?": {"(held - mean) / deviation": "held"},
        "One mean or one deviation serves the whole table, so the columns stay unequal. Each "
        "needs its own: see `axis`.": [
            {"axis=0": ""},
            {"std(axis=0)": "std()"},
            {"mean(axis=0)": "mean()"},
        ],
        "You standardise each row. It is each column, a feature, that needs it.": (
            lambda *tables: [((X.T - X.mean(axis=1)) / X.std(axis=1)).T for X in tables]
        ),
        "You divide by the variance, which is the deviation squared.": {".std": ".var"},
        "The columns are centred but not scaled.": {" / deviation": ""},
        "The columns are scaled but not centred.": {" - mean": ""},
        "Only the mean is divided by the deviation. Are brackets missing?": {
            "(train - mean)": "train - mean",
            "(held - mean)": "held - mean",
        },
    },
)
def standardize_both(train: Array, held: Array) -> tuple[Array, Array]:
    """The means and deviations are part of the model: learned from the training rows, and then
    applied unchanged to every row that comes later."""
    mean, deviation = train.mean(axis=0), train.std(axis=0)
    return (train - mean) / deviation, (held - mean) / deviation


lesson.question(
    "target_in_new_units",
    core=False,
    answer="b",
    why="The curvature comes from the features alone. The bowl's bottom moves ten times further "
    "off, and the gradient grows tenfold to match, so at the same rate the path is the same shape.",
    wrong={
        "a": "The gradient is ten times larger, but there is ten times as far to go. Does y "
        "appear in the curvature?",
        "c": "That is what a feature ten times larger could do. Does y appear in the curvature?",
        "d": "There is ten times as far to go, but the gradient has already grown to match.",
    },
    hints=["The limit is 2 divided by the steepest curvature. What was the curvature made of?"],
)


@lesson.exercise(
    cases=[
        (np.array([20.0, -6.0]), np.array([3000.0]), np.array([800.0])),
        (np.array([1.5, 2.0, -3.0]), np.array([10.0, -4.0]), np.array([4.0, 0.5])),
        (np.array([7, 1, -2, 5]), np.array([3, 20, -1]), np.array([2, 8, 3])),
    ],
    hints=[
        "`w[1:]` lines up with `mean` and `deviation`. Find the new slopes first.",
        "Multiply out w₁(x − μ)/σ. The part with no x in it joins the intercept.",
        "`np.append(intercept, slopes)` puts them together in a new array.",
    ],
    mistakes={
        "There is one intercept: `w[0]`, counted once, minus the sum of slope times mean.": [
            {"w[0] - slopes @ mean": "np.sum(w[0] - slopes * mean)"},
            {"slopes @ mean": "slopes * mean"},
        ],
        "The numbers are right. Join them into one array, with `np.append`.": {
            "np.append(intercept, slopes)": "intercept, slopes"
        },
        "You multiply by the deviation. A coefficient is per deviation, and one pound is a "
        "small part of one deviation.": {"/ deviation": "* deviation"},
        "The slopes are right, but the intercept still belongs to the average row. It should "
        "be the prediction where every raw feature is 0.": {" - slopes @ mean": ""},
        "The slopes are right. Check the sign of the correction to the intercept.": {
            "- slopes": "+ slopes"
        },
        "The slopes are right, but the intercept is corrected with the old ones, which are per "
        "deviation.": {"slopes @": "w[1:] @"},
        "The slopes are right. Their corrections to the intercept add up: use a sum, not a mean.": {
            "slopes @ mean": "np.mean(slopes * mean)"
        },
        "The numbers are right, but the intercept comes first.": {
            "(intercept, slopes)": "(slopes, intercept)"
        },
        "Those are the slopes. Put the intercept in front of them.": {
            "np.append(intercept, slopes)": "slopes"
        },
    },
)
def original_units(w: Array, mean: Array, deviation: Array) -> Array:
    """Scaling changed the slopes, and centring moved the intercept. Undoing both gives the very
    same predictions from the raw features."""
    slopes = w[1:] / deviation
    intercept = w[0] - slopes @ mean
    return np.append(intercept, slopes)


@lesson.exercise(
    core=False,
    cases=[(with_ones(X),) for X in (np.array([1, 2, 4, 5]), MIXED / 10, WHOLE - [5, 74])],
    hints=["Build H from X, and take the largest of `np.linalg.eigvalsh(H)`."],
    mistakes={
        "That is the very edge, where the steepest direction bounces for ever. Take half of it.": {
            "1 /": "2 /"
        },
        "That suits the gentlest direction, and the others would explode. The steepest sets the "
        "limit, and the eigenvalues come smallest first.": {".max()": ".min()"},
        "H is a mean over the rows, and yours is a sum.": {" / len(X)": ""},
        "You divide by the number of columns. H is a mean over the rows.": {"len(X)": "X.shape[1]"},
        "That is the steepest curvature along any one coefficient. A slanting direction can be "
        "steeper still: you need the eigenvalues.": {"np.linalg.eigvalsh(H)": "np.diag(H)"},
        "That is the curvature. The rate is one divided by it.": {"1 / ": ""},
    },
)
def rate_from_data(X: Array) -> float:
    """This rate finishes the steepest direction in one step and overshoots in none. It needs no
    trial runs, and it never looks at y."""
    H = X.T @ X / len(X)
    return 1 / np.linalg.eigvalsh(H).max()


def _kind_of_table(whiten: Function, features: Array) -> Any:
    """A round bowl stays round when it is turned, so many answers are right. Describe this one."""
    X = with_ones(features)
    result = whiten(features)
    Z = as_numbers(result)
    if Z is None or Z.shape != features.shape or not np.isfinite(Z).all():
        return result
    if not np.allclose(X @ np.linalg.lstsq(X, Z)[0], Z):
        return "columns that are not linear mixtures of the features"
    if not np.allclose(Z.mean(axis=0), 0):
        return "columns that are not centred"
    H = Z.T @ Z / len(Z)
    if not np.allclose(H / np.diag(H).max(), np.diag(np.diag(H)) / np.diag(H).max()):
        return "columns that are still correlated"
    if not np.allclose(np.diag(H), 1):
        return "columns whose deviation is not 1"
    return "a round bowl"


def _only_standardised(features: Array) -> Array:
    return (features - features.mean(axis=0)) / features.std(axis=0)


@lesson.exercise(
    core=False,
    cases=[(MIXED,), (np.vstack([MIXED**2, -MIXED]),)],
    observe=_kind_of_table,
    hints=[
        "Centre the features, and build H from the centred table, with no column of ones.",
        "`c, axes = np.linalg.eigh(H)`. Then `centred @ axes` measures each row along the axes.",
        "Column j of that has a mean square of c[j]. What must you divide it by to make that 1?",
    ],
    mistakes={
        "Your columns still move together, so the valley still slants. Measure the rows along "
        "the bowl's own axes, which are the columns of what `eigh` returns.": _only_standardised,
        "The columns are uncorrelated, but their deviations are not 1. A curvature is a mean "
        "square. Is H a mean over the rows, and do you undo the square?": [
            {"np.sqrt(c)": "c"},
            {" / len(centred)": ""},
        ],
        "Centre the features first, or the intercept stays tangled with them.": {
            " - features.mean(axis=0)": ""
        },
    },
)
def whiten_features(features: Array) -> Array:
    """Turning onto the bowl's axes removes the slant, and dividing by √c makes every curvature 1.
    Finding those axes costs about as much as the normal equations."""
    centred = features - features.mean(axis=0)
    c, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return centred @ axes / np.sqrt(c)
