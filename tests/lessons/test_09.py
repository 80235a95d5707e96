"""Lesson 09: answers as students write them, and the claims of its prose."""

import itertools
import math

import numpy as np
import pytest

import gdcourse as gd


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def cross_entropy(p, y, tiny=0):
    return -(y * np.log(p + tiny) + (1 - y) * np.log(1 - p + tiny)).mean()


def row_by_row(z, y):
    total = 0
    for score, label in zip(z, y):
        u = -score if label else score
        total += u if u > 30 else math.log(1 + math.exp(u))
    return total / len(z)


def with_the_math_module(z, y):
    return sum(math.log(1 + math.exp(-s if label else s)) for s, label in zip(z, y)) / len(z)


def second_difference(w, X, direction):
    f, h = gd.losses.logistic(X, np.zeros(len(X))), 1e-5
    return direction @ (f.gradient(w + h * direction) - f.gradient(w - h * direction)) / (2 * h)


def through_the_hessian(w, X, direction):
    slopes = sigmoid(X @ w) * sigmoid(-X @ w)
    return direction @ X.T @ np.diag(slopes) @ X @ direction / len(X)


RIGHT = {
    "log_loss": [
        lambda z, y: np.mean(np.logaddexp(0, z) - y * z),
        lambda z, y: (y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)).mean(),
        lambda z, y: np.mean(np.maximum(z, 0) - z * y + np.log1p(np.exp(-abs(z)))),
        row_by_row,
        gd.losses.log_loss,
    ],
    "logistic_gradient": [
        lambda w, X, y: ((sigmoid(X.dot(w)) - y)[:, None] * X).mean(axis=0),
        lambda w, X, y: [np.mean((sigmoid(X @ w) - y) * column) for column in X.T],
        lambda w, X, y: gd.losses.logistic(X, y).gradient(w),
    ],
    "log_loss_curvature": [through_the_hessian, second_difference],
}
WRONG = {
    "log_loss": [
        (lambda z, y: cross_entropy(sigmoid(z), y), "log(0) is infinite"),
        (lambda z, y: -np.log(np.where(y, sigmoid(z), 1 - sigmoid(z))).mean(), "log(0) is"),
        (lambda z, y: np.mean(np.log1p(np.exp(z)) - y * z), "`exp` overflows"),
        (with_the_math_module, "`exp` overflows"),
        (lambda z, y: cross_entropy(np.clip(sigmoid(z), 1e-7, 1 - 1e-7), y), "a ceiling"),
        (lambda z, y: cross_entropy(sigmoid(z), y, tiny=1e-12), "a ceiling"),
        (lambda z, y: np.log1p(np.exp(np.clip((1 - 2 * y) * z, -700, 700))).mean(), "a ceiling"),
        (lambda z, y: sum(np.logaddexp(0, z) - y * z), "the sum"),
        (lambda z, y: sum(np.logaddexp(0, z) - y * z) / (len(y) - 1), "wrong count"),
        (lambda z, y: np.logaddexp(0, -y * z).mean(), "labels of −1 and 1"),
        (lambda z, y: np.logaddexp(0, (2 * y - 1) * z).mean(), "wrong way round"),
        (lambda z, y: np.logaddexp(0, (1 - 2 * y) * z.reshape(-1, 1)).mean(), "(n, 1)"),
    ],
    "logistic_gradient": [
        (lambda w, X, y: (X @ w - y) @ X / len(X), "least squares"),
        (lambda w, X, y: (sigmoid(X @ w) - y) @ X, "a sum"),
        (lambda w, X, y: (sigmoid(X @ w) - y) @ X / X.shape[1], "wrong count"),
        (lambda w, X, y: (sigmoid(X @ w).round() - y) @ X / len(X), "unrounded"),
        (lambda w, X, y: X.T @ (sigmoid(X @ w) - y.reshape(-1, 1)) / len(X), "(n, 1)"),
    ],
    "log_loss_curvature": [
        (lambda w, X, d: d @ X.T @ X @ d / len(X), "least squares"),
        (lambda w, X, d: through_the_hessian(w, X, d) * len(X), "a sum where a mean"),
    ],
}


def test_the_count_is_a_staircase_that_stops_at_one(lesson):
    assert min(lesson.mistakes(lesson.biases, w).min() for w in np.linspace(-2, 10, 121)) == 1
    assert set(lesson.few_x[lesson.few_y == 0]) & set(lesson.few_x[lesson.few_y == 1])
    assert np.mean(np.diff(lesson.mistakes(np.linspace(-8, 8, 161), 3.0)) == 0) > 0.8
    assert not gd.numerical_gradient(lambda w: lesson.mistakes(*w), [2.0, 3.0]).any()


