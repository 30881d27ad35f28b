"""The loop of `search.py` once more, compiled, for CEC2013 with no model or with the paper's kNN.

It holds no rule of its own: it calls the same steps in the same order, and a test pins that both
loops make the same evaluations. Settings with a piece of the user's own never come here.
"""

from typing import Any, NamedTuple

import numpy as np

from sjade._support.arrays import Flags, Floats, Indices
from sjade._support.jit import compiled, kernel
from sjade.algorithm.control.ranking import next_n_init, ranking_holds
from sjade.algorithm.jade import (
    best_first,
    drop_the_worst,
    leading,
    make_offspring,
    select_and_adapt,
    share_of,
)
from sjade.algorithm.judge import Judge, accept_predictions, first_unevaluated
from sjade.algorithm.ledger import RECORD, book, goes_on, turn_page
from sjade.algorithm.search import accept_true_values
from sjade.algorithm.state import Individuals, Rules, State
from sjade.algorithm.task import Task
from sjade.problems.cec2013_functions import Landscape, value_at
from sjade.surrogates.agreement import rank_agreement
from sjade.surrogates.knn import Neighbours, empty_neighbours, predict_all, remember


class Bench(NamedTuple):
    """The objective, the model, and the evaluations of the current stretch of generations."""

    landscape: Landscape
    budget: int
    S: Neighbours
    k: int  # 0 for no model
    n_b: int
    adapts: bool
    keep_true_values: bool
    points: Floats
    values: Floats
    improved: Flags
    nfev_before: int


@kernel
def training_size(now: Any, bench: Bench) -> int:
    return min(now.nfev, bench.S.values.size)


@kernel
def model_is_fitted(now: Any, bench: Bench) -> bool:
    return 0 < bench.k <= training_size(now, bench)


@kernel
def evaluate(now: Any, bench: Bench, group: Individuals, wanted: Indices) -> None:
    chosen, first = wanted[: bench.budget - now.nfev], now.nfev - bench.nfev_before
    points, values = bench.points[first:], bench.values[first : first + chosen.size]
    for n, i in enumerate(chosen):
        for j in range(points.shape[1]):
            points[n, j] = group.x[i, j]
        values[n] = value_at(bench.landscape, points[n])
        if bench.k:
            remember(bench.S, (now.nfev + n) % bench.S.values.size, points[n], values[n])
    book(now, values, len(group.x), bench.improved[first:])
    accept_true_values(group, chosen, values)
    now.refits += chosen.size > 0 and model_is_fitted(now, bench)


@kernel
def score(now: Any, bench: Bench, group: Individuals) -> None:
    predict_all(bench.S, training_size(now, bench), bench.k, group.x, group.q)
    accept_predictions(group, group.q, bench.keep_true_values)


@compiled
def rank_approximately(rules: Rules, state: State, bench: Bench) -> None:
    offspring, now, mu, n_b = state.offspring, state.now, len(state.gains), bench.n_b
    score(now, bench, offspring)
    order, first_predictions = best_first(offspring.q), offspring.q.copy()
    evaluate(now, bench, offspring, order[: now.n_init])
    score(now, bench, offspring)
    i = 0
    for i in range(1, (mu - now.n_init) // n_b + 1):  # noqa: B007 (i is used below)
        previous, order = order, best_first(offspring.q)
        if ranking_holds(order, previous, share_of(rules.p, mu)):
            break
        evaluate(now, bench, offspring, first_unevaluated(offspring.known, order, n_b))
        score(now, bench, offspring)
    if bench.adapts:
        now.n_init = next_n_init(now.n_init, i, mu, n_b)
    score(now, bench, state.parents)
    now.rank_agreement = rank_agreement(first_predictions, offspring.f)


@compiled
def run_generations(
    rng: np.random.Generator, rules: Rules, state: State, bench: Bench, target: float, history: Any
) -> tuple[int, int]:
    """Run until `history` is full or the search ends. Return the rows written, and µ."""
    everyone, now, rows = np.arange(len(state.gains)), state.now, 0
    while rows < history.size and goes_on(now, bench.budget, target):
        if now.nfev == 0:
            evaluate(now, bench, state.parents, everyone)
        else:
            make_offspring(rng, rules, state)
            if model_is_fitted(now, bench):
                rank_approximately(rules, state, bench)
            else:
                evaluate(now, bench, state.offspring, everyone)
            select_and_adapt(rules, state)
            if rules.final_population < everyone.size:
                everyone = everyone[: drop_the_worst(rules, state, bench.budget)]
                parents, offspring, draws, gains = leading(state, everyone.size)
                state = State(parents, offspring, draws, gains, state.memory, now)
        history[rows] = now
        turn_page(now)
        rows += 1
    return rows, everyone.size


class CompiledSearch:
    """Advances in stretches of a few milliseconds, so that Stop and Ctrl-C are heard."""

    def __init__(self, settings: Any, task: Task, landscape: Landscape) -> None:
        self.task, self.rng = task, np.random.default_rng(task.seed)
        host = settings.new_host(task, self.rng, 0)
        control, mu = settings.new_control(host.size), host.size
        self.rules, self.state = host.rules, host.state
        task.ledger.now["n_init"] = control.n_init
        model = None if settings.surrogate is None else Judge(settings, task)
        k, capacity = (model.points_needed, model.capacity) if model else (0, 0)
        work_per_generation = mu * task.dim * (10 * task.dim + 100 + capacity)
        self.history = np.zeros(max(1, 40_000_000 // work_per_generation), dtype=RECORD)
        room = min(task.budget, self.history.size * mu)
        self.bench = Bench(
            landscape,
            task.budget,
            empty_neighbours(capacity, task.dim),
            k,
            control.n_b(mu),
            control.adapts,
            settings.keep_true_values,
            np.empty((room, task.dim)),
            np.empty(room),
            np.empty(room, dtype=bool),
            0,
        )

    def advance(self) -> Floats:
        """Return the points of this stretch; the next one overwrites them."""
        ledger = self.task.ledger
        bench = self.bench._replace(nfev_before=ledger.nfev)
        rows, mu = run_generations(
            self.rng, self.rules, self.state, bench, self.task.target, self.history
        )
        if mu < len(self.state.gains):
            self.state = State(*leading(self.state, mu), self.state.memory, ledger.now)
        spent = ledger.nfev - bench.nfev_before
        ledger.history += self.history[:rows].tobytes()
        ledger.keep_improvements(bench.points, bench.values[:spent], bench.improved[:spent])
        return bench.points[:spent]
