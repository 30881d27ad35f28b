"""Constraints, choices, noise, and the other things that a real job needs."""

import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint
from scipy.optimize import minimize as scipy_minimize

import sjade
from sjade import Categorical, Outcome

BOX = [(-5, 5)] * 3
pytestmark = pytest.mark.filterwarnings("error")


def sphere(x):
    return float(np.sum((x - 1) ** 2))


def in_a_ball(x):
    return Outcome(x.sum(), {"radius": x @ x - 4, "loose": x[0] - 100}, {"norm": x @ x})


def rows_of(journal):
    return pd.read_csv(journal, header=1, engine="pyarrow")


def test_costly_constraints_lead_to_the_optimum_on_their_boundary():
    result = sjade.minimize(in_a_ball, BOX, budget=80, seed=0)
    assert result.fun == pytest.approx(-2 * np.sqrt(3), rel=1e-4) and result.success
    assert result.constraints["radius"] <= 0 and result.extras == {"norm": result.x @ result.x}
    assert result.evaluations["value"].min() < result.fun  # a lower value was infeasible
    active = result.active_constraints()["active"]
    assert active.to_dict() == {"constraint radius": True, "constraint loose": False}


@pytest.mark.parametrize("method", [None, "jade", "jade-knn"])
def test_with_no_feasible_point_the_result_says_so(method):
    result = sjade.minimize(lambda x: Outcome(x[0], [1 + x @ x]), BOX, method=method, budget=50)
    assert not result.success and np.isnan(result.fun) and result.params == {}
    assert "No feasible point was found" in result.message


@pytest.mark.parametrize("method", ["jade", "jade-knn", "cma-es"])
def test_a_method_without_models_of_constraints_still_answers_with_a_feasible_point(method):
    result = sjade.minimize(in_a_ball, [(-2, 2)] * 3, method=method, budget=200, seed=0)
    rows = result.evaluations
    assert result.fun == rows["value"][rows["constraint_radius"] <= 0].min()


@pytest.mark.parametrize(
    "constraints",
    [
        LinearConstraint([[1, 1, 1]], -np.inf, 0),
        NonlinearConstraint(lambda x: x @ x, 9, 16),
        {"type": "ineq", "fun": lambda x, limit: limit - x[0] * x[1], "args": (-1,)},
        [LinearConstraint([1, 1, 1], 1, 1), Bounds([-5, -5, -5], [0, 5, 5])],
        {"type": "eq", "fun": lambda x: x[0] ** 2 - x[1] - 2},
    ],
)
def test_cheap_constraints_are_never_violated_and_the_answer_is_scipys(recorder, constraints):
    f = recorder(sphere)
    result = sjade.minimize(f, BOX, budget=90, seed=0, constraints=constraints)
    for x in f.points:
        at_most, exactly = result.cheap.excess(x)
        assert (at_most <= 0).all() and np.abs(exactly).max(initial=0) < 1e-8
    listed = constraints if isinstance(constraints, list) else [constraints]
    theirs = [
        c if type(c) is not Bounds else LinearConstraint(np.eye(3), c.lb, c.ub) for c in listed
    ]
    reference = scipy_minimize(sphere, result.x, method="SLSQP", constraints=theirs)
    assert result.fun == pytest.approx(reference.fun, abs=1e-4)
    assert pickle.loads(pickle.dumps(result)).active_constraints()["active"].any()


