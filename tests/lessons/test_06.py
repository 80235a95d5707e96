"""Lesson 06: answers as students write them, and the claims of its prose."""

import random

import numpy as np
import pytest

import gdcourse as gd


def gradient_by_loop(w, X, y):
    return [np.mean((X.dot(w) - y) * X[:, j]) for j in range(len(w))]


def gradient_shaped_like_w(w, X, y):
    slopes = np.zeros_like(w)
    slopes[:] = gradient_by_loop(w, X, y)
    return slopes


def split_by_mask(X, y, n_held, seed):
    held = np.zeros(len(y), dtype=bool)
    held[np.random.default_rng(seed).choice(len(y), n_held, replace=False)] = True
    return [X[~held], X[held], y[~held], y[held]]


def split_after(shuffle):
    def split(X, y, n_held, seed):
        X, y = shuffle(X, y, seed)
        return X[:-n_held], X[-n_held:], y[:-n_held], y[-n_held:]

    return split


def one_order(X, y, seed):
    order = random.Random(seed).sample(range(len(y)), len(y))
    return X[order], y[order]


def two_orders(X, y, seed):
    rng = np.random.default_rng(seed)
    return rng.permutation(X), rng.permutation(y)


def with_replacement(X, y, seed):
    order = np.random.default_rng(seed).integers(len(y), size=len(y))
    return X[order], y[order]


def by_python(X, y, seed):
    random.Random(seed).shuffle(X)
    random.Random(seed).shuffle(y)
    return X, y


def in_place(X, y, seed):
    np.random.default_rng(seed).shuffle(X)
    np.random.default_rng(seed).shuffle(y)
    return X, y


def left_out_residuals(X, y):
    fits = [np.linalg.lstsq(np.delete(X, i, 0), np.delete(y, i))[0] for i in range(len(y))]
    return np.sum(X * fits, axis=1) - y


def rms(values):
    return np.mean(values**2) ** 0.5


RIGHT = {
    "linear_predictions": [
        lambda w, F: w[0] + F @ w[1:],
        lambda w, F: [np.dot([1, *row], w) for row in F],
    ],
    "squared_loss": [lambda w, X, y: np.linalg.norm(y - X.dot(w)) ** 2 / (2 * len(X))],
    "squared_gradient": [gradient_by_loop, lambda w, X, y: (X @ w - y) @ X / X.shape[0]],
    "typical_miss": [
        lambda w, X, y: rms(X @ w - y.flatten()),
        lambda w, X, y: rms((X @ w).reshape(y.shape) - y),
    ],
    "normal_equations": [
        lambda X, y: np.linalg.inv(X.T @ X) @ X.T @ y,
        gd.losses.least_squares,
    ],
    "split_rows": [
        split_by_mask,
        split_after(one_order),
        lambda X, y, n_held, seed: gd.data.split(X, y, n_held / len(y), seed),
    ],
    "leave_one_out_miss": [lambda X, y: rms(left_out_residuals(X, y))],
}
WRONG = {
    "linear_predictions": [
        (lambda w, F: F @ w[:-1] + w[-1], "last column"),
        (lambda w, F: F @ w[1:], "intercept w[0] is missing"),
        (lambda w, F: (w[0] + F @ w[1:]).reshape(-1, 1), "(n, 1)"),
    ],
    "squared_loss": [
        (lambda w, X, y: 0.5 * sum((X @ w - y) ** 2), "a sum where a mean"),
        (lambda w, X, y: rms(X @ w - y) ** 2, "half of it"),
        (lambda w, X, y: rms(X @ w.reshape(-1, 1) - y) ** 2 / 2, "(n, n)"),
        (lambda w, X, y: sum((X @ w - y) ** 2) / 2 / X.shape[1], "wrong count"),
    ],
    "squared_gradient": [
        (lambda w, X, y: (X @ w - y) @ X, "a sum where a mean"),
        (lambda w, X, y: (y - X @ w) @ X / len(X), "signs are reversed"),
        (lambda w, X, y: X.T @ (X @ w - y.reshape(-1, 1)) / len(X), "(n, n)"),
        (lambda w, X, y: (X.T @ (X @ w - y)).mean(), "into one number"),
        (gradient_shaped_like_w, "integers"),
    ],
    "typical_miss": [
        (lambda w, X, y: rms(X @ w - y), "in the trap when it is a column"),
        (lambda w, X, y: rms(X @ w.reshape(-1, 1) - y), "in the trap when it is flat"),
        (lambda w, X, y: np.abs(X @ w - y.flatten()).mean(), "take the root last"),
    ],
    "normal_equations": [(lambda X, y: X.T.dot(y) / X.T.dot(X), "entry by entry")],
    "split_rows": [
        (split_after(lambda X, y, seed: (X, y)), "whatever the seed"),
        (split_after(lambda X, y, seed: one_order(X, y, None)), "same seed gives different"),
        (split_after(two_orders), "lost their own targets"),
        (split_after(with_replacement), "appear twice"),
        (split_after(by_python), "`random.shuffle` on a 2-D array"),
        (split_after(in_place), "changes its input"),
        (lambda X, y, n_held, seed: split_by_mask(X, y, len(y) - n_held, seed), "wrong sizes"),
    ],
    "leave_one_out_miss": [
        (lambda X, y: rms(X @ np.linalg.pinv(X) @ y - y), "on the training rows"),
        (lambda X, y: abs(left_out_residuals(X, y)).mean(), "sizes of the misses"),
    ],
}


