"""The quick ways with text tables give what the general ones give."""

import csv
import io
import json
import math
import random
import re
import subprocess
import sys
from dataclasses import asdict
from itertools import product
from unittest import mock

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from gaugeblock import numerals
from gaugeblock.formats import arrow, arrow_cells, cells, dates, durations, fingerprints, instants, xlsx_text
from gaugeblock.formats.text_table import grid, head, parser, sorting, usual
from gaugeblock.formats.text_table.sorting import Sorter
from gaugeblock.formats.text_table.splitters import delimited
from gaugeblock.kinds.table import inner, surroundings, texts
from gaugeblock.kinds.table.columns import Columns

NAMES = ["t", "x1", "Time", "m", "kg", "s", "e", "E5", "nan", "inf", "NA", "zone", "variables", "column_2", "a b", "1"]
NUMBERS = ["1", "2", "3", "-40", "0.5", "-1.25e-03", "+7.", ".5", "1E5", "100", "1.000"]
ODD_CELLS = [
    "",
    "e",
    "-",
    "---",
    "1.2.3",
    " 1",
    "1,5",
    "1;5",
    "nan",
    "#",
    "VARIABLES = a b",
    "1 2",
    "1.5-100",
    "1e999",
    "9" * 19,
]


def test_the_usual_table_gives_the_result_that_the_search_gives(rig):
    chance, quick = random.Random(0), 0
    for _ in range(400):
        delimiter, names = (
            chance.choice(",;\t"),
            chance.sample(NAMES[: chance.choice([8, 8, 16])], chance.randint(1, 4)),
        )
        pools = [chance.choice([NUMBERS, NUMBERS[:4], NUMBERS[4:9]]) for _ in names]
        rows, end, sides = [list(map(chance.choice, pools)) for _ in range(7)], chance.choice(["\n", "\r\n"]), []
        for _ in range(2):
            if chance.random() < 0.4:
                chance.choice(rows)[-1:] = chance.choices(ODD_CELLS + NUMBERS, k=chance.choice([0, 1, 1, 1, 2]))
            sides.append("".join(delimiter.join(row) + end for row in (names, *rows)))
        keys = chance.choice([{}, {"key_columns": names[:1], "duplicate_keys": "in-order"}, {"value_column": "T"}])
        quick += usual.usual_table("a", sides[1].encode(), []) is not None
        result = rig.check(*sides, tolerance={"absolute": 3}, **keys)
        with mock.patch.object(usual, "usual_table", return_value=None):
            assert asdict(rig.check(*sides, tolerance={"absolute": 3}, **keys)) == asdict(result)
    assert quick > 60


def test_the_usual_float_is_a_float_by_the_full_rule():
    for cell in ("0.0", "-12.5", "1.5e+00", "-1.5E-99"):
        assert head._USUAL_FLOAT.fullmatch(cell) and head._CELL.fullmatch(cell).lastgroup == head.FLOAT


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
def test_the_grid_finds_the_cells_that_a_line_by_line_split_finds(delimiter):
    chance, splitter, found = random.Random(0), delimited(delimiter), 0
    for _ in range(150):
        width, numbers = chance.randint(1, 4), chance.choice([["1", "-2.5", "3e+00"], ["0.12345678", "-1.234567e-9"]])
        rows = [chance.choices(numbers, k=width) for _ in range(chance.choice([1, 7, 3000]))]
        for row in chance.choices(rows, k=chance.choice([0, 1, 2])):
            row[-1:] = chance.choices(["", "7", "7 ", " 7", "7 7", "7\x0c", "7,7"], k=chance.choice([0, 1, 2]))
        lines = [delimiter.join(row) for row in rows]
        data = "\n".join([*lines, ""]).encode()
        bounds = grid.cell_bounds(data, splitter, len(rows), width)
        if bounds is not None:
            found += 1
            texts = [data[start:end].decode().strip() for start, end in bounds.reshape(-1, 2).tolist()]
            assert [texts[n : n + width] for n in range(0, len(texts), width)] == list(map(splitter.split, lines))
    assert found > 40


