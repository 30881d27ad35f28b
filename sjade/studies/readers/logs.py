"""The logs of IOHprofiler and COCO, read by the optional `iohinspector` package."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from sjade._support.checks import optional_module
from sjade.problems import SUITES
from sjade.studies.readers.curves import Curve, in_suite


def is_log(path: Path) -> bool:
    return path.suffix == ".info" or (path.suffix == ".json" and path.name.startswith("IOH"))


def curves_of_log(path: Path, suite: str | None) -> list[Curve]:
    reader, is_coco = (
        optional_module("iohinspector.data", extra="logs").Dataset,
        path.suffix == ".info",
    )
    with warnings.catch_warnings(record=True, action="always") as complaints:
        log = (reader.from_coco_info if is_coco else reader.from_json)(str(path))
    if log is None:
        raise ValueError(str(complaints[-1].message).partition(": ")[2] or "it is empty")
    if log.function.maximization:
        raise ValueError("its problem was maximised, and sjade compares errors that fall")
    suite = log.suite.lower() if log.suite.lower() in SUITES else suite
    place = in_suite(suite, log.function.id) if suite else {"problem": log.function.name}
    place["problem"] = place["problem"] or f"F{log.function.id}"
    # The library drops COCO's instances, which stand before each run's count and result.
    instances = iter(re.findall(r"(\d+):\d+\|", path.read_text()) if is_coco else ())
    curves = []
    for scenario in log.scenarios:
        for run, (nfev, errors) in zip(scenario.runs, _runs_of(scenario, is_coco), strict=True):
            place["instance"] = int(next(instances, run.instance))
            spent = {"budget": run.evals, "nfev": np.append(nfev, run.evals)}
            curves.append(
                Curve(
                    log.algorithm.name,
                    dim=scenario.dimension,
                    run=run.id - 1,
                    **spent,
                    **place,
                    errors=np.append(errors, errors.min()),
                    has_every_improvement=True,
                )
            )
    return curves


def _runs_of(scenario: Any, is_coco: bool) -> list[tuple[Any, Any]]:
    data = Path(scenario.data_file).name
    try:
        rows = scenario.load(is_coco=is_coco).select("run_id", "evaluations", "raw_y").to_numpy()
    except Exception as error:  # polars has kinds of its own
        raise ValueError(f"{data}: {error}") from None
    runs = []
    for run in scenario.runs:
        _, nfev, errors = rows[rows[:, 0] == run.id].T
        # The library passes over faulty lines in silence, so its summary is the check.
        if not nfev.size or not np.isclose(errors.min(), run.best.y, rtol=0.06, atol=1e-8):
            raise ValueError(
                f"in {data}, run {run.id} does not reach its stated best, {run.best.y:g}"
            )
        runs.append((nfev.astype(int), errors))
    return runs
