"""From a user's table to the numbers that a reducer needs, with a note on every change made."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sjade._support.text import for_csv
from sjade.tables import as_dates, count_numbers, looks_like_dates, require_columns

MAX_CATEGORIES = 30
CLOCK_TIME = r"^(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?(?:\s?([ap])\.?\s?m\.?)?$"


@dataclass(frozen=True)
class Dataset:
    """Numeric features and a target. `days` labels each row's day, for folds of whole days."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    days: pd.Series | None = None
    notes: tuple[str, ...] = ()


def prepare_table(table: pd.DataFrame, target: str, *, leave_out: Iterable[str] = ()) -> Dataset:
    """Make every column numeric and complete, or refuse it by name.

    Rows without a target go. Text becomes one 0/1 column for each value, a date becomes a day
    number and a month, and an empty feature cell takes its column's median.

    >>> table = pd.DataFrame({"sky": ["sun", "cloud", "sun"], "power": [9, 2, None]})
    >>> prepare_table(table, "Power").X
       sky=cloud  sky=sun
    0        0.0      1.0
    1        1.0      0.0
    """
    source, leave_out = table.attrs.get("source", "the table"), list(leave_out)
    table = require_columns(table, [target, *leave_out], numeric=[target])
    notes = []
    if unlabelled := table[target].isna().sum():
        notes.append(f"Rows left out because {target!r} is empty: {unlabelled}.")
    labelled = table[target].notna()
    y = _finite(table.loc[labelled, target], source)
    if y.nunique() < 2:
        raise ValueError(f"In {source}, the target {target!r} never changes. Choose another.")

    parts, days = [], None
    for name in table.columns.drop([target, *leave_out]):
        column = _typed(table, name)[labelled]
        part, note = _encode(column, source)
        if days is None and pd.api.types.is_datetime64_any_dtype(column) and column.notna().all():
            days = column.dt.normalize().reset_index(drop=True)
        if gaps := part.isna().any(axis=1).sum():
            note += (
                f" {gaps:,} empty cell{'s were' if gaps > 1 else ' was'} filled with the median."
            )
        if note:
            notes.append(f"{name!r}: {note.strip()}")
        parts.append(part.fillna(part.median()))
    if all(part.columns.empty for part in parts):
        raise ValueError(f"{source} has no usable column besides {target!r}. {' '.join(notes)}")
    X = pd.concat(parts, axis=1).astype(float).rename(columns=str)
    return Dataset(source, X.reset_index(drop=True), y.reset_index(drop=True), days, tuple(notes))


def table_as_csv(X: pd.DataFrame, y: pd.Series) -> str:
    """CSV text in which no spreadsheet takes a column's name for a formula."""
    table = pd.concat([X, y], axis=1).rename(columns=for_csv)
    return table.to_csv(index=False, lineterminator="\n")


def _typed(table: pd.DataFrame, name: str) -> pd.Series:
    """The column, unless it is numbers or dates with a faulty cell: that is not a category."""
    column = table[name]
    if column.dtype.kind in "biufM" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    text = column.astype(str).where(column.notna())
    if count_numbers(text) > text.count() / 2:
        return require_columns(table, [name], numeric=[name])[name]
    return as_dates(text) if looks_like_dates(text) else text


def _encode(column: pd.Series, source: str) -> tuple[pd.DataFrame, str]:
    name, nothing = column.name, pd.DataFrame(index=column.index)
    if column.nunique() < 2:
        return nothing, "left out, because it is empty or never changes."
    if pd.api.types.is_numeric_dtype(column):
        return _finite(column, source).to_frame(), ""
    if pd.api.types.is_datetime64_any_dtype(column):
        clock = column.dt.tz_localize(None)
        parts = pd.DataFrame(
            {
                f"{name} (days since 1970)": (clock - pd.Timestamp(0)).dt.days,
                f"{name} (month)": clock.dt.month,
                f"{name} (hour)": (clock - clock.dt.normalize()) / pd.Timedelta(hours=1),
            }
        )
        return parts.loc[:, parts.nunique() > 1], "dates became numbers."
    clock = column.astype(str).str.lower().str.extract(CLOCK_TIME)
    if clock[0].count() == column.count():
        hours, minutes, seconds = (clock[part].astype(float) for part in range(3))
        hours = hours.where(clock[3].isna(), hours % 12 + 12 * (clock[3] == "p"))
        hours = hours + minutes / 60 + seconds.fillna(0) / 3600
        return hours.to_frame(f"{name} (hour)"), "clock times became hours."
    if column.nunique() > MAX_CATEGORIES:
        return nothing, f"left out, because it is text with over {MAX_CATEGORIES} different values."
    indicators = pd.get_dummies(column, prefix=name, prefix_sep="=")
    return indicators, f"text became {indicators.shape[1]} columns of 0 and 1."


def _finite(column: pd.Series, source: str) -> pd.Series:
    column = column.astype(float)
    if np.isinf(column).any():
        raise ValueError(
            f"In {source}, column {column.name!r} has an infinite value. Correct that cell."
        )
    return column
