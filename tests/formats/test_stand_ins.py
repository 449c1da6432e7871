"""A reference in several files, of which a variant has only some."""

import shutil

import h5py
import numpy as np
import pytest
from rig import PROJECT


def virtual(folder, values):
    with h5py.File(folder / "part.h5", "w") as file:
        file["u"] = values
    layout = h5py.VirtualLayout((2,), float)
    layout[:] = h5py.VirtualSource("part.h5", "u", (2,))
    with h5py.File(folder / "all.h5", "w") as file:
        file.create_virtual_dataset("u", layout)


def raw(folder, values):
    np.array(values).tofile(folder / "part.h5")
    with h5py.File(folder / "all.h5", "w") as file:
        file.create_dataset("u", (2,), float, external=[("part.h5", 0, 16)])


@pytest.mark.parametrize("make", [virtual, raw])
def test_hdf5_reads_the_stand_in_of_a_file_that_it_names(rig, make):
    make(rig.ref, [1.0, 2.0])
    make(rig.out, [1.0, 3.0])
    shutil.copy(rig.ref / "all.h5", rig.out)
    rig.contract({"variants": {"arm": {}}}, kind="array", reference="all.h5").accept("--variant", "arm").expect(0)
    assert [path.name for path in (rig.ref / "variants/arm").iterdir()] == ["part.h5"]
    assert rig.verify(variant="arm") and not rig.verify()
    shutil.copy(rig.ref / "part.h5", rig.out)
    assert rig.verify() and not rig.verify(variant="arm")


def test_a_series_of_meshes_reads_the_stand_ins_of_its_pieces(rig):
    for folder, target in (("references", rig.ref), ("outputs-changed", rig.out)):
        shutil.copytree(PROJECT / "manifests" / folder / "bracket", target, dirs_exist_ok=True)
    (rig.ref / "metadata.yaml").unlink()
    rig.contract({"variants": {"arm": {}}}, kind="mesh", reference="heat.pvd")
    rig.accept("--variant", "arm", "--allow-loss").expect(0)
    assert not (rig.ref / "variants/arm/heat.pvd").exists()
    assert rig.verify(variant="arm") and not rig.verify()
    rig.cli("validate", "ref").expect(0)
