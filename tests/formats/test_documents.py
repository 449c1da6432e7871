"""What JSON, YAML, TOML and workbooks must not let pass."""

import io
import json
import time
import zipfile

import openpyxl
import pytest
from rig import CLOSE, verdict, write


def tree(rig, name, reference, actual, **keys):
    return verdict(rig.check(reference, actual, name, kind="tree", tolerance=CLOSE, **keys))


@pytest.mark.parametrize(
    ("reference", "actual", "expected"),
    [
        ("a: !Elastic {e: 2.5}", "a: !Elastic {e: 2.5000001}", "pass"),
        ("a: !Elastic {e: 2.5}", "a: !Plastic {e: 2.5}", "content-mismatch"),
        ("a: !Elastic [2.5]", "a: [2.5]", "schema-mismatch"),
        ("--- !One\na: 1", "--- !Two\na: 1", "content-mismatch"),
        ("a: !!python/object:One {e: 1}", "a: !!python/object:Two {e: 1}", "content-mismatch"),
        ("a: !<tag:one> 1", "a: !<tag:two> 1", "schema-mismatch"),
        ("%TAG ! tag:one/\n---\na: !x 1", "%TAG ! tag:two/\n---\na: !x 1", "schema-mismatch"),
        ("a: !!binary abcd", "a: abcd", "schema-mismatch"),
        ("!one a: 1", "!two a: 1", "schema-mismatch"),
        ('a: !!float "1.0"', "a: 1.0000001", "pass"),
        ("a: !!float 10000000", "a: !!float 10000001", "pass"),
        ('a: !!int "7"', "a: 7", "pass"),
        ("a: !!map {b: !!seq [1]}", "a: {b: [1]}", "pass"),
        ("a: ! 7", "a: 7", "schema-mismatch"),
        ("a: !!str 7", "a: '7'", "pass"),
        ("a: &x !T {e: 1}\nb: {<<: *x}", "a: !T {e: 1}\nb: {e: 1}", "pass"),
        ("'<<': {a: 1}\na: 2", "'<<': {a: 9}\na: 2", "tolerance-failure"),
        ("x: &k 1\n&k one: 2\ny: *k", "x: 1\none: 2\ny: one", "pass"),
        ("a: 1\n---\na: 2", "a: 1\n---\na: 3", "tolerance-failure"),
        ("a: 1\n---\na: 2", "a: 1", "schema-mismatch"),
        ("a: 1\n---\na: 2", "- a: 1\n- a: 2", "schema-mismatch"),
        ("1: a\n'1': b", "1: a\n'1': b", "schema-mismatch"),
    ],
)
def test_yaml(rig, reference, actual, expected):
    assert tree(rig, "a.yaml", reference, actual) == expected


def test_a_path_runs_through_a_tagged_mapping_and_its_tag_can_be_ignored(rig):
    sides = "a: !One {e: 1, f: 2}", "a: !Two {e: 9, f: 2}"
    assert tree(rig, "a.yaml", *sides, ignore=["$.a.e", "#tag"]) == "pass"


@pytest.mark.parametrize(
    ("name", "text", "infinity"),
    [
        ("a.json", '{{"a": [1.5, {}\n]}}', "Infinity"),
        ("a.yaml", "a: [1.5, {}]", ".inf"),
        ("a.toml", "a = [1.5, {}]", "inf"),
    ],
)
@pytest.mark.parametrize("huge", ["1e400", "-2.5E+309", "9" * 400 + ".5", "9" * 220 + "e99"], ids=len)
def test_a_number_too_large_for_a_double_matches_nothing(rig, name, text, infinity, huge):
    assert tree(rig, name, text.format(infinity), text.format(infinity), nonfinite="match") == "pass"
    assert tree(rig, name, text.format("1e300"), text.format("1.0e+300"), nonfinite="match") == "pass"
    for other in (huge, infinity):
        assert tree(rig, name, text.format(other), text.format(huge), nonfinite="match") == "nonfinite-result"


