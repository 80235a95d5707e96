"""explain is scored on runs whose cause is known by construction, then tried on awkward ones."""

import re
from functools import partial

import numpy as np
import pytest

import gdcourse as gd
from gdcourse import landscapes as land
from gdcourse.curvature import curvatures, hessian_times
from gdcourse.explain import explain
from gdcourse.network import Network
from gdcourse.rules import adamw
from gdcourse.schedules import exponential_decay


class Builder:
    """Makes runs on landscapes whose loss and parameters are scaled and shifted at random.

    Starts, rates and curvatures are given in the units of the original landscape.
    """

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def between(self, low, high):
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def descend(self, f, start, rate, steps, decay=None, unit_steps=False, **settings):
        height, width = self.between(1e-4, 1e4), self.between(1e-2, 1e2)
        offset = self.pick(0, 0, 100, -100, 1e4) * height
        shift = self.pick(0, 0, 3, -10) * width
        disguised = gd.Objective(
            lambda w, *rows: height * f.loss_function((w - shift) / width, *rows) + offset,
            lambda w, *rows: height / width * f.gradient_function((w - shift) / width, *rows),
            f.data,
        )
        rate *= width if unit_steps else width**2 / height
        if "precision" in settings:
            units = {"gradient": height / width, "loss": height, "step": width}
            settings["precision"] *= units[settings["stop_on"]]
        rate = exponential_decay(rate, decay) if decay else rate
        start = np.asarray(start) * width + shift
        return gd.descend(disguised, start, learning_rate=rate, max_steps=steps, **settings)

    def quadratic(self, curvatures):
        turn, _ = np.linalg.qr(self.rng.normal(size=(len(curvatures),) * 2))
        hessian = turn @ np.diag(curvatures) @ turn.T
        f = gd.Objective(lambda w: w @ hessian @ w / 2, lambda w: hessian @ w)
        return f, turn @ self.rng.uniform(1, 3, len(curvatures))

    def bowl(self):
        """A landscape with curvatures from 1/2 to 1, and a start."""
        if self.rng.random() < 0.3:
            return land.parabola(1), self.between(1, 5)
        return self.quadratic(np.linspace(0.5, 1, self.pick(2, 2, 5, 40)))

    def converged(self):
        rule = self.pick(gd.basic, gd.momentum, gd.nesterov, gd.line_search)
        f, start, rate = self.pick(
            (*self.bowl(), 0.3),
            (*self.bowl(), 0.5),
            (land.two_dips, self.pick(1.3, -1.3), 0.03),
            (land.many_minima, land.many_minima.start, 0.05),
            (land.saddle, (-2, 0.5), 0.1),
            (land.plateau, (1, 0.5), 0.1),
        )
        return self.descend(f, start, rate, 300, rule=rule)

    def diverged(self):
        f, start, rate = self.pick(
            (*self.bowl(), self.between(2.05, 2.5)),
            (*self.bowl(), self.between(2.5, 1000)),
            (land.rosenbrock, (-1.2, 1), self.between(0.01, 1)),
            (land.two_dips, 1.8, self.between(0.3, 3)),
        )
        rule = gd.momentum if rate > 5 else gd.basic
        return self.descend(f, start, rate, self.pick(60, 200), rule=rule)

    def oscillating(self):
        if self.rng.random() < 0.5:
            return self.descend(land.parabola(1), 2, 2 - self.between(0.01, 0.05), 40)
        return self.descend(*self.bowl(), 0.5, 60, rule=partial(gd.momentum, beta=0.97))

    def bouncing(self):
        f, start, rate = self.pick(
            (*self.bowl(), 2), (kink, 2.1, 0.25), (land.plateau, (1, 0.5), self.between(2.3, 4))
        )
        if rate == 2 and np.size(start) > 2:
            return self.descend(f, start, 0.13, 200, unit_steps=True, rule=signs)
        return self.descend(f, start, rate, 200)

    def crawling(self):
        f, start = self.pick(
            self.bowl(), self.bowl(), (land.two_dips, 1.8), (land.saddle, (-2, 1.5))
        )
        rule = self.pick(gd.basic, gd.basic, gd.adam, gd.adagrad)
        adaptive = rule is not gd.basic
        return self.descend(f, start, self.between(1e-6, 1e-4), 100, None, adaptive, rule=rule)

    def still_descending(self):
        steps = self.pick(5, 20, 100)
        return self.descend(*self.bowl(), self.between(1.8, 2.5) / steps, steps)

    def stopped_early(self):
        stop_on, precision = self.pick(("loss", 0.01), ("step", 0.01), ("gradient", 0.05))
        if stop_on == "gradient" or self.rng.random() < 0.3:
            f, start, rate = *self.quadratic([self.between(1e-4, 1e-2), 1]), 0.5
        else:
            f, start, rate = *self.bowl(), self.between(1e-5, 1e-3)
        return self.descend(f, start, rate, 200, precision=precision, stop_on=stop_on)

    def stalled(self):
        return self.descend(*self.bowl(), self.between(0.01, 0.2), 100, self.between(0.5, 0.85))

    def saddle(self):
        start = (self.between(1, 3), self.pick(0, 1e-12))
        return self.descend(land.saddle, start, self.between(0.1, 0.3), 60)

    def maximum(self):
        f, start = self.pick((ripples, 0.0), (ripples, np.zeros(2)), (ripples, np.zeros(30)))
        return self.descend(f, start, 0.1, 50, rule=self.pick(gd.basic, gd.momentum))

    def plateau(self):
        angle = self.rng.uniform(0, 2 * np.pi)
        start = self.between(4, 6) * np.array([np.cos(angle), np.sin(angle)])
        return self.descend(land.plateau, start, self.between(0.05, 0.5), 100)

    def zigzagging(self):
        f, start = self.quadratic([1 / self.between(50, 5000), *[1] * self.pick(1, 1, 4)])
        return self.descend(f, start, self.between(1.7, 1.97), self.pick(20, 50))

    def noise_floor(self):
        f = self.pick(land.average(self.rng.normal(5, 2, 50)), land.with_noise(land.bowl, 2))
        return self.descend(f, f.start, self.between(0.05, 0.3), 500, batch_size=1, replace=True)

    def wrong_gradient(self):
        f, start = self.pick(self.bowl(), (land.rosenbrock, (-1.2, 1)), (land.two_dips, 1.8))
        slip = self.pick(lambda g: -g, lambda g: 2 * g, lambda g: g / 2, lambda g: g + 1)
        wrong = gd.Objective(f.loss, lambda w: slip(f.gradient(w)))
        return self.descend(wrong, start, self.between(1e-3, 1), 100)


