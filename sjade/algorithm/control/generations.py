"""Generation-based control: the model alone decides for a while, and then the truth does."""

from dataclasses import dataclass

import numpy as np

from sjade.algorithm.control import Evaluate
from sjade.algorithm.judge import Judge
from sjade.algorithm.state import Individuals
from sjade.algorithm.task import Conversation


@dataclass
class Generations:
    """After every `model_generations` that cost nothing, one is evaluated in full."""

    model_generations: int
    count: int = 0

    def __call__(self, candidates: Individuals, model: Judge, evaluate: Evaluate) -> Conversation:
        self.count += 1
        if self.count % (self.model_generations + 1) == 0:
            yield from evaluate(np.arange(len(candidates.x)))
