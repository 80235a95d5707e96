"""Lesson 04: answers as students write them, and the claims of its prose."""

import numpy as np
import pytest

import gdcourse as gd


def looking(directions):
    def kind(loss, w):
        signs = {np.sign(loss(w + 0.1 * np.array(d)) - loss(w)) for d in directions}
        return (
            {1: "minimum", -1: "maximum", 0: "plateau"}[signs.pop()]
            if len(signs) == 1
            else "saddle"
        )

    return kind


def best_at_once(f, starts, rate, steps):
    outcomes = gd.descend_many(f, starts, learning_rate=rate, max_steps=steps)
    return outcomes.ends[outcomes.losses.argmin()]


def above(loss, a, b):
    w = np.linspace(a, b, 101)
    return loss(w) - np.interp(w, [a, b], [loss(a), loss(b)])


RIGHT = {
    "kind_of_flat": [looking([(np.sin(k * np.pi / 8), np.cos(k * np.pi / 8)) for k in range(16)])],
    "best_of": [best_at_once],
    "height_above_chord": [lambda loss, a, b: above(loss, a, b).max()],
}
WRONG = {
    "kind_of_flat": [(looking([(1, 0), (-1, 0), (0, 1), (0, -1)]), "two axes only")],
    "best_of": [(lambda f, s, a, n: best_at_once(f, [min(s, key=f.loss)], a, n), "low start")],
    "height_above_chord": [(lambda loss, a, b: above(loss, a, b)[50], "middle only")],
}


def test_two_starts_two_answers(lesson):
    left, right = lesson.pair.values()
    assert (round(left.end, 2), round(right.end, 2)) == (-1.06, 0.93)
    assert round(right.losses[-1] / left.losses[-1]) == 3


def test_start_and_rate_both_decide(lesson):
    runs = {n: lesson.which_dip(n / 100, 1.8)["basic"] for n in range(1, 26)}
    assert [n for n, run in runs.items() if abs(run.end + 1.06) < 0.01] == list(range(11, 21))
    assert runs[21].end == pytest.approx(0.93, abs=0.01)
    assert all(runs[n].stopped == "diverged" for n in range(22, 26))
    assert "limit" not in gd.explain(runs[22]).headline
    assert (
        lesson.which_dip(0.05, 0.12)["basic"].end
        < 0
        < lesson.which_dip(0.05, 0.135)["basic"].end - 0.5
    )
    assert lesson.which_dip(0.02, 0)["basic"].end < 0


def test_the_pause_on_the_saddle(lesson):
    pauses = [np.argmax(lesson.over_the_pass(o).losses < 0.12) for o in (0.01, 1e-4, 1e-6)]
    assert np.diff(pauses) == pytest.approx([25, 25], abs=1)
    stuck = lesson.over_the_pass(0)
    assert stuck.losses[-1] == pytest.approx(0.25) and gd.explain(stuck).cause == "saddle"


def test_the_plateau_fools_the_gradient(lesson):
    assert (lesson.far_out.stopped, lesson.far_out.steps) == ("precision", 1)


def test_the_basins_change_with_the_rate(lesson):
    assert gd.check_gradient(lesson.wells, [0.7, -2])
    assert np.allclose(lesson.wells.losses(lesson.wells.minima), 0)
    unsettled, *territories = np.bincount(1 + lesson.basins(0.01).ravel())
    assert unsettled <= 2 and len(territories) == 4 and min(territories) > 900
    assert lesson.basins(0.01)[0, 50] != lesson.basins(0.014)[0, 50] >= 0
    for number, rate in [(2, 0.015), (3, 0.019)]:
        assert np.mean(lesson.basins(rate - 0.001) == number) > 0.2
        assert np.mean(lesson.basins(rate) == number) < 0.001
        limit = 2 / gd.curvatures(lesson.wells, lesson.wells.minima[number])[1]
        assert rate - 0.001 < limit < rate


def test_restarts_and_noise(lesson):
    assert round(1 / lesson.found.mean()) == 7
    assert (
        lesson.restart(4, 0)["lowest loss found"] > 1 > lesson.restart(12, 0)["lowest loss found"]
    )
    assert gd.explain(lesson.shaken(12, 0)).cause == "converged"
    assert lesson.wins[0] == lesson.wins[2] == 0
    assert 40 <= max(lesson.wins.values()) < 50 and lesson.wins[12] < 20
    assert 0.86**31 < 0.01 < 0.86**30


def test_the_typical_flipper(lesson):
    assert gd.check_gradient(lesson.typical, 200)
    assert [round(run.end) for run in lesson.guesses.values()] == [192, 214]
    assert round(lesson.flippers.mean()) == 201
    gentoo = gd.data.penguins().y == "Gentoo"
    assert lesson.flippers[~gentoo].mean() < 201 < lesson.flippers[gentoo].mean()


@pytest.mark.parametrize("kind", [list, tuple])
def test_a_ring_may_be_made_of_plain_sequences(kind):
    exercise = gd.exercise("kind_of_flat")
    assert exercise.check(lambda loss, w: exercise.answer(lambda p: loss(kind(p)), w)).passed


def test_no_basin_is_left_at_the_largest_rates(lesson):
    assert (
        np.all(lesson.basins(0.025) == -1)
        and np.sum(lesson.basins(0.023) == 1) > np.sum(lesson.basins(0.022) == 1) + 300
    )
