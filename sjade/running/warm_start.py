"""Earlier evaluations, from arrays, a DataFrame or a CSV file."""

import warnings
from collections.abc import Mapping
from operator import length_hint
from os import PathLike
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.running.calls import CONSTRAINT, Calls, Details
from sjade.running.space import Space
from sjade.running.values import Outcome
from sjade.running.variables import Categorical

MOST_ROWS = 1_000_000
VALUE_COLUMNS = ("value", "y", "f", "fun", "objective", "target")
MAYBE_VALUES = ("y", "f", "loss", "cost", "error", "score")  # but a variable may be called so too
SCORE, OPTUNA_CONSTRAINTS = "mean_test_score", "system_attrs_constraints"
STATE_COLUMNS = ("state", "status")
FINISHED = r"|ok|completed?|done|finished|success(?:ful)?|succeeded|true"


def earlier_evaluations(source: Any, space: Space, maximize: bool) -> Calls:
    """An empty value is a failed evaluation."""
    if isinstance(source, Mapping):  # such as scikit-learn's cv_results_
        import pandas as pd

        source = pd.DataFrame(source)
    if isinstance(source, str | PathLike) or hasattr(source, "columns"):
        calls = _from_table(source, space, maximize)
    elif isinstance(source, tuple | list) and len(source) == 2:
        calls = _from_pair(source[0], source[1], space)
    else:
        raise TypeError(
            "warm_start must be (points, values), a DataFrame or the path of a CSV file; "
            f"got {type(source).__name__}"
        )
    X = calls.X
    if np.isnan(calls.values).all():
        raise ValueError("warm_start has no values: every row is empty or a failure")
    for row, column in np.argwhere(np.isnan(X))[:1]:
        raise ValueError(f"Row {row + 1} of warm_start has no number for {space.names[column]}")
    allowed = space.allows(X)
    usable = allowed.all(axis=1)
    for row, column in np.argwhere(~allowed)[:1]:
        shown = "another choice" if column in space.categories else f"{X[row, column]:g}"
        example = f"row {row + 1} has {space.names[column]} = {shown}"
        if not usable.any():
            raise ValueError(f"No row of warm_start lies within the bounds: {example}")
        warnings.warn(
            f"Left out {np.count_nonzero(~usable)} rows of warm_start that the bounds do not "
            f"allow: {example}",
            stacklevel=2,
        )
    return calls.take(usable)


def _check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise ValueError(f"warm_start has {rows:,} rows, and the limit is {MOST_ROWS:,}")


def _from_pair(points: Any, values: Any, space: Space) -> Calls:
    _check_rows(max(length_hint(points), length_hint(values)))
    if hasattr(points, "columns") and space.is_named:
        X = _points(points, space.names, space)
    else:
        X = (
            space.rows_of(points, "The points of warm_start")
            if space.categories or space.is_named
            else np.array(points, dtype=float, ndmin=2)
        )
    has_outcomes = isinstance(values, list | tuple) and Outcome in map(type, values)
    calls = Calls.of(X, list(values) if has_outcomes else np.array(values, dtype=float).ravel())
    if X.shape != (len(calls.values), len(space.names)):
        raise ValueError(
            f"warm_start needs one row of {len(space.names)} numbers for each of its "
            f"{len(calls.values)} values; got points of shape {X.shape}"
        )
    return calls


def _points(table: Any, names: list[str], space: Space) -> Floats:
    """A choice that the variable does not have becomes −1, which the bounds do not allow."""
    from sjade.tables import require_columns

    def place(variable: Categorical, cell: Any) -> int:
        try:
            return variable.index(cell)
        except ValueError:
            return -1

    numeric = [name for j, name in enumerate(names) if j not in space.categories]
    table = require_columns(table, names, numeric=numeric)[names].copy()
    for j, variable in space.categories.items():
        table[names[j]] = [place(variable, cell) for cell in table[names[j]]]
    return table.to_numpy(float, na_value=np.nan)


