"""What every way of running shares: checked arguments, the task, and the result."""

from abc import ABC, abstractmethod
from collections.abc import Callable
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

    sign = 1.0  # the search minimises the user's values times this

    def __init__(self, bounds: Any, method: Any, budget: int | None, seed: int | None) -> None:
        problem = bounds if isinstance(bounds, Problem) else None
        self.space = space = Space(problem.bounds if problem else bounds)
        self.optimum = problem.optimum if problem else None
        self.settings = settings_of(method)
        if space.dim > self.settings.most_variables:
            if method is not None or space.choices:
                counted = ", where each choice counts as one" * bool(space.choices)
                raise ValueError(
                    f"{self.settings.label} takes up to {self.settings.most_variables} variables, "
                    f"not {space.dim}{counted or ''}." + " Use method='jade'." * (not counted)
                )
            self.settings = settings_of("jade")
        usual = BUDGET_FOR_EACH_VARIABLE * len(space.names)
        self.budget = checked_budget(usual if budget is None else budget)
        self.seed, self.remarks = checked_seed(seed), list[str]()
        self.watch: Callable[[], object] = lambda: None  # hears of evaluations within a long step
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
            in_box=space.encode,
            beside=space.beside,
            whole=space.whole,
            choices=list(space.choices.values()),
        )

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @abstractmethod
    def result(self, stopped_by: str = "") -> Result:
        """The result so far; it may be asked for at any time."""

    @property
    def stopped_by(self) -> str:
        """Why it should not go on, although it is not done."""
        return ""

    @property
    def nfev(self) -> int:
        return self.ledger.nfev

    def _result(self, ledger: Ledger, ending: str, is_done: bool, **more: Any) -> Result:
        best: dict[str, Any] = {"point": ledger.x.copy(), "fun": self.sign * ledger.best} | more
        if self.failures:
            ending += f" {len(self.failures):,} failed, the last with: {self.failures[-1]}"
        return Result(
            nfev=ledger.nfev,
            message=" ".join(filter(None, [ending, *self.remarks, self.task.remark])),
            success=is_done and ledger.best < np.inf,
            method=self.settings.label,
            seed=self.seed,
            optimum=self.optimum,
            failures=list(self.failures),
            ledger=ledger,
            space=self.space,
            sign=self.sign,
            **best,
        )

    def _ending(self, ledger: Ledger, stopped_by: str) -> str:
        """`stopped_by` is empty for a run that has come to its end."""
        if stopped_by:
            return f"{stopped_by} after {ledger.nfev:,} evaluations."
        if ledger.best == -np.inf:
            infinity, way = ("−inf", "lower") if self.sign > 0 else ("+inf", "higher")
            return f"The objective returned {infinity}, and nothing can be {way}."
        if ledger.best <= self.task.target:
            return f"Reached the known optimum to within {SOLVED:g}."
        if ledger.nfev >= self.budget:
            return f"Spent the budget of {self.budget:,} evaluations."
        return "Nothing is left to search."
