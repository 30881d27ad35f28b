"""The steps against the paper's formulas, written out again here in plain NumPy."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor

import sjade
from sjade import JADE
from sjade.algorithm.jade import best_first, make_offspring, select_and_adapt, share_of
from sjade.algorithm.ledger import Ledger
from sjade.algorithm.model import TrainingSet
from sjade.algorithm.search import Search
from sjade.algorithm.task import Task
from sjade.running.runs import CompiledRun
from sjade.surrogates.agreement import rank_agreement


def start(settings, rng, dim):
    return settings.new_host(Task(dim, 1, 0, Ledger(dim)), rng, 0).state


def generations(problem, settings, budget):
    """Each generation just before selection, with the batches that it evaluated."""
    seen, batches = [], []

    def watch(search, host, *_):
        seen.append((copy.deepcopy(host.state), search.now.copy(), list(batches)))
        batches.clear()

    conversation = Search(settings, Task(problem.dim, budget, 1, Ledger(problem.dim)), watch).run()
    first = next(conversation)
    points = conversation.send(problem(first))
    with pytest.raises(StopIteration):
        while True:
            batches.append(points)
            points = conversation.send(problem(points))
    return first, seen


@pytest.mark.parametrize("external", [False, True])
def test_offspring_follow_equation_one_with_reflection(external):
    _, seen = generations(sjade.cec2013(15, 5), JADE(external_archive=external), 1000)
    reflected = from_archive = 0
    for state, _, _ in seen:
        x, draws = state.parents.x, state.draws
        pool = np.vstack([x, state.memory.external[: state.memory.counts[0]]])
        mutant = x + draws.F[:, None] * (x[draws.pbest] - x + x[draws.r1] - pool[draws.r2])
        inside = np.where(
            mutant > 100, 200 - mutant, np.where(mutant < -100, -200 - mutant, mutant)
        )
        np.testing.assert_allclose(state.offspring.x, np.where(draws.from_mutant, inside, x))
        assert set(draws.pbest) <= set(np.argsort(state.parents.q)[:4])
        assert all(len({i, draws.r1[i], draws.r2[i]}) == 3 for i in range(20))
        reflected += np.count_nonzero(inside != mutant)
        from_archive += np.count_nonzero(draws.r2 >= 20)
    assert reflected > 0
    assert (from_archive > 0) == external


def test_F_is_a_truncated_cauchy_and_CR_a_clipped_normal():
    settings, rng = JADE(population=5000, mu_F=0.3, mu_CR=0.6), np.random.default_rng(0)
    state = start(settings, rng, 2)
    make_offspring(rng, settings.rules(2), state)
    F, cauchy = state.draws.F, stats.cauchy(0.3, 0.1)
    low, high = cauchy.cdf([0, 1])
    assert F.min() > 0 and F.max() == 1
    assert np.mean(F == 1) == pytest.approx((1 - high) / (1 - low), abs=0.01)
    assert stats.kstest((cauchy.cdf(F[F < 1]) - low) / (high - low), "uniform").pvalue > 0.01
    assert stats.kstest(state.draws.CR, stats.norm(0.6, 0.1).cdf).pvalue > 0.01


def test_with_CR_zero_exactly_one_coordinate_comes_from_the_mutant():
    _, seen = generations(sjade.cec2013(1), JADE(mu_CR=0, sigma_CR=0), 200)
    for state, _, _ in seen:
        assert (state.draws.from_mutant.sum(axis=1) == 1).all()
        assert ((state.offspring.x != state.parents.x).sum(axis=1) <= 1).all()


def test_selection_and_adaptation_worked_by_hand():
    settings = JADE(population=4)
    state = start(settings, np.random.default_rng(0), 1)
    state.parents.x[:, 0], state.parents.q[:] = [0, 1, 2, 3], [5, 5, 5, np.nan]
    state.offspring.x[:, 0], state.offspring.q[:] = [10, 11, 12, 13], [4, 5, np.nan, np.inf]
    state.draws.F[:], state.draws.CR[:] = [0.2, 0.9, 0.9, 0.6], [0.1, 0.9, 0.9, 0.3]
    select_and_adapt(settings.rules(2), state)
    assert state.parents.x[:, 0].tolist() == [10, 1, 2, 13]  # a tie and a failure both lose
    assert state.now["mu_CR"] == pytest.approx(0.9 * 0.5 + 0.1 * 0.2)
    assert state.now["mu_F"] == pytest.approx(0.9 * 0.5 + 0.1 * (0.04 + 0.36) / 0.8)


@pytest.mark.parametrize(("n_init", "rounds_met"), [(20, {0, 1, 2}), (10, {2, 3})])
def test_approximate_ranking_equals_algorithm_two_with_scikit_learns_knn(n_init, rounds_met):
    problem = sjade.cec2013(12, 5)
    first, seen = generations(problem, JADE(surrogate="knn", archive=3, n_init=n_init), 1200)
    S, last_rounds = list(first), set()

    def predict(points):
        X = np.array(S[-60:])
        return (
            KNeighborsRegressor(7, weights="distance", algorithm="kd_tree")
            .fit(X, problem(X))
            .predict(points)
        )

    for state, now, batches in seen[:-1]:
        offspring = state.offspring.x
        first_guess = predict(offspring)
        order = np.argsort(first_guess, kind="stable")
        evaluated = list(order[:n_init])
        S += list(offspring[evaluated])
        i = 0
        while i < (20 - n_init) // 2:
            i += 1
            previous, order = order, np.argsort(predict(offspring), kind="stable")
            if list(order[:4]) == list(previous[:4]):
                break
            more = [j for j in order if j not in evaluated][:2]
            evaluated += more
            S += list(offspring[more])
        n_init = min(n_init + 2, 18) if i > 2 else max(2, n_init - 2) if i < 2 else n_init
        last_rounds.add(i)
        np.testing.assert_array_equal(np.vstack(batches), offspring[evaluated])
        np.testing.assert_allclose(state.offspring.q, predict(offspring))
        np.testing.assert_allclose(state.parents.q, predict(state.parents.x))  # re-scored
        tau = stats.kendalltau(first_guess[evaluated], problem(offspring[evaluated])).statistic
        assert now["rank_agreement"] == pytest.approx(tau)
        assert (now["n_init"], now["evaluated"], now["refits"]) == (
            n_init,
            len(evaluated),
            len(batches),
        )
    assert last_rounds >= rounds_met


@pytest.mark.parametrize("keep", [False, True])
def test_true_values_survive_only_with_keep_true_values(keep):
    settings = JADE(surrogate="knn", archive=1, keep_true_values=keep)
    _, seen = generations(sjade.cec2013(15, 5), settings, 400)
    intact = [(s.parents.q == s.parents.f)[s.parents.known].all() for s, _, _ in seen]
    assert all(intact) == keep


@pytest.mark.parametrize(
    ("dim", "settings"),
    [
        (10, JADE()),
        (10, JADE(external_archive=True, population=7)),
        (10, JADE(surrogate="knn")),
        (10, sjade.PRESETS["l-shade"]),
        (5, replace(sjade.PRESETS["shade"], surrogate="knn", population=12)),
        (30, JADE(surrogate="knn")),  # k is above the first training set's size
        (2, JADE(surrogate="knn", archive=2, keep_true_values=True, n_init=5, n_batch=3)),
    ],
)
@pytest.mark.parametrize("budget", [5, 20, 21, 3005])
def test_the_compiled_and_the_python_loop_make_the_same_evaluations(
    dim, settings, budget, recorder
):
    problem = sjade.cec2013(15, dim)
    compiled, points = CompiledRun(problem, settings, budget, seed=3), []
    while not compiled.done:
        points.append(compiled.advance().copy())
    f = recorder(problem)
    in_python = sjade.minimize(f, problem.bounds, method=settings, budget=budget, seed=3)
    np.testing.assert_array_equal(np.vstack(points), f.points)
    assert sjade.minimize(problem, method=settings, budget=budget, seed=3).history.equals(
        in_python.history
    )


def test_a_refit_interval_skips_the_generations_between():
    settings = JADE(surrogate="svr", refit_every=3)
    history = sjade.minimize(sjade.cec2013(1), method=settings, budget=400, seed=0).history
    assert ((history["refits"] > 0) == (history["generation"] % 3 == 0)).all()


values = st.lists(st.sampled_from([0.0, 1.0, 2.5, -3.0, np.inf, np.nan]), min_size=2, max_size=60)


@given(values)
def test_ranking_is_stable_and_puts_failures_last(q):
    assert best_first(np.array(q)).tolist() == np.argsort(q, kind="stable").tolist()


@given(values, st.integers(0, 99))
@pytest.mark.filterwarnings("ignore")
def test_rank_agreement_is_kendalls_tau(true, seed):
    true = np.array(true)
    predicted = np.random.default_rng(seed).integers(5, size=true.size).astype(float)
    known = ~np.isnan(true)
    expected = stats.kendalltau(predicted[known], true[known]).statistic
    np.testing.assert_allclose(rank_agreement(predicted, true), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("keep", "kept"), [("newest", [2, 7, 8]), ("best", [1, 2, 3]), ("nearest", [1, 8, 9])]
)
def test_what_a_full_training_set_keeps(keep, kept):
    S = TrainingSet(3, 1, keep)
    S.add(np.array([[0.0], [1.0]]), np.array([1.0, 9.0]))
    S.add(np.array([[50.0], [60.0], [0.1]]), np.array([3.0, 2.0, np.nan]))
    S.add(np.array([[70.0], [2.0], [0.2]]), np.array([7.0, 8.0, np.inf]))
    assert sorted(S.y) == kept


@pytest.mark.parametrize(
    "bad",
    [
        {"population": 3},
        {"population": 10**9},
        {"archive": 0},
        {"archive": 2.5},
        {"p": 1.5},
        {"c": float("nan")},
        {"n_init": 21},
        {"surrogate": "kriging"},
        {"surrogate": object()},
        {"k": 5},
        {"surrogate": "knn", "archive": 1, "k": 21},
        {"surrogate": "svr", "refit": "incremental"},
        {"keep": "oldest"},
        {"external_archive": "no"},
    ],
)
def test_impossible_settings_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=list(bad)[-1]):
        JADE(**bad)


def test_the_pbest_pool_is_never_empty():
    assert share_of(0.01, 10) == 1
