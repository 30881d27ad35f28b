"""Does everything that the lessons need work on this machine?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w
import pandas as pd

from sjade._support.text import reason_of
from sjade.algorithm.settings import JADE
from sjade.analysis.table import Table
from sjade.course.experiments import lesson_protocols
from sjade.course.figures.landscape import plot_function
from sjade.problems import cec2013
from sjade.running.minimize import minimize
from sjade.studies.loading import load_results
from sjade.widgets.controls import labelled
from sjade.widgets.panel import Panel

MODELS = {"knn": "kNN", "rf": "Random forest", "xgboost": "XGBoost", "svr": "SVR"}


def _short_run(surrogate: str | None) -> None:
    problem, method = cec2013(1, dim=2), JADE(surrogate=surrogate)
    minimize(problem, method=method, budget=40, seed=0, progress=False)


def _load_shipped_results() -> None:
    for name in [*lesson_protocols(), "paper"]:
        load_results(name)


def _outcome(trial: Callable[[], None]) -> str:
    try:
        trial()
    except Exception as error:
        return f"FAILS. {reason_of(error)}"
    return "works"


def check_installation() -> Table:
    """Try each part for real. One that fails is reported, and the rest are still tried."""
    trials: dict[str, Callable[[], None]] = {
        "Plain JADE": partial(_short_run, None),
        **{f"JADE with {name}": partial(_short_run, key) for key, name in MODELS.items()},
        "The lessons' shipped results": _load_shipped_results,
    }
    outcomes = pd.Series({name: _outcome(trial) for name, trial in trials.items()}, name="check")
    advice = "Something fails: install sjade again as its README says, and restart the kernel."
    return Table.of(outcomes.to_frame(), "All is well." if all(outcomes == "works") else advice)


class WidgetCheck(Panel):
    """The map follows the slider only if the browser and the kernel hear each other."""

    def __init__(self) -> None:
        self.function = labelled(w.IntSlider(21, min=1, max=28), "Function", 420)
        self.assemble([self.function], watched=[self.function])

    def view(self) -> Any:
        return plot_function(cec2013(self.function.value, dim=2))
