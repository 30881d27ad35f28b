"""A CSV file with one row for each run, or many that trace each run's curve."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sjade._support.checks import one_of
from sjade.problems import SUITES
from sjade.running.base import LARGEST_BUDGET, checked_budget
from sjade.studies.readers.curves import Curve, in_suite, table_of_curves
from sjade.studies.results import with_column
from sjade.tables import read_table, require_columns

REQUIRED = ["method", "problem", "dim", "run", "error"]
COUNTS = ["nfev", "budget"]
MAY_BE_EMPTY = ["seed", "function", "instance", "archive", "optimum"]
WHICH_RUN = ["method", "problem", "dim", "run", "budget", "suite", "instance"]
UNKNOWN_BUDGET = 0
NUMBERED = re.compile(r"(?:bbob|f)?0*(\d+)(?:\.0)?(?:-i(\d+))?", re.IGNORECASE)  # 7, f7, F07


def table_from_csv(path: Path, budget: int | None, suite: str | None) -> pa.Table:
    numeric, texts = ["dim", "run", "error", *COUNTS, *MAY_BE_EMPTY], ["suite", "model"]
    rows = require_columns(
        read_table(path), REQUIRED, optional=numeric[3:] + texts, numeric=numeric
    )
    rows = rows[[column for column in dict.fromkeys(REQUIRED + numeric + texts) if column in rows]]
    _check_cells(rows, path)
    rows = _completed(rows, budget, suite)
    for row in rows.index[rows.duplicated([*WHICH_RUN, "nfev"])][:1]:
        raise ValueError(f"In {path.name}, data row {row + 1} repeats an earlier row's run.")
    for row in rows.index[rows["nfev"] > rows["budget"]][:1]:
        raise ValueError(f"In {path.name}, data row {row + 1} has an nfev above the budget.")
    columns = {name: column.to_numpy() for name, column in rows.items()}
    groups = sorted(rows.groupby(WHICH_RUN, dropna=False).indices.values(), key=min)
    groups = [at[np.argsort(columns["nfev"][at])] for at in groups]
    try:
        curves = [_curve({name: column[at] for name, column in columns.items()}) for at in groups]
    except ValueError as problem:
        raise ValueError(f"In {path.name}, {problem}.") from None
    changes = np.concatenate([np.sign(np.diff(curve.errors.clip(max=1e308))) for curve in curves])
    if (changes > 0).any() and not (changes < 0).any():
        raise ValueError(
            f"In {path.name} the curves only rise, so these look maximised. Give errors, which "
            "fall: the optimum less the value."
        )
    table = table_of_curves(_with_kind_of_log(curves), path.name)
    return with_column(table, "settings", [_settings(columns, at[0]) for at in groups])


def _check_cells(rows: pd.DataFrame, path: Path) -> None:
    for name, column in rows.items():
        wrong, rule = column.isna() & (name in REQUIRED + COUNTS), "is empty"
        if name in ("dim", "run", *COUNTS, *MAY_BE_EMPTY[:-1]) and not wrong.any():
            largest = 2**62 if name == "seed" else LARGEST_BUDGET
            is_count = (column % 1 == 0) & column.between(0, largest)
            wrong, rule = column.notna() & ~is_count, "is not a count"
        if wrong.any():
            raise ValueError(f"In {path.name}, {name!r} {rule} in data row {wrong.idxmax() + 1}.")


def _completed(rows: pd.DataFrame, budget: int | None, suite: str | None) -> pd.DataFrame:
    """What the file says wins over the arguments."""
    rows = rows.astype({"method": str, "problem": str})
    if "budget" not in rows and budget is not None:
        rows["budget"] = checked_budget(budget)
    elif "budget" not in rows:
        # A solved run stops early, so a method's longest run says what the budget was.
        by_method = rows.groupby(["method", "dim"])
        rows["budget"] = by_method["nfev"].transform("max") if "nfev" in rows else UNKNOWN_BUDGET
    absent = {"nfev": rows["budget"], "suite": suite, "optimum": 0.0}
    absent |= {name: np.nan for name in MAY_BE_EMPTY if name not in absent}
    rows = rows.assign(**{name: value for name, value in absent.items() if name not in rows})
    return rows.assign(suite=rows["suite"].astype(object).fillna(suite or "").astype(str))


def _curve(rows: dict[Any, Any]) -> Curve:
    first: Any = {name: None if pd.isna(column[0]) else column[0] for name, column in rows.items()}
    numbered, place = NUMBERED.fullmatch(first["problem"]), {"problem": first["problem"]}
    if suite := re.sub(r"[\s_-]", "", first["suite"]).lower():
        one_of("the suite", suite, SUITES)
        if not (first["function"] or numbered):
            raise ValueError(f"{first['problem']!r} is not the number of a function of {suite}")
        instance = first["instance"] or (numbered and numbered[2]) or 1
        place = in_suite(suite, int(first["function"] or numbered[1]), int(instance))  # type: ignore[index]
    elif numbered and not first["problem"].upper().startswith("BBOB"):
        place = {"problem": f"F{numbered[1]}"}
    return Curve(
        first["method"],
        **place,
        dim=int(first["dim"]),
        run=int(first["run"]),
        budget=int(first["budget"]),
        nfev=rows["nfev"].astype(int),
        errors=rows["error"].astype(float),
        seed=None if first["seed"] is None else int(first["seed"]),
        has_optimum=first["optimum"] is not None,
    )


def _with_kind_of_log(curves: list[Curve]) -> list[Curve]:
    """A log of every improvement starts at the first evaluation, and no two runs share its rows."""
    traced = [curve for curve in curves if curve.nfev.size > 1]
    longest = max((curve.nfev for curve in traced), key=len, default=np.empty(0))
    share_rows = len(traced) > 1 and all(
        np.isin(curve.nfev[:-1], longest).all() for curve in traced
    )
    return [
        curve._replace(has_every_improvement=bool(curve.nfev[0] == 1) and not share_rows)
        for curve in curves
    ]


def _settings(columns: dict[Any, Any], row: int) -> str | None:
    if pd.isna(archive := columns["archive"][row]):
        return None
    model = str(columns.get("model", columns["method"])[row])
    return json.dumps({"preset": model, "changed": [], "archive": int(archive)})
