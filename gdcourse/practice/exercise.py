"""What all exercises share, and the questions that need no code."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

from .feedback import NOT_ATTEMPTED, NOT_YET, PASSED, Feedback


class Exercise:
    def __init__(self, name: str, hints: Sequence[str], core: bool) -> None:
        self.name, self.hints, self.core = name, hints, core
        self.hints_given = 0
        self.status = NOT_ATTEMPTED  # at the last check

    def check(self, answer: Any) -> Feedback:
        """Try an answer, and say whether it is right and, if not, why."""
        feedback = self._not_attempted() if answer is ... else self._judge(answer)
        self.status = feedback.status
        return feedback

    def hint(self) -> Feedback:
        """One more hint each time, under those already given."""
        self.hints_given = min(self.hints_given + 1, len(self.hints))
        lines = [f"{i + 1}. {hint}" for i, hint in enumerate(self.hints[: self.hints_given])]
        more = self.hints_given < len(self.hints)
        lines.append("Ask again for another." if more else "After this there is `.solution()`.")
        return self._say(f"hint {self.hints_given} of {len(self.hints)}", "\n" + "\n".join(lines))

    def solution(self) -> Feedback:
        """A worked solution."""
        raise NotImplementedError

    def _judge(self, answer: Any) -> Feedback:
        raise NotImplementedError

    def _say(self, status: str, message: str, evidence: str = "") -> Feedback:
        return Feedback(self.name, status, message, evidence)

    def _not_attempted(self, what_to_do: str = "Put your answer in place of `...`") -> Feedback:
        hint = f'`gd.exercise("{self.name}").hint()`'
        return self._say(NOT_ATTEMPTED, f"{what_to_do} and run the cell again. For help: {hint}")

    def __repr__(self) -> str:
        return f"Exercise {self.name!r} ({self.status}). Use .check(...), .hint() or .solution()."


class Question(Exercise):
    """A choice (the answer is a word or letter) or a number, with reasons against wrong ones."""

    def __init__(
        self,
        name: str,
        answer: str | float,
        why: str,
        wrong: dict[Any, str],
        hints: Sequence[str],
        core: bool = True,
        tolerance: float = 0.005,  # for a number, as a share of it
    ) -> None:
        super().__init__(name, hints, core)
        self.answer, self.why, self.wrong, self.tolerance = answer, why, wrong, tolerance

    def solution(self) -> Feedback:
        answer = f'"{self.answer}"' if isinstance(self.answer, str) else f"{self.answer:.6g}"
        return self._say("solution", f"The answer is {answer}. {self.why}")

    def _judge(self, answer: Any) -> Feedback:
        if not isinstance(self.answer, str) and not isinstance(answer, Real):
            return self._say(NOT_YET, "Answer with one number, without quotes.")
        if self._matches(answer, self.answer):
            return self._say(PASSED, self.why)
        for known, reason in self.wrong.items():
            if self._matches(answer, known) or self._rounds_to(known, answer):
                return self._say(NOT_YET, reason)
        if isinstance(self.answer, str):
            choices = ", ".join(f'"{choice}"' for choice in sorted([self.answer, *self.wrong]))
            return self._say(NOT_YET, f"Answer with one of {choices}.")
        if math.isclose(answer, self.answer, rel_tol=0.2) and answer == float(f"{self.answer:.1g}"):
            return self._say(NOT_YET, "That is close. Give more digits.")
        return self._say(NOT_YET, f"It is not {float(answer):g}. Try `.hint()` for a way in.")

    def _rounds_to(self, known: Any, answer: Any) -> bool:
        """A known mistake, given to two figures. The right answer so rounded is no such mistake."""
        if isinstance(self.answer, str):
            return False
        return bool(answer == float(f"{known:.2g}") != float(f"{self.answer:.2g}"))

    def _matches(self, answer: Any, known: Any) -> bool:
        if isinstance(known, str):
            return str(answer).strip("(). ").casefold() == known.casefold()
        return math.isclose(answer, known, rel_tol=self.tolerance, abs_tol=1e-12)
