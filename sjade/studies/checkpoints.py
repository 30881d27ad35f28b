"""The numbers of evaluations at which a run's best so far is stored."""

from functools import lru_cache

import numpy as np

from sjade._support.arrays import Indices

# Round numbers, about evenly spaced on a log scale and the same for every budget, so that
# studies with different budgets can be compared at the smaller one.
_COARSE = [100, 110, 125, 140, 160, 180, 200, 225, 250, 275, 300, 350, 400, 450, 500, 550, 600]
_COARSE += [700, 800, 900]
_FINER = [105, 120, 130, 150, 170, 190, 210, 235, 260, 290, 325, 375, 425, 475, 525, 575, 650]
_FINER += [750, 850, 950]
_CEC_PERCENTAGES = np.array([1, *range(10, 101, 10)])


@lru_cache(maxsize=64)
def checkpoints(budget: int) -> Indices:
    """About 100 of them, with the 11 that the CEC competitions ask for.

    >>> checkpoints(100_000)[-5:]
    array([ 60000,  70000,  80000,  90000, 100000])
    """
    steps = _COARSE if budget > 10_000 else _COARSE + _FINER
    ladder = np.outer(10 ** np.arange(9), steps).ravel() // 100
    grid = np.union1d(ladder[ladder <= budget], np.maximum(1, budget * _CEC_PERCENTAGES // 100))
    grid.flags.writeable = False
    return grid
