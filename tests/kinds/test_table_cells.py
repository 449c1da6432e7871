"""Cells that are more than plain numbers or plain text."""

import datetime
import io
import json
import math
import subprocess
import sys
from decimal import Decimal

import pandas
import pyarrow as pa
import pytest
from pyarrow import parquet
from rig import CLOSE, verdict

from gaugeblock.formats import dates

INSTANT = "2024-03-01 18:30:00"


def column(*cells):
    return "n,v\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(cells))


def stored(values, **keys):
    table = values if isinstance(values, pa.Table) else pa.table({"n": range(len(values)), "v": values}, **keys)
    parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-01T18:30", "2024-03-01T18:30:00.000", "2024/3/1 18:30:00", "2024.03.01 6:30 PM", "20240301T183000"),
        *("1 Mar 2024 18:30", "01-MAR-2024 18:30:00", "March 1st, 2024 at 6:30 pm", "Fri Mar  1 18:30:00 2024"),
        *("Friday, 1 March 2024, 18:30", "2024-Mar-01 18:30", "2024-W09-5T18:30"),
    ],
)
def test_one_instant_in_many_spellings(rig, text):
    assert dates.one_spelling(text) == INSTANT
    assert verdict(rig.check(column(INSTANT), column(text))) == "pass"
    assert verdict(rig.check(column(INSTANT), column(text), key_columns=["v"])) == "pass"
    assert verdict(rig.check(column("2024-03-01 18:30:01"), column(text))) == "content-mismatch"
    assert verdict(rig.check(column("2024-03-01 18:30:01"), column(text), key_columns=["v"])) == "id-mismatch"


@pytest.mark.parametrize(
    ("reference", "actual", "is_same"),
    [
        ("2024-03-01", "2024-03-01T00:00:00", True),
        ("2024-03-01", "2024-02-29 24:00", True),
        ("2024-03-01T00:30:00Z", "2024-02-29 19:30-05:00", True),
        ("2024-03-01T12:00:00+0530", "2024-03-01 06:30 UTC", True),
        ("2024-03-01T00:30:00Z", "2024-03-01T00:30:00", False),
        ("2024-03-01 00:00:00.000000001", "2024-03-01 00:00:00.000000002", False),
        ("2024-03-01 12:00 AM", "2024-03-01 12:00", False),
        ("Mon 1 Mar 2024", "Fri 1 Mar 2024", False),
        ("2024-02-30", "2024-03-01", False),
    ],
)
def test_which_instants_are_the_same(rig, reference, actual, is_same):
    assert (rig.check(column(reference), column(actual)).result == "pass") == is_same


@pytest.mark.parametrize("keys", [{}, {"key_columns": ["v"]}])
def test_day_or_month_first_is_never_guessed(rig, keys):
    result = rig.check(column("2024-03-13"), column("13/03/2024"), **keys)
    assert (result.result, "read.dates" in result.hints[0]) == ("fail", True)
    assert verdict(rig.result(reference="a.csv", read={"dates": "%d/%m/%Y"}, **keys)) == "pass"
    formats = {"read": {"dates": "%d/%m/%Y"}, "reference_read": {"dates": "%m/%d/%Y"}}
    assert rig.check(column("01/03/2024"), column("01/03/2024"), **formats, **keys).result == "fail"
    rig.contract(reference="a.csv", read={"dates": "dd/mm/yyyy"}).run("verify").expect(2, "strptime")


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        *(("0:01:30.5", 90.5), ("1 day, 0:00:01", 86401), ("0 days 00:01:30", 90), ("-1 days +23:59:59", -1)),
        *(("2-00:00:00", 172800), ("PT1M30S", 90), ("P1DT1H", 90000), ("1.5 s", 1.5), ("250ms", 0.25), ("1h30m", 5400)),
        *(("1:30", None), ("5m", None), ("3d", None), ("P1M", None), ("P", None), ("s", None)),
    ],
)
def test_durations_are_seconds(text, seconds):
    assert dates.seconds(text) == seconds


