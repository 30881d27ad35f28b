"""Least-squares fits. Unless stated, the data are the model's own values plus seeded noise."""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy.linalg import expm

from sjade import Problem

Array = np.ndarray


def fit_of(model: Callable[[Array], Array], truth: list, bounds: list, noise: float) -> Problem:
    """`noise` is a share of the data's spread."""
    clean = model(np.array(truth, dtype=float))
    data = clean + noise * clean.std() * np.random.default_rng(0).normal(size=clean.shape)
    return Problem(lambda x: np.sum((model(x) - data) ** 2), bounds, name=model.__name__, version=1)


def oral_dose(x: Array) -> Array:
    """Two compartments with absorption (Gibaldi and Perrier, Pharmacokinetics, 1982)."""
    A, alpha, B, beta, absorption = x
    t = np.geomspace(0.1, 48, 20)
    return A * np.exp(-alpha * t) + B * np.exp(-beta * t) - (A + B) * np.exp(-absorption * t)


def two_peaks(x: Array) -> Array:
    """The model of NIST's reference problem Gauss2: two blended peaks on a decaying baseline."""
    t = np.arange(1.0, 251, 2)
    peaks = (h * np.exp(-(((t - at) / width) ** 2)) for h, at, width in x[2:].reshape(2, 3))
    return x[0] * np.exp(-x[1] * t) + sum(peaks)


def impedance(x: Array) -> Array:
    """Randles' circuit (1947) with a constant-phase element and Warburg diffusion."""
    solution, transfer, log_Q, exponent, warburg = x
    s = 2j * np.pi * np.geomspace(0.05, 2e4, 30)
    Z = solution + 1 / (10**log_Q * s**exponent + 1 / (transfer + warburg / np.sqrt(s)))
    return np.append(Z.real, Z.imag)


def ring_down(x: Array) -> Array:
    """A damped oscillation with an offset (Rao, Mechanical Vibrations, chapter 2)."""
    amplitude, decay, frequency, phase, offset = x
    t = np.linspace(0, 2, 80)
    return amplitude * np.exp(-decay * t) * np.cos(2 * np.pi * frequency * t + phase) + offset


def yield_curve(x: Array) -> Array:
    """Svensson's extension (1994) of Nelson and Siegel's curve."""
    years = np.array([0.25, 0.5, 1, 2, 3, 4, 5, 7, 10, 12, 15, 20, 25, 30])
    u = years / x[4:, np.newaxis]
    slope = (1 - np.exp(-u)) / u
    return x[0] + x[1] * slope[0] + x[2:4] @ (slope - np.exp(-u))


def pinene(x: Array) -> Array:
    """The isomerisation of α-pinene (Box, Hunter, MacGregor and Erjavec, 1973); rates in 1e-5/s."""
    rates = np.zeros((5, 5))
    rates[[1, 2, 3, 4, 2], [0, 0, 2, 2, 4]] = 1e-5 * x
    step = expm(4500 * (rates - np.diag(rates.sum(axis=0))))
    amounts = [np.array([100.0, 0, 0, 0, 0])]
    for _ in range(8):
        amounts.append(step @ amounts[-1])
    return np.array(amounts[1:])


@njit(cache=True)
def predator_prey(x: Array) -> Array:
    """Lotka and Volterra's equations, near the lynx and hare counts of 1900 to 1920."""
    birth, predation, death, gain, hares, lynxes = x
    counts = np.empty((15, 2))
    for year in range(15):
        counts[year] = hares, lynxes
        for _ in range(40):
            hares *= np.exp((birth - predation * lynxes) / 40)
            lynxes *= np.exp((gain * hares - death) / 40)
    return counts


@njit(cache=True)
def epidemic(x: Array) -> Array:
    """New cases in an SEIR model (Hethcote, 2000) whose contacts drop on an unknown day."""
    contacts, incubation, recovery, log_seed, day, drop = x
    S, E, infectious, cases = 1.0, 10**log_seed, 0.0, np.zeros(40)
    for step in range(480):
        rate = contacts * (1 - drop / (1 + np.exp((day - step / 4) / 2)))
        infected, onset = rate * S * infectious / 4, E / incubation / 4
        S, E = S - infected, E + infected - onset
        infectious += onset - infectious / recovery / 4
        cases[step // 12] += 1e5 * onset
    return np.sqrt(cases)


def enzyme(x: Array) -> float:
    """Kowalik and Osborne's measurements (1968), which are NIST's reference problem MGH09."""
    u = 1 / np.array([0.25, 0.5, 1, 2, 4, 6, 8, 10, 12, 14, 16])
    y = np.array([1957, 1947, 1735, 1600, 844, 627, 456, 342, 323, 235, 246]) / 1e4
    return np.sum((y - x[0] * (u * u + x[1] * u) / (u * u + x[2] * u + x[3])) ** 2)


def hysteresis(x: Array) -> Array:
    """A soil's wetting and drying curves, each after van Genuchten (1980)."""
    dry, saturated, log_alpha, n, ratio = x
    suction = np.geomspace(1, 15_000, 16) * 10**log_alpha * np.array([[1], [ratio]])
    return dry + (saturated - dry) * (1 + suction**n) ** (1 / n - 1)


TUNING = [
    fit_of(oral_dose, [14, 0.9, 5, 0.07, 3], [(0, 50), (0.2, 2), (0, 20), (0, 0.2), (2, 8)], 0.02),
    fit_of(ring_down, [2.3, 1.1, 2.6, 0.7, 0.4], [(0, 5), (0, 4), (1, 6), (-3, 3), (-1, 1)], 0.05),
    fit_of(pinene, [5.9, 3, 2, 27.5, 4], [(0, 20), (0, 20), (0, 20), (0, 50), (0, 20)], 0.02),
    fit_of(
        epidemic,
        [0.7, 4, 5, -4.3, 42, 0.75],
        [(0.2, 1.2), (2, 8), (2, 10), (-6, -3), (10, 70), (0, 0.9)],
        0.03,
    ),
    fit_of(
        yield_curve,
        [4.2, -2.6, -3, 2.5, 1.4, 9],
        [(0, 8), (-6, 6), (-10, 10), (-10, 10), (0.3, 4), (4, 12)],
        0.02,
    ),
]
HELD_OUT = [
    fit_of(
        two_peaks,
        [99, 0.011, 102, 107, 23.6, 72, 153, 19.5],
        [(50, 200), (0, 0.03), *[(20, 150), (50, 200), (10, 50)] * 2],
        0.05,
    ),
    fit_of(
        impedance,
        [22, 180, -4.6, 0.86, 45],
        [(0, 100), (10, 600), (-6, -3), (0.5, 1), (0, 200)],
        0.01,
    ),
    fit_of(
        predator_prey,
        [0.55, 0.028, 0.8, 0.024, 33, 6],
        [(0.2, 1.2), (0.01, 0.08), (0.3, 1.5), (0.01, 0.06), (10, 50), (2, 15)],
        0.1,
    ),
    Problem(enzyme, [(0, 1)] * 4, version=1),
    fit_of(
        hysteresis,
        [0.078, 0.43, -1.44, 1.56, 2],
        [(0, 0.2), (0.3, 0.6), (-3, -0.5), (1.1, 3), (1, 4)],
        0.03,
    ),
]
