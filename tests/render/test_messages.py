"""What a mistake is answered with: what happened, where, and what to do."""

import io
import subprocess
import sys
import time

import numpy as np
import pytest
from rig import COMMAND, Said

from gaugeblock import assert_matches
from gaugeblock.render.wording import detail, headline
from gaugeblock.result import Finding, Place, Report, Result

TABLE = "t,x\n0,{}\n".format


def npy(*values):
    np.save(stream := io.BytesIO(), np.array(values))
    return stream.getvalue()


def test_what_has_no_rows_counts_values(rig):
    assert headline(rig.check(npy(1.0, 2), npy(1.0, 3), "a.npy", kind="array")).split()[2] == "values=2"
    assert "rows=" not in headline(rig.check(npy(1.0, 2), npy(1.0), "a.npy", kind="array"))
    assert headline(rig.check(TABLE(1), None)) == "q classification=missing-generated-output rows=0"


def test_no_key_is_the_worst_where_nothing_differs(rig):
    assert "worst_key" not in headline(rig.check(TABLE(1.5), TABLE(1.5)))
    assert "worst_key" not in headline(rig.check(TABLE(1.5), "t,y\n0,1.5\n"))
    assert "worst_key=row 2" in headline(rig.check(TABLE(1.5), TABLE(1.5) + "1,2\n"))
    assert "worst_key=row 1" in headline(rig.check(TABLE(1.5), TABLE(1.6), tolerance={"absolute": 1}))


def test_a_place_is_told_in_words_and_a_summary_on_a_line_of_its_own():
    place = Place.of("7|S22", "id=7, component=S22")
    findings = Finding("id-mismatch", "a row is missing"), Finding("tolerance-failure", "2 fail", place, "S22", 1, 2)
    result = Result.failure("q", "table", *findings)
    assert detail(Report("", "", []), result)[1:] == ["2 fail", "at id=7, component=S22: reference 1, actual 2"]
    assert type(result.findings[1].place) is str and result.findings[1].place == "7|S22"


def test_round_off_under_no_tolerance_points_to_one(rig):
    rig.pair("a.csv", TABLE(1.5), TABLE(1.5000001)).contract(reference="a.csv")
    rig.run("verify").expect(1, "numbers must be equal", "gaugeblock calibrate")
    rig.cli("diff", "ref/a.csv", "out/a.csv").expect(1, "--relative R allows round-off")
    assert "must be equal" not in rig.pair("a.csv", None, TABLE(3.5)).run("verify").expect(1).text


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("tolerance: 1e-6", "should be a mapping, not 1e-06; write {relative: 1e-6}"),
        ("tolerances: {x: 1e-6}", "write {relative: 1e-6}"),
        ("tolerance: {rtol: 1e-6}", "the nearest known key is 'relative'"),
        ("tolerance: {relative: 1%}", "relative: should be a number, not '1%'"),
        ("relative: 1e-6", "belongs under 'tolerance', as in 'tolerance: {relative: ...}'"),
        ("delimiter: tab", "belongs under 'read'"),
        ("variables: [x]", "needs 'kind' to be array or mesh"),
        ("zzz: 1", "the keys here are: about, actual"),
        ("skip: true", "not true; write {reason: TEXT}"),
        ("run: {command: solver model.inp}", "should be a list"),
        ("actual: ../a.csv", "--actual-root can name a folder elsewhere"),
    ],
)
def test_a_mistake_in_a_comparison(rig, keys, words):
    rig.yaml(f"comparisons:\n  q:\n    reference: a.csv\n    {keys}").run("verify").expect(2, "metadata.yaml:4", words)


@pytest.mark.parametrize(
    ("line", "remedy"),
    [("  reference: *.csv", "quote a glob"), ("\treference: a", "not tabs"), ('  mask: "\\d+"', "single quotes")],
)
def test_the_usual_slips_in_yaml_name_their_remedy(rig, line, remedy):
    rig.yaml(f"defaults:\n{line}\n").run("verify").expect(2, "metadata.yaml:2", remedy)


def test_a_comparison_s_key_at_the_top_level(rig):
    rig.yaml("tolerance: {relative: 1}").run("verify").expect(2, "belongs in a comparison, or under 'defaults'")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("report ref/metadata.json", "'report_version' is missing); give a file that --report-json wrote"),
        ("report absent.json", "absent.json does not exist"),
        ("seal --metadata ref --source absent.f", "--source absent.f: no such file"),
        ("seal --metadata ref", "create it with 'gaugeblock accept'"),
        ("stamp --actual-root out --tool no-such-solver", "no such program on PATH"),
        ("verify --metadata ref --actual-root out --relative 1", "do not override a contract"),
        ("accept --metadata ref --actual-root out --reason new", "1 reference to create (a.csv)"),
    ],
)
def test_a_mistake_in_a_command(rig, command, words):
    rig.pair("a.csv", None, TABLE(1)).contract(reference="a.csv").cli(*command.split()).expect(2, words)


def test_an_integer_too_long_to_print_is_still_compared():
    long = 10**5000
    assert_matches([long], [long])
    with pytest.raises(AssertionError, match=r"about 5001 digits that ends in 000000000000.* 000000000007"):
        assert_matches([long], [long + 7])


def test_a_scheduler_that_dies_leaves_no_traceback(rig):
    distributed = pytest.importorskip("distributed")
    rig.pair("a.csv", TABLE(1), TABLE(1)).contract(reference="a.csv")
    local = ["--host=127.0.0.1", "--port=0", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    start = [sys.executable, "-m", "dask", "scheduler", *local, "--scheduler-file=s.json"]
    with subprocess.Popen(start, stderr=subprocess.DEVNULL) as scheduler:
        try:
            with distributed.Client(scheduler_file="s.json", timeout=60) as client:
                words = rig.arguments("verify", "--scheduler", client.scheduler.address)
                run = subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
                while not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
                    assert run.poll() is None
                    time.sleep(0.05)
        finally:
            scheduler.kill()
    text = run.communicate(timeout=60)[0]
    Said(run.returncode, text).expect(2, "went away before this job had ended; start it again")
    assert "ERROR" not in text and "Cancelled" not in text
