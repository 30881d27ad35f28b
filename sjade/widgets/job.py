"""Run and Stop, for work on a background thread."""

import threading
import time
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as w
from IPython import get_ipython

from sjade._support.text import duration
from sjade.widgets.controls import row


class Job:
    """One job at a time. `work` is given an event that Stop sets, and the `locked` controls are
    disabled meanwhile."""

    def __init__(
        self,
        panel: Any,
        work: Callable[[threading.Event], object],
        label: str = "Run",
        locked: Sequence[Any] = (),
    ) -> None:
        self._panel, self._work, self._locked = panel, work, locked
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()
        self.run = w.Button(
            description=label, button_style="primary", layout={"width": "auto", "min_width": "90px"}
        )
        self.stop = w.Button(description="Stop", disabled=True, layout={"width": "90px"})
        self.bar = w.FloatProgress(max=1, layout={"width": "160px", "margin": "2px 10px"})
        self.status = w.HTML()
        self.row = row(self.run, self.stop, self.bar, self.status)
        self.run.on_click(self.start)
        self.stop.on_click(self._ask_to_stop)
        _when_this_cell_runs_again(self._stop.set)

    @property
    def is_running(self) -> bool:
        return not self.stop.disabled

    def start(self, *_: Any) -> None:
        if self.run.disabled:
            return
        self._set_busy(True)
        self._panel.error.value = ""
        self._stop.clear()
        self.report(0, "Starting…")
        self._thread = threading.Thread(target=self._perform, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def report(self, share_done: float, status: str) -> None:
        self.bar.value, self.status.value = share_done, escape(status)

    def counting_runs(self) -> Callable[[int, int], None]:
        """A study's `progress`. Its clock starts at the first run, which waits for the workers."""
        first: list[tuple[float, int]] = []

        def report(done: int, total: int) -> None:
            first[:] = first or [(time.monotonic(), done)]
            seconds, runs = time.monotonic() - first[0][0], done - first[0][1]
            is_settled = runs >= min(10, total // 3 + 1) and seconds > 1
            left = time_left(seconds / runs * (total - done) if is_settled else None)
            self.report(done / total, f"{done:,} of {total:,} runs, {left}.")

        return report

    def _ask_to_stop(self, _: Any) -> None:
        if self.is_running:
            self.status.value = "Stopping after the step under way…"
        self._stop.set()

    def _perform(self) -> None:
        has_worked = False
        with self._panel.showing_errors():
            self._work(self._stop)
            has_worked = True
        if not has_worked:
            self.status.value = "Stopped by an error."
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        for control in (*self._locked, self.run):
            control.disabled = busy
        self.stop.disabled = not busy


def time_left(seconds: float | None) -> str:
    return "time left not yet known" if seconds is None else f"about {duration(seconds)} left"


def _when_this_cell_runs_again(action: Callable[[], object]) -> None:
    """That takes a panel off the page, and its Stop with it."""
    shell = get_ipython()
    if not hasattr(shell, "get_parent"):
        return
    request = shell.get_parent() or {}
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")

    def look(info: Any) -> None:
        if cell in (info.cell_id, info.raw_cell):
            action()

    if cell:
        shell.events.register("pre_run_cell", look)
