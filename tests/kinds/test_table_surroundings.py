"""The lines around a table's rows, and the short list of what may differ in them."""

import io

import pyarrow as pa
import pytest
from pyarrow import parquet
from rig import CLOSE, PROJECT, verdict

from gaugeblock.formats.inventory import Excuse

ROWS = "x y\n0.0 1.5\n1.0 2.5\n"
XVG = (
    "# This file was created {}\n# Created by:\n#  :-) GROMACS - gmx msd, {} (-:\n#\n"
    "# Command line:\n#   gmx msd -b {}\n# gmx msd is part of G R O M A C S:\n#\n# {}\n#\n"
    '# D = {}\n@ title "Spread"\n@ s0 legend "MSD"\n0.0 0.0\n1.0 0.25\n'
)


@pytest.fixture(params=["above", "below"])
def around(rig, request):
    def check(old, new, **keys):
        sides = (f"{line}\n{ROWS}" if request.param == "above" else f"{ROWS}\n{line}\n" for line in (old, new))
        return rig.check(*sides, "a.dat", tolerance=CLOSE, **keys)

    return check


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("# Total energy = -12.5", f"# Total energy = {value}") for value in ("-99.5", "NaN", "")),
        *(("# GHz S RI R 50", "# MHz S RI R 50"), ("# in kJ/mol", "# in kcal/mol"), ("# k in W/m.K", "# k in W/cm.K")),
        *(("# scale 1:50", "# scale 1:20"), ("# mix 10:20", "# mix 10:30"), ("# share 1/3", "# share 1/4")),
        *(("# velocity v1", "# velocity v2"), ("# conversion 0.5", "# conversion 0.6"), ("# /1.5/", "# /2.5/")),
        *(("# total 1.234.567", "# total 1.234.568"), ("# Dec 12.5", "# Dec 13.5"), ("# n = 2018", "# n = 2019")),
        *(("# pass/fail: pass", "# pass/fail: fail"), ("# /a/b.inp gave 1.5", "# /a/c.inp gave 2.5")),
        *(("# 2024-01-01 12.5", "# 2024-01-02 13.5"), ("# at 10:00:00 -12.5", "# at 11:00:00 -13.5")),
    ],
)
def test_words_and_results_count(around, old, new):
    assert verdict(around(old, old)) == "pass"
    assert around(old, new).result == "fail"


def test_a_result_gets_the_tolerance(around):
    assert verdict(around("# energy = -12.5", "# energy  =  -12.5000001")) == "pass"


@pytest.mark.parametrize(
    ("excuse", "old", "new"),
    [
        (Excuse.DATES, "2018-10-19T10:15:16Z", "2021-02-03T08:02:44+01:00"),
        (Excuse.DATES, "19-Oct-2018 at 10:15:15", "03-Feb-2021 at 08:01:59"),
        (Excuse.DATES, "Fri Jun  4 20:36:43 CEST 2021", "Tue Jan 12 01:00:00 UTC 2022"),
        (Excuse.DATES, "Jan 6 2026, 12:46", "Nov 16 2026, 9:05"),
        (Excuse.DATES, "01.01.1979 00:00", "31.12.2011 00:00"),
        (Excuse.DATES, "3/14/2024", "12/1/2024"),
        (Excuse.DATES, "1 May", "2 June"),
        (Excuse.TIMES, "10:15:15.25", "8:01:59"),
        (Excuse.TIMES, "at 9:05", "at 12:46"),
        (Excuse.VERSIONS, "v2.1", "v3.0-beta"),
        (Excuse.VERSIONS, "6.3.0.420", "6.4.1"),
        (Excuse.VERSIONS, "Version: 2.1", "Version: 2024R2"),
        (Excuse.PATHS, "/data/one/nan.inp", "C:\\runs\\7\\case.inp"),
        (Excuse.PATHS, "runs/7/case.inp", "../case.inp"),
    ],
)
def test_what_is_excused_is_named_and_only_where_it_differs(around, excuse, old, new):
    old, new = (f"# Made here, {each}." for each in (old, new))
    result = around(old, new)
    assert (verdict(result), result.unchecked[0]) == ("pass", f"{excuse.what}: {excuse.why}")
    assert around(old, old).unchecked == []
    assert around(old, new, compare_preamble=True).result == "fail"


@pytest.mark.parametrize(
    ("title", "is_excused"),
    [
        *((title, True) for title in ("Loads of run 7", "# made on 2024-01-01 by v1.2", "*** RESULTS ***")),
        *((title, False) for title in ("# residual 0.25", "# tolerance 1e-9", "# mass 0,25", "# cut at inf", "7 8 9")),
        *((title, False) for title in ("ERROR in step 2", "# Fatal", "it failed", "DIVERGED", "did not converge")),
    ],
)
def test_a_title_on_one_side(rig, title, is_excused):
    for sides in ((f"{title}\n\n{ROWS}", ROWS), (ROWS, f"{title}\n\n{ROWS}")):
        result = rig.check(*sides, "a.dat", tolerance=CLOSE)
        assert (result.result == "pass") == is_excused
        assert "a title on one side" in result.unchecked[0] if is_excused else result.findings
        assert rig.result(reference="a.dat", compare_preamble=True).result == "fail"
        assert verdict(rig.result(reference="a.dat", compare_preamble=False)) == "pass"


