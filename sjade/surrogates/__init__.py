"""Models that stand in for the objective. `interface.py` says what a model must offer."""

from sjade.surrogates.additive import Additive
from sjade.surrogates.boosting import Boosting
from sjade.surrogates.classifier import Vote
from sjade.surrogates.controls import Perfect, Random
from sjade.surrogates.forest import Forest
from sjade.surrogates.gaussian_process import GaussianProcess
from sjade.surrogates.interface import (
    NAMED,
    check_surrogate,
    check_uncertainty,
    for_run,
    inputs_for,
    parts_of,
    points_needed,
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
    "GaussianProcess",
    "MendedSVR",
    "PerIndividual",
    "Perfect",
    "Random",
    "Vote",
    "check_surrogate",
    "check_uncertainty",
    "for_run",
    "inputs_for",
    "parts_of",
    "points_needed",
    "target_scale",
    "updates_exactly",
]
