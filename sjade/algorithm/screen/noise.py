"""Which point of a noisy function is best on average, and how good it is."""

import numpy as np

from sjade.algorithm.screen.descent import Descent
from sjade.algorithm.screen.evaluations import Evaluations, shortest
from sjade.algorithm.task import Task

CONTENDERS, NEIGHBOURS = 100, 5
ROUNDS, FIT_STEPS = 3, 8
LEAST_REPEATS = 3


def best_on_average(known: Evaluations, task: Task, number: int) -> Descent:
    """A descent that starts where neighbours are lowest, and moves to its model's lowest mean."""
    rows = known.ranked(np.flatnonzero(known.is_usable))
    contenders = rows[known.violations[rows] <= known.violations[rows[0]]][:CONTENDERS]
    around = [rows[shortest(known.X[rows] - known.X[row], NEIGHBOURS)] for row in contenders]
    descent = Descent(number, contenders[known.scores[around].mean(axis=1).argmin()], known, task)
    for _ in range(ROUNDS):
        descent.settle_on_the_best_mean(FIT_STEPS)
    return descent


def estimate_the_best(known: Evaluations, task: Task) -> tuple[int, float, float]:
    """Its row, its mean and the standard error of that. A point that has been repeated is preferred
    unless it is clearly worse, and is then judged by its repeats: the first value helped to choose
    it, and would flatter it."""
    if known.is_usable.sum() < task.dim + 2:
        return int(np.nanargmin(known.y)), float(np.nanmin(known.y)), np.nan
    descent = best_on_average(known, task, 0)
    model, rows = descent.models[0], np.flatnonzero(known.is_usable & (known.violations == 0))
    _, kinds, counts = np.unique(known.X[rows], axis=0, return_inverse=True, return_counts=True)
    if counts.size and counts.max() > LEAST_REPEATS:
        repeats = rows[kinds.ravel() == counts.argmax()][1:]
        (mean,), (deviation,) = model.predict(descent.offsets(repeats[:1]))
        if mean - model.centre_mean <= 3 * deviation + 2 * model.centre_deviation:
            y = known.y[repeats]
            return int(repeats[-1]), float(y.mean()), float(y.std(ddof=1) / np.sqrt(y.size))
    low, mean, high = descent.values(model.centre_mean + model.centre_deviation * np.arange(-1, 2))
    return descent.centre, float(mean), float(high - low) / 2
