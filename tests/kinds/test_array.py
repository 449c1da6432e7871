import sys
from unittest import mock

import h5py
import netCDF4
import numpy as np
import pytest
from rig import CLOSE, verdict

from gaugeblock.formats import npy
from gaugeblock.kinds.array import slabs

FIELD = np.arange(24.0).reshape(2, 3, 4) + 1
AXES = ("time", "y", "x")


def netcdf(path, values=FIELD, axes=AXES, dtype="f8", form="NETCDF4", start=0, chunks=None, **attributes):
    with netCDF4.Dataset(path, "w", format=form) as file:
        for axis, size in zip(axes, values.shape, strict=True):
            file.createDimension(axis, None if axis == "time" else size)
            file.createVariable(axis, "f8", (axis,))[:] = np.arange(size) * 10 + start * (axis == "time")
        variable = file.createVariable("h", dtype, axes, fill_value=attributes.pop("fill", None), chunksizes=chunks)
        variable.setncatts(attributes)
        variable[:] = values


def compared(rig, name="a.nc", **keys):
    return rig.result(kind="array", reference=name, **{"tolerance": CLOSE, **keys})


def changed(value, index=(1, 2, 0)):
    values = np.ma.array(FIELD.copy())
    values[index] = value
    return values


@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        ({}, {"values": FIELD.transpose(0, 2, 1), "axes": ("time", "x", "y")}, {}, "pass"),
        ({}, {"axes": ("time", "y", "z")}, {}, "schema-mismatch"),
        ({}, {"axes": ("time", "y", "z")}, {"rename": {"z": "x"}}, "pass"),
        ({}, {"values": FIELD[:1]}, {}, "schema-mismatch"),
        ({}, {"dtype": "i2", "scale_factor": 0.5, "add_offset": 3.0}, {}, "pass"),
        ({"units": "m"}, {}, {}, "unit-or-coordinate-mismatch"),
        ({"values": changed(np.ma.masked), "fill": -1}, {"values": changed(np.ma.masked)}, {}, "pass"),
        ({}, {"values": changed(np.ma.masked)}, {"nonfinite": "match"}, "nonfinite-result"),
        ({"values": changed(np.nan)}, {"values": changed(np.nan)}, {}, "nonfinite-result"),
        ({"values": changed(np.ma.masked, ...)}, {"values": changed(np.ma.masked, ...)}, {}, "nothing-compared"),
        ({"note": "a"}, {"note": "b"}, {}, "pass"),
        ({"note": "a"}, {"note": "b"}, {"attributes": ["note"]}, "content-mismatch"),
        ({"dt": 0.5}, {"dt": 0.6}, {"attributes": ["h:dt"]}, "tolerance-failure"),
        ({}, {"values": changed(0)}, {"ignore": ["h"]}, "pass"),
        ({}, {"values": changed(0)}, {"variables": ["x"]}, "pass"),
        ({}, {}, {"variables": ["x", "g"]}, "schema-mismatch"),
        ({}, {}, {"ignore": ["g"]}, "upstream-contract"),
    ],
)
def test_netcdf(rig, reference, actual, keys, expected):
    netcdf(rig.ref / "a.nc", **reference)
    netcdf(rig.out / "a.nc", **actual)
    assert verdict(compared(rig, **keys)) == expected


