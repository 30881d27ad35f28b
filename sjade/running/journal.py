"""A CSV file that records each evaluation as it finishes.

Its first line holds the format, the seed and the variables. Since a seed fixes a run, the rows
are all that resuming needs: the run is replayed, with the journal answering for the objective.
"""

import csv
import io
import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from sjade.arrays import Floats
from sjade.files import replace_atomically, write_durably
from sjade.running.space import Space
from sjade.tables import MAX_BYTES, plain_name, read_limited, read_table, require_columns
from sjade.text import for_csv

FORMAT = 1
TITLE = "# sjade journal"
OK, FAILED = "ok", "failed: "
LONGEST_REASON = 200
# What a spreadsheet may add: a byte-order mark, empty rows and the name of its separator.
_BEFORE_TITLE = re.compile(rb"\A(?:\xef\xbb\xbf|sep=|[\s,;|])+")


class Entry(NamedTuple):
    x: Floats
    value: float
    reason: str  # empty unless the evaluation failed


class Journal:
    """Opening one only reads it. `begin` makes it ready for `append`."""

    def __init__(self, path: str | os.PathLike[str], space: Space, budget: int) -> None:
        self.path, self._space = Path(path).expanduser().resolve(), space
        self.seed: int | None = None
        self.entries: list[Entry] = []
        self.warm_rows = 0  # how many entries are a warm start, rather than steps to replay
        self._variables = [for_csv(name) for name in space.names]
        self._columns = ["nfev", *self._variables, "value", "status"]
        self._kept_rows: list[Any] = []
        self._unsaved = b""
        self._check_fit(budget)
        contents = read_limited(self.path) if self.path.exists() else b""
        if contents.strip():
            self._read(contents)
        self._size, self._rows = len(contents), len(self.entries)

    def begin(self, seed: int, warm_rows: int) -> None:
        settings = [f"format={FORMAT}", f"seed={seed}", f"warm_rows={warm_rows}"]
        title = " ".join([TITLE, *settings, *(f"variable={v}" for v in self._descriptions())])
        contents = f"{title}\n".encode() + _as_csv([self._columns, *self._kept_rows])
        self.path.parent.mkdir(parents=True, exist_ok=True)
        replace_atomically(self.path, contents)
        self._size = len(contents)

    def append(self, points: Floats, values: Floats, reasons: Sequence[str]) -> None:
        """Rows that could not be written are tried again with the next ones."""
        blanks = [""] * (len(self._columns) - len(self._variables) - 3)
        for x, value, reason in zip(points, values.tolist(), reasons, strict=True):
            self._rows += 1
            status = FAILED + _on_one_line(reason) if reason else OK
            row = [self._rows, *self._space.by_name(x).values(), value, *blanks, status]
            self._unsaved += _as_csv([row])
        if self.path.stat().st_size != self._size:
            raise RuntimeError(
                f"Something else has changed {self.path}, perhaps a second run. Start again to "
                f"resume from it. Not saved:\n{self._unsaved.decode()}"
            )
        try:
            write_durably(self.path, self._unsaved, "ab")
        except OSError:
            os.truncate(self.path, self._size)
            raise
        self._size, self._unsaved = self._size + len(self._unsaved), b""

    def _check_fit(self, budget: int) -> None:
        plain = {plain_name(column) for column in self._columns}
        if len(plain) < len(self._columns):
            raise ValueError(
                "With a journal, the variables' names must differ by more than case or spaces, "
                f"and none may be nfev, value or status; got {self._space.names}"
            )
        most_rows = MAX_BYTES // (25 * len(self._columns) + LONGEST_REASON)
        if budget > most_rows:
            raise ValueError(
                f"A journal holds up to {most_rows:,} evaluations; budget is {budget:,}"
            )

    def _descriptions(self) -> list[str]:
        """Free of commas and quotes, so that the first line survives a spreadsheet."""
        return [
            f"{quote(name, safe='')}:{v.low!r}:{v.high!r}" + ":integer" * v.integer + ":log" * v.log
            for name, v in zip(self._space.names, self._space.variables, strict=True)
        ]

    def _read(self, contents: bytes) -> None:
        lines = _BEFORE_TITLE.sub(b"", contents.strip(b"\0")).splitlines(keepends=True) or [b""]
        self._read_title(lines[0].decode(errors="replace"))
        if FAILED.encode() in lines[-1]:  # whole but for its reason, which may end mid-character
            lines[-1] = lines[-1].decode(errors="ignore").encode()
        elif len(lines) > 2 and not lines[-1].endswith((b"\n", b"\r", b"ok", b'ok"')):
            warnings.warn(f"Dropped the last line of {self.path}: it was cut short.", stacklevel=2)
            lines.pop()
        if sum(bool(line.strip(b" ,;\t\r\n")) for line in lines) <= 2:
            return
        numeric = [*self._variables, "value"]
        table = read_table(b"".join(lines[1:]), name=self.path.name)
        table = require_columns(table, self._columns, numeric=numeric)
        X, values = table[self._variables].to_numpy(float), table["value"].to_numpy(float)
        # A spreadsheet keeps 15 digits, which can carry a point on a bound just past it.
        inside = np.clip(X, self._space.low, self._space.high)
        X = np.where(np.isclose(X, inside, rtol=1e-9, atol=0), inside, X)
        for row, column in np.argwhere(~self._space.allows(X))[:1]:
            raise ValueError(
                f"In {self.path}, row {row + 1} has {self._space.names[column]} = "
                f"{X[row, column]:g}, which the bounds do not allow. Correct or remove that row."
            )
        for x, value, status in zip(X, values, table["status"].fillna("unstated"), strict=True):
            reason = str(status).removeprefix(FAILED) if np.isnan(value) else ""
            self.entries.append(Entry(x, value, reason))
        # Columns that the user has added are kept.
        self._columns[-1:-1] = [column for column in table if column not in self._columns]
        cells = table[self._columns].astype(object)
        self._kept_rows = cells.where(cells.notna(), "").assign(value=values).to_numpy().tolist()

    def _read_title(self, line: str) -> None:
        pairs = re.findall(r'(\w+)=([^\s,;"]+)', line)
        numbers = {name: int(value) for name, value in pairs if value.isdecimal()}
        if TITLE in line and numbers.get("format", 0) > FORMAT:
            raise ValueError(f"{self.path} is from a newer sjade. Upgrade to resume it.")
        if TITLE not in line or not {"format", "seed", "warm_rows"} <= numbers.keys():
            raise ValueError(
                f"{self.path} exists and is not a journal: it does not start with '{TITLE} ...'. "
                "Choose another name; to use its rows, pass it as warm_start."
            )
        theirs = [value for name, value in pairs if name == "variable"]
        if theirs != self._descriptions():
            raise ValueError(
                f"{self.path} is the journal of other variables or bounds: it has "
                f"{unquote(', '.join(theirs))}, not {unquote(', '.join(self._descriptions()))}. "
                "Choose another name; to use its rows, pass it as warm_start."
            )
        self.seed, self.warm_rows = numbers["seed"], numbers["warm_rows"]


def _on_one_line(reason: str) -> str:
    """A long reason loses its middle: a program's exit status comes after its whole command."""
    line, half = " ".join(reason.split()), LONGEST_REASON // 2 - 2
    return line if len(line) <= LONGEST_REASON else f"{line[:half]} … {line[-half:]}"


def _as_csv(rows: list[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="replace")
