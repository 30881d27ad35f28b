"""Stored results behind a panel, and the controls that add runs to them in the background."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakSet

import ipywidgets as w
import pandas as pd

from sjade._support.text import duration
from sjade.studies.loading import load_results, store_of_added_runs
from sjade.studies.plan import Plan
from sjade.studies.results import Results
from sjade.studies.shipped import paper_protocols
from sjade.studies.study import Folder, carry_out, stored_runs
from sjade.widgets.controls import labelled, row
from sjade.widgets.job import Job


class Source:
    """A study's results as its store has them now, with what it takes to make more of them."""

    def __init__(self, plan: Plan | None, store: Folder, reuse: Sequence[Folder] = ()) -> None:
        self._plan, self.store, self.reuse = plan, Path(store).expanduser(), reuse
        self._files: Any = None

    @property
    def plan(self) -> Any:
        return self._plan

    @property
    def results(self) -> Results:
        files = self.store.resolve(), set(self.store.glob("*.parquet"))
        if files != self._files:
            self._results, self._files = self._load(), files
        return self._results

    def add_runs(self, count: int, **options: Any) -> Results:
        """Bring every method and problem to `count` runs more than the one with the fewest."""
        return carry_out(self.plan, self._made().min() + count, self.store, self.reuse, **options)

    def seconds_to_add(self, count: int) -> float:
        made = self._made()
        seconds = self.results.runs.groupby(["method", "problem", "dim"])["seconds"].median()
        return (seconds * (made.min() + count - made).clip(lower=0)).sum()

    def _made(self) -> pd.Series:
        """A run that failed counts, or a method that fails on some seed would hold all back."""
        tried = pd.concat([self.results.runs, self.results.failed])
        return tried.groupby(["method", "problem", "dim"])["run"].nunique()

    def _load(self) -> Results:
        return stored_runs(self.plan, self.store, self.reuse)


class ShippedSource(Source):
    """A shipped study, with the runs that the user has added to it."""

    def __init__(self, name: str) -> None:
        super().__init__(None, store_of_added_runs(name), reuse=[name])
        self.name, self.can_grow = name, name in paper_protocols()
        self._as_shipped: Results | None = None

    @property
    def plan(self) -> Plan:
        methods, problems, _, budget, seed = paper_protocols()[self.name]
        return Plan(methods, problems, budget, seed)

    @property
    def has_added_runs(self) -> bool:
        return any(self.store.glob("*.parquet"))

    def with_added_runs(self, wanted: bool) -> Results:
        if wanted or not self.has_added_runs:
            return self.results
        self._as_shipped = self._as_shipped or load_results(self.name, added=False)
        return self._as_shipped

    def _load(self) -> Results:
        return load_results(self.name)


shipped_source = cache(ShippedSource)  # panels share one copy


class MoreRuns:
    """A row of controls that extends whichever study `source` gives at the time."""

    _all: ClassVar[WeakSet[Any]] = WeakSet()

    def __init__(self, panel: Any, source: Callable[[], Source]) -> None:
        self._panel, self._source = panel, source
        self.count = labelled(w.BoundedIntText(1, min=1, max=1_000), "More runs", 150)
        self.included = labelled(w.Checkbox(True, indent=False), "With my added runs")
        self.job = Job(panel, self._add, "Add runs", locked=[self.count])
        self.row = row(self.included, self.count, *self.job.row.children)
        self.count.observe(self.show_cost, "value")
        self.show_cost()
        self._all.add(self)

    def show_cost(self, *_: Any) -> None:
        source = self._source()
        self.included.layout.display = None if getattr(source, "has_added_runs", False) else "none"
        if not self.job.is_running:
            seconds = source.seconds_to_add(self.count.value)
            self.job.report(0, f"About {duration(seconds)} on one core, going by the stored runs.")

    def _add(self, stop: threading.Event) -> None:
        try:
            made = self._source().add_runs(
                self.count.value, progress=self.job.counting_runs(), stop=stop
            )
        finally:
            for each in list(self._all):  # other panels may show the same study
                each.show_cost()
                each._panel.refresh()
        self.job.report(self.job.bar.value, how_it_ended(made, stop))


def how_it_ended(results: Results, stop: threading.Event) -> str:
    failures = results.failed["failure"]
    failed = f" {len(failures)} failed, the first with {failures.iloc[0]}" if len(failures) else ""
    return f"{'Stopped' if stop.is_set() else 'Done'}. Finished runs are stored.{failed}"
