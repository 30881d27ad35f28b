"""The kinds of variable, and the checks of their bounds."""

import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

MOST_CHOICES = 100
MISSING = ("", "none", "nan", "na", "n/a", "<na>", "null")  # a table reads each of these as empty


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
    """A variable that takes whole values, from `low` to `high` inclusive."""
    return Variable(low, high, integer=True, log=log)


def Log(low: float, high: float) -> Variable:
    """A positive variable whose orders of magnitude are all searched alike."""
    return Variable(low, high, log=True)


@dataclass(frozen=True, init=False)
class Categorical:
    """A variable that takes one of some choices, which have no order.

    >>> Categorical(["adam", "sgd", None]).index("SGD")
    1
    """

    choices: tuple[Any, ...]
    # Inside sjade a choice travels as its place in the list.
    low, integer, log = 0.0, True, False

    def __init__(self, choices: Iterable[Any]) -> None:
        if isinstance(choices, str | Set | Mapping) or not isinstance(choices, Iterable):
            raise ValueError(f"Categorical takes a list, such as ['adam', 'sgd']; got {choices!r}")
        plain = (each.item() if isinstance(each, np.generic) else each for each in choices)
        object.__setattr__(self, "choices", tuple(plain))
        if not 1 <= len(self.choices) <= MOST_CHOICES:
            raise ValueError(
                f"Categorical takes 1 to {MOST_CHOICES} choices, not {self.high + 1:g}"
            )
        if len(set(self.labels)) < len(self.choices):
            raise ValueError(f"Choices must differ when written as text; got {self.labels}")

    @property
    def high(self) -> float:
        return len(self.choices) - 1.0

    @property
    def labels(self) -> list[str]:
        return list(map(_label, self.choices))

    def index(self, given: Any) -> int:
        """Of a choice, or of its text as a spreadsheet may have respelled it."""
        labels, text = self.labels, _label(given)
        for spelled in (str, _loosely):
            found = [i for i, label in enumerate(labels) if spelled(label) == spelled(text)]
            if len(found) == 1:
                return found[0]
        raise ValueError(f"{text!r} is not one of the choices {', '.join(labels)}")


def _label(choice: Any) -> str:
    return re.sub(r" at 0x\w+", "", getattr(choice, "__name__", None) or str(choice))


def _loosely(label: str) -> Any:
    label = label.strip().removeprefix("'").casefold()
    if label in MISSING:
        return None
    with suppress(ValueError):
        return f"{float(label.replace(',', '.')):.12g}"
    return label


def checked_variable(name: str, bound: Any) -> Variable | Categorical:
    if isinstance(bound, Categorical):
        return bound
    if not isinstance(bound, Variable):
        hint = ". For a list of choices, write sjade.Categorical([...])"
        if isinstance(bound, str) or not hasattr(bound, "__len__") or len(bound) != 2:
            raise ValueError(
                f"The bounds of {name} must be a pair (low, high); got {bound!r}{hint}"
            )
        if isinstance(bound, Set | Mapping):
            raise ValueError(f"The bounds of {name} must be an ordered pair; got {bound!r}{hint}")
        bound = Variable(*bound)
    low, high = bound.low, bound.high
    if isinstance(low, bool | np.bool_) or isinstance(high, bool | np.bool_):
        rule = (
            "must be numbers; for a switch, write sjade.Integer(0, 1) or sjade.Categorical([...])"
        )
    elif isinstance(low, str) or isinstance(high, str):
        rule = "must be finite numbers; for a list of choices, write sjade.Categorical([...])"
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
