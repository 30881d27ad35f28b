from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau
from sklearn import ensemble, neighbors, pipeline, preprocessing, svm
from xgboost import XGBRegressor

import sjade
from sjade.surrogates import KNN, SVR, Boosting, Forest, GaussianProcess


@given(st.integers(1, 33), st.integers(1, 70), st.integers(0, 700), st.integers(0, 99))
def test_knn_equals_scikit_learn(dim, k, more, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(k + more, dim)) * 10.0 ** rng.integers(-6, 3, (k + more, 1))
    y, queries = rng.normal(size=len(X)), np.vstack([rng.normal(size=(9, dim)), X[:3]])
    reference = neighbors.KNeighborsRegressor(k, weights="distance", algorithm="kd_tree").fit(X, y)
    np.testing.assert_allclose(
        KNN(k).fit(X, y).predict(queries), reference.predict(queries), atol=1e-9
    )


@given(st.integers(0, 99))
def test_an_updated_knn_is_the_refitted_one(seed):
    rng = np.random.default_rng(seed)
    X, y, queries = rng.normal(size=(300, 3)), rng.normal(size=300), rng.normal(size=(9, 3))
    model, size = KNN().fit(X[:5], y[:5]), 5
    for larger in np.sort(rng.integers(5, 300, 6)):
        changed = np.union1d(rng.integers(size, size=2), np.arange(size, larger))
        X[changed], size = rng.normal(size=(changed.size, 3)), larger
        model.update(X[:size], y[:size], changed)
        assert np.array_equal(
            model.predict(queries), KNN().fit(X[:size], y[:size]).predict(queries)
        )


def test_knn_with_repeated_points_and_equal_distances():
    model = KNN(3).fit([[0.0], [0.0], [2.0], [2.0], [9.0]] * 40, [1.0, 3.0, 5.0, 5.0, 9.0] * 40)
    assert model.predict([[0.0], [2.0], [1.0], [8.0]]) == pytest.approx([2, 5, 3, 9])


@pytest.mark.parametrize("spread", [1e4, 1, 1e-3])  # the last fits inside the tube
@pytest.mark.parametrize("options", [{}, {"C": 30}, {"kernel": "poly"}])
def test_svr_equals_scikit_learns(spread, options):
    X, queries = np.random.default_rng(0).uniform(-100, 100, (2, 80, 4))
    y = spread * np.sin(X / 40).sum(axis=1)
    expected = svm.SVR(**options).fit(X, y).predict(queries)
    np.testing.assert_allclose(SVR(**options).fit(X, y).predict(queries), expected, atol=1e-9)


def test_svr_checks_a_setting_that_changes_between_fits():
    X = np.random.default_rng(0).uniform(-100, 100, (30, 2))
    model = SVR().fit(X, X[:, 0]).fit(X, X[:, 1])
    model.C = -1
    with pytest.raises(ValueError, match="'C' parameter"):
        model.fit(X, X[:, 0])


def test_the_gaussian_process_finds_the_variable_that_matters_and_knows_where_it_is_unsure():
    X, queries = np.random.default_rng(0).uniform(-100, 0, (2, 40, 3))
    model = GaussianProcess().fit(X, np.sin(X[:, 0] / 20))
    mean, std = model.predict(np.vstack([queries, [90, -50, -50]]), return_std=True)
    np.testing.assert_allclose(mean[:-1], np.sin(queries[:, 0] / 20), atol=0.05)
    scales = model.kernel_.k1.k2.length_scale
    assert std[-1] > 20 * std[:-1].max() and scales[0] < scales[1:].min() / 10
    kernel = model.kernel_
    assert model.fit(X[1:], X[1:, 1]).kernel_ is kernel  # it is not tuned at every fit


@pytest.mark.parametrize("model", [Forest(random_state=0), Boosting()])
def test_incremental_models_follow_a_changed_training_set(model):
    X, queries = np.random.default_rng(0).uniform(-1, 1, (2, 200, 2))
    model.fit(X, X[:, 0])
    for _ in range(60):
        model.update(X, X[:, 1], np.arange(200))
    assert kendalltau(model.predict(queries), queries[:, 1]).statistic > 0.9


