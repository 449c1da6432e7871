"""Attributes and coordinates, by the same rules in every format of arrays."""

from unittest import mock

import h5py
import netCDF4
import numpy as np
import pytest
import zarr
from rig import CLOSE, verdict

from gaugeblock.kinds.array import slabs

HEAT = np.array([1.5, 2.5])


def save_hdf5(path, where, attributes):
    with h5py.File(path, "w") as file:
        file.update({"step/heat": HEAT, "other/cold": HEAT})
        file[where or "/"].attrs.update(attributes)


def save_netcdf(path, where, attributes):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("n", 2)
        for name in ("step/heat", "other/cold"):
            file.createVariable(name, "f8", ("n",))[:] = HEAT
        (file[where] if where else file).setncatts(attributes)


def save_zarr(path, where, attributes):
    root = zarr.open_group(path, mode="w")
    for name in ("step/heat", "other/cold"):
        root.create_array(name, data=HEAT)
    (root[where] if where else root).attrs.update(attributes)


SAVERS = {"a.h5": save_hdf5, "a.nc": save_netcdf, "a.zarr": save_zarr}


def compared(rig, name, where, reference, actual, **keys):
    SAVERS[name](rig.ref / name, where, reference)
    SAVERS[name](rig.out / name, where, actual)
    return rig.result(kind="array", reference=name, **{"tolerance": CLOSE, **keys})


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("where", "place"), [("", "energy"), ("step", "step/energy"), ("step/heat", "step/heat:energy")]
)
def test_a_numeric_attribute_is_a_term(rig, name, where, place):
    assert compared(rig, name, where, {"energy": -1.5}, {"energy": -1.5000001}).compared_values == 5
    result = compared(rig, name, where, {"energy": -1.5}, {"energy": -1.6})
    assert (verdict(result), result.worst_key) == ("tolerance-failure", place)
    assert "'ignore'" in result.hints[0]
    for named in ("energy", place, "ener*"):
        assert verdict(rig.result(kind="array", reference=name, tolerances={named: {"absolute": 0.2}})) == "pass"
        assert rig.result(kind="array", reference=name, ignore=[named]).unchecked == [f"attribute {place}: ignore"]


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        ({"steps": 10_000_000}, {"steps": 10_000_001}, {}, "tolerance-failure"),
        ({"dt": 0.5}, {}, {}, "schema-mismatch"),
        ({}, {"dt": 0.5}, {}, "schema-mismatch"),
        ({"dt": 0.5}, {"dt": "0.5"}, {}, "content-mismatch"),
        ({"dt": "unknown"}, {"dt": 0.5}, {}, "content-mismatch"),
        ({"box": [1.5, 1.5]}, {"box": [1.5]}, {}, "schema-mismatch"),
        ({"energy": "-12.5"}, {"energy": "NaN"}, {}, "nonfinite-result"),
        ({"energy": " ******"}, {"energy": " 1.5D+01"}, {}, "nonfinite-result"),
        ({"energy": "-12.5"}, {"energy": "NaN"}, {"ignore": ["energy"]}, "pass"),
        ({"author": "Ann"}, {"author": "Nan"}, {}, "pass"),
        ({"dt": np.nan}, {"dt": np.nan}, {}, "nonfinite-result"),
        ({"dt": np.nan}, {"dt": np.nan}, {"unavailable_terms": ["dt"]}, "pass"),
        *(
            ({key: "one"}, {key: "other"}, {}, "unit-or-coordinate-mismatch")
            for key in ("units", "Unit", "time_units", "BUNIT", "calendar", "positive")
        ),
        ({"flag_meanings": "ok bad"}, {"flag_meanings": "bad ok"}, {}, "content-mismatch"),
        ({"elem_type": "TET4"}, {"elem_type": "QUAD4"}, {}, "content-mismatch"),
        ({"units": "m"}, {"units": "km"}, {"ignore": ["units"]}, "pass"),
        ({"units": "m", "up": 1}, {"units": "km"}, {"ignore": ["u*"]}, "unit-or-coordinate-mismatch"),
        ({"community": "a"}, {"community": "b"}, {}, "pass"),
        ({"scale_factor": 0.0}, {"scale_factor": 0.0, "add_offset": 1.0}, {}, "schema-mismatch"),
        ({"missing_value": -1.0}, {"missing_value": -9.0}, {}, "pass"),
        ({"missing_value": -1.0}, {"missing_value": -9.0}, {"attributes": ["missing_value"]}, "tolerance-failure"),
        ({"dt": 0.5}, {"dt": 0.6}, {"ignore": ["step/heat"]}, "pass"),
    ],
)
def test_the_attributes_of_a_variable(rig, name, reference, actual, keys, expected):
    assert verdict(compared(rig, name, "step/heat", reference, actual, **keys)) == expected


