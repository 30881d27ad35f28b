"""The one way that sjade reads a user's table: CSV text as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from sjade._support.checks import one_of

MAX_BYTES = 100_000_000

_SEPARATORS = "\t;|,"  # The comma is last, so it loses ties: it may be a decimal mark.
_NO_VALUE = ["", "na", "n/a", "#n/a", "null"]
_TOTALS = {"total", "totals", "sum", "grandtotal"}
_CURRENCIES = "$€£¥₹"
_OTHER_MARK = {".": ",", ",": "."}
_DATE = r"(\d{4}([-/.]\d\d?){2}|(\d\d?[-/.]){2}\d{2,4}|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4})([ T].+)?"
_MONTH_NAME_FIRST = r"[^\W\d]{3,9} \d\d?,? \d{4}( .+)?"
_UTC_OFFSET = r"(:\d\d(?:\.\d+)?) ?(?:Z|[+-]\d\d:?\d\d)$"


def read_table(
    source: str | PathLike[str] | bytes | memoryview,
    *,
    name: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read a CSV file, given by its path or as bytes, of at most 100 MB.

    A column becomes numbers, or dates, when all its cells are; any other stays text, and
    `require_columns` tells the user which cell is at fault. `name` is what messages call the
    file. `decimal` ("." or ",") is needed only when no number in the file settles the mark.

    >>> read_table(b"My runs\\n\\nMethod;Error\\njade;0,5\\njade-knn;inf\\n")
         Method  Error
    0      jade    0.5
    1  jade-knn    inf
    """
    one_of("decimal", decimal, [None, ".", ","])
    if isinstance(source, bytes | memoryview):
        name, content = name or "the table", bytes(source)
        _check_size(name, len(content))
    else:
        name, content = name or Path(source).name, read_limited(source)
    text = unicodedata.normalize("NFC", decode(content, name, encoding))
    text = re.sub("[\u00a0\u202f]", " ", text)  # no-break spaces
    try:
        separator = find_separator(text)
        table = _convert(_split_cells(text, separator), separator, decimal)
    except (ValueError, csv.Error) as problem:
        raise ValueError(f"Cannot read {name}: {problem}") from None
    table.attrs["source"] = name
    return table


def read_limited(path: str | PathLike[str]) -> bytes:
    """A file that is too large is refused before it can fill the memory."""
    with Path(path).expanduser().open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    _check_size(Path(path).name, len(content))
    return content


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"Cannot read {name}: it is larger than the limit of {MAX_BYTES / 1e6:g} MB."
        )


def require_columns(
    table: pd.DataFrame,
    required: Iterable[str],
    *,
    optional: Iterable[str] = (),
    numeric: Iterable[str] = (),
) -> pd.DataFrame:
    """Return the table with the wanted columns spelled as given here; others are untouched.

    Letter case, spaces and underscores do not matter. Those of the columns that are listed in
    `numeric` must hold numbers (an empty cell is NaN).

    >>> require_columns(read_table(b"RUN, Error \\n1,0.5"), ["run", "error"]).columns.tolist()
    ['run', 'error']
    """
    source = table.attrs.get("source", "the table")
    required, spelling = list(required), {}
    for wanted in [*required, *optional]:
        found = [column for column in table if plain_name(column) == plain_name(wanted)]
        found = [wanted] if wanted in found else found
        if len(found) > 1:
            raise ValueError(f"{source} has several columns for {wanted!r}: {found}. Keep one.")
        if found:
            spelling[found[0]] = wanted
        elif wanted in required:
            present = ", ".join(map(repr, table.columns[:30]))
            raise ValueError(f"{source} has no column {wanted!r}. Its columns are {present}.")
    table = table.rename(columns=spelling)
    for column in numeric:
        if column in table and not pd.api.types.is_numeric_dtype(table[column]):
            table[column] = _numbers_or_explain(table[column], source)
    return table


def count_numbers(column: pd.Series) -> int:
    """How many cells of a text column look like numbers."""
    return int(_looks_numeric(column.dropna().astype(str)).sum())


def looks_like_dates(column: pd.Series) -> bool:
    cells = column.dropna().astype(str)
    pattern = re.compile(f"{_DATE}|{_MONTH_NAME_FIRST}")
    return len(cells) > 0 and all(map(pattern.fullmatch, cells))


