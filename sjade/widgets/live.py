"""The live panel: surrogate-assisted JADE races plain JADE."""

import threading
from dataclasses import replace
from typing import Any

import ipywidgets as w
import pandas as pd
import plotly.graph_objects as go

from sjade._support.text import reason_of
from sjade.algorithm.base import Settings, changed_fields
from sjade.algorithm.presets import PRESETS, settings_of
from sjade.algorithm.settings import JADE, SETTINGS_OF_CONTROL
from sjade.analysis.race import race_tables
from sjade.plots.convergence import plot_race
from sjade.problems import cec2013
from sjade.problems.cec2013_suite import DIMENSIONS
from sjade.studies.race import Race
from sjade.studies.shipped import ARCHIVE_SIZES
from sjade.widgets.controls import code_box, function_choice, labelled, row
from sjade.widgets.job import Job, time_left
from sjade.widgets.panel import Panel, making_stills

MODELS = {
    "jade-knn": "kNN",
    "jade-rf": "Random forest",
    "jade-xgboost": "XGBoost",
    "jade-svr": "SVR",
    "jade-gp": "Gaussian process",
    "jade-screen": "Screening (ours)",
}
HOSTS = {"JADE": "jade", "SHADE": "shade", "L-SHADE": "l-shade", "CMA-ES": "cma-es"}
BUDGETS = (200, 500, 1_000, 2_000, 3_000, 5_000, 10_000, 20_000, 50_000, 100_000)
SECONDS_BETWEEN_FRAMES = 0.2


class LivePanel(Panel):
    """Pick a function, models and a budget, and press Run.

    `also` takes further methods, such as settings with pieces of your own.
    """

    def __init__(
        self,
        function: int = 1,
        dim: int = 10,
        models: tuple[str, ...] = ("jade-knn", "jade-svr"),
        budget: int = 2_000,
        runs: int = 5,
        also: Any = (),
    ) -> None:
        self._also = (
            also if isinstance(also, dict) else {m.label: m for m in map(settings_of, also)}
        )
        self.function = function_choice(function)
        self.dim = labelled(w.Dropdown(options=DIMENSIONS, value=dim), "Dimension")
        self.models = {
            preset: labelled(w.Checkbox(preset in models, indent=False), name)
            for preset, name in MODELS.items()
        }
        self.host = labelled(w.Dropdown(options=HOSTS), "Host")
        self.control = labelled(w.Dropdown(options=list(SETTINGS_OF_CONTROL)), "Control")
        sizes = [(f"{size} × µ", size) for size in ARCHIVE_SIZES]
        self.archive = labelled(w.Dropdown(options=sizes, value=JADE.archive), "Archive size")
        budgets = [(f"{option:,}", option) for option in sorted({*BUDGETS, budget})]
        self.budget = labelled(w.Dropdown(options=budgets, value=budget), "Budget")
        self.runs = labelled(w.BoundedIntText(runs, min=1, max=51), "Runs", 110)
        self.seed = labelled(w.BoundedIntText(0, min=0, max=10**9), "Seed", 140)
        rows = [
            row(self.function, self.dim, self.host, self.control),
            row(
                w.Label("Models", layout={"margin": "2px 14px 2px 0"}),
                *self.models.values(),
            ),
            row(self.archive, self.budget, self.runs, self.seed),
        ]
        locked = [control for each in rows for control in each.children]
        self.job = Job(self, self._race, locked=locked)
        self.code = w.HTML()
        self.race = self._new_race(self.methods())
        self.job.report(0, "Press Run.")
        self.assemble(
            [*rows, self.job.row], below=[w.Accordion([self.code], titles=["Show the Python"])]
        )

    def methods(self) -> dict[str, Settings]:
        """The host alone, then with each chosen model."""
        host: Any = PRESETS[self.host.value]
        shared = {"archive": self.archive.value, "control": self.control.value}
        chosen = [preset for preset, box in self.models.items() if box.value]
        assisted = [
            PRESETS[preset]
            if preset == "jade-screen"
            else replace(host, surrogate=preset.removeprefix("jade-"), **shared)
            for preset in chosen
        ]
        return {method.label: method for method in [host, *assisted]} | {
            name: settings_of(m) for name, m in self._also.items()
        }

    def python(self) -> str:
        """Code that repeats the race on screen."""
        return self._python

    def numbers(self) -> pd.DataFrame:
        curves, _ = race_tables(self.race)
        if not curves:
            raise ValueError("There are no numbers yet. Press Run.")
        return pd.concat(curves, names=["method"]).droplevel(1).reset_index()

    def printed(self, width: str) -> go.Figure:
        return plot_race(self.race, width)

    def _code_of_controls(self) -> str:
        methods = "".join(f"    {_as_code(settings)},\n" for settings in self.methods().values())
        return (
            f"import sjade\n\nmethods = [\n{methods}]\n"
            f"problem = sjade.cec2013({self.function.value}, dim={self.dim.value})\n"
            f"results = sjade.study(methods, [problem], runs={self.runs.value}, "
            f"budget={self.budget.value}, seed={self.seed.value})\n"
            "sjade.plots.plot_convergence(results)"
        )

    def view(self) -> go.Figure:
        return plot_race(self.race)

    def still(self) -> go.Figure:
        """Waiting for the slow models is worth it only for the committed notebook."""
        quick = {name: m for name, m in self.methods().items() if making_stills() or m.can_compile}
        race = Race(quick or ["jade"], *self._conditions())
        race.start()
        race.wait()
        return plot_race(race)

    def _conditions(self) -> tuple[Any, int, int, int]:
        problem = cec2013(self.function.value, self.dim.value)
        return problem, self.runs.value, self.budget.value, self.seed.value

    def _new_race(self, methods: dict[str, Settings]) -> Race:
        race, self._python = Race(methods, *self._conditions()), self._code_of_controls()
        self.code.value = code_box(self._python)
        return race

    def _race(self, stop: threading.Event) -> None:
        race = self.race = self._new_race(self.methods())
        race.stop = stop
        race.start()
        try:
            while not race.wait(SECONDS_BETWEEN_FRAMES):
                self.show(self.view())
                left = time_left(race.seconds_left)
                self.job.report(
                    race.share_done, "Stopping…" if stop.is_set() else f"Running, {left}."
                )
        except Exception:
            stop.set()
            raise
        self.show(self.view())
        share = race.share_done
        self.job.report(share, "Done." if share == 1 else "Stopped. The curves so far are kept.")
        for method, error in race.errors.items():
            raise RuntimeError(f"{method} failed: {reason_of(error)}") from error


def _as_code(settings: Settings) -> str:
    if settings in PRESETS.values():
        return repr(settings.label)
    spelled = {
        name: getattr(value, "__name__", repr(value))
        for name, value in changed_fields(settings).items()
    }
    arguments = ", ".join(f"{name}={code}" for name, code in spelled.items())
    arguments = arguments.replace("=PerVariable", "=sjade.PerVariable")
    return f"sjade.{type(settings).__name__}({arguments})"
