"""A contract's `run`."""

import os
import sys
import time

import pytest
from filelock import FileLock
from rig import verdicts

from gaugeblock.processes import finishes, started
from gaugeblock.run.execute import command
from gaugeblock.shell import words_of

TABLE = "x\n0.5\n"
WRITE = f"open('a.csv', 'w').write({TABLE!r})"


def with_command(rig, code, *words, **keys):
    return rig.pair("a.csv", TABLE, None).contract(
        {"run": {"command": [sys.executable, "-c", code, *words], **keys}}, reference="a.csv"
    )


def test_nothing_is_executed_without_run(rig):
    with_command(rig, WRITE).cli("validate", rig.metadata).expect(0)
    rig.run("plan").expect(0, "with --run")
    assert verdicts(rig.verify()) == {"q": "missing-generated-output", "run": "not-validated"}
    assert verdicts(rig.verify(run=True)) == {"q": "pass", "run": "pass"}


def test_arguments_meet_no_shell_and_the_environment_is_the_users(rig):
    code = f"import os, sys; assert sys.argv[1] == '$HOME; *' and 'OPENBLAS_NUM_THREADS' not in os.environ; {WRITE}"
    with_command(rig, code, "$HOME; *").process(*rig.arguments("verify", "--run")).expect(0)


@pytest.mark.parametrize(
    ("code", "keys", "expected"),
    [
        ("import os; os.chmod('a.csv', 0o600)", {}, {"q": "missing-generated-output", "run": "pass"}),
        (f"{WRITE}; raise SystemExit(3)", {}, {"q": "pass", "run": "run-failure"}),
        (WRITE, {"max_seconds": 1e-6}, {"q": "pass", "run": "performance-regression"}),
        (WRITE, {"min_rate": 1e9, "work": 10}, {"q": "pass", "run": "performance-regression"}),
        (WRITE, {"min_rate": 1, "work": 1e6, "max_seconds": 100}, {"q": "pass", "run": "pass"}),
    ],
)
def test_outcomes(rig, code, keys, expected):
    os.utime(rig.pair("a.csv", None, TABLE).out / "a.csv", (0, 0))
    assert verdicts(with_command(rig, code, **keys).verify(run=True)) == expected


def test_floors_hold_the_median(rig, monkeypatch):
    seconds = iter([50, 1, 90, 2])
    monkeypatch.setattr(command, "_timed", lambda *_: next(seconds))
    assert verdicts(with_command(rig, "", warm_ups=1, repeats=3, max_seconds=2).verify(run=True))["run"] == "pass"


def test_a_timeout_is_a_failure(rig):
    with_command(rig, "import time; time.sleep(600)", timeout=0.2).run("verify", "--run").expect(2, "timeout of 0.2 s")


@pytest.mark.parametrize("then", ["time.sleep(600)", ""])
def test_a_command_leaves_nothing_running(rig, then):
    child = "import filelock, time; (lock := filelock.FileLock('held')).acquire(); open('up', 'w'); time.sleep(600)"
    code = "import subprocess, sys, time; print('solving', flush=True);"
    code += f"subprocess.Popen([sys.executable, '-c', {child!r}]);"
    with started([sys.executable, "-c", code + then], str(rig.root)) as program:
        while not (rig.root / "up").exists():
            time.sleep(0.01)
        assert finishes(program.process, 0 if then else 60) == (not then)
        assert "solving" in program.last_words()
    with FileLock("held", timeout=60) as lock:
        assert lock.is_locked


def test_the_rerun_command_survives_a_folder_that_starts_with_a_dash(rig):
    rig.pair("a.csv", "x\n1\n", "x\n2\n").contract(reference="a.csv").out.rename("-O2")
    said = rig.cli("verify", "--metadata", rig.metadata, "--actual-root=-O2").expect(1)
    rig.cli(*words_of(said.text.partition("rerun: ")[2].splitlines()[0].removeprefix("gaugeblock "))).expect(
        1, "tolerance-failure"
    )
