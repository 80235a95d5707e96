"""Lesson 11: answers as students write them, and the claims of its prose."""

import math

import numpy as np
import pytest

import gdcourse as gd
from gdcourse import contest


def basic_in_place(w, steps):
    for objective, alpha in steps:
        w -= objective.gradient(w) * alpha
        yield w


def basic_returning(w, steps):
    for f, rate in steps:
        return w - rate * f.gradient(w)


def basic_yielding_once(w, steps):
    for f, rate in steps:
        w = w - rate * f.gradient(w)
    yield w


def basic_climbing(w, steps):
    for f, rate in steps:
        w += rate * f.gradient(w)
        yield w


def stairs_by_loop(t, rate, factor, every):
    for step in range(1, t + 1):
        if step % every == 0:
            rate *= factor
    return rate


def epochs_flattened(samples, n_epochs, schedule):
    guess = 0
    for t, sample in enumerate(samples * n_epochs):
        guess += schedule(t) * (sample - guess)
    return guess


def epochs_counting(count):
    def epochs(samples, n_epochs, schedule):
        guess = 0
        for epoch in range(n_epochs):
            for i, sample in enumerate(samples):
                guess -= schedule(count(epoch, i)) * (guess - sample)
        return guess

    return epochs


def searching(good_enough, tries=100, begin=lambda handed, last: handed):
    def search(w, steps, share=0.1):
        last = None
        for f, handed in steps:
            g, alpha = f.gradient(w), begin(handed, last) if last else handed
            for _ in range(tries):
                if good_enough(f.loss(w) - f.loss(w - alpha * g), alpha, g, share):
                    break
                alpha *= 0.5
            w, last = w - alpha * g, alpha
            yield w

    return search


def armijo(fall, alpha, g, share):
    return fall >= share * alpha * (g @ g)


