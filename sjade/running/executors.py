"""Run tasks here, on local processes, or on a cluster."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from itertools import islice
from multiprocessing import current_process
from queue import Empty, SimpleQueue
from threading import Event, get_ident
from typing import Any

import loky

from sjade._support.checks import optional_module, whole_number
from sjade.running.processes import end_all, leave_with, tagged

MOST_WORKERS = 512
TASKS_IN_FLIGHT = 2_000
SECONDS_TO_HEAR_STOP = 0.05
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

type Outcomes = Generator[tuple[int, Any]]


def checked_workers(workers: int | None, executor: Any) -> int:
    """None and −1 mean one for each core."""
    if executor is not None and workers is not None:
        raise ValueError("Give workers or executor, not both: an executor has its own workers")
    if not (executor is None or isinstance(executor, str) or hasattr(executor, "submit")):
        raise TypeError(
            "executor must be a Dask client, a Dask scheduler's address or a concurrent.futures "
            f"executor; got {executor!r}"
        )
    if workers is None or workers == -1:
        return loky.cpu_count()
    return whole_number("workers", workers, 1, MOST_WORKERS)


def run_tasks(
    function: Callable[[Any], Any],
    tasks: Sequence[Any],
    *,
    workers: int | None = None,
    executor: Any = None,
    stop: Event | None = None,
) -> Outcomes:
    """Yield (index, function(task)) in the order that the tasks finish.
    Once `stop` is set, it waits for no other thread or process."""
    workers = checked_workers(workers, executor)
    if executor is not None:
        return _on_executor(function, tasks, executor, stop)
    if workers == 1 or len(tasks) <= 1 or current_process().daemon:  # a daemon may start none
        return ((index, function(task)) for index, task in enumerate(tasks))
    return _on_processes(function, tasks, workers, stop)


def connected(executor: Any, when_finished: Callable[[Callable[[], Any]], object]) -> Executor:
    if isinstance(executor, str):
        executor = optional_module("distributed", "dask").Client(executor, set_as_default=False)
        when_finished(executor.close)
    if isinstance(executor, Executor):
        return executor
    return executor.get_executor(pure=False)  # or Dask would merge equal calls


def places_of(executor: Any) -> int:
    """How many tasks an executor can run at once; 0 if it does not say."""
    if client := getattr(executor, "_client", None):  # Dask's
        return sum(client.nthreads().values())
    return getattr(executor, "_max_workers", 0)


def _numbered(function: Callable[[Any], Any], index: int, task: Any) -> tuple[int, Any]:
    return index, function(task)


def _on_processes(
    function: Callable[[Any], Any], tasks: Sequence[Any], workers: int, stop: Event | None
) -> Outcomes:
    """The processes stay for five minutes, so that the next study need not wait for new ones."""
    share = str(max(1, loky.cpu_count() // workers))
    limits = {name: os.environ.get(name, share) for name in THREAD_LIMITS}
    tag = tagged(get_ident())
    watching = {"initializer": leave_with, "initargs": (os.getpid(),)}
    pool = loky.get_reusable_executor(workers, timeout=300, env=limits | tag, **watching)
    running: set[Future[Any]] = set()
    try:
        yield from _as_finished(function, tasks, pool, running, stop)
    except BrokenExecutor:
        end_all(tag)
        raise
    finally:
        if running:
            pool.shutdown(kill_workers=True)
            end_all(tag)


def _on_executor(
    function: Callable[[Any], Any], tasks: Sequence[Any], executor: Any, stop: Event | None
) -> Outcomes:
    with ExitStack() as cleanup:
        executor = connected(executor, cleanup.callback)
        running: set[Future[Any]] = set()
        cleanup.callback(lambda: [future.cancel() for future in running])
        yield from _as_finished(function, tasks, executor, running, stop)


def _as_finished(
    function: Callable[[Any], Any],
    tasks: Sequence[Any],
    executor: Executor,
    running: set[Future[Any]],
    stop: Event | None,
) -> Outcomes:
    """Whatever is left in `running` afterwards is the caller's to end."""
    waiting, timeout = enumerate(tasks), SECONDS_TO_HEAR_STOP if stop else None
    # Not `concurrent.futures.wait`, which visits every running task each time it is called.
    done: SimpleQueue[Future[Any]] = SimpleQueue()
    while not (stop and stop.is_set()):
        for item in islice(waiting, TASKS_IN_FLIGHT - len(running)):
            future = executor.submit(_numbered, function, *item)
            running.add(future)
            future.add_done_callback(done.put)
        if not running:
            return
        try:
            first = done.get(timeout=timeout)
        except Empty:
            continue
        finished = {first, *(done.get() for _ in range(done.qsize()))}
        running -= finished
        # Results first, so that none is lost to an error beside it.
        for future in sorted(finished, key=lambda future: future.exception() is not None):
            yield future.result()
