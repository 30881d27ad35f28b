"""The steps of JADE: Algorithm 1 of Krawczyk and Arabas (2023), after Zhang and Sanderson (2009).

Read `make_offspring` and `select_and_adapt` first: a generation is the one, then values for the
offspring, then the other. `search.py` has the loop around them. The success history and the
shrinking population are those of L-SHADE (Tanabe and Fukunaga, 2014).

The paper's prose picks p-best by true values where available, its listing by the working value q.
We follow the listing; the setting `keep_true_values` gives the other reading.
"""

from math import pi, tan
from typing import Any

import numpy as np
from numpy.random import Generator

from sjade._support.arrays import Floats, Indices
from sjade._support.jit import compiled, kernel
from sjade.algorithm.ledger import is_better
from sjade.algorithm.state import (
    EDGE,
    OWN_ADAPTATION,
    RUNNING_MEANS,
    SUCCESS_HISTORY,
    Draws,
    Individuals,
    Rules,
    State,
)

ALWAYS_ZERO = -1.0  # SHADE's "terminal value" in the history of CR
LARGEST_GAIN = 1e300 / 10_000  # stands for the gain over a failed or infinite value


def random_points(rng: Generator, count: int, dim: int) -> Floats:
    return rng.uniform(-EDGE, EDGE, (count, dim))


@compiled
def best_first(q: Floats) -> Indices:
    """Indices from best to worst. Ties keep their order, and failures come last."""
    return np.argsort(q, kind="mergesort")


@kernel
def share_of(share: float, population: int) -> int:
    """p·µ, rounded, and at least 1."""
    return max(1, int(share * population + 0.5))


