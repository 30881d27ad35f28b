"""All that the lessons import: recorded runs, panels, experiments and exercises."""

from sjade.course.decisions import agreements, forecast, verdicts
from sjade.course.exercises import check
from sjade.course.figures.forecasts import plot_agreements
from sjade.course.figures.landscape import plot_gallery
from sjade.course.figures.populations import plot_populations
from sjade.course.installation import WidgetCheck, check_installation
from sjade.course.libraries import beside_the_libraries
from sjade.course.outcomes import results_of
from sjade.course.panels.experiments import ExperimentPanel
from sjade.course.panels.playback import ModelsPanel, RoundsPanel, StepPanel
from sjade.course.recording import record
from sjade.course.route import route
from sjade.course.showing import show_code, show_experiment

__all__ = [
    "ExperimentPanel",
    "ModelsPanel",
    "RoundsPanel",
    "StepPanel",
    "WidgetCheck",
    "agreements",
    "beside_the_libraries",
    "check",
    "check_installation",
    "forecast",
    "plot_agreements",
    "plot_gallery",
    "plot_populations",
    "record",
    "results_of",
    "route",
    "show_code",
    "show_experiment",
    "verdicts",
]
