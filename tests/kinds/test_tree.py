"""Nested data."""

import json

import pytest
from rig import CLOSE, verdict

FLOATS = [n + 0.5 for n in range(40)]


@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        ({"n": 2, "u": [0.5]}, {"u": [0.5000001], "n": 2.0}, {}, "pass"),
        ({"u": [[0.5, 1.5]]}, {"u": [[0.5, 1.6]]}, {}, "tolerance-failure"),
        ([*FLOATS, 1.0], [*FLOATS, True], {}, "schema-mismatch"),
        ([0] * 40, [*[0] * 39, False], {}, "schema-mismatch"),
        ([10**8] * 40, [10**8 + 1] * 40, {}, "tolerance-failure"),
        ([10**8] * 40, [1e8 + 1] * 40, {}, "pass"),
        ([0.5, 10**30], [0.5, 10**30 + 1], {}, "tolerance-failure"),
        ({"u": None}, {"u": 0}, {}, "schema-mismatch"),
        ({"ok": True}, {"ok": False}, {}, "content-mismatch"),
        ({"u": []}, {"u": []}, {}, "nothing-compared"),
        ([], [], {"allow_empty": True}, "pass"),
        ({"u": 0.5}, {"u": 0.5, "t": 3}, {"ignore": ["$.t"]}, "pass"),
        ({"u": 0.5}, {"u": 0.5}, {"ignore": ["$.t"]}, "upstream-contract"),
        ([{"ok": 1}, {"ok": 0}], [{"ok": 0}, {"ok": 0}], {"ignore": ["$[?@.ok == 0]"]}, "tolerance-failure"),
        ({"a": {"n": 5}, "b": 1.0}, {"a": {"n": 6}, "b": 1.0}, {"tolerances": {"$.a": {"absolute": 1}}}, "pass"),
        ({"a": {"n": 5}}, {"a": {"n": 6}}, {"tolerances": {"n": {}, "$.a": {"absolute": 1}}}, "tolerance-failure"),
        ({"f": [[900.0], [0.0]]}, {"f": [[900.0], [1e-4]]}, {"tolerances": {"$.f": CLOSE | {"scale": "peak"}}}, "pass"),
        ({"u": 0.5, "e": None}, {"u": 0.5, "e": 1}, {"unavailable_terms": ["e"]}, "schema-mismatch"),
        ({"u": 0.5, "e": None}, {"u": 0.5, "e": "crashed"}, {"unavailable_terms": ["e"]}, "schema-mismatch"),
        ({"<A>": "<B>/<A>"}, {"/x": "/x/y//x"}, {"replace": {"/x": "<A>", "/x/y": "<B>"}}, "pass"),
        ({"<A>": 1}, {"/x": 1, "<A>": 1}, {"replace": {"/x": "<A>"}}, "schema-mismatch"),
        ({"u": 1}, {"u": 1}, {"replace": {"${NOT_SET_ANYWHERE}": "<A>"}}, "upstream-contract"),
    ],
)
def test_trees(rig, reference, actual, keys, expected):
    assert (
        verdict(rig.check(json.dumps(reference), json.dumps(actual), "a.json", kind="tree", tolerance=CLOSE, **keys))
        == expected
    )


def test_a_place_in_a_tree_is_a_json_path(rig):
    result = rig.check(
        json.dumps({"a b": [{"u": FLOATS}]}), json.dumps({"a b": [{"u": [*FLOATS[:-1], 0.0]}]}), "a.json", kind="tree"
    )
    assert (result.worst_key, result.worst_component) == ("$['a b'][0].u[39]", "$['a b'][0].u")


def test_yaml_toml_and_json_are_one_kind(rig):
    rig.pair("a.yaml", "day: 2027-01-02\nu: [1e-8, 2]\nflag: no\n", "day: [\n")
    rig.pair("a.toml", None, 'day = 2027-01-02\nu = [1e-8, 2]\nflag = "no"\n')
    assert verdict(rig.result(kind="tree", reference="a.yaml", actual="a.toml")) == "pass"
    malformed = rig.result(kind="tree", reference="a.yaml")
    assert (verdict(malformed), "a.yaml:2" in malformed.message) == ("environment", True)
    assert verdict(rig.check("u: !m 1\n", "u: !ft 1\n", "a.yaml", kind="tree")) == "schema-mismatch"


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ("E= -1.5D+00\nE= 2\n", "pass"),
        ("E= -1.5\n", "schema-mismatch"),
        ("E= -1.5\nE= NaN\n", "nonfinite-result"),
        ("crashed\n", "nothing-compared"),
    ],
)
def test_values_extracted_from_a_log(rig, actual, expected):
    read = {"extract": {"energy": r"E= ([-+0-9.D]*)"}}
    assert verdict(rig.check("start\nE= -1.5\nE= 2\n", actual, "a.out", kind="tree", read=read)) == expected


def test_a_secret_is_never_printed(rig, monkeypatch):
    monkeypatch.setenv("TOKEN", 'hunter"2')
    rig.pair("a.json", json.dumps({"a": 'hunter"2'}), '{"hunter\\"2": 1, "hunter\\"2": 2}')
    rig.contract(kind="tree", reference="a.json", replace={"${TOKEN}": "<T>"})
    assert "hunter" not in rig.run("verify").expect(1, "<T>").text
    rig.pair("a.json", None, '{"a": "other"}').run(
        "verify", "--report-json", "r.json", "--replace", "other=<O>"
    ).expect(1)
    assert not any(word in (rig.root / "r.json").read_text() for word in ("hunter", "other"))
