"""A whole run of `jade-screen`: its dealings with `Optimizer`, and one attempt after another."""

from dataclasses import replace
from typing import Any

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade.algorithm.asking import if_feasible
from sjade.algorithm.screen.gate import Gate
from sjade.algorithm.screen.search import Screening
from sjade.algorithm.settings import JADE
from sjade.algorithm.task import Task
from sjade.algorithm.threads import ONE_THREAD

# An attempt is this long at most. Beyond it a model costs more than it is likely to save.
FOR_EACH_VARIABLE, LONGEST = 500, 20_000
CARRIED_OVER = 100  # the best points, from one attempt to the next
MOST_IDLE = 20  # generations of plain JADE with no new point, after which there is none


class Attempts:
    """An `Asker`. A ticket is a row of the present attempt, plus the rows of the earlier ones."""

    def __init__(self, settings: Any, task: Task) -> None:
        self.settings, self.task, self.rng = settings, task, np.random.default_rng(task.seed)
        self.gate, self.length = Gate(task), min(FOR_EACH_VARIABLE * task.dim, LONGEST)
        self._first_ticket = 0
        self.attempt: Any = Screening(settings, task, self.gate, self.rng, self.length)
        if task.earlier:
            X, y = task.earlier
            self.gate.remember(X)
            self._carry_over(X, y, task.earlier_constraints, self.length // 2)

    def propose(self, count: int | None, most: int) -> tuple[Indices, Floats]:
        with ONE_THREAD:
            if self.attempt.is_over:
                self._begin_another()
            rows, X = self.attempt.propose(count or self.settings.batch, most)
        return self._first_ticket + rows, self.task.in_user_units(X)

    def adopt(self, X: Floats) -> Indices:
        self.gate.remember(points := self.task.in_box(X))
        return self._first_ticket + self.attempt.adopt(points)

    def learn(self, tickets: Indices, X: Floats, y: Floats, G: Floats) -> None:
        ledger, rows, points = self.task.ledger, tickets - self._first_ticket, self.task.in_box(X)
        ledger.add(X, if_feasible(y, G), max(self.gate.candidates, len(y)))
        self.gate.remember_as_run(X)
        ours = rows >= 0
        self.attempt.learn(rows[ours], points[ours], y[ours], G[ours])
        ledger.end_generation()

    def _begin_another(self) -> None:
        """Plain JADE starts afresh, unless the task needs more than it understands."""
        task, last = self.task, self.attempt
        self._first_ticket += len(last)
        if task.noisy or task.excess or task.choices or last.known.G.size:
            self.attempt = Screening(self.settings, task, self.gate, self.rng, self.length)
            known, told = last.known, ~last.known.is_pending
            self._carry_over(known.X[told], known.y[told], known.G[told], CARRIED_OVER)
        else:
            self.attempt = PlainJADE(task, self.gate, self.rng)

    def _carry_over(self, X: Floats, y: Floats, G: Any, most: int) -> None:
        """The best go last, where they count as the population's newest."""
        best_last = np.lexsort((y, np.nan_to_num(G.clip(0).sum(axis=1), nan=np.inf)))[:most][::-1]
        self.attempt.start_with(X[best_last], y[best_last], G[best_last])


class PlainJADE:
    """Until its population has collapsed. An offspring that is still pending when the next
    generation is wanted has lost."""

    def __init__(self, task: Task, gate: Gate, rng: np.random.Generator) -> None:
        self._task, self._gate, self._rng, self._rows = task, gate, rng, 0
        self._host: Any = None
        self._group: Any = None
        self._places: dict[int, int] = {}  # in the present generation, of each row
        self.is_over = False

    def __len__(self) -> int:
        return self._rows

    def propose(self, count: int | None, most: int) -> tuple[Indices, Floats]:
        first, parts = self._rows, [np.empty((0, self._task.dim))]
        for _ in range(MOST_IDLE + (count or 0)):
            X = self._next_generation()
            new = self._gate.all_that_are_new(X, most - (self._rows - first))
            self._places = dict(zip(self.adopt(X[new]).tolist(), new, strict=True))
            parts.append(X[new])
            if self._rows - first >= min(count or 1, most):
                break
        return np.arange(first, self._rows), np.vstack(parts)

    def adopt(self, X: Floats) -> Indices:
        self._rows += len(X)
        return np.arange(self._rows - len(X), self._rows)

    def learn(self, rows: Indices, X: Floats, y: Floats, G: Floats) -> None:
        for row, value in zip(rows.tolist(), y.tolist(), strict=True):
            if row in self._places:
                self._group.q[self._places[row]] = value

    def _next_generation(self) -> Floats:
        host = self._host
        if host and self._group is not host.first:
            host.select(self._group, np.arange(host.size))
        if host and self._places and np.ptp(host.parents.q) != 0:
            self._group = host.propose(1)
        else:
            self._host = JADE().new_host(replace(self._task, earlier=None), self._rng, 0)
            self._group = self._host.first
        self._group.q[:] = np.nan
        return self._task.snap(self._group.x)
