"""Many settings of one method: every combination of some values, or a spread over ranges."""

import warnings
from collections.abc import Iterable
from dataclasses import fields, replace
from itertools import islice, product
from math import prod
from typing import Any

import numpy as np

from sjade._support.checks import one_of, whole_number
from sjade.algorithm.presets import settings_of
from sjade.algorithm.state import EDGE
from sjade.running.space import Space
from sjade.running.variables import Integer, Variable

MOST_SWEPT = 100_000


def sweep(method: Any, **values: Iterable[Any]) -> list[Any]:
    """A method at every combination of the given settings.

    >>> [settings.label for settings in sweep("jade-knn", archive=[2, 20])]
    ['jade-knn archive=2', 'jade-knn']
    """
    for name, options in values.items():
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise TypeError(f"{name} must be a list of values to try; got {options!r}")
    lists = [list(islice(options, MOST_SWEPT + 1)) for options in values.values()]
    if prod(map(len, lists)) > MOST_SWEPT:
        raise ValueError(f"A sweep may have up to {MOST_SWEPT:,} combinations of values")
    return _varied(method, list(values), product(*lists))


def design(
    method: Any, points: int = 64, *, kind: str = "sobol", seed: int = 0, **ranges: Any
) -> list[Any]:
    """A method at `points` places, spread over the ranges of its settings by a "sobol" sequence or
    at "random". A range is a pair, `Integer(...)` or `Log(...)`; a list gives choices.

    >>> len(design("jade-knn", 8, archive=Integer(2, 50, log=True), p=(0.05, 0.5)))
    8
    """
    from scipy.stats import qmc

    points = whole_number("points", points, 2, MOST_SWEPT)
    one_of("kind", kind, ["sobol", "random"])
    choices = {name: options for name, options in ranges.items() if isinstance(options, list)}
    space = Space({name: _as_variable(method, name, bound) for name, bound in ranges.items()})
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore"):  # that a power of two would be more even
        shares = qmc.Sobol(space.dim, rng=rng).random(points) if kind == "sobol" else None
    X = space.decode(
        EDGE * (2 * (rng.random((points, space.dim)) if shares is None else shares) - 1)
    )
    rows = (
        tuple(value if type(value) is int else float(f"{value:.3g}") for value in point.values())
        for point in map(space.by_name, X)
    )
    return _varied(
        method,
        space.names,
        (
            [
                choices[name][int(value)] if name in choices else value
                for name, value in zip(space.names, row, strict=True)
            ]
            for row in dict.fromkeys(rows)
        ),
    )


def is_whole(method: Any, setting: str) -> bool:
    """Does the setting take whole numbers only?"""
    kind = {field.name: field.type for field in fields(settings_of(method))}.get(setting)  # type: ignore[arg-type]
    return setting == "population" or kind in (int, int | None)


def _as_variable(method: Any, name: str, bound: Any) -> Any:
    if isinstance(bound, list):
        return Integer(0, len(bound) - 1)
    if isinstance(bound, tuple) and len(bound) == 2:
        bound = Variable(*bound)
    return (
        replace(bound, integer=True)
        if isinstance(bound, Variable) and is_whole(method, name)
        else bound
    )


def _varied(method: Any, names: list[str], rows: Iterable[Any]) -> list[Any]:
    base: Any = settings_of(method)
    for name in names:
        one_of(f"A setting of {base.label}", name, [field.name for field in fields(base)])
    return [replace(base, **dict(zip(names, row, strict=True))) for row in rows]
