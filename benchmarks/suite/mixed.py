"""Problems with choices among their variables. Each function takes a dict."""

from math import pi, sqrt, tanh

import numpy as np

from sjade import Categorical, Integer, Log, Problem
from suite.designs import reflectance

INDICES = {"MgF2": 1.38, "TiO2": 2.35, "SiO2": 1.46, "ZrO2": 2.05, "Al2O3": 1.63}
# Conductivity (W/mK), density (kg/m³), price for a kilogram, Young's modulus (GPa):
METALS = {
    "steel": (45, 7850, 1, 210),
    "copper": (390, 8960, 9, 120),
    "aluminium": (205, 2700, 3, 70),
    "titanium": (20, 4500, 25, 115),
    "magnesium": (150, 1740, 5, 45),
}


def coating(p: dict) -> float:
    """Four layers against reflection, each of any material (Macleod, chapter 4)."""
    indices, nanometres = [INDICES[p[f"m{i}"]] for i in range(4)], [p[f"d{i}"] for i in range(4)]
    return reflectance(indices, nanometres, np.linspace(420, 680, 14)).mean()


def heat_sink(p: dict) -> float:
    """Resistance and price of straight fins, by their efficiency (Incropera, chapter 3)."""
    conductivity, density, price, _ = METALS[p["metal"]]
    speed, fan_price = {"none": (0.3, 0), "quiet": (2, 1.5), "loud": (5, 4)}[p["fan"]]
    thickness, height, gap = (
        p["thickness"] / 1e3,
        p["height"] / 1e3,
        0.1 / p["fins"] - p["thickness"] / 1e3,
    )
    h = 14 * sqrt(speed) * tanh(gap * sqrt(speed) / 0.004)
    m = sqrt(2 * h / (conductivity * thickness))
    resistance = 1 / (0.2 * p["fins"] * h * tanh(m * height) / m) + 10 / conductivity
    return 10 * resistance + fan_price + 0.1 * p["fins"] * thickness * height * density * price


def smoother(p: dict) -> float:
    """The left-out error of kernel ridge regression on Friedman's first function (1991)."""
    rng = np.random.default_rng(0)
    X = rng.random((40, 4))
    y = 10 * np.sin(pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + rng.normal(0, 0.3, 40)
    apart = np.abs(X[:, np.newaxis] - X) / [p[f"length{i}"] for i in range(4)]
    r = np.linalg.norm(apart, {"city": 1, "straight": 2, "largest": np.inf}[p["norm"]], axis=2)
    kernels = {"exp": np.exp(-r), "gauss": np.exp(-r * r), "cauchy": 1 / (1 + r * r)}
    inverse = np.linalg.inv(kernels[p["kernel"]] + p["ridge"] * np.eye(40))
    return np.sqrt(np.mean((inverse @ (y - y.mean()) / inverse.diagonal()) ** 2))


def shaft(p: dict) -> float:
    """Price and sag of a cantilever in three steps (after Thanedar and Vanderplaats, 1995)."""
    _, density, price, modulus = METALS[p["metal"]]
    shapes = {
        "round": (0.785, 0.049),
        "square": (1, 0.083),
        "tube": (0.283, 0.029),
        "cross": (0.36, 0.017),
    }
    mass = sag = 0.0
    for i, share in enumerate((19, 7, 1)):
        (area, moment), size = shapes[p[f"shape{i}"]], p[f"size{i}"] / 1e3
        mass += 0.4 * density * area * size**2
        sag += 500 * share * 0.4**3 / (3e9 * modulus * moment * size**4)
    return mass * (1 + 0.3 * price) + 2e3 * sag


def _each(name: str, count: int, bound: object) -> dict:
    return {f"{name}{i}": bound for i in range(count)}


BOUNDS = {
    coating: _each("m", 4, Categorical(list(INDICES))) | _each("d", 4, (5, 150)),
    heat_sink: {
        "metal": Categorical(list(METALS)),
        "fan": Categorical(["quiet", "none", "loud"]),
        "fins": Integer(4, 30),
        "thickness": (0.2, 3),
        "height": (10, 120),
    },
    smoother: {
        "kernel": Categorical(["exp", "gauss", "cauchy"]),
        "norm": Categorical(["city", "straight", "largest"]),
        "ridge": Log(1e-6, 10),
        **_each("length", 4, Log(0.1, 30)),
    },
    shaft: {"metal": Categorical(list(METALS))}
    | _each("shape", 3, Categorical(["round", "tube", "square", "cross"]))
    | _each("size", 3, (15, 120)),
}
PROBLEMS = [Problem(function, bounds, version=1) for function, bounds in BOUNDS.items()]
TUNING, HELD_OUT = PROBLEMS[:2], PROBLEMS[2:]
