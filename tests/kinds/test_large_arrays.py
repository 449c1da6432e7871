"""Large arrays are taken from their file as stored, and inflated and assessed on threads. The result is the same."""

import zlib

import h5py
import netCDF4
import numpy as np
import pytest
from rig import CLOSE

from gaugeblock.formats import hdf5, hdf5_direct, netcdf
from gaugeblock.kinds.array import slabs

SHAPE = (7, 10, 11)
TYPES = ["f8", ">f8", "f4", ">i2", "u1", "i8"]
CHUNKS = [None, None, (2, 5, 11), (3, 4, 5), (3, 4, 5), SHAPE]


@pytest.fixture
def as_if_large(monkeypatch):
    """Returns the list of the slabs that were taken as stored."""

    def start():
        for module in (hdf5, netcdf):
            monkeypatch.setattr(module, "FEWEST_VALUES", 1)
        monkeypatch.setattr(hdf5_direct, "SMALLEST_CHUNK", 1)
        for name, value in (
            ("WORTH_THREADS", 0),
            ("WORTH_HANDING_OVER", 0),
            ("SLAB_VALUES", 130),
            ("_PIECE_VALUES", 47),
        ):
            monkeypatch.setattr(slabs, name, value)
        taken, later = [], hdf5_direct.Later
        monkeypatch.setattr(hdf5_direct, "Later", lambda *given, **keys: taken.append(1) or later(*given, **keys))
        return taken

    return start


def variables(seed, side):
    """Each one's name, values and storage, and how many of its records are written."""
    chance, storage = np.random.default_rng(seed), np.random.default_rng([seed, side * (seed % 2)])
    for n, dtype in enumerate(TYPES):
        values = chance.uniform(1, 99, SHAPE)
        values += side * 3 * (chance.random(SHAPE) < 0.002 * (seed % 4))
        chunks = CHUNKS[storage.integers(len(CHUNKS))]
        packing = {"shuffle": storage.random() < 0.5, "fletcher32": storage.random() < 0.1} if chunks else {}
        yield f"v{n}", values.astype(dtype), chunks, packing, chance.choice([7, 7, 7, 4, 0]) if n else 7


def write_hdf5(folder, seed, side):
    with h5py.File(folder / "a.h5", "w", userblock_size=512 * (seed % 2)) as file:
        for name, values, chunks, packing, written in variables(seed, side):
            made = file.create_dataset(
                name, SHAPE, values.dtype, chunks=chunks, compression=chunks and "gzip", **packing
            )
            made[:written] = values[:written]
    return "a.h5"


def write_netcdf(folder, seed, side):
    with netCDF4.Dataset(folder / "a.nc", "w") as file:
        for axis, size in zip(("t", "y", "x", "v0"), (*SHAPE, 3), strict=True):  # one is named like a variable
            file.createDimension(axis, size)
        for name, values, chunks, packing, written in variables(seed, side):
            endian = "big" if values.dtype.byteorder == ">" else "native"
            keys = {"zlib": bool(chunks), "chunksizes": chunks, "endian": endian, **packing}
            file.createVariable(name, values.dtype, ("t", "y", "x"), **keys)[:written] = values[:written]
    return "a.nc"


def figures(rig):
    result = rig.verify().quantities[0].to_dict()
    for sampled in ("plots", "hints"):
        result.pop(sampled, None)
    return result | {"rms_error": pytest.approx(result["rms_error"])}


@pytest.mark.parametrize("write", [write_hdf5, write_netcdf])
@pytest.mark.parametrize("seed", range(12))
def test_as_stored_or_by_the_library(rig, as_if_large, write, seed):
    write(rig.ref, seed, 0)
    tolerance = CLOSE | {"scale": "peak"} if seed % 3 == 2 else CLOSE
    rig.contract(kind="array", reference=write(rig.out, seed, 1), tolerance=tolerance, nonfinite="match-all")
    by_the_library = figures(rig)
    assert by_the_library["classification"] == ("tolerance-failure" if seed % 4 else "N/A")
    taken = as_if_large()
    assert figures(rig) == by_the_library
    assert taken


@pytest.mark.parametrize(
    ("chunk", "skipped", "expected"),
    [
        (np.arange(8.0).tobytes(), 1, "pass"),
        (zlib.compress(np.arange(8.0).tobytes()), 0, "pass"),
        (zlib.compress(np.arange(8.0).tobytes())[:-3], 0, "a.h5: the variable u cannot be read"),
        (zlib.compress(np.arange(7.0).tobytes()), 0, "a.h5: the variable u cannot be read"),
    ],
    ids=["not deflated", "whole", "cut off", "too short"],
)
def test_a_chunk_that_is_not_as_usual(rig, as_if_large, chunk, skipped, expected):
    with h5py.File(rig.ref / "a.h5", "w") as file:
        file["u"] = np.arange(8.0)
    with h5py.File(rig.out / "a.h5", "w") as file:
        file.create_dataset("u", (8,), "f8", chunks=(8,), compression="gzip").id.write_direct_chunk(
            (0,), chunk, skipped
        )
    as_if_large()
    result = rig.result(kind="array", reference="a.h5")
    assert expected in (result.message or result.result)


@pytest.mark.parametrize("group", ["/", "inner"])
def test_a_chunked_variable_that_is_named_like_a_dimension(rig, group):
    for folder, last in ((rig.ref, 4), (rig.out, 5)):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            holder = file if group == "/" else file.createGroup(group)
            holder.createDimension("x", 4), holder.createDimension("v", 4)
            holder.createVariable("v", "f4", ("x",), zlib=True)[:] = [1, 2, 3, last]
    result = rig.result(kind="array", reference="a.nc", tolerance=CLOSE)
    assert (result.failed_values, result.max_abs_error) == (1, 1)


@pytest.mark.parametrize("chunks", [None, (3, 4)])
def test_the_fields_of_a_compound_share_each_slab(rig, monkeypatch, chunks):
    dtype = [("id", "i4"), ("name", "S3"), ("u", "f8", (2,)), ("inner", [("p", "f4"), ("q", "f8")])]
    records = np.ones((20, 4), dtype)
    for folder in (rig.ref, rig.out):
        with h5py.File(folder / "a.h5", "w") as file:
            file.create_dataset("t", data=records, chunks=chunks), file.create_dataset("other", data=records[::-1])
        records["u"][17, 1, 1], records["inner"]["q"][2, 3], records["name"][9, 0] = 3, 2, "x"
    at_once = figures(rig.contract(kind="array", reference="a.h5", tolerance=CLOSE))
    assert (at_once["compared_values"], at_once["failed_values"]) == (960, 6)
    monkeypatch.setattr(slabs, "SLAB_VALUES", 30)
    read, of_dataset = [], hdf5.Values.of_dataset
    monkeypatch.setattr(hdf5.Values, "of_dataset", lambda *given: read.append(given[-1]) or of_dataset(*given))
    assert figures(rig) == at_once
    assert 8 < len(read) <= 16  # two compounds on two sides, in three or four slabs
