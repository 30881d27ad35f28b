"""The heuristic of Aravena-Cifuentes, Nuñez-Gonzalez and Graña (2025), Natural Computing 24."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from sjade._support.checks import real_number, whole_number
from sjade.reduction.base import Reducer, rows_to_keep
from sjade.reduction.column_statistics import ColumnStatistics

STATISTICS = ("mean", "median", "standard deviation")


class MergeReducer(Reducer):
    """Merge rows for as long as every column keeps its mean, median and standard deviation.

    With m columns (the target is the last), one iteration draws m rows and replaces them with
    one that takes column j from the j-th row drawn (Algorithm 1). It stands if no statistic is
    then more than `tolerance` per cent from its original value (Algorithm 2).

    Two rules are our own. A statistic that starts at zero has no per cent, so its change is
    measured against the column's standard deviation. And the merged row takes the place of the
    first row drawn, where the paper appends it.

    Parameters
    ----------
    tolerance : per cent; `inf` accepts every merge.
    eligible : the rows that may be drawn, as a boolean mask or a function from X to one.
        None is the paper's Method 1; its Method 2 is `lambda X: X["Month"].between(6, 9)`.
    max_rejections : stop after this many rejected merges in a row.
    keep : if given, also stop before fewer than this share of the rows would be left.

    Attributes
    ----------
    n_iter_ : the number of accepted merges.
    drift_ : the largest change of any statistic, in per cent, at iterations 0 to `n_iter_`.
    stop_reason_ : a sentence that says what ended the reduction.

    >>> X = np.random.default_rng(0).uniform(1, 2, (100, 3))
    >>> MergeReducer(keep=0.7, random_state=0).fit_resample(X, X.sum(axis=1))[0].shape
    (70, 3)
    """

    def __init__(
        self,
        tolerance: float = 20,
        *,
        eligible: Any = None,
        max_rejections: int = 1,
        keep: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.tolerance = tolerance
        self.eligible = eligible
        self.max_rejections = max_rejections
        self.keep = keep
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        self._table = np.column_stack(self._check(X, y))
        self._merges = self._find_merges(self._eligible_rows(X))
        return next(self.staged_resample([self.n_iter_]))

    def staged_resample(self, iterations: Iterable[int] | None = None) -> Iterator[tuple[Any, Any]]:
        """After fitting, yield (X, y) as they were at each iteration, in rising order.

        Iteration 0 is the unreduced table. By default every iteration is yielded.
        """
        check_is_fitted(self, "n_iter_")
        table, kept, done = self._table.copy(), np.ones(len(self._table), bool), 0
        for iteration in range(self.n_iter_ + 1) if iterations is None else sorted(iterations):
            iteration = whole_number("iteration", iteration, 0, self.n_iter_)
            for drawn in self._merges[done:iteration]:
                merge(table, drawn)
                kept[drawn[1:]] = False
            done = iteration
            yield self._like_input(table[kept, :-1], table[kept, -1])

    def _find_merges(self, pool: list[int]) -> list[np.ndarray]:
        tolerance = real_number("tolerance", self.tolerance, 0, np.inf)
        max_rejections = whole_number("max_rejections", self.max_rejections, 1, 10_000)
        rng = check_random_state(self.random_state)
        rows, m = self._table.shape
        removable = rows - (1 if self.keep is None else rows_to_keep(self.keep, rows))
        statistics = ColumnStatistics(self._table)
        original = statistics.current()
        yardstick = _yardstick(original)
        origin = np.repeat(np.arange(rows)[:, None], m, axis=1)  # the original row of each cell
        merges: list[np.ndarray] = []
        drifts, rejections = [0.0], 0

        while len(pool) >= m and (len(merges) + 1) * (m - 1) <= removable:
            drawn = _draw(pool, m, rng)
            lost_cells = _off_diagonal(origin[drawn])
            statistics.remove(lost_cells)
            drift = 100 * np.abs(statistics.current() - original) / yardstick
            if drift.max() <= tolerance:
                merge(origin, drawn)
                pool.append(drawn[0])
                merges.append(drawn)
                drifts.append(drift.max())
                rejections = 0
                continue
            statistics.restore(lost_cells)
            pool.extend(drawn)
            rejections += 1
            if rejections == max_rejections:
                self.stop_reason_ = self._describe(drift)
                break
        else:
            limit = f"Fewer than {m} eligible rows" if len(pool) < m else "Only the rows to keep"
            self.stop_reason_ = f"{limit} are left."

        self.n_iter_, self.drift_ = len(merges), np.array(drifts)
        return merges

    def _eligible_rows(self, X: Any) -> list[int]:
        rows = len(self._table)
        if self.eligible is None:
            return list(range(rows))
        mask = np.asarray(self.eligible(X) if callable(self.eligible) else self.eligible)
        if mask.dtype != bool or mask.shape != (rows,):
            raise ValueError(
                f"eligible must give one True or False for each of the {rows} rows; "
                f"got {mask.dtype} values of shape {mask.shape}"
            )
        return np.flatnonzero(mask).tolist()

    def _describe(self, drift: np.ndarray) -> str:
        statistic, column = np.unravel_index(drift.argmax(), drift.shape)
        features = getattr(self, "feature_names_in_", range(self.n_features_in_))
        name = [*(f"column {feature!r}" for feature in features), "the target"][column]
        return f"A merge would move the {STATISTICS[statistic]} of {name} by {drift.max():.1f} %."


def merge(table: np.ndarray, drawn: np.ndarray) -> None:
    """Algorithm 1, in place: the first row drawn takes column j from the j-th row drawn."""
    table[drawn[0]] = table[drawn].diagonal()


def _draw(pool: list[int], count: int, rng: np.random.RandomState) -> np.ndarray:
    """Take distinct rows out of the pool, in a time that does not depend on its size."""
    drawn = []
    for position in rng.randint(len(pool) - np.arange(count)):
        pool[position], pool[-1] = pool[-1], pool[position]
        drawn.append(pool.pop())
    return np.array(drawn)


def _off_diagonal(square: np.ndarray) -> np.ndarray:
    """Each column without its diagonal cell: what a merge throws away."""
    return square.T[~np.eye(len(square), dtype=bool)].reshape(len(square), -1).T


def _yardstick(original: np.ndarray) -> np.ndarray:
    """What counts as 100 % for each statistic."""
    spread = original[-1]
    is_zero = np.abs(original) <= 1e-9 * spread
    # A constant column never moves, so any yardstick but zero will do.
    return np.where(is_zero, np.where(spread > 0, spread, 1), np.abs(original))