@kernel
def pick(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@kernel
def draw_F(rng: Generator, mu_F: float, sigma: float) -> float:
    """Cauchy, drawn again until positive, and capped at 1."""
    F = 0.0
    while F <= 0:
        F = mu_F + sigma * tan(pi * (rng.random() - 0.5))
    return min(F, 1.0)


@kernel
def draw_CR(rng: Generator, mu_CR: float, sigma: float) -> float:
    if mu_CR == ALWAYS_ZERO:
        return 0.0
    return min(max(mu_CR + sigma * rng.standard_normal(), 0.0), 1.0)


@kernel
def draw_partners(rng: Generator, parent: int, population: int, archived: int) -> tuple[int, int]:
    """r1 and r2, distinct from the parent and each other. Only r2 may be archived."""
    r1 = r2 = parent
    while r1 == parent:
        r1 = pick(rng, population)
    while r2 == parent or r2 == r1:  # noqa: SIM109 (plainer, and faster once compiled)
        r2 = pick(rng, population + archived)
    return r1, r2


@kernel
def mutate(x: Floats, pbest: Floats, r1: Floats, r2: Floats, F: float, mutant: Floats) -> None:
    """Equation (1): DE/current-to-pbest/1."""
    for j in range(x.size):
        mutant[j] = x[j] + F * (pbest[j] - x[j] + r1[j] - r2[j])


@kernel
def cross_over(rng: Generator, x: Floats, draws: Draws, i: int, child: Floats) -> None:
    """Each coordinate comes from the mutant with probability CR, and one always does."""
    forced = pick(rng, x.size)
    for j in range(x.size):
        draws.from_mutant[i, j] = (rng.random() < draws.CR[i]) | (j == forced)
    for j in range(x.size):
        parents, mutants = x[j], draws.mutant[i, j]
        child[j] = mutants if draws.from_mutant[i, j] else parents


@kernel
def reflect(coordinate: float) -> float:
    """Mirror at the bounds. Only a user's mutation lands so far out that it must be clipped too."""
    mirrored = min(max(coordinate, -2 * EDGE - coordinate), 2 * EDGE - coordinate)
    return min(max(mirrored, -EDGE), EDGE)


@compiled
def bring_inside(rules: Rules, parents: Floats, offspring: Floats) -> None:
    """By reflection, or as in SHADE to midway between the parent and the bound."""
    x, child = parents.reshape(-1), offspring.reshape(-1)
    for j in range(child.size):
        bound = min(max(child[j], -EDGE), EDGE)
        midway = child[j] if child[j] == bound else (x[j] + bound) / 2
        child[j] = reflect(child[j]) if rules.reflects else midway


@compiled
def make_offspring(rng: Generator, rules: Rules, state: State) -> None:
    """Start a generation: one offspring for each parent, as yet without a value."""
    x, draws, memory = state.parents.x, state.draws, state.memory
    uses_history = rules.adaptation == SUCCESS_HISTORY
    best = best_first(state.parents.q)[: max(share_of(rules.p, len(x)), 2 if uses_history else 1)]
    mu_CR, mu_F = state.now.mu_CR, state.now.mu_F
    for i in range(len(x)):
        if uses_history:
            entry = pick(rng, memory.F.size)
            mu_CR, mu_F = memory.CR[entry], memory.F[entry]
        if rules.adaptation != OWN_ADAPTATION:
            draws.CR[i] = draw_CR(rng, mu_CR, rules.sigma_CR)
            draws.F[i] = draw_F(rng, mu_F, rules.sigma_F)
        draws.pbest[i] = best[pick(rng, best.size)]
        r1, r2 = draw_partners(rng, i, len(x), memory.counts[0])
        draws.r1[i], draws.r2[i] = r1, r2
        x_r2 = x[r2] if r2 < len(x) else memory.external[r2 - len(x)]
        mutate(x[i], x[draws.pbest[i]], x[r1], x_r2, draws.F[i], draws.mutant[i])
        cross_over(rng, x[i], draws, i, state.offspring.x[i])
        if rules.external_size:
            draws.eviction[i] = rng.random()
    bring_inside(rules, x, state.offspring.x)
    state.offspring.known[:] = False
    state.offspring.f[:] = np.nan
    state.offspring.q[:] = np.nan


@kernel
def archive_parent(rules: Rules, state: State, i: int) -> None:
    """Keep a replaced parent; in a full external archive it takes a random member's place."""
    size, capacity = state.memory.counts[0], share_of(rules.external_size, len(state.parents.x))
    slot = size if size < capacity else int(state.draws.eviction[i] * capacity)
    for j in range(state.parents.x.shape[1]):
        state.memory.external[slot, j] = state.parents.x[i, j]
    state.memory.counts[0] = min(size + 1, capacity)


@kernel
def replace(parents: Individuals, i: int, offspring: Individuals, child: Any) -> None:
    for j in range(parents.x.shape[1]):
        parents.x[i, j] = offspring.x[child, j]
    parents.known[i] = offspring.known[child]
    parents.f[i] = offspring.f[child]
    parents.q[i] = offspring.q[child]


@kernel
def takes_over(rules: Rules, child: float, parent: float) -> bool:
    return is_better(child, parent) | (rules.accept_ties & (child == parent))


@kernel
def select_and_adapt(rules: Rules, state: State) -> None:
    """End a generation: better offspring replace their parents, and F and CR learn from them."""
    parents, offspring, now = state.parents, state.offspring, state.now
    now.successes = 0
    for i in range(len(parents.x)):
        state.gains[i] = 0.0
        if is_better(offspring.q[i], parents.q[i]):
            gain = parents.q[i] - offspring.q[i]
            state.gains[i] = gain if gain < LARGEST_GAIN else LARGEST_GAIN
            now.successes += 1
            if rules.external_size:
                archive_parent(rules, state, i)
        if takes_over(rules, offspring.q[i], parents.q[i]):
            replace(parents, i, offspring, i)
    if now.successes and rules.adaptation == RUNNING_MEANS:
        adapt_means(rules, state)
    if now.successes and rules.adaptation == SUCCESS_HISTORY:
        adapt_history(state)


@kernel
def adapt_means(rules: Rules, state: State) -> None:
    """JADE: the F and CR that succeeded pull µF and µCR towards them."""
    draws, now = state.draws, state.now
    sum_CR = sum_F = sum_F_squared = 0.0
    for i, gain in enumerate(state.gains):
        sum_CR += (gain > 0) * draws.CR[i]
        sum_F += (gain > 0) * draws.F[i]
        sum_F_squared += (gain > 0) * draws.F[i] ** 2
    now.mu_CR = (1 - rules.c) * now.mu_CR + rules.c * sum_CR / now.successes
    now.mu_F = (1 - rules.c) * now.mu_F + rules.c * sum_F_squared / sum_F  # Lehmer's mean


@kernel
def lehmer_mean(values: Floats, weights: Floats) -> float:
    """Σ w·v² / Σ w·v, which leans towards the larger values; NaN if all that have weight are 0."""
    total = squares = 0.0
    for i, weight in enumerate(weights):
        total += weight * values[i]
        squares += weight * values[i] ** 2
    return squares / total


@kernel
def adapt_history(state: State) -> None:
    """SHADE: the F and CR that succeeded, weighted by their gains, replace the oldest entry."""
    memory, now = state.memory, state.now
    entry = memory.counts[1] % memory.F.size
    memory.counts[1] += 1
    F, CR = lehmer_mean(state.draws.F, state.gains), lehmer_mean(state.draws.CR, state.gains)
    memory.F[entry] = F if F > 0 else memory.F[entry]  # gains near 1e-320 can round it to 0
    memory.CR[entry] = CR if CR > 0 and memory.CR[entry] != ALWAYS_ZERO else ALWAYS_ZERO
    now.mu_F, now.mu_CR = memory.F[entry], max(memory.CR[entry], 0.0)


@compiled
def drop_the_worst(rules: Rules, state: State, budget: int) -> int:
    """L-SHADE: the population shrinks in step with the budget. The parents that stay move to the
    front, for `leading` to keep. Return their number."""
    fall = (rules.population - rules.final_population) * state.now.nfev / budget
    size = min(int(rules.population - fall + 0.5), len(state.parents.x))
    if size < len(state.parents.x):
        stays = np.zeros(len(state.parents.x), np.bool_)
        stays[best_first(state.parents.q)[:size]] = True
        for place, parent in enumerate(np.flatnonzero(stays)):
            replace(state.parents, place, state.parents, parent)
        state.memory.counts[0] = min(state.memory.counts[0], share_of(rules.external_size, size))
    return size


@compiled
def leading(state: State, n: int) -> tuple[Individuals, Individuals, Draws, Floats]:
    """The parts of the state that have a row for each parent, cut to the first n."""
    p, o, d = state.parents, state.offspring, state.draws
    return (
        Individuals(p.x[:n], p.known[:n], p.f[:n], p.q[:n]),
        Individuals(o.x[:n], o.known[:n], o.f[:n], o.q[:n]),
        Draws(d[0][:n], d[1][:n], d[2][:n], d[3][:n], d[4][:n], d[5][:n], d[6][:n], d[7][:n]),
        state.gains[:n],
    )
