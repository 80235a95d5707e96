"""Lesson 07: answers as students write them, and the claims of its prose."""

import numpy as np
import pytest
from runner import positions

import gdcourse as gd


def z(X, like, **options):
    return (X - np.mean(like, **options)) / np.std(like, **options)


def standardize_by_columns(train, held):
    train, held = train.copy(), held.copy()
    for j in range(train.shape[1]):
        held[:, j] = z(held[:, j], train[:, j])
        train[:, j] = z(train[:, j], train[:, j])
    return train, held


def standardize_train_first(train, held):
    train = z(train, train, axis=0)
    return train, z(held, train, axis=0)


def units_by_loop(w, mean, deviation):
    raw = [w[0]]
    for weight, mu, sigma in zip(w[1:], mean, deviation):
        raw[0] -= weight * mu / sigma
        raw.append(weight / sigma)
    return raw


def units_in_place(w, mean, deviation):
    w = np.asarray(w, dtype=float)
    w[:] = units_by_loop(w, mean, deviation)
    return w


def whiten_by_svd(F):
    return np.linalg.svd(F - F.mean(axis=0), full_matrices=False)[0] * len(F) ** 0.5


def whiten_by_cholesky(F):
    root = np.linalg.cholesky(np.cov(F.T, bias=True))
    return np.linalg.solve(root, (F - F.mean(axis=0)).T).T


def turn_only(F):
    return (F - F.mean(axis=0)) @ np.linalg.eigh(np.cov(F.T))[1]


RIGHT = {
    "standardize_both": [
        gd.data.standardize,
        lambda a, b: standardize_by_columns(a.astype(float), b.astype(float)),
        lambda a, b: [(X - a.mean(0)) / a.std(0, ddof=1) for X in (a, b)],
    ],
    "original_units": [units_by_loop],
    "rate_from_data": [lambda X: len(X) / np.linalg.norm(X, 2) ** 2],
    "whiten_features": [whiten_by_svd, whiten_by_cholesky],
}
WRONG = {
    "standardize_both": [
        (lambda a, b: (z(a, a, axis=0), z(b, b, axis=0)), "their own statistics"),
        (lambda a, b: [z(X, np.concatenate([a, b]), axis=0) for X in (a, b)], "leaked"),
        (lambda a, b: (z(a, a), z(b, a)), "the whole table"),
        (lambda a, b: [z(X, X, axis=1, keepdims=True) for X in (a, b)], "each row"),
        (standardize_train_first, "after scaling them"),
        (standardize_by_columns, "integers"),
    ],
    "original_units": [
        (lambda w, mu, sigma: [w[0], *w[1:] / sigma], "the average row"),
        (lambda w, mu, sigma: [w[0] - sum(w[1:] * mu), *w[1:] / sigma], "the old ones"),
        (lambda w, mu, sigma: units_by_loop(w, mu, 1 / sigma), "multiply by the deviation"),
        (units_in_place, "changes its input `w`"),
    ],
    "rate_from_data": [
        (lambda X: 1 / np.linalg.eigh(X.T @ X)[0][-1], "yours is a sum"),
        (lambda X: 1 / np.linalg.eigvalsh(X.T @ X / len(X))[0], "gentlest"),
        (lambda X: 1 / max(np.mean(X**2, axis=0)), "slanting direction"),
    ],
    "whiten_features": [
        (gd.data.standardize, "still move together"),
        (turn_only, "deviations are not 1"),
        (lambda F: whiten_by_svd(F) + 1, "Centre the features"),
        (lambda F: whiten_by_svd(F**3), "not linear mixtures"),
    ],
}


def rates_of(figure):
    return [rate for _, rate in figure.controls["learning_rate"].options]


def line_through(x):
    return gd.losses.squared(gd.losses.with_ones(x), 2 + 3 * np.sign(x))


def test_no_rate_works_on_the_raw_cars(lesson):
    assert len(lesson.cars.y) == 392 and len(lesson.y) == 294
    for rate in rates_of(lesson.raw_cars):
        shown = lesson.raw_cars(rate)
        run = shown["descent"]
        assert (run.stopped == "diverged") == (rate > 2e-7)
        if rate <= 2e-7:
            assert run.losses[-1] > 80 > lesson.marks["always guessing the mean"]
            assert run.end[4] > 0 and np.corrcoef(*shown["predicted"])[0, 1] > 0.9


