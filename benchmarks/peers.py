"""`jade-screen` beside lq-CMA-ES and DYCORS, at 100·D evaluations.

The runs are kept in `data/peers` and `data/peers-elsewhere`; only those that they lack are made.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import sjade
from sjade._support.paths import DATA
from sjade.analysis import saving_table
from sjade.studies.own_method import run_own_method
from sjade.studies.protocol import cec2013_suite

# No run with these, of any method, guided the design of jade-screen.
SEED, SEED_ELSEWHERE = 2028, 2027
Objective = Callable[[np.ndarray], float]


def lq_cma_es(f: Objective, bounds: np.ndarray, budget: int, seed: int) -> None:
    import cma

    rng, (low, high) = np.random.default_rng(seed), bounds.T
    options = {"bounds": [low.tolist(), high.tolist()], "seed": seed + 1, "verbose": -9}
    sigma = (high - low).mean() / 5
    cma.fmin_lq_surr2(f, lambda: rng.uniform(low, high), sigma, options, restarts=9)


def dycors(f: Objective, bounds: np.ndarray, budget: int, seed: int) -> None:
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


def elsewhere() -> None:
    """Problems that had no part in the design."""
    suites = {f"CEC2013, D = {dim}": cec2013_suite(dim) for dim in (5, 20)} | {
        f"BBOB, D = {dim}": [sjade.bbob(number, dim) for number in range(1, 25)] for dim in (5, 10)
    }
    methods = ["jade-screen", {"lq-CMA-ES": lq_cma_es}]
    for name, problems in suites.items():
        budget, store = 100 * problems[0].dim, DATA / "peers-elsewhere"
        results = sjade.study(
            methods, problems, runs=11, budget=budget, seed=SEED_ELSEWHERE, store=store
        )
        print(name, *saving_table(results, "jade-screen").iloc[0], flush=True)


def large_budget() -> None:
    """Not kept, because it is quick."""
    results = sjade.study(
        ["jade-screen", "jade"], cec2013_suite(5), runs=5, budget=50_000, seed=SEED
    )
    print("CEC2013, D = 5, 50,000 evaluations, 5 runs:", sjade.wilcoxon_table(results).iloc[-1, 0])


def main() -> None:
    run = partial(
        sjade.study, problems=cec2013_suite(), budget=1000, seed=SEED, store=DATA / "peers"
    )
    results = run(["jade-screen", "jade-knn", {"lq-CMA-ES": lq_cma_es}], runs=31)
    results += run({"DYCORS": dycors}, runs=11) + run(ABLATIONS, runs=11)
    print(repr(saving_table(results, "jade-screen")))
    fewer = results.select(["jade-screen", "lq-CMA-ES"], runs=11)
    print("The first 11 runs alone:", *saving_table(fewer, "jade-screen").iloc[0])
    with threadpool_limits(1):
        own_time()
    elsewhere()
    large_budget()


if __name__ == "__main__":
    main()
