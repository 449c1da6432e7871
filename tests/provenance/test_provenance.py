import gzip
import hashlib
import json
import os
import sys

import pytest
from rig import verdicts, write

OLD, NEW = "k,x\na,0.5\nb,1.5\n", "k,x\na,0.5\nb,2.5\n"
CONTRACT = "# agreed in review\ncomparisons:\n  p: {reference: p.csv}  # pressure\n  q: {reference: q.csv}\n"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture
def sealed(rig):
    rig.pair("p.csv", OLD, OLD).pair("q.csv", OLD, NEW).yaml(CONTRACT).seal().expect(0, "2 digests added")
    return rig


def block(rig):
    return json.loads(rig.metadata.read_text())["provenance"]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("metadata.yaml", "# a\r\ncomparisons:\r\n  q: {reference: a.csv}  # b", "\r\n"),
        ("metadata.yaml", "provenance: {}\n", "\n# b\ncomparisons:\n    q:  {reference: a.csv}\n"),
        ("metadata.yaml", "\ufeff---\n  comparisons:\n    q: {reference: a.csv}\n", "...\n"),
        ("metadata.json", '{\n\t"comparisons": {"q":   {"reference": "a.csv"}}', "\n}\n"),
        ("metadata.json", '{"provenance": {}', ', "about": 1.50, "comparisons": {"q": {"reference": "a.csv"}}}'),
    ],
)
def test_seal_leaves_every_other_byte(rig, name, before, after):
    rig.pair("a.csv", OLD, OLD).metadata = write(rig.ref / name, before + after)
    rig.seal().expect(0)
    text = rig.metadata.read_bytes().decode()
    assert (text.startswith(before.partition("{}")[0].rstrip()), text.endswith(after), sha256(OLD) in text) == (
        True,
        True,
        True,
    )
    rig.seal().expect(0, "already sealed")
    assert rig.verify()


def test_an_edit_needs_a_reason_and_clears_the_toolchain(rig):
    rig.pair("a.csv", OLD, NEW).contract(reference="a.csv").seal("--made-here").expect(0)
    assert block(rig)["toolchain"]["python"]
    rig.pair("a.csv", NEW, None)
    assert verdicts(rig.verify()) == {"q": "pass", "provenance": "digest-mismatch"}
    rig.run("verify", "--no-validate-artifacts").expect(0, "unchecked: the references' digests")
    rig.cli("validate", rig.ref).expect(2, "a.csv was edited")
    rig.seal().expect(2, "--reason")
    rig.seal("--reason", "a typo").expect(0)
    assert block(rig) == {"artifacts": {"a.csv": sha256(NEW)}, "reason": "a typo"}


def test_line_ends_and_uncovered_references_are_named(sealed):
    sealed.pair("p.csv", OLD.replace("\n", "\r\n"), None).cli("validate", sealed.ref).expect(2, "line ends alone")
    sealed.pair("p.csv", OLD, None).pair("r.csv", OLD, None)
    sealed.yaml(sealed.metadata.read_text().replace("  q:", "  r: {reference: r.csv}\n  q:"))
    sealed.cli("validate", sealed.ref).expect(2, "r.csv has no digest")


def test_artifact_sets(rig):
    rig.pair("d/b.csv", OLD, NEW).pair("d/é", "", None)
    rig.contract(
        {"provenance": {"artifact_sets": {"all": {"paths": ["d"], "about": "kept"}}}}, reference="d/b.csv"
    ).seal().expect(0)
    tree = sha256(f"{sha256(OLD)}  {len(OLD)}  d/b.csv\n{sha256('')}  0  d/é\n")
    assert block(rig)["artifact_sets"]["all"] == {
        "paths": ["d"],
        "about": "kept",
        "tree_sha256": tree,
        "file_count": 2,
        "byte_count": len(OLD),
    }
    rig.accept().expect(0)
    assert rig.verify()
    rig.pair("d/c", "", None).run("verify").expect(2, "artifact set 'all'")
    rig.contract({"provenance": {"artifact_sets": {"all": {"paths": ["d", "d/e"]}}}}).seal().expect(2, "overlaps")


def test_a_failure_lists_what_moved_likeliest_first(rig):
    source = write(rig.root / "umat.f", "E = 210000")
    rig.pair("a.csv", OLD, OLD).contract(reference="a.csv").seal("--source", source, "--made-here").expect(0)
    rig.pair("a.csv", None, NEW).run("verify").expect(1, "nothing moved", "this machine's toolchain")
    rig.cli("stamp", "--actual-root", rig.out, "--tool", sys.executable).expect(0, "Python 3")
    stamp = rig.out / "gaugeblock-stamp.json"
    record = json.loads(stamp.read_text())
    record["toolchain"] |= {"platform": "Cluster 9", "fortran_compiler": "ifx 2031"}
    write(stamp, json.dumps(record))
    write(source, "E = 200000")
    told = rig.verify().provenance
    assert [line.split()[0] for line in told] == ["the", "fortran_compiler", "platform", "compared"]
    assert ("../umat.f" in told[0], "stamped in" in told[3]) == (True, True)
    assert rig.pair("a.csv", None, OLD).verify()
    rig.pair("a.csv", None, NEW).accept().expect(0, "stamped in")
    assert (block(rig)["toolchain"]["platform"], block(rig)["sources"]) == (
        "Cluster 9",
        {"../umat.f": sha256("E = 200000")},
    )


