"""The live panel: surrogate-assisted JADE races plain JADE."""

import threading
from dataclasses import replace
from html import escape
from typing import Any

import ipywidgets as w
import plotly.graph_objects as go

from sjade.algorithm.compiled_search import can_compile
from sjade.algorithm.presets import PRESETS, Settings, changed_fields, label_of
from sjade.algorithm.settings import JADE
from sjade.plots.convergence import plot_race
from sjade.problems import cec2013
from sjade.problems.cec2013_suite import DIMENSIONS
from sjade.studies.race import Race
from sjade.studies.shipped import ARCHIVE_SIZES
from sjade.widgets.panel import Job, Panel, function_choice, labelled, making_stills, row, time_left

MODELS = {
    "jade-knn": "kNN",
    "jade-rf": "Random forest",
    "jade-xgboost": "XGBoost",
    "jade-svr": "SVR",
    "jade-screen": "Screening (ours)",
}
BUDGETS = (200, 500, 1_000, 2_000, 3_000, 5_000, 10_000, 20_000, 50_000, 100_000)
SECONDS_BETWEEN_FRAMES = 0.2


class LivePanel(Panel):
    """Pick a function, models and a budget, and press Run."""

    def __init__(
        self,
        function: int = 1,
        dim: int = 10,
        models: tuple[str, ...] = ("jade-knn", "jade-svr"),
        budget: int = 2_000,
        runs: int = 5,
    ) -> None:
        self.function = function_choice(function)
        self.dim = labelled(w.Dropdown(options=DIMENSIONS, value=dim), "Dimension")
        self.models = {
            preset: labelled(w.Checkbox(preset in models, indent=False), name)
            for preset, name in MODELS.items()
        }
        self.incremental = labelled(w.Checkbox(False, indent=False), "Quicker, rougher trees")
        sizes = [(f"{size} × µ", size) for size in ARCHIVE_SIZES]
        self.archive = labelled(w.Dropdown(options=sizes, value=JADE.archive), "Archive size")
        budgets = [(f"{option:,}", option) for option in sorted({*BUDGETS, budget})]
        self.budget = labelled(w.Dropdown(options=budgets, value=budget), "Budget")
        self.runs = labelled(w.BoundedIntText(runs, min=1, max=51), "Runs", 110)
        self.seed = labelled(w.BoundedIntText(0, min=0, max=10**9), "Seed", 140)
        rows = [
            row(self.function, self.dim),
            row(
                w.Label("Models", layout={"margin": "2px 14px 2px 0"}),
                *self.models.values(),
                self.incremental,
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

    def methods(self) -> list[Settings]:
        methods = [PRESETS["jade"]]
        for preset in (preset for preset, box in self.models.items() if box.value):
            settings: Any = PRESETS[preset]
            if isinstance(settings, JADE):
                settings = replace(settings, archive=self.archive.value)
            is_incremental = self.incremental.value and preset in ("jade-rf", "jade-xgboost")
            methods.append(replace(settings, refit="incremental") if is_incremental else settings)
        return methods

    def python(self) -> str:
        """Code that repeats the race that the controls describe."""
        methods = "".join(f"    {_as_code(settings)},\n" for settings in self.methods())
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
        methods = [method for method in self.methods() if making_stills() or can_compile(method)]
        race = Race(methods, *self._conditions())
        race.start()
        race.wait()
        return plot_race(race)

    def _conditions(self) -> tuple[Any, int, int, int]:
        problem = cec2013(self.function.value, self.dim.value)
        return problem, self.runs.value, self.budget.value, self.seed.value

    def _new_race(self, methods: list[Settings]) -> Race:
        race = Race(methods, *self._conditions())
        self.code.value = f'<pre style="line-height:1.4">{escape(self.python())}</pre>'
        return race

    def _race(self, stop: threading.Event) -> None:
        race = self.race = self._new_race(self.methods())
        race.stop = stop
        race.start()
        try:
            while not race.wait(SECONDS_BETWEEN_FRAMES):
                self.show(self.view())
                share, seconds = self._slowest(race)
                self.job.report(
                    share,
                    "Stopping…" if stop.is_set() else f"Running, {time_left(share, seconds)}.",
                )
        except Exception:
            stop.set()
            raise
        self.show(self.view())
        share, _ = self._slowest(race)
        self.job.report(share, "Done." if share == 1 else "Stopped. The curves so far are kept.")
        for method, error in race.errors.items():
            raise RuntimeError(f"{method} failed: {error!r}") from error

    @staticmethod
    def _slowest(race: Race) -> tuple[float, float]:
        standings = [race.standings.get(method) for method in race.methods]
        return min((s.share_done, s.seconds) if s else (0.0, 0.0) for s in standings)


def _as_code(settings: Settings) -> str:
    if label_of(settings) in PRESETS:
        return repr(label_of(settings))
    arguments = ", ".join(f"{name}={value!r}" for name, value in changed_fields(settings).items())
    return f"sjade.{type(settings).__name__}({arguments})"
