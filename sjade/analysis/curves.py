"""Best so far against true evaluations, summed up over runs."""

from typing import Any

import numpy as np
import pandas as pd

from sjade._support.arrays import Floats, Indices
from sjade.analysis.ties import Precision
from sjade.studies.results import Results

TARGETS = np.logspace(-8, 3, 56)
SHARES_OF_GAP = np.logspace(-4, 0, TARGETS.size)
LARGEST_RATIO = 10.0
SOLVED_SHARE = 1e-4
FIVE_NUMBERS = ["best", "q25", "median", "q75", "worst"]


def _quantiles(errors: Floats, shares: Any) -> Floats:
    """Over the runs, which are the rows. NumPy's is slow, and NaN beside an infinite error."""
    errors, places = np.sort(errors, axis=0), np.multiply(shares, len(errors) - 1)
    below, above = errors[np.floor(places).astype(int)], errors[np.ceil(places).astype(int)]
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, below + ((above - below).T * (places % 1)).T)


def summary(nfev: Indices, errors: Floats) -> pd.DataFrame:
    """`errors` has one row for each run, and a column for each of `nfev`."""
    low, median, high = _quantiles(errors, [0.25, 0.5, 0.75])
    columns = {"q25": low, "median": median, "q75": high, "mean": errors.mean(axis=0)}
    return pd.DataFrame({"nfev": nfev, **columns, "runs": len(errors)})


def _recorded(results: Results, rows: Indices, budget: int | None) -> tuple[Indices, Floats]:
    """The checkpoints within the budget that all these runs have, and their errors there."""
    errors = results.errors[rows]
    usable = ~np.isnan(errors).any(axis=0) & (results.checkpoints <= (budget or np.inf))
    return results.checkpoints[usable], errors[:, usable]


def _cells(results: Results, problems: Any) -> list[tuple[Any, Indices]]:
    wanted = results.problems if problems is None else results.require("problem", problems)
    places = {problem: place for place, problem in enumerate(wanted)}
    cells = [cell for cell in results.rows_of_cells.items() if cell[0][0] in places]
    return sorted(cells, key=lambda cell: places[cell[0][0]])


def convergence(results: Results, problems: Any = None, budget: int | None = None) -> pd.DataFrame:
    """Quartiles and mean of the error at each checkpoint, for each method and problem."""
    frames = {
        key: summary(*_recorded(results, rows, budget)) for key, rows in _cells(results, problems)
    }
    return pd.concat(frames, names=["problem", "dim", "method"]).droplevel(-1).reset_index()


def quartiles(results: Results, problems: Any = None, budget: int | None = None) -> pd.DataFrame:
    """The five numbers of a box plot, for each method and problem."""
    runs = results.at(budget)
    errors, budgets = runs["error"].to_numpy(), runs["budget"].to_numpy()
    rows = [
        (*key, len(at), budgets[at[0]], *_quantiles(errors[at], np.linspace(0, 1, 5)))
        for key, at in _cells(results, problems)
    ]
    return pd.DataFrame(rows, columns=["problem", "dim", "method", "runs", "budget", *FIVE_NUMBERS])


def ecdf(results: Results, budget: int | None = None, targets: Any = None) -> pd.DataFrame:
    """The share of targets reached, by evaluations. Every problem counts alike.

    The default targets are 56 errors from 1000 down to 1e-8. With no known optimum they close in on
    the best value of any run, from the median first value to a ten-thousandth of that gap.
    """
    totals = np.zeros((len(results.methods), results.checkpoints.size))
    shared = 0
    for problem, rows in results.rows_of_problems.items():
        cells = [results.rows_of_cells.get((*problem, method)) for method in results.methods]
        if any(cell is None for cell in cells):
            continue
        shared += 1
        own = (
            _default_targets(results, rows) if targets is None else np.sort(np.atleast_1d(targets))
        )
        for total, errors in zip(totals, map(results.errors.__getitem__, cells), strict=True):
            is_recorded = ~np.isnan(errors).any(axis=0)
            total += np.where(
                is_recorded, 1 - np.searchsorted(own, errors).mean(axis=0) / own.size, np.nan
            )
    if not shared:
        raise ValueError("No problem has runs of every method; select fewer methods")
    methods, nfev = np.meshgrid(results.methods, results.checkpoints, indexing="ij")
    table = pd.DataFrame(
        {"method": methods.ravel(), "nfev": nfev.ravel(), "share": totals.ravel() / shared}
    )
    return table[table["nfev"] <= (budget or np.inf)].dropna().reset_index(drop=True)


def _default_targets(results: Results, rows: Indices) -> Floats:
    if results.runs["optimum"].iloc[rows].notna().all():
        return TARGETS
    values = pd.DataFrame(results.errors[rows]).replace(np.inf, np.nan)
    best, first = values.min(axis=None), values.bfill(axis=1)[0].median()
    return best + (first - best) * SHARES_OF_GAP


def savings(results: Results, method: str, peer: str, budget: int | None = None) -> pd.Series:
    """For each problem, the evaluations that `peer` needs over those that `method` needs.

    The target is the worse of the two final medians, and ratios are clipped to [0.1, 10].
    Their geometric mean is what the docs call the saving. If the optimum is unknown and "random" is
    among the methods, a problem counts as solved within a ten-thousandth of the gap between random
    search's median and the best one.
    """
    pair, precision, ratios = (
        results.require("method", [method, peer]),
        Precision.of(results.runs),
        {},
    )
    for problem in results.rows_of_problems:
        ours, theirs = (results.rows_of_cells.get((*problem, name)) for name in (pair[0], pair[-1]))
        if ours is None or theirs is None:
            continue
        nfev, errors = _recorded(results, both := np.concatenate([ours, theirs]), budget)
        if not nfev.size:
            raise ValueError(
                f"{method} and {peer} share no checkpoint on {problem[0]} within the budget"
            )
        tie = precision.coarsest(both)
        medians = tie.rounded(
            np.array([_quantiles(part, 0.5) for part in np.split(errors, [len(ours)])])
        )
        target: Any = max(medians[:, -1].max(), _counts_as_solved(results, problem, nfev[-1]))
        needed = nfev[((medians <= target) | tie.agree(medians, target)).argmax(axis=1)]
        ratios[problem] = needed[1] / needed[0]
    return pd.Series(ratios, name="ratio").clip(1 / LARGEST_RATIO, LARGEST_RATIO)


def _counts_as_solved(results: Results, problem: tuple[str, int], budget: int) -> float:
    cells = {name: results.rows_of_cells.get((*problem, name)) for name in results.methods}
    by_chance = cells.get("random")
    if by_chance is None or results.runs["optimum"].iloc[by_chance].notna().any():
        return -np.inf
    finals = {
        name: _quantiles(_recorded(results, rows, budget)[1], 0.5)[-1]
        for name, rows in cells.items()
        if rows is not None
    }
    best = min(finals.values())
    return best + SOLVED_SHARE * (finals["random"] - best) if finals["random"] < np.inf else best
