"""Box plots of the runs' errors, as in Figures 2 and 3 of the paper."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sjade.analysis.curves import FIVE_NUMBERS, quartiles
from sjade.analysis.labels import (
    count_of_evaluations,
    count_of_runs,
    models_and_sizes,
    title_of,
    with_run_counts,
)
from sjade.plots.axes import drawable, error_axis, is_logarithmic
from sjade.plots.style import Grid, as_text, looks_of, sheet_for, translucent
from sjade.studies.results import Results

REACH = 30  # the axis goes at most this factor beyond the boxes, however far a whisker does
GAP_BETWEEN_MODELS = 0.7
MOST_LABELS = 16  # sizes that fit side by side under a narrow panel


def plot_boxes(
    results: Results, problems: Any = None, *, budget: int | None = None, width: str | None = None
) -> go.Figure:
    """One panel for each problem. A model's archive sizes stand side by side, small to large.

    A box spans the quartiles and its whiskers the best and the worst run. A triangle marks a
    whisker that leaves the panel. `width` is "column" or "page", for print.
    """
    table, sheet = quartiles(results, problems, budget), sheet_for(width)
    is_crowded = len(results.methods) > MOST_LABELS and (
        width == "column" or len(table) > len(results.methods)
    )
    models, places, x_axis = _arrange(results, label_every=2 if is_crowded else 1)
    table = table.assign(model=table["method"].map(models), x=table["method"].map(places))
    panels, has_sizes = table.groupby(["problem", "dim"], sort=False), "tickangle" in x_axis
    most = 1 if width == "column" else 2 if len(places) > 7 or len(panels) == 4 else 3
    columns, is_alone = min(len(panels), most), len(panels) == 1
    heights = (190, 72) if sheet.is_printed else (330, 140)
    label = 2 if has_sizes else 1 + 0.36 * max(map(len, x_axis["ticktext"]))
    grid = Grid(
        len(panels), columns, heights[not is_alone], (0.11, (1.3 * label + 2.5) * sheet.font), sheet
    )
    if not is_alone:
        x_axis |= {"tickfont": {"size": 10.7}, "tickangle": 0 if has_sizes else -45}
    names, looks = (
        with_run_counts(table.set_index("model")["runs"]),
        looks_of(dict.fromkeys(models.values())),
    )
    sizes = sorted({size for _, size in models_and_sizes(results).values() if size})
    listed = f": {', '.join(map(str, sizes))}" * (is_crowded and len(sizes) <= 8)
    traces, in_legend = [], set()
    for index, ((problem, dim), rows) in enumerate(panels):
        errors = rows[FIVE_NUMBERS].to_numpy()
        log = is_logarithmic(errors)
        shown = _within_reach(errors) if log else errors
        is_lowest = index >= len(panels) - columns
        x_title = (
            {"title": {"text": f"archive size (× µ){listed}"}} if has_sizes and is_lowest else {}
        )
        y_axis = error_axis(shown, "error" if index % columns == 0 else "", 6 if is_alone else 4)
        title = title_of(results, problem, dim if table["dim"].nunique() > 1 else None)
        axes = grid.panel(index, as_text(title), x_axis | x_title, y_axis)
        heights_drawn, x = drawable(errors, log), rows["x"].to_numpy()
        for model, at in rows.groupby("model", sort=False).indices.items():
            legend = {"name": as_text(names[model]), "showlegend": model not in in_legend}
            traces.append(
                _boxes(model, looks[model].colour, x[at], heights_drawn[at]) | axes | legend
            )
            in_legend.add(model)
        if (beyond := np.argwhere((shown != errors)[:, ::4])).size:
            ends = drawable(shown, log)[:, ::4][tuple(beyond.T)]
            traces.append(_arrows(x[beyond[:, 0]], ends, beyond[:, 1]) | axes)
    dims = f", D = {table['dim'].iloc[0]}" if table["dim"].nunique() == 1 else ""
    protocol = f"{count_of_runs(table['runs'])}, {count_of_evaluations(table['budget'])}{dims}"
    return grid.figure(traces, f"Error of the best, middle half and worst of {protocol}")


def _within_reach(errors: Any) -> Any:
    """One solved run would else stretch the axis to the floor, and flatten every box."""
    low, high = errors[:, 1].min() / REACH, errors[:, 3].max() * REACH or np.inf
    inside = errors[(errors >= low) & (errors <= high)]
    return np.clip(
        errors,
        inside.min() / (1.5 if errors.min() < low else 1),
        inside.max() * (1.5 if errors.max() > high else 1),
    )


def _arrange(
    results: Results, label_every: int
) -> tuple[dict[str, str], dict[str, float], dict[str, Any]]:
    """Each method's model and its place on the axis, and the axis."""
    table = pd.DataFrame(models_and_sizes(results), index=["model", "size"]).T
    has_sizes = table["model"].duplicated().any()
    if not has_sizes:  # then a method keeps its full name
        table["model"] = table.index
    places, ticks, place = {}, {}, 0.0
    for model, variants in table.groupby("model", sort=False):
        start = place
        for count, (method, size) in enumerate(variants["size"].sort_values().items()):
            places[method], label = (
                place,
                "" if pd.isna(size) or count % label_every else f"{size:g}",
            )
            ticks[place] = label if has_sizes else as_text(model)
            place += 1
        if has_sizes:  # the model's name goes on a second line, below the middle of its sizes
            middle = (start + place - 1) / 2
            ticks[middle] = (
                (ticks.get(middle) or " ") + "<br>" + as_text(model.removeprefix("jade-"))
            )
            place += GAP_BETWEEN_MODELS
    axis = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "showgrid": False}
    axis |= {"range": [-0.7, max(places.values()) + 0.7]}
    return (
        table["model"].to_dict(),
        places,
        axis | ({"tickangle": 0, "ticks": ""} if has_sizes else {}),
    )


def _boxes(model: str, colour: str, x: Any, heights: Any) -> dict[str, Any]:
    """Five numbers for each box, so that the figure does not grow with the runs."""
    # An infinite error is not drawn, so a box then ends at its last finite number.
    heights = np.where(np.isnan(heights), np.fmax.accumulate(heights, axis=1), heights)
    names = ["lowerfence", "q1", "median", "q3", "upperfence"]
    return dict(zip(names, heights.T, strict=True)) | {
        "type": "box",
        "x": x,
        "width": 0.7,
        "legendgroup": as_text(model),
        "line": {"color": colour, "width": 1.1},
        "fillcolor": translucent(colour, 0.3),
    }


def _arrows(x: Any, y: Any, points_up: Any) -> dict[str, Any]:
    marker = {
        "symbol": np.where(points_up, "triangle-up", "triangle-down"),
        "size": 6,
        "color": "#222",
    }
    hover = {"hoverinfo": "text", "hovertext": "the whisker goes on beyond the panel"}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": marker,
        "showlegend": False,
    } | hover
