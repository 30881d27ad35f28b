"""Runs that evaluate their own points, and advance in short steps."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade._support.checks import whole_number
from sjade._support.text import reason_of
from sjade.algorithm.compiled_search import CompiledSearch
from sjade.algorithm.presets import settings_of
from sjade.problems.problem import Problem
from sjade.running.base import BaseRun
from sjade.running.evaluator import Evaluator
from sjade.running.identity import digest, identity
from sjade.running.objective import Objective
from sjade.running.optimizer import Optimizer
from sjade.running.space import Space
from sjade.running.values import BadObjective, values_agree

# Errors in a row after which the objective counts as broken, rather than unlucky.
PATIENCE_AT_FIRST, PATIENCE_LATER = 20, 100


class CompiledRun(BaseRun):
    def __init__(self, problem: Any, method: Any, budget: int | None, seed: int | None) -> None:
        super().__init__(problem, method, budget, seed)
        self.advance: Callable[[], Floats]
        self.advance = CompiledSearch(
            self.settings, self.task, problem.function.landscape()
        ).advance

    @property
    def done(self) -> bool:
        return not self.task.goes_on


class Run(Optimizer):
    """Ask, evaluate and tell."""

    def __init__(
        self,
        problem: Problem,
        *,
        retries: int | None = None,
        timeout: float | None = None,
        time_limit: float | None = None,
        workers: int | None = None,
        executor: Any = None,
        **options: Any,
    ) -> None:
        self._problem, self._objective = problem, Objective(problem, Space(problem.bounds))
        self.evaluator = Evaluator(self._objective, timeout, time_limit, workers, executor)
        self._retries = whole_number("retries", retries or 0, 0, 100)
        self._tolerant = retries is not None or timeout is not None
        self._true_values = self._objective.values
        self._errors_in_a_row = 0
        self._is_in_doubt = False
        super().__init__(problem, **options)
        is_plain = self.evaluator.in_process and not self._tolerant
        # A vectorised call ends all at once. Otherwise each value is saved, and the clock read,
        # as it comes; with neither journal nor clock that would only cost time.
        self._in_bulk = is_plain and (problem.vectorized or not (self.journal or time_limit))

    @property
    def done(self) -> bool:
        return self._finished and not self._is_in_doubt

    def advance(self) -> None:
        """Evaluate the points that are waiting."""
        if self._is_in_doubt:
            return self._recheck_the_best_row()
        rows, points = np.flatnonzero(self._waiting), self.ask()
        if not self._in_bulk:
            self._evaluate_with_care(rows, points)
        elif self._objective.vectorized:
            self._accept(rows, self._objective.values(points))
        else:
            values: list[float] = []
            try:
                values.extend(self._objective.value(x) for x in points)
            finally:  # an error or Ctrl-C loses none of the values before it
                self._accept(rows[: len(values)], np.array(values))

    def _evaluate_with_care(self, rows: Indices, points: Floats) -> None:
        fatal = None
        for i, answer in self.evaluator.answers(points):
            if not isinstance(answer, BaseException):
                self._errors_in_a_row = 0
                self._accept(rows[i : i + 1], np.array([answer]))
                continue
            is_survivable = self._tolerant and not isinstance(answer, BadObjective)
            if is_survivable:
                self._errors_in_a_row += 1
                self._accept(rows[i : i + 1], np.array([np.nan]), reason_of(answer))
            if not is_survivable or self._seems_broken():
                fatal, self.evaluator.halted = fatal or answer, True
        if fatal:
            raise fatal

    def _seems_broken(self) -> bool:
        if len(self.failures) < self.nfev:
            return self._errors_in_a_row >= PATIENCE_LATER
        return self._errors_in_a_row >= min(PATIENCE_AT_FIRST, self.budget)

    @cached_property
    def _fingerprint(self) -> dict[str, str]:
        """Taken before the first call, which may change the function's state."""
        version = self._problem.version
        function = {"function": digest(identity(self._problem.function))}
        return function | ({} if version is None else {"version": digest(str(version))})

    def _open_journal(self, journal: Any) -> None:
        ours, theirs = self._fingerprint, journal.function
        if "version" in ours:  # the user vouches, for the first time or as before
            is_known = ours["version"] == theirs.get("version", ours["version"])
        else:
            is_known = ours["function"] == theirs.get("function")
        has_values = any(np.isfinite(entry.value) for entry in journal.entries)
        self._is_in_doubt, journal.function = has_values and not is_known, ours
        if not self._is_in_doubt:
            super()._open_journal(journal)

    def _recheck_the_best_row(self) -> None:
        """One call, which is neither recorded nor paid from the budget."""
        journal: Any = self.journal
        rows = [entry for entry in journal.entries if np.isfinite(entry.value)]
        x, stored, _ = min(rows, key=lambda entry: entry.value)
        for _, answer in self.evaluator.answers(x[np.newaxis]):
            if isinstance(answer, BaseException):
                answer.add_note(f"This call was to check the best row of {journal.path}.")
                raise answer
            if not values_agree(answer, stored, np.median([abs(entry.value) for entry in rows])):
                raise ValueError(
                    f"{journal.path} is the journal of another function: at its best point, {x}, "
                    f"it has {stored!r}, but the function now gives {float(answer)!r}. The file is "
                    "untouched. Give a changed function a new journal. If the function is the same "
                    "but noisy, vouch for it with version=1 (or the version that it had before)."
                )
            self._is_in_doubt = False
            journal.begin(self.seed, journal.warm_rows, journal.function)


def runs_compiled(problem: Problem, method: Any) -> bool:
    return problem.suite == "cec2013" and settings_of(method).can_compile


def start_run(
    problem: Problem, method: Any, budget: int | None, seed: int | None, **options: Any
) -> CompiledRun | Run:
    if all(option is None for option in options.values()) and runs_compiled(problem, method):
        return CompiledRun(problem, method, budget, seed)
    return Run(problem, method=method, budget=budget, seed=seed, **options)
