"""No report takes an input's place or outlives its run, and `accept` loses nothing unasked."""

import gzip
import json
from unittest import mock

import pytest
from rig import CLOSE, verdicts, write

from gaugeblock.cli.arguments import REPORT_FORMATS
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.session import Session

GOOD = "x,y\n1,1.5\n2,2.5\n"
REPORTS = [word for form in REPORT_FORMATS for word in (f"--report-{form}", f"out/last.{form}")]
SCHEMA = {"kind": "assert", "actual": "a.json", "checks": [{"select": "$", "schema": "b.json"}]}


@pytest.mark.parametrize(
    ("keys", "target"),
    [
        (SCHEMA, "ref/b.json"),
        ({"kind": "tree", "reference": "*.json", "overrides": {"typo": {}}}, "ref/b.json"),
        ({"kind": "tree", "reference": "*.json", "overrides": {"typo": {}}}, "out/a.json"),
        ({"kind": "tree", "reference": "a.json"}, "ref/b.json"),
        ({"kind": "tree", "reference": "absent.json"}, "ref/absent.json"),
    ],
)
def test_a_report_is_written_over_no_input_and_no_other_reference(rig, keys, target):
    rig.pair("a.json", "{}", "{}").pair("b.json", '{"type": "object"}', None).contract(**keys)
    before = rig.stored()
    rig.run("verify", "--report-json", target).expect(2, "would write over")
    assert (rig.stored(), (rig.out / "a.json").read_text()) == (before, "{}")


def test_nor_over_the_reference_of_an_invalid_contract_or_one_that_reference_root_sets_aside(rig):
    rig.pair("a.csv", GOOD, GOOD).contract(referenc="a.csv")
    rig.cli("verify", "--metadata", rig.ref, "--actual-root", rig.out, "--report-json", "ref/a.csv").expect(2, "over")
    rig.contract(reference="a.csv").run("verify", "--reference-root", "x", "--report-json", "ref/a.csv").expect(
        2, "over"
    )
    assert (rig.ref / "a.csv").read_text() == GOOD


def test_a_report_beside_the_contract_is_written_again_and_again(rig):
    rig.pair("a.csv", GOOD, GOOD).contract(reference="a.csv")
    for _ in range(2):
        rig.run("verify", *(word.replace("out/", "ref/") for word in REPORTS)).expect(0)


@pytest.fixture
def passed(rig):
    rig.pair("a.csv", GOOD, GOOD).contract(reference="a.csv").run("verify", *REPORTS).expect(0)
    assert len(left(rig)) == 4
    return rig


def left(rig):
    return list(rig.out.glob("last.*"))


def test_an_invalid_contract_leaves_no_earlier_report(passed):
    passed.contract(referenc="a.csv").run("verify", *REPORTS).expect(2, "referenc")
    assert left(passed) == []


@pytest.mark.parametrize("words", [["--jobs", "many"], ["--unknown"], ["--relative", "1"], ["--metadata", "absent"]])
def test_nor_do_bad_arguments(passed, words):
    passed.run("verify", *words, *(f"{a}={b}" for a, b in zip(REPORTS[::2], REPORTS[1::2], strict=True))).expect(2)
    assert left(passed) == []


@pytest.mark.parametrize("stage", ["_load", "results"])
def test_nor_does_an_interruption(passed, stage):
    with mock.patch.object(Session, stage, side_effect=KeyboardInterrupt):
        passed.run("verify", *REPORTS).expect(130)
    assert left(passed) == []


def test_nor_do_diff_and_report(passed):
    passed.cli("diff", "ref/a.csv", "out/a.csv", "--key", "typo", *REPORTS[:2]).expect(2)
    passed.cli("report", "absent.json", *REPORTS[2:]).expect(2)
    assert left(passed) == []


def test_a_glob_for_another_folder_keeps_no_report(passed):
    passed.yaml("# see last.json\ncomparisons: {q: {referenc: results/*.json}}\n").run("verify", *REPORTS).expect(2)
    assert left(passed) == []


def test_help_removes_nothing(passed):
    passed.run("verify", "--help", *REPORTS).expect(0)
    assert len(left(passed)) == 4


@pytest.mark.parametrize("named", ["last.json", "*.json", "."])
def test_a_report_that_is_an_input_is_never_removed(passed, named):
    report = (passed.out / "last.json").read_text()
    passed.pair("last.json", report, None)
    for keys in ({}, {"typo": 1}):
        passed.contract(kind="files", reference=named, **keys).run("verify", *REPORTS[:2]).expect(2)
    passed.cli("diff", "ref", "out", "--jobs", "many", *REPORTS[:2]).expect(2, "left in place")
    passed.cli("report", "out/last.json", "--unknown", *REPORTS[:2]).expect(2)
    assert (passed.out / "last.json").read_text() == report


