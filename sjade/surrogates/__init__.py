"""Models that stand in for the objective. `interface.py` says what a model must offer."""

from sjade.surrogates.additive import Additive
from sjade.surrogates.boosting import Boosting
from sjade.surrogates.classifier import Vote
from sjade.surrogates.controls import Perfect, Random
from sjade.surrogates.forest import Forest
from sjade.surrogates.interface import (
    NAMED,
    as_predictions,
    check_surrogate,
    for_run,
    inputs_for,
    points_needed,
    show_objective,
    target_scale,
    updates_exactly,
)
from sjade.surrogates.knn import KNN
from sjade.surrogates.local import Bowl, PerIndividual
from sjade.surrogates.mended_svr import MendedSVR
from sjade.surrogates.rbf import RBF
from sjade.surrogates.svr import SVR

__all__ = [
    "KNN",
    "NAMED",
    "RBF",
    "SVR",
    "Additive",
    "Boosting",
    "Bowl",
    "Forest",
    "MendedSVR",
    "PerIndividual",
    "Perfect",
    "Random",
    "Vote",
    "as_predictions",
    "check_surrogate",
    "for_run",
    "inputs_for",
    "points_needed",
    "show_objective",
    "target_scale",
    "updates_exactly",
]
