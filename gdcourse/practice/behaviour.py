"""Watching what a function does with an input, and comparing that with what another does."""

import contextlib
import copy
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from ..guard import TookTooLong, describe_error, within
from ..inputs import Array

Function = Callable[..., Any]
Case = tuple[Any, ...]  # the arguments of one call
Thing = TypeVar("Thing")
SECONDS = 2  # for one call; the cases are tiny, so only an endless loop takes this long


@dataclass
class Outcome:
    value: Any = None
    error: type[BaseException] | None = None
    error_text: str = ""
    changed: int | None = None  # the position of an argument that the call altered
    printed: str = ""


class FirstLines(io.StringIO):
    """Keeps the beginning of what is printed, even if the printing never stops."""

    def write(self, text: str) -> int:
        return super().write(text[: max(0, 300 - self.tell())])


def outcome_of(call: Function, case: Case) -> Outcome:
    arguments, printed = copy.deepcopy(case), FirstLines()

    def work() -> Any:
        value = call(*arguments)
        return list(islice(value, 10_000)) if isinstance(value, Iterator) else value

    try:
        with contextlib.redirect_stdout(printed), np.errstate(all="ignore"):
            outcome = Outcome(within(SECONDS, work))
    except (Exception, TookTooLong, SystemExit) as error:
        outcome = Outcome(error=type(error), error_text=describe_error(error))
    outcome.printed = printed.getvalue()
    for i, (before, after) in enumerate(zip(case, arguments)):
        if isinstance(before, list | np.ndarray) and not same(after, before, 0):
            outcome.changed = i
    return outcome


def _to_do() -> None:
    """An empty body compiles a little differently after a docstring."""


EMPTY_BODIES = {_to_do.__code__.co_code, (lambda: None).__code__.co_code}


def is_blank(function: Function, outcome: Outcome) -> bool:
    """Is the function empty, or did a `...` that was left in it reach the result or an error?"""

    def holds_dots(value: Any) -> bool:
        if isinstance(value, dict):
            value = list(value.values())
        elif isinstance(value, np.ndarray):
            value = value.tolist()
        return value is ... or (isinstance(value, list | tuple) and any(map(holds_dots, value)))

    code = getattr(function, "__code__", None)
    empty = code is not None and code.co_code in EMPTY_BODIES and outcome.value is None
    has_dots = code is not None and ... in code.co_consts
    stumbled = has_dots and (outcome.error is not None and "ellipsis" in outcome.error_text.lower())
    return empty or stumbled or outcome.error is NotImplementedError or holds_dots(outcome.value)


def as_numbers(value: Any) -> Array | None:
    """The value as an array of floats, if that is what it amounts to."""
    try:
        array = np.asarray(value)
    except ValueError:  # parts of unequal shapes
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def difference(got: Any, wanted: Any, tolerance: float) -> tuple[list[Any], Any, Any] | None:
    """Where two results first part, and what each holds there. None if they agree."""
    a, b = as_numbers(got), as_numbers(wanted)
    if a is not None and b is not None and a.shape == b.shape:
        noise = 1e-3 * tolerance * np.abs(b[np.isfinite(b)]).max(initial=0) + 1e-7 * tolerance
        apart = ~np.isclose(a, b, rtol=tolerance, atol=noise, equal_nan=True)
        if not apart.any():
            return None
        first = int(np.argwhere(apart)[0][0]) if a.ndim else None
        return ([], got, wanted) if first is None else ([first], a[first], b[first])
    if isinstance(got, dict) and isinstance(wanted, dict) and got.keys() == wanted.keys():
        parts = [(key, got[key], wanted[key]) for key in wanted]
    elif _is_sequence(got) and _is_sequence(wanted):
        parts = [(i, *pair) for i, pair in enumerate(zip(got, wanted))]
    else:
        simple = not (_is_sequence(got) or _is_sequence(wanted))
        return None if simple and got == wanted else ([], got, wanted)
    for key, part, wanted_part in parts:
        if found := difference(part, wanted_part, tolerance):
            return [key, *found[0]], found[1], found[2]
    return None if len(got) == len(wanted) else ([], got, wanted)


def same(got: Any, wanted: Any, tolerance: float) -> bool:
    return difference(got, wanted, tolerance) is None


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or np.ndim(value) > 0


def labelled(label: str, thing: Thing) -> Thing:
    """Give a function or an objective the name by which feedback will show it."""
    thing = copy.copy(thing)
    vars(thing)["label"] = label
    return thing


def shown(value: Any, digits: int = 6) -> str:
    """A value, short enough to read in a message."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [shown(item, digits) for item in value[:6]] + ["…"] * (len(value) > 6)
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(items))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {shown(item, digits)}" for key, item in value.items())
    if isinstance(value, np.random.Generator):
        return "a seeded generator"
    text = f"{value:z.{digits}g}" if isinstance(value, float) else repr(value)[:200]
    return str(getattr(value, "label", text))
