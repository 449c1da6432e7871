"""`window`, in tables, arrays and assertions."""

import netCDF4
import numpy as np
import pytest
from rig import verdict

STEPS = "step,e\n0,1.5\n100,2.5\n200,3.5\n300,4.5\n"


@pytest.mark.parametrize("keys", [{}, {"key_columns": ["step"]}, {"interpolate": "step"}], ids=str)
@pytest.mark.parametrize(
    ("actual", "window", "expected"),
    [
        ("0,1.5\n100,2.5\n200,9.5\n", [None, 100], "pass"),
        ("0,1.5\n100,2.5\n200,9.5\n", [None, 200], "tolerance-failure"),
        ("0,9.5\n100,2.5\n200,3.5\n300,nan\n", [100, 200], "pass"),
        ("0,1.5\n", [None, 100], "id-mismatch"),
        ("0,1.5\n100,2.5\n200,3.5\n300,4.5\n", [900, None], "nothing-compared"),
        ("0,7.5\n300,4.5\n", "last", "pass"),
        ("0,1.5\n300,4.6\n", "last", "tolerance-failure"),
        ("0,1.5\n300,4.5\n400,4.5\n", "last", "id-mismatch"),
    ],
)
def test_a_window_of_rows(rig, keys, actual, window, expected):
    result = rig.check(STEPS, "step,e\n" + actual, window={"step": window}, **keys)
    assert expected in (verdict(result), *(finding.classification for finding in result.findings))
    assert expected != "pass" or any("window" in line for line in result.unchecked)


def test_round_off_does_not_move_a_row_out_of_a_window(rig):
    result = rig.check(f"t,x\n{0.1 + 0.2},1.5\n0.4,2.5\n", f"t,x\n{0.1 + 0.2},1.5\n0.4,9.5\n", window={"t": [0, 0.3]})
    assert (verdict(result), result.compared_rows) == ("pass", 1)


def test_a_row_with_no_place_in_the_window_fails(rig):
    assert verdict(rig.check(STEPS, STEPS + "nan,1.5\n", window={"step": [0, 100]})) == "nonfinite-result"
    assert verdict(rig.check(STEPS, STEPS, window={"stpe": [0, 100]})) == "schema-mismatch"


@pytest.mark.parametrize("window", [[2, 1], [1], "first", 5])
def test_a_malformed_window_is_refused(rig, window):
    rig.pair("a.csv", STEPS, STEPS).contract(reference="a.csv", window={"step": window})
    rig.run("verify").expect(2, "[LOW, HIGH]")


def ocean(path, times, changed=(), lon=(170.0, -170.0, 10.0, 175.0)):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None)
        file.createDimension("lon", len(lon))
        file.createVariable("time", "f8", ("time",))[:] = times
        file.createVariable("lon", "f8", ("lon",))[:] = lon
        file.createVariable("depth", "f8", ("lon",))[:] = np.arange(len(lon)) + 0.5
        heat = np.add.outer(np.round(times, 3), np.arange(len(lon)) / 8)
        for index in changed:
            heat[index] += 1
        file.createVariable("heat", "f8", ("time", "lon"))[:] = heat


@pytest.mark.parametrize(
    ("times", "changed", "window", "expected", "values"),
    [
        ([0, 1, 2, 3], [(3, 0)], {"time": [None, 2]}, "pass", 3 + 8 + 12),
        ([0, 1, 2, 3], [(2, 0)], {"time": [None, 2]}, "tolerance-failure", 3 + 8 + 12),
        ([-1, 0, 1, 2], [], {"TIME": [1, 2]}, "pass", 2 + 8 + 8),
        ([0, 1, 2 + 1e-9, 3], [], {"time": [1, 2]}, "pass", 2 + 8 + 8),
        ([0, 1], [], {"time": [None, 2]}, "id-mismatch", 8),
        ([0, 1, 1.5, 2, 3], [], {"time": [None, 2]}, "id-mismatch", 8),
        ([0, 1, 2, 3], [], {"time": [7, 8]}, "nothing-compared", 8),
        ([0, 3], [(0, 0)], {"time": "last"}, "pass", 1 + 8 + 4),
        ([0, 1, 2], [], {"time": "last"}, "id-mismatch", 8),
        ([0, 1, 2, 3], [(3, 1), (3, 2), (0, 0)], {"time": "last", "lon": [100, None]}, "pass", 1 + 4 + 2),
        ([0, 1, 2, 3], [(3, 3)], {"time": "last", "lon": [100, None]}, "tolerance-failure", 1 + 4 + 2),
        ([0, 1, 2, 3], [], {"tiem": "last"}, "schema-mismatch", 4 + 8 + 16),
    ],
)
def test_a_stretch_of_an_axis(rig, times, changed, window, expected, values):
    ocean(rig.ref / "a.nc", [0, 1, 2, 3])
    ocean(rig.out / "a.nc", times, changed)
    result = rig.result(kind="array", reference="a.nc", window=window, tolerance={"absolute": 1e-6})
    assert (verdict(result), result.compared_values) == (expected, values)
    assert expected != "pass" or any("window" in line for line in result.unchecked)


def test_a_failure_in_a_window_has_the_reference_s_own_index(rig):
    ocean(rig.ref / "a.nc", [0, 1, 2, 3])
    ocean(rig.out / "a.nc", [2, 3], [(1, 2)])
    result = rig.result(kind="array", reference="a.nc", window={"time": [2, None]})
    assert result.worst_key == "heat[3,2] (time=3, lon=10)"


