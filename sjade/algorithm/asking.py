"""What `Optimizer` needs of a search, and how a search that works in generations provides it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade.algorithm.task import Conversation, Task

NOT_OURS = -1  # the ticket of a point that the search did not ask for


class Asker(Protocol):
    """Points are in the user's units. Each has a ticket, by which its outcome is handed in."""

    def propose(self, count: int | None, most: int) -> tuple[Indices, Floats]:
        """`count` new points, or as many as suits it. None at all means that it is done."""

    def adopt(self, X: Floats) -> Indices:
        """Tickets for points that the user chose."""

    def learn(self, tickets: Indices, X: Floats, y: Floats, G: Floats) -> None:
        """The points as they were run, their values, and a column for each constraint."""


def if_feasible(y: Floats, G: Floats) -> Floats:
    return np.where((G <= 0).all(axis=1), y, np.nan) if G.size else y


class Generations:
    """It is given a whole generation's values at once, and knows nothing of constraints."""

    def __init__(self, search: Callable[[Task], Conversation], task: Task) -> None:
        self._search, self._task = search, task
        # The search begins only once it is asked, but wrong settings are to be refused now.
        search(replace(task, earlier=None))
        self._conversation: Conversation | None = None
        self._next = self._asked = np.empty((0, 0))

    def propose(self, count: int | None, most: int) -> tuple[Indices, Floats]:
        if self._conversation is None:
            self._conversation = self._search(self._task)
            self._next = next(self._conversation, self._next)
        self._asked, self._next = self._next, self._next[:0]
        return np.arange(len(self._asked)), self._asked

    def adopt(self, X: Floats) -> Indices:
        return np.full(len(X), NOT_OURS)

    def learn(self, tickets: Indices, X: Floats, y: Floats, G: Floats) -> None:
        task, y = self._task, if_feasible(y, G)
        if G.size:
            task.remark = (
                "This method takes infeasible points for failures; the default does better."
            )
        if len(y) > len(self._asked):
            is_ours = tickets != NOT_OURS
            if self._conversation is None:  # then they can still join the first population
                task.add_earlier(X, y, G[:, :0])
            others, X, y = (X[~is_ours], y[~is_ours]), X[is_ours], y[is_ours]
            task.ledger.add(*others)
        if self._conversation is not None and len(y):
            self._asked[:] = X  # so that they are booked as they were run
            try:
                self._next = self._conversation.send(y)
            except StopIteration:
                return
