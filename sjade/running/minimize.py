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
    x0: Any = None,
    maximize: bool = False,
    target: float | None = None,
    callback: Callable[[Result], object] | None = None,
    noisy: bool = False,
    constraints: Any = None,
    vectorized: bool = False,
    journal: str | PathLike[str] | None = None,
    version: str | int | None = None,
    warm_start: Any = None,
    retries: int | None = None,
    timeout: float | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    executor: Any = None,
    asynchronous: bool = False,
    progress: Progress = True,
) -> Result:
    """Minimise a function within its bounds, calling it at most `budget` times.

    function: a Problem, or any function of one point. With `vectorized`, of rows of points.
        It returns a number, or an `Outcome` with costly constraints and extra outputs.
    bounds: (low, high) for each variable, or SciPy's Bounds. With a dict from names to bounds,
        the function is given a dict. `Integer`, `Log` and `Categorical` are bounds too.
    method: a preset's name, or settings such as `JADE(surrogate="knn", archive=10)`.
    budget: 100 evaluations for each variable by default.
    seed: fixes the run. With none, one is drawn and kept as `result.seed`.
    x0: one or more points to evaluate first.
    maximize: look for the highest value.
    target: stop at a feasible value this good.
    callback: is given the result so far after each evaluation, and stops the run by returning True.
    noisy: the same point may give different values, so estimate which point is best on average.
    constraints: cheap ones, in SciPy's forms. The function is never called where they are violated.
    journal: a CSV file that records each evaluation. The same call resumes from it.
    version: vouches that a journal with this version is of this function, as a noisy one needs.
    warm_start: earlier evaluations, as (points, values), a DataFrame or a CSV file.
    retries: how often to repeat a call that raised an error. With 0 or more, or a `timeout`, an
        error is a recorded failure and the run goes on. Otherwise it is raised.
    timeout, time_limit: seconds for one evaluation, and for this whole call.
    workers, executor: evaluate each batch on this many processes, or on a Dask cluster. With
        both, `workers` is the number of evaluations under way.
    asynchronous: give each worker a new point as soon as it is free. Such a run is not repeatable.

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
        x0=x0,
        maximize=maximize,
        target=target,
        callback=callback,
        noisy=noisy,
        constraints=constraints,
        journal=journal,
        warm_start=warm_start,
        retries=retries,
        timeout=timeout,
        time_limit=time_limit,
        workers=workers,
        executor=executor,
        asynchronous=asynchronous,
    )
    try:
        with listening(), ProgressBar(progress, run.budget, "eval", done=run.nfev) as bar:

            def show() -> None:
                if run.nfev > bar.done:
                    bar.advance(run.nfev - bar.done, run.sign * run.ledger.best)

            run.watch = show
            while not run.done:
                if run.stopped_by:
                    return run.result(run.stopped_by)
                run.advance()
                show()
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
