"""A random forest: equation (4) of the paper.

A search refits the forest after every few evaluations, and asks it about a few dozen points. So
`fit` only draws the samples, and `predict` grows just the branches that its points fall in.
"""

from dataclasses import dataclass
from functools import lru_cache
from secrets import randbits
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade._support.checks import whole_number
from sjade._support.jit import compiled, inlined, kernel
from sjade.surrogates.trees import (
    LEAF,
    MOST_POINTS,
    NODE,
    ROUNDING,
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

RESOLUTION = 1e-7  # as in scikit-learn, values of a feature that are closer count as equal


class Grove(NamedTuple):
    """Trees of one training set. From `counts` on, each array has a row for each tree."""

    sample: Sample
    y: Floats
    counts: Any  # how often each point was drawn
    seeds: Any
    nodes: Any
    sizes: Any  # the nodes made so far
    lists: Any


@kernel
def scrambled(seed: int, number: int) -> Any:
    """A random number of 31 bits that depends on these two alone (SplitMix64)."""
    z = np.uint64(seed) + np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(33))


@compiled
def bootstrap(seeds: Indices, size: int) -> Any:
    """For each tree, draw `size` points with replacement and count them."""
    counts = np.zeros((seeds.size, size), np.int32)
    for t, seed in enumerate(seeds):
        for draw in range(size):
            counts[t, np.uint64(scrambled(seed, -draw - 1) * size >> 31)] += 1
    return counts


@lru_cache(maxsize=4)  # every refit of a full training set asks for the same
def samples(seed: int, first_tree: int, trees: int, size: int) -> tuple[Indices, Any]:
    seeds = np.random.default_rng([seed, first_tree]).integers(2**63, size=trees)
    return seeds, bootstrap(seeds, size)


@inlined
def grow(grove: Grove, t: int, node: Any) -> None:
    """Split a node of tree t, or make it a leaf."""
    sample, y = grove.sample, grove.y
    counts, tree, lists = grove.counts[t], grove.nodes[t], grove.lists[t]
    # The node's place seeds it, so that the tree does not depend on the order of the questions.
    lot = scrambled(grove.seeds[t], node.start * MOST_POINTS + node.stop)
    cut, _ = best_cut(sample, node, lists, y, counts, 0, lot)
    if cut < 0:
        node.left = LEAF
        return
    node.left = grove.sizes[t]
    grove.sizes[t] += 2
    below, above = split(sample, tree, node, lists, y, counts, 0, cut)
    node.threshold = (np.float64(below) + above) / 2
    deal_out(sample, tree, node, lists)


@kernel
def find_leaves(grove: Grove, X: Any, twins: Indices, leaves: Indices, answers: Floats) -> None:
    """Fill in the leaf of each point, and its value, in a row for each tree."""
    for t in range(len(grove.nodes)):
        tree = grove.nodes[t]
        if grove.sizes[t] == 0:
            plant(grove.sample, tree, grove.lists[t], grove.y, grove.counts[t], 0)
            grove.sizes[t] = 1
        for i, twin in enumerate(twins):
            if twin >= 0 and grove.counts[t, twin]:
                answers[t, i] = grove.y[twin]  # a point that was drawn ends in a leaf of its own
                continue
            index = descend(tree, 0, X[i])
            while tree[index].left == UNGROWN:
                grow(grove, t, tree[index])
                index = descend(tree, index, X[i])
            leaves[t, i], answers[t, i] = index, tree[index].value


@compiled
def twins_of(X: Any, x: Any, y: Floats) -> Indices:
    """For each row of X, the training point that it is; or −1 if there is none, or if another has
    so nearly its place or its value that the two might share a leaf."""
    twins = np.full(len(X), -1)
    for i, point in enumerate(X):
        for j in range(y.size):
            feature = 0
            while feature < point.size and x[feature, j] == point[feature]:
                feature += 1
            if feature == point.size:
                twins[i] = j if stands_alone(x, y, j) else -1
                break
    return twins


@kernel
def stands_alone(x: Any, y: Floats, j: int) -> bool:
    rounding = y.size * np.sqrt(ROUNDING) * max(1, abs(y[j]))
    for other in range(y.size):
        feature = 0
        while feature < len(x) and abs(x[feature, other] - x[feature, j]) <= y.size * RESOLUTION:
            feature += 1
        if other != j and (feature == len(x) or abs(y[other] - y[j]) <= rounding):
            return False
    return True


