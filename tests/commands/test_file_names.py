"""No file goes uncompared for its name, or for the way to it."""

import json
import sys

import h5py
import netCDF4
import numpy as np
import pytest
from rig import verdicts, write

import gaugeblock

GOOD, BAD = "x,y\n1,1.5\n2,2.5\n", "x,y\n1,9.5\n2,2.5\n"
PLAIN = "comparisons: {q: {reference: a.csv}}\n"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")


def test_a_link_to_a_folder_hides_no_contract_and_a_link_back_up_adds_none(rig):
    rig.pair("serial/case/a.csv", GOOD, BAD).pair("mpi/case/a.csv", None, GOOD)
    write(rig.ref / "serial/case/metadata.yaml", PLAIN)
    (rig.ref / "mpi").symlink_to("serial")
    (rig.ref / "serial/case/up").symlink_to(".")
    assert verdicts(gaugeblock.verify(rig.ref, rig.out)) == {"mpi/case/q": "pass", "serial/case/q": "tolerance-failure"}
    write(rig.out / "mpi/case/a.csv", BAD)
    rig.metadata = rig.ref
    rig.accept().expect(2, "which are one folder")


@pytest.mark.parametrize("name", ["metadata.json", "runs/first.expected.json"])
@pytest.mark.parametrize("content", ['{"energy": -12.5}', '{"comparisons": 3}'])
def test_diff_misses_a_lost_file_that_is_only_named_like_a_contract(rig, name, content):
    rig.pair("a.csv", GOOD, GOOD).pair(name, content, None)
    rig.cli("diff", rig.ref, rig.out).expect(2, f"FAIL {name}")


def test_diff_names_the_contract_that_it_leaves_out(rig):
    rig.pair("a.csv", GOOD, GOOD).yaml(PLAIN).cli("diff", rig.ref, rig.out).expect(0, "metadata.yaml: a contract")


def test_diff_takes_every_name_literally(rig):
    rig.pair("p1.csv", GOOD, GOOD)
    rig.cli("diff", rig.ref / "p[1].csv", rig.out / "p[1].csv").expect(2, "does not exist")
    rig.pair("p[1].csv", None, BAD).cli("diff", rig.ref, rig.out).expect(2, "FAIL p[1].csv", "1 passed")
    rig.pair("p[1].csv", GOOD, None).cli("diff", rig.ref, rig.out).expect(1, "FAIL p[1].csv", "1 passed")
    rig.cli("diff", rig.ref, rig.out, "--ignore", "p[1].csv").expect(0, "PASS p1.csv")
    rig.pair("q[1][2].csv", None, GOOD).cli("diff", rig.ref / "p[1].csv", rig.out / "q[1][2].csv").expect(0)


@pytest.mark.parametrize(
    ("reference", "name"), [("p[1].csv", "p[1].csv"), ("run[1]/*.csv", "run[1]/a.csv"), ("*/p[1].csv", "run/p[1].csv")]
)
def test_a_contract_means_the_file_that_has_those_brackets(rig, reference, name):
    rig.pair(name.replace("[1]", "1"), GOOD, GOOD).pair(name, GOOD, BAD).contract(reference=reference)
    rig.run("verify").expect(1)
    (rig.ref / name).unlink()
    rig.run("verify").expect(2, "missing-reference-artifact")


def test_init_gives_an_allowance_to_the_file_with_brackets_alone(rig):
    gap = "x,y\n1,nan\n2,2.5\n"
    rig.pair("p[1].csv", gap, gap).pair("p1.csv", GOOD, GOOD).cli("init", rig.ref).expect(0, "2 references sealed")
    rig.metadata = rig.ref / "metadata.yaml"
    rig.run("verify").expect(0, "2 passed")
    rig.pair("p1.csv", gap, gap).run("verify", "--no-validate-artifacts").expect(1, "nonfinite-result")


def test_init_covers_dot_files_and_names_the_housekeeping_that_it_leaves_out(rig):
    rig.pair("a.csv", GOOD, GOOD).pair("b.csv", GOOD, GOOD).pair(".c.csv", GOOD, GOOD).pair(".state/d.csv", GOOD, BAD)
    rig.pair(".gitattributes", "* -text\n", None).pair(".git/HEAD", "main\n", None)
    rig.cli("init", rig.ref).expect(0, "4 references sealed", ".git, .gitattributes")
    rig.metadata = rig.ref / "metadata.yaml"
    assert ".gitattributes" in rig.metadata.read_text()
    rig.run("verify").expect(1, "3 passed, 1 failed")


def test_up_from_a_link_is_where_the_system_says(rig):
    rig.pair("a.csv", GOOD, GOOD).contract(reference="a.csv")
    write(rig.root / "runs/out/a.csv", BAD)
    (rig.root / "runs/logs").mkdir()
    (rig.root / "latest").symlink_to("runs/logs")
    rig.cli("diff", "ref/a.csv", "latest/../out/a.csv").expect(1)
    rig.cli("verify", "--metadata", "ref", "--actual-root", "latest/../out").expect(1)
    write(rig.root / "runs/ref/metadata.yaml", PLAIN)
    write(rig.root / "runs/ref/a.csv", BAD)
    rig.metadata = "latest/../ref"
    rig.accept().expect(0)
    assert (rig.root / "runs/ref/a.csv").read_text() == GOOD


def save_hdf5(path):
    with h5py.File(path, "w") as file:
        file["u"] = [1.5]


def save_netcdf(path):
    with netCDF4.Dataset(plain := path.with_name("plain"), "w") as file:
        file.createVariable("u", "f8")[...] = 1.5
    plain.rename(path)


@on_linux
@pytest.mark.parametrize("stem", ["caf\udce9", "back\\slash"], ids=["latin-1", "backslash"])
@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        (".csv", lambda path: write(path, GOOD)),
        (".json", lambda path: write(path, "[1.5]")),
        (".npy", lambda path: np.save(path, [1.5])),
        (".h5", save_hdf5),
        (".nc", save_netcdf),
    ],
)
def test_a_name_that_no_contract_can_spell_is_compared_and_named_where_it_cannot_be_sealed(rig, stem, suffix, save):
    for folder in (rig.ref, rig.out):
        save(folder / (stem + suffix))
    reports = [word for form in ("json", "junit", "html", "markdown") for word in (f"--report-{form}", form)]
    rig.cli("diff", rig.ref, rig.out, *reports).expect(0, "1 passed")
    rig.cli("report", "json").expect(0, "1 passed")
    rig.cli("init", rig.ref).expect(2, stem[:3], "rename it")
    rig.contract(kind="files", reference="*").run("verify").expect(0)
    rig.seal().expect(2, stem[:3], "rename it")


@pytest.mark.parametrize("is_sealed", [False, True])
def test_shards_that_were_made_against_different_references_do_not_merge(rig, is_sealed):
    rig.pair("a.csv", GOOD, GOOD).pair("b.csv", GOOD, BAD).contract(reference="*.csv")
    words = ["--no-validate-artifacts"] if is_sealed and rig.seal() else []
    rig.run("verify", "--shard", "1/2", "--report-json", "1.json", *words).expect(0)
    rig.run("verify", "--shard", "2/2", "--report-json", "2.json", *words).expect(1)
    rig.cli("report", "1.json", "2.json").expect(1, "1 passed, 1 failed")
    rig.pair("b.csv", BAD, None).run("verify", "--shard", "2/2", "--report-json", "2.json", *words).expect(0)
    rig.cli("report", "1.json", "2.json").expect(2, "different references")
    assert json.loads((rig.root / "2.json").read_text())["overall_result"] == "pass"
