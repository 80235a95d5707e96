"""Panels that plot one quantity against another."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..inputs import Array
from ..run import Run
from .panel import Panel, draw_path, note_strays, outside
from .scene import Scene, Trail
from .style import (
    GREY,
    INK,
    METHODS,
    Style,
    Type,
    method_in,
    number,
    run_styles,
    series_style,
    text_width,
)

Measure = Callable[[Run], Any]
LOG_FLOOR = 1e-12  # a logarithmic axis goes no lower by itself; below lies rounding error


class Chart(Panel):
    """`levels` names heights to compare with: a number, a list of them, or a (low, high) band."""

    def __init__(self, levels: dict[str, Any] | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.levels = levels or {}

    def level_values(self, scene: Scene) -> list[float]:
        found = [scene.get(source) for source in self.levels.values()]
        return [float(value) for level in found if level is not None for value in np.ravel(level)]

    def draw_levels(self, ax: Axes, scene: Scene) -> None:
        for i, (name, source) in enumerate(self.levels.items()):
            level = scene.get(source)
            if isinstance(level, tuple):
                ax.axhspan(level[0], level[1], color="#FFD84A", alpha=0.35, lw=0, label=name)
            elif level is not None:
                dashes = (":", "--", "-.")[i % 3]
                heights = np.tile(level, (2, 1))
                lines = ax.plot(ax.get_xlim(), heights, dashes, color=INK, lw=1.1, zorder=5)
                lines[0].set_label(name)


class Track(Chart):
    """Something measured along each run, such as `Track({"guess": lambda run: run.path})`.

    Each named measure gives one number for each point of the path, or for each step.
    """

    def __init__(self, measures: dict[str, Measure], **options: Any) -> None:
        super().__init__(**options)
        self.measures = measures

    def defaults(self, scene: Scene) -> dict[str, Any]:
        name = " and ".join(self.measures)
        title = f"The {name}, {scene.clock} by {scene.clock}"
        return {"title": title, "xlabel": f"{scene.clock}s", "ylabel": name}

    def values(self, scene: Scene, trail: Trail, name: str) -> Array:
        if (self, name) not in trail.cache:
            values = np.asarray(self.measures[name](trail.run), dtype=float).ravel()
            missing = len(trail.times) - len(values)
            if missing not in (0, 1):
                raise ValueError(f"{name} must give one number for each point of the run's path.")
            trail.cache[self, name] = np.concatenate([[np.nan] * missing, values])
        return trail.cache[self, name]

    def heights(self, scene: Scene, trail: Trail, name: str) -> Array:
        values = self.values(scene, trail, name)
        if self.option(scene, "yscale") != "log":
            return values
        bottom = (self.option(scene, "ylim") or [LOG_FLOOR])[0]
        return np.where(values <= 0, bottom, values)  # zero has no logarithm: draw it on the edge

    def extent(self, scene: Scene) -> tuple[Any, Any]:
        log, seen = self.option(scene, "yscale") == "log", self.level_values(scene)
        for trail in scene.trails:
            for name in self.measures:
                y = self.heights(scene, trail, name)
                y = y[np.isfinite(y)]
                if trail.run.stopped == "diverged" and len(y):  # show it set off, and no more
                    reach = (1e3 if log else 4) * np.abs(y[: 1 if log and y[0] > 1e-9 else 2]).max()
                    y = np.clip(y, -reach, reach)
                seen += [y.min(), y.max()] if len(y) else []
        return [0, max(5, scene.length)], np.maximum(seen, LOG_FLOOR) if log else seen

    def draw(self, ax: Axes, scene: Scene) -> None:
        self.draw_levels(ax, scene)
        (low, high), strays = ax.get_ylim(), []
        low = -np.inf if ax.get_yscale() == "log" else low  # sinking out of sight is success
        for trail in scene.trails:
            for i, name in enumerate(self.measures):
                x = trail.times[: trail.now + 1]
                y = self.heights(scene, trail, name)[: trail.now + 1]
                # After one step there may be only dots, so the lower ones must show round the edge.
                rim = 4 * (len(self.measures) - 1 - i) if trail.run.steps == 1 else 0
                draw_path(ax, self._styled(scene, trail, i, name), x, y, dots=False, rim=rim)
                known = y[~np.isnan(y)]
                if len(known) and outside((low, high), known):
                    strays.append(trail.name)
        note_strays(ax, strays, at_start=scene.time == 0)

    def _styled(self, scene: Scene, trail: Trail, i: int, name: str) -> Trail:
        """Several measures differ by colour on one run, and by dashes on several."""
        if len(self.measures) == 1:
            return trail
        if len(scene.trails) == 1:
            return Trail(name, trail.run, series_style(i), trail.times)
        style = trail.style | {"linestyle": ("-", ":", "--")[i % 3]}
        return Trail(f"{trail.name}, {name}", trail.run, style, trail.times, trail.in_bundle)

    def readings(self, scene: Scene, trail: Trail) -> dict[str, Any]:
        now = {name: self.values(scene, trail, name)[trail.now] for name in self.measures}
        return {name: "" if np.isnan(value) else value for name, value in now.items()}


class LossCurve(Track):
    """The loss, on a logarithmic axis. With `above=lowest`, how far it is above that."""

    def __init__(self, above: Any = None, **options: Any) -> None:
        super().__init__({"loss": lambda run: run.losses}, **options)
        self.above = above

    def defaults(self, scene: Scene) -> dict[str, Any]:
        below_zero = self.above is None and any(np.any(t.run.losses < 0) for t in scene.trails)
        label = "loss" if self.above is None else "loss above the minimum"
        return super().defaults(scene) | {
            "ylabel": label,
            "yscale": "linear" if below_zero else "log",
        }

    def heights(self, scene: Scene, trail: Trail, name: str) -> Array:
        if (self, "heights") not in trail.cache:
            gap = trail.run.losses - (scene.get(self.above) or 0)
            log = self.option(scene, "yscale") == "log"
            floor = 1e-300 if self.above is None else LOG_FLOOR / 1e3  # hides rounding noise
            if ylim := self.option(scene, "ylim"):
                floor = max(floor, ylim[0] / 10)  # so that a drop to zero takes a step to leave
            trail.cache[self, "heights"] = np.maximum(gap, floor) if log else gap
        return trail.cache[self, "heights"]


class Lines(Chart):
    """Lines that the function returned by these names, each as (x, y).

    Those named in `dots` are drawn without a line, and the one named `bold` stands out.
    A note names any that leave the frame, unless they are `cropped` on purpose.
    """

    def __init__(
        self,
        *names: str,
        dots: tuple[str, ...] = (),
        bold: str = "",
        cropped: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.names, self.dots, self.bold, self.cropped = names, dots, bold, cropped

    def found(self, scene: Scene) -> dict[str, Any]:
        """With no names given, every (x, y) pair in the scene."""
        names = (*self.names, *self.dots) if self.names else scene.values
        return {name: scene[name] for name in names if isinstance(scene.values.get(name), tuple)}

    def extent(self, scene: Scene) -> tuple[Any, Any]:
        pairs = self.found(scene).values()
        x, y = (np.concatenate([[], *(np.ravel(pair[i]) for pair in pairs)]) for i in (0, 1))
        return x, [*y, *self.level_values(scene)]

    def styles(self, scene: Scene) -> dict[str, Style]:
        """A named line keeps its style when others are left out."""
        names = (*self.names, *self.dots) if self.names else self.found(scene)
        return run_styles({name: "series" for name in names if name != self.bold})

    def draw(self, ax: Axes, scene: Scene) -> None:
        self.draw_levels(ax, scene)
        found, styles = self.found(scene), self.styles(scene)
        for name, (x, y) in found.items():
            if name in self.dots:
                marker = "o^s"[self.dots.index(name) % 3]
                size = 7 if np.size(x) < 30 else 3.5
                ax.plot(x, y, marker, color=styles[name]["color"], ms=size, label=name, zorder=2.5)
            elif name == self.bold:
                ax.plot(x, y, color=GREY, linewidth=3.5, label=name, zorder=2.8)
            else:
                marker = "o" if 2 < np.size(x) <= 20 else ""
                ax.plot(x, y, **styles[name], marker=marker, ms=4, label=name, zorder=3)
        if not self.cropped:
            low, high = sorted(ax.get_ylim())
            heights = {name: np.asarray(y, dtype=float) for name, (_, y) in found.items()}
            strays = [name for name, y in heights.items() if np.any((y < low) | (y > high))]
            # Lines that leave only at their far end would run through a note on that side.
            late = all(
                np.all(heights[name][: heights[name].size * 3 // 4] <= high) for name in strays
            )
            note_strays(ax, strays, "lines", side="left" if late else "right")


class Bars(Panel):
    """A bar for each entry of a dict of numbers, in the colours of the lines that it is `like`."""

    def __init__(self, source: Any, like: Lines | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.source, self.like = source, like

    def defaults(self, scene: Scene) -> dict[str, Any]:
        names = [str(name) for name in scene.get(self.source)]
        names = [name if len(name) <= 24 else name[:23] + "…" for name in names]
        left = 24 + round(max(map(text_width, names), default=0))
        rows = {"yticks": list(range(len(names))), "yticklabels": names}
        return rows | {"ylim": (len(names) - 0.4, -0.6), "left": left}

    def extent(self, scene: Scene) -> tuple[Any, Any]:
        values = np.array(list(scene.get(self.source).values()), dtype=float)
        if self.option(scene, "xscale") == "log":
            return [*values / 2, *values * 3], []
        return [0, *values * 1.2], []  # leaves room for the numbers

    def draw(self, ax: Axes, scene: Scene) -> None:
        bars = scene.get(self.source)
        base = ax.get_xlim()[0] if ax.get_xscale() == "log" else 0
        width = min(18, 0.5 * ax.bbox.height * 72 / ax.figure.dpi / max(1, len(bars)))
        known = {name: METHODS[word][0] for name in bars if (word := method_in(str(name)))}
        if self.like:
            known = {name: style["color"] for name, style in self.like.styles(scene).items()}
        for i, (name, value) in enumerate(bars.items()):
            colour = known.get(name, GREY)
            ax.plot([base, value], [i, i], color=colour, linewidth=width, solid_capstyle="butt")
            if len(bars) <= 12:
                self._label(ax, i, max(value, base), f" {number(value, 3)} ")

    def _label(self, ax: Axes, row: int, end: float, text: str) -> None:
        """Write beyond the bar's end, or inside the bar if there is no room there."""
        end = min(end, ax.get_xlim()[1])
        room = ax.bbox.x1 - ax.transData.transform((end, row))[0]
        fits = room >= text_width(text) * Type.scale
        style: dict[str, Any] = {} if fits else {"ha": "right", "color": "white"}
        ax.text(end, row, text, va="center", clip_on=True, **style)
