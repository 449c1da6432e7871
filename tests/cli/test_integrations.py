"""The pytest plug-in, the pre-commit hook, and what start-up imports."""

import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from rig import PROJECT, Said, write

TABLE = "x\n0.5\n"


def program(*words, **options):
    done = subprocess.run([*map(str, words)], capture_output=True, text=True, timeout=600, check=False, **options)
    return Said(done.returncode, done.stdout + done.stderr)


def run_pytest(*words):
    return program(sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *words)


def test_contracts_are_collected_as_tests(rig):
    rig.pair("beam/u.csv", TABLE, TABLE).pair("beam/s.csv", TABLE, "x\n0.6\n")
    contract = "comparisons: {u: {reference: u.csv}, stress: {reference: s.csv},"
    contract += " later: {reference: u.csv, skip: {reason: not yet}}}"
    rig.metadata = write(rig.ref / "beam/metadata.yaml", contract)
    rig.seal().expect(0)
    root = "--gaugeblock-actual-root=out"
    run_pytest("ref").expect(5)
    run_pytest("ref", root, "-n", 2, "--junitxml=r.xml").expect(
        1, "1 failed, 2 passed, 1 skipped", "reference 0.5, actual 0.6"
    )
    assert sorted(case.get("name") for case in ElementTree.parse("r.xml").iter("testcase")) == [
        "later",
        "provenance",
        "stress",
        "u",
    ]
    run_pytest("ref", root, "-k", "not stress").expect(0, "2 passed, 1 skipped, 1 deselected")
    run_pytest("ref", root, "-k", "later", "--gaugeblock-strict").expect(1, "not yet")
    run_pytest("ref/beam/metadata.yaml::u", "--gaugeblock-actual-root=out/beam").expect(0, "1 passed")
    write(rig.metadata, "comparison: {}")
    run_pytest("ref", root).expect(2, "metadata.yaml:1")


def test_pytest_collects_the_contracts_that_verify_would_run(rig):
    folders = ["beam", "build", "beam/dist/deep", "node_modules/a/build", "env"]
    for folder in folders:
        rig.pair(f"{folder}/u.csv", TABLE, TABLE if folder == "beam" else "x\n0.6\n")
        write(rig.ref / folder / "metadata.yaml", "comparisons: {u: {reference: u.csv}}")
    write(rig.ref / "env/pyvenv.cfg", "")
    for name in ("conftest.py", "test_built.py"):
        write(rig.ref / "build" / name, "raise RuntimeError('pytest should stay out of this folder')")
    rig.cli("verify", "--metadata", "ref", "--actual-root", "out").expect(1, "1 passed, 4 failed")
    root = "--gaugeblock-actual-root=out"
    run_pytest(".", root).expect(1, "5 failed")  # the outputs would be under out/ref
    run_pytest("ref", root).expect(1, "4 failed, 1 passed", "ref/beam/dist/deep/metadata.yaml::u")
    run_pytest("ref", root, "--ignore=ref/build", "--ignore-glob=*/deep").expect(1, "2 failed, 1 passed")


def test_the_node_ids_that_pytest_prints_run_again(rig):
    write(rig.root / "pytest.ini", "[pytest]\ngaugeblock_metadata = ref\ngaugeblock_actual_root = out\n")
    write(rig.ref / "metadata.yaml", "variants: {arm: {}}")
    for folder in ("beam", "build/deep"):
        rig.pair(f"{folder}/sub/u[1] a.csv", TABLE, "x\n0.6\n").pair(f"{folder}/clock.csv", None, TABLE)
        extends = "extends: ../metadata.yaml\n" if folder == "beam" else ""
        contract = "comparisons: {'a::b': {reference: '**/*.csv', exclude: clock.csv}}"
        write(rig.ref / folder / "metadata.yaml", extends + contract)
    summary = run_pytest("ref", "-q", "-rf", "--tb=no").expect(1, "2 failed").text
    ids = re.findall(r"^FAILED (.*?\.csv)", summary, re.M)
    assert len(ids) == 2
    run_pytest(*ids).expect(1, "2 failed", "reference 0.5, actual 0.6", "--metadata")
    rig.pair("beam/variants/arm/sub/u[1] a.csv", "x\n0.6\n", None)
    told = run_pytest("ref/beam", "ref/build", "--gaugeblock-variant=arm", "-n", 2)
    told.expect(1, "1 failed, 1 passed", "variant arm", "clock.csv: exclude", "--variant arm")
    run_pytest("ref/build", "--gaugeblock-variant=amr").expect(4, "did you mean 'arm'")


