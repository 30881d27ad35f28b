"""A CSV file that records each evaluation as it finishes, and below them the pending points."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.files import replace_atomically
from sjade._support.text import for_csv
from sjade.running.calls import FAILED, OK, PENDING, Calls, Details
from sjade.running.journal_format import Contents, Title, as_csv, read_journal
from sjade.running.space import Space
from sjade.tables import MAX_BYTES, plain_name, read_limited

LONGEST_TEXT, LONGEST_NUMBER = 200, 25


def most_rows(variables: int) -> int:
    return MAX_BYTES // (LONGEST_NUMBER * (variables + 3) + LONGEST_TEXT)


class Journal:
    """Opening one only reads it. `begin` makes it ready to `record`."""

    def __init__(self, path: str | os.PathLike[str], space: Space, budget: int) -> None:
        self.path, self._space = Path(path).expanduser().resolve(), space
        self._ours = ["nfev", *map(for_csv, space.names), "value", "status"]
        self._check_fit(budget)
        stored = read_limited(self.path) if self.path.exists() else b""
        self.contents: Contents = read_journal(stored, self.path, space)
        self.title: Title = self.contents.title
        self._header, self._size = self.contents.header, len(stored)
        self._rows: list[list[Any]] = []
        for call, cells in zip(self.contents.calls.rows(), self.contents.rows, strict=True):
            x, value, details = call  # the user's own columns and statuses stay to the letter
            status = cells[self._header.index("status")]
            self._add_row(x, value, details._replace(extras={}), cells)
            if status.strip().lower() not in ("", PENDING):
                cells[self._header.index("status")] = status
        self._pending = list(zip(self.contents.pending, self.contents.pending_rows, strict=True))
        self._saved_rows, self._saved_size, self._saved_head = 0, 0, b""

    def begin(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._save()

    def record(self, calls: Calls | None = None, settled: Any = None, pending: Any = ()) -> None:
        """`settled` has, for each call, the pending point that it stands for, as it was asked."""
        for i, call in enumerate(calls.rows() if calls else ()):
            cells = None if settled is None else self._take_pending(settled[i])
            self._add_row(*call, cells or [])
        for x in pending:
            self._pending.append(
                (x.copy(), self._filled([], self._cells_of(x) | {"status": PENDING}))
            )
        if calls or len(pending):
            self._save()

    def _take_pending(self, x: Floats) -> list[Any] | None:
        """Its cells, in which the user may have made notes."""
        for place, (asked, _) in enumerate(self._pending):
            if np.array_equal(asked, x):
                return self._pending.pop(place)[1]
        return None

    def _add_row(self, x: Floats, value: float, details: Details, cells: list[Any]) -> None:
        status = FAILED + _on_one_line(details.reason) if details.reason else OK
        ours = {"nfev": len(self._rows) + 1, **self._cells_of(x), "value": value, "status": status}
        for name, cell in details.cells(self._space.names).items():
            is_number = isinstance(cell, int | float | np.number)
            text = cell if is_number else for_csv(_on_one_line(str(cell)))
            ours[self._column(name, self._filled(cells, {}))] = text
        known = self.title.constraints
        known += [name for name in details.constraints if name not in known]
        self._rows.append(self._filled(cells, ours))

    def _cells_of(self, x: Floats) -> dict[str, Any]:
        cells = list(self._space.by_name(x).values())
        for j, variable in self._space.categories.items():
            cells[j] = for_csv(variable.labels[int(x[j])])
        return dict(zip(self._ours[1:-2], cells, strict=True))

    def _filled(self, cells: list[Any], ours: dict[str, Any]) -> list[Any]:
        cells += [""] * (len(self._header) - len(cells))
        for place, name in enumerate(self._header):
            cells[place] = ours.get(name, cells[place])
        return cells

    def _column(self, name: str, row: list[Any]) -> str:
        """A new column goes before the status, whose presence shows that a row is whole."""
        if (name := for_csv(name)) not in self._header:
            place = self._header.index("status")
            for cells in (*self._rows, *(cells for _, cells in self._pending), row):
                cells.insert(place, "")
            self._header.insert(place, name)
        return name

    def _save(self) -> None:
        """Rows that could not be written are tried again with the next ones."""
        head = f"{self.title.line()}\n".encode() + as_csv([self._header])
        unsaved = as_csv(self._rows[self._saved_rows :])
        if (self.path.stat().st_size if self.path.exists() else 0) != self._size:
            raise RuntimeError(
                f"Something else has changed {self.path}, perhaps a second run. Start again to "
                f"resume from it. Not saved:\n{unsaved.decode() if self._saved_head else 'nothing'}"
            )
        tail = as_csv(cells for _, cells in self._pending)
        if head == self._saved_head:
            self._write_from(self._saved_size, unsaved + tail)
            self._saved_size += len(unsaved)
        else:
            finished = head + as_csv(self._rows)
            replace_atomically(self.path, finished + tail)
            self._saved_size, self._saved_head = len(finished), head
        self._saved_rows, self._size = len(self._rows), self._saved_size + len(tail)

    def _write_from(self, start: int, ending: bytes) -> None:
        with self.path.open("r+b", buffering=0) as file:
            file.seek(start)
            before = file.read()
            try:  # empty lines cover the rest of the old ending, in case the process dies now
                _overwrite(file, start, ending.ljust(len(before), b"\n"))
                file.truncate(start + len(ending))
                os.fsync(file.fileno())
            except OSError:
                file.truncate(start + len(before))
                _overwrite(file, start, before)
                raise

    def _check_fit(self, budget: int) -> None:
        names = self._space.names
        if len(set(map(plain_name, self._ours))) < len(self._ours):
            raise ValueError(
                "With a journal, the variables' names must differ by more than case or spaces, "
                f"and none may be nfev, value or status; got {names}"
            )
        if budget > (most := most_rows(len(names))):
            raise ValueError(f"A journal holds up to {most:,} evaluations; budget is {budget:,}")


def _overwrite(file: Any, start: int, contents: bytes) -> None:
    file.seek(start)
    while contents:  # a full disk takes a part first, and only then raises an error
        contents = contents[file.write(contents) :]


def _on_one_line(text: str) -> str:
    """A long text loses its middle: a program's exit status comes after its whole command."""
    line, half = " ".join(text.split()), LONGEST_TEXT // 2 - 2
    return line if len(line) <= LONGEST_TEXT else f"{line[:half]} … {line[-half:]}"
