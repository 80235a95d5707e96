"""Lesson 05: answers as students write them, and the claims of its prose."""

import itertools

import numpy as np
import pytest
from runner import send

import gdcourse as gd


def gradient_by_loop(m, b, x, y):
    dm = db = 0
    for xi, yi in zip(x, y):
        dm -= xi * (yi - m * xi - b) / len(x)
        db -= (yi - m * xi - b) / len(x)
    return [dm, db]


def gradient_from_a_column(m, b, x, y):
    error = m * x + b - y.reshape(-1, 1)
    return (error * x).mean(), error.mean()


def gradient_into_integers(m, b, x, y):
    slopes = np.zeros(2, dtype=x.dtype)
    slopes[:] = gradient_by_loop(m, b, x, y)
    return slopes


def step_with_old_slope(m, b, x, y, rate):
    new_m = m - rate * np.mean((m * x + b - y) * x)
    return new_m, b - rate * np.mean(m * x + b - y)


def step_with_lines_swapped(m, b, x, y, rate):
    b -= rate * gradient_by_loop(m, b, x, y)[1]
    m -= rate * gradient_by_loop(m, b, x, y)[0]
    return m, b


def step_with_sums(m, b, x, y, rate):
    error = m * x + b - y
    return m - rate * error @ x, b - rate * sum(error)


def line_through_means(slope):
    return lambda x, y: (slope(x, y), np.mean(y) - slope(x, y) * np.mean(x))


def line_centring_in_place(x, y):
    middle = x.mean()
    if x.dtype == float:
        x -= middle
    m = np.polyfit(x, y, 1)[0]
    return m, y.mean() - m * middle


def huber_with(pull):
    def gradient(m, b, x, y, delta):
        pulls = np.array([pull(r, delta) for r in m * x + b - y])
        return pulls @ x / len(x), pulls.sum() / len(x)

    return gradient


RIGHT = {
    "line_gradient": [gradient_by_loop, lambda m, b, x, y: [x, x**0] @ (m * x + b - y) / len(y)],
    "line_step": [step_with_old_slope],
    "best_line": [
        lambda x, y: np.polyfit(x, y, 1),
        line_through_means(lambda x, y: np.corrcoef(x, y)[0, 1] * y.std() / x.std()),
    ],
    "huber_line_gradient": [huber_with(lambda r, d: r if abs(r) <= d else d * np.sign(r))],
}
WRONG = {
    "line_gradient": [
        (lambda m, b, x, y: (x @ (m * x + b - y), sum(m * x + b - y)), "a sum where a mean"),
        (lambda *line: gradient_by_loop(*line)[::-1], "wrong order"),
        (lambda *line: -np.array(gradient_by_loop(*line)), "signs are reversed"),
        (lambda *line: 2 * np.array(gradient_by_loop(*line)), "twice"),
        (
            lambda m, b, x, y: np.multiply(gradient_by_loop(m, b, x, y), len(x) / (len(x) - 1)),
            "n − 1",
        ),
        (gradient_from_a_column, "(n, 1)"),
        (gradient_into_integers, "integers"),
    ],
    "line_step": [
        (step_with_lines_swapped, "not simultaneous"),
        (step_with_sums, "a sum where a mean"),
    ],
    "best_line": [
        (lambda x, y: np.polyfit(x, y, 1)[::-1], "wrong order"),
        (line_through_means(lambda x, y: x @ y / (x @ x)), "through the origin"),
        (line_through_means(lambda x, y: np.cov(x, y)[1, 0] / x.var()), "different counts"),
        (line_centring_in_place, "changes its input `x`"),
    ],
    "huber_line_gradient": [
        (huber_with(min), "one side only"),
        (huber_with(lambda r, d: r if abs(r) <= d else d), "lost its sign"),
        (huber_with(lambda r, d: r * (abs(r) <= d)), "should still pull"),
    ],
}
CROWD = np.array([(2.5, 1), (2.9, -1), (2.7, 2)])


