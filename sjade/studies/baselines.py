"""The optimisers that reviewers ask for, each from its own library.

Each is written like a user's own, and restarts until the study ends it. They work in the unit
box, so that unequal ranges do them no harm, and see a failed evaluation as a very bad one.
"""

import threading
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.algorithm.infill import expected_improvement
from sjade.studies.own_method import Method
from sjade.surrogates import GaussianProcess

Objective = Callable[[Floats], Any]

REVISION = 1  # part of a stored run's key: raise it if a baseline's run changes
FIRST_STEP = 0.2  # of each range: CMA-ES's σ₀, and COBYQA's first trust radius
VERY_BAD = 1e100
BAYES_POINTS, BAYES_CANDIDATES = 200, 1_000
_GLOBAL_GENERATOR = threading.Lock()  # pycma's surrogate wrapper draws from NumPy's


def random_search(f: Objective, bounds: Floats, budget: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    while True:
        f(rng.uniform(bounds[:, 0], bounds[:, 1], (100, len(bounds))))


def lq_cma_es(f: Objective, bounds: Floats, budget: int, seed: int) -> None:
    """Hansen (2019): CMA-ES with a linear or quadratic model, and a population that doubles."""
    with warnings.catch_warnings(action="ignore"):
        import cma

    g, rng = _in_unit_box(f, bounds), np.random.default_rng(seed)
    with _GLOBAL_GENERATOR, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="cma")  # such as that it has met a point twice
        state = np.random.get_state()  # noqa: NPY002
        try:
            while True:
                options = {"bounds": [0, 1], "seed": int(rng.integers(1, 2**31)), "verbose": -9}
                start = lambda: rng.random(max(2, len(bounds)))  # noqa: E731
                cma.fmin_lq_surr2(g, start, FIRST_STEP, options, restarts=9)
        finally:
            np.random.set_state(state)  # noqa: NPY002


def cobyqa(f: Objective, bounds: Floats, budget: int, seed: int) -> None:
    """Ragonneau and Zhang's trust-region method with quadratic models, from SciPy."""
    from scipy.optimize import minimize

    g, rng, box = _in_unit_box(f, bounds), np.random.default_rng(seed), [(0, 1)] * len(bounds)
    options = {"initial_tr_radius": FIRST_STEP, "final_tr_radius": 1e-9, "maxfev": budget}
    while True:
        minimize(g, rng.random(len(box)), method="COBYQA", bounds=box, options=options)


def bayes(f: Objective, bounds: Floats, budget: int, seed: int) -> None:
    """Expected improvement under our "gp", from a Latin hypercube of 2·D + 2 points. It is
    maximised over candidates, of which half lie anywhere and half around the best point."""
    from scipy.stats import qmc

    g, rng, dim = _in_unit_box(f, bounds), np.random.default_rng(seed), len(bounds)
    X, model = qmc.LatinHypercube(dim, rng=rng).random(2 * dim + 2), GaussianProcess()
    y = np.array([g(x) for x in X])
    while True:
        best, half = X[y.argmin()], BAYES_CANDIDATES // 2
        near = np.argsort(np.linalg.norm(X - best, axis=1))[: max(BAYES_POINTS, 2 * dim + 2)]
        worst_true = y[y < VERY_BAD].max(initial=y.min())
        model.fit(X[near], np.minimum(y[near], worst_true))
        steps = rng.normal(size=(half, dim)) * 10 ** rng.uniform(-4, -0.7, (half, 1))
        candidates = np.vstack([rng.random((half, dim)), np.clip(best + steps, 0, 1)])
        mean, std = model.predict(candidates, return_std=True)
        x = candidates[expected_improvement(mean, std, y.min()).argmin()]
        X, y = np.vstack([X, x]), np.append(y, g(x))


def _in_unit_box(f: Objective, bounds: Floats) -> Callable[[Floats], float]:
    low, high = bounds.T

    def g(z: Floats) -> float:
        value = f(np.clip(low + (high - low) * z[: low.size], low, high))
        return max(value, -VERY_BAD) if value < VERY_BAD else VERY_BAD

    return g


BASELINES = {
    "random": (random_search, "numpy"),
    "lq-cma-es": (lq_cma_es, "cma"),
    "cobyqa": (cobyqa, "scipy"),
    "bayes": (bayes, "scikit-learn"),
}


def baseline(name: str) -> Method:
    """Another release of its library is another method, with runs of its own."""
    function, library = BASELINES[name]
    return Method(function, name, f"{REVISION}, {library} {version(library)}")
