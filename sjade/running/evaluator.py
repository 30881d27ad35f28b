"""Evaluate a batch: one by one or in parallel, within time limits, and surviving failures."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import islice
from operator import length_hint
from typing import Any

from sjade._support.arrays import Floats
from sjade._support.checks import real_number
from sjade.running.executors import checked_workers, connected, places_of
from sjade.running.objective import Objective
from sjade.running.sandbox import Sandboxed
from sjade.running.values import Answer

LONGEST_SECONDS = 4e6  # 46 days, the longest wait that Windows allows


class Evaluator:
    """With a `timeout` or `workers`, the objective runs in processes of its own."""

    def __init__(
        self,
        objective: Objective,
        timeout: float | None = None,
        time_limit: float | None = None,
        workers: int | None = None,
        executor: Any = None,
    ) -> None:
        for name, seconds in (("timeout", timeout), ("time_limit", time_limit)):
            if seconds is not None:
                real_number(name, seconds, 1e-3, LONGEST_SECONDS)
        checked_workers(None, executor)
        self._workers = None if workers is None else checked_workers(workers, None)
        self._function: Callable[[Floats], Answer] = objective.answer
        self._timeout, self._executor = timeout, executor
        self._deadline = time.monotonic() + (time_limit or float("inf"))
        self.in_process = executor is None and timeout is None and self._workers in (None, 1)
        self.halted = False  # set to let evaluations under way finish, and start no more
        self._pool: Any = None
        self._cleanup = ExitStack()

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def answers(
        self, points: Iterable[tuple[int, Floats]]
    ) -> Iterator[tuple[int, Answer | BaseException]]:
        """Take each (label, point) only once a worker is free for it, and yield (label, answer or
        error) as each evaluation ends."""
        source = iter(points)
        waiting = iter(
            lambda: None if self.halted or self.out_of_time else next(source, None), None
        )
        if self.in_process:
            yield from ((row, _caught(self._function, x)) for row, x in waiting)
            return
        self._pool = self._pool or self._start_workers()
        # Nothing is queued behind a busy worker, because it could not be called back in time.
        places = self._workers or places_of(self._pool) or length_hint(points)
        if not places:
            raise ValueError("This executor does not say how many workers it has: give workers=")
        running: dict[Future[Any], int] = {}
        while True:
            for row, x in islice(waiting, places - len(running)):
                running[self._pool.submit(_caught, self._function, x)] = row
            if not running:
                return
            finished = wait(running, return_when=FIRST_COMPLETED).done
            # Values first, so that none is lost to a broken executor beside it.
            for future in sorted(finished, key=lambda future: future.exception() is not None):
                if isinstance(error := future.exception(), BrokenExecutor):
                    raise error
                yield running.pop(future), error or future.result()

    def close(self) -> None:
        self.halted = True
        self._cleanup.close()

    def _start_workers(self) -> Any:
        if self._timeout or self._executor is None:
            self._function = sandboxed = Sandboxed(self._function, self._timeout)
            self._cleanup.callback(sandboxed.close)
        if self._executor is not None:
            return connected(self._executor, self._cleanup.callback)
        threads = ThreadPoolExecutor(self._workers or 1)
        self._cleanup.callback(threads.shutdown, wait=False, cancel_futures=True)
        return threads


def _caught(evaluate: Callable[[Floats], Answer], x: Floats) -> Answer | BaseException:
    try:
        return evaluate(x)
    except (Exception, SystemExit) as error:
        return error
