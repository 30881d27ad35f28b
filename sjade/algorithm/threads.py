"""Keep linear algebra on one thread: on more it rounds differently, and is no faster here."""

import threading
from contextlib import ContextDecorator
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from sjade.algorithm.task import Conversation


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (SciPy brings a BLAS of its own, which must be loaded first)

    return ThreadpoolController().select(user_api="blas")


class _SharedLimit(ContextDecorator):
    """The limit is the whole process's, so the first search sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._searches = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._searches:
                self._limit = _libraries().limit(limits=1)
            self._searches += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._searches -= 1
            if not self._searches:
                self._limit.restore_original_limits()


ONE_THREAD = _SharedLimit()


def on_one_thread(conversation: Conversation) -> Conversation:
    """The objective, which runs between the turns, keeps all its threads."""
    values: Any = None
    while True:
        try:
            with ONE_THREAD:
                points = conversation.send(values)
        except StopIteration:
            return
        values = yield points
