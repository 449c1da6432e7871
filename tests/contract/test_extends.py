"""Contracts that take their keys from shared files."""

import json

import pytest
from rig import verdicts, write

from gaugeblock.contract.document import Document
from gaugeblock.contract.load import load
from gaugeblock.errors import ContractError

TABLE = "x,y\n1,{}\n".format
COMMON = "defaults: {tolerance: {relative: 1e-3}}\ncomparisons:\n  q: {reference: a.csv}\n"


def suite(rig, common=COMMON, name="common.yaml", **contracts):
    write(rig.ref / name, common)
    for folder, text in contracts.items():
        rig.pair(f"{folder}/a.csv", TABLE(1.5), TABLE(1.5001))
        write(rig.ref / folder / "metadata.yaml", f"extends: ../{name}\n{text}")
    rig.metadata = rig.ref
    return rig


def test_the_nearer_file_wins_key_by_key(rig):
    write(
        rig.root / "far.json",
        json.dumps(
            {
                "defaults": {"nonfinite": "match", "allow_empty": True, "value_column": "y"},
                "comparisons": {"q": {"reference_csv": "far.csv", "key_columns": ["x"]}, "r": {"reference": "r.csv"}},
            }
        ),
    )
    write(
        rig.ref / "shared/middle.yaml",
        "extends: ../../far.json\ndefaults: {allow_empty: false, value_columns: [z]}\n"
        "comparisons: {q: {tolerance: {relative: 0.1, absolute: 1}}}",
    )
    rig.yaml("extends: shared/middle.yaml\ncomparisons: {q: {reference: near.csv, tolerance: {relative: 0.2}}}")
    comparisons = load(rig.metadata).comparisons
    q = comparisons["q"]
    assert list(comparisons) == ["q", "r"]
    assert (q.reference, q.key_columns, q.nonfinite, q.allow_empty) == ("near.csv", ["x"], "match", False)
    assert (q.value_column, q.value_columns) == (None, ["z"])
    assert q.tolerance.model_dump(exclude_unset=True) == {"relative": 0.2}


def test_paths_mean_the_extending_folder_and_a_default_yields_to_a_comparison_s_key(rig):
    suite(rig, loose="", tight="defaults: {tolerance: {relative: 1e-9}}")
    assert verdicts(rig.verify()) == {"loose/q": "pass", "tight/q": "tolerance-failure"}
    write(rig.ref / "common.yaml", "comparisons: {q: {reference: a.csv, tolerance: {relative: 1e-3}}}")
    assert rig.verify()


def test_an_error_names_the_file_and_line_of_its_key_once(rig):
    suite(rig, COMMON + "  r:\n    reference: a.csv\n    key_colums: [x]\n", one="", two="defaults: {overlap: no}")
    told = rig.cli("validate", "ref").expect(2, "common.yaml:6: comparisons.r.key_colums", "metadata.yaml:2: defaults")
    assert told.text.count("key_colums:") == 1 and "0 of 2 contracts valid" in told.text
    suite(rig, "comparisons:\n  q: {key_columns: [x]}", one="comparisons: {q: {reference: a.csv}}", two="")
    rig.cli("validate", "ref").expect(2, "common.yaml:2: comparisons.q: 'reference' is missing", "two", "1 of 2")


@pytest.mark.parametrize(
    ("extends", "common", "words"),
    [
        ("common.yaml", "extends: metadata.yaml", "common.yaml:1: extends: .* circle"),
        ("metadata.yaml", "", "circle"),
        ("absent.yaml", "", "metadata.yaml:1: extends: there is no file"),
        (".", "", "there is no file"),
        ("/etc/common.yaml", "", "must be a path from this file's folder"),
        ("[common.yaml]", "", "metadata.yaml:1: extends"),
        ("common.yaml", "a: [", "common.yaml:2: malformed"),
        ("common.yaml", "default: {}", "common.yaml:1: default: unknown key"),
        ("common.yaml", "version: 9", "upgrade gaugeblock"),
        ("common.yaml", "about: x\nrun: {command: [solver]}", "common.yaml:2: run: 'extends' takes only"),
        ("common.yaml", "reference_root: results", "write 'reference_root' in each contract"),
    ],
)
def test_what_cannot_be_extended(rig, extends, common, words):
    write(rig.ref / "common.yaml", common)
    with pytest.raises(ContractError, match=words):
        load(rig.yaml(f"extends: {extends}\ncomparisons: {{q: {{reference: a.csv}}}}").metadata)


def test_a_contract_that_another_extends_keeps_its_own_digests(rig):
    suite(rig, name="metadata.yaml", inner="").pair("a.csv", TABLE(7.5), TABLE(7.5))
    rig.seal().expect(0)
    assert verdicts(rig.verify()) == {"q": "pass", "inner/q": "pass"}


