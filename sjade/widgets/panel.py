"""What every panel shares: controls over a plain function, errors on screen, a still, and Save."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any, Self

import ipywidgets as w
import pandas as pd
import plotly.graph_objects as go
from IPython.display import display

from sjade._support.text import reason_of
from sjade.analysis.table import Table
from sjade.plots.style import for_print
from sjade.widgets.canvas import Canvas
from sjade.widgets.saving import SaveRow, numbers_of

STILL_WIDTH = 900
ERROR_STYLE = "color:#7a0014;background:#fde8ea;padding:4px 10px;line-height:1.4"  # in either theme
# A saved notebook keeps this output but not the widget. While a live panel is there, it hides.
ASLEEP = """<style>
.jp-OutputArea:has(.sjade-panel) .jp-OutputArea-child:has(.sjade-asleep),
.jp-OutputArea:has(.sjade-asleep):not(:has(.sjade-panel)) .jupyter-widgets,
body[data-voila] .sjade-asleep {display: none}
</style><p class="sjade-asleep">Run this cell to start its panel.</p>"""


def making_stills() -> bool:
    """True while `tools/refresh_notebooks.py` prepares the notebooks for viewers with no kernel."""
    return bool(os.environ.get("SJADE_STILLS"))


class Panel:
    """Subclasses make their controls, write `view`, and call `assemble`."""

    _arguments: tuple[Any, Any]

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        panel = super().__new__(cls)
        panel._arguments = arguments, options
        return panel

    def view(self) -> Any:
        """What the controls ask for: a figure, HTML text, a table, or a list of these."""
        raise NotImplementedError

    def still(self) -> Any:
        """What to show a reader who has no kernel."""
        return self.shown

    def python(self) -> str:
        """Code that makes what is on screen."""
        arguments, options = self._arguments
        given = ", ".join([*map(repr, arguments), *(f"{k}={v!r}" for k, v in options.items())])
        name = type(self).__name__
        controls = {
            key: c for key, c in vars(self).items() if any(c is each for each in self._watched)
        }
        lines = [
            f"panel.{key}.value = {_plain(control.value)!r}" for key, control in controls.items()
        ]
        opening = [f"from {type(self).__module__} import {name}", "", f"panel = {name}({given})"]
        return "\n".join(
            [*opening, *lines, "panel.table" if self.figure is None else "panel.figure"]
        )

    def numbers(self) -> pd.DataFrame:
        """Those behind what is on screen."""
        table: Any = self.table
        return table.reset_index() if self.figure is None else numbers_of(self.figure)

    def printed(self, width: str) -> go.Figure:
        return for_print(self.figure, width)

    def file_name(self) -> str:
        return "sjade-" + type(self).__name__.removesuffix("Panel").lower()

    @property
    def figure(self) -> go.Figure | None:
        return _first(self.shown, go.Figure)

    @property
    def table(self) -> Table | None:
        return _first(self.shown, Table)

    def assemble(
        self, above: Sequence[Any], watched: Sequence[Any] = (), below: Sequence[Any] = ()
    ) -> None:
        """Lay out rows of controls around the view, which follows the `watched` ones."""
        self.canvas, self.text, self.error = Canvas(), w.HTML(), w.HTML()
        self.shown: Any = []
        self.saving, self._watched = SaveRow(self), watched
        self.widget = w.VBox([*above, self.error, self.canvas, self.text, *below, self.saving.row])
        self.widget.add_class("sjade-panel")
        self._drawing, self._is_refreshing = threading.RLock(), False
        self.refresh()
        for control in watched:
            control.observe(self.refresh, "value")

    def refresh(self, *_: Any) -> None:
        with self._drawing:
            if self._is_refreshing:  # a view may adjust the controls that it follows
                return
            self.error.value, self._is_refreshing, view = "", True, []
            with self.showing_errors():
                view = self.view()
            self._is_refreshing = False
            self.show(view)

    def show(self, view: Any) -> None:
        self.shown, self.text.value = view, _html_of(view)
        self.canvas.layout.display = "none" if self.figure is None else None
        if self.figure is not None:
            self.canvas.draw(self.figure)
        self.saving.follow_the_view()

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Jupyter sends the errors of callbacks and threads to a log that nobody has open."""
        try:
            yield
        except Exception as error:
            explains_itself = isinstance(
                error, ValueError | TypeError | OSError | RuntimeError | ImportError
            )
            message = escape(str(error) if explains_itself and str(error) else reason_of(error))
            self.error.value = (
                f'<p role="alert" class="mathjax_ignore" style="{ERROR_STYLE}">{message}</p>'
            )

    def _ipython_display_(self) -> None:
        still = self.still()
        figure, text = _first(still, go.Figure), _html_of(still)
        if not making_stills():
            # An exported page has no kernel, and falls back on the HTML.
            if figure is not None:
                text = figure.to_html(full_html=False, include_plotlyjs="cdn") + text
            fallback = {"text/html": text, "text/plain": "<panel>"}
            display(self.widget._repr_mimebundle_() | fallback, {"text/html": ASLEEP}, raw=True)
            return
        if self.error.value:
            raise RuntimeError(self.error.value)
        if figure is not None:
            figure.show("png", width=STILL_WIDTH, height=figure.layout.height)
        if text:
            display({"text/html": text}, raw=True)


def _parts(view: Any) -> list[Any]:
    return view if isinstance(view, list) else [view]


def _first(view: Any, kind: type) -> Any:
    return next((part for part in _parts(view) if isinstance(part, kind)), None)


def _html_of(view: Any) -> str:
    others = [part for part in _parts(view) if not isinstance(part, go.Figure)]
    return "".join(part if isinstance(part, str) else part._repr_html_() for part in others)


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value
