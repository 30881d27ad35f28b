"""Demšar's (2006) critical-difference diagram."""

import numpy as np
import plotly.graph_objects as go

from sjade.analysis.summaries import Friedman, friedman
from sjade.plots.style import BLACK, as_text, colour_of, framed, sheet_for, wrapped
from sjade.studies.results import Results


def alike_groups(test: Friedman) -> list[tuple[int, int]]:
    """The longest stretches of methods, by place, that the test cannot tell apart."""
    ranks = test.mean_ranks.to_numpy()
    if test.p >= test.alpha:
        return [(0, len(ranks) - 1)]
    lasts = np.searchsorted(ranks, ranks + test.critical_difference, side="right") - 1
    _, firsts = np.unique(lasts, return_index=True)
    return [(int(first), int(lasts[first])) for first in firsts if lasts[first] > first]


def plot_critical_difference(
    results: Results, budget: int | None = None, alpha: float = 0.05, *, width: str | None = None
) -> go.Figure:
    test, sheet = friedman(results, budget, alpha), sheet_for(width)
    room = sheet.characters(sheet.font) // 4  # for a name
    ranks, groups = test.mean_ranks, alike_groups(test)
    count, half = len(ranks), (len(ranks) + 1) // 2
    traces, labels = [], []
    for place, (method, rank) in enumerate(ranks.items()):
        on_left = place < half
        depth = len(groups) / 2 + 1 + (place if on_left else count - 1 - place)
        end = 0.8 if on_left else count + 0.2
        line = {"color": colour_of(method), "width": 1.5}
        traces.append(
            {"x": [rank, rank, end], "y": [0, depth, depth], "mode": "lines", "line": line}
        )
        text, anchor = (
            wrapped(f"{as_text(method)} ({rank:.2f})", room),
            "right" if on_left else "left",
        )
        labels.append({"x": end, "y": depth, "text": text, "xanchor": anchor, "showarrow": False})
    for level, (first, last) in enumerate(groups, start=1):
        x, line = [ranks.iloc[first] - 0.04, ranks.iloc[last] + 0.04], {"color": BLACK, "width": 4}
        traces.append({"x": x, "y": [level / 2] * 2, "mode": "lines", "line": line})
    depth = len(groups) / 2 + half + 0.6
    lines = [str(label["text"]).split("<br>") for label in labels]
    margin = 8 + 0.55 * sheet.font * max(len(line) for label in lines for line in label)
    title = (
        f"Mean rank by median error over {test.problems} problems ({test.protocol}). Friedman's "
        f"test: p = {test.p:.2g}. A thick bar joins methods that do not differ significantly "
        f"(Nemenyi, α = {alpha:g}, critical difference {test.critical_difference:.2f})."
    )
    return framed(
        traces,
        title,
        (0.7 + 1.3 * max(map(len, lines))) * sheet.font * depth,
        sheet,
        above=int(3.6 * sheet.font),
        hovermode=False,
        annotations=labels,
        margin={"l": margin, "r": margin, "b": 10},
        xaxis={
            "side": "top",
            "range": [0.8, count + 0.2],
            "dtick": 1 + count // 13,
            "tick0": 1,
            "showgrid": False,
            "title": {"text": "mean rank (1 is best)"},
        },
        yaxis={"visible": False, "range": [depth, 0]},
    )
