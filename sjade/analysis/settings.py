"""How a method's settings matter: to one function, to a kind of function, or to all.

Errors of different functions cannot be averaged, so each run gets a *score*: the share of all the
swept runs on its function that ended better. 0 is the best and 1 the worst, and 0.5 is average.
"""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from sjade._support.arrays import Floats, Indices
from sjade.analysis.comparison import failures_left_out
from sjade.analysis.labels import count_of_evaluations, count_of_runs
from sjade.analysis.significance import holm, signed_rank
from sjade.analysis.table import Table
from sjade.analysis.ties import Precision, wording_of_ties
from sjade.studies.results import Results

RESAMPLES = 200
MOST_LEVELS = 12  # a setting with more values than this is cut into bins
BINS_ALONE, BINS_IN_PAIRS = 6, 3


class Scores(NamedTuple):
    by_run: Floats  # methods × runs, as means over the problems
    settings: pd.DataFrame  # of those methods; only the settings that vary
    protocol: str

    @property
    def is_grid(self) -> bool:
        """Has every combination of the values been run?"""
        return len(self.settings.drop_duplicates()) == self.settings.nunique(dropna=False).prod()

    def resampled(self) -> tuple[Floats, Floats]:
        """Each method's mean score and its weight: first as they are, then for each resample.
        The runs are drawn again, and so are the points of a design, which are a sample too."""
        rng, (methods, runs) = np.random.default_rng(0), self.by_run.shape
        of_runs, of_methods = (rng.dirichlet(np.ones(n), RESAMPLES + 1) for n in (runs, methods))
        of_runs[0], of_methods[: None if self.is_grid else 1] = 1 / runs, 1 / methods
        return of_runs @ self.by_run.T, of_methods

    def margin(self, estimates: Floats) -> Floats:
        """Half of a 95% interval. It is widened, because few runs understate their spread."""
        runs = self.by_run.shape[1]
        if runs < 2:
            return np.full(estimates.shape[1:], np.nan)
        widening = stats.t.ppf(0.975, runs - 1) * np.sqrt((runs + 1) / (runs - 1))
        return widening * estimates[1:].std(axis=0)


def swept_settings(results: Results) -> pd.DataFrame:
    """The largest family of methods with one preset, or all that are as large, and what varies."""
    table = (
        results.settings.dropna(subset="preset") if "preset" in results.settings else pd.DataFrame()
    )
    if table.empty:
        return table
    sizes = table.groupby("preset")["preset"].transform("size")
    table = table[sizes == sizes.max()]
    varied = table.loc[:, table.nunique(dropna=False) > 1]
    if "preset" in varied:  # what follows from the preset is no setting of its own
        varied = varied.loc[
            :,
            (varied.groupby("preset").nunique() > 1).any().reindex(varied.columns, fill_value=True),
        ]
    return varied


def problems_among(results: Results, over: Any) -> list[str]:
    """`over` is None for all, a kind such as "multimodal", or problems."""
    kinds = results.about_problems["kind"]
    if isinstance(over, str) and over not in kinds.index and (kinds == over).any():
        return kinds.index[kinds == over].tolist()
    return results.problems if over is None else results.require("problem", over)


def scores_of(
    results: Results, over: Any = None, budget: int | None = None, methods: Any = None
) -> Scores:
    settings = swept_settings(results) if methods is None else pd.DataFrame(index=methods)
    if len(settings) < 2:
        raise ValueError("No setting varies in these results: study a sweep or a design")
    runs, wanted = results.at(budget), problems_among(results, over)
    numbers, precision = runs["run"].to_numpy(), Precision.of(runs)
    errors, method = (
        runs["error"].to_numpy(),
        settings.index.get_indexer(results.methods)[results.method_numbers],
    )
    totals, counts = np.zeros((2, len(settings), numbers.max() + 1))
    used = [
        rows[method[rows] >= 0]
        for (name, _), rows in results.rows_of_problems.items()
        if name in wanted
    ]
    used = [rows for rows in used if np.unique(method[rows]).size == len(settings)]
    for rows in used:
        ranks = stats.rankdata(precision.coarsest(rows).levels(errors[rows]))
        np.add.at(totals, (method[rows], numbers[rows]), (ranks - 1) / (len(rows) - 1))
        np.add.at(counts, (method[rows], numbers[rows]), 1)
    if not used:
        raise ValueError("No problem has runs of every setting yet")
    # Only runs that every setting has made on the same problems, or some would meet easier ones.
    whole = (counts == counts.max()).all(axis=0)
    if not whole.any():
        raise ValueError("No run has been made with every setting on every problem yet")
    where = (
        wanted[0]
        if len(used) == 1
        else f"{len(used)} {f'{over} ' * isinstance(over, str)}functions"
    )
    budgets = runs["budget"].to_numpy()[[rows[0] for rows in used]]
    counted = f"{len(settings)} settings, {count_of_runs([whole.sum()])}"
    protocol = f"{where}, {counted}, {count_of_evaluations(budgets)}"
    return Scores((totals / counts.clip(1))[:, whole], settings, protocol)


