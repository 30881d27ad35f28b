import io
import re
from contextlib import redirect_stdout
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import sjade
from sjade import analysis, plots
from sjade.analysis.curves import savings
from sjade.analysis.significance import holm, rank_sum, signed_rank
from sjade.plots.axes import error_axis
from sjade.plots.ranks import alike_groups
from sjade.plots.style import METHOD_COLOURS, wrapped

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def results_of(tmp_path):
    """From {method: errors by problem and run}, by way of a CSV file."""

    def load(errors, **more):
        rows = [
            (method, f"F{problem + 1}", 10, run, error, 1000)
            for method, by_problem in errors.items()
            for problem, runs in enumerate(by_problem)
            for run, error in enumerate(runs)
        ]
        columns = ["method", "problem", "dim", "run", "error", "nfev"]
        pd.DataFrame(rows, columns=columns).assign(**more).to_csv(
            tmp_path / "results.csv", index=False
        )
        return sjade.load_results(tmp_path / "results.csv")

    return load


@pytest.fixture(scope="module")
def small_study():
    problems = [sjade.cec2013(number, 2) for number in (1, 12, 15)]
    methods = ["jade", sjade.sweep("jade-knn", archive=[2, 20])]
    return sjade.study(methods, problems, runs=7, budget=2000, workers=1, progress=False)


@given(st.integers(2, 60), st.integers(0, 99))
def test_p_values_equal_scipys_row_by_row(runs, seed):
    ours, theirs = np.random.default_rng(seed).normal(size=(2, 4, runs))
    if runs > 13 or runs < 9:  # SciPy takes seconds in between
        ours[2:], theirs[2:] = ours[2:].round(), theirs[2:].round()
    for test, reference in ((rank_sum, stats.mannwhitneyu), (signed_rank, stats.wilcoxon)):
        expected = [reference(a, b).pvalue for a, b in zip(ours, theirs, strict=True)]
        floor = 2 / comb(2 * runs, runs) if test is rank_sum else 0  # no ordering shows more
        np.testing.assert_allclose(test(ours, theirs).p, np.maximum(expected, floor))
    wins = np.sign(theirs[:, :, None] - ours[:, None, :]).mean(axis=(1, 2))
    np.testing.assert_allclose(rank_sum(ours, theirs).effect, wins, atol=1e-12)


def test_holm_worked_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("test", ["rank-sum", "signed-rank"])
@pytest.mark.parametrize("correction", [None, "holm"])
def test_signs_ties_and_infinite_errors(results_of, test, correction):
    low, high, solved, lost = np.arange(25.0), np.arange(25.0) * 2 + 99, [0] * 25, [np.inf] * 25
    results = results_of(
        {"jade": [high, low, solved, lost, lost], "new": [low, high, solved, lost, low]}
    )
    table = sjade.wilcoxon_table(results, test=test, correction=correction)
    assert table["new"].tolist() == ["+", "-", "*", "*", "+", "2/2/1"]
    assert analysis.compare(results, test=test, correction=correction).notna().all(axis=None)
    assert test in table.caption and "25 runs" in table.caption and "Too few" not in table.caption


@pytest.mark.parametrize(
    ("runs", "options"), [(3, {}), (5, {"test": "signed-rank"}), (4, {"correction": "holm"})]
)
def test_the_table_says_when_runs_are_too_few(results_of, runs, options):
    results = results_of({"jade": [[1] * runs] * 2, "new": [[0] * runs] * 2})
    table = sjade.wilcoxon_table(results, **options)
    assert table["new"].iloc[-1] == "0/2/0" and "Too few runs" in table.caption


def test_the_best_archive_size_has_the_most_wins_minus_losses(results_of):
    better, same, worse = np.arange(9), np.arange(9) + 20, np.arange(9) + 40
    results = results_of(
        {"jade": [same] * 3, "small": [better, better, worse], "jade-knn": [better, better, same]},
        model="jade-knn",
        archive=lambda rows: rows["method"].map({"small": 5, "jade-knn": 20}),
    )
    assert analysis.archive_table(results).loc["jade-knn"].tolist() == ["2/0/1", "2/1/0", "20µ"]
    pairs = analysis.pairwise_table(results)
    assert (pairs.loc["jade-knn", "jade"], pairs.loc["jade", "jade-knn"]) == ("2/1/0", "0/1/2")
    assert analysis.cec_table(results).loc["F1", "jade"].tolist() == pytest.approx(
        [20, 28, 24, 24, 7.5**0.5]
    )


