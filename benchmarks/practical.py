"""`jade-screen` beside its peers, on problems shaped like users' own.

Usage: python benchmarks/practical.py [FOLDER]

It prints the figures of the shipped runs, which are of the held-out half of `suite/`. With a
folder, it makes every run again and keeps them there, which takes about a core-hour.
"""

import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import NonlinearConstraint, minimize
from suite import constrained, designs, fits, mixed, rivals
from threadpoolctl import threadpool_limits

import sjade
from sjade._support.paths import DATA
from sjade.analysis import saving_table
from sjade.running.executors import run_tasks
from sjade.studies.own_method import run_own_method

SEED = 2029  # no run of jade-screen with it, or on these problems, guided the design
RUNS = 11
PRACTICAL = fits.HELD_OUT + designs.HELD_OUT
NOISY = [PRACTICAL[i] for i in (1, 3, 4, 6, 7, 12)]
PEERS = [rivals.PYBADS, {"COBYQA": "cobyqa"}, rivals.DYCORS, {"lq-CMA-ES": "lq-cma-es"}, "random"]
NOISE = 0.3  # its standard deviation, as a share of what random search leaves to be gained


ABLATIONS = {
    "jade-screen no local moves": sjade.Screen(local_moves=False),
    "jade-screen batch=8": sjade.Screen(batch=8),
}


def make_practical(folder: Path) -> None:
    for each in (30, 100):
        budget, store = lambda p, each=each: each * p.dim, folder / f"practical-{each}"
        sjade.study(
            ["jade-screen", *PEERS, ABLATIONS],
            PRACTICAL,
            runs=RUNS,
            budget=budget,
            seed=SEED,
            store=store,
        )


def evaluations_to_solve(design: constrained.Design, method: str, seed: int) -> float:
    """For each variable, to a feasible value within 0.1% of the best known; inf after 50·D."""
    dim, target = len(design.bounds), design.best_known + 1e-3 * abs(design.best_known)
    if method == "jade-screen":
        f = lambda x: sjade.Outcome(*design.function(x))  # noqa: E731
        result = sjade.minimize(
            f, design.bounds, budget=50 * dim, seed=seed, target=target, progress=False
        )
        return result.nfev / dim if result.fun <= target else np.inf
    (low, high), rng = np.transpose(design.bounds), np.random.default_rng(seed)
    calls: dict[bytes, constrained.Answer] = {}  # one call gives the cost and all constraints

    def call(z: np.ndarray) -> constrained.Answer:
        return calls.setdefault(z.tobytes(), design.function(low + (high - low) * z.clip(0, 1)))

    # SciPy's methods end just outside as often as not, so they are forgiven 1e-6. We are not.
    limits = NonlinearConstraint(lambda z: call(z)[1], -np.inf, 0)
    options = {"initial_tr_radius": 0.2, "maxfev": 50 * dim} if method == "COBYQA" else {}
    while len(calls) < 50 * dim:
        with warnings.catch_warnings(action="ignore"):
            minimize(
                lambda z: call(z)[0] / abs(design.best_known),
                rng.random(dim),
                method=method,
                bounds=[(0, 1)] * dim,
                constraints=limits,
                options=options,
            )
    solved = [cost <= target and max(g) <= 1e-6 for cost, g in calls.values()][: 50 * dim]
    return (solved.index(True) + 1) / dim if any(solved) else np.inf


def regret(problem: sjade.Problem, method: str, seed: int, best: float, gap: float) -> float:
    """The true value at the recommended point after 60·D noisy evaluations, in gaps."""
    rng, budget = np.random.default_rng(seed), 60 * problem.dim

    def f(x: np.ndarray) -> float:
        return problem(np.ravel(x)) + NOISE * gap * rng.normal()

    if method == "jade-screen":
        x = sjade.minimize(
            f, problem.bounds, budget=budget, seed=seed, noisy=True, progress=False
        ).x
    elif method == "PyBADS":
        x = rivals.bads_once(f, np.array(problem.bounds, float), budget, rng, noisy=True)["x"]
    else:
        named = {str(j): bound for j, bound in enumerate(problem.bounds)}
        x = list(
            rivals.tpe(lambda p: f(list(p.values())), named, budget, seed).best_params.values()
        )
    return (problem(np.ravel(x)) - best) / gap


