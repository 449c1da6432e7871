"""Keys and references that differ by platform."""

import json
import os
import shutil
import tarfile
from xml.etree import ElementTree

import numpy as np
import pytest
from rig import CLOSE, verdicts, write

from gaugeblock import GaugeblockError
from gaugeblock.contract.document import Document

TABLE = "x,y\n1,{}\n".format
ARM = ("--variant", "arm")


@pytest.fixture
def two(rig):
    """The second of two files differs."""
    rig.pair("a.csv", TABLE(1.5), TABLE(1.5)).pair("sub/b.csv", TABLE(2.5), TABLE(2.6))
    rig.contract({"variants": {"arm": {}, "gpu": None}}, reference="**/*.csv").seal("--reason", "first").expect(0)
    return rig


def provenance(rig):
    return Document.read(rig.metadata).data["provenance"]


def test_accept_keeps_only_what_differs_and_leaves_the_rest_as_it_was(two):
    before = provenance(two)
    two.run("verify", *ARM).expect(1, "variant: arm", "--variant arm --quantity", "--variant arm --reason")
    two.accept(*ARM).expect(0, "variants/arm/sub/b.csv")
    stored = {name.replace("\\", "/"): data.decode() for name, data in two.stored().items() if name.endswith(".csv")}
    assert stored == {"a.csv": TABLE(1.5), "sub/b.csv": TABLE(2.5), "variants/arm/sub/b.csv": TABLE(2.6)}
    after = provenance(two)
    assert after["variants"]["arm"]["reason"] == "a new hardening law" and after["variants"]["arm"]["toolchain"]
    assert after.keys() - before.keys() == {"variants"} and after["reason"] == "first"
    assert after["artifacts"].keys() - before["artifacts"].keys() == {"variants/arm/sub/b.csv"}
    assert verdicts(two.verify(variant="arm", jobs=2)) == {"q:a.csv": "pass", "q:sub/b.csv": "pass"}
    for other in (None, "gpu"):
        assert verdicts(two.verify(variant=other)) == {"q:a.csv": "pass", "q:sub/b.csv": "tolerance-failure"}

    two.pair("sub/b.csv", None, TABLE(2.7))
    two.run("verify", *ARM).expect(1, "reference 2.6", "provenance: variants/arm: nothing moved")
    two.accept().expect(0, "variants keep their own variants/arm/sub/b.csv")
    assert provenance(two)["variants"] == after["variants"]
    two.accept(*ARM).expect(0)
    assert two.verify(variant="arm") and two.verify()


def test_a_stand_in_is_held_to_its_digest(two):
    stand_in = write(two.ref / "variants/arm/sub/b.csv", TABLE(2.6))
    two.run("verify", *ARM).expect(2, "variants/arm/sub/b.csv has no digest")
    two.cli("validate", "ref").expect(2, "has no digest")
    two.seal().expect(0, "1 digest added")
    assert two.verify(variant="arm")
    write(stand_in, TABLE("2.60"))
    two.run("verify", *ARM).expect(2, "digest-mismatch")
    two.accept().expect(2, "was edited")
    two.seal("--reason", "a trailing zero").expect(0)
    assert provenance(two)["variants"] == {"arm": {"reason": "a trailing zero"}}
    stand_in.unlink()
    two.pair("sub/b.csv", None, TABLE(2.5)).run("verify", *ARM).expect(2, "does not exist")


def test_seal_records_this_machine_for_the_variant_alone(two):
    two.seal(*ARM, "--made-here").expect(0)
    assert "toolchain" not in provenance(two) and provenance(two)["variants"]["arm"]["toolchain"]


def test_a_stand_in_with_no_shared_twin_must_have_its_output(two):
    write(two.ref / "variants/arm/only.csv", TABLE(1))
    two.seal().expect(0)
    assert verdicts(two.verify(variant="arm"))["q:only.csv"] == "missing-generated-output"
    assert "q:only.csv" not in verdicts(two.verify())


def test_a_folder_named_variants_is_hidden_only_where_it_is_declared(rig):
    rig.pair("a.csv", TABLE(1), TABLE(1)).pair("variants/fine/a.csv", TABLE(1), TABLE(2))
    for top in ({}, {"variants": {"arm": {}}}):
        assert verdicts(rig.contract(top, reference="**/*.csv").verify())["q:variants/fine/a.csv"] != "pass"
    assert verdicts(rig.contract({"variants": {"fine": {}}}, reference="**/*.csv").verify()) == {"q:a.csv": "pass"}


