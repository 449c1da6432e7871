"""Making one mesh of pieces: what is dropped, what is overlaid, and where each piece's values go."""

from dataclasses import replace

import numpy as np
import pytest
from meshes import HEXAHEDRON, Exodus, box, compared, filled, judged, plate, pvd, vtk_file, vtm, vtu
from rig import verdict, write

PLATE = plate()
THIRDS = [PLATE.part(range(start, start + 3)) for start in (0, 3, 6)]
POINTS_ONLY, CELLS_ONLY = replace(PLATE, on_cells={}), replace(PLATE, on_points={})


def in_blocks(rig, reference, actual, **keys):
    for folder, blocks in ((rig.ref, reference), (rig.out, actual)):
        vtm(folder, blocks if isinstance(blocks, dict) else {str(n): block for n, block in enumerate(blocks)})
    return judged(rig, "a.vtm", **keys)


def flagged(grid, on, flags):
    return grid.with_fields(**{on: {"vtkGhostType": np.array(flags, np.uint8)}})


def test_a_field_of_some_pieces_stays_with_their_cells(rig):
    def strained(*chosen):
        strain = {"strain": np.array([1.5, 2.5, 3.5])}
        return [each.with_fields(on_cells=strain if n in chosen else {}) for n, each in enumerate(THIRDS)]

    assert verdict(in_blocks(rig, strained(2), strained(2)[::-1])) == "pass"
    assert verdict(in_blocks(rig, strained(0, 2), [strained(0, 2)[n] for n in (1, 2, 0)])) == "pass"
    result = in_blocks(rig, strained(2), strained(1))
    assert (verdict(result), result.worst_key) == ("id-mismatch", "strain (cell at x=0.5, y=2.5, z=0)")


def test_a_field_with_other_components_in_another_piece_is_judged_by_its_sort(rig):
    def with_flow(last):
        return [
            THIRDS[0].with_fields(on_cells={"flow": np.ones(3)}),
            THIRDS[1].with_fields(on_cells={"flow": np.full((3, 3), last)}),
        ]

    assert in_blocks(rig, with_flow(1.5), with_flow(2.5)).worst_component == "flow (3 components)"
    assert verdict(in_blocks(rig, with_flow(1.5), with_flow(2.5), ignore="flow")) == "pass"


def test_the_units_of_every_piece_count(rig):
    def in_units(*units):
        key = '<InformationKey name="UNITS_LABEL" location="vtkDataArray">{}</InformationKey></DataArray></PointData>'
        return [
            vtu(each).replace("</DataArray></PointData>", key.format(unit))
            for each, unit in zip(THIRDS, units, strict=True)
        ]

    assert verdict(in_blocks(rig, in_units(*"KKK"), in_units(*"KKK")[::-1])) == "pass"
    assert in_blocks(rig, in_units(*"KKK"), in_units(*"KKC")).findings[0].actual == "C and K"


@pytest.mark.parametrize("on", ["on_points", "on_cells"])
def test_what_is_hidden_must_be_hidden_in_the_same_place(rig, on):
    def hiding(*places):
        bit, count = (2, 8) if on == "on_points" else (32, 3)
        return [
            flagged(each, on, bit * (np.arange(count) == place))
            for each, place in zip(THIRDS[::2], places, strict=True)
        ]

    assert verdict(in_blocks(rig, hiding(1, 2), [each.renumbered() for each in hiding(1, 2)[::-1]])) == "pass"
    assert verdict(in_blocks(rig, hiding(1, 2), hiding(1, 0))) == "id-mismatch"


def test_a_hidden_cell_of_a_later_piece_keeps_its_place(rig):
    first, later = PLATE.part([0]), flagged(PLATE.part([1, 2]), "on_cells", [0, 32])
    assert verdict(in_blocks(rig, [first, later], [later, first])) == "pass"


def test_a_hidden_cell_keeps_its_place_when_ghosts_are_dropped(rig):
    reference = flagged(PLATE.part(range(1, 9)), "on_cells", [32] + [0] * 7)
    assert verdict(compared(rig, reference, flagged(PLATE, "on_cells", [1, 32] + [0] * 7))) == "pass"
    assert verdict(compared(rig, reference, flagged(PLATE, "on_cells", [1, 0, 32] + [0] * 6))) == "id-mismatch"


def test_dropping_ghosts_drops_no_point_that_never_had_a_cell(rig):
    stray = flagged(filled([*PLATE.points, (9, 9, 0)], PLATE.cells), "on_cells", [1] + [0] * 8)
    assert compared(rig, stray, stray.changed("heat", 16, 1.5)).failed_values == 1


def test_a_pass_says_that_it_dropped_the_ghosts_of_a_cloud(rig):
    cloud = flagged(filled([(0, 0, 0), (1, 0, 0)], []), "on_points", [0, 1])
    result = compared(rig, cloud, cloud.changed("heat", 1, 1.5))
    assert (verdict(result), result.unchecked) == ("pass", ["ghost cells: excused by default"])
    assert compared(rig, *[flagged(cloud, "on_points", [0, 0])] * 2).unchecked == []


def test_unused_points_are_told_as_left_out_in_whichever_piece(rig):
    stray = filled([*PLATE.points, (9, 9, 0)], PLATE.cells[:3])
    for pieces in ([stray, THIRDS[2]], [THIRDS[2], stray], [THIRDS[2], filled([(9, 9, 0)], [])]):
        result = in_blocks(rig, pieces, pieces, unused_points="ignore")
        assert result.unchecked == ["points that no cell uses: 'unused_points: ignore'"]


