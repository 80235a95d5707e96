"""Lesson 16: answers as students write them, and the claims of its prose."""

from functools import partial

import numpy as np
import pytest

import gdcourse as gd


def adamw_by_hand(w, steps, b1=0.9, b2=0.999, eps=1e-8, wd=0.01, decay="first", correct=1):
    m, u = np.zeros_like(w), np.zeros_like(w)
    for count, (f, lr) in enumerate(steps, start=1):
        g = f.gradient(w) + (wd * w if decay == "in the gradient" else 0)
        m, u = m + (1 - b1) * (g - m), u + (1 - b2) * (g * g - u)
        w = w * {"first": 1 - lr * wd, "without the rate": 1 - wd}.get(decay, 1)
        w = w - lr * m / (1 - correct * b1**count) / ((u / (1 - correct * b2**count)) ** 0.5 + eps)
        w = w * (1 - lr * wd if decay == "last" else 1)
        yield w


def lion_by_hand(w, steps, beta1=0.9, beta2=0.99, weight_decay=0.0, early=False):
    memory = 0
    for f, lr in steps:
        g = f.gradient(w)
        old, memory = memory, memory + (1 - beta2) * (g - memory)
        blend = g + beta1 * ((memory if early else old) - g)
        w = (1 - lr * weight_decay) * w - lr * np.sign(blend)
        yield w


def three_phases(t, peak, steps, up, down, first=1):
    if t < up:
        return peak * (t + first) / up
    return peak if t < steps - down else peak - peak * (t - (steps - down)) / down


def clip_in_place(g, max_norm):
    g /= max(1, np.linalg.norm(g) / max_norm)
    return g


RIGHT = {
    "adamw": [adamw_by_hand, partial(adamw_by_hand, decay="last")],
    "wsd_rate": [three_phases, lambda t, *settings: gd.warmup_stable_decay(*settings)(t)],
    "clip_gradient": [
        lambda g, top: g / max(1, np.sqrt(g @ g) / top),
        lambda g, top: g * min(1, top / (np.linalg.norm(g) + 1e-6)),
    ],
    "lion": [lion_by_hand],
}
WRONG = {
    "adamw": [
        (partial(adamw_by_hand, decay="in the gradient"), "Adam with an L2 penalty"),
        (partial(adamw_by_hand, decay="without the rate"), "leaves out the learning rate"),
        (partial(adamw_by_hand, decay="none"), "plain Adam"),
        (partial(adamw_by_hand, correct=0), "no bias correction"),
    ],
    "wsd_rate": [
        (partial(three_phases, first=0), "first rate is 0"),
        (lambda t, peak, n, up, down: gd.warmup(peak, up)(t), "never falls"),
    ],
    "clip_gradient": [
        (lambda g, top: np.minimum(np.maximum(g, -top), top), "each coordinate separately"),
        (lambda g, top: top * (g / np.sqrt(g @ g)), "stretch short gradients"),
        (clip_in_place, "changes its input `g`"),
    ],
    "lion": [(partial(lion_by_hand, early=True), "updated too soon")],
}


def curves(result):
    return {name: dict(zip(*pair)) for name, pair in result.items() if name != "best"}


def best(curve):
    return min(curve, key=curve.get)


def test_the_bench(lesson):
    assert (len(lesson.y), lesson.net.n_parameters) == (599, 2410)
    assert round(lesson.STEPS * 32 / 599) == 8
    assert np.sum(lesson.y_careless != lesson.y[:150]) == 30


def test_adam_cancels_the_strength_of_a_lone_penalty(lesson):
    nothing = gd.Objective(lambda w: 0.0, lambda w: 0 * w)
    for strength in (0.001, 1):
        run = gd.descend(lesson.with_l2(nothing, strength), [1.0], gd.adam, 0.01, 1)
        assert run.end == pytest.approx([0.99])


def test_only_the_loud_weight_under_l2_depends_on_the_loudness(lesson):
    soft, loud = lesson.fading(0.1), lesson.fading(30)
    assert np.allclose(loud["AdamW"].path, soft["AdamW"].path[:, :1], atol=1e-5)
    assert np.allclose(loud["Adam with L2"].path[:, 0], soft["Adam with L2"].path[:, 0])
    assert abs(loud["Adam with L2"].end[0]) < 0.01 and loud["Adam with L2"].end[1] > 0.85


