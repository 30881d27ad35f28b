"""Classic design problems. Each returns its cost and its constraints, which are met at g ≤ 0.

The G numbers are those of the CEC2006 report by Liang, Runarsson and others.
"""

from collections.abc import Callable
from math import pi, sqrt
from typing import NamedTuple

import numpy as np

Array = np.ndarray
Answer = tuple[float, list[float]]


class Design(NamedTuple):
    function: Callable[[Array], Answer]
    bounds: list
    best_known: float


def welded_beam(x: Array) -> Answer:
    """Coello (2000)."""
    h, length, t, b = x
    R = sqrt(length**2 + (h + t) ** 2) / 2
    J = 2 * sqrt(2) * h * length * (length**2 / 12 + (h + t) ** 2 / 4)
    direct, twist = 6000 / (sqrt(2) * h * length), 6000 * (14 + length / 2) * R / J
    shear = sqrt(direct**2 + direct * twist * length / R + twist**2)
    buckling = 4.013 * 30e6 * t * b**3 / 6 / 196 * (1 - t / 28 * sqrt(30 / 48))
    bar = 0.04811 * t * b * (14 + length)
    g = [shear - 13_600, 504_000 / (b * t**2) - 30_000, h - b, 0.10471 * h**2 + bar - 5]
    return 1.10471 * h**2 * length + bar, [
        *g,
        0.125 - h,
        2.1952 / (t**3 * b) - 0.25,
        6000 - buckling,
    ]


def pressure_vessel(x: Array) -> Answer:
    """Sandgren (1990), with plates of any thickness."""
    shell, head, R, L = x
    cost = 0.6224 * shell * R * L + 1.7781 * head * R**2 + shell**2 * (3.1661 * L + 19.84 * R)
    volume = pi * R**2 * (L + 4 * R / 3)
    return cost, [0.0193 * R - shell, 0.00954 * R - head, 1_296_000 - volume]


def spring(x: Array) -> Answer:
    """Arora, Introduction to Optimum Design (1989)."""
    d, D, N = x
    shear = (4 * D**2 - d * D) / (12_566 * (D * d**3 - d**4)) + 1 / (5108 * d**2)
    g = [1 - D**3 * N / (71_785 * d**4), shear - 1, 1 - 140.45 * d / (D**2 * N), (d + D) / 1.5 - 1]
    return (N + 2) * D * d**2, g


def speed_reducer(x: Array) -> Answer:
    """Golinski (1970)."""
    b, m, z, l1, l2, d1, d2 = x
    weight = 0.7854 * b * m**2 * (3.3333 * z**2 + 14.9334 * z - 43.0934)
    weight += 7.4777 * (d1**3 + d2**3) + 0.7854 * (l1 * d1**2 + l2 * d2**2)
    ratios = [27 / (b * m**2 * z), 397.5 / (b * m**2 * z**2), m * z / 40, 5 * m / b, b / (12 * m)]
    ratios += [1.93 * l1**3 / (m * z * d1**4), 1.93 * l2**3 / (m * z * d2**4)]
    ratios += [sqrt((745 * l1 / (m * z)) ** 2 + 16.9e6) / (110 * d1**3), (1.5 * d1 + 1.9) / l1]
    ratios += [sqrt((745 * l2 / (m * z)) ** 2 + 157.5e6) / (85 * d2**3), (1.1 * d2 + 1.9) / l2]
    return weight - 1.508 * b * (d1**2 + d2**2), [ratio - 1 for ratio in ratios]


def three_bar_truss(x: Array) -> Answer:
    """Nowacki (1974)."""
    a, b = x
    stiffness = sqrt(2) * a**2 + 2 * a * b
    stresses = [(sqrt(2) * a + b) / stiffness, b / stiffness, 1 / (a + sqrt(2) * b)]
    return 100 * (2 * sqrt(2) * a + b), [2 * stress - 2 for stress in stresses]


def himmelblau(x: Array) -> Answer:
    """G04."""
    a, b, c, d, e = x
    u = 85.334407 + 0.0056858 * b * e + 0.0006262 * a * d - 0.0022053 * c * e
    v = 80.51249 + 0.0071317 * b * e + 0.0029955 * a * b + 0.0021813 * c**2
    w = 9.300961 + 0.0047026 * c * e + 0.0012547 * a * c + 0.0019085 * c * d
    cost = 5.3578547 * c**2 + 0.8356891 * a * e + 37.293239 * a - 40_792.141
    return cost, [u - 92, -u, v - 110, 90 - v, w - 25, 20 - w]


def cantilever(x: Array) -> Answer:
    """Svanberg (1987)."""
    return 0.0624 * x.sum(), [np.array([61, 37, 19, 7, 1]) @ x**-3.0 - 1]


