import re

import nbformat
import pytest
from nbclient import NotebookClient

from sjade._support.paths import NOTEBOOKS

every_notebook = pytest.mark.parametrize(
    "path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem
)
WIDGET = "application/vnd.jupyter.widget-view+json"


def outputs_of(cell):
    return [output.get("data", {}) for output in cell.get("outputs", [])]


@every_notebook
def test_it_runs_from_top_to_bottom_and_its_panels_have_stills(path, tmp_path):
    committed, fresh = (nbformat.read(path, as_version=4) for _ in range(2))
    NotebookClient(fresh, timeout=600, store_widget_state=False).execute(cwd=tmp_path)
    for saved, cell in zip(committed.cells, fresh.cells, strict=True):
        if any(WIDGET in data for data in outputs_of(cell)):
            for version in (saved, cell):
                assert any(
                    data.get("image/png") or data.get("text/html") for data in outputs_of(version)
                )


@every_notebook
def test_it_is_small_and_needs_no_kernel_to_be_read(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < 1e6 and "jupyter.widget" not in text
    assert all(
        cell.execution_count for cell in nbformat.reads(text, 4).cells if cell.cell_type == "code"
    )


@every_notebook
def test_under_the_app_no_text_asks_for_code_that_is_hidden(path):
    cells = nbformat.read(path, as_version=4).cells
    shown = [
        c.source
        for c in cells
        if c.cell_type == "markdown" and "needs-code" not in c.metadata.get("tags", [])
    ]
    assert not re.search(r"(?i)\bcells?\b|three dots|\bedit\b|check\(|```python", " ".join(shown))
