import os
from unittest import mock

import numpy as np
import pytest
from rig import CLOSE, verdict

from gaugeblock.formats import fingerprints, lines

LONG = {"key_columns": ["node", "component"], "value_column": "value", "unit_column": "unit"}


def long_table(*rows):
    return "node,component,unit,value\n" + "".join(f"{row}\n" for row in rows)


def test_the_figures_of_a_pass(rig):
    reference, actual = long_table("7,U1,mm,200", "7,U2,mm,-10"), long_table("7,U2,mm,-10.000003", "7,U1,mm,200.000004")
    result = rig.check(reference, actual, tolerance=CLOSE, **LONG)
    assert (verdict(result), result.compared_rows, result.worst_key, result.worst_component) == (
        "pass",
        2,
        "7|U2",
        "U2",
    )
    figures = [result.max_abs_error, result.max_rel_error, result.rms_error, result.tolerance_used]
    assert figures == pytest.approx([4e-6, 3e-7, 5e-6 / 2**0.5, 0.3])


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (["7,U1,mm,2.6"], "tolerance-failure"),
        (["7,U1,m,2.6"], "unit-or-coordinate-mismatch"),
        (["7,U1,m,inf"], "nonfinite-result"),
        (["7,U1,mm,"], "nonfinite-result"),
        (["7,U1,mm,****"], "nonfinite-result"),
        (["7,U1,m,inf", "8,U1,mm,1"], "id-mismatch"),
        (["07,U1,mm,2.5"], "id-mismatch"),
        ([], "id-mismatch"),
        (["7,U1,mm,2.5", "7,U1,mm,2.5"], "schema-mismatch"),
        (["8,U1,mm,2.5", "8,U1,mm,2.5"], "schema-mismatch"),
        (["7,U1,mm,diverged"], "schema-mismatch"),
        (["7,U1,mm,0x10"], "schema-mismatch"),
        (["7,U1,2.5"], "schema-mismatch"),
        (["7,U1,mm,2.5,9"], "schema-mismatch"),
    ],
)
def test_classifications_and_their_precedence(rig, actual, expected):
    assert verdict(rig.check(long_table("7,U1,mm,2.5"), long_table(*actual), tolerance=CLOSE, **LONG)) == expected