def test_the_two_points_by_hand():
    assert gd.descend(line_through([-1, 1]), [0, 0], learning_rate=1).path[1] == pytest.approx(
        [2, 3]
    )
    f = line_through([-10, 10])
    assert gd.curvatures(f, [0, 0]) == pytest.approx((1, 100))
    path = gd.descend(f, [0, 0], learning_rate=0.01, max_steps=300).path
    assert path[1, 1] == pytest.approx(0.3) and np.argmax(2 - path[:, 0] < 0.2) == 230
    gentlest, steepest = gd.curvatures(line_through([-4, -2, 2, 4]), [0, 0])
    assert steepest / gentlest == pytest.approx(gd.exercise("condition_by_hand").answer)


def test_the_bowl_is_round_at_the_mean_and_the_deviation(lesson):
    assert round(lesson.some_pounds.mean(), -2) == 3000 and round(lesson.some_pounds.std()) == 825
    for unit in (800, 850):
        shown = lesson.stretch(3000, unit)
        gaps = np.linalg.norm(shown["descent"].path - shown["best"], axis=1)
        assert shown["κ"] < 1.2 and gaps[1] < 0.1 * gaps[0]
    assert min(lesson.stretch(zero, 500)["κ"] for zero in range(0, 4001, 100)) > 2
    assert min(lesson.stretch(1500, unit)["κ"] for unit in range(500, 2501, 50)) > 2


def test_the_minimum_stays_in_view(lesson):
    for zero in positions(lesson.stretch.controls["zero"]):
        for unit in positions(lesson.stretch.controls["unit"]):
            for value, name in zip(lesson.stretch(zero, unit)["best"], ("xlim", "ylim")):
                low, high = lesson.b_and_m[name]
                assert low < value < high


def test_many_rates_work_on_the_standardised_cars(lesson):
    assert np.allclose(lesson.X_mine, lesson.X)
    verdicts = [gd.explain(lesson.scaled_cars(rate)["descent"]).cause for rate in (0.45, 0.47)]
    assert verdicts == ["still descending", "zigzagging"]
    ends = {a: lesson.scaled_cars(a)["descent"].losses[-1] for a in rates_of(lesson.scaled_cars)}
    working = [rate for rate, loss in ends.items() if loss < 5.89]
    assert (min(working), max(working)) == (0.22, 0.45)
    assert ends[0.02] < lesson.marks["always guessing the mean"]
    assert np.corrcoef(*lesson.scaled_cars(0.02)["predicted"])[0, 1] < -0.8
    assert round(2 / lesson.curvature[-1], 2) == 0.47


def test_both_halves_are_needed(lesson):
    raw, centred, divided, both = (
        np.linalg.cond(gd.losses.with_ones(features)) ** 2 for features in lesson.versions.values()
    )
    assert round(raw / 1e9) == 7 and round(2.3 * raw / 1e9) == 16
    assert min(centred, divided) > 2e5 and round(both) == 113
    assert np.corrcoef(lesson.train[:, :4].T).min() > 0.8


def test_the_target_does_not_change_the_curvature(lesson):
    larger = gd.losses.squared(lesson.X, 10 * lesson.y)
    assert gd.curvatures(larger, np.zeros(7))[1] == pytest.approx(lesson.curvature[-1])


def test_the_coefficients(lesson):
    raw = lesson.my_units(lesson.fit.end, lesson.mean, lesson.deviation)
    assert raw == pytest.approx(lesson.exact, rel=1e-4)
    assert (round(100 * raw[4], 2), round(raw[6], 1)) == (-0.67, 0.7)
    assert round(lesson.fit.end[0]) == 23 and 850 < lesson.fit.steps < 900
    assert list(np.argsort(abs(lesson.fit.end[1:]))[-2:]) == [5, 3]


def test_seven_parabolas(lesson):
    run, c = lesson.seven_parabolas(0.1)["descent"], lesson.curvature
    errors = (run.path - lesson.bottom) @ lesson.axes
    assert errors[10] == pytest.approx(errors[0] * (1 - 0.1 * c) ** 10)
    longest = {a / 200: lesson.seven_parabolas(a / 200)["longest bar"] for a in range(4, 101)}
    assert min(longest, key=longest.get) == 0.465 == pytest.approx(2 / (c[0] + c[-1]), abs=0.002)
    assert round(longest[0.465], 3) == round((c[-1] - c[0]) / (c[-1] + c[0]), 3) == 0.982


def test_whitening_needs_one_step(lesson):
    assert lesson.one_step.losses[-1] == pytest.approx(lesson.lowest)
