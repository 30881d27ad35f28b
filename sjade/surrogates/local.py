"""One model for each individual, and a model quick enough to be fitted that often."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade._support.checks import whole_number

RIDGE = 1e-9  # keeps the equations solvable when the points have collapsed onto a line


def nearest_rows(X: Floats, points: Floats, count: int) -> tuple[Indices, Floats]:
    """For each point, the rows of X that are its `count` nearest, and their distances."""
    from scipy.spatial.distance import cdist

    distances, count = cdist(points, X), min(count, len(X))
    rows = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return rows, np.take_along_axis(distances, rows, axis=1)


@dataclass
class Bowl:
    """A least-squares parabola along each axis: a + Σ bⱼxⱼ + Σ cⱼxⱼ², with 2D + 1 coefficients."""

    scaled_inputs: ClassVar[bool] = True

    def points_needed(self, dim: int) -> int:
        return 2 * dim + 1

    def fit(self, X: Floats, y: Floats) -> Self:
        self._centre, self._level = X.mean(axis=0), y.mean()
        spread = np.abs(X - self._centre).max(axis=0)
        self._spread = np.where(spread > 0, spread, 1.0)
        terms = self._terms(X)
        products = terms.T @ terms + RIDGE * np.eye(terms.shape[1])
        self._coefficients = np.linalg.solve(products, terms.T @ (y - self._level))
        return self

    def predict(self, X: Floats) -> Floats:
        return self._terms(X) @ self._coefficients + self._level

    def _terms(self, X: Floats) -> Floats:
        Z = (X - self._centre) / self._spread
        return np.concatenate([np.ones((len(Z), 1)), Z, Z**2], axis=1)


@dataclass
class PerIndividual:
    """Fits `model` to the `neighbours` training points nearest each parent, and judges that
    parent and its offspring with it."""

    model: Any
    neighbours: int = 60
    scaled_inputs: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not (hasattr(self.model, "fit") and hasattr(self.model, "predict")):
            raise ValueError(f"model must have fit and predict, as Bowl() has; got {self.model!r}")
        self.neighbours = whole_number("neighbours", self.neighbours, 2, 100_000)

    def points_needed(self, dim: int) -> int:
        return self.neighbours

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """As in scikit-learn's wrappers, so that a run seeds the model inside."""
        return {"model": self.model, "neighbours": self.neighbours}

    def fit(self, X: Floats, y: Floats) -> Self:
        self._X, self._y = np.array(X, dtype=float), np.array(y, dtype=float)
        return self

    def predict(self, X: Floats) -> Floats:
        return self.predict_pairs(X, X)[0]

    def predict_pairs(self, parents: Floats, offspring: Floats) -> tuple[Floats, Floats]:
        values = np.empty((len(parents), 2))
        pairs = np.stack([parents, offspring], axis=1)
        for i, rows in enumerate(nearest_rows(self._X, parents, self.neighbours)[0]):
            self.model.fit(self._X[rows], self._y[rows])
            values[i] = self.model.predict(pairs[i])
        return values[:, 0], values[:, 1]
