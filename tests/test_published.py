"""Other people's results, suites and optimisers."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import sjade
from sjade import analysis

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
study = partial(sjade.study, workers=1, progress=False)
HEADER = "method,problem,dim,run,nfev,error"


@pytest.fixture
def load(tmp_path):
    def from_rows(*rows, name="a.csv", header=HEADER, **options):
        (tmp_path / name).write_text("\n".join([header, *rows]))
        return sjade.load_results(tmp_path / name, **options)

    return from_rows


def test_a_file_joins_a_suite_only_when_told_to(load):
    ours = study(["jade"], [sjade.cec2013(7, 2)], runs=2, budget=100)
    with pytest.warns(UserWarning, match="suite="):
        apart = ours + load("DE,7,2,0,100,1")
    with pytest.raises(ValueError, match="suite="):
        sjade.wilcoxon_table(apart)
    for theirs in (
        load("DE,7,2,0,100,1", suite="cec2013"),
        load("DE,f07,2,0,100,1,CEC 2013", header=f"{HEADER},Suite"),
    ):
        assert (ours + theirs).problems == ["F7"]
    assert (ours + load("DE,7,2,0,100,1", suite="cec2017")).problems == [
        "F7 (cec2013)",
        "F7 (cec2017)",
    ]


def test_two_files_methods_of_one_name_are_kept_apart(load):
    both = load("DE,F1,2,0,100,0.35") + load("DE,F1,2,0,100,100.35", name="b.csv")
    assert both.final.set_index("method")["error"].to_dict() == {
        "DE (a.csv)": 0.35,
        "DE (b.csv)": 100.35,
    }
    assert (load("DE,F1,2,0,100,1") + load("DE,F1,5,0,100,1", name="b.csv")).methods == ["DE"]


def test_nothing_is_assumed_between_a_files_rows(load):
    ours = study(["jade"], [sjade.cec2013(15, 2)], runs=2, budget=10_000)
    both = ours + load("DE,15,2,0,1000,90", "DE,15,2,0,10000,1", suite="cec2013")
    assert both.at(9_000)["budget"].tolist() == [1_000] * 3
    assert "1,000 evaluations" in sjade.wilcoxon_table(both, budget=9_000).caption


def test_a_budget_column_wins_and_keeps_runs_apart(load):
    rows = [f"DE,F1,2,{run},{budget},1,{budget}" for run in range(8) for budget in (100, 200)]
    results = load(*rows, header=f"{HEADER},budget", budget=1_000)
    assert results.final["budget"].value_counts().to_dict() == {100: 8, 200: 8}


def test_a_rising_curve_is_refused(load):
    with pytest.raises(ValueError, match="look maximised"):
        load("DE,F1,2,0,1,0.1", "DE,F1,2,0,2,0.5", "DE,F1,2,0,3,0.9")


@pytest.mark.parametrize(
    "problem",
    [sjade.Problem(lambda x: 1e-9 * (1 + x @ x), [(-1, 1)] * 2, name="tiny"), sjade.cec2013(1, 2)],
)
def test_final_survives_a_round_trip_with_tiny_values_or_early_ends(tmp_path, problem):
    results = study(["jade", "shade"], [problem], runs=9, budget=9_000 if problem.suite else 150)
    results.final.to_csv(tmp_path / "final.csv")
    again = sjade.load_results(tmp_path / "final.csv")
    assert again.final["error"].equals(results.final["error"])
    before, after = (sjade.wilcoxon_table(each) for each in (results, again))
    assert before.equals(after) and before.caption == after.caption


def test_failures_stay_in_the_caption_through_select_and_rename():
    def moody(f, bounds, budget, seed):
        f(bounds[:, 0] if seed % 2 else 1 / 0)

    with pytest.warns(UserWarning, match="runs failed"):
        results = study(["jade", "shade", moody], [sjade.cec2013(1, 2)], runs=6, budget=20)
    kept = results.rename({"moody": "m"}).select(["jade", "m"], "F1")
    assert (
        set(kept.failed["method"]) == {"m"} and "failed runs" in sjade.wilcoxon_table(kept).caption
    )
    assert results.select(["jade", "shade"]).failed.empty


@pytest.fixture
def entry(tmp_path):
    """Files as an entrant's Windows program writes them, and the errors that they hold."""
    errors = np.sort(np.random.default_rng(0).lognormal(size=(3, 11, 5)), axis=1)[:, ::-1]
    (tmp_path / "entry").mkdir()
    for name, matrix in zip(
        ["MY_DE2_1_10.txt", "MY_DE2__11_10.txt", "MY_DE2_F12_D10.TXT"], errors, strict=True
    ):
        np.savetxt(tmp_path / "entry" / name, matrix, "%e", newline=" \r\n")
    return tmp_path / "entry", errors


