import subprocess
import sys
import time

import pytest
from browser import CHROMIUM, command, workbook, write_notebook
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")

NOTEBOOK = "01-live-convergence.ipynb"
REACH = """name => {
    const lines = document.querySelector('.sjade-figure')?._fullData ?? [];
    const line = lines.find(trace => trace.name.startsWith(name) && trace.yaxis === 'y');
    return line ? line.x[line.x.length - 1] : 0;
}"""


def wait_until_past(page, method, nfev):
    page.wait_for_function(f"({REACH})('{method}') > {nfev}")
    return page.evaluate(REACH, method)


def button(page, text):
    return page.locator("button.jupyter-button").get_by_text(text, exact=True).first


def saved(page, what):
    page.get_by_label("Export").first.select_option(label=what)
    with page.expect_download() as download:
        button(page, "Save").click()
    return download.value.path().read_bytes()


def wait_for_rows(journal, count):
    deadline = time.monotonic() + 120
    while not journal.exists() or len(journal.read_text().splitlines()) < 2 + count:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_pick_run_watch_the_curve_grow_and_stop(tmp_path):
    with workbook(tmp_path) as open_notebook:
        page = open_notebook(NOTEBOOK)
        page.get_by_label("Function").select_option(label="F15 Rotated Schwefel (multimodal)")
        page.get_by_label("Budget").select_option(label="100,000")
        run, stop = (page.locator("button.jupyter-button", has_text=t) for t in ("Run", "Stop"))
        run.click()
        assert wait_until_past(page, "jade-knn", 99_999) == 100_000
        slow = wait_until_past(page, "jade-svr", 0)
        wait_until_past(page, "jade-svr", slow)
        expect(run).to_be_disabled()
        stop.click()
        expect(page.get_by_text("Stopped. The curves so far are kept.")).to_be_visible()
        expect(run).to_be_enabled()
        assert slow < page.evaluate(REACH, "jade-svr") < 100_000
        page.screenshot(path=tmp_path / "stopped.png")
        expect(page.get_by_text("Run this cell to start its panel.")).to_be_hidden()
        assert "Share chart" not in page.locator(".modebar").first.inner_html()


def test_the_app_serves_a_working_panel_without_code(tmp_path):
    with workbook(tmp_path, app=True) as open_notebook:
        page = open_notebook(NOTEBOOK)
        page.locator("button.jupyter-button", has_text="Run").click()
        assert wait_until_past(page, "jade-knn", 1_999) == 2_000
        text = page.inner_text("body")
        assert not any(words in text for words in ("LivePanel()", "One run in code", "this cell"))
        page.get_by_label("Width").select_option(label="column (3.5 in)")
        assert b"/MediaBox [0 0 252" in saved(page, "figure as PDF")
        assert saved(page, "numbers as CSV").count(b"jade-svr") > 50
        stranger = page.context.browser.new_page()
        stranger.goto(f"{open_notebook.address}/voila/render/{NOTEBOOK}")
        assert "Live convergence" not in stranger.content()
        page.screenshot(path=tmp_path / "app.png")


@pytest.mark.parametrize("app", [False, True])
def test_a_large_upload_arrives(tmp_path, app):
    write_notebook(
        tmp_path / "upload.ipynb",
        "from sjade.widgets.reduction_shrink import ShrinkPanel\nShrinkPanel()",
    )
    (tmp_path / "large.csv").write_text("note,y\n" + f"{'text' * 300},1\n" * 10_000)
    rows = "".join(f"{n}%;{n},50 €;{2 * n}\r\n" for n in range(40))
    (tmp_path / "sheet.csv").write_text(f"Häuser;;\r\nAnteil;Preis;Größe\r\n{rows}", "cp1252")
    with workbook(tmp_path, app=app) as open_notebook:
        page = open_notebook("upload.ipynb")
        for name, answer in (
            ("large.csv", "large.csv: 10,000 rows"),
            ("sheet.csv", "choose its encoding"),
        ):
            with page.expect_file_chooser() as chooser:
                page.get_by_text("Upload CSV").click()
            chooser.value.set_files(tmp_path / name)
            expect(page.get_by_text(answer)).to_be_visible()
        page.get_by_label("Encoding").select_option(label="Windows-1252")
        expect(page.get_by_text("sheet.csv: 40 rows")).to_be_visible()
        button(page, "Shrink").click()
        with page.expect_download() as download:
            button(page, "Save the rows as CSV").click()
        lines = download.value.path().read_text("utf-8-sig").splitlines()
        assert (lines[0], len(lines)) == ("Anteil,Preis,Größe", 11)


JOURNALLED = """
import time, sjade

def slow(x):
    with open("calls.txt", "a") as calls:
        calls.write("x")
    time.sleep(0.1)
    return x @ x

result = sjade.minimize(slow, [(-5, 5)] * 2, method="jade", budget=80, seed=0, journal="run.csv")
print(result.message)
"""


