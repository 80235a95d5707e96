"""Mistakes that can happen in any exercise."""

import dis
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

import numpy as np

from ..objective import Objective
from ..run import Run
from .behaviour import Case, Outcome, as_numbers, same

POWERS = "Python writes a power as `w**2`. The sign `^` means something else."
COMMON_ERRORS = {  # words in an exception, and what they mean
    "truth value of an array": "A whole array was used where one number is needed, as it is by "
    "`if`, `while`, `max` and `min`. Reduce it to one number, or work entry by entry with "
    "`np.maximum`, `np.minimum` or `np.where`.",
    "mismatch in its core dimension": "The shapes in a product do not fit: the two sizes that "
    "touch must be equal. Print each `.shape`, and look for a missing `.T` or column.",
    "'numpy.float64' has no len()": "Here the input is a single number, which has no `len`. To "
    "start from zero whatever the shape, use `0` or `np.zeros_like(w)`.",
    "UnboundLocalError": "A variable is used before it has a value. If it carries over from one "
    "step to the next, give it a first value before the loop.",
    "for ^": POWERS,
    "bitwise_xor": POWERS,
    "column_stack() takes 1": "`np.column_stack` takes one list: `np.column_stack([a, b])`.",
}


@dataclass
class Trial:
    """One input, what the student's function did with it, and what it should have given."""

    case: Case
    got: Outcome
    wanted: Any


def notebook_data(function: Any) -> str | None:
    """A function that reads the notebook's `X`, where it was handed an `X_batch`."""
    if not inspect.isfunction(function):
        return None
    for name in _outside_names(function.__code__):
        if isinstance(function.__globals__.get(name), np.ndarray | Objective):
            return (
                f"Your function uses the notebook's own `{name}`, but the checker tries it "
                "on other data. Work only from what the function is given."
            )
    return None


def _outside_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield step.argval
        elif isinstance(step.argval, CodeType):  # a lambda, or a comprehension
            yield from _outside_names(step.argval)


def nothing_returned(trial: Trial) -> str | None:
    if trial.got.value is not None:
        return None
    if trial.got.printed:
        return (
            "Your function prints but returns None. `print` shows a value to you; `return` "
            "hands it to the code that asked."
        )
    return "Your function returned None. Does every way through it end in a `return`?"


def one_array_many_times(trial: Trial) -> str | None:
    value = trial.got.value
    if not (isinstance(value, list) and len(value) > 1 and isinstance(value[-1], np.ndarray)):
        return None
    if value[-1] is not value[-2]:
        return None
    return (
        "Your list holds one array many times, so every entry shows its final value. An update "
        "such as `w -= ...` changes the array in place. Make a new one at each step."
    )


def whole_run(trial: Trial) -> str | None:
    if isinstance(trial.got.value, Run) and not isinstance(trial.wanted, Run):
        return "That is a whole run. Its last point is `run.end`, and all its points `run.path`."
    return None


def wrong_shape(trial: Trial) -> str | None:
    got, wanted = as_numbers(trial.got.value), as_numbers(trial.wanted)
    if got is None or wanted is None or got.shape == wanted.shape:
        return None
    if got.ndim == wanted.ndim and got.shape[1:] == wanted.shape[1:]:
        return None  # only the length differs, which the first difference explains better
    should = f"shape {wanted.shape}" if wanted.ndim else "one number"
    has = f"has shape {got.shape}" if got.ndim else "is one number"
    message = f"Your result {has}, where {should} is needed."
    if got.ndim > wanted.ndim and got.size > wanted.size:
        trap = ", or did a row meet a column? Shapes (n,) and (n, 1) give (n, n)."
        is_table = got.ndim == 2 and isinstance(trial.got.value, np.ndarray)
        return f"{message} Is a mean or a sum missing{trap if is_table else '?'}"
    return f"{message} Print the `.shape` of each piece to see where it goes astray."


def wrong_shape_in_a_part(trial: Trial) -> str | None:
    """For a result that is several arrays, such as a network's four slopes."""
    got, wanted = trial.got.value, trial.wanted
    if not (isinstance(got, list | tuple) and isinstance(wanted, list | tuple)):
        return None
    for i, pair in enumerate(zip(got, wanted) if len(got) == len(wanted) else []):
        mine, right = map(as_numbers, pair)
        if mine is not None and right is not None and mine.shape != right.shape:
            part = f"Part {i + 1} of your {len(got)} has shape {mine.shape}"
            if not right.ndim:
                return f"{part}, where one number is needed. Is something outside a mean or a sum?"
            return f"{part}, where {right.shape} is needed. Print the `.shape` of each piece."
    return None


def not_finite(trial: Trial) -> str | None:
    got, wanted = as_numbers(trial.got.value), as_numbers(trial.wanted)
    if got is None or wanted is None or np.isfinite(got).all() or not np.isfinite(wanted).all():
        return None
    return (
        "Your result is not finite on this input. The usual causes are a division by zero, "
        "`log(0)`, the root of a negative number, or an `exp` that overflows."
    )


def wrong_factor(trials: Sequence[Trial], tolerance: float) -> str | None:
    """A sign, a constant or a count of rows by which every result is off."""
    pairs = []
    for trial in trials:
        got, wanted = as_numbers(trial.got.value), as_numbers(trial.wanted)
        if got is None or wanted is None or got.shape != wanted.shape:
            return None
        pairs.append((got, wanted))
    everything = np.concatenate([wanted.ravel() for _, wanted in pairs])
    if len(np.unique(everything[everything != 0])) < 2:
        return None  # one number is some multiple of any other

    def off_by(factors: Sequence[Any]) -> bool:
        return all(same(got, k * wanted, tolerance) for k, (got, wanted) in zip(factors, pairs))

    largest = np.abs(everything).argmax()
    factor = np.concatenate([got.ravel() for got, _ in pairs])[largest] / everything[largest]
    if factor and np.isfinite(factor) and off_by([factor] * len(pairs)):
        if np.isclose(factor, -1):
            return "Every result has the right size and the wrong sign. Check each minus sign."
        return (
            f"Every result is {factor:.4g} times what it should be. Look for a constant factor "
            "that is missing, or that should have cancelled."
        )
    tables = [[a for a in trial.case if isinstance(a, np.ndarray) and a.ndim] for trial in trials]
    if all(tables):
        shapes = [max(arrays, key=np.size).shape for arrays in tables]
        rows, columns = np.array([(shape[0], shape[-1]) for shape in shapes], dtype=float).T
        for factors, cause in [
            (rows, "too big by the number of rows: a sum where a mean is needed"),
            (1 / rows, "too small by the number of rows: divided by it once too often"),
            (rows / columns, "divided by the wrong count: the columns, in place of the rows"),
            (1 / columns, "divided by the wrong count: every entry, in place of the rows"),
            (rows / np.maximum(rows - 1, 1), "divided by the wrong count: n − 1, in place of n"),
            (2 * rows, "too big by a factor of 2 and by the number of rows: a sum for a mean"),
        ]:
            if off_by(list(factors)):
                return f"Every result is {cause}."
    return None


SLIPS_IN_ONE_RESULT: list[Callable[[Trial], str | None]] = [
    nothing_returned,
    one_array_many_times,
    whole_run,
    wrong_shape,
    wrong_shape_in_a_part,
    not_finite,
]
UNUSABLE = [nothing_returned, whole_run, wrong_shape, wrong_shape_in_a_part]  # in a figure
