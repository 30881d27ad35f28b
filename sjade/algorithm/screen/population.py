"""JADE's population, of whose many trial vectors a model lets few be evaluated."""

from typing import Any

import numpy as np
from numpy.random import Generator

from sjade._support.arrays import Floats, Indices
from sjade._support.jit import compiled
from sjade.algorithm.jade import (
    cross_over,
    draw_CR,
    draw_F,
    draw_partners,
    mutate,
    reflect,
    select_and_adapt,
)
from sjade.algorithm.model import Model
from sjade.algorithm.screen import tuned
from sjade.algorithm.screen.evaluations import (
    MOST_TRAINING_POINTS,
    POPULATION,
    Evaluations,
    shortest,
)
from sjade.algorithm.settings import JADE
from sjade.algorithm.state import EDGE, Draws, blank_draws, initial_state
from sjade.algorithm.task import Task

LEAST_MEMBERS = 4  # for a parent, two partners and a centre
JADE_RULES = JADE().rules(dim=1)


def latin_hypercube(rng: Generator, count: int, dim: int) -> Floats:
    cells = rng.permuted(np.tile(np.arange(count), (dim, 1)), axis=1).T
    return (2 * (cells + rng.random((count, dim))) / count - 1) * EDGE


def centre_of(x: Floats) -> Floats:
    """A mean of the ranked population that favours the better, as in evolution strategies."""
    weights = np.log((len(x) + 0.5) / np.arange(1, len(x) + 1))
    return weights @ x / weights.sum()


@compiled
def _breed(
    rng: Generator, now: Any, x: Floats, bases: Floats, parents: Indices, draws: Draws
) -> Floats:
    trials = np.empty_like(bases)
    for t, parent in enumerate(parents):
        draws.CR[t], draws.F[t] = draw_CR(rng, now.mu_CR, 0.1), draw_F(rng, now.mu_F, 0.1)
        r1, r2 = draw_partners(rng, parent, len(x), 0)
        mutate(bases[t], bases[t], x[r1], x[r2], draws.F[t], draws.mutant[t])
        cross_over(rng, x[parent], draws, t, trials[t])
        for j in range(x.shape[1]):
            trials[t, j] = reflect(trials[t, j])
    return trials


class Population:
    """The better half of its latest trials. So even a lucky point ages out, and what the other
    moves find never enters, for the population would collapse onto it."""

    def __init__(self, settings: Any, known: Evaluations, task: Task, end: int) -> None:
        self.settings, self.known, self.task, self.now = settings, known, task, task.ledger.now
        self.model, self.first_row = Model(settings.surrogate, task), len(known)
        self._start, self._end = task.ledger.nfev, end
        self._contests: dict[int, tuple[int, float, float]] = {}  # each trial's parent, F and CR
        self.now["mu_F"], self.now["mu_CR"] = tuned.FIRST_MU_F, tuned.FIRST_MU_CR

    @property
    def size(self) -> int:
        """Larger for a larger budget, and shrinking as that is spent."""
        length, dim = max(1, self._end - self._start), self.task.dim
        left = max(0, self._end - self.task.ledger.nfev) / length
        scale = tuned.LAST_SIZE + (tuned.FIRST_SIZE - tuned.LAST_SIZE) * left
        return max(6, dim + 2, round(scale * np.sqrt(dim * length / 100)))

    def missing(self) -> int:
        """How many points from the whole box it needs, at first or after it has collapsed."""
        x, known = self.known.X[self.members()], self.known
        if len(x) == self.size and np.sqrt(x.var(axis=0).mean()) < tuned.COLLAPSED * EDGE:
            self.first_row, x = len(known), x[:0]
        proposed = int(np.count_nonzero(known.source[self.first_row :] == POPULATION))
        return max(self.size - proposed, int(len(x) < LEAST_MEMBERS))

    def members(self) -> Indices:
        """Best first."""
        known = self.known
        rows = np.flatnonzero((known.source == POPULATION) & ~known.is_pending)
        return known.ranked(rows[rows >= self.first_row][-2 * self.size :])[: self.size]

    def candidates(self, rng: Generator, count: int) -> tuple[Floats, Floats]:
        """Groups of JADE's trial vectors and their predictions. The base of a mutant is the
        population's centre, not one p-best member: on a rugged function that is mostly lucky."""
        members, trials = self.members(), self.settings.trials
        x = self.known.X[members]
        parents = (len(x) - 1 - np.arange(count) % len(x)).repeat(trials)  # the worst
        spread = self.settings.jitter * np.sqrt(x.var(axis=0).mean())
        bases = rng.normal(centre_of(x), spread, (len(parents), x.shape[1]))
        self._parents, self._draws = members[parents], blank_draws(*bases.shape)
        points = self.task.snap(_breed(rng, self.now, x, bases, parents, self._draws))
        predictions = self._predictions(x.mean(axis=0), x[parents], points)
        return points.reshape(count, trials, -1), predictions.reshape(count, trials)

    def enter(self, row: int, trial: int) -> None:
        """The `trial`-th of the last candidates is to be evaluated."""
        self._contests[row] = self._parents[trial], self._draws.F[trial], self._draws.CR[trial]

    def learn(self, rows: Indices) -> None:
        """µF and µCR adapt as in JADE."""
        if trials := [row for row in rows if row in self._contests]:
            parents, F, CR = map(list, zip(*map(self._contests.pop, trials), strict=True))
            contest, scores = initial_state(self.known.X[parents], self.now), self.known.scores
            contest.parents.q[:], contest.offspring.q[:] = scores[parents], scores[trials]
            contest.draws.F[:], contest.draws.CR[:] = F, CR
            select_and_adapt(JADE_RULES, contest)

    def _predictions(self, centre: Floats, parents: Floats, points: Floats) -> Floats:
        known, model, rows = self.known, self.model, self.known.spread_out()
        size = min(tuned.POPULATION_POINTS * self.task.dim, MOST_TRAINING_POINTS)
        rows = rows[shortest(known.X[rows] - centre, max(model.points_needed, size))]
        if len(rows) >= model.points_needed and model.tries_to_fit(
            known.X[rows], known.scores[rows]
        ):
            return model.predict_beside(parents, points)
        return np.zeros(len(points))
