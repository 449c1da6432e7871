"""Equal bytes are parsed once, and get the verdict and the figures that they would get if parsed twice."""

import h5py
import numpy as np
import pytest
from meshes import plate, vtu
from rig import CLOSE, verdict, write

from gaugeblock.kinds.text import compare as text


def hdf5(path, value):
    with h5py.File(path, "w") as file:
        file["u"], file.attrs["energy"] = [1.5, value], 2.5


FILES = {
    "array": ("a.h5", hdf5),
    "mesh": ("a.vtu", lambda path, value: write(path, vtu(plate().changed("heat", 3, value)))),
    "tree": ("a.yaml", lambda path, value: write(path, f"u: [1.5, {value}]\n")),
}


@pytest.mark.parametrize(("value", "expected"), [(2.5, "pass"), (np.nan, "nonfinite-result")])
@pytest.mark.parametrize("kind", FILES)
def test_whole_files(rig, monkeypatch, kind, value, expected):
    name, make = FILES[kind]
    make(rig.ref / name, value)
    write(rig.out / name, (rig.ref / name).read_bytes())
    once = rig.result(kind=kind, reference=name, tolerance=CLOSE)
    monkeypatch.setattr(f"gaugeblock.kinds.{kind}.compare.reads_alike", lambda *_: False)
    assert verdict(once) == expected
    assert rig.verify().quantities[0].to_dict() == once.to_dict()


def test_equal_files_that_name_unequal_ones(rig):
    for folder, value in ((rig.ref, 2.5), (rig.out, 3.5)):
        hdf5(folder / "part.h5", value)
        with h5py.File(folder / "a.h5", "w") as file:
            file["u"] = h5py.ExternalLink("part.h5", "u")
    assert (rig.ref / "a.h5").read_bytes() == (rig.out / "a.h5").read_bytes()
    assert verdict(rig.result(kind="array", reference="a.h5", tolerance=CLOSE)) == "tolerance-failure"


def test_blocks_of_text(rig, monkeypatch):
    lines = [f"energy {n}.5\n{'took 1 s' if n % 9 else 'residual nan'}\n" for n in range(100)]
    changed = [*lines[:70], lines[70].replace(".5", ".6"), *lines[71:]]
    whole = rig.check("".join(lines), "".join(changed), "a.log", kind="text", tolerance=CLOSE, ignore_lines="^took")
    assert whole.failed_values == 13
    monkeypatch.setattr(text, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(text, "_WORTH_A_THREAD", 0)
    assert rig.verify().quantities[0].to_dict() == whole.to_dict()


def test_equal_bytes_under_another_name_may_lead_to_other_values(rig):
    with h5py.File(rig.ref / "a.h5", "w") as file:
        file["x"], file["y"] = [1.5, 2.5], h5py.ExternalLink("a.h5", "x")
    write(rig.out / "b.h5", (rig.ref / "a.h5").read_bytes())
    with h5py.File(rig.out / "a.h5", "w") as file:
        file["x"] = [7.5, 8.5]
    assert verdict(rig.result(kind="array", reference="a.h5", actual="b.h5")) == "tolerance-failure"