def test_sets_follow_their_points_when_unused_ones_are_dropped(rig):
    cube = box(2)
    padded = filled([(9, 9, 9), *cube.points], [(HEXAHEDRON, [n + 1 for n in cube.cells[0][1]])])

    def save(folder, grid, first, level=0):
        with Exodus(folder / "a.exo", replace(grid, on_points={})) as file:
            file.node_set([*range(first), first, first + 3], [0.5] * first + [1.5, 2.5])
            file.side_set(lambda points: points[:, 2] == level)

    save(rig.ref, cube, 0)
    for level, expected in ((0, "pass"), (1, "id-mismatch")):
        save(rig.out, padded, 1, level)
        assert verdict(judged(rig, "a.exo", unused_points="ignore")) == expected


def test_numbers_that_may_be_indices_need_the_same_points_dropped_and_the_same_order(rig):
    cube = box(2)

    def save(folder, grid):
        with Exodus(folder / "a.exo", replace(grid, on_points={})) as file:
            file.put("edge_es1", "num_edge_es1", [1, 2])

    save(rig.ref, filled([*cube.points, (9, 9, 9)], cube.cells))
    for points, shift, expected in (
        ([*cube.points, (8, 8, 8)], 0, "pass"),
        ([(9, 9, 9), *cube.points], 1, "schema-mismatch"),
    ):
        save(rig.out, filled(points, [(HEXAHEDRON, [n + shift for n in cube.cells[0][1]])]))
        assert verdict(judged(rig, "a.exo", unused_points="ignore")) == expected


def test_overlaid_pieces_must_agree_on_what_they_share(rig):
    def sharing(value):
        return [
            each.with_fields({"level": np.full(16, level)})
            for each, level in ((POINTS_ONLY, np.nan), (CELLS_ONLY, value))
        ]

    reference = [PLATE.with_fields({"level": np.full(16, np.nan)})]
    assert verdict(in_blocks(rig, reference, sharing(np.nan), nonfinite="match-all")) == "pass"
    assert verdict(in_blocks(rig, reference, sharing(1.5), nonfinite="match-all")) == "id-mismatch"
    assert verdict(in_blocks(rig, [PLATE], [replace(POINTS_ONLY, on_points={}), PLATE])) == "pass"


def test_an_overlaid_piece_keeps_its_field_of_the_whole(rig):
    reference = [vtu(PLATE, whole={"energy": [1.5]})]
    for energy, expected in ((1.5, "pass"), (2.5, "tolerance-failure")):
        actual = [vtu(POINTS_ONLY, whole={"energy": [1.5]}), vtu(CELLS_ONLY, whole={"energy": [energy]})]
        assert verdict(in_blocks(rig, reference, actual)) == expected


def test_pieces_that_are_named_for_their_fields_make_no_block(rig):
    assert verdict(in_blocks(rig, [PLATE], {"heat": POINTS_ONLY, "stress": CELLS_ONLY})) == "pass"
    vtm(rig.ref, {"steel": PLATE})
    vtm(rig.out, {"steel": POINTS_ONLY, "twin": CELLS_ONLY})
    write(rig.out / "a.vtm", (rig.out / "a.vtm").read_text().replace("twin", "steel"))
    assert verdict(judged(rig, "a.vtm")) == "pass"


def test_a_field_of_the_whole_goes_by_block_only_where_the_blocks_differ(rig):
    def blocks(*moduli):
        return {name: vtu(THIRDS[n], whole={"modulus": [moduli[n]]}) for n, name in enumerate(("steel", "cork"))}

    assert in_blocks(rig, blocks(1.5, 1.5), blocks(2.5, 2.5)).worst_component == "modulus"
    assert in_blocks(rig, blocks(1.5, 2.5), blocks(1.5, 3.5)).worst_component == "modulus (cork)"
    assert verdict(in_blocks(rig, blocks(1.5, 2.5), blocks(1.5, 3.5), ignore="modulus")) == "pass"


def test_ignoring_blocks_covers_those_of_a_cloud(rig):
    drop = filled([(0, 0, 0)], [])
    assert verdict(in_blocks(rig, {"oil": drop}, {"water": drop}, ignore="block")) == "pass"


def test_a_step_that_is_cut_otherwise_is_paired_anew(rig):
    left, right = PLATE.part([0]), PLATE.part([1])
    cells = [left.cells[0], (left.cells[0][0], [n + 4 for n in right.cells[0][1]])]
    heat = np.r_[left.on_points["heat"], right.on_points["heat"]]
    cracked = filled([*left.points, *right.points], cells).with_fields({"heat": heat})
    pvd(rig.ref, dict.fromkeys([1.0, 2.0], PLATE.part([0, 1])))
    for second, expected in ((vtu(left, right), "pass"), (cracked, "id-mismatch")):
        pvd(rig.out, {1.0: vtu(left, right), 2.0: second})
        assert verdict(judged(rig, "a.pvd")) == expected


def test_a_step_whose_blocks_change_is_paired_anew(rig):
    for folder, names in ((rig.ref, "cd"), (rig.out, "dc")):
        vtm(folder / "1", dict(zip("ab", THIRDS, strict=False)))
        vtm(folder / "2", dict(zip(names, THIRDS, strict=False)))
        steps = "".join(f'<DataSet timestep="{time}" file="{time}/a.vtm"/>' for time in (1, 2))
        write(folder / "a.pvd", vtk_file("Collection", steps))
    assert verdict(judged(rig, "a.pvd")) == "content-mismatch"
