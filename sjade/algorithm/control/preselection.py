"""Pre-selection: make many candidates, and evaluate only the most promising."""

from dataclasses import dataclass

import numpy as np

from sjade.algorithm.control import Evaluate
from sjade.algorithm.judge import Judge
from sjade.algorithm.state import Individuals
from sjade.algorithm.task import Conversation


@dataclass
class Preselection:
    """Every offspring gets a true value, but is the best of `trials` by the model."""

    trials: int

    def __call__(self, candidates: Individuals, model: Judge, evaluate: Evaluate) -> Conversation:
        promise = model.promise(candidates).reshape(self.trials, -1)  # a column for each offspring
        mu = promise.shape[1]
        yield from evaluate(promise.argmin(axis=0) * mu + np.arange(mu))
