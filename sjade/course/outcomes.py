"""The outcome of one of the course's experiments: each variant against plain JADE."""

import pandas as pd
from scipy.stats import gmean

from sjade._support.checks import one_of
from sjade._support.paths import DATA
from sjade.analysis.comparison import compare, totals
from sjade.analysis.curves import savings
from sjade.course.experiments import EXPERIMENTS
from sjade.studies.loading import load_results
from sjade.studies.results import Results


def results_of(experiment: str) -> Results:
    """The shipped runs of plain JADE and the experiment's variants."""
    one_of("experiment", experiment, EXPERIMENTS)
    chosen = EXPERIMENTS[experiment]
    results = load_results(chosen.study, added=False)
    if chosen.borrows_from:
        lacking = [method for method in chosen.methods if method not in results.methods]
        runs = results.runs["run"].nunique()
        results += load_results(chosen.borrows_from, added=False).select(lacking, runs=runs)
    return results.select(list(chosen.methods))


def outcomes(results: Results, budget: int | None = None) -> pd.DataFrame:
    """One row for each variant and problem: the columns of `compare`, and the saving."""
    comparison = compare(results, "jade", budget=budget)
    ratios = {m: savings(results, m, "jade", budget) for m in comparison["method"].unique()}
    which = ["method", "problem", "dim"]
    return comparison.join(pd.concat(ratios, names=which).rename("saving"), on=which)


def scores(outcomes: pd.DataFrame, results: Results) -> pd.DataFrame:
    """One row for each variant. The last three columns are means over whole runs."""
    by_method = outcomes.groupby("method", sort=False)
    runs = results.runs.groupby("method")[["share_evaluated", "rank_agreement", "seconds"]].mean()
    return pd.DataFrame(
        {
            "saving": by_method["saving"].agg(gmean),
            "wins/draws/losses": by_method["sign"].agg(totals),
        }
    ).join(runs)


def real_jobs(kind: str) -> pd.DataFrame:
    """Medians of the shipped runs on "constrained", "noisy" or "mixed" problems."""
    runs = pd.read_csv(DATA / "real-jobs.csv")
    one_of("kind", kind, runs["kind"].unique())
    return runs[runs["kind"] == kind].pivot_table("result", "problem", "method", "median")
