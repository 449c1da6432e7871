"""How near two points must be, and what a difference of geometry tells."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from meshes import POLYHEDRON, QUAD, TETRA, Grid, box, compared, filled, judged, plate, vtm, vtu
from rig import verdict

from gaugeblock.kinds.mesh import cells, nearby, pairing, reach
from gaugeblock.kinds.mesh.nearby import distances, places

PLATE = plate()
VERTEX = 1
LOOSE = {"tolerance": {"absolute": 1e9}}


def cloud(grid):
    return Grid(grid.points, [], grid.on_points)


def told(result):
    return [(each.message, each.place) for each in result.findings]


def placed(grid, scale=1, shift=0):
    return replace(grid, points=grid.points * scale + shift)


@pytest.mark.parametrize(
    ("grid", "keys", "allowed"),
    [
        (placed(PLATE, [1, 4 / 3, 1], 100), {"tolerance": {"relative": 1e-4}}, 5e-4),
        (placed(PLATE, [1, 4 / 3, 1], -100), {"tolerance": {"relative": 1e-4, "rule": "max"}}, 5e-4),
        (placed(PLATE, [2, -3, 1], 100), LOOSE, 0.02),
        (PLATE.moved(15, [0, -0.5, 0]), LOOSE, 0.005),
        (PLATE.moved(0, [0.5, 0, 0]), LOOSE, 0.005),
        (PLATE.moved(15, [0, -0.1, 0]), LOOSE, 0.009),
        (placed(PLATE, 1, 1000).moved(0, [1 - 1e-13, 0, 0]), LOOSE, 0.01),  # an edge that has collapsed is none
        (placed(PLATE, 1, 1).moved(0, [1 - 1e-9, 0, 0]), LOOSE, 1e-11),
        (replace(PLATE, cells=[*PLATE.cells, (VERTEX, [0])], on_cells={}), LOOSE, 0.01),
        (replace(PLATE, cells=[*PLATE.cells, (2, [0] * 5)], on_cells={}), LOOSE, 0.01),
        (cloud(placed(PLATE, [1, 4 / 3, 1], 7)), LOOSE, 0.05 / 4),
        (cloud(placed(box(), [0.5, 1, 1])), LOOSE, 0.03 / 3),
        (filled([(x, 0, 0) for x in range(10)], [(VERTEX, [n]) for n in range(10)]), LOOSE, 0.09 / 10),
        (filled([(0, -8, 0)], []), {"tolerance": {"relative": 0.125}}, 1),
    ],
)
def test_the_default_point_tolerance(rig, monkeypatch, grid, keys, allowed):
    monkeypatch.setattr(reach, "_CELLS_AT_ONCE", 2)
    near, far = (grid.moved(-1, [0, 0, share * allowed]) for share in (0.99, 1.01))
    assert verdict(compared(rig, grid, near, **keys)) == "pass"
    assert verdict(compared(rig, grid, far, **keys)) == "id-mismatch"


@pytest.mark.parametrize("order", [lambda grid: grid, Grid.renumbered])
def test_a_point_may_be_exactly_its_tolerance_away(rig, order):
    assert verdict(compared(rig, PLATE, order(PLATE.moved(5, [0.25, 0, 0])), point_tolerance=0.25)) == "pass"


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_a_distance_neither_overflows_nor_vanishes(size):
    found = distances(np.zeros((2, 3)), np.array([[3, 4, 0], [0, 0, 0]]) * size)
    assert found.tolist() == pytest.approx([5 * size, 0], rel=1e-12, abs=0)


@pytest.mark.parametrize("origin", [0, -1e3, 1e3])
def test_points_that_crowd_each_axis_still_get_places_of_their_own(monkeypatch, origin):
    monkeypatch.setattr(nearby, "_MOST_NEIGHBOURS", 1)
    random = np.random.default_rng(1)
    lattice = np.array(list(itertools.product(range(12), repeat=3)), float)
    ours = origin + lattice @ np.linalg.qr(random.normal(size=(3, 3)))[0]  # askew, so no axis has a gap
    steps = random.normal(size=ours.shape)
    first, second = places(ours, ours + 0.099 * steps / np.linalg.norm(steps, axis=1, keepdims=True), 0.1)
    assert (first == second).all()
    assert len(set(first.tolist())) == len(ours)


def test_crowded_points_keep_their_partners_where_one_side_has_more_or_none():
    chain = np.c_[np.arange(20) * 0.125, np.zeros((20, 2))]
    partners = chain[[0, 9, 19]] + [0, 0.125, 0]
    first, second = places(chain, partners, 0.125)
    assert (first[:, None] == second).nonzero()[0].tolist() == [0, 9, 19]
    first, second = places(chain, partners + 9, 0.125)
    assert not np.isin(first, second).any()


def test_a_regular_mesh_pairs_though_it_is_shifted_by_most_of_the_tolerance(rig):
    shifted = plate(9).moved(slice(None), [0.49, 0, 0]).moved(0, [-0.98, 0, 0])
    assert verdict(compared(rig, plate(9), shifted.renumbered(), point_tolerance=0.495)) == "pass"
    assert [len(each) for each in places(np.empty((0, 3)), np.empty((0, 3)), 1)] == [0, 0]


@pytest.mark.parametrize("cell", range(3))
def test_one_doubled_cell_among_many_is_ambiguous(rig, cell):
    doubled = PLATE.part([*range(9), cell])
    assert "2 cells lie on each other" in compared(rig, doubled, doubled.renumbered()).message


def test_layers_are_told_apart_by_how_their_own_cells_are_joined(rig):
    joined, apart = PLATE.part([0, 1]), PLATE.part([0, 1]).cracked()
    lifted = [(sort, [point + 6 for point in points]) for sort, points in apart.cells]
    layers = filled([*joined.points, *apart.points], joined.cells + lifted)
    assert verdict(compared(rig, layers, layers.renumbered())) == "pass"


def test_points_too_crowded_to_pair_say_so(rig, monkeypatch):
    monkeypatch.setattr(nearby, "_MOST_NEIGHBOURS", 0)
    result = compared(rig, PLATE, PLATE.renumbered(), point_tolerance=1.25)
    assert "too many points lie within 1.25 of each other; lower 'point_tolerance'" in result.message


def test_points_that_share_a_place_must_still_be_near_their_own_partners(rig):
    points = [(x, y, 0) for x in (0, 1, 1, 2) for y in (0, 1)]
    lips = filled(points, [(QUAD, [n, n + 2, n + 3, n + 1]) for n in (0, 4)])
    result = compared(rig, lips.moved(4, [0, 0, -0.09]), lips.moved(4, [0, 0, 0.09]).renumbered(), point_tolerance=0.1)
    assert told(result)[1:] == [
        ("a point that the actual lacks", "x=1, y=0, z=-0.09"),
        ("a point that only the actual has", "x=1, y=0, z=0.09"),
    ]
    whole, left, right = PLATE.part([0, 1]), PLATE.part([0]).moved(3, [0, 0, -0.09]), PLATE.part([1])
    result = judged(rig.pair("a.vtu", vtu(right, left), vtu(whole.moved(4, [0, 0, 0.09]))), point_tolerance=0.1)
    assert told(result)[1] == ("a point that the actual lacks", "x=1, y=1, z=-0.09")


def test_a_mesh_is_judged_whole_however_few_points_and_cells_go_at_once(rig, monkeypatch):
    monkeypatch.setattr(pairing, "_POINTS_AT_ONCE", 3)
    monkeypatch.setattr(cells, "_CELLS_AT_ONCE", 2)
    assert verdict(compared(rig, PLATE, PLATE.renumbered().turned())) == "pass"
    assert verdict(compared(rig, PLATE, PLATE.moved(15, 0.1))) == "id-mismatch"
    assert "1 cell flipped" in compared(rig, PLATE, PLATE.with_cell(8, QUAD, [10, 14, 15, 11])).message


def test_moved_points_are_told_on_both_sides_with_how_far_the_first_went(rig):
    result = compared(rig, PLATE, PLATE.moved([5, 15], [0.25, 0, 0]), point_tolerance=0.1)
    assert result.message.endswith("2 points of the reference missing from the actual; 2 points in the actual alone")
    assert told(result)[1:] == [
        ("a point that the actual lacks", "x=1, y=1, z=0"),
        ("a point that the actual lacks", "x=3, y=3, z=0"),
        ("a point that only the actual has", "x=1.25, y=1, z=0"),
        ("a point that only the actual has", "x=3.25, y=3, z=0"),
    ]
    assert result.hints == ["the first is 0.25 from one of the actual's, and 'point_tolerance' is 0.1"]
    assert compared(rig, PLATE, PLATE.part(range(8))).hints == []
    assert compared(rig, cloud(PLATE), cloud(PLATE.part(range(8)))).hints == []


@pytest.mark.parametrize(
    ("sort", "points", "summary", "places"),
    [
        (QUAD, [0, 4, 5, 1], "1 cell flipped", [("the same points, joined in another way", 0.5)]),
        (TETRA, [0, 1, 5, 4], "1 cell of another type", [("a cell of another type", 0.5)]),
        (
            QUAD,
            [0, 2, 6, 4],
            "1 cell of the",
            [("a cell that the actual lacks", 0.5), ("a cell that only the actual has", 1)],
        ),
    ],
)
def test_a_cell_is_told_by_its_middle(rig, sort, points, summary, places):
    result = compared(rig, PLATE, PLATE.with_cell(0, sort, points).renumbered())
    assert result.message.startswith(f"the geometry differs: {summary}")
    assert told(result)[1:] == [(problem, f"cell at x={x}, y=0.5, z=0") for problem, x in places]


def test_a_crack_that_only_one_side_has_is_told_at_its_point(rig):
    welded = PLATE.part([0, 1])
    cracked = filled([*welded.points, welded.points[1]], [welded.cells[0], (QUAD, [6, 2, 5, 4])])
    for sides, problem in (
        ((welded, cracked.renumbered()), "one point, where the actual has several"),
        ((cracked, welded.renumbered()), "one of several points, where the actual has one"),
    ):
        result = compared(rig, *sides)
        assert set(told(result)[1:]) == {(problem, "x=1, y=0, z=0")}
        assert result.message.endswith("at 1 point" if sides[0] is welded else "at 2 points")


def test_points_with_no_cell_are_told_where_they_have_company(rig):
    def with_strays(*indices):
        return filled([*PLATE.points, *PLATE.points[list(indices)]], PLATE.cells)

    result = compared(rig, with_strays(1, 2), with_strays(2, 3).renumbered())
    assert told(result) == [
        ("the geometry differs: the sides have other numbers of points in one place", "x=1, y=0, z=0"),
        ("a point that the actual lacks", "x=1, y=0, z=0"),
        ("a point that only the actual has", "x=3, y=0, z=0"),
    ]
    twice = with_strays(1, 1)
    result = compared(rig, twice, twice.renumbered())
    assert "2 points lie on each other" in result.message
    assert (result.worst_key, "unused_points" in result.hints[0]) == ("x=1, y=0, z=0", True)
    assert compared(rig, cloud(twice), cloud(twice).renumbered()).hints == []


def test_cells_on_each_other_are_told_apart_by_their_block_or_by_their_order(rig):
    quad = PLATE.part([0])
    other = quad.changed("stress", 0, 9.5)
    vtm(rig.ref, {"steel": quad, "paint": other})
    vtm(rig.out, {"paint": other.renumbered(3), "steel": quad})
    assert verdict(judged(rig, "a.vtm")) == "pass"
    result = judged(rig, "a.vtm", ignore="block")
    assert "2 cells lie on each other" in result.message
    assert result.worst_key == "cell at x=0.5, y=0.5, z=0"
    assert verdict(judged(rig.pair("a.vtu", vtu(quad, other), vtu(quad, other.moved(0, 1e-9))))) == "pass"
    assert verdict(judged(rig.pair("a.vtu", vtu(quad, other), vtu(other, quad)))) == "tolerance-failure"


def test_cells_on_each_other_are_told_apart_by_the_one_sure_cell_at_the_end_of_their_strip(rig, monkeypatch):
    strip = [(x, y, 0) for x in range(7) for y in (0, 1)]
    quads = [(QUAD, [n, n + 2, n + 3, n + 1]) for n in (*range(0, 12, 2), *range(14, 24, 2))]
    twins = filled(strip * 2, quads).part(range(11))
    assert verdict(compared(rig, twins, twins.renumbered())) == "pass"
    monkeypatch.setattr(cells, "_MOST_REFINED", 11)
    assert "ambiguous" in compared(rig, twins, twins.renumbered()).message


def test_polyhedra_keep_their_faces_in_pieces_and_among_ghosts(rig):
    whole = replace(box(), cells=[(POLYHEDRON, points) for _, points in box().cells])
    turned_over = whole.with_cell(7, POLYHEDRON, np.roll(whole.cells[7][1], 4).tolist())

    def cut(grid):
        ghosts = {"vtkGhostType": np.array([1, 0, 0, 0, 1], np.uint8)}
        return grid.part([0, 1, 2]), grid.part([3, 4]), grid.part([0, 7, 6, 5, 4]).with_fields(on_cells=ghosts)

    def in_files(grid):
        vtm(rig.ref, {"0": whole})
        vtm(rig.out, {str(n): piece for n, piece in enumerate(cut(grid))})
        return judged(rig, "a.vtm")

    assert verdict(in_files(whole)) == "pass"
    for result in (in_files(turned_over), compared(rig, whole, turned_over.renumbered())):
        assert told(result)[1:] == [("the same points, joined in another way", "cell at x=1.5, y=1.5, z=1.5")]


def test_the_middle_points_of_a_quadratic_polygon_turn_with_its_corners(rig):
    points = [(0, 0, 0), (2, 0, 0), (0, 2, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    grid = filled(points, [(36, list(range(6)))])
    assert verdict(compared(rig, grid, grid.with_cell(0, 36, [1, 2, 0, 4, 5, 3]))) == "pass"
    assert "twisted" in compared(rig, grid, grid.with_cell(0, 36, [1, 2, 3, 4, 5, 0])).message
