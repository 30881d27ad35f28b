import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import Bounds

import sjade

BOX = [(-5, 5)] * 3
METHODS = [
    *(name for name in sjade.PRESETS if "shade" not in name),
    sjade.JADE(adaptation="shade", final_population=4, external_archive=True, repair="midway"),
    sjade.JADE(surrogate="rf", refit="incremental"),
    sjade.JADE(surrogate="xgboost", refit="incremental"),
    sjade.JADE(surrogate="knn", control="generations"),
    sjade.CMAES(surrogate="rf", control="preselection", infill="ei"),
]
every_method = pytest.mark.parametrize("method", METHODS)
pytestmark = pytest.mark.filterwarnings("error")


def sphere(x):
    return float(np.sum((x - 1) ** 2))


@every_method
@pytest.mark.parametrize("budget", [1, 5, 20, 21, 105])
def test_calls_equal_nfev_and_the_budget(method, budget, recorder):
    f = recorder()
    result = sjade.minimize(f, BOX, method=method, budget=budget, seed=0)
    assert len(f.points) == result.nfev == result.history["nfev"].iloc[-1] == budget
    assert result.fun == min(map(sphere, f.points)) == sphere(result.x)
    assert (
        result.best_at(np.arange(1, budget + 1)).tolist()
        == np.minimum.accumulate(list(map(sphere, f.points))).tolist()
    )


@every_method
@pytest.mark.parametrize("outside", [np.nan, np.inf])
def test_nan_or_inf_on_half_the_box(method, outside, recorder):
    f = recorder(lambda x: outside if x[0] < 0 else sphere(x))
    result = sjade.minimize(f, BOX, method=method, budget=300, seed=0)
    assert result.x[0] >= 0 and result.fun == sphere(result.x) < 1
    assert len(result.failures) == sum(x[0] < 0 for x in f.points) * np.isnan(outside)


@every_method
@pytest.mark.parametrize("value", [np.nan, np.inf, 7.0])
def test_an_objective_with_one_value_everywhere(method, value):
    result = sjade.minimize(lambda x: value, BOX, method=method, budget=70, seed=0)
    assert result.nfev == 70 and result.success == np.isfinite(value)
    np.testing.assert_equal(result.fun, value)


def test_minus_infinity_ends_the_run():
    result = sjade.minimize(lambda x: -np.inf if x[0] > 0 else 1, BOX, budget=500, seed=0)
    assert result.fun == -np.inf and result.nfev < 50 and "−inf" in result.message


@pytest.mark.parametrize(
    "wrap", [lambda v: np.array([v]), lambda v: np.array([[v]]), lambda v: [v], Decimal]
)
def test_a_wrapped_number_gives_the_same_run(wrap):
    plain = sjade.minimize(sphere, BOX, budget=60, seed=0)
    assert sjade.minimize(lambda x: wrap(sphere(x)), BOX, budget=60, seed=0).fun == plain.fun


@pytest.mark.parametrize("returned", [[1.0, 2.0], (1.0, 2.0), (1.0,), "3.5", None, 1j, {"loss": 1}])
@pytest.mark.parametrize("retries", [None, 2])
def test_anything_but_a_number_is_an_error_after_one_call(returned, retries, recorder):
    f = recorder(lambda x: returned)
    with pytest.raises(TypeError) as raised:
        sjade.minimize(f, BOX, budget=60, seed=0, retries=retries)
    assert repr(returned) in str(raised.value) and len(f.points) == 1


@pytest.mark.parametrize("options", [{}, {"time_limit": 1000}])
@pytest.mark.parametrize("sound", [2, 27])
def test_the_users_error_is_shown_and_carries_the_best_so_far(recorder, options, sound):
    f = recorder(lambda x: sphere(x) if len(f.points) <= sound else 1 / 0)
    with pytest.raises(ZeroDivisionError, match="With retries=0") as raised:
        sjade.minimize(f, BOX, budget=100, seed=0, **options)
    partial = raised.value.partial_result
    assert (partial.nfev, partial.fun) == (sound, min(map(sphere, f.points[:sound])))


def test_a_vectorised_function_that_fails_later_gets_advice_that_works():
    def fails_near_the_end(X):
        values = (X**2).sum(axis=1)
        return values if values.min() > 0.01 else 1 / 0

    options = {"method": "jade", "budget": 2000, "seed": 0, "vectorized": True}
    with pytest.raises(ZeroDivisionError, match="With retries=0"):
        sjade.minimize(fails_near_the_end, BOX, **options)
    assert sjade.minimize(fails_near_the_end, BOX, retries=0, **options).nfev == 2000


