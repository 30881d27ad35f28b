"""The one place that calls the user's function."""

import numpy as np

from sjade._support.arrays import Floats
from sjade.problems.problem import Problem
from sjade.running.interrupts import heard, raise_if_heard
from sjade.running.space import Space
from sjade.running.values import Answer, as_answer, as_answers, feasible_value


class Objective:
    """Hands over copies, by name if the bounds have names, and checks what comes back."""

    def __init__(self, problem: Problem, space: Space) -> None:
        self.function, self.vectorized = problem.function, problem.vectorized
        self._argument = space.argument

    def answer(self, x: Floats) -> Answer:
        if self.vectorized:
            return as_answer(self.answers(x[np.newaxis])[0])
        try:
            returned = self.function(self._argument(x))
            return returned if isinstance(returned, float) else as_answer(returned)  # for speed
        finally:
            if heard:  # then whatever came back is not the function's true answer
                raise_if_heard()

    def answers(self, points: Floats) -> Floats | list[Answer]:
        if not self.vectorized:
            return [self.answer(x) for x in points]
        try:
            return as_answers(self.function(self._argument(points)), len(points))
        finally:
            if heard:
                raise_if_heard()

    def values(self, points: Floats) -> Floats:
        answers = self.answers(points)
        return np.array([*map(feasible_value, answers)]) if isinstance(answers, list) else answers
