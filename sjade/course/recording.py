"""Record every step of a run, so that a lesson can go back and forth through it."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from sjade._support.arrays import Flags, Floats, Indices
from sjade._support.checks import whole_number
from sjade.algorithm.jade import share_of
from sjade.algorithm.judge import Round
from sjade.algorithm.ledger import Ledger
from sjade.algorithm.model import TrainingSet
from sjade.algorithm.presets import settings_of
from sjade.algorithm.search import Search
from sjade.algorithm.settings import Assisted
from sjade.algorithm.state import EDGE, Draws, Individuals
from sjade.algorithm.task import Task
from sjade.problems import Problem
from sjade.running.base import checked_seed, target_of

LARGEST_RECORDED_BUDGET = 100_000


@dataclass(frozen=True, eq=False)
class Generation:
    """A generation just before its selection, and what that selection made of it.

    `true_parents` and `true_offspring` are hindsight: they cost nothing and the run never saw them.
    """

    parents: Individuals
    offspring: Individuals
    draws: Draws  # JADE's alone, like the external archive. CMA-ES has no parents either.
    external: Floats  # JADE's archive of replaced parents
    rounds: list[Round]  # of all the candidates; none without a model
    rounds_of_control: int  # one more only brings the values up to date for the selection
    replaced: Flags  # for CMA-ES, those in the better half
    true_winners: Flags  # as the truth would have had it
    before: Any  # the history's row for the previous generation
    after: Any  # and for this one
    true_parents: Floats
    true_offspring: Floats

    def partners(self, i: int) -> Floats:
        """The points p-best, r1 and r2 that made parent i's mutant."""
        drawn = [self.draws.pbest[i], self.draws.r1[i], self.draws.r2[i]]
        return np.vstack([self.parents.x, self.external])[drawn]

    @property
    def lost_unseen(self) -> Flags:
        """Offspring that were better than their parents, and thrown away without an evaluation."""
        return self.true_winners & ~self.replaced & ~self.offspring.known

    @property
    def lost_although_seen(self) -> Flags:
        """Better and evaluated, but rejected because the model overruled the true values."""
        return self.true_winners & ~self.replaced & self.offspring.known

    @property
    def wrongly_accepted(self) -> Flags:
        is_tied = self.true_offspring == self.true_parents if self.true_parents.size else False
        return self.replaced & ~(self.true_winners | is_tied)

    def leaders(self, settings: Assisted) -> int:
        """p·µ"""
        return share_of(settings.p, self.replaced.size)


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """`recording[g]` is generation g. The first is 1, because 0 is the random start."""

    problem: Problem
    settings: Assisted
    seed: int
    generations: list[Generation]
    X: Floats  # the true evaluations, in order
    y: Floats

    def __len__(self) -> int:
        return len(self.generations)

    def __getitem__(self, generation: int) -> Generation:
        return self.generations[whole_number("generation", generation, 1, len(self)) - 1]

    def __iter__(self) -> Iterator[Generation]:
        return iter(self.generations)

    def __repr__(self) -> str:
        return f"<Recording: {len(self):,} generations, {len(self.y):,} true evaluations>"

    @property
    def history(self) -> Any:
        """The rows of the run's history from generation 1 on, as a NumPy record array."""
        return np.array([generation.after for generation in self])

    def training_set(self, generation: int, archive: int) -> TrainingSet:
        """The newest `archive` × µ evaluations as this generation begins."""
        size = whole_number("archive", archive, 1, 1_000) * self.settings.size(self.problem.dim)
        S, nfev = TrainingSet(size, self.problem.dim), self[generation].before["nfev"]
        S.add(self.X[:nfev], self.y[:nfev])
        return S


def record(problem: Problem, method: Any = "jade", *, budget: int, seed: int = 0) -> Recording:
    """The run that `minimize` makes for these arguments, with all that happens on the way.

    >>> from sjade import cec2013
    >>> record(cec2013(1, dim=2), budget=100)
    <Recording: 4 generations, 100 true evaluations>
    """
    settings = settings_of(method)
    if not (isinstance(problem, Problem) and problem.suite and problem.function.edge == EDGE):  # type: ignore[attr-defined]
        raise TypeError(
            f"problem must come from sjade.cec2013 or a later CEC suite; got {problem!r}"
        )
    if not isinstance(settings, Assisted):
        raise TypeError(f"Only a host, JADE or CMAES, can be recorded; got {method!r}")
    budget = whole_number("budget", budget, settings.size(problem.dim) + 1, LARGEST_RECORDED_BUDGET)
    seed, ledger = checked_seed(seed), Ledger(problem.dim)
    task = Task(problem.dim, budget, seed, ledger, target_of(problem.optimum), objective=problem)
    snapshots: list[dict[str, Any]] = []
    search = Search(settings, task, watch=lambda *seen: snapshots.append(_snapshot(problem, *seen)))
    conversation, X, y = search.run(), [], []
    with suppress(StopIteration):
        points = next(conversation)
        while True:
            X.append(points)
            y.append(problem(points))
            points = conversation.send(y[-1])
    history = ledger.records
    generations = [
        Generation(before=history[each["number"] - 1], after=history[each.pop("number")], **each)
        for each in snapshots
    ]
    return Recording(problem, settings, seed, generations, np.vstack(X), np.concatenate(y))


def _snapshot(
    problem: Problem, search: Search, host: Any, candidates: Individuals, chosen: Indices
) -> dict[str, Any]:
    parents, offspring = deepcopy(host.parents), Individuals._make(p[chosen] for p in candidates)
    true_parents = problem(parents.x) if parents.x.size else np.empty(0)
    true_offspring, state = problem(offspring.x), getattr(host, "state", None)
    return {
        "number": int(search.now["generation"]),
        "parents": parents,
        "offspring": offspring,
        "draws": state and Draws(*(part[chosen] for part in host.draws)),
        "external": state and state.memory.external[: state.memory.counts[0]].copy(),
        "rounds": list(search.model.rounds) if search.model else [],
        "rounds_of_control": search.rounds_of_control,
        "replaced": host.winners(parents.q, offspring.q),
        "true_winners": host.winners(true_parents, true_offspring),
        "true_parents": true_parents,
        "true_offspring": true_offspring,
    }
