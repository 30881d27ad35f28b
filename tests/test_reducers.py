import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.base import clone
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import adjusted_rand_score

from sjade.reduction import (
    MergeReducer,
    PrototypeReducer,
    RandomReducer,
    StratifiedReducer,
    base,
    clustering,
)

REDUCERS = [
    MergeReducer(np.inf, keep=0.25, random_state=0),
    PrototypeReducer(rounds=2, random_state=0),
    RandomReducer(random_state=0),
    StratifiedReducer(random_state=0),
]
each_reducer = pytest.mark.parametrize("reducer", REDUCERS, ids=lambda r: type(r).__name__)
quick = settings(max_examples=20, deadline=None, derandomize=True)


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"month": rng.integers(1, 13, 200), "heat": rng.normal(20, 5, 200)})
    X = X.assign(latitude=38.16).set_axis(range(500, 700))
    return X, (X["heat"] + X["month"]).rename("power")


@each_reducer
def test_the_same_kind_comes_out_and_the_input_is_untouched(reducer, table):
    X, y = table
    before = X.copy()
    frame, series = clone(reducer).fit_resample(X, y)
    array, vector = clone(reducer).fit_resample(X.to_numpy(), y.to_numpy())
    assert frame.shape == (50, 3) and list(frame) == list(X) and series.name == "power"
    assert isinstance(array, np.ndarray) and isinstance(vector, np.ndarray)
    np.testing.assert_allclose(frame, array)
    np.testing.assert_allclose(series, vector)
    assert (frame["latitude"] == 38.16).all()
    pd.testing.assert_frame_equal(X, before)
    assert list(clone(reducer).fit_resample(X, y.to_frame())[1]) == ["power"]


@each_reducer
def test_another_seed_gives_other_rows(reducer, table):
    other = clone(reducer).set_params(random_state=1)
    assert not clone(reducer).fit_resample(*table)[1].equals(other.fit_resample(*table)[1])


@each_reducer
def test_a_reducer_works_in_an_imbalanced_learn_pipeline(reducer, table):
    pipeline = pytest.importorskip("imblearn.pipeline")
    model = pipeline.make_pipeline(clone(reducer), RandomForestRegressor(3, bootstrap=False))
    assert model.fit(*table)[-1].estimators_[0].tree_.n_node_samples[0] == 50


@each_reducer
def test_bad_input_is_refused_by_name(reducer, table, monkeypatch):
    X, y = table
    if not isinstance(reducer, RandomReducer | StratifiedReducer):  # these only pick rows
        with pytest.raises(ValueError, match=r"'site' holds"):
            reducer.fit_resample(X.assign(site="Travis"), y)
        with pytest.raises(ValueError, match="'power' has empty"):
            reducer.fit_resample(X, y.where(y > 20))
    for keep in (0, 25):
        with pytest.raises(ValueError, match="keep"):
            clone(reducer).set_params(keep=keep).fit_resample(X, y)
    monkeypatch.setattr(base, "MAX_ROWS", 100)
    with pytest.raises(ValueError, match="up to 100 rows"):
        reducer.fit_resample(X, y)


@each_reducer
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 2, 40])
def test_identical_rows_reduce_to_themselves(reducer, rows):
    X, y = clone(reducer).fit_resample(np.full((rows, 2), 0.1), np.full(rows, 0.3))
    assert len(y) >= 1 and (X == 0.1).all() and y == pytest.approx(0.3)


def test_a_merge_takes_each_column_from_another_row():
    cells = np.arange(100)[:, None] + np.array([0.1, 0.2, 0.3, 0.4])  # row number, then column
    reducer = MergeReducer(np.inf, random_state=0).fit(cells[:, :3], cells[:, 3])
    after = np.column_stack(next(reducer.staged_resample([1])))
    (merged,) = [row for row in after if len(set(row.astype(int))) > 1]
    assert set(merged.astype(int)) == set(range(100)) - {int(r[0]) for r in after if np.ptp(r) < 1}
    assert len(after) == 97 and merged % 1 == pytest.approx([0.1, 0.2, 0.3, 0.4])


@quick
@given(st.integers(0, 1000), st.integers(1, 5), st.integers(1, 30), st.integers(1, 5))
def test_drift_matches_statistics_computed_from_scratch(seed, width, tolerance, rejections):
    def statistics(X, y):
        table = np.column_stack([X, y])
        return np.array([table.mean(axis=0), np.median(table, axis=0), table.std(axis=0)])

    rng = np.random.default_rng(seed)
    X, y = rng.integers(1, 20, (90, width)), rng.lognormal(size=90)
    reducer = MergeReducer(tolerance, max_rejections=rejections, random_state=seed).fit(X, y)
    drift = [
        100 * np.abs(statistics(*stage) / statistics(X, y) - 1).max()
        for stage in reducer.staged_resample()
    ]
    assert reducer.drift_ == pytest.approx(drift, abs=1e-4)
    assert reducer.drift_.max() <= tolerance


