"""Hosts, controls and surrogates in any combination, and pieces of the user's own."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

import sjade
from sjade import CMAES, JADE
from sjade.algorithm.infill import expected_improvement
from sjade.surrogates import KNN, Perfect

BOX = [(-5, 5)] * 3
pytestmark = pytest.mark.filterwarnings("error")


def sphere(x):
    return float(np.sum((x - 1) ** 2))


def best_half(candidates, model, evaluate):
    rows = model.rank(candidates)[: len(candidates.x) // 2]
    assert np.array_equal(evaluate(rows), candidates.f[rows], equal_nan=True)


@pytest.mark.parametrize("host", [JADE(), sjade.PRESETS["l-shade"], CMAES()], ids=lambda h: h.label)
@pytest.mark.parametrize("control", ["ranking", "preselection", "generations", best_half])
@pytest.mark.parametrize(("surrogate", "infill"), [("knn", "mean"), ("rf", "lcb"), ("gp", "ei")])
def test_any_host_under_any_control_with_any_surrogate(host, control, surrogate, infill, recorder):
    method = replace(host, surrogate=surrogate, control=control, infill=infill)
    f = recorder()
    result = sjade.minimize(f, BOX, method=method, budget=90, seed=0)
    assert len(f.points) == result.nfev == 90 and result.fun == min(map(sphere, f.points))
    assert result.history["rank_agreement"].notna().any()
    optimizer = sjade.Optimizer(BOX, method=method, budget=90, seed=0)
    while not optimizer.done:
        x = optimizer.ask()[-1]
        optimizer.tell(x, sphere(x))
    assert optimizer.result().history.equals(result.history)


@pytest.mark.parametrize("host", [JADE(), CMAES()], ids=lambda host: host.label)
@pytest.mark.parametrize("control", ["ranking", "preselection", "generations"])
def test_a_perfect_model_saves_evaluations_under_every_control(host, control):
    def error(method):
        return sjade.minimize(sphere, BOX, method=method, budget=150, seed=0).fun

    assert error(replace(host, surrogate=Perfect(), control=control)) < error(host) / 10


def test_generations_alternate_and_preselection_evaluates_a_tenth():
    def history(control):
        method = JADE(surrogate="knn", control=control)
        return sjade.minimize(sphere, BOX, method=method, budget=60, seed=0).history

    assert history("generations")["evaluated"].tolist() == [20, 0, 0, 0, 20, 0, 0, 0, 20]
    assert history("preselection")["share_evaluated"].tolist() == [1, 0.1, 0.1]


@pytest.mark.parametrize("host", [JADE(), sjade.PRESETS["l-shade"]], ids=lambda host: host.label)
def test_the_papers_mutation_in_python_gives_the_same_run_and_another_is_not_bypassed(host):
    def best(mutation):
        method = replace(host, mutation=mutation)
        return sjade.minimize(sjade.cec2013(12, 5), method=method, budget=900, seed=0).fun

    assert best(lambda x, pbest, r1, r2, F: x + F * (pbest - x + r1 - r2)) == best(None)
    assert best(lambda x, pbest, r1, r2, F: pbest + F * (r1 - r2)) != best(None)


def test_a_mutation_may_ask_for_the_generator_and_the_population_and_may_overshoot(recorder):
    def wild(x, pbest, r1, r2, F, rng, population):
        x += 1e6  # it gets copies
        return population[0] + 900 * rng.normal(size=x.size)

    first, second = recorder(), recorder()
    for f in (first, second):
        sjade.minimize(f, BOX, method=JADE(mutation=wild), budget=80, seed=0)
    assert np.array_equal(first.points, second.points) and np.abs(first.points).max() <= 5


def test_an_adaptation_of_the_users_draws_and_hears_of_its_successes():
    heard = []

    class Fixed:
        def draw(self, rng, count):
            return np.full(count, 0.7), np.full(count, 0.2)

        def update(self, F, CR, gains):
            heard.append((set(F), set(CR), gains.min() > 0, len(gains)))

    history = sjade.minimize(
        sphere, BOX, method=JADE(adaptation=Fixed()), budget=100, seed=0
    ).history
    assert heard == [({0.7}, {0.2}, True, count) for count in history["successes"][1:]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mutation": lambda x, F: x}, r"function of \(x, pbest, r1, r2, F\)"),
        ({"adaptation": object()}, "adaptation.draw"),
        ({"surrogate": "knn", "control": "best"}, "'preselection'"),
        ({"control": "preselection"}, "need a surrogate"),
        ({"surrogate": "knn", "infill": "ei"}, "return_std"),
        ({"final_population": 21}, "final_population"),
    ],
)
def test_a_wrong_piece_is_refused_when_the_settings_are_made(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        JADE(**settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mutation": lambda x, pbest, r1, r2, F: None}, "mutation must return a point of 3"),
        ({"mutation": lambda x, pbest, r1, r2, F: x * np.nan}, "finite"),
        ({"surrogate": "rf", "infill": lambda mean, std, best: 1.0}, "a score for each of 20"),
        ({"surrogate": "knn", "control": lambda c, model, evaluate: evaluate(c.x)}, "row numbers"),
        ({"surrogate": "knn", "control": lambda c, model, evaluate: None}, "has not called"),
    ],
)
def test_a_wrong_answer_is_named_on_the_first_call_and_costs_no_evaluation(settings, message):
    with pytest.raises(ValueError, match=message) as raised:
        sjade.minimize(sphere, BOX, method=JADE(**settings), budget=100, seed=0)
    assert raised.value.partial_result.nfev == 20


@pytest.mark.parametrize("host", [JADE, CMAES, sjade.Screen])
def test_a_surrogate_that_stops_fitting_does_not_end_the_run(host):
    class Brittle(KNN):
        def fit(self, X, y):
            if hasattr(self, "_size"):
                raise np.linalg.LinAlgError("singular")
            return super().fit(X, y)

    with pytest.warns(UserWarning, match="goes on without it"):
        result = sjade.minimize(sphere, BOX, method=host(surrogate=Brittle()), budget=200, seed=0)
    assert result.nfev == 200 and result.fun < 1 and "singular" in result.message


def test_a_surrogate_may_itself_call_minimize():
    class Tuned(KNN):
        def fit(self, X, y):
            sjade.minimize(sphere, BOX, budget=8, seed=0)
            return super().fit(X, y)

    assert sjade.minimize(sphere, BOX, method=sjade.Screen(surrogate=Tuned()), budget=40).nfev == 40


def test_an_abandoned_run_leaves_no_thread_waiting():
    before = set(threading.enumerate())
    optimizer = sjade.Optimizer(BOX, method=JADE(surrogate="knn", control=best_half), seed=0)
    optimizer.tell(optimizer.ask(), range(20))
    (thread,) = set(threading.enumerate()) - before
    del optimizer
    thread.join(30)
    assert not thread.is_alive()


@pytest.mark.parametrize("z", [-30, -5, -0.3, 0, 2])
def test_expected_improvement_is_its_integral(z):
    def weighted(gain):  # relative to the density at the best value, which would underflow
        return gain * np.exp(
            stats.norm.logpdf(2 * z - gain, scale=2) - stats.norm.logpdf(2 * z, scale=2)
        )

    expected = np.log(integrate.quad(weighted, 0, 40)[0]) + stats.norm.logpdf(2 * z, scale=2)
    assert -expected_improvement(np.zeros(1), np.full(1, 2.0), 2 * z) == pytest.approx([expected])


def test_the_population_shrinks_in_step_with_the_budget():
    history = sjade.minimize(sjade.cec2013(15), method="l-shade", budget=20_000, seed=0).history
    planned = np.floor(180 - 176 * history["nfev"] / 20_000 + 0.5)
    assert history["evaluated"][2:-1].tolist() == planned[1:-2].tolist()


@pytest.mark.parametrize("number", [2, 11, 12, 15])
def test_l_shade_ends_where_minionpys_does(number):
    minionpy, problem = pytest.importorskip("minionpy"), sjade.cec2013(number)
    options = {"population_size": 180, "x_tol": 0.0}
    bounds = [(-100, 100)] * 10
    theirs = [
        minionpy.LSHADE(
            lambda X: problem(X).tolist(), bounds, maxevals=20_000, seed=seed, options=options
        )
        .optimize()
        .fun
        for seed in range(1, 10)
    ]
    ours = sjade.study(["l-shade"], [problem], runs=9, budget=20_000).final["error"]
    ratio = np.median(ours + 1e-3) / np.median(np.subtract(theirs, problem.optimum) + 1e-3)
    assert (
        0.5 < ratio < 2
        or stats.mannwhitneyu(ours, np.subtract(theirs, problem.optimum)).pvalue > 0.01
    )


@pytest.mark.parametrize("method", ["jade-svr", "cma-es", "lq-cma-es", "bayes", "jade-rf"])
def test_numpys_global_generator_is_left_alone(method):
    before = np.random.get_state()  # noqa: NPY002
    sjade.study([method], [sjade.cec2013(12, 2)], runs=1, budget=50, workers=1)
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


@pytest.mark.parametrize("method", ["jade", "jade-knn", "l-shade", "cma-es"])
def test_no_grid_point_is_paid_for_twice(method, recorder):
    for size, budget, calls in ((9, 300, 300), (3, 300, 27)):
        f = recorder()
        sjade.minimize(f, [sjade.Integer(1, size)] * 3, method=method, budget=budget, seed=0)
        assert len(np.unique(f.points, axis=0)) == len(f.points) == calls


def test_screen_lets_a_model_judge_pairs():
    class Pairs(KNN):
        def predict(self, X):
            raise AssertionError

        def predict_pairs(self, parents, offspring):
            return parents.sum(axis=1), offspring.sum(axis=1)

    assert sjade.minimize(sum, BOX, method=sjade.Screen(surrogate=Pairs()), budget=60).nfev == 60
