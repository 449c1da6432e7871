"""Abaqus bundles, Climate-REF bundles and parser fixtures, as their own tools write them."""

import hashlib
import json
import shlex
import sys

import pytest
from rig import verdicts, write

STRESSES = "element_label,section_point,component,value\n1,,S11,250.5\n"
TAILS = {tail: f"job.{tail}.tail.txt" for tail in ("msg", "dat", "log", "sta")}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def abaqus(rig, **changes):
    comparison = {
        "reference_csv": "s.csv",
        "actual_csv": "s.csv",
        "key_columns": ["element_label", "section_point", "component"],
    }
    metadata = {
        "schema_version": "abaqus-user-subroutine-artifact-v1",
        "artifact_status": "ready-for-comparison",
        "abaqus": {"version": "2025"},
        "compiler": {"version": "2025.1"},
        "subroutine": {"source_files": [{"path": "umat.f", "sha256": sha256("text")}, "notes.f"]},
        "input_file": "model.inp",
        "outputs": {"tails": TAILS, "csv": {"stresses": "s.csv", "strains": "e.csv"}},
        "comparisons": {"stresses": comparison},
    }
    for name in ("model.inp", "umat.f", "e.csv", *TAILS.values()):
        rig.pair(name, "text", None)
    return rig.pair("s.csv", STRESSES, STRESSES).contract(
        {key: value for key, value in (metadata | changes).items() if value}
    )


def test_an_abaqus_bundle(rig):
    report = abaqus(rig).verify()
    assert verdicts(report) == {"stresses": "pass", "strains": "not-validated"}
    assert "notes.f" in report.unchecked[0]
    rig.pair("s.csv", None, STRESSES.replace("250", "260")).accept().expect(0)
    assert rig.verify()
    rig.pair("umat.f", "edited", None).run("verify").expect(2, "source-hash-mismatch", "umat.f")


@pytest.mark.parametrize("name", ["model.inp", "job.sta.tail.txt", "e.csv"])
def test_an_abaqus_bundle_must_be_complete(rig, name):
    (abaqus(rig).ref / name).unlink()
    assert verdicts(rig.verify())["provenance"] == "missing-reference-artifact"
    rig.cli("validate", rig.metadata).expect(2, name)
    assert rig.verify(validate_artifacts=False)


def test_abaqus_metadata_that_falls_short(rig):
    abaqus(rig, compiler={"name": "ifx"}).run("verify").expect(2, "must state compiler.version")
    abaqus(rig, comparison={"a": 1}).run("verify").expect(2, "'comparisons'")
    abaqus(rig, artifact_status="ready_for_comparison").run("verify").expect(2, "near miss")
    abaqus(rig, comparisons=None, conversion="none").cli("validate", rig.metadata).expect(0)
    assert not rig.verify()


def diagnostic(out, data, user, code, bias):
    command = f"run -p {code}/packages/climate-ref-x/p.py --in {data}"
    return json.dumps(
        {"PROVENANCE": {"userId": user, "commandLine": command}, f"{out}/a.png": {"bias": bias, "rmse": float("nan")}}
    )


@pytest.fixture
def climate(rig):
    files = {
        "diagnostic.json": diagnostic("<OUTPUT_DIR>", "<TEST_DATA_DIR>", "<USER>", "<SOURCE_DIR>", 2.0),
        "series.json": "[]",
    }
    for name, content in files.items():
        rig.pair(f"regression/{name}", content, None)
    committed = {name: sha256(content) for name, content in files.items()}
    manifest = {"committed": committed, "native": {"series.json": {"sha256": "0"}}, "schema": 2, "test_case_version": 4}
    rig.metadata = write(rig.ref / "manifest.json", json.dumps(manifest, indent=2))
    return rig.pair("series.json", None, "[]").pair(
        "diagnostic.json", None, diagnostic(rig.out, "/data", "runner", "/opt/src", 2.00001)
    )


