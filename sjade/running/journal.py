"""A CSV file that records each evaluation as it finishes.

Its first line holds the format, the seed and the variables. Since a seed fixes a run, the rows
are all that resuming needs: the run is replayed, with the journal answering for the objective.
"""

import csv
import io
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from sjade._support.arrays import Floats
from sjade._support.files import replace_atomically, write_durably
from sjade._support.text import for_csv
from sjade.running.space import Space
from sjade.tables import (
    MAX_BYTES,
    decode,
    find_separator,
    plain_name,
    read_limited,
    read_table,
    require_columns,
)

FORMAT = 1
TITLE = "# sjade journal"
OK, FAILED = "ok", "failed: "
LONGEST_REASON, LONGEST_NUMBER = 200, 25
# What a spreadsheet may add: a byte-order mark, empty rows and the name of its separator.
_BEFORE_TITLE = re.compile(rb"\A(?:\xef\xbb\xbf|sep=|[\s,;|])+")


class Entry(NamedTuple):
    x: Floats
    value: float
    reason: str  # empty unless the evaluation failed


def most_rows(variables: int) -> int:
    return MAX_BYTES // (LONGEST_NUMBER * (variables + 3) + LONGEST_REASON)


class Journal:
    """Opening one only reads it. `begin` makes it ready for `append`."""

    def __init__(self, path: str | os.PathLike[str], space: Space, budget: int) -> None:
        self.path, self._space = Path(path).expanduser().resolve(), space
        self.seed: int | None = None
        self.function: dict[str, str] = {}  # the digests of its code and of its version
        self.entries: list[Entry] = []
        self.warm_rows = 0  # how many entries are a warm start, rather than steps to replay
        self._variables = [for_csv(name) for name in space.names]
        self._ours = ["nfev", *self._variables, "value", "status"]
        self._header, self._places = self._ours, list(range(len(self._ours)))
        self._kept_rows: list[list[Any]] = []
        self._unsaved = b""
        self._check_fit(budget)
        contents = read_limited(self.path) if self.path.exists() else b""
        if contents.strip():
            self._read(contents)
        self._size, self._rows = len(contents), len(self.entries)

    def begin(self, seed: int, warm_rows: int, function: dict[str, str]) -> None:
        settings = {"format": FORMAT, "seed": seed, "warm_rows": warm_rows, **function}
        pairs = [*settings.items(), *(("variable", each) for each in self._descriptions())]
        title = " ".join([TITLE, *(f"{name}={value}" for name, value in pairs)])
        contents = f"{title}\n".encode() + _as_csv([self._header, *self._kept_rows])
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.exists():
            self._require_unchanged()
        replace_atomically(self.path, contents)
        self._size = len(contents)

    def append(self, points: Floats, values: Floats, reasons: Sequence[str]) -> None:
        """Rows that could not be written are tried again with the next ones."""
        for entry in zip(points, values.tolist(), reasons, strict=True):
            self._rows += 1
            self._unsaved += _as_csv([self._row(Entry(*entry), [""] * len(self._header))])
        self._require_unchanged()
        try:
            write_durably(self.path, self._unsaved, "ab")
        except OSError:
            os.truncate(self.path, self._size)
            raise
        self._size, self._unsaved = self._size + len(self._unsaved), b""

    def _row(self, entry: Entry, cells: list[Any]) -> list[Any]:
        """Our cells are filled in among the user's."""
        status = FAILED + _on_one_line(entry.reason) if entry.reason else OK
        ours = [self._rows, *self._space.by_name(entry.x).values(), entry.value, status]
        for place, cell in zip(self._places, ours, strict=True):
            cells[place] = cell
        return cells

    def _require_unchanged(self) -> None:
        if self.path.stat().st_size != self._size:
            raise RuntimeError(
                f"Something else has changed {self.path}, perhaps a second run. Start again to "
                f"resume from it. Not saved:\n{self._unsaved.decode() or 'nothing'}"
            )

    def _check_fit(self, budget: int) -> None:
        if len(set(map(plain_name, self._ours))) < len(self._ours):
            raise ValueError(
                "With a journal, the variables' names must differ by more than case or spaces, "
                f"and none may be nfev, value or status; got {self._space.names}"
            )
        if budget > (most := most_rows(len(self._variables))):
            raise ValueError(f"A journal holds up to {most:,} evaluations; budget is {budget:,}")

    def _descriptions(self) -> list[str]:
        """Free of commas and quotes, so that the first line survives a spreadsheet."""
        return [
            f"{quote(name, safe='')}:{v.low!r}:{v.high!r}" + ":integer" * v.integer + ":log" * v.log
            for name, v in zip(self._space.names, self._space.variables, strict=True)
        ]

    def _read(self, contents: bytes) -> None:
        title, *lines = _BEFORE_TITLE.sub(b"", contents.strip(b"\0")).splitlines(True) or [b""]
        self._read_title(title.decode(errors="replace"))
        if (
            lines and FAILED.encode() in lines[-1]
        ):  # its reason may end in the middle of a character
            lines[-1] = lines[-1].decode(errors="ignore").encode()
        text = decode(b"".join(lines), self.path.name)
        after_nfev = re.match(
            r'(?i)[\s,;|]*?"?nfev"?([,;|\t])', text
        )  # which is first, unless moved
        separator = after_nfev[1] if after_nfev else find_separator(text)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        rows = [row for row in reader if "".join(row).strip()]
        if len(rows) < 2 and not text.endswith(("\n", "\r")):
            return
        if rows:
            self._read_header(rows.pop(0))
        if rows and not text.endswith(("\n", "\r")) and not self._is_whole(rows[-1]):
            cut = separator.join(rows.pop())
            warnings.warn(f"Dropped the last line of {self.path}, cut short: {cut}", stacklevel=2)
        if rows:
            self._read_rows(rows, separator)

    def _read_header(self, header: list[str]) -> None:
        places = {plain_name(name): place for place, name in enumerate(header)}
        for name in self._ours:
            if list(map(plain_name, header)).count(plain_name(name)) != 1:
                raise ValueError(f"{self.path} needs exactly one column {name!r}; it has {header}")
        self._header, self._places = header, [places[plain_name(name)] for name in self._ours]
        for place, name in zip(self._places, self._ours, strict=True):
            header[place] = name

    def _is_whole(self, row: list[str]) -> bool:
        status = "".join(row[self._places[-1] :][:1]).strip().lower()
        has_all_of_ours = len(row) > max(self._places)
        is_followed = len(row) > max(self._places) + 1
        return is_followed or (has_all_of_ours and (status == OK or status.startswith(FAILED[:-1])))

    def _read_rows(self, rows: list[list[str]], separator: str) -> None:
        """Only our own columns are read as numbers. The user's are kept to the letter."""
        width = max(map(len, [self._header, *rows]))
        self._header, *rows = (row + [""] * (width - len(row)) for row in [self._header, *rows])
        numeric = self._ours[1:-1]
        ours = ([n, *(row[place] for place in self._places[1:-1])] for n, row in enumerate(rows))
        table = read_table(_as_csv([self._ours[:-1], *ours], separator), name=self.path.name)
        table.columns = self._ours[:-1]
        table = require_columns(table, numeric, numeric=numeric)
        X, values = table[self._variables].to_numpy(float), table["value"].to_numpy(float)
        # A spreadsheet keeps 15 digits, which can carry a point on a bound just past it.
        inside = np.clip(X, self._space.low, self._space.high)
        X = np.where(np.isclose(X, inside, rtol=1e-9, atol=0), inside, X)
        for row, column in np.argwhere(~self._space.allows(X))[:1]:
            raise ValueError(
                f"In {self.path}, row {row + 1} has {self._space.names[column]} = "
                f"{X[row, column]:g}, which the bounds do not allow. Correct or remove that row."
            )
        for self._rows, (x, value, cells) in enumerate(
            zip(X, values.tolist(), rows, strict=True), 1
        ):
            status = cells[self._places[-1]]
            reason = (status.strip().removeprefix(FAILED) or "unstated") if np.isnan(value) else ""
            self.entries.append(Entry(x, value, reason))
            self._kept_rows.append(self._row(self.entries[-1], cells))
            cells[self._places[-1]] = status

    def _read_title(self, line: str) -> None:
        pairs = re.findall(r'(\w+)=([^\s,;"|]+)', line)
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
        self.function = {name: value for name, value in pairs if name in ("function", "version")}


def _on_one_line(reason: str) -> str:
    """A long reason loses its middle: a program's exit status comes after its whole command."""
    line, half = " ".join(reason.split()), LONGEST_REASON // 2 - 2
    return line if len(line) <= LONGEST_REASON else f"{line[:half]} … {line[-half:]}"


def _as_csv(rows: Iterable[Any], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="replace")