def test_a_cheap_constraint_gets_names_and_holds_with_integers_and_beyond_the_first_attempt():
    bounds, seen = {"n": sjade.Integer(1, 9), "w": (0, 10)}, []
    limit = {"type": "ineq", "fun": lambda p: 12 - p["n"] * p["w"]}
    f = lambda p: seen.append(p["n"] * p["w"]) or -p["w"] - p["n"] ** 2  # noqa: E731
    result = sjade.minimize(f, bounds, budget=1_050, seed=0, constraints=limit)
    assert max(seen) <= 12 and result.params == {"n": 9, "w": pytest.approx(12 / 9)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"constraints": {"type": "ineq", "fun": lambda x: -1 - x @ x}}, "meets the constraints"),
        ({"constraints": {"type": "ineq", "fun": lambda x: x[0] > 0}}, "must return numbers"),
        ({"constraints": lambda x: x[0]}, "SciPy's LinearConstraint"),
        ({"constraints": LinearConstraint([1, 1], 0, 1)}, "a column for each"),
        ({"constraints": LinearConstraint([1, 0, 0], 0, 1), "x0": [3, 0, 0]}, "x0 violates"),
        ({"x0": [9, 0, 0]}, "x0 = 9, which the bounds"),
        ({"x0": [0, 0]}, "rows of 3"),
        ({"noisy": True, "target": 1}, "lucky"),
        ({"callback": 3}, "function of"),
        ({"method": "jade", "noisy": True}, "cannot do what noisy"),
        ({"method": "jade-knn", "asynchronous": True}, "cannot do what asynchronous"),
        ({"method": "cma-es", "constraints": Bounds(0, 1)}, "cannot do what constraints"),
        ({"method": "jade", "bounds": [Categorical([1, 2])]}, "cannot do what Categorical"),
        ({"bounds": {"kind": ["adam", "sgd"]}}, "sjade.Categorical"),
    ],
)
def test_what_cannot_be_done_is_refused_before_the_first_evaluation(recorder, options, message):
    f = recorder()
    with pytest.raises((TypeError, ValueError), match=message):
        sjade.minimize(f, **{"bounds": BOX} | options)
    assert not f.points


def test_a_constraint_that_is_met_by_an_infinite_margin_does_not_blind_the_model():
    assert sjade.minimize(lambda x: Outcome(sphere(x), [-np.inf]), BOX, budget=60).fun < 1e-4


def test_an_outcome_refuses_truth_values_and_constraints_that_come_and_go():
    with pytest.raises(TypeError, match="stress - limit"):
        Outcome(1.0, [3.0, 2 < 3])
    with pytest.raises(TypeError, match="the same constraints") as caught:
        sjade.minimize(lambda x: Outcome(1, [0]) if x[0] > 0 else 1.0, BOX, seed=0)
    assert caught.value.partial_result.nfev > 1
    with pytest.raises(TypeError, match="A warm start needs them too"):
        sjade.minimize(in_a_ball, BOX, warm_start=([[-5, -5, -5]], [-15]))


def test_a_region_that_fails_is_avoided_and_its_edge_is_found():
    def f(x):
        return sphere(x) if x.sum() < 0 else np.nan

    assert sjade.minimize(f, BOX, budget=150, seed=0).fun < 3.02
    island = sjade.minimize(lambda x: sphere(x) if sphere(x) < 16 else np.nan, BOX, seed=0)
    assert island.fun < 1e-8 and island.evaluations["value"].isna().mean() < 0.3  # of 0.73


@pytest.mark.parametrize(
    "f", [lambda x: x[0] - 5 if x[0] > 4 else np.nan, lambda x: min(0.0, sphere(x - 3.5) - 5)]
)
def test_the_rim_of_the_box_is_searched_as_well_as_random_search_does(f):
    ours = np.mean([sjade.minimize(f, BOX, budget=60, seed=seed).fun < 0 for seed in range(20)])
    samples = np.random.default_rng(0).uniform(-5, 5, (200, 60, 3))
    assert ours >= np.mean([any(f(x) < 0 for x in X) for X in samples]) - 0.15


KINDS = {"steel": (1, 3), None: (-2, 0), np.sin: (3, 2), (8, 8): (0, 1)}
MIXED = {"size": (-5, 5), "kind": Categorical(list(KINDS)), "count": sjade.Integer(0, 9)}


def assembly(p):
    best_size, cost = KINDS[p["kind"]]
    return (p["size"] - best_size) ** 2 + cost + (p["count"] - 3) ** 2


@pytest.mark.parametrize("seed", range(3))
def test_each_choice_gets_its_own_best_sizes(seed):
    result = sjade.minimize(assembly, MIXED, budget=150, seed=seed)
    assert result.params == {"size": pytest.approx(-2, abs=0.01), "kind": None, "count": 3}
    assert list(result.x) == list(result.params.values())


def test_choices_have_no_order():
    space = sjade.Optimizer([Categorical(list("abcde"))]).space
    Z = space.encode(np.arange(5.0)[:, np.newaxis])
    distances = np.linalg.norm(Z[:, np.newaxis] - Z, axis=2)
    assert np.unique(distances).size == 2


def test_unnamed_choices_reach_the_function_as_themselves_and_each_is_tried_once():
    seen = []
    bounds = [Categorical(["a", "b", True]), sjade.Integer(0, 1)]
    result = sjade.minimize(lambda x: seen.append(tuple(x)) or len(seen), bounds, budget=50)
    assert len(seen) == len(set(seen)) == 6 and (True, 1) in seen
    assert tuple(result.x) == seen[0] and result.message == "Nothing is left to search."