def test_a_climate_bundle(climate):
    data = ("--replace", "/data=<TEST_DATA_DIR>")
    climate.run("verify", *data).expect(1, "tolerance-failure", ".bias", "gaugeblock accept", "PASS series.json")
    climate.run("verify", *data, "--relative", "1e-5").expect(0)
    climate.run("verify", "--relative", "1e-5").expect(1, "content-mismatch")
    climate.pair("output.json", None, "{}").run("verify", *data).expect(2, "missing-reference-artifact")
    climate.pair("regression/series.json", "[ ]", None).cli("validate", climate.ref).expect(2, "digest-mismatch")


def test_accepting_a_climate_bundle(climate):
    climate.accept().expect(2, "placeholder")
    climate.accept("--replace", "/data=<TEST_DATA_DIR>").expect(0)
    stored = (climate.ref / "regression/diagnostic.json").read_text()
    assert json.dumps(json.loads(stored)) == diagnostic(
        "<OUTPUT_DIR>", "<TEST_DATA_DIR>", "<USER>", "<SOURCE_DIR>", 2.00001
    )
    manifest = json.loads(climate.metadata.read_text())
    assert (manifest["test_case_version"], manifest["committed"]["diagnostic.json"], len(manifest)) == (
        5,
        sha256(stored),
        4,
    )


METRICS = {"parser_disagreement_rate": 0.25, "repair_resolution_rate": 0.75}
PARSED = {
    "markdown": "Net sales rose",
    "pages": [1, 2],
    "elements": [1, 2],
    "tables": [1],
    "figures": [],
    "chunks": [1, 2, 3],
}
PARSED["quality_report"] = {"score": 0.5, "has_blocking_failures": False, "metrics": METRICS}


def fixture(rig, **keys):
    rig.pair("a memo.input.pdf", json.dumps(PARSED), None).pair(
        "a memo.expected.json", json.dumps({"name": "memo", **keys}), None
    )
    rig.metadata = rig.ref
    return rig


@pytest.mark.parametrize(
    ("key", "good", "bad"),
    [
        ("quality_score_min", 0.5, 0.6),
        ("quality_score_max", 0.5, 0.4),
        ("element_count", 2, 3),
        ("element_count_range", [2, 3], [3, 4]),
        ("table_count", 1, 0),
        ("table_count_range", [0, 1], [0, 0]),
        ("figure_count", 0, 1),
        ("figure_count_range", [0, 0], [1, 2]),
        ("chunk_count_min", 3, 4),
        ("chunk_count_max", 3, 2),
        ("blocking_failures", False, True),
        ("must_contain_markdown", ["sales"], ["sales", "fell"]),
        ("must_not_contain_markdown", ["fell"], ["rose"]),
        ("must_contain_quality_metrics", [*METRICS], ["recall"]),
        ("parser_disagreement_rate_max", 0.25, 0.2),
        ("repair_resolution_rate_min", 0.75, 0.8),
    ],
)
def test_each_key_of_a_fixture_holds_and_breaks(rig, key, good, bad):
    rig.pair("a memo.json", None, json.dumps(PARSED))
    assert [verdicts(fixture(rig, tolerances={key: value}).verify())["a memo"] for value in (good, bad)] == [
        "pass",
        "assertion-failure",
    ]


def test_a_producer_and_its_floors(rig, monkeypatch):
    script = "import shutil, sys\nassert sys.argv[3:] == ['{\"ocr\": true}', 'a,b']\n"
    script += "open('runs', 'a').write('.')\nshutil.copy(*sys.argv[1:3])\n"
    write(rig.root / "parse.py", script)
    producer = f"{shlex.quote(sys.executable)} parse.py {{input}} {{output}} {{config}} {{parsers}}"
    fixture(
        rig, config={"ocr": True}, selected_parsers=["a", "b"], performance={"min_pages_per_second": 1e9, "repeats": 3}
    )
    rig.run("verify", "--producer", producer).expect(2, "only with --run", "missing-generated-output")
    rig.run("verify", "--producer", producer, "--run").expect(0, "NOT VALIDATED a memo:run:performance")
    monkeypatch.setenv("ZSGDP_REGRESSION_PERF", "1")
    rig.run("verify", "--producer", producer, "--run").expect(1, "performance-regression", "min_rate")
    assert (rig.out / "runs").read_text() == "." * (1 + 1 + 3)
