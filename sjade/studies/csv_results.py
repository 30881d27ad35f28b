"""Other people's results: one row for each run, or many that trace each run's curve."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sjade.problems.problem import SOLVED
from sjade.running.course import LARGEST_BUDGET, checked_budget
from sjade.studies.checkpoints import checkpoints
from sjade.studies.store import table_of
from sjade.tables import read_table, require_columns

REQUIRED = ["method", "problem", "dim", "run", "error"]
OPTIONAL = ["nfev", "budget", "seed"]
UNKNOWN_BUDGET = 0


def table_from_csv(path: Path, budget: int | None) -> pa.Table:
    numeric = ["dim", "run", "error", *OPTIONAL]
    rows = require_columns(read_table(path), REQUIRED, optional=OPTIONAL, numeric=numeric)
    rows = rows[[column for column in REQUIRED + OPTIONAL if column in rows]]
    _check_cells(rows, path)
    if budget is not None:
        rows["budget"] = checked_budget(budget)
    elif "budget" not in rows:
        # A solved run stops early, so a method's longest run says what the budget was.
        by_method = rows.groupby(["method", "dim"])
        rows["budget"] = by_method["nfev"].transform("max") if "nfev" in rows else UNKNOWN_BUDGET
    if "nfev" not in rows:
        rows["nfev"] = rows["budget"]
    rows["method"] = rows["method"].astype(str)
    # CEC's tables call a function 7, f7 or F07.
    rows["problem"] = rows["problem"].astype(str).str.replace(r"^[fF]?0*(\d+)$", r"F\1", regex=True)
    for row in rows.index[rows.duplicated(["method", "problem", "dim", "run", "nfev"])][:1]:
        raise ValueError(f"In {path.name}, data row {row + 1} repeats an earlier row's run.")
    for row in rows.index[rows["nfev"] > rows["budget"]][:1]:
        raise ValueError(f"In {path.name}, data row {row + 1} has an nfev above the budget.")
    groups = rows.groupby(["method", "problem", "dim", "run"], sort=False).indices
    columns = {name: column.to_numpy() for name, column in rows.items()}
    ordered = sorted(groups.values(), key=lambda positions: positions[0])
    return table_of([_run({name: c[at] for name, c in columns.items()}) for at in ordered])


def _check_cells(rows: pd.DataFrame, path: Path) -> None:
    for name, column in rows.items():
        wrong, rule = column.isna(), "is empty"
        if name not in ("method", "problem", "error") and not wrong.any():
            largest = 2**62 if name == "seed" else LARGEST_BUDGET
            wrong, rule = (column % 1 != 0) | ~column.between(0, largest), "is not a count"
        if wrong.any():
            raise ValueError(f"In {path.name}, {name!r} {rule} in data row {wrong.idxmax() + 1}.")


def _run(rows: dict[Any, Any]) -> dict[str, Any]:
    order = np.argsort(rows["nfev"])
    nfev, best = rows["nfev"][order], np.minimum.accumulate(rows["error"][order].astype(float))
    budget = int(rows["budget"].max())
    if len(nfev) == 1:
        grid = np.array([budget])
    else:
        # Between two logged rows the best so far is the earlier one's; before the first, unknown.
        grid = checkpoints(budget)[checkpoints(budget) >= nfev[0]]
    method, problem, dim, run = (rows[name][0] for name in ("method", "problem", "dim", "run"))
    curve = best[np.searchsorted(nfev, grid, side="right") - 1]
    contents = (
        repr((method, problem, int(dim), int(run))).encode() + grid.tobytes() + curve.tobytes()
    )
    return {
        "key": hashlib.sha256(contents).hexdigest(),
        "method": method,
        "method_identity": "imported",
        "problem": problem,
        "dim": int(dim),
        "budget": budget,
        "run": int(run),
        "seed": int(rows["seed"][0]) if "seed" in rows else None,
        "nfev": int(nfev[-1]),
        "optimum": None,
        "checkpoints": grid,
        "best": np.where((curve >= 0) & (curve <= SOLVED), 0.0, curve),
    }
