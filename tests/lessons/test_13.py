"""Lesson 13: answers as students write them, and the claims of its prose."""

import math
from functools import partial

import numpy as np
import pytest

import gdcourse as gd


def outside(s, eps):
    return s**0.5 + eps


def inside(s, eps):
    return (eps + s) ** 0.5


def summing(term=np.square, scale=outside):
    def rule(w, steps, epsilon=1e-8):
        history = []
        for f, lr in steps:
            history.append(f.gradient(w))
            w -= lr / scale(sum(map(term, history)), epsilon) * history[-1]
            yield w

    return rule


def fading(update, scale=outside):
    def rule(w, steps, rho=0.9, epsilon=1e-7):
        cache = np.zeros_like(w)
        for f, lr in steps:
            dw = f.gradient(w)
            cache = update(cache, dw * dw, rho)
            w += -lr * dw / scale(cache, epsilon)
            yield w

    return rule


def average(s, square, rho):
    return s + (1 - rho) * (square - s)


RIGHT = {
    "adagrad": [summing(), summing(scale=inside)],
    "rmsprop": [fading(average), fading(average, inside)],
    "shared_adagrad": [summing(lambda g: g @ g), summing(lambda g: np.linalg.norm(g) ** 2, inside)],
}
WRONG = {
    "adagrad": [
        (summing(scale=lambda s, eps: s + eps), "root is missing"),
        (summing(np.abs, inside), "not squared"),
        (summing(lambda g: g), "not squared"),
        (summing(lambda g: np.dot(g, g), inside), "one number for all"),
        (summing(scale=lambda s, eps: s**0.5), "ε is missing"),
    ],
    "rmsprop": [
        (fading(lambda s, square, rho: s + square), "This is Adagrad"),
        (fading(lambda s, square, rho: rho * s + square, inside), "goes in whole"),
        (fading(lambda s, square, rho: average(s, square, 1 - rho)), "swapped"),
        (fading(lambda s, square, rho: average(0, square, rho), inside), "reset inside"),
    ],
    "shared_adagrad": [(gd.adagrad, "ordinary Adagrad"), (summing(np.linalg.norm), "its square")],
}


def test_eps_inside_the_root_gets_a_note():
    for name in ("adagrad", "rmsprop"):
        plain, variant = (gd.exercise(name).check(rule).message for rule in RIGHT[name])
        assert "variant" not in plain and "inside the root" in variant


def test_the_lessons_rules_are_the_packaged_ones(lesson):
    for ours, packaged in [(lesson.adagrad, gd.adagrad), (lesson.rmsprop, gd.rmsprop)]:
        assert np.array_equal(*(lesson.digits.run(r, 0.02).path for r in (ours, packaged)))


def test_by_hand():
    steps = [(gd.Objective(sum, lambda w, g=g: [g, 100 * g]), 0.5) for g in (3, 4)]
    assert np.allclose(list(gd.adagrad(np.zeros(2), steps)), [[-0.5, -0.5], [-0.9, -0.9]])


def test_on_an_even_slope():
    walk = partial(gd.descend, gd.Objective(lambda w: -3 * w, lambda w: -3), 0, learning_rate=1)
    path = walk(gd.adagrad, max_steps=10_000).path
    assert path[10_000] / path[100] == pytest.approx(10, rel=0.1)
    assert np.diff(walk(gd.rmsprop, max_steps=1000).path)[-1] == pytest.approx(1, rel=1e-3)


def test_adagrad_in_the_valley(lesson):
    results = {
        a: lesson.own_rates(a) for _, a in lesson.own_rates.controls["learning_rate"].options
    }
    assert [results[rate]["cost"] for rate in (0.2, 1, 2)] == [math.inf, 19, 6]
    for rate, result in results.items():
        run = result["Adagrad"]
        assert run.path[1] - run.path[0] == pytest.approx([rate, -rate])
        assert run.losses[-1] < run.losses[0]
        assert lesson.along(run)[0] / lesson.across(run)[0] == pytest.approx(18.75)


def test_rmsprop_hovers_at_the_limit_until_the_rate_decays(lesson):
    def run(rate=0.1, beta=0.9, decay=False):
        return lesson.forgetting(rate, beta, decay)["RMSProp"]

    assert run().losses.min() < 1e-10
    assert lesson.across(run())[-1] == pytest.approx(0.04, rel=0.02)
    assert abs(np.diff(run().path[-2:], axis=0)) == pytest.approx(0.1, rel=0.1)
    assert gd.exercise("hover_height").check(4 * run().losses[-20:].mean())  # twice the rate
    assert 0.01 < run(0.05).losses[-20:].mean() < 0.02
    assert gd.explain(run(0.02)).cause == "still descending"
    assert run(beta=0.99).losses[-1] < 1e-10
    assert run(decay=True).losses[-20:].max() < 1e-4


def test_turning_the_valley(lesson):
    costs = [[cost for _, cost in lesson.turning(angle)["costs"].rows] for angle in (0, 45, 90)]
    assert costs == [["45", "19", "18"], ["45", "183", "130"], ["45", "19", "18"]]
    shared = gd.exercise("shared_adagrad").answer
    straight, turned = (
        gd.descend(f, f.start, shared, 1) for f in (lesson.valley, gd.landscapes.turned_valley)
    )
    assert np.allclose(straight.losses, turned.losses)


def test_rare_pixels_lag_or_overshoot(lesson):
    assert (
        lesson.first_gradient[lesson.rare].mean() < lesson.first_gradient[lesson.common].mean() / 50
    )
    basic, *adaptive = (runs[0] for runs in lesson.entries.values())
    assert (
        lesson.growth(basic, lesson.rare)[-1] < 0.7 < 0.9 < lesson.growth(basic, lesson.common)[-1]
    )
    assert all(lesson.growth(run, lesson.rare).max() > 4 for run in adaptive)


def test_the_digits_scaled_and_not(lesson):
    costs = {row[0]: int(row[2]) for row in lesson.digits.results(lesson.entries).rows}
    assert costs["basic"] == costs["Adagrad"] < costs["RMSProp"]
    gaps = lesson.gaps
    assert gaps["basic"] > gaps["Nesterov"] > 2 * max(gaps["Adagrad"], gaps["RMSProp"])
    assert gd.check_gradient(lesson.stretched, np.full(65, 0.01))
