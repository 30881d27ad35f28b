"""The course's experiments on one function: the shipped runs, or a small one made live."""

import threading
from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from sjade._support.checks import one_of
from sjade.course.experiments import EXPERIMENTS, lesson_protocols
from sjade.course.outcomes import results_of
from sjade.plots import plot_convergence
from sjade.problems import cec2013
from sjade.studies.results import Results
from sjade.studies.study import study
from sjade.widgets.controls import function_choice, labelled, row
from sjade.widgets.job import Job
from sjade.widgets.panel import Panel

BUDGETS = (200, 500, 1_000, 3_000, 10_000, 100_000)
USUAL_BUDGET = 500


class ExperimentPanel(Panel):
    """Shows the shipped runs until Run is pressed."""

    def __init__(self, experiments: Sequence[str], function: int = 1) -> None:
        for name in experiments:
            one_of("experiment", name, EXPERIMENTS)
        titles = [(EXPERIMENTS[name].title, name) for name in experiments]
        self.experiment = labelled(w.Dropdown(options=titles), "Experiment")
        self.function = function_choice(function)
        self.budget = labelled(w.Dropdown(), "Budget")
        self._offer_budgets()
        self.experiment.observe(self._offer_budgets, "value")
        self.runs = labelled(w.BoundedIntText(3, min=1, max=51), "Runs", 110)
        self.seed = labelled(w.BoundedIntText(1, min=0, max=10**9), "Seed", 140)
        choice, protocol = [self.experiment, self.function], [self.budget, self.runs, self.seed]
        self.job = Job(self, self._run_live, "Run live", locked=choice + protocol)
        self._python = ""
        self._shipped: dict[str, Results] = {}
        self.assemble([row(*choice), row(*protocol), self.job.row], watched=choice)

    def _offer_budgets(self, *_: Any) -> None:
        """No more than the shipped runs had."""
        largest = lesson_protocols()[EXPERIMENTS[self.experiment.value].study].budget
        self.budget.options = [(f"{budget:,}", budget) for budget in BUDGETS if budget <= largest]
        self.budget.value = USUAL_BUDGET

    def view(self) -> Any:
        name, problem = self.experiment.value, f"F{self.function.value}"
        if name not in self._shipped:
            self._shipped[name] = results_of(name)
        shipped = self._shipped[name]
        if problem not in shipped.problems:
            self.job.report(0, "Press Run live.")
            return f"<p>Runs are shipped for {', '.join(shipped.problems)}, but not {problem}.</p>"
        self.job.report(0, "These are the shipped runs.")
        self._python = f"results = sjade.course.results_of({name!r})"
        return plot_convergence(shipped, problem)

    def python(self) -> str:
        plot = f"sjade.plots.plot_convergence(results, 'F{self.function.value}')"
        return f"import sjade\n\n{self._python}\n{plot}"

    def _run_live(self, stop: threading.Event) -> None:
        results = study(
            EXPERIMENTS[self.experiment.value].methods,
            [cec2013(self.function.value)],
            runs=self.runs.value,
            budget=self.budget.value,
            seed=self.seed.value,
            workers=1,
            progress=self.job.counting_runs(),
            stop=stop,
        )
        if results.methods:
            self._python = (
                "from sjade.course.experiments import EXPERIMENTS\n\n"
                f"methods = EXPERIMENTS[{self.experiment.value!r}].methods\n"
                f"results = sjade.study(methods, [sjade.cec2013({self.function.value})], "
                f"runs={self.runs.value}, budget={self.budget.value}, seed={self.seed.value})"
            )
            self.show(plot_convergence(results))
        ending = (
            "Stopped. The finished runs are shown." if stop.is_set() else "These are your runs."
        )
        self.job.report(self.job.bar.value, ending)
