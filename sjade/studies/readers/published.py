"""A folder or a zip of published results: a CEC entrant's matrices, or logs."""

import re
import warnings
import zipfile
import zlib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from sjade.studies.readers.cec_matrices import ENDINGS, curves_of_matrix, is_matrix
from sjade.studies.readers.curves import Curve, table_of_curves
from sjade.studies.readers.logs import curves_of_log, is_log

MOST_UNPACKED_BYTES = 2_000_000_000


def is_published(path: Path) -> bool:
    if path.is_dir():
        return not any(path.glob("*.parquet")) and bool(_files_in(path))
    with path.open("rb") as file:
        has_names = re.search(rb"(?i)method", file.read(5_000))  # as our own CSV files do
    return path.suffix.lower() == ".zip" or is_log(path) or (is_matrix(path) and not has_names)


def table_from_published(path: Path, budget: int | None, suite: str | None) -> pa.Table:
    if path.suffix.lower() != ".zip" or path.is_dir():
        return _published(_files_in(path) if path.is_dir() else [path], path, budget, suite)
    with TemporaryDirectory() as folder:
        _unpack(path, Path(folder))
        return _published(_files_in(Path(folder)), path, budget, suite)


def _files_in(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in files if not path.name.startswith(".") and path.suffix != ".damaged"]


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError(
                    f"{path.name} unpacks to more than {MOST_UNPACKED_BYTES / 1e9:g} GB"
                )
            archive.extractall(folder)
    except (zipfile.BadZipFile, RuntimeError, zlib.error) as error:
        raise ValueError(f"Cannot read {path.name}: {error}") from None


def _published(files: list[Path], source: Path, budget: int | None, suite: str | None) -> pa.Table:
    """Every file that cannot be read is named, and then nothing is loaded."""
    logs = [path for path in files if is_log(path)]
    tables = [path for path in files if path.suffix.lower() in ENDINGS and not logs]
    curves: dict[Path, list[Curve]] = {}
    faults = []
    for path in logs or [path for path in tables if is_matrix(path)]:
        try:
            curves[path] = (
                curves_of_log(path, suite) if logs else curves_of_matrix(path, suite, source.stem)
            )
        except ValueError as fault:
            faults.append(
                f"Cannot read {path.name}: {str(fault).removeprefix(f'Cannot read {path.name}: ')}"
            )
    if faults:
        raise ValueError(
            "\n".join(faults[:10] + [f"and {len(faults) - 10} more"] * (len(faults) > 10))
        )
    if not curves:
        raise ValueError(f"{source} holds no store, no log and no file named like NAME_12_10.txt")
    if others := [path.name for path in tables if path not in curves]:
        message = f"Left out, as their names give no function and dimension: {', '.join(others)}"
        warnings.warn(message, stacklevel=3)
    joined = _with_one_budget(curves, budget) if logs else _without_twins(curves)
    return table_of_curves(sorted(joined, key=lambda c: (c.function or 0, c.dim)), source.name)


def _without_twins(files: dict[Path, list[Curve]]) -> list[Curve]:
    seen: dict[tuple[str, str, int], Path] = {}
    for path, (first, *_) in files.items():
        if (other := seen.setdefault(first[:3], path)) != path:
            raise ValueError(
                f"{other.name} and {path.name} both hold {first.method} on {first.problem}"
            )
    return [curve for curves in files.values() for curve in curves]


def _with_one_budget(files: dict[Path, list[Curve]], budget: int | None) -> list[Curve]:
    """A solved run stops early, so a method's longest run says what the budget was."""
    curves, counts = [curve for each in files.values() for curve in each], Counter[Any]()
    longest = {(c.method, c.dim): c.budget for c in sorted(curves, key=lambda c: c.budget)}
    for i, curve in enumerate(curves):
        allowed = budget or longest[curve.method, curve.dim]
        curves[i] = curve._replace(
            budget=allowed, run=counts[which := (*curve[:3], curve.instance)]
        )
        counts[which] += 1
    return curves