@pytest.mark.parametrize("size", [1, 5, 1000])
@pytest.mark.parametrize("chunks", [None, (2, 1, 2)])
def test_the_worst_value_has_its_index_and_coordinates_for_any_slabs(rig, size, chunks):
    netcdf(rig.ref / "a.nc", chunks=chunks)
    netcdf(rig.out / "a.nc", changed(0))
    with mock.patch.object(slabs, "SLAB_VALUES", size):
        result = compared(rig)
    assert (result.worst_key, result.compared_values, result.failed_values) == ("h[1,2,0] (time=10, y=20, x=0)", 33, 1)


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"])
def test_a_netcdf_file_that_was_cut_off_is_not_read_as_zeros(rig, form):
    for folder in (rig.ref, rig.out):
        netcdf(folder / "a.nc", changed(0, (1, 2, 3)), form=form, units="m")
    assert verdict(compared(rig)) == "pass"
    rig.pair("a.nc", None, (rig.out / "a.nc").read_bytes()[:-8])
    assert verdict(compared(rig)) == "environment"


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"])
@pytest.mark.parametrize("length", [None, 3])
@pytest.mark.parametrize("types", [["i2"], ["i2", "f8"]])
def test_the_loss_of_one_byte_of_a_classic_file_s_values_is_seen(rig, form, length, types):
    with netCDF4.Dataset(path := rig.ref / "a.nc", "w", format=form) as file:
        file.title = "plate".ljust(80, "\0") + "end"
        file.createDimension("t", length)
        for dtype in types:
            file.createVariable(dtype, dtype, ("t",))[:] = np.frombuffer(b"A" * 24, dtype)[:3]
    whole = path.read_bytes()[: path.read_bytes().rindex(b"A") + 1]
    assert verdict(rig.check(whole, whole, "a.nc", kind="array")) == "pass"
    assert "cut off" in rig.check(whole[:-1], whole[:-1], "a.nc", kind="array").message


@pytest.mark.parametrize(
    ("overlap", "joint", "expected"),
    [(1, 0, "pass"), ("auto", 0, "pass"), (0, 0, "schema-mismatch"), (1, 1, "tolerance-failure")],
)
def test_a_restarted_run(rig, overlap, joint, expected):
    whole = np.arange(36.0).reshape(3, 3, 4)
    netcdf(rig.ref / "a.nc", whole)
    netcdf(rig.out / "1.nc", whole[:2])
    netcdf(rig.out / "2.nc", whole[1:] + np.array([joint, 0]).reshape(2, 1, 1), start=10)
    assert verdict(compared(rig, actual=["1.nc", "2.nc"], overlap=overlap)) == expected


def exodus(path, results, qa):
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:
        for axis, size in {"time_step": None, "num_dim": 1, "num_nodes": 2, "num_nod_var": 2, "len_name": 9}.items():
            file.createDimension(axis, size)
        file.createVariable("time_whole", "f8", ("time_step",))[:] = [0.25]
        file.createVariable("coordx", "f8", ("num_nodes",))[:] = [0, 3]
        file.createVariable("qa_records", "S1", ("len_name",))[:] = np.frombuffer(qa.encode().ljust(9, b"\0"), "S1")
        names = np.array([f"{name}\0{qa}".encode().ljust(9, b"\0")[:9] for name in results])
        file.createVariable("name_nod_var", "S1", ("num_nod_var", "len_name"))[:] = names.view("S1").reshape(2, 9)
        for n, values in enumerate(results.values(), 1):
            file.createVariable(f"vals_nod_var{n}", "f8", ("time_step", "num_nodes"))[:] = [values]


def test_exodus_results_go_by_their_names(rig):
    exodus(rig.ref / "a.e", {"temp": [1, 2], "disp": [3, 4]}, "monday")
    exodus(rig.out / "a.e", {"disp": [3, 4], "temp": [1, 2]}, "friday")
    rig.cli("diff", rig.ref / "a.e", rig.out / "a.e").expect(0)
    exodus(rig.out / "a.e", {"disp": [3, 5], "temp": [1, 2]}, "friday")
    assert compared(rig, "a.e", ignore=["qa_records"]).worst_key == "disp[0,1] (time_whole=0.25, coordx=3)"


RECORD = np.dtype([("id", "u8"), ("u", "f4", (2,))])
RAGGED = h5py.vlen_dtype(float)


def ragged(*rows):
    values = np.empty(len(rows), RAGGED)
    values[:] = [np.array(row, float) for row in rows]
    return values


