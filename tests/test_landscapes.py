"""Every landscape's gradient, minima and map are what they claim to be."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gdcourse as gd
from gdcourse import landscapes
from gdcourse.curvature import curvatures

ALL = {name: f for name, f in vars(landscapes).items() if isinstance(f, landscapes.Landscape)} | {
    "average": landscapes.average([3, 5, 40]),
    "parabola": landscapes.parabola(7),
    "ellipse": landscapes.ellipse(2, 9, degrees=30),
    "noisy plane": landscapes.with_noise(landscapes.saddle, 2),
    "noisy line": landscapes.with_noise(landscapes.two_dips, 2),
}
every_landscape = pytest.mark.parametrize("f", ALL.values(), ids=ALL)


def scatter(f, n):
    points = np.random.default_rng(0).uniform(*np.transpose(f.window), size=(n, len(f.window)))
    return points.reshape(n, *np.shape(f.start))


@every_landscape
def test_the_gradient_is_the_slope_of_the_loss(f):
    for w in scatter(f, 20):
        assert_allclose(f.gradient(w), gd.numerical_gradient(f.loss, w), rtol=1e-6, atol=1e-7)
        assert gd.check_gradient(f, w)


@every_landscape
def test_each_minimum_is_level_and_curves_up(f):
    assert len(f.minima)
    for w in f.minima:
        assert_allclose(f.gradient(w), 0, atol=1e-10)
        assert curvatures(f, w)[0] > 0.1


@every_landscape
def test_the_lowest_minimum_comes_first(f):
    losses = f.losses(f.minima)
    assert (np.diff(losses) > -1e-12).all()
    assert f.losses(scatter(f, 2000)).min() >= losses[0]


@every_landscape
def test_the_window_holds_the_start_and_the_minima(f):
    low, high = np.transpose(f.window)
    for w in (f.start, *f.minima):
        assert np.all((low < w) & (w < high))


@every_landscape
@pytest.mark.parametrize("n", [2, 7])
def test_a_stack_of_points_gives_each_points_own_answer(f, n):
    points = scatter(f, n)
    assert_allclose(f.loss(points.T), [f.loss(w) for w in points])
    assert_allclose(f.gradient(points.T).T, [f.gradient(w) for w in points])


@pytest.mark.parametrize("f", [landscapes.two_dips, landscapes.saddle, landscapes.many_minima])
def test_no_minimum_in_the_window_is_left_off_the_map(f):
    ends = gd.descend_many(f, scatter(f, 300), learning_rate=0.02, max_steps=1500).ends
    gaps = np.abs(ends[:, None] - f.minima).reshape(300, len(f.minima), -1).max(axis=2)
    assert gaps.min(axis=1).max() < 1e-6
    assert len(set(gaps.argmin(axis=1))) == len(f.minima)


def test_an_ellipse_has_its_gentle_curvature_in_the_given_direction():
    f, gentle = landscapes.ellipse(2, 9, degrees=30), np.array([3**0.5 / 2, 1 / 2])
    assert curvatures(f, (1, 1)) == pytest.approx((2, 9))
    assert_allclose(f.gradient(gentle), 2 * gentle)


def test_the_average_needs_finite_samples():
    for samples in ([], [1, np.nan]):
        with pytest.raises(ValueError, match="samples must be"):
            landscapes.average(samples)


@pytest.mark.parametrize("f", [landscapes.two_dips, landscapes.bowl])
def test_noise_has_the_given_size_and_cancels_over_all_rows(f):
    noisy, w = landscapes.with_noise(f, 3), np.array(f.start)
    assert noisy.loss(w) == f.loss(w)
    errors = [noisy.batch([row]).gradient(w) - f.gradient(w) for row in range(noisy.n_rows)]
    assert_allclose(np.mean(errors, axis=0), 0, atol=1e-12)
    assert_allclose(np.std(errors, axis=0), 3, rtol=0.1)
    assert gd.check_gradient(noisy.batch([0, 5]), w)


def test_no_noise_changes_nothing():
    f = landscapes.bowl
    quiet = gd.descend(landscapes.with_noise(f, 0), f.start, batch_size=1)
    assert_allclose(quiet.path, gd.descend(f, f.start).path)


def test_a_line_search_stays_cheap_at_the_bottom_of_the_ripples():
    ripples = gd.landscapes.many_minima
    run = gd.descend(ripples, (0.3, 0.2), gd.line_search, learning_rate=2, max_steps=200)
    assert run.evaluations < 10 * run.steps
