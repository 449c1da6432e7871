"""`diff` reads a reference only to compare it, where that gives the verdict that drafting first would."""

import math

import numpy as np
import pytest
from meshes import Grid, vtu
from rig import verdicts

from gaugeblock.commands import diff
from gaugeblock.kinds.sketch import Wishes
from gaugeblock.run.options import Options

TABLE = "u,v\n1.5,2.5\n3.5,4.5\n"


@pytest.fixture
def sketched(monkeypatch):
    names, sketch = [], diff.sketch
    monkeypatch.setattr(diff, "sketch", lambda source, *more: names.append(source.name) or sketch(source, *more))
    return names


def report(rig):
    return diff.diff_session(rig.ref, rig.out, Wishes(relative=1e-6), Options()).verify()


def mesh(*values):
    return vtu(Grid(np.arange(6.0).reshape(2, 3), on_points={"u": np.array(values)}))


def test_a_mesh_is_drafted_only_if_it_may_need_an_allowance(rig, sketched):
    rig.pair("same.vtu", mesh(1, 2.0), mesh(1, 2.0)).pair("moved.vtu", mesh(1, 2.0), mesh(1, 3.0))
    rig.pair("gaps.vtu", mesh(1, math.nan), mesh(1, math.nan))
    made = report(rig)
    assert verdicts(made) == {"gaps.vtu": "pass", "moved.vtu": "tolerance-failure", "same.vtu": "pass"}
    assert sketched == ["gaps.vtu"]
    assert made.unchecked[0].startswith("gaps.vtu: nonfinite: match")


def test_many_like_files_get_the_verdicts_that_each_would_get_alone(rig, sketched, monkeypatch):
    for n in range(20):
        rig.pair(f"a{n:02}.csv", TABLE, TABLE)
    log = "".join(f"started at 10:15:{{0}}\nphase {word}\n1.5 2.5\n" for word in "abc")
    unlike = {
        "changed.csv": (TABLE, TABLE.replace("4.5", "4.6")),
        "empty.csv": ("", ""),
        "gaps.csv": (TABLE.replace("2.5", "nan"),) * 2,
        "log.csv": (log.format(15), log.format(16)),
        "lost.csv": (TABLE, None),
        "raw.csv": (b"\0\0\xff",) * 2,
    }
    for name, sides in unlike.items():
        rig.pair(name, *sides)
    guessed = report(rig)
    assert sorted(sketched) == list(unlike)
    monkeypatch.setattr(diff, "guesses_for", lambda *_: {})
    assert guessed == report(rig)


def test_a_file_never_takes_the_kind_of_its_neighbours(rig):
    for n in range(12):
        rig.pair(f"a{n:02}.dat", "u v\n1.5 2.5\n3.5 4.5\n", "u v\n1.5 2.5\n3.5 4.5\n")
    summary = "nodes {}\nelements 250000\nenergy 1.5\nmass 2.5\n".format
    rig.pair("z.dat", summary(100_000_000), summary(100_000_001))
    assert verdicts(report(rig))["z.dat"] == "tolerance-failure"


def test_a_summary_in_a_csv_file_keeps_its_integers_exact(rig):
    summary = "name,value,limit\nnodes,{},none\nenergy,1.5,2.5\n".format
    rig.pair("a.csv", summary(100_000_000), summary(100_000_001))
    assert verdicts(report(rig)) == {"a.csv": "tolerance-failure"}
