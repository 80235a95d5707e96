"""The lessons in real JupyterLab, in Chromium."""

import os
import shutil

import nbformat
import pytest
from lab import BROWSER, jupyter_lab
from refresh import METADATA, NOTEBOOKS, notebook_path
from runner import LESSONS, cells

HANDLE = ".noUi-handle"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(NOTEBOOKS, tmp_path_factory.mktemp("lab") / "notebooks")


@pytest.fixture(scope="module")
def lab(folder):
    if not BROWSER:
        reason = "No browser: put chromium on the PATH, or name one in GDCOURSE_BROWSER."
        (pytest.fail if os.environ.get("GDCOURSE_REQUIRE_BROWSER") else pytest.skip)(reason)
    with jupyter_lab(folder) as lab:
        yield lab


def write_notebook(path, *code):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)))
    notebook.metadata.update(METADATA)
    nbformat.write(notebook, path)


def nudge(tab, figure, handle):
    at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    with tab.new_frame(figure):
        handle.press("ArrowLeft" if at_end else "ArrowRight")
        for button in figure.locator(".gd-controls > .widget-button").all():
            button.click()


@pytest.mark.parametrize("number", LESSONS)
def test_run_all_then_move_a_slider_and_click_a_plot(lab, number):
    with lab.open(notebook_path(number).name) as tab:
        tab.run_all()
        assert tab.figures.count() == sum(c.source.count("@gd.explore") for c in cells(number))
        assert not tab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
        assert not tab.page.get_by_text("A still of a live figure").first.is_visible()
        changed = 0
        for figure in tab.figures.all():
            before = tab.pixels(figure)
            if figure.locator(HANDLE).count():
                nudge(tab, figure, figure.locator(HANDLE).first)
            if figure.locator(".gd-handle").count():
                plot = figure.locator(".gd-handle").first
                with tab.new_frame(figure):
                    plot.click()
                    plot.press("ArrowUp")
            changed += tab.pixels(figure) != before
            assert not figure.locator(".gd-error").text_content()
        assert changed > tab.figures.count() / 2


def test_a_figure_can_open_part_way_through_its_run(lab):
    with lab.open(notebook_path("02").name) as tab:
        tab.run_all()
        tab.page.wait_for_timeout(1000)  # time for the play button to drag the slider, if it will
        assert tab.figures.first.locator(".widget-readout").text_content() == "2"


def test_the_player_follows_a_run_that_shrinks_and_grows(lab):
    with lab.open(notebook_path("00").name) as tab:
        tab.run_all()
        figure, steps = tab.figures.first, []
        for key in ["End", "Home"] * 2:  # the largest rate diverges within a few steps
            with tab.new_frame(figure):
                figure.locator(HANDLE).first.press(key)
            tab.page.wait_for_timeout(500)
            steps.append(int(figure.locator(".gd-player .widget-readout").text_content()))
        assert steps[0] == steps[2] < steps[1] == steps[3] == 40


def test_dragging_a_point_in_lesson_05_moves_both_lines(lab):
    def where(colour):
        """The mean position of the first panel's pixels of about this colour."""
        return figure.locator(".gd-panels img").first.evaluate(
            """async (image, colour) => {
                await image.decode();
                const {naturalWidth: width, naturalHeight: height} = image;
                const pen = new OffscreenCanvas(width, height).getContext("2d");
                pen.drawImage(image, 0, 0);
                const data = pen.getImageData(0, 0, width, height).data, rows = [];
                for (let i = 0; i < data.length; i += 4)
                    if (colour.every((c, k) => Math.abs(data[i + k] - c) < 30))
                        rows.push(Math.floor(i / 4 / width));
                return rows.reduce((a, b) => a + b, 0) / rows.length;
            }""",
            colour,
        )

    descent, least_squares = [0x00, 0x72, 0xB2], [0xF2, 0xC2, 0x30]
    with lab.open(notebook_path("05").name) as tab:
        tab.run_all()
        figure = tab.figures.filter(has_text="Click to add a point").first
        mouse = tab.page.mouse
        top, bottom = (tab.spot(figure, 0, 0.75, y) for y in (0.15, 0.8))
        with tab.new_frame(figure):
            mouse.click(*top)
        before = where(descent), where(least_squares)
        with tab.new_frame(figure):
            mouse.down()
            mouse.move(*bottom, steps=8)
            mouse.up()
        tab.page.wait_for_timeout(500)
        assert where(descent) > before[0] + 5 and where(least_squares) > before[1] + 5


