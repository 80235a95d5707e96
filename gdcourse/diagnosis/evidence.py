"""Measurements of a run, and of the ground where it ended."""

import math
from functools import cached_property

import numpy as np

from ..curvature import MOST_DIRECTIONS, any_direction, principal_curvatures
from ..inputs import Array
from ..rules import basic
from ..run import Run

CLOSE = 0.01  # a run has arrived when this share of its journey is left
STILL = 0.001  # swings smaller than this share of the journey do not count
REACHES = 2.0 ** np.arange(-9, 3.1, 0.5)  # how far to look downhill, in units of `size`


class Evidence:
    """Measurements of a run, each taken only if a test asks. Points are flat vectors here."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.path = run.path.reshape(len(run.path), -1)
        self.start, self.end = self.path[0], self.path[-1]
        self.tail = self.path[(len(self.path) - 1) // 2 :]  # the second half
        self.first, self.last = self.loss(self.start), self.loss(self.end)
        self.journey = length(self.end - self.start)
        self.size = max(length(self.start), length(self.end)) or 1.0  # the scale of w
        self.rounding = 1e-14 * abs(self.last)  # a smaller change in the loss means nothing
        self.noisy = run.batch_size is not None and run.batch_size < run.f.n_rows
        self.every_step = run.steps == len(self.path) - 1
        # The limit 2 / curvature is a fact about basic descent at a constant rate, and no other.
        constant = None if callable(run.learning_rate) else run.learning_rate
        self.basic_rate = constant if run.rule is basic else None

    def shaped(self, w: Array) -> Array:
        return w.reshape(self.run.path.shape[1:])[()]

    def loss(self, w: Array) -> float:
        try:
            return float(np.asarray(self.run.f.loss(self.shaped(w))).item())
        except (ArithmeticError, ValueError):  # a probe may land where the loss is not defined
            return math.nan

    def gradient(self, w: Array) -> Array:
        return np.ravel(self.run.f.gradient(self.shaped(w)))

    def curvature(self, w: Array) -> tuple[Array, Array]:
        size = max(length(self.start), length(w)) or 1.0
        return principal_curvatures(self.run.f, self.shaped(w), 1e-6 * size)

    def disagreement(self, w: Array) -> tuple[float, float] | None:
        """The slope that the gradient claims and the one that the loss shows, if they differ."""
        g, here, h = self.gradient(w), self.loss(w), 1e-5 * (length(w) or 1.0)
        for direction in (g / length(g), any_direction(w.size))[: w.size + (length(g) == 0)]:
            # Slopes to either side: at a kink, anything between them is a fair gradient.
            slopes = [(self.loss(w + d * direction) - here) / d for d in (h, -h, 3 * h)]
            claimed, measured = float(g @ direction), (slopes[0] + slopes[1]) / 2
            doubt = 3 * (max(slopes) - min(slopes)) + 1e-3 * length(g)
            doubt += 1e-13 * max(abs(here), abs(self.first)) / h
            if any(slopes) and abs(claimed - measured) > doubt:
                return claimed, measured
        return None

    @cached_property
    def g(self) -> Array:
        return self.gradient(self.end)

    @cached_property
    def bends(self) -> tuple[Array, Array]:
        return self.curvature(self.end)

    @cached_property
    def on_a_bowl(self) -> bool:
        """Is the largest curvature the same at both ends of the run?"""
        return math.isclose(self.curvature(self.start)[0][-1], self.bends[0][-1], rel_tol=1e-3)

    @cached_property
    def to_level(self) -> Array:
        """The move to where the gradient would vanish if the curvature held: Newton's step."""
        values, directions = self.bends
        least = 1e-12 * np.abs(values).max() + 1e-300
        return -(directions @ self.g / np.where(np.abs(values) > least, values, least)) @ directions

    @cached_property
    def nearly_level(self) -> bool:
        """Is there a point with no slope right beside the end?"""
        left = length(self.to_level)
        if left <= 1e-9 * self.size:
            return bool(self.bends[0].any())
        if left > CLOSE * self.journey:
            return False
        return length(self.gradient(self.end + self.to_level)) < length(self.g) / 2

    @cached_property
    def downhill(self) -> tuple[Array, Array]:
        """Distances straight downhill until the ground turns up, and the drop in loss at each."""
        distances = self.size * REACHES
        points = self.end - np.outer(distances, self.g / length(self.g))
        drops = self.last - self.losses(points)
        falling = np.logical_and.accumulate(np.diff(drops, prepend=0) >= -self.rounding)
        return distances[falling], drops[falling]

    def losses(self, points: Array) -> Array:
        try:
            return self.run.f.losses(points.reshape(-1, *self.run.path.shape[1:]))
        except (ArithmeticError, ValueError):
            return np.array([self.loss(w) for w in points])

    @cached_property
    def left(self) -> float:
        """Roughly how far there is still to go."""
        ahead = float(self.downhill[0].max(initial=0))
        if self.bends[0][0] > 0:
            for share in (1, 1 / 2, 1 / 4, 1 / 16):  # Newton's step, as far as the loss agrees
                if self.loss(self.end + share * self.to_level) <= self.last:
                    level = length(self.gradient(self.end + self.to_level)) < length(self.g) / 100
                    return max(0 if level else ahead, share * length(self.to_level))
        return ahead

    def pace(self, i: int, j: int) -> float:
        """The net distance covered for each step between two points of the path."""
        steps = self.run.step_numbers[j] - self.run.step_numbers[i]
        return length(self.path[j] - self.path[i]) / steps

    @cached_property
    def final_pace(self) -> float:
        back = max(2, len(self.path) // 20 * 2)  # even, so that zigzags cancel
        return self.pace(max(-len(self.path), -1 - back), -1)

    @cached_property
    def slow(self) -> bool:
        """Is the bottom many runs away, if each step closes the same share of the gap as now?"""
        if not self.final_pace:
            return True
        if self.end.size > MOST_DIRECTIONS and self.loss(self.tail[0]) > 1.1 * self.last > 0:
            return False  # distances mean little in a network, so go by the loss
        shrink = self.left / (CLOSE * (self.journey + self.left))
        needed = self.left / self.final_pace * max(1, np.log(shrink))
        return needed > max(100, 5 * self.run.steps)

    @cached_property
    def moves(self) -> Array:
        return np.diff(self.tail, axis=0)

    @cached_property
    def swinging(self) -> bool:
        """Did most of the movement in the second half cancel out?"""
        walked = np.sqrt((self.moves**2).sum(axis=1)).sum()
        return bool(length(self.end - self.tail[0]) < 0.6 * walked)

    @cached_property
    def spread(self) -> float:
        """How far the last quarter of the path strays from its own centre."""
        recent = self.tail[(len(self.tail) - 1) // 2 :]
        return length(recent - recent.mean(axis=0)) / math.sqrt(len(recent))

    @cached_property
    def calming(self) -> bool:
        """Are the swings in the last quarter clearly smaller than those in the one before?"""
        strays = ((self.tail - self.tail.mean(axis=0)) ** 2).sum(axis=1)
        return bool(strays[len(strays) // 2 :].max() < 0.8 * strays[: len(strays) // 2].max())

    @cached_property
    def trend(self) -> int:
        """-1 if the loss clearly fell over the second half, 1 if it clearly rose, otherwise 0."""
        n = min(6, len(self.tail) // 2)
        picks = np.arange(n) * max(1, len(self.tail) // 24 | 1)  # odd, to see both sides of a swing
        early, late = self.losses(self.tail[np.append(picks, -1 - picks)]).reshape(2, n)
        if late.max() < early.min() - self.rounding:
            return -1
        return int(late.min() > early.max() + self.rounding)


def length(vector: Array) -> float:
    return math.sqrt(np.vdot(vector, vector))
