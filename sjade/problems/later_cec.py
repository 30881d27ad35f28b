"""CEC2017 and CEC2022, from the optional `minionpy` package, which wraps the organisers' code."""

from functools import lru_cache
from threading import Lock
from typing import Any, ClassVar

from sjade._support.arrays import Floats
from sjade._support.checks import one_of, optional_module
from sjade.problems.problem import Problem, SuiteFunction

_ONE_AT_A_TIME = Lock()  # the organisers' code keeps its data in global variables


@lru_cache(maxsize=64)
def _in_minionpy(suite: str, number: int, dim: int) -> Any:
    return getattr(optional_module("minionpy", extra="cec"), f"{suite.upper()}Functions")(
        number, dim
    )


class _MinionFunction(SuiteFunction):
    @property
    def optimum(self) -> float:
        return float(_in_minionpy(self.suite, self.number, self.dim).f_opt)

    def values(self, rows: Floats) -> Any:
        with _ONE_AT_A_TIME:
            return _in_minionpy(self.suite, self.number, self.dim)(rows.tolist())


class CEC2017Function(_MinionFunction):
    suite, numbers = "cec2017", (1, *range(3, 31))  # the organisers withdrew F2
    kinds: ClassVar = {1: "unimodal", 4: "multimodal", 11: "hybrid", 21: "composition"}


class CEC2022Function(_MinionFunction):
    suite, numbers = "cec2022", range(1, 13)
    kinds: ClassVar = {1: "unimodal", 2: "multimodal", 6: "hybrid", 9: "composition"}


def cec2017(number: int, dim: int = 10) -> Problem:
    """CEC2017 function 1 or 3 to 30, at D = 10, 30, 50 or 100, on the box [−100, 100]."""
    one_of("number", number, CEC2017Function.numbers)
    one_of("dim", dim, (10, 30, 50, 100))
    return CEC2017Function(int(number), int(dim)).as_problem()


def cec2022(number: int, dim: int = 10) -> Problem:
    """CEC2022 function 1 to 12, at D = 10 or 20, on the box [−100, 100]."""
    one_of("number", number, CEC2022Function.numbers)
    one_of("dim", dim, (10, 20))
    return CEC2022Function(int(number), int(dim)).as_problem()
