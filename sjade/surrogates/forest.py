"""A random forest of scikit-learn's trees: equation (4) of the paper."""

from collections import deque
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from sjade.arrays import Floats, Indices
from sjade.checks import whole_number


class Tree:
    """A fitted tree's splits and leaf values, and the leaf of each training row."""

    def __init__(self, fitted: Any) -> None:
        self.leaf_of, self.values = fitted.tree_.apply, fitted.tree_.value.ravel().copy()
        self._leaves = np.empty(0, dtype=np.intp)

    def refill_leaves(self, X: Any, y: Floats, changed: Indices) -> None:
        if len(self._leaves) == len(X):
            self._leaves[changed] = self.leaf_of(X[changed])
        else:
            self._leaves = self.leaf_of(X)
        counts = np.bincount(self._leaves, minlength=self.values.size)
        sums = np.bincount(self._leaves, y, minlength=self.values.size)
        np.divide(sums, counts, out=self.values, where=counts > 0)


@dataclass
class Forest:
    """`fit` grows the very trees of `RandomForestRegressor(random_state=...)`, without checking
    the same input once for each.

    `update` regrows only the `renewed` oldest trees. The others keep their splits, but their leaves
    take the means of the present training set, so that every tree knows every new point.
    """

    trees: int = 100
    renewed: int = 3
    random_state: int | None = None
    scaled_inputs: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.trees = whole_number("trees", self.trees, 1, 10_000)
        self.renewed = whole_number("renewed", self.renewed, 1, 10_000)

    def fit(self, X: Floats, y: Floats) -> Self:
        self._seeds = np.random.RandomState(self.random_state)
        self._draws = np.random.RandomState(0)
        self._trees: deque[Tree] = deque(maxlen=self.trees)
        return self._grow(X, y, self.trees)

    def update(self, X: Floats, y: Floats, changed: Indices) -> Self:
        self._grow(X, y, min(self.renewed, self.trees))
        rows = np.ascontiguousarray(X, dtype=np.float32)
        for tree in self._trees:
            tree.refill_leaves(rows, y, changed)
        return self

    def _grow(self, X: Floats, y: Floats, count: int) -> Self:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        X = np.asfortranarray(X, dtype=np.float32)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for seed in self._seeds.randint(np.iinfo(np.int32).max, size=count):
                # Seeding one generator again is far cheaper than making a new one.
                self._draws.seed(seed)
                times_drawn = np.bincount(
                    self._draws.randint(len(y), size=len(y)), minlength=len(y)
                )
                self._draws.seed(seed)
                tree = DecisionTreeRegressor(random_state=self._draws)
                tree.fit(X, y, sample_weight=times_drawn.astype(float), check_input=False)
                self._trees.append(Tree(tree))
        return self

    def predict(self, X: Floats) -> Floats:
        X = np.ascontiguousarray(X, dtype=np.float32)
        return np.mean([tree.values[tree.leaf_of(X)] for tree in self._trees], axis=0)
