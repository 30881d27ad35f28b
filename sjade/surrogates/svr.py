"""scikit-learn's support vector regression."""

from dataclasses import dataclass
from math import exp
from typing import Any, ClassVar, Self

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.jit import compiled

MOST_TABULATED = 2_000  # points whose kernel is computed beforehand; the table grows as n²
# The solver draws a seed that it never uses, by default from NumPy's global generator.
UNUSED_DRAWS = np.random.RandomState(0)


@compiled
def gaussian_kernel(A: Floats, B: Floats, gamma: float, is_symmetric: bool) -> Floats:
    """exp(−γ·|a − b|²) for each row of A and each row of B."""
    table, coordinates = np.zeros((len(A), len(B))), B.T.copy()
    for i, a in enumerate(A):
        row = table[i, : i + 1 if is_symmetric else len(B)]
        for feature in range(a.size):
            for j in range(row.size):
                row[j] += (a[feature] - coordinates[feature, j]) ** 2
        for j in range(row.size):
            row[j] = exp(-gamma * row[j])
        for j in range(i if is_symmetric else 0):
            table[j, i] = row[j]
    return table


@dataclass
class SVR:
    """The defaults are scikit-learn's, as in the paper.

    `standardize_inputs` and `standardize_targets` bring each to mean 0 and spread 1 before a fit.
    """

    kernel: str = "rbf"
    C: float = 1.0
    epsilon: float = 0.1
    gamma: float | str = "scale"
    standardize_inputs: bool = False
    standardize_targets: bool = False
    scaled_inputs: ClassVar[bool] = True

    def fit(self, X: Any, y: Any) -> Self:
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self._x_centre, self._x_spread = _centre_and_spread(X, self.standardize_inputs)
        self._y_centre, self._y_spread = _centre_and_spread(y, self.standardize_targets)
        X, y = self._standard(X), (y - self._y_centre) / self._y_spread
        self._svr: Any = None
        if np.ptp(y) <= 2 * self.epsilon:  # a flat tube holds every point
            self._gamma, self._support, self._weights = 0.0, X[:0], y[:0]
            self._intercept = ((y.max() - self.epsilon) + (y.min() + self.epsilon)) / 2
        elif (self.kernel, self.gamma) == ("rbf", "scale") and len(y) <= MOST_TABULATED:
            # The solver would spend two thirds of its time on the kernel, one pair at a time.
            self._gamma = 1 / (X.shape[1] * X.var() or 1)
            solved = self._solve("precomputed", gaussian_kernel(X, X, self._gamma, True), y)
            self._support, self._weights = X[solved.support_], solved.dual_coef_[0]
            self._intercept = solved.intercept_[0]
        else:
            self._svr = self._solve(self.kernel, X, y)
        return self

    def predict(self, X: Any) -> Floats:
        X = self._standard(np.asarray(X, dtype=float))
        if self._svr is None:
            if X.shape[1:] != self._support.shape[1:]:
                raise ValueError(f"X must hold rows like those of the fit; got shape {X.shape}")
            kernel = gaussian_kernel(X, self._support, self._gamma, False)
            predictions = (kernel * self._weights).sum(axis=1) + self._intercept
        else:
            predictions = self._svr.predict(X)
        return predictions * self._y_spread + self._y_centre

    def _solve(self, kernel: str, X: Floats, y: Floats) -> Any:
        from sklearn import config_context, svm

        svr = svm.SVR(kernel=kernel, C=self.C, epsilon=self.epsilon, gamma=self.gamma)
        svr.random_state = UNUSED_DRAWS
        with config_context(assume_finite=True):
            return svr.fit(X, y)

    def _standard(self, X: Floats) -> Floats:
        return np.ascontiguousarray((X - self._x_centre) / self._x_spread)


def _centre_and_spread(data: Floats, wanted: bool) -> tuple[Any, Any]:
    if not wanted:
        return 0.0, 1.0
    spread = np.std(data, axis=0)
    return np.mean(data, axis=0), np.where(spread > 0, spread, 1.0)
