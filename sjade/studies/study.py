"""`study`: make the planned runs that no store holds yet."""

import threading
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from os import PathLike
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sjade.running.executors import Outcomes, checked_workers, run_tasks
from sjade.running.interrupts import listening
from sjade.running.progress import Progress, ProgressBar
from sjade.studies.loading import locate
from sjade.studies.plan import Plan, PlannedRun
from sjade.studies.results import Results, with_column
from sjade.studies.store import Store, joined, table_of
from sjade.studies.worker import Halt, is_compiled, perform_all

EVALUATIONS_PER_BATCH = 200_000  # a fraction of a second of compiled runs
MOST_RUNS_ON_THREADS = 2_000  # starting a run needs the interpreter, which threads share
Folder = str | PathLike[str]


def study(
    methods: Any,
    problems: Any,
    *,
    runs: int,
    budget: Any,
    seed: int = 0,
    store: Folder | None = None,
    reuse: Folder | Iterable[Folder] = (),
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Results:
    """Run every method on every problem `runs` times.

    methods: names of presets and baselines, settings, sweeps and functions
        `f(objective, bounds, budget, seed)`, in a list; or a dict from your names to any of these.
    budget: true evaluations for each run, or a function from a problem to that number.
    store: a folder that keeps each run as it finishes. Runs found there are not made again.
    reuse: further stores or shipped studies to take finished runs from.
    workers, executor: how many cores to use (all by default), or a Dask cluster.
    stop: set it from another thread to end early. That and Ctrl-C return the runs finished so far.

    >>> import sjade
    >>> study(["jade", "jade-knn"], [sjade.cec2013(1)], runs=3, budget=1000)
    <Results: 6 runs of 2 methods on 1 problems>
    """
    plan = Plan(methods, problems, budget, seed)
    plan.checked_runs(runs)
    checked_workers(workers, executor)
    options = {"workers": workers, "executor": executor, "progress": progress, "stop": stop}
    return carry_out(plan, runs, store, reuse, **options)


def carry_out(
    plan: Plan,
    runs: int,
    store: Folder | None,
    reuse: Folder | Iterable[Folder],
    *,
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
    on_results: Callable[[Callable[[], Results]], object] = lambda _: None,
) -> Results:
    """`on_results` is called as runs finish, with a function that gives the results so far."""
    kept = None if store is None else Store(store)
    tables = [finished(rows_for(plan, kept, reuse))]
    planned = plan.runs(runs)
    missing = not_among(planned, tables[0])
    if kept and (missing or kept.damaged):
        kept.prepare_to_write()
    outcomes = _make(missing, workers, executor, Halt(stop))
    try:
        with listening(), ProgressBar(progress, len(missing)) as bar, closing(outcomes):
            for _, rows in outcomes:
                tables.append(table_of(rows))
                if kept and rows:
                    kept.add(tables[-1])
                bar.advance(len(rows))
                on_results(lambda: _as_planned(planned, joined(tables)))
                if stop and stop.is_set():
                    break
    except KeyboardInterrupt:
        warnings.warn("Interrupted: the results hold the runs finished so far.", stacklevel=2)
    except Exception as error:
        vars(error)["partial_result"] = _as_planned(planned, joined(tables))
        raise
    finally:
        if kept:
            with suppress(OSError):  # on a full disk the small files simply stay
                kept.merge_parts()
    results = _as_planned(planned, joined(tables))
    for run in results.failed.head(1).itertuples():
        warnings.warn(
            f"{len(results.failed)} runs failed; see results.failed. The first, {run.method} on "
            f"{run.problem}, with {run.failure}",
            stacklevel=2,
        )
    return results


def stored_runs(plan: Plan, store: Folder, reuse: Iterable[Folder]) -> Results:
    """All the runs that the stores hold of this study, however many. None is made."""
    table = rows_for(plan, Store(store), reuse)
    table = table.take(pc.sort_indices(table["failure"].is_null()))  # a finished copy comes last
    return _as_planned(plan.runs(max(table["run"].to_pylist(), default=0) + 1), table)


def rows_for(plan: Plan, store: Store | None, reuse: Folder | Iterable[Folder]) -> pa.Table:
    """What the stores hold. The plan first learns whether its problems are still the same."""
    sources = [reuse] if isinstance(reuse, str | PathLike) else reuse
    stores = [Store(locate(source)) for source in sources] + ([store] if store else [])
    tables = [each.read() for each in stores]
    plan.check_problems([finished(table) for table in tables])
    return joined(tables)


def finished(table: pa.Table) -> pa.Table:
    """A run that failed is not finished, so the next study tries it again."""
    return table.filter(table["failure"].is_null())


def not_among(planned: list[PlannedRun], table: pa.Table) -> list[PlannedRun]:
    """One method under two names is still run only once."""
    known = set(table["key"].to_pylist())
    return list({run.key: run for run in planned if run.key not in known}.values())


def _make(runs: list[PlannedRun], workers: int | None, executor: Any, halt: Halt) -> Outcomes:
    """Compiled runs can share this process, which saves the second that new ones take to start."""
    work = partial(run_tasks, partial(perform_all, halt), _batches(runs), stop=halt)
    if executor is not None or len(runs) > MOST_RUNS_ON_THREADS or not all(map(is_compiled, runs)):
        yield from work(workers=workers, executor=executor)
        return
    with ThreadPoolExecutor(checked_workers(workers, None)) as threads:
        try:
            yield from work(executor=threads)
        finally:
            halt.set()


def _batches(planned: list[PlannedRun]) -> list[list[PlannedRun]]:
    """Compiled runs can be quicker than the trip to a worker, so they travel together."""
    batches: list[list[PlannedRun]] = []
    shared: list[PlannedRun] = []
    room = 0
    for run in planned:
        if not is_compiled(run):
            batches.append([run])
            continue
        if room <= 0:
            shared, room = [], EVALUATIONS_PER_BATCH
            batches.append(shared)
        shared.append(run)
        room -= run.budget + 1_000
    return batches


def _as_planned(planned: list[PlannedRun], table: pa.Table) -> Results:
    """In the plan's order and with its names, whatever order the runs finished in."""
    row_of = {key: row for row, key in enumerate(table["key"].to_pylist())}
    found = sorted((run for run in planned if run.key in row_of), key=lambda run: run.position)
    table = table.take(pa.array([row_of[run.key] for run in found], pa.int64()))
    table = with_column(table, "method", [run.method_name for run in found])
    table = with_column(table, "position", [run.position for run in found])
    return Results(with_column(table, "problem", [run.problem.name for run in found]))
