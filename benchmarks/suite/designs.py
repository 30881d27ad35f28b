"""Controllers, routes, antennas, coatings and layouts. Sizes and sites are our own choice."""

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist, pdist

from sjade import Problem

Array = np.ndarray


@njit(cache=True)
def voltage_regulator(x: Array) -> float:
    """PID gains for Gaing's generator (2004): the time-weighted error after a step, and effort."""
    P, integral_gain, D = x
    amplifier = exciter = volts = sensed = integral = cost = 0.0
    for step in range(2500):
        error, slope = 1 - sensed, (volts - sensed) / 0.01
        u = min(max(P * error + integral_gain * integral - D * slope, -2.0), 2.0)
        amplifier += 0.002 * (10 * u - amplifier) / 0.1
        exciter += 0.002 * (amplifier - exciter) / 0.4
        volts += 0.002 * (exciter - volts)
        sensed, integral = sensed + 0.002 * slope, integral + 0.002 * error
        cost += 0.002 * (0.002 * step * abs(1 - volts) + 0.05 * u * u)
    return cost


@njit(cache=True)
def gantry_crane(x: Array) -> float:
    """State feedback with a limited force for a trolley and its load (Åström and Murray, 2008)."""
    place, speed, angle, swing, cost = -5.0, 0.0, 0.0, 0.0, 0.0
    for _ in range(2000):
        force = 600 * np.tanh(-(x[0] * place + x[1] * speed - x[2] * angle - x[3] * swing) / 600)
        sin, cos = np.sin(angle), np.cos(angle)
        push = (force + 300 * sin * (4 * swing**2 + 9.81 * cos)) / (200 + 300 * sin**2)
        speed, swing = speed + 0.01 * push, swing - 0.01 * (push * cos + 9.81 * sin) / 4
        place, angle = place + 0.01 * speed, angle + 0.01 * swing
        cost += 0.01 * (place**2 + 200 * angle**2 + 1e-5 * force**2)
    return cost


@njit(cache=True)
def batch_reactor(kelvins: Array) -> float:
    """The temperatures that yield most B in A → B → C (Ray, Advanced Process Control, 1981)."""
    A, B, dt = 1.0, 0.0, 1 / (50 * kelvins.size)
    for T in kelvins.repeat(50):
        made = 4000 * np.exp(-2500 / T) * A * A
        A, B = A - dt * made, B + dt * (made - 620_000 * np.exp(-5000 / T) * B)
    return -B


@njit(cache=True)
def catalyst_blend(shares: Array) -> float:
    """Two catalysts along a tube (Gunn and Thomas, 1965). The optimum lies on several faces."""
    A, B, dt = 1.0, 0.0, 1 / (50 * shares.size)
    for u in shares.repeat(50):
        A, B = A + dt * u * (10 * B - A), B + dt * (u * (A - 10 * B) - (1 - u) * B)
    return A + B - 1


def vibration_absorbers(x: Array) -> float:
    """The highest resonance of a machine with two tuned masses (Den Hartog, 1934)."""
    w = np.linspace(0.6, 1.4, 160)
    tuning, damping = x.reshape(2, 2, 1)
    spring = tuning**2 + 2j * damping * tuning * w
    pull = (0.025 * w**2 * spring / (spring - w**2)).sum(axis=0)
    return np.max(1 / np.abs(1 - w**2 + 0.02j * w - pull))


def flight_route(offsets: Array) -> float:
    """Length and exposure of a route past radars (after Beard, McLain and others, 2002)."""
    radars = np.array([[18, 4], [35, -12], [48, 10], [62, -3], [78, 14], [84, -15]])
    east = np.linspace(0, 100, 8 * (len(offsets) + 1) + 1)
    path = np.column_stack([east, np.interp(east, east[::8], np.r_[0, offsets, 0])])
    danger = np.exp(-cdist(path[1:] / 2 + path[:-1] / 2, radars, "sqeuclidean") / 90).sum(axis=1)
    return np.linalg.norm(np.diff(path, axis=0), axis=1) @ (1 + 4 * danger)


def river_crossing(offsets: Array) -> float:
    """Zermelo's problem (1931): the quickest way through currents that vary."""
    east, north = np.linspace(0, 1000, len(offsets) + 2), np.r_[0, offsets, 0]
    legs = np.diff(east + 1j * north)
    e, n = east[1:] / 2 + east[:-1] / 2, north[1:] / 2 + north[:-1] / 2
    current = 1.2 * np.sin(n / 130 + e / 400 - 1) + 1.1j * np.sin(e / 170)
    seen = current / (legs / np.abs(legs))
    return np.sum(np.abs(legs) / (seen.real + np.sqrt(4 - seen.imag**2)))


def _side_lobes(places: Array, amplitudes: Array, beyond: float) -> float:
    pattern = np.cos(2 * np.pi * np.outer(np.linspace(beyond, 1, 120), places)) @ amplitudes
    return 20 * np.log10(np.abs(pattern).max() / amplitudes.sum())


def antenna_taper(amplitudes: Array) -> float:
    """The highest side lobe of 16 evenly spaced elements, in dB (Dolph, 1946)."""
    return _side_lobes(0.25 + np.arange(8) / 2, np.append(1, amplitudes), 0.17)


