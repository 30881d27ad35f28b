import io
import shlex
import time

import numpy as np
import pandas as pd
import pytest

import sjade
from sjade import course
from sjade.cli import main
from sjade.studies.race import Race
from sjade.widgets import (
    ArchivePanel,
    ConvergencePanel,
    LivePanel,
    ResultsPanel,
    StudyPanel,
    WilcoxonPanel,
)
from sjade.widgets.reduction import CostPanel, SitePanel
from sjade.widgets.sources import shipped_source


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipped_source.cache_clear()


def lines(figure):
    return {t.name: t for t in figure.data if t.name and t.yaxis in (None, "y")}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert condition()


def test_the_last_frame_is_exactly_what_the_shown_python_gives():
    panel = LivePanel(function=12, models=("jade-knn",), budget=100_000, runs=3)
    panel.archive.value, panel.seed.value = 5, 7
    panel.job.run.click()
    panel.job.wait()
    *program, last_line = panel.python().replace("seed=7", "seed=7, workers=1").splitlines()
    names = {}
    exec("\n".join(program), names)
    expected = lines(eval(last_line, names))
    assert list(expected) == list(lines(panel.shown)) == ["jade", "jade-knn archive=5"]
    for name, line in lines(panel.shown).items():
        assert np.array_equal(line.y, expected[name].y) and len(line.x) < 150
    assert panel.job.status.value == "Done."


def test_a_second_run_is_ignored_and_stop_keeps_the_partial_result():
    panel = LivePanel(models=("jade-knn", "jade-rf"), budget=50_000, runs=2)
    panel.job.run.click()
    wait_until(
        lambda: len(panel.race.standings) == 3 and panel.race.standings["jade-knn"].share_done == 1
    )
    race = panel.race
    panel.job.run.click()
    panel.job.stop.click()
    panel.job.wait()
    assert panel.race is race and "Stopped" in panel.job.status.value
    assert [line.x[-1] == 50_000 for line in lines(panel.shown).values()] == [True, True, False]


def test_an_error_shows_in_the_panel_and_the_controls_work_again():
    panel = LivePanel(dim=50, models=("jade-knn",), budget=200)
    panel.archive.value = 2
    panel.job.run.click()
    panel.job.wait()
    assert "k = 52" in panel.error.value and not panel.archive.disabled
    panel.archive.value = 5
    panel.job.run.click()
    panel.job.wait()
    assert not panel.error.value and panel.job.status.value == "Done."


def test_a_failing_model_does_not_end_the_others_race():
    class Broken:
        def fit(self, X, y):
            raise ArithmeticError

        predict = fit

    race = Race(
        ["jade", sjade.JADE(surrogate=Broken())], sjade.cec2013(2), runs=1, budget=500, seed=0
    )
    race.start()
    race.wait()
    assert list(race.errors) == ["jade-Broken"] and race.standings["jade"].share_done == 1


def test_the_stored_panels_follow_their_controls():
    table = WilcoxonPanel()
    table.budget.value, table.test.holm.value = 1000, True
    assert "51 runs, 1,000 evaluations" in table.text.value and "Holm" in table.text.value
    boxes = ArchivePanel()
    boxes.model.value = "all"
    assert boxes.budget.value == 5000 and "jade-svr" in boxes.text.value
    curves = ConvergencePanel()
    curves.functions[1].value, curves.functions[2].value = "F15", None
    assert [title.text[:3] for title in curves.shown.layout.annotations] == ["F5 ", "F15"]
    assert not table.error.value + boxes.error.value + curves.error.value


def test_every_view_of_a_study_works_and_runs_can_be_added():
    problems = [sjade.cec2013(number, 2) for number in (1, 2)]
    methods = sjade.sweep("jade", p=[0.1, 0.2, 0.3])
    panel = ResultsPanel.of_study(methods, problems, runs=2, budget=200, store="store")
    panel.more.count.value = 3
    panel.more.job.run.click()
    panel.more.job.wait()
    assert len(sjade.load_results("store").final) == 30
    for view in panel.kind.options:
        panel.kind.value = view
        assert not panel.error.value
        assert "5 runs" in (getattr(panel.shown, "caption", None) or panel.shown.layout.title.text)


