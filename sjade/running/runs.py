"""Runs that evaluate their own points, and advance in short steps."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade._support.checks import check_call, flag, whole_number
from sjade._support.text import reason_of
from sjade.algorithm.compiled_search import CompiledSearch
from sjade.algorithm.presets import settings_of
from sjade.problems.problem import Problem
from sjade.running.base import BaseRun
from sjade.running.calls import Calls
from sjade.running.evaluator import Evaluator
from sjade.running.identity import digest, identity
from sjade.running.objective import Objective
from sjade.running.optimizer import Optimizer
from sjade.running.result import Result
from sjade.running.space import Space
from sjade.running.values import Answer, BadObjective, value_of, values_agree

# Errors in a row after which the objective counts as broken, rather than unlucky.
PATIENCE_AT_FIRST, PATIENCE_LATER = 20, 100


class CompiledRun(BaseRun):
    def __init__(self, problem: Any, method: Any, budget: int | None, seed: int | None) -> None:
        super().__init__(problem, method, budget, seed)
        self._problem = problem
        self.advance: Callable[[], Floats]
        self.advance = CompiledSearch(
            self.settings, self.task, problem.function.landscape()
        ).advance

    @property
    def done(self) -> bool:
        return not self.task.goes_on

    def result(self, stopped_by: str = "") -> Result:
        ledger, cause = self.ledger.snapshot(), stopped_by or "Unfinished" * (not self.done)
        again = self._problem, self.settings, self.budget, self.seed, self.nfev
        ending = self._ending(ledger, cause)
        return self._result(ledger, ending, not cause, calls=partial(_made_again, *again))


def _made_again(problem: Problem, method: Any, budget: int, seed: int, nfev: int) -> Calls:
    """The compiled loop keeps no points, but the Python loop makes the very same evaluations."""
    run = Run(problem, method=method, budget=budget, seed=seed)
    while run.nfev < nfev:
        run.advance()
    return run.result().calls().take(slice(nfev))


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
        asynchronous: bool = False,
        callback: Callable[[Result], object] | None = None,
        **options: Any,
    ) -> None:
        self._problem, self._objective = problem, Objective(problem, Space(problem.bounds))
        self.evaluator = Evaluator(self._objective, timeout, time_limit, workers, executor)
        self._retries = whole_number("retries", retries or 0, 0, 100)
        self._tolerant = retries is not None or timeout is not None
        self._is_asynchronous = flag("asynchronous", asynchronous)
        self._expects_to_replay = not asynchronous
        if callback is not None:
            check_call("callback", callback, "result")
        self._callback, self._is_called_off = callback, False
        self._true_values = self._objective.values
        self._errors_in_a_row = 0
        self._is_in_doubt = False
        super().__init__(problem, **options)
        is_plain = self.evaluator.in_process and not (self._tolerant or asynchronous)
        # A vectorised call ends all at once. Otherwise each value is saved, and the clock read,
        # as it comes; where nobody would notice, that would only cost time.
        is_watched = self.journal or time_limit or callback or self._goal.has_target
        self._in_bulk = is_plain and (problem.vectorized or not is_watched)

    @property
    def done(self) -> bool:
        if self._is_asynchronous:  # which takes its points one at a time
            return self._is_over and not self._is_in_doubt
        return super().done and not self._is_in_doubt

    @property
    def stopped_by(self) -> str:
        if self._is_called_off:
            return "Stopped by the callback"
        return "Reached the time limit" if self.evaluator.out_of_time else ""

    def advance(self) -> None:
        """Evaluate the points that are waiting, or with `asynchronous` all the rest."""
        if self._is_in_doubt:
            return self._recheck_the_best_row()
        if self._is_asynchronous:
            return self._evaluate_with_care(self._one_after_another())
        self._refill()
        rows = self._waiting()
        points = self._batch.X[rows]
        if not self._in_bulk:
            return self._evaluate_with_care(list(zip(rows.tolist(), points, strict=True)))
        answers: Any = []
        try:
            if self._objective.vectorized:
                answers = self._objective.answers(points)
            else:
                answers.extend(map(self._objective.answer, points))
        except BaseException as error:  # an error or Ctrl-C loses none of the values before it
            self._accept(rows[: len(answers)], answers)
            self._advise_on(error)
            raise
        self._accept(rows, answers)
        self._report()

    def _require_support(self, **wanted: Any) -> None:
        super()._require_support(asynchronous=self._is_asynchronous, **wanted)

    def _one_after_another(self) -> Iterator[tuple[int, Floats]]:
        """Each is labelled with its ticket, since rows shift as other points finish."""
        self._batch.is_asked[:] = False  # a journal's pending points are ours to evaluate
        while not self._is_over and (rows := self._new_rows(1)).size:
            self._batch.is_asked[rows] = True
            yield self._batch.tickets[rows[0]], self._batch.X[rows[0]].copy()

    def _evaluate_with_care(self, points: Iterable[tuple[int, Floats]]) -> None:
        fatal = None
        for label, answer in self.evaluator.answers(points):
            is_ticket = self._is_asynchronous
            rows = np.flatnonzero(self._batch.tickets == label) if is_ticket else np.array([label])
            try:
                self._take(rows, answer)
                self.watch()
                self._report()
            except (Exception, SystemExit) as error:  # those under way are still recorded
                fatal, self.evaluator.halted = fatal or error, True
        if fatal:
            raise fatal

    def _take(self, rows: Indices, answer: Answer | BaseException) -> None:
        if not isinstance(answer, BaseException):
            self._errors_in_a_row = 0
            return self._accept(rows, [answer])
        if not self._tolerant or isinstance(answer, BadObjective):
            self._advise_on(answer)
            raise answer
        self._errors_in_a_row += 1
        self._accept(rows, [np.nan], reason_of(answer))
        if self._seems_broken():
            raise answer

    def _advise_on(self, error: BaseException) -> None:
        """If the function has worked at other points, it may only fail in some regions."""
        if self.nfev and isinstance(error, Exception) and not isinstance(error, BadObjective):
            error.add_note("With retries=0, minimize records such a failure and goes on.")

    def _report(self) -> None:
        if self._callback and not self._is_called_off:
            try:
                answer = self._callback(self.result())
                self._is_called_off = isinstance(answer, bool | np.bool_) and bool(answer)
            except StopIteration:
                self._is_called_off = True
        if self._is_called_off or self._goal.is_reached:
            self.evaluator.halted = True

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
        ours, theirs = self._fingerprint, journal.title.function
        if "version" in ours:  # the user vouches, for the first time or as before
            is_known = ours["version"] == theirs.get("version", ours["version"])
        else:
            is_known = ours["function"] == theirs.get("function")
        has_values = np.isfinite(journal.contents.calls.values).any()
        self._is_in_doubt, journal.title.function = has_values and not is_known, ours
        if not self._is_in_doubt:
            super()._open_journal(journal)

    def _recheck_the_best_row(self) -> None:
        """One call, which is neither recorded nor paid from the budget."""
        journal: Any = self.journal
        calls = journal.contents.calls.take(np.isfinite(journal.contents.calls.values))
        x, stored, details = min(calls.rows(), key=lambda call: self.sign * call[1])
        for _, answer in self.evaluator.answers([(0, x)]):
            if isinstance(answer, BaseException):
                answer.add_note(f"This call was to check the best row of {journal.path}.")
                raise answer
            names = list(details.constraints)
            before = [stored, *details.constraints.values()]
            now = [float(value_of(answer)), *getattr(answer, "named_constraints", {}).values()]
            outputs = np.c_[calls.values, calls.constraints(names)]
            margins = 1e-10 * np.median(np.abs(outputs), axis=0)  # for a best value near 0
            if self.noisy:  # then only a gross change can be told from chance
                margins = np.ptp(outputs, axis=0)
            if len(now) != len(before) or not all(
                map(values_agree, now, before, margins, strict=True)
            ):
                raise ValueError(
                    f"{journal.path} is the journal of another function: at its best point, {x}, "
                    f"it has {str(before)[1:-1]}, but the function now gives {str(now)[1:-1]}. The "
                    "file is untouched. Give a changed function a new journal. If the function is "
                    "the same but noisy, vouch for it with version=1 (or the version that it had "
                    "before)."
                )
            self._is_in_doubt = False
            journal.begin()


def runs_compiled(problem: Problem, method: Any) -> bool:
    return problem.suite == "cec2013" and settings_of(method).can_compile


def start_run(
    problem: Problem, method: Any, budget: int | None, seed: int | None, **options: Any
) -> CompiledRun | Run:
    is_plain = all(option is None or option is False for option in options.values())
    if is_plain and runs_compiled(problem, method):
        return CompiledRun(problem, method, budget, seed)
    return Run(problem, method=method, budget=budget, seed=seed, **options)
