"""Golden files: `record` and the `calls` kind, on Python, Fortran and C++."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pybind11
import pytest
from rig import PROJECT, verdicts, write

MODULE = """
import collections, dataclasses
from collections.abc import Callable
@dataclasses.dataclass
class Point:
    x: float
    y: float
class Bar:
    def __init__(self, length: float): self.length = length
    def mass(self, density: float, pieces: int): return self.length * density * pieces
def mirror(point: Point): print("noise"); return Point(-point.x, point.y)
def double(values: list[float]): values *= 2
def named(x: float): return collections.UserDict(a=x)
def undefined(): return float("nan")
def integrate(f: Callable): pass
def untyped(x): pass
def picky(x: float): raise ValueError("out of range")
"""


def recorded(rig, module):
    rig.metadata = rig.ref / "golden.json"
    rig.run("record", "--module", module).expect(0)
    return json.loads(rig.metadata.read_text())


@pytest.fixture
def golden(rig):
    return recorded(rig.pair("model.py", None, MODULE), "model")


def edited(rig, old, new):
    assert old in MODULE
    return rig.pair("model.py", None, MODULE.replace(old, new))


def test_what_is_recorded(rig, golden):
    entries = golden["entries"]
    assert list(entries) == ["Bar.mass", "mirror", "double", "named", "undefined"]
    assert (entries["Bar.mass"]["constructor_arguments"], entries["Bar.mass"]["arguments"]) == ([0.75], [1.375, 4])
    assert entries["double"]["argument_effects"] == {"0": [1.5, 2.5, 3.5]}
    assert entries["mirror"]["result"] == {"x": -0.75, "y": 1.375}
    assert golden["skipped"] == {
        "integrate": "takes a callback",
        "untyped": "parameter x has no type",
        "picky": "it raised ValueError: out of range",
    }
    rig.run("verify", "--run").expect(0, "5 passed, 0 failed, 3 not validated", "takes a callback")
    rig.run("verify").expect(2, "--run")
    assert os.listdir(rig.out) == ["model.py"]


@pytest.mark.parametrize(
    ("old", "new", "name", "expected"),
    [
        ("-point.x", "point.x", "mirror", "tolerance-failure"),
        ("values *= 2", "pass", "double", "content-mismatch"),
        ('print("noise")', "point.y += 0; point.z = 1", "mirror", "schema-mismatch"),
        ("a=x", "a=-x", "named", "tolerance-failure"),
        ('float("nan")', "1.0", "undefined", "nonfinite-result"),
        ("def named", "def renamed", "named", "run-failure"),
        ('return float("nan")', "raise SystemExit", "undefined", "run-failure"),
    ],
)
def test_a_change_fails_its_own_entry(rig, golden, old, new, name, expected):
    report = edited(rig, old, new).verify(run=True)
    assert {key: value for key, value in verdicts(report).items() if value not in ("pass", "not-validated")} == {
        name: expected
    }
    assert report.provenance[0] == "the source changed: model.py"


def test_recording_again_keeps_edits_and_needs_a_reason_for_a_change(rig, golden):
    golden["entries"] = dict(reversed(golden["entries"].items()))
    golden["entries"]["named"] |= {
        "arguments": [9.0],
        "result": {"a": 9.01},
        "tolerance": {"rtol": 0.01, "reason": "noisy"},
    }
    write(rig.metadata, json.dumps(golden))
    edited(rig, 'raise ValueError("out of range")', "return x").run("record").expect(0, "1 new, 0 changed")
    again = json.loads(rig.metadata.read_text())["entries"]
    assert list(again.items())[:-1] == list(golden["entries"].items())
    before = edited(rig, "-point.x", "point.x").stored()
    rig.run("record").expect(2, "mirror", "picky", "--reason")
    assert rig.stored() == before
    rig.run("record", "--reason", "a new convention").expect(0, "2 changed or dropped")
    assert rig.verify(run=True)


def test_only_a_module_under_the_actual_root_answers(rig):
    entry = {"name": "hypot", "arguments": [3, 4], "result": 5.0}
    rig.metadata = write(
        rig.ref / "golden.json",
        json.dumps({"format": 1, "service": "math", "entries": {"h": entry}, "provenance": {"sources": [1]}}),
    )
    rig.run("verify", "--run").expect(2, "--installed")
    rig.run("verify", "--run", "--installed").expect(0)


def needs(compiler):
    return pytest.mark.skipif(not shutil.which(compiler), reason=f"{compiler} is not installed")


def build(rig, name, command, old="", new=""):
    write(rig.out / name, (PROJECT / "tests/native" / name).read_text().replace(old, new))
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        command, cwd=rig.out, capture_output=True, text=True, env={**os.environ, "PATH": path}, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


@needs("gfortran")
def test_fortran_with_a_common_block_and_an_array_written_in_place(rig):
    f2py = [sys.executable, "-m", "numpy.f2py", "-c", "spring.f", "-m", "spring", "--backend", "meson"]
    build(rig, "spring.f", f2py)
    golden = recorded(rig, "spring")
    assert (golden["language"], list(golden["entries"]), golden["skipped"]) == (
        "fortran",
        ["asetup", "energy", "forces"],
        {},
    )
    assert golden["entries"]["energy"]["result"] == 0.5 * 0.75**3
    assert golden["entries"]["forces"]["argument_effects"] == {"0": [-0.5625, -0.9375, -1.3125]}
    for words in (["--jobs", 2], ["--quantity", "energy"], ["--shard", "2/3"]):
        rig.process(*rig.arguments("verify", "--run", *words)).expect(0, "PASS energy")
    build(rig, "spring.f", f2py, "0.5D0", "0.51D0")
    rig.run("verify", "--run").expect(1, "FAIL energy classification=tolerance-failure", "the source changed: spring.f")


@needs("g++")
def test_cpp_with_a_struct_a_segfault_and_a_hang(rig, monkeypatch):
    includes = [f"-I{pybind11.get_include()}", f"-I{sysconfig.get_path('include')}"]
    linking = ["-undefined", "dynamic_lookup"] * (sys.platform == "darwin")
    build(rig, "gas.cpp", ["g++", "-std=c++17", "-shared", "-fPIC", *includes, *linking, "gas.cpp", "-o", "gas.so"])
    entries = recorded(rig, "gas")["entries"]
    assert entries["Gas.standard"]["result"] == {"temperature": 273.15, "volume": 0.75}
    assert entries["Gas.pressure"]["arguments"][0]["__struct__"] == "State"
    rig.run("verify", "--run").expect(0, "2 passed")
    monkeypatch.setenv("GAS_FAULT", "crash")
    rig.run("verify", "--run").expect(1, "PASS Gas.standard", "FAIL Gas.pressure classification=run-failure", "SIGSEGV")
    monkeypatch.setenv("GAS_FAULT", "hang")
    rig.yaml("comparisons: {gas: {kind: calls, reference: golden.json, timeout: 1}}")
    rig.run("verify", "--run").expect(1, "PASS Gas.standard", "no answer within 1 s")


def test_keys_that_read_alike_hide_no_value(rig):
    source = "def table(x: float): return {1: x, '1': 2.0}"
    recorded(rig.pair("model.py", None, source), "model")
    rig.run("verify", "--run").expect(0)
    rig.pair("model.py", None, source.replace("1: x", "1: -x")).run("verify", "--run").expect(1, "tolerance-failure")


def test_a_function_is_recorded_once_it_takes_no_callback(rig, golden):
    assert golden["skipped"]["integrate"] == "takes a callback"
    edited(rig, "f: Callable): pass", "f: float): return f")
    assert "integrate" in recorded(rig, "model")["entries"]
