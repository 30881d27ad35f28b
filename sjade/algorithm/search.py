"""The one loop that joins a host, an evolution control and a surrogate.

With JADE for the host and `Ranking` for the control, it is Algorithm 1 of the paper.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade._support.jit import kernel
from sjade.algorithm.hosts import Host
from sjade.algorithm.jade import best_first
from sjade.algorithm.judge import Judge
from sjade.algorithm.state import Individuals
from sjade.algorithm.task import Asking, Conversation, Task
from sjade.surrogates.agreement import rank_agreement

# Generations in a row without a true evaluation:
REPETITIVE = 10  # because all that was asked for is known; then the search restarts
NEGLIGENT = 2_000  # because the control asks for none; that is an error


@kernel
def accept_true_values(group: Individuals, chosen: Indices, values: Floats) -> None:
    for n, i in enumerate(chosen):
        group.known[i] = True
        group.f[i] = group.q[i] = values[n]


class Search:
    """`watch` sees each generation just before its selection, and may copy what it likes."""

    def __init__(self, settings: Any, task: Task, watch: Callable[..., None] | None = None) -> None:
        self.settings, self.task, self.watch, self.now = settings, task, watch, task.ledger.now
        self.rng, self._attempts = np.random.default_rng(task.seed), count()
        self.model = None if settings.surrogate is None else Judge(settings, task)
        self.rounds_of_control = 0  # any later ranking only brings the values up to date
        if task.has_grid:
            task.never_pay_twice()
        if self.model and task.earlier:
            X, y = task.earlier
            best_last = best_first(y)[::-1]
            self.model.learn(X[best_last], y[best_last])

    def run(self) -> Conversation:
        return self.task.restarting(self.attempt, self.rng)

    def attempt(self) -> Conversation:
        task, model = self.task, self.model
        host: Host = self.settings.new_host(task, self.rng, next(self._attempts))
        control = self.settings.new_control(host.size)
        self.now["n_init"] = getattr(control, "n_init", 0)
        self._repetitive = self._negligent = 0
        yield from self.evaluate(host.first, np.flatnonzero(~host.first.known))
        task.ledger.end_generation()
        while task.goes_on and not host.is_over and self._repetitive < REPETITIVE:
            if model and model.is_fitted:
                candidates, offspring = yield from self.under_control(host, control, model)
            else:
                candidates, offspring = host.propose(1), np.arange(host.size)
                yield from self.evaluate(candidates, offspring)
            if self.watch:
                self.watch(self, host, candidates, offspring)
            host.select(candidates, offspring)
            task.ledger.end_generation()

    def under_control(
        self, host: Host, control: Any, model: Judge
    ) -> Asking[tuple[Individuals, Indices]]:
        """Leaves a working value, true or the latest model's, on candidates and parents alike."""
        trials = getattr(control, "trials", 1)
        candidates = host.propose(trials)
        model.begin_generation(host.parents)
        model.rank(candidates)
        self._negligent += 1
        yield from control(candidates, model, partial(self.evaluate, candidates))
        if self._negligent > NEGLIGENT:
            raise ValueError(f"The control has not called evaluate in {NEGLIGENT:,} generations")
        self.rounds_of_control = len(model.rounds)
        order = model.rank(candidates)
        offspring = np.arange(host.size)
        if trials > 1:  # each place goes to its best candidate, and by preference an evaluated one
            standing = np.argsort(order) - order.size * candidates.known
            offspring += host.size * standing.reshape(trials, -1).argmin(axis=0)
        model.score_parents(candidates.x[offspring])
        self.now["rank_agreement"] = rank_agreement(model.rounds[0].q, candidates.f)
        self.now["n_init"] = getattr(control, "n_init", 0)
        return candidates, offspring

    def evaluate(self, group: Individuals, chosen: Indices) -> Asking[Floats]:
        left = self.task.left
        chosen = chosen[:left]
        points = group.x[chosen]
        values = yield from self.task.evaluate(points, len(group.x))
        accept_true_values(group, chosen, values)
        if chosen.size:
            self._negligent = 0
            self._repetitive = self._repetitive + 1 if self.task.left == left else 0
        if self.model:
            self.model.learn(points, values, chosen)
        return values
