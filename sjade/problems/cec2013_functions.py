"""The formulas of CEC2013, as the organisers' code computes them.

Where that code and its report (Liang, Qu, Suganthan and Hernández-Díaz, 2013) differ, this follows
the code, because published results come from it.

Every base function takes y = x − o, which it may overwrite, the matrices A and B, the table of
scales, and two vectors u and z to work in. Nothing here allocates memory.
"""

from enum import IntEnum
from math import cos, e, exp, log, pi, sqrt
from typing import NamedTuple

import numpy as np

from sjade._support.arrays import Floats, Indices
from sjade._support.jit import kernel
from sjade.problems.waves import cos_turns, cosine, sine


class Base(IntEnum):
    SPHERE = 0
    ELLIPTIC = 1
    CIGAR = 2
    DISCUS = 3
    POWERS = 4
    ROSENBROCK = 5
    SCHAFFER_F7 = 6
    ACKLEY = 7
    WEIERSTRASS = 8
    GRIEWANK = 9
    RASTRIGIN = 10
    STEP_RASTRIGIN = 11
    SCHWEFEL = 12
    KATSUURA = 13
    LUNACEK = 14
    GRIEWANK_ROSENBROCK = 15
    SCHAFFER_F6 = 16


class Landscape(NamedTuple):
    """All the numbers that define one function in one dimension."""

    bases: Indices  # one per component; F1 to F20 have a single component
    lambdas: Floats
    sigmas: Floats
    shifts: Floats
    matrices: Floats  # transposed; empty where the function is not rotated
    scales: Floats
    bias: float
    scratch: Floats


# The rows of the table of scales.
T, LAMBDA_10, LAMBDA_100, ELLIPSE, INVERSE_ROOT = range(5)


def table_of_scales(dim: int) -> Floats:
    t = np.arange(dim) / (dim - 1)
    return np.array(
        [t, 10 ** (t / 2), 100 ** (t / 2), 10 ** (6 * t), 1 / np.sqrt(np.arange(dim) + 1)]
    )


# Transformations


@kernel
def rotate(M: Floats, v: Floats, out: Floats) -> None:
    if M.size == 0:
        for i in range(v.size):
            out[i] = v[i]
        return
    out[:] = 0.0
    # Two columns a pass halves the memory traffic and keeps the order of the sum.
    for j in range(0, v.size - 1, 2):
        first, second = v[j], v[j + 1]
        for i in range(v.size):
            out[i] = out[i] + M[j, i] * first + M[j + 1, i] * second
    if v.size % 2:
        for i in range(v.size):
            out[i] += M[-1, i] * v[-1]


@kernel
def shrink(v: Floats, factor: float) -> None:
    for i in range(v.size):
        v[i] *= factor


@kernel
def stretch(v: Floats, factors: Floats) -> None:
    for i in range(v.size):
        v[i] *= factors[i]


@kernel
def oscillate(v: Floats) -> None:
    """The report's T_osz, which touches the first and the last coordinate only."""
    for i in (0, v.size - 1):
        if v[i] != 0:
            h = log(abs(v[i]))
            sign, c1, c2 = (1.0, 10.0, 7.9) if v[i] > 0 else (-1.0, 5.5, 3.1)
            v[i] = sign * exp(h + 0.049 * (sine(c1 * h) + sine(c2 * h)))


@kernel
def skew(v: Floats, beta: float, t: Floats, out: Floats) -> None:
    """The report's T_asy. Where v is not positive, `out` keeps what it held before."""
    for i in range(v.size):
        if v[i] > 0:
            out[i] = v[i] ** (1 + beta * t[i] * sqrt(v[i]))


@kernel
def skew_and_condition(y: Floats, A: Floats, B: Floats, scales: Floats, z: Floats) -> None:
    rotate(A, y, z)
    skew(z, 0.5, scales[T], y)
    stretch(y, scales[LAMBDA_10])
    rotate(B, y, z)


@kernel
def sum_of_squares(v: Floats) -> float:
    total = 0.0
    for value in v:
        total += value * value
    return total


@kernel
def sum_of_cosines(v: Floats) -> float:
    total = 0.0
    for value in v:
        total += cos_turns(value)
    return total


# Base functions


@kernel
def elliptic(y: Floats, A: Floats, scales: Floats, z: Floats) -> float:
    rotate(A, y, z)
    oscillate(z)
    total = 0.0
    for i in range(z.size):
        total += scales[ELLIPSE, i] * z[i] ** 2
    return total


@kernel
def cigar(y: Floats, A: Floats, B: Floats, scales: Floats, z: Floats) -> float:
    rotate(A, y, z)
    skew(z, 0.5, scales[T], y)
    rotate(B, y, z)
    return z[0] ** 2 + 1e6 * sum_of_squares(z[1:])