@pytest.mark.parametrize("name", SAVERS)
def test_a_pass_names_the_text_and_the_storage_that_differ_and_no_others(rig, name):
    reference, actual = {"title": "plate", "host": "one", "version": 1}, {"title": "plate", "host": "two", "version": 2}
    result = compared(rig, name, "", reference, actual)
    assert verdict(result) == "pass"
    assert [line.partition(":")[0] for line in result.unchecked] == [
        "descriptive attributes (host)",
        "storage attributes (version)",
    ]


def test_a_scale_factor_that_packs_nothing_is_a_result(rig):
    assert verdict(compared(rig, "a.h5", "", {"scale_factor": 0.5}, {"scale_factor": 0.6})) == "tolerance-failure"


@pytest.mark.parametrize(
    ("where", "expected"), [("", "tolerance-failure"), ("step", "tolerance-failure"), ("other", "pass")]
)
def test_variables_keeps_the_attributes_of_the_groups_above_them(rig, where, expected):
    assert verdict(compared(rig, "a.h5", where, {"t": 0.5}, {"t": 0.6}, variables=["step/heat"])) == expected


def test_nested_attributes_of_a_store(rig):
    reference, actual = ({"run": {"loads": [{"force": force}], "ok": True}} for force in (1.5, 9.5))
    assert compared(rig, "a.zarr", "", reference, actual).worst_key == "run.loads.0.force"
    assert verdict(compared(rig, "a.zarr", "", {"n": 10**30}, {"n": 10**30 + 1})) == "tolerance-failure"


def test_diff_allows_for_a_range_without_an_end(rig):
    compared(rig, "a.nc", "step/heat", *[{"valid_range": [0.0, np.inf], "spare": np.nan}] * 2)
    rig.cli("diff", rig.ref / "a.nc", rig.out / "a.nc").expect(0)


@pytest.mark.parametrize("lost", [{"energy": -1.5}, {"note": "made by hand"}, {"units": "K"}])
def test_accept_needs_consent_to_lose_an_attribute(rig, lost):
    compared(rig, "a.h5", "step/heat", {"dt": 0.5, **lost}, {"dt": 0.6})
    rig.accept().expect(2, f"lose attribute step/heat:{next(iter(lost))}", "--allow-loss")
    rig.accept("--allow-loss").expect(0)


def test_a_dimension_that_no_variable_uses_is_compared(rig):
    for folder, failures in ((rig.ref, 1), (rig.out, 7)):
        save_netcdf(folder / "a.nc", "", {})
        with netCDF4.Dataset(folder / "a.nc", "a") as file:
            file.createDimension("failures", failures)
    assert rig.result(kind="array", reference="a.nc").worst_key == "dimension failures"


HOURS = 1.7e9 + 3600.0 * np.arange(4)


def netcdf_axis(path, axis, name="time"):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", len(axis))
        file.createVariable(name, "f8", ("time",))[:] = axis
        file.createVariable("heat", "f8", ("time",))[:] = np.ones(len(axis))
        file["heat"].coordinates = name


def hdf5_axis(path, axis):
    with h5py.File(path, "w") as file:
        file.update(time=axis, heat=np.ones((len(axis), 2)))
        file["time"].make_scale()
        file["heat"].dims[0].attach_scale(file["time"])


