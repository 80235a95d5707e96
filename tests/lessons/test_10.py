"""Lesson 10: answers as students write them, and the claims of its prose."""

import numpy as np
import pytest

import gdcourse as gd
from gdcourse.losses import least_squares, squared


def fit(w, X, y):
    return (X @ w - y) @ X / X.shape[0]


def added_to_the_slopes(w, X, y, strength):
    gradient = fit(w, X, y)
    gradient[1:] += strength * w[1:]
    return gradient


def zeroes_the_callers_intercept(w, X, y, strength):
    gradient = fit(w, X, y)
    w[0] = 0
    return gradient + strength * w


def zeroes_the_whole_slope(w, X, y, strength):
    gradient = fit(w, X, y) + strength * w
    gradient[0] = 0
    return gradient


def chooser(score):
    return lambda strengths, *rows: min(strengths, key=lambda s: score(s, *rows))


def counting_down(losses, patience):
    best, lowest, left = None, np.inf, patience
    for epoch, loss in enumerate(losses):
        left -= 1
        if loss < lowest:
            best, lowest, left = epoch, loss, patience
        if not left:
            break
    return best


RIGHT = {
    "ridge_gradient": [
        added_to_the_slopes,
        lambda w, X, y, s: fit(w, X, y) + s * np.r_[0, w[1:]],
        lambda w, X, y, s: squared(X, y, s).gradient(w),
    ],
    "choose_strength": [
        chooser(lambda s, X, y, X2, y2: np.sum((X2 @ least_squares(X, y, s) - y2) ** 2))
    ],
    "epoch_to_keep": [counting_down],
    "soft_threshold": [lambda w, a: [w[0], *(w - np.clip(w, -a, a))[1:]]],
}
WRONG = {
    "ridge_gradient": [
        (lambda w, X, y, s: fit(w, X, y) + s * w, "reaches the intercept"),
        (lambda w, X, y, s: fit(w, X, y) + 2 * s * np.r_[0, w[1:]], "twice too large"),
        (lambda w, X, y, s: X.T @ (X @ w - y) + s * np.r_[0, w[1:]], "a sum over the rows"),
        (lambda w, X, y, s: (X.T @ (X @ w - y) + s * np.r_[0, w[1:]]) / len(y), "Some books"),
        (lambda w, X, y, s: X.T @ (X @ w - y) / X.shape[1] + s * np.r_[0, w[1:]], "wrong count"),
        (lambda w, X, y, s: fit(w, X, y) + s * np.r_[0, w[1:]].reshape(-1, 1), "(n, 1)"),
        (lambda w, X, y, s: X.T @ (X @ w - y[:, None]) / len(y) + s * np.r_[0, w[1:]], "(n, 1)"),
        (lambda w, X, y, s: fit(w, X, y) + s * w[1:], "one shorter"),
        (zeroes_the_callers_intercept, "changes its input `w`"),
        (zeroes_the_whole_slope, "never be learnt"),
    ],
    "choose_strength": [
        (chooser(lambda s, X, y, X2, y2: squared(X, y).loss(least_squares(X, y, s))), "own rows"),
        (chooser(lambda s, X, y, *h: squared(*h).loss(least_squares(*h, s))), "own rows"),
        (chooser(lambda s, X, y, *h: squared(*h, s).loss(least_squares(X, y, s))), "includes the"),
        (chooser(lambda s, X, y, *h: squared(*h).loss(least_squares(X, y))), "passed to the fit"),
    ],
    "epoch_to_keep": [
        (lambda losses, patience: losses.index(min(losses)), "the whole list"),
        (lambda losses, patience: counting_down(losses, patience + 1), "too long"),
    ],
    "soft_threshold": [
        (lambda w, a: w - np.clip(w, -a, a), "intercept"),
        (lambda w, a: np.r_[w[0], w[1:] - a * np.sign(w[1:])], "through zero"),
    ],
}


def stops_of(figure, name):
    return [value for _, value in figure.controls[name].options]


def test_higher_degrees_overfit(lesson):
    assert (len(lesson.y_train), len(lesson.y_held)) == (20, 372)
    assert np.all(np.diff(lesson.on_training) <= 0)
    assert np.argmin(lesson.on_held) + 1 == 2 and 9 < min(lesson.on_held) < 10
    assert max(lesson.on_held[:4]) < 11 and min(lesson.on_held[4:]) > 19
    largest = [lesson.flexible(degree)["largest weight"] for degree in lesson.degrees]
    assert max(largest[:4]) < 10 and round(max(largest), -2) == 1000


def test_descent_the_closed_form_and_the_package_agree(lesson):
    for strength in (1e-4, 0.1, 10):
        exact = least_squares(lesson.X_train, lesson.y_train, strength)
        assert np.allclose(lesson.exact_ridge(strength), exact)
    assert np.allclose(lesson.my_descent(0.5).end, lesson.exact_ridge(0.5))
    assert np.abs(lesson.ridge.coef_ - lesson.exact_ridge(0.1)[1:]).max() < 0.05
    assert 6.5 < gd.curvatures(lesson.training, np.zeros(9))[1] < 7


