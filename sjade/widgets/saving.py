"""Every panel's Save: what is on screen, as a download for a paper."""

import uuid
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from anywidget import AnyWidget
from traitlets import Unicode

from sjade._support.text import for_file_name
from sjade.analysis.table import Table
from sjade.plots.images import images_of
from sjade.widgets.controls import labelled, row

WIDTHS = {"page (7 in)": "page", "column (3.5 in)": "column", "as on screen": None}
TABLE_FORMATS = {
    "LaTeX": ("tex", Table.to_latex),
    "Markdown": ("md", Table.to_markdown),
    "CSV": ("csv", Table.to_csv),
}
DRAWN = ("x", "y", "lowerfence", "q1", "median", "q3", "upperfence")

File = tuple[str, bytes]  # an ending and the contents


class Download(AnyWidget):
    """Works wherever the kernel is, and under `--app`, where there is no file browser."""

    _esm = Path(__file__).with_name("download.js").read_text(encoding="utf-8")
    button = Unicode().tag(sync=True)

    def __init__(self, button: w.Button) -> None:
        super().__init__(button=f"sjade-{uuid.uuid4().hex}")
        button.add_class(self.button)

    def offer(self, name: str, contents: bytes) -> None:
        self.send({"name": name}, [contents])


class SaveRow:
    def __init__(self, panel: Any) -> None:
        self._panel = panel
        self.what = labelled(w.Dropdown(), "Export")
        self.width = labelled(w.Dropdown(options=WIDTHS), "Width")
        self.button = w.Button(description="Save", layout={"width": "90px"})
        self.download, self.status = Download(self.button), w.HTML(layout={"margin": "2px 10px"})
        self.row = row(self.what, self.width, self.button, self.download, self.status)
        self.button.on_click(self._save)
        self.what.observe(self._show_width, "value")

    def follow_the_view(self) -> None:
        options, chosen = tuple(self._files()), self.what.value
        if options != self.what.options:
            was_a_choice = chosen in options and len(self.what.options) > 1
            self.what.options = options
            self.what.value = chosen if was_a_choice else options[0]
        self.status.value = ""

    def file(self) -> tuple[str, bytes]:
        """The name and contents of what is chosen."""
        ending, contents = self._files()[self.what.value]()
        return for_file_name(self._panel.file_name()) + ending, contents

    def _files(self) -> dict[str, Callable[[], File]]:
        panel, files = self._panel, dict[str, Callable[[], File]]()
        if panel.figure is not None:
            files |= {
                f"figure as {e.upper()}": partial(self._image, e) for e in ("pdf", "svg", "png")
            }
        if panel.table is not None:
            files |= {f"table as {name}": partial(self._table, name) for name in TABLE_FORMATS}
        if panel.figure is not None or panel.table is not None:
            files["numbers as CSV"] = lambda: ("-numbers.csv", _csv(panel.numbers()))
        return files | {"Python": lambda: (".py", f"{panel.python()}\n".encode())}

    def _image(self, ending: str) -> File:
        width = self.width.value
        (image,) = images_of(
            [(self._panel.printed(width) if width else self._panel.figure, ending)]
        )
        if isinstance(image, str):
            raise OSError(f"The figure could not be drawn: {image}")
        return f".{ending}", image

    def _table(self, name: str) -> File:
        ending, write = TABLE_FORMATS[name]
        text = write(self._panel.table)
        return f".{ending}", text.encode("utf-8-sig" if ending == "csv" else "utf-8")

    def _show_width(self, *_: Any) -> None:
        self.width.layout.display = None if str(self.what.value).startswith("figure") else "none"

    def _save(self, _: Any) -> None:
        self.status.value, self._panel.error.value = "Preparing…", ""
        with self._panel.showing_errors():
            name, contents = self.file()
            self.download.offer(name, contents)
            self.status.value = f"Downloaded as {escape(name)}."
        if self._panel.error.value:
            self.status.value = "Not saved: see the message above."


def _csv(numbers: pd.DataFrame) -> bytes:
    return Table(numbers).to_csv(index=False).encode("utf-8-sig")


def numbers_of(figure: go.Figure) -> pd.DataFrame:
    """Every point that a figure draws."""
    parts = []
    for trace in figure.data:
        drawn = {name: trace[name] for name in DRAWN if name in trace and trace[name] is not None}
        if "z" in trace and trace.z is not None:
            rows, columns = np.indices(np.shape(trace.z)).reshape(2, -1)
            places = {"x": columns, "y": rows}
            drawn = {k: np.take(drawn[k], at) if k in drawn else at for k, at in places.items()}
            drawn["z"] = np.ravel(trace.z)
        points = pd.DataFrame({name: pd.Series(values) for name, values in drawn.items()})
        parts.append(points.assign(series=trace.name or "", panel=trace.yaxis or "y"))
    return pd.concat(parts).set_index(["panel", "series"]).reset_index()