def test_a_journal_with_choices_constraints_and_extras_resumes_as_if_never_stopped(tmp_path):
    def f(p):
        extras = {"note": '=a, "b"', "size": 2} | ({"late": 1.5} if p["count"] == 3 else {})
        return Outcome(assembly(p), [p["size"] - 4], extras)

    options = {"budget": 60, "seed": 0, "version": 1}
    straight = sjade.minimize(f, MIXED, journal=tmp_path / "a.csv", **options)
    stop = {"callback": lambda result: result.nfev == 23}
    sjade.minimize(f, MIXED, journal=tmp_path / "b.csv", **options, **stop)
    resumed = sjade.minimize(f, MIXED, journal=tmp_path / "b.csv", **options)
    assert rows_of(tmp_path / "a.csv").equals(rows := rows_of(tmp_path / "b.csv"))
    assert resumed.history.equals(straight.history) and resumed.params == straight.params
    assert {"constraint_1", "note", "extra_size", "late"} < set(rows) == set(straight.evaluations)
    assert (
        rows["note"][0] == '\'=a, "b"' and sjade.load_journal(tmp_path / "b.csv").fun == resumed.fun
    )


def test_under_noise_the_answer_is_no_lucky_sample_and_its_error_is_honest():
    scores = []
    for seed in range(8):
        noise = np.random.default_rng(seed)
        f = lambda x: sphere(x) + noise.normal()  # noqa: B023, E731
        result = sjade.minimize(f, BOX, budget=200, seed=seed, noisy=True)
        assert result.fun > result.evaluations["value"].min() + 1 and sphere(result.x) < 0.5
        scores.append((result.fun - sphere(result.x)) / result.stderr)
    assert abs(np.mean(scores)) < 1.2 and 0.4 < np.std(scores) < 2


def test_an_unfinished_noisy_run_is_judged_by_its_model():
    noise = np.random.default_rng(0)
    optimizer = sjade.Optimizer(BOX, budget=1_000, seed=0, noisy=True, maximize=True)
    X = noise.uniform(-2, 4, (150, 3))
    optimizer.tell(X, [noise.normal() - sphere(x) for x in X])
    result = optimizer.result()
    assert sphere(result.x) < 1.5 and abs(result.fun + sphere(result.x)) < 4 * result.stderr < 2


@pytest.mark.parametrize("method", [None, "jade-knn"])
def test_maximising_mirrors_minimising(tmp_path, method):
    options = {"method": method, "budget": 70, "seed": 0}
    low = sjade.minimize(sphere, BOX, **options)
    options["journal"] = tmp_path / "run.csv"
    high = sjade.minimize(lambda x: -sphere(x), BOX, maximize=True, **options)
    assert (high.fun, high.best_at(30), high.history["best"].max()) == (
        -low.fun,
        -low.best_at(30),
        -low.fun,
    )
    assert rows_of(options["journal"])["value"].max() == high.fun
    with pytest.raises(ValueError, match="begun with maximize=True"):
        sjade.minimize(lambda x: -sphere(x), BOX, **options)


@pytest.mark.parametrize("method", [None, "jade"])
def test_x0_comes_first_and_the_target_ends_the_run_at_once(recorder, method):
    f, x0 = recorder(sphere), [[1.5, 1.1, 1 / 3], [0, 0, 0]]
    result = sjade.minimize(f, BOX, method=method, budget=2_000, seed=0, x0=x0, target=0.1)
    np.testing.assert_array_equal(f.points[:2], x0)
    values = result.evaluations["value"]
    assert values.iloc[-1] <= 0.1 < values.iloc[:-1].min() and len(values) == len(f.points)
    assert result.success and result.message.startswith("Reached the target")


@pytest.mark.parametrize("method", [None, "jade"])
def test_a_callback_sees_every_evaluation_and_can_stop(method):
    seen = []

    def callback(result):
        seen.append(result.nfev)
        if result.nfev == 25:
            raise StopIteration

    result = sjade.minimize(sphere, BOX, method=method, callback=callback)
    assert seen == list(range(1, 26)) and result.nfev == 25 and "callback" in result.message