def test_friedman_and_the_critical_difference(results_of):
    errors = np.random.default_rng(0).random((4, 14, 1)) + np.array([0, 0.1, 0.8, 2])[:, None, None]
    test = analysis.friedman(results_of(dict(zip("abcd", errors, strict=True))))
    assert test.p == pytest.approx(stats.friedmanchisquare(*errors[:, :, 0]).pvalue)
    assert test.critical_difference == pytest.approx(1.25, abs=0.005)  # Demšar's worked example
    ranks = pd.Series([1.0, 2.0, 3.0, 4.5])
    assert alike_groups(test._replace(mean_ranks=ranks)) == [(0, 1), (1, 2)]
    assert analysis.friedman(results_of({name: [[0], [0]] for name in "abc"})).p == 1


def test_a_smaller_budget_gives_the_table_of_a_shorter_study(small_study):
    problems = [sjade.cec2013(number, 2) for number in (1, 12, 15)]
    shorter = sjade.study(["jade"], problems, runs=7, budget=300, workers=1, progress=False)
    assert small_study.select("jade").at(310)["error"].equals(shorter.final["error"])
    joined = small_study.select("jade-knn") + shorter
    assert analysis.compare(joined).equals(
        analysis.compare(small_study.select(["jade", "jade-knn"]), budget=300)
    )
    with pytest.raises(ValueError, match="beyond 2,000"):
        sjade.wilcoxon_table(small_study, budget=5000)


CURVES = """method,problem,dim,run,nfev,error
ours,F1,2,0,1,500
ours,F1,2,0,20,5
ours,F1,2,0,100,0.5
peer,F1,2,0,1,500
peer,F1,2,0,60,5
peer,F1,2,0,100,5
"""


def test_curves_from_a_file_give_the_ecdf_and_the_saving(tmp_path):
    (tmp_path / "curves.csv").write_text(CURVES)
    results = sjade.load_results(tmp_path / "curves.csv")
    shares = analysis.ecdf(results, targets=[1, 5, 100, 1000]).set_index(["method", "nfev"])[
        "share"
    ]
    assert [shares["ours", n] for n in (19, 20, 100)] == [0.25, 0.75, 1]
    assert analysis.savings(results, "ours", "peer").tolist() == [3]
    assert analysis.saving_table(results, "ours").loc["peer", "saving"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "method,problem,dim,run,error\nDE,F7,10,1,0.5\nDE,F7,10,2,1e-9\n",
        "\ufeffCEC results\r\n\r\nMethod;Problem;Dim;Run;Error;Notes\r\n"
        "DE;7;10;1;0,5;ok\r\n;;;;;\r\nDE;7;10;2;1E-09;\r\n",
        "RUN\tERROR\tMETHOD\tPROBLEM\tDIM\n1\t0.5\tDE\tf07\t10\n2\t0\tDE\tf07\t10",
    ],
)
def test_results_files_as_people_save_them(tmp_path, text):
    (tmp_path / "de.csv").write_text(text, newline="", encoding="utf-8")
    final = sjade.load_results(tmp_path / "de.csv", budget=500).final.iloc[:, :6]
    assert final.to_numpy().tolist() == [["DE", "F7", 10, 1, 0.5, 500], ["DE", "F7", 10, 2, 0, 500]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method,problem,dim,error\na,F1,2,0.5", "de.csv has no column 'run'"),
        ("method,problem,dim,run,error\na,F1,2,0,\na,F1,2,1,1", "'error' is empty in data row 1"),
        ("method,problem,dim,run,error\na,F1,2,0,1\na,F1,2,0,2", "row 2 repeats"),
        ("method,problem,dim,run,error\na,F1,2,0,crashed", "'crashed'"),
    ],
)
def test_a_faulty_results_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "de.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        sjade.load_results(tmp_path / "de.csv")


def test_the_final_table_survives_a_round_trip_through_csv(small_study, tmp_path):
    small_study.final.to_csv(tmp_path / "final.csv")
    assert sjade.wilcoxon_table(sjade.load_results(tmp_path / "final.csv")).equals(
        sjade.wilcoxon_table(small_study)
    )


def test_users_names_stay_text_in_every_export(small_study):
    name = "=<b>a_b</b> | 50% & $x$"
    results = small_study.rename({"jade-knn": name})
    table = sjade.wilcoxon_table(results)
    assert "<b>" not in table._repr_html_() and "&lt;b&gt;" in table._repr_html_()
    assert r"a\_b\textless{}/b\textgreater{}\\\textbar{}\\50\%\\\&\\\$x\$" in table.to_latex()
    assert r"\<b\>a\_b\</b\> \| 50% \& \$x\$" in table.to_markdown()
    exported = pd.read_csv(io.StringIO(table.to_csv()), index_col=0)
    assert exported["'" + name].tolist() == table[name].tolist()
    for plot in (
        plots.plot_convergence,
        plots.plot_boxes,
        plots.plot_ecdf,
        plots.plot_critical_difference,
    ):
        assert "<b>" not in str(plot(results).to_dict())


