"""Loading contracts, and planning them."""

import json
import os

import pytest
from rig import CLOSE, verdict, verdicts, write

from gaugeblock import ContractError

TABLE = "x\n0.5\n"


def test_every_error_is_told_at_once_with_its_line(rig):
    rig.yaml(
        "defaults:\n  nonfinit: match\ncomparisons:\n  a:\n    reference: a.csv\n    tolerance: {relativ: 1e-6}\n"
        "  b:\n    kind: tabel\n  c:\n    reference: /etc/a\n    overlap: some\nabuot: 1\n"
    )
    with pytest.raises(ContractError) as raised:
        rig.verify()
    told = [line.partition("metadata.yaml:")[2] for line in str(raised.value).splitlines()]
    expected = ["2 'nonfinite'", "6 'relative'", "8 'table'", "10 '/etc/a'", "11 overlap", "12 'about'"]
    assert len(told) == len(expected)
    for line, (number, word) in zip(told, map(str.split, expected), strict=True):
        assert line.startswith(f"{number}: ")
        assert word in line


def test_errors_in_json_have_lines_too(rig):
    rig.contract(reference="a.csv", read={"delimeter": ";"})
    write(rig.metadata, "\ufeff" + json.dumps(json.loads(rig.metadata.read_text()), indent="\t"))
    rig.run("verify").expect(2, "metadata.json:6: comparisons.q.read.delimeter", "'delimiter'")
    write(rig.metadata, '{"comparisons": {},\n "comparisons": {}}')
    rig.cli("validate", rig.metadata).expect(2, "metadata.json:2: repeated key")


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ({"tolerance": {"absolute": True}}, "absolute"),
        ({"tolerance": {"relative": float("nan")}}, "finite"),
        ({"tolerance": 1e-6}, "mapping"),
        ({"tolerance": {"ulps": 1, "absolute": 1}}, "stand alone"),
        ({"actual": "C:\\out\\a.csv"}, "relative path"),
        ({"reference_csv": "a.csv"}, "another spelling"),
        ({"ignore_lines": ["("]}, "regular expression"),
        ({"kind": "tree", "ignore": ["$.["]}, "JSONPath"),
        ({"read": {"encoding": "latin-99"}}, "encoding"),
        ({"key_tolerances": {"t": {}}}, "key_columns"),
        ({"value_column": "x", "unit_column": "x"}, "both"),
        ({"overrides": {"a.csv": {"tolerence": {}}}}, "tolerence"),
        ({"run": {"command": "solver --fast"}}, "list"),
    ],
)
def test_invalid_keys(rig, keys, word):
    rig.contract(reference="a.csv", **keys).run("verify").expect(2, word, "metadata.json:1")


def test_yaml_as_people_type_it(rig):
    rig.pair("a.csv", "no,007,x\n1,1,1.0\n", "no,007,x\n1,1,1.000000001\n")
    text = "\ufeffabout: &t {absolute: 1e-8}\r\ncomparisons:\r\n  1:\r\n"
    text += "    reference: .\\a.csv\r\n    key_columns: [no, 007]\r\n"
    assert verdicts(rig.yaml(text + "    tolerance: {<<: *t}\r\n").verify()) == {"1": "pass"}


def test_defaults_reach_the_kinds_that_take_them(rig):
    rig.pair("a.csv", "k,x\na,1.0\n", "k,x\na,1.5\n").pair("a.json", "[1.0]", "[1.5]")
    comparisons = {
        "t": {"reference": "a.csv"},
        "j": {"kind": "tree", "reference": "a.json"},
        "own": {"reference": "a.csv", "tolerance": {}},
    }
    rig.contract({"defaults": {"tolerance": {"absolute": 1}, "key_columns": ["k"]}, "comparisons": comparisons})
    assert verdicts(rig.verify()) == {"t": "pass", "j": "pass", "own": "tolerance-failure"}


def test_globs_and_overrides(rig):
    for case, value in (("a", 0.5), ("b", 0.6), ("c", 0.6)):
        rig.pair(f"gold/{case}/x.csv", TABLE, None).pair(f"{case}-x.csv", None, f"x\n{value}\n")
    rig.pair("d-x.csv", None, TABLE).pair("gold/e/x.csv", TABLE, None)
    rig.contract(reference="gold/*/x.csv", actual="*-x.csv", overrides={"gold/b/*": {"tolerance": {"absolute": 1}}})
    expected = ["pass", "pass", "tolerance-failure", "missing-reference-artifact", "missing-generated-output"]
    assert verdicts(rig.verify()) == {
        f"q:gold/{case}/x.csv": each for case, each in zip("abcde", expected, strict=True)
    }
    assert verdict(rig.result(reference="gold/**/x.csv", overrides={"z/*": {}})) == "upstream-contract"
    rig.cli("validate", rig.metadata).expect(2, "z/*")
    assert verdict(rig.result(reference="gold/*.csv")) == "missing-reference-artifact"