def test_how_hard_each_loss_pushes(lesson):
    assert (-np.log([0.99, 0.5, 0.01])).round(2).tolist() == [0.01, 0.69, 4.61]
    pushes = lesson.three_losses(-6.0)["pushes"]
    assert [round(push, 3) for push in pushes.values()] == [0.998, 0.002, 0]
    assert lesson.three_losses(0.0)["pushes"]["mistake"] == 0
    convex = [np.all(np.diff(loss, 2) >= 0) for _, loss in lesson.curves.values()]
    assert convex == [True, False, False]


def test_where_floats_give_out(lesson):
    assert lesson.sigmoid(40) == 1 and lesson.my_loss(np.array([40.0]), np.array([0])) == 40
    assert 709 < np.log(np.finfo(float).max) < 710


def test_the_lessons_formulas_are_the_packages(lesson):
    assert np.allclose(lesson.sigmoid(lesson.scores), gd.losses.sigmoid(lesson.scores))
    for w in np.random.default_rng(0).normal(0, 3, size=(5, 2)):
        assert lesson.mine.loss(w) == pytest.approx(lesson.f.loss(w))
        assert np.allclose(lesson.mine.gradient(w), lesson.f.gradient(w))


def test_the_goal_on_the_surface(lesson):
    def gap(rate, start=(-7.0, -3.0)):
        return lesson.epoch_by_epoch(rate, np.array(start))["ends above the lowest loss by"]

    rates = [rate for _, rate in lesson.epoch_by_epoch.controls["learning_rate"].options]
    working = [rate for rate in rates if gap(rate) < 0.001]
    assert (min(working), max(working)) == (1.2, 12)
    assert all(gap(5, start) < 0.001 for start in itertools.product((-8.0, 6.0), (-4.0, 10.0)))
    assert 0.01 < gap(100) < 1
    assert gd.curvatures(gd.losses.squared(lesson.X, lesson.y), [0, 0]) == pytest.approx((1, 1))


def test_accuracy_finishes_long_before_the_loss(lesson):
    right = lesson.accuracy["accuracy"](lesson.clean)
    late = lesson.clean.epochs >= 20
    assert set(right[late].round(2)) == {0.97}
    assert lesson.clean.losses[late][0] > 1.8 * lesson.clean.losses[-1]


def test_one_bad_label_makes_the_model_less_sure(lesson):
    run, clean = lesson.slip_of_the_pen(np.array([60, 15]))["with the ringed bird"], lesson.clean
    right = lesson.accuracy["accuracy"]
    assert round(100 * (right(clean)[-1] - right(run)[-1])) == 1
    assert round(run.losses[-1] / clean.losses[-1]) == 3
    size, clean_size = np.linalg.norm(run.end[1:]), np.linalg.norm(clean.end[1:])
    assert clean_size > 1.6 * size
    assert run.end[1:] @ clean.end[1:] / (size * clean_size) > np.cos(np.radians(6))


def test_held_out_accuracy_and_what_to_compare_it_with(lesson):
    assert round(100 * np.mean(lesson.y == 0)) == 69 and round(100 / len(lesson.X_held)) == 2
    assert lesson.model.score(lesson.X_held, lesson.species_held) > 0.95
    X_train, X_held, y_train, y_held = gd.data.split(lesson.sizes, lesson.species, seed=0)
    X_train, X_held = gd.data.standardize(X_train, X_held)
    again = gd.linear_models.SGDLogisticRegression(**lesson.model.get_params())
    assert round(100 * again.fit(X_train, y_train).score(X_held, y_held)) == 91


def test_the_smudged_bird_is_a_close_call(lesson):
    adelie, chinstrap = lesson.model.predict_proba(lesson.smudged)[0]
    assert round(chinstrap / adelie) == 2


def test_two_measurements_overlap_and_four_do_not(lesson):
    X, model = lesson.penguins.X[lesson.keep], gd.linear_models.SGDLogisticRegression()
    for pair in itertools.combinations(range(4), 2):
        assert model.fit(X[:, pair], lesson.y).score(X[:, pair], lesson.y) < 1
    with pytest.warns(gd.linear_models.FitWarning, match="separates"):
        assert model.fit(X, lesson.y).score(X, lesson.y) == 1 and len(X) == 219


def test_the_surface_flattens_towards_the_minimum(lesson):
    (_, _, at_start, _), (_, gentlest, steepest, _) = lesson.rows
    assert round(at_start / steepest) == 7 and 55 < at_start / gentlest < 60
