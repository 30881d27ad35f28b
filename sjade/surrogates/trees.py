"""Regression trees: the one split search that the forest and boosting share. Start at `best_cut`.

Each feature is sorted once, for all trees. A node lists its points D times over, in the order of
each feature in turn, and a split deals these lists out to the children, which keeps them in order.
An entry of a list is a *key*: the feature's rank in the upper 16 bits, and the point in the lower.

Features are in single precision, as in scikit-learn and XGBoost. Indices in the inner loops are
unsigned, which spares Numba the check for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32, int32, uint16, uint32, uint64

from sjade._support.arrays import Floats
from sjade._support.jit import compiled, inlined, kernel

MOST_POINTS = 2**16
LEAF, UNGROWN = 0, -1
NODE = np.dtype(
    [
        ("start", int32),  # the node's place among the points of its level
        ("stop", int32),
        ("depth", int32),
        ("weight", int32),  # W, the sum of its points' weights
        ("total", float),  # S, the sum of their weighted targets
        ("spread", float),  # the sum of their weighted distances from the mean
        ("left", int32),  # the left child, which the right one follows; or LEAF, or UNGROWN
        ("feature", int32),
        ("threshold", float),  # a point above it goes right
        ("value", float),  # what a leaf predicts
    ]
)
ROUNDING = np.finfo(float).eps  # scikit-learn cannot tell a lower (relative) variance from none
VECTOR = 8  # cuts that the processor scores at once


class Sample(NamedTuple):
    """The training points, and room to work in."""

    x: Any  # a row for each feature
    keys: Any  # the lists of a node that holds every point
    home: Any  # the deepest node that each point has reached
    goes_left: Any  # 1 if that is a left child
    terms: Any  # what each point adds to the running sums
    sums: Any  # for each cut, the weight and the deviation on its left: two int32 in one int64
    halves: Any  # `sums`, seen as int32
    scores: Any


def checked_points(X: Any, dim: int | None = None) -> Any:
    with np.errstate(over="ignore"):
        X = np.ascontiguousarray(X, dtype=float32)
    if X.ndim != 2 or X.shape[1] != (dim or X.shape[1] or 1) or not np.isfinite(X).all():
        raise ValueError(f"X must hold finite rows of {dim or 'D'} numbers; got shape {X.shape}")
    return X


def sorted_sample(X: Any, y: Floats, resolution: float = 0) -> Sample:
    """Values of a feature that lie within `resolution` share a rank, and no cut parts them."""
    x = checked_points(X).T.copy()
    size = x.shape[1]
    if y.shape != (size,) or not 0 < size <= MOST_POINTS or not np.isfinite(y).all():
        raise ValueError(
            f"Trees need 1 to {MOST_POINTS:,} points and a finite y for each; "
            f"got {size:,} points and y of shape {y.shape}"
        )
    keys, sums = _keys(x, np.argsort(x), float32(resolution)), np.zeros(x.size + VECTOR, np.int64)
    home, terms = np.zeros(size, uint32), np.zeros(size, np.int64)
    return Sample(
        x,
        keys,
        home,
        np.zeros(size, uint64),
        terms,
        sums,
        sums.view(int32),
        np.zeros(sums.size, int32),
    )


@compiled
def _keys(x: Any, order: Any, resolution: Any) -> Any:
    keys = np.empty(order.shape, uint32)
    for feature, points in enumerate(order):
        rank, previous = 0, x[feature, points[0]]
        for i, point in enumerate(points):
            rank += x[feature, point] > previous + resolution
            keys[feature, i], previous = rank << 16 | point, x[feature, point]
    return keys.ravel()


def empty_lists(sample: Sample, *shape: int) -> Any:
    """Room for the lists of trees. The levels of a tree take turns in its two rows."""
    return np.empty((*shape, 2, sample.keys.size + sample.home.size + VECTOR), uint32)


@inlined
def place_of(sample: Sample, node: Any) -> int:
    """Where its lists begin. It has room for D + 1, because `_deal` writes past the last."""
    return (len(sample.x) + 1) * node.start


@inlined
def plant(sample: Sample, tree: Any, lists: Any, y: Floats, weights: Any, penalty: int) -> None:
    """Make the root, of the points that have weight."""
    size = _sift(sample.keys[: y.size], weights, lists[0])
    tree[0].start, tree[0].stop, tree[0].depth = 0, size, 0
    _fill(sample, tree, 0, lists[0], y, weights, penalty)
    if tree[0].left == LEAF:
        return
    if size == y.size:
        for i in range(sample.keys.size):
            lists[0, i] = sample.keys[i]
    else:
        _sift(sample.keys, weights, lists[0])


@kernel
def _sift(keys: Any, weights: Any, kept: Any) -> Any:
    count = uint64(0)
    for i in range(keys.size):
        kept[count] = keys[i]
        count += uint64(weights[uint16(keys[i])] > 0)
    return np.int64(count)


@inlined
def _fill(
    sample: Sample, tree: Any, index: int, keys: Any, y: Floats, weights: Any, penalty: int
) -> None:
    """Sum up a new node's points. If their targets are all the same, it is a leaf."""
    node = tree[index]
    W, S = 0, 0.0
    for i in range(node.stop - node.start):
        point = uint16(keys[i])
        sample.home[point], sample.goes_left[point] = index, index % 2  # left children are odd
        W += weights[point]
        S += weights[point] * y[point]
    mean, spread, squares = S / W, 0.0, 0.0
    for i in range(node.stop - node.start):
        point = uint16(keys[i])
        spread += weights[point] * abs(y[point] - mean)
        squares += weights[point] * (y[point] - mean) ** 2
    node.weight, node.total, node.spread, node.value = W, S, spread, S / (W + penalty)
    node.left = UNGROWN if squares > W * ROUNDING * max(1, mean**2) else LEAF