def test_the_receipts(lesson):
    X, y, w = lesson.receipts, lesson.paid, lesson.prices
    assert list(X @ w - y) == list(np.diag(X @ w - lesson.paid_column)) == [-3, 2, 1, -2]
    assert list(lesson.my_gradient(w, X, y)) == [-0.5, 1, -1.75]
    assert gd.losses.least_squares(X, y) == pytest.approx([1, 2, 3])


def test_the_lesson_and_the_package_agree(lesson):
    (X, y), w = lesson.bills.data, np.array([1, -2, 0.5])
    packaged = gd.losses.squared(X, y)
    assert lesson.bills.loss(w) == pytest.approx(packaged.loss(w))
    assert lesson.bills.gradient(w) == pytest.approx(packaged.gradient(w))
    assert gd.exercise("linear_predictions").answer(w, X[:, 1:]) == pytest.approx(X @ w)
    exact = gd.exercise("normal_equations").answer(X, y)
    assert exact == pytest.approx(gd.losses.least_squares(X, y))
    for ours, theirs in zip(lesson.my_split(X, y, 86, 3), gd.data.split(X, y, seed=3)):
        assert np.array_equal(ours, theirs)


def test_the_plane(lesson):
    rates = [rate for _, rate in lesson.plane.controls["learning_rate"].options]
    working = [rate for rate in rates if lesson.plane(rate)["final loss"] < 0.1705]
    assert (min(working), max(working)) == (0.9, 1.8)
    assert lesson.plane(1.9)["final loss"] < 0.1705
    assert lesson.plane(2)["descent"].path[::2, 0] == pytest.approx(3)
    assert gd.explain(lesson.plane(2)["descent"]).cause == "bouncing"
    for rate in (1.5, 1.8):  # the early zigzag has died away
        assert gd.explain(lesson.plane(rate)["descent"]).cause == "still descending"
    assert lesson.plane(2.2)["descent"].stopped == "diverged"
    best = gd.losses.least_squares(*lesson.bills.data)
    path = lesson.plane(0.2)["descent"].path
    intercept, depth, length = abs((path[20] - best) / (path[0] - best))
    assert intercept < length < depth and round(best[1], 1) == -1.4
    assert np.mean(abs(lesson.lengths[:, 0]) < 0.3) > 0.8


def test_a_column_settles_quietly_on_the_mean(lesson):
    run = lesson.fits["y a column"]
    assert run.end == pytest.approx([lesson.mass.mean(), 0], abs=1e-4)
    assert gd.explain(run).cause == "converged" and gd.check_gradient(run.f, [3, 1])


def test_what_each_feature_adds(lesson):
    depth, _, flipper = names = lesson.names
    alone = [lesson.clues([name])["typical miss (kg)"] for name in names]
    assert min(alone) == alone[2] == 0.393 and lesson.clues(names)["typical miss (kg)"] == 0.391
    assert round(lesson.clues([depth])["weights"][depth], 2) == -1.92
    assert round(lesson.clues([depth, flipper])["weights"][depth], 2) == 0.23
    gentoo = lesson.penguins.y == "Gentoo"
    assert lesson.lengths[gentoo, 0].mean() < -0.2 and lesson.mass[gentoo].mean() > 5
    assert np.sum(lesson.penguins.y[1:] != lesson.penguins.y[:-1]) == 2  # sorted by species


def test_ten_times_the_features_is_a_hundred_times_the_work():
    few, many = (1e6 * d**2 + d**3 / 3 for d in (100, 1000))
    assert round(many / few) == 100


def test_junk_helps_in_training_and_hurts_when_held_out(lesson):
    for seed in range(5):
        marks = [lesson.exam(junk, seed) for junk in range(31)]
        training = [mark["training miss (kg)"] for mark in marks]
        held = [mark["held-out miss (kg)"] for mark in marks]
        assert len(marks[0]["training"][0]) == 40 and held[0] - training[0] < 0.15
        assert training == sorted(training, reverse=True) and training[-1] < training[0] / 2
        assert 1.8 < held[-1] / held[0] < 2.5 and held[-1] > lesson.mass.std()


def test_the_honest_answer_and_its_noise(lesson):
    blind, descent, formula = lesson.rows
    assert descent[1:] == pytest.approx(formula[1:], abs=1e-3) and len(lesson.y_train) == 256
    assert round(descent[2], 1) == 0.4 and round(blind[2], 1) == 0.8 and descent[2] < descent[1]
    assert np.std(lesson.marks) > 0.02


def test_millimetres_explode(lesson):
    f = gd.losses.squared(gd.losses.with_ones(lesson.millimetres), lesson.mass)
    assert gd.descend(f, np.zeros(4), learning_rate=0.5).losses[7] > 1e50
