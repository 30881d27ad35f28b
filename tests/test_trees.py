"""Our forest and boosting against the libraries, on the training sets that a search meets."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

import sjade
from sjade.course import record
from sjade.surrogates import Boosting, Forest

# A function, and how far plain JADE has come. On F1 and F21 it has converged by then.
MOMENTS = [(3, 2_000), (8, 3_000), (12, 3_000), (15, 500), (1, 2_400), (1, 3_600), (21, 9_000)]


@cache
def from_a_run(function, budget):
    run = record(sjade.cec2013(function), budget=budget)
    return run.X[-220:-20], run.y[-220:-20], run.X[-40:]


def awkward(seed):
    """Repeated points, a constant column, a column that copies another, and few values."""
    rng = np.random.default_rng(seed)
    X = rng.integers(5, size=(rng.integers(21, 120), 4)).astype(float)
    X[:, 1], X[:, 3] = 7, X[:, 0]
    return (
        X[20:],
        X[20:, 0] ** 2 + rng.normal(size=len(X) - 20),
        X[:20] + rng.integers(2, size=(20, 4)) / 2,
    )


def gaps_to_xgboost(X, y, queries, **settings):
    theirs = XGBRegressor(tree_method="exact", n_jobs=1, **settings).fit(X, y)
    return np.abs(Boosting().fit(X, y).predict(queries) - theirs.predict(queries))


def agrees_with_xgboost(X, y, queries):
    y = y * 2**20  # changes no rounding, and lifts the gains far above our least one
    return np.median(gaps_to_xgboost(X, y, queries)) <= 1e-3 * y.std()


@pytest.mark.parametrize("moment", MOMENTS)
def test_boosting_is_xgboosts_exact_method(moment):
    assert agrees_with_xgboost(*from_a_run(*moment))


@given(st.integers(0, 999))
def test_so_it_is_on_duplicates_and_constant_columns(seed):
    assert agrees_with_xgboost(*awkward(seed))


def test_boosting_stops_at_the_least_gain_that_xgboost_had_up_to_version_3_4():
    assert not gaps_to_xgboost(*from_a_run(1, 2_400), gamma=1e-6).any()


def has_scikit_learns_splits(X, y, seed):
    """Walk its tree. Down to the first tie, each cut must part the points as its cut does."""
    counts = np.random.default_rng(seed).multinomial(len(y), np.full(len(y), 1 / len(y)))
    theirs = DecisionTreeRegressor(random_state=0).fit(X, y, sample_weight=counts)
    forest = Forest(trees=1).fit(X, y, [counts])
    forest.predict(np.vstack([X, np.nextafter(X.astype(np.float32), np.inf)]))
    nodes, x = forest._groves[0].nodes[0], X.astype(np.float32)

    def squared_error(rows, left):
        sides = (rows & left, rows & ~left)
        return sum(counts[s] @ (y[s] - np.average(y[s], weights=counts[s])) ** 2 for s in sides)

    pairs, checked, tree = [(0, 0, counts > 0)], 0, theirs.tree_
    for mine, its, rows in pairs:
        if tree.children_left[its] < 0 or nodes[mine]["left"] <= 0:
            continue
        left = x[:, nodes[mine]["feature"]] <= nodes[mine]["threshold"]
        expected = x[:, tree.feature[its]] <= tree.threshold[its]
        whole = counts[rows] @ (y[rows] - y[rows].mean()) ** 2
        assert squared_error(rows, left) <= squared_error(rows, expected) + 1e-5 * whole
        checked += 1
        if len(set(left[rows] == expected[rows])) == 1:  # the same parts, perhaps mirrored
            children = [tree.children_left[its], tree.children_right[its]]
            children = children if left[rows][0] == expected[rows][0] else children[::-1]
            pairs += [(nodes[mine]["left"] + n, children[n], rows & (left != n)) for n in (0, 1)]
    rounding = 1e-7 * np.sqrt(len(y)) * max(1, np.abs(y).max())
    np.testing.assert_allclose(
        forest.predict(X)[counts > 0], theirs.predict(X)[counts > 0], atol=rounding
    )
    return checked


@pytest.mark.parametrize("moment", MOMENTS)
def test_for_given_counts_the_forest_has_scikit_learns_splits(moment):
    X, y, _ = from_a_run(*moment)
    assert has_scikit_learns_splits(X, y, seed=0) > 20 or y.std() < 1e-4


@given(st.integers(0, 999))
def test_so_it_has_on_duplicates_and_constant_columns(seed):
    X, y, _ = awkward(seed)
    assert has_scikit_learns_splits(X, y, seed) > 0 or len(y) < 9


@pytest.mark.parametrize("data", [*MOMENTS[1:], 0, 1])
def test_the_forest_has_scikit_learns_distribution_of_predictions(data):
    X, y, queries = awkward(data) if isinstance(data, int) else from_a_run(*data)
    trees = RandomForestRegressor(300, random_state=0).fit(X, y).estimators_
    theirs = np.array([tree.predict(queries) for tree in trees])
    mean, std = Forest(2_000, random_state=0).fit(X, y).predict(queries, return_std=True)
    rounding = 2e-8 * np.abs(y).max()  # below this, its own cuts are round-off
    assert np.all(np.abs(mean - theirs.mean(axis=0)) <= 4.5 * std / np.sqrt(260) + rounding)
    assert std.mean() == pytest.approx(theirs.std(axis=0).mean(), rel=0.1, abs=rounding)


@pytest.mark.parametrize("model", [Forest(random_state=0), Boosting()])
def test_a_prediction_does_not_depend_on_the_other_questions(model):
    X, y, queries = from_a_run(12, 3_000)
    together = model.fit(X, y).predict(queries)
    model.fit(X, y)
    assert [model.predict([x])[0] for x in queries[::-1]] == together[::-1].tolist()


@pytest.mark.parametrize("model", [Forest(), Boosting()])
def test_bad_input_is_refused_before_it_reaches_compiled_code(model):
    X, y = np.eye(3), np.arange(3.0)
    for wrong in ((X, y[:2]), (X[0], y), (X * np.nan, y), (X, y + np.inf), (X[:0], y[:0])):
        with pytest.raises(ValueError, match="finite"):
            model.fit(*wrong)
    with pytest.raises(ValueError, match="rows of 3"):
        model.fit(X, y).predict(np.eye(2))
    with pytest.raises(ValueError, match="limit is 65,536"):
        sjade.minimize(
            sum, [(0, 1)], method=sjade.JADE(surrogate=model, archive=4_000), budget=10**5
        )
