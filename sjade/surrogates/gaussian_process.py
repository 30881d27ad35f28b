"""scikit-learn's Gaussian process, which knows how unsure it is."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.checks import whole_number

TUNING_POINTS = 120  # at most; the likelihood costs their number cubed
TUNING_STEPS = 25
GROWTH = 1.5  # a training set this much larger is worth tuning again


@dataclass
class GaussianProcess:
    """A Matérn 5/2 kernel with a length scale for each variable, and a little noise.

    Maximising the likelihood costs some fifty fits, so the hyperparameters are tuned only at every
    `tune_every`-th fit or when the training set has grown by half, starting from the last ones.
    """

    tune_every: int = 25
    scaled_inputs: ClassVar[bool] = True
    most_points: ClassVar[int] = 5_000
    revision: ClassVar[int] = 1

    def __post_init__(self) -> None:
        self.tune_every = whole_number("tune_every", self.tune_every, 1, 10**6)
        self.kernel_: Any = None
        self._fits = self._tuned_on = 0

    def fit(self, X: Any, y: Any) -> Self:
        from sklearn.gaussian_process import GaussianProcessRegressor

        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        # In units of the points' own spread, length scales stay valid while a population gathers.
        spread = X.std(axis=0)
        self._centre, self._spread = X.mean(axis=0), np.where(spread > 0, spread, 1.0)
        Z = (X - self._centre) / self._spread
        self._level, self._unit = y.mean(), y.std() or 1.0
        targets = (y - self._level) / self._unit
        if self._fits >= self.tune_every or len(y) >= GROWTH * self._tuned_on:
            rows = np.unique(np.linspace(0, len(y) - 1, TUNING_POINTS).astype(int))
            self.kernel_ = _tuned(self.kernel_ or _first_kernel(X.shape[1]), Z[rows], targets[rows])
            self._fits, self._tuned_on = 0, len(y)
        self._fits += 1
        self._process = GaussianProcessRegressor(self.kernel_, optimizer=None).fit(Z, targets)
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        Z = (np.asarray(X, dtype=float) - self._centre) / self._spread
        if not return_std:
            return self._level + self._unit * self._process.predict(Z)
        mean, std = self._process.predict(Z, return_std=True)
        return self._level + self._unit * mean, self._unit * std


def _first_kernel(dim: int) -> Any:
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    shape = Matern(np.full(dim, np.sqrt(dim)), (0.02, 1e3), nu=2.5)
    return ConstantKernel(1.0, (0.01, 1e3)) * shape + WhiteKernel(1e-4, (1e-8, 1))


def _tuned(kernel: Any, Z: Floats, targets: Floats) -> Any:
    from scipy.optimize import minimize
    from sklearn.gaussian_process import GaussianProcessRegressor

    def a_few_steps(loss: Any, start: Floats, bounds: Floats) -> tuple[Floats, float]:
        options = {"maxfun": TUNING_STEPS}
        found = minimize(loss, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options)
        return found.x, found.fun

    with warnings.catch_warnings(action="ignore"):  # a length scale at its bound is no fault here
        return GaussianProcessRegressor(kernel, optimizer=a_few_steps).fit(Z, targets).kernel_