@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        (["0:01:30"], ["PT90.4S"], {"tolerances": {"v": {"absolute": 0.5}}}, "pass"),
        (["0:01:30"], ["PT90.6S"], {"tolerances": {"v": {"absolute": 0.5}}}, "tolerance-failure"),
        (["0:01:30"], ["90.4 s"], {"tolerance": {"absolute": 0.5}, "value_column": "v"}, "pass"),
        (["0:01:30"], ["90"], {}, "content-mismatch"),
        (["0:01:30", "NaT"], ["0:01:30", "NaT"], {}, "nonfinite-result"),
        (["(1.5+2j)", "3j", "4"], ["1.5 + 2.0000001i", "0+3j", "(4-0j)"], {"tolerance": CLOSE}, "pass"),
        (["(1.5+2j)"], ["(1.5-2j)"], {"tolerance": CLOSE}, "tolerance-failure"),
        (["(1.5+2j)", "(nan+nanj)"], ["(1.5+2j)", "(nan+nanj)"], {}, "nonfinite-result"),
        (["1.5", "#DIV/0!"], ["1.5", "#DIV/0!"], {}, "nonfinite-result"),
        (["1.5", "#VALUE!"], ["1.5000001", "#VALUE!"], {"tolerance": CLOSE, "nonfinite": "match"}, "pass"),
        (["1i"], ["1j"], {}, "content-mismatch"),
        (["[1.5, 2]"], ["[1.5000001,2]"], {"tolerance": CLOSE}, "pass"),
        (["[1.5, 10000000]"], ["[1.5, 10000001]"], {"tolerance": CLOSE}, "tolerance-failure"),
        (["10000001", "nan"], ["10000002", "nan"], {"tolerance": CLOSE, "nonfinite": "match"}, "tolerance-failure"),
        (["nan", "10000001"], ["nan", "10000001"], {"tolerance": CLOSE, "nonfinite": "match"}, "pass"),
        (["9007199254740993"], ["9007199254740992.0"], {}, "tolerance-failure"),
        (["9007199254740993"], ["9007199254740992.0"], {"tolerance": {"ulps": 0}}, "tolerance-failure"),
        (["0.5", "9007199254740993"], ["0.5", "9007199254740992"], {}, "tolerance-failure"),
        (["0.5", "1e400"], ["0.5", "1e400"], {"nonfinite": "match"}, "nonfinite-result"),
        (["0.5", "inf"], ["0.5", "Infinity"], {"nonfinite": "match"}, "pass"),
        (["0.5-100"], ["0.9-250"], {"tolerance": {"absolute": 1e-12}}, "content-mismatch"),
        (["0.5E-01", "0.5-100"], ["0.5E-01", "0.9-250"], {"tolerance": {"absolute": 1e-12}}, "pass"),
        (["1.000000+7"], ["1.040000+7"], {"tolerance": {"absolute": 0.05}}, "tolerance-failure"),
    ],
)
@pytest.mark.parametrize("way", ["plain", "quoted", "spilled"])
def test_what_a_cell_holds(rig, monkeypatch, reference, actual, keys, expected, way):
    sides = [column(*cells) for cells in (reference, actual)]
    if way == "plain" and "," not in "".join(reference):
        sides = [side.replace('"', "") for side in sides]
    if way == "spilled":
        monkeypatch.setenv("GAUGEBLOCK_JOIN_MB", "0")
        sides = [sides[0] + f'x,"{reference[0]}"\n', sides[1].replace("\n", f'\nx,"{actual[0]}"\n', 1)]
        keys = keys | {"key_columns": ["n"]}
    assert verdict(rig.check(*sides, **keys)) == expected


