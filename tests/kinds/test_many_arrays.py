"""Many small arrays are read and judged together. The result is the same."""

import os

import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from rig import CLOSE, verdict

from gaugeblock.formats import forking, hdf5, hdf5_small, npy
from gaugeblock.kinds.array import slabs, small

TYPES = ["f8", "f8", ">f8", "f4", "i4", "u1", "c16", "f2", "?", "S3"]
SHAPES = [(), (5,), (5,), (2, 3), (0,), (1100,)]


def many_datasets(path, seed, share_changed):
    chance, faults = np.random.default_rng(seed), np.random.default_rng(seed + 100)
    with h5py.File(path, "w") as file:
        for n in range(60):
            values = chance.uniform(1, 99, SHAPES[chance.integers(len(SHAPES))]) + np.zeros(())
            factor = 1 + faults.uniform(0.1, 0.5) * (faults.random() < share_changed)
            values = np.asarray(values * factor).astype(chance.choice(TYPES))
            if values.dtype.kind == "f" and values.size and faults.random() < share_changed / 4 and seed % 2:
                values.flat[-1] = np.nan
            packing = {"compression": "gzip"} if values.size > 1 and n % 3 == 0 else {}
            made = file.create_dataset(f"g{n % 4}/d{n}", data=values, **packing)
            if n % 5 == 0:
                made.attrs.update(units="m", time=n * factor)
        file["g0/again"], file["soft"] = file["g1/d1"], h5py.SoftLink("/g2/d2")
        file.create_dataset("unwritten", (3,), "f8", fillvalue=2.5)


def figures(rig):
    result = rig.verify().quantities[0].to_dict()
    for sampled in ("plots", "hints"):
        result.pop(sampled, None)
    return result | {"rms_error": pytest.approx(result["rms_error"])}


@pytest.mark.parametrize("seed", range(8))
def test_small_datasets_together_or_one_by_one(rig, monkeypatch, seed):
    many_datasets(rig.ref / "a.h5", seed, 0)
    many_datasets(rig.out / "a.h5", seed, 0.3 if seed else 0)
    keys = [{}, {"tolerances": {"g1/*": {"relative": 0.3}}}, {"tolerance": CLOSE | {"scale": "peak"}}][seed % 3]
    rig.contract(**{"kind": "array", "reference": "a.h5", "tolerance": CLOSE, **keys})
    monkeypatch.setattr(small, "JUDGED_ALONE", 10**9)
    one_by_one = figures(rig)
    assert one_by_one["result"] == ("fail" if seed else "pass")
    monkeypatch.setattr(small, "JUDGED_ALONE", 0)
    monkeypatch.setattr(hdf5_small, "MANY", 1)
    monkeypatch.setattr(hdf5_small, "_WORTH_A_FORK", 1)
    monkeypatch.setattr(hdf5, "_WORTH_A_FORK", 1)
    assert figures(rig) == one_by_one


def test_what_a_fork_does_not_deliver_is_made_at_home():
    home = os.getpid()

    def make(items):
        if 0 in items and os.getpid() != home:
            os._exit(1)
        return [6 // item for item in items]

    assert forking.in_halves(make, [1, 2, 3, 6], True) == [([1, 2], [6, 3]), ([3, 6], [2, 1])]
    with pytest.raises(ZeroDivisionError):
        forking.in_halves(make, [1, 0], True)


@pytest.mark.parametrize("shape", [(), ("time",)])
@pytest.mark.parametrize(
    ("units", "moved", "keys", "expected"),
    [
        ("seconds since 1970-01-01", 600, {}, "unit-or-coordinate-mismatch"),
        ("seconds since 1970-01-01", 1e-3, {}, "pass"),
        ("seconds since 1970-01-01", 600, {"tolerances": {"time": {"absolute": 900}}}, "pass"),
        ("s", 600, {}, "pass"),
    ],
)
def test_a_lone_instant_goes_by_its_unit(rig, shape, units, moved, keys, expected):
    for folder, time in ((rig.ref, 1.7e9), (rig.out, 1.7e9 + moved)):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            file.createDimension("time", 1)
            file.createVariable("time", "f8", shape)[...] = time
            file.createVariable("heat", "f8", shape)[...] = 300
            file["time"].units, file["heat"].coordinates = units, "time"
    assert verdict(rig.result(kind="array", reference="a.nc", tolerance=CLOSE, **keys)) == expected


def test_arrays_of_an_archive_loaded_at_once_or_as_they_are_compared(rig, monkeypatch):
    for folder, last in ((rig.ref, 1.5), (rig.out, 2.5)):
        records = np.array([(1, last)], [("id", "i4"), ("u", ">f8")])
        np.savez_compressed(folder / "a.npz", by_columns=np.asfortranarray([[1, 2], [last, 4]]), one=last, r=records)
    at_once = figures(rig.contract(kind="array", reference="a.npz", tolerance=CLOSE))
    assert (at_once["compared_values"], at_once["failed_values"]) == (7, 3)
    monkeypatch.setattr(npy, "_NPZ_AT_ONCE", 0)
    for name, value in (("WORTH_THREADS", 0), ("WORTH_HANDING_OVER", 0), ("SLAB_VALUES", 2)):
        monkeypatch.setattr(slabs, name, value)
    assert figures(rig) == at_once


@pytest.mark.parametrize(
    ("gaps", "keys", "expected"),
    [
        (np.s_[:, 0], {}, "pass"),
        (np.s_[0], {}, "pass"),
        (np.s_[1:], {}, "nonfinite-result"),
        (np.s_[1:], {"nonfinite": "match"}, "pass"),
    ],
)
def test_last_steps_of_nan_fail_though_xarray_marks_them_as_missing(rig, gaps, keys, expected):
    values = np.ones((3, 3))
    values[gaps] = np.nan
    for folder in (rig.ref, rig.out):
        xarray.Dataset({"u": (("time", "x"), values)}).to_netcdf(folder / "a.nc")
    assert verdict(rig.result(kind="array", reference="a.nc", **keys)) == expected
