"""What reduction costs and saves: measured processor time, estimated energy and CO₂."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sjade._support.checks import real_number, whole_number
from sjade.analysis.reduction import equal_size_table, select


@dataclass(frozen=True, kw_only=True)
class Energy:
    """Assumptions, not measurements: round figures to replace with your own.

    watts: what one busy core draws.
    overhead: the factor for cooling and power supply; 1 for a laptop, more in a data centre.
    grams_per_kwh: the CO₂ that your electricity emits.

    >>> Energy(watts=10, grams_per_kwh=400).grams_of_co2(seconds=3600)
    4.0
    """

    watts: float = 12
    overhead: float = 1
    grams_per_kwh: float = 450

    def __post_init__(self) -> None:
        real_number("watts", self.watts, 0, 10_000)
        real_number("overhead", self.overhead, 1, 10)
        real_number("grams_per_kwh", self.grams_per_kwh, 0, 5_000)

    def watt_hours(self, seconds: float) -> float:
        return seconds * self.watts * self.overhead / 3600

    def grams_of_co2(self, seconds: float) -> float:
        return self.watt_hours(seconds) * self.grams_per_kwh / 1000


def cost_table(
    comparison: pd.DataFrame, *, keep: float = 0.25, fits: int = 100, energy: Energy | None = None
) -> pd.DataFrame:
    """The bill for reducing once and then fitting `fits` times, averaged over the sites given.

    "pays back at fit" is the first fit by which the total is no more than without reduction;
    it is infinite if a reduced fit is no faster.
    """
    fits, energy = whole_number("fits", fits, 1, 10**9), energy or Energy()
    methods = equal_size_table(comparison)
    chosen = pd.concat([select(methods, method="all rows"), select(methods, keep=keep)])
    means = chosen.groupby("method", sort=False).mean(numeric_only=True)
    table = means[["R² lost %", "reduce s", "fit s"]].copy()
    saved = means["full fit s"] - means["fit s"]
    payback = np.ceil(means["reduce s"] / saved).clip(lower=1).where(saved > 0, np.inf)
    table["pays back at fit"] = payback.drop("all rows")
    table["total s"] = table["reduce s"] + fits * table["fit s"]
    table["estimated Wh"] = table["total s"].map(energy.watt_hours)
    table["estimated g CO₂"] = table["total s"].map(energy.grams_of_co2)
    return table
