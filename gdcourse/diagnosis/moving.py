"""Tests for a run that was still on the move when it ended. Each gives its account, or None."""

import math

import numpy as np

from .evidence import CLOSE, STILL, Evidence, length
from .words import Explanation, count, distance_text, loss_text, story


def hovering(e: Evidence) -> Explanation | None:
    if len(e.tail) < 4 or e.spread < STILL * e.journey or not e.swinging:
        return None
    if not e.noisy and length(e.moves[-3:]) < STILL * e.spread:  # it swung, but has come to rest
        return None
    # Within reach of steady noise, a falling loss is only luck.
    lucky = e.noisy and not callable(e.run.learning_rate) and e.left < 2 * e.spread
    steady = length(e.end - e.tail[0]) > 5 * e.spread  # too far for luck
    improving = (e.trend < 0 and (steady or not lucky)) or (e.calming and not e.noisy)
    if e.spread < 1e-9 * e.size or (improving and not too_sharp(e)):
        return None
    if e.left > 10 * e.spread:  # the swings are not what keeps it from the bottom
        return None
    if e.noisy:
        return Explanation(
            "noise floor",
            "At the noise floor: the jitter now outweighs the slope",
            f"{story(e)}, and over the last quarter of the run it jitters with no clear progress. "
            f"Each batch of {e.run.batch_size} pulls a different way, and at this rate that noise "
            "outweighs the slope. Try a smaller or decaying rate, or bigger batches.",
        )
    return Explanation(
        "bouncing",
        f"Bouncing: swinging about {e.spread:.2g} to each side, without settling",
        f"{story(e)}, and the run is swinging about {e.spread:.2g} to each side with no clear "
        "progress. Its steps carry it across the low ground and up the other side. Try a smaller "
        "rate, or one that decays.",
    )


def too_sharp(e: Evidence) -> bool:
    """Is basic descent swinging about a place where its rate could never let it rest?"""
    if e.noisy or not e.basic_rate:
        return False
    centre = e.tail[-(len(e.tail) // 4 * 2) :].mean(axis=0)  # of whole swings
    sharpest = e.curvature(centre)[0][-1]
    if sharpest > 0:  # uneven walls put the bottom a little to one side
        sharpest = max(sharpest, e.curvature(centre - e.gradient(centre) / sharpest)[0][-1])
    return bool(e.basic_rate * sharpest > 2)


def overshooting(e: Evidence) -> Explanation | None:
    if e.noisy or len(e.path) < 3:
        return None
    values, directions = e.bends
    low, high = values[[0, -1]]
    across = np.diff(e.path @ directions[-1])
    crossings = np.mean(across[1:] * across[:-1] < 0) if e.every_step and len(across) > 1 else 0
    overshoots = crossings > 0.5 or (e.basic_rate and e.basic_rate * high > 1.5)
    if abs(across[-len(e.moves)]) < 0.01 * length(e.moves[0]):
        overshoots = False  # the zigzag had died away by half-time
    elif abs(across[-1]) < STILL * e.journey and e.left < 2 * CLOSE * e.journey:
        overshoots = False  # it has died away since, and the run is all but there
    along = np.delete(directions @ e.to_level, -1)
    narrow = high > 5 * abs(low) and length(along) > CLOSE * e.journey
    if overshoots and narrow and e.last < e.first:
        ratio = f"about {high / low:.3g} times" if low > 1e-9 * high else "far"
        return Explanation(
            "zigzagging",
            "Zigzagging across a narrow valley",
            f"{story(e)}, zigzagging in a valley that curves {ratio} more sharply across than "
            "along. Steps that overshoot across it are still too short to make headway along it. "
            "Try momentum, or rescale the parameters to make the valley rounder.",
        )
    if overshoots and math.isclose((e.basic_rate or 0) * high, 2, rel_tol=1e-4):
        return Explanation(
            "bouncing",
            "Bouncing: the rate is exactly at the limit",
            f"{story(e)}, but with a curvature of {high:.3g} this rate is exactly at the limit, "
            f"so one bounce never dies away. Try about {1 / high:.2g}.",
        )
    coasting_up = e.every_step and e.g @ e.moves[-1] > 0 and e.last < e.first and not e.slow
    if not (e.swinging or coasting_up or (overshoots and low > high / 5)):
        return None
    if e.spread <= STILL * e.journey:
        return None
    advice = "Try a smaller rate, or less momentum if the rule has any."
    if e.basic_rate and e.basic_rate * high > 1:
        advice = f"With a curvature of {high:.3g} here, a rate near {1 / high:.2g} would not."
    return Explanation(
        "oscillating",
        "Oscillating: it overshoots and has to turn back",
        f"{story(e)}, but the run keeps overshooting and turning back. {advice}",
    )


def still_descending(e: Evidence) -> Explanation | None:
    if e.last > e.first or e.slow or (e.swinging and e.trend >= 0):
        return None
    if e.left < STILL * e.journey or e.last >= e.loss(e.tail[0] if e.noisy else e.path[-2]):
        return None
    return Explanation(
        "still descending",
        f"Still descending: loss {loss_text(e)} after {count(e.run.steps)}",
        f"{story(e)}, and it was still falling at a healthy pace when the run ended. "
        "Give it more steps.",
    )


def crawling(e: Evidence) -> Explanation | None:
    if not (e.last <= e.first and e.journey and e.slow):
        return None
    if e.left < max(CLOSE * e.journey, 10 * e.spread) or not (e.every_step or e.trend < 0):
        return None
    low, high = e.bends[0][[0, -1]]
    why, advice = "The steps are very short for that distance.", "Try a larger rate."
    if e.basic_rate and high > 0:
        if e.basic_rate * high < 0.3:
            advice = f"The curvature here is {high:.3g}, so try a rate nearer {0.5 / high:.2g}."
        elif high > 5 * abs(low):
            why = f"It is in a narrow valley, whose steep sides keep the rate below {2 / high:.3g}."
            advice = "Try momentum, or rescale the parameters to make the valley rounder."
    elif high > 100 * abs(low):
        advice = "Try a larger rate; if that overshoots, rescale the parameters."
    return Explanation(
        "crawling",
        f"Crawling: loss {loss_text(e)} after {count(e.run.steps)}, and far to go",
        f"{story(e)}, but {distance_text(e)}. {why} {advice}",
    )
