"""Error against true evaluations: of stored results, and of a race under way."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sjade._support.checks import one_of
from sjade.analysis.curves import convergence, ecdf
from sjade.analysis.labels import count_of_runs, title_of, with_run_counts
from sjade.analysis.race import race_tables
from sjade.plots.axes import drawable, error_axis, is_logarithmic
from sjade.plots.style import (
    Grid,
    Look,
    as_text,
    framed,
    looks_of,
    sheet_for,
    translucent,
)
from sjade.studies.race import Race
from sjade.studies.results import Results

EVALUATIONS = "true evaluations"
MARKS_ON_A_LINE = 5
MOST_BANDS = 12  # more would only hide each other


def _line(method: str, look: Look, x: Any, y: Any, **more: Any) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": np.asarray(x),
        "y": np.asarray(y),
        "name": as_text(method),
        "legendgroup": as_text(method),
        "line": {"color": look.colour, "dash": look.dash, "width": 1.7},
        "marker": {"symbol": look.marker, "size": 6, "maxdisplayed": MARKS_ON_A_LINE},
        **more,
    }


def _band(method: str, look: Look, curve: pd.DataFrame, log: bool) -> dict[str, Any]:
    nfev, low, high = curve[["nfev", "q25", "q75"]].to_numpy(float)[np.isfinite(curve["q75"])].T
    return {
        "type": "scatter",
        "mode": "none",
        "x": np.concatenate([nfev, nfev[::-1]]),
        "y": drawable(np.concatenate([high, low[::-1]]), log),
        "fill": "toself",
        "fillcolor": translucent(look.colour, 0.16),
        "legendgroup": as_text(method),
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _error_traces(
    curves: Mapping[str, pd.DataFrame], looks: dict[str, Look], statistic: str
) -> tuple[list[dict[str, Any]], Any]:
    """The traces of one panel, and every value that they draw."""
    has_bands = statistic == "median" and len(looks) <= MOST_BANDS
    columns = ["median", "q25", "q75"] if has_bands else [statistic]
    values = np.concatenate([[], *(curve[columns].to_numpy().ravel() for curve in curves.values())])
    log = is_logarithmic(values)
    bands = [_band(m, looks[m], c, log) for m, c in curves.items() if has_bands]
    lines = [_line(m, looks[m], c["nfev"], drawable(c[statistic], log)) for m, c in curves.items()]
    return bands + lines, values


def _what_is_drawn(statistic: str, runs: str, methods: int) -> str:
    band = (
        ", with the middle half shaded" if statistic == "median" and methods <= MOST_BANDS else ""
    )
    return f"{statistic.capitalize()} of {runs}{band}"


def plot_convergence(
    results: Results,
    problems: Any = None,
    *,
    statistic: str = "median",
    budget: int | None = None,
    log_x: bool = False,
    width: str | None = None,
) -> go.Figure:
    """One panel for each problem. `statistic` is "median", with quartiles, or "mean".

    `width` is "column" or "page", for print.
    """
    one_of("statistic", statistic, ["median", "mean"])
    table = convergence(results, problems, budget)
    panels, looks = table.groupby(["problem", "dim"], sort=False), looks_of(results.methods)
    columns = 1 if width == "column" else 2 if len(panels) == 4 else min(len(panels), 3)
    heights = (190, 135) if (sheet := sheet_for(width)).is_printed else (340, 240)
    grid = Grid(len(panels), columns, heights[len(panels) > 1], (0.11, 6.5 * sheet.font), sheet)
    x_axis = {"title": {"text": EVALUATIONS}} | (
        {"type": "log", "dtick": 2 if columns > 2 else 1} if log_x else {"rangemode": "tozero"}
    )
    names = with_run_counts(table.set_index("method")["runs"])
    names = {as_text(method): as_text(name) for method, name in names.items()}
    traces, in_legend = [], set()
    for index, ((problem, dim), rows) in enumerate(panels):
        drawn, values = _error_traces(
            dict(list(rows.groupby("method", sort=False))), looks, statistic
        )
        y_axis = error_axis(values, f"{statistic} error" if index % columns == 0 else "")
        axes = grid.panel(
            index,
            as_text(title_of(results, problem, dim)),
            x_axis
            | {"nticks": 3 if columns > 2 else 4 if columns > 1 or width else 8, "tickangle": 0},
            y_axis,
        )
        for trace in drawn:
            if "name" in trace:
                trace["showlegend"] = trace["name"] not in in_legend
                in_legend.add(trace["name"])
                trace["name"] = names[trace["name"]]
            traces.append(trace | axes)
    title = _what_is_drawn(statistic, count_of_runs(table["runs"]), len(looks))
    return grid.figure(traces, title)


def plot_race(race: Race, width: str | None = None) -> go.Figure:
    """The error on top; below it, what the models are doing."""
    curves, activities = race_tables(race)
    looks = looks_of(race.methods)
    traces, values = _error_traces(curves, looks, "median")
    for method, activity in activities.items():
        for column, panel in (("share_evaluated", "2"), ("rank_agreement", "3")):
            where = {"xaxis": f"x{panel}", "yaxis": f"y{panel}", "showlegend": False}
            traces.append(_line(method, looks[method], activity["nfev"], activity[column], **where))
    x_axis = {
        "range": [0, race.budget],
        "nticks": 3 if width == "column" else 5,
        "tickangle": 0,
        "title": {"text": EVALUATIONS},
    }
    lower = {"domain": [0, 0.25]}
    drawn = _what_is_drawn("median", count_of_runs([race.runs]), len(looks))
    return framed(
        traces,
        f"{as_text(title_of(race.problem))}. {drawn}",
        290 if width else 400,
        sheet_for(width),
        xaxis=x_axis | {"anchor": "y"},
        yaxis=error_axis(values, "error") | {"domain": [0.42, 1]},
        xaxis2=x_axis | {"domain": [0, 0.32 if width == "column" else 0.43], "anchor": "y2"},
        yaxis2=lower
        | {"anchor": "x2", "range": [0, 1.05], "tickformat": ".0%"}
        | {"title": {"text": "offspring<br>evaluated"}},
        xaxis3=x_axis | {"domain": [0.68 if width == "column" else 0.58, 1], "anchor": "y3"},
        yaxis3=lower
        | {"anchor": "x3", "range": [-0.5, 1.05], "zeroline": True, "zerolinecolor": "#999999"}
        | {"title": {"text": "rank agreement<br>(0 = guessing)"}},
    )


def plot_ecdf(
    results: Results, budget: int | None = None, *, width: str | None = None
) -> go.Figure:
    """How many of 56 targets each method has reached, over all problems and runs."""
    table, looks, sheet = ecdf(results, budget), looks_of(results.methods), sheet_for(width)
    runs = count_of_runs(list(map(len, results.rows_of_cells.values())))
    targets = (
        "errors from 1000 down to 10<sup>−8</sup>"
        if results.has_true_errors
        else "that close in on the best value found"
    )
    return framed(
        [_line(m, looks[m], c["nfev"], c["share"]) for m, c in table.groupby("method", sort=False)],
        f"Share reached of 56 targets: {targets} ({len(results.problems)} problems, {runs} each)",
        190 if sheet.is_printed else 320,
        sheet,
        xaxis={"type": "log", "dtick": 1, "title": {"text": EVALUATIONS}},
        yaxis={"tickformat": ".0%", "rangemode": "tozero", "title": {"text": "targets reached"}},
    )