CAUSES = (
    "converged", "diverged", "oscillating", "bouncing", "crawling", "still descending",
    "stopped early", "stalled", "saddle", "maximum", "plateau", "zigzagging", "noise floor",
    "wrong gradient",
)  # fmt: skip
kink = gd.Objective(lambda w: np.abs(w).sum(), np.sign)
ripples = gd.Objective(lambda w: np.cos(w).sum(), lambda w: -np.sin(w))


def signs(w, steps):
    for f, rate in steps:
        w = w - rate * np.sign(f.gradient(w))
        yield w


def known_runs(seed, each=20):
    builder = Builder(seed)
    makers = {cause: getattr(builder, cause.replace(" ", "_")) for cause in CAUSES}
    return [(cause, make()) for cause, make in makers.items() for _ in range(each)]


@pytest.fixture(scope="module")
def verdicts():
    return [(cause, explain(run)) for cause, run in known_runs(seed=0)]


def test_names_the_cause_of_95_per_cent_of_runs(verdicts):
    misses = [(cause, said.cause) for cause, said in verdicts if said.cause != cause]
    assert len(verdicts) >= 200
    assert len(misses) <= 0.05 * len(verdicts), misses


def test_calls_no_failed_run_converged(verdicts):
    assert {cause for cause, said in verdicts if said.cause == "converged"} == {"converged"}


def test_wording_is_short_and_rounded(verdicts):
    for _, said in verdicts:
        assert len(said.headline) <= 70
        assert str(said) == repr(said) == said.text
        assert 2 <= len(re.findall(r"\.(?: |$)", said.text)) <= 3, said
        assert not re.search(r"\b(nan|inf|global)\b|\.\d*[1-9]\d{3}", said.headline + said.text), (
            said
        )


def test_divergence_gives_the_largest_safe_rate():
    said = explain(gd.descend(land.valley, land.valley.start, learning_rate=0.05))
    assert "2/50 = 0.04" in said.text
    assert "0.04" in said.headline


@pytest.mark.parametrize("rule", [gd.momentum, gd.nesterov, lambda w, steps: gd.basic(w, steps)])
def test_the_safe_rate_is_claimed_for_basic_descent_only(rule):
    said = explain(gd.descend(land.valley, land.valley.start, rule, learning_rate=0.5))
    assert said.cause == "diverged"
    assert "0.04" not in said.text + said.headline


def test_a_local_minimum_is_called_local_when_a_lower_one_is_known():
    high, low = (gd.descend(land.two_dips, start, learning_rate=0.03) for start in (1.8, -1.8))
    assert "local minimum" in explain(high).headline
    assert explain(low).cause == "converged"
    assert "local" not in explain(low).headline


def uphill(w, steps):
    for f, rate in steps:
        w = w + rate * f.gradient(w)
        yield w


