"""`sjade handout`: the notebooks for students, without the answers to the exercises."""

import re
from pathlib import Path

import nbformat

from sjade._support.paths import NOTEBOOKS

ANSWER = re.compile(r"<details><summary>Answers?</summary>.*?</details>", re.DOTALL)


def write_handout(folder: Path) -> int:
    folder = folder.expanduser()
    if any(folder.glob("*.ipynb")):
        raise ValueError(f"{folder} has notebooks already, and they may be edited. Choose another.")
    folder.mkdir(parents=True, exist_ok=True)
    for path in NOTEBOOKS.glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            cell.source = ANSWER.sub("", cell.source).strip()
        notebook.cells = [cell for cell in notebook.cells if cell.source]
        nbformat.write(notebook, folder / path.name)
    print(f"The notebooks are in {folder}. Students open them with: sjade lab --folder {folder}")
    return 0
