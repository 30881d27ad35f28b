"""What counts as better in a run, and which evaluation has come closest."""

from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.checks import real_number
from sjade.running.calls import Calls, Details
from sjade.running.constraints import CheapConstraints
from sjade.running.space import Space
from sjade.running.values import BadObjective


class Goal:
    """The search minimises the user's values times `sign`."""

    def __init__(
        self, space: Space, sign: float, target: Any, cheap: CheapConstraints | None
    ) -> None:
        self._space, self._sign, self._cheap = space, sign, cheap
        self.has_target = target is not None
        self._target = sign * real_number("target", target, -1e300, 1e300) if self.has_target else 0
        self.start_afresh()

    def start_afresh(self) -> None:
        self._names: list[str] | None = None  # of the constraints, once an evaluation shows them
        self._standing = np.inf, np.inf  # the best point's violation and value
        self._x: Floats | None = None
        self.details = Details()

    @property
    def is_reached(self) -> bool:
        return self.has_target and self._standing <= (0, self._target)

    def for_search(self, calls: Calls) -> tuple[Floats, Floats]:
        """The values to minimise, and the constraints. A point that the user ran although it
        violates a cheap constraint counts as a failure."""
        y = calls.values if self._sign > 0 else -calls.values
        if self._cheap:
            y = np.where([self._cheap.are_met(x) for x in calls.X], y, np.nan)
        return y, calls.constraints(self._names) if self._names else calls.X[:, :0]

    def check(self, calls: Calls) -> None:
        """Every evaluation with a finite value must give the same constraints."""
        if not calls.details and not self._names:
            if self._names is None and np.isfinite(calls.values).any():
                self._names = []
            return
        names = self._names
        for x, value, details in calls.rows():
            given = list(details.constraints)
            if names is None and (given or np.isfinite(value)):
                names = given
            if np.isfinite(value) and set(given) != set(names or ()):
                raise BadObjective(
                    f"Every evaluation must give the same constraints, but {self._space.shown(x)} "
                    f"has {given or 'none'} and earlier ones have {names or 'none'}. A warm start "
                    "needs them too, as columns constraint_1, constraint_2, …"
                )
        self._names = names

    def note(self, calls: Calls) -> None:
        self.check(calls)
        y, G = self.for_search(calls)
        if not y.size:
            return
        row, violation = int(y.argmin()), 0.0
        if G.size or y[row] != y[row]:  # argmin stops at the first NaN
            violations = np.where(np.isnan(y), np.nan, G.max(axis=1, initial=0))
            violation = violations[row := int(np.lexsort((y, violations))[0])]
        if (violation, y[row]) < self._standing:
            self._standing, self._x = (violation, y[row]), calls.X[row]
            self.details = calls.details.get(row, Details())

    @property
    def why_there_is_no_best(self) -> str:
        if self._x is None or not self._standing[0]:
            return "No evaluation gave a finite value."
        return (
            f"No feasible point was found: the closest, {self._space.argument(self._x)}, violates "
            f"a constraint by {self._standing[0]:.3g}."
        )
