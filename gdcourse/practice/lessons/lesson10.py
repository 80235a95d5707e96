"""Exercises for 10, regularization."""

import numpy as np

import gdcourse as gd

from ...inputs import Array
from ..lesson import Lesson

lesson = Lesson("10")

lesson.question(
    "shrunken_weight",
    answer=1.2,
    why="The gradient is (w − 3) + 1.5w, which is zero at w = 3/2.5. In general the weight is "
    "divided by 1 + λ: it shrinks, but never quite to zero.",
    wrong={
        3: "That is the minimum with no penalty. The penalty's slope there is 1.5 × 3, not 0.",
        2: "You divided by λ alone. The data's gradient has a w in it too.",
        0.75: "The ½ in the penalty cancels the 2 from the square. Its slope is λw.",
        1.5: "The penalty's slope is λw, not λ. It pulls harder on a larger weight.",
        -6: "The penalty is added to the loss, so its slope is added too.",
    },
    hints=["Add the slope of the penalty, λw, to w − 3. Where is the total zero?"],
)

# Parameters, rows with ones in front, targets and a strength.
PROBLEMS = [
    (np.array([3.0, 2.0]), np.array([[1, 1.0], [1, 2], [1, -1]]), np.array([4.0, 8, 0]), 0.5),
    (
        np.array([-1.0, 0.5, -2.0]),
        np.array([[1, 2, -1], [1, 0, 1.5], [1, -3, 1], [1, 1, 1], [1, 0.5, -2]]),
        np.array([1.0, -2, 0.5, 3, 2]),
        3.0,
    ),
    (np.array([0.5, 1, -0.1, 4]), np.array([[1, 2.0, 0, 1], [1, -1, 3, 0]]), np.ones(2), 0.1),
]
FIT = "X.T @ residual / len(y)"


@lesson.exercise(
    cases=[*PROBLEMS, (np.array([3, 1]), *PROBLEMS[0][1:])],
    hints=[
        "There are two parts to add: lesson 6's gradient, and the penalty's.",
        "The penalty's part is `strength * w`, except in one place. That product is a new array, "
        "so you may change an entry of it.",
    ],
    mistakes={
        "The penalty reaches the intercept. `w[0]` sets the overall level, which is no kind of "
        "wiggle, so it should go free.": {"    pull[0] = 0\n": ""},
        "The penalty is missing: `strength` makes no difference to your result.": {" + pull": ""},
        "Your penalty pushes the weights away from zero. It is added to the loss, so its slope is "
        "added to the gradient.": {"+ pull": "- pull"},
        "The penalty's part is twice too large. The ½ in λ/2 cancels the 2 from the square.": {
            "+ pull": "+ 2 * pull"
        },
        "The penalty's part is half what it should be. Differentiating the square brings down a "
        "2.": {"+ pull": "+ pull / 2"},
        "The penalty is divided by the number of rows. Some books define λ that way, but ours is "
        "added after the mean is taken.": {"+ pull": "+ pull / len(y)"},
        "The data's part is a sum over the rows, where it should be a mean.": {" / len(y)": ""},
        "The data's part is divided by the wrong count. It is a mean over the rows.": [
            {"len(y)": "len(w)"},
            {"len(y)": "X.size"},
        ],
        "The data's part is twice too large. The loss is half the mean squared error.": [
            {FIT: f"2 * {FIT}"},
            {FIT: f"2 * {FIT}", "+ pull": "+ 2 * pull"},
        ],
        "The data's part has the wrong sign. A residual is the prediction minus the target.": {
            "X @ w - y": "y - X @ w"
        },
        "Every weight gets the same pull, from a sum of them all. Each should be pulled by its "
        "own value.": [
            {"strength * w": "strength * np.full(len(w), np.sum(w[1:]))"},
            {"+ pull": "+ np.sum(pull)"},
        ],
        "You have added the penalty itself. The gradient needs its slope.": [
            {"+ pull": "+ strength / 2 * np.sum(w[1:] ** 2)"},
            {"strength * w": "strength / 2 * w**2"},
        ],
        "The intercept is missing from your predictions. It is left out of the penalty only: did "
        "you set `w[0]` to zero too early?": {"X @ w": "X[:, 1:] @ w[1:]"},
        "The intercept's slope is zero, so it would never be learnt. Leave it out of the penalty "
        "only.": {f"{FIT} + pull": f"np.append(0, ({FIT} + pull)[1:])"},
    },
    errors={
        "ValueError": "Two shapes do not fit together, so print each `.shape`. The usual causes: "
        "(n,) minus (n, 1) gives (n, n), and `w[1:]` is one shorter than the gradient."
    },
)
def ridge_gradient(w: Array, X: Array, y: Array, strength: float) -> Array:
    """The data pulls w towards a good fit, and the penalty pulls each weight towards zero in
    proportion to its size. The minimum is where the two balance."""
    residual = X @ w - y
    pull = strength * w
    pull[0] = 0
    return X.T @ residual / len(y) + pull


