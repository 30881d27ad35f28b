"""Hosts: the optimisers that propose candidates, and move on once those have values.

A host never learns which values are true and which predicted, and never asks for any.
"""

import warnings
from copy import deepcopy
from inspect import signature
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator

from sjade._support.arrays import Flags, Floats, Indices
from sjade._support.checks import numbers_from
from sjade.algorithm import jade
from sjade.algorithm.state import EDGE, Draws, Individuals, State, individuals_at, initial_state
from sjade.algorithm.task import Task


class Host(Protocol):
    first: Individuals  # the start, which is truly evaluated
    is_over: bool  # so that the search restarts

    @property
    def size(self) -> int:
        """µ: the offspring in a generation."""

    @property
    def parents(self) -> Individuals:
        """Those that the offspring must beat, if any."""

    def propose(self, trials: int) -> Individuals:
        """`trials` candidates for each of the µ places. Row r is for place r mod µ."""

    def winners(self, of_parents: Floats, of_offspring: Floats) -> Flags:
        """The offspring that selection would favour, if these were the values."""

    def select(self, candidates: Individuals, offspring: Indices) -> None:
        """End the generation. `offspring` names the candidate that took each place."""


def best_of_warm_start(task: Task, count: int) -> tuple[Floats, Floats]:
    X, y = task.earlier or (np.empty((0, task.dim)), np.empty(0))
    order = jade.best_first(y)[: np.count_nonzero(~np.isnan(y))]
    _, firsts = np.unique(X[order], axis=0, return_index=True)
    best = order[np.sort(firsts)][:count]
    return X[best], y[best]


class DifferentialEvolution:
    """JADE and SHADE, by the steps of `jade.py`, with the user's own pieces where there are any."""

    is_over = False

    def __init__(self, settings: Any, task: Task, rng: Generator) -> None:
        self.rules, self.task, self.rng = settings.rules(task.dim), task, rng
        self.mutation, self.adaptation = settings.mutation, deepcopy(settings.adaptation)
        self._wanted = set(signature(self.mutation).parameters) if self.mutation else set()
        now, size = task.ledger.now, self.rules.population
        now["mu_F"], now["mu_CR"] = settings.mu_F, settings.mu_CR
        x, external = jade.random_points(rng, size, task.dim), self.rules.external_size
        self.state = initial_state(
            x, now, jade.share_of(external, size), settings.memory or task.dim
        )
        self.first, self.draws = self.state.parents, self.state.draws
        if task.earlier:
            X, y = best_of_warm_start(task, size)
            x[: len(y)], self.first.known[: len(y)] = X, True
            self.first.f[: len(y)] = self.first.q[: len(y)] = y

    @property
    def size(self) -> int:
        return len(self.state.gains)

    @property
    def parents(self) -> Individuals:
        return self.state.parents

    def propose(self, trials: int) -> Individuals:
        if trials == 1:
            offspring, self.draws = self._breed()
            return offspring
        broods = [deepcopy(self._breed()) for _ in range(trials)]
        self.draws = Draws(*map(np.concatenate, zip(*(draws for _, draws in broods), strict=True)))
        return individuals_at(np.vstack([offspring.x for offspring, _ in broods]))

    def winners(self, of_parents: Floats, of_offspring: Floats) -> Flags:
        pairs = zip(of_offspring, of_parents, strict=True)
        return np.array([jade.takes_over(self.rules, *pair) for pair in pairs])

    def select(self, candidates: Individuals, offspring: Indices) -> None:
        rules, state = self.rules, self.state
        if candidates is not state.offspring:
            pairs = zip(state.offspring + state.draws, candidates + self.draws, strict=True)
            for chosen, proposed in pairs:
                chosen[:] = proposed[offspring]
        jade.select_and_adapt(rules, state)
        if rules.adaptation == jade.OWN_ADAPTATION and (won := state.gains > 0).any():
            self.adaptation.update(state.draws.F[won], state.draws.CR[won], state.gains[won])
        if rules.final_population < self.size:
            size = jade.drop_the_worst(rules, state, self.task.budget)
            self.state = State(*jade.leading(state, size), state.memory, state.now)

    def _breed(self) -> tuple[Individuals, Draws]:
        state = self.state
        if self.rules.adaptation == jade.OWN_ADAPTATION:
            drawn = self.adaptation.draw(self.rng, self.size)
            state.draws.F[:], state.draws.CR[:] = numbers_from(
                drawn,
                (2, self.size),
                f"The adaptation's draw must return F and CR, {self.size} each",
            )
            state.now["mu_F"], state.now["mu_CR"] = state.draws.F.mean(), state.draws.CR.mean()
        jade.make_offspring(self.rng, self.rules, state)
        if self.mutation:
            self._mutate_as_the_user_says()
        return state.offspring, state.draws

    def _mutate_as_the_user_says(self) -> None:
        """With the partners, F and crossover that were just drawn. The function gets copies."""
        state, x, draws = self.state, self.state.parents.x, self.state.draws
        pool = np.vstack([x, state.memory.external[: state.memory.counts[0]]])
        extras = {"rng": self.rng, "population": x[jade.best_first(state.parents.q)]}
        extras = {name: value for name, value in extras.items() if name in self._wanted}
        cases = zip(x.copy(), x[draws.pbest], x[draws.r1], pool[draws.r2], draws.F, strict=True)
        mutants = [self.mutation(*case, **extras) for case in cases]
        rule = f"The mutation must return a point of {x.shape[1]} finite numbers"
        draws.mutant[:] = numbers_from(mutants, x.shape, rule)
        state.offspring.x[:] = np.where(draws.from_mutant, draws.mutant, x)
        jade.bring_inside(self.rules, x, state.offspring.x)