def ask(grove: Grove, X: Any, take_shortcuts: bool) -> tuple[Indices, Floats]:
    shape = len(grove.nodes), len(X)
    leaves, answers = np.zeros(shape, int), np.empty(shape)
    twins = twins_of(X, grove.sample.x, grove.y) if take_shortcuts else np.full(len(X), -1)
    find_leaves(grove, X, twins, leaves, answers)
    return leaves, answers


@dataclass
class Forest:
    """The model of scikit-learn's `RandomForestRegressor()`: fully grown trees, each on a bootstrap
    sample. Like it, a forest with a `random_state` draws the same samples at every fit.

    `update` regrows only the `renewed` oldest trees. The others keep their splits, but their leaves
    take the means of the present training set, so that every tree knows every new point.
    """

    trees: int = 100
    renewed: int = 3
    random_state: int | None = None
    scaled_inputs: ClassVar[bool] = True
    most_points: ClassVar[int] = MOST_POINTS
    revision: ClassVar[int] = 2

    def __post_init__(self) -> None:
        self.trees = whole_number("trees", self.trees, 1, 10_000)
        self.renewed = whole_number("renewed", self.renewed, 1, 10_000)

    def fit(self, X: Any, y: Any, counts: Any = None) -> Self:
        """`counts`, a row for each tree of how often it has each point, replaces the bootstrap."""
        self._seed = randbits(32) if self.random_state is None else self.random_state
        self._sown = 0
        self._groves = [self._new_grove(X, y, self.trees, counts)]
        self._refilled = False
        return self

    def update(self, X: Floats, y: Floats, changed: Indices) -> Self:
        groves, excess = [], min(self.renewed, self.trees)
        for grove in [*self._groves, self._new_grove(X, y, excess)]:
            if excess < len(grove.nodes):
                groves.append(Grove(grove.sample, grove.y, *(rows[excess:] for rows in grove[2:])))
                refill(groves[-1].nodes, ask(groves[-1], checked_points(X), False)[0], y)
            excess = max(0, excess - len(grove.nodes))
        self._groves, self._refilled = groves, True
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean of the trees' predictions, and on request their standard deviation."""
        X = checked_points(X, len(self._groves[0].sample.x))
        answers = np.vstack([ask(grove, X, not self._refilled)[1] for grove in self._groves])
        mean = answers.cumsum(axis=0)[-1] / len(answers)  # in one order, however many points
        return (mean, answers.std(axis=0)) if return_std else mean

    def _new_grove(self, X: Any, y: Any, trees: int, counts: Any = None) -> Grove:
        y = np.array(y, dtype=float)
        sample = sorted_sample(X, y, RESOLUTION)
        seeds, drawn = samples(self._seed, self._sown, trees, y.size)
        counts = drawn if counts is None else _checked(counts, trees, y.size)
        self._sown += trees
        nodes, sizes = np.empty((trees, 2 * y.size), NODE), np.zeros(trees, int)
        return Grove(sample, y, counts, seeds, nodes, sizes, empty_lists(sample, trees))


def _checked(counts: Any, trees: int, size: int) -> Any:
    counts = np.asarray(counts)
    is_table = counts.shape == (trees, size) and counts.dtype.kind in "iu" and counts.min() >= 0
    if not is_table or not np.isin(counts.sum(axis=1), range(1, MOST_POINTS + 1)).all():
        raise ValueError(
            f"counts must be {trees} rows of {size} counts, with 1 to {MOST_POINTS:,} in a row"
        )
    return np.array(counts, dtype=np.int32, order="C")


@compiled
def refill(nodes: Any, leaves: Indices, y: Floats) -> None:
    """Each leaf that some point falls in takes the mean of those points."""
    for t in range(len(nodes)):
        counts, sums = np.zeros((2, nodes.shape[1]))
        for i, leaf in enumerate(leaves[t]):
            counts[leaf] += 1
            sums[leaf] += y[i]
        for leaf in leaves[t]:
            nodes[t, leaf].value = sums[leaf] / counts[leaf]
