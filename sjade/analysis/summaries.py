"""Summaries over runs and over problems: CEC's table, the journals' table and Friedman's test."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from sjade._support.checks import real_number
from sjade.analysis.comparison import TOTALS, Test, compare, failures_left_out, too_few_runs, totals
from sjade.analysis.labels import count_of_evaluations, count_of_runs, problem_labels
from sjade.analysis.table import DRAW, Table
from sjade.analysis.ties import Precision, wording_of_ties
from sjade.studies.results import Results


def protocol_at(runs: pd.DataFrame) -> str:
    """Of a frame from `Results.at`."""
    counts = runs.groupby(["method", "problem", "dim"]).size()
    return f"{count_of_runs(counts)}, {count_of_evaluations(runs['budget'].unique())}"


def cec_table(results: Results, budget: int | None = None) -> Table:
    """The five statistics of the error that the CEC competitions ask for."""
    runs = results.at(budget)
    labels = problem_labels(runs)
    errors = runs.assign(problem=labels).groupby(["problem", "method"], sort=False)["error"]
    table = errors.agg(best="min", worst="max", median="median", mean="mean", std="std")
    table = table.loc[labels.unique()]
    caption = f"Errors; {protocol_at(runs)}. An error of 1e-8 or less counts as 0."
    return Table.of(table, caption + failures_left_out(results))


def _by_cell(results: Results, runs: pd.DataFrame, statistic: str) -> pd.DataFrame:
    """Problems down and methods across, both in the order of the results."""
    table = runs.groupby(["problem", "dim", "method"])["error"].agg(statistic).unstack()
    return table.loc[list(results.rows_of_problems), results.methods]


def _ranks(results: Results, runs: pd.DataFrame, statistic: str) -> pd.DataFrame:
    table, precision = _by_cell(results, runs, statistic), Precision.of(runs)
    each = zip(table.to_numpy(), results.rows_of_problems.values(), strict=True)
    levels = [precision.coarsest(rows).levels(errors) for errors, rows in each]
    return pd.DataFrame(levels, table.index, table.columns).where(table.notna()).rank(axis=1)


def journal_table(results: Results, baseline: str = "jade", **options: Any) -> Table:
    """The table that journals expect: "mean (std)" of the error with a sign against the baseline,
    the best mean in bold, and totals and mean ranks below. It takes the options of `compare`."""
    comparison, test = compare(results, baseline, **options), Test(**options)
    runs = results.at(test.budget)
    means, spreads, ranks = (
        _by_cell(results, runs, "mean"),
        _by_cell(results, runs, "std"),
        _ranks(results, runs, "mean"),
    )
    signs = comparison.pivot(index=["problem", "dim"], columns="method", values="sign")
    marks = (" " + signs.replace({DRAW: "≈", "-": "−"})).reindex_like(means)
    marks = marks.astype(object).fillna("")
    brackets = spreads.map(lambda spread: "" if pd.isna(spread) else f" ({spread:.2e})")
    numbers = means.map("{:.2e}".format, "ignore") + brackets
    cells = (numbers + marks).fillna("").set_axis(problem_labels(means.index.to_frame()))
    cells.loc[TOTALS] = signs.apply(totals).reindex(cells.columns, fill_value="")
    cells.loc["mean rank"] = ranks.dropna().mean().map("{:.2f}".format, "ignore").fillna("")
    caption = (
        f"Mean (standard deviation) of the error; {protocol_at(runs)}. The best mean is bold, and "
        f"ranks are by the mean. Against {baseline}: + better, − worse, ≈ no significant "
        f"difference. {test.wording(results)}.{too_few_runs(comparison)}"
    ) + failures_left_out(results)
    table = Table.of(cells.rename_axis(index="problem", columns=None), caption)
    table.bold = list(zip(*np.nonzero(ranks.eq(ranks.min(axis=1), axis=0)), strict=True))
    return table


class Friedman(NamedTuple):
    mean_ranks: pd.Series  # best first
    p: float
    critical_difference: float  # Nemenyi's: mean ranks further apart differ significantly
    alpha: float
    problems: int
    protocol: str


def friedman(results: Results, budget: int | None = None, alpha: float = 0.05) -> Friedman:
    """Rank the methods by median error on each problem that all of them have run."""
    real_number("alpha", alpha, 1e-6, 0.5)
    runs = results.at(budget)
    ranks = _ranks(results, runs, "median").dropna()
    problems, methods = ranks.shape
    if problems < 2 or methods < 3:
        raise ValueError(
            f"Friedman's test needs 3 methods that share 2 problems; got {methods} and {problems}"
        )
    all_tied = (ranks.nunique(axis=1) == 1).all()
    p = 1.0 if all_tied else stats.friedmanchisquare(*ranks.to_numpy().T).pvalue
    spread = np.sqrt(methods * (methods + 1) / (12 * problems))
    difference = stats.studentized_range.ppf(1 - alpha, methods, np.inf) * spread
    protocol = f"{protocol_at(runs)}; {wording_of_ties(runs)}.{failures_left_out(results)}".rstrip(
        "."
    )
    mean_ranks = ranks.mean().sort_values(kind="stable")
    return Friedman(mean_ranks, float(p), float(difference), alpha, problems, protocol)
