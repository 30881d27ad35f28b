"""A widget that shows a Plotly figure and redraws it in place."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
from anywidget import AnyWidget
from plotly.offline import get_plotlyjs
from traitlets import Unicode


class Canvas(AnyWidget):
    """Unlike Plotly's `FigureWidget` it takes a whole new figure in one message, survives a page
    reload, and does not send the 5 MB library with every instance."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    figure = Unicode('{"data": [], "layout": {}}').tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._on_click: Callable[[float, float], object] = lambda x, y: None
        self.on_msg(self._hear)

    def draw(self, figure: go.Figure) -> None:
        self.figure = figure.to_json(validate=False)

    def on_click(self, callback: Callable[[float, float], object]) -> None:
        """It is given the coordinates of each click on a heat map."""
        self._on_click = callback

    def _hear(self, _: Any, message: Any, *__: Any) -> None:
        if message == "plotly.js":
            self.send(get_plotlyjs())
        else:
            self._on_click(float(message["x"]), float(message["y"]))