def test_a_statistic_that_starts_at_zero_is_measured_against_the_spread():
    x = np.random.default_rng(0).normal(size=(201, 1))
    symmetric = np.r_[x, -x]
    reducer = MergeReducer(20, random_state=0)
    X, _ = reducer.fit_resample(symmetric, np.ones(402))
    assert reducer.n_iter_ > 100 and abs(X.mean()) <= 0.2 * symmetric.std()


def test_only_eligible_rows_are_merged(table):
    X, y = table
    reducer = MergeReducer(np.inf, eligible=lambda X: X["month"].between(6, 9), random_state=0)
    small, _ = reducer.fit_resample(X, y)
    others = X.query("month < 6 or month > 9").reset_index(drop=True)
    assert small.query("month < 6 or month > 9").reset_index(drop=True).equals(others)
    assert len(small) - len(others) < 4 and "eligible" in reducer.stop_reason_
    with pytest.raises(ValueError, match="eligible must"):
        MergeReducer(eligible=[1, 2]).fit(X, y)


def test_retrying_after_a_rejection_removes_more(table):
    once, patient = (MergeReducer(3, max_rejections=n, random_state=0).fit(*table) for n in (1, 50))
    assert patient.n_iter_ > once.n_iter_ and "would move" in once.stop_reason_


def test_stratified_rows_cover_every_slice_of_the_target():
    y = np.random.default_rng(0).permutation(100)
    _, kept = StratifiedReducer(0.1, random_state=0).fit_resample(y[:, None], y)
    assert sorted(kept // 10) == list(range(10))


def test_clusters_are_wards_own_within_one_block():
    points = np.random.default_rng(0).normal(size=(80, 3))
    reference = fcluster(ward(points), 20, "maxclust")
    assert adjusted_rand_score(reference, clustering.ward_clusters(points, 20)) == 1


@quick
@given(st.integers(1, 120))
def test_blocks_and_ties_give_exactly_the_clusters_asked_for(count):
    points = np.random.default_rng(count).integers(0, 4, (120, 2)).astype(float)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clustering, "BLOCK_ROWS", 16)
        assert set(clustering.ward_clusters(points, count)) == set(range(count))


def test_without_rounds_prototypes_are_cluster_means(table):
    X, y = table
    reducer = PrototypeReducer(rounds=0, random_state=0)
    reduced = pd.concat(reducer.fit_resample(X, y), axis=1)
    np.testing.assert_allclose(reduced, X.assign(power=y).groupby(reducer.labels_).mean())


def test_fitted_labels_beat_cluster_means_and_random_rows():
    X, y = make_friedman1(2000, n_features=6, noise=1, random_state=0)

    def score(reducer):
        forest = RandomForestRegressor(40, max_features="sqrt", random_state=0)
        return forest.fit(*reducer.fit_resample(X[:1000], y[:1000])).score(X[1000:], y[1000:])

    fitted, means = (score(PrototypeReducer(rounds=n, random_state=0)) for n in (6, 0))
    assert fitted > max(means, score(RandomReducer(random_state=0))) + 0.02


def test_prototypes_survive_units_beyond_single_precision():
    X, y = make_friedman1(200, noise=1, random_state=0)
    small, labels = PrototypeReducer(random_state=0).fit_resample(50 + 1e-7 * X, 1e44 * y)
    forest = RandomForestRegressor(20, random_state=0).fit((small - 50) * 1e7, labels / 1e44)
    assert forest.score(X, y) > 0.6


def test_a_long_tail_does_not_hide_the_other_rows():
    x = np.geomspace(1, 1e12, 200)[:, None]
    prototypes, _ = PrototypeReducer(random_state=0).fit_resample(x, np.log(x[:, 0]))
    assert np.diff(np.log10(np.sort(prototypes[:, 0]))).max() < 0.4  # evenly spread: 0.24


@pytest.mark.parametrize("reducer", [RandomReducer, StratifiedReducer])
def test_kept_rows_are_the_users_own_whatever_they_hold(reducer):
    X = pd.DataFrame({"id": 2**60 + np.arange(20), "note": list("abcde") * 4})
    fitted = reducer(keep=0.5, random_state=0)
    kept, _ = fitted.fit_resample(X, pd.Series(["yes", "no"] * 10))
    assert kept.equals(X.iloc[fitted.sample_indices_].reset_index(drop=True))
    ids, _ = fitted.fit_resample(X[["id"]].to_numpy(), np.arange(20))
    assert set(ids.ravel()) < set(X["id"])


def test_prototypes_refuse_two_classes():
    with pytest.raises(ValueError, match="for regression"):
        PrototypeReducer().fit_resample(np.arange(40.0).reshape(20, 2), np.arange(20) % 2)
