"""A format is one module and one line, and the engine holds it to its inventory."""

import re
import sys
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest
from rig import PROJECT, verdict, verdicts, write

from gaugeblock import formats
from gaugeblock.formats import Format, Shape
from gaugeblock.formats.dataset import Dataset
from gaugeblock.formats.members import resolve
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.kinds.array.spec import ArraySpec
from gaugeblock.run.execute.one import run_job
from gaugeblock.run.job import Job
from gaugeblock.run.options import Options
from gaugeblock.storage.memory import Memory
from gaugeblock.storage.source import Root


def paths_in(request):
    return [line for line in request.source.read_bytes().decode().split() if not line.startswith("!")]


def open_index(request):
    """Each line names a file of numbers. One that starts with `!` is something that this reader cannot read."""
    dataset = Dataset()
    for path in paths_in(request):
        dataset.add_whole(path, np.array(resolve(request.source, path).read_bytes().split(), float))
    opened = dataset.opened(request)
    opened.inventory.holds("variable", [line for line in request.source.read_bytes().decode().split() if "!" in line])
    return opened


@pytest.fixture
def index(rig, monkeypatch):
    monkeypatch.setitem(sys.modules, "gaugeblock.formats.index", SimpleNamespace(open=open_index, paths=paths_in))
    formats.FORMATS.append(Format("index", {Shape.ARRAYS: "index:open"}, ".index", named_files="index:paths"))
    yield rig.pair("run/a.index", "parts/u\n", "parts/u\n").pair("run/parts/u", "1.5 2.5", "1.5 2.5")
    formats.FORMATS.pop()


def test_a_part_that_nobody_compared_fails_the_job(index):
    assert verdict(index.result(kind="array", reference="run/a.index")) == "pass"
    result = index.check(None, "parts/u\n!strain\n", "run/a.index", kind="array")
    assert verdict(result) == "nothing-compared"
    assert result.message.endswith("a.index: neither compared nor excused: the variable !strain")


def test_the_files_that_a_file_names_are_sealed_accepted_and_never_overwritten(index):
    index.contract(kind="array", reference="run/a.index").seal().expect(0, "2 digests added")
    index.run("verify", "--report-json", index.ref / "run/parts/u").expect(2, "would write over")
    index.run("verify", "--report-json", index.out / "run/parts/u").expect(2, "would write over")
    write(index.out / "run/parts/u", "1.5 9.5")
    index.accept().expect(0, "2 references to replace")
    assert (index.ref / "run/parts/u").read_text() == "1.5 9.5"
    write(index.ref / "run/parts/u", "1.5 9.50")
    assert verdicts(index.verify()) == {"q": "pass", "provenance": "digest-mismatch"}


def test_a_named_file_is_looked_for_on_its_own_side_alone(index, monkeypatch):
    index.contract(kind="array", reference="run/a.index")
    monkeypatch.chdir(index.ref / "run")
    (index.out / "run/parts/u").unlink()
    assert verdicts(index.verify()) == {"q": "missing-generated-output"}
    (index.out / "run/parts/u").symlink_to(index.ref / "run/parts/u")
    assert verdicts(index.verify()) == {"q": "nothing-compared"}
    for path in ("../../ref/run/parts/u", str(index.ref / "run/parts/u")):
        write(index.out / "run/a.index", path)
        assert "outside" in index.verify().quantities[0].message


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.array([1.5, 2.5]), "pass"),
        (np.array([1.5, 9.5]), "tolerance-failure"),
        (np.ma.array([1.5, 2.5], mask=[0, 1]), "nonfinite-result"),
    ],
)
def test_a_value_in_memory_stands_where_a_file_would(rig, value, expected):
    np.save(rig.ref / "u.npy", [1.5, 2.5])
    spec, roots = ArraySpec(kind="array", reference="u.npy"), (Root(str(rig.ref)), Memory.of("test", {"u": value}))
    assert verdict(run_job(Job("", "q", "q", spec, *roots, Options(), "u.npy", ("u",))).result) == expected


@pytest.mark.parametrize(
    ("name", "text", "kind", "read"),
    [
        ("a.json", "[1.5]", "tree", {"sheet": "loads"}),
        ("a.json", "[1.5]", "tree", {"skip_rows": 1}),
        ("a.csv", "x\n1.5\n", "table", {"sheet": 1}),
        ("a.log", "x 1.5\n", "text", {"delimiter": ","}),
        ("a.bin", "x", "files", {"encoding": "cp1252"}),
    ],
)
def test_a_read_key_must_be_taken_unless_it_is_a_default(rig, name, text, kind, read):
    result = rig.check(text, text, name, kind=kind, read=read)
    assert (verdict(result), repr(*read) in result.message) == ("upstream-contract", True)
    assert verdicts(rig.contract({"defaults": {"read": read}}, kind=kind, reference=name).verify()) == {"q": "pass"}


def test_a_read_key_needs_only_one_side_to_take_it(rig):
    rig.pair("a.csv", "x:y\n1:1.5\n", None).pair("a.jsonl", None, '{"x": 1, "y": 1.5}')
    assert verdict(rig.result(reference="a.csv", actual="a.jsonl", read={"delimiter": ":"})) == "pass"


def test_the_manual_s_format_is_one_function_and_one_line(rig, monkeypatch):
    page = (PROJECT / "docs/architecture.md").read_text("utf-8")
    function, line = map(textwrap.dedent, re.findall(r"^   ```python\n(.*?)^   ```", page, re.MULTILINE | re.DOTALL))
    names = {"np": np, "Dataset": Dataset, "Opened": Opened, "Request": Request, "Format": Format, "Shape": Shape}
    exec(function, names)
    monkeypatch.setitem(sys.modules, "gaugeblock.formats.doubles", SimpleNamespace(**names))
    formats.FORMATS.append(eval(line, names))
    try:
        rig.pair("u.f64", np.array([1.5, 2.5]).tobytes(), np.array([1.5, 2.6]).tobytes())
        rig.cli("diff", "ref/u.f64", "out/u.f64").expect(1, "worst_key=values[1]")
    finally:
        formats.FORMATS.pop()
