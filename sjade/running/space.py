"""The user's variables, and the map between them and the box that the algorithm searches."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.algorithm.state import EDGE
from sjade.problems.problem import MOST_VARIABLES, listed


@dataclass(frozen=True)
class Variable:
    """Bounds that say more than a pair can. Both ends are included.

    An `integer` variable takes whole values only. A `log` one is searched on a log scale.
    """

    low: float
    high: float
    integer: bool = False
    log: bool = False


def Integer(low: int, high: int, *, log: bool = False) -> Variable:
    return Variable(low, high, integer=True, log=log)


def Log(low: float, high: float) -> Variable:
    return Variable(low, high, log=True)


def _checked(name: str, bound: Any) -> Variable:
    if not isinstance(bound, Variable):
        if isinstance(bound, str) or not hasattr(bound, "__len__") or len(bound) != 2:
            raise ValueError(f"The bounds of {name} must be a pair (low, high); got {bound!r}")
        if isinstance(bound, Set | Mapping):
            raise ValueError(f"The bounds of {name} must be an ordered pair; got {bound!r}")
        bound = Variable(*bound)
    low, high = bound.low, bound.high
    if isinstance(low, bool | np.bool_) or isinstance(high, bool | np.bool_):
        rule = "must be numbers; for a switch, write sjade.Integer(0, 1)"
    elif not all(isinstance(end, Real) and isfinite(end) for end in (low, high)):
        rule = "must be finite numbers"
    elif low > high:
        rule = "must have low ≤ high"
    elif bound.log and low <= 0:
        rule = "must be positive on a log scale"
    elif bound.integer and not all(end == int(end) and abs(end) < 2**50 for end in (low, high)):
        rule = "must be whole numbers below 2**50"
    else:
        return Variable(float(low), float(high), bool(bound.integer), bool(bound.log))
    raise ValueError(f"The bounds of {name} {rule}; got ({low}, {high})")


class Space:
    """Every free variable spans the same box, so that unequal ranges do not bend distances.

    Variables with equal bounds are left out of the search and passed on exactly.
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
            _checked(name, pair) for name, pair in zip(self.names, pairs, strict=True)
        ]
        self.low = np.array([variable.low for variable in self.variables])
        self.high = np.array([variable.high for variable in self.variables])
        self.integers = np.flatnonzero([variable.integer for variable in self.variables])
        self._logs = np.flatnonzero([variable.log for variable in self.variables])
        self._free = np.flatnonzero(self.low < self.high)
        self.dim = self._free.size
        self.has_grid = bool(np.isin(self.integers, self._free).any())

        ends = np.array([self.low, self.high])
        ends[:, self.integers] += [[-0.5], [0.5]]  # so that the end values get their full share
        ends[:, self._logs] = np.log(ends[:, self._logs])
        self._centre = ends[0] / 2 + ends[1] / 2
        self._unit = (ends[1] / 2 - ends[0] / 2)[self._free] / EDGE

    def decode(self, Z: Floats) -> Floats:
        """From the algorithm's box to the user's units."""
        if self.dim == len(self.names):
            X = Z * self._unit + self._centre
        else:
            X = np.tile(self._centre, (len(Z), 1))
            X[:, self._free] += Z * self._unit
        if self._logs.size:
            X[:, self._logs] = np.exp(X[:, self._logs])
        if self.integers.size:
            X[:, self.integers] = np.rint(X[:, self.integers]) + 0.0  # no −0
        return np.minimum(np.maximum(X, self.low, out=X), self.high, out=X)

    def encode(self, X: Floats) -> Floats:
        X = X.copy()
        X[:, self._logs] = np.log(X[:, self._logs])
        return np.clip((X - self._centre)[:, self._free] / self._unit, -EDGE, EDGE)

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

    def allows(self, X: Floats) -> Any:
        """For each coordinate of each point: is it a value that the variable can take?"""
        allowed = (self.low <= X) & (self.high >= X)
        allowed[:, self.integers] &= X[:, self.integers] == np.rint(X[:, self.integers])
        return allowed

    def by_name(self, x: Floats) -> dict[str, Any]:
        """One point as a dict of numbers, or many as a dict of columns."""
        x = np.asarray(x, dtype=float)
        values: list[Any] = x.tolist() if x.ndim == 1 else list(x.T.copy())
        for j in self.integers.tolist():
            values[j] = int(values[j]) if x.ndim == 1 else values[j].astype(np.int64)
        return dict(zip(self.names, values, strict=True))
