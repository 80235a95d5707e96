"""Tests for a run that has stopped, in the right place or not. Each gives its account, or None."""

import math

import numpy as np

from .evidence import CLOSE, Evidence, length
from .words import Explanation, about, count, distance_text, loss_text, story


def no_steps(e: Evidence) -> Explanation | None:
    if e.run.steps:
        return None
    text = (
        f"This run took no steps, so its loss is still {e.first:.3g}. Give it some steps to take."
    )
    return Explanation("no steps", "No steps taken yet", text)


def saddle(e: Evidence) -> Explanation | None:
    low, high = e.bends[0][0], e.bends[0][-1]
    if not (low < -1e-6 * abs(high) and e.nearly_level):
        return None
    if e.curvature(e.end + e.to_level)[0][0] > low / 2:  # it only curves down away from the bottom
        return None
    cause = "maximum" if high < 0 else "saddle"
    return Explanation(
        cause,
        f"Resting on a {cause}, not at a minimum",
        f"The run ended on almost level ground at a loss of {loss_text(e)}, but this is a {cause}: "
        f"the ground curves down (curvature {low:.3g}) and there is hardly any slope to follow. "
        "Nudge the start a little, or add noise, and give it time to slide off.",
    )


def converged(e: Evidence) -> Explanation | None:
    if e.nearly_level:
        if e.loss(e.end + 10 * e.to_level) < e.last - e.rounding - 1e-14 * abs(e.first):
            return None  # a ledge, with lower ground just beyond
    elif not (e.end.size == 1 and e.journey and brackets(e)):
        return None
    exact = length(e.to_level) <= 1e-6 * e.size
    if e.last > e.first + e.rounding and not exact:
        return None
    if e.every_step and not exact:
        climbing = not e.noisy and e.last > e.loss(e.path[-2])
        if length(e.moves[-1]) > (1 if climbing else 5) * CLOSE * e.journey:
            return None  # only passing through
    known = list(getattr(e.run.f, "minima", []))
    lowest = e.loss(np.ravel(known[0])) if len(known) > 1 else math.inf
    if lowest < e.last - 1e-3 * abs(e.first - e.last) - 1e-9 * abs(e.last):
        kind = " to a local minimum"
        advice = f"This landscape has a lower one, with loss {lowest:.3g}: try another start."
    else:
        kind = ""
        advice = "Descent sees only the ground nearby, so try other starts to look for a lower one."
    return Explanation(
        "converged",
        f"Converged{kind}: loss {loss_text(e)} after {count(e.run.steps)}",
        f"{story(e)}, and the run has converged: it is at a minimum, or within about {CLOSE:.0%} "
        f"of its journey from one. {advice}",
    )


def brackets(e: Evidence) -> bool:
    """With one parameter, higher ground close by on both sides proves a minimum, kink or not."""
    return all(e.loss(e.end + d * e.journey) > e.last + e.rounding for d in (-CLOSE, CLOSE))


def plateau(e: Evidence) -> Explanation | None:
    slope = length(e.g)
    if slope == 0:
        why = "There is no slope here at all, so nothing shows whether lower ground lies elsewhere."
    else:
        distances, drops = e.downhill
        steeper = (drops > 10 * slope * distances) & (drops > 100 * e.rounding)
        if not steeper.any() or length(e.end - e.tail[0]) > 0.1 * distances[-1]:
            return None
        if e.bends[0][0] < 0 and length(e.gradient(e.end + e.to_level)) < slope / 10:
            cause = "maximum" if e.bends[0][-1] < 0 else "saddle"  # level ground is just behind
            return Explanation(
                cause,
                f"Beside a {cause}, and only slowly sliding off",
                f"The run ended at a loss of {loss_text(e)}, so near a {cause} that the slope is "
                f"only {slope:.2g}. Give it more steps, or start further away.",
            )
        why = f"The slope here is only {slope:.2g}, though the ground falls away further on."
    return Explanation(
        "plateau",
        "On a plateau: almost no slope to follow",
        f"The run ended on a plateau, at a loss of {loss_text(e)}. {why} "
        f"Try another start{', or much longer steps' if slope else ''}.",
    )


def stopped_early(e: Evidence) -> Explanation | None:
    if e.run.stopped != "precision" or not e.left > CLOSE * e.journey:
        return None
    measure = {"loss": "change in the loss"}.get(e.run.stop_on, e.run.stop_on)
    advice = (
        "Try a smaller precision" if e.run.stop_on == "gradient" else "Test the gradient instead"
    )
    if e.run.stop_on != "gradient" and not e.noisy and len(e.path) > 1:
        bounced = e.g @ (e.end - e.path[-2]) > 0  # the last step ended going uphill
        advice += ", and try a smaller rate" if bounced else ", and try a larger rate"
    return Explanation(
        "stopped early",
        f"Stopped early, about {e.left:.2g} short of the bottom",
        f"The run stopped after {count(e.run.steps)} because the {measure} fell below "
        f"{e.run.precision:.3g}, yet {distance_text(e)}. A small "
        f"{measure} does not prove that a minimum is near. {advice}.",
    )


def stalled(e: Evidence) -> Explanation | None:
    if not (e.journey and e.left > CLOSE * e.journey and e.slow):
        return None
    what = f"{story(e)}, but {distance_text(e)}."
    if callable(schedule := e.run.learning_rate):
        peak = max(schedule(int(share * (e.run.steps - 1))) for share in (0, 0.1, 0.3))
        if (now := schedule(e.run.steps - 1)) < peak / 10:
            return Explanation(
                "stalled",
                "Stalled: the rate decayed before the run arrived",
                f"{what} The rate has decayed from {peak:.3g} to {about(now, 1e-9 * peak)}, so the "
                "steps have all but stopped. Let it decay more slowly, or start it higher.",
            )
    if e.noisy or e.swinging or not e.every_step or e.basic_rate:
        return None
    if e.final_pace / length(e.g) < 0.01 * e.pace(0, 1) / length(e.gradient(e.start)):
        return Explanation(
            "stalled",
            "Stalled: the steps died away, but the slope did not",
            f"{what} The steps have died away although there is still a slope of "
            f"{length(e.g):.2g}. Look for what holds the rule back, such as weight decay or a "
            "divisor that only grows, and compare with gd.basic.",
        )
    return None