def as_dates(column: pd.Series) -> pd.Series:
    """Read dates written as text, at the clock time shown. Never guess between day and month."""
    cells = column.str.replace(_UTC_OFFSET, r"\1", regex=True)
    first = cells.dropna().iloc[0]
    if not re.match(r"(\d\d?[-/.]){2}", first):
        readings = [pd.to_datetime(cells, format="mixed", errors="coerce")]
    else:
        readings = [_numeric_dates(cells, day_first) for day_first in (True, False)]
    unread = min((cells[dates.isna()].dropna() for dates in readings), key=len)
    complete = [dates for dates in readings if dates.count() == cells.count()]
    if not complete:
        problem = f"{unread.iloc[0]!r} is not a date like the others"
    elif not complete[0].equals(complete[-1]):
        problem = f"dates such as {first!r} may have the day or the month first"
    else:
        return complete[0]
    raise ValueError(f"In column {column.name!r}, {problem}. Write dates as 2024-01-31.")


def _numeric_dates(cells: pd.Series, day_first: bool) -> pd.Series:
    dates = pd.to_datetime(cells, format="mixed", dayfirst=day_first, errors="coerce")
    # pandas takes `dayfirst` as a hint and swaps the two where it must, so check that it did not.
    leading = pd.to_numeric(cells.str.extract(r"^(\d+)", expand=False))
    return dates.where(leading == (dates.dt.day if day_first else dates.dt.month))


def plain_name(name: object) -> str:
    return re.sub(r"[\s_]", "", str(name)).casefold()


def decode(content: bytes, name: str, encoding: str = "utf-8-sig") -> str:
    try:
        return content.decode(encoding)
    except UnicodeError:
        kind = encoding.removesuffix("-sig").upper()
        raise ValueError(
            f'Cannot read {name}: it is not {kind} text. Save it as "CSV UTF-8", or choose its '
            "encoding: in read_table, encoding=."
        ) from None


