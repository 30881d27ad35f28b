"""The panel that shrinks your own table."""

import threading
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as w
import pandas as pd

from sjade._support.files import write_durably
from sjade._support.text import for_file_name
from sjade.analysis.reduction_cost import cost_table
from sjade.analysis.table import Table
from sjade.reduction import MergeReducer, Reducer
from sjade.reduction.base import is_two_classes
from sjade.studies.photovoltaic import SERF_EAST
from sjade.studies.reduction_data import Dataset, prepare_table, table_as_csv
from sjade.studies.reduction_protocol import (
    MERGE_METHODS,
    METHODS,
    REDUCERS,
    compare_reducers,
    make_folds,
)
from sjade.tables import read_table
from sjade.widgets.controls import labelled, row
from sjade.widgets.job import Job
from sjade.widgets.panel import Panel, making_stills
from sjade.widgets.saving import Download

ENCODINGS = {
    "UTF-8": "utf-8-sig",
    "Windows-1252": "cp1252",
    "UTF-16": "utf-16",
    "Windows-1250": "cp1250",
    "Windows-1251": "cp1251",
    "Shift JIS": "cp932",
    "GB 18030": "gb18030",
}
DECIMAL_MARKS = {"as the file shows": None, "point": ".", "comma": ","}
TRIAL_ROWS = 10_000  # keeps a fold, and so the wait for Stop, to seconds


