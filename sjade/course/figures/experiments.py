"""An experiment at a glance: what each variant saves on each problem, and its score."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sjade.analysis.comparison import protocol_of
from sjade.analysis.table import BETTER, DRAW, WORSE
from sjade.course.figures.landscape import markers
from sjade.course.outcomes import outcomes, scores
from sjade.plots.style import (
    BLACK,
    BLUE,
    GREY,
    RED,
    as_text,
    new_figure,
)
from sjade.studies.results import Results

SIGNS = {
    BETTER: ("win", BLUE, "triangle-right"),
    DRAW: ("draw", "#aaaaaa", "circle"),
    WORSE: ("loss", RED, "triangle-left"),
}
COLUMNS = {
    "saving": ("mean<br>saving", "{:.2f}×"),
    "wins/draws/losses": ("wins/draws<br>/losses", "{}"),
    "share_evaluated": ("offspring<br>evaluated", "{:.0%}"),
    "rank_agreement": ("ranking<br>τ", "{:.2f}"),
}


def _columns_of_text(table: pd.DataFrame) -> list[dict[str, Any]]:
    notes = []
    for x, (column, (heading, form)) in enumerate(COLUMNS.items()):
        where = {"x": x, "xref": "x2", "showarrow": False}
        top = {"y": 1, "yref": "paper", "yanchor": "bottom", "font": {"size": 12}}
        notes.append({"text": heading, **where, **top})
        for y, value in enumerate(table[column]):
            text = form.format(value).replace("-0.00", "0.00").replace("-", "−")
            notes.append({"text": text, "y": y, **where})
    return notes


def plot_experiment(results: Results, title: str = "", budget: int | None = None) -> go.Figure:
    """Every method against the one called "jade". Point at a marker to see its problem."""
    each = outcomes(results, budget)
    table = scores(each, results)
    problem = each.groupby(["problem", "dim"], sort=False).ngroup()
    # Problems are fanned out within a row, so that equal savings do not hide each other.
    height = table.index.get_indexer(each["method"]) + 0.6 * (
        (problem + 0.5) / (problem.max() + 1) - 0.5
    )
    points = np.column_stack([each["saving"], height])
    traces = []
    for sign, (name, colour, symbol) in SIGNS.items():
        chosen = each["sign"] == sign
        hover = {"hovertext": each["problem"][chosen].map(as_text), "hoverinfo": "text"}
        traces.append(markers(name, points[chosen], colour, symbol, 10, **hover))
    means = np.column_stack([table["saving"], np.arange(len(table))])
    traces.append(markers("geometric mean", means, BLACK, "line-ns", 26, hoverinfo="skip"))
    traces[-1]["marker"]["line"]["width"] = 3
    labels = [as_text(method).replace(", ", ",<br>") for method in table.index]
    pixels = (46 if problem.max() < 15 else 72) * len(table)
    protocol = f"{problem.max() + 1} functions, {protocol_of(each)}; rank-sum test, α = 0.05"
    level = {"type": "line", "x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    subtitle = f'<span style="font-size:12px">Against plain JADE: {protocol}</span>'
    return new_figure(
        traces,
        pixels + 160,
        title={"text": f"<b>{as_text(title)}</b><br>{subtitle}"}
        | {"y": 1 - 24 / (pixels + 160), "yanchor": "top"},
        margin={"t": 100, "b": 60, "r": 10},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12}},
        annotations=_columns_of_text(table),
        shapes=[level | {"line": {"color": GREY}}],
        xaxis={"domain": [0, 0.56], "type": "log", "range": [-1.07, 1.07]}
        | {"tickvals": [0.1, 0.3, 1, 3, 10], "ticktext": ["≤0.1×", "0.3×", "1×", "3×", "≥10×"]}
        | {"title": {"text": "saving in true evaluations (right is better)"}},
        xaxis2={"domain": [0.57, 1], "range": [-0.5, len(COLUMNS) - 0.5], "visible": False},
        yaxis={"range": [len(table) - 0.5, -0.5], "showgrid": False}
        | {"tickvals": list(range(len(table))), "ticktext": labels},
    )
