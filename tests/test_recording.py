import re
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import kendalltau
from sklearn.metrics import root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor

import sjade
from sjade.course.decisions import forecast, verdicts
from sjade.course.figures.rounds import plot_rounds
from sjade.course.figures.steps import plot_step
from sjade.course.narration import tell_round, tell_stage
from sjade.course.recording import record
from sjade.surrogates import Perfect, Random


@pytest.fixture(scope="module")
def assisted():
    return record(sjade.cec2013(1), "jade-knn", budget=1_000, seed=0)


@pytest.fixture(scope="module")
def plain():
    return record(sjade.cec2013(11, dim=2), budget=400, seed=0)


@pytest.mark.parametrize(
    "method", ["jade", "jade-knn", "l-shade", sjade.JADE(surrogate="knn", control="preselection")]
)
def test_a_recording_is_the_run_that_minimize_makes(method):
    problem = sjade.cec2013(12, dim=5)
    recording = record(problem, method, budget=700, seed=4)
    result = sjade.minimize(problem, method=method, budget=700, seed=4)
    assert (len(recording.y), recording.y.min()) == (result.nfev, result.fun)
    for field in result.records.dtype.names:
        np.testing.assert_array_equal(recording.history[field], result.records[field][1:])
    for step in recording:
        pbest, r1, r2 = step.partners(3)
        x = step.parents.x[3]
        np.testing.assert_allclose(
            step.draws.mutant[3], x + step.draws.F[3] * (pbest - x + r1 - r2), atol=1e-10
        )


def test_those_marked_as_replaced_are_the_next_parents(assisted):
    for step, following in pairwise(assisted):
        survivors = np.where(step.replaced[:, np.newaxis], step.offspring.x, step.parents.x)
        np.testing.assert_array_equal(survivors, following.parents.x)
        assert step.replaced.sum() == step.after["successes"]
        assert following.before["nfev"] == step.after["nfev"]


def test_a_forecast_is_the_runs_own_first_ranking(assisted):
    np.testing.assert_allclose(forecast(assisted, 40, "knn").predicted, assisted[40].rounds[0].q)


def test_a_forecasts_scores_match_the_libraries(plain):
    result = forecast(plain, 6, "knn", archive=2)
    reference = KNeighborsRegressor(4, weights="distance").fit(plain.X[80:120], plain.y[80:120])
    predicted, true = reference.predict(plain.X[120:140]), plain.y[120:140]
    assert result.rank_agreement == pytest.approx(kendalltau(predicted, true).statistic)
    assert result.error == pytest.approx(root_mean_squared_error(true, predicted))


def test_only_an_imperfect_model_makes_mistakes(assisted, plain):
    perfect = record(sjade.cec2013(1), sjade.JADE(surrogate=Perfect()), budget=200)
    table = verdicts({"plain": plain, "perfect": perfect, "knn": assisted})
    mistakes = table[["better, but lost unseen", "worse, but accepted"]]
    assert (mistakes.loc[["plain", "perfect"]] == 0).all(axis=None)
    assert (mistakes.loc["knn"] > 0).all()


def test_the_rounds_are_drawn_and_told_as_they_happened(assisted):
    number, step = next((n, s) for n, s in enumerate(assisted, 1) if s.lost_unseen.any())
    traces = {trace.name: trace for trace in plot_rounds(assisted, number).data}
    first = traces["evaluated now"]
    drawn = {int(i): y for i, x, y in zip(first.text, first.x, first.y, strict=True) if x == 0}
    assert sorted(drawn, key=drawn.get) == step.rounds[0].evaluated.tolist()
    lost = [str(i) for i in np.flatnonzero(step.lost_unseen)]
    assert list(traces["better, but lost unseen"].text) == lost
    assert f"lost unseen: offspring {', '.join(lost)}." in tell_round(
        assisted, number, len(step.rounds)
    )
    assert "the loop stops" in tell_round(assisted, number, len(step.rounds) - 1)
    assert "which is not a round" in tell_round(assisted, 1, 1)


def test_the_account_of_a_generation_agrees_with_the_rule_for_n_init():
    run = record(sjade.cec2013(1), sjade.JADE(surrogate=Random()), budget=300)
    told = [tell_round(run, 7, number) for number in range(len(run[7].rounds) + 1)]
    assert "The last round was 2, and n_init stays at 16" in told[-1]
    assert not any(line.startswith("Round 3") for line in told)
    fates = verdicts({"random": run}).loc["random"]
    assert fates["better, evaluated, but rejected"] > 10


def test_the_two_errors_of_a_selection_never_read_alike():
    run = record(sjade.cec2013(2, dim=2), budget=1200)
    for number, step in enumerate(run, 1):
        for i in np.flatnonzero(step.offspring.q != step.parents.q):
            told = re.findall(
                r"(?:error is|parent's) (\S+?),? ", tell_stage(run, number, i, "selection")
            )
            assert told[0] != told[1]


def test_cma_es_can_be_recorded_under_a_control():
    problem, method = sjade.cec2013(1, dim=5), sjade.CMAES(surrogate="knn")
    run = record(problem, method, budget=300)
    assert run.y.min() == sjade.minimize(problem, method=method, budget=300, seed=0).fun
    assert all(step.replaced.sum() == 4 for step in run) and plot_rounds(run, 9).data
    assert verdicts({"cma": run}).loc["cma", "evaluated"] < 100


def test_the_two_arrows_lead_from_the_parent_to_the_mutant(plain):
    traces = {trace.name: trace for trace in plot_step(plain, 2, 5, "mutation").data}
    pull, spread = (np.column_stack([t.x, t.y]) for n, t in traces.items() if "F·" in str(n))
    step = plain[2]
    x = step.parents.x[5]
    towards_pbest = x + step.draws.F[5] * (step.parents.x[step.draws.pbest[5]] - x)
    np.testing.assert_allclose(pull, [x, towards_pbest])
    np.testing.assert_allclose(spread, [towards_pbest, step.draws.mutant[5]])
    for i, won in enumerate(step.replaced):
        assert ("takes its place" in tell_stage(plain, 2, i, "selection")) == won


def test_an_offspring_lies_on_a_corner_even_when_its_mutant_left_the_box(plain):
    step = plain[1]
    for i in np.flatnonzero(np.abs(step.draws.mutant).max(axis=1) > 100):
        traces = plot_step(plain, 1, i, "crossover").data
        rectangle = next(trace for trace in traces if trace.name == "")
        assert tuple(step.offspring.x[i]) in zip(rectangle.x, rectangle.y, strict=True)
    assert np.abs(step.draws.mutant).max() > 100


def test_bad_requests_name_their_cause(assisted, plain):
    with pytest.raises(ValueError, match="generation must be a whole number from 1"):
        plain[0]
    with pytest.raises(ValueError, match="dim=2"):
        plot_step(assisted, 1)
    with pytest.raises(ValueError, match="No model ranked"):
        tell_round(plain, 1, 0)
    with pytest.raises(TypeError, match="cec2013"):
        record(sum, budget=100)
    with pytest.raises(ValueError, match="budget"):
        record(sjade.cec2013(1), budget=20)
