"""How a table's failures read."""

import pytest

from gaugeblock.formats import lines

TABLE = "t,x\n0,{}\n1,2.5\n".format


@pytest.mark.parametrize(
    ("reference", "actual", "message"),
    [
        (1.5, "nan", "the actual has NaN where the reference has a number"),
        (1.5, "-inf", "the actual has -inf where the reference has a number"),
        ("", 1.5, "the reference has no value where the actual has a number"),
        ("inf", "nan", "the reference has inf, and the actual has NaN"),
        ("nan", "nan", "both sides have NaN; if that is right, set 'nonfinite: match'"),
        (1.5, "*****", "a number overflowed its field in the actual, so stars stand in its place"),
    ],
)
def test_the_side_that_has_no_finite_number_is_named(rig, reference, actual, message):
    assert rig.check(TABLE(reference), TABLE(actual)).message == message


def test_a_row_is_named_by_its_keys(rig):
    rig.pair("a.csv", "id,t,x\n243,1,1.5\n244,1,2.5\n9,1,0.5\n", "id,t,x\n243,1,1.6\n244,1,2.6\n")
    rig.contract(reference="a.csv", key_columns=["id", "t"]).run("verify").expect(
        1,
        "worst_key=243|1\n    1 row of the reference missing from the actual\n",
        "at id=9, t=1: missing from the actual",
        "at id=244, t=1, x: reference 2.5, actual 2.6",
        "first diverges at id=243, t=1",
    )


def test_a_repeated_key_says_which_of_its_rows(rig):
    result = rig.check("id,x\n7,1.5\n7,1.5\n", "id,x\n7,1.5\n7,9.5\n", key_columns=["id"], duplicate_keys="in-order")
    assert (result.worst_key, result.findings[0].where) == ("7", "id=7 (row 2)")


@pytest.mark.parametrize("block_bytes", [40, 1 << 20])
@pytest.mark.parametrize("frame", [1, 2, 30])
def test_a_row_of_a_trajectory_says_its_frame(rig, monkeypatch, block_bytes, frame):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)

    def frames(text, wrong=None):
        return "".join(text.format(n, 9.5 if n == wrong else 1.5) for n in range(1, 31))

    dump = "ITEM: TIMESTEP\n{}\nITEM: ATOMS id x\n243 {}\n244 2.5\n"
    read = {"start": "ITEM: ATOMS", "end": "ITEM: TIMESTEP", "occurrence": "all", "names": ["id", "x"]}
    keys = {"read": read, "key_columns": ["id"], "duplicate_keys": "in-order"}
    result = rig.check(frames(dump), frames(dump, frame), "a.dump", **keys)
    assert result.findings[0].where == f"id=243 (frame {frame}, row {2 * frame - 1})"
    xyz = "2\nstep {}\nAr 0.5 0.5 0.5\nAr 0.5 0.5 {}\n"
    result = rig.check(frames(xyz), frames(xyz, frame), "a.xyz")
    assert result.findings[0].where == f"row {2 * frame} (frame {frame})"


def test_a_decimal_comma_is_not_taken_for_a_thousands_separator(rig):
    message = rig.check("t;x\n0;12.5\n1;3.5\n", "t;x\n0;12,5\n1;3.5\n").message
    assert "'12,5', which has a decimal comma" in message and "thousands" not in message
    assert "thousands" in rig.check("t;x\n0;12.5\n", "t;x\n0;1,234,567.5\n").message


def test_a_file_of_another_kind_names_it(rig):
    assert "set 'kind: tree'" in rig.check("{}", "{}", "a.json").message


def test_a_folder_counts_files(rig):
    rig.pair("d/a", "1", "1").pair("d/b", None, "1")
    assert rig.result(kind="files", reference="d").message == "1 file in the actual alone"