def test_set_bits_are_found_however_crowded_their_bytes():
    chance = np.random.default_rng(0)
    for density in (0, 0.01, 0.05, 0.08, 0.5):
        mask = chance.random(4000) < density
        assert grid._set_bits(grid._packed(mask), int(mask.sum())).tolist() == np.flatnonzero(mask).tolist()


ODD_NUMBERS = [*ODD_CELLS, '"1"', '"NA"', " NA", "na", "1D2", "0x10", "1.5", "inf", "**", "NA", "1,"]


def test_the_grid_gives_the_result_that_the_csv_parser_gives(rig):
    chance, used = random.Random(0), 0
    for _ in range(150):
        delimiter = chance.choice(",;\t |")
        floats = chance.choice(
            [NUMBERS[4:], ["0.125", "-2.5D+01"], ["0,25", "-1,5e3", "7"] if delimiter == ";" else ["1."]]
        )
        pools = chance.choices([NUMBERS[:4], floats, floats], k=chance.randint(1, 4))
        rows, names, sides = [list(map(chance.choice, pools)) for _ in range(12)], list("tuvw"[: len(pools)]), []
        for _ in range(2):
            if chance.random() < 0.4:
                place = chance.randrange(len(pools))
                chance.choice(rows)[place] = chance.choice(ODD_NUMBERS)
            sides.append("".join(delimiter.join(row) + "\n" for row in (names, *rows)))
        keys = {"nonfinite": "match", "read": {"decimal": "," if "0,25" in floats else "."}}
        with mock.patch.object(parser, "_direct", wraps=parser._direct) as direct:
            result = rig.check(*sides, **keys)
        used += not direct.called
        with mock.patch.object(parser, "_as_grid", return_value=None):
            assert asdict(rig.check(*sides, **keys)) == asdict(result)
    assert used > 40


def test_cells_left_as_stored_give_the_result_that_their_text_gives(rig, monkeypatch):
    chance = random.Random(0)
    counts = [pa.int8(), pa.int64(), pa.timestamp("ms"), pa.timestamp("s", "UTC"), pa.duration("ns"), pa.duration("s")]
    for _ in range(100):
        kinds = [chance.choice(counts), chance.choice(counts[2:]), pa.bool_(), pa.list_(pa.float32())]
        pools = [
            [None, *range(-3, 40)],
            [0, 1, 1500] * 5 + [None, 10**10],
            [True, False, None],
            [[0.5, 1.0], [2.5], []],
        ]
        rows = [list(map(chance.choice, pools)) for _ in range(6)]
        for folder in (rig.ref, rig.out):
            columns = map(pa.array, zip(*rows, strict=True), kinds)
            parquet.write_table(pa.table(list(columns), list("kabc")), folder / "a.parquet")
            place = chance.randrange(4)
            chance.choice(rows)[place] = chance.choice(pools[place])
            rows = chance.choice([rows, chance.sample(rows, 6)])
        monkeypatch.setenv("GAUGEBLOCK_JOIN_MB", chance.choice(["256"] * 20 + ["0.0002"]))
        keys = {
            "reference": "a.parquet",
            "tolerance": {"absolute": 1.0},
            "key_columns": chance.choice([[], ["k"], ["k"]]),
        }
        quick = rig.result(**keys)
        with (
            mock.patch.object(Columns, "leave_as_stored"),
            mock.patch.object(inner, "paired_in_bulk", return_value=None),
        ):
            assert asdict(rig.result(**keys)) == asdict(quick)


