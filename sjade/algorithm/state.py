"""What a run holds: plain arrays that the steps change in place."""

from typing import Any, NamedTuple

import numpy as np

from sjade._support.arrays import Flags, Floats, Indices

EDGE = 100.0
"""The algorithm always searches [−EDGE, EDGE] in every coordinate; `running` maps other boxes."""

RUNNING_MEANS, SUCCESS_HISTORY, OWN_ADAPTATION = range(3)  # JADE's, SHADE's and the user's


class Rules(NamedTuple):
    """The settings that JADE's steps need, as bare numbers."""

    p: float
    c: float
    sigma_F: float
    sigma_CR: float
    adaptation: int
    external_size: float  # in populations; 0 for no external archive
    reflects: bool
    accept_ties: bool
    population: int
    final_population: int


class Individuals(NamedTuple):
    x: Floats
    known: Flags  # truly evaluated?
    f: Floats  # the true value, where known; NaN marks a failed evaluation
    q: Floats  # the working value, true or predicted


class Draws(NamedTuple):
    """All that was drawn to make each offspring."""

    F: Floats
    CR: Floats
    pbest: Indices
    r1: Indices
    r2: Indices  # µ or more points into the external archive
    mutant: Floats
    from_mutant: Flags  # the crossover mask
    eviction: Floats  # where a replaced parent goes in a full external archive, from 0 to 1


class Memory(NamedTuple):
    """What JADE keeps of earlier generations."""

    external: Floats  # the archive of replaced parents, which no model ever sees
    F: Floats  # SHADE's success history
    CR: Floats
    counts: Indices  # the parents in the archive, and the updates of the history


class State(NamedTuple):
    parents: Individuals
    offspring: Individuals
    draws: Draws
    gains: Floats  # by how much each offspring beat its parent; 0 if it did not
    memory: Memory
    now: Any  # the ledger's record of the generation under way


def individuals_at(x: Floats) -> Individuals:
    size = len(x)
    return Individuals(x, np.zeros(size, dtype=bool), np.full(size, np.nan), np.full(size, np.nan))


def blank_draws(size: int, dim: int) -> Draws:
    F, CR, eviction = np.zeros((3, size))
    pbest, r1, r2 = np.zeros((3, size), dtype=np.int64)
    mutant = np.zeros((size, dim))
    return Draws(F, CR, pbest, r1, r2, mutant, mutant.astype(bool), eviction)


def initial_state(x: Floats, now: Any, external: int = 0, history: int = 1) -> State:
    F, CR = np.full(history, now["mu_F"]), np.full(history, now["mu_CR"])
    return State(
        parents=individuals_at(x),
        offspring=individuals_at(np.zeros_like(x)),
        draws=blank_draws(*x.shape),
        gains=np.zeros(len(x)),
        memory=Memory(np.zeros((external, x.shape[1])), F, CR, np.zeros(2, dtype=np.int64)),
        now=now,
    )
