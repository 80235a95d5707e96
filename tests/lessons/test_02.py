"""Lesson 02: answers as students write them, and the claims of its prose."""

import numpy as np
import pytest

import gdcourse as gd


def path_changed_in_place(gradient, start, rate, steps):
    w = np.array(start) if np.ndim(start) else start
    path = [w]
    for _ in range(steps):
        w -= rate * gradient(w)
        path.append(w)
    return path


def path_by_while(gradient, start, rate, steps):
    path = [np.copy(start)]
    while len(path) <= steps:
        path.append(path[-1] - gradient(path[-1]) * rate)
    return np.array(path)


def slopes_nudging(as_floats):
    def slopes(loss, w, h):
        w = w.astype(float) if as_floats else w
        found = []
        for i in range(len(w)):
            up, down = w.copy(), w.copy()
            up[i], down[i] = w[i] + h, w[i] - h
            found.append((loss(up) - loss(down)) / h / 2)
        return found

    return slopes


RIGHT = {
    "tilted_gradient": [lambda w: np.array([[2, 1], [1, 4]]) @ w - [2, 0]],
    "descent_path": [path_by_while],
    "measured_gradient": [slopes_nudging(as_floats=True)],
}
WRONG = {
    "tilted_gradient": [
        (lambda w: [2 * w[0] - 2, 4 * w[1]], "left out"),
        (lambda w: [2 - 2 * w[0] - w[1], -4 * w[1] - w[0]], "wrong sign"),
    ],
    "descent_path": [
        (path_changed_in_place, "one array many times"),
        (lambda g, w, rate, n: path_by_while(g, w, -rate, n), "climbs"),
    ],
    "measured_gradient": [
        (slopes_nudging(as_floats=False), "array of integers"),
        (lambda L, w, h: [(L(w + h * e) - L(w)) / h for e in np.eye(len(w))], "one side only"),
    ],
}


def test_the_first_loss_has_its_minimum_where_marked_and_the_steps_shorten(lesson):
    assert gd.descend(lesson.f, 2.0).end == pytest.approx(0.3517, abs=1e-4)
    assert np.all(np.diff(np.abs(np.diff(lesson.tangents(2.6).path))) < 0)


def test_four_regimes(lesson):
    assert gd.explain(lesson.regimes(0.01)["basic"]).cause == "crawling"
    assert (
        np.all(lesson.regimes(0.49)["basic"].path > 0) and lesson.regimes(0.5)["basic"].path[1] == 0
    )
    swings = lesson.regimes(0.9)["basic"].path
    assert np.allclose(swings[1:] / swings[:-1], 1 - 0.9 * 2)
    assert set(lesson.regimes(1)["basic"].path) == {2, -2}
    assert lesson.regimes(1.2)["basic"].stopped == "diverged"


def test_the_bowl_is_the_one_in_the_text(lesson):
    assert np.allclose(gd.descend(lesson.bowl, (-4, 1), max_steps=1).end, (-3.6, 0.7))


def test_the_goal_on_the_tilted_bowl(lesson):
    assert gd.check_gradient(lesson.tilted, [0.3, -1])
    assert np.allclose(lesson.my_gradient([8 / 7, -2 / 7]), 0)
    gaps = {n: lesson.your_descent(n / 100)["descent"].losses + 1 / 7 for n in range(1, 61)}
    assert [n for n, gap in gaps.items() if gap[-1] < 1e-6] == list(range(22, 39))
    assert min(n for n, gap in gaps.items() if gap[-1] > 1e-6 + gap[-2]) == 46
    assert gd.explain(lesson.your_descent(0.46)["descent"]).cause == "diverged"
    assert np.round(gd.curvatures(lesson.tilted, [0, 0]), 1).tolist() == [1.6, 4.4]


def test_the_sweep_picks_0_3(lesson):
    finals = [run.losses[-1] for run in lesson.sweep.values()]
    assert np.all(np.diff(finals[:6]) < 0) and finals[6] > finals[5]
    assert lesson.sweep["rate 1"].stopped == "diverged"


def test_the_kink_hops(lesson):
    assert set(lesson.hopping.path[3:].round(9)) == {0.1, -0.2}


def test_the_penguins_limit_in_millimetres_and_metres(lesson):
    limit = 2 / np.mean(lesson.flipper**2)
    assert round(0.001 / limit) == 20 and round(limit * 1e6) == 49
    exact = lesson.flipper @ lesson.mass / (lesson.flipper @ lesson.flipper)
    assert lesson.fitted.end == pytest.approx(exact)