def run_exported(panel, **names):
    """The value of the last line of the panel's Python."""
    panel.saving.what.value = "Python"
    *program, last_line = panel.saving.file()[1].decode().splitlines()
    exec("\n".join(program), names)
    return eval(last_line, names)


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (WilcoxonPanel, {"budget": 1000}),
        (ConvergencePanel, {"statistic": "median"}),
        (ArchivePanel, {"model": "jade-svr", "function": "F3"}),
        (lambda: ResultsPanel("peers"), {"kind": "Journal table", "baseline": "DYCORS"}),
        (lambda: ResultsPanel("knn-settings"), {"kind": "Heat map", "over": "multimodal"}),
        (lambda: ResultsPanel("knn-settings"), {"kind": "Importance", "over": "F15"}),
        (course.StepPanel, {"generation": 4, "stage": "crossover"}),
        (course.ModelsPanel, {"k": 2}),
        (course.RoundsPanel, {"model": "Random"}),
        (lambda: course.ExperimentPanel(["samples"]), {"function": 4}),
        (SitePanel, {"tolerance": 12}),
        (CostPanel, {"fits": 3}),
    ],
)
def test_every_panel_saves_its_numbers_and_the_python_that_makes_its_view(make, change):
    panel = make()
    for name, value in change.items():
        getattr(panel, name).value = value
    made = run_exported(panel)
    if isinstance(made, pd.DataFrame):
        assert made.equals(panel.table) and made.caption == panel.table.caption
    else:
        assert made.to_json() == panel.figure.to_json()
    panel.saving.what.value = "numbers as CSV"
    assert len(pd.read_csv(io.BytesIO(panel.saving.file()[1]))) > 3 and not panel.error.value
    assert panel.figure is None or panel.printed("column").layout.width == 336


def test_without_chrome_save_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-chrome"))
    panel = ConvergencePanel()
    panel.saving.button.click()
    assert "plotly_get_chrome" in panel.error.value


def test_added_runs_are_seen_everywhere_and_the_shipped_ones_stay_selectable():
    panel, other = ResultsPanel("paper"), WilcoxonPanel()
    assert (
        main(
            ["study", "paper", "--methods", "jade", "jade-knn", "--functions", "1", "--runs", "52"]
        )
        == 0
    )
    assert main(["study", "paper", "--methods", "jade", "--functions", "1", "--budget", "70"]) == 0
    assert (
        len(sjade.load_results("paper").runs)
        == len(sjade.load_results("paper", added=False).runs) + 2
    )
    other.refresh()
    assert "51 to 52 runs" in other.table.caption and "≠" in other.table.to_string()
    other.more.included.value = False
    assert "52" not in run_exported(other).caption and "52" not in other.table.caption
    assert panel.results.runs["run"].max() == 51


def test_a_method_that_fails_on_some_seeds_blocks_nothing_and_stays_in_the_caption():
    def moody(f, bounds, budget, seed):
        f(bounds[:, 0] if seed % 2 else 1 / 0)

    with pytest.warns(UserWarning, match="runs failed"):
        panel = ResultsPanel.of_study(
            ["jade", moody], sjade.cec2013(1, 2), runs=6, budget=50, store="s"
        )
        panel.more.job.start()
        panel.more.job.wait()
    assert (panel.results.runs["method"] == "jade").sum() == 7
    assert "failed runs are left out" in panel.table.caption


def test_a_typed_budget_snaps_to_a_checkpoint_and_a_failed_view_leaves_no_old_figure():
    results = sjade.study(["jade", "jade-knn"], [sjade.cec2013(1, 2)], runs=2, budget=1000)
    panel = ResultsPanel(results, show="Convergence")
    panel.budget_controls[1].value = "512"
    assert (panel.budget.value, panel.budget_controls[1].value) == (500, "500")
    panel.kind.value = "Critical difference"
    assert panel.figure is None and ">Friedman" in panel.error.value


def test_the_live_panel_races_any_host_under_any_control_beside_a_users_piece():
    def greedy(x, pbest, r1, r2, F):
        return pbest + F * (r1 - r2)

    panel = LivePanel(
        dim=2, models=("jade-knn",), budget=200, runs=1, also=[sjade.JADE(mutation=greedy)]
    )
    panel.host.value, panel.control.value = "cma-es", "preselection"
    panel.job.start()
    panel.job.wait()
    names = ["cma-es", "cma-es-knn control=preselection", "jade mutation=greedy"]
    assert list(lines(panel.shown)) == list(lines(run_exported(panel, greedy=greedy))) == names


def test_the_study_panel_shows_the_cost_runs_resumes_and_prints_the_same_study():
    panel = StudyPanel(
        ("jade", "jade-knn"), {"archive": "2, 5", "k": "1 3"}, "1, 12", runs=3, budget=200
    )
    panel.dims.value = "2"
    panel.estimate.join()
    assert "5 methods × 2 problems × 3 runs = 30 runs. The 30 still" in panel.cost.value
    panel.job.start()
    panel.job.wait()
    assert panel.figure.data[0].type == "heatmap" and "All are stored" in panel.cost.value
    assert run_exported(panel).to_json() == panel.figure.to_json()
    assert main(shlex.split(panel.request().command("elsewhere"))[1:]) == 0
    assert sjade.load_results("elsewhere").final.equals(panel.results.final)
    panel.runs.value = 4
    panel.estimate.join()
    assert "The 10 still" in panel.cost.value and panel.figure is not None
    panel.confirm.click()
    panel.job.wait()
    assert "Fresh seeds" in panel.verdict.value and not panel.error.value
    panel.values[0].value = "2:50"
    assert "needs a sobol or random design" in panel.error.value
    panel.design.value = "sobol"
    panel.estimate.join()
    assert not panel.error.value and "archive=(2, 50), k=[1, 3]" in panel.python()
