"""Functions that return a Plotly figure. `width="column"` or `"page"` makes it fit for print."""

from sjade.plots.boxes import plot_boxes
from sjade.plots.convergence import plot_convergence, plot_ecdf
from sjade.plots.ranks import plot_critical_difference
from sjade.plots.settings import plot_heat_map, plot_importance, plot_response
from sjade.plots.style import for_print

__all__ = [
    "for_print",
    "plot_boxes",
    "plot_convergence",
    "plot_critical_difference",
    "plot_ecdf",
    "plot_heat_map",
    "plot_importance",
    "plot_response",
]
