"""Exercises answered with a function, which is judged only by what it does."""

import functools
import inspect
import re
from collections.abc import Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..guard import TookTooLong
from .behaviour import Case, Function, Outcome, difference, is_blank, outcome_of, same, shown
from .exercise import Exercise
from .feedback import NOT_ATTEMPTED, NOT_YET, PASSED, Feedback
from .slips import (
    COMMON_ERRORS,
    SLIPS_IN_ONE_RESULT,
    UNUSABLE,
    Trial,
    notebook_data,
    wrong_factor,
)
from .source import Edits, edited, plain_source

Known = dict[str, Function | Edits | list[Function | Edits]]  # a message, and what earns it


class CodeExercise(Exercise):
    """An answer passes if it does what the solution does on every case.

    cases     tuples of arguments, smallest first: feedback shows the first that fails
    mistakes  for each message, the wrong function that earns it (or a list of them), written out
              or as edits to the solution. An answer must act like it on every case.
    variants  likewise, for other right answers and the note that they pass with
    errors    for words in an exception, a message that says more than "stopped with an error"
    observe   observe(function, *case) gives what to compare, if not the function's own result
    starter   for a repair: the broken function that the lesson hands out
    """

    position = "index"  # what feedback calls a place in a result

    def __init__(
        self,
        solution: Function,
        cases: Sequence[Case],
        hints: Sequence[str],
        mistakes: Known | None = None,
        variants: Known | None = None,
        errors: dict[str, str] | None = None,
        observe: Function | None = None,
        starter: Function | Edits | None = None,
        core: bool = True,
        tolerance: float = 1e-7,
        name: str = "",
        why: str = "",
    ) -> None:
        super().__init__(name or solution.__name__, hints, core)
        if not cases or not all(isinstance(case, tuple) for case in cases):
            raise ValueError(
                "cases must be a list of tuples of arguments, such as [(1, 2), (3, 4)]."
            )
        self.answer, self.cases, self.tolerance = solution, cases, tolerance
        self.mistakes, self.variants = mistakes or {}, variants or {}
        self.observe = observe or (lambda function, *case: function(*case))
        self.starter = starter
        self.seen: WeakKeyDictionary[Function, list[Outcome]] = WeakKeyDictionary()
        self.errors = errors or {}
        self.why = why or " ".join((solution.__doc__ or "").split())
        self.parameters = list(inspect.signature(solution).parameters)
        self.figures_are_stale = False  # do they hold a stand-in, or a wrong answer?

    def check(self, answer: Any) -> Feedback:
        feedback = super().check(answer)
        if feedback.passed and self.figures_are_stale:
            reminder = "Run the cells below again, so that they use this version."
            return self._say(PASSED, f"{feedback.message} {reminder}")
        return feedback

    def solution(self) -> Feedback:
        return self._say("solution", self.why, plain_source(self.answer))

    def or_solution(self, function: Function) -> Function:
        """Your function, right or wrong, if it gives usable results. Otherwise the course's."""
        status = self._judge(function).status
        self.figures_are_stale = status != PASSED
        if status == PASSED:
            return self._giving_arrays(function)
        if status == NOT_ATTEMPTED:
            until = "you write yours and run this cell again"
        elif self._is_usable(function):
            until = "until it passes and you run this cell again"
            print(f"Using your {self.name}. Expect odd results or errors below, {until}.")
            return self._giving_arrays(function)
        else:
            until = "yours gives a result of the right shape. Its check says what is wrong"
        print(f"The course's {self.name} stands in until {until}.")
        return self.answer

    def _giving_arrays(self, function: Function) -> Function:
        """The check takes a list for an array, but the arithmetic of later cells would not."""
        got, wanted = next(self.outcomes(function)).value, self.wanted[0].value
        if not (isinstance(got, list | tuple) and isinstance(wanted, np.ndarray)):
            return function
        return functools.wraps(function)(lambda *args, **more: np.array(function(*args, **more)))

    def _is_usable(self, function: Function) -> bool:
        trials = map(Trial, self.cases, self.outcomes(function), (o.value for o in self.wanted))
        return not any(slip(trial) for trial in trials for slip in UNUSABLE)

    def outcomes(self, function: Function) -> Iterator[Outcome]:
        call = functools.partial(self.observe, function)
        return (outcome_of(call, case) for case in self.cases)

    @functools.cached_property
    def wanted(self) -> list[Outcome]:
        outcomes = list(self.outcomes(self.answer))
        for outcome in outcomes:
            if outcome.error:
                raise ValueError(f"The solution of {self.name} fails a case. {outcome.error_text}")
        return outcomes

    def functions(self, known: Known) -> Iterator[tuple[str, Function]]:
        for message, changes in known.items():
            for change in changes if isinstance(changes, list) else [changes]:
                yield message, edited(self.answer, change)

    def _judge(self, answer: Any) -> Feedback:
        if not callable(answer):
            call = f"check({self.answer.__name__})"
            return self._say(
                NOT_YET, f"Hand over the function itself, without calling it: `{call}`."
            )
        got = []
        for case, outcome in zip(self.cases, self.outcomes(answer)):
            if is_blank(answer, outcome):
                return self._not_attempted("Put your code in place of each `...`")
            if outcome.error is TookTooLong:
                evidence = f"{self._input(case)}\n{outcome.error_text}"
                return self._say(NOT_YET, "Your function does not finish.", evidence)
            got.append(outcome)
        trials = [Trial(*parts) for parts in zip(self.cases, got, (o.value for o in self.wanted))]
        failed = [
            t for t in trials if t.got.error or not same(t.got.value, t.wanted, self.tolerance)
        ]
        if failed and self.starter and self._acts_like(edited(self.answer, self.starter), got):
            return self._not_attempted(
                "The fault is still there: these are the faulty version's results. Repair it"
            )
        note = self._recognise(self.variants, got) if failed else ""
        if note is not None and all(outcome.changed is None for outcome in got):
            return self._say(PASSED, f"A valid variant. {note}" if note else self.why)
        message, trial = self._diagnose(answer, trials, failed if note is None else [])
        return self._say(NOT_YET, message, self._evidence(trial))

    def _acts_like(self, function: Function, got: Sequence[Outcome]) -> bool:
        """Does this known function give those outcomes? It runs at most once on each case."""
        seen = self.seen.setdefault(function, [])
        for i, (case, outcome) in enumerate(zip(self.cases, got)):
            if i == len(seen):
                seen.append(outcome_of(functools.partial(self.observe, function), case))
            if outcome.error is not seen[i].error or not same(
                outcome.value, seen[i].value, self.tolerance
            ):
                return False
        return True

    def _recognise(self, known: Known, got: Sequence[Outcome]) -> str | None:
        matches = (message for message, f in self.functions(known) if self._acts_like(f, got))
        return next(matches, None)

    def _diagnose(
        self, answer: Function, trials: list[Trial], failed: list[Trial]
    ) -> tuple[str, Trial]:
        """The most particular account of what is wrong, and the trial that shows it."""
        failed = sorted(failed, key=lambda t: same(t.got.value, t.wanted, 1e-3))  # clear ones first
        wrong = [trial for trial in failed if not trial.got.error]
        # Many faults raise the same error, so a diagnosis needs a wrong result to rest on.
        if wrong and (message := self._recognise(self.mistakes, [t.got for t in trials])):
            return message, wrong[0]
        if failed and (message := notebook_data(answer)):
            return message, failed[0]
        for trial in failed:
            if self._right_with_floats(answer, trial):
                return (
                    "Your function fails on an array of integers, and works on the same numbers "
                    "as floats. An integer array cannot hold a fraction: convert it first."
                ), trial
        if crashed := [trial for trial in failed if trial.got.error]:
            said = crashed[0].got.error_text
            errors = [*self.errors.items(), *COMMON_ERRORS.items()]
            known = (message for words, message in errors if words in said)
            return next(known, "Your function stopped with an error."), crashed[0]
        for slip in SLIPS_IN_ONE_RESULT:
            for trial in failed:
                if message := slip(trial):
                    return message, trial
        for trial in trials:
            if trial.got.changed is not None:
                return (
                    f"Your function changes its input `{self.parameters[trial.got.changed]}`, and "
                    "so spoils it for the caller. Work on a copy, or build a new array."
                ), trial
        unknown = "This is not a mistake that the checker knows. Work through this input by hand."
        return self._diagnose_pattern(trials) or unknown, failed[0]

    def _diagnose_pattern(self, trials: list[Trial]) -> str | None:
        return wrong_factor(trials, self.tolerance)

    def _right_with_floats(self, answer: Function, trial: Trial) -> bool:
        whole = [isinstance(a, np.ndarray) and a.dtype.kind == "i" for a in trial.case]
        if not any(whole):
            return False
        case = tuple(a.astype(float) if is_whole else a for a, is_whole in zip(trial.case, whole))
        outcome = outcome_of(functools.partial(self.observe, answer), case)
        return not outcome.error and same(outcome.value, trial.wanted, self.tolerance)

    def _input(self, case: Case) -> str:
        return "input:    " + ", ".join(f"{n}={shown(a)}" for n, a in zip(self.parameters, case))

    def _evidence(self, trial: Trial) -> str:
        lines = [self._input(trial.case)]
        if trial.got.error:
            lines.append(trial.got.error_text)
            if re.match("TypeError: .* argument", trial.got.error_text):  # before their first line
                lines.append(
                    f"The first line should be: {plain_source(self.answer).splitlines()[0]}"
                )
        elif found := difference(trial.got.value, trial.wanted, self.tolerance):
            where, got, wanted = found
            digits = 6 if shown(got) != shown(wanted) else 12
            lines.append(f"yours:    {shown(trial.got.value, digits)}")
            lines.append(f"expected: {shown(trial.wanted, digits)}")
            if where and not isinstance(wanted, str):
                place = ", ".join(
                    p if isinstance(p, str) else f"{self.position} {p}" for p in where
                )
                both = f"{shown(got, digits)} against {shown(wanted, digits)}"
                part = "part" if digits == 6 else "clearly part"
                lines.append(f"They first {part} at {place}: {both}.")
            elif np.iterable(got) and np.iterable(wanted) and not isinstance(wanted, str):
                lines.append(self._wrong_length(len(list(got)), len(list(wanted))))
        if trial.got.printed:
            lines.append(f"printed:  {trial.got.printed.strip()}")
        return "\n".join(lines)

    def _wrong_length(self, got: int, wanted: int) -> str:
        return f"Yours has length {got}; it should have length {wanted}."