def _levels(scores: Scores, setting: str, bins: int) -> pd.Series:
    """Each method's value of the setting, or the middle of its bin."""
    if setting not in scores.settings:
        raise ValueError(f"{setting!r} does not vary here; {list(scores.settings)} do")
    values = scores.settings[setting]
    if not pd.api.types.is_numeric_dtype(values) or values.isna().any():
        return (
            values.astype(object)
            .fillna("default")
            .map(lambda v: f"{v:g}" if isinstance(v, float) else str(v))
        )
    if values.nunique() <= (MOST_LEVELS if scores.is_grid else bins):
        return values
    middles = values.groupby(pd.qcut(values, bins, labels=False, duplicates="drop")).transform(
        "median"
    )
    return middles.map(lambda middle: float(f"{middle:.3g}"))


def _groups(scores: Scores, settings: Any, bins: int) -> tuple[Indices, pd.DataFrame]:
    levels = pd.concat([_levels(scores, setting, bins) for setting in settings], axis=1)
    groups = levels.groupby(list(settings))
    return groups.ngroup().to_numpy(), groups.size().rename("methods").reset_index()


def _means(groups: Indices, means: Floats, weights: Floats) -> tuple[Floats, Floats]:
    members = np.eye(groups.max() + 1)[groups]
    return (means * weights) @ members / (weights @ members), weights @ members


def response(
    results: Results, *settings: str, over: Any = None, budget: int | None = None
) -> Table:
    """The mean score at each value of one setting, or each pair of values of two, with a 95%
    margin. Any other setting is averaged over."""
    scores = scores_of(results, over, budget)
    if not 1 <= len(set(settings)) == len(settings) <= 2:
        raise ValueError(f"Name one setting, or two different ones, of {list(scores.settings)}")
    groups, table = _groups(
        scores, settings, BINS_ALONE if len(settings) == 1 else BINS_IN_PAIRS + 1
    )
    means, _ = _means(groups, *scores.resampled())
    table = table.assign(score=means[0], margin=scores.margin(means))
    return Table.of(table, scores.protocol)


def importance(results: Results, over: Any = None, budget: int | None = None) -> Table:
    """The share of the variance in the settings' mean scores that each explains alone, and that
    each pair explains beyond that (functional ANOVA), with a 95% margin."""
    scores = scores_of(results, over, budget)
    means, weights = scores.resampled()
    means = means - (means * weights).sum(axis=1, keepdims=True)
    variance, count = (means**2 * weights).sum(axis=1).clip(1e-300), len(scores.settings)

    def explained(settings: Any, bins: int) -> Floats:
        of_groups, shares = _means(_groups(scores, settings, bins)[0], means, weights)
        share = (of_groups**2 * shares).sum(axis=1) / variance
        # The bins of a design explain something by chance alone, as in the adjusted R².
        chance = 1 if scores.is_grid else (count - 1) / max(1, count - shares.shape[1])
        return 1 - (1 - share) * chance

    shares = {name: explained([name], BINS_ALONE) for name in scores.settings}
    for pair in combinations(scores.settings, 2):
        alone = sum(explained([name], BINS_IN_PAIRS) for name in pair)
        shares[" × ".join(pair)] = explained(pair, BINS_IN_PAIRS) - alone
    estimates = np.column_stack(list(shares.values()))
    table = pd.DataFrame(
        {"share": estimates[0].clip(0, 1), "margin": scores.margin(estimates)}, list(shares)
    )
    table["is_interaction"] = np.arange(len(table)) >= scores.settings.shape[1]
    table = table.sort_values(["is_interaction", "share"], ascending=[True, False])
    return Table.of(table.rename_axis("setting"), scores.protocol)


def finalists(
    results: Results, count: int = 3, over: Any = None, budget: int | None = None
) -> list[str]:
    """The methods with the best scores, best first. The first has had the most luck too."""
    scores = scores_of(results, over, budget)
    return scores.settings.index[
        np.argsort(scores.by_run.mean(axis=1), kind="stable")[:count]
    ].tolist()


def confirmation_table(
    results: Results,
    fresh: Results,
    over: Any = None,
    budget: int | None = None,
    alpha: float = 0.05,
) -> Table:
    """Does the best setting of `results` beat the other methods of `fresh`, on other seeds?"""
    if set(results.runs["seed"]) & set(fresh.runs["seed"]):
        raise ValueError("The fresh runs share seeds with the first: give their study another seed")
    (leader,) = fresh.require("method", finalists(results, 1, over, budget))
    methods = [leader, *(method for method in fresh.methods if method != leader)]
    scores = scores_of(fresh, over, budget, methods)
    ours, theirs = np.broadcast_arrays(scores.by_run[:1], scores.by_run[1:])
    verdicts = signed_rank(ours, theirs)
    p = holm(verdicts.p)
    table = pd.DataFrame(
        {"fresh score": scores.by_run.mean(axis=1), "p": np.append(np.nan, p)}, methods
    )
    rivals = [
        m
        for m, won in zip(methods[1:], (p < alpha) & (verdicts.effect > 0), strict=True)
        if not won
    ]
    verdict = (
        f"{leader} led the study, but is not shown to be better than {' or '.join(rivals)}."
        if rivals
        else f"{leader} is the best of these."
    )
    caption = (
        f"{verdict} Fresh seeds: {scores.protocol}. Scores, of which lower is better, are tested "
        f"in pairs by seed (signed-rank, Holm's correction, α = {alpha:g}); "
        f"{wording_of_ties(fresh.runs)}."
    )
    caption += " Too few runs for significance." * bool(verdicts.smallest_p * len(p) >= alpha)
    return Table.of(table.round(3).rename_axis("method"), caption + failures_left_out(fresh))
