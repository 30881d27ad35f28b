import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sjade
from sjade._support.paths import NOTEBOOKS
from sjade.cli import lab, main
from sjade.cli.lab import prepare_folder
from sjade.course.exercises import JUDGES

STUDY = (
    "study --methods jade jade-knn --sweep archive=2,20 --functions 1-2 F15 --dim 2 --budget 1e2"
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_study_runs_resumes_and_estimates(capsys):
    assert main(f"{STUDY} --runs 2 --workers 1".split()) == 0
    assert sjade.load_results("my-results/study").methods == [
        "jade",
        "jade-knn archive=2",
        "jade-knn",
    ]
    assert main(f"{STUDY} --runs 3 --estimate".split()) == 0
    printed = capsys.readouterr().out
    assert "18 of 18 runs are finished" in printed and printed.splitlines()[-1].split()[:2] == [
        "all",
        "9",
    ]


def test_a_shipped_study_is_extended_not_redone():
    assert main(shlex.split("study paper --methods jade jade-knn --functions 1 --runs 52")) == 0
    assert sjade.load_results("my-results/paper").final["run"].tolist() == [51] * 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("study", "--methods, --runs, --budget"),
        ("study papr", "'paper'"),
        (f"{STUDY} --runs 1 --functions 5-1", "--functions"),
        (f"{STUDY} --runs 1 --sweep size=2", "size"),
        ("figures --results nowhere", "no file, no folder"),
    ],
)
def test_mistakes_get_a_message_not_a_traceback(command, message, capsys):
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_figures_are_written_in_every_format(tmp_path):
    main(f"{STUDY} --runs 2 --workers 1".split())
    assert main(["figures", "--results", "my-results/study"]) == 0
    starts = {"pdf": b"%PDF", "png": b"\x89PNG", "svg": b"<svg", "html": b"<"}
    for ending, start in starts.items():
        assert (tmp_path / "figures" / f"ecdf.{ending}").read_bytes().startswith(start)


def test_without_chrome_html_and_latex_are_still_written(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-chrome"))
    finished = subprocess.run(
        [sys.executable, "-m", "sjade", "figures"], capture_output=True, text=True
    )
    assert finished.returncode == 1 and "plotly_get_chrome" in finished.stderr
    written = {path.name for path in (tmp_path / "figures").iterdir()}
    assert {
        "table-1.tex",
        "figure-1.html",
        "figure-3.html",
        "reduction-travis-method-2.html",
        "peers-savings.md",
    } <= written
    page = (Path(sjade.__file__).parents[1] / "docs" / "figures.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`((?:table|figure|reduction|peers)-[\w-]+)`", page)) <= {
        Path(n).stem for n in written
    }
    if shutil.which("pdflatex"):
        compile_latex(sorted((tmp_path / "figures").glob("*.tex")), tmp_path)


def compile_latex(files, folder):
    inputs = "".join(rf"\input{{{file}}}\clearpage" for file in files)
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable,graphicx}"
    (folder / "all.tex").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert compiled.returncode == 0, compiled.stdout[-2000:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_latex_compiles_whatever_a_method_is_called(tmp_path):
    names = {r"a_b 50% & $x$ \input{none} ^~#[1]": "jade", "µ+λ": "shade"}
    results = sjade.study(names, [sjade.cec2013(1, 2)], runs=2, budget=50)
    sjade.analysis.journal_table(results, "µ+λ").save(tmp_path / "names.tex")
    compile_latex([tmp_path / "names.tex"], tmp_path)


def test_a_figure_that_cannot_be_drawn_is_named_and_fails_the_command(monkeypatch, capsys):
    monkeypatch.setattr("sjade.cli.figures.images_of", lambda wanted: ["no memory"] * len(wanted))
    main(f"{STUDY} --runs 2 --workers 1".split())
    assert main(["figures", "--results", "my-results/study", "--formats", "pdf"]) == 1
    assert "ecdf.pdf: no memory" in capsys.readouterr().err


def test_a_users_notebook_is_never_overwritten(tmp_path):
    notebook = prepare_folder(tmp_path / "mine") / "01-live-convergence.ipynb"
    notebook.write_text("edited")
    prepare_folder(tmp_path / "mine")
    assert notebook.read_text() == "edited"


def test_unedited_notebooks_are_brought_up_to_date_even_after_being_run(tmp_path, monkeypatch):
    def write(path, source, **more):
        path.write_text(json.dumps({"cells": [{"source": [source], **more}]}))

    shipped, mine = tmp_path / "shipped", tmp_path / "mine"
    shipped.mkdir()
    monkeypatch.setattr(lab, "NOTEBOOKS", shipped)
    for edition in ("old", "new"):
        for name in ("run", "edited"):
            write(shipped / f"{name}.ipynb", edition)
        prepare_folder(mine)
        if edition == "old":
            write(mine / "run.ipynb", "old", outputs=["42"])
            write(mine / "edited.ipynb", "old, and my notes")
    assert (
        "new" in (mine / "run.ipynb").read_text()
        and "my notes" in (mine / "edited.ipynb").read_text()
    )


def test_a_handout_has_every_exercise_and_no_answer_and_overwrites_nothing(tmp_path, capsys):
    assert main(["handout", str(tmp_path)]) == 0
    texts = [path.read_text(encoding="utf-8") for path in tmp_path.glob("*.ipynb")]
    assert len(texts) == len(list(NOTEBOOKS.glob("*.ipynb")))
    assert "".join(texts).count('check(\\"') == len(JUDGES)
    assert "<summary>Answer" not in "".join(texts)
    assert main(["handout", str(tmp_path)]) == 2 and "already" in capsys.readouterr().err


def test_the_workbook_is_not_called_ready_if_its_second_compiler_fails(monkeypatch, capsys):
    monkeypatch.setenv("PYTHONHASHSEED", "no number")  # no new interpreter starts with this
    monkeypatch.setattr(lab, "minimize", lambda *_, **__: None)
    with pytest.raises(subprocess.CalledProcessError):
        lab.compile_everything()
    assert "ready" not in capsys.readouterr().out
