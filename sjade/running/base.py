"""What every way of running shares: checked arguments, the task, and the result."""

from abc import ABC, abstractmethod
from copy import deepcopy
from secrets import randbits
from typing import Any

import numpy as np

from sjade._support.checks import whole_number
from sjade.algorithm.ledger import Ledger
from sjade.algorithm.presets import settings_of
from sjade.algorithm.task import Task
from sjade.problems.problem import SOLVED, Problem
from sjade.running.result import Result
from sjade.running.space import Space

LARGEST_BUDGET = 100_000_000
LARGEST_SEED = 2**128
BUDGET_FOR_EACH_VARIABLE = 100


def checked_budget(budget: Any) -> int:
    return whole_number("budget", budget, 1, LARGEST_BUDGET)


def checked_seed(seed: Any) -> int:
    return randbits(31) if seed is None else whole_number("seed", seed, 0, LARGEST_SEED)


def target_of(optimum: float | None) -> float:
    return -np.inf if optimum is None else optimum + SOLVED


class BaseRun(ABC):
    """`bounds` may be a Problem, whose optimum then ends the run."""

    def __init__(self, bounds: Any, method: Any, budget: int | None, seed: int | None) -> None:
        problem = bounds if isinstance(bounds, Problem) else None
        self.space = space = Space(problem.bounds if problem else bounds)
        self.optimum = problem.optimum if problem else None
        self.settings = settings_of(method)
        if space.dim > self.settings.most_variables:
            if method is not None:
                raise ValueError(
                    f"{self.settings.label} takes up to {self.settings.most_variables} variables, "
                    f"not {space.dim}. Use method='jade'."
                )
            self.settings = settings_of("jade")
        usual = BUDGET_FOR_EACH_VARIABLE * len(space.names)
        self.budget = checked_budget(usual if budget is None else budget)
        self.seed, self.remarks = checked_seed(seed), list[str]()
        self._start_afresh()

    def _start_afresh(self) -> None:
        space = self.space
        self.ledger = Ledger(len(space.names))
        self.failures: list[str] = []
        self.task = Task(
            space.dim,
            self.budget,
            self.seed,
            self.ledger,
            target_of(self.optimum),
            space.decode,
            space.snap,
            has_grid=space.has_grid,
        )

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @property
    def nfev(self) -> int:
        return self.ledger.nfev

    def result(self, stopped_by: str = "") -> Result:
        """The result so far; it may be asked for at any time."""
        ledger = self._ledger_so_far()
        return Result(
            x=ledger.x.copy(),
            fun=ledger.best,
            nfev=ledger.nfev,
            message=self._message(ledger, stopped_by),
            success=self.done and not stopped_by and ledger.best < np.inf,
            method=self.settings.label,
            seed=self.seed,
            params={} if np.isnan(ledger.best) else self.space.by_name(ledger.x),
            optimum=self.optimum,
            failures=list(self.failures),
            records=ledger.records,
            ledger=ledger,
        )

    def _ledger_so_far(self) -> Ledger:
        return deepcopy(self.ledger)

    def _message(self, ledger: Ledger, stopped_by: str) -> str:
        if stopped_by or not self.done:
            ending = f"{stopped_by or 'Unfinished'} after {ledger.nfev:,} evaluations."
        elif ledger.best == -np.inf:
            ending = "The objective returned −inf, and nothing can be lower."
        elif ledger.best <= self.task.target:
            ending = f"Reached the known optimum to within {SOLVED:g}."
        elif ledger.nfev >= self.budget:
            ending = f"Spent the budget of {self.budget:,} evaluations."
        else:
            ending = "Nothing is left to search."
        if ledger.nfev and not ledger.best < np.inf:
            ending += " No evaluation gave a finite value."
        if self.failures:
            ending += f" {len(self.failures):,} failed, the last with: {self.failures[-1]}"
        return " ".join(filter(None, [ending, *self.remarks, self.task.remark]))
