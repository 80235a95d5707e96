"""Controls that live on the picture. Each works by pointer and by keyboard."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..inputs import Array, floats
from .style import INK

ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, 1), "ArrowDown": (0, -1)}
RING: dict[str, Any] = {"mfc": "none", "mec": INK, "mew": 1.3, "markersize": 15, "zorder": 8}


class Handle:
    """Positions are in the units of the panel's axes."""

    value: Any
    panel = 0  # which of the figure's panels it is on
    hint = ""

    def press(self, ax: Axes, at: Array, shift: bool) -> None:
        self.drag(ax, at)

    def drag(self, ax: Axes, at: Array) -> None:
        raise NotImplementedError

    def key(self, ax: Axes, key: str) -> None:
        raise NotImplementedError

    def draw(self, ax: Axes) -> None:
        """Mark the handle on its panel."""


def nudged(ax: Axes, at: Any, key: str) -> Array:
    """Where an arrow key moves a point to: the next round number, staying inside the panel."""
    corners = ax.transScale.transform(ax.viewLim.get_points())
    place = ax.transScale.transform(at)
    for i, way in enumerate(ARROWS.get(key, (0, 0))):
        if way:
            span = corners[1, i] - corners[0, i]
            step = np.diff(MaxNLocator(80, steps=[1, 2, 5]).tick_values(0, abs(span)))[0]
            place[i] = (round(place[i] / step) + way * np.sign(span)) * step
    return ax.transScale.inverted().transform(np.clip(place, *np.sort(corners, axis=0)))


class OnePoint(Handle):
    def __init__(self, value: Any, panel: int) -> None:
        self.value, self.panel = floats(value, "point"), panel
        self.hint = (
            "Click or drag on the plot to move the point; or focus it and use the arrow keys."
        )

    def drag(self, ax: Axes, at: Array) -> None:
        self.value = at if np.ndim(self.value) else at[0]

    def key(self, ax: Axes, key: str) -> None:
        self.drag(ax, nudged(ax, self.value if np.ndim(self.value) else (self.value, 1), key))

    def draw(self, ax: Axes) -> None:
        if np.ndim(self.value):
            outline: dict[str, Any] = RING | {"mec": "white", "mew": 3}  # shows on dark ground
            ax.plot(*self.value, "o", **outline)
            ax.plot(*self.value, "o", **RING)
        else:
            grip: dict[str, Any] = {"marker": "^", "markevery": [0], "ms": 11, "clip_on": False}
            ax.axvline(self.value, color=INK, linewidth=1, linestyle=":", zorder=8, **grip)


class ManyPoints(Handle):
    MOST = 100
    hint = (
        "Click to add a point, drag to move one, shift-click to remove one. By keyboard: N selects "
        "the next point, arrows move it, Enter adds, Delete removes, C clears all, R resets."
    )

    def __init__(self, value: Any, panel: int) -> None:
        self.first = floats(value, "points").reshape(-1, 2) if len(value) else np.empty((0, 2))
        self.value, self.panel = self.first, panel
        self.selected: int | None = None

    def press(self, ax: Axes, at: Array, shift: bool) -> None:
        distances = np.hypot(*(ax.transData.transform(self.value) - ax.transData.transform(at)).T)
        near = len(distances) and distances.min() < 0.04 * ax.bbox.width
        self.selected = int(distances.argmin()) if near else None
        if shift:
            self._remove()
        elif not near:
            self._add(at)

    def drag(self, ax: Axes, at: Array) -> None:
        if self.selected is not None:
            self.value = self.value.copy()
            self.value[self.selected] = at

    def key(self, ax: Axes, key: str) -> None:
        if key in ("c", "r"):
            self.value, self.selected = self.first[: 0 if key == "c" else None], None
        elif key == "Enter":
            self._add(np.array([np.mean(ax.get_xlim()), np.mean(ax.get_ylim())]))
        elif key in ("Delete", "Backspace"):
            self._remove()
        elif len(self.value) and (key == "n" or self.selected is None):
            self.selected = 0 if self.selected is None else (self.selected + 1) % len(self.value)
        elif self.selected is not None:
            self.drag(ax, nudged(ax, self.value[self.selected], key))

    def _add(self, at: Array) -> None:
        if len(self.value) >= self.MOST:
            raise ValueError(f"A figure holds at most {self.MOST} points. Remove one first.")
        self.value, self.selected = np.vstack([self.value, at]), len(self.value)

    def _remove(self) -> None:
        if self.selected is not None:
            self.value, self.selected = np.delete(self.value, self.selected, axis=0), None

    def draw(self, ax: Axes) -> None:
        if self.selected is not None and self.selected < len(self.value):
            halo: dict[str, Any] = {"color": "#B5367A", "alpha": 0.35, "mew": 0, "markersize": 17}
            ax.plot(*self.value[self.selected], "o", label="selected", **halo)


def point(value: Any, panel: int = 0) -> Handle:
    """A point to click or drag: (x, y), or one number for a position along a curve."""
    return OnePoint(value, panel)


def points(value: Any, panel: int = 0) -> Handle:
    """Points to add, drag and remove. The function receives them as rows of (x, y)."""
    return ManyPoints(value, panel)