def zarr_axis(path, axis):
    root = zarr.open_group(path, mode="w")
    for name, values in (("time", axis), ("heat", np.ones(len(axis)))):
        root.create_array(name, data=values, dimension_names=["time"])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.nc", netcdf_axis),
        ("a.nc", lambda path, axis: netcdf_axis(path, axis, "time_of_day")),
        ("a.h5", hdf5_axis),
        ("a.zarr", zarr_axis),
    ],
)
@pytest.mark.parametrize("keys", [{}, {"variables": ["heat"]}])
def test_a_coordinate_may_move_by_a_hundredth_of_its_spacing(rig, name, save, keys):
    save(rig.ref / name, HOURS)
    save(rig.out / name, HOURS + 35)
    assert verdict(rig.result(kind="array", reference=name, tolerance=CLOSE, **keys)) == "pass"
    save(rig.out / name, HOURS + np.array([0, 0, 0, 37]))
    with mock.patch.object(slabs, "SLAB_VALUES", 1):
        result = rig.verify().quantities[0]
    assert (verdict(result), "'tolerances'" in result.message) == ("unit-or-coordinate-mismatch", True)
    for relaxed in ({"tolerances": {"time*": {"absolute": 60}}}, {"ignore": ["time*"]}):
        assert verdict(rig.result(kind="array", reference=name, tolerance=CLOSE, **keys, **relaxed)) == "pass"


@pytest.mark.parametrize(
    ("axis", "moved", "expected"),
    [
        ([0, 1, 3600], [0, 0, 20], "pass"),
        ([0, 1, 3600], [0, 0.1, 0], "unit-or-coordinate-mismatch"),
        ([0, 0, 0, 3600], [0, 100, 0, 0], "unit-or-coordinate-mismatch"),
        ([0], [100], "pass"),
    ],
)
def test_the_spacing_is_that_around_each_value(rig, axis, moved, expected):
    netcdf_axis(rig.ref / "a.nc", 1.7e9 + np.array(axis))
    netcdf_axis(rig.out / "a.nc", 1.7e9 + np.array(axis) + moved)
    assert verdict(rig.result(kind="array", reference="a.nc", tolerance=CLOSE)) == expected


@pytest.mark.parametrize(
    "packing", [{"scale_factor": 0.0}, {"scale_factor": 1e-30, "add_offset": 1.0}, {"scale_factor": "none"}]
)
def test_packing_that_would_hide_the_values_is_not_applied(rig, packing):
    for folder, value in ((rig.ref, 1), (rig.out, 5)):
        with h5py.File(folder / "a.h5", "w") as file:
            file.create_dataset("u", data=[value]).attrs.update(packing)
    assert rig.result(kind="array", reference="a.h5").worst_key == "u[0]"


def test_an_unsigned_variable_has_no_default_fill_in_the_middle_of_its_range(rig):
    for folder, value in ((rig.ref, 32769), (rig.out, 32770)):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            file.createDimension("n", 2)
            file.createVariable("u", "i2", ("n",))[:] = np.array([1, value], "u2").view("i2")
            file["u"].setncatts({"_Unsigned": "true", "scale_factor": 0.5})
    assert rig.result(kind="array", reference="a.nc", tolerance={"relative": 1e-3}).max_abs_error == 0.5


@pytest.mark.parametrize(
    ("value", "finer"),
    [
        (np.datetime64("2020-03-04T08:00"), "M8[ns]"),
        (np.datetime64("2020"), "M8[s]"),
        (np.timedelta64(3, "h"), "m8[ns]"),
    ],
)
def test_instants_and_durations_are_equal_at_any_resolution(rig, value, finer):
    np.save(rig.ref / "a.npy", [value])
    for step, expected in ((0, "pass"), (1, "content-mismatch")):
        np.save(rig.out / "a.npy", (np.array([value]).astype(finer).view("i8") + step).view(finer))
        assert verdict(rig.result(kind="array", reference="a.npy")) == expected


def test_a_coordinate_that_came_along_says_how_to_leave_it_out(rig):
    netcdf_axis(rig.ref / "a.nc", [1.0, 2.0])
    netcdf_axis(rig.out / "a.nc", [1.0, 3.0])
    assert "'ignore'" in rig.result(kind="array", reference="a.nc", variables=["heat"]).hints[0]


def test_the_pickles_of_an_npz_file_can_be_left_out(rig):
    for folder in (rig.ref, rig.out):
        np.savez(folder / "a.npz", u=HEAT, settings={"dt": 0.5})
    assert "'ignore'" in rig.result(kind="array", reference="a.npz").message
    assert verdict(rig.result(kind="array", reference="a.npz", ignore=["settings"])) == "pass"
