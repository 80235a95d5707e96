"""Exercises for 06, many features."""

import random
from typing import Any

import numpy as np

from ...inputs import Array
from ...losses import with_ones
from ..behaviour import Function
from ..lesson import Lesson

lesson = Lesson("06")

# Each is (w, features, y). No table is square, so rows cannot pass for columns.
TABLES = [
    (np.array([1.0, 2.0]), np.array([[1.0], [2.0], [4.0]]), np.array([2.0, 7.0, 5.0])),
    (
        np.array([0.5, -1.0, 2.0]),
        np.array([[1.0, 2.0], [-2.0, 0.5], [3.0, 1.0], [0.0, -1.5], [4.0, 4.0]]),
        np.array([3.0, -1.0, 2.5, 0.0, 6.0]),
    ),
    (
        np.array([2, -1, 3, 1]),
        np.array([[1, 0, 2], [3, 1, 1], [0, 2, 5], [4, 4, 0], [2, 7, 1], [5, 1, 3], [1, 1, 1]]),
        np.array([4, 1, 9, 12, 20, 3, 7]),
    ),
]
FITS = [(w, with_ones(features).astype(features.dtype), y) for w, features, y in TABLES]

SUM_FOR_MEAN = "You take a sum where a mean is needed. Divide by the number of rows."
WRONG_COUNT = "You divide by the wrong count. It should be the number of rows, `len(y)`."
ROW_MEETS_COLUMN = (
    "Every prediction is being compared with every y, not just its own: shapes (n,) and (n, 1) "
    "give (n, n). Print the shape of your residuals."
)


@lesson.exercise(
    cases=[(w, features) for w, features, _ in TABLES],
    hints=[
        "`np.ones(len(features))` has a 1 for each row.",
        "`np.column_stack([ones, features])` is X. One `@` does the rest.",
    ],
    mistakes={
        "The ones are in the last column. They belong in the first, to meet w[0].": {
            "[ones, features]": "[features, ones]"
        },
        "The intercept w[0] is missing from every prediction.": {"np.ones": "np.zeros"},
        "`*` multiplies entry by entry, and leaves a table. Each row still has to be added up.": {
            "X @ w": "X * w"
        },
        "You add up the columns, or the whole table. Each row needs a sum of its own.": [
            {"X @ w": "np.sum(X * w)"},
            {"X @ w": "np.sum(X * w, axis=0)"},
        ],
        "The numbers are right, but they stand in a column of shape (n, 1). Against a flat y, "
        "that would give (n, n). Keep w flat, and the result will be too.": {
            "X @ w": "X @ w[:, None]"
        },
    },
    errors={
        "core dimension": "The sizes that touch in a product must be equal. `X @ w` needs the "
        "table on the left, with a column for each entry of `w`, the single column of ones "
        "included. Print each `.shape`.",
        "concatenation axis": "The ones must be a whole column, with an entry for each row: "
        "`np.ones(len(features))`.",
    },
)
def linear_predictions(w: Array, features: Array) -> Array:
    """With ones in front, the intercept is a weight like any other, and one product makes every
    prediction."""
    ones = np.ones(len(features))
    X = np.column_stack([ones, features])
    return X @ w


@lesson.exercise(
    cases=FITS,
    hints=[
        "Make the array of residuals first. X already has its ones.",
        "Square them, take `np.mean`, and halve it.",
    ],
    mistakes={
        SUM_FOR_MEAN: [{"np.mean": "np.sum"}, {"np.mean": "2 * np.sum"}],
        WRONG_COUNT: [
            {"np.mean(residual**2)": f"np.sum(residual**2) / {count}"}
            for count in ("len(w)", "X.size", "(len(y) - 1)")
        ],
        ROW_MEETS_COLUMN: {"- y": "- y[:, None]"},
        "That is the mean squared error. Our loss is half of it.": {" / 2": ""},
        "You multiply by n. Python reads `/ 2 * n` from left to right, so it needs brackets.": {
            "np.mean(residual**2) / 2": "np.sum(residual**2) / 2 * len(y)"
        },
        "You average and then square, so misses on opposite sides cancel. Square first.": {
            "np.mean(residual**2)": "np.mean(residual) ** 2"
        },
    },
)
def squared_loss(w: Array, X: Array, y: Array) -> float:
    """Nothing here mentions the number of features, so it serves for one or for a million."""
    residual = X @ w - y
    return np.mean(residual**2) / 2


