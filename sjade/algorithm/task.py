"""What the running layer asks of a search, and how the two talk."""

import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import ThreadpoolController

from sjade.arrays import Floats
from sjade.surrogates.cholesky import lapack

Conversation: TypeAlias = Generator[Floats, Floats, None]
"""A search yields points that need a true value and is sent their values. It never calls the
objective, which is how one loop serves `minimize`, ask/tell and journals alike."""


@dataclass
class Task:
    dim: int
    budget: int
    seed: int
    target: float = -np.inf  # a value this low ends the search
    in_user_units: Callable[[Floats], Floats] = np.array
    snap: Callable[[Floats], Floats] = np.array  # to the nearest points that can be evaluated
    objective: Callable[[Floats], Floats] | None = None  # for the perfect surrogate alone
    earlier: tuple[Floats, Floats] | None = None  # a warm start's points and values
    history: bytearray = field(default_factory=bytearray)  # one packed RECORD a generation
    spent_elsewhere: int = 0  # on retries, and before a resume; already taken off `budget`

    def charge(self, evaluations: int) -> None:
        self.budget -= evaluations
        self.spent_elsewhere += evaluations

    def record(self, records: Any) -> None:
        if self.spent_elsewhere:
            records = np.frombuffer(records.tobytes(), records.dtype).copy()
            records["nfev"] += self.spent_elsewhere
        self.history += records.tobytes()


_THREAD_LIMIT = threading.Lock()  # the limit is the whole process's


@cache
def _libraries() -> ThreadpoolController:
    lapack()  # SciPy brings a BLAS of its own, which must be loaded to be found
    return ThreadpoolController()


def on_one_thread(conversation: Conversation) -> Conversation:
    """Linear algebra rounds differently on more threads, and at these sizes is no faster.
    The objective, which runs between the turns, keeps all its threads."""
    values: Any = None
    while True:
        try:
            with _THREAD_LIMIT, _libraries().limit(limits=1, user_api="blas"):
                points = conversation.send(values)
        except StopIteration:
            return
        values = yield points
