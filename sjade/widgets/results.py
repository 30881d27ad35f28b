"""A panel with every table and figure of one set of results."""

from typing import Any, Self

import ipywidgets as w

from sjade import analysis, plots
from sjade._support.checks import one_of
from sjade.analysis.labels import title_of
from sjade.analysis.settings import swept_settings
from sjade.studies.loading import shipped_names
from sjade.studies.plan import Plan
from sjade.studies.results import Results
from sjade.studies.study import Folder, carry_out
from sjade.widgets.controls import TestControls, labelled, offer, row
from sjade.widgets.sources import MoreRuns, ShippedSource, Source, shipped_source
from sjade.widgets.stored import Call, StoredPanel

TESTING = "test alpha correction"
# Each view's function, and the controls that it takes besides the budget.
VIEWS: dict[str, tuple[Any, str]] = {
    "Wilcoxon table": (analysis.wilcoxon_table, f"baseline {TESTING}"),
    "Journal table": (analysis.journal_table, f"baseline {TESTING}"),
    "Effect sizes": (analysis.effect_table, "baseline test"),
    "Method against method": (analysis.pairwise_table, TESTING),
    "Critical difference": (plots.plot_critical_difference, "alpha"),
    "Targets reached": (plots.plot_ecdf, ""),
    "Convergence": (plots.plot_convergence, "problems"),
    "Box plots": (plots.plot_boxes, "problems"),
    "Best, worst, median, mean": (analysis.cec_table, ""),
    "Response curve": (plots.plot_response, "setting over"),
    "Heat map": (plots.plot_heat_map, "setting other over"),
    "Importance": (plots.plot_importance, "over"),
}
SETTINGS_NEEDED = {"Response curve": 1, "Heat map": 2, "Importance": 2}


class ResultsPanel(StoredPanel):
    """Every table and figure of one set of results, or of a shipped study given by name."""

    def __init__(self, results: Results | Source | str, show: str = "Wilcoxon table") -> None:
        if isinstance(results, str):
            one_of("The study's name", results, shipped_names())
        source = self._source = shipped_source(results) if isinstance(results, str) else results
        rows, watched = self._make_controls(show)
        can_grow = isinstance(source, Source) and getattr(source, "can_grow", True)
        self.more = MoreRuns(self, lambda: source) if can_grow else None  # type: ignore[arg-type, return-value]
        self.results.at()  # says why, if there is nothing to show
        if self.more:
            self.assemble(rows, [*watched, self.more.included], [self.more.row])
        else:
            self.assemble(rows, watched)

    @classmethod
    def of_study(
        cls,
        methods: Any,
        problems: Any,
        *,
        runs: int,
        budget: Any,
        store: Folder,
        seed: int = 0,
        show: str = "Wilcoxon table",
    ) -> Self:
        """Make whatever runs the store lacks, and show them in a panel that can add more."""
        plan = Plan(methods, problems, budget, seed)
        carry_out(plan, runs, store, ())
        return cls(Source(plan, store), show)

    @property
    def results(self) -> Results:
        """What is on screen, with any runs that were added."""
        source = self._source
        if isinstance(source, ShippedSource):
            return source.with_added_runs(self.more is None or self.more.included.value)
        return source.results if isinstance(source, Source) else source

    def code_of_results(self) -> str:
        source = self._source
        if isinstance(source, ShippedSource):
            added = ", added=False" * bool(self.more and not self.more.included.value)
            return f"results = sjade.load_results({source.name!r}{added})"
        return "# `results` are those that the panel shows; panel.results gives them."

    def calls(self, results: Results) -> list[Call]:
        self._follow(results)
        function, taken = VIEWS[self.kind.value]
        options = {
            name: control.value or None for name, control in self._optional.items()
        } | self.test.options
        for name, control in self._optional.items():
            control.layout.display = None if name in taken.split() else "none"
        return [
            Call(
                function,
                {name: options[name] for name in taken.split()}
                | {"budget": self.budget.value or None},
            )
        ]

    def _make_controls(self, show: str) -> tuple[list[Any], list[Any]]:
        """The rows, and the controls that the view follows."""
        StoredPanel.__init__(self)
        one_of("show", show, VIEWS)
        self.kind = labelled(w.Dropdown(options=list(VIEWS), value=show), "Show")
        self.baseline, self.problem, self.setting, self.other, self.over = (
            labelled(w.Dropdown(), label)
            for label in ("Baseline", "Problem", "Setting", "against", "Over")
        )
        self.test = TestControls()
        names = f"baseline problems setting other over {TESTING}".split()
        controls = [
            self.baseline,
            self.problem,
            self.setting,
            self.other,
            self.over,
            *self.test.all,
        ]
        self._optional = dict(zip(names, controls, strict=True))
        return [row(self.kind, *self.budget_controls), row(*controls)], [
            self.kind,
            self.budget,
            *controls,
        ]

    def _follow(self, results: Results) -> None:
        """Offer what these results have."""
        settings, chosen = list(swept_settings(results)), self.kind.value
        views = tuple(view for view in VIEWS if SETTINGS_NEEDED.get(view, 0) <= len(settings))
        if views != self.kind.options:
            self.kind.options = views
            self.kind.value = chosen if chosen in views else views[0]
        problems = [(title_of(results, problem), problem) for problem in results.problems]
        kinds = [
            (f"{kind} functions", kind) for kind in results.about_problems["kind"].unique() if kind
        ]
        offer(self.baseline, [(method, method) for method in results.methods], "jade")
        offer(self.problem, problems)
        offer(self.over, [("all functions", ""), *kinds, *problems])
        offer(self.setting, [(name, name) for name in settings])
        offer(self.other, [(name, name) for name in settings if name != self.setting.value])