def test_zero_is_drawn_at_a_labelled_floor_and_stays_zero(small_study):
    figure = plots.plot_convergence(small_study.select(["jade", "jade-knn"]), "F1")
    plain, assisted = (trace for trace in figure.data if trace.name)
    assert plain.y[-1] == 1e-8 and small_study.final["error"][0] == 0
    assert dict(zip(figure.layout.yaxis.tickvals, figure.layout.yaxis.ticktext, strict=True))[
        1e-8
    ].startswith("0 ")
    assert np.array_equal(plain.x, assisted.x) and assisted.line.color == METHOD_COLOURS["jade-knn"]


def test_a_mean_never_dips_below_the_floor_and_unequal_runs_are_named(small_study):
    uneven = small_study.select("jade") + small_study.select("jade-knn", runs=3)
    figure = plots.plot_convergence(uneven, "F1", statistic="mean")
    assert [trace.name for trace in figure.data] == ["jade (7 runs)", "jade-knn (3 runs)"]
    assert all((np.diff(trace.y) <= 0).all() for trace in figure.data)
    assert "3 runs against 7 runs" in sjade.wilcoxon_table(uneven).caption


def test_boxes_show_the_quartiles_of_the_runs(small_study):
    box = plots.plot_boxes(small_study, "F12", budget=300).data[0]
    errors = small_study.at(300).query("method == 'jade' and problem == 'F12'")["error"]
    drawn = [box[name][0] for name in ("lowerfence", "q1", "median", "q3", "upperfence")]
    assert drawn == pytest.approx(np.quantile(errors, [0, 0.25, 0.5, 0.75, 1]))


def test_values_with_no_known_optimum_get_a_plain_axis_and_targets_of_their_own():
    problem = sjade.Problem(lambda x: x @ x - 9, [(0, 1)] * 2)
    results = sjade.study(["jade", "random"], [problem], runs=3, budget=400, workers=1)
    assert plots.plot_convergence(results).layout.yaxis.type is None
    reached = {trace.name: trace.y for trace in plots.plot_ecdf(results).data}
    assert reached["jade"][0] < 0.1 < reached["random"][-1] < reached["jade"][-1] <= 1


def test_table_one_marks_disagreements_and_the_draws_that_fewer_runs_may_explain():
    paper = sjade.load_results("models")
    table = analysis.table_one(paper)
    assert table.filter(like="paper").iloc[-1].tolist() == ["14/10/4", "9/11/8", "10/9/9", "0/3/25"]
    for model in ("kNN", "Forest", "XGBoost", "SVR"):
        ours, printed = table[model][:28], table[f"{model}, paper"][:28]
        assert (ours.str.len() > 1).equals(ours.str[0] != printed)
    assert "?" not in table["kNN"].to_string() and "kNN: 51 runs, 100,000" in table.caption
    fewer = analysis.table_one(paper.select(runs=7))["kNN"]
    assert "* ?" in fewer.tolist() and "* ≠" not in fewer.tolist()
    for other in ({"budget": 1000}, {"alpha": 0.01}, {"test": "signed-rank"}):
        assert "≠" not in analysis.table_one(paper, **other).to_string()


def test_round_off_and_a_files_digits_are_no_difference(tmp_path):
    ours = sjade.load_results("paper").select("jade")
    for spelling, words in (("%.6e", "7 digits"), ("%.5f", "5 decimals"), ("%.17g", "1e-8 tie")):
        saved = ours.final.assign(method="copy", error=ours.final["error"].map(spelling.__mod__))
        saved.to_csv(tmp_path / "copy.csv")
        both = ours + sjade.load_results(tmp_path / "copy.csv")
        for test in ("rank-sum", "signed-rank"):
            assert analysis.compare(both, test=test)["p"].min() > 0.99
        assert words in sjade.wilcoxon_table(both).caption
        assert (analysis.journal_table(both).loc["mean rank"].astype(float) - 1.5).abs().max() < 0.1


def test_a_negative_rounding_error_ties_with_zero(results_of):
    results = results_of({"jade": [[0.0] * 9, [5.0] * 9], "new": [[-1e-14] * 9, [5 - 3e-9] * 9]})
    assert analysis.compare(results)["p"].tolist() == [1, 1]


def test_tied_gains_get_scipys_exact_signed_rank_test():
    gains = np.array([[1.0] * 7 + [-1]])
    assert signed_rank(0 * gains, gains).p[0] == pytest.approx(0.0703125)


