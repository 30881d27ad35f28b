"""The three kinds of step of `jade-screen`. Each proposes groups of candidates, and a model picks
one from each group. `attempt.py` decides which kind comes next."""

from math import ceil, log2
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from sjade._support.arrays import Floats, Indices
from sjade._support.jit import compiled
from sjade.algorithm.jade import (
    best_first,
    cross_over,
    draw_CR,
    draw_F,
    draw_partners,
    mutate,
    reflect,
)
from sjade.algorithm.model import Model
from sjade.algorithm.state import EDGE, Draws, blank_draws
from sjade.surrogates import RBF, Additive

ROUNDNESS = 0.1  # added to a metric's eigenvalues, so that no direction ever freezes
LOCAL_CANDIDATES = 40  # in a group
GRID = 64  # places tried along a coordinate
OPTIMISM = 1.2  # standard deviations


def inside(points: Floats) -> Floats:
    reflected = np.clip(points, -2 * EDGE - points, 2 * EDGE - points)
    return np.clip(reflected, -EDGE, EDGE)


def latin_hypercube(rng: Generator, count: int, dim: int) -> Floats:
    cells = rng.permuted(np.tile(np.arange(count), (dim, 1)), axis=1).T
    return (2 * (cells + rng.random((count, dim))) / count - 1) * EDGE


def shortest(offsets: Floats, count: int) -> Indices:
    return best_first((offsets * offsets).sum(axis=1))[:count]


class View(NamedTuple):
    """A model of the points nearest a centre, in whitened coordinates."""

    model: RBF
    centre: Floats
    whiten: Floats
    unwhiten: Floats
    radius: float  # of its points, in those coordinates

    def predict(self, points: Floats) -> Floats:
        return self.model.predict((points - self.centre) @ self.whiten)

    def in_box(self, offsets: Floats) -> Floats:
        return offsets @ self.unwhiten + self.centre


def view_of(model: Model, X: Floats, y: Floats, centre: Floats, metric: Floats, size: int) -> View:
    stretches, axes = np.linalg.eigh(metric)
    stretches = np.sqrt(np.maximum(stretches, 1e-14 * stretches.max()))
    offsets = (X - centre) @ (axes * stretches)
    near = shortest(offsets, size)
    model.fit(offsets[near], y[near])
    radius = np.sqrt((offsets[near] ** 2).sum(axis=1).mean()) or 1.0
    return View(model.surrogate, centre, axes * stretches, (axes / stretches).T, radius)


def learned_metric(metric: Floats, view: View) -> Floats:
    """Move towards the model's curvature, as far as the model has earned trust."""
    eigenvalues, axes = np.linalg.eigh(view.model.curvature)
    if not eigenvalues.any():
        return metric
    axes = view.whiten @ axes
    curvature = (axes * (np.abs(eigenvalues) / np.abs(eigenvalues).mean() + ROUNDNESS)) @ axes.T
    curvature /= np.exp(np.linalg.slogdet(curvature)[1] / len(eigenvalues))
    rate = 0.3 * max(0, view.model.confidence) ** 2
    return (1 - rate) * metric + rate * curvature


def centre_of(x: Floats) -> Floats:
    """A mean of the ranked population that favours the better, as in evolution strategies."""
    weights = np.log((len(x) + 0.5) / np.arange(1, len(x) + 1))
    return weights @ x / weights.sum()


@compiled
def _breed(
    rng: Generator,
    now: Any,
    x: Floats,
    centre: Floats,
    noise: Floats,
    parents: Indices,
    draws: Draws,
    trials: Floats,
) -> None:
    for t, parent in enumerate(parents):
        draws.CR[t], draws.F[t] = draw_CR(rng, now.mu_CR, 0.1), draw_F(rng, now.mu_F, 0.1)
        r1, r2 = draw_partners(rng, parent, len(x), 0)
        base = centre + noise[t]
        mutate(base, base, x[r1], x[r2], draws.F[t], draws.mutant[t])
        cross_over(rng, x[parent], draws, t, trials[t])
        for j in range(centre.size):
            trials[t, j] = reflect(trials[t, j])


def population_trials(
    rng: Generator, now: Any, x: Floats, parents: Indices, jitter: float
) -> tuple[Floats, Draws]:
    """JADE's trial vectors, but built on the population's centre instead of one p-best member:
    on a rugged function the best member is mostly lucky, and the centre averages luck away."""
    trials, draws = np.empty((len(parents), x.shape[1])), blank_draws(len(parents), x.shape[1])
    noise = rng.normal(0, jitter * np.sqrt(x.var(axis=0).mean()), trials.shape)
    _breed(rng, now, x, centre_of(x), noise, parents, draws, trials)
    return trials, draws


def local_candidates(rng: Generator, view: View, reach: float, groups: int) -> Floats:
    """The model's minimum within `reach`, and scattered points that keep the model informed.
    The nearer that minimum, the less they scatter."""

    def confine(offsets: Floats) -> Floats:
        return (np.clip(view.in_box(offsets), -EDGE, EDGE) - view.centre) @ view.whiten

    dim, distance = view.centre.size, reach * view.radius
    step = view.model.minimum(distance, confine)
    scatter = 0.7 * distance * max(2 * np.linalg.norm(step) / distance, 0.001) ** 0.7
    offsets = rng.normal(0, scatter / np.sqrt(dim), (groups * LOCAL_CANDIDATES, dim))
    candidates = inside(view.in_box(offsets))
    candidates[0] = np.clip(view.in_box(step), -EDGE, EDGE)
    return candidates


def coordinate_candidates(
    rng: Generator, model: Additive, best: Floats, groups: int
) -> tuple[Floats, Floats]:
    """Lines through the best point along the most promising coordinates, and each place's lower
    confidence bound. That is low where the model expects a gain, or knows little."""
    grid = (2 * (np.arange(GRID) + rng.random()) / GRID - 1) * EDGE
    mean, deviation = np.stack([model.changes(best, j, grid) for j in range(best.size)], axis=1)
    pieces = min(GRID, 2 ** ceil(log2(ceil(groups / best.size))))  # of a line, if lines are few
    bounds = (mean - OPTIMISM * deviation).reshape(best.size * pieces, -1)
    chosen = best_first(bounds.min(axis=1))[:groups]
    candidates = np.tile(best, (len(chosen), bounds.shape[1], 1))
    for line, piece in zip(candidates, chosen, strict=True):
        line[:, piece // pieces] = grid.reshape(pieces, -1)[piece % pieces]
    return candidates.reshape(-1, best.size), bounds[chosen]
