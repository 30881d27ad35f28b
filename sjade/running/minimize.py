"""`minimize`: drive a run to its end."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any

from sjade.problems.problem import Problem
from sjade.running.interrupts import listening
from sjade.running.progress import Progress, ProgressBar
from sjade.running.result import Result
from sjade.running.runs import Run, start_run


def minimize(
    function: Callable[..., Any],
    bounds: Any = None,
    *,
    method: Any = None,
    budget: int | None = None,
    seed: int | None = None,
    vectorized: bool = False,
    journal: str | PathLike[str] | None = None,
    version: str | int | None = None,
    warm_start: Any = None,
    retries: int | None = None,
    timeout: float | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = True,
) -> Result:
    """Minimise a function within its bounds, calling it at most `budget` times.

    function: a Problem, or any function of one point. With `vectorized`, of rows of points.
    bounds: (low, high) for each variable, or SciPy's Bounds. With a dict from names to bounds,
        the function is given a dict. `Integer(1, 8)` and `Log(1e-4, 1)` are bounds too.
    method: a preset's name, or settings such as `JADE(surrogate="knn", archive=10)`.
    budget: 100 evaluations for each variable by default.
    seed: fixes the run. With none, one is drawn and kept as `result.seed`.
    journal: a CSV file that records each evaluation. The same call resumes from it.
    version: vouches that a journal with this version is of this function, as a noisy one needs.
    warm_start: earlier evaluations, as (points, values), a DataFrame or a CSV file.
    retries: how often to repeat a call that raised an error. With 0 or more, or a `timeout`, an
        error is a recorded failure and the run goes on. Otherwise it is raised.
    timeout, time_limit: seconds for one evaluation, and for this whole call.
    workers, executor: evaluate each batch on this many processes, or on a Dask cluster. With
        both, `workers` is the number of evaluations under way.

    Ctrl-C returns the best so far. A raised error carries it as `error.partial_result`.

    >>> result = minimize(lambda x: x @ x, [(-5, 5)] * 2, method="jade", budget=600, seed=0)
    >>> result.nfev, result.fun < 1e-4
    (600, True)
    """
    run = start_run(
        _as_problem(function, bounds, vectorized, version),
        method,
        budget,
        seed,
        journal=journal,
        warm_start=warm_start,
        retries=retries,
        timeout=timeout,
        time_limit=time_limit,
        workers=workers,
        executor=executor,
    )
    try:
        with listening(), ProgressBar(progress, run.budget, "eval", done=run.nfev) as bar:
            while not run.done:
                if isinstance(run, Run) and run.evaluator.out_of_time:
                    return run.result(stopped_by="Reached the time limit")
                run.advance()
                bar.advance(run.nfev - bar.done, run.ledger.best)
    except KeyboardInterrupt:
        return run.result(stopped_by="Interrupted")
    except (Exception, SystemExit) as error:
        partial = run.result(stopped_by="Stopped by an error")
        vars(error)["partial_result"] = partial
        if partial.params:
            error.add_note(f"Best of {partial.nfev:,} evaluations: {partial.fun} at {partial.x}")
        raise
    finally:
        if isinstance(run, Run):
            run.evaluator.close()
    return run.result()


def _as_problem(function: Any, bounds: Any, vectorized: bool, version: Any) -> Problem:
    if not isinstance(function, Problem):
        if bounds is None:
            raise ValueError("bounds are needed for your own function, such as [(-5, 5)] * 4")
        return Problem(function, bounds, vectorized=vectorized, version=version)
    return replace(
        function,
        bounds=function.bounds if bounds is None else bounds,
        vectorized=vectorized or function.vectorized,
        version=function.version if version is None else version,
    )
