"""Exercises for 17, your own data."""

import numpy as np

from ...inputs import Array
from ..lesson import Lesson

lesson = Lesson("17")

SIGNS = {
    "high rate": "Too high a rate multiplies the loss at every step, without limit. On this "
    "logarithmic axis, that is a straight climb out of the frame.",
    "low rate": "Too low a rate gives a smooth, slow fall that is still going on at the end.",
    "noise": "Noisy batches make the loss jump up and down from one step to the next.",
    "overfitting": "In overfitting the two curves part: the training loss goes on falling.",
    "scaling": "Bad scaling gives a quick first fall, and then a long level stretch, too high up.",
    "gradient": "A wrong gradient makes the loss climb, or settle in the wrong place, however "
    "small the rate.",
}
# For each patient: the illness, where to look, and why.
PATIENTS = {
    "a": (
        "noise",
        "Is the loss going anywhere in the second half, or only jumping about?",
        "It arrived early and has rattled about on the noise floor ever since, with one row in "
        "each batch. Use bigger batches, or a rate that decays.",
    ),
    "b": (
        "high rate",
        "On a logarithmic axis, a straight climb means the same multiple at every step.",
        "The rate is just above 2/c for the steepest direction, so each step overshoots a little "
        "further than the last.",
    ),
    "c": (
        "overfitting",
        "Compare the two curves, and each of them with the healthy level.",
        "With 50 rows and 40 useless columns, it fits its own rows better than an honest model "
        "could. Descent is working well. Add a penalty, stop early or find more rows.",
    ),
    "d": (
        "low rate",
        "What would happen if this run were simply left for longer?",
        "Nothing is wrong but the pace. When the loss falls smoothly all the way to the end, try a "
        "larger rate first.",
    ),
    "e": (
        "scaling",
        "It looks converged, but not at the healthy level. How many of its weights have learned?",
        "One column is 300 times too large. The rate that suits it is far too small for the rest, "
        "so one weight learns and the others stand still.",
    ),
    "f": (
        "gradient",
        "Can small steps against the true gradient of the training loss make that loss rise?",
        "Small steps against a true gradient never climb smoothly. This one has a stray ½, and "
        "leads to weights that are twice too large. `gd.check_gradient` finds it at once.",
    ),
}
# Illnesses that a patient's curve alone cannot rule out, and the experiment that does.
FAIR_GUESSES = {
    "b": {
        "gradient": "A fair guess: a gradient with the wrong sign climbs like this too. But it "
        "would still climb at a smaller rate. Try that on B, in the figure below."
    },
    "e": {
        "gradient": "A fair guess: a wrong gradient can settle too high. But mending it does "
        "nothing for E, as the figure below will show. What else can look finished when it is not?"
    },
    "f": {
        "high rate": "A fair guess, since the loss rises. But too high a rate would go on "
        "multiplying it, and this levels off. Try a smaller rate on F, in the figure below."
    },
}
for letter, (illness, hint, why) in PATIENTS.items():
    others = {name: f"{sign} Is that what you see?" for name, sign in SIGNS.items()}
    del others[illness]
    others |= FAIR_GUESSES.get(letter, {})
    lesson.question(f"patient_{letter}", answer=illness, why=why, wrong=others, hints=[hint])


@lesson.exercise(
    cases=[
        ([0.01, 0.1, 1.0], [0.5, 0.2, 0.9]),
        ([0.003, 0.03, 0.3, 3.0], [0.7, 0.4, 0.1, np.nan]),
        ([5.0, 2.0, 0.5, 0.2, 0.05], [np.nan, np.inf, 8.0, 3.0, 4.0]),
        ([0.1, 0.2], [30.0, 50.0]),
    ],
    hints=[
        "Every comparison with `nan` is false, which misleads both `min` and `np.argmin`.",
        "Keep only the pairs whose loss passes `np.isfinite`, or look up `np.nanargmin`.",
    ],
    mistakes={
        "A loss of `nan` has won. That run blew up, so it must never be chosen.": [
            {"nanargmin": "argmin"},
            lambda rates, losses: min(zip(losses, rates))[1],
        ],
        "That is the lowest loss. Return the rate that gave it.": {"rates[": "losses["},
        "That is the position of the best rate. Return the rate itself.": {
            "rates[np.nanargmin(losses)]": "np.nanargmin(losses)"
        },
        "That is the rate with the highest loss.": {"nanargmin": "nanargmax"},
        "Once the bad losses are dropped, the positions no longer match. Drop their rates too.": (
            lambda rates, losses: rates[np.argmin([x for x in losses if np.isfinite(x)])]
        ),
    },
)
def winning_rate(rates: list[float], losses: list[float]) -> float:
    """A search for a rate should reach rates that fail, so the code that picks the winner has to
    expect `nan`. Plain `np.argmin` would choose it."""
    return rates[np.nanargmin(losses)]


@lesson.exercise(
    core=False,
    cases=[
        (np.array([1.0, 4.0]), np.array([2.0, 6.0]), np.array([0.0, 1.0, 5.0])),
        (np.array([9.0, -3.0, 2.5]), np.array([1.0, 2.0, 4.5]), np.array([1.0, 7.0, 2.0, 2.0])),
        (np.array([0.9, 0.2, 0.6, 0.1]), np.array([1.0, 0, 1, 1]), np.array([0.0, 0, 1, 0, 1])),
    ],
    hints=[
        "Work out two mean squared errors on the held-out rows: the model's and the baseline's.",
        "The baseline predicts `y_train.mean()` for every row.",
    ],
    mistakes={
        "Your baseline has seen the held-out targets. It may use only the training rows.": {
            "y_train.mean()": "y_held.mean()"
        },
        "Your baseline is scored on the training rows. Score both on the held-out ones.": {
            "y_train.mean() - y_held": "y_train.mean() - y_train"
        },
        "That is the share of the error that is left. How much is removed?": {"1 - ": ""},
        "Square each miss before you average.": [
            {"np.mean((": "np.mean(abs(", " ** 2": ""},
            {" ** 2": ""},
        ],
        "Compare the squared errors themselves, without taking their roots.": {
            "model / baseline": "np.sqrt(model / baseline)"
        },
    },
)
def error_removed(predictions: Array, y_held: Array, y_train: Array) -> float:
    """1 is perfect, 0 is no better than the baseline, and a model can be worse than that. This is
    a held-out form of the score called R²."""
    model = np.mean((predictions - y_held) ** 2)
    baseline = np.mean((y_train.mean() - y_held) ** 2)
    return 1 - model / baseline
