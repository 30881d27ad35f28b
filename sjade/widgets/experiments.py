"""The course's experiments on one function: the shipped runs, or a small one made live."""

import threading
from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from sjade.analysis.experiments import results_of
from sjade.checks import one_of
from sjade.plots.experiments import plot_variants
from sjade.problems import cec2013
from sjade.studies.course_protocols import EXPERIMENTS, protocols
from sjade.studies.results import Results
from sjade.studies.study import study
from sjade.widgets.panel import Job, Panel, function_choice, labelled, row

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
        self._shipped: dict[str, Results] = {}
        self.assemble([row(*choice), row(*protocol), self.job.row], watched=choice)

    def _offer_budgets(self, *_: Any) -> None:
        """No more than the shipped runs had."""
        largest = protocols()[EXPERIMENTS[self.experiment.value].study].budget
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
        return plot_variants(shipped, problem)

    def _run_live(self, stop: threading.Event) -> None:
        results = study(
            EXPERIMENTS[self.experiment.value].methods,
            [cec2013(self.function.value)],
            runs=self.runs.value,
            budget=self.budget.value,
            seed=self.seed.value,
            workers=1,
            progress=lambda done, total: self.job.report(done / total, f"{done} of {total} runs"),
            stop=stop,
        )
        if results.methods:
            self.show(plot_variants(results))
        ending = (
            "Stopped. The finished runs are shown." if stop.is_set() else "These are your runs."
        )
        self.job.report(self.job.bar.value, ending)
