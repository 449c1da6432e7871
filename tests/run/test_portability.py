"""What Windows does its own way. Each test runs on every system that can show its rule."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import samples
from meshes import plate
from rig import COMMAND, WINDOWS, verdict, verdicts, write
from samples import INLINE_XDMF, SAMPLES

from gaugeblock import windows
from gaugeblock.provenance import update
from gaugeblock.shell import command_line, line_for_cmd, quoted_for_cmd, words_of

ONE, TWO = "x\n1.5\n", "x\n2.5\n"
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


def script(path, *words):
    """A program that runs these words, followed by its own arguments."""
    if WINDOWS:
        return write(path.with_suffix(".bat"), f"@{command_line(words)} %*\r\n")
    write(path, f'#!/bin/sh\nexec {command_line(words)} "$@"\n').chmod(0o755)
    return path


def in_a_shell(line):
    return subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_under_a_folder_whose_name_is_in_no_one_code_page(rig, name):
    kind, make = SAMPLES[name]
    for folder in (rig.ref, rig.out):
        make(folder / name)
    rig.contract(kind=kind, reference=name, nonfinite="match-all")
    rig.out = rig.out.rename(rig.root / "résultats 計算")
    result = rig.verify().quantities[0]
    assert verdict(result) == "pass", result.message
    rig.out.rename(rig.root / "old")  # which Windows refuses while anything in it is open


@pytest.mark.parametrize("program", ["./solver", "bin/solver", "on-the-path"])
def test_a_command_is_found_from_the_actual_root_or_on_the_path(rig, monkeypatch, program):
    code = write(rig.root / "solve.py", "import json, sys; json.dump(sys.argv[1:], open('a.json', 'w'))")
    script((rig.out if "/" in program else rig.root / "my tools") / program, sys.executable, str(code))
    script(rig.root / "solver", "not-this-one")
    monkeypatch.setenv("PATH", f"{rig.root / 'my tools'}{os.pathsep}{os.environ['PATH']}")
    words = ["job=beam", "two words", "a&b", "(c)"]
    rig.pair("a.json", json.dumps(words), None)
    rig.contract({"run": {"command": [program, *words]}}, kind="tree", reference="a.json")
    assert verdicts(rig.verify(run=True)) == {"q": "pass", "run": "pass"}


def test_how_windows_is_asked_to_start_a_program(rig):
    program, batch = write(rig.out / "mine.exe", ""), write(rig.root / "my tools/abaqus.bat", "")

    def line(*command):
        return windows.launch_line(command, str(rig.out), {"PATH": str(batch.parent), "COMSPEC": "cmd.exe"})

    assert line("./mine.exe", "a&b") == line("./mine", "a&b") == [str(program), "a&b"]
    assert line("abaqus", "interactive", "a&b") == f'"cmd.exe" /d /v:off /s /c ""{batch}" interactive "a&b""'
    for word in ("%PATH%", 'a"b', "a\nb"):
        with pytest.raises(OSError, match="a batch file cannot be given"):
            line("abaqus", word)
    with pytest.raises(FileNotFoundError):
        line("./absent.bat")


def test_words_for_cmd():
    words = ["--quantity=q:a.csv", "", "it's", "a&b", "C:\\a b\\", 'a"b', "5%x%"]
    expected = ["--quantity=q:a.csv", '""', '"it\'s"', '"a&b"', '"C:\\a b\\\\"', '"a""b"', '"5"^%"x"^%']
    assert list(map(quoted_for_cmd, words)) == expected
    assert line_for_cmd(["verify", "--strict"]) == "gaugeblock verify --strict"


def test_a_printed_command_survives_this_machines_shell():
    words = ["two words", "it's", "a&b|c", "<d>", "(e)", "^", "C:\\a b\\", "", "*", "$HOME", 'say "a"', "5%", "é"]
    assert json.loads(in_a_shell(command_line([sys.executable, "-c", ECHO, *words])).stdout) == words


def test_the_printed_rerun_and_accept_commands_run(rig):
    rig.pair("a b.csv", ONE, TWO).contract(reference="*.csv")
    rig.out = rig.out.rename(rig.root / "Tom's R&D")
    text = rig.run("verify").expect(1).text
    rerun = text.partition("rerun: ")[2].splitlines()[0].removeprefix("gaugeblock ")
    assert in_a_shell(f"{command_line(COMMAND)} {rerun}").returncode == 1
    accept = text.partition("if the change is intended: gaugeblock ")[2].splitlines()[0]
    assert in_a_shell(f"{command_line(COMMAND)} {accept} --yes").returncode == 0
    assert (rig.ref / "a b.csv").read_text() == TWO


def test_stamp_takes_a_tool_at_a_quoted_path(rig):
    tool = script(rig.root / "Program Files/ccx", sys.executable, "-c", "print('ccx 2.21')")
    assert words_of(f'"{tool}" -v') == [str(tool), "-v"]
    rig.cli("stamp", "--actual-root", rig.out, "--tool", f'"{tool}" -v').expect(0, "ccx 2.21")


def test_a_variable_in_lower_case(rig, monkeypatch):
    monkeypatch.setenv("solver_host", "node7")
    keys = {"kind": "text", "replace": {"${solver_host}": "<HOST>"}}
    assert verdict(rig.check("on <HOST>\n", "on node7\n", "a.log", **keys)) == "pass"


def test_the_actual_root_however_a_program_spells_it(rig):
    spellings = [str(rig.out), rig.out.as_posix(), json.dumps(str(rig.out))[1:-1]]
    spellings += [each[0].lower() + each[1:] for each in spellings]
    found = "".join(f"in {each}\n" for each in spellings)
    keys = {"kind": "text", "replace": {"${ACTUAL_ROOT}": "<OUT>"}}
    assert verdict(rig.check("in <OUT>\n" * 6, found, "a.log", **keys)) == "pass"


def test_backslashes_in_every_path_of_a_contract(rig):
    rig.pair("runs/loose/a.csv", ONE, TWO).pair("runs/tight/a.csv", ONE, TWO)
    rig.contract(reference="runs\\*\\a.csv", overrides={"runs\\loose\\*": {"tolerance": {"absolute": 5}}})
    assert list(verdicts(rig.verify()).values()) == ["pass", "tolerance-failure"]
    rig.pair("runs/b.csv", ONE, ONE)
    assert verdict(rig.result(kind="files", reference="runs", ignore=["loose\\*", "tight\\a.csv"])) == "pass"


def test_accept_changes_nothing_while_a_reference_is_open(rig, monkeypatch):
    rig.pair("a.csv", ONE, TWO).pair("b.csv", ONE, TWO).contract(reference="*.csv")
    before = rig.stored()
    with (rig.ref / "b.csv").open() as stream:
        if not WINDOWS:  # here an open file hinders nobody
            is_held = lambda path: path.name == Path(stream.name).name and not stream.closed  # noqa: E731
            monkeypatch.setattr(update, "held_open", lambda path: path if is_held(path) else None)
        rig.accept().expect(2, "b.csv is open in another program", "nothing was changed")
    assert rig.stored() == before
    rig.accept().expect(0)


def test_every_integer_of_an_xdmf_hyperslab_counts(rig):
    def made(last):
        slab = (
            '<DataItem ItemType="HyperSlab" Dimensions="2 2 2" NumberType="Int">'
            '<DataItem Dimensions="3 3">0 0 0 1 1 1 2 2 2</DataItem>'
            f'<DataItem Dimensions="2 2 2" NumberType="Int" Precision="8">1 2 3 4 5 6 7 {last}</DataItem></DataItem>'
        )
        return INLINE_XDMF.replace('<DataItem Reference="XML">/Xdmf/Domain/DataItem[1]</DataItem>', slab)

    assert verdict(rig.check(made(8), made(8), "a.xdmf", kind="mesh")) == "pass"
    assert rig.check(None, made(9), "a.xdmf", kind="mesh").max_abs_error == 1


@pytest.mark.parametrize(
    "name", ["a.xml", "arrays.gauge", "data.gauge", "table.gauge", "two.zarr", "a.pvd", "text.vtk"]
)
def test_references_to_which_git_gave_windows_line_ends(rig, name):
    kind, make = SAMPLES[name]
    for folder in (rig.ref, rig.out):
        make(folder / name)
    for file, content in rig.contract(kind=kind, reference=name, nonfinite="match-all").stored().items():
        if b"\0" not in content:
            write(rig.ref / file, re.sub(b"\r?\n", b"\r\n", content))
    assert verdicts(rig.verify()) == {"q": "pass"}


@pytest.mark.parametrize("name", ["a.npy", "a.h5", "modern.nc", "two.zarr", "raw.vtu", "a.vtkhdf"])
def test_accept_replaces_a_reference_that_it_has_just_read(rig, monkeypatch, name):
    kind, make = SAMPLES[name]
    make(rig.ref / name)
    monkeypatch.setattr(samples, "HEAT", samples.HEAT + 1)
    monkeypatch.setattr(samples, "plate", lambda size: plate(size).changed("heat", 0, 1.5))
    make(rig.out / name)
    rig.contract(kind=kind, reference=name).accept().expect(0, "tolerance-failure", "accepted q")
    assert verdicts(rig.verify()) == {"q": "pass"}