@pytest.mark.parametrize(("changed", "expected"), [((1, 0), ("pass", 18)), ((0, 0), ("tolerance-failure", 26))])
def test_a_window_across_the_parts_of_a_restart(rig, changed, expected):
    ocean(rig.ref / "a.nc", [0, 1, 2, 3])
    ocean(rig.out / "1.nc", [0, 1], [(0, 0)])
    ocean(rig.out / "2.nc", [2, 3], [changed])
    result = rig.result(kind="array", reference="a.nc", actual=["1.nc", "2.nc"], window={"time": [1, 2]})
    assert (verdict(result), result.compared_values) == expected


def test_an_unnamed_axis_goes_by_its_index(rig):
    np.save(rig.ref / "a.npy", [[1.5, 2.5], [3.5, 4.5]])
    np.save(rig.out / "a.npy", [[1.5, 9.5], [3.5, 9.5], [0.5, 0.5]])

    def under(**window):
        return verdict(rig.result(kind="array", reference="a.npy", window=window))

    assert under(axis0=[0, 1], axis1=[0, 0]) == "pass"
    assert under(axis0=[0, 1]) == "tolerance-failure"
    assert under(axis1=[0, 0]) == "schema-mismatch"
    assert under(axis0="last") == "id-mismatch"


@pytest.mark.parametrize(
    ("window", "expected"),
    [([100, None], "pass"), ("last", "pass"), ([0, 100], "assertion-failure"), ([900, None], "nothing-compared")],
)
def test_assertions_see_only_the_rows_within_a_window(rig, window, expected):
    rig.pair("a.csv", None, STEPS)
    result = rig.result(kind="assert", actual="a.csv", window={"step": window}, checks=[{"column": "e", "min": 2}])
    assert verdict(result) == expected


def test_the_last_date_may_be_spelled_in_another_way(rig):
    days = "day,x\n2024-01-01,{}\n{},2.5\n".format
    for last, expected in (("2 Jan 2024", "pass"), ("3 Jan 2024", "id-mismatch")):
        assert verdict(rig.check(days(1.5, "2024-01-02"), days(9.5, last), window={"day": "last"})) == expected


def test_a_wide_tolerance_does_not_pair_a_run_that_died_early(rig):
    def under(times, **keys):
        sides = ("t,p\n" + "".join(f"{t},1e5\n" for t in each) for each in ([0.1, 0.2, 0.3], times))
        return verdict(rig.check(*sides, window={"t": "last"}, value_column="p", tolerance={"absolute": 5}, **keys))

    assert (under([0.1]), under([0.3001]), under([0.31])) == ("id-mismatch", "pass", "id-mismatch")
    assert under([0.31], key_columns=["t"], key_tolerances={"t": {"absolute": 0.02}}) == "pass"
    ocean(rig.ref / "a.nc", [0, 1, 2, 3])
    ocean(rig.out / "a.nc", [0, 1])
    keys = {"window": {"time": "last"}, "tolerance": {"absolute": 5}, "ignore": ["time"]}
    assert verdict(rig.result(kind="array", reference="a.nc", **keys)) == "id-mismatch"


@pytest.mark.parametrize(("window", "expected"), [({"node": [2, None]}, "fail"), ({"u": [0, 2]}, "pass")])
def test_a_page_s_title_counts_if_any_of_its_rows_is_kept(rig, window, expected):
    pages = "Time = 1.0\nnode u\n1 0.5\n2 1.5\nTime = {}\nnode u\n1 2.5\n2 3.5\n".format
    assert rig.check(pages(2.0), pages(7.0), "a.lis", window=window).result == expected


@pytest.mark.parametrize(("window", "times"), [([-0.3, None], [-0.3, 0.0]), ([None, 0.3], [0.0, 0.3])])
@pytest.mark.parametrize("precision", ["f4", "f8"])
def test_round_off_at_a_bound_is_that_of_the_values(rig, window, times, precision):
    for folder in (rig.ref, rig.out):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            file.createDimension("time", 2)
            file.createVariable("time", precision, ("time",))[:] = np.nextafter(*np.array([times, [-9, 9]], precision))
    result = rig.result(kind="array", reference="a.nc", window={"time": window})
    assert (verdict(result), result.compared_values) == ("pass", 2)


@pytest.mark.parametrize("times", [(0.999, 2.0), (1.0, 2.001)])
def test_a_key_that_pairs_with_a_bound_is_within_the_window(rig, times):
    rows = "t,x\n{},1.5\n{},2.5\n".format
    keys = {"key_columns": ["t"], "key_tolerances": {"t": {"absolute": 0.01}}, "window": {"t": [1, 2]}}
    result = rig.check(rows(*times), rows(1.0, 2.0), **keys)
    assert (verdict(result), result.compared_rows) == ("pass", 2)


@pytest.mark.parametrize(("last", "expected"), [(1001.005, "pass"), (1001.02, "id-mismatch")])
def test_the_last_step_is_measured_from_the_one_before_and_not_from_zero(rig, last, expected):
    rows = "t,p\n1000.0,1.5\n{},1.5\n".format
    assert verdict(rig.check(rows(1001.0), rows(last), window={"t": "last"}, tolerance={"absolute": 5})) == expected
