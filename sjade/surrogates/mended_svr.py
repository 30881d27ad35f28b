"""SVR with the changes that it needs to be of use to JADE. Notebook 06 finds them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sjade._support.arrays import Floats
from sjade.surrogates.svr import SVR


@dataclass
class MendedSVR(SVR):
    """Standardises inputs and targets, and, like kNN, gives a training point its true value.

    Algorithm 1 selects by the model's values. A model that smooths over a point it has been told
    the truth about throws away the very evaluation that was just paid for.
    """

    standardize_inputs: bool = True
    standardize_targets: bool = True

    def fit(self, X: Floats, y: Floats) -> Self:
        self._known = {x.tobytes(): value for x, value in zip(X, y, strict=True)}
        return super().fit(X, y)

    def predict(self, X: Floats) -> Floats:
        guesses = zip(X, super().predict(X), strict=True)
        return np.array([self._known.get(x.tobytes(), guess) for x, guess in guesses])