def noisy_problem(seed: int) -> tuple[Array, Array, Array, Array]:
    """Few rows for their features, so that some penalty helps: training rows, then held-out."""
    rng = np.random.default_rng(seed)
    X = gd.losses.with_ones(rng.normal(size=(20, 4)).round(1))
    y = (X @ [5, 3, -2, 0, 1] + 2 * rng.normal(size=20)).round(1)
    return X[:7], y[:7], X[7:], y[7:]


@lesson.exercise(
    cases=[
        ([0.001, 0.03, 0.1, 0.3, 1.0, 3.0, 30.0], *noisy_problem(13)),
        ([10.0, 0.5, 0.002, 2.0, 0.05, 0.2], *noisy_problem(10)),
        ([0.001, 0.03, 0.1, 0.3, 1.0, 3.0], *noisy_problem(11)),
        ([100.0, 10.0, 0.1], *noisy_problem(3)),
        ([0.1, 10.0, 100.0], *noisy_problem(4)),
    ],
    hints=[
        "For each strength, fit on one set of rows and score on the other. Which is which?",
        "Collect the scores in a list. `np.argmin` gives the position of the lowest.",
    ],
    mistakes={
        "That is the lowest error. Return the strength that gave it.": {
            "strengths[np.argmin(scores)]": "2 * min(scores)"
        },
        "You always choose the weakest penalty. That is what scoring a fit on its own rows does: "
        "fit on the training rows, and judge on the others.": lambda strengths, *_: min(strengths),
        "Your held-out score includes the penalty. That is a device for training; a model is "
        "judged on its predictions alone.": {"y_held).loss": "y_held, strength).loss"},
        "The two sets of rows have swapped jobs. Fit on the training rows.": {
            "X_train, y_train, strength": "X_held, y_held, strength",
            "squared(X_held, y_held)": "squared(X_train, y_train)",
        },
        "That is the strength with the highest held-out loss.": {"argmin": "argmax"},
        "That is the position of the best strength in the list. Return the strength.": {
            "strengths[np.argmin(scores)]": "np.argmin(scores)"
        },
        "That is the lowest loss. Return the strength that gave it.": {
            "strengths[np.argmin(scores)]": "min(scores)"
        },
        "You always choose the first strength. Is `strength` passed to the fit, and is `return` "
        "after the loop?": lambda strengths, *_: strengths[0],
        "You always choose the last strength. Is the best score so far being kept?": (
            lambda strengths, *_: strengths[-1]
        ),
    },
)
def choose_strength(
    strengths: list[float], X_train: Array, y_train: Array, X_held: Array, y_held: Array
) -> float:
    """Fit with the penalty on the training rows, and judge without it on the others. Any setting
    that descent cannot learn for itself can be chosen in this way."""
    scores = []
    for strength in strengths:
        w = gd.losses.least_squares(X_train, y_train, strength)
        scores.append(gd.losses.squared(X_held, y_held).loss(w))
    return strengths[np.argmin(scores)]


