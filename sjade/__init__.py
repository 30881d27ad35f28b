"""Surrogate-assisted JADE, and a workbook to learn it from. See the README for where to start."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sjade.algorithm.presets import PRESETS
from sjade.algorithm.screen.settings import Screen
from sjade.algorithm.settings import CMAES, JADE, PerVariable
from sjade.problems import Problem, bbob, cec2013, cec2017, cec2022
from sjade.running.minimize import minimize
from sjade.running.optimizer import Optimizer
from sjade.running.result import Result
from sjade.running.values import Outcome
from sjade.running.variables import Categorical, Integer, Log

if TYPE_CHECKING:
    from sjade.analysis import wilcoxon_table
    from sjade.running.following import load_journal
    from sjade.studies.cost import estimate_cost
    from sjade.studies.designs import design, sweep
    from sjade.studies.loading import load_results
    from sjade.studies.own_method import Method
    from sjade.studies.results import Results
    from sjade.studies.study import study

# These need pandas, SciPy or Plotly, which are slow to import, so they load on first use.
_HOMES = {
    "sjade.analysis": ["wilcoxon_table"],
    "sjade.running.following": ["load_journal"],
    "sjade.studies.cost": ["estimate_cost"],
    "sjade.studies.loading": ["load_results"],
    "sjade.studies.designs": ["design", "sweep"],
    "sjade.studies.own_method": ["Method"],
    "sjade.studies.results": ["Results"],
    "sjade.studies.study": ["study"],
}
_SUBPACKAGES = ["analysis", "course", "plots", "reduction", "widgets"]

__all__ = [
    "CMAES",
    "JADE",
    "PRESETS",
    "Categorical",
    "Integer",
    "Log",
    "Method",
    "Optimizer",
    "Outcome",
    "PerVariable",
    "Problem",
    "Result",
    "Results",
    "Screen",
    "bbob",
    "cec2013",
    "cec2017",
    "cec2022",
    "design",
    "estimate_cost",
    "load_journal",
    "load_results",
    "minimize",
    "study",
    "sweep",
    "wilcoxon_table",
]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"sjade.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'sjade' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES, "surrogates"]