class ShrinkPanel(Panel):
    """Upload or name a CSV, pick its target, shrink it, see what that costs, and save it."""

    def __init__(self, path: str | Path = SERF_EAST) -> None:
        self.upload = w.FileUpload(description="Upload CSV", accept=".csv,.tsv,.txt")
        self.upload.layout.margin = "2px 14px 2px 0"
        name = w.Text(placeholder="for large files; press Enter", continuous_update=False)
        self.path = labelled(name, "or a file's path", 420)
        self.encoding = labelled(w.Dropdown(options=ENCODINGS), "Encoding")
        self.decimal = labelled(w.Dropdown(options=DECIMAL_MARKS), "Decimal mark")
        self.again = w.Button(description="Read again", layout={"width": "auto"})
        self.target = labelled(w.Dropdown(), "Target")
        self.leave_out = labelled(w.SelectMultiple(rows=3), "Leave out", 300)
        methods = ["prototypes", "random", "stratified", *MERGE_METHODS]
        self.method = labelled(w.Dropdown(options=methods), "Method")
        self.keep = labelled(w.IntSlider(25, min=1, max=99), "Keep (%)", 300)
        self.tolerance = labelled(w.IntSlider(20, min=1, max=50), "Tolerance (%)", 320)
        self.save = w.Button(
            description="Save the rows as CSV", disabled=True, layout={"width": "auto"}
        )
        self.saved, self.download = w.HTML(layout={"margin": "2px 10px"}), Download(self.save)
        rows = [
            row(self.upload, self.path),
            row(self.encoding, self.decimal, self.again),
            row(self.target, self.leave_out),
            row(self.method, self.keep, self.tolerance),
        ]
        locked = [control for each in rows for control in each.children]
        self.job = Job(self, self._shrink, label="Shrink", locked=locked)
        self._source: tuple[Any, str | None] = path, None
        self._use(read_table(path))
        self._show_size_control()
        self.assemble([*rows, self.job.row], below=[row(self.save, self.download, self.saved)])
        self.upload.observe(self._read_upload, "value")
        self.path.observe(self._read_path, "value")
        self.method.observe(self._show_size_control, "value")
        self.save.on_click(self._save)
        self.again.on_click(self._read)
        for control in (self.encoding, self.decimal):
            control.observe(self._read, "value")
        for control in (self.target, self.leave_out, self.method, self.keep, self.tolerance):
            control.observe(self._start_over, "value")

    def view(self) -> list[Any]:
        if self.data is None:
            return []
        rows, columns = self.data.shape
        opening = f"{self.data.attrs['source']}: {rows:,} rows, {columns} columns."
        parts: list[Any] = [f"<p>{'<br>'.join(map(escape, [opening, *self.report]))}</p>"]
        if self.costs is not None:
            parts.append(self.costs)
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
        self.data: Any = table
        self.target.options = self.leave_out.options = list(table)
        numeric = table.select_dtypes("number").columns
        self.target.value = numeric[-1] if len(numeric) else table.columns[-1]
        self.leave_out.value = ()
        self._forget_result()
        self.job.report(0, "Press Shrink.")

    def _forget_result(self) -> None:
        self.report: list[str] = []
        self.costs: Table | None = None
        self.save.disabled, self.saved.value = True, ""

    def _start_over(self, *_: Any) -> None:
        """What was made belongs to the old choices."""
        self._forget_result()
        self.job.report(0, "Press Shrink.")
        self.refresh()

    def _read(self, *_: Any) -> None:
        """A file that cannot be read leaves no table, or Shrink would work on the one before."""
        self.data = None
        self._start_over()
        with self.showing_errors():
            source, name = self._source
            spelling = {"encoding": self.encoding.value, "decimal": self.decimal.value}
            self._use(read_table(source, name=name, **spelling))
            self.refresh()

    def _read_upload(self, _: Any) -> None:
        for file in self.upload.value:
            self._source, self.path.value = (bytes(file["content"]), file["name"]), ""
            self.upload.value = ()  # so that the same file can be chosen again, once corrected
            self._read()

    def _read_path(self, _: Any) -> None:
        if path := self.path.value.strip(" '\""):  # Windows copies a path with quotes.
            self._source = path, None
            self._read()

    def python(self) -> str:
        source, name = self._source
        method, keep = self.method.value, f"keep={self.keep.value / 100}"
        if method in MERGE_METHODS:
            keep = f"{self.tolerance.value}, eligible=MERGE_METHODS[{method!r}]"
        kind = type(self.reducer()).__name__
        return (
            f"from sjade.reduction import {kind}\n"
            "from sjade.studies.reduction_data import prepare_table\n"
            + "from sjade.studies.reduction_protocol import MERGE_METHODS\n"
            * (method in MERGE_METHODS)
            + "from sjade.tables import read_table\n\n"
            f"table = read_table({name or str(source)!r}, encoding={self.encoding.value!r}, "
            f"decimal={self.decimal.value!r})\n"
            f"data = prepare_table(table, {self.target.value!r}, leave_out={self._left_out()})\n"
            f"X, y = {kind}({keep}, random_state=0).fit_resample(data.X, data.y)"
        )

    def _left_out(self) -> list[str]:
        return [name for name in self.leave_out.value if name != self.target.value]

    def _show_size_control(self, *_: Any) -> None:
        merges = self.method.value in MERGE_METHODS
        self.keep.layout.display = "none" if merges else None
        self.tolerance.layout.display = None if merges else "none"

    def _shrink(self, stop: threading.Event) -> None:
        self._forget_result()
        self.show(self.view())
        self.job.report(0, "Reducing…")
        if self.data is None:
            raise ValueError(
                "No table has been read. Choose a file, or its encoding or decimal mark."
            )
        data = prepare_table(self.data, self.target.value, leave_out=self._left_out())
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
        methods = [m for m in METHODS if m != "prototypes" or not is_two_classes(data.y)]
        methods += ["Method 2"] * (self.method.value == "Method 2")
        for fold in folds:
            self.job.report(fold.number / len(folds), "Testing every method at this size…")
            if stop.is_set():
                return
            scores.append(compare_reducers([fold], keeps=[keep], methods=methods, progress=False))
        comparison = pd.concat(scores)
        unreduced = comparison.loc[comparison["method"] == "all rows", "r2"].mean()
        caption = (
            f"Every method at this size, on {len(folds)} shuffled folds of {len(data.y):,} rows "
            f"(merge draws from all rows). Unreduced, R² is {unreduced:.3f}."
        )
        costs = cost_table(comparison, keep=keep)[["R² lost %", "reduce s", "fit s"]]
        self.costs = Table.of(costs.round(3), caption)
        self.show(self.view())

    def _save(self, _: Any) -> None:
        with self.showing_errors():
            stem = for_file_name(Path(self.data.attrs["source"]).stem)
            names = (Path(f"{stem}-reduced-{number}.csv") for number in count(1))
            path = next(name for name in names if not name.exists())
            contents = table_as_csv(*self.reduced).encode("utf-8-sig")
            self.download.offer(path.name, contents)
            write_durably(path, contents, "xb")
            self.saved.value = f"Downloaded as {escape(path.name)}, and saved beside this notebook."