def _in_our_words(table: Any, space: Space, maximize: bool) -> Any:
    """Optuna's `trials_dataframe()` and scikit-learn's `cv_results_` name their columns so."""
    from sjade.tables import plain_name

    columns = {plain_name(column): column for column in table}
    prefixes = ("", "params", "param")
    for name in space.names:
        found = [columns[key] for p in prefixes if (key := plain_name(p + name)) in columns]
        # Optuna has columns of its own, such as duration, that a variable may be called too.
        table = table.drop(columns=found[:-1]).rename(columns=dict.fromkeys(found[-1:], name))
    if "value" not in columns and (score := columns.get(plain_name(SCORE))):
        if not maximize:
            raise ValueError(
                f"In {table.attrs['source']}, a higher {SCORE} is better. If your function returns "
                "that score, pass maximize=True. If it returns a loss, add a column 'value' for it."
            )
        table = table.rename(columns={score: "value"})
    if OPTUNA_CONSTRAINTS in table:  # each cell lists them all
        cells = table.pop(OPTUNA_CONSTRAINTS).astype(str).str.strip("()[], ")
        listed = cells.str.split(",", expand=True).replace("None", None).astype(float)
        table[[f"{CONSTRAINT}{number + 1}" for number in listed]] = listed
    return table.rename(columns=lambda c: str(c).replace(f"{OPTUNA_CONSTRAINTS}:", CONSTRAINT))


def _from_table(source: Any, space: Space, maximize: bool) -> Calls:
    from sjade.tables import read_table, require_columns

    table = source if hasattr(source, "columns") else read_table(source)
    _check_rows(len(table))
    table = table.copy()
    table.attrs.setdefault("source", "warm_start")
    table, names = _finished_rows(_in_our_words(table, space, maximize), space.names), space.names
    limits = [c for c in table if c.lower().startswith(CONSTRAINT) and c not in names]
    G = require_columns(table, limits, numeric=limits)[limits].to_numpy(float, na_value=np.nan)
    table = table.drop(columns=limits)
    if not space.is_named:
        from_one = [f"x{i + 1}" for i in range(len(names))]
        known = dict.fromkeys([*names, *from_one, *VALUE_COLUMNS, *MAYBE_VALUES])
        table = require_columns(table, [], optional=known)
        if "x0" not in table and set(from_one) <= set(table):
            names = from_one
        elif "x0" not in table and table.shape[1] == len(names) + 1:
            names = [column for column in table if column != _value_among(table)]
    aliases = [alias for alias in VALUE_COLUMNS if alias not in map(str.lower, map(str, names))]
    table = require_columns(table, names, optional=aliases)
    others = [column for column in table if column not in names]
    candidates = ["value"] if "value" in others else [c for c in others if c in aliases] or others
    if len(candidates) != 1:
        raise ValueError(
            f"{table.attrs['source']} needs one column of values beside its variables, but has "
            f"{candidates}. Call the right one 'value'."
        )
    values = require_columns(table, candidates, numeric=candidates)[candidates[0]]
    limits = [name[len(CONSTRAINT) :] for name in limits]
    rows = enumerate(G.tolist() if limits else ())
    details = {row: Details(constraints=dict(zip(limits, g, strict=True))) for row, g in rows}
    return Calls(_points(table, names, space), values.to_numpy(float, na_value=np.nan), details)


def _value_among(table: Any) -> Any:
    """The variables have names of the user's own, so the value must be plain from its name or be
    the last column."""
    for name in VALUE_COLUMNS:
        if name in table and name not in MAYBE_VALUES:
            return name
    earlier = table.columns[2 * (list(table.columns[:2]) == ["x", "y"]) : -1]
    if not earlier.isin(MAYBE_VALUES).any():
        return table.columns[-1]
    raise ValueError(
        f"In {table.attrs['source']} it is not clear which of {list(table)} holds the values. "
        "Call the right one 'value'."
    )


def _finished_rows(table: Any, variables: list[str]) -> Any:
    """A trial that was pruned, or is still running, has no true value."""
    from sjade.tables import plain_name

    for column in [c for c in table if plain_name(c) in STATE_COLUMNS and c not in variables]:
        states = table[column].fillna("").astype(str).str.strip().str.lower()
        states = states.str.removeprefix("trialstate.")
        is_finished, has_failed = states.str.fullmatch(FINISHED), states.str.startswith("fail")
        if (others := states[~is_finished & ~has_failed]).size:
            kinds = ", ".join(others.unique()[:5])
            message = f"Left out {others.size} rows of warm_start whose {column} is {kinds}"
            warnings.warn(message, stacklevel=2)
        table = table[is_finished].drop(columns=column)
    return table
