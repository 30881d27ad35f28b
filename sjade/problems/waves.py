"""A cosine without branches. CEC2013 spends most of its time in sines and cosines, and on
arguments that jump about, the system's own take several times as long as this."""

from math import factorial, pi

import numpy as np

from sjade._support.jit import kernel

# Taylor's series of sin(πr)/r in r², highest power first; exact to rounding for |r| ≤ ½.
SINE_SERIES = tuple((-1) ** n * pi ** (2 * n + 1) / factorial(2 * n + 1) for n in range(10, -1, -1))


@kernel
def cos_turns(turns: float) -> float:
    """cos(2π·turns), to within 1e-15."""
    r = turns - np.rint(turns)
    series = 0.0
    for coefficient in SINE_SERIES:
        series = series * (r * r) + coefficient
    return 1 - 2 * (r * series) ** 2


@kernel
def cosine(angle: float) -> float:
    return cos_turns(angle * (0.5 / pi))


@kernel
def sine(angle: float) -> float:
    return cos_turns(angle * (0.5 / pi) - 0.25)