class EvolutionStrategy:
    """pycma's CMA-ES. Each restart doubles the population (IPOP; Auger and Hansen, 2005)."""

    is_over = False

    def __init__(self, settings: Any, task: Task, rng: Generator, restarts: int) -> None:
        with warnings.catch_warnings(action="ignore"):  # about a missing matplotlib
            import cma

        self.dim, self.parents = task.dim, individuals_at(np.empty((0, task.dim)))
        self.size = settings.size(task.dim) * 2 ** min(restarts, settings.doublings)
        start = np.vstack([best_of_warm_start(task, 1)[0], jade.random_points(rng, 1, task.dim)])[0]
        options = {
            "popsize": self.size,
            "bounds": [-EDGE, EDGE],
            "randn": lambda *shape: rng.standard_normal(shape),
            "seed": np.nan,  # or it would seed NumPy's global generator
            "CMA_mirrors": 0,  # these would be drawn from that generator
            "verbose": -9,
            "signals_filename": "",
        }
        # pycma needs two variables, so a single one gets a companion that nobody reads.
        start = np.resize(start, max(2, task.dim))
        self._strategy = cma.CMAEvolutionStrategy(start, settings.sigma * 2 * EDGE, options)
        self.first = self._ask(1)
        self._untold = self._asked, self.first.q

    def propose(self, trials: int) -> Individuals:
        solutions, q = self._untold
        # Only the order counts, so ranks can stand for values that pycma would refuse.
        is_tame = np.all(np.abs(q) < 1e100)
        self._strategy.tell(solutions, list(q if is_tame else np.argsort(jade.best_first(q)) + 0.0))
        self.is_over = bool(self._strategy.stop())
        return self._ask(trials)

    def winners(self, of_parents: Floats, of_offspring: Floats) -> Flags:
        return np.argsort(jade.best_first(of_offspring)) < self.size // 2

    def select(self, candidates: Individuals, offspring: Indices) -> None:
        self._untold = [self._asked[row] for row in offspring], candidates.q[offspring]

    def _ask(self, trials: int) -> Individuals:
        self._asked = self._strategy.ask(trials * self.size)
        return individuals_at(np.array(self._asked)[:, : self.dim].copy())
