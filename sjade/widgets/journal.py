"""Follow a run from another process or machine, through its journal."""

import threading
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets as w

from sjade.analysis.table import Table
from sjade.running.following import load_journal
from sjade.running.result import Result
from sjade.widgets.controls import labelled, offer, paragraph, row
from sjade.widgets.job import Job
from sjade.widgets.panel import Panel, making_stills

SECONDS_BETWEEN_LOOKS = 1.0
VIEWS = ("Progress", "Importance", "Slices", "Contour", "Constraints", "Latest evaluations")
LATEST = 12


class JournalPanel(Panel):
    """Shows a journal, and redraws whenever it grows. It never writes to it."""

    def __init__(
        self, path: str | PathLike[str], show: str = "Progress", follow: bool = True
    ) -> None:
        self._arguments = (str(path),), {}
        self.path = labelled(w.Text(str(path), continuous_update=False), "Journal", 360)
        self.kind = labelled(w.Dropdown(options=VIEWS, value=show), "Show")
        self.across, self.up = (labelled(w.Dropdown(), label) for label in ("Across", "Up"))
        self.job = Job(self, self._follow, "Follow")
        self.job.bar.layout.display = "none"
        self.result: Result | None = None
        self._read_at: Any = None
        controls = [self.path, self.kind, self.across, self.up]
        self.assemble([row(*controls), self.job.row], controls)
        if follow and not making_stills():
            self.job.start()

    def view(self) -> Any:
        for control in (self.across, self.up):
            control.layout.display = None if self.kind.value == "Contour" else "none"
        if (stamp := self._stamp()) != self._read_at:
            self._read_at, self.result = stamp, None
        if not stamp[1]:
            return paragraph(f"Waiting for {self.path.value} to be written.")
        result = self.result = self.result or load_journal(self.path.value)
        for control in (self.across, self.up):
            offer(control, [("automatic", ""), *((name, name) for name in result.space.names)])
        if not result.nfev:
            return paragraph(result.message)
        return [self._view_of(result), paragraph(result.message, _best_of(result))]

    def _view_of(self, result: Result) -> Any:
        match self.kind.value:
            case "Importance":
                return result.plot_importance()
            case "Slices":
                return result.plot_slices()
            case "Contour":
                return result.plot_contour(self.across.value, self.up.value)
            case "Constraints":
                caption = "Room is the distance to a limit, as a share of its usual spread."
                return Table.of(result.active_constraints().round(4), caption)
            case "Latest evaluations":
                latest = result.evaluations.tail(LATEST).set_index("nfev")
                return Table.of(latest.map(_short), "The newest is last.")
        return result.plot()

    def _stamp(self) -> tuple[str, int, int]:
        path = Path(self.path.value).expanduser()
        status = path.stat() if path.is_file() else None
        return str(path), status.st_size if status else 0, status.st_mtime_ns if status else 0

    def _follow(self, stop: threading.Event) -> None:
        self.job.report(0, "Following the file.")
        while not stop.wait(SECONDS_BETWEEN_LOOKS):
            if self._stamp() != self._read_at:
                self.refresh()
        self.job.report(0, "No longer following. The run itself goes on.")


def _short(cell: Any) -> str:
    return f"{cell:.5g}" if isinstance(cell, float) else str(cell)


def _best_of(result: Result) -> str:
    point = ", ".join(f"{name} = {_short(value)}" for name, value in result.params.items())
    error = "" if result.stderr is None else f" ± {result.stderr:.2g}"
    return f"Best: {result.fun:.6g}{error} at {point}." if point else ""
