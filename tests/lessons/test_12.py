"""Lesson 12: answers as students write them, and the claims of its prose."""

import math
from functools import partial

import numpy as np
import pytest

import gdcourse as gd


def stepping(update):
    """A rule whose loop body is `w, v = update(w, v, gradient, rate, beta)`."""

    def rule(w, steps, beta=0.9):
        v = np.zeros_like(w)
        for f, rate in steps:
            w, v = update(w, v, f.gradient, rate, beta)
            yield w

    return rule


def textbook(w, v, grad, lr, mu):
    v = mu * v - lr * grad(w)
    return w + v, v


def opposite_sign(w, v, grad, lr, mu):
    v = mu * v - grad(w)
    return w + lr * v, v


def averaged(w, v, grad, lr, mu):
    v = v + (1 - mu) * (grad(w) - v)
    return w - lr * v, v


def averaged_steps(w, v, grad, lr, mu):
    v = mu * v - (1 - mu) * lr * grad(w)
    return w + v, v


def sutskever(w, v, grad, lr, mu):
    v = mu * v - lr * grad(w + mu * v)
    return w + v, v


def ruder(w, v, grad, lr, mu):
    v = mu * v + lr * grad(w - mu * v)
    return w - v, v


def bengio(w, v, grad, lr, mu):
    new = mu * v - lr * grad(w)
    return w - mu * v + (1 + mu) * new, new


def damped_nesterov(w, v, grad, lr, mu):
    v = mu * v + (1 - mu) * grad(w - lr * mu * v)
    return w - lr * v, v


def polyak(w, steps, beta=0.9):
    previous = w
    for f, rate in steps:
        w, previous = w - rate * f.gradient(w) + beta * (w - previous), w
        yield w


def extrapolating(w, steps, beta=0.9):
    previous = w
    for f, rate in steps:
        y = w + beta * (w - previous)
        previous, w = w, y - rate * f.gradient(y)
        yield w


def like_torch(w, steps, momentum=0.9, *, damped=False, nesterov=False):
    buffer = None
    for f, lr in steps:
        g = f.gradient(w)
        buffer = g if buffer is None else momentum * buffer + (1 - damped * momentum) * g
        w -= lr * (g + momentum * buffer if nesterov else buffer)
        yield w


def added(w, v, grad, lr, mu):
    v = mu * v + grad(w)
    return w + lr * v, v


def subtracted_twice(w, v, grad, lr, mu):
    v = mu * v - lr * grad(w)
    return w - v, v


def rate_twice(w, v, grad, lr, mu):
    v = mu * v - lr * grad(w)
    return w + lr * v, v


def reset_inside(w, steps, beta=0.9):
    for f, rate in steps:
        v = 0
        v = beta * v + (1 - beta) * f.gradient(w)
        w = w - rate * v
        yield w


def returning(w, steps, beta=0.9):
    for f, rate in steps:
        w = w - rate * f.gradient(w)
    return w


def looking(where):
    def update(w, v, grad, lr, mu):
        v = mu * v + grad(where(w, v, lr, mu))
        return w - lr * v, v

    return stepping(update)


def restarting(uphill):
    def update(w, v, grad, lr, mu):
        v = grad(w) if uphill(grad(w) @ v) else mu * v + grad(w)
        return w - lr * v, v

    return stepping(update)


def weighted_sums(xs, beta):
    return [sum((1 - beta) * beta ** (t - i) * xs[i] for i in range(t + 1)) for t in range(len(xs))]


NOTES = [
    ("momentum", stepping(opposite_sign), "very same path"),
    ("momentum", stepping(textbook), "rate is inside"),
    ("momentum", polyak, "rate is inside"),
    ("momentum", stepping(averaged), "damped:"),
    ("momentum", stepping(averaged_steps), "times the rate. The rate is inside"),
    ("momentum", partial(like_torch, damped=True), "first gradient enters whole"),
    ("nesterov", stepping(sutskever), "rate is inside"),
    ("nesterov", stepping(ruder), "rate is inside"),
    ("nesterov", extrapolating, "rate is inside"),
    ("nesterov", stepping(damped_nesterov), "damped:"),
    ("nesterov", partial(like_torch, nesterov=True), "PyTorch's form"),
    ("nesterov", partial(like_torch, nesterov=True, damped=True), "whole gradient"),
    ("nesterov", stepping(bengio), "same places. The rate is inside"),
]
RIGHT = {
    "moving_average": [weighted_sums],
    "momentum": [like_torch],
    "nesterov": [looking(lambda w, v, lr, mu: w - mu * (lr * v))],
    "restarting": [restarting(lambda dot: dot < 0)],
}
WRONG = {
    "moving_average": [
        (lambda xs, beta: weighted_sums(xs, 1 - beta), "swapped"),
        (lambda xs, beta: [(1 - beta) * x for x in xs], "forgets"),
    ],
    "momentum": [
        (stepping(added), "wrong sign"),
        (stepping(subtracted_twice), "wrong sign"),
        (stepping(rate_twice), "applied twice"),
        (reset_inside, "reset inside the loop"),
        (lambda w, steps, beta: gd.basic(w, steps), "acts like basic descent"),
        (returning, "returned instead of yielding"),
    ],
    "nesterov": [
        (stepping(textbook), "plain momentum"),
        (looking(lambda w, v, lr, mu: w + lr * mu * v), "looks behind"),
        (looking(lambda w, v, lr, mu: w - mu * v), "disagree about the learning rate"),
        (looking(lambda w, v, lr, mu: w - lr * v), "too far"),
        (reset_inside, "reset inside the loop"),
    ],
    "restarting": [(gd.momentum, "never restarts"), (restarting(lambda dot: dot > 0), "downhill")],
}


