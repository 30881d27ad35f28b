"""A function together with its box and, where known, its minimum."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from typing import Any

from sjade.arrays import Floats
from sjade.checks import real_number

SOLVED = 1e-8
"""An error this small counts as zero and ends a run, as in the CEC competitions."""
MOST_VARIABLES = 2_000


def listed(bounds: Any) -> Any:
    """An iterator, such as zip(lows, highs), can be read only once, and may never end."""
    return list(islice(bounds, MOST_VARIABLES + 1)) if hasattr(bounds, "__next__") else bounds


@dataclass(frozen=True, eq=False)
class Problem:
    """A function to minimise, named for a study's tables.

    With an `optimum`, results are errors above it; without one they are plain values.
    A `vectorized` function takes all points as the rows of one array.
    Change `version` when the function's meaning changes but its source does not.
    """

    function: Callable[..., Any] = field(repr=False)
    bounds: Any = field(repr=False)
    _: KW_ONLY
    name: str = ""
    optimum: float | None = None
    x_optimum: Floats | None = field(default=None, repr=False)
    vectorized: bool = False
    version: str | int | None = None

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"function must be callable; got {self.function!r}")
        object.__setattr__(self, "bounds", listed(self.bounds))
        if self.optimum is not None:
            real_number("optimum", self.optimum, -1e300, 1e300)
        if not self.name:
            name = getattr(self.function, "__name__", type(self.function).__name__)
            object.__setattr__(self, "name", name)

    @property
    def dim(self) -> int:
        return len(getattr(self.bounds, "lb", self.bounds))

    def __call__(self, x: Any) -> Any:
        return self.function(x)
