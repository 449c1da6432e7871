"""The fixture `gauge`, through pytest's command line."""

import os
import re
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from rig import PROJECT, Said, write

from gaugeblock.pytest.naming import is_reference, stem_for

ACCEPT, LOSS = "--gaugeblock-accept", "--gaugeblock-allow-loss"
HEAD = 'import os, numpy as np, pytest\nF = float(os.environ["F"])\n'


class Suite:
    def __init__(self, root):
        self.root, self.folder = root, root / "tests/test_model"
        write(root / "pytest.ini", "[pytest]\n")

    def holds(self, tests):
        write(self.root / "tests/test_model.py", HEAD + tests)
        return self

    def run(self, *words, f=1):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", "-p", "no:zarr", *map(str, words)]
        environment = {**os.environ, "F": str(f), "COLUMNS": "200", "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)
        return Said(done.returncode, done.stdout + done.stderr)

    def stored(self):
        """With each file's inode, which tells whether it was written again."""
        paths = sorted(path for path in (self.root / "tests").rglob("*") if path.is_file() and path.suffix != ".py")
        return {path.relative_to(self.folder).as_posix(): (path.read_bytes(), path.stat().st_ino) for path in paths}


@pytest.fixture
def suite(rig):
    return Suite(rig.root)


def test_from_the_first_run_to_an_accepted_change(suite):
    suite.holds("""
def test_beam(gauge):
    gauge.check(2.5)
    gauge.check(np.array([1.5, 2.5 * F]), relative=1e-6)
    history = [{"step": 2, "residual": 0.5, "seconds": F}, {"step": 1, "residual": 1.5, "seconds": F}]
    gauge.check(history[:: 1 if F == 1 else -1], name="history", key="step", ignore="seconds")
""")
    suite.run().expect(
        1, "no reference yet: run 'pytest --gaugeblock-accept' to write tests/test_model/test_beam.gauge"
    )
    assert os.listdir("tests") == ["test_model.py"]
    suite.run(ACCEPT).expect(0, "3 references new, 0 replaced")
    first = suite.stored()
    assert list(first) == ["test_beam.gauge", "test_beam@2.gauge", "test_beam@history.gauge"]
    note = "test_beam (history): unchecked: column seconds: ignore_columns"
    suite.run(ACCEPT, f=1 + 1e-9).expect(0, "0 references new, 0 replaced", note)
    said = suite.run(f=2).expect(1, "tolerance-failure", "at values[1]: reference 2.5, actual 5.0", "test_model.py:6")
    assert "gaugeblock/" not in said.text
    assert suite.stored() == first

    advice = shlex.split(re.search("if the change is intended, run: pytest (.*)", said.text)[1])
    said = suite.run(*advice, f=2).expect(0, "0 references new, 1 replaced")
    assert re.search(r"test_beam@2.gauge +tolerance-failure +1 of 2 +2.5 +1 +values\[1\]", said.text)
    assert [name for name, file in suite.stored().items() if file != first[name]] == ["test_beam@2.gauge"]
    suite.run(f=2).expect(0)
    assert sorted(os.listdir("tests")) == ["test_model", "test_model.py"]


def test_a_variant_keeps_the_references_that_differ(suite):
    suite.holds("""
def test_beam(gauge):
    gauge.check(2.5)
    gauge.check([1.5] * int(F), name="moved")
    gauge.check(F, name="loose", absolute=5 if gauge.variant == "arm" else 0)
""")
    arm = "--gaugeblock-variant=arm"
    suite.run(ACCEPT, f=2).expect(0)
    shared = suite.stored()
    suite.run(arm, f=3).expect(1, f"pytest {ACCEPT} {arm} ")
    suite.run(ACCEPT, arm, f=1).expect(1, "it would lose")
    assert "no check used" not in suite.run(ACCEPT, arm, f=3).expect(0, "0 references new, 1 replaced").text
    assert suite.stored().keys() - shared.keys() == {"variants/arm/test_beam@moved.gauge"}
    assert shared.items() <= suite.stored().items()
    suite.run(arm, f=3).expect(0, "variant arm")
    suite.run(f=3).expect(1)
    suite.run(ACCEPT, "--gaugeblock-variant=../up", f=3).expect(1, "cannot name a variant")


def test_a_value_that_cannot_be_stored_is_refused(suite):
    suite.holds("def test_long(gauge):\n    gauge.check([10**5000])\n")
    assert "ValueError" not in suite.run(ACCEPT).expect(1, "the value cannot be stored", "1 refused").text
    assert suite.stored() == {}


def test_what_is_never_accepted(suite):
    suite.holds("""
def test_nan(gauge):
    gauge.check({"u": [1.5, np.nan]})
def test_empty(gauge):
    gauge.check(np.array([]))
def test_typo(gauge):
    gauge.check({"u": 1.5}, tolerances={"v": {"absolute": 1}})
def test_none(gauge):
    gauge.check(None)
def test_text(gauge):
    gauge.check("converged " * 50)
def test_archive(gauge, tmp_path):
    import shutil
    gauge.check(shutil.make_archive(tmp_path / "a", "zip", "tests"))
@pytest.mark.xfail
def test_known_to_be_wrong(gauge):
    gauge.check(1.5)
def test_skipped(gauge):
    gauge.check(1.5, skip={"reason": "not yet"})
""")
    words = ["nonfinite-result", "nothing-compared", "'v' matches nothing", "NoneType", "a str is a path", "3 refused"]
    said = suite.run(ACCEPT, LOSS).expect(1, "or an archive", "6 failed, 1 skipped, 1 xfailed", *words)
    assert "gaugeblock/" not in said.text and "pending" not in said.text
    assert os.listdir("tests") == ["test_model.py"]


def test_a_loss_needs_consent(suite):
    suite.holds("""
def test_rows(gauge):
    gauge.check({"step": np.arange(int(F)), "u": np.arange(F) + 0.5}, key="step")
def test_keys(gauge):
    gauge.check({n: 1.5 for n in range(int(F))})
def test_shape(gauge):
    gauge.check(np.ones(int(F)))
def test_numbers(gauge):
    gauge.check([1.5, 2.5 if F == 3 else np.nan], nonfinite="match")
def test_type(gauge):
    import pyarrow
    gauge.check({"fit": {"u": 1.5}} if F == 3 else pyarrow.table({"u": [1.5]}))
""")
    suite.run(ACCEPT, f=3).expect(0)
    first = suite.stored()
    suite.run(ACCEPT, f=2).expect(
        1, "5 failed", "it would lose 1 row; if that is intended, add --gaugeblock-allow-loss"
    )
    assert suite.stored() == first
    suite.run(ACCEPT, LOSS, f=2).expect(0, "5 replaced")
    suite.run(f=2).expect(0)
    suite.run(LOSS).expect(4, "goes with")


def test_a_value_may_grow_past_text_and_a_link_is_left_alone(suite):
    suite.holds("def test_u(gauge):\n    gauge.check(np.arange(F))\n").run(ACCEPT, f=3).expect(0)
    suite.run(ACCEPT, f=60_000).expect(0, "1 replaced")
    [(content, _)] = suite.stored().values()
    assert content.startswith(b"PK")
    (suite.folder / "test_u.gauge").rename("shared.gauge")
    (suite.folder / "test_u.gauge").symlink_to(suite.root / "shared.gauge")
    suite.run(ACCEPT, f=70_000).expect(1, "is a link")
    assert (suite.root / "shared.gauge").read_bytes() == content


def test_files_and_placeholders(suite):
    suite.holds("""
def test_table(gauge, tmp_path):
    (path := tmp_path / f"{os.getpid()}.CSV").write_text(f"id,u\\n1,{1.5 * F}\\n")
    gauge.check(path, key="id", relative=1e-6)
def test_log(gauge, tmp_path):
    (path := tmp_path / "log").write_text(f"reading {tmp_path}\\nenergy is {1.5 * F} now\\n")
    gauge.check(path, relative=1e-6, replace={str(tmp_path): "<TMP>"})
    gauge.check({"folder": tmp_path, "u": F}, relative=1e-6, replace={tmp_path: "<TMP>"})
@pytest.mark.parametrize("u", [1.5, 2.5])
def test_linked(gauge, tmp_path, u):
    import h5py
    with h5py.File(tmp_path / "part.h5", "w") as part, h5py.File(tmp_path / "main.h5", "w") as main:
        part["u"], main["u"] = [u * F], h5py.ExternalLink("part.h5", "u")
    gauge.check(tmp_path / "main.h5", relative=1e-6)
def test_store(gauge, tmp_path):
    import zarr
    zarr.save_array(tmp_path / "a.zarr", np.array([1.5 * F]))
    gauge.check(tmp_path / "a.zarr", relative=1e-6)
""")
    suite.run().expect(1, "5 failed", "no reference yet")
    suite.run(ACCEPT).expect(0)
    stored = suite.stored()
    assert stored["test_table.gauge.csv"][0].decode() == f"id,u{os.linesep}1,1.5{os.linesep}"
    assert "test_linked-2.5.gauge.files/part.h5" in stored
    assert b"<TMP>" in stored["test_log.gauge.file"][0] and b"<TMP>" in stored["test_log@2.gauge"][0]
    suite.run(f=1 + 1e-9).expect(0)
    suite.run(f=2).expect(1, "5 failed")
    assert "no check used" not in suite.run(ACCEPT, f=2).expect(0, "6 replaced").text


@pytest.mark.parametrize(
    ("names", "check", "stem"),
    [
        (["test_beam"], None, "test_beam"),
        (["test_beam[steel-0.5]"], "history", "test_beam-steel-0.5@history"),
        (["TestBeam", "test_tip[a/b]"], "2", "TestBeam.test_tip-a_b@2+d63173df3b73"),
    ],
)
def test_the_names_of_references_never_change(names, check, stem):
    assert stem_for(names, check) == stem


def test_no_two_checks_share_a_file_even_where_case_is_ignored():
    labels = [
        "",
        "a",
        "A",
        "a/b",
        "a_b",
        "a:b",
        "a-b",
        "a@b",
        "a.b",
        "a]",
        "[a]",
        "é",
        "e\u0301",
        "..",
        "x" * 300,
        "x" * 301,
    ]
    tests = [["test_u"], ["test_U"], ["TestA", "test_u"], *([f"test_u[{label}]"] for label in labels)]
    files = [stem_for(names, check) + ".gauge" for names in tests for check in (None, "b", *labels)]
    assert len({name.casefold() for name in files}) == len(files)
    assert all(re.fullmatch(r"[\w.@+-]{1,100}", name, re.ASCII) and is_reference(name) for name in files)


def test_two_checks_cannot_have_one_name(suite):
    suite.holds("def test_u(gauge):\n    gauge.check(1.5, 'u')\n    gauge.check(2.5, 'u')\n")
    suite.run(ACCEPT).expect(1, "two checks of this test are named 'u'")


def test_unused_references_are_named_only_after_a_whole_file_has_run(suite):
    suite.holds("""
@pytest.mark.parametrize("n", range(6))
def test_u(gauge, n):
    assert F > 0 or n
    gauge.check(n + 0.5)
class TestLater:
    def test_v(self, gauge):
        if F == 2:
            pytest.skip()
        gauge.check(1.5)
""")
    old = write(suite.folder / "test_gone.gauge", "old")
    write(suite.folder / "input.csv", "x\n")
    said = suite.run(ACCEPT, "-n", 2).expect(0, "7 references new")
    assert re.findall(r"^  (\S+)$", said.text, re.MULTILINE) == ["tests/test_model/test_gone.gauge"]
    for words, f in [(["-k", "test_u"], 1), (["tests/test_model.py::test_u"], 1), ([], 2), ([], 0), (["--lf"], 1)]:
        assert "no check used" not in suite.run(ACCEPT, *words, f=f).text
    assert old.exists()


@pytest.mark.parametrize("workers", [0, 2])
def test_reports(suite, workers):
    suite.holds("""
def test_field(gauge):
    gauge.check(np.linspace(1, 2, 50) * F)
@pytest.mark.parametrize("label", ["<b>"])
def test_fit(gauge, label):
    gauge.check({"u": 1.5, "seconds": F}, ignore="seconds")
def test_broken(gauge):
    assert F == 1
""")
    suite.run(ACCEPT).expect(0)
    note = "unchecked: seconds: ignore"
    suite.run("-n", workers, "--gaugeblock-report-html=r.html", "--junitxml=r.xml", f=2).expect(1, f"[<b>]: {note}")
    page = (suite.root / "r.html").read_text()
    assert [
        word for word in ("::test_field", "<svg", "test_fit[&lt;b&gt;]", "outside its checks") if word not in page
    ] == []
    assert "asks for equal numbers" in page
    assert [each.get("value") for each in ElementTree.parse("r.xml").iter("property")] == [note]


def test_the_page_hides_no_broken_run_and_replaces_only_a_page(suite):
    suite.holds("def test_u(gauge):\n    gauge.check(1.5)\ndef test_v():\n    if F > 1: raise KeyboardInterrupt\n")
    suite.run(ACCEPT, "--gaugeblock-report-html=r.html").expect(0)
    assert "<title>PASS" in (suite.root / "r.html").read_text()
    suite.run("--gaugeblock-report-html=r.html", f=2).expect(2)
    assert "<title>FAIL" in (suite.root / "r.html").read_text()
    first = suite.stored()
    suite.run("--gaugeblock-report-html", suite.folder / "test_u.gauge").expect(4, "is not a report")
    assert suite.stored() == first


def test_a_suite_that_does_not_use_the_plug_in_pays_for_nothing(suite):
    suite.holds("""
def test_idle(pytestconfig):
    import sys
    ours = sorted(name.removeprefix("gaugeblock") for name in sys.modules if name.startswith("gaugeblock"))
    assert ours == ["", ".pytest_plugin", ".version"]
    plugins = pytestconfig.pluginmanager
    hooks = sorted(hook.name for hook in plugins.get_hookcallers(plugins.get_plugin("gaugeblock")))
    assert hooks == ["pytest_addoption", "pytest_configure", "pytest_testnodedown"]
""")
    suite.run().expect(0, "1 passed")


def test_the_manual_s_tests_run(suite):
    blocks = re.findall(r"^```python\n(.*?)^```$", (PROJECT / "docs/python.md").read_text("utf-8"), re.M | re.S)
    suite.holds("\n".join(block for block in blocks if "(gauge" in block))
    suite.run(ACCEPT).expect(0)
    suite.run().expect(0)
    [shown] = re.findall(r"^```json\n(.*?)^```$", (PROJECT / "docs/python.md").read_text("utf-8"), re.M | re.S)
    assert suite.stored()["test_beam@history.gauge"][0].decode() == shown