@lesson.exercise(
    core=False,
    cases=[
        ([7, 8, 6, 7, 8, 5], 2),
        ([5, 4, 6, 3], 1),
        ([9, 5, 8, 7, 6, 4], 3),
        ([8, 6, 4, 3], 2),
        ([2, 3, 4, 5, 6, 1], 2),
        ([6, 4, 4, 4, 3], 2),
        ([8, 9, 7, 8, 6, 7], 2),
    ],
    hints=[
        "Walk along the list, and keep the position of the lowest loss so far.",
        "Your patience has run out when you are `patience` places beyond that position.",
    ],
    mistakes={
        "You look at the whole list. Once patience runs out, training stops, and the later losses "
        "are never seen.": lambda held_losses, patience: np.argmin(held_losses),
        "That is where you gave up. Return where the best loss was.": [
            {"break": "return t"},
            {"return best": "return t"},
        ],
        "Your count of failures never goes back to zero. Only failures in a row count.": {
            "best = 0": "best = wins = 0",
            "best = t\n": "best, wins = t, wins + 1\n",
            "t - best >=": "t - wins >=",
        },
        "You wait one check too long before giving up.": {">= patience": "> patience"},
        "Each loss is compared with the one before it. It must beat the best so far.": {
            "loss < held_losses[best]": "t and loss < held_losses[t - 1]"
        },
        "A loss that only equals the best is no improvement.": {"loss < held": "loss <= held"},
        "That is the best loss. Return its position.": {"return best": "return held_losses[best]"},
    },
)
def epoch_to_keep(held_losses: list[float], patience: int) -> int:
    """Patience rides out the bumps of a noisy curve. In real training you would also save the
    parameters at each new best, so as to go back to them."""
    best = 0
    for t, loss in enumerate(held_losses):
        if loss < held_losses[best]:
            best = t
        if t - best >= patience:
            break
    return best


lesson.question(
    "separable_minimum",
    answer="d",
    why="The loss falls towards zero as w grows, and never gets there. The gradient fades but "
    "never changes sign, so descent pushes w up for ever, more and more slowly.",
    wrong={
        "a": "Both labels are right for any w above 0. But descent sees the loss, not the labels. "
        "Is its slope zero?",
        "b": "Convexity says that any minimum is the best one. It does not promise that there is "
        "one. Can you name a w that a larger w would not beat?",
        "c": "An explosion needs steps that overshoot and grow. What happens to the residuals, "
        "and so to the steps, as w rises?",
    },
    hints=["Work out log(1 + e^(−w)) at w = 1, 10 and 100. Where is it lowest?"],
)


@lesson.exercise(
    core=False,
    cases=[
        (np.array([5.0, 2.0, -0.1, -3.0]), 0.5),
        (np.array([0.1, -1.0, 0.2]), 0.25),
        (np.array([-2.0, 0.0, 1.5, 0.7, -4.0]), 1.0),
    ],
    hints=[
        "Treat a weight's size and its sign separately: `np.abs` and `np.sign`.",
        "Take `amount` off each size, and use `np.maximum` so that none falls below zero.",
    ],
    mistakes={
        "The intercept has been shrunk too. It goes free, as it does in ridge.": {
            "w[0], shrunk[1:]": "shrunk[0], shrunk[1:]"
        },
        "A small weight is carried through zero and out on the other side. It should stop at "
        "zero.": {"np.maximum(np.abs(w) - amount, 0)": "(np.abs(w) - amount)"},
        "The negative weights have lost their signs.": {"np.sign(w) * ": ""},
        "Every negative weight becomes zero. A large one should only move up by `amount`.": {
            "np.sign(w) * np.maximum(np.abs(w)": "np.maximum(w"
        },
        "The small weights are right. The large ones should move towards zero as well.": {
            "np.sign(w) * np.maximum(np.abs(w) - amount, 0)": "w * (np.abs(w) > amount)"
        },
    },
)
def soft_threshold(w: Array, amount: float) -> Array:
    """A weight stays at exactly zero for as long as the data's pull on it is weaker than λ. That
    is how the lasso drops features."""
    shrunk = np.sign(w) * np.maximum(np.abs(w) - amount, 0)
    return np.append(w[0], shrunk[1:])
