"""Pairing rows: its pieces against plain Python, and whole tables that span many blocks."""

import random
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import verdict

from gaugeblock.formats import lines
from gaugeblock.formats.batch import Batch
from gaugeblock.kinds.restart import repeated
from gaugeblock.kinds.table.join import Index, stable_order

# Few values, alike in their first or last bits, so that buckets and runs are crowded.
hashes = st.lists(
    st.builds(lambda high, low: (high << 61) + low, st.integers(0, 7), st.integers(0, 5)), min_size=1, max_size=40
)


@given(hashes)
def test_the_order_is_stable(values):
    assert stable_order(np.array(values, np.uint64)).tolist() == sorted(range(len(values)), key=values.__getitem__)


@given(hashes, st.lists(hashes, max_size=3), st.booleans())
def test_the_index_hands_out_each_row_once_and_in_order(held, lookups, is_unique):
    held = list(dict.fromkeys(held)) if is_unique else held
    index, waiting = Index(Batch({}, np.arange(len(held)) + 100, np.array(held, np.uint64))), defaultdict(list)
    for row, value in enumerate(held):
        waiting[value].append(row)
    for values in lookups:
        assert index.find(np.array(values, np.uint64)).tolist() == [
            waiting[v].pop(0) if waiting[v] else -1 for v in values
        ]
    left = [
        (row, value)
        for batch in index.left_over()
        for row, value in zip(batch.positions, batch.fingerprints, strict=True)
    ]
    assert left == sorted((row + 100, value) for value, rows in waiting.items() for row in rows)


def test_an_automatic_overlap_is_the_longest_one():
    chance = random.Random(0)
    for _ in range(3000):
        before, after = (np.array(chance.choices([0, 0, 1], k=chance.randint(0, 9))) for _ in range(2))
        longest = max(
            n for n in range(min(len(before), len(after)) + 1) if list(before[len(before) - n :]) == list(after[:n])
        )
        assert repeated("auto", len(before), len(after), lambda i, j, a=before, b=after: a[i] == b[j], "") == longest


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 16)


def keyed(keys):
    return "k,x\n" + "".join(f"{key},0.5\n" for key in keys)


@pytest.mark.parametrize("budget", ["256", "0.0003"])
@pytest.mark.parametrize("actual", [[*range(29, 4, -1), "a", "b"], [0, 1, 2, 3, "a", *range(9, 30), "b"]])
def test_every_block_of_both_sides_reaches_the_join(rig, small_blocks, monkeypatch, budget, actual):
    monkeypatch.setenv("GAUGEBLOCK_JOIN_MB", budget)
    result = rig.check(keyed(range(30)), keyed(actual), key_columns=["k"])
    assert (result.compared_rows, result.missing_rows, result.extra_rows) == (25, 5, 2)
    assert result.message == "5 rows of the reference missing from the actual; 2 rows in the actual alone"


@pytest.mark.parametrize(
    ("reference", "actual", "side", "rows"),
    [
        ([*range(20), 3], [*range(20), 3], "ref", "4 and 21"),
        *((range(20), [*range(20), key], "out", f"{key + 1} and 21") for key in range(20)),
        (range(20), [*range(20), "a", "b", "c", "b"], "out", "22 and 24"),
        ([], ["a", "b", "a"], "out", "1 and 3"),
    ],
)
def test_a_key_repeated_blocks_apart_is_found(rig, small_blocks, reference, actual, side, rows):
    result = rig.check(keyed(reference), keyed(actual), key_columns=["k"])
    assert (verdict(result), f"{side}/a.csv: rows {rows} have the same key (1 repeat" in result.message) == (
        "schema-mismatch",
        True,
    )


@pytest.mark.parametrize("drift", [-0.2, 0.2])
def test_a_numeric_key_pairs_with_its_nearest(rig, drift):
    times = [-3, 0, 1, 2, 5, ""]
    reference = "t,x\n" + "".join(f"{t},{n}.5\n" for n, t in enumerate(times))
    actual = "t,x\n" + "".join(f"{t if t == '' else t + drift},{n}.5\n" for n, t in reversed(list(enumerate(times))))
    assert verdict(rig.check(reference, actual, key_columns=["t"], key_tolerances={"t": {"absolute": 0.25}})) == "pass"


def test_a_peak_in_a_later_block_governs_the_earlier_ones(rig, small_blocks):
    table = "u,v\n{},0.5\n" + "0.5,0.5\n" * 9 + "1000.5,0.5\n0.5,0.5\n"
    tolerance = {"relative": 1e-3, "scale": "peak"}
    assert [verdict(rig.check(table.format(0.5), table.format(u), tolerance=tolerance)) for u in (1.25, 1.75)] == [
        "pass",
        "tolerance-failure",
    ]
    assert verdict(rig.check("u\n0.001\n", "u\n0.0011\n", tolerance=tolerance)) == "tolerance-failure"


def test_counts_add_up_over_blocks(rig, small_blocks):
    result = rig.check("s,x\n" + "a,0.5\n" * 30, "s,x\n" + "b,****\n" * 15 + "b,\n" * 15)
    assert (result.compared_values, result.failed_values, len(result.findings)) == (60, 60, 40)
    told = [(each.place, each.component, each.reference, each.actual) for each in result.findings]
    assert told[::19] == [("row 1", "x", 0.5, "*****"), ("row 20", "x", 0.5, "missing"), ("row 19", "s", "a", "b")]


@pytest.mark.parametrize(
    ("first", "again", "repeats"),
    [
        ("7,100.0,", "7,100.05,", True),
        ("7,100.0,", "7,100.2,", False),
        ("7,100.0,", "8,100.0,", False),
        ("7,100.0,", "7,100.0,0", False),
        ("7,100.0,0", "7,100.0,", False),
    ],
)
def test_a_row_repeats_only_if_every_column_would_pass(rig, first, again, repeats):
    rig.pair("1.csv", None, f"n,u,e\n1,100.0,2\n{first}\n").pair("2.csv", None, f"n,u,e\n{again}\n")
    keys = {
        "nonfinite": "match",
        "tolerances": {"u": {"relative": 1e-3, "scale": "peak"}},
        "actual": ["1.csv", "2.csv"],
    }
    for overlap in ("auto", 1):
        assert (rig.check(f"n,u,e\n1,100.0,2\n{first}\n", None, overlap=overlap, **keys).result == "pass") == repeats


@pytest.mark.parametrize(("reference", "actual"), [("", "0"), ("0", ""), ("", "nan"), ("***", "nan"), ("nan", "***")])
def test_unlike_gaps_never_match(rig, reference, actual):
    assert (
        verdict(rig.check(f"n,x\n1,2\n2,{reference}\n", f"n,x\n1,2\n2,{actual}\n", nonfinite="match"))
        == "nonfinite-result"
    )


def test_a_document_of_nan_alone_is_not_empty(rig):
    assert (
        verdict(rig.check("[NaN]", "[NaN]", "a.json", kind="tree", nonfinite="match", allow_empty=True))
        == "nothing-compared"
    )
