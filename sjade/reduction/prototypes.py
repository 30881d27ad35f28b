"""Our reducer: cluster centres whose labels are fitted to make a forest predict well."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor
from sklearn.utils import check_random_state

from sjade._support.checks import whole_number
from sjade.reduction.base import Reducer, is_two_classes, rows_to_keep
from sjade.reduction.clustering import averaging_matrix, ward_clusters

TEACHER_TREES = 20
STUDENT_TREES = 15
MOST_SKEWNESS = 2  # that of an exponential distribution
DAMPING = 1.5  # Short steps: a label that moves also moves the splits that it was fitted to.


class PrototypeReducer(Reducer):
    """Replace the rows with the share `keep` of prototypes, made for training a random forest.

    1. A small *teacher* forest finds which features matter, and smooths the target.
    2. Rows that are alike in those features and in the teacher's prediction form clusters.
       The cluster centres are the prototypes.
    3. Once its leaves are fixed, a forest's prediction is linear in its training labels. So for
       `rounds` rounds, a small *student* forest is grown on the prototypes, and least squares
       moves their labels until it predicts all the original rows better.

    The fitted labels are not measurements and can leave the target's range. `rounds=0` keeps
    each cluster's mean target. After fitting, `labels_` gives the prototype of every row.

    >>> X = np.random.default_rng(0).uniform(size=(100, 3))
    >>> PrototypeReducer(keep=0.25, random_state=0).fit_resample(X, X.sum(axis=1))[0].shape
    (25, 3)
    """

    _makes_new_values = True

    def __init__(self, keep: float = 0.25, *, rounds: int = 6, random_state: Any = None) -> None:
        self.keep = keep
        self.rounds = rounds
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        X, y = self._check(X, y)
        if is_two_classes(y):
            raise ValueError(
                "The target has two classes, but prototypes are for regression: their labels would "
                "be neither class. Keep real rows, with the stratified or the random reducer."
            )
        size, rounds = rows_to_keep(self.keep, len(y)), whole_number("rounds", self.rounds, 0, 100)
        rng = check_random_state(self.random_state)
        if size == len(y):
            self.labels_ = np.arange(size)
            return self._like_input(X.copy(), y)

        coordinates = _coordinates(X)
        features = np.ascontiguousarray(coordinates, np.float32)  # as the trees need them
        unit = y.std() or 1.0
        target = (y - y.mean()) / unit
        # The input is checked above; checking it again for each small tree would double the time.
        with config_context(skip_parameter_validation=True):
            smoothed, importance = _teach(features, target, rng)
            likeness = np.column_stack([features * np.sqrt(importance), smoothed])
            self.labels_ = ward_clusters(likeness, size)
            average = averaging_matrix(self.labels_, np.arange(len(y)), (size, len(y)))
            prototypes, labels = (average @ features).astype(np.float32), average @ target
            goal = (target + smoothed) / 2  # The raw target alone would teach its noise too.
            for _ in range(rounds):
                weights = _student_weights(prototypes, labels, features, rng)
                labels += lsqr(weights, goal - weights @ labels, damp=DAMPING, iter_lim=15)[0]
        centres = _in_original_units(average @ coordinates, coordinates, X)
        return self._like_input(centres, y.mean() + unit * labels)


def _coordinates(X: np.ndarray) -> np.ndarray:
    """Standardised features. A long tail would squash all other rows together, so it is ranked."""
    skewness = np.mean(StandardScaler().fit_transform(X) ** 3, axis=0)
    evened = np.where(np.abs(skewness) > MOST_SKEWNESS, rankdata(X, axis=0), X)
    return StandardScaler().fit_transform(evened)


def _in_original_units(points: np.ndarray, coordinates: np.ndarray, X: np.ndarray) -> np.ndarray:
    columns = zip(points.T, np.sort(coordinates, axis=0).T, np.sort(X, axis=0).T, strict=True)
    return np.column_stack([np.interp(*column) for column in columns])


def _teach(
    X: np.ndarray, y: np.ndarray, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """The teacher's prediction for every row, and the importance of every feature."""
    prediction, importance = np.zeros(len(y)), np.zeros(X.shape[1])
    for _ in range(TEACHER_TREES):
        tree = ExtraTreeRegressor(min_samples_leaf=3, max_features=0.5, random_state=rng)
        prediction += tree.fit(X, y, check_input=False).predict(X, check_input=False)
        importance += tree.feature_importances_
    # Rounding can leave an importance just below zero.
    return prediction / TEACHER_TREES, np.maximum(importance, 0) / TEACHER_TREES


def _student_weights(
    prototypes: np.ndarray, labels: np.ndarray, X: np.ndarray, rng: np.random.RandomState
) -> sparse.csr_array:
    """Grow a forest on the prototypes; return the W for which it predicts `W @ labels` at X."""
    size, leaves_so_far = len(labels), 0
    member_leaves, members, row_leaves = [], [], []
    for _ in range(STUDENT_TREES):
        bootstrap = rng.randint(size, size=size)
        tree = DecisionTreeRegressor(max_features="sqrt", random_state=rng)
        repeats = np.bincount(bootstrap, minlength=size).astype(float)
        tree.fit(prototypes, labels, sample_weight=repeats, check_input=False)
        members.append(bootstrap)
        member_leaves.append(leaves_so_far + tree.apply(prototypes[bootstrap], check_input=False))
        row_leaves.append(leaves_so_far + tree.apply(X, check_input=False))
        leaves_so_far += tree.tree_.node_count

    # A leaf predicts the mean of its members, and the forest the mean of a row's leaves.
    leaves = np.concatenate(member_leaves)
    leaf_means = averaging_matrix(leaves, np.concatenate(members), (leaves_so_far, size))
    rows = np.tile(np.arange(len(X)), STUDENT_TREES)
    return averaging_matrix(rows, np.concatenate(row_leaves), (len(X), leaves_so_far)) @ leaf_means