def i_beam(x: Array) -> Answer:
    """Gold and Krishnamurty (1997): the least deflection for a given area and stress."""
    b, h, web, flange = x
    inner = h - 2 * flange
    moment = web * inner**3 / 12 + b * flange**3 / 6 + b * flange * (h - flange) ** 2 / 2
    stress = 180_000 * h / (12 * moment) + 15_000 * b / (inner * web**3 + 2 * flange * b**3)
    return 5000 / moment, [2 * b * flange + web * inner - 300, stress - 6]


def bulkhead(x: Array) -> Answer:
    """A tanker's corrugated bulkhead (Ravindran, Ragsdell and Reklaitis, 2006)."""
    width, depth, length, plate = x
    span = width + sqrt(abs(length**2 - depth**2))
    g = [8.94 * span - plate * depth * (0.4 * width + length / 6)]
    g += [2.2 * (8.94 * span) ** (4 / 3) - plate * depth**2 * (0.2 * width + length / 12)]
    g += [0.0156 * width + 0.15 - plate, 0.0156 * length + 0.15 - plate, 1.05 - plate]
    return 5.885 * plate * (width + length) / span, [*g, depth - length]


def heat_exchangers(x: Array) -> Answer:
    """G10."""
    a, b, c, d, e, f, g, h = x
    linear = [0.0025 * (d + f) - 1, 0.0025 * (e + g - d) - 1, 0.01 * (h - e) - 1]
    first = 833.33252 * d + 100 * a - a * f - 83_333.333
    second, third = 1250 * (e - d) + b * (d - g), 1_250_000 + c * (e - h) - 2500 * e
    return a + b + c, [*linear, first, second, third]


def wong_seven(x: Array) -> Answer:
    """G09."""
    a, b, c, d, e, f, g = x
    cost = (a - 10) ** 2 + 5 * (b - 12) ** 2 + c**4 + 3 * (d - 11) ** 2 + 10 * e**6 + 7 * f**2
    return cost + g**4 - 4 * f * g - 10 * f - 8 * g, [
        2 * a**2 + 3 * b**4 + c + 4 * d**2 + 5 * e - 127,
        7 * a + 3 * b + 10 * c**2 + d - e - 282,
        23 * a + b**2 + 6 * f**2 - 8 * g - 196,
        4 * a**2 + b**2 - 3 * a * b + 2 * c**2 + 5 * f - 11 * g,
    ]


def wong_ten(x: Array) -> Answer:
    """G07."""
    a, b, c, d, e, f, g, h, i, j = x
    cost = a**2 + b**2 + a * b - 14 * a - 16 * b + 45
    cost += np.array([1, 4, 1, 2, 5, 7, 2, 1]) @ (x[2:] - [10, 5, 3, 1, 0, 11, 10, 7]) ** 2
    return cost, [
        4 * a + 5 * b - 3 * g + 9 * h - 105,
        10 * a - 8 * b - 17 * g + 2 * h,
        -8 * a + 2 * b + 5 * i - 2 * j - 12,
        3 * (a - 2) ** 2 + 4 * (b - 3) ** 2 + 2 * c**2 - 7 * d - 120,
        5 * a**2 + 8 * b + (c - 6) ** 2 - 2 * d - 40,
        a**2 + 2 * (b - 2) ** 2 - 2 * a * b + 14 * e - 6 * f,
        0.5 * (a - 8) ** 2 + 2 * (b - 4) ** 2 + 3 * e**2 - f - 30,
        -3 * a + 6 * b + 12 * (i - 8) ** 2 - 7 * j,
    ]


TUNING = [
    Design(welded_beam, [(0.1, 2), (0.1, 10), (0.1, 10), (0.1, 2)], 1.724852),
    Design(spring, [(0.05, 2), (0.25, 1.3), (2, 15)], 0.01266523),
    Design(himmelblau, [(78, 102), (33, 45), *[(27, 45)] * 3], -30_665.539),
    Design(cantilever, [(0.01, 100)] * 5, 1.339956),
    Design(heat_exchangers, [(100, 1e4), *[(1e3, 1e4)] * 2, *[(10, 1000)] * 5], 7049.248),
    Design(wong_seven, [(-10, 10)] * 7, 680.63006),
]
HELD_OUT = [
    Design(pressure_vessel, [(0.0625, 6.1875)] * 2 + [(10, 200)] * 2, 5885.3328),
    Design(
        speed_reducer,
        [(2.6, 3.6), (0.7, 0.8), (17, 28), (7.3, 8.3), (7.3, 8.3), (2.9, 3.9), (5, 5.5)],
        2994.4711,
    ),
    Design(three_bar_truss, [(0.001, 1)] * 2, 263.89584),
    Design(i_beam, [(10, 50), (10, 80), (0.9, 5), (0.9, 5)], 0.01307412),
    Design(bulkhead, [(1, 100)] * 3 + [(0.1, 5)], 6.842958),
    Design(wong_ten, [(-10, 10)] * 10, 24.306209),
]
