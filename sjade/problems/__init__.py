"""Functions to minimise, with their boxes and known optima."""

from collections.abc import Callable
from typing import NamedTuple

from sjade.problems.bbob import BBOBFunction, bbob
from sjade.problems.cec2013_suite import CEC2013Function, cec2013
from sjade.problems.later_cec import CEC2017Function, CEC2022Function, cec2017, cec2022
from sjade.problems.problem import Problem, SuiteFunction


class Suite(NamedTuple):
    problem: Callable[..., Problem]  # from a function's number and a dimension
    function: type[SuiteFunction]  # knows the numbers, names, titles and kinds


SUITES = {
    "cec2013": Suite(cec2013, CEC2013Function),
    "cec2017": Suite(cec2017, CEC2017Function),
    "cec2022": Suite(cec2022, CEC2022Function),
    "bbob": Suite(bbob, BBOBFunction),
}

__all__ = ["SUITES", "Problem", "bbob", "cec2013", "cec2017", "cec2022"]