@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        ("x,y\n0.5,2.5\n", "x\n0.5\n", {}, "schema-mismatch"),
        ("x\n0.5\n", "x,y\n0.5,2.5\n", {}, "schema-mismatch"),
        ("x\n0.5\n", "x,y\n0.5,2.5\n", {"ignore_columns": ["y"]}, "pass"),
        ("x,y\n0.5,2.5\n", "x\n0.5\n", {"value_column": "x", "required_columns": ["y"]}, "schema-mismatch"),
        ("x,y\n0.5,2.5\n", "x,z\n0.5,2.5\n", {"rename": {"z": "y"}}, "pass"),
        ("x,x\n0.5,2.5\n", "x,x\n0.5,2.5\n", {}, "schema-mismatch"),
        ("p_MPa\n0.5\n", "p_mPa\n0.5\n", {}, "schema-mismatch"),
        ("g [mS]\n0.5\n", "g [ms]\n0.5\n", {}, "schema-mismatch"),
        ("g [S]\n0.5\n", "g [s]\n0.5\n", {}, "schema-mismatch"),
        ("TIME (S),T\n0.5,1\n", "time (s),t\n0.5,1\n", {}, "pass"),
        ("x,y\n0.5,-\n", "x,y\n0.5,****\n", {"unavailable_terms": ["y"]}, "nonfinite-result"),
        ("MPa\n0.5\n", "mPa\n0.5\n", {}, "schema-mismatch"),
        ("Mass\n0.5\n", "mass\n0.5\n", {"tolerances": {"MASS": {}}}, "pass"),
        ("x\n0.5\n", "", {}, "schema-mismatch"),
        ("", "", {}, "nothing-compared"),
        ("x\n", "x\n", {}, "nothing-compared"),
        ("x\n", "x\n", {"allow_empty": True}, "pass"),
        ("x\n0.5\n", "x\n0.5\n", {"allow_empty": True, "ignore_columns": ["x"]}, "nothing-compared"),
        ("x\n0.5\n", "x\n0.5\n", {"ignore_columns": ["y"]}, "upstream-contract"),
        ("x\n0.5\n", "x\n0.5\n", {"unavailable_terms": ["y"]}, "upstream-contract"),
        ("x,y\n0.5,\n", "x,y\n0.5,NaN\n", {"unavailable_terms": ["y"]}, "pass"),
        ("x,y\n0.5,-\n", "x,y\n0.5,3\n", {"unavailable_terms": ["y"]}, "schema-mismatch"),
        ("x,y\n0.5,\n", "x\n0.5\n", {"unavailable_terms": ["y"], "value_column": "x"}, "schema-mismatch"),
        ("x,y\n0.5,\n", "x,y\n0.5,***\n", {"unavailable_terms": ["y"]}, "nonfinite-result"),
        ("x,y\n0.5,1\n1.5,\n", "x,y\n0.5,1\n1.5,nan\n", {"nonfinite": "match"}, "nonfinite-result"),
        ("x,y\n0.5,1\n1.5,\n", "x,y\n0.5,1\n1.5,NA\n", {"nonfinite": "match"}, "pass"),
        ("x,y\n0.5,inf\n", "x,y\n0.5,inf\n", {"nonfinite": "match"}, "nothing-compared"),
        ("n\n50000000\n", "n\n50000001\n", {}, "tolerance-failure"),
        ("n\n50000000\n", "n\n50000001\n", {"integers": "tolerant"}, "pass"),
        ("n\n50000000\n", "n\n50000001\n", {"tolerances": {"n": CLOSE}}, "pass"),
        ("n\n18446744073709551615\n", "n\n18446744073709551614\n", {}, "tolerance-failure"),
        (f"n\n{10**30}\n-1\n", f"n\n{10**30 + 1}\n-1\n", {}, "tolerance-failure"),
        ("x*,xy\n1.0,1.0\n", "x*,xy\n1.5,1.5\n", {"tolerances": {"x*": {"absolute": 1}}}, "tolerance-failure"),
        (
            "ab,ac\n1.0,1.0\n",
            "ab,ac\n1.5,1.0\n",
            {"tolerances": {"a?": {}, "ab": {"absolute": 1}}},
            "tolerance-failure",
        ),
        ("k,x\n,0.5\na,1.5\n", "k,x\na,1.5\n ,0.5\n", {"key_columns": ["k"]}, "pass"),
        (
            "k,x\na,0.5\na,1.5\n",
            "k,x\na,1.5\na,0.5\n",
            {"key_columns": ["k"], "duplicate_keys": "in-order"},
            "tolerance-failure",
        ),
        (
            "k,x\na,0.5\nb,1.5\n",
            "k,x\nb,1.5\na,0.5\na,0.5\n",
            {"key_columns": ["k"], "duplicate_keys": "in-order"},
            "id-mismatch",
        ),
    ],
)
def test_rules_of_columns_and_keys(rig, reference, actual, keys, expected):
    assert verdict(rig.check(reference, actual, tolerance=CLOSE, **keys)) == expected


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ("b,0.3,2.5\na,0.3000000001,1.5\na,0.1,0.5\n", "pass"),
        ("a,0.1,0.5\na,0.31,1.5\nb,0.3,2.5\n", "id-mismatch"),
        ("a,0.1,0.5\na,,1.5\nb,0.3,2.5\n", "id-mismatch"),
        ("a,0.1,0.5\na,nan,1.5\nb,0.3,2.5\n", "nonfinite-result"),
        ("a,0.1,0.5\na,0.3,1.5\nb,0.3,2.5\nb,0.3000000001,2.5\n", "schema-mismatch"),
    ],
)
def test_numeric_keys(rig, actual, expected):
    keys = {"key_columns": ["probe", "t"], "key_tolerances": {"t": {"absolute": 1e-6}}}
    reference = "probe,t,x\na,0.1,0.5\na,0.3,1.5\nb,0.3000000001,2.5\n"
    assert verdict(rig.check(reference, "probe,t,x\n" + actual, **keys)) == expected


