"""The 24 noiseless BBOB functions, from the optional `ioh` package."""

from functools import lru_cache
from threading import get_ident
from typing import Any, ClassVar

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.checks import optional_module, whole_number
from sjade.problems.problem import Problem, SuiteFunction


@lru_cache(maxsize=64)
def _ioh_problem(number: int, instance: int, dim: int, thread: int) -> Any:
    """One per thread, because an ioh problem counts its calls."""
    ioh = optional_module("ioh", extra="bbob")
    return ioh.get_problem(number, instance, dim, ioh.ProblemClass.BBOB)


class BBOBFunction(SuiteFunction):
    suite, numbers, edge = "bbob", range(1, 25), 5.0
    kinds: ClassVar = {
        1: "separable",
        6: "moderately conditioned",
        10: "ill-conditioned",
        15: "multimodal",
        20: "weakly structured",
    }

    @classmethod
    def name_of(cls, number: int, instance: int = 1) -> str:
        return f"BBOB{number}" + (f"-i{instance}" if instance != 1 else "")

    @property
    def identity(self) -> str:
        return f"bbob f{self.number} i{self.instance} D{self.dim}"

    @property
    def in_ioh(self) -> Any:
        return _ioh_problem(self.number, self.instance, self.dim, get_ident())

    @property
    def optimum(self) -> float:
        return self.in_ioh.optimum.y

    def values(self, rows: Floats) -> Any:
        return self.in_ioh(rows.tolist())


def bbob(number: int, dim: int = 10, instance: int = 1) -> Problem:
    """BBOB function `number` (1 to 24) on the box [−5, 5]. Results pool its instances."""
    function = BBOBFunction(
        whole_number("number", number, 1, 24),
        whole_number("dim", dim, 2, 640),
        whole_number("instance", instance, 1, 10**6),
    )
    return function.as_problem(x_optimum=np.array(function.in_ioh.optimum.x))
