"""Panels whose view is a call or two on some results: the paper's figures, and its table."""

from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple

import ipywidgets as w
import pandas as pd
import plotly.graph_objects as go

from sjade import analysis, plots
from sjade._support.checks import one_of
from sjade.analysis.labels import title_of
from sjade.analysis.paper import FIGURE_ONE, MODEL_NAMES
from sjade.studies.results import Results
from sjade.studies.shipped import archive_sweep
from sjade.widgets.controls import Budget, TestControls, labelled, row
from sjade.widgets.panel import Panel
from sjade.widgets.sources import MoreRuns, shipped_source

ALL = "all"


class Call(NamedTuple):
    """A function of `sjade.analysis` or `sjade.plots`, which takes the results first."""

    function: Callable[..., Any]
    options: dict[str, Any]

    def code(self) -> str:
        home = ".".join(self.function.__module__.split(".")[:2])
        options = "".join(
            f", {name}={value!r}" for name, value in self.options.items() if value is not None
        )
        return f"{home}.{self.function.__name__}(results{options})"

    def numbers(self, results: Results) -> pd.DataFrame:
        """From the function that gives this one's table, with the options that it shares."""
        if self.function in (plots.plot_response, plots.plot_heat_map):
            settings = [self.options[key] for key in ("setting", "other") if key in self.options]
            return analysis.response(
                results, *settings, over=self.options["over"], budget=self.options["budget"]
            )
        if self.function is plots.plot_importance:
            return analysis.importance(results, **self.options).reset_index()
        behind: Any = NUMBERS_BEHIND.get(
            self.function, analysis.compare if "baseline" in self.options else Results.at
        )
        takes_any = behind is analysis.compare
        return behind(
            results,
            **{
                k: v
                for k, v in self.options.items()
                if takes_any or k in signature(behind).parameters
            },
        )


NUMBERS_BEHIND: dict[Any, Any] = {
    plots.plot_convergence: analysis.convergence,
    plots.plot_boxes: analysis.quartiles,
    plots.plot_ecdf: analysis.ecdf,
    analysis.table_one: analysis.compare,
}


class StoredPanel(Panel):
    """The view, its Python, its numbers and its printed form all come from the same `calls`."""

    def __init__(self) -> None:
        self._budget = Budget()
        self.budget, self.budget_controls = (
            self._budget.slider,
            [self._budget.slider, self._budget.typed],
        )

    @property
    def results(self) -> Results:
        raise NotImplementedError

    def code_of_results(self) -> str:
        raise NotImplementedError

    def calls(self, results: Results) -> list[Call]:
        raise NotImplementedError

    def view(self) -> Any:
        results = self._on_screen = self.results
        self._budget.follow(results.budgets)
        self._calls = self.calls(results)
        made = [call.function(results, **call.options) for call in self._calls]
        return made if len(made) > 1 else made[0]

    def python(self) -> str:
        return "\n".join(["import sjade", "", self.code_of_results(), *map(Call.code, self._calls)])

    def numbers(self) -> pd.DataFrame:
        return self._calls[0].numbers(self._on_screen)

    def printed(self, width: str) -> go.Figure:
        function, options = self._calls[0]
        return function(self._on_screen, **options, width=width)

    def file_name(self) -> str:
        return "sjade-" + self._calls[0].function.__name__.removeprefix("plot_").replace("_", "-")


class PaperPanel(StoredPanel):
    """Over the shipped studies, to which it can add runs."""

    def _assemble_with(self, first: list[Any], second: list[Any]) -> None:
        self.more = MoreRuns(self, lambda: shipped_source(self._extended()))
        rows = [row(*first, *self.budget_controls), row(*second)]
        self.assemble(rows, [*first, self.budget, *second, self.more.included], [self.more.row])

    @property
    def results(self) -> Results:
        return self._shipped("models")

    def code_of_results(self) -> str:
        return f"results = {self._loading('models')}"

    def _extended(self) -> str:
        return "models"

    def _shipped(self, name: str) -> Results:
        return shipped_source(name).with_added_runs(self.more.included.value)

    def _loading(self, name: str) -> str:
        return f"sjade.load_results({name!r}{', added=False' * (not self.more.included.value)})"

    @staticmethod
    def _function_options() -> list[tuple[str, Any]]:
        paper = shipped_source("paper").results
        return [(title_of(paper, problem), problem) for problem in paper.problems]


