"""A Gaussian process that is a sum of one curve for each variable.

Where the objective is such a sum, every point informs every curve, however far away it lies.
scikit-learn's kernels cannot be tied to one variable each.
"""

from dataclasses import dataclass
from itertools import product
from typing import ClassVar, Self

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.jit import compiled
from sjade.surrogates.cholesky import Cholesky

WIDTHS = (0.06, 0.12, 0.4)  # of a curve's bumps, where a variable runs from −1 to 1
NOISES = (0.001, 0.1)  # the share of the variance that no sum explains


@compiled
def _covariance(A: Floats, B: Floats, width: float) -> Floats:
    """For each variable, bumps on a parabola."""
    total, columns, sharpness = np.zeros((len(A), len(B))), B.T.copy(), width**-2
    for i, row in enumerate(total):
        for j in range(A.shape[1]):
            a = A[i, j]
            for n, b in enumerate(columns[j]):
                row[n] += 1 / (1 + sharpness * (a - b) ** 2) ** 2 + 2 * (1 + a * b) ** 2
    return total


@dataclass
class Additive:
    """At every `choose_every`-th fit it takes the likeliest width and noise."""

    choose_every: int = 6
    scaled_inputs: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self._fits = 0

    def fit(self, X: Floats, y: Floats) -> Self:
        self._Z, self._mean, self._unit = np.ascontiguousarray(X / 100), y.mean(), y.std() or 1.0
        targets = (y - self._mean) / self._unit
        if self._fits % self.choose_every == 0:
            forms = product(WIDTHS, NOISES)
            self._width, self._noise = min(
                forms, key=lambda form: self._negative_log_likelihood(targets, *form)
            )
        self._fits += 1
        self._matrix = self._factorised(self._width, self._noise)
        self._white = self._matrix.whiten(targets)
        return self

    def predict(self, X: Floats) -> Floats:
        covariance = _covariance(np.ascontiguousarray(X / 100), self._Z, self._width)
        return self._mean + self._unit * covariance @ self._matrix.unwhiten(self._white)

    def changes(self, x: Floats, variable: int, values: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of what f(x) gains as one variable takes each value."""
        places = np.append(x[variable], values)[:, np.newaxis] / 100
        prior = _covariance(places, places, self._width)
        known = _covariance(places, self._Z[:, [variable]].copy(), self._width)
        white = self._matrix.whiten((known[1:] - known[0]).T)
        variance = prior[0, 0] + prior.diagonal()[1:] - 2 * prior[0, 1:] - (white**2).sum(axis=0)
        deviation = np.sqrt(np.maximum(variance, 0) * np.mean(self._white**2))
        return self._unit * self._white @ white, self._unit * deviation

    def _factorised(self, width: float, noise: float) -> Cholesky:
        return Cholesky(_covariance(self._Z, self._Z, width), noise * self._Z.shape[1])

    def _negative_log_likelihood(self, targets: Floats, width: float, noise: float) -> float:
        """For each point, at the best overall scale."""
        matrix = self._factorised(width, noise)
        spread = np.sqrt(np.mean(matrix.whiten(targets) ** 2)) or 1.0
        return np.log(spread * matrix.L.diagonal()).mean()
