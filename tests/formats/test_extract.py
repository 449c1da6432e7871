"""Values pulled from a log, and the parts between `read.start` and `read.end`."""

import pytest
from rig import CLOSE, verdict, write

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats.trees import read_tree
from gaugeblock.storage.source import Root

PART = "BEGIN\nn u\n1 {}\nEND\n".format
WINDOW = {"start": "^BEGIN", "end": "^END"}
KINDS = [{"kind": "table"}, {"kind": "text"}, {"kind": "tree", "read": {"extract": {"u": r"^1 (\S+)"}}}]


def extracted(rig, text, pattern, **read):
    write(rig.ref / "a.log", text)
    return read_tree(Root(str(rig.ref)) / "a.log", Read(extract={"x": pattern}, **read))["x"]


@pytest.mark.parametrize(
    ("text", "pattern", "values"),
    [
        ("f = 1.5 -2.5D0 3", "f = (.*)", [[1.5, -2.5, 3]]),
        ("f = (1.5,2.5)", "f = (.*)", [[1.5, 2.5]]),
        ("f = 1.5E+00-2.5E+00", "f = (.*)", [[1.5, -2.5]]),
        ("f = 1,05", "f = (.*)", ["1,05"]),
        ("f = 1.5 eV", "f = (.*)", ["1.5 eV"]),
        ("took 12. Then", r"took (\d+)", [12]),
        ("step-5 of 2024-03", r"step-(\d+) of (\d+)-(\d+)", [[5, 2024, 3]]),
        ("version 3.11", r"(\d+)\.(\d+)", [[3, 11]]),
    ],
)
def test_what_a_capture_holds(rig, text, pattern, values):
    assert extracted(rig, text, pattern) == values


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("r = 1.5D-09", "r = ([-+0-9.Ee]+)"),
        ("r = 1.5e-09", r"r = ([\d.]+).*"),
        ("r = 12.5", r"r = (\d+)"),
        ("r = -1.5", r"([\d.]+)"),
        ("r = 1.2345-100", r"r = ([\d.]+)"),
        ("r = 1.5e3 end", r"(\d+) end"),
    ],
)
def test_a_capture_may_not_end_or_start_inside_a_number(rig, text, pattern):
    with pytest.raises(JobError, match=f"only a part of {text.split()[2]}"):
        extracted(rig, text, pattern)


@pytest.mark.parametrize(("occurrence", "values"), [(None, [1, 2, 3]), ("last", [3]), (2, [2]), (4, [])])
def test_occurrence_picks_a_match_where_there_are_no_parts(rig, occurrence, values):
    assert extracted(rig, "e 1\ne 2\ne 3\n", r"e (\d)", occurrence=occurrence) == values


@pytest.mark.parametrize("keys", KINDS, ids=lambda keys: keys["kind"])
@pytest.mark.parametrize(
    ("reference", "actual", "occurrence", "passes"),
    [
        (PART(2.5) + PART(3.5), PART(2.5) + "between\n" + PART(3.5), None, True),
        (PART(2.5) + PART(3.5), PART(2.5) + PART(9.5), None, False),
        (PART(2.5), PART(2.5) + PART(2.5), None, False),
        (PART(2.5), PART(2.5) + "BEGIN\n", None, False),
        (PART(2.5) + PART(3.5), PART(2.5) + PART(3.5).removesuffix("END\n"), None, False),
        (PART(2.5), PART(2.5) + PART(9.5), 1, True),
        (PART(1.5) + PART(2.5), PART(7.5) + PART(8.5) + PART(2.5), "last", True),
        (PART(2.5), PART(2.5) + PART(9.5), "last", False),
        (PART(2.5), PART(2.5) + PART(2.5).removesuffix("END\n"), "last", False),
    ],
    ids=range(9),
)
def test_all_parts_are_compared_unless_one_is_picked(rig, keys, reference, actual, occurrence, passes):
    read = WINDOW | {"occurrence": occurrence} | keys.get("read", {})
    result = rig.check(reference, actual, "a.log", tolerance=CLOSE, **keys | {"read": read})
    assert (verdict(result) == "pass") == passes, result.message


def test_with_no_end_a_part_runs_to_the_next_start(rig):
    read = {"start": "^run", "occurrence": "last"}
    assert verdict(rig.check("run\n1.5\n", "run\n9.5\nrun\n1.5\n", "a.log", kind="text", read=read)) == "pass"


@pytest.mark.parametrize("broken", ["NaN", "-nan", "Infinity", "********"])
@pytest.mark.parametrize(
    ("pattern", "number"), [(r"(-?[\d.]+)", "1.5"), (r"(-?\d\.\d+E[-+]\d+) eV", "1.5E+00"), (r"(-?\d+) eV", "15")]
)
def test_a_pattern_of_digits_does_not_pass_over_a_broken_number(rig, pattern, number, broken):
    log = f"***** SCF *****\nE = {number} eV\n"
    read = {"extract": {"e": f"E = {pattern}"}, "occurrence": "last"}
    assert verdict(rig.check(log, log + "info: done\n", "a.log", kind="tree", read=read)) == "pass"
    assert verdict(rig.check(log, f"{log}E = {broken} eV\n", "a.log", kind="tree", read=read)) == "nonfinite-result"
