"""A deferred module costs nothing until it is used, and is then the real one."""

import subprocess
import sys

from rig import COMMAND, write

from gaugeblock.loading import defer


def test_a_deferred_module_is_imported_at_its_first_use(tmp_path, monkeypatch, capsys):
    write(tmp_path / "seldom.py", "print('imported')\nquick = 'real'\nslow = 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "seldom", None)  # so that it is gone again after the test
    del sys.modules["seldom"]
    defer("seldom", quick="given")
    import seldom
    from seldom import quick

    assert (quick, capsys.readouterr().out) == ("given", "")
    assert (seldom.slow, seldom.slow, capsys.readouterr().out) == (2, 2, "imported\n")
    assert sys.modules["seldom"].quick == "real"


def test_a_passing_command_imports_none_of_what_it_defers(rig):
    rig.pair("a.csv", "x\n0.5\n", "x\n0.5\n").contract(reference="a.csv")
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], *rig.arguments("verify")]
    told = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in told.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"importlib.metadata", "secrets", "gaugeblock.figures", "gaugeblock.kinds.table.inner"}
