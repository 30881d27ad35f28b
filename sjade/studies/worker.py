"""What happens on a worker: planned runs go in, rows for the store come out."""

import json
import platform
import threading
import time
from contextlib import nullcontext, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sjade._support.text import reason_of
from sjade.problems.problem import WrongOptimum
from sjade.running.identity import is_wholly_ours
from sjade.running.interrupts import raise_if_heard
from sjade.running.runs import runs_compiled, start_run
from sjade.studies.checkpoints import checkpoints
from sjade.studies.keys import place_in_suite, settings_as_json
from sjade.studies.own_method import Method, run_own_method
from sjade.studies.plan import PlannedRun

RECORDED_LIBRARIES = (
    "sjade",
    "numpy",
    "numba",
    "scipy",
    "scikit-learn",
    "xgboost",
    "xgboost-cpu",
    "ioh",
    "cma",
    "minionpy",
)


@cache
def library_versions() -> str:
    versions = {"python": platform.python_version()}
    for name in RECORDED_LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return json.dumps(versions)


def is_compiled(planned: PlannedRun) -> bool:
    return not isinstance(planned.method, Method) and runs_compiled(planned.problem, planned.method)


class Halt(threading.Event):
    """Ends the runs under way in this process, and is set whenever the user's `stop` is.
    A copy sent to another process hears nothing."""

    def __init__(self, stop: threading.Event | None = None) -> None:
        super().__init__()
        self._stop = stop

    def is_set(self) -> bool:
        return super().is_set() or (self._stop is not None and self._stop.is_set())

    def __reduce__(self) -> tuple[Any, ...]:
        return Halt, ()


def perform_all(halt: Halt, batch: list[PlannedRun]) -> list[dict[str, Any]]:
    rows = []
    # One thread a run: workers do not crowd each other, and sums keep their order everywhere.
    with nullcontext() if is_compiled(batch[0]) else threadpool_limits(1):
        for planned in batch:
            row = perform(planned, halt)
            if halt.is_set():  # so this run may have been cut short
                break
            rows.append(row)
    return rows


def perform(planned: PlannedRun, halt: Halt) -> dict[str, Any]:
    grid = checkpoints(planned.budget)
    # Our own code waits for nothing, so its processor time is its cost even on a busy machine.
    is_ours = planned.problem.suite and is_wholly_ours(planned.method)
    clock = time.thread_time if is_ours else time.perf_counter
    started = clock()
    try:
        outcome = _outcome(planned, grid, halt)
    except WrongOptimum:
        raise
    except (Exception, SystemExit) as error:
        raise_if_heard()
        outcome = {"failure": reason_of(error), "nfev": 0, "best": np.full(grid.size, np.nan)}
    return outcome | {
        "key": planned.key,
        "method": planned.method_name,
        "method_identity": planned.method_identity,
        "problem": planned.problem.name,
        "problem_identity": planned.problem_identity,
        "dim": planned.problem.dim,
        "budget": planned.budget,
        "study_seed": planned.study_seed,
        "run": planned.run,
        "seed": planned.seed,
        "optimum": planned.problem.optimum,
        "checkpoints": grid,
        "seconds": clock() - started,
        "versions": library_versions(),
        "position": planned.position,
        "settings": settings_as_json(planned.method),
        "created": time.time(),
        **place_in_suite(planned.problem),
    }


def _outcome(planned: PlannedRun, grid: Any, halt: Halt) -> dict[str, Any]:
    problem, method, budget, seed = planned.problem, planned.method, planned.budget, planned.seed
    if isinstance(method, Method):
        ledger = run_own_method(method.function, problem, budget, seed, halt.is_set)
    else:
        run = start_run(problem, method, budget, seed)
        while not run.done and not halt.is_set():
            run.advance()
        ledger = run.ledger
    records = ledger.records
    return {
        "nfev": ledger.nfev,
        "best": ledger.best_at(grid),
        "x": ledger.x,
        "share_evaluated": _mean(records["share_evaluated"][1:]),
        "rank_agreement": _mean(records["rank_agreement"]),
        "sample_x": None if problem.suite else ledger.sample[0],
        "sample_value": None if problem.suite else ledger.sample[1],
    }


def _mean(values: Any) -> float:
    known = values[~np.isnan(values)]
    return known.mean() if known.size else np.nan
