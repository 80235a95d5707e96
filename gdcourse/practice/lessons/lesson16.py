"""Exercises for 16, after Adam."""

from typing import Any

import numpy as np

from ... import rules
from ...inputs import Array
from ..lesson import Lesson
from . import lesson14

lesson = Lesson("16")

lesson.question(
    "penalty_under_adam",
    answer="b",
    why="Both gradients are pure penalty, and Adam divides each by its own size, so λ cancels. "
    "Either weight falls by α, here 0.01. The penalty's strength has lost its plain meaning.",
    wrong={
        "a": "That is what basic descent would do. But what does Adam divide the gradient by?",
        "c": "The data gives no gradient, but the penalty does: λw is not zero.",
    },
    hints=["On the first step v̂ is g and ŝ is g², so the step is α · g / |g|."],
)

ADAM: Any = lesson14.lesson.exercises["adam"]  # whatever can go wrong there can go wrong here
ADAM_SLIPS = {  # the first way of making each, if AdamW's brackets leave room for that edit
    message: ways[0] if isinstance(ways, list) else ways
    for message, ways in ADAM.mistakes.items()
    if "* v_hat" not in str(ways)
}
DECAY = " + weight_decay * w)"
lesson.rule(
    rules.adamw,
    settings=[{"beta1": 0.5, "beta2": 0.9, "weight_decay": 0.4}, {"eps": 0.3, "weight_decay": 0}],
    why="The pull towards zero never enters v or s, so every weight loses the same share of "
    "itself, however loud its gradients are.",
    hints=[
        "Begin with your Adam from lesson 14. The gradient, v and s do not change at all.",
        "Only the line that updates w changes: it also subtracts α · λ · w.",
    ],
    variants={
        "You shrink w after Adam's step, and the course does both at once. The two differ by a "
        "share αλ of one step.": {
            DECAY: ")",
            "yield w": "w = w - learning_rate * weight_decay * w; yield w",
        },
    }
    | ADAM.variants,
    errors=ADAM.errors,
    mistakes={
        "This is Adam with an L2 penalty: the decay joins the gradient, and so is divided by "
        "√s. Keep it out of v and s.": {
            DECAY: ")",
            "f.gradient(w)": "f.gradient(w) + weight_decay * w",
        },
        "The decay acts twice: in the step, as it should, and in the gradient too. Take it out of "
        "the gradient.": {"f.gradient(w)": "f.gradient(w) + weight_decay * w"},
        "This is plain Adam. `weight_decay` does nothing yet.": {DECAY: ")"},
        "Your weights grow. The decay should pull them towards zero.": {
            DECAY: " - weight_decay * w)"
        },
        "Your decay leaves out the learning rate, so it would not follow a schedule.": [
            {DECAY: ") - weight_decay * w"},
            {DECAY: ")", "yield w": "w = w - weight_decay * w; yield w"},
        ],
        "Your decay is divided by √s along with the gradient. Check your brackets.": {
            DECAY: ")",
            "(v_hat /": "((v_hat + weight_decay * w) /",
        },
        "Your decay is a fixed amount. It should be a share of the weight itself.": {
            DECAY: " + weight_decay)"
        },
    }
    | ADAM_SLIPS,
)


@lesson.exercise(
    cases=[
        (t, peak, steps, warmup_steps, decay_steps)
        for peak, steps, warmup_steps, decay_steps in [(0.1, 10, 2, 4), (3.0, 20, 5, 3)]
        for t in range(steps)
    ],
    hints=[
        "There are three phases. Write each as a share of the peak, between 0 and 1.",
        "The rising share is (t + 1) / warmup_steps. The falling one counts the steps left.",
        "At any step, the right share is the smallest of the three.",
    ],
    mistakes={
        "Only the ramps are scaled by the peak. The level stretch needs it too.": {
            "peak * min(rising, 1, falling)": "peak * min(rising, falling) "
            "if min(rising, falling) <= 1 else 1"
        },
        "Your first rate is 0, which wastes a step. The warm-up counts t + 1.": {"(t + 1)": "t"},
        "Your decay runs one step early, so the last step has a rate of 0 and is wasted.": {
            "steps - t": "steps - t - 1"
        },
        "Your rate goes above the peak. In the middle it should stay level.": {" 1, fall": " fall"},
        "Your rate never falls.": {", falling)": ")"},
        "Your rate starts at the peak, with no warm-up.": {"(rising, ": "("},
        "That is the share of the peak. Now multiply by the peak itself.": {"peak * ": ""},
    },
)
def wsd_rate(t: int, peak: float, steps: int, warmup_steps: int, decay_steps: int) -> float:
    """Three straight lines, and the schedule is whichever is lowest."""
    rising = (t + 1) / warmup_steps
    falling = (steps - t) / decay_steps
    return peak * min(rising, 1, falling)