@pytest.mark.parametrize("name, rule, note", NOTES)
def test_each_form_passes_with_its_note(name, rule, note):
    feedback = gd.exercise(name).check(rule)
    assert feedback.passed and note in feedback.message, feedback


def test_by_hand_and_the_lessons_rules_are_the_packaged_ones(lesson):
    assert lesson.my_average([8, 4, 8], 0.5) == [4, 4, 6]
    walk = partial(gd.descend, lesson.parabola, 1)
    assert walk(lesson.momentum).path[1:4] == pytest.approx([0.8, 0.46, 0.062])
    assert walk(lesson.nesterov).path[1:3] == pytest.approx([0.8, 0.496])
    for ours, packaged in [(lesson.momentum, gd.momentum), (lesson.nesterov, gd.nesterov)]:
        assert np.array_equal(*(lesson.in_valley.run(r, 0.01).path for r in (ours, packaged)))


def test_the_best_smoothing(lesson):
    best = min(np.arange(100) / 100, key=lambda beta: lesson.smoothing(beta)["mean miss"])
    assert abs(best - 0.7) <= 0.05


def test_momentum_in_the_valley(lesson):
    assert lesson.heavy_ball(0.038, 0)["cost"] == 87
    assert lesson.heavy_ball(0.05, 0.6)["cost"] == 22
    rates = [rate for _, rate in lesson.heavy_ball.controls["learning_rate"].options]
    assert min(lesson.heavy_ball(rate, 0.9)["cost"] for rate in rates) > 55
    limit = 2 * (1 + 0.6) / 50
    below, above = (lesson.heavy_ball(k * limit, 0.6)["momentum"] for k in (0.98, 1.02))
    assert below.losses[-1] < 0.01 and above.stopped == "diverged"


def test_damping(lesson):
    over, critical, under = (run.path for run in lesson.swings.values())
    assert np.all(over[2:] > critical[2:]) and critical.min() > 0 > under.min()
    for rate in (0.02, 0.3):  # each step is (1 + β − αc) w − β w_before, so this shrinks by β
        w = gd.descend(lesson.parabola, 2, partial(gd.momentum, beta=0.95), rate).path
        squared_swing = w[1:-1] ** 2 - w[2:] * w[:-2]
        assert squared_swing[1:] / squared_swing[:-1] == pytest.approx(0.95)
    assert [lesson.in_bowl.cost(run) for run in lesson.easy.values()] == [6, 56]


def test_nesterov_is_quicker_but_explodes_first(lesson):
    result = lesson.look_ahead(0.005)
    assert (result["Nesterov's cost"], result["momentum's cost"]) == (45, 81)
    for name, safe, unsafe in [("Nesterov", 0.025, 0.028), ("momentum", 0.07, 0.08)]:
        assert lesson.look_ahead(safe)[name].losses[-1] < 0.1
        assert lesson.look_ahead(unsafe)[name].stopped == "diverged"


def test_the_digits(lesson):
    rows = [row[:3] for row in lesson.digits.results(lesson.entries).rows]
    assert rows == [["Nesterov", "0.5", "50"], ["momentum", "0.2", "75"], ["basic", "1", "185"]]
    jolted = lesson.entries["Nesterov"][3]
    assert (
        lesson.digits.cost(jolted) > 300 and jolted.losses[:20].min() < lesson.digits.lowest + 0.01
    )


def test_root_kappa(lesson):
    steps = np.array(lesson.rows)[:, 1:]
    basic, momentum = (steps[1:] / steps[:-1]).T
    assert np.all((basic > 4) & (basic < 4.4) & (momentum > 2) & (momentum < 2.3))


def test_the_maps_cliffs_lean_opposite_ways(lesson):
    for grid, lean in zip(lesson.maps.values(), (1, -1)):
        low, high = (np.flatnonzero(grid[row] < 4)[-1] for row in (10, 60))
        assert np.sign(high - low) == lean
    assert lesson.in_valley.cost(lesson.in_valley.run(gd.momentum, 0.08)) == math.inf


def test_the_forms_that_libraries_use(lesson):
    run = partial(gd.descend, lesson.valley, lesson.valley.start)
    ours = run(gd.momentum, 0.01).path
    assert np.allclose(run(stepping(textbook), 0.01).path, ours)
    assert np.allclose(run(stepping(averaged), 0.1).path, ours)
    ahead = [step.gradient_points[0] for step in run(gd.nesterov, 0.01, trace=True).trace]
    assert np.allclose(run(partial(like_torch, nesterov=True), 0.01).path[:-1], ahead)


def test_each_point_is_a_basic_step_from_the_diamond(lesson):
    run = lesson.one_look(np.array([-4, 2.8]))["Nesterov"]
    for step, landed in zip(run.trace, run.path[1:]):
        (ahead,) = step.gradient_points
        assert landed == pytest.approx(ahead - 0.1 * lesson.bowl.gradient(ahead))


def test_the_jolt_on_shuffle_four(lesson):
    costs = {name: lesson.digits.cost(runs[3]) for name, runs in lesson.entries.items()}
    assert costs["Nesterov"] == costs["basic"] > 3 * costs["momentum"]
