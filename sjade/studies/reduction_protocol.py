"""The reduction paper's protocol: cross-validation in which only the training folds shrink."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from time import thread_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score
from sklearn.model_selection import GroupKFold, KFold

from sjade._support.checks import one_of, real_number, whole_number
from sjade.reduction import (
    MergeReducer,
    PrototypeReducer,
    RandomReducer,
    Reducer,
    StratifiedReducer,
)
from sjade.reduction.base import rows_to_keep
from sjade.running.executors import run_tasks
from sjade.running.progress import Progress, ProgressBar
from sjade.studies.photovoltaic import june_to_september
from sjade.studies.reduction_data import Dataset

TREES = 100
TOLERANCES = range(10, 26)
MERGE_METHODS = {"Method 1": None, "Method 2": june_to_september}
REDUCERS: dict[str, Callable[..., Reducer]] = {
    "prototypes": PrototypeReducer,
    "merge": partial(MergeReducer, tolerance=np.inf),  # forced to the size, to compare at all
    "random": RandomReducer,
    "stratified": StratifiedReducer,
}
METHODS = (*REDUCERS, "fewer trees")
REDUCERS["Method 2"] = partial(REDUCERS["merge"], eligible=june_to_september)  # needs a month

Record = dict[str, Any]


@dataclass(frozen=True)
class Fold:
    """One of the protocol's splits, and the unit of work that a worker receives."""

    data: Dataset
    seed: int
    number: int
    train: np.ndarray
    test: np.ndarray

    @property
    def random_state(self) -> int:
        return 1000 * self.seed + self.number

    def training_set(self) -> tuple[pd.DataFrame, pd.Series]:
        return self.data.X.iloc[self.train], self.data.y.iloc[self.train]

    def score(self, X: pd.DataFrame, y: pd.Series, share_of_trees: float = 1) -> Record:
        """Fit the paper's forest to (X, y) and test it on this fold's untouched rows."""
        trees = max(1, round(share_of_trees * TREES))
        # The paper's unreduced scores need max_features="sqrt"; scikit-learn's default misses them.
        forest = RandomForestRegressor(trees, max_features="sqrt", random_state=self.random_state)
        _, seconds = _timed(forest.fit, X, y)
        truth, predicted = self.data.y.iloc[self.test], forest.predict(self.data.X.iloc[self.test])
        return {
            "rows": len(y),
            "mae": mean_absolute_error(truth, predicted),
            "mse": mean_squared_error(truth, predicted),
            "r2": r2_score(truth, predicted),
            "fit_seconds": seconds,
        }


def make_folds(data: Dataset, *, folds: int = 5, seeds: int = 5, split: str = "rows") -> list[Fold]:
    """Shuffle rows as the paper does, or with `split="days"` hold out whole days."""
    one_of("split", split, ["rows", "days"])
    folds, seeds = whole_number("folds", folds, 2, 100), whole_number("seeds", seeds, 1, 100)
    if len(data.y) < 4 * folds:
        raise ValueError(f"{data.name} has {len(data.y)} rows; {folds} folds need {4 * folds}.")
    if split == "days" and (data.days is None or data.days.nunique() < folds):
        raise ValueError(f"split='days' needs dates on {folds} days or more; {data.name} has not.")
    splitter, groups = (GroupKFold, data.days) if split == "days" else (KFold, None)
    return [
        Fold(data, seed, number, train, test)
        for seed in range(seeds)
        for number, (train, test) in enumerate(
            splitter(folds, shuffle=True, random_state=seed).split(data.X, groups=groups)
        )
    ]


def merge_study(
    folds: Sequence[Fold],
    *,
    methods: Iterable[str] = MERGE_METHODS,
    tolerances: Iterable[float] = TOLERANCES,
    every: int = 1,
    **running: Any,
) -> pd.DataFrame:
    """Score the paper's methods at every `every`-th iteration, and where each tolerance stops.

    A run stops at its first rejection, so a lower tolerance gives the start of a higher one's
    run. Column `drift` is the lowest tolerance that reaches the row's iteration.
    `running` takes `workers`, `executor` and `progress`, as `sjade.study` does.
    """
    methods, every = list(methods), whole_number("every", every, 1, 10**6)
    for method in methods:
        one_of("method", method, MERGE_METHODS)
    tolerances = [real_number("tolerance", value, 0, np.inf) for value in tolerances]
    work = partial(score_merging, methods=methods, tolerances=tolerances, every=every)
    return _run(work, folds, **running)


def compare_reducers(
    folds: Sequence[Fold],
    *,
    keeps: Iterable[float] = (0.25,),
    methods: Iterable[str] = METHODS,
    **running: Any,
) -> pd.DataFrame:
    """Score each method at the same shares of the rows, beside the unreduced method "all rows".

    "fewer trees" keeps every row and that share of the trees instead.
    `running` takes `workers`, `executor` and `progress`, as `sjade.study` does.
    """
    keeps, methods = list(keeps), list(methods)
    for keep in keeps:
        rows_to_keep(keep, 1)
    for method in methods:
        one_of("method", method, [*REDUCERS, "fewer trees"])
    return _run(partial(score_equal_sizes, keeps=keeps, methods=methods), folds, **running)


def score_merging(
    fold: Fold, methods: list[str], tolerances: list[float], every: int
) -> Iterator[Record]:
    X, y = fold.training_set()
    unreduced = fold.score(X, y)
    for method in methods:
        eligible = MERGE_METHODS[method]
        reducer = MergeReducer(max(tolerances), eligible=eligible, random_state=fold.random_state)
        drift = np.maximum.accumulate(reducer.fit(X, y).drift_)
        stops = np.searchsorted(drift, tolerances, side="right") - 1
        iterations = sorted({*range(0, len(drift), every), *stops.tolist()})
        for iteration, stage in zip(iterations, reducer.staged_resample(iterations), strict=True):
            scores = fold.score(*stage) if iteration else unreduced
            yield {"method": method, "iteration": iteration, "drift": drift[iteration], **scores}


def score_equal_sizes(fold: Fold, keeps: list[float], methods: list[str]) -> Iterator[Record]:
    X, y = fold.training_set()
    yield {"method": "all rows", "keep": 1.0, **fold.score(X, y), "reduce_seconds": 0.0}
    for keep in keeps:
        for method in methods:
            if method == "fewer trees":
                scores, seconds = fold.score(X, y, share_of_trees=keep), 0.0
            else:
                reducer = REDUCERS[method](keep=keep, random_state=fold.random_state)
                reduced, seconds = _timed(reducer.fit_resample, X, y)
                scores = fold.score(*reduced)
            yield {"method": method, "keep": keep, **scores, "reduce_seconds": seconds}


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result and this thread's processor time, which other work on the machine leaves alone."""
    start = thread_time()
    return function(*arguments), thread_time() - start


def _labelled(work: Callable[[Fold], Iterator[Record]], fold: Fold) -> list[Record]:
    labels = {"site": fold.data.name, "seed": fold.seed, "fold": fold.number}
    return [labels | record for record in work(fold)]


def _run(
    work: Callable[[Fold], Iterator[Record]],
    folds: Sequence[Fold],
    *,
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = True,
) -> pd.DataFrame:
    finished = {}
    results = run_tasks(partial(_labelled, work), folds, workers=workers, executor=executor)
    with ProgressBar(progress, len(folds), unit="fold") as bar, closing(results):
        for index, records in results:
            finished[index] = records
            bar.advance()
    return pd.DataFrame([record for index in sorted(finished) for record in finished[index]])
