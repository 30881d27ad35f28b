"""Our forest and boosting beside the libraries whose models they are, on one core.

Usage: python benchmarks/trees.py [PART ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

import sjade
from sjade import analysis
from sjade.surrogates import Boosting, Forest

MODELS = {
    "rf": (Forest, RandomForestRegressor),
    "xgboost": (Boosting, partial(XGBRegressor, n_jobs=1)),
}
SMOOTH, RUGGED = 2, 16
SIZES = ((10, 400), (2, 400), (50, 400), (10, 40), (10, 10_000))  # D, and training points
ASKED = 40


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def points_of_a_run(number: int, dim: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The latest evaluations of plain JADE."""
    problem, points = sjade.cec2013(number, dim), []

    def recorded(x: np.ndarray) -> float:
        points.append(x.copy())
        return problem(x)

    sjade.minimize(recorded, problem.bounds, method="jade", budget=count + 400, seed=number)
    X = np.array(points[-count:])
    return X, problem(X)


def fit_and_predict(new_model: Callable[[], Any], X: np.ndarray, y: np.ndarray) -> None:
    new_model().fit(X[:-ASKED], y[:-ASKED]).predict(X[-ASKED:])


def one_fit() -> None:
    for dim, size in SIZES:
        numbers = (5, 9, 13, 17, 21, 25) if size < 10_000 else (9,)
        sets = [points_of_a_run(number, dim, size + ASKED) for number in numbers]
        for name, pair in MODELS.items():
            times = [[seconds(partial(fit_and_predict, m, *data)) for m in pair] for data in sets]
            ours, theirs = 1000 * np.mean(times, axis=0)
            print(f"{name}, D = {dim}, {size}: {ours:.2f}, {theirs:.0f} ms: {theirs / ours:.1f}×")


def run(number: int, budget: int = 1_000, **settings: Any) -> float:
    options = {"method": sjade.JADE(**settings), "budget": budget, "seed": 1, "progress": False}
    return seconds(partial(sjade.minimize, sjade.cec2013(number), **options))


def whole_runs() -> None:
    for name, (_, library) in MODELS.items():
        for number in (SMOOTH, RUGGED):
            # Our short run is repeated around the long one, so that both meet the same load.
            before = [run(number, surrogate=name) for _ in range(5)]
            theirs = run(number, surrogate=library())
            ours = np.mean(before + [run(number, surrogate=name) for _ in range(5)])
            lagging = run(number, surrogate=name, refit="incremental")
            print(
                f"{name}, F{number}: {ours:.2f} s, library {theirs:.1f} s: {theirs / ours:.1f}×; "
                f"incremental {lagging:.2f} s",
                flush=True,
            )


def stalling() -> None:
    """How close a forest of ten trees comes on the sphere, whose minimum is −1400."""
    sphere = sjade.cec2013(1)
    lifted = sjade.Problem(lambda x: sphere(x) - sphere.optimum, sphere.bounds, optimum=0)
    for name, model, problem in [
        ("ours", Forest(10), sphere),
        ("the library's", RandomForestRegressor(10), sphere),
        ("ours, with the minimum at 0", Forest(10), lifted),
    ]:
        options = {"method": sjade.JADE(surrogate=model), "budget": 6_000, "progress": False}
        ends = [sjade.minimize(problem, seed=seed, **options).fun for seed in (1, 2, 3)]
        print(f"{name}: median error {np.median(ends) - problem.optimum:.0e}")


def rescoring() -> None:
    """Where our forest loses and the paper's does not: does it help to keep true values?"""
    runs, budget = 5, 20_000
    problems = [sjade.cec2013(number) for number in (2, 3, 4, 7, 18)]
    names = [problem.name for problem in problems]
    shipped = sjade.load_results("models", added=False).select(problems=names)
    kept = {"true values kept": sjade.JADE(surrogate="rf", keep_true_values=True)}
    study = partial(sjade.study, problems=problems, budget=budget, workers=1, progress=False)
    results = study(["jade"], runs=51) + study(kept, runs=runs)
    as_shipped = shipped.select(["jade"]) + shipped.select(["jade-rf"], runs=runs)
    for compared in (analysis.compare(as_shipped, budget=budget), analysis.compare(results)):
        print(compared[["problem", "method", "median", "baseline_median", "sign"]])


def first_compile() -> None:
    code = "import sjade.cli.lab as lab; lab.compile_everything()"
    with tempfile.TemporaryDirectory() as empty:
        started = time.perf_counter()
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    print(f"compiling everything: {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    everything = one_fit, whole_runs, stalling, rescoring, first_compile
    parts = {part.__name__: part for part in everything}
    with threadpool_limits(1):
        for model, (_, estimator) in MODELS.items():  # loads the code
            run(1, 30, surrogate=model), run(1, 21, surrogate=estimator())
            run(1, 60, surrogate=model, refit="incremental")
        for part in sys.argv[1:] or parts:
            parts[part]()
