"""The 28 problems of CEC2013: which formulas make up each, and their constants."""

from functools import cache
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.checks import one_of, whole_number
from sjade.problems.cec2013_functions import Base as G
from sjade.problems.cec2013_functions import Landscape, evaluate, table_of_scales
from sjade.problems.problem import Problem, SuiteFunction

DIMENSIONS = (2, 5, *range(10, 101, 10))


class Recipe(NamedTuple):
    title: str
    bases: tuple[G, ...]
    lambdas: tuple[float, ...] = (1,)
    sigmas: tuple[float, ...] = (1,)
    rotated: bool = True


RECIPES = {
    1: Recipe("Sphere", (G.SPHERE,), rotated=False),
    2: Recipe("Rotated elliptic", (G.ELLIPTIC,)),
    3: Recipe("Rotated bent cigar", (G.CIGAR,)),
    4: Recipe("Rotated discus", (G.DISCUS,)),
    5: Recipe("Different powers", (G.POWERS,), rotated=False),
    6: Recipe("Rotated Rosenbrock", (G.ROSENBROCK,)),
    7: Recipe("Rotated Schaffer F7", (G.SCHAFFER_F7,)),
    8: Recipe("Rotated Ackley", (G.ACKLEY,)),
    9: Recipe("Rotated Weierstrass", (G.WEIERSTRASS,)),
    10: Recipe("Rotated Griewank", (G.GRIEWANK,)),
    11: Recipe("Rastrigin", (G.RASTRIGIN,), rotated=False),
    12: Recipe("Rotated Rastrigin", (G.RASTRIGIN,)),
    13: Recipe("Stepped rotated Rastrigin", (G.STEP_RASTRIGIN,)),
    14: Recipe("Schwefel", (G.SCHWEFEL,), rotated=False),
    15: Recipe("Rotated Schwefel", (G.SCHWEFEL,)),
    16: Recipe("Rotated Katsuura", (G.KATSUURA,)),
    17: Recipe("Lunacek bi-Rastrigin", (G.LUNACEK,), rotated=False),
    18: Recipe("Rotated Lunacek bi-Rastrigin", (G.LUNACEK,)),
    19: Recipe("Griewank of Rosenbrock", (G.GRIEWANK_ROSENBROCK,)),
    20: Recipe("Expanded Schaffer F6", (G.SCHAFFER_F6,)),
    21: Recipe(
        "Composition 1",
        (G.ROSENBROCK, G.POWERS, G.CIGAR, G.DISCUS, G.SPHERE),
        (1, 1e-6, 1e-26, 1e-6, 0.1),
        (10, 20, 30, 40, 50),
    ),
    22: Recipe("Composition 2", (G.SCHWEFEL,) * 3, (1, 1, 1), (20, 20, 20), rotated=False),
    23: Recipe("Composition 3", (G.SCHWEFEL,) * 3, (1, 1, 1), (20, 20, 20)),
    24: Recipe(
        "Composition 4", (G.SCHWEFEL, G.RASTRIGIN, G.WEIERSTRASS), (0.25, 1, 2.5), (20, 20, 20)
    ),
    25: Recipe(
        "Composition 5", (G.SCHWEFEL, G.RASTRIGIN, G.WEIERSTRASS), (0.25, 1, 2.5), (10, 30, 50)
    ),
    26: Recipe(
        "Composition 6",
        (G.SCHWEFEL, G.RASTRIGIN, G.ELLIPTIC, G.WEIERSTRASS, G.GRIEWANK),
        (0.25, 1, 1e-7, 2.5, 10),
        (10, 10, 10, 10, 10),
    ),
    27: Recipe(
        "Composition 7",
        (G.GRIEWANK, G.RASTRIGIN, G.SCHWEFEL, G.WEIERSTRASS, G.SPHERE),
        (100, 10, 2.5, 25, 0.1),
        (10, 10, 10, 20, 20),
    ),
    28: Recipe(
        "Composition 8",
        (G.GRIEWANK_ROSENBROCK, G.SCHAFFER_F7, G.SCHWEFEL, G.SCHAFFER_F6, G.SPHERE),
        (2.5, 2.5e-3, 2.5, 5e-4, 0.1),
        (10, 20, 30, 40, 50),
    ),
}


@cache
def _constants(dim: int) -> tuple[Floats, Floats]:
    with np.load(Path(__file__).with_name("cec2013.npz")) as constants:
        shifts = constants["shifts"][: 5 * dim].reshape(5, dim)
        return shifts, constants[f"matrices_{dim}"].transpose(0, 2, 1).copy()


@cache
def _landscape(number: int, dim: int) -> Landscape:
    recipe = RECIPES[number]
    shifts, matrices = _constants(dim)
    return Landscape(
        bases=np.array(recipe.bases, dtype=np.int64),
        lambdas=np.array(recipe.lambdas, dtype=float),
        sigmas=np.array(recipe.sigmas, dtype=float),
        shifts=shifts,
        matrices=matrices if recipe.rotated else np.empty((6, 0, 0)),
        scales=table_of_scales(dim),
        bias=100.0 * (number - 15 if number <= 14 else number - 14),
        scratch=np.empty((0, dim)),
    )


class CEC2013Function(SuiteFunction):
    suite, numbers = "cec2013", range(1, 29)
    kinds: ClassVar = {1: "unimodal", 6: "multimodal", 21: "composition"}

    @classmethod
    def title_of(cls, number: int) -> str:
        return RECIPES[number].title

    @property
    def optimum(self) -> float:
        return _landscape(self.number, self.dim).bias

    def landscape(self) -> Landscape:
        """Each caller gets scratch space of its own, so that threads can share a problem."""
        return _landscape(self.number, self.dim)._replace(scratch=np.empty((3, self.dim)))

    def values(self, rows: Floats) -> Floats:
        values = np.empty(len(rows))
        evaluate(self.landscape(), rows, values)
        return values


def cec2013(number: int, dim: int = 10) -> Problem:
    """CEC2013 function `number` (1 to 28) on the box [−100, 100], bias included.

    >>> problem = cec2013(15, dim=10)
    >>> problem.name, problem.title, problem.kind, round(problem(problem.x_optimum), 8)
    ('F15', 'Rotated Schwefel', 'multimodal', 100.0)
    """
    number = whole_number("number", number, 1, 28)
    one_of("dim", dim, DIMENSIONS)
    function = CEC2013Function(number, int(dim))
    return function.as_problem(x_optimum=function.landscape().shifts[0].copy())
