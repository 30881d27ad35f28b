"""What a study would cost, before it starts."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sjade.running.runs import start_run
from sjade.studies.own_method import run_own_method
from sjade.studies.plan import Method, PlannedRun, plan
from sjade.studies.store import Store, joined
from sjade.studies.study import Folder, finished_runs, not_among

UNCROWDED = 0.25  # this quantile of stored times, since a busy machine only ever adds to them
PILOT_PROBLEMS = 3
SHORTEST_PILOT, LONGEST_PILOT = 0.3, 5.0  # seconds
OWN_METHOD_PILOT_BUDGET = 200


def estimate_cost(
    methods: Any,
    problems: Any,
    *,
    runs: int,
    budget: Any,
    seed: int = 0,
    store: Folder | None = None,
    reuse: Folder | Iterable[Folder] = (),
) -> pd.DataFrame:
    """For each method, the runs still to make and the seconds that one core would need.

    The speed comes from the method's runs in `store`, if those cover all the problems.
    Otherwise it comes from short pilot runs, which do call the problems.
    """
    planned = plan(methods, problems, runs, budget, seed)
    own = finished_runs(None if store is None else Store(store), ())
    finished = joined([own, finished_runs(None, reuse)])  # reused runs were timed elsewhere
    timed = own.select(["method_identity", "problem_identity", "seconds", "budget"]).to_pandas()
    missing: dict[str, list[PlannedRun]] = defaultdict(
        list, {run.method_name: [] for run in planned}
    )
    for run in not_among(planned, finished):
        missing[run.method_name].append(run)
    costs = []
    for name, to_make in missing.items():
        evaluations = sum(run.budget for run in to_make)
        seconds = evaluations * _seconds_per_evaluation(to_make, timed) if to_make else 0.0
        costs.append({"method": name, "runs": len(to_make), "core_seconds": seconds})
    return pd.DataFrame(costs).set_index("method")


def _seconds_per_evaluation(to_make: list[PlannedRun], timed: pd.DataFrame) -> float:
    by_problem = {run.problem_identity: run for run in to_make}
    like = timed[
        (timed["method_identity"] == to_make[0].method_identity)
        & timed["problem_identity"].isin(by_problem)
    ]
    if like["problem_identity"].nunique() == len(by_problem):
        speeds = like["seconds"] / like["budget"]
        return speeds.groupby(like["problem_identity"]).quantile(UNCROWDED).mean()
    parts = np.array_split(np.arange(len(by_problem)), min(PILOT_PROBLEMS, len(by_problem)))
    candidates = list(by_problem.values())
    with threadpool_limits(1):
        return float(np.mean([_pilot(candidates[part[len(part) // 2]]) for part in parts]))


def _pilot(planned: PlannedRun) -> float:
    """Time the last quarter only, once the training set is full."""
    problem, method = planned.problem, planned.method
    if isinstance(method, Method):
        started = time.perf_counter()
        budget = min(planned.budget, OWN_METHOD_PILOT_BUDGET)
        spent = run_own_method(method.function, problem, budget, planned.seed).nfev
        return (time.perf_counter() - started) / spent
    start_run(problem, method, planned.budget, planned.seed).advance()
    marks = [(time.perf_counter(), 0)]
    run = start_run(problem, method, planned.budget, planned.seed)
    while not run.done:
        is_full = run.nfev > 1.5 * method.training_size
        if marks[-1][0] - marks[0][0] > (SHORTEST_PILOT if is_full else LONGEST_PILOT):
            break
        run.advance()
        marks.append((time.perf_counter(), run.nfev))
    (then, spent_then), (now, spent_now) = marks[3 * (len(marks) - 1) // 4], marks[-1]
    return (now - then) / (spent_now - spent_then)