def test_a_cec_entrants_folder_or_zip_loads_as_it_is(entry):
    folder, errors = entry
    for source in (folder, shutil.make_archive(folder, "zip", folder.parent, folder.name)):
        results = sjade.load_results(source, suite="cec2013")
        assert (results.methods, results.problems) == (["MY_DE2"], ["F1", "F11", "F12"])
        for budget, row in ((1_000, 0), (9_000, 0), (20_000, 2), (None, 10)):
            np.testing.assert_allclose(results.at(budget)["error"], errors[:, row].ravel(), 1e-6)
    ours = study(["jade"], [sjade.cec2013(12)], runs=5, budget=10_000)
    assert "7 digits" in analysis.journal_table((ours + results).select(problems="F12")).caption


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text + text, "22 rows"),
        (lambda text: text[:-20], "4 or 5 numbers"),
        (lambda text: text.replace("e", "x", 1), "could not convert"),
        (lambda text: "\n".join(text.splitlines()[::-1]), "rise"),
        (lambda text: "", "no numbers"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(entry, damage, cause):
    file = entry[0] / "MY_DE2_1_10.txt"
    file.write_text(damage(file.read_text()))
    with pytest.raises(ValueError, match=f"MY_DE2_1_10.txt.*{cause}"):
        sjade.load_results(entry[0], suite="cec2013")


@pytest.mark.parametrize("title", ["sep=;\r\n", "Results of 1.2.2024\n\n# 5 runs, D = 10\n,,\n"])
def test_titles_above_an_entrants_matrix_are_passed_over(entry, title):
    path = entry[0] / "MY_DE2_1_10.txt"
    path.write_bytes(title.encode() + path.read_bytes())
    errors = sjade.load_results(path, suite="cec2013").final["error"]
    np.testing.assert_allclose(errors, entry[1][0, -1], 1e-6)


def test_an_entrants_suite_is_never_guessed(entry):
    with pytest.raises(ValueError, match="Give suite="):
        sjade.load_results(entry[0])


def test_iohprofilers_logs_load_and_pool_their_instances(tmp_path):
    ioh, _ = pytest.importorskip("ioh"), pytest.importorskip("iohinspector")
    logger, expected = (
        ioh.logger.Analyzer(root=str(tmp_path), folder_name="log", algorithm_name="RS"),
        [],
    )
    for instance in (1, 2, 3):
        problem = ioh.get_problem(8, instance, 2)
        problem.attach_logger(logger)
        values = problem(np.random.default_rng(instance).uniform(-5, 5, (100, 2)).tolist())
        expected.append(np.minimum.accumulate(values)[[29, 99]] - problem.optimum.y)
        problem.reset()
    logger.close()
    theirs = sjade.load_results(tmp_path / "log", suite="bbob")
    np.testing.assert_allclose(
        np.transpose([theirs.at(n)["error"] for n in (30, 100)]), expected, atol=1e-9
    )
    ours = study(
        ["jade"], [sjade.bbob(8, 2, instance) for instance in (1, 2, 3)], runs=1, budget=100
    )
    compared = analysis.compare(ours + theirs, test="signed-rank")
    assert compared[["problem", "runs", "baseline_runs"]].to_numpy().tolist() == [["BBOB8", 3, 3]]
    (data,) = (tmp_path / "log").glob("*/*.dat")
    data.write_text("\n".join(data.read_text().splitlines()[:3]))
    with pytest.raises(ValueError, match=data.name):
        sjade.load_results(tmp_path / "log", suite="bbob")


def test_cocos_logs_load(tmp_path):
    pytest.importorskip("iohinspector")
    (tmp_path / "f3.info").write_text(
        "suite = 'bbob', funcId = 3, DIM = 2, Precision = 1.000e-08, algId = 'ES', "
        "coco_version = '2.6', logger = 'bbob', data_format = 'bbob-new2'\n% a comment\n"
        "f3.dat, 4:50|2.5e+00, 7:40|1.0e-09"
    )
    header = "% f evaluations | g evaluations | best noise-free fitness - Fopt (1.0e+00) + sum g_i+ | measured fitness | best measured fitness or single-digit g-values | x1 | x2...\n"  # noqa: E501
    runs = [[(1, 90.0), (20, 2.5), (50, 2.5)], [(1, 70.0), (40, 1e-9)]]
    lines = [
        "".join(f"{n} 0 {e:+e} {e + 1:+e} {e + 1:+e} +1.0e+00 +2.0e+00\n" for n, e in run)
        for run in runs
    ]
    (tmp_path / "f3.dat").write_text(header + header.join(lines))
    results = sjade.load_results(tmp_path)
    assert results.final[["problem", "instance", "error", "nfev"]].to_numpy().tolist() == [
        ["BBOB3", 4, 2.5, 50],
        ["BBOB3", 7, 0, 40],
    ]
    assert results.at(19)["error"].tolist() == [90, 70]


def test_cec2017_and_cec2022_equal_the_organisers_code():
    pytest.importorskip("minionpy")
    with np.load(Path(__file__).with_name("data") / "cec2017_2022.npz") as reference:
        for name in (name for name in reference.files if "_x_" not in name):
            suite, number, dim = name.split("_")
            problem = getattr(sjade, suite)(int(number[1:]), int(dim))
            values = problem(reference[f"{suite}_x_{dim}"])
            np.testing.assert_allclose(values, reference[name], rtol=1e-8, err_msg=name)
            assert problem.optimum < values.min()
    assert sjade.minimize(
        sjade.cec2022(1), method="l-shade", budget=100_000, seed=0
    ).fun == pytest.approx(300)


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "minionpy", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install ".\[cec\]"'):
        sjade.cec2017(30, 100)


@pytest.mark.parametrize("name", ["random", "cma-es", "lq-cma-es", "cobyqa", "bayes"])
def test_a_baseline_spends_its_budget_repeats_itself_and_beats_chance(name):
    def f(x):
        return np.nan if x[1] > 900 else (x[0] - 0.3) ** 2 + (x[1] / 1000 - 0.2) ** 2

    problem = sjade.Problem(f, [(0, 1), (0, 1000)])
    budget = 40 if name == "bayes" else 400
    first, second = (study([name], [problem], runs=2, budget=budget) for _ in "ab")
    assert first.final.equals(second.final) and first.final["nfev"].tolist() == [budget] * 2
    assert first.final["error"].max() < (1e-2 if name == "random" else 1e-5)
    assert {"cma", "scipy", "scikit-learn"} <= json.loads(first.runs["versions"][0]).keys()
