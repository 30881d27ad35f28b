"""A CEC entrant's files: one for each function and dimension, with a column for each run."""

import re
from pathlib import Path

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade.studies.readers.curves import Curve, in_suite
from sjade.tables import decode, read_limited

ENDINGS = (".txt", ".dat", ".csv", ".tsv")
# NAME_12_10.txt, and also NAME__12_10, NAME-F12-D10 and NAME_12_10D.
FILE_NAME = re.compile(r"(.*?)[\s_-]*(?:(?<![a-z])f)?(?<!\d)(\d+)[\s_-]+d?(\d+)d?", re.IGNORECASE)
TITLE_LINES = re.compile(r'\A(?:[ \t\r,;"]*(?!nan|inf)(?:(?:[^\W\d]|#).*)?\n)+', re.IGNORECASE)
PERCENTAGES = {"cec2013": [1, *range(10, 101, 10)], "cec2017": [1, 2, 3, 5, *range(10, 101, 10)]}
BUDGETS_OF_2022 = {10: 200_000, 20: 1_000_000}


def is_matrix(path: Path) -> bool:
    return path.suffix.lower() in ENDINGS and FILE_NAME.fullmatch(path.stem) is not None


def curves_of_matrix(path: Path, suite: str | None, folder: str) -> list[Curve]:
    name, function, dim = FILE_NAME.fullmatch(path.stem).groups()  # type: ignore[union-attr]
    if suite not in (*PERCENTAGES, "cec2022"):
        raise ValueError(
            "it does not say which competition it is from. Give suite='cec2013' or the like"
        )
    nfev, errors = _checkpoints(suite, int(dim)), _numbers(decode(read_limited(path), path.name))
    if suite == "cec2022" and len(errors) == nfev.size + 1:
        errors = errors[:-1]  # the evaluations that each run took
    if len(errors) != nfev.size:
        raise ValueError(
            f"it has {len(errors)} rows, but {suite} has one for each of {nfev.size} checkpoints"
        )
    if (np.diff(errors, axis=0) > 1e-4 * np.abs(errors[:-1]) + 1e-7).any():
        raise ValueError("its numbers rise down a column, so they are not a run's best errors")
    if errors.min() < -1e-6:
        raise ValueError("it has negative numbers, so they are values and not errors")
    place, budget = in_suite(suite, int(function)), int(nfev[-1])
    return [
        Curve(
            name or folder, dim=int(dim), run=run, budget=budget, nfev=nfev, errors=column, **place
        )
        for run, column in enumerate(errors.T)
    ]


def _checkpoints(suite: str, dim: int) -> Indices:
    if suite in PERCENTAGES:
        return 100 * dim * np.array(PERCENTAGES[suite])
    if dim not in BUDGETS_OF_2022:
        raise ValueError(f"cec2022 has no dimension {dim}")
    return np.floor(float(dim) ** (np.arange(16) / 5 - 3) * BUDGETS_OF_2022[dim] + 1e-6).astype(int)


def _numbers(text: str) -> Floats:
    """A comma is a decimal mark if something else parts the cells and no number has a point."""
    text = TITLE_LINES.sub("", text)
    if "." not in text and re.search(r"\d,\d+(?:e[-+]?\d+)?[; \t]+[-\d]", text, re.IGNORECASE):
        text = text.replace(",", ".")
    rows = [cells for line in text.splitlines() if (cells := re.findall(r'[^\s,;|"]+', line))]
    if len(widths := sorted(set(map(len, rows)))) != 1:
        raise ValueError(f"its rows have {' or '.join(map(str, widths)) or 'no'} numbers")
    numbers = np.array(rows, dtype=float)
    if np.isnan(numbers).any():
        raise ValueError("it has a NaN")
    return numbers
