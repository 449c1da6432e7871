"""A contract's `run`."""

import os
import shlex
import sys
import time

import pytest
from rig import verdicts

from gaugeblock.run.execute import command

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
    code = f"import os, sys; assert sys.argv[1] == '$HOME; *' and 'PYDANTIC_DISABLE_PLUGINS' not in os.environ; {WRITE}"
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


@pytest.mark.skipif(os.name == "nt", reason="asks after a process by signal")
def test_a_timeout_ends_the_whole_group(rig):
    child = "import time; time.sleep(1.5); open('survived', 'w')"
    code = f"import subprocess, sys, time; subprocess.Popen([sys.executable, '-c', {child!r}]);"
    code += "print('solving', flush=True); time.sleep(60)"
    with_command(rig, code, timeout=0.5).run("verify", "--run").expect(2, "run-failure", "timeout of 0.5 s", "solving")
    time.sleep(1.7)
    assert not (rig.out / "survived").exists()


def test_the_rerun_command_survives_a_folder_that_starts_with_a_dash(rig):
    rig.pair("a.csv", "x\n1\n", "x\n2\n").contract(reference="a.csv").out.rename("-O2")
    said = rig.cli("verify", "--metadata", rig.metadata, "--actual-root=-O2").expect(1)
    rig.cli(*shlex.split(said.text.partition("rerun: ")[2].splitlines()[0])).expect(1, "tolerance-failure")