def test_playing_rerunning_restarting_and_reopening(lab, folder):
    shutil.copy(folder / notebook_path("00").name, folder / "mine.ipynb")
    with lab.open("mine.ipynb", width=760, scale=2) as tab:
        tab.run_all()
        tab.run_all()
        figure, plot = tab.figures.first, tab.figures.first.locator(".gd-panels img").first
        assert tab.figures.count() == 1
        assert figure.evaluate("f => f.scrollWidth <= f.clientWidth + 4")
        tab.page.wait_for_function("i => i.naturalWidth === 880", arg=plot.element_handle())

        before = tab.pixels(figure)
        figure.locator(".widget-play button").nth(1).focus()
        with tab.new_frame(figure):  # by keyboard alone
            for key in ["Tab", "ArrowLeft"]:
                tab.page.keyboard.press(key)
        at_the_end = tab.pixels(figure)
        assert at_the_end != before
        with tab.new_frame(figure):
            figure.locator(".widget-play button").first.click()
        assert tab.pixels(figure) != at_the_end
        figure.locator(".widget-play button").first.click()

        tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        tab.wait_until_idle()
        tab.run_all()
        nudge(tab, tab.figures.first, tab.figures.first.locator(HANDLE).first)
        tab.command("docmanager:save")
    assert "widget-view" in nbformat.writes(nbformat.read(folder / "mine.ipynb", 4))
    with lab.open("mine.ipynb") as tab:
        tab.page.get_by_text("A still of a live figure").wait_for()
        assert tab.page.locator(".jp-RenderedImage img").is_visible()
        dead_widget = tab.page.get_by_text("Error displaying widget")
        dead_widget.wait_for(state="attached")
        assert not dead_widget.is_visible()


def test_a_menu_takes_the_arrow_keys_and_a_rate_can_be_typed(lab):
    with lab.open(notebook_path("03").name) as tab:
        tab.run_all()
        figure = tab.figures.first
        with tab.new_frame(figure):
            figure.locator("select").press("ArrowDown")
        assert figure.locator("select").input_value() == "step"
        play = figure.locator(".widget-play button").first
        play.press("ArrowRight")
        assert play.evaluate("button => button === document.activeElement")
        play.press("Shift+Enter")  # JupyterLab's own shortcuts still work
        tab.page.wait_for_function("!document.activeElement.closest('.gd-live')")
        tab.wait_until_idle()
        tab.page.wait_for_timeout(1000)
        figure.hover()
        rate = figure.locator(".widget-readout").first
        handle = figure.locator(HANDLE).first
        assert handle.get_attribute("aria-label") == "learning rate"

        def typed(text):
            rate.click()
            tab.page.keyboard.press("Control+A")
            tab.page.keyboard.type(text + "\n")
            tab.wait_until_idle()
            tab.page.wait_for_timeout(500)
            return rate.text_content()

        with tab.new_frame(figure):
            assert typed("0.0038") == "0.0038"  # which is not a stop
        texts = ["0.0037", "0.0037", "fast", "50"]
        assert [typed(text) for text in texts] == ["0.0037", "0.0037", "0.0037", "1"]
        for key, shown in [("Home", "1e-5"), ("End", "1")]:
            with tab.new_frame(figure):
                handle.press(key)
            assert rate.text_content() == handle.get_attribute("aria-valuetext") == shown


def test_numbers_may_have_commas_and_a_narrow_window_keeps_the_words_legible(lab):
    with lab.open(notebook_path("07").name, width=520) as tab:
        tab.run_all()
        for place, text, shown in [(1, "3,000", "3000"), (2, "0,05", "0.05")]:
            figure = tab.figures.nth(place)
            box = figure.locator(".widget-readout").first
            box.click()
            tab.page.wait_for_timeout(500)
            with tab.new_frame(figure):
                tab.page.keyboard.press("Control+A")
                tab.page.keyboard.type(text + "\n")
            assert box.text_content() == shown
        assert figure.locator(".gd-readout").evaluate("e => e.scrollWidth <= e.clientWidth")
        legend = figure.locator(".gd-legend").element_handle()
        tab.page.wait_for_function("i => i.clientWidth > 0.85 * i.naturalWidth", arg=legend)


def test_dollars_and_tags_stay_text(lab, folder):
    name = "from $5 to $10 <i>each</i>"
    code = [
        f"import gdcourse as gd\nname = {name!r}\ngd.table([[name]], ['column'])",
        "gd.plot({'bars': {name: 1}, 'largest': name}, gd.Bars('bars'), readout=True)",
        "from IPython.display import HTML\nHTML('$x$')",  # this one is a formula
    ]
    write_notebook(folder / "dollars.ipynb", *code)
    with lab.open("dollars.ipynb", height=1400) as tab:
        tab.run_all()
        outputs = tab.page.locator(".jp-RenderedHTML")
        outputs.nth(2).locator("mjx-container").wait_for()
        assert name in outputs.nth(0).inner_text() and name in outputs.nth(1).inner_text()


def test_a_progress_bar_comes_and_goes(lab, folder):
    loop = "for _ in gd.progress(range(9999)):\n  time.sleep(0.1)\n  if exists('stop'): break"
    imports = "import time, gdcourse as gd\nfrom os.path import exists"
    write_notebook(folder / "bar.ipynb", imports, loop)
    with lab.open("bar.ipynb") as tab:
        tab.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        bar = tab.page.locator(".jp-OutputArea").get_by_text("Working")
        bar.wait_for()
        (folder / "stop").touch()
        bar.wait_for(state="detached")
        assert not tab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