class WilcoxonPanel(PaperPanel):
    """Table 1 beside the paper's."""

    def __init__(self) -> None:
        super().__init__()
        self.test = TestControls()
        self._assemble_with([], self.test.all)

    def calls(self, results: Results) -> list[Call]:
        return [Call(analysis.table_one, {"budget": self.budget.value, **self.test.options})]


class ArchivePanel(PaperPanel):
    """Figures 2 and 3, and each model's best archive size. `study` picks the first view: kNN's
    sizes are in "paper", and "archives" adds the other three models."""

    def __init__(self, study: str = "paper", function: str = "F15") -> None:
        super().__init__()
        one_of("study", study, ["paper", "archives"])
        options = [*self._function_options(), ("All 28", ALL)]
        self.function = labelled(w.Dropdown(options=options, value=function), "Function")
        models = [("All four", ALL), *((name, preset) for preset, name in MODEL_NAMES.items())]
        self.model = labelled(
            w.Dropdown(options=models, value=ALL if study == "archives" else "jade-knn"), "Model"
        )
        self._made: tuple[Any, Any] = None, None
        self._assemble_with([self.model], [self.function])
        self.model.observe(self.more.show_cost, "value")

    @property
    def results(self) -> Results:
        parts = (self._shipped("paper"), self._shipped("archives"), *self._models())
        if self._made[0] != parts:
            self._made = parts, archive_sweep(*parts)  # type: ignore[arg-type]
        return self._made[1]

    def code_of_results(self) -> str:
        parts = ", ".join(
            [self._loading("paper"), self._loading("archives"), *map(repr, self._models())]
        )
        return (
            f"from sjade.studies.shipped import archive_sweep\n\nresults = archive_sweep({parts})"
        )

    def calls(self, results: Results) -> list[Call]:
        problems, budget = (
            None if self.function.value == ALL else self.function.value,
            self.budget.value,
        )
        boxes = Call(plots.plot_boxes, {"problems": problems, "budget": budget})
        return [boxes, Call(analysis.archive_table, {"budget": budget})]

    def _models(self) -> list[str]:
        return list(MODEL_NAMES) if self.model.value == ALL else [self.model.value]

    def _extended(self) -> str:
        return "paper" if self.model.value == "jade-knn" else "archives"


class ConvergencePanel(PaperPanel):
    """Figure 1, for any three functions. Both `study` names give the paper's five presets."""

    def __init__(self, study: str = "paper") -> None:
        super().__init__()
        one_of("study", study, ["paper", "models"])
        options = [("–", ""), *self._function_options()]
        self.functions = [
            labelled(
                w.Dropdown(options=options[position == 0 :], value=problem), f"Panel {position + 1}"
            )
            for position, problem in enumerate(FIGURE_ONE)
        ]
        self.statistic = labelled(w.Dropdown(options=["mean", "median"]), "Show the")
        self.log_x = labelled(w.Checkbox(False, indent=False), "Evaluations on a log scale")
        self._assemble_with([self.statistic, self.log_x], self.functions)

    def calls(self, results: Results) -> list[Call]:
        problems = list(dict.fromkeys(choice.value for choice in self.functions if choice.value))
        options = {"statistic": self.statistic.value, "log_x": self.log_x.value}
        return [
            Call(
                plots.plot_convergence,
                {"problems": problems, "budget": self.budget.value, **options},
            )
        ]
