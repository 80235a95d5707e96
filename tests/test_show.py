"""The live-figure mechanism, its panels and its tables."""

import gc
import io

import ipywidgets as widgets
import numpy as np
import pytest
from IPython.utils.capture import capture_output
from PIL import Image
from runner import send

import gdcourse as gd
from gdcourse.landscapes import bowl, parabola, rosenbrock
from gdcourse.show import live
from gdcourse.show.style import METHODS, number, run_styles

pytestmark = pytest.mark.filterwarnings("error")


def figure_of(*panels, f=bowl, **options):
    options = {"rate": gd.log_slider(1e-3, 100, 0.1)} | options

    @gd.explore(*(panels or (gd.Contours(), gd.LossCurve())), **options)
    def figure(rate, start=f.start):
        return gd.descend(f, start, learning_rate=rate, max_steps=20)

    return figure


def words_in(figure):
    return [text.get_text() for canvas in figure.picture.canvases for text in canvas.ax.texts]


def test_a_slider_redraws_and_reads_out_the_run():
    figure = figure_of()
    before = figure.screen.images
    figure.controls["rate"].value = 0.3
    assert figure.screen.images[0] != before[0]
    assert number(figure(0.3).end[0]) in figure.screen.readout
    assert gd.explain(figure(0.3)).headline in figure.screen.readout


def test_the_cached_layers_give_the_same_picture_as_drawing_afresh():
    figure = figure_of()
    for rate in (5, 0.01, 0.3):
        figure.set(rate=rate)
    for quick, fresh in zip(figure.images, figure.picture.sharp(1)):
        assert np.mean(np.abs(np.subtract(quick, fresh, dtype=float)).max(axis=2) > 40) < 0.01


def test_a_small_move_redraws_neither_the_axes_nor_the_legend():
    figure = figure_of()
    kept = [figure.picture.legend, *(c.backdrop_pixels for c in figure.picture.canvases)]
    figure.set(rate=0.09)
    now = [figure.picture.legend, *(c.backdrop_pixels for c in figure.picture.canvases)]
    assert all(a is b for a, b in zip(kept, now))


def test_the_player_scrubs_without_calling_the_function_and_follows_the_length():
    calls = []

    @gd.explore(gd.LossCurve(), steps=gd.slider(0, 50, 10))
    def figure(steps):
        calls.append(steps)
        return gd.descend(bowl, bowl.start, max_steps=steps)

    figure.set(steps=30)
    assert figure.scene.time == 30
    figure.set(step=4)
    assert calls == [10, 30] and len(figure.scene.trails[0].path) == 5
    figure.set(steps=40)
    assert figure.scene.time == 4
    figure.set(steps=0)
    assert figure.scene.time == 0 and not figure.error


@pytest.mark.parametrize(
    ("panel", "f"),
    [(gd.Contours, rosenbrock), (gd.Surface, bowl), (gd.LossCurve, bowl), (gd.Curve, parabola())],
)
def test_a_diverging_run_plots_and_says_that_it_leaves(panel, f):
    figure = figure_of(panel(), f=f)
    figure.set(rate=100)
    assert not figure.error and "Diverged" in figure.screen.readout
    assert "basic leaves the frame" in words_in(figure)


def test_lines_say_which_leave_the_frame_unless_they_are_cropped_on_purpose():
    def notes(**options):
        @gd.explore(gd.Lines(**options), play=False)
        def figure():
            return {"tall": ([0, 1, 2], [1, 9, 1]), "short": ([0, 1, 2], [1, 2, np.nan])}

        return words_in(figure)

    assert notes(ylim=(0, 5)) == ["tall leaves the frame"]
    assert notes(ylim=(1.5, 5)) == ["2 lines leave the frame"]
    assert notes() == notes(ylim=(0, 5), cropped=True) == []


def test_a_students_own_objective_needs_no_window():
    f = gd.Objective(lambda w: float(np.sum((w - 30) ** 2)), lambda w: 2 * (w - 30))
    f.start = [20, 25]
    figure = figure_of(gd.Contours(), gd.Surface(), f=f)
    assert not figure.error and "basic leaves the frame" not in words_in(figure)


def test_an_error_shows_under_the_figure_with_its_line_and_then_clears():
    @gd.explore(gd.LossCurve(), n=gd.slider(0, 5, 1))
    def figure(n):
        return gd.descend(bowl, bowl.start, learning_rate=0.1 / n)

    figure.controls["n"].value = 0
    assert "ZeroDivisionError" in figure.error and "0.1 / n" in figure.error
    figure.controls["n"].value = 2
    assert not figure.error