@pytest.mark.parametrize(
    ("reference", "actual", "expected"),
    [
        ([[0.25, 0.5]], [[0.25, 0.50000001]], "pass"),
        ([[0.25, 0.5]], [[0.25, 0.6]], "tolerance-failure"),
        ([[0.25], [0.5, 1.5]], [[0.25, 0.5], [1.5]], "content-mismatch"),
        ([[1.0, math.nan]], [[1.0, math.nan]], "nonfinite-result"),
        ([{"x": math.inf, "s": "a"}], [{"x": math.inf, "s": "a"}], "nonfinite-result"),
        ([{"x": 1.5, "s": "1.5"}], [{"x": 1.5, "s": "1.5000001"}], "content-mismatch"),
        ([{"x": [[1.5]], "s": True}], [{"s": True, "x": [[1.5000001]]}], "pass"),
        ([[1.5], [2.5]], [[1.5], None], "content-mismatch"),
    ],
)
@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
def test_numbers_in_nested_cells_are_numbers(rig, reference, actual, expected, name):
    def lines(cells):
        return "".join(json.dumps({"n": n, "v": cell}) + "\n" for n, cell in enumerate(cells))

    write = stored if name == "a.parquet" else lines
    assert verdict(rig.check(write(reference), write(actual), name, tolerance=CLOSE)) == expected


@pytest.mark.parametrize(
    ("reference", "actual", "expected"),
    [
        ([Decimal("1234567.000000000001")], [Decimal("1234567.000000000002")], "tolerance-failure"),
        ([Decimal("0.1")], [Decimal("0.10000000000000000001")], "tolerance-failure"),
        ([Decimal("0.100000000000000000000")], [0.1], "pass"),
        (pa.array(["007"], pa.string_view()), pa.array(["7"], pa.string_view()), "content-mismatch"),
        (pa.array([5], pa.duration("s")), pa.array([5000], pa.duration("ms")), "pass"),
        (pa.array([5], pa.duration("s")), pa.array([5], pa.duration("ms")), "tolerance-failure"),
        (pa.array([0], pa.timestamp("s", "UTC")), pa.array([0], pa.timestamp("ns", "Asia/Tokyo")), "pass"),
        (pa.array([1], pa.timestamp("ns")), pa.array([2], pa.timestamp("ns")), "content-mismatch"),
        ([datetime.date(2024, 3, 1)], [datetime.datetime(2024, 3, 1)], "pass"),
        (*(pa.array([10**18 + n], pa.duration("ns")) for n in (1, 2)), "tolerance-failure"),
        (["a", None], ["a", ""], "content-mismatch"),
        (["a"], ["a "], "content-mismatch"),
        ([b"\xff\x00"], [b"\xff\x01"], "content-mismatch"),
        (*(pa.array([[("k", x)]], pa.map_(pa.string(), pa.float64())) for x in (1.5, 2.5)), "tolerance-failure"),
        (*(pa.array([[1.5, x]], pa.list_(pa.float64(), 2)) for x in (1.5, 2.5)), "tolerance-failure"),
    ],
    ids=range(15),
)
def test_parquet_types(rig, reference, actual, expected):
    assert verdict(rig.check(stored(reference), stored(actual), "a.parquet")) == expected


def test_a_small_integer_beside_one_of_64_bits_in_a_list(rig):
    text = f"n;v\n1;[3, {2**63}]\n"
    assert rig.check(text, text).result == "pass"
    assert rig.check(text, text.replace("808]", "809]")).failed_values == 1


def test_nanoseconds_are_read_without_pandas(rig):
    table = pa.table({"d": pa.array([1001], pa.duration("ns")), "t": pa.array([[1]], pa.list_(pa.timestamp("ns")))})
    table = table.append_column("v", pa.array([[1.0, 2.5]]))
    rig.pair("a.parquet", stored(table), stored(table)).contract(reference="a.parquet")
    code = "import sys, gaugeblock; assert gaugeblock.verify('ref', 'out'); assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("reference", "actual", "expected"),
    [
        (pandas.RangeIndex(1990, 1992, name="year"), pandas.RangeIndex(2010, 2012, name="year"), "tolerance-failure"),
        (pandas.RangeIndex(1990, 1992, name="year"), pandas.Index([1990, 1991], name="year"), "pass"),
        (pandas.RangeIndex(2), pandas.RangeIndex(1, 3), "schema-mismatch"),
        (pandas.RangeIndex(2), pandas.Index([0, 1]), "pass"),
    ],
)
def test_a_pandas_index_counts_unless_it_is_the_default(rig, reference, actual, expected):
    sides = (pandas.DataFrame({"x": [1.5, 2.5]}, index).to_parquet() for index in (reference, actual))
    assert verdict(rig.check(*sides, "a.parquet")) == expected
