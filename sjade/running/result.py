"""What a run hands back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sjade._support.arrays import Floats
from sjade.algorithm.ledger import RECORD, Ledger

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Result:
    """`x`, `fun`, `nfev`, `nit`, `success` and `message` are as in SciPy. `fun` is a true value."""

    x: Floats
    fun: float
    nfev: int
    message: str
    success: bool
    method: str
    seed: int
    params: dict[str, Any] = field(repr=False)  # x by name
    optimum: float | None = field(repr=False)
    failures: list[str] = field(repr=False)  # the reason of each failed evaluation
    records: Any = field(repr=False)  # the history, as a NumPy record array
    ledger: Ledger = field(repr=False)

    @property
    def nit(self) -> int:
        return max(0, len(self.records) - 1)

    @cached_property
    def history(self) -> "pd.DataFrame":
        """One row for each generation."""
        import pandas as pd

        return pd.DataFrame(self.records, columns=RECORD.names)

    def best_at(self, nfev: Any) -> Floats:
        """The best true value after these numbers of evaluations."""
        return self.ledger.best_at(nfev)

    @property
    def model_report(self) -> str:
        """In plain words, how well the model has been predicting."""
        agreements = self.records["rank_agreement"]
        agreements = agreements[~np.isnan(agreements)]
        if not agreements.size:
            return "No model's ranking has been checked against true values."
        recent = agreements[-max(10, agreements.size // 4) :]
        share = (1 + recent.mean()) / 2
        verdict = "well" if share >= 0.75 else "fairly" if share >= 0.6 else "poorly"
        return (
            f"The model is predicting {verdict}: in its last {recent.size} checks it put "
            f"{share:.0%} of pairs of new points in the right order. Guessing gets 50%."
        )

    def plot(self) -> Any:
        """The best value so far, and the model's agreement with the truth."""
        from sjade.plots.run import plot_run  # the one call upwards, for convenience

        return plot_run(self)