@lesson.exercise(
    cases=[
        (np.array([3.0, -4.0]), 1.0),
        (np.array([0.3, 0.4]), 2.0),
        (np.array([-20.0, 1.0, 5.0]), 2.5),
        (np.array([0.4, -0.4, 0.4, 0.1]), 0.5),
        (np.array([1.0, -1.0]), 3.0),
        (np.array([-7.0]), 0.1),
        (np.zeros(3), 1.0),
    ],
    hints=[
        "`np.linalg.norm(g)` is the length of g. If that is within the limit, there is no work.",
        "Dividing by the length gives a vector of length 1. How do you make it `max_norm` long?",
    ],
    mistakes={
        "You cut each coordinate separately, which turns the gradient. Scale them all alike.": (
            lambda g, max_norm: np.clip(g, -max_norm, max_norm)
        ),
        "You also stretch short gradients, so descent could never slow down. Leave those alone.": [
            lambda g, max_norm: g * max_norm / np.linalg.norm(g),
            lambda g, max_norm: g * max_norm / (np.linalg.norm(g) or 1),
        ],
        "Long gradients come out with length 1, whatever `max_norm` is.": {" * max_norm": ""},
        "That is the squared length. Take its root.": {"np.linalg.norm(g)": "np.sum(g**2)"},
        "The length is the root of the sum of squares, not the largest entry or their total.": [
            {"np.linalg.norm(g)": "np.abs(g).max()"},
            {"np.linalg.norm(g)": "np.abs(g).sum()"},
        ],
    },
    tolerance=1e-5,  # allows a small ε beside the length, as in PyTorch
)
def clip_gradient(g: Array, max_norm: float) -> Array:
    """Every coordinate is scaled by the same number, so the direction is kept."""
    length = np.linalg.norm(g)
    if length <= max_norm:
        return g
    return g * max_norm / length


REMEMBER = "        v = beta2 * v + (1 - beta2) * g\n"
lesson.rule(
    rules.lion,
    core=False,
    settings=[{"beta1": 0.3, "beta2": 0.6, "weight_decay": 0.2}, {"beta1": 0.8, "beta2": 0.3}],
    why="Lion keeps one array where Adam keeps two, and needs no ε and no bias correction: a "
    "sign is the same however small the average is.",
    hints=[
        "`np.sign` gives −1, 0 or 1 for each coordinate.",
        "The blend with β₁ is used for this step and thrown away. Only the one with β₂ is kept.",
    ],
    mistakes={
        "This is sign descent: the direction takes no notice of v.": {
            "beta1 * v + (1 - beta1) * g": "g"
        },
        "The sign is missing. Every coordinate should move equally far.": {"np.sign": ""},
        "One β is doing both jobs. β₁ makes the direction, and β₂ makes the memory.": [
            {"beta2 * v + (1 - beta2)": "beta1 * v + (1 - beta1)"},
            {"beta1 * v + (1 - beta1)": "beta2 * v + (1 - beta2)"},
        ],
        "v is updated too soon. The direction uses v from before this gradient.": {
            REMEMBER: "",
            "        direction =": REMEMBER + "        direction =",
        },
        "`weight_decay` does nothing yet.": {DECAY: ")"},
    },
)

lesson.question(
    "sharpness_at_the_edge",
    core=False,
    answer=200,
    tolerance=0.2,
    why="Basic descent is stable while the curvature is below 2/α, so that is where it is held.",
    wrong={
        100: "That is 1/α, where one step lands on the bottom of a bowl. Where do steps start to "
        "grow?",
        0.02: "A smaller rate can bear a higher curvature. Divide by the rate.",
    },
    hints=["Lesson 2's limit was α < 2/c. Solve it for c."],
)