@lesson.exercise(
    cases=FITS,
    hints=[
        "The residuals have shape (n,), and the result must have shape (d,), like w.",
        "`X.T` has shape (d, n), so it can meet the residuals. Then divide by n.",
    ],
    mistakes={
        "`*` multiplies entry by entry, and leaves a table. A matrix product is `@`.": {
            "X.T @ residual": "X.T * residual"
        },
        f"{SUM_FOR_MEAN} Otherwise a rate that suits 3 rows explodes on 300.": [
            {" / len(y)": ""},
            {" / len(y)": " * 2"},
        ],
        WRONG_COUNT: [{"len(y)": count} for count in ("len(w)", "X.size", "(len(y) - 1)")],
        ROW_MEETS_COLUMN: [
            {"- y": "- y[:, None]"},
            {"X @ w": "X @ w[:, None]"},
            {"- y": "- y[:, None]", "X.T @ residual": "X.T @ residual.mean(axis=0)"},
            {"- y": "- y[:, None]", "X.T @ residual": "X.T @ residual.mean(axis=1)"},
        ],
        "The signs are reversed, so descent would climb. A residual is the prediction minus y.": {
            "X @ w - y": "y - X @ w"
        },
        "Every slope is twice what it should be. The loss has a ½, which cancels the 2.": {
            "/ len(y)": "* 2 / len(y)"
        },
        "Every slope is half what it should be. The ½ is used up in cancelling the 2.": {
            "/ len(y)": "/ (2 * len(y))"
        },
        "You have averaged the slopes into one number. `@` has already added up the rows, and "
        "each weight needs a slope of its own.": [
            {"X.T @ residual / len(y)": "np.mean(X.T @ residual)"},
            {"X.T @ residual / len(y)": "np.mean(X.T * residual)"},
        ],
    },
)
def squared_gradient(w: Array, X: Array, y: Array) -> Array:
    """`X @ w` carries the weights forward to the rows, and `X.T @` carries the residuals back to
    the weights. Neural networks are trained by the same two moves."""
    residual = X @ w - y
    return X.T @ residual / len(y)


@lesson.exercise(
    cases=[*FITS, *((w, X, y[:, None]) for w, X, y in FITS)],
    hints=[
        "Work from the inside out: residuals, squares, mean, `np.sqrt`.",
        "Flatten y before you subtract it. That does no harm if it is flat already.",
    ],
    mistakes={
        f"You are right when y is flat, and in the trap when it is a column. {ROW_MEETS_COLUMN}": {
            "y.ravel()": "y"
        },
        f"You are right when y is a column, and in the trap when it is flat. {ROW_MEETS_COLUMN}": {
            "X @ w - y.ravel()": "(X @ w)[:, None] - y"
        },
        ROW_MEETS_COLUMN: {"y.ravel()": "y.reshape(-1, 1)"},
        SUM_FOR_MEAN: [{"np.mean": "np.sum"}, {"np.mean": "np.sum", "y.ravel()": "y"}],
        "That is in squared units. Take the root, to get back to the units of y.": [
            {"np.sqrt": ""},
            {"np.sqrt": "", "y.ravel()": "y"},
        ],
        "The loss's ½ does not belong here. If every miss is 3, the answer should be 3.": [
            {"**2)": "**2) / 2"},
            {"**2)": "**2) / 2", "y.ravel()": "y"},
        ],
        "That is the mean size of the residuals. Square them, average, and take the root last.": {
            "np.sqrt(np.mean(residual**2))": "np.mean(abs(residual))"
        },
    },
)
def typical_miss(w: Array, X: Array, y: Array) -> float:
    """Flattening y at the door makes everything after it safe. A mean would have hidden the
    wrong shape, by turning it into one plausible number."""
    residual = X @ w - y.ravel()
    return np.sqrt(np.mean(residual**2))


@lesson.exercise(
    cases=[(X, y) for _, X, y in FITS],
    hints=[
        "Match the equations to `A @ w = v`. What is A, and what is v?",
        "A has shape (d, d) and v has shape (d,). Both begin with `X.T @`.",
    ],
    mistakes={
        "Dividing entry by entry does not undo a matrix product. Use `np.linalg.solve`.": {
            "np.linalg.solve(X.T @ X, X.T @ y)": "(X.T @ y) / (X.T @ X)"
        },
        "Only one side is divided by n. It cancels, so divide both or neither.": [
            {"X.T @ X": "X.T @ X / len(y)"},
            {"X.T @ y": "X.T @ y / len(y)"},
        ],
        "`** -1` inverts each entry, which does not invert the matrix. Use `np.linalg.solve`.": {
            "np.linalg.solve(X.T @ X, X.T @ y)": "(X.T @ X) ** -1.0 @ X.T @ y"
        },
    },
    errors={
        "broadcast": "`*` multiplies entry by entry. A matrix product is `@`.",
        "must be square": "`solve` needs a square matrix, and X has more rows than columns.",
    },
)
def normal_equations(X: Array, y: Array) -> Array:
    """These are d equations, each saying that one slope is zero. With a single feature they are
    the two that you solved by hand for m and b."""
    return np.linalg.solve(X.T @ X, X.T @ y)


lesson.question(
    "tenfold_features",
    core=False,
    answer="c",
    why="Forming XᵀX costs nd², so ten times the columns costs a hundred times the work: 100 "
    "seconds. With far more rows than columns, d³/3 is still small beside it.",
    wrong={
        "a": "The rows have not changed, but each has ten times as many numbers to multiply.",
        "b": "That is how a step of descent grows. XᵀX has an entry for every pair of columns.",
        "d": "That is how the solving grows, but it is a tiny part here. Compare d³/3 with nd².",
    },
    hints=["Work out nd² and d³/3 for both sizes. Which of the two matters?"],
)