@kernel
def discus(y: Floats, A: Floats, z: Floats) -> float:
    rotate(A, y, z)
    oscillate(z)
    return 1e6 * z[0] ** 2 + sum_of_squares(z[1:])


@kernel
def powers(y: Floats, A: Floats, z: Floats) -> float:
    rotate(A, y, z)
    total = 0.0
    for i in range(z.size):
        total += abs(z[i]) ** (2 + 4 * i // (z.size - 1))
    return sqrt(total)


@kernel
def valley(a: float, b: float) -> float:
    return 100 * (a * a - b) ** 2 + (a - 1) ** 2


@kernel
def rosenbrock(y: Floats, A: Floats, z: Floats) -> float:
    shrink(y, 0.02048)
    rotate(A, y, z)
    total = 0.0
    for i in range(z.size - 1):
        total += valley(z[i] + 1, z[i + 1] + 1)
    return total


@kernel
def schaffer_f7(y: Floats, A: Floats, B: Floats, scales: Floats, z: Floats) -> float:
    skew_and_condition(y, A, B, scales, z)
    total = 0.0
    for i in range(z.size - 1):
        s = sqrt(z[i] ** 2 + z[i + 1] ** 2)
        total += sqrt(s) * (1 + sine(50 * s**0.2) ** 2)
    return (total / (z.size - 1)) ** 2


@kernel
def ackley(y: Floats, A: Floats, B: Floats, scales: Floats, z: Floats) -> float:
    skew_and_condition(y, A, B, scales, z)
    funnel = 20 * exp(-0.2 * sqrt(sum_of_squares(z) / z.size))
    ripples = 0.0
    for value in z:
        # z reaches 1e23, where the organisers' cosine is rounding noise and ours would be 1.
        ripples += cos(2 * pi * value)
    return e - funnel - exp(ripples / z.size) + 20


@kernel
def weierstrass(y: Floats, A: Floats, B: Floats, scales: Floats, u: Floats, z: Floats) -> float:
    """Each of the 21 angles is three times the last, so cubing e^(iθ) replaces 20 cosines."""
    shrink(y, 0.005)
    skew_and_condition(y, A, B, scales, z)
    real, imaginary, totals = y, u, z
    for i in range(z.size):
        # The formula's ½ only flips signs, since cos(θ + 3^k π) = −cos θ.
        real[i], imaginary[i], totals[i] = cos_turns(z[i]), cos_turns(z[i] - 0.25), 0.0
    weight = 1.0
    for _ in range(7):
        for i in range(z.size):
            c, s, total = real[i], imaginary[i], totals[i]
            for part in (1.0, 0.5, 0.25):
                total += weight * part * (1 - c)
                c, s = c * (c * c - 3 * (s * s)), s * (3 * (c * c) - s * s)
            real[i], imaginary[i], totals[i] = c, s, total
        weight /= 8
    return totals.sum()


@kernel
def griewank(y: Floats, A: Floats, scales: Floats, z: Floats) -> float:
    shrink(y, 6.0)
    rotate(A, y, z)
    stretch(z, scales[LAMBDA_100])
    product = 1.0
    for i in range(z.size):
        product *= cosine(z[i] * scales[INVERSE_ROOT, i])
    return 1 + sum_of_squares(z) / 4000 - product


@kernel
def rastrigin(
    y: Floats, A: Floats, B: Floats, scales: Floats, u: Floats, z: Floats, stepped: bool
) -> float:
    shrink(y, 0.0512)
    rotate(A, y, u)
    for i in range(u.size):
        if stepped and abs(u[i]) > 0.5:
            u[i] = np.floor(2 * u[i] + 0.5) / 2
        z[i] = u[i]
    oscillate(z)
    skew(z, 0.2, scales[T], u)
    rotate(B, u, y)
    stretch(y, scales[LAMBDA_10])
    rotate(A, y, z)
    return sum_of_squares(z) + 10 * (z.size - sum_of_cosines(z))


@kernel
def schwefel(y: Floats, A: Floats, scales: Floats, z: Floats) -> float:
    shrink(y, 10.0)
    rotate(A, y, z)
    total = 0.0
    for i in range(z.size):
        position = z[i] * scales[LAMBDA_10, i] + 420.9687462275036
        a = abs(position)
        folded = a if a <= 500 else 500 - (a - 500 * np.floor(a / 500))
        total -= np.copysign(folded, position) * sine(sqrt(folded))
        total += max(a - 500, 0.0) ** 2 / (1e4 * z.size)
    return 418.9828872724338 * z.size + total


@kernel
def katsuura(y: Floats, A: Floats, B: Floats, scales: Floats, u: Floats, z: Floats) -> float:
    shrink(y, 0.05)
    rotate(A, y, u)
    stretch(u, scales[LAMBDA_100])
    rotate(B, u, z)
    product = 1.0
    for i in range(z.size):
        roughness, power, weight = 0.0, 1.0, 1.0
        for _ in range(32):
            power, weight = 2 * power, weight / 2
            roughness += weight * abs(power * z[i] - np.floor(power * z[i] + 0.5))
        product *= 1 + (i + 1) * roughness
    return 10 / z.size**2 * (product ** (10 / z.size**1.2) - 1)


@kernel
def lunacek(
    y: Floats, o: Floats, A: Floats, B: Floats, scales: Floats, u: Floats, z: Floats
) -> float:
    s = 1 - 1 / (2 * sqrt(y.size + 20) - 8.2)
    mu = -sqrt(5.25 / s)
    other_funnel = 0.0
    for i in range(y.size):
        y[i] *= -0.2 if o[i] < 0 else 0.2
        other_funnel += (y[i] + 2.5 - mu) ** 2
    rotate(A, y, u)
    stretch(u, scales[LAMBDA_100])
    rotate(B, u, z)
    return min(sum_of_squares(y), y.size + s * other_funnel) + 10 * (y.size - sum_of_cosines(z))


@kernel
def griewank_rosenbrock(y: Floats) -> float:
    total = 0.0
    for i in range(y.size):
        q = valley(0.05 * y[i - 1] + 1, 0.05 * y[i] + 1)
        total += q * q / 4000 - cosine(q) + 1
    return total


@kernel
def schaffer_f6(y: Floats, A: Floats, B: Floats, scales: Floats, z: Floats) -> float:
    rotate(A, y, z)
    skew(z, 0.5, scales[T], y)
    rotate(B, y, z)
    total = 0.0
    for i in range(z.size):
        q = z[i - 1] ** 2 + z[i] ** 2
        total += 0.5 + (sine(sqrt(q)) ** 2 - 0.5) / (1 + 0.001 * q) ** 2
    return total


# Whole functions


@kernel
def component(f: Landscape, k: int, y: Floats) -> float:
    A, B, scales, u, z = f.matrices[k], f.matrices[k + 1], f.scales, f.scratch[1], f.scratch[2]
    base = f.bases[k]
    if base == Base.SPHERE:
        return sum_of_squares(y)
    if base == Base.ELLIPTIC:
        return elliptic(y, A, scales, z)
    if base == Base.CIGAR:
        return cigar(y, A, B, scales, z)
    if base == Base.DISCUS:
        return discus(y, A, z)
    if base == Base.POWERS:
        return powers(y, A, z)
    if base == Base.ROSENBROCK:
        return rosenbrock(y, A, z)
    if base == Base.SCHAFFER_F7:
        return schaffer_f7(y, A, B, scales, z)
    if base == Base.ACKLEY:
        return ackley(y, A, B, scales, z)
    if base == Base.WEIERSTRASS:
        return weierstrass(y, A, B, scales, u, z)
    if base == Base.GRIEWANK:
        return griewank(y, A, scales, z)
    if base == Base.SCHWEFEL:
        return schwefel(y, A, scales, z)
    if base == Base.KATSUURA:
        return katsuura(y, A, B, scales, u, z)
    if base == Base.LUNACEK:
        return lunacek(y, f.shifts[k], A, B, scales, u, z)
    if base == Base.GRIEWANK_ROSENBROCK:
        return griewank_rosenbrock(y)
    if base == Base.SCHAFFER_F6:
        return schaffer_f6(y, A, B, scales, z)
    return rastrigin(y, A, B, scales, u, z, base == Base.STEP_RASTRIGIN)


@kernel
def value_at(f: Landscape, x: Floats) -> float:
    """A composition blends its components, each weighted by how near x is to its optimum."""
    y = f.scratch[0]
    weighted_sum = weights = plain_sum = 0.0
    for k in range(f.bases.size):
        for i in range(x.size):
            y[i] = x[i] - f.shifts[k, i]
        if f.bases.size == 1:
            return component(f, 0, y) + f.bias
        d = sum_of_squares(y)
        weight = exp(-d / (2 * x.size * f.sigmas[k] ** 2)) / sqrt(d) if d != 0 else 1e99
        value = f.lambdas[k] * component(f, k, y) + 100 * k
        weighted_sum += weight * value
        weights += weight
        plain_sum += value
    return (weighted_sum / weights if weights != 0 else plain_sum / f.bases.size) + f.bias


@kernel
def evaluate(f: Landscape, points: Floats, values: Floats) -> None:
    for i in range(len(points)):
        values[i] = value_at(f, points[i])
