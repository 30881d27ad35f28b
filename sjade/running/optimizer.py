"""Ask for points, evaluate them however you like, and tell their values."""

import sys
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade.algorithm.ledger import Ledger
from sjade.algorithm.task import Conversation, Task
from sjade.problems.problem import check_optimum
from sjade.running.base import BaseRun
from sjade.running.values import as_values
from sjade.running.warm_start import earlier_evaluations

if TYPE_CHECKING:
    from sjade.running.journal import Entry, Journal

ROUNDING_ALLOWED = (
    1e-6  # of a variable's range on its own scale, between a point as asked and as told
)
RETURNED_NAN = "the value was NaN"


class Optimizer(BaseRun):
    """
    >>> optimizer = Optimizer([(-5, 5)] * 2, method="jade-knn", budget=400, seed=0)
    >>> while not optimizer.done:
    ...     points = optimizer.ask()
    ...     optimizer.tell(points, [x @ x for x in points])
    >>> optimizer.result().fun < 1e-3
    True
    """

    _retries = 0
    _true_values: Callable[[Floats], Floats] | None = None

    def __init__(
        self,
        bounds: Any,
        *,
        method: Any = None,
        budget: int | None = None,
        seed: int | None = None,
        journal: str | PathLike[str] | None = None,
        warm_start: Any = None,
    ) -> None:
        super().__init__(bounds, method, budget, seed)
        if journal is not None and budget is None:
            from sjade.running.journal import most_rows

            self.budget = min(self.budget, most_rows(len(self.space.names)))
        self._warm = None if warm_start is None else earlier_evaluations(warm_start, self.space)
        self.journal: Journal | None = None
        if journal is None:
            self._begin_search()
        else:
            self._resume(journal, keep_seed=seed is not None)

    @property
    def done(self) -> bool:
        return self._finished

    @property
    def nfev(self) -> int:
        return self.ledger.nfev + int(np.count_nonzero(~self._waiting))

    def ask(self) -> Floats:
        """The points that need a true value, one in each row. Asking again gives those of them
        that have not been told yet."""
        self._require_running()
        return self._batch[self._waiting]

    def tell(self, points: Any, values: Any) -> None:
        """Tell some or all of the asked points, as rows or dicts, in any order.
        NaN marks a failed evaluation."""
        self._require_running()
        rows = self._rows_of(points)
        self._accept(rows, as_values(values, rows.size))

    def named(self, points: Floats) -> list[dict[str, Any]]:
        """Each point as a dict from the variables' names to their values."""
        return [self.space.by_name(x) for x in np.atleast_2d(points)]

    def _accept(self, rows: Indices, values: Floats, reason: str = "") -> None:
        """`tell`, by row number. A `reason` says why the evaluation raised an error."""
        failed = np.isnan(values)
        self._values[rows], self._waiting[rows] = values, False
        if failed.any():
            self._raised[rows] = reason not in ("", RETURNED_NAN)
            self.failures += [reason or RETURNED_NAN] * int(failed.sum())
        try:
            if self.journal:
                reasons = np.where(failed, reason or RETURNED_NAN, "").tolist()
                self.journal.append(self._batch[rows], values, reasons)
        finally:
            if not self._waiting.any() and not self._retry():
                # In the order asked, so that the order of telling leaves no trace in the result.
                self._continue_search(self._values)
        if self.optimum is not None:
            check_optimum(self.optimum, values)

    def _retry(self) -> bool:
        """Ask again for points that raised an error. Every attempt is paid from the budget."""
        if self._attempts > self._retries:
            return False
        again = np.flatnonzero(self._raised)[: self.budget - self.nfev]
        self.ledger.add(self._batch[again], self._values[again])
        self._waiting[again], self._raised[again] = True, False
        self._attempts += 1
        return again.size > 0

    def _begin_search(self, spent: Sequence["Entry"] = ()) -> None:
        """`spent` are evaluations of this run that cannot be replayed."""
        self._start_afresh()
        self.task.objective = self._true_values
        known = [] if self._warm is None else [self._warm]
        if self._warm is not None:
            self.ledger.add(*self._warm, paid=False)
        if spent:
            known.append((np.array([e.x for e in spent]), np.array([e.value for e in spent])))
            self.ledger.add(*known[-1])
            self.failures += [entry.reason for entry in spent if entry.reason]
        if known:
            X, y = (np.concatenate(parts) for parts in zip(*known, strict=True))
            self.task.earlier = self.space.encode(X), y
        if self.task.left <= 0 or (known and not self.space.dim):
            self._search = _only(self.task, 0)
        elif not self.space.dim:
            self._search = _only(self.task, 1)
        else:
            self._search = self.settings.search(self.task)
        self._finished = False
        self._continue_search(None)

    def _continue_search(self, values: Any) -> None:
        # Should the model raise an error, nothing is left waiting, and the run is not done.
        self._open_batch(np.empty((0, len(self.space.names))))
        try:
            self._open_batch(self._search.send(values))
        except StopIteration:
            self._finished = True

    def _open_batch(self, points: Floats) -> None:
        self._batch, self._values = points, np.empty(len(points))
        self._raised = np.zeros(len(points), dtype=bool)
        self._waiting = ~self._raised
        self._attempts = 1

    def _resume(self, path: str | PathLike[str], keep_seed: bool) -> None:
        from sjade.running.journal import Journal

        journal = Journal(path, self.space, self.budget)
        if journal.seed is not None and not keep_seed:
            self.seed = journal.seed
        warm_rows = min(journal.warm_rows, len(journal.entries))
        self._begin_search(journal.entries[:warm_rows])
        if not self._replay(journal.entries[warm_rows:]):
            warm_rows = len(journal.entries)
            warnings.warn(
                f"{journal.path} cannot be replayed exactly: the budget, seed, method, version or "
                f"file has changed. All its {warm_rows:,} evaluations are kept as a warm start.",
                stacklevel=3,
            )
            self._begin_search(journal.entries)
        if journal.entries:
            self.remarks = [f"Read {len(journal.entries):,} rows from {journal.path}."]
            print(self.remarks[0], file=sys.stderr)
        self.journal, journal.warm_rows = journal, warm_rows
        self._open_journal(journal)

    def _open_journal(self, journal: "Journal") -> None:
        if not self._finished:
            journal.begin(self.seed, journal.warm_rows, journal.function)

    def _replay(self, entries: list["Entry"]) -> bool:
        """Answer the search from the journal. True if every entry was asked for again."""
        answers: defaultdict[bytes, deque[Entry]] = defaultdict(deque)
        for entry in entries:
            answers[(entry.x + 0.0).tobytes()].append(entry)
        while not self._finished:
            before = self.nfev
            for row, x in zip(np.flatnonzero(self._waiting), self.ask(), strict=True):
                if queue := answers[(x + 0.0).tobytes()]:
                    entry = queue.popleft()
                    self._accept(np.array([row]), np.array([entry.value]), entry.reason)
            if self.nfev == before:
                break
        return not any(answers.values())

    def _ledger_so_far(self) -> Ledger:
        ledger = super()._ledger_so_far()
        ledger.add(self._batch[~self._waiting], self._values[~self._waiting])
        return ledger

    def _require_running(self) -> None:
        if self._finished:
            raise RuntimeError("The run is done: see optimizer.result()")
        if not self._batch.size:
            raise RuntimeError("An earlier error ended this run; optimizer.result() has its best")

    def _rows_of(self, points: Any) -> Indices:
        rows, asked = np.flatnonzero(self._waiting), self.ask()
        points = [points] if isinstance(points, Mapping) else points
        if isinstance(points, list) and points and isinstance(points[0], Mapping):
            points = [[point[name] for name in self.space.names] for point in points]
        told = np.atleast_2d(np.asarray(points, dtype=float))
        if np.array_equal(told, asked):
            return rows
        if told.ndim != 2 or told.shape[1] != asked.shape[1]:
            raise ValueError(f"points must be rows of {asked.shape[1]} numbers; got {told.shape}")
        with np.errstate(invalid="ignore", divide="ignore"):  # outside a log variable's range
            places, told_places = self.space.shares(asked), self.space.shares(told)
        matches: list[int] = []
        for point, place in zip(told, told_places, strict=True):
            gaps = np.abs(places - place).max(axis=1)
            gaps[matches] = np.inf
            settled = np.vstack([self._batch[~self._waiting], asked[matches]])
            is_told_again = (settled == point).all(axis=1).any()
            if not gaps.min() <= (0 if is_told_again else ROUNDING_ALLOWED):
                raise ValueError(
                    f"The point {point} is not waiting for a value. Tell each point once, as ask() "
                    "gave it; earlier evaluations belong in warm_start."
                )
            matches.append(int(gaps.argmin()))
        return rows[matches]


def _only(task: Task, count: int) -> Conversation:
    """For when there is nothing to search."""
    yield from task.evaluate(np.zeros((count, task.dim)))