def test_the_numbers_worked_by_hand(lesson):
    three = lesson.three_x, lesson.three_y
    assert lesson.line_loss(0, 3, *three) == 1.5
    assert lesson.line_loss(2, 1, *three) == gd.exercise("line_loss_by_hand").answer
    assert lesson.my_gradient(0, 3, *three) == (-3, -1)
    assert lesson.line_step(0, 3, *three, 0.1) == pytest.approx((0.3, 3.04))
    assert gd.exercise("line_step").answer(0, 3, *three, 0.1) == pytest.approx((0.3, 3.1))
    assert lesson.my_best_line(*three) == (1.5, 1)
    assert lesson.by_hand(1.5, 1)["this line"].losses == [0.25]


def test_the_faulty_step_finds_the_line_anyway(lesson):
    m, b = 0, 3
    for _ in range(2000):
        m, b = lesson.line_step(m, b, lesson.three_x, lesson.three_y, 0.1)
    assert (m, b) == pytest.approx((1.5, 1))


def test_the_lesson_and_the_package_agree(lesson):
    x, y, w = lesson.income, lesson.food, np.array([0.3, 0.2])
    X = gd.losses.with_ones(x)
    ours, packaged = lesson.line_problem(x, y), gd.losses.squared(X, y)
    assert ours.loss(w) == pytest.approx(packaged.loss(w))
    assert ours.gradient(w) == pytest.approx(packaged.gradient(w))
    assert gd.check_gradient(lesson.huber_problem(x, y, 0.1), w)
    assert lesson.my_best_line(x, y)[::-1] == pytest.approx(gd.losses.least_squares(X, y))


def test_descent_catches_the_formula_and_an_end_point_has_the_longer_lever(lesson):
    def lifted(i):
        points = np.array(lesson.first_points)
        points[i, 1] += 0.5
        return lesson.playground(points, 0.1)

    for shown in (lifted(2), lifted(5)):
        assert shown["descent"].end == pytest.approx(shown["best"], abs=0.01)
    slope = lesson.playground(np.array(lesson.first_points), 0.1)["best"][1]
    assert abs(lifted(5)["best"][1] - slope) > 5 * abs(lifted(2)["best"][1] - slope)


def test_a_nearly_vertical_pair_counts_as_vertical(lesson):
    found = lesson.playground(np.array([[1, 1], [1.04, 2]]), 0.1)
    assert "vertical" in found["note"] and gd.explain(found["descent"]).cause == "converged"


def test_the_playground_reads_out_each_step(lesson):
    figure = lesson.playground
    figure.set(step=3)
    run = figure.scene["descent"]
    row = dict(zip(figure.readout.headers, figure.readout.rows[0]))
    shown = [float(row[name]) for name in ("intercept b", "slope m", "loss")]
    figure.set(step=60)
    assert shown == pytest.approx([*run.path[3], run.losses[3]], rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "sentence"),
    [
        (["c"], "No points"),
        (["c", "Enter"], "one point"),
        (["c", "Enter", "Enter"], "vertical line"),
        (["c", "Enter", "ArrowRight", "Enter", "ArrowRight", "ArrowUp"], "vertical line"),
    ],
)
def test_too_few_points_get_a_picture_and_a_sentence(lesson, keys, sentence):
    figure = lesson.playground
    send(figure, *({"kind": "key", "panel": 0, "key": key} for key in keys))
    error, readout, scene = figure.error, str(figure.readout), figure.scene
    send(figure, {"kind": "key", "panel": 0, "key": "r"})
    assert not error and sentence in readout and "nan" not in readout
    assert scene.get("best") is None
    for trail in scene.trails:  # the line passes through the middle of the points
        b, m = trail.w
        assert m * scene["x"].mean() + b == pytest.approx(scene["y"].mean(), abs=0.01)