def test_numeric_keys_in_one_cluster_must_still_be_close(rig):
    keys = {"key_columns": ["k", "t"], "key_tolerances": {"t": {"absolute": 1}}}
    result = rig.check("k,t,x\na,1,0.5\nb,2,0.5\nc,3,0.5\n", "k,t,x\na,3,0.5\nb,2,0.5\nc,3,0.5\n", **keys)
    assert (verdict(result), result.compared_rows, result.missing_rows, result.extra_rows) == ("id-mismatch", 2, 1, 1)


def test_components_are_terms(rig):
    table = long_table("7,U1,mm,{}", "7,UR1,rad,{}", "7,T,K,{}")
    keys = {**LONG, "tolerances": {"UR*": {"absolute": 1}}, "unavailable_terms": {"T": "no thermal step"}}
    result = rig.check(table.format(1, 1, ""), table.format(1, 2, ""), **keys)
    assert (verdict(result), result.compared_values, result.unchecked) == ("pass", 2, ["T: no thermal step"])
    assert rig.check(None, table.format(2, 1, ""), **keys).worst_component == "U1"
    assert verdict(rig.check(None, table.format(1, 1, 300), **keys)) == "schema-mismatch"
    assert verdict(rig.check(None, table.format(1, 1, ""), **LONG, nonfinite="match")) == "nothing-compared"


def test_unjudged_columns_are_listed(rig):
    result = rig.check("x,cpu\n0.5,3\n", "x,cpu\n0.5,4\n", value_column="x")
    assert (verdict(result), result.unchecked) == ("pass", ["column cpu: not among the value columns"])


def test_a_cap_on_findings_leaves_the_counts_whole(rig):
    reference, actual = (
        "k,x,y\n" + "".join(f"{n},{n}.5,{word}\n" for n in ids)
        for ids, word in ((range(500), "a"), (range(100, 550), "b"))
    )
    result = rig.check(reference, actual, key_columns=["k"])
    assert (result.compared_rows, result.missing_rows, result.extra_rows, result.failed_values) == (400, 100, 50, 400)
    assert len(result.findings) <= 40
    assert {(f.place, f.message) for f in result.findings} >= {
        ("0", "missing from the actual"),
        ("500", "only in the actual"),
    }


@pytest.mark.parametrize(
    ("last", "changed", "expected"),
    [
        ("0.5", "0.5", "pass"),
        ("7", "7", "tolerance-failure"),
        ("failed", "failed", "content-mismatch"),
        ("7", "failed", "schema-mismatch"),
    ],
)
def test_the_last_row_decides_a_whole_column(rig, last, changed, expected):
    middle = "".join(f"{n}\n" for n in range(200_000))
    result = rig.check(f"n\n50000000\n{middle}{last}\n", f"n\n50000001\n{middle}{changed}\n", tolerance=CLOSE)
    assert verdict(result) == expected


def test_keys_that_share_a_fingerprint_are_told_apart(rig):
    real = fingerprints.of_strings

    def colliding(strings, salt=0):
        return real(strings, salt) if salt else np.zeros(1, np.uint64)

    with mock.patch.object(fingerprints, "of_strings", colliding):
        for actual, expected in (
            ("a,0.5\nb,1.5\n", "pass"),
            ("b,1.5\na,0.5\n", "pass"),
            ("b,0.5\na,1.5\n", "tolerance-failure"),
        ):
            assert verdict(rig.check("k,x\na,0.5\nb,1.5\n", "k,x\n" + actual, key_columns=["k"])) == expected