def test_the_journal_table_worked_by_hand(results_of):
    low, high = np.arange(1.0, 10), np.arange(101.0, 110)
    table = analysis.journal_table(results_of({"jade": [high, low, low], "new": [low, high, low]}))
    assert table["new"].tolist() == [
        "5.00e+00 (2.74e+00) +",
        "1.05e+02 (2.74e+00) −",
        "5.00e+00 (2.74e+00) ≈",
        "1/1/1",
        "1.50",
    ]
    assert sorted(table.bold) == [(0, 1), (1, 0), (2, 0), (2, 1)]
    assert r"\textbf{5.00e+00 (2.74e+00) +}" in table.to_latex() and "**5.00" in table.to_markdown()
    assert "F1" not in table.to_latex(index=False)


def test_a_table_prints_to_a_windows_console(small_study):
    with redirect_stdout(io.TextIOWrapper(raw := io.BytesIO(), "cp1252")) as stream:
        print(analysis.journal_table(small_study), flush=True)
        assert stream and b"alpha = 0.05" in raw.getvalue()


def test_archive_sizes_and_titles_come_from_data_and_not_from_names():
    def own(f, bounds, budget, seed):
        f(bounds[:, 0])

    knn = {
        "small": sjade.JADE(surrogate="knn", archive=2),
        "archive=7": sjade.JADE(surrogate="knn", archive=50),
    }
    problem = sjade.Problem(sum, [(0, 1)] * 2, name="F2")
    results = sjade.study(["jade", knn, own], [problem], runs=2, budget=60, workers=1)
    assert list(analysis.archive_table(results).loc[["jade-knn"]]) == ["2µ", "50µ", "best size"]
    assert results.settings["archive"].fillna(0).tolist() == [0, 2, 50, 0]
    layout = plots.plot_boxes(results).layout
    assert layout.annotations[0].text == "F2"
    assert [text for text in layout.xaxis.ticktext if text[0].isdigit()] == ["2", "50"]


def test_one_solved_run_does_not_flatten_the_boxes(results_of):
    figure = plots.plot_boxes(results_of({"a": [[0, *range(3, 12)]], "b": [range(5, 15)]}))
    assert 10 ** figure.layout.yaxis.range[0] > 1
    assert list(figure.data[-1].marker.symbol) == ["triangle-down"]


@given(st.floats(-8, 40), st.floats(0, 30))
def test_an_error_axis_has_distinct_ticks_in_one_notation(low, span):
    labels = error_axis(10.0 ** np.array([low, low + span]))["ticktext"]
    assert 1 <= len(set(labels)) == len(labels) <= 8
    assert len({"sup" in label for label in labels}) == 1


@pytest.mark.parametrize(("width", "inches"), [("column", 3.5), ("page", 7)])
def test_figures_for_print_have_their_width_and_read_in_greyscale(width, inches):
    results = sjade.load_results("paper").select(problems=["F12", "F15"], runs=3)
    for plot in (
        plots.plot_boxes,
        plots.plot_ecdf,
        plots.plot_critical_difference,
        plots.plot_convergence,
    ):
        figure = plot(results, width=width)
        assert figure.layout.width == 96 * inches
        layout = figure.layout.to_plotly_json() | {"template": None}
        sizes = re.findall(r"font': \{'size': ([\d.]+)", str(layout))
        assert all(8 <= 0.75 * float(size) <= 9 for size in [*sizes, figure.layout.font.size])
    looks = {(trace.line.dash, trace.marker.symbol) for trace in figure.data if trace.name}
    assert len(looks) == len(results.methods) >= 7


def test_without_an_optimum_a_saving_stops_counting_where_the_problem_is_solved():
    def curve(*values):
        def method(f, bounds, budget, seed):
            for value in values:
                f([value])

        return method

    methods = {"quick": curve(1e-5, 1e-5, 1e-5, 0), "exact": curve(1, 1, 0, 0)}
    run = {
        "problems": [sjade.Problem(lambda x: x[0], [(0, 1)])],
        "runs": 1,
        "budget": 4,
        "workers": 1,
    }
    alone = sjade.study(methods, **run)
    with_chance = sjade.study(methods | {"random": curve(1, 1, 1, 1)}, **run)
    assert savings(alone, "quick", "exact").item() == 3 / 4
    assert savings(with_chance, "quick", "exact").item() == 3


def test_a_title_is_not_broken_inside_an_equation():
    assert wrapped("F20 Expanded Schaffer F6, D = 10", 30) == "F20 Expanded Schaffer F6,<br>D = 10"
