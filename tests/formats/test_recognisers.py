"""Tables in solvers' reports are found, with their names, by `diff`, `init` and `verify` alike."""

import pytest
import yaml
from rig import CLOSE, verdict

from gaugeblock.contract.base import Read
from gaugeblock.formats import lines
from gaugeblock.formats.batch import read_table
from gaugeblock.formats.text_table.sorting import Sorter
from gaugeblock.storage.source import Root

ABAQUS = """
********************************************************************************
Field Output Report, written Tue Jun  4 10:00:00 2024

Source 1
---------

   ODB: C:/Temp/plate.odb
   Step: Step-1
   Frame: Increment      1: Step Time =    1.000

Loc 1 : Nodal values from source 1
Loc 2 : Nodal values from source 1

Output sorted by column "Node Label".

{part}PLATE-1

{names}
-------------------------------------------------
               1              0.     1.00000E-03
               2     125.000E-06     7.25000E+00

{part}BOLT-1

{names}
-------------------------------------------------
               3     2.50000E-03     3.00000E-03


  Minimum                     0.     1.00000E-03
    At Node                    1               1
"""
PART = "Field Output reported at nodes for part: "
OLD_NAMES = "            Node            U.U1            U.U2\n           Label          @Loc 1          @Loc 1"
NEW_NAMES = "      Node Label            U.U1            U.U2\n                          @Loc 1          @Loc 1"
SAME_NAMES = "      Node Label         S.Mises         S.Mises\n                          @Loc 1          @Loc 2"
SETTINGS = "".join(f"Setting_{n}\t{n},5\n" for n in range(12)) + "Operator\tnone\n"
PAGE = "\n PRINT NODAL SOLUTION, page {}\n\n  NODE  UX\n".format

# In each, 7.25 is in the last column of the second of three rows.
REPORTS = {
    "Abaqus, names over two lines": (ABAQUS.format(part=PART, names=OLD_NAMES), ["Node Label", "U.U1", "U.U2"]),
    "Abaqus, locations below": (ABAQUS.format(part=PART, names=NEW_NAMES), ["Node Label", "U.U1", "U.U2"]),
    "Abaqus, one name twice": (
        ABAQUS.format(part=PART, names=SAME_NAMES),
        ["Node Label", "S.Mises @Loc 1", "S.Mises @Loc 2"],
    ),
    "a banner": (
        "*****\n ** Solver 7 **\n cores 4 of 8\n nodes 1 of 2\n=====\n t  u\n 1 0.5\n 2 7.25\n 3 1.5\n",
        ["t", "u"],
    ),
    "run constants": (
        "  1  2  3\n version mass z\n 11 7.0E+00 8.0E-03\n\n  1  2\n model age\n  1 0.5\n  2 7.25\n  3 1.5\n",
        ["model", "age"],
    ),
    "unnumbered constants": ("case solver drag\nbase simple 0.31\n\nt u\n1 0.5\n2 7.25\n3 1.5\n", ["t", "u"]),
    "fields": ("#! FIELDS time cv\n#! SET min_cv -pi\n#! SET kind plain\n 1 0.5\n 2 7.25\n 3 1.5\n", ["time", "cv"]),
    "numbers after names": ("#  V [m/s]  1   Tip x [m]  2\n 1.0 0.5\n 2.0 7.25\n 3.0 1.5\n", ["V [m/s]", "Tip x [m]"]),
    "numbers before names": ("# 1 time [s] 2 mass [kg]\n 1.0 0.5\n 2.0 7.25\n 3.0 1.5\n", ["time [s]", "mass [kg]"]),
    "Tecplot": (
        'TITLE = "wing"\nVARIABLES = "X"\n"C p 1"\nZONE T="a"\n I=2, J=1\n DT=(SINGLE SINGLE )\n1 0.5\n2 7.25\n'
        'ZONE T="b"\n I=1, J=1\n DT=(SINGLE SINGLE )\n3 1.5\n',
        ["X", "C p 1"],
    ),
    "Tecplot, unquoted": ("variables = x, p\nzone i=2\n1, 0.5\n2, 7.25\nzone i=1\n3, 1.5\n", ["x", "p"]),
    "unnamed under a title": ("\n THE NODAL RESULTS\n 1 0.5\n 2 7.25\n 3 1.5\n", ["column_1", "column_2"]),
    "unnamed pages": (" RESULTS PAGE 1\n 1 0.5\n\n RESULTS PAGE 2\n 2 7.25\n 3 1.5\n", ["column_1", "column_2"]),
    "decimal commas": (f"Measurement\t\n{SETTINGS}***End***\t\nX\tY\n1,0\t0,5\n2,0\t7,25\n3,0\t1,5\n", ["X", "Y"]),
    "pages": (f"{PAGE(1)}  1 0.5\n{PAGE(2)}  2 7.25\n\f{PAGE(3)}  3 1.5\n", ["NODE", "UX"]),
    "a repeated title": ("TABLE 1\n ID DV\n 1.0 0.5\nTABLE 2\n ID DV\n 2.0 7.25\n 3.0 1.5\n", ["ID", "DV"]),
    "a footer": ("t,u\n1,0.5\n2,7.25\n3,1.5\nWritten on 2024-06-04\n", ["t", "u"]),
}


