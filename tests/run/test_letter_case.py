"""Disks that take `a.csv` and `A.CSV` for one file, as those of Windows and macOS do."""

import errno
import os
import sys
import zipfile

import pytest
from rig import verdicts, write

from gaugeblock.errors import JobError
from gaugeblock.storage.source import Root, Source

ONE, TWO = "x\n1.5\n", "x\n2.5\n"


def as_stored(source):
    path = source.root.path
    for step in source.name.split("/") if source.root.inside is None else ():
        stored = os.listdir(path) if os.path.isdir(path) else []
        path = os.path.join(path, next((name for name in stored if name.lower() == step.lower()), step))
    return path


@pytest.fixture
def blind(rig, monkeypatch):
    """The disk itself if it ignores case, and else a likeness of one."""
    if not (rig.root / "REF").exists():
        monkeypatch.setattr(Source, "path", property(as_stored))
    return rig


@pytest.mark.parametrize(("stored", "named"), [("A.CSV", "a.csv"), ("Res/a.csv", "res/a.csv"), ("A.CSV", "*.csv")])
def test_stale_output_fails_under_any_spelling(blind, stored, named):
    blind.pair(named.replace("*", "a"), ONE, None).pair(stored, None, ONE)
    os.utime(blind.out / stored, (0, 0))
    for code, expected in (("", "missing-generated-output"), (f"open({stored!r}, 'w').write({ONE!r})", "pass")):
        blind.contract({"run": {"command": [sys.executable, "-c", code]}}, reference=named)
        assert list(verdicts(blind.verify(run=True)).values()) == [expected, "pass"]


@pytest.mark.parametrize(("reference", "actual"), [("B.CSV", "B.CSV"), ("B.CSV", "b.csv"), ("b.csv", "B.CSV")])
def test_a_glob_takes_a_file_in_either_case_and_takes_it_once(blind, reference, actual):
    blind.pair("a.csv", ONE, ONE).pair(reference, ONE, None).pair(actual, None, TWO).contract(reference="*.csv")
    assert verdicts(blind.verify()) == {"q:a.csv": "pass", f"q:{reference}": "tolerance-failure"}
    blind.seal().expect(0)
    assert f'"{reference}"' in blind.metadata.read_text()


def test_an_output_in_another_case_needs_a_reference_too(blind):
    blind.pair("a.csv", ONE, ONE).pair("B.CSV", None, ONE).contract(reference="*.csv")
    assert verdicts(blind.verify()) == {"q:a.csv": "pass", "q:B.csv": "missing-reference-artifact"}


def test_an_override_reaches_a_file_in_either_case(blind):
    blind.pair("b1.csv", ONE, ONE).pair("B2.CSV", ONE, TWO)
    blind.contract(reference="*.csv", tolerance={"absolute": 5}, overrides={"b*": {"tolerance": {"absolute": 0.1}}})
    assert verdicts(blind.verify()) == {"q:b1.csv": "pass", "q:B2.CSV": "tolerance-failure"}


def test_a_disk_that_keeps_the_cases_apart_is_believed(rig):
    if (rig.root / "REF").exists():
        pytest.skip("this disk ignores letter case")
    rig.pair("b.csv", ONE, ONE).pair("B.csv", ONE, TWO).pair("B.CSV", ONE, TWO).contract(reference="*.csv")
    assert verdicts(rig.verify()) == {"q:b.csv": "pass", "q:B.csv": "tolerance-failure"}


def test_unpacking_never_puts_one_member_over_another(rig):
    with zipfile.ZipFile(rig.root / "a.zip", "w") as archive:
        archive.writestr("T", "temperature")
    write(rig.root / "there/T", "time")
    with pytest.raises(JobError, match="another file's"):
        (Root.at(rig.root / "a.zip") / "T").unpack("there", "T")
    assert (rig.root / "there/T").read_text() == "time"


def test_a_glob_where_the_system_refuses_its_name(rig, monkeypatch):
    real = os.stat

    def stat(path, *words, **options):
        if "*" in str(path):
            raise OSError(errno.EINVAL, "The filename syntax is incorrect", path)
        return real(path, *words, **options)

    monkeypatch.setattr(os, "stat", stat)
    rig.pair("a.csv", ONE, ONE).contract(reference="*.csv").seal().expect(0)
    assert verdicts(rig.verify()) == {"q:a.csv": "pass"}
