"""The model as an evolution control sees it: always fitted to the latest true evaluations."""

from typing import Any, NamedTuple

import numpy as np

from sjade import surrogates
from sjade._support.arrays import Flags, Floats, Indices
from sjade._support.checks import numbers_from
from sjade._support.jit import compiled, kernel
from sjade.algorithm.infill import INFILLS
from sjade.algorithm.jade import best_first
from sjade.algorithm.model import Model, TrainingSet
from sjade.algorithm.state import Individuals
from sjade.algorithm.task import Task

MOST_STORED_NUMBERS = 200_000_000


class Round(NamedTuple):
    """One ranking of the candidates, and those of them that were evaluated because of it."""

    q: Floats
    order: Indices
    evaluated: Indices


@kernel
def accept_predictions(group: Individuals, predictions: Floats, keep_true_values: bool) -> None:
    """In the paper the model's value replaces even a true one, so that both sides of a comparison
    come from one model. A failed or infinite value stays, because no model has learned from it."""
    for i in range(len(group.x)):
        stays = group.known[i] and (keep_true_values or not np.isfinite(group.f[i]))
        group.q[i] = group.f[i] if stays else predictions[i]


@compiled
def first_unevaluated(known: Flags, order: Indices, count: int) -> Indices:
    chosen, found = np.empty(count, dtype=np.int64), 0
    for i in order:
        if found < count and not known[i]:
            chosen[found] = i
            found += 1
    return chosen[:found]


class Judge:
    """A control calls `rank`, `promise`, `most_promising` and `predict`. The rest is the loop's."""

    def __init__(self, settings: Any, task: Task) -> None:
        self._settings, self._task, self._now = settings, task, task.ledger.now
        self._model = model = Model(settings.surrogate, task, settings.k)
        self.predict, self.points_needed = model.predict, model.points_needed
        self._infill = (
            INFILLS[settings.infill] if isinstance(settings.infill, str) else settings.infill
        )
        self._updates = settings.refit == "incremental" or surrogates.updates_exactly(
            model.surrogate
        )
        self._keeps_true_values = settings.keep_true_values or settings.control != "ranking"
        self.capacity = self._checked_capacity()
        self._S = TrainingSet(self.capacity, task.dim, settings.keep)
        self._changed = np.zeros(self.capacity, dtype=bool)
        self.is_fitted = self._is_current = False
        self.rounds: list[Round] = []

    def rank(self, candidates: Individuals) -> Indices:
        """The candidates from best to worst, by their working values."""
        self._score(candidates)
        return self.rounds[-1].order

    def promise(self, candidates: Individuals) -> Floats:
        """Each candidate's score by the infill criterion. Lower is more promising."""
        self._score(candidates)
        return self._promise

    def most_promising(self, candidates: Individuals, count: int) -> Indices:
        """Of those that have no true value yet."""
        return first_unevaluated(candidates.known, best_first(self.promise(candidates)), count)

    @property
    def is_learning(self) -> bool:
        """False in the generations that `refit_every` skips."""
        return self._now["generation"] % self._settings.refit_every == 0 or not self.is_fitted

    def begin_generation(self, parents: Individuals) -> None:
        self._parents, self.rounds, self._is_current = parents, [], False
        self._refit()

    def learn(self, X: Floats, y: Floats, rows: Indices | None = None) -> None:
        """`rows` says which of the candidates these are."""
        if rows is not None and self.rounds:
            evaluated = np.concatenate([self.rounds[-1].evaluated, rows])
            self.rounds[-1] = self.rounds[-1]._replace(evaluated=evaluated)
        self._changed[self._S.add(X, y)], self._is_current = True, False
        if rows is not None:
            self._refit()

    def score_parents(self, offspring: Floats) -> None:
        parents = self._parents
        if (
            self.is_fitted
            and not (parents.known.all() and self._keeps_true_values)
            and parents.x.size
        ):
            predictions = self._model.predict_parents(parents.x, offspring)
            accept_predictions(parents, predictions, self._keeps_true_values)

    def _score(self, candidates: Individuals) -> None:
        if self._is_current:
            return
        if self.is_fitted and self._infill:
            mean, std = self.predict(candidates.x, return_std=True)
            accept_predictions(candidates, mean, self._keeps_true_values)
            scores = self._infill(mean, std, self._task.ledger.best)
            rule = f"The infill criterion must return a score for each of {len(mean)} candidates"
            self._promise = numbers_from(scores, mean.shape, rule, finite=False)
        elif self.is_fitted:
            predictions = self._model.predict_beside(self._parents.x, candidates.x)
            accept_predictions(candidates, predictions, self._keeps_true_values)
        q = candidates.q.copy()
        if not (self.is_fitted and self._infill):
            self._promise = q
        self.rounds.append(Round(q, best_first(q), evaluated=np.empty(0, dtype=int)))
        self._is_current = True

    def _refit(self) -> None:
        if not self.is_learning or len(self._S) < self.points_needed or not self._changed.any():
            return
        changed = np.flatnonzero(self._changed) if self._updates else None
        # Until a fit works again, every offspring is evaluated.
        self.is_fitted = self._model.tries_to_fit(self._S.X, self._S.y, changed)
        self._changed[:] = False

    def _checked_capacity(self) -> int:
        task, archive = self._task, self._settings.archive
        size = self._settings.training_size(task.dim)
        if self.points_needed > size:
            raise ValueError(
                f"The model needs k = {self.points_needed} points, but archive={archive} keeps "
                f"only {size}. Raise archive or lower k."
            )
        capacity = min(size, task.budget + (len(task.earlier[1]) if task.earlier else 0))
        most = MOST_STORED_NUMBERS // task.dim
        if capacity > (most := min(most, getattr(self._model.surrogate, "most_points", most))):
            raise ValueError(
                f"The training set would hold {capacity:,} points, and for this model and "
                f"dimension the limit is {most:,}. Lower archive or population."
            )
        return capacity
