"""Checks of what an objective hands back."""

import reprlib
from typing import Any

import numpy as np

from sjade._support.arrays import Floats


class BadObjective(TypeError):
    """A mistake in the objective, which no retry would mend."""


def as_value(returned: Any) -> float:
    """One number, however it is wrapped: `v`, `np.array([v])` and `np.array([[v]])` are alike."""
    if isinstance(returned, float):
        return returned
    numbers = None if isinstance(returned, tuple) else _as_numbers(returned)
    if numbers is None or numbers.size != 1:
        raise BadObjective(
            f"The objective must return one real number; got {reprlib.repr(returned)}"
        )
    return numbers.item()


def as_values(returned: Any, count: int) -> Floats:
    numbers = _as_numbers(returned)
    if numbers is None or numbers.size != count or count not in (1, *numbers.shape):
        shape = "" if numbers is None else f" of shape {numbers.shape}"
        raise BadObjective(
            f"Expected one real number for each of {count} points; "
            f"got {reprlib.repr(returned)}{shape}"
        )
    return numbers.ravel()


def _as_numbers(returned: Any) -> Floats | None:
    """None for text, None and complex numbers, all of which NumPy would happily convert."""
    try:
        if np.ma.isMaskedArray(returned):
            returned = np.ma.filled(returned.astype(float), np.nan)
        numbers = np.asarray(returned)
        if numbers.dtype == object and all(hasattr(item, "__float__") for item in numbers.flat):
            return numbers.astype(float)
        return numbers.astype(float) if numbers.dtype.kind in "biuf" else None
    except (TypeError, ValueError):
        return None


def values_agree(now: float, stored: float, typical: float = 0.0) -> bool:
    """Up to what another processor or a spreadsheet's 15 digits can do to a `typical` value."""
    return bool(np.isclose(now, stored, rtol=1e-9, atol=1e-10 * typical, equal_nan=True))