def logistic(X, y):
    return gd.Objective(
        lambda w, X, y: np.logaddexp(0, -y * (X @ w)).mean(),
        lambda w, X, y: -X.T @ (y * np.exp(-np.logaddexp(0, y * (X @ w)))) / len(y),
        data=(np.array(X, dtype=float), np.array(y)),
    )


square = land.parabola()
separable = logistic([[1, -2], [1, -1], [1, 1], [1, 3]], [-1, -1, 1, 1])
mixed = logistic([[1, -2], [1, -1], [1, 1], [1, 3]], [-1, 1, -1, 1])
quartic = gd.Objective(lambda w: w**4, lambda w: 4 * w**3)
ring = gd.Objective(lambda w: (w @ w - 1) ** 2, lambda w: 4 * (w @ w - 1) * w)
trough = gd.Objective(lambda w: (w.sum() - 1) ** 2, lambda w: np.full(2, 2 * (w.sum() - 1)))
ledge = gd.Objective(lambda w: w**3 + w**4 / 4, lambda w: 3 * w**2 + w**3)
dome = gd.Objective(lambda w: -(w**2), lambda w: -2 * w)
matrix = gd.Objective(lambda w: ((w - 1) ** 2).sum(), lambda w: 2 * (w - 1))
run = gd.descend