@pytest.mark.parametrize("budget", ["256", "0.01"])
def test_repeated_and_long_keys_in_any_order(rig, budget):
    keys = ["x" * 2000 + "a", "x" * 2000 + "b", *(f"key number {n}" for n in range(200))]
    reference = [f"{key},{turn}.{n}\n" for turn in range(3) for n, key in enumerate(keys)]
    actual = sorted(reference, key=lambda row: row.partition(",")[0][::-1])
    with mock.patch.object(lines, "BLOCK_BYTES", 3000), mock.patch.dict(os.environ, GAUGEBLOCK_JOIN_MB=budget):
        result = rig.check(
            "k,x\n" + "".join(reference), "k,x\n" + "".join(actual), key_columns=["k"], duplicate_keys="in-order"
        )
    assert (verdict(result), result.compared_rows) == ("pass", 606)


@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        ("1,3.0\n2,6\n", "0,0\n4,12\n", {}, "pass"),
        ("1,3.0\n2,6\n", "4,12\n0,0\n", {}, "pass"),
        ("1,3\n2,6\n", "0,0\n4,12\n", {"value_column": "x"}, "pass"),
        ("1,3.0\n2,7\n", "0,0\n4,12\n", {}, "tolerance-failure"),
        ("1,3\n5,15\n", "0,0\n4,12\n", {}, "id-mismatch"),
        ("1,3\n", "0,0\n4,12\n2,6\n", {}, "schema-mismatch"),
        ("0,0.0\n1,1\n1,5\n2,6\n", "0,0\n1,1\n1,5\n3,7\n", {}, "pass"),
        ("2,0\n1,1\n1,5\n0,6\n", "2,0\n1,1\n1,5\n0,6\n", {}, "pass"),
        ("0,0\n1,1\n", "0,0\n1,1\n1,9\n", {}, "tolerance-failure"),
        ("0,0\n1,1\n", "0,0\n0.5,nan\n1,1\n", {"nonfinite": "match"}, "nonfinite-result"),
        ("0,0\n1,nan\n", "0,0\n0.5,inf\n1.5,inf\n", {"nonfinite": "match"}, "nonfinite-result"),
        ("0,0\n1,nan\n", "0,0\n0.5,nan\n1.5,***\n", {"nonfinite": "match"}, "nonfinite-result"),
    ],
)
def test_interpolation(rig, reference, actual, keys, expected):
    assert (
        verdict(rig.check("t,x\n" + reference, "t,x\n" + actual, interpolate="t", tolerance=CLOSE, **keys)) == expected
    )


def test_interpolation_within_groups_checks_both_neighbours_units(rig):
    keys = {"interpolate": "t", "key_columns": ["probe"], "unit_column": "u"}
    reference, actual = "probe,t,u,x\na,1,m,1.0\nb,1,m,5\n", "probe,t,u,x\nb,0,m,4\na,0,m,0\nb,2,m,6\na,2,{},2\n"
    assert verdict(rig.check(reference, actual.format("m"), **keys)) == "pass"
    assert verdict(rig.check(reference, actual.format("km"), **keys)) == "unit-or-coordinate-mismatch"


