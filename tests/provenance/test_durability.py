"""`accept` and `seal` under every interruption: afterwards the bundle is wholly old or wholly new."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
import tempfile

import pytest
from rig import COMMAND, write

from gaugeblock.provenance.update import updating

OLD, NEW = "x\n0.5\n", "x\n2.5\n"
WRITES = ("fsync", "replace", "unlink", "mkdir", "rmdir", "chmod")


@pytest.fixture(params=["accept", "seal"])
def case(rig, request):
    """The rig, the command, and the bundle before and after it."""
    rig.pair("a.csv", OLD, NEW).pair("sub/b.csv", OLD, NEW).contract(reference="**/*.csv")
    words = ["seal", "--metadata", str(rig.metadata)]
    if request.param == "accept":
        rig.seal().expect(0)
        words = rig.arguments("accept", "--reason", "why", "--yes")
    old = rig.stored()
    rig.cli(*words).expect(0)
    new = rig.stored()
    restore(rig, old)
    return rig, words, old, new


def restore(rig, files):
    shutil.rmtree(rig.ref)
    for name, content in files.items():
        write(rig.ref / name, content)


def strike_at(step, strike, patch):
    """Make the given write, counted over every call that changes the disk, do something else first."""
    calls = itertools.count()

    def wrapped(real):
        return lambda *words, **options: (strike() if next(calls) == step else None, real(*words, **options))[1]

    for name in WRITES:
        patch(os, name, wrapped(getattr(os, name)))
    return calls


def after_the_next_command(rig):
    rig.cli("validate", rig.metadata).expect(0)
    return {name: content for name, content in rig.stored().items() if name != ".gaugeblock-lock"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_killed_at_each_write(case):
    rig, words, old, new = case
    outcomes = []
    for step in itertools.count():
        if (child := os.fork()) == 0:
            strike_at(step, lambda: os._exit(9), setattr)
            os._exit(rig.cli(*words).code)
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0:
            break
        is_torn = {name: content for name, content in rig.stored().items() if name in old} not in (old, new)
        if is_torn:
            rig.run("verify").expect(0, "interrupted update")
        outcomes.append([old, new].index(after_the_next_command(rig)))
        restore(rig, old)
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


def test_the_disk_fills_at_each_write(case, monkeypatch):
    rig, words, old, new = case

    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    for step in itertools.count():
        with monkeypatch.context() as patcher:
            calls = strike_at(step, full, patcher.setattr)
            said = rig.cli(*words)
        if next(calls) <= step:
            break
        assert said.code == 0 or "No space left" in said.text
        assert after_the_next_command(rig) in ([new] if said.code == 0 else [old, new])
        restore(rig, old)
    assert step > 5


def test_a_read_only_file_stops_everything(case):
    rig, words, old, _ = case
    rig.metadata.chmod(0o444)
    rig.cli(*words).expect(2, "read-only")
    assert rig.stored() == old


def test_a_second_command_is_turned_away(case):
    rig, words, old, _ = case
    with updating(rig.ref):
        rig.process(*words).expect(2, "another gaugeblock command")
    assert rig.stored() == old


def test_several_at_once(case):
    rig, words, _, new = case
    racers = [
        subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(3)
    ]
    codes = {racer.wait() for racer in racers}
    assert 0 in codes <= {0, 2}
    assert after_the_next_command(rig) == new


@pytest.mark.skipif(sys.platform != "linux" or not os.access("/dev/shm", os.W_OK), reason="needs a second file system")
def test_references_on_another_disk(rig):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        (rig.ref / "big").symlink_to(elsewhere)
        rig.pair("big/a.csv", OLD, NEW).contract(reference="big/a.csv").accept().expect(0)
        assert rig.verify()
        assert os.listdir(elsewhere) == ["a.csv"]