RIGHT = {
    "basic_rule": [basic_in_place],
    "staircase": [stairs_by_loop, lambda t, a, r, k: a * math.pow(r, math.floor(t / k))],
    "scheduled_epochs": [epochs_flattened],
    "backtracking": [searching(armijo), lambda w, steps, share: gd.line_search(w, steps, share)],
    "thrifty_search": [searching(armijo, begin=lambda handed, last: last * 2)],
}
WRONG = {
    "basic_rule": [
        (basic_returning, "returned instead of yielding"),
        (basic_yielding_once, "belongs inside its loop"),
        (basic_climbing, "climbs"),
    ],
    "staircase": [
        (lambda t, a, r, k: a * r ** (t / k), "smoothly"),
        (lambda t, a, r, k: a * r**t // k, "not yet"),
        (lambda t, a, r, k: a * r ** (t % k), "remainder"),
    ],
    "scheduled_epochs": [
        (epochs_counting(lambda epoch, i: i), "reset at each epoch"),
        (epochs_counting(lambda epoch, i: epoch), "counts epochs"),
    ],
    "backtracking": [
        (searching(lambda fall, *_: fall > 0), "any fall"),
        (searching(armijo, tries=1), "at most once"),
        (searching(armijo, begin=lambda handed, last: last), "never recovers"),
        (searching(lambda fall, a, g, c: fall >= c * a * np.hypot(*g)), "Is the square there"),
    ],
    "thrifty_search": [
        (searching(armijo), "handed over"),
        (searching(armijo, begin=lambda handed, last: last), "never grow"),
    ],
}


def test_the_lessons_line_search_is_the_packaged_one(lesson):
    for f in (lesson.valley, gd.landscapes.rosenbrock):
        ours, packaged = (
            gd.descend(f, f.start, r, 3) for r in (lesson.line_search, gd.line_search)
        )
        assert np.array_equal(ours.path, packaged.path)
        assert ours.evaluations == packaged.evaluations


def test_one_over_t_is_the_running_mean(lesson):
    path = lesson.walks["1 / (t + 1)"].path
    samples = np.diff(path * np.arange(len(path)))  # if so, t times the guess is their sum
    assert set(samples.round(6)) == {3, 4, 5, 300}
    constant, settling, stalled = (run.path[-200:] for run in lesson.walks.values())
    assert np.ptp(constant) > 30 and abs(settling - 78).max() < 8
    assert np.ptp(stalled) < 1e-9 and stalled[-1] < 50


def test_which_schedules_meet_the_goal(lesson):
    def late(name, half_life):
        return lesson.cool_down(lesson.schedules[name], half_life)["mean of the last 50"]

    step, exponential = (
        [h for h in range(5, 301, 5) if late(name, h) < 0.01] for name in ("step", "exponential")
    )
    assert (step, exponential) == ([45, 55, 60, 65, 70], [65, 70, 75, 80, 85])
    assert [h for h in range(5, 301, 5) if late("cosine", h) < 0.01] == list(range(85, 171, 5))
    assert max(late("cosine", h) for h in (100, 125, 150)) < 0.005
    assert min(late("inverse time", h) for h in range(5, 301, 5)) > 0.01
    for half_life in (10, 20):
        assert min(lesson.schedules, key=lambda name: late(name, half_life)) == "inverse time"


def test_bottous_schedule_ends_a_hundred_times_closer(lesson):
    constant, decayed = (run.losses[-1] - lesson.lowest for run in lesson.fits.values())
    assert 90 < constant / decayed < 150


def test_exact_search_turns_at_right_angles(lesson):
    def run_from(height):
        return lesson.zigzag(np.array([-4, height]))["exact search"]

    steps = np.diff(run_from(0.2).path, axis=0)
    assert np.allclose(np.sum(steps[1:] * steps[:-1], axis=1), 0)
    left = {height: -run_from(height).end[0] / 4 for height in np.arange(101) / 100}
    assert max(left, key=left.get) == 0.08 and 0.29 < left[0.08] < 1 / 3
    assert run_from(0).steps == 1 and run_from(1).losses[6] < 0.01


def test_backtracking_is_safe_but_seldom_cheapest(lesson):
    results = {a: lesson.trials(a) for _, a in lesson.trials.controls["first_trial"].options}
    assert all(np.all(np.diff(r["line search"].losses) <= 0) for r in results.values())
    assert all(r["line search"].evaluations >= 3 * 40 for r in results.values())
    beaten = [
        r["basic descent's loss for that cost"] < r["loss after those 40"] for r in results.values()
    ]
    assert np.mean(beaten) > 0.8
    assert (
        3
        <= (results[2]["line search"].evaluations - results[0.2]["line search"].evaluations) / 40
        <= 4
    )


def test_the_digits(lesson):
    digits = lesson.digits
    assert (len(digits.y), len(digits.y_held)) == (268, 89)
    assert np.linalg.norm(digits.f.gradient(digits.best)) < 1e-4
    assert all(cost == math.inf for _, cost in lesson.rows[:6])
    basic, decay, search = (np.array([*map(digits.cost, r)]) for r in lesson.entries.values())
    assert np.all(decay < basic) and np.allclose(search / basic, 3, atol=0.1)
    assert [contest.first_rate(runs[0]) for runs in lesson.entries.values()] == [1, 2, 1]
    assert len({row[5] for row in digits.results(lesson.entries).rows}) == 1
    assert all(float(row[-1]) > 0 for row in digits.results(lesson.entries, seconds=True).rows)


@pytest.mark.parametrize(
    "path, cost",
    [
        ([0] * 21, 0),
        ([1] * 3 + [0] * 18, 3),
        ([1, 0, 0, 0, 0, 1] + [0] * 15, 6),  # it must stay
        ([1] * 20 + [0], math.inf),  # and a last-moment dip does not count
        ([1] * 20 + [math.nan], math.inf),
    ],
)
def test_cost_to_converge(path, cost):
    f = gd.landscapes.parabola()
    assert contest.Contest(f, 1, lowest=0, steps=20).cost(gd.Run(f, path)) == cost


def test_out_of_fuel():
    slope = gd.Objective(lambda w: -2 * w, lambda w: -2)
    run = gd.descend(slope, 0, learning_rate=gd.exponential_decay(0.1, 0.95), max_steps=1000)
    assert gd.exercise("out_of_fuel").check(run.end)


def test_a_search_that_would_hang_at_a_minimum_does_not_pass():
    def halves_on_equal(w, steps, share=0.1):
        for f, rate in steps:
            loss, g = f.loss(w), f.gradient(w)
            while f.loss(w - rate * g) >= loss - share * rate * np.sum(g**2):
                rate /= 2
            w = w - rate * g
            yield w

    feedback = gd.exercise("backtracking").check(halves_on_equal)
    assert "does not finish" in feedback.message and "very bottom" in feedback.evidence


def test_ten_exact_steps_from_high_on_the_wall(lesson):
    for height in (0.8, 1):
        path = lesson.zigzag(np.array([-4, height]))["exact search"].path
        assert np.linalg.norm(path[10]) < 0.01 * np.linalg.norm(path[0])