@pytest.mark.parametrize("kind", ["table", "text"])
@pytest.mark.parametrize(
    ("second", "overlap", "passes"),
    [
        ("1 2.5\n2 3.5\n", 1, True),
        ("1 2.5\n2 3.5\n", "auto", True),
        ("0 1.5\n1 2.5\n2 3.5\n", "auto", True),
        ("2 3.5\n", "auto", True),
        ("1 2.5\n2 3.5\n", 0, False),
        ("1 9.5\n2 3.5\n", 1, False),
        ("1 9.5\n2 3.5\n", "auto", False),
        ("1 2.5\n2 3.5\n", 3, False),
    ],
)
def test_restarts(rig, kind, second, overlap, passes):
    rig.pair("1.dat", None, "0 1.5\n1 2.5\n").pair("2.dat", None, "").pair("3.dat", None, second)
    keys = {"kind": kind, "actual": ["1.dat", "2.dat", "3.dat"], "overlap": overlap, "tolerance": CLOSE}
    result = rig.check("0 1.5\n1 2.5\n2 3.5\n", None, "a.dat", **keys)
    assert (result.result == "pass") == passes
    assert result.compared_rows == 3 or not passes


def test_each_part_of_a_restart_has_its_own_head(rig):
    head = "# Probe 0 (0 0 0)\n# t p\n"
    rig.pair("1.dat", None, head + "0 1.5\n").pair("2.dat", None, head + "# Cycle: 1\n# t p\n1 2.5\n")
    assert (
        verdict(rig.check(head + "0 1.5\n# Cycle: 1\n# t p\n1 2.5\n", None, "a.dat", actual=["1.dat", "2.dat"]))
        == "pass"
    )
    assert (
        verdict(rig.check(head + "0 1.5\n# Cycle: 2\n1 2.5\n", None, "a.dat", actual=["1.dat", "2.dat"]))
        == "content-mismatch"
    )


def test_a_restart_of_xyz_frames(rig):
    frames = [f"2\n# step {n}\nAr {n}.5 0 0\nAr 0 {n}.25 0\n" for n in range(3)]
    rig.pair("1.xyz", None, frames[0] + frames[1]).pair("2.xyz", None, frames[1] + frames[2])
    for overlap, expected in ((1, "pass"), ("auto", "pass"), (0, "id-mismatch")):
        assert (
            verdict(rig.check("".join(frames), None, "a.xyz", actual=["1.xyz", "2.xyz"], overlap=overlap)) == expected
        )


def test_keys_that_differ_only_in_spelling_get_a_hint(rig):
    assert "only in how they are written" in rig.check("k,x\n7,0.5\n", "k,x\n7.0,0.5\n", key_columns=["k"]).hints[0]
    assert rig.check(None, "k,x\n8,0.5\n", key_columns=["k"]).hints == []


def test_a_joint_neither_dilutes_a_mean_squared_error_nor_hides_in_it(rig):
    keys = {"actual": ["1.csv", "2.csv"], "overlap": 1, "tolerance": {"mse": 0.01}}
    rig.pair("1.csv", None, "v\n1.19\n2.0\n").pair("2.csv", None, "v\n2.0\n3.0\n")
    assert rig.check("v\n1.0\n2.0\n3.0\n", None, **keys).tolerance_used == pytest.approx(0.19**2 / 3 / 0.01)
    rig.pair("1.csv", None, "v\n" + "1.0\n" * 999).pair("2.csv", None, "v\n2.0\n1.0\n")
    assert verdict(rig.check("v\n" + "1.0\n" * 1000, None, **keys)) == "tolerance-failure"


def test_whole_numbers_in_early_blocks_count_towards_the_peak(rig):
    table = "v\n1000\n" + "0\n" * 50 + "{}\n"
    with mock.patch.object(lines, "BLOCK_BYTES", 20):
        result = rig.check(table.format(0.5), table.format(0.5001), tolerance={"relative": 1e-6, "scale": "peak"})
    assert result.tolerance_used == pytest.approx(0.1)


def test_a_second_row_at_one_point_is_judged_when_groups_interleave(rig):
    table = "id,t,v\na,0,1.0\nb,0,1.0\na,1,2.0\nb,1,2.0\n"
    for more, expected in (("a,1,2.0\n", "pass"), ("a,1,2.0\na,1,9.0\n", "tolerance-failure")):
        assert verdict(rig.check(table, table + more, key_columns=["id"], interpolate="t")) == expected
