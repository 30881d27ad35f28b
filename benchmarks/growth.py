"""How time and memory grow with the dimension, the population, the budget and a file's rows."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sjade

SIZES = ((2, 20, 20), (10, 20, 20), (10, 200, 50), (50, 20, 20), (100, 20, 20), (100, 200, 50))
minimize = partial(sjade.minimize, seed=0, progress=False)


def ripples(x: np.ndarray) -> float:
    return np.sin(x @ x)


def microseconds(run: Callable[[], sjade.Result]) -> str:
    started = time.process_time()
    nfev = run().nfev
    return f"{1e6 * (time.process_time() - started) / nfev:,.2f}"


def dimensions() -> None:
    print("µs an evaluation: jade and kNN on F16, then both on a Python function")
    for dim, population, archive in SIZES:
        methods = [
            sjade.JADE(surrogate=model, population=population, archive=archive)
            for model in (None, "knn")
        ]
        problems = sjade.cec2013(16, dim), sjade.Problem(ripples, [(-5, 5)] * dim)
        runs = [partial(minimize, p, method=m, budget=20_000) for p in problems for m in methods]
        print(
            f"D = {dim}, µ = {population}, {archive * population} in S:", *map(microseconds, runs)
        )
    for dim in (2, 10, 50, 100):
        run = partial(minimize, sjade.cec2013(16, dim), budget=1_000)
        print(f"jade-screen, D = {dim}, 1,000 evaluations:", microseconds(run))


def budgets() -> None:
    for budget in (10_000, 100_000, 1_000_000):
        run = partial(minimize, sjade.cec2013(16), method="jade-knn", budget=budget)
        cost = microseconds(run)
        tracemalloc.start()
        run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"jade-knn, budget {budget:,}: {cost} µs an evaluation, peak {peak / 1e6:.1f} MB")


def files(folder: Path) -> None:
    for rows in (1_000, 10_000, 100_000):
        table = pd.DataFrame(np.random.default_rng(0).random((rows, 11))).add_prefix("x")
        table.rename(columns={"x10": "value"}).to_csv(folder / "warm.csv", index=False)
        started = time.process_time()
        sjade.Optimizer([(0, 1)] * 10, warm_start=folder / "warm.csv")
        print(f"warm start from {rows:,} rows: {time.process_time() - started:.2f} s")
    for rows in (1_000, 10_000):
        options = {"method": "jade", "budget": rows, "journal": folder / f"{rows}.csv"}
        run = partial(minimize, ripples, [(-5, 5)] * 10, **options)
        print(f"journal of {rows:,}: {microseconds(run)} µs a row, {microseconds(run)} to resume")


if __name__ == "__main__":
    for method in ("jade-knn", "jade-screen"):  # loads the compiled code
        minimize(sjade.cec2013(1), method=method, budget=200)
        minimize(ripples, [(-5, 5)] * 2, method=method, budget=200)
    dimensions()
    budgets()
    with tempfile.TemporaryDirectory() as name:
        files(Path(name))
