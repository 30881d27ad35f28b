"""What a study would cost, before it starts."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sjade.running.runs import start_run
from sjade.studies.own_method import Method, run_own_method
from sjade.studies.plan import Plan, PlannedRun
from sjade.studies.store import Store
from sjade.studies.study import Folder, finished, not_among, rows_for

PILOT_PROBLEMS, MOST_PILOTED = 3, 8
SHORTEST_PILOT, LONGEST_PILOT = 0.1, 2.0  # seconds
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

    The speed comes from the method's stored runs, if those cover all the problems at this budget.
    Otherwise it comes from short pilot runs, which do call the problems.
    """
    return cost_of(Plan(methods, problems, budget, seed), runs, store, reuse)


def cost_of(
    plan: Plan, runs: int, store: Folder | None, reuse: Folder | Iterable[Folder]
) -> pd.DataFrame:
    stored = finished(rows_for(plan, None if store is None else Store(store), reuse))
    planned = plan.runs(runs)
    timed = stored.select(["method_identity", "problem_identity", "seconds", "budget"]).to_pandas()
    missing: dict[str, list[PlannedRun]] = defaultdict(
        list, {run.method_name: [] for run in planned}
    )
    for run in not_among(planned, stored):
        missing[run.method_name].append(run)
    costs, piloted = [], defaultdict[str, list[float]](list)
    timed_by_method = dict(list(timed.groupby("method_identity")))
    to_run = [name for name in missing if missing[name]]
    # Of a large sweep only some methods are tried, and the others taken to be like those.
    tried = to_run[:: -(-len(to_run) // MOST_PILOTED)] if to_run else []
    for name, to_make in missing.items():
        speed = _stored_speed(to_make, timed_by_method) if to_make else 0.0
        if speed is None:
            method = to_make[0].method
            family = piloted[name if isinstance(method, Method) else method.nearest_preset()[0]]
            if name in tried or not family:
                family.append(_piloted_speed(to_make))
            speed = family[-1]
        seconds = speed * sum(run.budget for run in to_make)
        costs.append({"method": name, "runs": len(to_make), "core_seconds": seconds})
    return pd.DataFrame(costs).set_index("method")


def _stored_speed(to_make: list[PlannedRun], timed: dict[str, pd.DataFrame]) -> float | None:
    """Seconds for an evaluation, if every problem has a stored run at its budget."""
    runs = timed.get(to_make[0].method_identity)
    if runs is None:
        return None
    seconds = runs.groupby(["problem_identity", "budget"])["seconds"].median().to_dict()
    known = [seconds.get((run.problem_identity, run.budget)) for run in to_make]
    return None if None in known else sum(known) / sum(run.budget for run in to_make)


def _piloted_speed(to_make: list[PlannedRun]) -> float:
    by_problem = {run.problem_identity: run for run in to_make}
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
        is_full = run.nfev > 1.5 * method.training_size(problem.dim)
        if marks[-1][0] - marks[0][0] > (SHORTEST_PILOT if is_full else LONGEST_PILOT):
            break
        run.advance()
        marks.append((time.perf_counter(), run.nfev))
    (then, spent_then), (now, spent_now) = marks[3 * (len(marks) - 1) // 4], marks[-1]
    return (now - then) / max(1, spent_now - spent_then)