def _kind_of_split(split: Function, X: Array, y: Array, n_held: int, seed: int) -> Any:
    """Many splits are right, so describe this one: by its first fault, if it has any."""

    def held_with(seed: int) -> tuple[float, ...]:
        return tuple(sorted(split(X.copy(), y.copy(), n_held, seed)[3]))

    target_of = dict(zip(map(tuple, X), y))
    parts = split(X, y, n_held, seed)
    if not isinstance(parts, tuple | list) or len(parts) != 4 or any(p is ... for p in parts):
        return parts
    if [np.ndim(part) for part in parts] != [2, 2, 1, 1]:
        return "not two tables and then two flat arrays"
    if [len(part) for part in parts] != [len(y) - n_held, n_held] * 2:
        return "parts of the wrong sizes"
    rows = list(map(tuple, np.concatenate(parts[:2])))
    if set(rows) != set(target_of):
        return "some rows repeated and others lost"
    if [target_of[row] for row in rows] != list(np.concatenate(parts[2:])):
        return "rows parted from their targets"
    if len({held_with(seed) for _ in range(6)}) > 1:
        return "different splits from one seed"
    if len({held_with(other) for other in range(6)}) == 1:
        return "the same split for every seed"
    return "a fair split"


def _shuffled_by_python(X: Array, y: Array, n_held: int, seed: int) -> tuple[Array, ...]:
    table: Any = np.column_stack([X, y])
    random.Random(seed).shuffle(table)
    return table[n_held:, :-1], table[:n_held, :-1], table[n_held:, -1], table[:n_held, -1]


@lesson.exercise(
    cases=[
        (np.arange(2.0 * n).reshape(n, 2) ** 2, 100.0 + np.arange(n), n_held, seed)
        for n, n_held, seed in [(16, 5, 0), (20, 12, 1), (25, 7, 7)]
    ],
    observe=_kind_of_split,
    hints=[
        "Shuffle the row numbers, not the rows. Then one order serves both X and y.",
        "The first `n_held` row numbers are held out, and the rest are for training.",
    ],
    mistakes={
        "Some rows appear twice and others are lost. Drawing with replacement does that, and so "
        "do two separate shuffles, slices that overlap, and `random.shuffle` on a 2-D array, which "
        "overwrites rows as it swaps them. Shuffle the row numbers, once.": _shuffled_by_python,
        "Rows have lost their own targets. X and y must be put in the same order.": {
            "y[train], y[held]": "y[n_held:], y[:n_held]"
        },
        "The same rows are held out whatever the seed. Tables are often sorted, so choose them "
        "at random.": {"np.random.default_rng(seed).permutation": "np.arange"},
        "The same seed gives different splits, so a result could not be repeated. Draw from "
        "`np.random.default_rng(seed)`.": {"default_rng(seed)": "default_rng()"},
        "The parts are the wrong sizes. Hold out `n_held` rows, and train on all the rest.": {
            "held, train =": "train, held ="
        },
        "Check the order and shapes of what you return: X_train, X_held, y_train, y_held.": {
            "X[held], y[train]": "y[train], X[held]"
        },
    },
)
def split_rows(X: Array, y: Array, n_held: int, seed: int) -> tuple[Array, ...]:
    """One shuffled list of row numbers keeps each row with its target, puts it on exactly one
    side, and leaves the data as it was."""
    order = np.random.default_rng(seed).permutation(len(y))
    held, train = order[:n_held], order[n_held:]
    return X[train], X[held], y[train], y[held]


@lesson.exercise(
    core=False,
    cases=[(X, y) for _, X, y in FITS],
    hints=[
        "Loop over the rows. `np.arange(len(y)) != i` is True for every row but row i.",
        "Fit on those rows, and keep the residual of row i. Combine the n residuals at the end.",
    ],
    mistakes={
        "That is the miss on the training rows. Each fit must not see the row that tests it.": {
            "X[others], y[others]": "X, y"
        },
        "That is in squared units. Take the root at the end.": {"np.sqrt": ""},
        "You average the sizes of the misses. Square them, average, and then take the root.": {
            "np.sqrt(np.mean(np.square(residuals)))": "np.mean(np.abs(residuals))"
        },
        SUM_FOR_MEAN: {"np.mean": "np.sum"},
        "Only the first row is ever left out. Is `return` indented inside the loop?": {
            "    return": "        return"
        },
    },
)
def leave_one_out_miss(X: Array, y: Array) -> float:
    """Every row is tested by a model that never saw it, and no luck is involved. The price is
    one fit for each row."""
    residuals = []
    for i in range(len(y)):
        others = np.arange(len(y)) != i
        w = normal_equations(X[others], y[others])
        residuals.append(X[i] @ w - y[i])
    return np.sqrt(np.mean(np.square(residuals)))
