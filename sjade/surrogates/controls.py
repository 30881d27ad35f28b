"""The best and the worst surrogate there can be, against which real ones are measured."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from sjade._support.arrays import Floats


@dataclass
class Perfect:
    """Calls the objective without paying for it. A yardstick, of no use on a costly function."""

    largest_target: ClassVar[float] = np.inf  # its answers must never be rescaled

    def peek_at(self, objective: Callable[[Floats], Floats] | None) -> None:
        if objective is None:
            raise ValueError(
                "The perfect surrogate calls the objective, which ask and tell keep from it. "
                "Use minimize or study."
            )
        self._objective = objective

    def fit(self, X: Floats, y: Floats) -> Self:
        return self

    def predict(self, X: Floats) -> Floats:
        return self._objective(X)


@dataclass
class Random:
    """Answers with values drawn from the training set: plausible, and unrelated to the point."""

    random_state: int | None = None
    revision: ClassVar[int] = 2

    def fit(self, X: Floats, y: Floats) -> Self:
        if not hasattr(self, "_rng"):  # a refit must not start the same guesses again
            self._rng = np.random.default_rng(self.random_state)
        self._values = np.array(y, dtype=float)
        return self

    def predict(self, X: Floats) -> Floats:
        return self._rng.choice(self._values, len(X))
