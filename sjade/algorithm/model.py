"""Fitting a surrogate, and the set S of truly evaluated points that trains it."""

import warnings
from typing import Any, Self

import numpy as np

from sjade import surrogates
from sjade._support.arrays import Floats, Indices
from sjade._support.text import reason_of
from sjade.algorithm.task import Task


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
    """A run's own copy of a surrogate. It takes points of the search's box and values of any size,
    and hands them on in the units that the surrogate can work with."""

    def __init__(self, surrogate: Any, task: Task, k: int | None = None) -> None:
        self.surrogate = surrogates.for_run(surrogate, task.seed, k)
        self.points_needed = surrogates.points_needed(self.surrogate, task.dim)
        self._inputs = surrogates.inputs_for(self.surrogate, task.in_user_units)
        self._scale: float | None = None
        self._task, self._has_worked = task, False
        if hasattr(self.surrogate, "peek_at"):
            self.surrogate.peek_at(task.objective)

    def fit(self, X: Floats, y: Floats, changed: Indices | None = None) -> Self:
        """With `changed`, the rows that are new since the last fit, it is only updated."""
        scale, last_scale = surrogates.target_scale(self.surrogate, y), self._scale
        self._scale = None  # after a fit that fails there is nothing to update
        if changed is not None and scale == last_scale:
            self.surrogate.update(self._inputs(X), y / scale, changed)
        else:
            self.surrogate.fit(self._inputs(X), y / scale)
        self._scale, self._has_worked = scale, True
        self._task.ledger.now["refits"] += 1
        return self

    def tries_to_fit(self, X: Floats, y: Floats, changed: Indices | None = None) -> bool:
        """A surrogate that has never worked is a mistake. One that fails now and then, as on a
        collapsed population, must not end a run that has been paid for."""
        try:
            self.fit(X, y, changed)
        except Exception as error:
            if not self._has_worked:
                error.add_note("The surrogate raised this in its first fit.")
                raise
            if not self._task.remark:
                self._task.remark = f"For a time the surrogate failed to fit: {reason_of(error)}"
                warnings.warn(f"{self._task.remark}. The run goes on without it.", stacklevel=2)
            return False
        return True

    def predict(self, X: Floats, return_std: bool = False) -> Any:
        if not return_std:
            return self._checked(self.surrogate.predict(self._inputs(X)), len(X))
        answer = self.surrogate.predict(self._inputs(X), return_std=True)
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise TypeError(
                f"{type(self.surrogate).__name__}.predict(X, return_std=True) must return the "
                "pair (mean, std)"
            )
        return tuple(self._checked(part, len(X)) for part in answer)

    @property
    def judges_pairs(self) -> bool:
        return hasattr(self.surrogate, "predict_pairs")

    def predict_beside(self, parents: Floats, offspring: Floats) -> Floats:
        """The offspring's values. A model that compares gets any parents too."""
        if not (self.judges_pairs and len(parents)):
            return self.predict(offspring)
        parents = np.resize(parents, offspring.shape)
        _, answer = self.surrogate.predict_pairs(self._inputs(parents), self._inputs(offspring))
        return self._checked(answer, len(offspring))

    def predict_parents(self, parents: Floats, offspring: Floats) -> Floats:
        if not self.judges_pairs:
            return self.predict(parents)
        answer, _ = self.surrogate.predict_pairs(self._inputs(parents), self._inputs(offspring))
        return self._checked(answer, len(parents))

    def _checked(self, answer: Any, count: int) -> Floats:
        predictions = np.array(answer, dtype=float).ravel()
        if predictions.size != count:
            raise ValueError(
                f"{type(self.surrogate).__name__}.predict must return one number for each of "
                f"{count} points; got shape {np.shape(answer)}"
            )
        if self._scale in (None, 1.0):
            return predictions
        with np.errstate(over="ignore"):
            return predictions * self._scale