def test_a_variant_s_keys_win_over_those_of_any_file(rig, monkeypatch):
    write(rig.ref / "common.yaml", "variants: {single: {comparisons: {q: {tolerance: {relative: 1e-3}}}}}")
    rig.pair("a.csv", TABLE(1.5), TABLE(1.5001)).pair("more.csv", TABLE(1), TABLE(1))
    own = {"single": {"comparisons": {"more": {"reference": "more.csv"}}}}
    rig.contract({"extends": "common.yaml", "variants": own}, reference="a.csv", tolerance=CLOSE).seal().expect(0)
    assert list(provenance(rig)["artifacts"]) == ["a.csv", "more.csv"]
    assert verdicts(rig.verify()) == {"q": "tolerance-failure"}
    monkeypatch.setenv("GAUGEBLOCK_VARIANT", "single")
    assert verdicts(rig.verify()) == {"q": "pass", "more": "pass"}
    rig.run("verify").expect(0, "variant: single")
    rig.run("verify", "--variant", "").expect(1, "--variant ")
    rig.cli("diff", "ref/more.csv", "out/more.csv").expect(0)


@pytest.mark.parametrize("place", ["comparisons", "defaults"])
def test_a_variant_s_keys_win_over_overrides_but_its_own(rig, place):
    loose = {"overrides": {"a.csv": {"tolerance": {"relative": 0.5}}}}
    variants = {
        "tight": {"comparisons": {"q": {"tolerance": CLOSE}}},
        "other": {"comparisons": {"q": {"allow_empty": True}}},
        "own": {"comparisons": {"q": {"tolerance": CLOSE, **loose}}},
    }
    top, keys = ({"defaults": loose}, {}) if place == "defaults" else ({}, loose)
    rig.pair("a.csv", TABLE(1.5), TABLE(1.7)).contract(
        {"variants": variants} | top, reference="*.csv", tolerance=CLOSE, **keys
    )
    assert [bool(rig.verify(variant=name)) for name in (None, *variants)] == [True, False, True, True]


@pytest.mark.parametrize(
    ("variants", "words"),
    [
        ({"arm": {"comparisons": {"q": {"tolerence": CLOSE}}}}, "variants.arm.comparisons.q.tolerence: unknown key"),
        ({"arm": {"defaults": {"tolerence": CLOSE}}}, "variants.arm.defaults.tolerence: unknown key"),
        ({"arm": {"tolerance": CLOSE}}, "variants.arm.tolerance: 'tolerance' belongs in"),
        ({"arm": {"comparisons": {"qq": {"tolerance": CLOSE}}}}, "did you mean 'q'"),
        ({"arm": {"comparisons": {"q": {"overrides": {"b.csv": {}}}}}}, "matches none"),
        ({"../up": {}}, "cannot name a variant"),
        ({"arm": {}, "ARM": {}}, "letter case"),
    ],
)
def test_a_fault_in_a_variant_is_found_on_any_platform(rig, variants, words):
    rig.pair("a.csv", TABLE(1), TABLE(1)).contract({"variants": variants}, reference="a.csv")
    rig.cli("validate", "ref").expect(2, words)


def test_a_name_that_no_contract_declares_is_an_error_in_every_command(two, monkeypatch):
    before, metadata = two.stored(), ("--metadata", two.metadata)
    commands = [
        two.arguments("verify"),
        two.arguments("accept", "--yes", "--reason", "x"),
        ["validate", "ref"],
        *([name, *metadata] for name in ("plan", "seal", "audit")),
        ["calibrate", *metadata, "out"],
    ]
    for words in commands:
        two.cli(*words, "--variant", "amr").expect(2, "'amr'", "did you mean 'arm'")
    monkeypatch.setenv("GAUGEBLOCK_VARIANT", "amr")
    for words in commands:
        two.cli(*words).expect(2, "GAUGEBLOCK_VARIANT")
    two.run("record").expect(2, "a golden file has no variants")
    with pytest.raises(GaugeblockError, match="amr"):
        two.verify()
    assert two.stored() == before


def test_a_contract_without_the_variant_runs_as_it_is_and_is_never_accepted_under_it(rig):
    for folder, top in (("with", {"variants": {"arm": {}}}), ("without", {})):
        rig.pair(f"{folder}/a.csv", TABLE(1), TABLE(2)).pair(f"{folder}/variants/arm/a.csv", TABLE(2), None)
        write(rig.ref / folder / "metadata.json", json.dumps({"comparisons": {"q": {"reference": "a.csv"}}} | top))
    rig.metadata, before = rig.ref, rig.stored()
    assert verdicts(rig.verify(variant="arm")) == {"with/q": "pass", "without/q": "tolerance-failure"}
    rig.accept(*ARM).expect(2, "does not declare the variant 'arm'")
    assert rig.stored() == before


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_accept_writes_through_no_link_to_another_variant(two):
    write(two.ref / "variants/gpu/sub/b.csv", TABLE(2.9))
    (two.ref / "variants/arm").symlink_to("gpu")
    two.accept(*ARM).expect(2, "is a link")
    assert (two.ref / "variants/gpu/sub/b.csv").read_text() == TABLE(2.9)