def test_durations_are_read_in_bulk_as_one_by_one():
    starts = ["", "0:00:", "101:59:", "999999:00:", "0 days 00:01:", "1 day, 0:00:", "9999 days 23:59:", "-"]
    amounts = ["0", "07", "59.1", "07.000001", "30.123456789", "01.0000000001", "61", "9" * 15, "9" * 16]
    amounts += ["0.30000000000000004", "0.30000000000000003", "0.1234567890123456", "123456789012.345"]
    found = 0
    for cell in map("".join, product(starts, amounts, ["", "s", " s", "ms", " µs", "us", "ns", "h"])):
        if column := durations.in_seconds(arrow.from_texts(["NaT", cell, "0:00:01" if ":" in cell else "1 s"])):
            found += 1
            assert repr(column.values.item(1)) == repr(dates.seconds(cell))
            assert (column.values[2], column.missing.tolist()) == (1, [True, False, False])
    assert found > 70


def test_nested_cells_in_bulk_are_judged_as_they_are_cell_by_cell(rig):
    chance = random.Random(0)
    leaves = {pa.float32(): [0.5, 2.25, 7.0], pa.int16(): [1, 2, 40], pa.uint64(): [3, 2**63], pa.string(): ["a", "b"]}

    def kind_of_depth(depth):
        if depth and chance.random() < 0.5:
            return pa.struct({name: kind_of_depth(chance.randrange(depth)) for name in "xy"})
        return pa.list_(kind_of_depth(depth - 1)) if depth else chance.choice(list(leaves))

    def cell(kind):
        if chance.random() < 0.02:
            return None
        if pa.types.is_struct(kind):
            return {field.name: cell(field.type) for field in kind}
        if pa.types.is_list(kind):
            return [cell(kind.value_type) for _ in range(chance.choice([2, 2, 2, 2, 1, 0]))]
        return chance.choice(leaves[kind])

    for _ in range(120):
        kind, as_text = kind_of_depth(chance.randint(1, 2)), chance.random() < 0.3
        rows = [cell(kind) for _ in range(4)]
        for folder in (rig.ref, rig.out):
            parquet.write_table(pa.table({"v": pa.array(rows, kind)}), folder / "a.parquet")
            (folder / "a.csv").write_text("n;v\n" + "".join(f"1;{json.dumps(row)}\n" for row in rows))
            rows[chance.randrange(4)] = cell(kind)
        keys = {"reference": "a.csv" if as_text else "a.parquet", "tolerance": {"absolute": 2.0}}
        quick = rig.result(**keys)
        with (
            mock.patch.object(Columns, "leave_as_stored"),
            mock.patch.object(inner, "paired_in_bulk", return_value=None),
        ):
            assert asdict(rig.result(**keys)) == asdict(quick)


def test_plain_numbers_after_a_blank_line_are_sorted_as_any_line_is(rig):
    chance = random.Random(0)
    for _ in range(80):
        delimiter = chance.choice([",", " ", "\t", " , "])
        rows = [chance.choices(NUMBERS * 3 + ODD_CELLS, k=chance.choice([2] * 8 + [1, 3])) for _ in range(3)]
        text = "\n".join(map(delimiter.join, [["x", "y"], *[["1.5", "2.5"]] * 6, [], rows[0], [], *rows[1:], []]))
        quick = rig.check(text, text.replace("2.5", "2.6"))
        with mock.patch.object(Sorter, "_are_plain_numbers", lambda _, lines: np.zeros(len(lines), bool)):
            assert asdict(rig.check(text, text.replace("2.5", "2.6"))) == asdict(quick)


def test_a_sheet_is_spelled_as_python_and_its_csv_writer_spell_it(monkeypatch):
    chance = random.Random(0)
    monkeypatch.setattr(xlsx_text, "_CELLS_AT_ONCE", 100)
    numbers = [chance.gauss(0, 1) * 10 ** chance.randint(-7, 14) for _ in range(2000)]
    shown = [(number, repr(number)) for number in [*numbers, 1e-4, 1e15] if number % 1 or number == 1e15]
    shown += [(7.0, "7"), (-0.0, "0"), (1e8, "100000000"), (1e12, "1000000000000"), (3, "3"), (True, "true")] * 50
    shown += [(text, text.strip()) for text in ("", " é ", "a,b", '5"', "a\nb")] * 50
    for width in (1, 3):
        rows, expected = [chance.choices(shown, k=width) for _ in range(1000)], io.StringIO()
        csv.writer(expected, lineterminator="\n").writerows([text for _, text in row] for row in rows)
        assert xlsx_text.as_csv([[cell for cell, _ in row] for row in rows]).decode() == expected.getvalue()


