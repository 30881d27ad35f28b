"""Methods against a baseline or each other, problem by problem."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

from sjade._support.checks import one_of, real_number
from sjade.analysis.curves import savings
from sjade.analysis.labels import (
    count_of_evaluations,
    count_of_runs,
    models_and_sizes,
    problem_labels,
)
from sjade.analysis.significance import holm, rank_sum, signed_rank
from sjade.analysis.table import BETTER, DRAW, WORSE, Table
from sjade.analysis.ties import Precision, wording_of_ties
from sjade.studies.results import NO_SUITE_HINT, Results

TESTS = {"rank-sum": rank_sum, "signed-rank": signed_rank}
TOTALS = "wins/draws/losses"


@dataclass(frozen=True, kw_only=True)
class Test:
    """The options that every comparison takes."""

    __test__ = False  # whatever its name suggests to pytest

    budget: int | None = None
    test: str = "rank-sum"
    alpha: float = 0.05
    correction: str | None = None

    def __post_init__(self) -> None:
        one_of("test", self.test, TESTS)
        one_of("correction", self.correction, [None, "holm"])
        real_number("alpha", self.alpha, 1e-12, 0.5)

    def wording(self, results: Results) -> str:
        pairs = "paired by seed, equal pairs dropped; " * (self.test == "signed-rank")
        correction = "Holm's correction over the problems" if self.correction else "no correction"
        ties = wording_of_ties(results.runs)
        level = f"two-sided, α = {self.alpha:g}, {correction}"
        return f"Wilcoxon {self.test} test ({pairs}{ties}), {level}"


def compare(results: Results, baseline: str = "jade", **options: Any) -> pd.DataFrame:
    """One row for each method and problem, with its p-value, effect size and sign.

    budget: compare after this many evaluations; by default, as many as all runs had.
    test: "rank-sum", or "signed-rank" for runs paired by seed.
    alpha, correction: the level, and None or "holm" (within each method, over the problems).
    """
    results.require("method", baseline)
    pairs = [(method, baseline) for method in results.methods if method != baseline]
    return _compare_pairs(results, pairs, Test(**options))


def _compare_pairs(results: Results, pairs: list[tuple[str, str]], test: Test) -> pd.DataFrame:
    runs = results.at(test.budget)
    groups, precision = results.rows_of_cells, Precision.of(runs)
    errors, budgets = runs["error"].to_numpy(), runs["budget"].to_numpy()
    partner = runs["run" if runs["seed"].isna().any() else "seed"].to_numpy()
    partner = partner + 1j * runs["instance"].to_numpy(
        float, na_value=1
    )  # a pair that can be sorted
    rows: list[dict[str, Any]] = []
    by_size = defaultdict(list)  # samples of one size are tested in one call
    for method, baseline in pairs:
        for problem, dim in results.rows_of_problems:
            ours, theirs = (groups.get((problem, dim, name)) for name in (method, baseline))
            if ours is None or theirs is None:
                continue
            if test.test == "signed-rank":
                _, i, j = np.intersect1d(partner[ours], partner[theirs], return_indices=True)
                if not i.size:
                    raise ValueError(
                        f"{method} and {baseline} share no seed on {problem}, so their runs cannot "
                        "be paired. Use test='rank-sum'."
                    )
                ours, theirs = ours[i], theirs[j]
            by_size[len(ours), len(theirs)].append((len(rows), ours, theirs))
            names = {"method": method, "baseline": baseline, "problem": problem, "dim": dim}
            rows.append(
                names
                | {"budget": budgets[ours[0]], "runs": len(ours), "baseline_runs": len(theirs)}
            )
    if not rows:
        raise ValueError(
            f"No two methods have runs on the same problem; there are {results.methods}. "
            + NO_SUITE_HINT * bool(results.runs["source"].notna().any())
        )
    numbers = np.empty((5, len(rows)))
    for samples in by_size.values():
        where, ours, theirs = map(np.array, zip(*samples, strict=True))
        medians = np.median(errors[ours], axis=1), np.median(errors[theirs], axis=1)
        coarsest = precision.coarsest(np.hstack([ours, theirs]))
        verdicts = TESTS[test.test](errors[ours], errors[theirs], coarsest)
        numbers[:, where] = np.broadcast_arrays(*medians, *verdicts)
    columns = ["median", "baseline_median", "p", "effect", "smallest_p"]
    return _with_signs(pd.DataFrame(rows).assign(**dict(zip(columns, numbers, strict=True))), test)


def _with_signs(table: pd.DataFrame, test: Test) -> pd.DataFrame:
    if test.correction:
        families = table.groupby(["method", "baseline"])["p"]
        table["smallest_p"] *= families.transform("size")
        table["p"] = families.transform(lambda p: holm(p.to_numpy()))
    table["sign"] = np.where(
        table["p"] < test.alpha, np.where(table["effect"] > 0, BETTER, WORSE), DRAW
    )
    table["enough_runs"] = table.pop("smallest_p") < test.alpha
    return table


def totals(signs: Any) -> str:
    return "/".join(str(list(signs).count(sign)) for sign in (BETTER, DRAW, WORSE))


def protocol_of(comparison: pd.DataFrame) -> str:
    runs = " against ".join(
        dict.fromkeys(count_of_runs(comparison[c]) for c in ("runs", "baseline_runs"))
    )
    return f"{runs}, {count_of_evaluations(comparison['budget'])}"


def too_few_runs(comparison: pd.DataFrame) -> str:
    hopeless = int((~comparison["enough_runs"]).sum())
    if not hopeless:
        return ""
    which = "any comparison" if hopeless == len(comparison) else f"{hopeless} of the comparisons"
    return f" Too few runs for {which} to reach significance, so those draws mean nothing."


def failures_left_out(results: Results) -> str:
    return f" {len(results.failed)} failed runs are left out." if len(results.failed) else ""


def _caption(what: str, results: Results, comparison: pd.DataFrame, test: Test) -> str:
    method = f"{what} {test.wording(results)}; {protocol_of(comparison)}."
    return method + too_few_runs(comparison) + failures_left_out(results)


def by_problem(comparison: pd.DataFrame, column: str) -> pd.DataFrame:
    """Problems down and methods across, both in the order of the results."""
    labelled = comparison.assign(problem=problem_labels(comparison))
    wide = labelled.pivot(index="problem", columns="method", values=column)
    return wide.loc[labelled["problem"].unique(), labelled["method"].unique()].rename_axis(
        columns=None
    )


def wilcoxon_table(results: Results, baseline: str = "jade", **options: Any) -> Table:
    """+, * or - for each problem and method, and a last row of wins, draws and losses.

    It takes the options of `compare`.
    """
    comparison = compare(results, baseline, **options)
    signs = by_problem(comparison, "sign").fillna("")
    signs.loc[TOTALS] = signs.apply(totals)
    what = f"Against {baseline}: + better, − worse, * no significant difference."
    return Table.of(signs, _caption(what, results, comparison, Test(**options)))


def effect_table(results: Results, baseline: str = "jade", **options: Any) -> Table:
    comparison = compare(results, baseline, **options)
    what = (
        f"Effect sizes against {baseline} (rank-biserial correlation): 1 is always better, "
        "−1 always worse, 0 no tendency. From the"
    )
    effects = by_problem(comparison, "effect").round(2) + 0.0
    return Table.of(effects, _caption(what, results, comparison, Test(**options)))


def pairwise_table(results: Results, **options: Any) -> Table:
    """Every method against every other."""
    test, methods = Test(**options), results.methods
    comparison = _compare_pairs(results, list(combinations(methods, 2)), test)
    signs = defaultdict(list)
    for method, rival, sign in comparison[["method", "baseline", "sign"]].to_numpy():
        signs[method, rival].append(sign)
    counts = {pair: totals(each) for pair, each in signs.items()}
    counts |= {pair[::-1]: "/".join(text.split("/")[::-1]) for pair, text in counts.items()}
    rows = [[counts.get((method, rival), "") for rival in methods] for method in methods]
    cells = pd.DataFrame(rows, pd.Index(methods, name="method"), methods)
    what = "Wins/draws/losses of the row's method against the column's, over the problems."
    return Table.of(cells, _caption(what, results, comparison, test))


def archive_table(results: Results, baseline: str = "jade", **options: Any) -> Table:
    """The paper's rule: a model's best archive size has the most wins minus losses."""
    comparison = compare(results, baseline, **options)
    sizes = models_and_sizes(results)
    if not any(sizes[method][1] for method in comparison["method"]):
        raise ValueError(
            "No method here has an archive. In a CSV file, give model and archive columns."
        )
    cells: dict[str, dict[int, str]] = defaultdict(dict)
    scores: dict[str, dict[int, int]] = defaultdict(dict)
    for method, signs in comparison.groupby("method", sort=False)["sign"]:
        model, size = sizes[method]
        if size is None:
            continue
        cells[model][size] = totals(signs)
        scores[model][size] = (signs == BETTER).sum() - (signs == WORSE).sum()
    table = pd.DataFrame.from_dict(cells, orient="index").sort_index(axis=1).fillna("")
    table = table.rename(columns="{}µ".format).rename_axis("model")
    table["best size"] = [
        ", ".join(f"{size}µ" for size in sorted(score) if score[size] == max(score.values()))
        for score in map(scores.get, table.index)
        if score
    ]
    what = f"Wins/draws/losses against {baseline}; the best size has the most wins minus losses."
    return Table.of(table, _caption(what, results, comparison, Test(**options)))


def saving_table(results: Results, method: str, **options: Any) -> Table:
    """One method against each other: the evaluations that it saves, and its wins and losses."""
    results.require("method", method)
    test = Test(**options)
    pairs = [(method, peer) for peer in results.methods if peer != method]
    comparison = _compare_pairs(results, pairs, test)
    rows = {}
    for peer, signs in comparison.groupby("baseline", sort=False):
        saving = gmean(savings(results, method, peer, test.budget))
        rows[peer] = [round(saving, 2), totals(signs["sign"]), signs["baseline_runs"].min()]
    table = pd.DataFrame.from_dict(rows, "index", columns=["saving", TOTALS, "its runs"])
    what = (
        f"{method} against each. The saving is the evaluations that the other needs over ours, to "
        "reach the worse of the two final medians (geometric mean over the problems)."
    )
    return Table.of(table.rename_axis("against"), _caption(what, results, comparison, test))
