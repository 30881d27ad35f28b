import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sjade import tables
from sjade.tables import as_dates, read_table, require_columns

CLEAN = "site,date,run,error\nCañon,2017-12-03,1,0.125\nHill Weber,2018-01-25,2,-1234.5\n"
EXPECTED = {
    "site": ["Cañon", "Hill Weber"],
    "date": [pd.Timestamp(2017, 12, 3), pd.Timestamp(2018, 1, 25)],
    "run": [1, 2],
    "error": [0.125, -1234.5],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def with_dates(first, second):
    return CLEAN.replace("2017-12-03", first).replace("2018-01-25", second)


SAVED_FORMS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "decimal comma": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("-1234.5", '"-1,234.5"'),
    "typographic minus": CLEAN.replace("-1234", "−1234"),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Results, final\n\n" + CLEAN,
    "padded title": "Results,,,\n,,,\n" + CLEAN + ",,,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "row numbers": "," + CLEAN.replace("\n", "\n0,", 2),
    "letter case": CLEAN.replace("site,date,run,error", "SITE,Date,Run ,ERROR"),
    "no-break spaces": EUROPEAN.replace("1234", "1 234").replace(" ", "\u00a0"),
    "separate accents": CLEAN.replace("ñ", "n\u0303"),
    "day first": with_dates("03.12.2017", "25.01.2018"),
    "month first": with_dates("12/3/2017", "1/25/2018"),
    "month name": with_dates("3 Dec 2017", "25 Jan 2018"),
    "changing offset": with_dates("2017-12-03 00:00-07:00", "2018-01-25T00:00:00+01:00"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_reads_the_same_however_it_was_saved(form):
    table = require_columns(read_table(SAVED_FORMS[form].encode()), EXPECTED)
    assert table.to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b"1,2\n3,4\n", "line 1 holds numbers"),
        (b"a,b\n1,2\n3\n", "line 3 has 1 cells"),
        (b"a,b\n1,2\n3,4\n3,4,5\n", "line 4 has 3 cells"),
        (b"a,a\n1,2\n", "named 'a'"),
        (b"a,,c\n1,2,3\n", "column 2 has values but no name"),
        (b"a,b\nx,2\nTotal,2\n", "line 3 .* totals"),
        (b"a;b\n1,234;2\n", "'1,234' .line 2, column 'a'"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, content, cause):
    (tmp_path / "runs.csv").write_bytes(content)
    with pytest.raises(ValueError, match=f"runs.csv.*{cause}"):
        read_table(tmp_path / "runs.csv")


def test_the_decimal_mark_can_be_given():
    assert read_table(b"a;b\n1,234;2\n", decimal=",")["a"][0] == 1.234
    assert read_table(b"a;b\n1,234;2\n", decimal=".")["a"][0] == 1234


def test_sparse_rows_and_single_columns_keep_their_header():
    assert read_table(b"a,b,c,d\n1,,,\n2,,,\n").shape == (2, 4)
    assert read_table(b"a\n1.5\n2\n")["a"].tolist() == [1.5, 2]


def test_numbers_mean_what_they_do_in_python():
    cells = "+5 1. .5 -.5E+3 1e400 -1e400 1e-400 INF +Infinity -nan NaN 007 12345678901234567890123"
    table = read_table("\n".join(["x", *cells.split()]).encode())
    np.testing.assert_array_equal(table["x"], [float(cell) for cell in cells.split()])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.floats(), min_size=1, max_size=20))
def test_floats_round_trip_exactly(values):
    text = "run,value\n" + "".join(f"1,{value!r}\n" for value in values)
    np.testing.assert_array_equal(read_table(text.encode())["value"], values)


def test_a_missing_column_is_named_with_its_file():
    with pytest.raises(ValueError, match=r"runs\.csv has no column 'nfev'"):
        require_columns(read_table(CLEAN.encode(), name="runs.csv"), ["run", "nfev"])


def test_a_word_among_numbers_is_named_but_a_gap_is_nan():
    assert read_table(b"a,b\n1,n/a\n2,\n3,4\n")["b"].isna().tolist() == [True, True, False]
    with pytest.raises(ValueError, match=r"'b'.*row 2 has '#DIV/0!'"):
        require_columns(read_table(b"a,b\n1,2\n2,#DIV/0!\n"), ["b"], numeric=["b"])


def test_day_and_month_are_never_guessed():
    column = read_table(with_dates("01/02/2018", "03/04/2018").encode())["date"]
    assert column.tolist() == ["01/02/2018", "03/04/2018"]
    with pytest.raises(ValueError, match="day or the month first"):
        as_dates(column)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 20)
    with pytest.raises(ValueError, match="larger than the limit"):
        read_table(CLEAN.encode())
