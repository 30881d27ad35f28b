"""The answer of a noisy run: not the luckiest value, but the point that is best on average."""

from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.algorithm.screen.evaluations import OUTSIDER, Evaluations
from sjade.algorithm.screen.noise import estimate_the_best
from sjade.algorithm.task import Task
from sjade.algorithm.threads import ONE_THREAD
from sjade.running.calls import Calls, Details


def recommendation(calls: Calls, y: Floats, G: Floats, task: Task, sign: float) -> dict[str, Any]:
    """As fields of a `Result`."""
    known, X = Evaluations(task.dim), task.in_box(calls.X)
    known.settle(known.add(X, OUTSIDER), X, y, G)
    with ONE_THREAD:
        row, mean, error = estimate_the_best(known, task)
    details = calls.details.get(row, Details())
    return {
        "point": np.array(calls.X[row]),
        "fun": sign * mean,
        "stderr": error,
        "details": details,
    }
