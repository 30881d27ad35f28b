"""The axis on which errors are drawn: logarithmic, with a labelled floor and one notation."""

from typing import Any

import numpy as np

ERROR_FLOOR = 1e-8
PLAIN_RANGE = 1e-3, 1e5  # an axis with any tick beyond it is written in powers of ten throughout


def is_logarithmic(errors: Any) -> bool:
    """Values of a problem with no known optimum may be negative, and then get a plain axis."""
    return not np.any(np.asarray(errors) < 0)


def drawable(errors: Any, log: bool) -> Any:
    """An error of 0 is drawn at the floor, and an infinite one not at all."""
    errors = np.where(np.isfinite(errors), errors, np.nan)
    # A mean over solved and unsolved runs passes below the floor on its way to 0.
    return np.maximum(errors, ERROR_FLOOR) if log and (errors == 0).any() else errors


def error_axis(errors: Any, title: str = "", most_ticks: int = 6) -> dict[str, Any]:
    """A log axis whose floor is labelled whenever an error of 0 is drawn on it."""
    errors = np.asarray(errors, dtype=float)
    errors = errors[np.isfinite(errors)]
    if not is_logarithmic(errors):
        return {"title": {"text": title.replace("error", "value")}, "exponentformat": "power"}
    axis: dict[str, Any] = {"type": "log", "title": {"text": title}}
    if not errors.size:
        return axis
    low, high = np.log10(drawable(np.array([errors.min(), errors.max()]), log=True))
    # Errors that differ only in their last digits would get ticks that all read alike.
    room = max(0.04 * (high - low), 0.002) if high > low else 0.3
    ticks = _ticks(low - room, high + room, most_ticks) if errors.max() else [ERROR_FLOOR]
    is_plain = PLAIN_RANGE[0] <= min(ticks) and max(ticks) <= PLAIN_RANGE[1]
    labels = {tick: f"{tick:,.6g}" if is_plain else _as_power(tick) for tick in ticks}
    if errors.min() == 0:
        labels[ERROR_FLOOR] = "0 (≤10<sup>−8</sup>)"
    extent = {"range": [low - room, high + room]}
    return axis | extent | {"tickvals": list(labels), "ticktext": list(labels.values())}


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers between 10^low and 10^high. Plotly's own would label 200 as a bare 2."""
    if high - low < 0.9:
        span = 10**high - 10**low
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(span / most))
        step = min(steps[steps >= span / most][0], steps[steps <= span / 2][-1])  # two at least
        return (step * np.arange(np.ceil(10**low / step), 10**high // step + 1)).tolist()
    per_decade = most / (high - low)
    multiples = (1, 2, 5) if per_decade > 3 else (1, 3) if per_decade > 1.8 else (1,)
    step = max(1, int(np.ceil(1.1 / per_decade)))
    powers = range(int(np.floor(low) if step == 1 else np.ceil(low)), int(min(high, 307)) + 1, step)
    ticks = (float(f"{multiple}e{power}") for power in powers for multiple in multiples)
    return [tick for tick in ticks if low <= np.log10(tick) <= high] or [10 ** np.rint(low)]


def _as_power(tick: float) -> str:
    digits, power = f"{tick:.4e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}×"
    return f"{factor}10<sup>{int(power)}</sup>".replace("-", "−")
