"""What must hold in every lesson. Each lesson's own claims are tested in tests/lessons."""

import re
import symtable

import pytest
from refresh import notebook_path
from runner import LESSONS, Taken, cells, gestures, positions, send, widgets_of

import gdcourse as gd
from gdcourse.practice.lesson import all_lessons

pytestmark = [pytest.mark.parametrize("number", LESSONS), pytest.mark.filterwarnings("error")]


def exercises_of(number):
    return next(lesson for lesson in all_lessons() if lesson.name == number).exercises


def test_saved_fit_to_read(number):
    path = notebook_path(number)
    text = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 1e6
    for unwanted in ["vnd.jupyter.widget", '"stderr"', "figure failed", "NBVAL_", "nbval-"]:
        assert unwanted not in text
    code = cells(number)
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        if "@gd.explore" in cell.source:
            assert any("image/png" in output.get("data", {}) for output in cell.outputs)


def test_links_lead_to_the_neighbouring_lessons(number):
    prose = "\n".join(cell.source for cell in cells(number, "markdown"))
    links = {link for link in re.findall(r"\]\(([^)#]+)", prose) if not link.startswith("http")}
    assert all((notebook_path(number).parent / link).exists() for link in links), links
    neighbours = {f"{int(number) + step:02}" for step in (-1, 1)} & set(LESSONS)
    assert neighbours <= {link[:2] for link in links}


def test_untouched_it_says_not_attempted(number, taken):
    feedback = taken(number).feedback
    assert [f.name for f in feedback] == list(exercises_of(number))
    assert {f.status for f in feedback} == {"not attempted"}
    assert cells(number)[-1].source == f'gd.summary("{number}")'
    if number != "00":
        assert len(feedback) >= 4
        assert {exercise.core for exercise in exercises_of(number).values()} == {True, False}


def test_running_each_cell_twice_changes_nothing(number, taken):
    twice = Taken(number, repeats=2)
    readouts = list(taken(number).first_readouts.values())
    assert [figure.screen.readout for figure in twice.figures] == readouts
    assert all(control.comm for f in twice.figures for control in widgets_of(f).values())


def test_no_cell_reads_a_name_that_a_later_one_sets(number):
    """Or going back to run that cell again would give something else."""

    def read(table):
        own = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        return own.union(*map(read, table.get_children()))

    set_later = set()
    for cell in reversed(cells(number)):
        table = symtable.symtable(cell.source, "cell", "exec")
        set_here = {s.get_name() for s in table.get_symbols() if s.is_assigned()}
        assert not (read(table) - set_here) & set_later, cell.source
        set_later |= set_here


def test_with_the_solutions_all_pass(number):
    solved = Taken(number, solved=True)
    assert [str(f) for f in solved.feedback if not f.passed] == []
    assert [figure.error for figure in solved.figures if figure.error] == []
    count = len(solved.feedback)
    assert f"{count} of {count} passed" in str(gd.summary(number))


def test_every_control_at_both_ends_and_the_middle(number):
    lesson = Taken(number)
    figures = lesson.figures
    for figure, readout in lesson.first_readouts.items():
        figure.update()
        assert figure.screen.readout == readout, "a later cell changed a name that a figure uses"
    assert len(figures) == sum(cell.source.count("@gd.explore") for cell in cells(number)) > 0
    for figure in figures:
        title = figure.function.__name__
        for name, control in widgets_of(figure).items():
            first, seen = control.value, set()
            for value in [*positions(control), first]:
                control.value = value
                if figure.button and name != "(player)":
                    figure.button.click()
                assert not figure.error, f"{title} at {name}={value}: {figure.error}"
                seen.add((*figure.screen.images, figure.screen.readout))
            assert len(seen) > 1, f"{name} does nothing in {title}"
        seen = set()
        for event in gestures(figure):
            send(figure, event)
            assert not figure.error, f"{title} at {event}: {figure.error}"
            seen.add(tuple(figure.screen.images))
        assert len(seen) != 1, f"the pointer does nothing in {title}"
