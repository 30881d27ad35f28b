"""Boosted trees: equation (5) of the paper. Each tree corrects what those before it got wrong."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy import float32

from sjade._support.arrays import Floats, Indices
from sjade._support.checks import whole_number
from sjade._support.jit import inlined, kernel
from sjade.surrogates.trees import (
    LEAF,
    MOST_POINTS,
    NODE,
    UNGROWN,
    Sample,
    best_cut,
    checked_points,
    deal_out,
    descend,
    empty_lists,
    plant,
    sorted_sample,
    split,
)

# XGBoost's defaults
DEPTH = 6
LEARNING_RATE = float32(0.3)
PENALTY = 1  # λ, which draws a leaf's value towards 0
LEAST_GAIN = 1e-6  # built in up to XGBoost 3.4, and so in the paper


@inlined
def grow(sample: Sample, tree: Any, lists: Any, residuals: Floats, ones: Any) -> None:
    plant(sample, tree, lists, residuals, ones, PENALTY)
    index, size = 0, 1
    while index < size:
        node, cut, gain = tree[index], -1, 0.0
        if node.left == UNGROWN and node.depth < DEPTH:
            cut, gain = best_cut(sample, node, lists, residuals, ones, PENALTY, 0)
        if gain > LEAST_GAIN:
            node.left = size
            size += 2
            below, above = split(sample, tree, node, lists, residuals, ones, PENALTY, cut)
            middle = np.float64(float32(below + above) * float32(0.5))
            node.threshold = max(below, np.nextafter(middle, -np.inf))  # the middle goes right
            if node.depth + 1 < DEPTH:
                deal_out(sample, tree, node, lists)
        else:
            node.left, node.value = LEAF, LEARNING_RATE * float32(node.value)
        index += 1


@kernel
def boost(
    sample: Sample, trees: Any, lists: Any, y: Any, fitted: Any, residuals: Floats, ones: Any
) -> int:
    """Grow the trees, and return how many it took: after one that changes nothing, so would all."""
    for t in range(len(trees)):
        for i in range(y.size):
            residuals[i] = y[i] - fitted[i]
        grow(sample, trees[t], lists, residuals, ones)
        has_changed = trees[t, 0].left != LEAF
        for i in range(y.size):
            corrected = fitted[i] + float32(trees[t, sample.home[i]].value)
            has_changed |= corrected != fitted[i]
            fitted[i] = corrected
        if not has_changed:
            return t
    return len(trees)


@kernel
def add_corrections(trees: Any, X: Any, predictions: Any) -> None:
    for t in range(len(trees)):
        for i in range(len(X)):
            predictions[i] += float32(trees[t, descend(trees[t], 0, X[i])].value)


@dataclass
class Boosting:
    """The model of `XGBRegressor(tree_method="exact")`, in single precision like it.

    `update` adds `added` trees that correct the model on the present training set. Boosted trees
    build on each other, so the oldest cannot be dropped: a model that has reached `trees` starts
    afresh with a fifth as many.
    """

    trees: int = 100
    added: int = 2
    scaled_inputs: ClassVar[bool] = True
    largest_target: ClassVar[float] = 1e15  # XGBoost squares sums in single precision
    most_points: ClassVar[int] = MOST_POINTS
    revision: ClassVar[int] = 2

    def __post_init__(self) -> None:
        self.trees = whole_number("trees", self.trees, 1, 10_000)
        self.added = whole_number("added", self.added, 1, 10_000)

    def fit(self, X: Any, y: Any) -> Self:
        return self._boost(X, y, self.trees, afresh=True)

    def update(self, X: Floats, y: Floats, changed: Indices) -> Self:
        if self._rounds + self.added > self.trees:
            return self._boost(X, y, max(1, self.trees // 5), afresh=True)
        return self._boost(X, y, self.added, afresh=False)

    def predict(self, X: Any) -> Floats:
        X = checked_points(X, self._dim)
        predictions = np.full(len(X), self._mean)
        add_corrections(self._trees[: self._grown], X[:, ::-1].copy(), predictions)
        return predictions.astype(float)

    def _boost(self, X: Any, y: Any, rounds: int, afresh: bool) -> Self:
        with np.errstate(over="ignore"):
            y = np.array(y, dtype=float32)
        # Of tied cuts XGBoost takes the first feature's highest. So the last wins, read backwards.
        sample = sorted_sample(checked_points(X)[:, ::-1], y)
        if afresh:
            self._dim, self._mean = len(sample.x), float32(y.mean(dtype=float))
            self._trees = np.empty((self.trees, 2 ** (DEPTH + 1)), NODE)
            self._grown = self._rounds = 0
        fitted = np.full(y.size, self._mean) if afresh else self.predict(X).astype(float32)
        trees, ones = self._trees[self._grown :][:rounds], np.ones(y.size, np.int32)
        self._grown += boost(sample, trees, empty_lists(sample), y, fitted, np.empty(y.size), ones)
        self._rounds += rounds
        return self
