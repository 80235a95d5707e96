"""Exercises for 01, the average problem."""

import numpy as np

from ...inputs import Array
from ..lesson import Lesson

lesson = Lesson("01")

UPHILL = (
    "Your guess moves away from the sample. `guess - sample` points uphill, so which way should "
    "the step go?"
)
NO_RATE = "Your guess jumps all the way to the sample. The learning rate should shorten the step."

lesson.question(
    "next_guess",
    answer=2.5,
    why="The gradient is 2 − 4 = −2, and 2 − 0.25 × (−2) = 2.5, a quarter of the way there.",
    wrong={
        1.5: "That moves away from the sample. Subtracting a negative gradient raises the guess.",
        4: "That is the sample itself. The learning rate allows only part of the way.",
        -2: "That is the gradient. Now use it to move the guess.",
        0.5: "That is the length of the step. Where does it leave the guess?",
        3: "That is half of the way to the sample. This time the learning rate is 0.25.",
    },
    hints=["First find the gradient, guess − sample. Then subtract 0.25 times it from the guess."],
)


@lesson.exercise(
    cases=[(2.0, 5.0, 0.1), (4.0, 1.0, 0.25), (-3.0, 7.5, 0.9), (0.0, 3.0, 0.5), (6, -1, 1.5)],
    hints=[
        "Work out the gradient first. It is how far the guess is above the sample.",
        "The step is the learning rate times the gradient. Subtract it from the guess.",
    ],
    mistakes={
        UPHILL: {"guess - learning_rate": "guess + learning_rate"},
        NO_RATE: {"learning_rate * ": ""},
        "That is the step alone. Return where the step leaves the guess.": [
            {"guess - learning_rate": "learning_rate"},
            {"guess - learning_rate": "-learning_rate"},
        ],
        "Your step is twice as long as it should be. The ½ in the loss cancels the 2 that "
        "differentiating brings down.": {"* gradient": "* 2 * gradient"},
        "Your step uses the loss, which is never negative and so cannot say which way to go. "
        "Use its slope.": [
            {"guess - sample": "(guess - sample) ** 2 / 2"},
            {"guess - sample": "(guess - sample) ** 2"},
        ],
        "Your guess only ever goes down. Keep the sign of the gradient: it is the direction.": {
            "guess - sample": "abs(guess - sample)"
        },
        "The rate multiplies the guess but not the sample. Are brackets missing?": {
            "* gradient": "* guess - sample"
        },
    },
)
def sgd_step(guess: float, sample: float, learning_rate: float) -> float:
    """The gradient points uphill, so the step subtracts a share of it. Every method in this
    course is a variation on that line."""
    gradient = guess - sample
    return guess - learning_rate * gradient


@lesson.exercise(
    cases=[(0.0, [3, 2, 1, 3], 0.5), (10.0, [4, 30, 5], 0.1), (-2.0, [1.5], 0.3), (7.0, [], 0.2)],
    hints=[
        "Keep a variable `guess`, which begins as `start`, and loop over the samples.",
        "Inside the loop, update `guess` and then append it. Return the list after the loop.",
    ],
    mistakes={
        UPHILL: {"guess - learning_rate": "guess + learning_rate"},
        NO_RATE: {"learning_rate * ": ""},
        "The guesses are right, but the list should begin with the start.": {"[start]": "[]"},
        "Every step sets out from the start. Each should carry on from the guess before.": {
            "guess - learning_rate * (guess -": "start - learning_rate * (start -"
        },
        "The gradient is always measured from the start. Measure it from the current guess.": {
            "(guess -": "(start -"
        },
        "The final guess is right. Return the whole list, so that the walk can be drawn.": {
            "return guesses": "return guess"
        },
        "Only the first sample is used. Is `return` indented inside the loop?": {
            "    return guesses": "        return guesses"
        },
        "The function returns after one sample, with one guess. Collect the guesses in a list, and "
        "return it after the loop.": {"    return guesses": "        return guess"},
        "Only the last guess joins the list. Is `append` outside the loop?": {
            "        guesses.append": "    guesses.append"
        },
        "Each guess is recorded before its update, so the last one is lost.": [
            {"return guesses": "return guesses[:-1]"},
            {"return guesses": "return [start] + guesses[:-1]"},
        ],
    },
)
def all_guesses(start: float, samples: list[float], learning_rate: float) -> list[float]:
    """Each step carries on from the one before. That loop is stochastic gradient descent."""
    guess = start
    guesses = [start]
    for sample in samples:
        guess = guess - learning_rate * (guess - sample)
        guesses.append(guess)
    return guesses


lesson.question(
    "ten_times_longer",
    answer="c",
    why="Old samples fade, so the guess always rests on about the same number of recent ones. "
    "Walking for longer does not add to them.",
    wrong={
        "a": "It would settle if the steps shrank. But the next 300 pushes the guess by "
        "0.01 × 222 at step 6,000, just as it did at step 600.",
        "b": "That is how a true mean of all the samples so far would improve. But does this "
        "guess still remember its early samples?",
        "d": "The errors do not pile up: a guess that strays far is pulled back harder.",
    },
    hints=[
        "How far does one sample of 300 move a guess of 78? Does that depend on the step count?"
    ],
)


lesson.question(
    "calm_rate",
    core=False,
    answer=2 / (128**2 + 1),
    tolerance=0.03,
    why="α/(2 − α) = 1/128², so α is about 0.00012. A rate of 0.01 gave a spread of 9, so nine "
    "times less spread costs a rate about 80 times smaller, and about 80 times the steps.",
    wrong={
        0.00111: "A rate nine times smaller gives only three times less spread. Mind the root.",
        1 / 128**2: "Close, but α is divided by 2 − α, which is about 2.",
        2 / 129: "The root is still there. Square both sides first.",
    },
    hints=["Square both sides of 1 = 128·√(α/(2 − α)). For a small α, 2 − α is nearly 2."],
)


@lesson.exercise(
    core=False,
    cases=[(3, 0.1), (2, 0.5), (1, 0.3), (6, 0.25), (4, 1.0)],
    hints=[
        "One step is guess ← (1 − α) · guess + α · sample. What weight has the newest sample?",
        "Each later step multiplies everything already in the guess by 1 − α.",
        "Sample i, counting from 0, is followed by n − 1 − i more steps.",
    ],
    mistakes={
        "The weights are in reverse. The newest sample comes last, and counts most.": {
            "np.arange(n)[::-1]": "np.arange(n)"
        },
        "Each sample has faded once too often. The newest has not faded at all.": {
            "** later_steps": "** (later_steps + 1)"
        },
        "The fading is right. But with what weight does a sample first enter the guess?": {
            "learning_rate * (": "("
        },
        "Equal weights give the true mean, but descent does not treat its samples equally.": (
            lambda n, learning_rate: np.full(n, 1 / n)
        ),
    },
)
def sample_weights(n: int, learning_rate: float) -> Array:
    """A sample enters with weight α and fades by 1 − α at each later step. So the guess is an
    average of roughly the last 1/α samples, however long the run."""
    later_steps = np.arange(n)[::-1]
    return learning_rate * (1 - learning_rate) ** later_steps
