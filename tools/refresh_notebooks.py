"""Execute notebooks and save them with still figures, for readers who have no kernel.

Usage: python tools/refresh_notebooks.py [NOTEBOOK ...]. It needs Chrome or Chromium.
"""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from sjade._support.paths import NOTEBOOKS

# One browser for all of a notebook's figures, each at the height that it asks for.
PREPARE_KERNEL = """
import warnings, kaleido, plotly.io
warnings.filterwarnings("ignore", "The kopts argument")
kaleido.start_sync_server(silence_warnings=True)
plotly.io.renderers["png"].width, plotly.io.renderers["png"].height = 900, None
plotly.io.renderers.default = "png"
"""


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(PREPARE_KERNEL))
    notebook.cells.append(nbformat.v4.new_code_cell("kaleido.stop_sync_server()"))
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(
            notebook, timeout=600, store_widget_state=False, record_timing=False
        ).execute(cwd=folder)
    # A path that a cell printed is shown from the notebook's folder.
    notebook = nbformat.reads(nbformat.writes(notebook).replace(f"{folder}/", ""), as_version=4)
    notebook.cells = notebook.cells[1:-1]
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code_cells, start=1):
        cell.execution_count = count
        cell.outputs = [output for output in cell.outputs if not is_progress_bar(output)]
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    nbformat.write(notebook, path)
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


def is_progress_bar(output: nbformat.NotebookNode) -> bool:
    return output.get("name") == "stderr" and (
        output.text.startswith("\r") or output.text.isspace()
    )


if __name__ == "__main__":
    os.environ["SJADE_STILLS"] = "1"
    for name in sys.argv[1:] or sorted(NOTEBOOKS.glob("*.ipynb")):
        refresh(Path(name))
