"""How settings matter: a response curve, a heat map, and each one's importance."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sjade.analysis.settings import importance, response
from sjade.plots.style import BLUE, ORANGE, as_text, framed, sheet_for
from sjade.studies.results import Results

SCORE = "share of runs that end better"


def plot_response(
    results: Results,
    setting: str,
    *,
    over: Any = None,
    budget: int | None = None,
    width: str | None = None,
) -> go.Figure:
    """The mean score at each value of a setting. `over` is a function, a kind of them, or None."""
    table, sheet = response(results, setting, over=over, budget=budget), sheet_for(width)
    x, is_numeric = table[setting], table[setting].dtype.kind in "if"
    is_wide = is_numeric and x.min() > 0 and x.max() >= 8 * x.min()
    trace = {"type": "scatter", "x": x if is_numeric else x.map(as_text), "y": table["score"]}
    trace |= {"mode": "lines+markers" if is_numeric else "markers", "line": {"color": BLUE}}
    trace |= {"error_y": {"array": table["margin"], "thickness": 1}}
    ticks = {"tickvals": x.tolist(), "type": "log" if is_wide else "linear"}
    return framed(
        [trace],
        f"Effect of {as_text(setting)}, with 95% intervals; lower is better "
        f"({as_text(table.caption)})",
        170 if sheet.is_printed else 300,
        sheet,
        xaxis={"title": {"text": as_text(setting)}}
        | (ticks if is_numeric else {"type": "category"}),
        yaxis={"title": {"text": SCORE}, "tickformat": ".0%"},
    )


def plot_heat_map(
    results: Results,
    setting: str,
    other: str,
    *,
    over: Any = None,
    budget: int | None = None,
    width: str | None = None,
) -> go.Figure:
    """The mean score at each pair of values of two settings."""
    table, sheet = response(results, setting, other, over=over, budget=budget), sheet_for(width)
    scores, margins = (
        100 * table.pivot(index=other, columns=setting, values=c) for c in ("score", "margin")
    )
    text = scores.map("{:.0f}".format, "ignore").fillna("") + margins.map(
        " ± {:.0f}".format, "ignore"
    ).fillna("")
    trace = {
        "type": "heatmap",
        "z": scores.to_numpy(),
        "x": _labels(scores.columns),
        "y": _labels(scores.index),
    }
    trace |= {"text": text.to_numpy(), "texttemplate": "%{text}", "textfont": {"size": sheet.font}}
    trace |= {
        "colorscale": "Cividis",
        "reversescale": True,
        "showscale": False,
        "hoverongaps": False,
    }
    axis = {"type": "category", "showgrid": False}
    return framed(
        [trace],
        f"Per cent of runs that end better, ± a 95% margin; lower is better "
        f"({as_text(table.caption)})",
        min(420, (30 if sheet.is_printed else 64) * max(4, len(scores))),
        sheet,
        xaxis=axis | {"title": {"text": as_text(setting)}},
        yaxis=axis | {"title": {"text": as_text(other)}},
    )


def plot_importance(
    results: Results, *, over: Any = None, budget: int | None = None, width: str | None = None
) -> go.Figure:
    """Each setting's share of the variance, and that of the strongest interaction."""
    table, sheet = importance(results, over, budget), sheet_for(width)
    shown = table.head(np.count_nonzero(~table["is_interaction"]) + 1)
    pair = shown["is_interaction"].to_numpy()
    trace = {"type": "bar", "orientation": "h", "x": shown["share"], "y": shown.index.map(as_text)}
    trace |= {
        "marker": {
            "color": np.where(pair, ORANGE, BLUE),
            "pattern": {"shape": np.where(pair, "/", "")},
        }
    }
    trace |= {"error_x": {"array": shown["margin"], "thickness": 1}}
    what = "What each setting explains" + ", and the strongest interaction" * bool(pair.any())
    return framed(
        [trace],
        f"{what}, with 95% intervals ({as_text(table.caption)})",
        (24 if sheet.is_printed else 48) * len(shown),
        sheet,
        xaxis={
            "title": {"text": "share of the variance in score"},
            "tickformat": ".0%",
            "range": [0, 1],
        },
        yaxis={"autorange": "reversed", "showgrid": False, "type": "category"},
    )


def _labels(values: pd.Index) -> list[str]:
    return [f"{value:g}" if isinstance(value, float) else as_text(value) for value in values]
