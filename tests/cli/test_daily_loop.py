"""Runs of many results: what a glob leaves out, picking quantities, and finding the failures."""

import json
from xml.etree import ElementTree

import pytest
from rig import verdicts, write

from gaugeblock.render.markdown import render_markdown
from gaugeblock.render.wording import distinct
from gaugeblock.result import Finding, Report, Result

TABLE = "x,y\n1,{}\n".format


def many(rig, count, failing):
    for n in range(count):
        folder = f"group{n % 2}/case{n}"
        rig.pair(f"{folder}/a.csv", TABLE(2), TABLE(9 if n in failing else 2))
        write(rig.ref / folder / "metadata.yaml", "comparisons: {q: {reference: a.csv}}")
    rig.metadata = rig.ref
    return rig


def test_a_long_run_ends_with_its_failures(rig):
    lines = many(rig, 8, {1, 4}).run("verify").expect(1).text.splitlines()
    assert lines[-3:] == [
        "failed: group0/case4/q (tolerance-failure)",
        "failed: group1/case1/q (tolerance-failure)",
        "6 passed, 2 failed, 0 not validated",
    ]
    quiet = rig.run("verify", "--quiet", "--report-json", "r.json").expect(1, "reference 2, actual 9", "6 passed").text
    assert "PASS" not in quiet and "case0" not in quiet
    assert len(json.loads((rig.root / "r.json").read_text())["quantities"]) == 8
    assert rig.run("verify", "--quiet", "--quantity", "*0/q").text == "1 passed, 0 failed, 0 not validated\n"


def test_quiet_shows_what_strict_fails(rig):
    rig.pair("a.csv", TABLE(1), TABLE(1)).contract({"not_validated": {"later": "no reference"}}, reference="a.csv")
    assert "later" not in rig.run("verify", "--quiet").expect(0, "1 not validated").text
    rig.run("verify", "--quiet", "--strict").expect(1, "NOT VALIDATED later")


def test_quantities_by_glob(rig):
    many(rig, 4, {1, 2})
    assert list(verdicts(rig.verify(quantities=["group0/*"]))) == ["group0/case0/q", "group0/case2/q"]
    assert list(verdicts(rig.verify(quantities=["*/case?/q"]))) == list(verdicts(rig.verify()))
    rig.run("verify", "--quantity", "group0/*", "--quantity", "grop1/*").expect(2, "no quantity matches 'grop1/*'")
    rig.accept("--quantity", "group1/*").expect(0, "accepted group1/case1/q")
    assert rig.verify().counts["fail"] == 1


def test_a_quantity_s_own_name_is_no_glob(rig):
    comparisons = {name: {"reference": "a.csv"} for name in ("u*", "u2", "u[m]", "um")}
    rig.pair("a.csv", TABLE(1), TABLE(1)).contract({"comparisons": comparisons})
    assert list(verdicts(rig.verify(quantities=["u*", "u[m]"]))) == ["u*", "u[m]"]


def test_provenance_is_told_once_and_of_the_failures_alone(rig):
    many(rig, 6, {1, 3}).seal("--made-here").expect(0)
    write(rig.ref / "group0/case0/a.csv", TABLE("2.0"))  # an edit, which no compiler explains
    lines = [line for line in rig.run("verify").expect(2).text.splitlines() if line.startswith("provenance:")]
    assert [line.split(": ")[1] for line in lines] == ["group1/case1, group1/case3"] * 2


def test_what_a_glob_leaves_out_is_named(rig):
    rig.pair("a.csv", TABLE(1), TABLE(1)).pair("deep/timing.csv", TABLE(1), TABLE(9))
    rig.pair("new.csv", None, TABLE(1)).pair("timing.csv", None, TABLE(1))
    keys = {"reference": "**/*.csv", "exclude": ["timing.*", "never-written"]}
    rig.contract(**keys).run("verify").expect(2, "FAIL q:new.csv", "unmatched_actuals: ignore", "1 failed")
    rig.contract(**keys, unmatched_actuals="ignore").seal().expect(0, "1 digest added")
    notes = ["q: deep/timing.csv, timing.csv: exclude", "q: new.csv, with no reference: unmatched_actuals: ignore"]
    assert rig.verify().unchecked == rig.verify(quantities=["q:a.csv"]).unchecked == notes
    rig.run("verify").expect(0, *notes)
    rig.run("plan").expect(0, "q leaves out deep/timing.csv: exclude", "q leaves out new.csv")
    rig.accept().expect(0, "nothing to accept")


def test_ignoring_unmatched_outputs_hides_no_missing_file(rig):
    rig.pair("a.csv", TABLE(1), TABLE(1)).pair("b.csv", TABLE(1), None)
    rig.contract(reference="*.csv", unmatched_actuals="ignore").seal().expect(0)
    assert verdicts(rig.verify())["q:b.csv"] == "missing-generated-output"
    rig.pair("b.csv", None, TABLE(2))
    (rig.ref / "b.csv").unlink()
    assert verdicts(rig.verify())["provenance"] == "missing-reference-artifact"
    (rig.ref / "a.csv").unlink()
    assert verdicts(rig.verify())["q"] == "missing-reference-artifact"


def test_exclude_takes_either_side_s_name_and_cannot_take_all(rig):
    for name in ("a", "clock"):
        rig.pair(f"{name}.ref", TABLE(1), None).pair(f"{name}.out", None, TABLE(1))
    for exclude in ("clock.ref", "clock.out"):
        rig.contract(reference="*.ref", actual="*.out", exclude=exclude)
        assert verdicts(rig.verify()) == {"q:a.ref": "pass"}
    assert verdicts(rig.contract(reference="*.ref", actual="*.out", exclude="*").verify()) == {"q": "nothing-compared"}
    rig.cli("validate", "ref").expect(2, "leaves out every file")


@pytest.mark.parametrize("keys", [{"exclude": ["a.csv"]}, {"unmatched_actuals": "ignore"}])
def test_the_keys_of_a_glob_need_one_unless_they_are_defaults(rig, keys):
    rig.pair("a.csv", TABLE(1), TABLE(2)).contract(reference="a.csv", **keys).run("verify").expect(2, "glob")
    assert verdicts(rig.contract({"defaults": keys}, reference="a.csv").verify()) == {"q": "tolerance-failure"}


def test_junit_names_are_unique(rig):
    comparisons = {name: {"reference": "a.csv"} for name in ("run", "run (2)", "a\n", "a\\n")}
    rig.pair("a.csv", TABLE(1), TABLE(1)).contract({"run": {"command": ["solver"]}, "comparisons": comparisons})
    rig.run("verify", "--report-junit", "r.xml").expect(0)
    names = [case.get("name") for case in ElementTree.parse("r.xml").iter("testcase")]
    assert names == ["run", "run (2)", "a\\n", "a\\n (2)", "run (3)"]
    assert distinct(["a", "a", "a", "a (3)"]) == ["a", "a (2)", "a (4)", "a (3)"]


@pytest.mark.parametrize("letter", ["@", "`", "\N{SNOWMAN}", "\0"])
def test_markdown_stays_under_a_mebibyte(letter):
    long = letter * 3000
    results = [Result.failure(f"{n}{long}", "table", Finding("id-mismatch", long, long)) for n in range(120)]
    for result in results[:15]:
        result.worst_key, result.hints = long, [long] * 30
    page = render_markdown(Report("ref", "out", results, provenance=[f"{n}{long}" for n in range(200)]))
    assert len(page.encode()) < 1 << 20
    assert "120 failed" in page and "more results are in the JSON report" in page and page.count("\n### ") == 15
