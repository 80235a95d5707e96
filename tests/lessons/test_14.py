"""Lesson 14: answers as students write them, and the claims of its prose."""

import math
from functools import partial

import numpy as np
import pytest

import gdcourse as gd

# The last line of Adam, from the averages, their corrections and ε.
ENDINGS = {
    "Momentum's average": lambda m, v, c1, c2, eps: (m / c1) / (v**0.5 / c2**0.5 + eps),
    "inside the root, where": lambda m, v, c1, c2, eps: (m / c1) / (v / c2 + eps) ** 0.5,
    "fold the corrections": lambda m, v, c1, c2, eps: c2**0.5 / c1 * m / (np.sqrt(v) + eps),
    "also inside the root": lambda m, v, c1, c2, eps: c2**0.5 / c1 * m / np.sqrt(v + eps),
}
PLAIN, _, FOLDED, _ = ENDINGS.values()


def written(
    ending=PLAIN,
    corrections=lambda b1, b2, t: (1 - b1**t, 1 - b2**t),
    blend=lambda old, new, b: old + (1 - b) * (new - old),
    square=np.square,
    betas=lambda b1, b2: (b1, b2),
    peak=lambda largest, v: v,
):
    """Adam as the paper names it, counting from 1, with any of its parts exchanged."""

    def rule(theta, steps, b1=0.9, b2=0.999, epsilon=1e-8):
        b1, b2 = betas(b1, b2)
        m = v = largest = np.zeros_like(theta)
        for t, (f, lr) in enumerate(steps, 1):
            g = f.gradient(theta)
            m, v = blend(m, g, b1), blend(v, square(g), b2)
            largest = peak(largest, v)
            theta -= lr * ending(m, largest, *corrections(b1, b2, t), epsilon)
            yield theta

    return rule


def overwriting(w, steps, beta1=0.9, beta2=0.999, eps=1e-8, *, both=True):
    m = v = 0
    for t, (f, lr) in enumerate(steps, 1):
        m = (beta1 * m + (1 - beta1) * f.gradient(w)) / (1 - beta1**t)
        v = beta2 * v + (1 - beta2) * f.gradient(w) ** 2
        corrected = v / (1 - beta2**t)
        v = corrected if both else v
        w = w - lr * m / (np.sqrt(corrected) + eps)
        yield w


SLIPS = {
    "no bias correction": {"corrections": lambda b1, b2, t: (1, 1)},
    "needs a power": {"corrections": lambda b1, b2, t: (1 - b1, 1 - b2)},
    "t starts at 0": {"corrections": lambda b1, b2, t: (1 - b1 ** (t - 1), 1 - b2 ** (t - 1))},
    "Only `v`": {"corrections": lambda b1, b2, t: (1 - b1**t, 1)},
    "Only `s`": {"corrections": lambda b1, b2, t: (1, 1 - b2**t)},
    "wrong β": {"corrections": lambda b1, b2, t: (1 - b1**t, 1 - b1**t)},
    "betas are swapped": {"betas": lambda b1, b2: (b2, b1)},
    "not squared": {"square": lambda g: g},
    "not averaged": {"blend": lambda old, new, b: b * old + new},
    "reset inside": {"blend": lambda old, new, b: (1 - b) * new},
}
RIGHT = {
    "adam": [written(ending) for ending in ENDINGS.values()],
    "repair_adam": [written()],
    "amsgrad": [written(ending, peak=np.maximum) for ending in ENDINGS.values()],
}
WRONG = {
    "adam": [
        (overwriting, "overwrite the running ones"),
        (written(lambda m, v, c1, c2, eps: (m / c1) / (v / c2 + eps)), "root is missing"),
        (written(lambda *parts: -FOLDED(*parts)), "climbs"),
        (written(lambda m, v, c1, c2, eps: PLAIN(m, v, c1, c2, 0)), "ε is missing"),
    ],
    "repair_adam": [
        (partial(overwriting, both=False), "overwrite the running ones"),
        (written(**SLIPS["no bias correction"]), "no bias correction"),
    ],
    "amsgrad": [
        (gd.adam, "plain Adam"),
        (written(peak=lambda largest, v: max(np.max(largest), np.max(v))), "one largest value"),
    ],
}


@pytest.mark.parametrize("note, ending", ENDINGS.items())
def test_wherever_eps_is_it_gets_its_note_and_each_slip_is_named(note, ending):
    check = gd.exercise("adam").check
    assert note in check(written(ending)).message
    for phrase, slip in SLIPS.items():
        feedback = check(written(ending, **slip))
        assert not feedback.passed and phrase in feedback.message, (phrase, feedback)