def test_penalty_and_decay_both_help_at_very_different_strengths(lesson):
    result = lesson.penalty_or_decay(9)
    l2, decay = curves(result).values()
    assert (best(l2), best(decay)) == (0.01, 0.3)
    assert l2[0.01] < decay[0.3] < min(l2[0.001], decay[0.001]) and l2[0.3] > 2.2
    l2_range, decay_range = (row[-1].split(" to ") for row in result["best"].rows)
    assert float(decay_range[0]) < float(l2_range[1])


def test_warm_up_makes_a_high_rate_survivable(lesson):
    dead = [count for _, count in lesson.rows]
    assert dead[0] > 16 and 0.4 < dead[1] / dead[0] < 0.6
    found = curves(lesson.which_schedule(list(lesson.schedules), 3))
    assert np.ptp([min(curve.values()) for curve in found.values()]) < 0.03
    assert [round(found[name][0.3], 1) for name in ("constant", "cosine")] == [2.3, 2.3]
    assert max(found[name][0.3] for name in ("warm-up, cosine", "WSD")) < 0.6
    assert min(found, key=lambda name: found[name][0.003]) == "constant"
    rates = [lesson.my_wsd(t, 1, 10, 2, 4) for t in range(10)]
    assert rates == [0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25]


def test_the_limits_that_get_off_the_cliff(lesson):
    assert (
        gd.check_gradient(lesson.cliff, [-0.8]) and -100 < lesson.cliff.gradient(np.r_[-0.8]) < -95
    )
    limits = [limit for _, limit in lesson.off_the_cliff.controls["max_norm"].options]
    good = [x for x in limits if lesson.off_the_cliff(x)["your clipping"].losses[-1] < 0.01]
    assert good == [x for x in limits if 0.4 <= x <= 22]
    assert lesson.off_the_cliff(24)["your clipping"].losses[-1] < 0.01
    packaged = gd.descend(lesson.cliff, [-0.8], gd.clipped(gd.basic, 2), 0.5, 20)
    assert np.allclose(packaged.path, lesson.off_the_cliff(2)["your clipping"].path)


def test_clipping_rescues_momentum_and_helps_adam(lesson):
    momentum, adamw = (
        [min(curve.values()) for curve in curves(lesson.bad_batches(rule, 3)).values()]
        for rule in (gd.momentum, gd.adamw)
    )
    assert momentum[0] > 5 * momentum[1] and 1.3 * adamw[1] < adamw[0] < momentum[0] / 3


def test_newton_schulz_evens_out_roughly(lesson):
    assert np.allclose(
        lesson.newton_schulz(lesson.G, 5), gd.rules.orthogonalise(lesson.G), atol=1e-4
    )
    five, ten = (lesson.evening_out(n)["after the repeats"][1] for n in (5, 10))
    assert five[0] < 1.2 and five[-5] > 0.65 and ten[-3] > 0.65 and np.ptp(ten[:-2]) > 0.4
    assert ten[-2] < 1e-6 and np.sum(~lesson.G.any(axis=1)) == 2


def test_the_race(lesson):
    found = curves(lesson.newer_rules(list(lesson.entrants), 3))
    lowest = {name: min(curve.values()) for name, curve in found.items()}
    assert [lowest["AdamW"], lowest["Muon"]] == pytest.approx([0.15, 0.15], abs=0.015)
    assert lowest["AdamW"] < lowest["momentum"] < 0.2 and lowest["Lion"] > lowest["your rule"]
    assert (best(found["Lion"]), best(found["AdamW"])) == (0.003, 0.03)
    assert min(found, key=lambda name: found[name][0.003]) == "Lion"
    assert all(best(curve) not in (0.001, 0.3) for curve in found.values())


@pytest.mark.parametrize("rate", [0.2, 0.25, 0.3, 0.4])
def test_the_edge_of_stability(lesson, rate):
    squared, log = (lesson.at_the_edge(rate, loss) for loss in ("squared", "log"))
    assert 1 < np.median(squared["sharpness"][1][-6:]) * rate / 2 < 1.25
    losses = squared["loss"][1]
    assert np.any(np.diff(losses) > 0) and losses[400:].min() < losses[:300].min()
    assert log["sharpness"][1][-1] < max(log["sharpness"][1]) < 2 / rate
