"""Evaluations a second beside the peers: one core, warm, each run's set-up included.

Usage: python benchmarks/speed.py [DIM ...]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import minionpy
import numpy as np
import pygmo
from scipy.optimize import differential_evolution
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_limits

import sjade

BUDGET = 20_000
FUNCTIONS = range(1, 29)
Contender = Callable[[int, int, int], int]  # (function, dim, budget) to evaluations made


def ours(method: object, number: int, dim: int, budget: int) -> int:
    problem = sjade.cec2013(number, dim)
    return sjade.minimize(problem, method=method, budget=budget, seed=number, progress=False).nfev


def with_scikit_learns_knn(number: int, dim: int, budget: int) -> int:
    model = KNeighborsRegressor(dim + 2, weights="distance")
    return ours(sjade.JADE(surrogate=model), number, dim, budget)


def pygmo_sade(number: int, dim: int, budget: int) -> int:
    population = pygmo.population(pygmo.cec2013(number, dim), 20, seed=number)
    sade = pygmo.sade(gen=budget // 20 - 1, ftol=0, xtol=0, seed=number)
    return pygmo.algorithm(sade).evolve(population).problem.get_fevals()


def minionpy_l_shade(number: int, dim: int, budget: int) -> int:
    """With whole generations passed to our function, so that both pay the same for it."""
    problem = sjade.cec2013(number, dim)
    options = {"population_size": 18 * dim, "x_tol": 0.0}
    job = {"maxevals": budget, "seed": number, "options": options}
    search = minionpy.LSHADE(lambda X: problem(X).tolist(), [(-100, 100)] * dim, **job)
    return search.optimize().nfev


def cheap(x: np.ndarray) -> float:
    return x @ x


def current_to_pbest(x: Any, pbest: Any, r1: Any, r2: Any, F: Any) -> np.ndarray:
    return x + F * (pbest - x + r1 - r2)


def ours_on_python(method: object, seed: int, dim: int, budget: int) -> int:
    return sjade.minimize(cheap, [(-5, 5)] * dim, method=method, budget=budget, seed=seed).nfev


def scipy_on_python(seed: int, dim: int, budget: int) -> int:
    """With its default population of 15·D, which spreads its overhead the thinnest."""
    generations = max(1, budget // (15 * dim) - 1)
    options = {"maxiter": generations, "tol": 0, "polish": False, "seed": seed}
    return differential_evolution(cheap, [(-5, 5)] * dim, **options).nfev


def microseconds(contenders: dict[str, Contender], dim: int) -> dict[str, float]:
    """The contenders take turns, so that a busy moment of the machine hits them all."""
    seconds, evaluations = dict.fromkeys(contenders, 0.0), dict.fromkeys(contenders, 0)
    for number in FUNCTIONS:
        for name, contender in contenders.items():
            contender(number, dim, 100)
            started = time.process_time()
            evaluations[name] += contender(number, dim, BUDGET)
            seconds[name] += time.process_time() - started
    return {name: 1e6 * seconds[name] / evaluations[name] for name in contenders}


def main(dims: list[int]) -> None:
    contenders = {
        "jade": partial(ours, "jade"),
        "jade-knn": partial(ours, "jade-knn"),
        "pygmo's sade": pygmo_sade,
        "scikit-learn's kNN": with_scikit_learns_knn,
        "jade on a Python function": partial(ours_on_python, "jade"),
        "a Python mutation": partial(ours_on_python, sjade.JADE(mutation=current_to_pbest)),
        "l-shade": partial(ours, "l-shade"),
        "minionpy's L-SHADE": minionpy_l_shade,
        "SciPy's differential evolution": scipy_on_python,
    }
    pairs = [
        ("jade", "pygmo's sade"),
        ("jade-knn", "pygmo's sade"),
        ("jade-knn", "scikit-learn's kNN"),
        ("jade on a Python function", "SciPy's differential evolution"),
        ("jade on a Python function", "a Python mutation"),
        ("l-shade", "minionpy's L-SHADE"),
    ]
    for dim in dims:
        cost = microseconds(contenders, dim)
        for mine, peer in pairs:
            print(
                f"D = {dim}: {mine} {cost[mine]:.2f} µs, {peer} {cost[peer]:.2f} µs: "
                f"{cost[peer] / cost[mine]:.1f}×",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main([int(dim) for dim in sys.argv[1:]] or [10, 30])
