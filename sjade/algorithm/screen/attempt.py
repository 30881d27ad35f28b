"""`jade-screen`: JADE for small budgets.

A population explores, a local model refines the best point, and jumps in single coordinates lead
out of separable traps. The last two get as much of the budget as they have lately earned. What
they find never enters the population, which would collapse onto it.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.random import Generator

from sjade import surrogates
from sjade._support.arrays import Floats, Indices
from sjade.algorithm.jade import best_first, select_and_adapt
from sjade.algorithm.ledger import is_better
from sjade.algorithm.model import Model
from sjade.algorithm.screen import moves
from sjade.algorithm.settings import JADE
from sjade.algorithm.state import initial_state
from sjade.algorithm.task import Asking, Conversation, Task
from sjade.surrogates.agreement import rank_agreement
from sjade.surrogates.rbf import tail_sizes

# Evaluations for each variable:
SCREENED = 500  # beyond it a model costs more than it is likely to save, and plain JADE goes on
PATIENCE = 25  # without progress, before a restart
IDLE_STEPS = 10  # that find no new point, before a restart
START_SPAN = 0.75  # of each range: a point near a corner is far from almost any optimum
MOST_TRAINING_POINTS = 500
JADE_RULES = JADE().rules(dim=1)


class Move(IntEnum):
    POPULATION = 0
    LOCAL = 1
    COORDINATE = 2


MEMORY_RATE = {Move.LOCAL: 0.15, Move.COORDINATE: 0.25}  # of each move's running success


def end_step(task: Task) -> None:
    """A step that found no new point leaves no row in the history."""
    if task.ledger.now["evaluated"]:
        task.ledger.end_generation()
    task.ledger.now["refits"] = task.ledger.now["successes"] = 0


class Attempt:
    """From one start until progress stops."""

    def __init__(self, settings: Any, task: Task, rng: Generator) -> None:
        self.settings, self.task, self.rng = settings, task, rng
        self.now, self.dim = task.ledger.now, task.dim
        X, y = task.earlier or (np.empty((0, task.dim)), np.empty(0))
        self.length = self.left
        best_last = best_first(y)[: SCREENED * self.dim][::-1]
        self.X, self.y = X[best_last], y[best_last]
        self.made_by = np.full(len(self.y), Move.POPULATION)
        self.wide_model = Model(settings.surrogate, task)
        self.near_model = Model(surrogates.RBF(interpolates=True), task)
        self.additive_model = Model("additive", task)
        self.metric, self.reach = np.eye(self.dim), 0.7
        self.success = {Move.LOCAL: 0.5, Move.COORDINATE: 0.3}  # running means
        self.now["mu_F"], self.now["mu_CR"] = 0.4, 0.95

    @property
    def left(self) -> int:
        return min(self.task.budget, SCREENED * self.dim) - self.task.ledger.nfev

    def run(self) -> Conversation:
        start = START_SPAN * moves.latin_hypercube(self.rng, self.population_size(), self.dim)
        yield from self.evaluate(self.task.snap(start[len(self.y) :]), Move.POPULATION)
        end_step(self.task)
        records, progressed_at, idle = np.full(2, np.inf), len(self.y), 0
        while self.task.goes_on and self.left > 0 and idle < IDLE_STEPS:
            before = self.left
            yield from self.step()
            end_step(self.task)
            idle = idle + 1 if self.left == before else 0
            population = self.y[self.population()]
            standing = np.array([np.fmin.reduce(self.y), population[len(population) // 2]])
            if (standing * (1 + 1e-12 * np.sign(standing)) < records).any():
                records, progressed_at = np.fmin(records, standing), len(self.y)
            elif len(self.y) - progressed_at > PATIENCE * max(self.dim, self.settings.batch):
                return

    def step(self) -> Conversation:
        has_model = np.count_nonzero(np.isfinite(self.y)) >= self.near_model.points_needed
        local = (5 * self.success[Move.LOCAL] ** 2 + 0.27) * self.settings.local_moves
        coordinate = (0.7 * self.success[Move.COORDINATE] + 0.09) * self.settings.coordinate_moves
        odds = np.cumsum([0.5, local * has_model, coordinate * has_model])
        move = Move(int(np.searchsorted(odds, self.rng.random() * odds[-1], side="right")))
        if move == Move.POPULATION:
            yield from self.move_population()
            return
        best = int(np.nanargmin(self.y))
        values = yield from (self.refine if move == Move.LOCAL else self.jump)(best)
        improved = self.now["successes"] = is_better(np.fmin.reduce(values), self.y[best])
        self.success[move] += MEMORY_RATE[move] * (improved - self.success[move])
        if move == Move.LOCAL:
            self.reach = min(1, 2.1 * self.reach) if improved else max(0.0005, 0.6 * self.reach)

    def population_size(self) -> int:
        """Larger for a larger budget, and shrinking as that is spent."""
        size = (1.3 + 0.4 * self.left / self.length) * np.sqrt(self.dim * self.length / 100)
        return max(6, self.dim + 2, round(size))

    def population(self) -> Indices:
        """The better half of the latest trials, best first. Even a lucky point ages out."""
        size = self.population_size()
        latest = np.flatnonzero(self.made_by == Move.POPULATION)[-2 * size :]
        return latest[best_first(self.y[latest])[:size]]

    def move_population(self) -> Conversation:
        members, batch, trials = self.population(), self.settings.batch, self.settings.trials
        x = self.X[members]
        parents = len(x) - 1 - np.arange(batch) % len(x)  # the worst
        candidates, draws = moves.population_trials(
            self.rng, self.now, x, parents.repeat(trials), self.settings.jitter
        )
        candidates = self.task.snap(candidates)
        predictions = self.predict_around(x.mean(axis=0), x[parents.repeat(trials)], candidates)
        predictions = predictions.reshape(batch, trials)
        chosen, values = yield from self.screen(candidates, predictions, Move.POPULATION)
        contest = initial_state(x[parents], self.now)
        contest.parents.q[:], contest.offspring.q[:] = self.y[members[parents]], values
        contest.draws.F[:], contest.draws.CR[:] = draws.F[chosen], draws.CR[chosen]
        select_and_adapt(JADE_RULES, contest)  # for its µF and µCR

    def predict_around(self, centre: Floats, parents: Floats, candidates: Floats) -> Floats:
        model, rows = self.wide_model, self.spread_out()
        needed = model.points_needed
        if len(rows) < needed:
            return np.zeros(len(candidates))
        rows = rows[moves.shortest(self.X[rows] - centre, max(needed, self.limited(18 * self.dim)))]
        if not model.tries_to_fit(self.X[rows], self.y[rows]):
            return np.zeros(len(candidates))
        return model.predict_beside(parents, candidates)

    def refine(self, best: int) -> Asking[Floats]:
        """Try the minimum of a model of the best point's neighbourhood."""
        model, rows = self.near_model, np.flatnonzero(np.isfinite(self.y))
        size = self.limited(max(9 * self.dim, 4 * tail_sizes(self.dim)[-1] // 3))
        view = moves.view_of(model, self.X[rows], self.y[rows], self.X[best], self.metric, size)
        self.metric = moves.learned_metric(self.metric, view)
        groups = max(2, self.settings.batch // 2)
        candidates = self.task.snap(moves.local_candidates(self.rng, view, self.reach, groups))
        predictions = view.predict(candidates).reshape(groups, -1)
        _, values = yield from self.screen(candidates, predictions, Move.LOCAL)
        return values

    def jump(self, best: int) -> Asking[Floats]:
        """Change one coordinate of the best point at a time, then all that helped at once."""
        model, rows = self.additive_model, self.spread_out()[-self.limited(25 * self.dim) :]
        model.fit(self.X[rows], self.y[rows])
        x = self.X[best]
        batch = self.settings.batch
        candidates, bounds = moves.coordinate_candidates(self.rng, model.surrogate, x, batch)
        candidates = self.task.snap(candidates)
        chosen, values = yield from self.screen(candidates, bounds, Move.COORDINATE)
        helped = [chosen[i] for i in best_first(values)[::-1] if values[i] < self.y[best]]
        if len(helped) > 1:
            together = x
            for point in candidates[helped]:
                together = np.where(point != x, point, together)
            yield from self.evaluate(together[np.newaxis], Move.COORDINATE, len(candidates))
        return values

    def spread_out(self) -> Indices:
        """Local moves crowd one spot, and would blind a model of the whole. Their best stays."""
        finite = np.isfinite(self.y)
        keep = finite & (self.made_by != Move.LOCAL)
        keep[np.where(finite, self.y, np.inf).argmin()] = finite.any()
        return np.flatnonzero(keep)

    def limited(self, points: int) -> int:
        return min(points, MOST_TRAINING_POINTS)

    def screen(
        self, candidates: Floats, predictions: Floats, move: Move
    ) -> Asking[tuple[Indices, Floats]]:
        """Each row of predictions is a group. Evaluate the most promising new point of each."""
        chosen = []
        for number, group in enumerate(predictions):
            order = number * group.size + best_first(group)
            new = (i for i in order if self.task.unpaid(candidates[[i]]))
            chosen.append(next(new, order[0]))
        values = yield from self.evaluate(candidates[chosen], move, len(candidates))
        self.now["rank_agreement"] = rank_agreement(predictions.ravel()[chosen], values)
        return np.array(chosen), values

    def evaluate(self, points: Floats, move: Move, candidates: int = 0) -> Asking[Floats]:
        values = yield from self.task.evaluate(points, candidates)
        self.X, self.y = np.vstack([self.X, points]), np.append(self.y, values)
        self.made_by = np.append(self.made_by, np.full(len(points), move))
        return values
