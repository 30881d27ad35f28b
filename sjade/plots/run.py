"""The course of a single run."""

import numpy as np
import plotly.graph_objects as go

from sjade.plots.axes import drawable, error_axis, is_logarithmic
from sjade.plots.style import Grid, as_text, colour_of
from sjade.running.result import Result
from sjade.studies.results import errors_of

MOST_POINTS = 2_000


def plot_run(result: Result) -> go.Figure:
    nfev = np.unique(np.linspace(0, result.nfev, MOST_POINTS).round())
    best = errors_of(result.best_at(nfev), result.optimum)
    line = {"mode": "lines", "line": {"color": colour_of(result.method)}, "showlegend": False}
    history = result.history.dropna(subset="rank_agreement")
    grid = Grid(
        1 + (len(history) > 0), columns=2 if len(history) else 1, row_height=280, gap=(0.12, 0)
    )
    x_axis = {"title": {"text": "true evaluations"}, "range": [0, result.nfev]}
    # With no known optimum, 0 is a value like any other and cannot be drawn at a floor.
    log = is_logarithmic(best) and (result.optimum is not None or best.min() > 0)
    name = "value" if result.optimum is None else "error"
    y_axis = error_axis(best, name) if log else {"title": {"text": name}}
    axes = grid.panel(0, "Best so far", x_axis, y_axis)
    traces = [go.Scatter(x=nfev, y=drawable(best, log), line_shape="hv", **line, **axes)]
    if len(history):
        y_axis = {"range": [-1.05, 1.05], "title": {"text": "rank agreement (0 = guessing)"}}
        axes = grid.panel(1, "The model against the truth, running mean", x_axis, y_axis)
        smooth = history["rank_agreement"].rolling(max(5, len(history) // 20), min_periods=1).mean()
        every = 1 + len(history) // MOST_POINTS
        traces.append(go.Scatter(x=history["nfev"][::every], y=smooth[::every], **line, **axes))
    return grid.figure(traces, as_text(f"{result.method}, seed {result.seed}"))