def test_a_compiled_run_has_its_evaluations_too():
    problem = sjade.cec2013(1, dim=2)
    result = sjade.minimize(problem, method="jade-knn", budget=130, seed=0)
    rows = result.evaluations
    assert rows["nfev"].tolist() == list(range(1, 131)) and rows["value"].min() == result.fun
    np.testing.assert_array_equal(problem(rows[["x0", "x1"]].to_numpy()), rows["value"])


def test_asynchronous_workers_go_on_while_one_evaluation_hangs(tmp_path):
    calls, lock, all_others_ended = [], threading.Lock(), threading.Event()

    def f(x):
        with lock:
            calls.append(tuple(x))
            number = len(calls)
        if number == 80:
            all_others_ended.set()
        assert number != 2 or all_others_ended.wait(60)
        time.sleep(0.002)
        return 1 / 0 if number % 11 == 0 else sphere(x)

    options = {"workers": 4, "asynchronous": True, "retries": 1, "journal": tmp_path / "run.csv"}
    with ThreadPoolExecutor(16) as pool:
        result = sjade.minimize(f, BOX, budget=80, seed=0, executor=pool, version=1, **options)
        assert len(calls) == result.nfev == len(result.evaluations) == 80 and result.fun < 1e-2
        assert len(result.failures) == 7 and len(set(calls)) >= 73
        more = sjade.minimize(f, BOX, budget=90, executor=pool, version=1, **options)
    assert len(calls) == more.nfev == len(rows_of(tmp_path / "run.csv")) == 90


def test_optunas_table_is_a_warm_start_with_its_choices_and_constraints(tmp_path):
    import optuna

    def objective(trial):
        size, kind = (
            trial.suggest_float("duration", -5, 5),
            trial.suggest_categorical("kind", ["a", None, True]),
        )
        trial.set_user_attr("note", "x")
        trial.set_constraint("1", 1 - size) if hasattr(trial, "set_constraint") else None
        if trial.number == 3:
            raise optuna.TrialPruned
        return size**2 + (kind is not None)

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 30)
    study.trials_dataframe().to_csv(tmp_path / "trials.csv")
    bounds = {"duration": (-5, 5), "kind": Categorical(["a", None, True])}
    for source in (tmp_path / "trials.csv", study.trials_dataframe()):
        with pytest.warns(UserWarning, match="1 rows .* pruned"):
            result = sjade.Optimizer(bounds, warm_start=source).result()
        assert (result.fun, result.params) == (study.best_value, study.best_params)


def test_scikit_learns_table_is_a_warm_start_whose_direction_is_never_guessed(tmp_path):
    from sklearn.datasets import load_iris
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVC

    grid = {"C": [0.01, 0.1, 10], "kernel": ["rbf", "sigmoid"]}
    search = GridSearchCV(SVC(), grid, cv=3).fit(*load_iris(return_X_y=True))
    pd.DataFrame(search.cv_results_).to_csv(tmp_path / "cv.csv")
    bounds = {"C": sjade.Log(0.01, 100), "kernel": Categorical(["sigmoid", "rbf"])}
    for source in (tmp_path / "cv.csv", search.cv_results_):
        result = sjade.Optimizer(bounds, warm_start=source, maximize=True).result()
        assert (result.fun, result.params) == (search.best_score_, search.best_params_)
        with pytest.raises(ValueError, match="pass maximize=True"):
            sjade.Optimizer(bounds, warm_start=source)


def test_the_views_recover_a_known_function():
    def f(p):
        return Outcome(9 * p["a"] ** 2 + 3 * p["b"] ** 2 + (p["kind"] == "bad"), [0.2 - p["a"]])

    bounds = {"idle": (0, 1), "b": (-1, 1), "a": (-1, 1), "kind": Categorical(["bad", "<good>"])}
    result = sjade.minimize(f, bounds, budget=120, seed=0)
    variances = pd.Series({"a": 81 * 4 / 45, "b": 9 * 4 / 45, "kind": 1 / 4, "idle": 0})
    shares = result.importance()["importance"]
    np.testing.assert_allclose(shares[variances.index], variances / variances.sum(), atol=0.08)
    line = result.explanation.slices(["a"])
    np.testing.assert_allclose(line["mean"], 9 * line["at"] ** 2, atol=0.3)
    assert line["at"][line["feasible"]].min() == pytest.approx(0.2, abs=0.01)
    assert len(result.plot_slices().layout.annotations) == 4 and result.plot_importance().data
    assert result.plot_contour().layout.xaxis.title.text == "a"
    assert "&lt;good&gt;" in result.plot_contour("kind", "b").data[0].x