def test_equal_lines_around_a_table_get_the_verdict_of_a_closer_look(rig):
    chance = random.Random(0)
    words = ["mesh", "64", "0.5", "=", "NaN", "-Inf", "****", "1e999", "1.5+400", "1.#QNAN", "2024-01-02", "9" * 400]
    for _ in range(60):
        lines = [f"# {' '.join(chance.choices(words, k=2))}\n" * chance.randint(0, 1) for _ in range(2)]
        text = f"{lines[0]}x,y\n1.5,2.5\n{lines[1]}3.5,4.5\n"
        keys = chance.choice([{}, {"tolerance": {"relative": 0.1}}, {"ignore_lines": ["mesh"]}, {"nonfinite": "match"}])
        quick = rig.check(text, text, **keys)
        with mock.patch.object(surroundings, "_MAY_NOT_BE_FINITE", re.compile("")):
            general = rig.check(text, text, **keys)
        assert (quick.result, quick.findings, quick.unchecked) == (general.result, general.findings, general.unchecked)


def test_lists_of_floats_in_bulk_are_judged_as_they_are_cell_by_cell(rig):
    chance = random.Random(0)
    usual, odd = [0.5, -2.0, 1e-17, 1e22, 0.1, -0.0, 1e5], [math.nan, math.inf, -math.inf, None]
    for _ in range(60):
        members = usual + chance.choice([[], [], odd])
        rows = [chance.choices(members, k=2) for _ in range(6)] + chance.choice([[], [], [None]])
        kind = chance.choice([pa.list_(pa.float64()), pa.large_list(pa.float32()), pa.list_(pa.float64(), 2)])
        for folder in (rig.ref, rig.out):
            parquet.write_table(pa.table({"v": pa.array(rows, kind)}), folder / "a.parquet")
            rows[chance.randrange(6)] = chance.choices(members, k=2 if "fixed" in str(kind) else chance.randint(0, 3))
        keys = {"reference": "a.parquet", "tolerance": {"absolute": 1.0}, "nonfinite": "match"}
        quick = rig.result(**keys)
        with (
            mock.patch.object(arrow_cells, "is_list", return_value=False),
            mock.patch.object(inner, "paired_in_bulk", return_value=None),
        ):
            general = rig.result(**keys)
        assert asdict(quick) == asdict(general)


def test_instants_are_respelled_in_bulk_as_one_by_one():
    days = ["2023-02-28", "2023-02-29", "2024-02-29", "2023-04-31", "2023-12-31", "0000-01-01", "2023-13-01", "a.T0"]
    days += ["1000-01-01", "8999-12-31", "9999-12-31", "2024-03-01", "1969-12-31"]
    clocks = ["", "T00:00:00", " 23:59:59", "T24:00:00", "T10:60:00", "T10:00:60", "T10:20"]
    ends = ["", "Z", ".0", ".000Z", ".50", ".010Z", ".", "+01:00", "-23:59", ".250+05:30", "+24:00", "+0100"]
    spelled = list(map("".join, product(days, clocks, ends)))
    expected = [dates.one_spelling(cell) or cell for cell in spelled]
    assert texts.with_dates_alike(arrow.from_texts(spelled)).to_pylist() == expected


