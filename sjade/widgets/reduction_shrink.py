"""The panel that shrinks your own table."""

import threading
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as w
import pandas as pd

from sjade.analysis.reduction_cost import cost_table
from sjade.files import write_durably
from sjade.reduction import MergeReducer, Reducer
from sjade.studies.photovoltaic import SERF_EAST
from sjade.studies.reduction_data import Dataset, prepare_table, table_as_csv
from sjade.studies.reduction_protocol import MERGE_METHODS, REDUCERS, compare_reducers, make_folds
from sjade.tables import read_table
from sjade.text import for_file_name
from sjade.widgets.panel import Job, Panel, labelled, making_stills, row
from sjade.widgets.reduction import table_html

TRIAL_ROWS = 10_000  # keeps a fold, and so the wait for Stop, to seconds


class ShrinkPanel(Panel):
    """Upload or name a CSV, pick its target, shrink it, see what that costs, and save it."""

    def __init__(self, path: str | Path = SERF_EAST) -> None:
        self.upload = w.FileUpload(description="Upload CSV", accept=".csv,.tsv,.txt")
        self.upload.layout.margin = "2px 14px 2px 0"
        name = w.Text(placeholder="for large files; press Enter", continuous_update=False)
        self.path = labelled(name, "or a file's path", 420)
        self.target = labelled(w.Dropdown(), "Target")
        self.leave_out = labelled(w.SelectMultiple(rows=3), "Leave out", 300)
        methods = ["prototypes", "random", "stratified", *MERGE_METHODS]
        self.method = labelled(w.Dropdown(options=methods), "Method")
        self.keep = labelled(w.IntSlider(25, min=1, max=99), "Keep (%)", 300)
        self.tolerance = labelled(w.IntSlider(20, min=1, max=50), "Tolerance (%)", 320)
        self.save = w.Button(description="Save as CSV", disabled=True)
        self.saved = w.HTML()
        rows = [
            row(self.upload, self.path),
            row(self.target, self.leave_out),
            row(self.method, self.keep, self.tolerance),
        ]
        locked = [control for each in rows for control in each.children]
        self.job = Job(self, self._shrink, label="Shrink", locked=locked)
        self._use(read_table(path))
        self._show_size_control()
        self.assemble([*rows, self.job.row], below=[row(self.save, self.saved)])
        self.upload.observe(self._read_upload, "value")
        self.path.observe(self._read_path, "value")
        self.method.observe(self._show_size_control, "value")
        self.save.on_click(self._save)

    def view(self) -> list[str]:
        rows, columns = self.table.shape
        opening = f"{self.table.attrs['source']}: {rows:,} rows, {columns} columns."
        parts = [f"<p>{'<br>'.join(map(escape, [opening, *self.report]))}</p>"]
        if self.costs is not None:
            parts.append(table_html(self.costs[["R² lost %", "reduce s", "fit s"]]))
        return parts

    def still(self) -> Any:
        if making_stills():
            self._shrink(threading.Event())
        return self.shown

    def reducer(self) -> Reducer:
        method = self.method.value
        if method in MERGE_METHODS:
            eligible = MERGE_METHODS[method]
            return MergeReducer(self.tolerance.value, eligible=eligible, random_state=0)
        return REDUCERS[method](keep=self.keep.value / 100, random_state=0)

    def _use(self, table: pd.DataFrame) -> None:
        self.table = table
        self.target.options = self.leave_out.options = list(table)
        numeric = table.select_dtypes("number").columns
        self.target.value = numeric[-1] if len(numeric) else table.columns[-1]
        self.leave_out.value = ()
        self._forget_result()
        self.job.report(0, "Press Shrink.")

    def _forget_result(self) -> None:
        self.report: list[str] = []
        self.costs: pd.DataFrame | None = None
        self.save.disabled, self.saved.value = True, ""

    def _read(self, source: Any, name: str | None = None) -> None:
        self.error.value = ""
        with self.showing_errors():
            self._use(read_table(source, name=name))
            self.show(self.view())

    def _read_upload(self, _: Any) -> None:
        for file in self.upload.value:
            self._read(file["content"], file["name"])

    def _read_path(self, _: Any) -> None:
        if path := self.path.value.strip(" '\""):  # Windows copies a path with quotes.
            self._read(path)

    def _show_size_control(self, *_: Any) -> None:
        merges = self.method.value in MERGE_METHODS
        self.keep.layout.display = "none" if merges else None
        self.tolerance.layout.display = None if merges else "none"

    def _shrink(self, stop: threading.Event) -> None:
        self._forget_result()
        self.show(self.view())
        self.job.report(0, "Reducing…")
        leave_out = [name for name in self.leave_out.value if name != self.target.value]
        data = prepare_table(self.table, self.target.value, leave_out=leave_out)
        reducer = self.reducer()
        self.reduced = reducer.fit_resample(data.X, data.y)
        kept = len(self.reduced[1])
        self.report = [*data.notes, f"Kept {kept:,} of {len(data.y):,} rows."]
        if isinstance(reducer, MergeReducer):
            self.report.append(reducer.stop_reason_)
        if self.method.value not in ("random", "stratified"):
            self.report.append("New rows are made up for training. They are not measurements.")
        self.save.disabled = False
        self.show(self.view())
        if kept < len(data.y):
            self._try_out(data, kept / len(data.y), stop)
        self.job.report(1, "Stopped. You can still save the table." if stop.is_set() else "Done.")

    def _try_out(self, data: Dataset, keep: float, stop: threading.Event) -> None:
        if len(data.y) > TRIAL_ROWS:
            rows = data.y.sample(TRIAL_ROWS, random_state=0).index
            data = Dataset(data.name, data.X.loc[rows], data.y.loc[rows])
        folds, scores = make_folds(data, seeds=1), []
        for fold in folds:
            self.job.report(fold.number / len(folds), "Testing every method at this size…")
            if stop.is_set():
                return
            scores.append(compare_reducers([fold], keeps=[keep], progress=False))
        comparison = pd.concat(scores)
        unreduced = comparison.loc[comparison["method"] == "all rows", "r2"].mean()
        self.report.append(
            f"Every method at this size, on {len(folds)} shuffled folds of {len(data.y):,} rows "
            f"(merge draws from all rows). Unreduced, R² is {unreduced:.3f}."
        )
        self.costs = cost_table(comparison, keep=keep)
        self.show(self.view())

    def _save(self, _: Any) -> None:
        with self.showing_errors():
            stem = for_file_name(Path(self.table.attrs["source"]).stem)
            names = (Path(f"{stem}-reduced-{number}.csv") for number in count(1))
            path = next(name for name in names if not name.exists())
            write_durably(path, table_as_csv(*self.reduced).encode("utf-8-sig"), "xb")
            self.saved.value = f"Saved as {escape(path.name)}, beside this notebook."
