"""What a study runs."""

from typing import Any, NamedTuple

from sjade.problems import Problem, cec2013


class StudyProtocol(NamedTuple):
    """The arguments of `study`."""

    methods: Any
    problems: list[Problem]
    runs: int
    budget: Any
    seed: int = 0


def cec2013_suite(dim: int = 10) -> list[Problem]:
    return [cec2013(number, dim) for number in range(1, 29)]