def test_pytest_rewrites_the_assertions_of_tests_and_not_our_modules(rig):
    body = "assert type(ledger.__loader__).__name__ == 'SourceFileLoader' != type(__loader__).__name__"
    write(rig.root / "test_it.py", f"from gaugeblock.judge import ledger\n\ndef test_it():\n    {body}\n")
    write(rig.root / "conftest.py", "import pytest\n\npytest.register_assert_rewrite('gaugeblock.judge')\n")
    run_pytest("test_it.py").expect(0, "1 passed")


def test_the_plug_in_can_be_named_where_none_loads_by_itself(rig, monkeypatch):
    rig.pair("u.csv", TABLE, TABLE).contract(reference="u.csv")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    run_pytest("-p", "gaugeblock.pytest_plugin", "ref", "--gaugeblock-actual-root=out").expect(0, "1 passed")


@pytest.mark.parametrize("workers", [0, 2])
def test_a_pass_in_pytest_says_what_it_left_out(rig, workers):
    rig.pair("u.csv", "x,t\n0.5,1\n", "x,t\n0.5,2\n").contract(reference="u.csv", ignore_columns=["t"])
    note = "unchecked: column t: ignore_columns"
    reports = ["--junitxml=r.xml", "--gaugeblock-report-html=r.html"]
    run_pytest("ref", "--gaugeblock-actual-root=out", "-q", "-n", workers, *reports).expect(0, f"json::q: {note}")
    assert [each.get("value") for each in ElementTree.parse("r.xml").iter("property")] == [note]
    assert note in (rig.root / "r.html").read_text()


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import gaugeblock.pytest_plugin", {"pydantic", "numpy", "pyarrow"}),
        (
            "from gaugeblock.cli import main\ntry: main(['--help'])\nexcept SystemExit: pass",
            {"pydantic", "numpy", "pyarrow"},
        ),
        ("from gaugeblock.cli import main; assert main(['validate', 'ref']) == 0", {"numpy", "pyarrow"}),
        (
            "import gaugeblock; assert gaugeblock.verify('ref', 'out')",
            {"pandas", "pyarrow.compute", "jinja2", "rich", "yaml"},
        ),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(rig, code, unwanted):
    rig.pair("a.csv", "k,x\na,0.5\n", "k,x\na,0.5\n").contract(reference="a.csv", key_columns=["k"]).seal().expect(0)
    program(sys.executable, "-c", f"{code}\nimport sys; assert not sys.modules.keys() & {unwanted}").expect(0)


@pytest.mark.skipif(not (PROJECT / ".git").exists() or not shutil.which("git"), reason="needs a git checkout")
def test_the_pre_commit_hook_catches_an_edited_reference(rig):
    rig.pair("a.csv", TABLE, None).contract(reference="a.csv").seal().expect(0)
    commit = program("git", "-C", PROJECT, "rev-parse", "HEAD").text.strip()
    write(
        rig.root / ".pre-commit-config.yaml",
        f"repos: [{{repo: '{PROJECT}', rev: '{commit}', hooks: [{{id: validate}}]}}]",
    )
    program("git", "init", "-q").expect(0)
    program("git", "add", "-A").expect(0)
    hook = [sys.executable, "-m", "pre_commit", "run"]
    environment = {**os.environ, "PRE_COMMIT_HOME": str(rig.root / ".cache")}
    program(*hook, env=environment).expect(0, "Passed")
    rig.pair("a.csv", "x\n0.6\n", None)
    program("git", "add", "ref").expect(0)
    program(*hook, env=environment).expect(1, "a.csv was edited")
