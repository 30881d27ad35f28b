"""What all reducers share: checking the input and handing back the kind that came in."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from sjade._support.checks import real_number

MAX_ROWS = 2_000_000
MAX_CELLS = 50_000_000


class Reducer(BaseEstimator, ABC):
    """A sampler in imbalanced-learn's sense, for numeric features and one numeric target."""

    _makes_new_values = False

    @abstractmethod
    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Return the reduced features and target: pandas objects if those came in, else arrays."""

    def fit(self, X: Any, y: Any) -> Self:
        """Reduce only to set the fitted attributes; `fit_resample` also returns the rows."""
        self.fit_resample(X, y)
        return self

    def _check(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        check_size(X)
        self._layouts = [_layout(X), _layout(y)]
        if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
            y = y.iloc[:, 0]
        features, target = validate_data(self, X, y, dtype=float, y_numeric=True)
        columns = [column for data in (X, y) for _, column in pd.DataFrame(data).items()]
        for column in (c for c in columns if c.dtype.kind in "iu" and not self._makes_new_values):
            if column.abs().max() > 2**53:
                raise ValueError(
                    f"Column {column.name!r} has numbers too long to compute with, such as ids. "
                    "Leave it out, or use RandomReducer."
                )
        return features, target.astype(float)

    def _like_input(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, Any]:
        return self._same_kind(self._layouts[0], X), self._same_kind(self._layouts[1], y)

    def _same_kind(self, layout: Any, values: np.ndarray) -> Any:
        if isinstance(layout, pd.DataFrame):
            result = pd.DataFrame(values, columns=layout.columns)
        elif isinstance(layout, pd.Series):
            result = pd.Series(values, name=layout.name)
        else:
            return values
        return result if self._makes_new_values else result.astype(layout.dtypes)


def check_size(X: Any) -> None:
    shape = np.shape(X)
    if len(shape) == 2 and (shape[0] > MAX_ROWS or shape[0] * shape[1] > MAX_CELLS):
        raise ValueError(
            f"A reducer takes up to {MAX_ROWS:,} rows and {MAX_CELLS:,} cells; X is {shape}."
        )


def is_two_classes(y: Any) -> bool:
    values = np.unique(y)
    return values.size == 2 and not np.any(values % 1)


def rows_to_keep(keep: float, rows: int) -> int:
    if real_number("keep (a share of the rows)", keep, 0, 1) == 0:
        raise ValueError("keep must be above 0; keep=0.25 keeps a quarter of the rows")
    return max(1, round(keep * rows))


def _layout(data: Any) -> pd.DataFrame | pd.Series | None:
    """The names and types of a pandas object, once each column has proved usable."""
    if not isinstance(data, pd.DataFrame | pd.Series):
        return None
    for name, column in pd.DataFrame(data).items():
        if not pd.api.types.is_numeric_dtype(column):
            problem = f"holds {column.dtype}, not numbers"
        elif not np.isfinite(column.to_numpy(float, na_value=np.nan)).all():
            problem = "has empty or infinite cells"
        else:
            continue
        raise ValueError(
            f"Column {name!r} {problem}. Leave it out, or let "
            "sjade.studies.reduction_data.prepare_table code text and dates and fill gaps."
        )
    return data.iloc[:0].copy()
