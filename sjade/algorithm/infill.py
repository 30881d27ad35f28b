"""Infill criteria: how promising is a candidate? Each takes the model's mean and standard
deviation and the best true value so far, and gives a score of which lower is more promising."""

from collections.abc import Callable
from math import pi, sqrt

import numpy as np

from sjade._support.arrays import Floats

OPTIMISM = 2.0  # standard deviations


def lower_confidence_bound(mean: Floats, std: Floats, best: float) -> Floats:
    return mean - OPTIMISM * std


def expected_improvement(mean: Floats, std: Floats, best: float) -> Floats:
    """EI = std·(z·Φ(z) + φ(z)), where z = (best − mean)/std (Jones, Schonlau and Welch, 1998).

    The score is −log EI, because EI itself rounds to 0 for all but the likeliest candidates.
    """
    from scipy.special import erfcx, ndtr

    std = np.maximum(std, 1e-7 * np.abs(best - mean) + 1e-300)
    z = (best - mean) / std
    above, below = np.maximum(z, 0), np.minimum(z, 0)
    likely = np.log(above * ndtr(above) + np.exp(-(above**2) / 2) / sqrt(2 * pi))
    # The same with φ(z) taken out, which would underflow.
    unlikely = np.log(1 + below * sqrt(pi / 2) * erfcx(-below / sqrt(2))) - below**2 / 2
    return -np.log(std) - np.where(z > 0, likely, unlikely - np.log(sqrt(2 * pi)))


INFILLS: dict[str, Callable[[Floats, Floats, float], Floats] | None] = {
    "mean": None,  # the prediction itself, which needs no standard deviation
    "lcb": lower_confidence_bound,
    "ei": expected_improvement,
}
