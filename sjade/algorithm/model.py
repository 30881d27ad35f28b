"""A surrogate together with S, the truly evaluated points that train it."""

from typing import Any

import numpy as np

from sjade import surrogates
from sjade.algorithm.settings import JADE
from sjade.algorithm.task import Task
from sjade.arrays import Floats, Indices


class TrainingSet:
    """Holds at most `capacity` points. A new point takes the slot of the one it pushes out."""

    def __init__(self, capacity: int, dim: int, keep: str = "newest") -> None:
        self._X, self._y = np.zeros((capacity, dim)), np.zeros(capacity)
        self._keep = keep
        self._seen = 0

    def __len__(self) -> int:
        return min(self._seen, len(self._y))

    @property
    def X(self) -> Floats:
        return self._X[: len(self)]

    @property
    def y(self) -> Floats:
        return self._y[: len(self)]

    def add(self, X: Floats, y: Floats) -> Indices:
        """Return the slots that changed. Failed and infinite values never enter."""
        finite = np.isfinite(y)
        X, y, capacity = X[finite], y[finite], len(self._y)
        if self._keep == "newest" or self._seen + len(y) <= capacity:
            entering: Indices = np.arange(len(y))[-capacity:]
            slots = (self._seen + entering) % capacity
        else:
            kept = self._most_wanted(np.vstack([self.X, X]), np.concatenate([self.y, y]))
            entering = kept[kept >= len(self)] - len(self)
            slots = np.setdiff1d(np.arange(capacity), kept[kept < len(self)])
        self._X[slots], self._y[slots] = X[entering], y[entering]
        self._seen += len(y)
        return slots

    def _most_wanted(self, X: Floats, y: Floats) -> Indices:
        cost = y if self._keep == "best" else np.linalg.norm(X - X[y.argmin()], axis=1)
        return np.argsort(cost, kind="stable")[: len(self._y)]


class Model:
    """Feeds a surrogate from S, and refits it only when S has changed."""

    def __init__(self, settings: JADE, task: Task) -> None:
        self.surrogate = surrogates.for_run(settings.surrogate, task.seed, settings.k)
        self.points_needed = surrogates.points_needed(self.surrogate, task.dim)
        if self.points_needed > settings.training_size:
            raise ValueError(
                f"The model needs k = {self.points_needed} points, but archive={settings.archive} "
                f"keeps only {settings.training_size}. Raise archive or lower k."
            )
        earlier = 0 if task.earlier is None else len(task.earlier[1])
        capacity = min(settings.training_size, task.budget + earlier)
        if capacity > (most := getattr(self.surrogate, "most_points", capacity)):
            raise ValueError(
                f"The model takes up to {most:,} points, but archive={settings.archive} keeps "
                f"{capacity:,}. Lower archive."
            )
        self.S = TrainingSet(capacity, task.dim, settings.keep)
        self.is_fitted = False
        loses_nothing = surrogates.updates_exactly(self.surrogate)
        self._incremental = settings.refit == "incremental" or loses_nothing
        self._inputs = surrogates.inputs_for(self.surrogate, task.in_user_units)
        self._changed = np.zeros(capacity, dtype=bool)
        self._scale = 1.0
        surrogates.show_objective(self.surrogate, task.objective)

    def add(self, X: Floats, y: Floats) -> None:
        self._changed[self.S.add(X, y)] = True

    def refit(self) -> bool:
        """Return whether there was anything to do."""
        if len(self.S) < self.points_needed or not self._changed.any():
            return False
        scale = surrogates.target_scale(self.surrogate, self.S.y)
        X, y = self._inputs(self.S.X), self.S.y / scale
        if self._incremental and self.is_fitted and scale == self._scale:
            self.surrogate.update(X, y, np.flatnonzero(self._changed))
        else:
            self.surrogate.fit(X, y)
        self.is_fitted, self._scale, self._changed[:] = True, scale, False
        return True

    def predict(self, parents: Floats, offspring: Floats) -> tuple[Floats, Floats]:
        """Both in one call, because a library's call costs more than its points."""
        X, size = self._inputs(np.vstack([parents, offspring])), len(parents)
        if hasattr(self.surrogate, "predict_pairs"):
            answer: Any = np.concatenate(self.surrogate.predict_pairs(X[:size], X[size:]))
        else:
            answer = self.surrogate.predict(X)
        predictions = surrogates.as_predictions(self.surrogate, answer, len(X)) * self._scale
        return predictions[:size], predictions[size:]