@pytest.mark.parametrize("options", [{}, {"quantities": ["q:a.csv"]}, {"shard": (1, 2)}])
def test_a_name_is_a_typo_only_if_no_file_has_it(rig, options):
    rig.pair("a.csv", TABLE, TABLE).pair("b.csv", "y\n0.5\n", "y\n0.5\n")
    for name, expected in (("y", "pass"), ("z", "upstream-contract")):
        assert (
            verdicts(rig.contract(reference="*.csv", tolerances={name: CLOSE}).verify(**options))["q:a.csv"] == expected
        )


def test_a_folder_of_contracts_goes_on_past_a_bad_one(rig):
    for model in ("beam", "plate"):
        rig.pair(f"umat/{model}/a.csv", TABLE, TABLE)
        write(rig.ref / f"umat/{model}/metadata.yml", "comparisons: {s: {reference: a.csv}, u: {reference: a.csv}}")
    write(rig.ref / "web/manifest.json", '{"name": "not ours"}')
    rig.metadata = rig.ref
    assert list(verdicts(rig.verify(quantities=["s"]))) == ["umat/beam/s", "umat/plate/s"]
    assert list(verdicts(rig.verify(quantities=["umat/plate/u"]))) == ["umat/plate/u"]
    write(rig.ref / "broken/metadata.json", "{")
    rig.run("verify").expect(2, "4 passed, 1 failed", f"broken{os.sep}metadata.json:1")
    rig.run("verify", "--quantity", "ss").expect(2, "no quantity is named 'ss'")
    rig.cli("verify", "--metadata", rig.out, "--actual-root", rig.out).expect(2, "no contract")


def test_skips(rig, monkeypatch):
    rig.pair("a.csv", TABLE, None).contract(reference="a.csv", skip={"reason": "needs a GPU", "unless_env": {"GPU": 1}})
    rig.run("verify").expect(0, "NOT VALIDATED q reason=needs a GPU\n0 passed, 0 failed, 1 not validated")
    rig.run("verify", "--strict").expect(1)
    monkeypatch.setenv("GPU", "1")
    rig.run("verify").expect(2, "missing-generated-output")


def test_a_contract_without_comparisons_never_passes(rig):
    rig.contract({"about": "nothing yet"}).run("verify").expect(1, "nothing-compared")
    rig.cli("validate", rig.metadata).expect(2, "nothing to check")


def test_a_file_is_never_compared_with_itself(rig):
    rig.pair("a.csv", TABLE, None)
    (rig.out / "a.csv").symlink_to(rig.ref / "a.csv")
    assert verdict(rig.result(reference="a.csv")) == "nothing-compared"


def test_baselines_from_the_same_run_or_another(rig):
    rig.pair("whole.csv", None, TABLE).pair("a.csv", "x\n9.5\n", TABLE)
    assert verdict(rig.result(reference="whole.csv", reference_in="actual", actual="a.csv")) == "pass"
    write(rig.root / "second/a.csv", TABLE)
    rig.contract(reference="a.csv").seal().expect(0)
    rig.run("verify", "--reference-root", rig.root / "second").expect(0, "unchecked: the references' digests")


def test_plan_shows_paths_and_tolerances_but_no_secret(rig, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    rig.pair("a.csv", TABLE, None).contract(reference="*.csv", tolerance=CLOSE, replace={"${TOKEN}": "<T>"})
    said = rig.run("plan").expect(0, "q:a.csv kind=table", f"{rig.ref}/a.csv", f"{rig.out}/a.csv", "relative=1e-06")
    assert "hunter2" not in said.text


def test_options_that_would_do_nothing_are_refused(rig):
    rig.pair("a.csv", TABLE, TABLE).contract(reference="a.csv")
    rig.run("verify", "--relative", "1").expect(2, "do not override a contract")
    rig.run("verify", "--shard", "0/2").expect(2, "I from 1")
    rig.cli("verify", "--metadata", rig.metadata, "--actual-root", "").expect(2, "--actual-root")
