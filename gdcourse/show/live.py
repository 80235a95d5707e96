"""The one mechanism behind every live figure: controls in, the student's function, picture out."""

import contextlib
import gc
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from ..guard import TookTooLong, describe_error, within
from .controls import Player, Stops, move
from .panel import Panel
from .picture import Picture, encoded, quick_frames
from .pointer import Handle
from .readout import Readout
from .scene import Scene
from .screen import Screen
from .still import describe_settings, save_figure, show_still
from .style import Type

SECONDS, SECONDS_AFTER_BUTTON = 10, 600  # then the function is taken for an endless loop
OPEN_FIGURES: dict[tuple[Any, str], "LiveFigure"] = {}  # by notebook cell and function name


def explore(
    *panels: Panel,
    play: bool = True,
    open_at: int | None = None,
    clock: str = "step",
    verdict: bool = True,
    button: str = "",
    **controls: Any,
) -> Callable[[Callable[..., Any]], "LiveFigure"]:
    """Make a live figure of the function below, which is called whenever a control moves.

    The function takes the controls by name. It returns a run, or a dict: its runs (or lists of
    runs) are drawn, its numbers, sentences and tables are read out, and panels can use the rest.

    play     show a player that steps through the runs
    open_at  where the player stands at first, if not at the end
    clock    what the player and the time axis count: "step", "epoch" or "evaluation"
    verdict  read out what `explain` makes of each run
    button   for slow functions: wait for a button with this label before calling again
    """

    def decorate(function: Callable[..., Any]) -> LiveFigure:
        message = getattr(get_ipython(), "parent_header", {})
        key = (message.get("metadata", {}).get("cellId"), function.__name__)
        figure = LiveFigure(function, panels, controls, play, clock, verdict, button)
        if open_at is not None:
            figure.set(**{clock: open_at})
        if key in OPEN_FIGURES:  # the cell has been run again
            OPEN_FIGURES[key].close(keep=controls.values())
            gc.collect()  # its pixels would otherwise wait, with others, for a rare full collection
        OPEN_FIGURES[key] = figure
        figure.show()
        return figure

    return decorate