def test_the_lessons_adam_is_the_packaged_one(lesson):
    assert np.array_equal(*(lesson.digits.run(r, 0.05).path for r in (lesson.adam, gd.adam)))


def test_strides(lesson):
    def strides(beta2, correction):
        return lesson.bias(beta2, correction)["stride"][1]

    assert strides(0.999, False)[0] == pytest.approx(3.16, abs=0.005)
    assert strides(0.999, False).max() == pytest.approx(6.5, abs=0.1)
    assert strides(0.999, False)[-1] > 2 and strides(0.9, False)[0] < 1
    for beta2 in (0.9, 0.99, 0.999, 0.9999):
        assert strides(beta2, True) == pytest.approx(1)
    assert lesson.strides(lesson.broken_adam, 3) == pytest.approx([1, 0.235, 0.044], abs=1e-3)


def test_adam_tolerates_its_rate_in_both_valleys(lesson):
    def costs(ground, lowest_rate, beta1):
        rates = [a for _, a in lesson.at_work.controls["learning_rate"].options if a >= lowest_rate]
        return np.array([lesson.at_work(ground, rate, beta1)["cost"] for rate in rates])

    turned = gd.landscapes.turned_valley
    assert costs(lesson.valley, 0.1, 0.9) == pytest.approx(80, abs=15)
    assert costs(turned, 0.5, 0.9) == pytest.approx(80, abs=15)
    assert np.mean(costs(turned, 0.1, 0) == math.inf) > 0.6
    assert math.inf in costs(lesson.valley, 0.1, 0)
    run = lesson.at_work(turned, 0.5, 0.9)["Adam"]
    assert lesson.effective_rates(run, 0) == pytest.approx(lesson.effective_rates(run, 1), rel=0.2)


def test_only_eps_notices_the_scale(lesson):
    *ends, last = (row[2] for row in lesson.rows)
    assert ends == pytest.approx([ends[0]] * 4, rel=0.01) and last < ends[0] - 1


def raced(lesson, noise):
    """On each landscape, the cost of each of the eight methods that converges, best first."""
    costs = {}
    for name, f in lesson.landscapes.items():
        rows = lesson.race(f, f.start, noise, list(lesson.methods)[:8])["ranking"].rows
        costs[name] = {row[1]: int(row[3]) for row in rows if row[3] != "inf"}
    return costs


def test_the_race(lesson):
    costs = raced(lesson, noise=0)
    for name in ("narrow valley", "saddle", "plateau"):
        assert max(costs[name]["Adagrad"], costs[name]["RMSProp"]) < 15
    assert list(costs["narrow valley"])[:2] == ["Adagrad", "RMSProp"]
    turned = costs["turned valley"]
    assert list(turned)[0] == "Nesterov"
    assert min(turned["Adagrad"], turned["RMSProp"]) > turned["basic"]
    assert (costs["bowl"]["basic"], costs["bowl"]["Adam"]) == (10, 55)
    assert list(costs["Rosenbrock"]) == ["momentum"]
    assert costs["plateau"]["Adam"] < costs["plateau"]["momentum"] / 2
    assert 0 < len(costs["many minima"]) < 4
    eight = [name for name in lesson.methods if name != "your rule"]
    runs = lesson.race(gd.landscapes.many_minima, gd.landscapes.many_minima.start, 0, eight)
    assert sum(np.linalg.norm(runs[name].end) > 2 for name in eight) == 4
    assert "Adam" not in [next(iter(ranked)) for ranked in costs.values()]


def test_only_decay_converges_under_noise(lesson):
    finishers = {name: list(costs) for name, costs in raced(lesson, noise=1).items() if costs}
    assert finishers == {
        name: ["decay"] for name in ("narrow valley", "turned valley", "bowl", "saddle")
    }


def test_a_new_landscape_resets_the_start(lesson):
    for _, f in reversed(lesson.menu.options):
        lesson.menu.value = f
        assert all(np.array_equal(t.run.path[0], f.start) for t in lesson.race.scene.trails)


def test_the_digits(lesson):
    digits = lesson.digits
    rows = {row[0]: row for row in digits.results(lesson.entries).rows}
    names = ["Nesterov", "momentum", "Adam with decay", "Adam", "basic"]
    assert [int(rows[name][2]) for name in names] == [50, 75, 95, 170, 185]
    assert list(rows)[:2] == names[:2]
    assert len({row[5] for name, row in rows.items() if name != "your rule"}) == 1
    assert digits.cost(digits.run(gd.adam, 0.001)) == math.inf


def test_a_trapped_run_gets_no_place(lesson):
    f = gd.landscapes.many_minima
    rows = lesson.race(f, f.start, 0, ["Adam", "basic"])["ranking"].rows
    assert [row[0] for row in rows] == ["–", "–"]
