"""Tests for a run that could never have arrived. Each gives its account, or None."""

import math

import numpy as np

from ..descent import has_blown_up
from .evidence import Evidence, length
from .words import Explanation, about, loss_text, story


def wrong_gradient(e: Evidence) -> Explanation | None:
    where, slopes = "start", e.disagreement(e.start)
    if not slopes and e.run.stopped != "diverged":
        where, slopes = "end", e.disagreement(e.end)
    if not slopes:
        return None
    claimed, measured = (about(slope, 1e-4 * max(map(abs, slopes))) for slope in slopes)
    return Explanation(
        "wrong gradient",
        "The gradient disagrees with the loss",
        f"Along one direction at the run's {where}, the gradient claims a slope of {claimed}, "
        f"but the loss itself has a slope of {measured}. Descent can only trust the gradient, so "
        "mend that first: look for a lost sign, factor or term with gd.check_gradient.",
    )


def no_minimum(e: Evidence) -> Explanation | None:
    if not e.last < e.first:
        return None
    for heading in (e.end, e.end - e.tail[0]):
        lowest = e.last
        for reach in (0.1, 1, 10, 1e3, 1e6):
            loss = e.loss(e.end + reach * e.size * heading / length(heading))
            if not loss <= lowest or loss == e.last:
                break
            lowest = loss
        else:
            advice = "Check the sign of the loss, and whether a term is missing."
            if e.last - lowest < 1e3 * (e.first - e.last):  # it levels off
                advice = (
                    "That is normal once a classifier gets every row right: stop when the loss is "
                    "low enough, or add a penalty on large parameters."
                )
            return Explanation(
                "no minimum",
                f"Still falling, with no minimum ahead: loss {loss_text(e)}",
                f"{story(e)}. It keeps falling far beyond where the run ended, so the parameters "
                f"grow without ever settling. {advice}",
            )
    return None


def diverged(e: Evidence) -> Explanation | None:
    if e.run.stopped != "diverged" and not has_blown_up(e.run):
        if e.noisy or not (e.swinging and e.trend > 0):
            return None
        ever_longer = len(e.moves) > 4 and np.all(np.diff((e.moves**2).sum(axis=1)) > 0)
        if not (e.last > e.first or ever_longer):
            return None
        if length(e.moves[-1]) < 1.01 * length(e.moves[len(e.moves) // 2 - 1]):
            return None
    if climbs(e):
        return uphill(e)
    what = story(e) if e.first < e.last < math.inf else "The numbers ran out of range"
    headline = "Diverged: the loss ran away"
    if unfinished := e.run.stopped != "diverged" and e.last < math.inf:
        what, headline = f"{story(e)}, and its swings keep growing", "Diverging: the swings grow"
    why = "Steps that are too long are the usual cause. Try a rate ten times smaller."
    if e.basic_rate:
        c = e.curvature(e.start)[0][-1]
        if e.basic_rate * c <= 2 and len(e.path) > 2:  # all was well at first: where did it turn?
            c = e.curvature(e.path[np.argmin((np.diff(e.path, axis=0) ** 2).sum(axis=1))])[0][-1]
        if e.noisy and c > 0:
            why = (
                f"Using every row, a rate below {2 / c:.3g} would be safe here, but a mini-batch "
                f"can curve far more sharply. Try {min(e.basic_rate, 1 / c) / 10:.2g}, or bigger "
                "batches."
            )
        elif e.basic_rate * c > 2:
            headline = f"Diverged: rate {e.basic_rate:.3g} is above the safe limit, {2 / c:.3g}"
            if abs(e.curvature(e.start - e.gradient(e.start) / c)[0][-1] / c - 1) > 0.05:
                # The curvature changes from place to place, so there is no one limit.
                headline = f"Diverged: rate {e.basic_rate:.3g} was too large for the steep ground"
            why = (
                f"It met a curvature of {c:.3g}, where any rate above 2/{c:.3g} = {2 / c:.3g} "
                f"overshoots further with each step, and it used {e.basic_rate:.3g}. "
                f"Try about {1 / c:.2g}."
            )
    # On a perfect bowl, growing swings can only run away. Elsewhere gentler ground may hold them.
    if unfinished and e.last < e.first and not e.on_a_bowl:
        headline = "Not settling: each swing is wider than the last"
        return Explanation("bouncing", headline, f"{what}, so it cannot settle here. {why}")
    return Explanation("diverged", headline, f"{what}: the run diverged. {why}")


def climbs(e: Evidence) -> bool:
    """Were both the first step and the whole journey uphill from the start?"""
    if e.noisy or not e.every_step or len(e.path) < 2 or e.last <= e.first:
        return False
    g = e.gradient(e.start)
    return bool(g @ (e.path[1] - e.start) > 0.1 * length(g) * length(e.path[1] - e.start))


def uphill(e: Evidence) -> Explanation | None:
    if not climbs(e):
        return None
    return Explanation(
        "uphill",
        "Going uphill: the steps follow the gradient",
        f"{story(e)}. The very first step went along the gradient, which points uphill. "
        "Check the sign in the update: it should subtract.",
    )
