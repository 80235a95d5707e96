"""Panels that show the loss as ground, with the runs walking on it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from ..inputs import Array
from ..objective import Objective
from .panel import Panel, draw_path, mark_minima, note_strays, outside
from .pointer import RING
from .scene import Scene, Trail
from .style import INK

DEPTH = LinearSegmentedColormap.from_list("depth", ["#b4c8da", "#ffffff"])  # darker is lower


class Terrain(Panel):
    """`f` defaults to the first run's objective, and `minima` to f's own, if it knows them."""

    def __init__(self, f: Any = None, minima: Any = None, **options: Any) -> None:
        super().__init__(**options)
        self.f, self.minima = f, minima

    def minima_in(self, scene: Scene, size: int) -> Array:
        known = getattr(scene.objective(self.f), "minima", None)
        minima = known if self.minima is None else scene.get(self.minima)
        return np.reshape([] if minima is None else minima, (-1, size))

    def window(self, scene: Scene, size: int) -> list[Any]:
        """The range of each coordinate: as given, or the landscape's own, or round the paths."""
        given = [scene.get(self.options.get(name)) for name in ("xlim", "ylim")[:size]]
        known = getattr(scene.objective(self.f), "window", None)
        if all(given) or known:
            return [limits or tuple(known[i]) for i, limits in enumerate(given)]  # type: ignore[index]
        paths = [t.run.path[: 2 if t.run.stopped == "diverged" else None] for t in scene.trails]
        seen = np.concatenate([self.minima_in(scene, size), *(p.reshape(-1, size) for p in paths)])
        centre = (seen.min(axis=0) + seen.max(axis=0)) / 2 if len(seen) else np.zeros(size)
        reach = 2.0 ** np.ceil(np.log2(np.ptp(seen) or 1.0)) if len(seen) else 1.0
        centre = np.round(4 * centre / reach) * reach / 4  # coarse, so that it seldom changes
        return [limits or (c - reach, c + reach) for limits, c in zip(given, centre)]

    def check_size(self, scene: Scene, size: int) -> None:
        for trail in scene.trails:
            if np.size(trail.w) != size:
                raise ValueError(
                    f"{type(self).__name__} draws runs with {size} parameter(s), and "
                    f"{trail.name} has {np.size(trail.w)}. LossCurve draws any run."
                )


class Curve(Terrain):
    """The loss of one parameter. `tangent=True` draws the slope where each run stands."""

    def __init__(self, f: Any = None, tangent: bool = False, **options: Any) -> None:
        super().__init__(f, **options)
        self.tangent = tangent

    def defaults(self, scene: Scene) -> dict[str, Any]:
        self.check_size(scene, 1)
        xlim = self.window(scene, 1)[0]
        return {"title": "The path on the loss", "xlabel": "w", "ylabel": "loss", "xlim": xlim}

    def heights(self, scene: Scene, w: Array) -> Array:
        f = scene.objective(self.f)
        shape = np.shape(scene.trails[0].w) if scene.trails else ()
        return f.losses(w.reshape(len(w), *shape)) if f else w * np.nan

    def extent(self, scene: Scene) -> tuple[Any, Any]:
        low, high = self.window(scene, 1)[0]
        return [], self.heights(scene, np.linspace(low, high, 50))

    def draw(self, ax: Axes, scene: Scene) -> None:
        w = np.linspace(*ax.get_xlim(), 241)
        ax.plot(w, self.heights(scene, w), color="#a9b2bb", linewidth=2.6)
        minima = self.minima_in(scene, 1)[:, 0]
        depths = self.heights(scene, minima)
        mark_minima(ax, minima, depths, depths)
        for trail in scene.trails:
            heights = trail.run.losses[: trail.now + 1]
            draw_path(ax, trail, trail.path.ravel(), heights)
            if self.tangent:
                line = heights[-1] + trail.run.f.gradient(trail.w) * (w[[0, -1]] - trail.w)
                ax.plot(w[[0, -1]], line, "--", color=INK, linewidth=1.1, label="tangent")
        note_strays(ax, [t.name for t in scene.trails if outside(ax.get_xlim(), t.path)])

    def readings(self, scene: Scene, trail: Trail) -> dict[str, Any]:
        slope = {"gradient": np.ravel(trail.run.f.gradient(trail.w))[0]} if self.tangent else {}
        where = {self.option(scene, "xlabel"): np.ravel(trail.w)[0]}
        return where | {"loss": trail.run.losses[trail.now]} | slope


