"""Which steps of two series pair, and what is told of the rest."""

import numpy as np
import pytest
import yaml
from meshes import Grid, judged, plate, pvd, vtu
from rig import verdict, write

from gaugeblock.kinds.mesh.steps import _nearest

PLATE = plate(2)


def series(rig, reference, actual, **keys):
    pvd(rig.ref, dict.fromkeys(reference, PLATE))
    pvd(rig.out, dict.fromkeys(actual, PLATE))
    return judged(rig, "a.pvd", **keys)


def test_steps_with_no_partner_are_counted_and_named(rig):
    result = series(rig, [0.5, 1.0, 2.0, 3.0], [0.25, 0.5000001, 1.9999999, 4.0, 5.0], window={"time": [0, 4]})
    assert [(each.message, each.place) for each in result.findings] == [
        ("2 steps of the reference missing from the actual; 2 steps in the actual alone", None),
        ("a step that the actual lacks", "time=1.0"),
        ("a step that the actual lacks", "time=3.0"),
        ("a step that only the actual has", "time=0.25"),
        ("a step that only the actual has", "time=4.0"),
    ]
    assert result.unchecked == ["0 steps of the reference and 1 of the actual: outside 'window'"]
    assert "key_tolerances" in result.hints[0]


def test_a_window_may_cut_other_numbers_of_steps_from_each_side(rig):
    result = series(rig, [1.0, 2.0, 3.0, 4.0], [1.0, 5.0, 6.0], window={"time": [0, 1]})
    assert (verdict(result), result.unchecked) == (
        "pass",
        ["3 steps of the reference and 2 of the actual: outside 'window'"],
    )
    assert series(rig, [1.0], [1.0]).lost == []
    assert (
        series(rig, [1.0], [1.0], window={"time": [2, 3]}, allow_empty=True).message
        == "no step has a time within 'window'"
    )
    for sides in (([1.0], [3.0]), ([3.0], [1.0])):
        assert len(series(rig, *sides, window={"time": [2, 4]}).findings) == 2


def test_a_file_with_no_time_says_so(rig):
    write(rig.ref / "a.vtu", vtu(PLATE))
    pvd(rig.out, {0.5: PLATE, 1.0: PLATE})
    assert judged(rig, actual="a.pvd").findings[1].place == "no time"
    assert "(the time): the other side has none" in judged(rig, actual="a.pvd", window={"time": "last"}).unchecked[0]
    assert verdict(judged(rig, actual="a.pvd", window={"time": [2, 3]})) == "nothing-compared"


@pytest.mark.parametrize(
    ("reference", "actual", "tolerance", "expected"),
    [
        ([100.0, 101.0], [100.0, 101.005], {"absolute": 5}, "pass"),
        ([100.0, 101.0], [100.0, 101.02], {"absolute": 5}, "id-mismatch"),
        ([-1.0], [-1.005], {"absolute": 5}, "pass"),
        ([-100.0, 0.0], [-100.0, 0.09], {"relative": 1e-3, "scale": "peak"}, "pass"),
        ([-100.0, 0.0], [-100.0, 0.11], {"relative": 1e-3, "scale": "peak"}, "id-mismatch"),
    ],
)
def test_how_far_a_step_may_move(rig, reference, actual, tolerance, expected):
    assert verdict(series(rig, reference, actual, tolerance=tolerance)) == expected


@pytest.mark.parametrize(
    ("times", "others", "nearest"),
    [
        ([0, 1.1, 1.9, 3.1, 9], [1, 2, 3, 4], [0, 0, 1, 2, 3]),
        ([-4.1, -2.9, -2.1], [-4, -3, -2], [0, 1, 2]),
        ([0, 1, 1, 1, 2], [0, 1, 1, 2], [0, 1, 2, 2, 3]),
    ],
)
def test_the_nearest_step_and_repeats_in_their_order(times, others, nearest):
    assert _nearest(np.array(times, float), np.array(others, float)).tolist() == nearest


@pytest.mark.parametrize(
    ("reference", "actual", "key", "needed"),
    [([0.0, 8.0], [1e-6, 8.0], "absolute", 1e-6), ([-8.0, 0.0], [-8.000008, 0.0], "relative", 1e-6)],
)
def test_calibrate_proposes_what_the_times_and_the_points_need(rig, reference, actual, key, needed):
    pvd(rig.ref, dict.fromkeys(reference, PLATE))
    pvd(rig.out, dict.fromkeys(actual, PLATE.moved(1, [1e-9, 0, 0])))
    rig.contract(kind="mesh", reference="a.pvd", key_tolerances={"time": {"absolute": 0.1}})
    said = rig.cli("calibrate", "--metadata", rig.metadata, rig.out).expect(0)
    proposed = yaml.safe_load(said.text)["comparisons"]["q"]
    assert proposed["key_tolerances"] == {"time": {key: pytest.approx(3 * needed, rel=0.1)}}
    assert proposed["point_tolerance"] == pytest.approx(3e-9, rel=0.1)


@pytest.mark.parametrize("pieces", [1, 2])
def test_calibrate_proposes_no_point_tolerance_where_no_point_moved(rig, pieces):
    rig.pair("a.vtu", vtu(*[PLATE] * pieces), vtu(*[PLATE.changed("heat", 0, 300.0000001)] * pieces))
    said = rig.contract(kind="mesh", reference="a.vtu").cli("calibrate", "--metadata", rig.metadata, rig.out)
    assert "point_tolerance" not in said.expect(0).text


def test_steps_that_a_window_cuts_are_not_empty_files(rig):
    for folder in (rig.ref, rig.out):
        pvd(folder, {1.0: Grid(np.empty((0, 3))), 2.0: PLATE})
    assert verdict(judged(rig, "a.pvd", window={"time": [0, 1]}, allow_empty=True)) == "nothing-compared"
