"""Read a journal as a result, without touching it, even while another process writes to it."""

import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sjade.running.journal_format import Title, read_journal
from sjade.running.optimizer import Optimizer
from sjade.running.result import Result
from sjade.running.space import Space
from sjade.tables import read_limited


def load_journal(path: str | PathLike[str]) -> Result:
    """The best point of a journal's rows, with all the views that a `Result` has."""
    path = Path(path).expanduser().resolve()
    stored = read_limited(path)
    title = Title.of(stored, path)
    with warnings.catch_warnings(action="ignore"):  # a last line may be half written
        contents = read_journal(stored, path, Space(title.bounds()))
    rows, pending = contents.calls.values.size, len(contents.pending)
    run = Optimizer(
        title.bounds(),
        budget=max(1, rows),
        seed=title.seed,
        maximize=title.maximize,
        noisy=title.noisy,
    )
    run._begin_search(contents.calls)
    waiting = f", and {pending:,} points are pending" * bool(pending)
    result = run.result()
    message = f"{path.name} has {rows:,} evaluations{waiting}.{result.message.partition('.')[2]}"
    return replace(result, message=message, method=path.name)
