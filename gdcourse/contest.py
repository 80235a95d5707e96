"""Comparing methods fairly: one problem, one finishing line and one tuning budget for all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import data, losses
from .descent import descend
from .inputs import Array, Point
from .linear_models import SGDL2RegularizedLogisticRegression
from .objective import Objective
from .rules import Rule
from .run import Run
from .schedules import cosine_decay
from .show.charts import LossCurve, Track
from .show.tables import Table, table

RATES = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5]
TOLERANCE = 0.01  # a run has converged once its loss stays this close to the lowest


@dataclass(eq=False, repr=False)
class Contest:
    """A problem, and the terms on which every method attempts it."""

    f: Objective
    start: Point
    lowest: float  # the loss at the minimum
    steps: int
    batch_size: int | None = None
    record_every: int = 1

    def run(self, rule: Rule, rate: float, decay: bool = False, seed: int = 0) -> Run:
        """One run. With `decay`, the rate falls to zero along a cosine."""
        return descend(
            self.f,
            self.start,
            rule,
            learning_rate=cosine_decay(rate, self.steps) if decay else rate,
            max_steps=self.steps,
            batch_size=self.batch_size,
            seed=seed,
            record_every=self.record_every,
        )

    def cost(self, run: Run) -> float:
        """The evaluations that a run needed to converge, or infinity if it never did."""
        outside = ~(run.losses - self.lowest < TOLERANCE)  # NaN is outside too
        late = run.step_numbers > 0.9 * self.steps  # dipping in at the very end is not staying
        if outside[late].any() or run.stopped == "diverged":
            return math.inf
        return int(run.costs[np.flatnonzero(outside)[-1] + 1]) if outside.any() else 0

    def rank(self, run: Run) -> tuple[float, float]:
        """Smaller is better: the cost, and then the final loss."""
        return self.cost(run), math.inf if run.stopped == "diverged" else run.losses[-1]

    def best_rate(self, rule: Rule, decay: bool = False, rates: Sequence[float] = RATES) -> float:
        """The tuning budget is one run at each rate. Runs that soar on the way come last."""

        def score(rate: float) -> tuple[bool, float, float]:
            run = self.run(rule, rate, decay)
            late = run.losses[len(run.losses) * 3 // 4 :].mean()  # one last loss could be luck
            return not run.losses.max() <= 10 * run.losses[0], self.cost(run), late

        return min(rates, key=score)

    def ranking(self, runs: dict[str, Run]) -> Table:
        """A row for each run, best first. Only those that converged get a place; ties share it."""
        rows, ranks = [], {name: self.rank(run) for name, run in runs.items()}
        for name, (cost, loss) in sorted(ranks.items(), key=lambda item: item[1]):
            place = 1 + sum(other < cost for other, _ in ranks.values())
            outcome = [cost, "diverged" if loss == math.inf else loss]
            rows.append([place if cost < math.inf else "–", name, first_rate(runs[name]), *outcome])
        return table(rows, ["place", "method", "rate", "cost", "final loss"], digits=2)


class Digits(Contest):
    """Logistic regression that tells a handwritten 8 from a 3, with a weight for each pixel."""

    def __init__(self) -> None:
        digits, strength = data.digits(), 0.001
        chosen = np.isin(digits.y, [3, 8])
        X, y = losses.with_ones(digits.X[chosen] / 16), digits.y[chosen] == 8
        self.X, self.X_held, self.y, self.y_held = data.split(X, y)
        f = losses.logistic(self.X, self.y, strength)
        model = SGDL2RegularizedLogisticRegression(regularization_strength=strength)
        self.best = model.fit(self.X[:, 1:], self.y).run_.end  # the weights at the minimum
        lowest = f.loss(self.best)
        super().__init__(f, np.zeros(65), lowest, steps=500, batch_size=16, record_every=5)

    def accuracy(self, run: Run) -> Array:
        """On the held-out images, at each point of the path."""
        return np.asarray(losses.accuracy(run.path.T, self.X_held, self.y_held))

    def enter(self, rule: Rule, decay: bool = False) -> list[Run]:
        """Tune the rate on one shuffle of the rows, then run it on five others."""
        rate = self.best_rate(rule, decay)
        return [self.run(rule, rate, decay, seed) for seed in range(1, 6)]

    def loss_panel(self) -> LossCurve:
        line = {"converged": TOLERANCE}
        return LossCurve(self.lowest, levels=line, ylim=(1e-4, 5), title="Training loss")

    def accuracy_panel(self) -> Track:
        title = "Held-out accuracy, early on"
        return Track({"accuracy": self.accuracy}, xlim=(0, 150), ylim=(0.3, 1.02), title=title)

    def results(self, entries: dict[str, list[Run]], seconds: bool = False) -> Table:
        """A row for each method, cheapest first, with medians over its runs."""
        rows: list[list[Any]] = []
        for name, runs in entries.items():
            costs = [self.cost(run) for run in runs]
            loss = np.median([run.losses[-1] for run in runs])
            right = np.median([self.accuracy(run)[-1] for run in runs])
            row = [name, first_rate(runs[0]), np.median(costs), f"{min(costs)} to {max(costs)}"]
            row += [f"{loss:.4f}", f"{right:.1%}"]
            if seconds:
                times = [run.seconds * n / max(1, run.evaluations) for run, n in zip(runs, costs)]
                row.append(f"{np.median(times):.4f}")
            rows.append(row)
        headers = ["method", "rate", "cost", "range of costs", "final loss", "accuracy"]
        headers += ["seconds to converge"] if seconds else []
        return table(sorted(rows, key=lambda row: row[2]), headers)


def first_rate(run: Run) -> float | None:
    return run.learning_rate(0) if callable(run.learning_rate) else run.learning_rate
