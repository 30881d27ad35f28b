"""Figures of the photovoltaic study and of what reduction buys."""

from calendar import month_abbr

import pandas as pd
import plotly.graph_objects as go

from sjade.analysis.reduction import at_tolerance, equal_size_table, quadratic_fit, select
from sjade.plots.axes import error_axis
from sjade.plots.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    Grid,
    as_text,
    new_figure,
    translucent,
)

COLOURS = {
    "no model": GREY,
    "all rows": BLACK,
    "prototypes": RED,
    "merge": BLUE,
    "random": ORANGE,
    "stratified": PINK,
    "fewer trees": GREEN,
    "Method 1": BLUE,
    "Method 2": SKY,
}


def plot_monthly_power(monthly: pd.DataFrame) -> go.Figure:
    power = monthly.pivot_table("power", "site", "month")
    heat = go.Heatmap(
        z=power,
        x=[month_abbr[month] for month in power.columns],
        y=[as_text(site) for site in power.index],
        colorscale="Cividis",
        colorbar_title="W",
        texttemplate="%{z:.0f}",
        hoverongaps=False,
    )
    axis = {"showgrid": False}
    title = "Mean power by site and month (blank: under five measurements)"
    return new_figure([heat], title=title, xaxis=axis, yaxis=axis | {"autorange": "reversed"})


def plot_power(days: pd.Series, power: pd.Series, site: str) -> go.Figure:
    """Every measurement. The figure holds the rows, so share a picture of it, not the figure."""
    marker = {"size": 4, "color": translucent(BLUE, 0.4)}
    return new_figure(
        [go.Scatter(x=days, y=power, mode="markers", marker=marker)],
        height=280,
        title=f"{as_text(site)}: {len(power):,} measurements",
        yaxis_title="power (W)",
    )


def plot_merging(merging: pd.DataFrame, site: str, method: str, tolerance: float = 25) -> go.Figure:
    """R² against rows kept, as far as `tolerance` lets each fold go, with the paper's parabola."""
    scores = select(merging, site=site, method=method)
    reached, stops = scores[scores["drift"] <= tolerance], at_tolerance(scores, tolerance)
    fit = quadratic_fit(reached)

    def dots(name: str, rows: pd.DataFrame, colour: str, size: int) -> go.Scatter:
        marker = {"color": colour, "size": size}
        return go.Scatter(x=rows["rows"], y=rows["r2"], name=name, mode="markers", marker=marker)

    traces = [
        dots("needs a higher tolerance", scores.drop(reached.index), translucent(GREY, 0.25), 4),
        dots("one fold at one iteration", reached, translucent(COLOURS[method], 0.5), 5),
        dots("where a fold stops", stops, RED, 7),
        go.Scatter(
            x=fit["rows"], y=fit["r2"], name="quadratic fit", mode="lines", line_color=BLACK
        ),
    ]
    return new_figure(
        traces,
        title=f"{as_text(site)}, {method}, tolerance {tolerance:g} %",
        xaxis_title="training rows kept (the reduction runs from right to left)",
        yaxis_title="R² on the test fold",
    )


def plot_equal_size(comparison: pd.DataFrame) -> go.Figure:
    """R² lost against the share kept, and against the processor time of one fit."""
    table = equal_size_table(comparison)
    means = table.groupby(["method", "keep"], sort=False).mean(numeric_only=True)
    grid, lost = Grid(2, 2, 300, (0.1, 0)), {"title": {"text": "R² lost (%)"}, "zeroline": True}
    by_size = grid.panel(0, "", {"title": {"text": "share kept"}, "tickformat": ".0%"}, lost)
    seconds = {"title": {"text": "processor seconds for one fit"}, "rangemode": "tozero"}
    by_time = grid.panel(1, "", seconds, lost)
    traces = []
    for method in table["method"].unique():
        rows = means.loc[method].sort_index()
        line = {"color": COLOURS[method], "dash": "dash" if method == "fewer trees" else "solid"}
        shared = {"y": rows["R² lost %"], "name": method, "legendgroup": method, "line": line}
        traces += [
            go.Scatter(x=rows.index, **shared, **by_size),
            go.Scatter(x=rows["fit s"], showlegend=False, **shared, **by_time),
        ]
    sites = table["site"].unique()
    where = as_text(sites[0]) if len(sites) == 1 else f"mean of {len(sites)} sites"
    return grid.figure(traces, f"All methods at equal size: {where}")


def plot_archive(runs: pd.DataFrame) -> go.Figure:
    """Each run's final error against its processor time; the large markers are the medians."""
    problems = runs.groupby("problem", sort=False)
    grid, traces = Grid(len(problems), len(problems), 280, (0.08, 0)), []
    for index, (problem, rows) in enumerate(problems):
        errors = error_axis(rows["error"], "" if index else "final error")
        place = grid.panel(index, as_text(problem), {"title": {"text": "seconds per run"}}, errors)
        for method, own in rows.groupby("method", sort=False):
            shared = {"mode": "markers", "name": method, "legendgroup": method, **place}
            small = {"color": translucent(COLOURS[method], 0.45), "size": 6}
            large = {"color": COLOURS[method], "size": 13, "symbol": "diamond"}
            seconds, error = own["seconds"], own["error"]
            traces += [
                go.Scatter(x=seconds, y=error, marker=small, showlegend=False, **shared),
                go.Scatter(
                    x=[seconds.median()],
                    y=[error.median()],
                    marker=large,
                    showlegend=not index,
                    **shared,
                ),
            ]
    return grid.figure(traces, "Thinning a forest's training set inside JADE")
