"""Trees, files, archives and assertions."""

import io
import json
import tarfile
import zipfile

import pytest
from rig import CLOSE, verdict, verdicts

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


@pytest.mark.parametrize(
    ("actual", "keys", "expected"),
    [
        ({"a": "123", "sub/b": "4"}, {}, "pass"),
        ({"a": "124", "sub/b": "4"}, {}, "content-mismatch"),
        ({"a": "1234", "sub/b": "4"}, {}, "content-mismatch"),
        ({"a": "12", "sub/b": "45"}, {"mode": "prefix"}, "pass"),
        ({"a": "", "sub/b": "4"}, {"mode": "prefix"}, "content-mismatch"),
        ({"a": "9", "sub/b": "9"}, {"mode": "names"}, "pass"),
        ({"a": "123"}, {"mode": "names"}, "id-mismatch"),
        ({"a": "123", "sub/b": "4", "sub/.c": ""}, {}, "id-mismatch"),
        ({"a": "123", "sub/c.log": ""}, {"ignore": ["*.log", "sub/b", "core"]}, "pass"),
        ({"a": "123"}, {"ignore": ["*"]}, "nothing-compared"),
    ],
)
def test_folders(rig, actual, keys, expected):
    rig.pair("d/a", "123", None).pair("d/sub/b", "4", None)
    for name, content in actual.items():
        rig.pair(f"d/{name}", None, content)
    assert verdict(rig.result(kind="files", reference="d", **keys)) == expected


def test_two_empty_files_prove_nothing(rig):
    assert verdict(rig.check("", "", "a.bin", kind="files")) == "nothing-compared"
    assert verdict(rig.check("", "", "a.bin", kind="files", allow_empty=True)) == "pass"


def tarball(*members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members:
            header = tarfile.TarInfo(name)
            header.type, header.size = (tarfile.SYMTYPE, 0) if content is None else (tarfile.REGTYPE, len(content))
            archive.addfile(header, io.BytesIO(content or b""))
    return buffer.getvalue()


def zipped(*members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(("name", "pack"), [("gold.tar.gz", tarball), ("gold.zip", zipped)])
def test_references_in_an_archive_are_verified_sealed_and_accepted(rig, name, pack):
    rig.pair(
        name, pack(("./results/1/a.csv", b"x\n0.5\n"), ("results/2/a.csv", b"x\n0.5\n"), ("notes.txt", b"keep")), None
    )
    rig.pair("1/a.csv", None, "x\n0.5\n").pair("2/a.csv", None, "x\n0.6\n")
    rig.contract({"reference_root": f"{name}/results"}, reference="*/a.csv").seal().expect(0)
    assert verdicts(rig.verify()) == {"q:1/a.csv": "pass", "q:2/a.csv": "tolerance-failure"}
    before = rig.stored()
    rig.accept().expect(0)
    assert rig.verify()
    first = rig.stored()
    for path, content in before.items():
        rig.pair(path, content, None)
    rig.accept().expect(0)
    assert rig.stored() == first
    rig.pair("notes.txt", None, "keep").contract({"reference_root": name}, kind="files", reference="notes.txt")
    assert rig.verify()


@pytest.mark.parametrize("member", [("link", None), ("../b.csv", b""), ("/b.csv", b""), ("a.csv", b"x\n9\n")])
def test_unsafe_members_are_refused(rig, member):
    rig.pair("gold.tgz", tarball(("a.csv", b"x\n0.5\n"), member), None).pair("a.csv", None, "x\n0.5\n")
    rig.contract({"reference_root": "gold.tgz"}, reference="a.csv").run("verify").expect(2, "environment", member[0])


DOCUMENT = {
    "p": 0.5,
    "n": 2**53 + 1,
    "ok": True,
    "t": [1, 2, 4],
    "runs": [{"s": 2}, {"s": 2}],
    "log": "it converged",
    "none": None,
}


@pytest.mark.parametrize(
    ("select", "good", "bad"),
    [
        ("$.p", {"min": 0.5, "max": 0.5}, {"min": 0.6}),
        ("$.n", {"max": 2**53 + 1}, {"max": 2**53}),
        ("$.t", {"max": 4}, {"max": 3}),
        ("$.ok", {"equals": True}, {"equals": 1}),
        ("$.ok", {"type": "boolean"}, {"min": 0}),
        ("$.none", {"equals": None}, {"not_contains": "x"}),
        ("$.p", {"one_of": ["a", 0.5]}, {"one_of": ["0.5"]}),
        ("$.t", {"count": [3, None]}, {"count": [0, 2]}),
        ("$.t", {"increasing": True, "contains": 4}, {"contains": [4, 5]}),
        ("$.runs[*].s", {"equals": 2}, {"increasing": True}),
        ("$.log", {"not_contains": "error"}, {"not_contains": ["error", "converged"]}),
        ("$", {"has_keys": ["p", "t"]}, {"has_keys": ["p", "q"]}),
    ],
)
def test_each_rule_holds_and_breaks(rig, select, good, bad):
    rig.pair("a.json", None, json.dumps(DOCUMENT))
    found = [
        verdict(rig.result(kind="assert", actual="a.json", checks=[{"select": select, **rule}])) for rule in (good, bad)
    ]
    assert found == ["pass", "assertion-failure"]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ({"column": "length", "where": {"status": "ACC"}, "min": 3, "count": 2, "increasing": True}, "pass"),
        ({"column": "length", "min": 3}, "assertion-failure"),
        ({"column": "length", "where": {"status": "acc"}, "min": 0}, "assertion-failure"),
        ({"column": "lenght", "min": 0}, "assertion-failure"),
        ({"column": "status", "where": {"length": 1}, "equals": "REJ"}, "pass"),
        ({"column": "status", "one_of": ["ACC"]}, "assertion-failure"),
        ({"column": "ok", "not_contains": False}, "assertion-failure"),
        ({"column": "e", "max": 9}, "nonfinite-result"),
        ({"column": "e", "not_contains": 0}, "nonfinite-result"),
    ],
)
def test_rules_on_rows(rig, check, expected):
    rig.pair("a.csv", None, "status,length,ok,e\nACC,4,True,0.5\nREJ,1,False,\nACC,6,True,0.5\n")
    assert verdict(rig.result(kind="assert", actual="a.csv", checks=[check])) == expected


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"required": ["p"]}, "pass"),
        ({"properties": {"p": {"minimum": 1}}}, "assertion-failure"),
        ({"$ref": "other.json"}, "upstream-contract"),
        ({"$ref": "#"}, "upstream-contract"),
        ({"type": "nonsense"}, "upstream-contract"),
    ],
)
def test_json_schemas(rig, schema, expected):
    rig.pair("a.json", None, json.dumps(DOCUMENT)).pair("s.json", json.dumps(schema), None)
    assert verdict(rig.result(kind="assert", actual="a.json", checks=[{"select": "$", "schema": "s.json"}])) == expected


def test_a_check_must_be_able_to_fail(rig):
    rig.contract(kind="assert", actual="a.json", checks=[{"select": "$.p", "contains": []}]).run("verify").expect(
        2, "no rule"
    )
