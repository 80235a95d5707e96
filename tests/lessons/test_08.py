"""Lesson 08: answers as students write them, and the claims of its prose."""

import itertools
import math
import random

import numpy as np
import pytest

import gdcourse as gd


def cut(X, y, size):
    return [(X[i : i + size], y[i : i + size]) for i in range(0, len(y), size)]


def joined_then_shuffled(X, y, size, rng):
    table = np.column_stack([X, y])
    rng.shuffle(table)
    return cut(table[:, :-1], table[:, -1], size)


def shuffled_list_of_pairs(X, y, size, rng):
    pairs = list(zip(X, y))
    random.Random(int(rng.integers(1000))).shuffle(pairs)
    return cut([row for row, _ in pairs], [target for _, target in pairs], size)


def even_shares(X, y, size, rng):
    parts = np.array_split(rng.permutation(len(X)), math.ceil(len(X) / size))
    return ((X[part], y[part]) for part in parts)


def pythons_shuffle_on_an_array(X, y, size, rng):
    table = np.column_stack([X, y])
    random.Random(1).shuffle(table)
    return cut(table[:, :-1], table[:, -1], size)


def pythons_shuffle_on_each(X, y, size, rng):
    random.Random(1).shuffle(X)
    random.Random(2).shuffle(y)
    return cut(X, y, size)


def shuffled_in_place(X, y, size, rng):
    order = rng.permutation(len(y))
    X[:], y[:] = X[order], y[order]
    return cut(X, y, size)


def column_of_targets(X, y, size, rng):
    table = rng.permutation(np.column_stack([X, y]))
    return cut(table[:, :-1], table[:, -1:], size)