@pytest.mark.parametrize(("reference", "actual"), [("NaN", "1e400"), ("[NaN, true]", "[NaN, false]")])
def test_an_unavailable_term_hides_no_overflow_and_no_truth_value(rig, reference, actual):
    sides = (f'{{"a": 1, "b": {value}}}' for value in (reference, actual))
    assert tree(rig, "a.json", *sides, unavailable_terms=["b"]) in ("nonfinite-result", "schema-mismatch")


OLD = {"dependencies": {"load": ["unit"]}}


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"$schema": "http://json-schema.org/draft-07/schema#", **OLD}, "assertion-failure"),
        ({"$schema": "https://json-schema.org/draft-07/schema#", **OLD}, "upstream-contract"),
        ({"allOf": [{"$schema": "draft-07", **OLD}]}, "upstream-contract"),
        ({"properties": {"$schema": {"const": {"$schema": "mine"}}}}, "pass"),
    ],
)
def test_an_unknown_dialect_of_json_schema_is_refused(rig, schema, expected):
    rig.pair("s.json", json.dumps(schema), None).pair("a.json", None, '{"load": 1}')
    assert verdict(rig.result(kind="assert", actual="a.json", checks=[{"select": "$", "schema": "s.json"}])) == expected


def workbook(path, cell="", comment=None):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1, 2.5], [2, 777]):
        book.active.append(row)
    if comment:
        book.active["A1"].comment = openpyxl.comments.Comment(comment, "")
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="B3" t="n"><v>777</v></c>', cell.encode()))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<c r="B3" t="e"><v>#N/A</v></c>', "pass"),
        ('<c r="B3" t="str"><f>""</f><v></v></c>', "pass"),
        ('<c t="e" r="B3"><v>#DIV/0!</v></c>', "nonfinite-result"),
        ("<c r='B3' t = 'e'>\n <f>1/0</f>\n <v>#NUM!</v>\n</c>", "nonfinite-result"),
        ('<c t="e"><v>#REF!</v></c>', "nonfinite-result"),
        ('<x:c xmlns:x="x" r="B3" t="e"><x:v>#REF!</x:v></x:c>', "nonfinite-result"),
        ('<c s="0" r="B3">\n<f>1+1</f>\n</c>', "environment"),
        ('<c r="B3"><f t="shared" si="0"/></c>', "environment"),
    ],
)
def test_a_broken_cell_is_found_however_its_xml_is_laid_out(rig, cell, expected):
    workbook(rig.ref / "a.xlsx")
    workbook(rig.out / "a.xlsx", cell)
    assert verdict(rig.result(reference="a.xlsx", nonfinite="match")) == expected


def test_a_pass_names_a_cell_s_comment_that_differs(rig):
    workbook(rig.ref / "a.xlsx", comment="checked")
    workbook(rig.out / "a.xlsx", comment="wrong")
    assert "comments" in rig.result(reference="a.xlsx", nonfinite="match").unchecked[0]


@pytest.mark.parametrize("filler", ["1", "1.", " ", " ,", "e1", "#", "&amp;a", "A", "<A", "'", "-"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{{"{0}": "{0}{1}"}}'),
        ("a.yaml", "a: 1{0}{1}"),
        ("a.toml", 'a = "{0}{1}"'),
        ("a.xml", "<!DOCTYPE a><a>1{0}{1}</a>"),
    ],
)
def test_long_repetitive_text_takes_no_more_than_linear_time(rig, name, text, filler):
    write(rig.ref / name, text.format(filler * 40_000, "x"))
    write(rig.out / name, text.format(filler * 40_000, "y"))
    start = time.process_time()
    assert rig.result(kind="tree", reference=name).result in ("pass", "fail")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((word, "nonfinite-result") for word in ("nan", "-nan", "NaN", "inf", "-Infinity", "[1.5, nan]")),
        *((word, "pass") for word in ("'nan'", "!!str inf", "info", "{nan: 1}")),
    ],
)
def test_a_bare_nan_in_yaml_is_the_number(rig, value, expected):
    text = f"steps: 3\nresidual: {value}\n"
    assert verdict(rig.check(text, text, "a.yaml", kind="tree")) == expected