def test_a_file_that_is_no_report_of_ours_is_never_removed(rig):
    notes = write(rig.root / "notes.json", '{"overall_result": "pass"}')
    rig.contract(referenc="a.csv").run("verify", "--report-json", notes).expect(2)
    assert notes.exists()


DATA = bytes(range(256)) * 40


@pytest.mark.parametrize("name", ["a.bin", "a.bin.gz"])
@pytest.mark.parametrize(
    ("actual", "code"), [(DATA[:-1], 2), (DATA[::-1][:5000], 2), (DATA[::-1][:9000], 0)], ids=["cut", "half", "other"]
)
def test_accept_needs_consent_to_lose_much_of_a_binary_file(rig, name, actual, code):
    pack = gzip.compress if name.endswith("gz") else bytes
    rig.pair(name, pack(DATA), pack(actual)).contract(kind="files", reference=name).accept().expect(code)
    rig.accept("--allow-loss").expect(0)


@pytest.mark.parametrize("actual", ['{"u": 2, "name": null, "log": [1]}', '{"u": 2, "name": "plate"}'])
def test_or_a_string_or_an_ignored_key_of_a_tree(rig, actual):
    rig.check('{"u": 1, "name": "plate", "log": [1]}', actual, "a.json", kind="tree", ignore=["log"])
    rig.accept().expect(2, "--allow-loss")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((number, number) for number in ("31234.5", "1234.5", "0.1234", "1234e5", "1234.D+05", "1e-1234", "-1234")),
        ("job 1234.", "job <JOB>."),
        ("slurm-1234.out run1234 /1234/ 1234.0.log", "slurm-<JOB>.out run<JOB> /<JOB>/ <JOB>.0.log"),
    ],
)
def test_no_part_of_a_number_is_replaced(text, expected):
    assert Placeholders({"1234": "<JOB>"}).apply(text) == Placeholders({}, {"1234": "<JOB>"}).apply(text) == expected


@pytest.mark.parametrize(
    ("name", "kind", "text"),
    [
        ("a.csv", "table", "job,u,n\n{job},{u},1234\nother,31234.5,7\n"),
        ("b.csv", "table", "job;u\n{job};1234,5\n{job};{u:.0f},25\n"),
        ("a.dat", "table", "# job {job}\nu n\n{u} 1234\n31234.5 7\n"),
        ("a.jsonl", "table", '{{"job": "{job}", "u": {u}, "n": 1234}}\n'),
        ("a.log", "text", "job {job} gave {u} and 31234.5\n"),
        ("a.json", "tree", '{{\n  "job": "{job}",\n  "u": {u},\n  "n": 1234\n}}\n'),
        ("a.yaml", "tree", "job: run {job}\nu: [{u}, 1234, 31234.5]\n"),
        ("a.toml", "tree", 'job = "{job}"\nu = [{u}, 1234, 31234.5]\n'),
        ("a.xml", "tree", '<a job="run {job}" n="1234">{u} 31234.5</a>'),
    ],
)
def test_accept_writes_placeholders_into_text_and_never_into_numbers(rig, name, kind, text):
    rig.pair(name, text.format(job="_J", u=1.0), text.format(job="1234", u=3.0))
    rig.contract(kind=kind, reference=name, tolerance=CLOSE, replace={"1234": "_J"}).accept().expect(0)
    assert (rig.ref / name).read_text() == text.format(job="_J", u=3.0)


def test_accept_refuses_a_pattern_that_would_turn_a_column_into_text(rig):
    rig.check(GOOD, GOOD.replace("1.5", "1.75"), replace_patterns={r",1\.\d+": ",<N>"})
    rig.accept("--allow-loss").expect(2, "into the numbers of y")
    assert (rig.ref / "a.csv").read_text() == GOOD


def test_accept_makes_the_first_references_of_a_glob(rig):
    rig.contract(reference="*/u.csv").run("verify").expect(2, "matches no file")
    rig.pair("one/u.csv", None, GOOD).pair("two/u.csv", None, GOOD).accept().expect(0, "2 references")
    assert verdicts(rig.verify()) == {"q:one/u.csv": "pass", "q:two/u.csv": "pass"}
    assert len(json.loads(rig.metadata.read_text())["provenance"]["artifacts"]) == 2


@pytest.mark.parametrize("occurrence", ["last", 1])
@pytest.mark.parametrize("kind", ["text", "table"])
def test_accept_asks_before_it_drops_a_part_that_is_not_compared(rig, kind, occurrence):
    part = "run\nstep e\n1 {}\ndone\n"
    read = {"start": "^run", "end": "^done", "occurrence": occurrence}
    rig.pair("a.log", part.format(0.5) * 3, part.format(0.6) * 2).contract(kind=kind, reference="a.log", read=read)
    rig.accept().expect(2, "1 part that 'read.occurrence' passes over", "--allow-loss")
    rig.pair("a.log", None, part.format(0.6) * 3).accept().expect(0)