class Contours(Terrain):
    """The loss of two parameters, as a map.

    `arrow=True` shows the downhill direction, and `box` names a returned point to frame.

    For a run made with `trace=True`, it also draws what the rule's next step keeps hidden: the
    push of its velocity `v`, its look-ahead point and its trial points.
    """

    def __init__(self, f: Any = None, arrow: bool = False, box: str = "", **options: Any) -> None:
        super().__init__(f, **options)
        self.arrow, self.box = arrow, box

    def defaults(self, scene: Scene) -> dict[str, Any]:
        self.check_size(scene, 2)
        xlim, ylim = self.window(scene, 2)
        names = {"title": "The path from above (darker is lower)", "xlabel": "w₀", "ylabel": "w₁"}
        return names | {"xlim": xlim, "ylim": ylim, "equal": True, "grid": False}

    def backdrop_key(self, ax: Axes, scene: Scene) -> Any:
        return fingerprint(scene.objective(self.f), ax.get_xlim(), ax.get_ylim())

    def backdrop(self, ax: Axes, scene: Scene) -> None:
        if f := scene.objective(self.f):
            x, y, z = survey(f, ax.get_xlim(), ax.get_ylim(), 91 if hasattr(f, "window") else 51)
            # Levels by share of the area, so that steep and gentle ground both get some.
            levels = np.unique(np.quantile(z[np.isfinite(z)], np.linspace(0, 1, 13) ** 1.8))
            if len(levels) > 1:
                shades = DEPTH(np.linspace(0, 1, len(levels) - 1))
                bands = ax.contourf(x, y, z, levels, colors=shades, antialiased=True, zorder=1)
                bands.set(edgecolor="#9aabba", linewidth=0.5)

    def draw(self, ax: Axes, scene: Scene) -> None:
        if (f := scene.objective(self.f)) and len(minima := self.minima_in(scene, 2)):
            mark_minima(ax, minima[:, 0], minima[:, 1], f.losses(minima))
        if self.box:
            ax.plot(*scene[self.box], "s", label=self.box, **RING)[0].set_markersize(18)
        strays = []
        for trail in scene.trails:
            x, y = trail.path.T
            draw_path(ax, trail, x, y)
            if outside(ax.get_xlim(), x) or outside(ax.get_ylim(), y):
                strays.append(trail.name)
            if self.arrow:
                g = trail.run.f.gradient(trail.w)
                length = 0.14 * np.ptp(ax.get_xlim()) / (np.linalg.norm(g) or 1)
                draw_arrow(ax, trail.w, trail.w - length * g, "downhill direction")
            if trail.run.trace:
                draw_hidden(ax, trail)
        note_strays(ax, strays)

    def readings(self, scene: Scene, trail: Trail) -> dict[str, Any]:
        where = dict(zip((self.option(scene, "xlabel"), self.option(scene, "ylabel")), trail.w))
        return where | {"loss": trail.run.losses[trail.now]}


def draw_hidden(ax: Axes, trail: Trail) -> None:
    """The step about to be taken; at the end of a run, the last one."""
    t = min(trail.now, len(trail.run.trace) - 1)
    step, w = trail.run.trace[t], trail.run.path[t]
    marks: dict[str, Any] = {"mec": INK, "mfc": "white", "zorder": 7, "linestyle": "none"}
    if step.loss_points:
        trials = np.reshape([p for p in step.loss_points if not np.array_equal(p, w)], (-1, 2))
        ax.plot(*trials.T, marker="X", markersize=7, label="trial point", **marks)
    if any(
        not np.array_equal(s.gradient_points[:1], [p])
        for s, p in zip(trail.run.trace[:3], trail.run.path)
    ):
        ahead = np.reshape(step.gradient_points, (-1, 2))
        ax.plot(*ahead.T, marker="D", markersize=9, label="look-ahead point", **marks)
    if {"v", "beta", "learning_rate"} <= step.variables.keys():
        v = trail.run.trace[t - 1].variables["v"] if t else 0
        push = -step.variables["learning_rate"] * step.variables["beta"] * v
        draw_arrow(ax, w, w + push, "where the velocity alone would go")


def draw_arrow(ax: Axes, tail: Any, tip: Any, label: str, colour: str = INK) -> None:
    """An arrow made of one line, which is several times quicker than matplotlib's own."""
    to_pixels = ax.transData
    start, end = to_pixels.transform([tail, tip])
    length = np.hypot(*(end - start))
    back = (start - end) * min(0.5, 9 / max(length, 1e-9))
    side = 0.45 * np.array([-back[1], back[0]])
    stroke = to_pixels.inverted().transform([start, end, end + back + side, end, end + back - side])
    ax.plot(*stroke.T, color=colour, linewidth=1.6, zorder=7, label=label)


def survey(f: Objective, xlim: Any, ylim: Any, size: int) -> tuple[Array, Array, Array]:
    """The loss on a square grid of points."""
    x, y = np.meshgrid(np.linspace(xlim[0], xlim[1], size), np.linspace(ylim[0], ylim[1], size))
    return x, y, f.losses(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


def fingerprint(f: Objective | None, xlim: Any, ylim: Any) -> bytes:
    """Equal for equal ground, even if the objective was built afresh."""
    return survey(f, xlim, ylim, 5)[2].tobytes() if f else b""