def test_the_old_trees_of_an_updated_forest_know_the_new_points():
    X = np.random.default_rng(0).uniform(-1, 1, (50, 2))
    model = Forest(random_state=0).fit(X, X[:, 0]).update(X, X[:, 0], np.arange(0))
    y = np.append(100, X[1:, 0])
    assert model.update(X, y, np.array([0])).predict(X[:1]) > 30


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1e44, 1e300])
@pytest.mark.parametrize(
    "settings",
    [
        {"surrogate": "knn"},
        {"surrogate": "svr"},
        {"surrogate": "rf", "refit": "incremental"},
        {"surrogate": "xgboost", "refit": "incremental"},
        {"surrogate": XGBRegressor(n_estimators=10, n_jobs=1)},
    ],
)
def test_every_model_survives_huge_values(settings, size):
    method = sjade.JADE(**settings)
    result = sjade.minimize(
        lambda x: size * (x @ x), [(-1, 1)] * 2, method=method, budget=150, seed=0
    )
    assert result.fun == size * (result.x @ result.x) < size / 10
    if settings["surrogate"] != "svr":  # with C = 1 it cannot move at this scale
        assert result.history["rank_agreement"].mean() > 0.1


def test_a_users_model_sees_true_values_in_the_users_units():
    seen = []

    class Model:
        def fit(self, X, y):
            seen.append((X, y))

        def predict(self, X):
            return X.sum(axis=1, keepdims=True)

    def f(x):
        return np.nan if x[0] > 0.8 else np.inf if x[0] < 0.1 else x.sum()

    method = sjade.JADE(surrogate=Model(), archive=2)
    sjade.minimize(f, [(0, 1), (500, 900), (3, 3)], method=method, budget=200, seed=0)
    assert max(len(y) for _, y in seen) == 40
    for X, y in seen:
        assert np.isfinite(y).all()
        np.testing.assert_array_equal(X.sum(axis=1), y)


def test_a_model_may_be_a_dataclass_that_holds_arrays():
    @dataclass
    class Plane:
        slopes: np.ndarray

        def fit(self, X, y):
            pass

        def predict(self, X):
            return X @ self.slopes

    method = sjade.JADE(surrogate=Plane(np.ones(2)))
    assert sjade.minimize(sum, [(0, 1)] * 2, method=method, budget=60).method == "jade-Plane"


def test_a_users_model_is_seeded_and_left_unfitted():
    forest = ensemble.ExtraTreesRegressor(3)
    method = sjade.JADE(surrogate=pipeline.make_pipeline(preprocessing.StandardScaler(), forest))
    first, second = (
        sjade.minimize(sjade.cec2013(1), method=method, budget=120, seed=0) for _ in "ab"
    )
    assert first.history.equals(second.history)
    assert forest.random_state is None and not hasattr(forest, "estimators_")


def test_scikit_learns_knn_gives_the_run_of_ours():
    theirs = neighbors.KNeighborsRegressor(32, weights="distance", algorithm="kd_tree")
    ours, reference = (
        sjade.minimize(sjade.cec2013(2, 30), method=sjade.JADE(surrogate=model), budget=400, seed=0)
        for model in ("knn", theirs)
    )
    assert ours.fun == reference.fun


def test_k_above_the_training_size_is_refused_before_any_evaluation(recorder):
    f = recorder()
    with pytest.raises(ValueError, match="k = 52 points, but archive=2 keeps only 40"):
        sjade.minimize(f, [(0, 1)] * 50, method=sjade.JADE(surrogate="knn", archive=2))
    assert not f.points


def test_an_exact_update_replaces_fits_but_not_those_of_a_subclass():
    fits = []

    class Exact(KNN):
        update_is_exact = True

        def fit(self, X, y):
            fits.append(type(self).__name__)
            return super().fit(X, y)

    class Logged(Exact):
        def fit(self, X, y):
            return super().fit(X, np.log(y))

    for model in (Exact(), Logged()):
        method = sjade.JADE(surrogate=model)
        sjade.minimize(lambda x: 1 + x @ x, [(-5, 5)] * 2, method=method, budget=100, seed=0)
    assert fits.count("Exact") == 1 < fits.count("Logged")