@inlined
def best_cut(
    sample: Sample, node: Any, lists: Any, y: Floats, weights: Any, penalty: int, lot: int
) -> tuple[int, float]:
    """The place in a node's lists after which to cut, and the gain; −1 if it cannot be cut.

    With the penalty λ, a node predicts S / (W + λ), and a cut gains

        S_left² / (W_left + λ) + S_right² / (W_right + λ) − S² / (W + λ),

    which for λ = 0 is the fall in squared error. Let V = W + 2λ, and let the deviation
    d = S_left − (W_left + λ)·S/V say how far the left side lies off the node's mean. Then the gain
    is V·score + S²/V − S²/(W + λ), where score = d² / ((W_left + λ)(W_right + λ)).

    `lot` settles ties: 0 takes the last of the best cuts, and a random 31-bit number any of them.
    """
    dim, size = len(sample.x), node.stop - node.start
    keys, terms = lists[node.depth % 2][place_of(sample, node) :], sample.terms
    V = node.weight + 2 * penalty
    mean = node.total / V
    # Whole numbers add up faster than floats, and alike in any order, so that a tie stays a tie.
    scale = 2**30 / (node.spread + 3 * penalty * abs(mean))
    first = int(np.rint(-penalty * mean * scale))
    residue = 2 * first
    for i in range(size):
        point = uint16(keys[i])
        deviation = int(np.rint(weights[point] * (y[point] - mean) * scale))
        terms[point] = (deviation << 32) + weights[point]
        residue += deviation
    terms[uint16(keys[0])] -= residue << 32
    _add_up(keys, dim, size, terms, (first << 32) + penalty, sample.sums)
    best = _score(keys, dim * size, sample.halves, float32(V), float32(penalty), sample.scores)
    if best < 0:
        return -1, 0.0
    gain = V * int32(best).view(float32) / scale**2 + node.total * (mean - node.value)
    return _draw(sample.scores, dim * size, best, lot), gain


@kernel
def _add_up(keys: Any, dim: int, size: int, terms: Any, first: int, sums: Any) -> None:
    cut = uint64(0)
    for _ in range(dim):
        running = first
        for _ in range(size):
            running += terms[uint16(keys[cut])]
            sums[cut] = running
            cut += uint64(1)
    for spare in range(VECTOR):
        sums[cut + uint64(spare)] = running


@kernel
def _score(keys: Any, cuts: int, halves: Any, V: Any, penalty: Any, scores: Any) -> Any:
    """Scores are kept as their bits, which have the same order and a quicker maximum."""
    best = int32(-1)
    for cut in range(-(-cuts // VECTOR) * VECTOR):
        left, deviation = float32(halves[2 * cut]), float32(halves[2 * cut + 1])
        score = float32(deviation * deviation / (left * (V - left))).view(int32)
        is_possible = (keys[cut + 1] > uint32(keys[cut] | 0xFFFF)) & (V - left > penalty)
        scores[cut] = score if is_possible else int32(-1)
        best = max(best, scores[cut])
    return best


@kernel
def _draw(scores: Any, cuts: int, best: int, lot: int) -> Any:
    ties = last = int32(0)
    for cut in range(-(-cuts // VECTOR) * VECTOR):
        ties = int32(ties + (scores[cut] == best))
        last = max(last, int32(cut) if scores[cut] == best else int32(0))
    chosen, to_skip = np.int64(last), lot * ties >> 31
    while to_skip:
        chosen -= 1
        to_skip -= scores[uint64(chosen)] == best
    return chosen


@inlined
def split(
    sample: Sample,
    tree: Any,
    node: Any,
    lists: Any,
    y: Floats,
    weights: Any,
    penalty: int,
    cut: int,
) -> tuple[float, float]:
    """Fill in the children that `node.left` names. Return the feature's values around the cut."""
    size = node.stop - node.start
    node.feature, count = cut // size, cut % size + 1
    keys = lists[node.depth % 2][place_of(sample, node) + node.feature * size :]
    for side in range(2):
        child, (first, last) = tree[node.left + side], (count, size) if side else (0, count)
        child.start, child.stop, child.depth = node.start + first, node.start + last, node.depth + 1
        _fill(sample, tree, node.left + side, keys[first:], y, weights, penalty)
    x = sample.x[node.feature]
    return x[uint16(keys[count - 1])], x[uint16(keys[count])]


@inlined
def deal_out(sample: Sample, tree: Any, node: Any, lists: Any) -> None:
    """Make the lists of the children that `split` has just made, unless both are leaves."""
    level, left, right = node.depth % 2, tree[node.left], tree[node.left + 1]
    if left.left == UNGROWN or right.left == UNGROWN:
        start, boundary = place_of(sample, left), place_of(sample, right)
        keys = lists[level][start : start + len(sample.x) * (node.stop - node.start)]
        _deal(keys, sample.goes_left, lists[1 - level], start, boundary)


@kernel
def _deal(keys: Any, goes_left: Any, dealt: Any, start: int, boundary: int) -> None:
    """Each key is written to both sides, and only its own moves on. That is quicker than asking."""
    left, right = uint64(start), uint64(boundary)
    for i in range(keys.size):
        key = keys[i]
        is_left = goes_left[uint16(key)]
        dealt[left] = dealt[right + uint64(i)] = key
        left += is_left
        right -= is_left


@inlined
def descend(tree: Any, index: int, x: Any) -> int:
    """From a node down to the leaf, or ungrown node, that x falls in."""
    node = tree[index]
    while node.left > LEAF:
        index = node.left + (x[uint32(node.feature)] > node.threshold)
        node = tree[uint64(index)]
    return index
