"""The count of true evaluations, and the best of them."""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np

from sjade.algorithm.jade import is_better
from sjade.arrays import Floats, Indices
from sjade.jit import compiled


@compiled
def _improvements(values: Floats, best: float) -> Indices:
    found = np.zeros(values.size, dtype=np.bool_)
    for i, value in enumerate(values):
        if is_better(value, best):
            found[i], best = True, value
    return np.flatnonzero(found)


class Ledger:
    """Keeps each improvement, which gives the best so far after any number of evaluations.

    A point with a coordinate that `allows` rejects costs an evaluation, but cannot be the best.
    """

    def __init__(self, dim: int, allows: Callable[[Floats], Any] | None = None) -> None:
        self._allows = allows
        self.nfev = 0
        self.x = np.full(dim, np.nan)
        self.best = np.nan
        self._when, self._what = array("q", [0]), array("d", [np.nan])

    def add(self, X: Floats, y: Floats, paid: bool = True) -> None:
        """Points that were not `paid` for come from a warm start, and leave the count alone."""
        better = _improvements(y, self.best)
        if better.size and self._allows:
            better = _improvements(np.where(self._allows(X).all(axis=1), y, np.nan), self.best)
        if better.size:
            self.x, self.best = X[better[-1]].copy(), y[better[-1]].item()
            self._when.extend((self.nfev + (better + 1) * paid).tolist())
            self._what.extend(y[better].tolist())
        self.nfev += len(y) * paid

    def best_at(self, nfev: Any) -> Floats:
        """The best true value after these numbers of evaluations."""
        return np.array(self._what)[np.searchsorted(np.array(self._when), nfev, side="right") - 1]