def test_a_contract_cannot_make_us_run_a_tool(rig, monkeypatch):
    tool = write(rig.root / "bin/solver", f"#!/bin/sh\ntouch {rig.root}/ran\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}{os.pathsep}{os.environ['PATH']}")
    rig.pair("a.csv", OLD, NEW).contract({"provenance": {"toolchain": {"solver": "1.0"}}}, reference="a.csv")
    rig.run("verify").expect(1, "does not tell solver")
    assert not (rig.root / "ran").exists()


def test_accept_replaces_only_what_failed_and_was_selected(sealed):
    sealed.pair("p.csv", None, NEW).accept("--quantity", "q").expect(0, "FAIL q", "max_abs_error=1")
    assert (sealed.stored()["p.csv"].decode(), sealed.stored()["q.csv"].decode()) == (OLD, NEW)
    assert sealed.metadata.read_text().startswith(CONTRACT)
    assert "reason: a new hardening law" in sealed.metadata.read_text()
    assert verdicts(sealed.verify()) == {"p": "tolerance-failure", "q": "pass"}


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "code"), [("y", 0), ("", 2), (None, 2)])
def test_accept_asks(sealed, answer, code):
    ours, theirs = os.openpty()
    os.write(ours, f"{answer}\n".encode())
    said = sealed.process(
        *sealed.arguments("accept", "--reason", "why"), **({} if answer is None else {"stdin": theirs})
    )
    said.expect(code, "FAIL q", "--yes" if answer is None else "[y/N]")
    assert bool(sealed.verify()) == (code == 0)


@pytest.mark.parametrize(
    ("actual", "keys", "word"),
    [
        ("k,x\na,0.5\nb,nan\n", {}, "would not pass"),
        (None, {}, "does not exist"),
        (NEW, {"actual": ["a.csv", "a.csv"]}, "list of parts"),
        (NEW, {"actual": "a.jsonl"}, "another format"),
        ("t,x\n0,9\n", {"interpolate": "x"}, "interpolated"),
        (NEW, {"kind": "files", "mode": "prefix"}, "prefix"),
        (NEW, {"reference_in": "actual", "reference": "b.csv", "actual": "a.csv"}, "same run"),
        (NEW, {"tolerances": {"y": {}}}, "matches nothing"),
    ],
)
def test_refusals_change_nothing(rig, actual, keys, word):
    rig.pair("a.csv", OLD, actual).pair("a.jsonl", None, '{"k": "a", "x": 9}\n').pair("b.csv", None, OLD)
    before = rig.contract(**{"reference": "a.csv", **keys}).stored()
    rig.accept("--allow-loss").expect(2, word)
    assert rig.stored() == before


@pytest.mark.parametrize(
    ("name", "reference", "actual", "keys"),
    [
        ("a.csv", OLD, "k,x\na,0.5\n", {}),
        ("a.csv", OLD, "k,y\na,0.5\nb,1.5\n", {}),
        ("a.csv", OLD, "k,x\na,0.5\nb,failed\n", {}),
        ("a.csv", OLD, "k,x\na,0.5\nb,nan\n", {"nonfinite": "match"}),
        ("a.csv", OLD + "c\n", "k,x\na,0.5\n", {}),
        ("a.json", '{"u": [1, 2]}', '{"u": [1]}', {"kind": "tree"}),
        ("a.json", '["<DATA>/x"]', '["/home/x"]', {"kind": "tree"}),
        ("a.log", "a\nb\n", "a\n", {"kind": "text"}),
    ],
)
def test_a_loss_needs_its_flag(rig, name, reference, actual, keys):
    rig.pair(name, reference, actual).contract(reference=name, **keys).accept().expect(2, "--allow-loss")
    rig.accept("--allow-loss").expect(0)
    assert rig.verify()


def test_accept_blesses_nothing_unseen(sealed):
    sealed.pair("p.csv", NEW, NEW).accept().expect(2, "p.csv was edited")
    sealed.pair("a.csv", "x,y\n1.5,1.5\n", "x,y\n2.5,9.5\n")
    sealed.yaml("comparisons:\n  x: {reference: a.csv, value_column: x}\n  y: {reference: a.csv, value_column: y}\n")
    sealed.accept("--quantity", "x").expect(2, "y shares a reference")


def test_accept_adds_files_and_deletes_none(rig):
    rig.pair("d/a", "precious", "").pair("d/new/b", None, "2").contract(
        kind="files", reference="d", mode="names"
    ).accept().expect(0)
    assert (rig.stored()["d/a"], rig.stored()["d/new/b"]) == (b"precious", b"2")
    (rig.out / "d/a").unlink()
    rig.accept("--allow-loss").expect(2, "deletes nothing")


def test_accept_stores_placeholders_in_the_form_of_the_reference(rig):
    rig.pair("a.log.gz", gzip.compress(b"old\n"), None).pair("a.log", None, f"wrote {rig.out}/x\r\n")
    rig.contract(
        kind="text", reference="a.log.gz", actual="a.log", replace={"${ACTUAL_ROOT}": "<OUT>"}
    ).accept().expect(0)
    assert gzip.decompress(rig.stored()["a.log.gz"]) == b"wrote <OUT>/x\r\n"
