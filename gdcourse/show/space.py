"""Three-dimensional panels that can be turned. The projection is a few lines, and much faster
than matplotlib's own 3-D axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ..inputs import Array
from .panel import Panel, draw_path, mark_minima, note_strays, outside
from .pointer import ARROWS, Handle
from .scene import Scene
from .style import FAINT, GREY, INK, number
from .terrain import DEPTH, Terrain, fingerprint, survey


class Camera(Handle):
    hint = "Drag the 3-D plot to turn it; or focus it and use the arrow keys."

    def __init__(self, turn: float, tilt: float) -> None:
        self.value = (turn, tilt)  # in degrees
        self.held = np.zeros(2)

    def press(self, ax: Axes, at: Array, shift: bool) -> None:
        self.held = at

    def drag(self, ax: Axes, at: Array) -> None:
        self._turn(*(60 * (at - self.held)))
        self.held = at

    def key(self, ax: Axes, key: str) -> None:
        self._turn(*(6 * np.array(ARROWS.get(key, (0, 0)))))

    def _turn(self, right: float, up: float) -> None:
        self.value = (self.value[0] + right, float(np.clip(self.value[1] - up, 0, 90)))

    def project(self, box: Array, x: Any, y: Any, z: Any) -> Array:
        """Across, up and distance, for points inside box, which is three rows of (low, high)."""
        x, y, z = (2 * (np.asarray(v) - lo) / (hi - lo) - 1 for v, (lo, hi) in zip((x, y, z), box))
        turn, tilt = np.radians(self.value)
        across, away = x * np.cos(turn) - y * np.sin(turn), x * np.sin(turn) + y * np.cos(turn)
        up = 0.8 * z * np.cos(tilt) + away * np.sin(tilt)
        return np.stack(np.broadcast_arrays(across, up, away * np.cos(tilt) - z * np.sin(tilt)))

    def draw_axes(self, ax: Axes, box: Array, labels: list[str]) -> None:
        """The floor and an upright, each edge labelled with its name and range."""
        x, y = box[0][[0, 1, 1, 0]], box[1][[0, 0, 1, 1]]
        floor, roof = self.project(box, x, y, box[2][0]), self.project(box, x, y, box[2][1])
        ax.fill(*floor[:2], facecolor="#f6f8fa", edgecolor=GREY, linewidth=0.8, zorder=0)
        words = [
            f"{name}\n{number(lo, 3)} to {number(hi, 3)}" for name, (lo, hi) in zip(labels, box)
        ]
        text: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8.5, "zorder": 9}
        text["bbox"] = {"facecolor": "white", "edgecolor": "none", "pad": 1}  # clear of the floor
        middles = (floor + np.roll(floor, -1, axis=1)) / 2
        centre = floor.mean(axis=1)
        for axis in (0, 1):
            middle = min(middles.T[axis::2], key=lambda edge: edge[2])  # the nearer of two edges
            spot = centre[:2] + 1.42 * (middle - centre)[:2] - (0, 0.12)
            ax.text(spot[0], spot[1], words[axis], **text)
        left = floor[0].argmin()
        ax.plot(*np.column_stack([floor[:2, left], roof[:2, left]]), color=GREY, linewidth=0.8)
        ax.text(floor[0, left] - 0.24, (floor + roof)[1, left] / 2, words[2], rotation=90, **text)


STAGE = {"xlim": (-1.9, 1.75), "ylim": (-1.8, 1.45), "bare": True, "equal": True}


class Surface(Terrain):
    """The loss of two parameters, as a hill.

    `window` is the range of each and `labels` names them. `view` is (turn, tilt), in degrees.
    """

    def __init__(
        self,
        f: Any = None,
        window: Any = None,
        labels: Any = ("w₀", "w₁"),
        view: Any = (-35, 30),
        **options: Any,
    ) -> None:
        super().__init__(f, **options)
        self.ranges, self.labels = window, labels
        self.handle = self.camera = Camera(*view)

    def defaults(self, scene: Scene) -> dict[str, Any]:
        self.check_size(scene, 2)
        return {"title": "The path on the loss surface"} | STAGE

    def window(self, scene: Scene, size: int = 2) -> list[Any]:
        return scene.get(self.ranges) or super().window(scene, size)

    def backdrop_key(self, ax: Axes, scene: Scene) -> Any:
        xlim, ylim = self.window(scene)
        return self.camera.value, xlim, ylim, fingerprint(scene.objective(self.f), xlim, ylim)

    def backdrop(self, ax: Axes, scene: Scene) -> None:
        f, (xlim, ylim) = scene.objective(self.f), self.window(scene)
        self.box = np.array([xlim, ylim, (0, 1)], dtype=float)
        if f:
            x, y, z = survey(f, xlim, ylim, 21 if hasattr(f, "window") else 17)
            self.box[2] = low, high = min(0, z.min()), max(z.max(), 1e-9)
            grid = self.camera.project(self.box, x, y, z)
            corners = [grid[:, :-1, :-1], grid[:, :-1, 1:], grid[:, 1:, 1:], grid[:, 1:, :-1]]
            tiles = np.reshape(corners, (4, 3, -1)).transpose(2, 0, 1)
            order = np.argsort(-tiles[:, :, 2].mean(axis=1))  # paint the farthest first
            outlines: Any = tiles[order, :, :2]
            shades = DEPTH(np.sqrt((z[1:, 1:].ravel() - low) / (high - low)))[order]
            paint: dict[str, Any] = {"edgecolors": "#8497a8", "linewidths": 0.35, "zorder": 1}
            ax.add_collection(PolyCollection(outlines, facecolors=shades, **paint), False)
        self.camera.draw_axes(ax, self.box, [*self.labels, "loss"])

    def draw(self, ax: Axes, scene: Scene) -> None:
        minima = self.minima_in(scene, 2)
        minima = minima[np.all((self.box[:2, 0] <= minima) & (minima <= self.box[:2, 1]), axis=1)]
        if (f := scene.objective(self.f)) and len(minima):
            depths = f.losses(minima)
            across, up, _ = self.camera.project(self.box, minima[:, 0], minima[:, 1], depths)
            mark_minima(ax, across, up, depths)
        strays = []
        for trail in scene.trails:
            x, y = trail.path.T
            across, up, _ = self.camera.project(self.box, x, y, trail.run.losses[: len(x)])
            draw_path(ax, trail, across, up)
            if outside(self.box[0], x) or outside(self.box[1], y):
                strays.append(trail.name)
        note_strays(ax, strays)


class Cloud(Panel):
    """Rows with two features X and a target y, and each run's plane w₀ + w₁x₁ + w₂x₂.

    `zlim` is the range of the upright axis, if the planes need more room than the data.
    """

    def __init__(
        self, X: Array, y: Array, labels: list[str], zlim: Any = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.rows, self.labels = np.column_stack([X, y]), labels
        self.box = np.column_stack([self.rows.min(axis=0), self.rows.max(axis=0)])
        self.box[2] = zlim or self.box[2]
        self.handle = self.camera = Camera(-35, 18)

    def defaults(self, scene: Scene) -> dict[str, Any]:
        return {"title": "The plane among the data"} | STAGE | {"ylim": (-1.55, 1.35)}

    def backdrop_key(self, ax: Axes, scene: Scene) -> Any:
        return self.camera.value

    def backdrop(self, ax: Axes, scene: Scene) -> None:
        self.camera.draw_axes(ax, self.box, self.labels)

    def draw(self, ax: Axes, scene: Scene) -> None:
        dots = self.camera.project(self.box, *self.rows.T)[:2]
        above = np.ones(len(self.rows), dtype=bool)
        x, y = self.box[0][[0, 1, 1, 0]], self.box[1][[0, 0, 1, 1]]
        strays = []
        for trail in scene.trails:
            w, colour = trail.w, trail.style["color"]
            above = self.rows[:, 2] > w[0] + self.rows[:, :2] @ w[1:]
            plane = self.camera.project(self.box, x, y, w[0] + w[1] * x + w[2] * y)[:2]
            strays += [trail.name] * bool(np.abs(plane[1]).max() > 2)
            paint = {"facecolor": (colour, 0.3), "edgecolor": colour, "zorder": 3}
            ax.fill(*np.clip(plane, -1e4, 1e4), label=trail.name, **paint)
        ax.plot(*dots[:, above], "o", color=INK, markersize=2.8, zorder=4, label="above the plane")
        hollow: dict[str, Any] = {"mfc": FAINT, "mec": GREY, "mew": 0.7, "markersize": 3.2}
        ax.plot(*dots[:, ~above], "o", zorder=2, label="below the plane", **hollow)
        note_strays(ax, strays)