def _rows(text: str, separator: str) -> Iterable[tuple[int, tuple[str, ...]]]:
    """Each row that holds anything, with its line number."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = tuple(map(str.strip, row))  # a million lists would busy the garbage collector
        if any(cells) and not cells[0].startswith(("```", "sep=")):
            yield reader.line_num, cells


def find_separator(text: str) -> str:
    """The separator that splits the most of the first rows into the same number of cells."""

    def agreeing_rows(separator: str) -> int:
        widths = Counter(len(cells) for _, cells in islice(_rows(text[:100_000], separator), 100))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max(_SEPARATORS, key=agreeing_rows)


def _split_cells(text: str, separator: str) -> pd.DataFrame:
    """The cells below the header as text, indexed by line number."""
    rows = dict(_rows(text, separator))
    if not rows:
        raise ValueError("it is empty.")
    filled = {line: sum(map(bool, cells)) for line, cells in islice(rows.items(), 100)}
    # Titles and export details above the header fill fewer cells than the table's own rows.
    usual = max(Counter(filled.values()).most_common(), key=lambda pair: pair[::-1])[0]
    header_line = next(
        line for line, count in filled.items() if count > usual / 2 and len(rows[line]) >= usual
    )
    header = rows[header_line]
    if _looks_numeric(pd.Series([name for name in header if name])).all():
        raise ValueError(f"line {header_line} holds numbers. Put a row of column names above it.")
    rows = {line: cells for line, cells in rows.items() if line > header_line}
    if not rows:
        raise ValueError("it has column names but no rows.")
    named = max(position for position, name in enumerate(header, 1) if name)
    for line, cells in rows.items():
        if len(cells) < named or any(cells[named:]):
            raise ValueError(f"line {line} has {len(cells)} cells, but {named} columns are named.")
    table = pd.DataFrame([cells[:named] for cells in rows.values()], index=list(rows), dtype=str)
    _refuse_totals(table)
    return _name_columns(table, header[:named])


def _refuse_totals(cells: pd.DataFrame) -> None:
    label = cells.iloc[-1, 0]
    if plain_name(label).rstrip(":") in _TOTALS and (cells[0] == label).sum() == 1:
        raise ValueError(f"line {cells.index[-1]} ({label!r}) is a row of totals. Remove it.")


def _name_columns(cells: pd.DataFrame, header: tuple[str, ...]) -> pd.DataFrame:
    names = {position: name for position, name in enumerate(header) if name}
    for position in set(cells) - set(names):
        # pandas and R write their row numbers as a first column with no name.
        if not cells[position].str.fullmatch(r"\d*" if position == 0 else "").all():
            raise ValueError(f"column {position + 1} has values but no name. Give it one.")
    name, count = Counter(names.values()).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} columns are named {name!r}. Rename them.")
    return cells[list(names)].rename(columns=names)


def _number_pattern(mark: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]} '][0-9]{{3}})+"
    digits = f"(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?"
    # As a spreadsheet shows them: 45%, -$5, 5 € and, for an accountant's loss, ($5).
    money = f"[{_CURRENCIES}] ?[-−]?{digits}|{digits} ?[{_CURRENCIES}]"
    return rf"[-+−]?(?:{digits}(?: ?%)?|{money}|inf|infinity|nan)|\((?:{money})\)"


def _is_number(cells: pd.Series, mark: str) -> pd.Series:
    return cells.str.fullmatch(_number_pattern(mark), case=False)


def _looks_numeric(cells: pd.Series) -> pd.Series:
    return _is_number(cells, ".") | _is_number(cells, ",")


def _convert(cells: pd.DataFrame, separator: str, decimal: str | None) -> pd.DataFrame:
    """Give each column its type. A column that fits either decimal mark follows the others."""
    values = {name: column[~column.str.lower().isin(_NO_VALUE)] for name, column in cells.items()}
    marks = {
        name: [mark for mark in decimal or ".," if _is_number(column, mark).all()]
        for name, column in values.items()
    }
    settled = {fitting[0] for fitting in marks.values() if len(fitting) == 1}
    if not settled and any(
        column.head().str.match(r"-?[$£]\d").any() for column in values.values()
    ):
        settled = {"."}  # wherever these signs come first, the decimal mark is a point
    table = {}
    for name, column in cells.items():
        if marks[name]:
            mark = _choose_mark(values[name], marks[name], settled, separator)
            table[name] = _to_numbers(values[name], mark).reindex(cells.index)
            continue
        table[name] = column.mask(column == "")
        if looks_like_dates(table[name]):
            with suppress(ValueError):  # Unclear dates matter only to a caller who needs them.
                table[name] = as_dates(table[name])
    return pd.DataFrame(table).reset_index(drop=True)


def _choose_mark(cells: pd.Series, fitting: list[str], settled: set[str], separator: str) -> str:
    if len(fitting) == 1:
        return fitting[0]
    if len(settled) == 1:
        return next(iter(settled))
    # A point is a decimal point, except where semicolons hint at a decimal-comma spreadsheet.
    unclear = cells[cells.str.contains("[.,]" if separator == ";" else ",")]
    if len(unclear):
        raise ValueError(
            f"{unclear.iloc[0]!r} (line {unclear.index[0]}, column {cells.name!r}) may have a "
            "decimal mark or a thousands mark. Save it with commas between cells and no thousands "
            "marks, or choose the decimal mark: in read_table, decimal='.' or decimal=','."
        )
    return "."


def _to_numbers(cells: pd.Series, mark: str) -> pd.Series:
    if cells.str.contains(f"[%{_CURRENCIES}]").any():
        if cells.str.extract(f"([{_CURRENCIES}])")[0].nunique() > 1:
            raise ValueError(f"column {cells.name!r} mixes currencies. Convert it to one.")
        bare = cells.str.replace(f"[%{_CURRENCIES})]", "", regex=True).str.replace("(", "-")
        return _to_numbers(bare, mark) / cells.str.endswith("%").map({True: 100, False: 1})
    cells = cells.str.replace(f"[{_OTHER_MARK[mark]} ']", "", regex=True)
    cells = cells.str.replace(",", ".").str.replace("−", "-")
    kind = "int64" if len(cells) and cells.str.fullmatch("[-+]?[0-9]{1,18}").all() else "float64"
    # Arrow's parser is exact; the fast ones in pandas can miss a float's last digit.
    numbers = pa.array(cells.str.lstrip("+"), pa.large_string()).cast(kind)
    return pd.Series(numbers.to_numpy(zero_copy_only=False), index=cells.index, copy=True)


def _numbers_or_explain(column: pd.Series, source: str) -> pd.Series:
    cells = column.reset_index(drop=True).dropna().astype(str)
    cells = cells[~cells.str.lower().isin(_NO_VALUE)]
    wrong = min((cells[~_is_number(cells, mark)] for mark in ".,"), key=len)
    if len(wrong):
        raise ValueError(
            f"In {source}, column {column.name!r} must hold numbers, but data row "
            f"{wrong.index[0] + 1} has {wrong.iloc[0]!r}. Correct that cell or remove its row."
        )
    mark = "." if _is_number(cells, ".").all() else ","
    return _to_numbers(cells, mark).reindex(range(len(column))).set_axis(column.index)