def test_a_shared_file_with_a_contract_s_name_is_no_contract(rig):
    shared = "defaults: {tolerance: {relative: 1e-3}}\nvariants: {arm: {comparisons: {q: {allow_empty: true}}}}\n"
    suite(rig, shared, "metadata.yaml", beam="comparisons: {q: {reference: a.csv}}")
    assert verdicts(rig.verify()) == {"beam/q": "pass"}
    rig.seal().expect(0)
    rig.cli("validate", "ref").expect(0, "1 of 1 contract valid")
    assert (rig.ref / "metadata.yaml").read_text() == shared

    write(rig.ref / "metadata.yaml", "defaults: {allow_empty: true}")
    write(rig.ref / "beam/metadata.yaml", "comparisons: {q: {reference: a.csv, tolerance: {relative: 1e-3}}}")
    assert verdicts(rig.verify()) == {"contract": "nothing-compared", "beam/q": "pass"}


def test_a_shared_file_is_parsed_once_and_an_edit_is_seen(rig, monkeypatch):
    suite(rig, **{f"case{n}": "" for n in range(20)})
    parsed, parse = [], Document.__init__
    monkeypatch.setattr(Document, "__init__", lambda self, path, data: parsed.append(path) or parse(self, path, data))
    write(rig.ref / "common.yaml", f"{COMMON}# {rig.root}")
    assert rig.verify()
    assert [path.name for path in parsed].count("common.yaml") == 1
    write(rig.ref / "common.yaml", COMMON.replace("1e-3", "1e-9"))
    assert rig.verify().counts["fail"] == 20


def test_plan_tells_where_each_value_came_from(rig):
    suite(rig, COMMON + "variants:\n  arm:\n    defaults: {allow_empty: true}", beam="defaults:\n  nonfinite: match")
    lines = rig.cli("plan", "--metadata", "ref", "--variant", "arm").expect(0, "variant: arm").text.replace("\\", "/")
    origins = {
        line.split(":")[0].strip(): line.partition("(from ")[2] for line in lines.splitlines() if "(from" in line
    }
    assert origins == {
        "reference": "ref/common.yaml:3)",
        "tolerance": "ref/common.yaml:1)",
        "nonfinite": "ref/beam/metadata.yaml:3)",
        "allow_empty": "ref/common.yaml:6)",
    }


@pytest.mark.parametrize("more", ["", "comparison: {}", "defaults: {relativ: 1}"])
@pytest.mark.parametrize("target", ["ref/common.yaml", "ref/far.json"])
def test_no_report_takes_a_shared_file_s_place(rig, more, target):
    write(rig.ref / "far.json", "{}")
    suite(rig, "extends: far.json\n" + COMMON, beam=more)
    before = rig.stored()
    rig.cli("verify", "--metadata", "ref", "--actual-root", "out", "--report-json", target).expect(2, "an input")
    assert rig.stored() == before


def test_a_shared_file_among_the_references_is_none_of_them(rig):
    common = "comparisons: {all: {kind: files, reference: .}, documents: {kind: tree, reference: '*.yaml'}}"
    write(rig.ref / "common.yaml", common)
    rig.pair("a.yaml", "v: 1", "v: 1").pair("common.yaml", None, "v: 2").yaml("extends: common.yaml")
    rig.seal().expect(0, "1 digest added")
    assert verdicts(rig.verify()) == {"all": "pass", "documents:a.yaml": "pass"}

    rig.yaml("extends: common.yaml\ncomparisons: {named: {kind: tree, reference: common.yaml}}")
    rig.pair("common.yaml", None, common + "\nabout: an output")
    rig.accept("--allow-loss").expect(2, "a file that one extends")
    assert (rig.ref / "common.yaml").read_text() == common


def test_accept_writes_the_contract_s_own_block_and_stops_if_a_shared_file_changes(rig, monkeypatch):
    suite(rig, beam="").pair("beam/a.csv", None, TABLE(9.5))

    def edit(question):
        write(rig.ref / "common.yaml", COMMON + "# edited\n")
        return True

    monkeypatch.setattr("gaugeblock.cli.commands.confirm", edit)
    rig.run("accept", "--reason", "new").expect(2, "common.yaml changed while accept was running")
    rig.accept().expect(0)
    assert (rig.ref / "common.yaml").read_text() == COMMON + "# edited\n"
    assert list(Document.read(rig.ref / "beam/metadata.yaml").data) == ["extends", "provenance"]


def test_shards_under_different_shared_files_do_not_merge(rig):
    suite(rig, one="", two="")
    rig.run("verify", "--shard", "1/2", "--report-json", "1.json").expect(0)
    write(rig.ref / "common.yaml", COMMON.replace("1e-3", "1e-2"))
    rig.run("verify", "--shard", "2/2", "--report-json", "2.json").expect(0)
    rig.cli("report", "1.json", "2.json").expect(2, "not a shard of the same plan")


def test_somebody_s_own_metadata_may_describe_variants_and_extend_a_file(rig):
    described = {"schema_version": 1, "variant": "coarse", "variants": {"a": {"mesh": 1}}, "extents": [0, 1]}
    rig.pair("a.csv", TABLE(1.5), TABLE(1.5)).contract(described | {"extends": "the 2019 model"}, reference="a.csv")
    assert rig.verify()
    write(rig.ref / "common.yaml", COMMON)
    abaqus = {"schema_version": "abaqus-user-subroutine-artifact/1", "outputs": {"csv": {"table": "a.csv"}}}
    assert verdicts(rig.contract(abaqus | {"extends": "common.yaml"}).verify()) == {"q": "pass"}
    rig.contract(abaqus | {"extend": "common.yaml"}).run("verify").expect(2, "'extends'")