@pytest.mark.parametrize(
    "stated", ["%d/%m/%Y %H:%M:%S", "%m.%d.%Y", "%Y%m%d%H%M", "%Y-%d-%m %H:%M:%S.%f", "%Y-%m-%dT%H:%MZ", "%d %b %Y"]
)
def test_dates_in_a_stated_format_are_respelled_in_bulk_as_one_by_one(stated):
    chance = random.Random(0)
    fields = {"Y": ["2024", "2023", "0999"], "f": ["5", "000", "120000", "1234567"], "b": ["Feb"]}
    numbers = ["01", "02", "12"] * 3 + ["00", "7", "13", "24", "29", "31", "60"]
    spelled = [re.sub("%(.)", lambda found: chance.choice(fields.get(found[1], numbers)), stated) for _ in range(600)]
    spelled += ["2024-03-04 05:06:07", "2024-03-04 05:06:07.5", "", "word"]
    expected = [dates.one_spelling(cell, stated) or cell for cell in spelled]
    assert texts.with_dates_alike(arrow.from_texts(spelled), stated).to_pylist() == expected
    assert any(instants.dates_in_bulk(arrow.from_texts(spelled), stated).to_pylist()) == ("%b" not in stated)


def test_complex_cells_are_read_in_bulk_as_one_by_one():
    parts = ["1", "2.", ".5", "1.5e-3", "1.E+2", "0", "1e999"]
    for sign, real, between, imaginary, frame in product(["", "-", "+"], parts, "+-", parts, ["({}j)", "{}i", "({}j"]):
        cell = frame.format(sign + real + between + imaginary)
        found = cells._usual_complex(arrow.from_texts([cell]))
        assert repr(None if found is None else found.item()) == repr(numerals.to_complex(cell))
    column = ["(1-2j)", "-3e-1+4E+1i", "+5.-.5j"]
    assert cells._usual_complex(arrow.from_texts(column)).tolist() == [1 - 2j, -0.3 + 40j, 5 - 0.5j]


def test_counting_quotes_folds_the_lines_that_the_pattern_folds():
    chance, splitter = random.Random(0), delimited(",")
    pieces = ["1", "", '"a\nb"', '"a,""\n"""', '"c"', '"\n"'] * 5 + ['5"', ' "a\nb"', '"', '"a\n"b']
    for _ in range(300):
        data = "".join(cell + chance.choice(",\n") for cell in chance.choices(pieces, k=6)).encode() + b"\n"
        with mock.patch.object(type(splitter), "_are_quotes_tidy", return_value=False):
            expected = splitter.fold(data)
        assert splitter.fold(data) == expected


def test_a_small_table_loads_no_other_kind_or_format(rig):
    rig.pair("a.csv", *["x,y\n1.5,2.5\n"] * 2).contract(reference="a.csv")
    code = "import sys, gaugeblock; assert gaugeblock.verify('ref', 'out'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    kinds = {name.split(".")[2] for name in loaded if re.fullmatch(r"gaugeblock\.kinds\.\w+\.compare", name)}
    unused = "mesh|vtk|exodus|hdf5|netcdf|zarr|parquet|xlsx|jsonl|lexer|statistics|curves|calls|pyretis"
    assert kinds == {"table"}
    assert not [name for name in loaded if re.match(rf"gaugeblock\..*(?:{unused})|concurrent|rich|jinja2", name)]


def test_a_fingerprint_does_not_depend_on_the_other_strings():
    for size in range(11):
        alike = [letter * size for letter in "ab"]
        together = fingerprints.of_strings(arrow.from_texts([*alike, "of another size"]))[:2]
        assert (fingerprints.of_strings(arrow.from_texts(alike)) == together).all()


def test_counting_quotes_finds_the_fields_that_the_pattern_finds():
    chance, splitter = random.Random(0), delimited(",")
    pieces = ["1", "", '"a,b"', '"a,""\r"""', '"c"', '""'] * 5 + ['5"', ' "a,b"', '"', '"a,"b']
    for _ in range(300):
        rows = [chance.choices(pieces, k=chance.randint(1, 3)) for _ in range(3)]
        lines = arrow.from_texts([",".join(row) + "\n" for row in rows])
        with mock.patch.object(sorting, "_are_quoted_whole", return_value=False):
            expected, unclosed = sorting._count_fields(lines, splitter)
        fields, is_open = sorting._count_fields(lines, splitter)
        assert fields.tolist() == expected.tolist()
        assert np.any(is_open) == np.any(unclosed)
