"""Lesson 01: answers as students write them, and the claims of its prose."""

import itertools

import numpy as np
import pytest

import gdcourse as gd


def printing_step(guess, sample, rate):
    print(guess - rate * (guess - sample))


def guesses_without_start(start, samples, rate):
    path = []
    for sample in samples:
        start += rate * (sample - start)
        path.append(start)
    return path


def guesses_using_up_samples(start, samples, rate):
    path = [start]
    while samples:
        path.append(path[-1] + rate * (samples.pop(0) - path[-1]))
    return path


RIGHT = {
    "sgd_step": [lambda g, s, a: (1 - a) * g + a * s, lambda g, s, a: np.float64(g + (s - g) * a)],
    "all_guesses": [
        lambda start, samples, a: itertools.accumulate(
            samples, lambda g, s: g + a * (s - g), initial=start
        )
    ],
    "sample_weights": [lambda n, a: [a * (1 - a) ** (n - 1 - i) for i in range(n)]],
}
WRONG = {
    "sgd_step": [
        (lambda g, s, a: g - a * (s - g), "moves away from the sample"),
        (lambda g, s, a: s, "all the way"),
        (lambda g, s, a: a * (s - g), "the step alone"),
        (printing_step, "prints but returns None"),
        (lambda g, s, a: g + a * s, "not a mistake that the checker knows"),
    ],
    "all_guesses": [
        (guesses_without_start, "begin with the start"),
        (guesses_using_up_samples, "changes its input `samples`"),
    ],
    "sample_weights": [(lambda n, a: [a * (1 - a) ** i for i in range(n)], "in reverse")],
}


def test_by_hand_and_the_driver_takes_the_same_steps(lesson):
    assert lesson.my_loop(0, [3, 2, 1, 3], 0.5) == [0, 1.5, 1.75, 1.375, 2.1875]
    samples = lesson.run.path[:-1] + np.diff(lesson.run.path) / 0.05
    assert set(samples.round(9)) == {1, 2, 3}
    assert np.allclose(lesson.my_loop(0, samples.round(), 0.05), lesson.run.path)


def test_single_gradients_average_to_the_full_one(lesson):
    for guess in (0, 2, 3.5):
        slopes = lesson.three_opinions(guess)["slopes"]
        assert slopes["average"] == pytest.approx(guess - 2)


def test_only_the_walks_without_an_outlier_merge(lesson):
    spreads = [np.ptp([run.end for run in runs]) for runs in lesson.walks.values()]
    assert spreads[0] < 0.5 and spreads[2] > 15


def test_the_goal_can_be_met_at_30_and_not_at_300(lesson):
    def working(outlier):
        rates = [rate for _, rate in lesson.settle.controls["learning_rate"].options]
        return [a for a in rates if lesson.settle(a, outlier)["last step outside"] < 300]

    assert (min(working(30)), max(working(30))) == (0.0045, 0.011)
    assert working(300) == []


def test_what_an_outlier_costs(lesson):
    plain, mild, wild = (steps.min() for steps in lesson.costs.values())
    assert plain == 1 and 80 < mild < 100 and 9000 < wild < 10_000
    assert min(lesson.firsts, key=lesson.firsts.get) == "outlier 300"


def test_the_noise_floor(lesson):
    for steps in (600, 6000):
        ends = lesson.final_guesses(0.01, steps)
        assert (round(ends.mean()), round(ends.std())) == (78, 9)
    assert lesson.final_guesses(0.001, 600).mean() < 78 / 2
    assert round(lesson.sigma) == 128
    for _, predicted, measured in lesson.rows:
        assert measured == pytest.approx(predicted, rel=0.06)


def test_a_hundred_penguins_are_enough(lesson):
    assert len(lesson.masses) == 342
    assert np.abs(lesson.weighing.path[100:] / lesson.masses.mean() - 1).max() < 0.09
    assert gd.explain(lesson.weighing).cause == "noise floor"


def test_a_late_run_is_not_blamed_on_noise(lesson):
    causes = [gd.explain(lesson.settle(rate, 30)["SGD"]).cause for rate in (0.004, 0.02)]
    assert causes == ["still descending", "noise floor"]
