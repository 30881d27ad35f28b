"""The one place that calls the user's function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.problems.problem import Problem
from sjade.running.interrupts import heard, raise_if_heard
from sjade.running.space import Space
from sjade.running.values import as_value, as_values


class Objective:
    """Hands over copies, by name if the bounds have names, and checks what comes back."""

    def __init__(self, problem: Problem, space: Space) -> None:
        self.function, self.vectorized = problem.function, problem.vectorized
        self._argument: Callable[[Floats], Any] = space.by_name if space.is_named else np.array

    def value(self, x: Floats) -> float:
        if self.vectorized:
            return self.values(x[np.newaxis]).item()
        try:
            return as_value(self.function(self._argument(x)))
        finally:
            if heard:  # then whatever came back is not the function's true answer
                raise_if_heard()

    def values(self, points: Floats) -> Floats:
        if not self.vectorized:
            return np.array([self.value(x) for x in points])
        try:
            return as_values(self.function(self._argument(points)), len(points))
        finally:
            if heard:
                raise_if_heard()