def changed(text, digits):
    return text.replace("7.25", f"7.25{digits}").replace("7,25", f"7,25{digits}")


@pytest.mark.parametrize(("text", "names"), REPORTS.values(), ids=REPORTS)
@pytest.mark.parametrize("block", [16, 1 << 20])
def test_verify_diff_and_init_find_one_table(rig, monkeypatch, text, names, block):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    rig.pair("a.rpt", text, changed(text, "00001"))
    assert read_table(Root(str(rig.ref)) / "a.rpt", Read()).names == names
    rig.cli("diff", "ref/a.rpt", "out/a.rpt", "--relative", "1e-5").expect(0, "rows=3", "worst_key=row 2")
    rig.cli("init", "ref").expect(0)
    assert "kind" not in yaml.safe_load((rig.ref / "metadata.yaml").read_text())["comparisons"]["a"]
    keys = {"key_columns": names[:1], "tolerance": {"absolute": 1}, "tolerances": {names[-1]: CLOSE}}
    result = rig.check(None, changed(text, "9"), "a.rpt", **keys)
    assert (verdict(result), result.compared_rows, result.worst_component) == ("tolerance-failure", 3, names[-1])
    one_column = rig.check(None, text, "a.rpt", value_column=names[-1])
    assert (verdict(one_column), one_column.compared_values) == ("pass", 3)


def test_keys_work_across_pages_and_the_lines_between_are_compared(rig):
    reference = f"{PAGE(1)} 1 0.5\n 2 1.5\n{PAGE(2)} 3 2.5\n"
    actual = f"{PAGE(1)} 3 2.5\n{PAGE(2)} 2 1.5\n 1 0.5\n"
    assert verdict(rig.check(reference, actual, "a.lis", key_columns=["NODE"])) == "pass"
    for old, new in (("page 2", "page 3"), ("page 2\n", "page 2\n WARNING: pivot\n")):
        assert verdict(rig.check(None, actual.replace(old, new), "a.lis", key_columns=["NODE"])) == "content-mismatch"


@pytest.mark.parametrize("name", ["Node", "U.U1 @Loc 1", "U.U1"])
def test_a_contract_may_call_a_column_by_its_upper_line_or_by_both(rig, name):
    text = ABAQUS.format(part=PART, names=OLD_NAMES)
    assert verdict(rig.check(text, text, "a.rpt", value_column=name)) == "pass"
    assert rig.check(text, text.replace("@Loc 1", "@Loc 2"), "a.rpt").result == "fail"


@pytest.mark.parametrize("rest", ["\ncontinued below\n 2 1.5\n", "\nNODE UX UY\n 2 1.5 2.5\n"])
def test_a_named_tolerance_never_gives_way_on_a_page_that_is_not_recognised(rig, rest):
    text, limits = "NODE UX\n 1 0.5\n" + rest, {"tolerance": {"absolute": 1}, "tolerances": {"UX": CLOSE}}
    result = rig.check(text, text.replace("1.5", "1.6"), "a.lis", **limits)
    assert (verdict(result), "read.start" in result.message) == ("schema-mismatch", True)
    other_table = "NODE UX\n 1 0.5\n\nELEMENT SXX\n 2 1.5\n"
    assert verdict(rig.check(other_table, other_table.replace("1.5", "1.6"), "a.lis", **limits)) == "pass"


@pytest.mark.parametrize("rest", ["3\n", "3\n4 2.5\n", "out of memory\n4 2.5\n", "3 2.5 3.5\nt u\n4 2.5\n"])
def test_a_short_or_long_row_is_still_a_fault(rig, rest):
    text = "t u\n1 0.5\n2 1.5\n" + rest
    assert "a.txt:4: a " in rig.check(text, text, "a.txt").message


def test_a_line_that_the_partition_loses_fails_the_job(rig, monkeypatch):
    monkeypatch.setattr(Sorter, "finish", lambda sorter: sorter.asides.clear())
    result = rig.check("t u\n1 0.5\n# e = 1.5\n", "t u\n1 0.5\n# e = 9.5\n", "a.txt")
    assert (verdict(result), result.message.endswith("neither compared nor excused: 1 line")) == (
        "nothing-compared",
        True,
    )
