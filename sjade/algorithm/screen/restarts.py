"""A whole run of `jade-screen`: one attempt after another, and at last runs of plain JADE."""

from typing import Any

import numpy as np
from numpy.random import Generator

from sjade.algorithm.screen.attempt import SCREENED, Attempt, end_step
from sjade.algorithm.settings import JADE
from sjade.algorithm.task import Conversation, Task


def screen_with_restarts(settings: Any, task: Task) -> Conversation:
    def attempt() -> Conversation:
        if task.ledger.nfev < SCREENED * task.dim:
            return Attempt(settings, task, rng).run()
        return _plain_jade(task, np.random.default_rng(rng.integers(2**62)))

    rng = np.random.default_rng(task.seed)
    task.never_pay_twice()
    return task.restarting(attempt, rng)


def _plain_jade(task: Task, rng: Generator) -> Conversation:
    """From a fresh start, until its population has collapsed."""
    host = JADE().new_host(task, rng, 0)
    group = host.first
    while True:
        group.q[:] = yield from task.evaluate(group.x)
        is_stuck = task.ledger.now["evaluated"] == 0 or group.q.min() == group.q.max()
        if group is not host.first:
            host.select(group, np.arange(host.size))
        end_step(task)
        if is_stuck or not task.goes_on:
            return
        group = host.propose(1)
