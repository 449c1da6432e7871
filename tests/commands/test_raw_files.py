"""A folder in which an HDF5 file keeps its values in a raw file."""

import h5py
import numpy as np
import pytest


def store(folder, values, tail=b""):
    (folder / "u.bin").write_bytes(np.array(values).tobytes() + tail)
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("u", (1,), "f8", external=[("u.bin", 0, 8)])
        file.create_dataset("v", (1,), "f8", external=[("u.bin", 8, h5py.h5f.UNLIMITED)])


@pytest.mark.parametrize(("last", "code"), [(2.5 + 1e-12, 0), (2.6, 1)])
def test_the_raw_file_is_compared_through_the_hdf5_file_alone(rig, last, code):
    store(rig.ref, [1.5, 2.5])
    store(rig.out, [1.5, last])
    assert "u.bin" not in rig.cli("diff", rig.ref, rig.out, "--relative", "1e-9").expect(code).text
    rig.cli("init", rig.ref, "--relative", "1e-9").expect(0, "1 comparison, 2 references sealed")


def test_one_that_holds_more_is_compared_as_bytes_too(rig):
    store(rig.ref, [1.5, 2.5])
    store(rig.out, [1.5, 2.5], b"\0\0more")
    rig.cli("diff", rig.ref, rig.out).expect(1, "FAIL u.bin")


def test_a_damaged_hdf5_file_is_told_of_by_its_comparison(rig):
    store(rig.ref, [1.5, 2.5])
    rig.pair("a.h5", None, (rig.ref / "a.h5").read_bytes()[:900]).pair("u.bin", None, b"\0" * 16)
    rig.cli("diff", rig.ref, rig.out).expect(2, "FAIL a.h5")
