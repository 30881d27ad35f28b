import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import ExtraTreeRegressor

import sjade
from sjade.course.recording import record
from sjade.surrogates import Bowl, MendedSVR, Perfect, PerIndividual, Random, Vote

seeded = settings(max_examples=15, deadline=None, derandomize=True)
seeds_and_dims = given(st.integers(0, 10**6), st.integers(1, 6))


def sample(seed, dim, count=80):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-100, 100, (count, dim))
    return X, np.abs(X).sum(axis=1) + rng.normal(size=count), rng.uniform(-100, 100, (2, 10, dim))


@seeded
@seeds_and_dims
def test_the_bowl_is_least_squares_on_coordinates_and_their_squares(seed, dim):
    X, y, (points, _) = sample(seed, dim)
    reference = LinearRegression().fit(np.hstack([X, X**2]), y)
    expected = reference.predict(np.hstack([points, points**2]))
    np.testing.assert_allclose(Bowl().fit(X, y).predict(points), expected, atol=1e-5)


def test_the_bowl_survives_a_collapsed_population():
    assert Bowl().fit(np.ones((30, 3)), np.full(30, 7.0)).predict(np.zeros((1, 3))) == [7]


@seeded
@seeds_and_dims
def test_each_pair_is_judged_by_a_model_of_the_parents_neighbourhood(seed, dim):
    X, y, (parents, offspring) = sample(seed, dim)
    model = PerIndividual(LinearRegression(), neighbours=20).fit(X, y)
    values = np.column_stack(model.predict_pairs(parents, offspring))
    for i, rows in enumerate(NearestNeighbors().fit(X).kneighbors(parents, 20)[1]):
        expected = LinearRegression().fit(X[rows], y[rows]).predict([parents[i], offspring[i]])
        np.testing.assert_allclose(values[i], expected, atol=1e-8)


@seeded
@seeds_and_dims
def test_the_vote_is_scikit_learns_classifier(seed, dim):
    X, y, (_, offspring) = sample(seed, dim)
    for_parents, for_offspring = Vote().fit(X, y).predict_pairs(X[:10], offspring)
    np.testing.assert_array_equal(for_parents, y[:10])
    classifier = KNeighborsClassifier(dim + 2, weights="distance")
    expected = [classifier.fit(X, y < y[i]).predict([offspring[i]])[0] for i in range(10)]
    assert (for_offspring < for_parents).tolist() == expected


def test_the_vote_gives_an_evaluated_offspring_its_true_value():
    X, y, _ = sample(0, 3)
    np.testing.assert_array_equal(Vote().fit(X, y).predict_pairs(X[:5], X[5:10])[1], y[5:10])


def test_the_mended_svr_is_a_scaled_pipeline_that_remembers_its_training_points():
    X, y, (points, _) = sample(0, 4)
    pipeline = make_pipeline(StandardScaler(), SVR())
    reference = TransformedTargetRegressor(pipeline, transformer=StandardScaler()).fit(X, y)
    model = MendedSVR().fit(X, y)
    np.testing.assert_allclose(model.predict(points), reference.predict(points), rtol=1e-3)
    np.testing.assert_array_equal(model.predict(X), y)


def test_the_perfect_surrogate_walks_plain_jades_path_for_less():
    problem = sjade.cec2013(6)
    plain = record(problem, "jade", budget=620)
    perfect = record(problem, sjade.JADE(surrogate=Perfect()), budget=200)
    np.testing.assert_array_equal(perfect[30].offspring.x, plain[30].offspring.x)
    assert perfect[30].after["evaluated"] == 2


def test_the_perfect_surrogate_sees_the_users_units():
    method = sjade.JADE(surrogate=Perfect())
    result = sjade.minimize(lambda x: x @ x, [(-1, 3)] * 2, method=method, budget=200, seed=0)
    assert np.nanmin(result.records["rank_agreement"]) == 1


def test_the_perfect_surrogate_refuses_ask_and_tell():
    with pytest.raises(ValueError, match="minimize or study"):
        sjade.Optimizer([(0, 1)], method=sjade.JADE(surrogate=Perfect()))


def test_the_random_surrogate_ranks_no_better_than_chance():
    method = sjade.JADE(surrogate=Random())
    result = sjade.minimize(sjade.cec2013(1), method=method, budget=2_000, seed=0)
    assert abs(np.nanmean(result.records["rank_agreement"])) < 0.06


@pytest.mark.parametrize("model", [Random(), PerIndividual(ExtraTreeRegressor(), 10), Vote()])
def test_a_seed_repeats_itself(model):
    method = sjade.JADE(surrogate=model)
    first, second = (record(sjade.cec2013(1), method, budget=70, seed=3) for _ in range(2))
    np.testing.assert_array_equal(first.X, second.X)


def test_a_neighbourhood_larger_than_the_archive_is_refused():
    method = sjade.JADE(surrogate=PerIndividual(Bowl(), neighbours=60), archive=2)
    with pytest.raises(ValueError, match="Raise archive"):
        sjade.minimize(sjade.cec2013(1), method=method, budget=100)
    with pytest.raises(ValueError, match="fit and predict"):
        PerIndividual("knn")