def best_with_choices(problem: sjade.Problem, method: str, seed: int) -> float:
    """After 30·D evaluations."""
    if method == "jade-screen":
        return sjade.minimize(problem, budget=30 * problem.dim, seed=seed, progress=False).fun
    return rivals.tpe(problem, problem.bounds, 30 * problem.dim, seed).best_value


def perform(job: tuple[str, str, str, int, Callable[[], float]]) -> tuple:
    return *job[:-1], job[-1]()


def make_others(folder: Path, only: str = "") -> pd.DataFrame:
    final = sjade.load_results(folder / "practical-100").final
    medians = final.groupby(["problem", "method"])["error"].median()
    work = []
    for design in constrained.HELD_OUT:
        run = partial(evaluations_to_solve, design)
        work.append(("constrained", design.function.__name__, run, ["COBYQA", "SLSQP"]))
    for problem in NOISY:
        best, by_chance = medians[problem.name][["PyBADS", "random"]]
        run = partial(regret, problem, best=best, gap=by_chance - best)
        work.append(("noisy", problem.name, run, ["PyBADS", "TPE"]))
    work += [("mixed", p.name, partial(best_with_choices, p), ["TPE"]) for p in mixed.HELD_OUT]
    jobs = [
        (kind, name, method, seed, partial(run, method, seed))
        for kind, name, run, peers in work
        for method in ["jade-screen", *peers]
        for seed in range(SEED, SEED + RUNS)
        if only in ("", "ours" if method == "jade-screen" else "peers")
    ]
    rows = [row for _, row in sorted(run_tasks(perform, jobs))]
    return pd.DataFrame(rows, columns=["kind", "problem", "method", "seed", "result"])


def own_time() -> None:
    """These functions cost a few microseconds, so nearly all of the time is the method's."""
    problems = [problem for problem in PRACTICAL + designs.TUNING if problem.dim == 10]
    problems += [sjade.cec2013(number) for number in (3, 12)]
    for name, run in {
        "jade-screen": partial(sjade.minimize, progress=False),
        "PyBADS": partial(run_own_method, rivals.pybads),
    }.items():
        run(problems[0], budget=50, seed=0)
        started = time.process_time()
        evaluations = sum(run(problem, budget=500, seed=SEED).nfev for problem in problems)
        print(
            f"{name}: {1000 * (time.process_time() - started) / evaluations:.2f} ms an evaluation"
        )


def busy_workers(workers: int = 8, budget: int = 400) -> None:
    """Durations are log-normal with σ = 1 and a median of 0.1 s."""
    for asynchronous in (False, True):
        durations = np.random.default_rng(0).lognormal(np.log(0.1), 1, budget)
        waits, problem = iter(durations), PRACTICAL[0]
        with ThreadPoolExecutor(workers) as pool:
            started = time.perf_counter()
            sjade.minimize(
                lambda x, waits=waits, problem=problem: time.sleep(next(waits)) or problem(x),
                problem.bounds,
                method=None if asynchronous else sjade.Screen(batch=workers),
                budget=budget,
                seed=SEED,
                executor=pool,
                asynchronous=asynchronous,
                progress=False,
            )
        share = durations.sum() / workers / (time.perf_counter() - started)
        print(f"{workers} workers, asynchronous={asynchronous}: busy {share:.0%} of the time")


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else DATA
    if sys.argv[1:]:
        make_practical(folder)
        make_others(folder).to_csv(folder / "real-jobs.csv", index=False)
    for each in (30, 100):
        table = saving_table(sjade.load_results(folder / f"practical-{each}"), "jade-screen")
        print(f"{each}·D evaluations\n{table!r}\n")
    for kind, rows in pd.read_csv(folder / "real-jobs.csv").groupby("kind"):
        medians = rows.pivot_table("result", "problem", "method", "median")
        print(f"{kind}: medians of {RUNS} runs\n{medians.to_string(float_format='%.4g')}")
        if kind == "constrained":
            print(
                "solved:",
                np.isfinite(rows["result"]).groupby(rows["method"]).mean().round(2).to_dict(),
            )
    with threadpool_limits(1):
        own_time()
    busy_workers()


if __name__ == "__main__":
    main()