def test_ctrl_c_keeps_the_best_so_far(recorder):
    def interrupted(x):
        if len(f.points) == 28:
            raise KeyboardInterrupt
        return -len(f.points)

    f = recorder(interrupted)
    result = sjade.minimize(f, BOX, budget=100, seed=0)
    assert (result.nfev, result.fun, result.success) == (27, -27, False)
    assert "Interrupted" in result.message


def test_an_objective_may_change_its_argument():
    def vandal(x):
        value, x[:] = sphere(x), 0
        return value

    assert (
        sjade.minimize(vandal, BOX, budget=80, seed=0).fun
        == sjade.minimize(sphere, BOX, budget=80, seed=0).fun
    )


@every_method
def test_equal_bounds_are_passed_exactly(method, recorder):
    f = recorder()
    sjade.minimize(f, [(-5, 5), (0.1, 0.1), (-5, 5)], method=method, budget=60, seed=0)
    assert {x[1] for x in f.points} == {0.1}


def test_with_all_bounds_equal_one_evaluation_is_enough():
    result = sjade.minimize(sphere, [(2, 2), (3, 3)], budget=60)
    assert (result.nfev, result.fun, result.message) == (1, 5, "Nothing is left to search.")


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ([(0, np.inf)], "x0 must be finite"),
        ([(0, 1), (2, 1)], "x1 must have low ≤ high"),
        ([(0, None)], "x0 must be finite"),
        ([], "bounds must hold a pair"),
        ((-5, 5), "x0 must be a pair"),
        (None, "bounds are needed"),
        ([(0, 1)] * 10**6, "1 to 2,000 variables"),
        ({"rate": sjade.Log(0, 1)}, "rate must be positive"),
        ({"depth": sjade.Integer(0.5, 3)}, "depth must be whole"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_bounds_are_refused_before_any_evaluation(bounds, message, recorder):
    f = recorder()
    with pytest.raises(ValueError, match=message):
        sjade.minimize(f, bounds)
    assert not f.points


@pytest.mark.parametrize(
    "bad",
    [
        {"budget": 0},
        {"budget": 2.5},
        {"budget": 10**12},
        {"seed": -1},
        {"method": "cma"},
        {"timeout": 0},
        {"retries": -1},
        {"workers": 0},
    ],
)
def test_bad_arguments_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        sjade.minimize(sphere, BOX, **bad)


ends = st.floats(-1e300, 1e300)


@given(
    st.lists(st.tuples(ends, ends).map(sorted), min_size=1, max_size=4),
    st.integers(1, 90),
    st.integers(0, 2**64),
    st.sampled_from(["jade", "jade-knn", None]),
)
def test_any_run_stays_within_its_bounds_and_budget(recorder, bounds, budget, seed, method):
    f = recorder(lambda x: x[0])
    result = sjade.minimize(f, bounds, method=method, budget=budget, seed=seed)
    low, high = np.transpose(bounds)
    assert len(f.points) == result.nfev <= budget
    assert np.all((low <= f.points) & (f.points <= high))


@every_method
def test_a_seed_fixes_a_run_and_a_drawn_one_is_recorded(method):
    drawn = sjade.minimize(sphere, BOX, method=method, budget=70)
    again = sjade.minimize(sphere, BOX, method=method, budget=70, seed=drawn.seed)
    assert drawn.history.equals(again.history)


@every_method
def test_runs_with_no_seed_try_different_points(recorder, method):
    first, second = recorder(), recorder()
    seeds = {sjade.minimize(f, BOX, method=method, budget=30).seed for f in (first, second)}
    assert len(seeds) == 2
    assert not np.array_equal(first.points, second.points)  # their answers may well be equal


def test_vectorized_scipy_bounds_and_ask_tell_all_give_the_same_run():
    def cone(X):
        return np.abs(X - 1).sum(axis=-1)

    plain = sjade.minimize(cone, BOX, budget=130, seed=0)
    vectorized = sjade.minimize(
        cone, Bounds([-5] * 3, [5] * 3), budget=130, seed=0, vectorized=True
    )
    optimizer = sjade.Optimizer(BOX, budget=130, seed=0)
    while not optimizer.done:
        last = optimizer.ask()[-1]  # one at a time, and backwards
        optimizer.tell(last, cone(last))
    assert plain.history.equals(vectorized.history)
    assert plain.history.equals(optimizer.result().history)


def test_a_wrong_tell_changes_nothing():
    optimizer = sjade.Optimizer(BOX, method="jade", budget=20, seed=0)
    points = optimizer.ask()
    with pytest.raises(TypeError, match="each of 20 points"):
        optimizer.tell(points, [1.0] * 19)
    with pytest.raises(ValueError, match="row 2 has x0"):
        optimizer.tell([points[0], points[0] + 99], [1.0, 2.0])
    np.testing.assert_array_equal(optimizer.ask(), points)
    optimizer.tell(points, range(20))
    with pytest.raises(RuntimeError, match="done"):
        optimizer.ask()


def test_a_known_optimum_ends_the_run():
    problem = sjade.cec2013(1)
    result = sjade.minimize(problem, method="jade", budget=100_000, seed=0)
    assert result.nfev < 10_000 and result.fun <= problem.optimum + 1e-8 and result.success


def test_unequal_ranges_work_as_well_as_equal_ones():
    scales = np.array([2.0**-30, 1, 2.0**40])
    unequal = sjade.minimize(
        lambda x: sphere(x / scales), np.outer(scales, [-5, 5]), budget=150, seed=0
    )
    assert unequal.fun == sjade.minimize(sphere, BOX, budget=150, seed=0).fun


def test_named_integer_and_log_variables():
    calls = []

    def loss(p):
        calls.append(p)
        return (np.log10(p["rate"]) + 4) ** 2 + (p["depth"] - 3) ** 2 + p["x y"] ** 2

    bounds = {"rate": sjade.Log(1e-6, 1), "depth": sjade.Integer(1, 8), "x y": (-1, 1)}
    best = sjade.minimize(loss, bounds, budget=400, seed=0).params
    assert all(type(p["depth"]) is int and 1 <= p["depth"] <= 8 for p in calls)
    assert best["depth"] == 3 and best["rate"] == pytest.approx(1e-4, rel=0.3)


def test_the_result_reports_on_its_model_and_plots():
    result = sjade.minimize(sphere, BOX, method="jade-knn", budget=600, seed=0)
    assert "pairs of new points in the right order" in result.model_report
    assert result.plot().data[0].y[-1] == result.fun
    assert "No model" in sjade.minimize(sphere, BOX, method="jade", budget=60).model_report


def test_a_second_process_imports_little_and_compiles_nothing():
    script = """
import sys, numba.core.event, sjade
assert not {"pandas", "sklearn", "xgboost", "plotly", "scipy.stats"} & set(sys.modules)
with numba.core.event.install_recorder("numba:compile") as compiling:
    sjade.minimize(sjade.cec2013(1), method="jade-knn", budget=100, seed=0)
    sjade.minimize(sum, [(0, 1)], method="jade-knn", budget=100, seed=0)
print(len(compiling.buffer))
"""
    for _ in range(2):
        printed = subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        )
    assert printed.stdout.strip() == "0"


