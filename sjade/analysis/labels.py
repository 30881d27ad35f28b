"""Wording that tables and figures share."""

from collections import Counter
from typing import Any

import pandas as pd

from sjade.problems import Problem
from sjade.studies.results import Results


def count_of_runs(counts: Any) -> str:
    fewest, most = int(min(counts)), int(max(counts))
    return f"{fewest} to {most} runs" if fewest < most else f"{most} run{'s' * (most != 1)}"


def with_run_counts(counts: pd.Series) -> dict[str, str]:
    """A legend's names, which index `counts`, with their numbers of runs if those differ."""
    wording = counts.groupby(level=0).agg(count_of_runs)
    return {name: name + f" ({runs})" * (wording.nunique() > 1) for name, runs in wording.items()}


def count_of_evaluations(budgets: Any) -> str:
    fewest, most = min(budgets), max(budgets)
    if most == 0:
        return "an unstated number of evaluations"
    return (f"{fewest:,} to " if fewest < most else "") + f"{most:,} evaluations"


def title_of(source: Results | Problem, problem: str = "", dim: int | None = None) -> str:
    """Of a problem, with its dimension; or of the problem of that name in some results."""
    if isinstance(source, Problem):
        problem, title, dim = source.name, source.title if source.suite else "", source.dim
    else:
        title = source.about_problems.loc[problem, "title"]
    return f"{problem} {title}".strip() + (f", D = {dim}" if dim else "")


def problem_labels(frame: pd.DataFrame) -> pd.Series:
    """The name alone, unless the frame holds several dimensions."""
    if frame["dim"].nunique() == 1:
        return frame["problem"]
    return frame["problem"] + " (D = " + frame["dim"].astype(str) + ")"


def models_and_sizes(results: Results) -> dict[str, tuple[str, int | None]]:
    """From each method's settings: what it is but for its archive, and that archive's size."""
    found = {}
    for method, settings in results.described_methods.items():
        others = (f"{n}={settings.get(n)}" for n in settings.get("changed", ()) if n != "archive")
        has_archive = "archive" in settings
        found[method] = (
            (" ".join([settings["preset"], *others]), settings["archive"])
            if has_archive
            else (method, None)
        )
    # Two editions of one model, or two models of one class, look alike but are not.
    counts = Counter(found.values())
    return {
        method: pair if counts[pair] == 1 else (method, pair[1]) for method, pair in found.items()
    }
