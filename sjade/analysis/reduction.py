"""Tables from the reduction protocol's results, and the paper's figures to set beside them."""

import numpy as np
import pandas as pd

from sjade._support.checks import one_of

# Aravena-Cifuentes et al. (2025), section 5: the figures that its text states. For Travis it gives
# only rough ones (R² is the middle of 0.79–0.80), and for Camp Murray only narrow ranges.
PAPER = pd.DataFrame(
    [
        ("Travis", "Method 1", 10, 1.95, 9.0, 0.795),
        ("Camp Murray", "not stated", 10, 2.274, 12.250, 0.741),
        ("Hill Weber", "Method 1", 10, 2.492, 13.931, 0.700),
        ("Hill Weber", "Method 1", 25, 2.802, 16.860, 0.647),
        ("Hill Weber", "Method 2", 10, 2.492, 13.924, np.nan),
        ("Hill Weber", "Method 2", 25, 2.662, 15.277, np.nan),
        ("Malmstrom", "not stated", 10, 2.654, 16.427, 0.671),
        ("Malmstrom", "not stated", 25, 3.183, 21.130, 0.574),
        ("MNANG", "not stated", 10, 2.832, 18.406, 0.689),
        ("MNANG", "not stated", 25, 2.940, 19.512, 0.669),
    ],
    columns=["site", "method", "tolerance", "paper MAE", "paper MSE", "paper R²"],
)
PAPER_HEADLINES = pd.DataFrame(
    [("Method 1", 18, 8.3, 0.78), ("Method 2", 20, 17.13, 1.5)],
    columns=["method", "tolerance", "paper removed %", "paper R² lost %"],
)
METRICS = {"mae": "MAE", "mse": "MSE", "r2": "R²"}
FOLD = ["site", "seed", "fold"]


def select(results: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """The rows with the given values, as in `select(results, site="Travis", split="rows")`."""
    for column, value in wanted.items():
        one_of(column, value, results[column].unique().tolist())
        results = results[results[column] == value]
    return results


def at_tolerance(merging: pd.DataFrame, tolerance: float) -> pd.DataFrame:
    """For each fold and method of a `merge_study`, the last scored iteration within tolerance."""
    reached = merging[merging["drift"] <= tolerance]
    return reached.loc[reached.groupby([*FOLD, "method"], sort=False)["iteration"].idxmax()]


def tolerance_table(
    merging: pd.DataFrame, site: str, method: str, tolerances: range | list[int] = range(10, 26)
) -> pd.DataFrame:
    """The paper's table for one site: means and standard deviations over the folds."""
    merging = select(merging, site=site, method=method)
    unreduced = merging[merging["iteration"] == 0]
    table = pd.DataFrame(
        {limit: _summary(at_tolerance(merging, limit), unreduced) for limit in tolerances}
    ).T.rename_axis("tolerance")
    paper = PAPER[(PAPER["site"] == site) & PAPER["method"].isin([method, "not stated"])]
    return table.join(paper.set_index("tolerance").filter(like="paper"))


def unreduced_table(merging: pd.DataFrame) -> pd.DataFrame:
    """Each site's scores before any merge, beside the paper's at its lowest tolerance."""
    unreduced = merging[merging["iteration"] == 0].drop_duplicates(FOLD)
    table = pd.DataFrame({site: _scores(rows) for site, rows in unreduced.groupby("site")}).T
    paper = PAPER.drop_duplicates("site").set_index("site").filter(like="paper")
    return table.join(paper).loc[unreduced["site"].unique()]


def headline_table(merging: pd.DataFrame) -> pd.DataFrame:
    """The paper's two best results on Travis, beside ours at the same tolerances."""
    ours = [
        tolerance_table(merging, "Travis", method, [tolerance]).assign(method=method)
        for method, tolerance in PAPER_HEADLINES[["method", "tolerance"]].to_numpy()
    ]
    table = pd.concat(ours).reset_index()[["method", "tolerance", "removed %", "R² lost %"]]
    return table.merge(PAPER_HEADLINES).set_index(["method", "tolerance"])


def quadratic_fit(scores: pd.DataFrame) -> pd.DataFrame:
    """The paper's smoothing: a parabola of R² against rows, or less if there are too few sizes."""
    sizes = scores.groupby("iteration")["rows"].mean()
    degree = min(2, len(sizes) - 1)
    domain = [0, scores["rows"].max()]  # the default has no width when there is only one size
    parabola = np.polynomial.Polynomial.fit(scores["rows"], scores["r2"], degree, domain)
    rows = np.linspace(scores["rows"].min(), scores["rows"].max(), 50)
    return pd.DataFrame({"rows": rows, "r2": parabola(rows)})


def equal_size_table(comparison: pd.DataFrame) -> pd.DataFrame:
    """One row for each site, method and share of a `compare_reducers` result.

    "R² lost %" compares the mean R² with that of all rows on the same folds, and "± se" is its
    standard error from the paired differences. Folds share rows, so take that as a lower bound.
    """
    if comparison.duplicated([*FOLD, "method", "keep"]).any():
        raise ValueError("The results hold a fold twice. Pick one split: select(..., split='rows')")
    full = comparison[comparison["method"] == "all rows"][[*FOLD, "r2", "fit_seconds"]]
    paired = comparison.merge(full, on=FOLD, suffixes=("", "_full"))
    groups = paired.assign(lost=paired["r2_full"] - paired["r2"]).groupby(
        ["site", "method", "keep"], sort=False
    )
    means = groups.mean(numeric_only=True)
    per_cent = 100 / means["r2_full"].where(means["r2_full"] > 0)  # No skill, so none to lose.
    return pd.DataFrame(
        {
            "rows": means["rows"],
            **{label: means[metric] for metric, label in METRICS.items()},
            "R² sd": groups["r2"].std(),
            "R² lost %": means["lost"] * per_cent,
            "± se": groups["lost"].sem() * per_cent,
            "reduce s": means["reduce_seconds"],
            "fit s": means["fit_seconds"],
            "full fit s": means["fit_seconds_full"],
        }
    ).reset_index()


def loss_table(comparison: pd.DataFrame, keep: float = 0.25) -> pd.DataFrame:
    """R² lost, in per cent, by site and method, with the mean over the sites."""
    table = select(equal_size_table(comparison), keep=keep)
    losses = table.pivot_table("R² lost %", "site", "method", sort=False)
    losses.loc["mean"] = losses.mean()
    return losses


def thinning_table(runs: pd.DataFrame) -> pd.DataFrame:
    """For each way to thin a surrogate: seconds per run, and each problem's median final error."""
    errors = runs.pivot_table("error", "method", "problem", aggfunc="median", sort=False)
    table = errors.add_suffix(" error").rename_axis(columns=None)
    table.insert(0, "seconds per run", runs.groupby("method")["seconds"].mean())
    return table


def _scores(rows: pd.DataFrame) -> dict[str, float]:
    scores: dict[str, float] = {}
    for metric, label in METRICS.items():
        scores |= {label: rows[metric].mean(), f"{label} sd": rows[metric].std()}
    return scores


def _summary(reduced: pd.DataFrame, unreduced: pd.DataFrame) -> dict[str, float]:
    return {
        "removed %": 100 * (1 - reduced["rows"].mean() / unreduced["rows"].mean()),
        "R² lost %": 100 * (1 - reduced["r2"].mean() / unreduced["r2"].mean()),
        **_scores(reduced),
    }
