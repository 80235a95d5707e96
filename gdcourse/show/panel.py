"""What every panel has in common, and the marks that mean the same in all of them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..inputs import Array
from .pointer import Handle
from .scene import Scene, Trail
from .style import INK, WARNING

Drawing = Callable[[Axes, Scene], Any]


class Panel:
    """One plot in a figure, drawn with ordinary matplotlib calls.

    Options are title, xlabel, ylabel, xlim, ylim, xscale, yscale and equal (the same scale on
    both axes); each may be a function of the scene. `extra(ax, scene)` draws anything more.
    """

    handle: Handle | None = None  # a panel's own use for the pointer

    def __init__(self, extra: Drawing | None = None, **options: Any) -> None:
        self.extra, self.options = extra, options

    def defaults(self, scene: Scene) -> dict[str, Any]:
        """The options to use where none were given."""
        return {}

    def extent(self, scene: Scene) -> tuple[Any, Any]:
        """The x and y values that should be in view, where there is no xlim or ylim."""
        return [], []

    def backdrop_key(self, ax: Axes, scene: Scene) -> Any:
        """The backdrop is redrawn only when this changes."""
        return None

    def backdrop(self, ax: Axes, scene: Scene) -> None:
        """Draw what is slow and seldom changes."""

    def draw(self, ax: Axes, scene: Scene) -> None:
        """Draw what moves. Anything given a label goes into the figure's legend."""

    def readings(self, scene: Scene, trail: Trail) -> dict[str, Any]:
        """Numbers to read out under the picture, for one run."""
        return {}

    def option(self, scene: Scene, name: str) -> Any:
        value = self.options[name] if name in self.options else self.defaults(scene).get(name)
        return value(scene) if callable(value) else value


def add_line(ax: Axes, x: Any, y: Any, **style: Any) -> None:
    """Like `ax.plot`, in half the time, since it has no limits to work out."""
    ax.add_artist(Line2D(x, y, **style))


def draw_path(ax: Axes, trail: Trail, x: Array, y: Array, dots: bool = True, rim: int = 0) -> None:
    """A run so far: a line from a hollow start to a solid dot."""
    length = len(trail.run.path)
    dot = {"marker": "o", "linestyle": "none", "color": trail.style["color"]}
    style = trail.style | {"linewidth": 1.8 if length <= 150 else 1.45, "zorder": 3}
    if trail.in_bundle:
        style |= {"linestyle": "-", "linewidth": 1, "alpha": 0.8}
    add_line(ax, x, y, label=trail.name, **style)
    if dots and not trail.in_bundle and length <= 101:
        add_line(ax, x, y, markersize=3.6, zorder=3, **dot)
    if dots and length > 1:
        add_line(ax, x[:1], y[:1], mfc="white", mec=INK, ms=7, zorder=4, label="start", **dot)
    add_line(ax, x[-1:], y[-1:], mec="white", mew=0.5, markersize=6.5 + rim, zorder=6, **dot)


def mark_minima(ax: Axes, x: Array, y: Array, losses: Array) -> None:
    """A gold star on the lowest minima, and a small white one on any others."""
    lowest = np.isclose(losses, losses.min(initial=np.inf))
    star: dict[str, Any] = {"mec": INK, "mew": 0.8, "zorder": 3.5}
    if lowest.any():
        label = "minimum" if lowest.all() else "lowest minimum"
        ax.plot(x[lowest], y[lowest], "*", mfc="#FFD84A", markersize=17, label=label, **star)
    if not lowest.all():
        ax.plot(x[~lowest], y[~lowest], "*", mfc="white", ms=15, label="local minimum", **star)


def outside(limits: tuple[float, float], values: Array) -> bool:
    """Has a path left these limits? One that only began outside them has not."""
    out = ~((values >= min(limits)) & (values <= max(limits))).ravel()
    return bool(out[-1] or np.any(out[1:] & ~out[:-1]))


def note_strays(
    ax: Axes, names: list[str], kind: str = "runs", at_start: bool = False, side: str = "right"
) -> None:
    """Say which runs have gone where the picture cannot follow."""
    if names := list(dict.fromkeys(names)):
        one, many = ("starts outside", "start outside") if at_start else ("leaves", "leave")
        who = f"{names[0]} {one}" if len(names) == 1 else f"{len(names)} {kind} {many}"
        paper = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9, "pad": 2}
        where: dict[str, Any] = {"transform": ax.transAxes, "ha": side, "va": "top"}
        across = 0.98 if side == "right" else 0.02
        ax.text(across, 0.98, f"{who} the frame", color=WARNING, bbox=paper, zorder=9, **where)
