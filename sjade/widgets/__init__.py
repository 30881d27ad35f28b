"""The notebooks' panels. Each is a thin shell over functions that work without it."""

from sjade.widgets.journal import JournalPanel
from sjade.widgets.live import LivePanel
from sjade.widgets.results import ResultsPanel
from sjade.widgets.stored import ArchivePanel, ConvergencePanel, WilcoxonPanel
from sjade.widgets.study import StudyPanel

__all__ = [
    "ArchivePanel",
    "ConvergencePanel",
    "JournalPanel",
    "LivePanel",
    "ResultsPanel",
    "StudyPanel",
    "WilcoxonPanel",
]
