"""Toy losses, small enough to see whole. Each also accepts many points stacked in one array."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .inputs import Point, floats
from .objective import Objective

Range = tuple[float, float]


class Landscape(Objective):
    """An objective with a map: the window worth drawing, its minima and a start worth trying."""

    def __init__(
        self,
        loss: Callable[..., Any],
        gradient: Callable[..., Any],
        window: Sequence[Range],  # one range for each coordinate
        minima: Sequence[Point] = (),  # lowest first
        start: Point = None,
        data: Any = (),
    ) -> None:
        super().__init__(loss, gradient, data)
        self.window = window
        self.minima = np.array(minima, dtype=float)
        self.start = start


def average(samples: Sequence[float]) -> Landscape:
    """Half the mean squared distance from a guess to the samples. Lowest at their mean."""
    values = np.ravel(floats(samples, "samples"))
    margin = 0.1 * np.ptp(values) + 1
    return Landscape(
        loss=lambda w, x: 0.5 * (np.subtract.outer(w, x) ** 2).sum(axis=-1) / len(x),
        gradient=lambda w, x: w - x.sum() / len(x),
        window=[(min(0, values.min()) - margin, max(0, values.max()) + margin)],
        minima=[values.mean()],
        start=0.0,
        data=values,
    )


def parabola(curvature: float = 2.0) -> Landscape:
    """Half the curvature times w²; by default, w²."""
    return Landscape(lambda w: curvature / 2 * w**2, lambda w: curvature * w, [(-3, 3)], [0], 2.0)


def ellipse(gentle: float, steep: float, degrees: float = 0) -> Landscape:
    """A bowl with these two curvatures, its gentle direction turned from the first axis."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, -sin], [sin, cos]])
    (a, b), (_, c) = turn @ np.diag([gentle, steep]) @ turn.T
    return Landscape(
        loss=lambda w: 0.5 * (a * w[0] ** 2 + 2 * b * w[0] * w[1] + c * w[1] ** 2),
        gradient=lambda w: np.array([a * w[0] + b * w[1], b * w[0] + c * w[1]]),
        window=[(-5, 5), (-4, 4)],
        minima=[(0, 0)],
        start=turn @ [-4, 1.5],
    )


bowl = ellipse(1, 3)
valley = ellipse(1, 50)
turned_valley = ellipse(1, 50, degrees=45)

rosenbrock = Landscape(
    loss=lambda w: (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2,
    gradient=lambda w: np.array(
        [2 * (w[0] - 1) - 400 * w[0] * (w[1] - w[0] ** 2), 200 * (w[1] - w[0] ** 2)]
    ),
    window=[(-2, 2), (-1, 2.2)],
    minima=[(1, 1)],
    start=(-1.2, 1.0),
)

# A mountain pass at the origin, between two equal minima.
saddle = Landscape(
    loss=lambda w: w[0] ** 2 / 2 + (w[1] ** 2 - 1) ** 2 / 4,
    gradient=lambda w: np.array([w[0], w[1] * (w[1] ** 2 - 1)]),
    window=[(-2.25, 2.25), (-1.8, 1.8)],
    minima=[(0, 1), (0, -1)],
    start=(-2.0, 0.001),
)

# One hollow in ground that is almost level everywhere else.
plateau = Landscape(
    loss=lambda w: -np.expm1(-(w[0] ** 2 + w[1] ** 2) / 2),
    gradient=lambda w: np.asarray(w) * np.exp(-(w[0] ** 2 + w[1] ** 2) / 2),
    window=[(-5, 5), (-4, 4)],
    minima=[(0, 0)],
    start=(-3.5, 2.0),
)


def _two_dips(w: Point) -> Point:
    return (w**2 - 1) ** 2 + w / 2 + 1


def _two_dips_slope(w: Point) -> Point:
    return 4 * w * (w**2 - 1) + 1 / 2


two_dips = Landscape(
    _two_dips, _two_dips_slope, [(-2, 2)], np.sort(np.roots([4, 0, -4, 1 / 2]))[::2].tolist(), 1.8
)

# A wide bowl with ripples: nine minima in the window, the lowest in the middle.
_RIPPLE = 2.9525867648255195  # where the slope along one axis is next zero at a minimum
many_minima = Landscape(
    # 2 sin²(w) is 1 − cos(2w), without the rounding near zero that would baffle a line search.
    loss=lambda w: (w[0] ** 2 + w[1] ** 2) / 8 + 2 * (np.sin(w[0]) ** 2 + np.sin(w[1]) ** 2),
    gradient=lambda w: np.asarray(w) / 4 + 2 * np.sin(2 * np.asarray(w)),
    window=[(-4.5, 4.5), (-4.5, 4.5)],
    minima=sorted(
        ((x, y) for x in (0, -_RIPPLE, _RIPPLE) for y in (0, -_RIPPLE, _RIPPLE)),
        key=lambda w: abs(w[0]) + abs(w[1]),
    ),
    start=(-4.0, 3.6),
)


def _himmelblau_slope(w: Point) -> Point:
    a, b = w[0] ** 2 + w[1] - 11, w[0] + w[1] ** 2 - 7
    return np.array([4 * w[0] * a + 2 * b, 2 * a + 4 * w[1] * b])


# Himmelblau's function: four equally low minima, with steep walls outside them.
four_wells = Landscape(
    loss=lambda w: (w[0] ** 2 + w[1] - 11) ** 2 + (w[0] + w[1] ** 2 - 7) ** 2,
    gradient=_himmelblau_slope,
    window=[(-5, 5), (-5, 5)],
    minima=[
        (3.0, 2.0),
        (-2.805118086953, 3.131312518251),
        (-3.779310253378, -3.283185991286),
        (3.58442834033, -1.848126526964),
    ],
    start=(-0.5, -0.5),
)


def with_noise(f: Landscape, size: float) -> Landscape:
    """The same landscape, but with `batch_size=1` every gradient is off by about `size`.

    Each row of its data tilts the ground a little, as one row of real data would. The tilts
    cancel, so the loss over all the rows is f's own.
    """
    tilts = floats(size, "size") * np.random.default_rng(0).normal(size=(250, *np.shape(f.start)))
    tilts = np.concatenate([tilts, -tilts])

    def mean_tilt(rows: Point) -> Point:
        if len(rows) == 1:  # the usual case, and worth a short cut
            return rows[0]
        return rows.mean(axis=0) if len(rows) < len(tilts) else 0 * rows[0]

    return Landscape(
        loss=lambda w, rows: f.loss(w) + np.dot(mean_tilt(rows), w),
        gradient=lambda w, rows: (f.gradient(w).T + mean_tilt(rows)).T,
        window=f.window,
        minima=list(f.minima),
        start=f.start,
        data=tilts,
    )
