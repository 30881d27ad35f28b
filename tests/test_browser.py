import nbformat
import pytest
from browser import CHROMIUM, workbook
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


def test_the_app_serves_a_working_panel_without_code(tmp_path):
    with workbook(tmp_path, app=True) as open_notebook:
        page = open_notebook(NOTEBOOK)
        page.locator("button.jupyter-button", has_text="Run").click()
        assert wait_until_past(page, "jade-knn", 1_999) == 2_000
        assert "LivePanel()" not in page.inner_text("body")
        page.screenshot(path=tmp_path / "app.png")


@pytest.mark.parametrize("app", [False, True])
def test_a_large_upload_arrives(tmp_path, app):
    code = "from sjade.widgets.reduction_shrink import ShrinkPanel\nShrinkPanel()"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "upload.ipynb")
    (tmp_path / "large.csv").write_text("note,y\n" + f"{'text' * 300},1\n" * 10_000)
    with workbook(tmp_path, app=app) as open_notebook:
        page = open_notebook("upload.ipynb")
        with page.expect_file_chooser() as chooser:
            page.get_by_text("Upload CSV").click()
        chooser.value.set_files(tmp_path / "large.csv")
        expect(page.get_by_text("large.csv: 10,000 rows")).to_be_visible()
