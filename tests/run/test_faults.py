"""Faults of the machine, and input past the stated limits. Each is a clear error, and never exit 0."""

import gzip
import io
import json
import os
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from unittest import mock

import pytest
from rig import COMMAND, capped, needs, verdict, verdicts, write

from gaugeblock import limits
from gaugeblock.kinds.table import rows

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="makes its fault with /proc, /dev/full or setpriv")
TABLE = "x\n0.5\n"


@pytest.fixture
def good(rig):
    return rig.pair("a.csv", TABLE, TABLE).contract(reference="a.csv")


@pytest.mark.parametrize("make", ["mkdir", pytest.param("mkfifo", marks=needs("named pipes"))])
@pytest.mark.parametrize("kind", ["table", "text", "tree", "array", "files"])
def test_something_else_where_a_file_should_be(rig, make, kind):
    getattr(os, make)(rig.out / "a")
    rig.pair("a", "1", None).pair("b.csv", TABLE, TABLE)
    rig.contract(
        {
            "comparisons": {
                "a": {"kind": kind, "reference": "a", **({"read": {"format": "npy"}} if kind == "array" else {})},
                "b": {"reference": "b.csv"},
            }
        }
    )
    assert verdicts(rig.verify()) == {"a": "environment", "b": "pass"}


@needs("named pipes")
def test_a_pipe_for_a_contract(rig):
    os.mkfifo(rig.metadata)
    rig.run("verify").expect(2, "is a pipe")


@linux_only
def test_no_permission(good):
    (good.out / "a.csv").chmod(0)
    # root reads anything until it gives up that power.
    powerless = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run(
        [*powerless, *COMMAND, *good.arguments("verify")], capture_output=True, text=True, check=False
    )
    assert (done.returncode, "a.csv: Permission denied" in done.stdout) == (2, True)


def test_a_file_that_changes_while_it_is_read(good):
    real = rows.RowJudge.paired

    def while_the_solver_writes(*words):
        write(good.out / "a.csv", TABLE + "9.5\n")
        real(*words)

    with mock.patch.object(rows.RowJudge, "paired", while_the_solver_writes):
        good.run("verify").expect(2, "changed while it was read")


@linux_only
def test_a_full_disk_under_one_report_spares_the_others(good):
    good.run("verify", "--report-json", "/dev/full", "--report-junit", "deep/r.xml").expect(2, "No space left")
    assert (good.root / "deep/r.xml").exists()


@needs("resource limits")
def test_a_report_is_never_half_written(good):
    import resource

    write(good.root / "r.html", "the last report")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))  # noqa: E731
    good.process(*good.arguments("verify", "--report-html", "r.html"), preexec_fn=limit).expect(
        2, "cannot write r.html"
    )
    assert ((good.root / "r.html").read_text(), sorted(os.listdir(good.root))) == (
        "the last report",
        ["out", "r.html", "ref"],
    )


@pytest.mark.parametrize("target", ["ref/a.csv", "out/a.csv", "ref/metadata.json", "link"])
def test_a_report_never_replaces_an_input(good, target):
    if target == "link":
        (good.root / "link").symlink_to(good.ref / "a.csv")
    before = (good.root / target).read_text()
    good.run("verify", "--report-json", target).expect(2, "over an input")
    assert (good.root / target).read_text() == before


def test_a_standard_output_that_nobody_reads(good):
    reading, writing = os.pipe()
    os.close(reading)
    good.process(*good.arguments("verify"), stdout=writing).expect(2, "standard output")


@needs("fork")
def test_a_closed_standard_output(good):
    good.process(*good.arguments("verify"), preexec_fn=lambda: os.close(1)).expect(2, "standard output")


def busy(rig, *words):
    """A run with enough work to be caught in the middle, and its workers."""
    content = "x\n" + "0.5\n" * 2_000_000
    rig.pair("a.csv", content, content).contract({"comparisons": {f"q{n}": {"reference": "a.csv"} for n in range(30)}})
    run = subprocess.Popen(
        [*COMMAND, *rig.arguments("verify", "--jobs", 2, *words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    )
    while len(workers := Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()) < 2:
        assert run.poll() is None
        time.sleep(0.005)
    time.sleep(0.05)
    return run, [*map(int, workers)]


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
@linux_only
def test_a_killed_worker_is_reported_and_the_rest_go_on(rig, name):
    run, workers = busy(rig, "--report-json", "r.json")
    os.kill(workers[0], signal.Signals[name])
    assert "was lost" in run.communicate(timeout=60)[0]
    outcomes = [result["classification"] for result in json.loads((rig.root / "r.json").read_text())["quantities"]]
    assert (run.returncode, len(outcomes), set(outcomes)) == (2, 30, {"environment", "N/A"})


@linux_only
def test_an_interrupt_ends_the_workers_too(rig):
    run, workers = busy(rig)
    run.send_signal(signal.SIGINT)
    assert (run.communicate(), run.returncode) == (("", "error: interrupted\n"), 130)
    assert not any(os.path.exists(f"/proc/{worker}") for worker in workers)


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
PAST_THE_LIMITS = {
    "nested.json": ("tree", lambda: "[" * 1_000_000),
    "nested.yaml": ("tree", lambda: "[" * 1_000_000),
    "nested.toml": ("tree", lambda: "a = " + "[" * 1_000_000),
    "aliases.yaml": ("tree", lambda: LAUGHS),
    "line.csv": ("table", lambda: "1" * (limits.LINE_BYTES + 2 * limits.MIB)),
    "columns.csv": ("table", lambda: "1," * limits.COLUMNS + "1\n"),
    "expands.json.gz": ("tree", lambda: gzip.compress(b" " * 16 * limits.MIB) * 200),
}


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_outputs_past_a_limit(rig, name):
    kind, make = PAST_THE_LIMITS[name]
    content = make()
    capped(rig.pair(name, content, content).contract(kind=kind, reference=name)).expect(2, name, "limit")


@pytest.mark.parametrize(
    "make", [lambda: LAUGHS, lambda: "about: " + "[" * 100_000, lambda: "#" * (limits.CONTRACT_BYTES + 1)]
)
def test_contracts_past_a_limit(rig, make):
    capped(rig.yaml(make())).expect(2, "metadata.yaml", "limit")


def test_an_archive_past_its_limit(rig):
    header = tarfile.TarInfo("a.csv")
    header.size = 1 << 40
    with gzip.open(buffer := io.BytesIO(), "wb") as packed:
        packed.write(header.tobuf() + bytes(1 << 20))
    rig.pair("gold.tgz", buffer.getvalue(), None).contract({"reference_root": "gold.tgz"}, reference="*.csv")
    capped(rig).expect(2, "gold.tgz", "limit")


def test_a_damaged_archive(rig):
    rig.pair("gold.tgz", gzip.compress(b"not a tarball" * 100), None).pair("a.csv", None, TABLE)
    assert (
        verdict(rig.contract({"reference_root": "gold.tgz"}, reference="a.csv").verify().quantities[0]) == "environment"
    )