def test_a_function_that_returns_nothing_or_never_returns(monkeypatch):
    assert "Is a return missing?" in gd.explore(gd.LossCurve())(lambda: None).error
    monkeypatch.setattr(live, "SECONDS", 0.1)

    @gd.explore(gd.LossCurve())
    def endless():
        while True:
            pass

    assert "never ends" in endless.error


def test_a_click_lands_where_it_was_aimed_and_keys_move_it_too():
    figure = figure_of(start=gd.point((1, 1)))
    canvas = figure.picture.canvases[0]
    x, y = canvas.ax.transData.transform((-3, 2)) / canvas.figure.bbox.size
    send(figure, {"kind": "press", "panel": 0, "x": x, "y": 1 - y, "shift": False})
    assert figure.scene.trails[0].run.path[0] == pytest.approx([-3, 2])
    send(figure, {"kind": "key", "panel": 0, "key": "ArrowRight"})
    assert figure.scene.trails[0].run.path[0] == pytest.approx([-2.8, 2])


def test_arrow_keys_land_on_round_numbers_inside_the_panel():
    figure = figure_of(gd.Curve(xlim=(-1.3, 5.3)), f=parabola(), start=gd.point(1.83))
    send(figure, *[{"kind": "key", "panel": 0, "key": "ArrowRight"}] * 2)
    assert figure.settings["start"] == 2
    send(figure, *[{"kind": "key", "panel": 0, "key": "ArrowLeft"}] * 50)
    assert figure.settings["start"] == -1.3


def test_a_typed_number_is_taken_by_a_log_slider_and_rounded_by_a_pick():
    sliders = {"a": gd.log_slider(0.01, 1, 0.1), "b": gd.pick([2, 4, 8], 2)}
    figure = gd.explore(gd.Lines(), **sliders)(lambda a, b: {"product": a * b})
    send(figure, *({"kind": "typed", "slider": i, "number": n} for i, n in enumerate([0.038, 7])))
    assert figure.scene["product"] == 0.038 * 8
    send(figure, *({"kind": "typed", "slider": i, "number": n} for i, n in enumerate([-1, 1e300])))
    assert figure.settings == {"a": 0.01, "b": 8}


def test_set_takes_a_menus_label_and_a_list_of_points():
    controls = {"n": gd.choice({"one": 1, "two": 2}), "xy": gd.points([(0, 0)])}
    figure = gd.explore(gd.Lines(), **controls)(lambda n, xy: {"total": n * xy.sum()})
    figure.set(n="two", xy=[(1, 2), (3, 4)])
    assert figure.scene["total"] == 20


def test_a_curve_that_starts_above_its_frame_says_so():
    figure = figure_of(gd.LossCurve(ylim=(1e-3, 5)))
    assert words_in(figure) == []
    figure.set(step=0)
    assert words_in(figure) == ["basic starts outside the frame"]


def test_points_are_added_dragged_and_removed():
    fit = gd.Fit(lambda s: s["xy"][:, 0], lambda s: s["xy"][:, 1], xlim=(0, 1), ylim=(0, 1))
    figure = gd.explore(fit, xy=gd.points([]))(lambda xy: {"count": len(xy)})

    def at(kind, x, shift=False):
        send(figure, {"kind": kind, "panel": 0, "x": x, "y": 0.5, "shift": shift})
        return figure.settings["xy"][:, 0].tolist()

    (first,) = at("press", 0.3)
    assert len(at("press", 0.7)) == 2
    at("press", 0.3)
    moved, second = at("drag", 0.5)
    assert first < moved < second
    assert at("press", 0.5, shift=True) == [second]


def test_a_button_holds_slow_work_back():
    figure = figure_of(button="Train")
    figure.controls["rate"].value = 0.3
    assert figure.scene["rate"] == 0.1 and "Press Train" in figure.screen.status
    figure.button.click()
    assert figure.scene["rate"] == 0.3 and not figure.screen.status


def test_a_resting_figure_is_sent_again_with_twice_the_pixels():
    figure = figure_of()
    width = Image.open(io.BytesIO(figure.screen.images[0])).width
    send(figure, {"kind": "rest"})
    assert Image.open(io.BytesIO(figure.screen.images[0])).width == 2 * width
    figure.set(rate=0.2)
    assert Image.open(io.BytesIO(figure.screen.images[0])).width == width and not figure.error


