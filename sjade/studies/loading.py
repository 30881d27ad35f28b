"""`load_results`: a shipped study, a store's folder, or other people's results."""

from os import PathLike
from pathlib import Path

import pyarrow as pa

from sjade._support.checks import one_of
from sjade._support.paths import DATA
from sjade.algorithm.presets import PAPER_PRESETS
from sjade.problems import SUITES
from sjade.studies.readers.csv_file import table_from_csv
from sjade.studies.readers.published import is_published, table_from_published
from sjade.studies.results import Results, with_column
from sjade.studies.store import Store, joined

OWN_RESULTS = Path("my-results")  # where runs that a user adds are kept
PARTS = {"models": "paper"}  # the paper's five presets are not stored twice
CELL = ["method_identity", "problem_identity", "budget", "study_seed"]


def shipped_names() -> list[str]:
    files = [*DATA.glob("*/runs-*.parquet"), *DATA.glob("*/part-*.parquet")]
    return sorted({file.parent.name for file in files} | PARTS.keys())


def store_of_added_runs(name: str) -> Path:
    return OWN_RESULTS / PARTS.get(name, name)


def locate(source: str | PathLike[str]) -> Path:
    """A bare name such as "paper" always means the shipped study; "./paper" is a folder."""
    if isinstance(source, str) and source in shipped_names():
        return DATA / PARTS.get(source, source)
    path = Path(source).expanduser()
    if not path.exists():
        raise FileNotFoundError(
            f"{str(source)!r} is no file, no folder and no shipped study "
            f"({', '.join(shipped_names())})"
        )
    return path


def load_results(
    source: str | PathLike[str],
    *,
    budget: int | None = None,
    suite: str | None = None,
    added: bool = True,
) -> Results:
    """Open a shipped study, a store, a CSV file, or a folder or zip of published results.

    budget: of a store, pick the runs with this budget. For files that do not say, it is the
        number of evaluations that their runs were allowed.
    suite: such as "cec2013", for files that do not say. Only then do their problems join ours.
    added: a shipped study includes the runs that you have added to it, in `my-results`.

    >>> load_results("paper").methods[:2]
    ['jade', 'jade-knn archive=2']
    """
    one_of("suite", suite, [None, *SUITES])
    path = locate(source)
    if is_published(path):
        return Results(table_from_published(path, budget, suite))
    if path.is_file():
        return Results(table_from_csv(path, budget, suite))
    table = Store(path).read()
    if is_shipped := path.parent == DATA and source in shipped_names():
        table = _with_added_runs(table, store_of_added_runs(str(source))) if added else table
    if budget is not None:
        table = table.filter(pa.array(table["budget"].to_numpy() == budget))
    if not len(table):
        raise ValueError(f"{path} holds no runs" + (f" with budget {budget:,}" if budget else ""))
    results = Results(table.sort_by([("position", "ascending"), ("run", "ascending")]))
    return results.select(PAPER_PRESETS) if is_shipped and source == "models" else results


def _with_added_runs(shipped: pa.Table, store: Path) -> pa.Table:
    """Only further runs of what the study has, under the study's own names and in its order."""
    added = Store(store).read()
    if not len(added):
        return shipped
    cells = shipped.select([*CELL, "method", "position"]).to_pandas().drop_duplicates(CELL)
    rows = added.select(CELL).to_pandas().reset_index().merge(cells, on=CELL)
    added = added.take(pa.array(rows["index"], pa.int64()))
    for column in ("method", "position"):
        added = with_column(added, column, rows[column])
    return joined([shipped, added])