def test_the_goal_for_ridge(lesson):
    stops = stops_of(lesson.tamed, "strength")
    working = [s for s in stops if lesson.held_out.loss(lesson.exact_ridge(s)) < 10]
    assert min(working) == 0.03 and 0.15 <= max(working) <= 0.2
    assert np.all(np.diff(lesson.by_strength["training"][1]) > 0)
    weakest = lesson.tamed(stops[0])
    assert weakest["after descent"] < weakest["held-out loss, exact"] / 10
    exact = gd.exercise("choose_strength").answer
    assert exact(stops, *lesson.training.data, *lesson.held_out.data) in working


def test_early_stopping_acts_like_a_penalty(lesson):
    held = np.array(lesson.by_steps["held out"][1])
    assert lesson.stops[held.argmin()] == 100 and round(held.min(), 1) == 9.3
    assert np.all(np.diff(held[held.argmin() :]) > 0)
    assert np.all(np.diff(lesson.by_steps["training"][1]) < 0)
    assert held.min() == pytest.approx(min(lesson.by_strength["held out"][1]), rel=0.02)
    for steps in (100, 1000, 10_000):
        w, ridge = lesson.long_run.path[steps], lesson.exact_ridge(1 / (0.2 * steps))
        assert np.linalg.norm(w[1:] - ridge[1:]) < 0.3 * np.linalg.norm(w[1:])


def test_two_separable_rows_send_the_weight_up_for_ever():
    f = gd.losses.logistic([[-1], [1]], [0, 1])
    steps = np.diff(gd.descend(f, [0], learning_rate=1, max_steps=2000).path.ravel())
    assert np.all(steps > 0) and np.all(np.diff(steps) < 0) and steps.sum() > np.log(2000) - 0.1


def test_the_cancer_data_is_separable_and_the_weights_run_away(lesson):
    X, y = lesson.cancer.X, lesson.cancer.y
    with pytest.warns(gd.linear_models.FitWarning, match="separates"):
        assert gd.linear_models.SGDLogisticRegression().fit(X, y).score(X, y) == 1
    run = lesson.endless
    assert gd.losses.accuracy(run.end, *run.f.data) == 1
    assert np.all(np.diff(lesson.size["size of weights"](run)) > 0)
    assert round(lesson.unseen.loss(run.end) / lesson.unseen.loss(run.path[1])) == 3
    unpenalised = gd.losses.accuracy(run.end, *lesson.unseen.data)
    penalised = lesson.classifier.score(lesson.cells_held, lesson.labels_held)
    assert round(unpenalised, 2) == round(penalised, 2) == 0.97


def test_the_goal_for_the_classifier(lesson):
    runs = {s: lesson.reined_in(s)["your λ"] for s in stops_of(lesson.reined_in, "strength")}
    working = [s for s, run in runs.items() if lesson.unseen.loss(run.end) < 0.125]
    assert (min(working), max(working)) == (0.002, 0.008)
    for strength in working:
        sizes = lesson.size["size of weights"](runs[strength])
        assert 2.5 < sizes[-1] < 4 and sizes[-1] - sizes[-10] < 0.01 * sizes[-1]
    assert lesson.unseen.loss(runs[0.1].end) > lesson.unseen.loss(lesson.no_penalty.end)


def test_no_constant_rate_suits_the_whole_run(lesson):
    small, middle, large = (run.losses - lesson.lowest for run in lesson.runs.values())
    epochs = lesson.runs["rate 2"].epochs
    assert epochs[-1] == 60 and min(middle) > 0
    assert np.all(np.diff(small) < 0) and small[-1] > 10 * middle[-1]
    early, late = large[(epochs > 5) & (epochs <= 30)], large[epochs > 30]
    assert np.median(late) > np.median(early) / 2 > middle[-1]
    assert 17 < epochs[np.argmax(middle < np.median(early))] < 27


def test_the_lasso_drops_three_features(lesson):
    cylinders, displacement, horsepower, pounds, acceleration, _ = lesson.lasso[1:]
    assert cylinders == displacement == acceleration == 0 and pounds < 20 * horsepower < 0
    pull = np.abs(lesson.all_cars.gradient(lesson.lasso))[1:]  # at the optimum, λ or less
    assert np.all(pull <= 1 + 1e-6) and np.allclose(pull[lesson.lasso[1:] != 0], 1)
    assert np.all(lesson.both[0][:4] < -1)


def test_a_count_that_is_never_reset_is_named():
    def never_reset(losses, patience):
        best = failures = 0
        for t in range(1, len(losses)):
            best, failures = (t, failures) if losses[t] < losses[best] else (best, failures + 1)
            if failures >= patience:
                break
        return best

    assert "in a row" in gd.exercise("epoch_to_keep").check(never_reset).message