def test_a_failure_above_the_rows_names_the_key_that_relaxes_it(rig):
    assert "'compare_preamble: false'" in rig.check(f"# a\n{ROWS}", f"# b\n{ROWS}", "a.dat").hints[0]


@pytest.mark.parametrize(
    ("reference", "actual"),
    [
        (f"# GHz\n# run\n{ROWS}", f"# run\n# MHz\n{ROWS}"),
        ("left wall 1\ninlet 2\noutlet 3\n", "inlet 2\noutlet 3\n"),
        ("a b c\n1 2\n3 4\n", "a b d\n1 2\n3 4\n"),
        (ROWS, ROWS + "# stopped\n"),
    ],
)
def test_what_is_no_title(rig, reference, actual):
    assert rig.check(reference, actual, "a.dat").result == "fail"


def test_one_title_saved_in_two_ways(rig):
    result = rig.check('"Loads, run 7",,\nx,y,\n0,1.5,\n', "# Loads, run 7\nx\ty\n0\t1.5\n")
    assert (verdict(result), result.unchecked) == ("pass", [])


def test_the_gromacs_banner(rig):
    reference = XVG.format("Tue Jan  5", "2021", "0.5", "One motto", "2.5")
    actual = XVG.format("Wed Feb  6", "2024.1", "1.5", "Another saying", "2.5")
    assert rig.check(reference, actual, "a.xvg").unchecked == ["GROMACS's banner: excused by default"]
    assert rig.result(reference="a.xvg", compare_preamble=True).result == "fail"
    for old, new in (("D = 2.5", "D = 3.5"), ("Spread", "Drift"), ("# Command", "# step 5 blew up to 1e30\n# Command")):
        assert rig.check(None, actual.replace(old, new), "a.xvg").result == "fail"


@pytest.mark.parametrize(
    ("head", "passes"), [("# dt = 0.5\n", True), ("# restarted\n", True), ("# dt = 0.25\n", False)]
)
@pytest.mark.parametrize("overlap", [0, 1])
def test_the_head_of_a_later_part_is_read(rig, head, passes, overlap):
    rig.pair("a.dat", f"# dt = 0.5\n{ROWS}2.0 3.5\n", f"# dt = 0.5\n{ROWS}")
    rig.pair("b.dat", None, head + "x y\n" + "1.0 2.5\n" * overlap + "2.0 3.5\n")
    assert (rig.result(reference="a.dat", actual=["a.dat", "b.dat"], overlap=overlap).result == "pass") == passes


def test_what_an_author_attached_to_a_parquet_file_is_its_preamble(rig):
    def stored(unit, energy):
        schema = pa.schema([pa.field("v", pa.float64(), metadata={"unit": unit})], {"energy": energy})
        parquet.write_table(pa.table({"v": [1.5]}, schema), buffer := io.BytesIO())
        return buffer.getvalue()

    sides = [stored("m", "-1.5"), stored("m", "-1.5000001"), stored("m", "-9.5"), stored("mm", "-1.5")]
    found = [verdict(rig.check(sides[0], side, "a.parquet", tolerance=CLOSE)) for side in sides[1:]]
    assert found == ["pass", "tolerance-failure", "content-mismatch"]


def test_a_pass_says_what_it_left_out_in_every_report(rig):
    rig.check("x,y,cpu\n0,1.5,3\n", "x,y,cpu\n\n0,1.5,4\n,,\n", ignore_columns=["cpu"])
    forms = ("json", "junit", "html", "markdown")
    said = rig.run("verify", *(f"--report-{form}={form}" for form in forms)).expect(0)
    assert "    unchecked: column cpu: ignore_columns; empty rows: excused by default\n" in said.text
    assert all("empty rows" in (rig.root / form).read_text() for form in forms)
    rig.cli("audit", "--metadata", rig.metadata).expect(0, "unchecked: column cpu")


def test_audit_lists_what_would_be_excused(rig):
    rig.check(f"# run on 2024-01-01 in /a/b\n{ROWS}", None, "a.dat")
    rig.cli("audit", "--metadata", rig.metadata).expect(0, "dates around the table", "paths around the table")


def test_accept_does_not_drop_lines_in_silence(rig):
    for actual in (ROWS, f"{ROWS}\n# total energy =\n"):
        rig.check(f"{ROWS}\n# total energy = -12.5\n", actual, "a.dat", tolerance=CLOSE)
        rig.accept().expect(2, "--allow-loss", "line 5")
        rig.accept("--allow-loss").expect(0)


def test_the_manual_lists_every_excuse():
    page = (PROJECT / "docs/excuses.md").read_text("utf-8").lower()
    assert [excuse.what for excuse in Excuse if excuse.what.lower() not in page] == []


@pytest.mark.parametrize(
    ("reference", "actual"),
    [
        ("# layup 45/90/45\n", "# layup 30/60/30\n"),
        ("# k-points 12/12/12\n", "# k-points 24/24/24\n"),
        ("# bias V0.50\n", "# bias V0.75\n"),
        ("# step /2.5/dt\n", "# step /3.5/dt\n"),
        ("", "# convergence not achieved\n"),
        ("", "# did not reach convergence\n"),
    ],
)
def test_what_only_looks_like_an_excuse(rig, reference, actual):
    rows = "t u\n1 0.5\n2 1.5\n"
    assert rig.check(reference + rows, actual + rows, "a.dat").result == "fail"
