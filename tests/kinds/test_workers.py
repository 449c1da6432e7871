"""A large table on several threads: the same report as on none, whatever the blocks hold."""

import random
import threading
from dataclasses import asdict
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import fresh_rig

from gaugeblock import limits
from gaugeblock.formats import jsonl, jsonl_flat, lines, scanning, workers
from gaugeblock.formats.text_table import table
from gaugeblock.kinds.table import compare

CLOSE = {"relative": 1e-6}
TOLERANCES = [CLOSE, CLOSE | {"scale": "peak"}, CLOSE | {"up_to_sign": True}, CLOSE | {"period": 7.0}, {"mse": 1e-9}]
ODD_CELLS = ["", "NA", "nan", "1.5D+00", "*****", "word", "0x10", "9" * 20, '"2,5"']
ODD_LINES = ["", "# a comment 1.5", "id,x,n", "1,2", "the end"]


def random_sides(chance):
    """Mostly the same bytes. `n` turns to fractions on the way, so the parser's guess changes under the workers."""
    turn = chance.randrange(150)
    rows = [[f"{n}", repr(chance.gauss(0, 1)), f"{n + 0.5 if n > turn else n}"] for n in range(chance.randint(60, 120))]

    def disturbed(rows, count):
        rows = [list(row) for row in rows]
        for row in chance.sample(rows[8:], count):
            choice = chance.randrange(4)
            if choice == 0:
                row[:] = [chance.choice(ODD_LINES)]
            else:
                row[-1] = chance.choice(ODD_CELLS) if choice == 1 else repr(chance.random())
        return rows

    reference = disturbed(rows, chance.choice([0, 0, 1, 3]))
    actual = disturbed(reference, chance.choice([0, 1, 2, 30]))
    if chance.random() < 0.3:
        actual[40:] = chance.sample(actual[40:], len(actual) - 40)
    end = chance.choice(["\n", "\r\n"])
    return [end.join(["id,x,n", *map(",".join, side), ""]) for side in (reference, actual)]


@pytest.fixture(autouse=True, scope="module")
def every_table_is_large():
    with mock.patch.object(limits, "PREAMBLE_BYTES", 200), mock.patch.object(lines, "BLOCK_BYTES", 150):
        yield


@settings(max_examples=100)
@given(st.integers(0, 2**32), st.sampled_from(TOLERANCES), st.booleans(), st.sampled_from(["fail", "match"]))
def test_any_number_of_threads_gives_the_report_that_none_gives(seed, tolerance, has_key, nonfinite):
    sides = random_sides(random.Random(seed))
    keys = {"tolerance": tolerance, "nonfinite": nonfinite, "key_columns": ["id"] if has_key else []}
    with fresh_rig() as rig:
        with mock.patch.object(compare, "_lend_workers"):
            expected = asdict(rig.check(*sides, **keys))
        for count in (2, 5):
            with mock.patch.object(workers, "cores", return_value=count):
                assert asdict(rig.check(*sides, **keys)) == expected


ODD_VALUES = [
    "null",
    "NaN",
    "Inf",
    "1e999",
    "9" * 19,
    "7",
    "7.0",
    "true",
    '" a "',
    '"\\ud800"',
    '"é\u00a0"',
    '""',
    "[1]",
]
ODD_OBJECTS = ["", "null", "{}", "{} {}", '{"x": 1, "x": 1}', '{"new": 1}', '{"x":\n1.5}', "{}\n\n{} {}"]


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.sampled_from([[], ["id"], ["name"]]))
def test_arrow_reads_json_lines_as_the_general_parser_does(seed, key_columns):
    chance = random.Random(seed)
    rows = [{"id": str(n), "name": f'"é {n}"', "x": repr(chance.random()), "n": str(n % 3)} for n in range(20)]

    def side():
        for row in chance.sample(rows, chance.choice([0, 1])):
            row[chance.choice(list(row))] = chance.choice(ODD_VALUES)
        lines = ["{" + ", ".join(f'"{name}": {value}' for name, value in row.items()) + "}" for row in rows]
        if chance.random() < 0.15:
            lines[chance.randrange(20)] = chance.choice(ODD_OBJECTS)
        return "\n".join(lines)

    sides = side(), side()
    keys = {"tolerance": CLOSE, "nonfinite": "match", "key_columns": key_columns, "read": {"format": "jsonl"}}
    with fresh_rig() as rig, mock.patch.object(jsonl, "_FIRST_LINES", 1):
        quick = asdict(rig.check(*sides, **keys))
        with mock.patch.object(jsonl_flat, "fields_of", return_value=None):
            assert asdict(rig.check(*sides, **keys)) == quick


def test_equal_blocks_are_parsed_once_and_still_judged(rig, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 4)
    rows = [f"{n}.25,{n}.75\n" for n in range(1000, 1300)]
    text = "x,y\n" + "".join(rows)

    def parses(actual):
        with mock.patch.object(table, "attempt", wraps=table.attempt) as attempt:
            result = rig.check(text, actual, tolerance={"absolute": 0.5})
        assert (result.result, result.compared_values) == ("pass", 600)
        return len(attempt.call_args_list)

    once, moved = parses(text), text.replace("1200.75", "1200.95")
    assert (parses(text.replace(".75", ".76")), parses(moved)) == (2 * once, once + 1)
    assert rig.check(text, moved, tolerance=CLOSE).worst_key == "row 201"
    text = text.replace("1200.75", "nan")
    assert rig.check(text, text, tolerance=CLOSE).classification == "nonfinite-result"


def test_no_thread_outlives_a_comparison_that_stops_early(rig):
    text, threads = "x,y\n" + "1.5,2.5\n" * 500, threading.active_count()
    assert rig.check(text, text[:1000] + "1,2,3,4\n" + text[4:]).classification == "schema-mismatch"
    assert threading.active_count() == threads


@given(st.lists(st.sampled_from([b"\r\n", b"\n", b"\r", b"0x", b"0", b"x"]), max_size=12))
def test_the_searches_in_long_blocks_are_those_of_python(words):
    data = b"".join(words) * 9000
    assert scanning.count(data, b"0x") == data.count(b"0x")
    assert scanning.count(data, b"x") == data.count(b"x")
    assert scanning.with_line_feeds(data) == data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(
        b"\r", b"\n"
    )


def test_blocks_with_empty_lines_parse_as_they_are_sorted(rig):
    chance = random.Random(0)
    for _ in range(60):
        delimiter = chance.choice(", ")
        others = [""] * 20 + chance.choice([[], [], [" ", "x y", "the end", "1", "NA,NA", "# 1.5"]])
        body = [
            chance.choice(others) if n > 5 and chance.random() < 0.2 else f"{n}.5{delimiter}2.5" for n in range(150)
        ]
        text = "\n".join([f"x{delimiter}y", *body, ""])
        sides = text, text.replace("2.5\n\n", "2.6\n\n", 3)
        quick = asdict(rig.check(*sides))
        with mock.patch.object(table, "_without_empty_lines", lambda block: block):
            general = asdict(rig.check(*sides))
        assert quick == general


def test_short_parts_are_parsed_together(rig):
    text = "".join(f"frame\n{n}.5 1.5\n{n}.5 2.5\n" for n in range(100))
    keys = {"read": {"start": "^frame", "occurrence": "all"}}
    with mock.patch.object(table, "attempt", wraps=table.attempt) as attempt:
        result = rig.check(text, text.replace("70.5 2.5", "70.5 2.6"), "a.dat", **keys)
    assert (result.failed_values, result.compared_rows, result.worst_key) == (1, 200, "row 142")
    assert attempt.call_count < 60