def test_no_placing_makes_the_default_rate_diverge(lesson):
    rate, rng = lesson.playground.settings["learning_rate"], np.random.default_rng(0)
    corners = list(itertools.product(lesson.frame, repeat=2))
    placings = [np.array(c) for n in (1, 2, 3, 4) for c in itertools.combinations(corners, n)]
    placings += [rng.uniform(*lesson.frame, size=(n, 2)) for n in rng.integers(1, 101, size=30)]
    for points in placings:
        run = lesson.playground(points.astype(float), rate)["descent"]
        assert np.all(np.diff(run.losses) <= 1e-12)
        assert gd.curvatures(run.f, run.end)[1] <= 1 + np.mean(points[:, 0] ** 2) + 1e-6 <= 10.001


def test_a_crowd_at_the_edge_crawls_or_diverges(lesson):
    assert gd.explain(lesson.playground(CROWD, 0.1)["descent"]).cause == "crawling"
    assert lesson.playground(CROWD, 0.3)["descent"].stopped == "diverged"


def test_the_outlier_turns_only_the_squared_line(lesson):
    def slopes(outlier, delta=0.5):
        runs = lesson.tug_of_war(outlier, delta)
        return runs["squared"].end[1], runs["Huber"].end[1]

    assert slopes(-5)[0] > 0 > slopes(-6)[0]
    assert slopes(-1)[1] == pytest.approx(slopes(-10)[1]) and slopes(-10)[1] > 0.85
    assert slopes(-10, 20)[0] == pytest.approx(slopes(-10, 20)[1])
    for outlier, delta in itertools.product((-10, 4), (0.3, 2, 20)):
        run = lesson.tug_of_war(outlier, delta)["Huber"]
        assert np.abs(run.f.gradient(run.end)).max() < 1e-3


def test_engel(lesson):
    formula, squared, huber = lesson.rows
    assert len(lesson.income) == 235 and 1.5 not in lesson.income
    assert squared[1:] == pytest.approx(formula[1:], abs=1e-5)
    assert (round(formula[1], 2), formula[3], huber[3]) == (0.49, 875, 905) and formula[2] > 0
    others = lesson.income < 4.9
    slope, _ = lesson.my_best_line(lesson.income[others], lesson.food[others])
    assert others.sum() == 234 and round(slope, 2) == 0.55
    assert slope == pytest.approx(huber[1], abs=0.01)


def test_absolute_error_is_least_at_the_median(lesson):
    assert lesson.heights[np.argmin(lesson.half_squares)] == pytest.approx(8)
    assert lesson.heights[np.argmin(lesson.sizes)] == pytest.approx(4)
    assert gd.exercise("least_absolute_level").answer == np.median([13, 1, 900, 7, 4])
    misses = gd.Objective(
        lambda b, y: np.mean(abs(b - y)), lambda b, y: np.mean(np.sign(b - y)), lesson.values
    )
    hopping = gd.descend(misses, 0.01, max_steps=500)
    assert abs(hopping.path[-1] - hopping.path[-2]) > 0.01 and abs(hopping.end - 4) < 0.1


@pytest.mark.parametrize("order", ["mb", "bm"])
def test_one_slider_at_a_time_reaches_the_goal(lesson, order):
    at = {"m": 0.0, "b": 3.0}

    def loss(**moved):
        return lesson.by_hand(**at | moved)["this line"].losses[0]

    for name in order * 15:
        slider = lesson.by_hand.controls[name]
        stops = np.arange(slider.min, slider.max, slider.step)
        at[name] = min(stops, key=lambda value: loss(**{name: value}))
    assert loss() < 0.26


def test_a_bracket_closed_too_soon_is_named_in_plain_words():
    def too_soon(m, b, x, y):
        return np.mean(m * x + b - y) * x, np.mean(m * x + b - y)

    assert "outside a mean" in gd.exercise("line_gradient").check(too_soon).message
