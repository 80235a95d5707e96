"""Lesson 03: answers as students write them, and the claims of its prose."""

import math

import numpy as np
import pytest

import gdcourse as gd


def until(absolute=True):
    def loop(f, w, rate, precision, stop_on, most):
        path, done = [w], False
        while not done and len(path) <= most:
            step = rate * f.gradient(path[-1])
            path.append(path[-1] - step)
            drop = f.loss(path[-2]) - f.loss(path[-1])
            sizes = {"step": step, "gradient": f.gradient(path[-1])}
            sizes = {name: np.sqrt(np.sum(value**2)) for name, value in sizes.items()}
            done = (sizes | {"loss": abs(drop) if absolute else drop})[stop_on] <= precision
        return path

    return loop


def by_counting(losses, patience):
    waited = 0
    for t in range(1, len(losses)):
        waited = 0 if losses[t] < min(losses[:t]) else waited + 1
        if waited == patience:
            break
    return t


RIGHT = {
    "step_length": [math.dist, lambda a, b: np.linalg.norm(a - b)],
    "path_until": [until(), lambda f, w, a, p, s, n: gd.descend(f, w, gd.basic, a, n, p, s).path],
    "patient_stop": [by_counting],
}
WRONG = {
    "step_length": [(lambda a, b: (a - b) @ (a - b), "square"), (lambda a, b: b - a, "one number")],
    "path_until": [(until(absolute=False), "absolute value")],
    "patient_stop": [(lambda losses, p: by_counting(losses, p + 1), "one step too long")],
}


def test_the_exercise_and_the_driver_stop_together(lesson):
    for test in lesson.tests:
        path = lesson.my_loop(lesson.parabola, 2.0, 0.1, 1e-5, test, 1000)
        assert np.array_equal(path, lesson.stop_by(test).path)


def test_the_loss_stops_first_and_400_times_further_off(lesson):
    runs = [lesson.stop_by(test) for test in lesson.tests]
    assert runs[0].steps < runs[1].steps < runs[2].steps
    assert round(runs[0].end / 1e-5, -2) == 400


def test_every_digit_costs_the_same(lesson):
    assert set(np.diff(lesson.costs["rate 0.1"][1])) == {10, 11}
    assert round(math.log(0.1) / math.log(0.8), 1) == 10.3


def test_which_tests_can_be_fooled(lesson):
    def fooled(rate, test):
        run = lesson.fool_it(rate, 0.001, test)
        return run.stopped == "precision" and abs(run.end) > 1

    assert gd.explain(lesson.fool_it(0.3, 0.001, "loss")).cause == "converged"
    assert "larger rate" in str(gd.explain(lesson.stop_by("step", 1e-7)))
    assert "smaller rate" in str(gd.explain(lesson.stop_by("loss", 1)))
    assert [fooled(1e-5, test) for test in lesson.tests] == [True, True, False]
    assert [fooled(1, test) for test in lesson.tests] == [True, False, False]
    rates = lesson.fool_it.controls["learning_rate"].options
    assert not any(fooled(rate, "gradient") for _, rate in rates)


def test_no_precision_stops_all_the_noisy_walks_well(lesson):
    results = [lesson.noisy_stops(p) for _, p in lesson.noisy_stops.controls["precision"].options]
    assert all(r["worst miss (g)"] > 500 for r in results if r["stopped by the test"] == 8)
    assert results[0]["stopped by the test"] < 4


def test_units_and_the_floor(lesson):
    assert [row[1:] for row in lesson.rows] == [[1, 52], [58, 52], [120, 52]]
    floor = lesson.stop_by("loss", precision=1e-300, f=lesson.raised)
    assert floor.stopped == "precision" and floor.end == pytest.approx(1e-8, rel=0.9)


def test_no_precision_brings_all_eight_within_100_grams(lesson):
    for precision in np.geomspace(0.01, 30, 60):
        assert lesson.noisy_stops(precision)["worst miss (g)"] > 100
