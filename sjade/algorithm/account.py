"""What a run of `jade-screen` has paid for, so that it never pays twice."""

from collections.abc import Generator
from typing import TypeVar

import numpy as np

from sjade.algorithm.state import first_record
from sjade.algorithm.task import Task
from sjade.arrays import Floats

Answer = TypeVar("Answer")
Asking = Generator[Floats, Floats, Answer]  # a part of a Conversation that ends with an answer


class Account:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.now = first_record(mu_F=np.nan, mu_CR=np.nan, n_init=0)
        self._paid: dict[bytes, float] = {}
        if task.earlier is not None and len(task.earlier[1]):
            X, y = task.earlier
            self._paid.update(zip(self._keys(X), y, strict=True))
            self.now["best"] = np.fmin.reduce(y)

    @property
    def nfev(self) -> int:
        return int(self.now["nfev"])

    @property
    def goes_on(self) -> bool:
        return self.nfev < self.task.budget and not self.now["best"] <= self.task.target

    def unpaid(self, points: Floats) -> dict[bytes, Floats]:
        pairs = zip(self._keys(points), points, strict=True)
        return {key: point for key, point in pairs if key not in self._paid}

    def evaluate(self, points: Floats, candidates: int = 0) -> Asking[Floats]:
        """A point that the budget cannot pay for gets NaN."""
        keys, now = self._keys(points), self.now
        new = {key: row for row, key in enumerate(keys) if key not in self._paid}
        affordable = list(new)[: self.task.budget - self.nfev]
        if affordable:
            values = yield points[[new[key] for key in affordable]]
            self._paid.update(zip(affordable, values.tolist(), strict=True))
            now["best"] = np.fmin(now["best"], np.fmin.reduce(values))
        now["nfev"] += len(affordable)
        now["evaluated"] += len(affordable)
        now["share_evaluated"] = now["evaluated"] / max(candidates, len(points), 1)
        return np.array([self._paid.get(key, np.nan) for key in keys])

    def record(self) -> None:
        """End a step."""
        now = self.now
        if now["evaluated"]:
            self.task.record(now)
            now["generation"] += 1
        now["evaluated"] = now["refits"] = now["successes"] = 0
        now["rank_agreement"] = np.nan

    def _keys(self, points: Floats) -> list[bytes]:
        return [x.tobytes() for x in self.task.in_user_units(points)]
