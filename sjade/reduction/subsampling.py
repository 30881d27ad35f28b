"""The baselines: keep some of the real rows and drop the others."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from sjade.reduction.base import Reducer, check_size, rows_to_keep


class _Subsampler(Reducer):
    def __init__(self, keep: float = 0.25, *, random_state: Any = None) -> None:
        self.keep = keep
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The rows that are kept are the user's own, so they may hold anything."""
        check_size(X)
        X, y = (data if hasattr(data, "iloc") else np.asarray(data) for data in (X, y))
        validate_data(self, X, skip_check_array=True)
        if np.ndim(X) != 2 or np.size(y) != len(X) or not len(X):
            raise ValueError(
                f"X must have rows, and y a value for each; got {np.shape(X)} and {np.shape(y)}"
            )
        size, rng = rows_to_keep(self.keep, len(y)), check_random_state(self.random_state)
        self.sample_indices_ = np.sort(self._choose(np.ravel(y), size, rng))
        return _rows_of(X, self.sample_indices_), _rows_of(y, self.sample_indices_)

    @abstractmethod
    def _choose(self, y: np.ndarray, size: int, rng: np.random.RandomState) -> np.ndarray: ...


def _rows_of(data: Any, rows: np.ndarray) -> Any:
    return data.iloc[rows].reset_index(drop=True) if hasattr(data, "iloc") else data[rows]


class RandomReducer(_Subsampler):
    """Keep the share `keep` of the rows, drawn at random. `sample_indices_` lists them."""

    def _choose(self, y: np.ndarray, size: int, rng: np.random.RandomState) -> np.ndarray:
        return rng.choice(len(y), size, replace=False)


class StratifiedReducer(_Subsampler):
    """Sort the rows by target, cut them into equal slices and draw one row from each.

    The kept targets so follow the original distribution. `sample_indices_` lists the rows.
    """

    def _choose(self, y: np.ndarray, size: int, rng: np.random.RandomState) -> np.ndarray:
        edges = np.arange(size + 1) * len(y) // size
        return np.argsort(pd.factorize(y, sort=True)[0], kind="stable")[
            rng.randint(edges[:-1], edges[1:])
        ]
