"""Table 1 of Krawczyk and Arabas (2023), and ours beside it."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from sjade.analysis.comparison import (
    TOTALS,
    Test,
    compare,
    failures_left_out,
    protocol_of,
    too_few_runs,
    totals,
)
from sjade.analysis.table import DISAGREES, DRAW, UNDECIDED, Table
from sjade.studies.results import NO_SUITE_HINT, Results

PROBLEMS = [f"F{number}" for number in range(1, 29)]
RUNS, BUDGET, DIM = 51, 100_000, 10
FIGURE_ONE = ["F5", "F20", "F27"]
MODEL_NAMES = {"jade-knn": "kNN", "jade-rf": "Forest", "jade-xgboost": "XGBoost", "jade-svr": "SVR"}
PRINTED_SIGNS = {
    "jade-knn": "*+-+**+*+**++-+-*+*++-+++*+*",
    "jade-rf": "*****-+*+-*+*-+--+*+--+**++-",
    "jade-xgboost": "-***--+*+--++-+****+--+++*+-",
    "jade-svr": "*------**-------------------",
}


def table_one(paper: Results, models: Results | None = None, **options: Any) -> Table:
    """Each model's signs against plain JADE, beside the printed ones.

    A model's column comes from `paper` if that has its runs, and else from `models`. A budget
    beyond a study's own is cut to it. It takes the options of `compare`.
    """
    test = Test(**options)
    columns, remarks = {}, defaultdict(list)
    for results in filter(None, [paper, models]):
        comparison = _on_the_papers_problems(results, options)
        for method, rows in comparison.groupby("method", sort=False):
            if method in MODEL_NAMES and method not in columns:
                columns[method] = _beside_the_paper(rows, method, test)
                remarks[f"{protocol_of(rows)}.{too_few_runs(rows)}"].append(MODEL_NAMES[method])
    if not columns:
        raise ValueError(f"Table 1 needs runs of jade and one of {', '.join(MODEL_NAMES)}")
    caption = (
        f"Against plain JADE: + better, − worse, * no significant difference. "
        f"{test.wording(paper)}. The paper used {RUNS} runs of {BUDGET:,} evaluations. At that "
        f"budget and with its test, "
        f"{DISAGREES} marks a sign that differs from the paper's, and {UNDECIDED} a draw that our "
        "fewer runs may explain."
    )
    caption += "".join(f" {', '.join(names)}: {remark}" for remark, names in remarks.items())
    ordered = [columns[method] for method in MODEL_NAMES if method in columns]
    return Table.of(
        pd.concat(ordered, axis=1).rename_axis("problem"), caption + failures_left_out(paper)
    )


def _on_the_papers_problems(results: Results, options: dict[str, Any]) -> pd.DataFrame:
    budget = min(options.get("budget") or BUDGET, results.budgets[-1])
    comparison = compare(results, "jade", **options | {"budget": budget})
    comparison = comparison.join(results.about_problems, on="problem")
    comparison = comparison[(comparison["suite"] == "cec2013") & (comparison["dim"] == DIM)]
    if comparison.empty:
        raise ValueError(f"Table 1 is of CEC2013 at D = {DIM}. {NO_SUITE_HINT}")
    return comparison.set_index(comparison["function"].map("F{:.0f}".format))


def _beside_the_paper(rows: pd.DataFrame, method: str, test: Test) -> pd.DataFrame:
    printed = pd.Series(list(PRINTED_SIGNS[method]), PROBLEMS)
    ours = rows["sign"].reindex(PROBLEMS, fill_value="")
    total = totals(ours)
    if (rows["budget"] == BUDGET).all() and test == Test(budget=test.budget):
        differs = (ours != printed) & (ours != "")
        has_fewer = (rows[["runs", "baseline_runs"]].min(axis=1) < RUNS).reindex(
            PROBLEMS, fill_value=False
        )
        ours = ours.mask(
            differs, ours + " " + np.where(has_fewer & (ours == DRAW), UNDECIDED, DISAGREES)
        )
    ours[TOTALS], printed[TOTALS] = total, totals(printed)
    name = MODEL_NAMES[method]
    return pd.DataFrame({name: ours, f"{name}, paper": printed})
