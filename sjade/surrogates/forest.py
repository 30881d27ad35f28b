"""A random forest of scikit-learn's trees: equation (4) of the paper."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from sjade.arrays import Floats, Indices
from sjade.checks import whole_number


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
        # One row for each tree, oldest first, so that all leaves are refilled at once.
        self._trees: list[Any] = []
        self._node_values = np.empty((0, 0))
        self._training_leaves: Indices = np.empty((0, 0), dtype=np.intp)
        self._grow(X, y, self.trees)
        return self

    def update(self, X: Floats, y: Floats, changed: Indices) -> Self:
        renewed = min(self.renewed, self.trees)
        self._grow(X, y, renewed)
        if self._training_leaves.shape[1] == len(X):
            kept = self._training_leaves[renewed:]
            kept[:, changed] = _leaves(self._trees[:-renewed], X[changed])
            self._training_leaves = np.vstack([kept, _leaves(self._trees[-renewed:], X)])
        else:
            self._training_leaves = _leaves(self._trees, X)
        values = self._node_values
        nodes = (self._training_leaves + values.shape[1] * np.arange(self.trees)[:, None]).ravel()
        counts = np.bincount(nodes, minlength=values.size).reshape(values.shape)
        sums = np.bincount(nodes, np.tile(y, self.trees), values.size).reshape(values.shape)
        np.divide(sums, counts, out=values, where=counts > 0)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.take_along_axis(self._node_values, _leaves(self._trees, X), axis=1).mean(axis=0)

    def _grow(self, X: Floats, y: Floats, count: int) -> None:
        """New trees take the place of the oldest."""
        from sklearn import config_context

        X = np.asfortranarray(X, dtype=np.float32)
        seeds = self._seeds.randint(np.iinfo(np.int32).max, size=count)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            grown = [self._tree(X, y, seed) for seed in seeds]
        self._trees, kept = self._trees[count:] + grown, self._node_values[count:]
        self._node_values = np.zeros((self.trees, max(2 * len(y), kept.shape[1])))
        self._node_values[: len(kept), : kept.shape[1]] = kept
        for values, tree in zip(self._node_values[-count:], grown, strict=True):
            values[: tree.node_count] = tree.value.ravel()

    def _tree(self, X: Any, y: Floats, seed: int) -> Any:
        from sklearn.tree import DecisionTreeRegressor

        # Seeding one generator again is far cheaper than making a new one.
        self._draws.seed(seed)
        times_drawn = np.bincount(self._draws.randint(len(y), size=len(y)), minlength=len(y))
        self._draws.seed(seed)
        tree = DecisionTreeRegressor(random_state=self._draws)
        return tree.fit(X, y, sample_weight=times_drawn.astype(float), check_input=False).tree_


def _leaves(trees: list[Any], X: Floats) -> Indices:
    """For each tree, the leaf of each row."""
    rows = np.ascontiguousarray(X, dtype=np.float32)
    return np.array([tree.apply(rows) for tree in trees], np.intp).reshape(len(trees), len(X))