def test_a_journalled_run_survives_an_interrupt_and_a_restart(tmp_path):
    write_notebook(tmp_path / "job.ipynb", JOURNALLED, "open('next-cell', 'w').close()")
    journal, kernel = tmp_path / "run.csv", "jupyterapp.shell.currentWidget.sessionContext"
    with workbook(tmp_path) as open_notebook:
        page = open_notebook("job.ipynb")
        wait_for_rows(journal, 5)
        command(page, "notebook:interrupt-kernel")
        expect(page.get_by_text("Interrupted after")).to_be_visible()
        page.wait_for_function(f"{kernel}.session.kernel.status === 'idle'")
        command(page, "notebook:run-all-cells")
        wait_for_rows(journal, 35)
        page.evaluate(f"{kernel}.restartKernel()")
        assert not (tmp_path / "next-cell").exists()  # Run All had stopped
        command(page, "notebook:run-all-cells")
        expect(page.get_by_text("Spent the budget of 80 evaluations. Read")).to_be_visible()
    assert len(journal.read_text().splitlines()) == 2 + 80
    assert len((tmp_path / "calls.txt").read_text()) <= 82  # the two that were under way


def test_sjade_is_found_in_the_terminal_and_in_a_cell(tmp_path):
    write_notebook(tmp_path / "shell.ipynb", "!sjade --help")
    with workbook(tmp_path) as open_notebook:
        page = open_notebook("shell.ipynb")
        expect(page.get_by_text("usage: sjade")).to_be_visible()
        command(page, "terminal:create-new")
        page.locator(".xterm-screen").click()
        page.wait_for_function(
            "jupyterapp.shell.currentWidget.content.session.connectionStatus === 'connected'"
        )
        page.keyboard.type("sjade figures --help > help.txt\n")
        wait_for_rows(tmp_path / "help.txt", 3)


def test_a_study_from_controls_to_a_papers_table_and_what_a_reopened_notebook_shows(tmp_path):
    write_notebook(tmp_path / "study.ipynb", "from sjade.widgets import StudyPanel\nStudyPanel()")
    with workbook(tmp_path) as open_notebook:
        page = open_notebook("study.ipynb")
        expect(page.get_by_text("The 252 still to make")).to_be_visible()
        button(page, "Run").click()
        expect(page.get_by_text("All are stored.")).to_be_visible()
        expect(page.locator(".sjade-figure .heatmaplayer image")).to_be_visible()
        page.screenshot(path=tmp_path / "study.png")
        assert saved(page, "figure as SVG").startswith(b"<svg")
        page.get_by_label("Show", exact=True).select_option(label="Journal table")
        expect(page.get_by_text("mean rank")).to_be_visible()
        assert rb"\textbf{" in saved(page, "table as LaTeX")
        assert b"sjade.analysis.journal_table(results" in saved(page, "Python")
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        page.close()
        page = open_notebook("study.ipynb", run=False)
        expect(page.get_by_text("Run this cell to start its panel.")).to_be_visible()
        page.get_by_text("model not found").wait_for(state="attached")
        page.screenshot(path=tmp_path / "reopened.png")
        expect(page.get_by_text("model not found")).to_be_hidden()


def test_a_student_plays_both_rounds_of_the_game(tmp_path):
    write_notebook(tmp_path / "game.ipynb", "from sjade.course import GamePanel\nGamePanel()")
    with workbook(tmp_path) as open_notebook:
        page = open_notebook("game.ipynb", height=720, width=1280)
        square = page.locator(".nsewdrag[data-subplot=xy]")
        for round_, clicks in {"blind": 25, "with a map": 6}.items():
            button(page, round_).click()
            for n in range(clicks):
                expect(page.get_by_text(f"You have {25 - n} evaluations left")).to_be_visible()
                square.click(position={"x": 20 + n * 97 % 250, "y": 20 + n * 53 % 250}, force=True)
            ending = "You ended at" if clicks == 25 else "The model's guess"
            expect(page.get_by_text(ending)).to_be_visible()
            page.screenshot(path=tmp_path / f"{round_}.png")


def test_a_panel_follows_a_journal_that_another_process_writes(tmp_path):
    code = "from sjade.widgets import JournalPanel\nJournalPanel('run.csv')"
    script = """
import sjade
f = lambda p: sjade.Outcome(p["a"] ** 2 + p["<b>"] ** 2, [0.5 - p["a"]])
sjade.minimize(f, {"a": (-1, 1), "<b>": (-1, 1)}, budget=BUDGET, seed=0, journal="run.csv")
"""
    write_notebook(tmp_path / "follow.ipynb", code)
    with workbook(tmp_path) as open_notebook:
        page = open_notebook("follow.ipynb")
        expect(page.get_by_text("Waiting for run.csv")).to_be_visible()
        for budget in ("20", "40"):
            subprocess.run([sys.executable, "-c", script.replace("BUDGET", budget)], cwd=tmp_path)
            expect(page.get_by_text(f"run.csv has {budget} evaluations")).to_be_visible()
        for view, text in {"Slices": "along each variable", "Constraints": "constraint 1"}.items():
            page.get_by_label("Show", exact=True).select_option(label=view)
            expect(page.get_by_text(text).first).to_be_visible()
        expect(page.get_by_text("<b> = ")).to_be_visible()


def test_running_a_panels_cell_again_ends_its_race(tmp_path):
    code = """
from sjade.widgets import LivePanel
if "panel" in globals():
    panel.job.wait()
    print(panel.job.status.value)
panel = LivePanel(15, models=("jade-rf",), budget=100_000, runs=51)
panel
"""
    write_notebook(tmp_path / "race.ipynb", code)
    with workbook(tmp_path) as open_notebook:
        page = open_notebook("race.ipynb")
        button(page, "Run").click()
        wait_until_past(page, "jade-rf", 0)
        command(page, "notebook:run-all-cells")
        expect(page.get_by_text("Stopped. The curves so far are kept.")).to_be_visible()