def test_a_variant_that_is_gone_leaves_no_record(two):
    two.accept(*ARM).expect(0)
    shutil.rmtree(two.ref / "variants")
    two.contract({"provenance": provenance(two)}, reference="**/*.csv").seal("--reason", "retired").expect(0)
    assert list(provenance(two)) == ["artifacts", "reason"]


def test_a_variant_loses_nothing_without_consent(two):
    two.pair("sub/b.csv", None, "x\n1\n").accept(*ARM).expect(2, "--allow-loss")
    assert not (two.ref / "variants").exists()


def test_of_a_folder_only_the_files_that_differ_stand_in(rig):
    rig.pair("same.bin", "1", "1").pair("deep/other.bin", "2", "3").pair("new.bin", None, "4")
    rig.contract({"variants": {"arm": {}}}, kind="files", reference=".").accept(*ARM).expect(0)
    assert sorted(path.name for path in (rig.ref / "variants").rglob("*.bin")) == ["new.bin", "other.bin"]
    assert rig.verify(variant="arm") and not rig.verify()
    assert not rig.pair("same.bin", None, "5").verify(variant="arm")


def test_stand_ins_in_an_archive(rig):
    rig.pair("a.csv", TABLE(1), TABLE(2))
    with tarfile.open(rig.ref / "all.tgz", "w:gz") as archive:
        archive.add(rig.ref / "a.csv", "results/a.csv")
    rig.contract({"reference_root": "all.tgz/results", "variants": {"arm": {}}}, reference="**/*.csv")
    rig.accept(*ARM).expect(0)
    with tarfile.open(rig.ref / "all.tgz") as archive:
        assert sorted(archive.getnames()) == ["results/a.csv", "results/variants/arm/a.csv"]
    assert verdicts(rig.verify(variant="arm")) == {"q:a.csv": "pass"} and not rig.verify()


def test_a_store_stands_in_whole(rig):
    zarr = pytest.importorskip("zarr")
    for root, values in ((rig.ref, [1.0, 2.0]), (rig.out, [3.0, 0.0])):  # a chunk of zeros is not written
        zarr.create_array(root / "u.zarr", data=np.array(values), chunks=(1,))
    rig.contract({"variants": {"arm": {}}}, kind="array", reference="*.zarr").accept(*ARM).expect(0)
    assert verdicts(rig.verify(variant="arm")) == {"q:u.zarr": "pass"} and not rig.verify()
    rig.cli("validate", "ref").expect(0)


def test_a_report_cannot_become_a_stand_in(two):
    two.run("verify", "--report-json", "ref/variants/arm/a.csv").expect(2, "an input")


def test_every_report_names_the_variant(two):
    forms = ("json", "junit", "markdown")
    two.run("verify", *ARM, *(f"--report-{form}=r.{form}" for form in forms)).expect(1)
    assert json.loads((two.root / "r.json").read_text())["variant"] == "arm"
    assert "variant arm" in (two.root / "r.markdown").read_text().splitlines()[0]
    assert ElementTree.parse("r.junit").find(".//property").attrib == {"name": "variant", "value": "arm"}
    two.cli("report", "r.json", "--quiet").expect(1, "variant: arm")


def test_shards_merge_within_a_variant_and_whole_reports_across_them(two):
    for variant in ("arm", "gpu"):
        for index in "12":
            two.run("verify", "--variant", variant, f"--shard={index}/2", f"--report-json={variant}{index}.json")
        two.cli("report", f"{variant}1.json", f"{variant}2.json", f"--report-json={variant}.json").expect(1)
    two.cli("report", "arm1.json", "gpu2.json").expect(2, "is of the variant gpu")
    two.cli("report", "arm.json", "gpu.json").expect(1, "FAIL q:sub/b.csv [arm]", "FAIL q:sub/b.csv [gpu]", "2 failed")
    two.cli("report", "arm.json", "gpu.json", "arm.json").expect(2, "repeat")


def test_diff_sees_a_folder_as_its_contract_does(rig, monkeypatch):
    rig.pair("a.csv", "x\n0.5\n", "x\n0.6\n").pair("b.csv", "x\n1.5\n", "x\n1.5\n").pair(
        "variants/arm/a.csv", "x\n0.6\n", None
    )
    rig.contract({"variants": {"arm": {}}}, reference="*.csv")
    rig.cli("diff", "ref", "out").expect(1, "FAIL a.csv", "1 passed, 1 failed")
    rig.cli("diff", "ref", "out", "--variant", "arm").expect(0, "2 passed", "variant: arm")
    rig.cli("diff", "ref", "out", "--variant", "amr").expect(2, "did you mean 'arm'")
    rig.cli("diff", "ref/a.csv", "out/a.csv", "--variant", "arm").expect(2, "no folder with a contract")
    monkeypatch.setenv("GAUGEBLOCK_VARIANT", "arm")
    rig.cli("diff", "ref", "out").expect(0)
    rig.cli("diff", "ref/a.csv", "out/a.csv").expect(1)
