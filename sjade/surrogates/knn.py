"""k nearest neighbours, weighted by inverse distance: equations (2) and (3) of the paper.

    f̂(x) = Σ wᵢ·yᵢ / Σ wᵢ  over the k nearest points xᵢ,  where wᵢ = 1 / |x − xᵢ|

Read `predict_one` first. The functions above it only find those points quickly.

Points are kept by coordinate (one row per coordinate), so that the processor works on many
points at once. Each has a fingerprint, so that a point already in the set is found without
measuring a single distance: in JADE that is most parents and every evaluated offspring.
"""

from dataclasses import dataclass
from math import sqrt
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade._support.checks import whole_number
from sjade._support.jit import compiled, inlined, kernel, lowest_set_bit

GROUPS, NEIGHBOURS_PER_GROUPS = 32, 20  # of `radius_holding`: always more groups than neighbours
BISECTIONS = 5  # more would tighten the radius by less than they cost


class Neighbours(NamedTuple):
    coordinates: Floats  # D rows
    values: Floats
    fingerprints: Indices
    # Room to work in:
    distances: Floats  # squared
    near_distances: Floats
    near: Indices


def empty_neighbours(capacity: int, dim: int) -> Neighbours:
    # Rows that start on a cache line's boundary are read about twice as fast.
    width = -(-capacity // 8) * 8
    memory = np.zeros((dim + 5) * width + 8)
    rows = memory[-memory.ctypes.data % 64 // 8 :][: (dim + 5) * width].reshape(dim + 5, width)
    values, fingerprints, distances, near_distances, near = rows[dim:, :capacity]
    return Neighbours(
        rows[:dim],
        values,
        fingerprints.view(np.int64),
        distances,
        near_distances,
        near.view(np.int64),
    )


@kernel
def fingerprint(x: Floats) -> int:
    mixed: Any = 0
    for coordinate in x:
        mixed = (mixed ^ (mixed >> 29) ^ np.float64(coordinate).view(np.int64)) * 0x2545F4914F6CDD1D
    return mixed


@kernel
def remember(S: Neighbours, slot: int, x: Floats, value: float) -> None:
    for j in range(x.size):
        S.coordinates[j, slot] = x[j]
    S.values[slot] = value
    S.fingerprints[slot] = fingerprint(x)


@inlined
def value_if_known(S: Neighbours, size: int, x: Floats) -> float:
    """The value stored for x (the mean, if a noisy function gave several), or NaN."""
    wanted, fingerprints, values = fingerprint(x), S.fingerprints, S.values
    copies, slot = 0, 0
    for i in range(size):
        copies += fingerprints[i] == wanted
        slot = max(slot, i * (fingerprints[i] == wanted))
    if copies == 0:
        return np.nan
    for j in range(x.size):
        if S.coordinates[j, slot] != x[j]:
            return np.nan
    value, disagreeing, deviations = values[slot], 0, 0.0
    for i in range(slot if copies > 1 else 0):
        disagreeing += (fingerprints[i] == wanted) & (values[i] != value)
    for i in range(slot if disagreeing else 0):
        deviations += (values[i] - value) * (fingerprints[i] == wanted)
    return value + deviations / copies


@inlined
def measure_distances(S: Neighbours, size: int, x: Floats) -> None:
    X, distances = S.coordinates, S.distances
    if x.size < 5:
        distances[:size] = 0.0
    # Five coordinates a pass, because reading and writing `distances` is the slow part.
    whole = x.size - x.size % 5
    for j in range(0, whole, 5):
        a, b, c, d, e = X[j], X[j + 1], X[j + 2], X[j + 3], X[j + 4]
        xa, xb, xc, xd, xe = x[j], x[j + 1], x[j + 2], x[j + 3], x[j + 4]
        for i in range(size):
            distances[i] = (distances[i] if j else 0.0) + (
                (a[i] - xa) ** 2
                + (b[i] - xb) ** 2
                + (c[i] - xc) ** 2
                + (d[i] - xd) ** 2
                + (e[i] - xe) ** 2
            )
    for j in range(whole, x.size):
        a, xa = X[j], x[j]
        for i in range(size):
            distances[i] += (a[i] - xa) ** 2


@kernel
def kth_smallest(numbers: Floats, k: int) -> float:
    """By counting rather than sorting, which would mispredict a branch at every other step."""
    too_low, enough = -np.inf, np.inf
    for candidate in numbers:
        if (candidate > too_low) & (candidate < enough):
            count = 0
            for i in range(numbers.size):
                count += numbers[i] <= candidate
            if count == k:
                return candidate
            too_low = candidate if count < k else too_low
            enough = candidate if count > k else enough
    return enough


@inlined
def radius_holding(S: Neighbours, size: int, k: int) -> float:
    """A squared distance within which lie at least k points, and seldom many more.

    Deal the points into groups. If k of the groups' minima lie within a radius, so do k points.
    """
    groups = GROUPS * (1 + k // NEIGHBOURS_PER_GROUPS)
    if size < 4 * groups:
        return kth_smallest(S.distances[:size], k)
    minima = S.near_distances[:groups]
    minima[:] = np.inf
    for start in range(0, size - 4 * groups + 1, 4 * groups):
        a, b = S.distances[start:], S.distances[start + groups :]
        c, d = S.distances[start + 2 * groups :], S.distances[start + 3 * groups :]
        for i in range(groups):
            minima[i] = min(min(minima[i], min(a[i], b[i])), min(c[i], d[i]))
    # Positive floats are ordered as their bits are, so halving the bits halves on a log scale.
    bits = minima.view(np.int64)
    too_low = enough = bits[0]
    for i in range(groups):
        too_low, enough = min(too_low, bits[i]), max(enough, bits[i])
    for _ in range(BISECTIONS):
        middle, count = too_low + (enough - too_low) // 2, 0
        for i in range(groups):
            count += bits[i] <= middle
        too_low, enough = (too_low, middle) if count >= k else (middle, enough)
    return np.int64(enough).view(np.float64)


@inlined
def shortlist(S: Neighbours, size: int, k: int) -> int:
    """Put a few more than the k nearest points in `S.near`, and return how many."""
    distances, near, radius = S.distances, S.near, radius_holding(S, size, k)
    count = 0
    for start in range(0, size, 64):
        # One bit for each of 64 points, so that only the few near ones cost a step.
        block, is_near = distances[start:size], 0
        for i in range(min(64, block.size)):
            is_near |= int(block[i] <= radius) << i
        while is_near:
            i = lowest_set_bit(is_near)
            near[count], S.near_distances[count] = start + i, block[i]
            count += 1
            is_near &= is_near - 1
    return count


@inlined
def predict_one(S: Neighbours, size: int, k: int, x: Floats) -> float:
    known = value_if_known(S, size, x)
    if not np.isnan(known):
        return known
    measure_distances(S, size, x)
    distances = S.near_distances[: shortlist(S, size, k)]
    radius = kth_smallest(distances, k)
    places_for_ties = k
    for distance in distances:
        places_for_ties -= distance < radius
    inverse_distances = S.distances
    for i in range(distances.size):
        inverse_distances[i] = 1 / sqrt(distances[i])  # equation (3)
    weighted_sum = weights = 0.0
    for i, distance in enumerate(distances):
        if distance == 0:
            return S.values[S.near[i]]
        is_tied = distance == radius
        chosen = (distance < radius) | (is_tied & (places_for_ties > 0))
        places_for_ties -= is_tied
        weight = chosen * inverse_distances[i]
        weighted_sum += weight * S.values[S.near[i]]
        weights += weight
    return weighted_sum / weights  # equation (2)


@kernel
def predict_all(S: Neighbours, size: int, k: int, points: Floats, out: Floats) -> None:
    for i in range(len(points)):
        out[i] = predict_one(S, size, k, points[i])


@compiled
def remember_all(S: Neighbours, slots: Indices, X: Floats, y: Floats) -> None:
    for slot in slots:
        remember(S, slot, X[slot], y[slot])


@dataclass
class KNN:
    """Predicts like scikit-learn's `KNeighborsRegressor(k, weights="distance")`.

    With no `k` it takes the paper's D + 2.
    """

    k: int | None = None
    scaled_inputs: ClassVar[bool] = True
    update_is_exact: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.k is not None:
            self.k = whole_number("k", self.k, 1, 100_000)

    def points_needed(self, dim: int) -> int:
        return self.k or dim + 2

    def fit(self, X: Any, y: Any) -> Self:
        X, y = np.array(X, dtype=float, order="C"), np.array(y, dtype=float)
        if X.ndim != 2 or y.shape != X.shape[:1]:
            raise ValueError(f"X must be (n, D) and y (n,); got {X.shape} and {y.shape}")
        if len(X) < self.points_needed(X.shape[1]):
            raise ValueError(
                f"k = {self.points_needed(X.shape[1])} needs more than {len(X)} points"
            )
        self._neighbours = empty_neighbours(*X.shape)
        return self.update(X, y, np.arange(len(X)))

    def update(self, X: Floats, y: Floats, changed: Indices) -> Self:
        """The same model as `fit` gives, at the cost of the changed rows alone."""
        if len(X) > self._neighbours.values.size:
            self._neighbours, changed = empty_neighbours(2 * len(X), X.shape[1]), np.arange(len(X))
        remember_all(self._neighbours, changed, X, y)
        self._size = len(X)
        return self

    def predict(self, X: Any) -> Floats:
        X = np.array(X, dtype=float, order="C")
        dim, size = len(self._neighbours.coordinates), self._size
        if X.shape[1:] != (dim,) or not np.isfinite(X).all():
            raise ValueError(f"X must hold finite rows of {dim} coordinates; got shape {X.shape}")
        predictions = np.empty(len(X))
        predict_all(self._neighbours, size, self.points_needed(dim), X, predictions)
        return predictions
