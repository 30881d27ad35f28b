"""`jade-screen` beside lq-CMA-ES and DYCORS, at 100·D evaluations.

Usage: python benchmarks/peers.py [FOLDER]

It prints the figures of the shipped runs. With a folder, it makes every run again and keeps them
there, which takes about two core-hours.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
from threadpoolctl import threadpool_limits

import sjade
from sjade.analysis import saving_table
from sjade.studies.baselines import lq_cma_es
from sjade.studies.own_method import run_own_method
from sjade.studies.protocol import cec2013_suite

# No run with these, of any method, guided the design of jade-screen.
SEED, SEED_ELSEWHERE = 2028, 2027
Objective = Callable[[np.ndarray], float]


def dycors(f: Objective, bounds: np.ndarray, budget: int, seed: int) -> None:
    if sys.version_info >= (3, 12):  # pySOT's pyDOE2 imports this, which is gone, and never uses it
        sys.modules.setdefault("imp", ModuleType("imp"))
    from poap.controller import SerialController
    from pySOT import experimental_design, optimization_problems, strategy, surrogate

    np.random.seed(seed)  # noqa: NPY002 (pySOT draws from the global generator)
    problem, dim = optimization_problems.OptimizationProblem(), len(bounds)
    problem.dim, (problem.lb, problem.ub) = dim, bounds.T
    problem.int_var, problem.cont_var, problem.eval = np.array([]), np.arange(dim), f
    model = surrogate.RBFInterpolant(dim, *bounds.T, output_transformation=surrogate.median_capping)
    design = experimental_design.SymmetricLatinHypercube(dim, 2 * (dim + 1))
    controller = SerialController(f)
    controller.strategy = strategy.DYCORSStrategy(budget, problem, design, model, batch_size=1)
    controller.run()


ABLATIONS = {
    "jade-screen no screening of trials": sjade.Screen(trials=1),
    "jade-screen no jitter": sjade.Screen(jitter=0),
    "jade-screen no local moves": sjade.Screen(local_moves=False),
    "jade-screen no coordinate moves": sjade.Screen(coordinate_moves=False),
}


def own_time() -> None:
    """The functions cost under a microsecond, so all of this time is the method's."""
    problems = [sjade.cec2013(number) for number in (3, 12, 24)]
    for name, run in {
        "jade-screen": partial(sjade.minimize, method="jade-screen", budget=1000, seed=SEED),
        "lq-CMA-ES": partial(run_own_method, lq_cma_es, budget=1000, seed=SEED),
    }.items():
        run(sjade.cec2013(1))
        started = time.process_time()
        evaluations = sum(run(problem).nfev for problem in problems)
        print(
            f"{name}: {1000 * (time.process_time() - started) / evaluations:.2f} ms an evaluation"
        )


def make_runs(folder: Path) -> tuple[sjade.Results, sjade.Results]:
    peer = {"lq-CMA-ES": "lq-cma-es"}
    run = partial(sjade.study, budget=lambda problem: 100 * problem.dim)
    at_home = partial(run, problems=cec2013_suite(), seed=SEED, store=folder / "peers")
    results = at_home(["jade-screen", "jade-knn", peer], runs=31)
    results += at_home([{"DYCORS": dycors}, ABLATIONS], runs=11)
    # These problems had no part in the design.
    others = [*cec2013_suite(5), *cec2013_suite(20)]
    others += [sjade.bbob(number, dim) for dim in (5, 10) for number in range(1, 25)]
    store = folder / "peers-elsewhere"
    return results, run(["jade-screen", peer], others, runs=11, seed=SEED_ELSEWHERE, store=store)


def large_budget() -> None:
    """Not kept, because it is quick."""
    results = sjade.study(
        ["jade-screen", "jade"], cec2013_suite(5), runs=5, budget=50_000, seed=SEED
    )
    print("CEC2013, D = 5, 50,000 evaluations, 5 runs:", sjade.wilcoxon_table(results).iloc[-1, 0])


def main() -> None:
    shipped = map(sjade.load_results, ["peers", "peers-elsewhere"])
    results, elsewhere = make_runs(Path(sys.argv[1])) if sys.argv[1:] else shipped
    print(repr(saving_table(results, "jade-screen")))
    fewer = results.select(["jade-screen", "lq-CMA-ES"], runs=11)
    print("The first 11 runs alone:", *saving_table(fewer, "jade-screen").iloc[0])
    for (suite, dim), runs in elsewhere.runs.groupby(["suite", "dim"]):
        part = elsewhere.select(problems=list(runs["problem"].unique()), dim=dim)
        print(f"{suite}, D = {dim}:", *saving_table(part, "jade-screen").iloc[0])
    with threadpool_limits(1):
        own_time()
    large_budget()


if __name__ == "__main__":
    main()