def test_editing_a_compiled_helper_renews_its_cached_callers(tmp_path):
    header = "from sjade._support.jit import compiled\n"
    (tmp_path / "caller.py").write_text(
        f"{header}from helper import g\n@compiled\ndef f(): return g()\nprint(f())"
    )
    for value in ("1", "22"):
        (tmp_path / "helper.py").write_text(f"{header}@compiled\ndef g(): return {value}")
        assert (
            subprocess.check_output([sys.executable, tmp_path / "caller.py"], text=True).strip()
            == value
        )


whole_ends = st.tuples(st.integers(1, 12), st.integers(1, 10**9)).map(sorted)
variables = st.one_of(
    st.builds(lambda ends, log: sjade.Integer(*ends, log=log), whole_ends, st.booleans()),
    st.lists(st.floats(1e-200, 1e200), min_size=2, max_size=2).map(lambda e: sjade.Log(*sorted(e))),
)


@given(
    st.lists(variables, min_size=1, max_size=3),
    st.integers(0, 2**64),
    st.sampled_from(["jade", "jade-knn", None]),
)
def test_integer_and_log_variables_keep_their_bounds_and_a_seed_its_run(
    recorder, bounds, seed, method
):
    first, second = (recorder(lambda x: np.sin(np.log(x)).sum()) for _ in range(2))
    for f in (first, second):
        result = sjade.minimize(f, bounds, method=method, budget=50, seed=seed)
    assert np.array_equal(first.points, second.points) and len(first.points) == result.nfev <= 50
    for variable, values in zip(bounds, np.transpose(first.points), strict=True):
        assert variable.low <= values.min() and values.max() <= variable.high
        assert not variable.integer or np.all(values % 1 == 0)