@pytest.mark.parametrize(
    ("reference", "actual", "expected"),
    [
        (2.5, 2.5000001, "pass"),
        (np.array([1 + 1j]), np.array([1 - 1j]), "tolerance-failure"),
        (np.array([2**63], "u8"), np.array([2**63 - 1], "i8"), "tolerance-failure"),
        (np.array([(1, (0.5, 1))], RECORD), np.array([(1, (0.5, 1))], RECORD), "pass"),
        (np.array([(1, (0.5, 1))], RECORD), np.array([(1, (0.5, 2))], RECORD), "tolerance-failure"),
        ("steel", np.bytes_("steel"), "pass"),
        ("steel", "iron", "content-mismatch"),
        (np.array([True]), np.array([False]), "content-mismatch"),
        (np.array([True]), np.array([1]), "schema-mismatch"),
        (ragged([1], [2, 3]), ragged([1], [2, 3.0000001]), "pass"),
        (ragged([1], [2, np.nan]), ragged([1], [2, np.nan]), "nonfinite-result"),
        (
            np.array([0], h5py.enum_dtype({"ok": 0, "bad": 1})),
            np.array([0], h5py.enum_dtype({"ok": 1, "bad": 0})),
            "content-mismatch",
        ),
    ],
)
def test_hdf5(rig, reference, actual, expected):
    for folder, values in ((rig.ref, reference), (rig.out, actual)):
        with h5py.File(folder / "results.dat", "w") as file:
            file["step/1/u"] = values
    assert verdict(compared(rig, "results.dat")) == expected


@pytest.mark.parametrize("in_memory", [0, 1 << 20])
def test_npz(rig, in_memory):
    np.savez_compressed(rig.ref / "a.npz", u=FIELD, empty=[], scalar=1.5)
    np.savez(rig.out / "a.npz", u=np.asfortranarray(FIELD), empty=[], scalar=1.5)
    with mock.patch.multiple(npy, _NPZ_AT_ONCE=in_memory, _NPZ_IN_MEMORY=in_memory):
        assert (verdict(result := compared(rig, "a.npz")), result.compared_values) == ("pass", 25)
        np.savez(rig.out / "a.npz", u=FIELD, scalar=1.5)
        assert verdict(compared(rig, "a.npz")) == "schema-mismatch"
        np.savez(rig.out / "a.npz", u=np.array([{}]))
        assert verdict(compared(rig, "a.npz")) == "environment"


def test_a_second_array_in_an_npy_file_is_not_passed_over(rig):
    np.save(rig.ref / "a.npy", FIELD)
    rig.pair("a.npy", None, (rig.ref / "a.npy").read_bytes() * 2)
    assert verdict(compared(rig, "a.npy")) == "environment"


def test_a_missing_extra_gives_its_install_command(rig):
    netcdf(rig.ref / "a.nc")
    netcdf(rig.out / "a.nc")
    with mock.patch.dict(sys.modules, netCDF4=None):
        assert "pip install 'gaugeblock[arrays]'" in compared(rig).message


def test_a_restart_that_began_again_fails(rig):
    for path in (rig.ref / "a.npy", rig.out / "1.npy", rig.out / "2.npy"):
        np.save(path, np.arange(5.0))
    assert verdict(compared(rig, "a.npy", actual=["1.npy", "2.npy"])) == "id-mismatch"


def test_a_netcdf_enumeration_goes_by_its_meanings(rig):
    for folder, meanings in ((rig.ref, {"converged": 0, "failed": 1}), (rig.out, {"failed": 0, "converged": 1})):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            file.createDimension("n", 1)
            file.createVariable("state", file.createEnumType("u1", "states", meanings), ("n",))[:] = [0]
    assert verdict(compared(rig)) == "content-mismatch"


def test_a_pass_names_the_variables_with_gaps_on_both_sides(rig):
    for folder in (rig.ref, rig.out):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            file.createDimension("x", 2)
            file.createVariable("heat", "f8", ("x",), fill_value=np.nan)[:] = [1.5, np.nan]
    result = rig.result(kind="array", reference="a.nc")
    assert (verdict(result), result.compared_values) == ("pass", 1)
    assert result.unchecked == ["values marked as missing (heat): both sides have the same gaps"]
