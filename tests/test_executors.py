"""Waiting for tasks, with executors whose tasks end as the test decides."""

from concurrent.futures import Executor, Future
from types import SimpleNamespace

import pytest

from sjade.running.executors import run_tasks


class AtOnce(Executor):
    def submit(self, function, *arguments):
        future = Future()
        try:
            future.set_result(function(*arguments))
        except ZeroDivisionError as error:
            future.set_exception(error)
        return future


def test_no_result_is_lost_to_an_error_that_finished_before_it():
    outcomes = run_tasks(lambda task: 1 / task, [0, 1, 2, 4], executor=AtOnce())
    assert dict(next(outcomes) for _ in range(3)) == {1: 1, 2: 0.5, 3: 0.25}
    with pytest.raises(ZeroDivisionError):
        next(outcomes)


def looks_at_unfinished_tasks(turns):
    looks = []

    class Watched(Future):
        def __getattribute__(self, name):
            looks.append(name)
            return super().__getattribute__(name)

    class Stuck(Executor):
        def submit(self, *_):
            return Watched()

    stop = SimpleNamespace(is_set=iter([False] * turns + [True]).__next__)
    assert not list(run_tasks(abs, range(100), executor=Stuck(), stop=stop))
    return len(looks)


def test_listening_for_stop_takes_no_work_for_each_waiting_task():
    assert looks_at_unfinished_tasks(turns=4) == looks_at_unfinished_tasks(turns=1) > 0
