"""What may be evaluated: no point twice, and none that violates a cheap constraint."""

import warnings
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.algorithm.state import EDGE
from sjade.algorithm.task import Task

EQUAL = 1e-9  # how closely an equality is met, as a share of its usual spread
NUDGE = 1e-7 * EDGE  # for slopes by finite differences
MARGINS = (1e-12, 1e-9, 1e-6)  # tried in turn, since SLSQP may end just outside
MOST_REPAIRS = 2  # among one group of candidates


def are_met(at_most: Floats, exactly: Floats) -> bool:
    return bool((at_most <= 0).all() and (np.abs(exactly) <= EQUAL).all())


class Gate:
    def __init__(self, task: Task) -> None:
        self._task, self._seen = task, set[bytes]()
        self.candidates = 0  # looked at since the last values came

    def remember(self, X: Floats) -> None:
        self._seen.update(self._keys(X))

    def remember_as_run(self, X: Floats) -> None:
        self._seen.update(map(bytes, X))
        self.candidates = 0

    def all_that_are_new(self, X: Floats, most: int) -> list[int]:
        new = {key: row for row, key in enumerate(self._keys(X)) if key not in self._seen}
        self._seen.update(list(new)[:most])
        return list(new.values())[:most]

    def first_of(self, X: Floats) -> tuple[int, Floats] | None:
        """The first candidate that may pass, or else one that can be repaired, and its place."""
        self.candidates += len(X)
        for place, key in enumerate(self._keys(X)):
            if self._admits(X[place], key):
                return place, X[place]
        for place, x in enumerate(X[:MOST_REPAIRS] if self._task.excess else ()):
            if self._admits(x := self.repaired(x), self._keys(x[np.newaxis])[0]):
                return place, x
        return None

    def repaired(self, x: Floats) -> Floats:
        """The nearest point that meets the cheap constraints and differs only in continuous
        variables, if one is found."""
        from scipy.optimize import minimize

        free, moved = self._task.is_continuous, x
        for margin in MARGINS if self._task.excess and free.any() else ():
            if self._is_allowed(moved):
                break
            basis = EDGE * np.eye(x.size)[free]
            with warnings.catch_warnings(action="ignore"):  # older SLSQPs warn that they clip
                found = minimize(
                    lambda u: (u @ u / 2, u),
                    np.zeros(len(basis)),
                    jac=True,
                    method="SLSQP",
                    bounds=np.column_stack([-1 - x[free] / EDGE, 1 - x[free] / EDGE]),
                    constraints=self.for_slsqp(x, basis, margin),
                    options={"ftol": 1e-14, "maxiter": 30},
                )
            moved = np.clip(x + np.nan_to_num(found.x) @ basis, -EDGE, EDGE)
        return moved

    def for_slsqp(self, origin: Floats, basis: Floats, margin: float) -> list[dict[str, Any]]:
        """The cheap constraints, as functions of u at the points origin + u @ basis."""
        excess: Any = self._task.excess

        def constraint(kind: str, part: int, margin: float) -> dict[str, Any]:
            def slopes(u: Floats) -> Floats:
                x = np.clip(origin + u @ basis, -EDGE, EDGE)
                inwards = np.where(x > 0, -NUDGE, NUDGE)
                changes = [excess(y)[part] for y in x + np.diag(inwards)] - excess(x)[part]
                return (changes.T / inwards) @ basis.T

            units = np.linalg.norm(slopes(np.zeros(len(basis))), axis=1)
            units = np.where(units > 0, units, 1.0)
            return {
                "type": kind,
                "fun": lambda u: -excess(origin + u @ basis)[part] / units - margin,
                "jac": lambda u: -slopes(u) / units[:, np.newaxis],
            }

        kinds = [("ineq", 0, margin), ("eq", 1, 0.0)] if excess else []
        return [constraint(*kind) for kind in kinds if excess(origin)[kind[1]].size]

    def _keys(self, X: Floats) -> list[bytes]:
        return list(map(bytes, self._task.in_user_units(X)))

    def _is_allowed(self, x: Floats) -> bool:
        return self._task.excess is None or are_met(*self._task.excess(x))

    def _admits(self, x: Floats, key: bytes) -> bool:
        may_pass = (self._task.noisy or key not in self._seen) and self._is_allowed(x)
        if may_pass:
            self._seen.add(key)
        return may_pass
