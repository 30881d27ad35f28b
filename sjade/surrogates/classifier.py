"""A classifier in the place of a regression: will this offspring beat its parent?"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sjade._support.arrays import Floats
from sjade.surrogates.knn import KNN
from sjade.surrogates.local import nearest_rows


@dataclass
class Vote(KNN):
    """Labels each of an offspring's k nearest training points "better than the parent" or not,
    and lets them vote, weighted by inverse distance. By how much they are better plays no part.

    JADE needs values as well as verdicts, to choose p-best. So a parent, and an offspring in the
    training set, keep the value that kNN gives them. Any other offspring gets its parent's,
    lowered or raised by the vote's margin in units of the parents' spread.
    """

    def fit(self, X: Floats, y: Floats) -> Self:
        self._X, self._y = np.array(X, dtype=float), np.array(y, dtype=float)
        return super().fit(X, y)

    def predict_pairs(self, parents: Floats, offspring: Floats) -> tuple[Floats, Floats]:
        to_beat = self.predict(parents)
        rows, distances = nearest_rows(self._X, offspring, self.points_needed(self._X.shape[1]))
        is_known = distances.min(axis=1) == 0
        weights = 1 / np.where(distances > 0, distances, 1.0)
        ayes = np.average(self._y[rows] < to_beat[:, np.newaxis], axis=1, weights=weights)
        voted = to_beat + (0.5 - ayes) * (to_beat.std() or 1.0)
        return to_beat, np.where(is_known, self.predict(offspring), voted)
