"""A tolerance that is meant for the fields excuses nothing else in a mesh."""

import itertools

import netCDF4
import pytest
from meshes import judged, plate, pvd, vtu
from rig import verdict
from samples import exodus

PLATE = plate()


@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        ([0, 1e-7, 2e-7], [0, 1e-9, 2e-9], {}, "id-mismatch"),
        ([0, 1e-7, 2e-7], [0, 1e-7, 2.001e-7], {}, "pass"),
        ([0, 0.5, 1], [0], {"window": {"time": "last"}}, "id-mismatch"),
        ([1], [3], {}, "id-mismatch"),
        ([1], [1.001], {}, "pass"),
        ([0, 1], [0, 361], {"tolerance": {"absolute": 1e-6, "period": 360}}, "id-mismatch"),
        ([0, 1], [0, 1.2], {"key_tolerances": {"time": {"absolute": 0.3}}}, "pass"),
    ],
)
def test_steps_pair_within_a_hundredth_of_their_spacing(rig, reference, actual, keys, expected):
    pvd(rig.ref, dict.fromkeys(reference, PLATE))
    pvd(rig.out, dict.fromkeys(actual, PLATE))
    assert verdict(judged(rig, "a.pvd", **{"tolerance": {"absolute": 5}, **keys})) == expected


@pytest.mark.parametrize(
    ("turn", "factor", "shift", "wrong"),
    [({"up_to_sign": True}, -1, 0, 0.0), ({"up_to_sign": True}, -1, 0, 307.5), ({"period": 360}, 1, 360, 487.5)],
)
def test_every_copy_on_a_seam_is_turned_alike(rig, turn, factor, shift, wrong):
    turned = PLATE.with_fields({"heat": PLATE.on_points["heat"] * factor + shift})
    left, right = turned.part(range(3)), turned.part(range(3, 9))
    for piece, expected in ((left, "pass"), (left.changed("heat", 5, wrong), "tolerance-failure")):
        for pieces in itertools.permutations([piece, right]):
            result = judged(rig.pair("a.vtu", vtu(PLATE), vtu(*pieces)), tolerance={"absolute": 1e-9, **turn})
            assert verdict(result) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("322.5<", f"322.5{tail}<") for tail in ("+100", "D+09", ",9", "#INF")),
        ("321.0", "321.0+322.5"),
        ("9<", "9.5<"),
    ],
)
def test_a_number_that_vtk_would_cut_short_is_refused(rig, old, new):
    result = judged(rig.pair("a.vtu", vtu(PLATE), vtu(PLATE).replace(old, new)))
    assert (verdict(result), "would misread" in result.message) == ("environment", True)


@pytest.mark.parametrize("name", ["eb_status", "ns_status", "elem_var_tab"])
def test_an_exodus_flag_that_hides_a_part_from_readers_is_compared(rig, name):
    def flagged(folder, flag):
        exodus(folder / "a.exo")
        with netCDF4.Dataset(folder / "a.exo", "a") as file:
            axes = {"eb": ["num_el_blk"], "ns": ["num_node_sets"], "el": ["num_el_blk", "num_elem_var"]}[name[:2]]
            (file.variables.get(name) or file.createVariable(name, "i4", axes))[...] = flag

    flagged(rig.ref, 1)
    for flag, expected in ((1, "pass"), (0, "schema-mismatch")):
        flagged(rig.out, flag)
        assert verdict(judged(rig, "a.exo")) == expected
