"""The user's variables, and the map between them and the box that the algorithm searches."""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.algorithm.state import EDGE
from sjade.problems.problem import MOST_VARIABLES, listed
from sjade.running.variables import Categorical, checked_variable

CHOSEN = EDGE / 2  # the coordinate of the choice that is taken; the others have its negative
OVERSHOOT = 1e-6  # of a range, by which rounding may carry a point past a bound


class Space:
    """Every free variable spans the same box, so that unequal ranges do not bend distances.

    Variables with equal bounds are left out of the search and passed on exactly. A categorical
    one gets a coordinate for each choice, so that any two choices lie equally far apart.
    """

    def __init__(self, bounds: Any) -> None:
        if hasattr(bounds, "lb"):  # SciPy's Bounds
            bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
        bounds = listed(bounds)
        if not hasattr(bounds, "__len__") or not 1 <= len(bounds) <= MOST_VARIABLES:
            got = f"{len(bounds):,}" if hasattr(bounds, "__len__") else repr(bounds)
            raise ValueError(
                f"bounds must hold a pair (low, high) for each of 1 to {MOST_VARIABLES:,} "
                f"variables; got {got}"
            )
        self.is_named = isinstance(bounds, Mapping)
        self.names = list(bounds) if self.is_named else [f"x{i}" for i in range(len(bounds))]
        if not all(isinstance(name, str) and name.strip() for name in self.names):
            raise ValueError(f"The names of variables must be text; got {self.names}")
        pairs = bounds.values() if self.is_named else bounds
        pairs = pairs.tolist() if isinstance(pairs, np.ndarray) else pairs  # far quicker to check
        self.variables = [
            checked_variable(name, pair) for name, pair in zip(self.names, pairs, strict=True)
        ]
        self.low = np.array([variable.low for variable in self.variables])
        self.high = np.array([variable.high for variable in self.variables])
        self.integers = np.flatnonzero([variable.integer for variable in self.variables])
        self._logs = np.flatnonzero([variable.log for variable in self.variables])
        self.categories = {j: v for j, v in enumerate(self.variables) if isinstance(v, Categorical)}
        self.varying = np.flatnonzero(self.low < self.high)
        self._free = np.setdiff1d(self.varying, list(self.categories))
        self.whole = np.flatnonzero(np.isin(self._free, self.integers)).tolist()
        sizes = {j: len(v.choices) for j, v in self.categories.items() if v.high}
        starts = list(accumulate(sizes.values(), initial=self._free.size))
        self.choices = {j: slice(*ends) for j, ends in zip(sizes, pairwise(starts), strict=True)}
        self.dim, self.has_grid = starts[-1], bool(self.whole or self.choices)

        ends = np.array([self.low, self.high])
        ends[:, self.integers] += [[-0.5], [0.5]]  # so that the end values get their full share
        ends[:, self._logs] = np.log(ends[:, self._logs])
        self._centre = ends[0] / 2 + ends[1] / 2
        self._unit = (ends[1] / 2 - ends[0] / 2)[self._free] / EDGE

    def decode(self, Z: Floats) -> Floats:
        """From the algorithm's box to the user's units."""
        if self._free.size == len(self.names):
            X = Z * self._unit + self._centre
        else:
            X = np.tile(self._centre, (len(Z), 1))
            X[:, self._free] += Z[:, : self._free.size] * self._unit
            for j, block in self.choices.items():
                X[:, j] = Z[:, block].argmax(axis=1)
        if self._logs.size:
            X[:, self._logs] = np.exp(X[:, self._logs])
        if self.integers.size:
            X[:, self.integers] = np.rint(X[:, self.integers]) + 0.0  # no −0
        return np.minimum(np.maximum(X, self.low, out=X), self.high, out=X)

    def encode(self, X: Floats) -> Floats:
        X = X.copy()
        X[:, self._logs] = np.log(X[:, self._logs])
        parts = [np.clip((X - self._centre)[:, self._free] / self._unit, -EDGE, EDGE)]
        for j, block in self.choices.items():
            parts.append(
                np.where(X[:, [j]] == np.arange(block.stop - block.start), CHOSEN, -CHOSEN)
            )
        return np.hstack(parts)

    def shares(self, X: Floats) -> Floats:
        """Each coordinate as a share of its variable's range, on that variable's own scale."""
        X = X.copy()
        X[:, self._logs] = np.log(X[:, self._logs])
        X -= self._centre
        X[:, self._free] /= 2 * EDGE
        X[:, self._free] /= self._unit
        return X

    def snap(self, Z: Floats) -> Floats:
        """Where points really land once integers are rounded."""
        return self.encode(self.decode(Z)) if self.integers.size else Z

    def beside(self, z: Floats) -> Floats:
        """The points of the box that differ by 1 in one integer, or in one choice."""
        x, points = self.decode(z[np.newaxis])[0], []
        for j in self.integers.tolist():
            others = np.arange(self.high[j] + 1) if j in self.categories else (x[j] - 1, x[j] + 1)
            points += [np.r_[x[:j], other, x[j + 1 :]] for other in others if other != x[j]]
        X = np.reshape(points, (-1, x.size))
        return self.encode(X[self.allows(X).all(axis=1)])

    def allows(self, X: Floats) -> Any:
        """For each coordinate of each point: is it a value that the variable can take?"""
        allowed = (self.low <= X) & (self.high >= X)
        allowed[:, self.integers] &= X[:, self.integers] == np.rint(X[:, self.integers])
        return allowed

    @property
    def argument(self) -> Callable[[Floats], Any]:
        """What turns a point, or rows of them, into what the user's function is given."""
        return self.by_name if self.is_named else self.shown if self.categories else np.array

    def shown(self, X: Floats) -> Any:
        """A copy, with the choices themselves in place of their numbers."""
        if not self.categories or np.isnan(X).any():
            return X.copy()
        shown = X.astype(object)
        for j in self.integers.tolist():
            shown[..., j] = X[..., j].astype(np.int64).astype(object)
        for j, variable in self.categories.items():
            choices = np.fromiter(variable.choices, dtype=object)
            shown.reshape(-1, len(self.names))[:, j] = choices[X[..., j].astype(int).ravel()]
        return shown

    def by_name(self, x: Floats) -> dict[str, Any]:
        """One point as a dict of numbers, or many as a dict of columns."""
        x = np.asarray(x, dtype=float)
        values: list[Any] = x.tolist() if x.ndim == 1 else list(x.T.copy())
        for j in self.integers.tolist():
            values[j] = int(values[j]) if x.ndim == 1 else values[j].astype(np.int64)
        for j, variable in self.categories.items():
            values[j] = np.fromiter(variable.choices, dtype=object)[values[j]]
        return dict(zip(self.names, values, strict=True))

    def rows_of(self, points: Any, what: str) -> Floats:
        """The reverse of `shown` and `by_name`: one point or several, as rows, dicts or a table."""
        if hasattr(points, "columns"):
            is_by_name = self.is_named or set(self.names) <= set(points)
            points = points.to_dict("records") if is_by_name else points.to_numpy()
        elif hasattr(points, "keys") and (self.is_named or isinstance(points, Mapping)):
            points = [dict(points)]
        if isinstance(points, list | tuple) and points and isinstance(points[0], Mapping):
            for name in (name for point in points for name in self.names if name not in point):
                raise ValueError(f"{what} gives no value for {name!r}")
            points = [[point[name] for name in self.names] for point in points]
        try:
            cells = np.array(points, dtype=object if self.categories else float, ndmin=2)
            if cells.ndim != 2 or cells.shape[1] != len(self.names):
                raise ValueError(f"got shape {cells.shape}")
            for j, variable in self.categories.items():
                cells[:, j] = list(map(variable.index, cells[:, j]))
            return cells.astype(float, copy=False)
        except (TypeError, ValueError) as problem:
            raise ValueError(
                f"{what} must be rows of {len(self.names)} values: {problem}"
            ) from None

    def inside(self, X: Floats, what: str) -> Floats:
        """The points, unless one lies further outside the box than rounding explains."""
        if self.allows(X).all():
            return X
        clipped = np.clip(X, self.low, self.high)
        with np.errstate(invalid="ignore", divide="ignore"):  # outside a log variable's range
            X = np.where(np.abs(self.shares(X) - self.shares(clipped)) <= OVERSHOOT, clipped, X)
        for row, column in np.argwhere(~self.allows(X))[:1]:
            raise ValueError(
                f"In {what}, row {row + 1} has {self.names[column]} = {X[row, column]:g}, which "
                "the bounds do not allow. Correct or remove that row."
            )
        return X