class LiveFigure:
    def __init__(
        self,
        function: Callable[..., Any],
        panels: Sequence[Panel],
        controls: dict[str, Any],
        play: bool,
        clock: str,
        verdict: bool,
        button: str,
    ) -> None:
        self.function, self.panels, self.controls = function, panels, controls
        self.clock, self.verdict = clock, verdict
        self.picture = Picture(panels)
        self.scene: Scene | None = None
        self.readout: Readout | None = None
        self.paused = False  # true while we move controls ourselves

        knobs = [knob for name, c in controls.items() if (knob := self._connect(name, c))]
        self.button = widgets.Button(description=button, button_style="primary") if button else None
        if self.button:
            self.button.on_click(lambda _: self.update())
        self.player = Player(clock) if play else None
        if self.player:
            self.player.slider.observe(self._on_step, "value")
        knobs += [knob for knob in (self.button, self.player) if knob]

        canvases = self.picture.canvases
        self.screen = Screen(width=round(canvases[0].width * Type.scale))
        self.screen.on_msg(lambda _, message, __: self._on_events(message["events"]))
        self.widget = widgets.VBox([widgets.Box(knobs).add_class("gd-controls"), self.screen])
        self.widget.add_class("gd-live").add_class("gd-large" if Type.scale > 1 else "gd-normal")
        self.update()
        self.screen.panels = [
            {"label": canvas.frame.get("title", ""), "hint": getattr(canvas.handle, "hint", "")}
            for canvas in canvases
        ]

    def _connect(self, name: str, control: Any) -> Any:
        """Wire up one control. Returns its widget, if it has one."""
        if isinstance(control, Handle):
            self.picture.canvases[control.panel].handle = control
            return None
        if not (isinstance(control, widgets.Widget) and control.has_trait("value")):
            raise TypeError(f"{name} must be a control, such as {name}=gd.slider(0, 10, 5).")
        control.description = getattr(control, "description", "") or name.replace("_", " ")
        control.observe(self._on_change, "value")
        return control

    @property
    def settings(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    @property
    def error(self) -> str:
        return self.screen.error

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def set(self, **values: Any) -> None:
        """Move controls from code, and redraw. The player goes by its label, as in step=3."""
        time = values.pop(self.clock, None) if self.clock not in self.controls else None
        if unknown := values.keys() - self.controls.keys():
            raise ValueError(
                f"No control is called {unknown.pop()}. Try {', '.join(self.controls)}."
            )
        with self._pause():
            for name, value in values.items():
                move(self.controls[name], value)
        if values:
            self.update()
        if time is not None and self.player:
            self.player.slider.value = time

    def update(self, compute: bool = True) -> None:
        """Call the function, unless only the view has changed, and show the result."""
        if not compute and self.error:
            return
        try:
            if compute:
                self._compute()
            assert self.scene
            self.scene.move_to(self.player.slider.value if self.player else self.scene.length)
            self.images = self.picture.render(self.scene)
            self.readout = Readout(self.scene, self.panels, self.verdict)
        except (Exception, TookTooLong) as error:
            self.screen.error, self.screen.status = describe_error(error), ""
            return
        with self.screen.hold_sync():
            self.screen.images = quick_frames(self.images)
            self.screen.scale, self.screen.readout, self.screen.error = 1, self.readout.html(), ""
            if compute:
                self.screen.status = ""

    def _compute(self) -> None:
        settings = self.settings
        if self.button:
            self.screen.status = "Working…"
        with contextlib.redirect_stderr(self.screen):
            seconds = SECONDS_AFTER_BUTTON if self.button else SECONDS
            result = within(seconds, lambda: self.function(**settings))
        self.scene = Scene(result, settings, self.clock)
        if self.player:
            with self._pause():
                self.player.resize(self.scene.length)

    @contextlib.contextmanager
    def _pause(self) -> Any:
        self.paused = True
        try:
            yield
        finally:
            self.paused = False

    def _on_step(self, _: Any) -> None:
        if not self.paused:
            self.update(compute=False)

    def _on_change(self, _: Any = None) -> None:
        if self.paused:
            return
        if self.button:
            self.screen.status = f"Press {self.button.description} to use the new settings."
        else:
            self.update()

    def _on_events(self, events: list[dict[str, Any]]) -> None:
        """Pointer and key events from the browser, which sends no more until we answer."""
        try:
            moved = [self._move_handle(event) for event in events if "panel" in event]
            typed = [event for event in events if event["kind"] == "typed"]
            for event in typed:
                self._take_number(event["slider"], event["number"])
            if resized := [event for event in events if event["kind"] == "resized"]:
                self.picture.narrow = resized[-1]["narrow"]
            if typed or any(handle in self.controls.values() for handle in moved):
                self._on_change()
            elif moved or resized:
                self.update(compute=False)
            elif not self.error:
                sharp = [encoded(i, "WEBP", quality=80, method=1) for i in self.picture.sharp(2)]
                with self.screen.hold_sync():
                    self.screen.scale, self.screen.images = 2, sharp
        except Exception as error:
            self.screen.error = describe_error(error)
        finally:
            self.screen.send({})

    def _take_number(self, index: int, number: float) -> None:
        slider = [c for c in self.controls.values() if isinstance(c, Stops)][index]
        with self._pause():
            slider.take(number)

    def _move_handle(self, event: dict[str, Any]) -> Handle:
        canvas = self.picture.canvases[event["panel"]]
        assert canvas.handle
        if event["kind"] == "key":
            canvas.handle.key(canvas.ax, event["key"])
        elif event["kind"] == "press":
            canvas.handle.press(canvas.ax, canvas.to_data(event["x"], event["y"]), event["shift"])
        else:
            canvas.handle.drag(canvas.ax, canvas.to_data(event["x"], event["y"]))
        return canvas.handle

    def show(self) -> None:
        """Display the widget, and behind it a still for whoever opens the notebook later."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        display({"application/vnd.jupyter.widget-view+json": view}, raw=True)
        if self.error or not self.readout:
            display({"text/plain": f"This figure failed.\n{self.error}"}, raw=True)
        else:
            show_still(self.picture, self.readout, describe_settings(self.controls))

    def save(self, path: str | Path, **sweep: Sequence[Any]) -> None:
        """Save a picture (.png) or an animation (.gif).

        An animation plays the steps, or runs one control through the values given, as in
        `figure.save("rates.gif", learning_rate=[0.1, 0.2, 0.4])`.
        """
        save_figure(self, Path(path), sweep)

    def close(self, keep: Iterable[Any] = ()) -> None:
        """Let go of the widgets, which would otherwise live as long as the kernel."""
        for control in self.controls.values():
            if isinstance(control, widgets.Widget):
                control.unobserve(self._on_change, "value")
        waiting = [self.widget]
        while waiting:
            if (widget := waiting.pop()) not in keep:
                waiting += getattr(widget, "children", ())
                waiting += [getattr(widget, p) for p in ("layout", "style") if widget.has_trait(p)]
                widget.close()
        self.screen.images, self.scene, self.readout, self.images = [], None, None, []
        self.picture.canvases = []
