"""Panels over the shipped results of the photovoltaic study."""

from base64 import b64encode
from typing import Any

import ipywidgets as w

from sjade.analysis.reduction import select, tolerance_table
from sjade.analysis.reduction_cost import Energy, cost_table
from sjade.analysis.table import Table
from sjade.plots.reduction import plot_equal_size, plot_merging
from sjade.studies.photovoltaic import PAPER_SITES, load_reduction_results, power_picture
from sjade.widgets.controls import labelled, row
from sjade.widgets.panel import Panel


class SitePanel(Panel):
    """The paper's figures and table for one site, method and tolerance."""

    def __init__(self, site: str = "Travis", method: str = "Method 2", tolerance: int = 20) -> None:
        self.results = load_reduction_results("merge")
        self.site = labelled(w.Dropdown(options=PAPER_SITES, value=site), "Site")
        methods = self.results["method"].unique()
        self.method = labelled(w.Dropdown(options=methods, value=method), "Method")
        slider = w.IntSlider(tolerance, min=10, max=25, continuous_update=False)
        self.tolerance = labelled(slider, "Tolerance (%)", 340)
        controls = [self.site, self.method, self.tolerance]
        self.assemble([row(*controls)], watched=controls)

    def view(self) -> list[Any]:
        site, method, tolerance = self.site.value, self.method.value, self.tolerance.value
        table = tolerance_table(self.results, site, method, sorted({10, 15, 20, 25, tolerance}))
        picture = b64encode(power_picture(site).read_bytes()).decode()
        return [
            plot_merging(self.results, site, method, tolerance),
            Table.of(
                table.round(3), f"{site}, {method}, by tolerance in per cent; 5 folds × 5 seeds."
            ),
            f'<img alt="Power at {site} by day" src="data:image/png;base64,{picture}" '
            'style="max-width:100%">',
        ]


class CostPanel(Panel):
    """All methods at equal size, and their bill under assumptions that you can change."""

    def __init__(self, site: str = "Travis", fits: int = 100) -> None:
        results = select(load_reduction_results("equal-size"), split="rows")
        self.results = results[results["site"].isin(PAPER_SITES)]
        sites = [("Mean of the five", ""), *zip(PAPER_SITES, PAPER_SITES, strict=True)]
        self.site = labelled(w.Dropdown(options=sites, value=site), "Site")
        shares = [(f"{keep:.0%}", keep) for keep in self.results["keep"].unique() if keep < 1]
        self.keep = labelled(w.Dropdown(options=shares, value=0.25), "Share kept")
        self.fits = labelled(w.BoundedIntText(fits, min=1, max=10**9), "Number of fits", 200)
        self.watts = labelled(w.FloatText(Energy.watts), "Watts per core", 180)
        self.overhead = labelled(w.FloatText(Energy.overhead, step=0.1), "Overhead factor", 180)
        self.carbon = labelled(w.FloatText(Energy.grams_per_kwh), "g CO₂ per kWh", 190)
        choices = [self.site, self.keep, self.fits]
        assumptions = [self.watts, self.overhead, self.carbon]
        self.assemble([row(*choices), row(*assumptions)], watched=choices + assumptions)

    def view(self) -> list[Any]:
        results = select(self.results, site=self.site.value) if self.site.value else self.results
        energy = Energy(
            watts=self.watts.value, overhead=self.overhead.value, grams_per_kwh=self.carbon.value
        )
        costs = cost_table(results, keep=self.keep.value, fits=self.fits.value, energy=energy)
        costs["pays back at fit"] = costs["pays back at fit"].map("{:.0f}".format, "ignore")
        caption = (
            f"Reducing once to {self.keep.value:.0%}, then fitting {self.fits.value:,} times. "
            f"Seconds are measured. Energy and CO₂ assume {energy.watts:g} W per core, an overhead "
            f"factor of {energy.overhead:g} and {energy.grams_per_kwh:g} g per kWh."
        )
        return [plot_equal_size(results), Table.of(costs.replace("inf", "never").round(3), caption)]
