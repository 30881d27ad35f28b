"""Jumps in one variable at a time, which lead out of separable traps and to other choices."""

from math import ceil, log2

import numpy as np
from numpy.random import Generator

from sjade._support.arrays import Floats
from sjade.algorithm.jade import best_first
from sjade.algorithm.model import Model
from sjade.algorithm.screen import tuned
from sjade.algorithm.screen.evaluations import MOST_TRAINING_POINTS, Evaluations
from sjade.algorithm.state import EDGE
from sjade.algorithm.task import Task

GRID = 64  # places tried along a coordinate


def coordinate_candidates(
    rng: Generator, model: Model, known: Evaluations, task: Task, best: Floats, count: int
) -> tuple[Floats, Floats]:
    """Lines through the best point along the most promising coordinates, and each place's lower
    confidence bound. That is low where the additive model expects a gain, or knows little."""
    rows = known.spread_out()[-min(tuned.COORDINATE_POINTS * task.dim, MOST_TRAINING_POINTS) :]
    additive = model.fit(known.X[rows], known.scores[rows]).surrogate
    grid = (2 * (np.arange(GRID) + rng.random()) / GRID - 1) * EDGE
    mean, deviation = np.stack([additive.changes(best, j, grid) for j in range(task.dim)], axis=1)
    pieces = min(GRID, 2 ** ceil(log2(ceil(count / task.dim))))  # of a line, if lines are few
    bounds = (mean - tuned.COORDINATE_OPTIMISM * deviation).reshape(task.dim * pieces, -1)
    chosen = best_first(bounds.min(axis=1))[:count]
    points = np.tile(best, (len(chosen), bounds.shape[1], 1))
    for line, piece in zip(points, chosen, strict=True):
        line[:, piece // pieces] = grid.reshape(pieces, -1)[piece % pieces]
    return task.snap(points.reshape(-1, task.dim)).reshape(points.shape), bounds[chosen]
