"""Lesson 15: answers as students write them, and the claims of its prose."""

import math

import numpy as np
import pytest

import gdcourse as gd


def loss_row_by_row(scores, labels):
    total = 0
    for row, label in zip(scores, labels):
        top = max(row)
        total += top + math.log(sum(math.exp(z - top) for z in row)) - row[label]
    return total / len(labels)


def loss_from_probabilities(Z, y, shift=True):
    e = np.exp(Z - np.max(Z, axis=1)[:, None] * shift)
    p = e / np.sum(e, axis=1)[:, None]
    return np.mean([-np.log(p[i, label]) for i, label in enumerate(y)])


def loss_in_place(Z, y):
    Z -= Z.max(axis=1, keepdims=True)
    return loss_row_by_row(Z, y)


def backward(X, H, W2, dZ, slope=lambda h: 1 - h * h, total=np.sum):
    delta = slope(H) * np.dot(W2.T, dZ.T).T
    return [(X.T @ delta).T, total(delta, 0), np.einsum("nk,nh->kh", dZ, H), total(dZ, 0)]


def deep(inputs, weights, dZ):
    if len(weights) == 1:
        return [dZ.T @ inputs[0]]
    earlier = deep(inputs[:-1], weights[:-1], dZ @ weights[-1] * (1 - inputs[-1] ** 2))
    return [*earlier, dZ.T @ inputs[-1]]


RIGHT = {
    "softmax_loss": [
        loss_row_by_row,
        lambda Z, y: (np.logaddexp.reduce(Z, axis=1) - Z[range(len(Z)), y]).mean(),
    ],
    "backward_pass": [backward],
    "deep_backward_pass": [deep],
}
WRONG = {
    "softmax_loss": [
        (lambda Z, y: loss_from_probabilities(Z, y, shift=False), "overflows on a large one"),
        (loss_from_probabilities, "rounds to 0"),
        (lambda Z, y: len(y) * loss_row_by_row(Z, y), "a sum where a mean"),
        (lambda Z, y: -loss_row_by_row(Z, y), "wrong sign"),
        (loss_in_place, "changes its input `Z`"),
    ],
    "backward_pass": [
        (lambda *given: backward(*given, slope=np.ones_like), "through tanh unchanged"),
        (lambda *given: backward(*given, slope=lambda h: 1 / np.cosh(h) ** 2), "applied twice"),
        (lambda *given: backward(*given, slope=lambda h: h * (1 - h)), "slope of tanh"),
        (lambda *given: backward(*given, total=np.mean), "already holds the 1/n"),
        (lambda *given: [part.T for part in backward(*given)], "transposed"),
    ],
    "deep_backward_pass": [(lambda *given: deep(*given)[::-1], "last layer's comes first")],
}


def test_no_line_fences_the_island(lesson):
    assert np.linalg.norm(lesson.logistic.gradient(lesson.straight.end)) < 1e-6
    X, y = lesson.logistic.data
    assert gd.losses.accuracy(lesson.straight.end, X, y) < np.mean(y == 0)
    assert gd.losses.sigmoid(X @ lesson.straight.end) == pytest.approx(0.5, abs=0.2)


def test_train_picks_up_a_rule_that_was_rewritten(lesson, monkeypatch):
    monkeypatch.setitem(lesson.learn_digits.function.__globals__, "your_rule", gd.lion)
    assert lesson.learn_digits("your rule", 0.01, 2)["your rule"].rule is gd.lion


def test_three_units_are_the_fewest_and_spare_ones_help(lesson):
    def failures(units):
        return [
            s for s in range(10) if lesson.fence_the_island(units, s)["final accuracy (%)"] < 95
        ]

    assert failures(1) == failures(2) == list(range(10))
    assert (failures(3), failures(8)) == ([5], [])


def test_the_cases_worked_by_hand(lesson):
    Z = np.array([[2.0, 1, 0]])
    assert [round(lesson.my_loss(Z, [k]), 2) for k in (0, 2)] == [0.41, 2.41]
    assert lesson.slope_along_scores(Z, [0]).round(2).tolist() == [[-0.33, 0.24, 0.09]]
    slope = gd.numerical_gradient(lambda w: (3 * np.tanh(2 * w) - 1) ** 2 / 2, np.arctanh(0.6) / 2)
    assert gd.exercise("slope_of_first_weight").check(slope).passed