def test_text_stays_text():
    name = r"<img src=x> $\nonsense$ & co"

    @gd.explore(gd.LossCurve(title=name), gd.Bars("bars", xlabel=name))
    def figure():
        return {name: gd.descend(bowl, bowl.start), "note": name, "bars": {name: 1}}

    assert not figure.error and "<img" not in figure.screen.readout
    assert "&lt;img" in figure.screen.readout
    assert "<img" not in gd.table([[name]], [name])._repr_html_()


def test_running_a_cell_again_lets_go_of_the_old_figure():
    def counts():
        figure_of(start=gd.point((1, 1)))
        gc.collect()
        alive = gc.get_objects()
        return [sum(type(o) is kind for o in alive) for kind in (live.LiveFigure, widgets.Layout)]

    with capture_output():
        counts()
        assert counts() == counts()


def test_saving_pictures_and_animations(tmp_path):
    figure = figure_of()
    figure.save(tmp_path / "one.png")
    figure.save(tmp_path / "steps.gif")
    figure.save(tmp_path / "rates.gif", rate=[0.01, 0.123, 0.4])
    with Image.open(tmp_path / "one.png") as picture:
        assert picture.width == 1760
    for name, frames in [("steps", 21), ("rates", 3)]:
        with Image.open(tmp_path / f"{name}.gif") as animation:
            assert animation.n_frames == frames
    assert figure.settings == {"rate": 0.1} and figure.scene.time == 20
    with pytest.raises(ValueError, match=r"\.png"):
        figure.save(tmp_path / "one.doc")


def test_projector_enlarges_the_type():
    usual = figure_of().images[0].width
    gd.projector()
    try:
        figure = figure_of()
        assert figure.images[0].width > 1.3 * usual and "gd-large" in figure.widget._dom_classes
    finally:
        gd.projector(False)


def test_a_method_keeps_its_colour_and_two_runs_never_share_one():
    styles = run_styles({"fast": "adam", "with momentum": "", "your Adam": "adam", "AdamW": ""})
    wanted = [METHODS[name][0] for name in ("adam", "momentum", "your", "adamw")]
    assert [style["color"] for style in styles.values()] == wanted
    rates = run_styles({f"rate {n}": "basic" for n in range(8)})
    assert len({style["color"] for style in rates.values()}) == 8


def test_a_named_line_keeps_its_colour_when_others_are_switched_off():
    @gd.explore(gd.Lines("a", "b"), shown=gd.switches("ab", on="ab"))
    def figure(shown):
        return {name: ([0, 1], [0, 1]) for name in shown}

    def colours():
        return {line.get_label(): line.get_color() for line in figure.picture.canvases[0].ax.lines}

    both = colours()
    figure.set(shown=["b"])
    assert colours() == {"b": both["b"]} and both["a"] != both["b"]


@pytest.mark.parametrize("label", ["converged", "illicit lilies", "WWW MMM mmm"])
@pytest.mark.parametrize("count", [1, 4, 6, 12])
def test_no_label_is_cut_off(label, count):
    names = [f"{label} {i}" for i in range(count)]

    @gd.explore(gd.Bars("bars"), gd.Lines())
    def figure():
        return dict.fromkeys(names, ([0, 1], [0, 1])) | {"bars": dict.fromkeys(names, 1)}

    bars, _, legend = map(np.asarray, figure.images)
    assert bars[:, :3].min() == legend[:, :3].min() == legend[:, -3:].min() == 255


def test_a_bar_that_fills_its_panel_keeps_its_number():
    @gd.explore(gd.Bars({"short": 1, "long": 9.9, "too long": 50}, xlim=(0, 10)))
    def figure():
        return {}

    ax = figure.picture.canvases[0].ax
    assert [text.get_text().strip() for text in ax.texts] == ["1", "9.9", "50"]
    assert all(text.get_window_extent().x1 <= ax.bbox.x1 + 1 for text in ax.texts)


def test_tables_round_and_thin_out():
    table = gd.table([(t, t / 3) for t in range(26)], ["step", "w"], every=10, digits=3)
    assert table.rows == [["0", "0"], ["10", "3.33"], ["20", "6.67"], ["25", "8.33"]]


def test_bad_controls_are_named():
    with pytest.raises(TypeError, match="rate must be a control"):
        figure_of(rate=0.1)
    with pytest.raises(ValueError, match="low must be above zero"):
        gd.log_slider(0, 1, 0.1)
    with pytest.raises(ValueError, match="No control is called speed"):
        figure_of().set(speed=1)
