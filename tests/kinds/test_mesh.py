"""Pairing the points, cells, pieces and steps of two meshes."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from meshes import (
    HEXAHEDRON,
    POLYGON,
    PYRAMID,
    QUAD,
    TETRA,
    TRIANGLE,
    TURNS,
    WEDGE,
    Grid,
    box,
    compared,
    filled,
    judged,
    plate,
    pvd,
    pvtu,
    vtm,
    vtu,
)  # fmt: skip
from rig import CLOSE, fresh_rig, verdict, verdicts, write

from gaugeblock.kinds.mesh import pairing
from gaugeblock.kinds.mesh.nearby import places
from gaugeblock.kinds.mesh.turns import turns

PLATE = plate()
HOT = PLATE.changed("heat", 14, 500.5)


def mixed(random, n):
    """A jittered box, each of whose cubes is cut in one of several ways, with some faces as cells too."""
    cuts = [
        [(HEXAHEDRON, range(8))],
        [(WEDGE, [0, 1, 2, 4, 5, 6]), (WEDGE, [0, 2, 3, 4, 6, 7]), (TRIANGLE, [0, 1, 2])],
        [(PYRAMID, [0, 1, 2, 3, 6]), (PYRAMID, [0, 4, 5, 1, 6]), (PYRAMID, [0, 3, 7, 4, 6]), (QUAD, [0, 1, 2, 3])],
        [(TETRA, [0, 1, 3, 4]), (TETRA, [1, 2, 3, 6]), (TETRA, [1, 3, 4, 6]), (POLYGON, [4, 5, 6, 7, 3])],
    ]
    whole = box(n)
    cells = [(sort, [cube[k] for k in own]) for _, cube in whole.cells for sort, own in cuts[random.integers(4)]]
    grid = filled(whole.points + random.uniform(-0.2, 0.2, whole.points.shape) * random.integers(2), cells)
    return grid.part(range(len(cells)))


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.integers(2, 4),
    st.booleans(),
    st.sampled_from([0, 1, 5]),
    st.sampled_from(["value", "peak"]),
)
def test_no_numbering_turn_or_partition_changes_the_verdict_or_a_figure(seed, n, is_cracked, faults, scale):
    random = np.random.default_rng(seed)
    reference = mixed(random, n).cracked() if is_cracked else mixed(random, n)
    reference = reference.with_fields({"flow": random.normal(size=reference.points.shape)})

    def noisy(values, size=1e-9):
        return values * (1 + random.uniform(-size, size, values.shape))

    actual = Grid(noisy(reference.points), reference.cells)
    actual = actual.with_fields(
        *({k: noisy(v) for k, v in each.items()} for each in (reference.on_points, reference.on_cells))
    )
    planted = set()
    for name in random.choice(["heat", "flow", "stress"], faults).tolist():
        values = (actual.on_points | actual.on_cells)[name]
        planted.add((name, index := random.integers(values.size)))
        values.flat[index] += random.uniform(1, 2)

    def scrambled(grid, most_pieces):
        owners = random.integers(random.integers(most_pieces) + 1, size=len(grid.cells))
        parts = (grid.part(np.flatnonzero(owners == each)) for each in np.unique(owners))
        return [part.renumbered(random.integers(99)).turned(random.integers(99)) for part in parts]

    def figures(result):
        names = "classification compared_values failed_values max_abs_error max_rel_error tolerance_used worst_key"
        return [getattr(result, name) for name in names.split()], pytest.approx(result.rms_error)

    with fresh_rig() as rig:
        tolerance = {"relative": 1e-6, "scale": scale}
        plain = compared(rig, reference, actual, tolerance=tolerance)
        assert (verdict(plain), plain.failed_values) == ("tolerance-failure" if faults else "pass", len(planted))
        assert figures(compared(rig, reference, *scrambled(actual, 4), tolerance=tolerance)) == figures(plain)
        pvtu(rig.ref, *scrambled(reference, 3))
        pvtu(rig.out, *scrambled(actual, 4))
        both = judged(rig, "a.pvtu", tolerance=tolerance)
        if is_cracked:  # where both sides are cut along a crack, its two lips count as copies of one point
            assert (verdict(both), both.tolerance_used) == (verdict(plain), plain.tolerance_used)
        else:
            assert figures(both) == figures(plain)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([0, 1e-6, 1e-3, 0.03]), st.sampled_from([1, 2, 3]))
def test_points_within_the_tolerance_share_a_place_and_lone_pairs_have_their_own(seed, tolerance, dimensions):
    random = np.random.default_rng(seed)
    ours = random.uniform(size=(300, 3)) * (np.arange(3) < dimensions)
    steps = random.normal(size=ours.shape)
    theirs = ours + steps / np.linalg.norm(steps, axis=1, keepdims=True) * tolerance * 0.999
    first, second = places(ours, theirs, tolerance)
    apart = np.linalg.norm(ours[:, None] - theirs, axis=2)
    is_shared = first[:, None] == second
    assert is_shared[apart <= tolerance].all()
    is_lone = (apart <= 4 * tolerance).sum(axis=1) == 1
    assert (is_shared[is_lone].sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("sort", "count"), [(TRIANGLE, 3), (QUAD, 4), (TETRA, 12), (HEXAHEDRON, 24), (WEDGE, 6), (PYRAMID, 4)]
)
def test_the_turns_of_a_cell_are_its_rotations_and_no_more(sort, count):
    size = len(TURNS[sort][0])
    known = {tuple(range(size))}
    for _ in range(6):
        known |= {tuple(order[n] for n in turn) for order in known for turn in TURNS[sort]}
    assert {tuple(order.tolist()) for order in turns(sort, size)} == known - {tuple(range(size))}
    assert len(known) == count


@pytest.mark.parametrize(
    ("sort", "size", "count"),
    [(15, 10, 10), (16, 12, 12), (21, 3, 1), (22, 6, 3), (23, 8, 4), (24, 10, 12), (25, 20, 24), (26, 15, 6),
     (27, 13, 4), (28, 9, 4), (29, 27, 24), (30, 6, 2), (31, 12, 6), (32, 18, 6), (33, 24, 8), (34, 7, 3),
     (36, 10, 5), (37, 19, 4), (69, 3, 3), (69, 10, 3), (70, 16, 4), (71, 20, 12), (72, 64, 24), (73, 40, 6),
     (76, 6, 3), (79, 27, 24), (70, 6, 1)],
)  # fmt: skip
def test_cells_of_higher_order_turn_too(sort, size, count):
    assert len(list(turns(sort, size))) == count - 1


def test_the_middle_points_of_a_cell_must_turn_with_its_corners(rig):
    points = [(0, 0, 0), (2, 0, 0), (0, 2, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    for sort in (22, 69):
        grid = filled(points, [(sort, list(range(6)))])
        assert verdict(compared(rig, grid, grid.with_cell(0, sort, [1, 2, 0, 4, 5, 3]))) == "pass"
        assert "twisted" in compared(rig, grid, grid.with_cell(0, sort, [1, 2, 0, 3, 4, 5])).message


@pytest.mark.parametrize(
    ("actual", "told"),
    [
        (PLATE.with_cell(0, QUAD, [0, 4, 5, 1]), "1 cell flipped or twisted"),
        (PLATE.with_cell(0, QUAD, [0, 5, 1, 4]), "1 cell flipped or twisted"),
        (PLATE.with_cell(0, TETRA, [0, 1, 5, 4]), "a tetra for a quad"),
        (PLATE.with_cell(4, QUAD, [0, 1, 5, 4]).with_cell(0, QUAD, [0, 1, 5, 4]), "1 cell in the actual alone"),
        (PLATE.moved(5, [0.2, 0, 0]), "1 point of the reference missing"),
        (PLATE.moved(5, [0, 0, 1e-4]), "1 point of the reference missing"),
        (PLATE.part([0, 1, 2, 3, 5, 6, 7, 8]), "1 cell of the reference missing"),
        (replace(PLATE.cracked(), on_points={"heat": np.full(36, 1.5)}), "joined otherwise"),
    ],
)
def test_other_geometry_is_told_as_such(rig, actual, told):
    for each in (actual, actual.renumbered()):
        result = compared(rig, PLATE, each)
        assert (verdict(result), told in result.message, "x=" in result.worst_key) == ("id-mismatch", True, True)


def test_a_hash_decides_no_pass(rig, monkeypatch):
    from gaugeblock.kinds.mesh import cells

    monkeypatch.setattr(cells, "_sums", lambda each, _: np.arange(len(each), dtype=np.uint64) << np.uint64(9))
    assert verdict(compared(rig, PLATE, PLATE.with_cell(4, QUAD, [0, 1, 5, 4]))) == "id-mismatch"


def test_a_mesh_in_the_same_order_is_not_searched(rig, monkeypatch):
    monkeypatch.setattr(pairing, "places", None)
    assert verdict(compared(rig, PLATE, PLATE.moved(slice(None), 1e-8))) == "pass"


def test_the_point_tolerance_is_a_distance_and_never_follows_a_loose_tolerance(rig):
    loose = {"tolerance": {"absolute": 10}}
    for order in (lambda grid: grid, Grid.renumbered):
        assert verdict(compared(rig, PLATE, order(PLATE.moved(5, [0.009, 0, 0])), **loose)) == "pass"
        assert verdict(compared(rig, PLATE, order(PLATE.moved(5, [0.008, 0.008, 0])), **loose)) == "id-mismatch"
        assert verdict(compared(rig, PLATE, order(PLATE.moved(5, [0.2, 0, 0])), point_tolerance=0.25)) == "pass"
        assert verdict(compared(rig, PLATE, order(PLATE.moved(5, [1e-9, 0, 0])), point_tolerance=0)) == "id-mismatch"
    graded = PLATE.moved(1, [-0.999, 0, 0])
    assert verdict(compared(rig, graded, graded.moved(10, [1e-4, 0, 0]), **loose)) == "id-mismatch"
    cloud = Grid(PLATE.points, [], PLATE.on_points)
    assert verdict(compared(rig, cloud, cloud.moved(5, [0.2, 0, 0]), **loose)) == "id-mismatch"


def test_a_coordinate_that_is_no_number_fails(rig):
    broken = PLATE.moved(3, np.nan)
    assert verdict(compared(rig, broken, broken, nonfinite="match")) == "nonfinite-result"


def test_a_crack_and_the_flat_cell_within_it(rig):
    points = [(x, y, 0) for x in (0, 1, 1, 2) for y in (0, 1)]
    grid = filled(points, [(QUAD, [n, n + 2, n + 3, n + 1]) for n in (0, 2, 4)])
    assert verdict(compared(rig, grid, grid.moved(slice(None), 1e-9).renumbered().turned())) == "pass"
    swapped = grid.changed("heat", [2, 4], grid.on_points["heat"][[4, 2]])
    assert compared(rig, grid, swapped.renumbered()).failed_values == 2


def test_cells_on_each_other_are_told_apart_by_their_neighbours_or_refused(rig):
    strip = [(x, y, 0) for x in range(5) for y in (0, 1)]
    quads = [[n, n + 2, n + 3, n + 1] for n in (0, 2, 4, 6)]
    twins = filled(strip * 2, [(QUAD, [n + first for n in quad]) for first in (0, 10) for quad in quads])
    assert "ambiguous" in compared(rig, twins, twins.renumbered()).message
    assert verdict(compared(rig, twins, twins)) == "pass"
    unequal = twins.part(range(7))
    assert verdict(compared(rig, unequal, unequal.renumbered().turned())) == "pass"
    assert compared(rig, unequal, unequal.changed("stress", [0, 4], [4.5, 0.5]).renumbered()).failed_values == 2
    two_sided = filled(strip[:4], [(QUAD, quads[0]), (QUAD, quads[0][::-1])])
    assert verdict(compared(rig, two_sided, two_sided.renumbered(3).turned())) == "pass"


def test_a_cloud_pairs_by_position(rig):
    cloud = Grid(PLATE.points, [], PLATE.on_points)
    assert verdict(compared(rig, cloud, cloud.renumbered(), unused_points="ignore")) == "pass"
    assert compared(rig, cloud, cloud.changed("heat", 3, 1.5).renumbered(), unused_points="ignore").failed_values == 1
    doubled = cloud.moved(1, [-1, 0, 0])
    assert "ambiguous" in compared(rig, doubled, doubled.renumbered()).message
    assert verdict(compared(rig, cloud, cloud.renumbered(), point_tolerance=1.5)) == "id-mismatch"


@pytest.mark.parametrize("place", [(9, 9, 0), (1, 1, 0)])
def test_a_point_that_no_cell_uses_counts(rig, place):
    stray = filled([*PLATE.points, place], PLATE.cells)
    assert "unused_points" in compared(rig, PLATE, stray).hints[0]
    assert "no cell uses" in compared(rig, PLATE, stray, unused_points="ignore").unchecked[0]
    assert verdict(compared(rig, stray, stray.renumbered())) == "pass"
    assert compared(rig, stray, stray.changed("heat", 16, 1.5).renumbered()).failed_values == 1


@pytest.mark.parametrize("value", [99.5, np.nan])
def test_every_copy_on_a_seam_is_judged(rig, value):
    left, right = PLATE.part(range(3)), PLATE.part(range(3, 9))
    for pieces in itertools.permutations([left.changed("heat", 5, value), right]):
        assert compared(rig, PLATE, *pieces, nonfinite="match").failed_values == 1
        assert judged(rig.pair("a.vtu", vtu(*pieces), vtu(PLATE)), nonfinite="match").failed_values == 1


def test_pieces_may_each_list_all_the_points(rig):
    halves = [
        replace(PLATE, cells=PLATE.cells[each], on_cells={"stress": PLATE.on_cells["stress"][each]})
        for each in (slice(4), slice(4, 9))
    ]
    assert verdict(compared(rig, PLATE, *halves)) == "pass"
    assert compared(rig, PLATE, halves[0].changed("heat", 15, 1.5), halves[1]).failed_values == 1


def test_ghost_cells_are_dropped_and_hidden_ones_compared(rig):
    def flagged(cells, flags):
        return PLATE.part(cells).with_fields(on_cells={"vtkGhostType": np.array(flags, np.uint8)})

    low = flagged(range(6), [0, 0, 0, 1, 1, 1]).changed("stress", 4, 99.5).changed("heat", 10, 99.5)
    result = compared(rig, PLATE, low, flagged(range(3, 9), [0] * 6))
    assert (verdict(result), "ghost cells: excused by default" in result.unchecked) == ("pass", True)
    assert verdict(compared(rig, PLATE, low)) == "id-mismatch"
    assert verdict(compared(rig, PLATE, flagged(range(9), [32] + [0] * 8))) == "schema-mismatch"
    assert verdict(compared(rig, PLATE, PLATE.part(range(6)), PLATE.part(range(3, 9)))) == "id-mismatch"


def test_numbering_is_excused_by_name_unless_it_is_asked_for(rig):
    numbered = [PLATE.with_fields(on_cells={"process rank": np.arange(9) // n}) for n in (9, 3)]
    assert "process rank" in compared(rig, *numbered).unchecked[0]
    assert verdict(compared(rig, PLATE, numbered[0])) == "pass"
    assert verdict(compared(rig, *numbered, variables=["process rank"])) == "tolerance-failure"
    measured = [PLATE.with_fields(on_cells={"partition": np.full(9, value)}) for value in (0.25, 0.75)]
    assert verdict(compared(rig, *measured)) == "tolerance-failure"


def test_variables_ignore_and_tolerances(rig):
    assert verdict(compared(rig, PLATE, HOT, ignore=["HEAT"])) == "pass"
    assert compared(rig, PLATE, HOT, variables=["str*"]).unchecked == ["variable heat: not among 'variables'"]
    assert verdict(compared(rig, PLATE, HOT, tolerances={"heat": {"relative": 1}})) == "pass"
    assert "did you mean 'heat'" in compared(rig, PLATE, PLATE, variables=["haet"]).message
    assert verdict(compared(rig, PLATE, PLATE, ignore=["haet"])) == "upstream-contract"
    result = compared(rig, PLATE, replace(PLATE, on_cells={}))
    assert (verdict(result), result.lost) == ("schema-mismatch", ["variable stress"])
    both = PLATE.with_fields(on_cells={"heat": np.full(9, 1.5)})
    assert compared(rig, both, both.changed("heat", 0, 2.5)).worst_component == "heat (points)"
    assert verdict(compared(rig, both, both.changed("heat", 0, 2.5), ignore=["heat"])) == "pass"


def test_a_vector_has_one_peak_and_may_lie_in_a_plane(rig):
    flow = np.c_[np.arange(16.0), np.ones(16), np.zeros(16)]
    ours, noisy = PLATE.with_fields({"flow": flow}), PLATE.with_fields({"flow": flow + 1e-9})
    assert compared(rig, ours, noisy).worst_key.startswith("flow[")
    assert verdict(compared(rig, ours, noisy, tolerance=CLOSE | {"scale": "peak"})) == "pass"
    flat = PLATE.with_fields({"flow": flow[:, :2]})
    assert verdict(compared(rig, ours, flat)) == "pass"
    assert verdict(compared(rig, ours.changed("flow", (3, 2), 0.5), flat)) == "tolerance-failure"
    assert verdict(compared(rig, ours, PLATE.with_fields({"flow": flow[:, 0]}))) == "schema-mismatch"


def test_blocks_keep_their_cells_and_their_own_fields(rig):
    def blocks(cut, name="rubber", strain=1.5):
        steel = PLATE.part(range(cut))
        return {
            "steel": steel.with_fields({"strain": np.full(len(steel.points), strain)}),
            name: PLATE.part(range(cut, 9)),
        }

    vtm(rig.ref, blocks(3))
    for actual, keys, expected in [
        ({name: grid.renumbered() for name, grid in reversed(blocks(3).items())}, {}, "pass"),
        (blocks(3, strain=2.5), {}, "tolerance-failure"),
        (blocks(3, "cork"), {}, "content-mismatch"),
        (blocks(3, "cork"), {"ignore": "block"}, "pass"),
        (blocks(6), {"ignore": "block"}, "id-mismatch"),
        (blocks(6), {"ignore": "strain"}, "content-mismatch"),
        ({"Block_0": PLATE}, {"ignore": "strain"}, "schema-mismatch"),
    ]:
        vtm(rig.out, actual)
        assert verdict(judged(rig, "a.vtm", **keys)) == expected
    write(rig.out / "a.vtu", vtu(PLATE))
    assert "(block): the other side has none" in str(judged(rig, "a.vtm", actual="a.vtu", ignore="strain").unchecked)
    vtm(rig.ref, {"rank 0": PLATE})
    vtm(rig.out, {"rank 0": PLATE.part(range(4)), "rank 1": PLATE.part(range(4, 9))})
    assert verdict(judged(rig, "a.vtm")) == "pass"


def test_a_block_keeps_its_own_field_data_and_its_cloud(rig):
    low, high, modulus = PLATE.part(range(3)), PLATE.part(range(3, 9)), {"modulus": [1.5]}
    vtm(rig.ref, {"steel": vtu(low, whole=modulus), "rubber": high})
    vtm(rig.out, {"steel": low, "rubber": vtu(high, whole=modulus)})
    assert verdict(judged(rig, "a.vtm")) == "schema-mismatch"
    clouds = [filled([(x, 0, 0)], []) for x in (0, 1)]
    vtm(rig.ref, {"oil": clouds[0], "water": clouds[1]})
    for names, expected in ((("water", "oil"), "pass"), (("oil", "water"), "id-mismatch")):
        vtm(rig.out, dict(zip(names, reversed(clouds), strict=True)))
        assert verdict(judged(rig, "a.vtm")) == expected


def test_pieces_that_repeat_the_mesh_are_one_only_if_each_brings_its_own_fields(rig):
    assert verdict(compared(rig, PLATE, replace(PLATE, on_cells={}), replace(PLATE, on_points={}))) == "pass"
    assert verdict(compared(rig, PLATE, PLATE, PLATE)) == "id-mismatch"
    assert verdict(compared(rig, PLATE, PLATE, PLATE.with_fields(on_cells={"rank": np.ones(9, int)}))) == "id-mismatch"


def test_each_piece_s_copy_of_a_field_of_the_whole_is_judged(rig):
    write(rig.ref / "a.vtu", vtu(PLATE, whole={"energy": [1.5]}))
    for energies, expected in (
        ((1.5, 1.5000001), "pass"),
        ((1.5, 2.5), "tolerance-failure"),
        ((2.5, 1.5), "tolerance-failure"),
    ):
        halves = zip((range(4), range(4, 9)), energies, strict=True)
        pvtu(rig.out, *(vtu(PLATE.part(cells), whole={"energy": [energy]}) for cells, energy in halves))
        assert verdict(judged(rig, actual="a.pvtu")) == expected


@pytest.mark.parametrize(
    ("steps", "keys", "expected"),
    [
        ({1.0000000001: HOT.renumbered(), 0.5: PLATE}, {}, "pass"),
        ({0.5: HOT, 1.0: PLATE}, {}, "tolerance-failure"),
        ({1.0: HOT}, {}, "id-mismatch"),
        ({0.5: PLATE, 1.0: HOT, 1.0000001: HOT}, {}, "id-mismatch"),
        ({0.5: PLATE, 1.01: HOT}, {}, "id-mismatch"),
        ({0.5: PLATE, 1.01: HOT}, {"key_tolerances": {"time": {"absolute": 0.02}}}, "pass"),
        ({0.5: PLATE, 1.0: HOT.moved(3, 0.5)}, {}, "id-mismatch"),
        ({0.25: HOT, 1.0: HOT}, {"window": {"time": "last"}}, "pass"),
        ({0.5: PLATE}, {"window": {"time": "last"}}, "id-mismatch"),
        ({0.5: PLATE, 1.0: HOT, 2.0: HOT}, {"window": {"time": "last"}}, "id-mismatch"),
        ({0.5000000001: PLATE, 3.0: PLATE}, {"window": {"time": [None, 0.5]}}, "pass"),
        ({0.5: PLATE, 0.75: PLATE}, {"window": {"time": [0, 0.9]}}, "id-mismatch"),
        ({0.5: PLATE, 1.0: HOT}, {"window": {"time": [2, None]}}, "nothing-compared"),
        ({0.5: vtu(PLATE, whole={"TimeValue": [0.5]}), 1.0: HOT}, {}, "pass"),
        ({0.5: vtu(PLATE, whole={"TimeValue": [0.7]}), 1.0: HOT}, {}, "tolerance-failure"),
    ],
)
def test_steps_pair_by_time(rig, steps, keys, expected):
    pvd(rig.ref, {0.5: PLATE, 1.0: HOT})
    pvd(rig.out, steps)
    result = judged(rig, "a.pvd", **keys)
    assert verdict(result) == expected
    assert expected != "pass" or any("outside 'window'" in note for note in result.unchecked) == ("window" in keys)


def test_a_file_with_no_time_stands_for_one_step(rig):
    write(rig.ref / "a.vtu", vtu(HOT))
    pvd(rig.out, {0.5: PLATE, 1.0: HOT})
    assert verdict(judged(rig, actual="a.pvd")) == "id-mismatch"
    assert verdict(judged(rig, actual="a.pvd", window={"time": "last"})) == "pass"
    assert verdict(judged(rig, actual="a.pvd", window={"time": [0, 0.6]})) == "tolerance-failure"


@pytest.mark.parametrize(
    "keys",
    [
        {"window": {"step": "last"}},
        {"window": {"time": [2, 1]}},
        {"window": {"time": "first"}},
        {"key_tolerances": {"x": CLOSE}},
    ],
)
def test_a_key_that_means_nothing_is_refused(rig, keys):
    rig.contract(kind="mesh", reference="a.vtu", **keys).run("verify").expect(2, *keys)


def test_one_step_is_in_memory_at_a_time(rig):
    import tracemalloc

    big = plate(100)
    big = vtu(big.with_fields({"flow": np.ones((10_000, 9))}))

    def peak(count):
        for folder in (rig.ref, rig.out):
            pvd(folder, dict.fromkeys(map(float, range(count)), big))
        tracemalloc.start()
        assert verdict(judged(rig, "a.pvd")) == "pass"
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(12) < 1.5 * peak(2)


def test_a_failure_gives_the_field_the_time_and_the_place(rig):
    pvd(rig.ref, {0.5: PLATE, 1.0: PLATE})
    pvd(rig.out, {0.5: PLATE.changed("stress", 4, 5.5).renumbered(), 1.0: PLATE.changed("heat", 14, 321.5)})
    assert [each.place for each in judged(rig, "a.pvd").findings] == [
        "stress (time=0.5, cell at x=1.5, y=1.5, z=0)",
        "heat (time=1, x=2, y=3, z=0)",
    ]


def test_the_files_of_an_index_are_sealed_and_accepted(rig):
    pvd(rig.ref, {0.5: PLATE})
    pvd(rig.out, {0.5: HOT.renumbered(), 1.0: HOT})
    rig.contract(kind="mesh", reference="a.pvd").seal().expect(0, "2 digests")
    rig.accept().expect(0, "2 references to replace", "1 reference to create")
    assert verdicts(rig.verify()) == {"q": "pass"}
    pvd(rig.out, {0.5: HOT})
    rig.accept().expect(2, "would lose 1 step")
    write(rig.ref / "steps/1.vtu", vtu(PLATE))
    rig.cli("validate", rig.metadata).expect(2, "steps/1.vtu")


def test_audit_finds_a_weak_field(rig):
    write(rig.ref / "a.vtu", vtu(PLATE))
    rig.contract(kind="mesh", reference="a.vtu", tolerance={"absolute": 10})
    rig.cli("audit", "--metadata", rig.metadata).expect(
        1, "stress: would pass if zeroed", "heat: catches", "2 terms audited"
    )


def test_calibrate_proposes_all_that_the_runs_need(rig):
    pvd(rig.ref, {0.5: PLATE, 1.0: PLATE})
    noisy = PLATE.changed("heat", 3, 304.5000001).moved(2, [1e-9, 0, 0]).renumbered()
    pvd(rig.out, {0.5: noisy, 1.000000001: noisy})
    said = rig.contract(kind="mesh", reference="a.pvd").cli("calibrate", "--metadata", rig.metadata, rig.out).expect(0)
    proposed = yaml.safe_load(said.text)["comparisons"]["q"]
    assert proposed["point_tolerance"] == pytest.approx(3e-9, rel=0.1)
    assert verdict(rig.result(kind="mesh", reference="a.pvd", **proposed)) == "pass"
    pvd(rig.out, {0.5: noisy.moved(0, 0.1), 1.0: noisy})
    rig.cli("calibrate", "--metadata", rig.metadata, rig.out).expect(2, "geometry differs")


def test_diff_allows_for_gaps_but_not_for_a_run_that_diverged(rig):
    holed = PLATE.changed("heat", 15, np.nan)
    for steps, code in (({0.5: holed, 1.0: holed}, 0), ({0.5: PLATE, 1.0: holed}, 1)):
        pvd(rig.ref, steps)
        pvd(rig.out, steps)
        rig.cli("diff", rig.ref / "a.pvd", rig.out / "a.pvd", "--report-json", "r.json").expect(code)
        assert json.loads((rig.root / "r.json").read_text())["quantities"][0]["kind"] == "mesh"
    rig.cli("diff", rig.ref / "a.pvd", rig.out / "a.pvd", "--ignore", "heat").expect(0, "variable heat: ignore")
