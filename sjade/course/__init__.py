"""All that the lessons import: recorded runs, panels, experiments and exercises."""

from sjade.course.decisions import agreements, forecast, verdicts
from sjade.course.exercises import check
from sjade.course.field.checking import ControlPanel, compare_controls, median_errors
from sjade.course.field.game import GamePanel
from sjade.course.field.inside import ScreenPanel, shares_of_moves
from sjade.course.field.paying import PayPanel, needs
from sjade.course.field.uncertainty import (
    InfillPanel,
    compare_criteria,
    plot_dimension,
    plot_starts,
    three_scores,
)
from sjade.course.figures.forecasts import plot_agreements
from sjade.course.figures.landscape import plot_gallery
from sjade.course.figures.populations import plot_populations
from sjade.course.installation import WidgetCheck, check_installation
from sjade.course.libraries import beside_the_libraries
from sjade.course.outcomes import real_jobs, results_of
from sjade.course.panels.experiments import ExperimentPanel
from sjade.course.panels.playback import ModelsPanel, RoundsPanel, StepPanel
from sjade.course.recording import record
from sjade.course.route import route
from sjade.course.showing import show_code, show_experiment

__all__ = [
    "ControlPanel",
    "ExperimentPanel",
    "GamePanel",
    "InfillPanel",
    "ModelsPanel",
    "PayPanel",
    "RoundsPanel",
    "ScreenPanel",
    "StepPanel",
    "WidgetCheck",
    "agreements",
    "beside_the_libraries",
    "check",
    "check_installation",
    "compare_controls",
    "compare_criteria",
    "forecast",
    "median_errors",
    "needs",
    "plot_agreements",
    "plot_dimension",
    "plot_gallery",
    "plot_populations",
    "plot_starts",
    "real_jobs",
    "record",
    "results_of",
    "route",
    "shares_of_moves",
    "show_code",
    "show_experiment",
    "three_scores",
    "verdicts",
]
