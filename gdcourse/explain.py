"""Say what a run did, why, and what to try. Small tests take turns, and the first to fit wins."""

import numpy as np

from .diagnosis.at_rest import converged, no_steps, plateau, saddle, stalled, stopped_early
from .diagnosis.evidence import Evidence
from .diagnosis.gone_wrong import diverged, no_minimum, uphill, wrong_gradient
from .diagnosis.moving import crawling, hovering, overshooting, still_descending
from .diagnosis.words import Explanation, story
from .run import Run

TESTS = (
    wrong_gradient, no_minimum, diverged, uphill, no_steps, hovering, saddle, converged, plateau,
    stopped_early, stalled, overshooting, still_descending, crawling,
)  # fmt: skip


def explain(run: Run) -> Explanation:
    """What happened in this run, why, and what to try next."""
    if not isinstance(run, Run):
        raise TypeError("explain needs a run, as in gd.explain(gd.descend(f, start)).")
    with np.errstate(all="ignore"):
        e = Evidence(run)
        for test in TESTS:
            try:
                if explanation := test(e):
                    return explanation
            except (ArithmeticError, ValueError):  # the ground nearby could not be measured
                continue
    return Explanation(
        "cannot tell",
        "Cannot tell what happened from this run",
        f"{story(e)}, but nothing shows clearly whether that is a minimum, or what went wrong. "
        "Plot the loss, then try more steps or a different rate and compare.",
    )
