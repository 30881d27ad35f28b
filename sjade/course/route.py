"""The route through the workbook, read from the notebooks themselves."""

import re
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import nbformat
from IPython.display import Markdown

from sjade._support.paths import NOTEBOOKS
from sjade._support.text import for_markdown


class Lesson(NamedTuple):
    file: str
    title: str
    question: str
    minutes: str


def read_lesson(path: Path) -> Lesson:
    """The first cell gives the title (its heading), the question (its first bold text) and the
    time (*N minutes.*). A notebook that lacks them, or is damaged, is listed by its name."""
    try:
        opening = str(nbformat.read(path, as_version=4).cells[0].source)
    except Exception:  # nbformat raises many kinds, and none may keep a student from the rest
        opening = ""

    def find(pattern: str) -> str:
        found = re.search(pattern, opening, re.MULTILINE)
        return found[1] if found else ""

    title = find(r"^# +(.+)") or path.stem
    return Lesson(path.name, title, find(r"\*\*(.+?)\*\*"), find(r"\*(\d+) minutes\.?\*"))


def lessons(folder: Path) -> list[Lesson]:
    numbered = sorted(folder.glob("[0-9][0-9]-*.ipynb"))
    return [read_lesson(path) for path in numbered if not path.name.startswith("00")]


def route(folder: str | PathLike[str] = ".") -> Markdown:
    """A table of the folder's numbered notebooks, or of the shipped ones if it has none."""
    rows = [
        f"| {each.file[:2]} | [{for_markdown(each.title)}]({quote(each.file)}) "
        f"| {for_markdown(each.question)} | {each.minutes} |"
        for each in lessons(Path(folder)) or lessons(NOTEBOOKS)
    ]
    return Markdown("\n".join(["| | Notebook | Question | Minutes |", "|--|:--|:--|--:|", *rows]))