def antenna_spacing(gaps: Array) -> float:
    """The same for 12 equal elements, spaced freely (Khodier and Christodoulou, 2005)."""
    return _side_lobes(np.cumsum(gaps) - gaps[0] / 2, np.ones(6), 0.2)


def reflectance(indices: Array, nanometres: Array, wavelengths: Array) -> Array:
    """Of layers on glass, the innermost first (Macleod, Thin-Film Optical Filters, chapter 2)."""
    admittance = 1.52
    for n, thickness in zip(indices, nanometres, strict=True):
        tan = 1j * np.tan(2 * np.pi * n * thickness / wavelengths)
        admittance = n * (admittance + n * tan) / (n + admittance * tan)
    return np.abs((1 - admittance) / (1 + admittance)) ** 2


def antireflection(nanometres: Array) -> float:
    return reflectance([2.35, 1.38] * 3, nanometres, np.linspace(420, 680, 27)).mean()


def beam_splitter(nanometres: Array) -> float:
    share = reflectance([2.35, 1.46] * 3 + [2.35], nanometres, np.linspace(450, 650, 21))
    return np.sqrt(np.mean((share - 0.5) ** 2))


def wind_farm(metres: Array) -> float:
    """Power lost by seven turbines in Gaussian wakes (Bastankhah and Porté-Agel, 2014)."""
    places = metres[::2] + 1j * metres[1::2]
    winds = np.exp(1j * np.radians([0, 25, 60, 110, 200, 250]))[:, np.newaxis, np.newaxis]
    apart = (places[:, np.newaxis] - places) / winds / 80
    width = 0.05 * np.abs(apart.real) + 0.35
    deficit = (1 - np.sqrt(1 - 0.1 / width**2)) * np.exp(-((apart.imag / width) ** 2) / 2)
    speeds = 1 - np.sqrt(((deficit * (apart.real > 0)) ** 2).sum(axis=2)).clip(0, 1)
    return 1 - np.array([0.3, 0.25, 0.15, 0.1, 0.12, 0.08]) @ (speeds**3).mean(axis=1)


def depots(kilometres: Array) -> float:
    """Cooper's location problem (1963): four depots, and each town served by the nearest."""
    rng = np.random.default_rng(0)
    towns, demand = rng.uniform(0, 100, (40, 2)), rng.lognormal(size=40)
    return demand @ cdist(towns, kilometres.reshape(-1, 2)).min(axis=1)


def sensor_spread(metres: Array) -> float:
    """Six sensors that keep apart in a room: the criterion of Morris and Mitchell (1995)."""
    return np.sum((pdist(metres.reshape(-1, 2)) + 0.01) ** -4.0) ** 0.25


def borehole(x: Array) -> float:
    """The most water through a borehole (Harper and Gupta, 1983). The optimum is a corner."""
    radius, reach, upper, upper_head, lower, lower_head, length, conductivity = x
    log = np.log(reach / radius)
    drag = 1 + 2 * length * upper / (log * radius**2 * conductivity) + upper / lower
    return -2 * np.pi * upper * (upper_head - lower_head) / (log * drag)


def wing_weight(x: Array) -> float:
    """Of a light aircraft (Forrester, Sóbester and Keane, 2008). The optimum is on an edge."""
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = x
    cos = np.cos(np.radians(sweep))
    shape = (aspect / cos**2) ** 0.6 * taper**0.04 * (100 * thickness / cos) ** -0.3
    duty = fuel**0.0035 * pressure**0.006 * (load * gross) ** 0.49
    return 0.036 * area**0.758 * shape * duty + area * paint


def _box(lows: list, highs: list) -> list:
    return list(zip(lows, highs, strict=True))


TUNING = [
    Problem(function, bounds, version=1)
    for function, bounds in {
        voltage_regulator: [(0, 3), (0, 2), (0, 1)],
        catalyst_blend: [(0, 1)] * 10,
        flight_route: [(-30, 30)] * 9,
        antenna_taper: [(0, 1)] * 7,
        antireflection: [(5, 150)] * 6,
        depots: [(0, 100)] * 8,
        sensor_spread: [(0, 9), (0, 5)] * 6,
        borehole: _box(
            [0.05, 100, 63_070, 990, 63.1, 700, 1120, 9855],
            [0.15, 50_000, 115_600, 1110, 116, 820, 1680, 12_045],
        ),
    }.items()
]
HELD_OUT = [
    Problem(function, bounds, version=1)
    for function, bounds in {
        gantry_crane: [(10, 1000), (0, 2000), (-2000, 5000), (-1000, 2000)],
        batch_reactor: [(298, 398)] * 10,
        vibration_absorbers: [(0.7, 1.3)] * 2 + [(0.01, 0.4)] * 2,
        river_crossing: [(-400, 400)] * 11,
        antenna_spacing: [(0.25, 1)] * 6,
        beam_splitter: [(10, 160)] * 7,
        wind_farm: [(0, 700)] * 14,
        wing_weight: _box(
            [150, 220, 6, -10, 16, 0.5, 0.08, 2.5, 1700, 0.025],
            [200, 300, 10, 10, 45, 1, 0.18, 6, 2500, 0.08],
        ),
    }.items()
]
