"""Run a user's control, which may be a plain function that simply calls `evaluate`."""

import threading
from collections.abc import Callable
from copy import deepcopy
from inspect import isgeneratorfunction
from queue import SimpleQueue
from typing import Any

import numpy as np

from sjade._support.checks import whole_number
from sjade.algorithm.control import Evaluate
from sjade.algorithm.judge import Judge
from sjade.algorithm.state import Individuals
from sjade.algorithm.task import Conversation


class OwnControl:
    def __init__(self, control: Callable[..., Any]) -> None:
        self._control = deepcopy(control)
        self.trials = whole_number("The control's trials", getattr(control, "trials", 1), 1, 1_000)

    def __call__(self, candidates: Individuals, model: Judge, evaluate: Evaluate) -> Conversation:
        def checked(rows: Any) -> Any:
            rows, count = np.atleast_1d(rows), len(candidates.x)
            if rows.dtype == bool and rows.shape == (count,):
                rows = np.flatnonzero(rows)
            if rows.size and (rows.ndim > 1 or rows.dtype.kind not in "iu" or rows.max() >= count):
                raise ValueError(f"evaluate takes row numbers below {count}; got {rows!r}")
            rows = np.arange(count)[rows.astype(int)]
            new = [row for row in dict.fromkeys(rows.tolist()) if not candidates.known[row]]
            yield from evaluate(np.array(new, dtype=int))
            return candidates.f[rows]

        control = self._control
        if isgeneratorfunction(control) or isgeneratorfunction(type(control).__call__):
            return control(candidates, model, checked)
        return _waiting_on_a_thread(lambda evaluate: control(candidates, model, evaluate), checked)


def _waiting_on_a_thread(work: Callable[[Any], object], evaluate: Evaluate) -> Conversation:
    """A plain function cannot yield, and under ask and tell its values may take days to come.
    So it waits on a thread of its own. Only one of the two threads ever runs."""
    requests: SimpleQueue[tuple[bool, Any]] = SimpleQueue()
    answers: SimpleQueue[Any] = SimpleQueue()

    def wait_for(rows: Any) -> Any:
        requests.put((False, rows))
        if (values := answers.get()) is None:
            raise SystemExit  # the run was abandoned
        return values

    def perform() -> None:
        try:
            work(wait_for)
            requests.put((True, None))
        except BaseException as error:
            requests.put((True, error))

    threading.Thread(target=perform, daemon=True).start()
    try:
        while not (request := requests.get())[0]:
            answers.put((yield from evaluate(request[1])))
    finally:
        answers.put(None)
    if request[1]:
        raise request[1]
