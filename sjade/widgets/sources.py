"""Stored results behind a panel, and the controls that add runs to them in the background."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import ipywidgets as w

from sjade.studies.cost import UNCROWDED
from sjade.studies.protocol import Protocol
from sjade.studies.results import Results
from sjade.studies.shipped import OWN_RESULTS, protocols
from sjade.studies.study import Folder, stored_runs, study
from sjade.text import duration
from sjade.widgets.panel import Job, Panel, labelled, row, time_left


class Source:
    """A study's results, with what it takes to make more of them."""

    def __init__(self, protocol: Protocol, store: Folder, reuse: Sequence[Folder] = ()) -> None:
        self._arguments: dict[str, Any] = protocol._asdict() | {"store": store, "reuse": reuse}
        del self._arguments["runs"]
        self.results = stored_runs(**self._arguments)

    def add_runs(self, count: int, **options: Any) -> None:
        """Bring every method and problem to `count` runs more than the one with the fewest."""
        counts = (
            self.results.runs.groupby(["problem", "dim", "method"]).size().unstack(fill_value=0)
        )
        try:
            made = study(runs=int(counts.min(axis=None)) + count, **self._arguments, **options)
        finally:
            self.results = stored_runs(**self._arguments)
        if len(made.failed):
            raise RuntimeError(f"{len(made.failed)} runs failed: {made.failed['failure'].iloc[0]}")

    @property
    def seconds_per_run(self) -> float:
        seconds = self.results.runs.groupby(["method", "problem", "dim"])["seconds"]
        return seconds.quantile(UNCROWDED).sum()


@cache
def shipped(name: str) -> Source:
    """A shipped study, with the runs that the user has added to it. Panels share one copy."""
    return Source(protocols()[name], OWN_RESULTS / name, reuse=[name])


def results_of(source: Source | Results) -> Results:
    return source.results if isinstance(source, Source) else source


class MoreRuns:
    """A row of controls that extends whichever study `source` gives at the time."""

    def __init__(
        self, panel: Panel, source: Callable[[], Source], first: Sequence[Any] = ()
    ) -> None:
        self._panel, self._source = panel, source
        self.count = labelled(w.BoundedIntText(1, min=1, max=1_000), "More runs", 150)
        self.job = Job(panel, self._add, "Add runs", locked=[*first, self.count])
        self.row = row(*first, self.count, *self.job.row.children)
        self.count.observe(self.show_cost, "value")
        self.show_cost()

    def show_cost(self, *_: Any) -> None:
        if not self.job.run.disabled:
            seconds = self._source().seconds_per_run * self.count.value
            self.job.report(0, f"About {duration(seconds)} on one core, going by the stored runs.")

    def _add(self, stop: threading.Event) -> None:
        started = time.monotonic()

        def report(done: int, total: int) -> None:
            left = time_left(done / total, time.monotonic() - started)
            self.job.report(done / total, f"{done:,} of {total:,} runs, {left}.")

        self._source().add_runs(self.count.value, progress=report, stop=stop)
        ending = "Stopped" if stop.is_set() else "Done"
        self.job.report(self.job.bar.value, f"{ending}. Finished runs are stored.")
        self._panel.refresh()