def drawn_afresh(X, y, size, rng):
    draws = [rng.choice(len(y), size, replace=False) for _ in range(len(y) // size)]
    return [(X[rows], y[rows]) for rows in draws]


def whole_batches_only(X, y, size, rng):
    order = rng.permutation(len(y))
    return cut(X[order], y[order], size)[: len(y) // size]


def batches_shuffled(X, y, size, rng):
    batches = cut(X, y, size)
    rng.shuffle(batches)
    return batches


def split_into_size_parts(X, y, size, rng):
    return [(X[rows], y[rows]) for rows in np.array_split(rng.permutation(len(y)), size)]


def trainer(gradient):
    def train(w, new_epoch, rate, epochs):
        path = [w]
        for X, y in itertools.chain(*[new_epoch() for _ in range(epochs)]):
            path.append(path[-1] - rate * gradient(path[-1], X, y))
        return np.array(path)

    return train


def training_in_place(start, new_epoch, rate, epochs):
    w = start.copy()
    path = [w]
    for _ in range(epochs):
        for X, y in new_epoch():
            w -= rate * X.T @ (X @ w - y) / len(y)
            path.append(w)
    return path


def dealt_once(start, new_epoch, rate, epochs):
    path = [start]
    for X, y in new_epoch() * epochs:
        path.append(path[-1] - rate * mean_gradient(path[-1], X, y))
    return path


def mean_gradient(w, X, y):
    return np.mean([(row @ w - target) * row for row, target in zip(X, y)], axis=0)


RIGHT = {
    "epoch_batches": [joined_then_shuffled, shuffled_list_of_pairs, even_shares],
    "train_in_batches": [
        trainer(mean_gradient),
        trainer(lambda w, X, y: gd.losses.squared(X, y).gradient(w)),
    ],
    "accumulated_gradient": [
        lambda w, batches: np.average(
            [mean_gradient(w, *b) for b in batches], axis=0, weights=[len(y) for _, y in batches]
        )
    ],
}
WRONG = {
    "epoch_batches": [
        (pythons_shuffle_on_an_array, "`random.shuffle`"),
        (pythons_shuffle_on_each, "`random.shuffle`"),
        (lambda X, y, size, rng: cut(rng.permutation(X), rng.permutation(y), size), "apart"),
        (lambda X, y, size, rng: cut(rng.permutation(X), y, size), "apart"),
        (lambda X, y, size, rng: cut(X, y, size), "original order"),
        (lambda X, y, size, rng: even_shares(X, y, size, np.random.default_rng(42)), "same order"),
        (lambda X, y, size, rng: list(zip(*cut(X, y, size))), "each batch is a pair"),
        (lambda X, y, size, rng: [(rows, y) for rows, _ in cut(X, y, size)], "differ in length"),
        (lambda X, y, size, rng: print(cut(X, y, size)), "prints but returns None"),
        (shuffled_in_place, "changes its input"),
        (column_of_targets, "(n, 1)"),
        (drawn_afresh, "turn up twice"),
        (whole_batches_only, "are dropped"),
        (batches_shuffled, "stay in lumps"),
        (split_into_size_parts, "not the number of batches"),
    ],
    "train_in_batches": [
        (trainer(lambda w, X, y: (X @ w - y) @ X), "a sum over the batch"),
        (trainer(lambda w, X, y: (X @ w - y) @ X / X.shape[1]), "wrong count"),
        (trainer(lambda w, X, y: (y - X @ w) @ X / len(X)), "uphill"),
        (training_in_place, "one array many times"),
        (dealt_once, "afresh"),
    ],
    "accumulated_gradient": [
        (lambda w, bs: np.mean([mean_gradient(w, *b) for b in bs], axis=0), "short batch"),
        (lambda w, bs: sum(mean_gradient(w, *b) for b in bs), "That is a sum"),
    ],
}


def test_the_pairs_average_to_the_full_gradient():
    f = gd.losses.squared([[1], [2], [2], [4]], [3, 4, 1, 5])
    pairs = [f.batch(rows).gradient([1.0]) for rows in itertools.combinations(range(4), 2)]
    assert np.mean(pairs) == f.gradient([1.0]) == -2
    assert f.batch([0, 3]).gradient([1.0]) == gd.exercise("pair_gradient").answer


def test_four_times_the_rows_halves_the_noise(lesson):
    def error(size, w):
        return lesson.spoonfuls(size, w)["sizes"]["typical error"]

    far = np.array([3.0, 1.0])
    errors = np.array([error(size, far) for size in (1, 4, 16, 64, 256)])
    assert errors[:3] / errors[1:4] == pytest.approx(2, rel=0.12)
    assert 8 < errors[0] / errors[3] < 10 and errors[3] / errors[4] > 2.5
    assert np.mean(lesson.batch_gradients(far, 4) @ lesson.f.gradient(far) > 0) > 0.97
    assert np.allclose(lesson.f.gradient(lesson.best), 0) and error(4, lesson.best) > 2


def test_the_loop_is_the_drivers_and_the_models(lesson):
    driven = gd.descend(lesson.f, lesson.start, learning_rate=0.1, max_steps=65, batch_size=32)
    assert np.allclose(lesson.my_run(32, 0.1).path, driven.path) and driven.epochs[-1] == 5
    rng, X = np.random.default_rng(0), gd.losses.with_ones(lesson.X_train)
    path = lesson.my_training(
        np.zeros(7), lambda: lesson.my_batches(X, lesson.y_train, 14, rng), 0.02, 200
    )
    assert np.allclose(path[-1], lesson.found)


def test_the_winner_depends_on_the_clock(lesson):
    full, mini = lesson.race.values()
    assert np.allclose(mini.losses[:101], full.losses[:101], rtol=0.06)
    assert full.losses[-1] < mini.losses[-1]
    assert mini.epochs[-1] == 10 and full.losses[10] > mini.losses[-28:].max() + 3


def test_the_full_batch_has_about_its_best_rate(lesson):
    rates = np.arange(0.05, 1.1, 0.05)
    runs = [gd.descend(lesson.f, lesson.start, learning_rate=a, max_steps=5) for a in rates]
    assert min(runs, key=lambda run: run.losses[-1]).learning_rate == pytest.approx(0.85)
    assert round(2 / gd.curvatures(lesson.f, lesson.best)[1], 2) == 1.07


def test_the_goal_at_equal_work(lesson):
    def working(size):
        rates = [rate for _, rate in lesson.equal_work.controls["learning_rate"].options]
        gaps = {a: lesson.equal_work(size, a)["worst gap in the last epoch"] for a in rates}
        return {a: gap for a, gap in gaps.items() if gap < 0.5}

    some, single = working(28), working(1)
    assert (min(some), max(some), min(single), max(single)) == (0.15, 0.3, 0.0055, 0.012)
    assert min(single.values()) == pytest.approx(min(some.values()), rel=0.1)
    assert working(196) == {}


def test_more_data_costs_mini_batches_nothing(lesson):
    assert lesson.rows_read(100, None, 0.85) == 100 * lesson.rows_read(1, None, 0.85)
    read = lesson.rows_read(100, 14, 0.1)
    assert read == pytest.approx(lesson.rows_read(1, 14, 0.1), rel=0.1) and read < 39_200 / 20


def test_unshuffled_rows_leave_the_line_too_high(lesson):
    years = lesson.cars.column("model year")
    assert np.all(np.diff(years) >= 0) and (years[0], years[-1]) == (70, 82)
    ends = [lesson.stirring(order)["descent"].end[0] for order in lesson.orders.values()]
    by_year, by_target, shuffled = ends - lesson.best_line[0]
    assert round(by_year) == 3 and by_target > by_year + 1 and abs(shuffled) < 0.5


def test_the_model_hovers_near_the_closed_form(lesson):
    assert np.abs(lesson.found - lesson.exact).max() < 0.1
    held = lesson.held_out.loss
    assert held(lesson.found) == pytest.approx(held(lesson.exact), rel=0.005)
    longer = gd.linear_models.SGDLinearRegression(1000, 0.02, 14)
    history = longer.fit(lesson.X_train, lesson.y_train).history_
    assert history["loss"][-100:].mean() - lesson.training.loss(lesson.exact) > 1e-3


def test_the_floor_follows_rate_over_batch_size(lesson):
    *_, ratios, independent, shuffled = np.transpose(lesson.rows)
    assert independent / ratios == pytest.approx(np.mean(independent / ratios), rel=0.1)
    gains = independent / shuffled
    assert 1 < gains[0] < min(gains[1:3]) <= max(gains[1:3]) < gains[3]


def test_small_batches_mislead_along_the_floor(lesson):
    for w in [(2, -8), (-10, 4), (-2, -4.7)]:
        share = lesson.spoonfuls(4, np.array(w))["batches that point downhill"]
        assert int(share[:-1]) <= 75
