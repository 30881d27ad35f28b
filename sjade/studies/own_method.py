"""Run somebody else's optimiser under a study's rules."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from sjade.problems.problem import Problem
from sjade.running.course import target_of
from sjade.running.ledger import Ledger
from sjade.running.objective import Objective
from sjade.running.space import Space


class RunOver(BaseException):
    """Not an Exception, so that the optimiser's own `except Exception` lets it pass."""


def run_own_method(
    function: Callable[..., Any],
    problem: Problem,
    budget: int,
    seed: int,
    is_halted: Callable[[], bool] = lambda: False,
) -> Ledger:
    space = Space(problem.bounds)
    objective, ledger = Objective(problem, space), Ledger(problem.dim, space.allows)

    def f(x: Any) -> Any:
        points = np.array(x, dtype=float, ndmin=2)
        if points.ndim != 2 or points.shape[1] != problem.dim:
            raise ValueError(
                f"f takes shape ({problem.dim},) or (n, {problem.dim}); got {np.shape(x)}"
            )
        if ledger.nfev == budget or ledger.best <= target_of(problem.optimum) or is_halted():
            raise RunOver
        paid = points[: budget - ledger.nfev]
        if space.integers.size:
            paid[:, space.integers] = np.rint(paid[:, space.integers])
        values = objective.values(paid)
        ledger.add(paid, values)
        if len(paid) < len(points):
            raise RunOver
        return values if np.ndim(x) == 2 else values.item()

    with suppress(RunOver):
        function(f, np.column_stack([space.low, space.high]), budget, seed)
    if not ledger.nfev:
        raise RuntimeError("The method returned without calling f")
    return ledger
