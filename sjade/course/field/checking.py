"""Who checks the model? One host and one model, under each kind of evolution control."""

from functools import lru_cache
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sjade.algorithm.settings import CMAES, JADE
from sjade.course.figures.landscape import NO_TICKS, WHOLE_BOX, Surface, markers
from sjade.course.recording import Recording, record
from sjade.plots.style import BLACK, ORANGE, RED, Grid
from sjade.problems import Problem, cec2013
from sjade.running.minimize import minimize
from sjade.surrogates import RBF
from sjade.widgets.controls import function_choice, labelled, paragraph, row, slider
from sjade.widgets.panel import Panel

HOSTS = {"JADE": JADE, "CMA-ES": CMAES}
GENERATIONS, POPULATION = 30, 10
CONTROLS: dict[str, dict[str, Any]] = {
    "no control": {"control": "generations", "model_generations": GENERATIONS},
    "generations": {"control": "generations"},
    "pre-selection": {"control": "preselection"},
    "ranking": {"control": "ranking"},
}


@lru_cache(16)
def _recorded(function: int, host: str, control: str, seed: int) -> Recording:
    method = HOSTS[host](surrogate=RBF(), population=POPULATION, **CONTROLS[control])
    budget = POPULATION * {"no control": 2, "generations": 8}.get(control, 12)
    return record(cec2013(function, 2), method, budget=budget, seed=seed)


def plot_check(run: Recording, generation: int) -> go.Figure:
    step, f, grid = run[generation], run.problem, Grid(2, 2, 290, gap=(0.04, 0))
    paid = step.before["nfev"]
    model = RBF().fit(run.X[:paid], run.y[:paid])
    maps: dict[str, Any] = {"The truth": f, "The model": model.predict}
    traces = []
    for number, (title, function) in enumerate(maps.items()):
        axes = grid.panel(number, title, *WHOLE_BOX.axes(number, **NO_TICKS))
        drawn = [
            markers("evaluated", run.X[:paid], BLACK, size=6),
            markers("offspring", step.offspring.x, ORANGE, "diamond", 10, cliponaxis=False),
            markers("true minimum", f.x_optimum, RED, "x", 11),
        ]
        traces.append(Surface.of(function, WHOLE_BOX, 90).trace() | axes)
        traces += [each | {"showlegend": not number} | axes for each in drawn]
    return grid.figure(traces, f"{f.name} {f.title}, generation {generation}. Darker is lower")


class ControlPanel(Panel):
    """A search in two dimensions, beside the model that it believes."""

    def __init__(
        self, function: int = 26, control: str = "no control", generation: int = 25, seed: int = 0
    ) -> None:
        self.function = function_choice(function)
        self.host = labelled(w.Dropdown(options=list(HOSTS)), "Host")
        self.control = labelled(w.Dropdown(options=list(CONTROLS), value=control), "Control")
        self.seed = labelled(w.BoundedIntText(seed, min=0, max=10**9), "Seed", 140)
        self.generation = slider("Generation", generation, 1, GENERATIONS)
        top, below = [self.function, self.seed], [self.host, self.control, self.generation]
        _recorded(function, "CMA-ES", control, seed)  # pycma takes a second to load
        self.assemble([row(*top), row(*below)], top + below)

    def view(self) -> Any:
        run = _recorded(self.function.value, self.host.value, self.control.value, self.seed.value)
        self.generation.max = min(GENERATIONS, len(run))
        step, optimum = run[self.generation.value], run.problem.optimum
        favourite = step.offspring.q.argmin()
        story = (
            f"After {step.after['nfev']} true evaluations, the search believes that its best "
            f"offspring has an error of {step.offspring.q[favourite] - optimum:.3g}. Truly it is "
            f"{step.true_offspring[favourite] - optimum:.3g}."
        )
        return [plot_check(run, self.generation.value), paragraph(story)]


def median_errors(
    problem: Problem, methods: dict[str, Any], budget: int, runs: int = 9
) -> pd.Series:
    def error(method: Any, seed: int) -> float:
        return minimize(problem, method=method, budget=budget, seed=seed, progress=False).fun - (
            problem.optimum or 0
        )

    medians = {
        name: np.median([error(m, seed) for seed in range(runs)]) for name, m in methods.items()
    }
    return pd.Series(medians, name=f"median error of {runs} runs of {budget:,} evaluations")


def compare_controls(
    problem: Problem, budget: int, surrogate: Any = "rbf", runs: int = 5
) -> pd.DataFrame:
    """Median errors. "No control" evaluates only every 31st generation."""
    columns = {
        name: median_errors(
            problem,
            {"no model": host()}
            | {c: host(surrogate=surrogate, archive=5, **o) for c, o in CONTROLS.items()},
            budget,
            runs,
        )
        for name, host in HOSTS.items()
    }
    return pd.DataFrame(columns).rename_axis(columns["JADE"].name).map("{:.2g}".format)