def test_the_lessons_network_is_the_packaged_one(lesson):
    ours = lesson.network_objective(lesson.net, lesson.X_train, lesson.y_train)
    assert lesson.net.n_parameters == 2410
    assert ours.loss(lesson.trained) == pytest.approx(lesson.reading.loss(lesson.trained))
    assert np.allclose(ours.gradient(lesson.trained), lesson.reading.gradient(lesson.trained))
    linear = lesson.linear_objective(lesson.places, lesson.on_island)
    assert gd.check_gradient(linear, lesson.anywhere[:6].reshape(3, 2))


def test_the_deep_backward_pass_is_a_gradient(lesson):
    rng = np.random.default_rng(0)
    W1, W2, W3 = (rng.normal(size=shape) for shape in [(4, 2), (3, 4), (2, 3)])
    X, y = lesson.places, lesson.on_island
    inputs = [X, np.tanh(X @ W1.T), np.tanh(np.tanh(X @ W1.T) @ W2.T)]
    dZ = lesson.slope_along_scores(inputs[2] @ W3.T, y)
    dW1 = gd.exercise("deep_backward_pass").answer(inputs, [W1, W2, W3], dZ)[0]

    def loss(W):
        return lesson.my_loss(np.tanh(np.tanh(X @ W.T) @ W2.T) @ W3.T, y)

    assert np.allclose(dW1, gd.numerical_gradient(loss, W1))


def test_every_rule_can_reach_the_goal(lesson):
    def wrong(rule, rate, units=32, rows="% wrong held out"):
        return lesson.mistakes[rows](lesson.learn_digits(rule, rate, units)[rule])[-1]

    assert wrong("your rule", 0.05) > 3
    for setting in {"your rule": 1.5, "momentum": 0.3, "RMSProp": 0.02, "Adam": 0.02}.items():
        assert wrong(*setting) < 3
    assert wrong("Adam", 0.02, rows="% wrong in training") < 0.3
    assert wrong("Adam", 0.01, 8) < 5 < min(wrong("Adam", a, 4) for a in (0.01, 0.02, 0.05))


def test_the_linear_baseline_is_nearly_as_good(lesson):
    assert {lesson.linear_rate, lesson.network_rate} <= {0.01, 0.03, 0.1}  # inside the list
    result = lesson.against_the_baseline(30)
    linear, network = result["linear model"][1], result["network"][1]
    assert result["medians"] == "linear model 96.4%, network 97.4%"
    assert np.mean(network > linear) > 0.8
    assert min(np.ptp(linear), np.ptp(network)) > 2.8


def test_bad_starts(lesson):
    good, zero, equal, large = map(lesson.first_weights, lesson.starts)
    assert np.flatnonzero(zero["basic"].end).min() == lesson.small.n_parameters - 10
    assert zero["basic"].losses[-1] == pytest.approx(np.log(10), abs=0.01)
    assert np.allclose(equal["units"], equal["units"][0]) and np.ptp(equal["units"]) > 0.1
    first = lesson.small.unpack(large["basic"].path[0])[0]
    assert np.corrcoef(first.ravel(), large["units"].ravel())[0, 1] > 0.98
    assert good["basic"].losses[-1] < 0.2 < 1 < min(r["basic"].losses[-1] for r in (equal, large))


def test_the_slice(lesson):
    assert np.allclose(lesson.centre + lesson.corners @ lesson.directions, lesson.copies)
    assert np.ptp(lesson.island.losses(lesson.copies)) < 1e-12
    assert lesson.island.loss(lesson.centre) > 10 * lesson.island.loss(lesson.fenced)
    assert lesson.slice_score(np.zeros(2), lesson.places).max() < 0
    assert np.ptp(lesson.tiny.unpack(lesson.centre)[0], axis=0).max() < 1e-12
    assert gd.check_gradient(lesson.plane, [0.3, -0.4])
    for corner in np.array(lesson.corners):
        assert np.linalg.norm(lesson.across_the_slice(0.3 * corner).end - corner) < 0.1


def test_the_shallow_hollows_trap_only_within_the_slice(lesson):
    starts = np.random.default_rng(0).uniform(-1.8, 1.8, size=(100, 2))
    runs = [lesson.across_the_slice(start) for start in starts]
    trapped = [run for run in runs if round(run.losses[-1], 2) == 0.63]
    assert 20 < len(trapped) < 45
    w = lesson.centre + trapped[0].end @ lesson.directions
    assert gd.descend(lesson.island, w, gd.adam, 0.15, max_steps=300).losses[-1] < 0.1