AWKWARD = {
    "no steps": ("no steps", lambda: run(square, 2, max_steps=0)),
    "one perfect step": ("converged", lambda: run(square, 2, learning_rate=0.5, max_steps=1)),
    "one ordinary step": ("still descending", lambda: run(square, 2, max_steps=1)),
    "starts at the bottom": ("converged", lambda: run(square, 0)),
    "overflows at once": ("diverged", lambda: run(square, 2, learning_rate=1e300)),
    "diverges slowly": ("diverged", lambda: run(square, 2, learning_rate=1.002)),
    "wrong sign": ("uphill", lambda: run(square, 2, uphill)),
    "by hand, shrinking": ("converged", lambda: gd.Run(square, 2 * 0.8 ** np.arange(50))),
    "by hand, growing": ("diverged", lambda: gd.Run(square, 2 * (-1.2) ** np.arange(50))),
    "by hand, overflowed": ("diverged", lambda: gd.Run(square, [2, -1e200, np.inf, np.nan])),
    "thinned": ("converged", lambda: run(square, 2, record_every=50)),
    "thinned crawl": ("crawling", lambda: run(square, 2, learning_rate=1e-4, record_every=10)),
    "thinned bounce": ("bouncing", lambda: run(square, 2, learning_rate=1, record_every=2)),
    "thinned bounce, rate unknown": (
        "cannot tell",
        lambda: gd.Run(square, [2, 2, 2], step_numbers=np.arange(3) * 2, costs=np.arange(3) * 2),
    ),
    "kink, constant rate": ("bouncing", lambda: run(kink, 2.03)),
    "kink, decaying rate": ("converged", lambda: run(kink, 2, gd.basic, exponential_decay(1, 0.9))),
    "signs, constant rate": ("bouncing", lambda: run(land.bowl, (2.03, 1.02), signs)),
    "weight decay": ("stalled", lambda: run(matrix, 3, partial(adamw, weight_decay=5), 0.02, 500)),
    "separable classes": ("no minimum", lambda: run(separable, (0, 0), learning_rate=1)),
    "separable, with Adam": ("no minimum", lambda: run(separable, (0, 0), gd.adam, 1, 1000)),
    "mixed classes": ("converged", lambda: run(mixed, (0, 0), learning_rate=1)),
    "upside down": ("no minimum", lambda: run(dome, 1, learning_rate=1)),
    "flat bottom": ("converged", lambda: run(quartic, 1, gd.line_search, 1e6)),
    "a ring of minima": ("converged", lambda: run(ring, (0.1, 0.2), gd.basic, 0.02, 70)),
    "a line of minima": ("converged", lambda: run(trough, (3, 2))),
    "a ledge": ("plateau", lambda: run(ledge, 1, max_steps=2000)),
    "matrix parameters": ("converged", lambda: run(matrix, np.zeros((6, 7)))),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_runs(name):
    cause, make = AWKWARD[name]
    said = explain(make())
    assert said.cause == cause, said
    assert not re.search(r"\b(nan|inf)\b|e-[1-9]\d", said.text), said


def test_converged_is_true_for_every_rule_and_rate():
    rules = gd.basic, gd.line_search, gd.momentum, gd.nesterov, gd.adagrad, gd.rmsprop, gd.adam
    builder, claims = Builder(1), 0
    for _ in range(300):
        f = builder.pick(land.valley, land.rosenbrock, land.saddle, land.plateau, land.two_dips)
        start = np.squeeze([builder.rng.uniform(*side) for side in f.window])
        rate, steps = builder.between(1e-3, 2), builder.pick(3, 30, 200)
        walk = run(f, start, builder.pick(*rules, signs), rate, steps)
        if explain(walk).cause == "converged":
            claims += 1
            left = min(np.linalg.norm(walk.end - minimum) for minimum in f.minima)
            assert left <= 0.02 * np.linalg.norm(walk.end - start)
    assert claims > 30


def test_a_big_problem_costs_a_bounded_number_of_evaluations():
    c, calls = np.geomspace(1e-3, 1, 2400), []
    f = gd.Objective(
        lambda w: calls.append("loss") or c @ w**2 / 2, lambda w: calls.append("gradient") or c * w
    )
    walk = run(f, np.ones(2400), max_steps=500)
    calls.clear()
    assert explain(walk).cause == "still descending"
    assert len(calls) < 130


def test_a_network_that_is_learning_well_is_not_crawling():
    X = np.random.default_rng(0).normal(size=(100, 4))
    network = Network(4, 16, 2)
    f = network.objective(X, (X[:, 0] * X[:, 1] > 0).astype(int))
    assert explain(run(f, network.start(), learning_rate=0.3)).cause == "still descending"
    assert explain(run(f, network.start(), learning_rate=1e-4)).cause == "crawling"


def test_explain_needs_a_run():
    with pytest.raises(TypeError, match="needs a run"):
        explain(square)


def test_curvatures_of_small_problems_are_exact():
    assert curvatures(square, 3) == pytest.approx((2, 2))
    assert curvatures(land.turned_valley, (1, 2)) == pytest.approx((1, 50))
    assert curvatures(land.saddle, (0, 0)) == pytest.approx((-1, 1))
    assert hessian_times(land.valley, np.ones(2), np.array([1, 2])) == pytest.approx([1, 100])


def test_curvatures_of_big_problems_lie_just_inside_the_true_range():
    f, start = Builder(0).quadratic(np.linspace(-1, 10, 300))
    for w in (start, 0 * start):
        smallest, largest = curvatures(f, w)
        assert -1.0001 < smallest < -0.7
        assert 9.7 < largest < 10.0001


@pytest.mark.parametrize("start", [(-2, -4), (-2, -2), (-3, -3)])
def test_rattling_round_a_sharp_minimum_is_neither_diverged_nor_converged(start):
    run = gd.descend(land.four_wells, start, learning_rate=0.015, max_steps=80)
    assert explain(run).cause in ("bouncing", "oscillating")


@pytest.mark.parametrize("rate", [0.005, 0.008, 0.011, 0.013, 0.016, 0.02, 0.2])
def test_a_lucky_stretch_at_the_noise_floor_is_not_progress(rate):
    numbers, path = [3, 4, 5, 30], [0.0]
    for sample in np.random.default_rng(0).choice(numbers, size=600):
        path.append(path[-1] - rate * (path[-1] - sample))
    assert explain(gd.Run(land.average(numbers), path, batch_size=1)).cause == "noise floor"


def test_a_rate_at_the_limit_is_no_bounce_unless_the_run_bounces():
    along_the_floor = gd.descend(land.valley, (-4, 0), learning_rate=0.04, max_steps=50)
    assert explain(along_the_floor).cause == "still descending"


def test_ground_beside_a_hilltop_is_no_plateau():
    for start in (0.12, 0.127, 0.13):
        assert (
            explain(gd.descend(land.two_dips, start, learning_rate=0.01, max_steps=40)).cause
            == "maximum"
        )


def test_a_run_that_was_shaken_and_then_came_to_rest_has_converged():
    shaken = np.random.default_rng(0).normal(size=200)
    assert (
        explain(gd.Run(land.parabola(), [3, *shaken, *0.5 ** np.arange(30)])).cause == "converged"
    )


def test_on_a_bowl_the_distance_left_is_exact():
    run = gd.descend(
        land.parabola(), 2, learning_rate=0.01, max_steps=200, precision=1e-3, stop_on="loss"
    )
    assert f"about {run.end:.2g} short" in explain(run).headline


def test_a_run_that_ends_by_swinging_uphill_has_not_converged():
    run = gd.descend(land.valley, land.valley.start, gd.momentum, 0.075)
    assert run.losses[-1] > 2 * run.losses[-2] and explain(run).cause != "converged"


@pytest.mark.parametrize(
    ("f", "start", "rate", "steps"),
    [(land.four_wells, (4, -2), 0.019, 80)]
    + [(land.many_minima, start, 1, 40) for start in [(1, -4), (-1, 2), (4, 1), (1, -3.6)]],
)
def test_swings_about_a_minimum_that_is_too_sharp_are_bounces(f, start, rate, steps):
    assert explain(gd.descend(f, start, learning_rate=rate, max_steps=steps)).cause == "bouncing"
