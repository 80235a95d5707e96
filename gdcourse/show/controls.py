"""Sliders, menus and switches. Any other ipywidget with a value will serve as a control too."""

import bisect
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
import traitlets

from .pointer import Handle


def slider(low: float, high: float, value: float, step: float = 0, label: str = "") -> Any:
    """A slider; of whole numbers, if all its numbers are whole."""
    _check_range(low, high, value)
    settings = {"min": low, "max": high, "value": value, "description": label}
    if all(isinstance(n, int) for n in (low, high, value, step)):
        return widgets.IntSlider(step=step or 1, **settings)
    step = step or 10 ** math.floor(math.log10((high - low) / 20))
    while abs(math.remainder(value - low, step)) > 1e-6 * step and step > (high - low) / 1e4:
        step /= 10  # or the browser would move the value to the nearest stop
    decimals = len(f"{step:.10f}".rstrip("0").split(".")[1])
    return widgets.FloatSlider(step=step, readout_format=f".{decimals}f", **settings)


def log_slider(low: float, high: float, value: float, label: str = "") -> Any:
    """A slider that stops at round numbers and gives each power of ten the same room."""
    _check_range(low, high, value)
    if low <= 0:
        raise ValueError(f"low must be above zero on a log_slider, not {low}.")
    digits = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80]
    if high / low <= 1000:
        digits += [11, 13, 14, 16, 18, 22, 28, 35, 45, 55, 70, 90]
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)))
    stops = [float(f"{digit}e{power}") for power in powers for digit in digits]
    inside = [stop for stop in stops if low < stop < high]
    return Stops([low, high, *inside], value, label, takes_any=True)


def pick(values: Sequence[float], value: float, label: str = "") -> Any:
    """A slider that stops only at these values."""
    return Stops(values, value, label, takes_any=False)


class Stops(widgets.SelectionSlider):
    """A slider with a list of stops. Its number can be typed over, like any other slider's."""

    def __init__(self, stops: Sequence[float], value: float, label: str, takes_any: bool) -> None:
        self.stops, self.takes_any = sorted({*stops, value}), takes_any
        super().__init__(options=_labelled(self.stops), value=value, description=label)
        self.add_class("gd-stops")

    def take(self, typed: float) -> None:
        """Go to a typed number, or as near to it as this slider may."""
        typed = min(max(typed, self.stops[0]), self.stops[-1])
        self.move(typed if self.takes_any else min(self.stops, key=lambda s: abs(s - typed)))

    def move(self, value: float) -> None:
        """A new value borrows a stop, since the browser would not notice one that was added."""
        stops = list(self.stops)
        if value not in stops:
            inner = len(stops) > 2 and value < stops[-1]  # keep the top end, where we can
            stops[min(bisect.bisect(stops, value), len(stops) - 1 - inner)] = value
        with self.hold_sync():
            self.options, self.value = _labelled(stops), value


def _labelled(stops: Sequence[float]) -> list[tuple[str, float]]:
    return [(f"{stop:g}".replace("e-0", "e-"), stop) for stop in stops]


def move(control: Any, value: Any) -> None:
    """Set any control from code. A menu takes an entry's label or its value."""
    if isinstance(control, Stops):
        control.move(value)
    elif isinstance(control, widgets.Dropdown) and isinstance(value, str):
        labelled = {entry[0]: entry[1] for entry in control.options if isinstance(entry, tuple)}
        control.value = labelled.get(value, value)
    else:
        control.value = np.array(value, dtype=float)[()] if isinstance(control, Handle) else value


def choice(options: Iterable[Any], label: str = "") -> Any:
    """A menu that opens on its first option. A dict shows its keys and gives its values."""
    listed = list(options.items() if isinstance(options, Mapping) else options)
    return widgets.Dropdown(options=listed, description=label)


def switch(value: bool = False, label: str = "") -> Any:
    return widgets.Checkbox(value, description=label, indent=False)


class Switches(widgets.Box):
    """A switch for each name. Its value is the list of those that are on."""

    value = traitlets.List(traitlets.Unicode())

    def __init__(self, names: Iterable[str], on: Iterable[str]) -> None:
        super().__init__([switch(False, name) for name in names])
        self.add_class("gd-switches")
        self.observe(self._set_boxes, "value")
        self.value = list(on)
        for box in self.children:
            box.observe(self._box_changed, "value")

    def _set_boxes(self, _: Any) -> None:
        for box in self.children:
            box.value = box.description in self.value

    def _box_changed(self, change: Any) -> None:
        on = set(self.value) - {change.owner.description}
        on |= {change.owner.description} if change.new else set()
        self.value = [box.description for box in self.children if box.description in on]


def switches(names: Iterable[str], on: Iterable[str]) -> Switches:
    return Switches(names, on)


class Player(widgets.HBox):
    """Play, pause and scrub through the steps of a run."""

    def __init__(self, clock: str) -> None:
        self.play = widgets.Play(max=0, show_repeat=False)
        self.slider = widgets.IntSlider(max=0, description=clock)
        # Linked in the kernel: a link in the browser races with changes to their lengths.
        traitlets.link((self.play, "value"), (self.slider, "value"))
        super().__init__([self.slider, self.play])
        self.add_class("gd-player")

    def resize(self, length: int) -> None:
        """Fit a new run. A player that was at the end stays at the end."""
        if length == self.slider.max:
            return
        time = length if self.slider.value == self.slider.max else min(self.slider.value, length)
        # In this order the value never passes the maximum, which the browser would "correct".
        self.play.max = self.slider.max = max(length, self.slider.max)
        self.slider.value = time
        self.play.max = self.slider.max = length
        # Play a long run in strides, chosen to land on its last step where possible.
        least = max(1, length // 100)
        with self.play.hold_sync():
            self.play.step = next((n for n in range(least, 3 * least) if length % n == 0), least)
            self.play.interval = 500 if length <= 15 else 200 if length <= 40 else 80


def _check_range(low: float, high: float, value: float) -> None:
    if not (low < high and low <= value <= high):
        raise ValueError(f"A slider needs low < high with value between; got {low, high, value}.")
