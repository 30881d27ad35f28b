"""Designs, and the views of settings, on results whose truth is known."""

import numpy as np
import pytest
from scipy.stats import qmc

import sjade
from sjade import analysis, plots
from sjade.studies.results import with_column


def made_up(methods, error, seed=0, runs=9):
    """Real runs, with errors that follow a formula of the settings, and noise."""
    problems = [sjade.cec2013(number, 2) for number in (1, 2, 11)]
    real = sjade.study(methods, problems, runs=runs, budget=1, seed=seed, progress=False)
    rows = real.runs.join(real.settings, on="method")
    errors = 100 + error(rows) + np.random.default_rng(seed).normal(0, 0.1, len(rows))
    return sjade.Results(
        with_column(real.table, "best", (errors + rows["optimum"]).to_numpy()[:, None].tolist())
    )


GRID = sjade.sweep("jade", p=[0.1, 0.2, 0.3], c=[0.1, 0.2, 0.3], mu_F=[0.4, 0.5])


def test_a_design_fills_its_ranges_and_sobol_does_so_more_evenly():
    ranges = {
        "archive": sjade.Integer(2, 50, log=True),
        "p": (0.0, 1.0),
        "c": (0.0, 1.0),
        "keep": ["best", "newest"],
    }
    sobol, random = (
        sjade.design("jade-knn", 64, kind=kind, **ranges) for kind in ("sobol", "random")
    )
    assert sobol == sjade.design("jade-knn", 64, **ranges)
    assert (
        sum(each.keep == "best" for each in sobol) == 32
        and 7 <= np.median([s.archive for s in sobol]) <= 11
    )
    even, uneven = (qmc.discrepancy([[s.p, s.c] for s in each]) for each in (sobol, random))
    assert even < uneven / 3
    assert {type(each.population) for each in sjade.design("jade", 4, population=(5, 90))} == {int}


def test_the_response_curve_follows_the_setting_that_matters_and_is_flat_for_another():
    results = made_up(GRID, lambda rows: 50 * rows["p"])
    assert results.settings.loc["jade p=0.3 c=0.2", ["p", "c", "population"]].tolist() == [
        0.3,
        0.2,
        20,
    ]
    np.testing.assert_allclose(
        analysis.response(results, "p")["score"], [1 / 6, 1 / 2, 5 / 6], atol=0.01
    )
    flat = analysis.response(results, "c")
    assert ((flat["score"] - 0.5).abs() < 1.5 * flat["margin"]).all() and flat[
        "margin"
    ].max() < 0.05
    assert plots.plot_response(results, "p").data[0].error_y.array.size == 3


def test_each_view_can_be_of_one_function_or_one_kind():
    results = made_up(GRID, lambda rows: 50 * rows["p"] * np.where(rows["function"] > 5, -1, 1))
    for over, rises in (("unimodal", True), ("F2", True), ("multimodal", False)):
        assert analysis.response(results, "p", over=over)["score"].is_monotonic_increasing == rises
    assert plots.plot_heat_map(results, "p", "mu_F", over="F11").data[0].z.shape == (2, 3)
    with pytest.raises(ValueError, match="'archive' does not vary"):
        plots.plot_response(results, "archive")


@pytest.mark.parametrize(
    "methods", [GRID, sjade.design("jade", 64, p=(0.1, 0.3), c=(0.1, 0.3), mu_F=(0.4, 0.5))]
)
def test_importance_tells_a_main_effect_from_an_interaction(methods):
    main = analysis.importance(made_up(methods, lambda rows: 50 * rows["c"], runs=3))
    assert main["share"]["c"] > 0.9 > 0.1 > main["share"].drop("c").max()
    crossed = made_up(methods, lambda rows: 900 * (rows["p"] - 0.2) * (rows["mu_F"] - 0.45), runs=3)
    shares = analysis.importance(crossed)["share"]
    assert shares["p × mu_F"] > 0.6 and shares.drop("p × mu_F").max() < 0.15
    assert plots.plot_importance(crossed).data[0].y[-1] == "p × mu_F"


def test_a_leader_is_called_best_only_if_it_wins_on_fresh_seeds():
    methods = sjade.sweep("jade", p=[0.1, 0.2, 0.3, 0.4])
    for slope, words in ((5, "jade p=0.1 is the best"), (0, "not shown to be better")):
        first = made_up(methods, lambda rows, slope=slope: slope * rows["p"])
        finalists = [method for method in methods if method.label in analysis.finalists(first)]
        fresh = made_up(finalists, lambda rows, slope=slope: slope * rows["p"], seed=1)
        assert words in analysis.confirmation_table(first, fresh).caption
    with pytest.raises(ValueError, match="share seeds"):
        analysis.confirmation_table(first, first)
