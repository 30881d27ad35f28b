"""Cheap constraints, given in SciPy's forms."""

from collections.abc import Callable, Mapping
from typing import Any

import cloudpickle
import numpy as np

from sjade._support.arrays import Floats
from sjade._support.text import reason_of
from sjade.algorithm.jade import random_points
from sjade.algorithm.screen.gate import are_met
from sjade.running.space import Space

SAMPLES = 20  # random points, which show how large each constraint usually is


def usual_spread(values: Floats) -> Floats:
    """Each column's median distance from its median, over its finite values; 1 where that is 0."""
    finite = np.ma.masked_invalid(values)
    spread = np.ma.median(np.abs(finite - np.ma.median(finite, axis=0)), axis=0).filled(0)
    return np.where(spread > 0, spread, 1.0)


class CheapConstraints:
    """Each is low ≤ function(x) ≤ high. A function gets the same argument as the objective."""

    def __init__(self, given: Any, space: Space) -> None:
        listed = given if isinstance(given, list | tuple) else [given]
        self._space, self._parts = space, [_bounded(each, space) for each in listed]
        X = space.decode(random_points(np.random.default_rng(0), SAMPLES, space.dim))
        sizes = [self._one(number, X[0]).size for number in range(len(listed))]
        ends = [
            np.broadcast_arrays(*part[1:], np.zeros(n))[:2]
            for part, n in zip(self._parts, sizes, strict=True)
        ]
        self._low, self._high = np.hstack([np.reshape(pair, (2, -1)) for pair in ends]).astype(
            float
        )
        if self._low.size != sum(sizes) or not (self._low <= self._high).all():
            raise ValueError("Each of the constraints needs one lb ≤ ub for each of its values")
        self._is_equality = self._low == self._high
        self._units = usual_spread(np.array([self._values(x) for x in X]))

    def __getstate__(self) -> bytes:
        """A result holds these, and can go to another process even if they are lambdas."""
        return cloudpickle.dumps(vars(self))

    def __setstate__(self, packed: bytes) -> None:
        vars(self).update(cloudpickle.loads(packed))

    def excess(self, x: Floats) -> tuple[Floats, Floats]:
        """What must be at most 0 and what must be 0, each in units of its usual spread."""
        below, above = self._gaps(x)
        is_open = ~self._is_equality
        sides = below[is_open & (self._low > -np.inf)], above[is_open & (self._high < np.inf)]
        return np.concatenate(sides), above[self._is_equality]

    def room(self, x: Floats) -> dict[str, float]:
        """How far inside each constraint a point lies, in the same units."""
        room = -np.maximum(*self._gaps(x))
        return {f"cheap constraint {number}": each for number, each in enumerate(room.tolist(), 1)}

    def are_met(self, x: Floats) -> bool:
        return are_met(*self.excess(x))

    def _gaps(self, x: Floats) -> tuple[Floats, Floats]:
        values = self._values(x)
        return (self._low - values) / self._units, (values - self._high) / self._units

    def _values(self, x: Floats) -> Floats:
        return np.concatenate([self._one(number, x) for number in range(len(self._parts))])

    def _one(self, number: int, x: Floats) -> Floats:
        try:
            values = np.asarray(self._parts[number][0](x))
            if values.dtype.kind not in "iuf":
                raise TypeError(f"it must return numbers, such as 10 - x[0]; got {values!r}")
        except Exception as error:
            point = self._space.argument(x)
            error.add_note(f"Constraint {number + 1} failed at {point}: {reason_of(error)}")
            raise
        return values.astype(float).ravel()


def _bounded(given: Any, space: Space) -> tuple[Callable[[Floats], Any], Any, Any]:
    if hasattr(given, "A"):
        columns = np.abs(given.A).sum(axis=0).ravel()
        if columns.size != len(space.names) or columns[list(space.categories)].any():
            raise ValueError(
                f"A LinearConstraint needs a column for each of the {len(space.names)} variables, "
                "with zeros for a categorical one"
            )
        return (lambda x: given.A @ x), given.lb, given.ub
    if hasattr(given, "fun"):
        return (lambda x: given.fun(space.argument(x))), given.lb, given.ub
    if hasattr(given, "lb"):
        return np.array, given.lb, given.ub
    if isinstance(given, Mapping) and given.get("type") in ("eq", "ineq") and "fun" in given:
        high = 0 if given["type"] == "eq" else np.inf
        return (lambda x: given["fun"](space.argument(x), *given.get("args", ()))), 0, high
    raise TypeError(
        "constraints must be SciPy's LinearConstraint or NonlinearConstraint, or dicts such as "
        f"{{'type': 'ineq', 'fun': g}}, which means g(x) ≥ 0; got {given!r}"
    )
