"""What all readers share: from the curves that a file holds to the rows of a store."""

import hashlib
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sjade._support.arrays import Floats, Indices
from sjade.problems import SUITES
from sjade.studies.checkpoints import checkpoints
from sjade.studies.results import errors_of
from sjade.studies.store import table_of

FEWEST_DIGITS, ALL_DIGITS = 4, 15  # a file with fewer or more is taken to be exact
MOST_EXTRA_CHECKPOINTS = 50


class Curve(NamedTuple):
    """One run. `errors` are the best so far after `nfev` evaluations."""

    method: str
    problem: str
    dim: int
    run: int
    budget: int
    nfev: Indices
    errors: Floats
    has_every_improvement: bool = False  # or else nothing is known between two rows
    suite: str | None = None
    function: int | None = None
    instance: int | None = None
    seed: int | None = None
    has_optimum: bool = True  # or else the errors are plain values


def in_suite(suite: str, function: int, instance: int = 1) -> dict[str, Any]:
    kind = SUITES[suite].function
    if function not in kind.numbers:
        raise ValueError(f"{suite} has no function {function}")
    place = {"suite": suite, "function": function, "instance": instance}
    return place | {"problem": kind.name_of(function)}


def table_of_curves(curves: list[Curve], source: str) -> pa.Table:
    digests = {curve.method: hashlib.sha256() for curve in curves}
    for curve in curves:
        digests[curve.method].update(repr(curve[:5]).encode() + curve.errors.tobytes())
    precision = _precision(np.concatenate([curve.errors for curve in curves]))
    logged = np.unique(np.concatenate([curve.nfev for curve in curves]))
    extra = logged if logged.size <= MOST_EXTRA_CHECKPOINTS else logged[:0]
    rows = []
    for number, curve in enumerate(curves):
        identity, (grid, best) = (
            digests[curve.method].hexdigest()[:24],
            _on_checkpoints(curve, extra),
        )
        rows.append(
            curve._asdict()
            | {"key": f"{identity}-{number}", "method_identity": identity, "source": source}
            | {"nfev": int(curve.nfev[-1]), "optimum": 0.0 if curve.has_optimum else None}
            | {"checkpoints": grid, "best": best, **precision}
        )
    return table_of(rows)


def _on_checkpoints(curve: Curve, extra: Indices) -> tuple[Indices, Floats]:
    """Only where the file says what the best was: on a row, between equal rows, or at the end."""
    nfev, best = curve.nfev, np.minimum.accumulate(curve.errors)
    if len(nfev) == 1:
        return np.array([curve.budget]), best
    grid = np.union1d(checkpoints(curve.budget), extra)
    grid = grid[(nfev[0] <= grid) & (grid <= curve.budget)]
    before = np.searchsorted(nfev, grid, side="right") - 1
    after = np.minimum(before + 1, len(nfev) - 1)
    errors = errors_of(best, 0.0 if curve.has_optimum else np.nan)
    is_known = (
        (nfev[before] == grid) | (errors[before] == errors[after]) | curve.has_every_improvement
    )
    return grid[is_known], best[before[is_known]]


def _precision(numbers: Floats) -> dict[str, int]:
    """The significant `digits` that the file was written with, or else its fixed `decimals`."""
    numbers = np.unique(np.abs(numbers[np.isfinite(numbers) & (numbers != 0)]))
    spellings = [Decimal(repr(each)) for each in numbers[:: 1 + numbers.size // 2_000].tolist()]
    digits = np.array([len(each.as_tuple().digits) for each in spellings])
    decimals = np.array([-int(each.as_tuple().exponent) for each in spellings])
    if not spellings or (not np.any(numbers % 1) and numbers.max() < 1e6):
        return {}
    # With fixed decimals, numbers of very different sizes all reach the last place.
    sizes = (digits - decimals)[decimals == decimals.max()]
    if np.ptp(sizes) > 1 and decimals.max() >= FEWEST_DIGITS - 1:
        return {"decimals": int(decimals.max())} if decimals.max() < ALL_DIGITS else {}
    most = max(len(each.normalize().as_tuple().digits) for each in spellings)
    return {"digits": most} if FEWEST_DIGITS <= most < ALL_DIGITS else {}
