"""Pairing cells by the places of their points. A hash proposes each pair, and the points themselves confirm it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gaugeblock.formats.mesh.cell_types import cell_type
from gaugeblock.formats.mesh.model import Cells, Mesh, On
from gaugeblock.kinds.mesh.mismatch import OtherMeshError, Where
from gaugeblock.kinds.mesh.nearby import mixed, on_two_threads, sorted_hashes
from gaugeblock.kinds.mesh.turns import IN_ANY_ORDER, turns
from gaugeblock.names import counted, unpaired
from gaugeblock.vectors import Array

_CELLS_AT_ONCE = 1 << 14
_MOST_REFINED = 50_000_000  # cells times rounds


class AmbiguousError(OtherMeshError):
    """Several pairings are possible, and nothing tells which is right."""


class Side(NamedTuple):
    mesh: Mesh
    places: Array  # of its points
    blocks: Array | None  # of its cells, where both sides have them


def _sums(cells: Cells, of_points: Array) -> Array:
    sums = np.empty(len(cells), np.uint64)
    for group in cells.groups():
        for start in range(0, len(group.cells), _CELLS_AT_ONCE):
            some = slice(start, start + _CELLS_AT_ONCE)
            sums[group.cells[some]] = np.einsum("ij->i", of_points.take(group.points[some]))
    return sums


def pair_cells(reference: Side, actual: Side) -> Array:
    """For each cell of the reference, the actual's that has the same points."""
    keys = list(on_two_threads(lambda side: _sums(side.mesh.cells, mixed(side.places)), reference, actual))
    (ordered, our_order), (theirs, their_order) = on_two_threads(sorted_hashes, keys[0], keys[1])
    if not np.array_equal(ordered, theirs):
        raise _unpaired(reference.mesh, actual.mesh, keys)
    if (ordered[1:] == ordered[:-1]).any():
        if not np.array_equal(whole := np.sort(keys[0]), np.sort(keys[1])):
            raise _unpaired(reference.mesh, actual.mesh, keys)
        if (whole[1:] == whole[:-1]).any():
            _tell_apart((reference, actual), keys)
        our_order, their_order = np.argsort(keys[0]), np.argsort(keys[1])
    counterparts = np.empty(len(ordered), np.intp)
    counterparts[our_order] = their_order
    return counterparts


def _surplus(ours: Array, theirs: Array) -> Array:
    order, theirs = np.argsort(ours, kind="stable"), np.sort(theirs)
    ordered = ours[order]
    earlier = np.arange(len(ours)) - np.searchsorted(ordered, ordered)
    return np.sort(order[earlier >= np.searchsorted(theirs, ordered, "right") - np.searchsorted(theirs, ordered)])


def _unpaired(reference: Mesh, actual: Mesh, keys: list[Array]) -> OtherMeshError:
    missing, extra = _surplus(*keys), _surplus(*reversed(keys))
    return OtherMeshError(
        f"the geometry differs: {unpaired(len(missing), len(extra), 'cell')}",
        Where("a cell that the actual lacks", reference, On.CELLS, missing),
        Where("a cell that only the actual has", actual, On.CELLS, extra),
    )


def _repeated(keys: Array) -> Array:
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(counts[inverse] > 1)


def _tell_apart(sides: tuple[Side, Side], keys: list[Array]) -> None:
    """Cells that lie on each other differ in their orientation, their block or their neighbours."""
    doubtful = [np.flatnonzero(_repeated(each)) for each in keys]
    # For each point, the sum of the keys of those of its cells that are no longer in doubt.
    settled = [np.zeros(len(side.places), np.uint64) for side in sides]
    for side, own, cells, sums in zip(sides, keys, doubtful, settled, strict=True):
        sure = np.setdiff1d(np.arange(len(own)), cells)
        _spread(side.mesh.cells.take(sure), own[sure], sums)

    def by_neighbours(n: int) -> Array:
        cells, sums = sides[n].mesh.cells.take(doubtful[n]), settled[n].copy()
        _spread(cells, keys[n][doubtful[n]], sums)
        return _sums(cells, mixed(sums))

    def refine(detail: Callable[[int], Array]) -> bool:
        """False if that tells none apart, or is not alike on both sides, as neighbours across a seam are not."""
        finer = [mixed(keys[n][doubtful[n]]) + detail(n).astype(np.uint64) for n in (0, 1)]
        is_finer = len(np.unique(finer[0])) > len(np.unique(keys[0][doubtful[0]]))
        if not is_finer or not np.array_equal(np.sort(finer[0]), np.sort(finer[1])):
            return False
        for n in (0, 1):
            keys[n][doubtful[n]], still = finer[n], _repeated(finer[n])
            _spread(sides[n].mesh.cells.take(doubtful[n][~still]), finer[n][~still], settled[n])
            doubtful[n] = doubtful[n][still]
        return True

    refine(lambda n: _oriented(sides[n].mesh.cells.take(doubtful[n]), sides[n].places))
    if sides[0].blocks is not None:
        refine(lambda n: np.asarray(sides[n].blocks)[doubtful[n]])
    rounds = _MOST_REFINED // len(keys[0])
    while len(doubtful[0]) and rounds >= 0 and refine(by_neighbours):
        rounds -= 1
    if len(doubtful[0]):
        raise AmbiguousError(
            f"the pairing is ambiguous: {counted(len(doubtful[0]), 'cell')} lie on each other, "
            "and nothing tells them apart",
            Where("one of several cells in one place", sides[0].mesh, On.CELLS, doubtful[0]),
        )


def _spread(cells: Cells, keys: Array, sums: Array) -> None:
    np.add.at(sums, cells.points, np.repeat(mixed(keys), cells.sizes))


def _oriented(cells: Cells, places: Array) -> Array:
    """A hash that is equal for the turns of a cell, and for no other order of its points."""
    keys = mixed(cells.types)
    for group in cells.groups():
        if group.type not in IN_ANY_ORDER:
            size, hashes = group.points.shape[1], mixed(places[group.points])
            weights = mixed(np.arange(size)) | np.uint64(1)
            for order in (np.arange(size), *turns(group.type, size)):
                keys[group.cells] += mixed((hashes[:, order] * weights).sum(axis=1))
    return keys


def confirmed_corners(reference: Side, actual: Side, counterparts: Array) -> Iterator[tuple[Array, Array]]:
    """The points of paired cells, corner by corner. Once all are given, any pair that is not one cell is raised."""
    ours, theirs = reference.mesh.cells, actual.mesh.cells
    _refuse_other_types(reference.mesh, theirs, counterparts)
    wrong = []
    for group in ours.groups():
        size = group.points.shape[1]
        rows = np.lib.stride_tricks.sliding_window_view(theirs.points, size)
        for start in range(0, len(group.cells), _CELLS_AT_ONCE):
            cells, first = group.cells[start : start + _CELLS_AT_ONCE], group.points[start : start + _CELLS_AT_ONCE]
            second = rows[theirs.offsets[counterparts[cells]]]
            if group.type in IN_ANY_ORDER:
                first = np.take_along_axis(first, np.argsort(reference.places[first], 1, kind="stable"), 1)
                second = np.take_along_axis(second, np.argsort(actual.places[second], 1, kind="stable"), 1)
            wrong.append(cells[_turn(group.type, reference.places.take(first), actual.places.take(second), second)])
            yield first, second
    wrong.append(_with_other_faces(reference, actual, counterparts))
    if len(cells := np.unique(np.concatenate(wrong))):
        raise OtherMeshError(
            f"the geometry differs: {counted(len(cells), 'cell')} flipped or twisted in the actual",
            Where("the same points, joined in another way", reference.mesh, On.CELLS, cells),
        )


def _refuse_other_types(reference: Mesh, theirs: Cells, counterparts: Array) -> None:
    ours = reference.cells
    unlike = np.flatnonzero((ours.types != theirs.types[counterparts]) | (ours.sizes != theirs.sizes[counterparts]))
    if len(unlike):
        names = cell_type(ours.types[unlike[0]]).name, cell_type(theirs.types[counterparts[unlike[0]]]).name
        raise OtherMeshError(
            f"the geometry differs: {counted(len(unlike), 'cell')} of another type in the actual, "
            f"such as a {names[1]} for a {names[0]}",
            Where("a cell of another type", reference, On.CELLS, unlike),
        )


def _turn(number: int, wanted: Array, found: Array, points: Array) -> Array:
    """Turn rows of `points` so that their places, `found`, are those wanted. Returns the rows that no turn mends."""
    if np.array_equal(wanted, found):
        return np.empty(0, int)
    left = np.flatnonzero((wanted != found).any(axis=1))
    first_corner = (found[left] == wanted[left, :1]).T
    is_left = np.ones(len(left), bool)
    for order in turns(number, wanted.shape[1]):
        likely = np.flatnonzero(first_corner[order[0]] & is_left)
        mended = likely[(found[left[likely]][:, order] == wanted[left[likely]]).all(axis=1)]
        points[left[mended]] = points[left[mended]][:, order]
        is_left[mended] = False
    return left[is_left]


def _with_other_faces(reference: Side, actual: Side, counterparts: Array) -> Array:
    """The polyhedra whose faces differ. Each run of three corners along a face is held to the other side's."""
    if not len(reference.mesh.faces.owners) + len(actual.mesh.faces.owners):
        return np.empty(0, int)
    runs = []
    for side, cell_numbers in ((reference, np.arange(len(counterparts))), (actual, np.argsort(counterparts))):
        owners, polygons = side.mesh.faces
        following = np.arange(1, len(polygons.points) + 1)
        following[polygons.offsets[1:][polygons.sizes > 0] - 1] = polygons.offsets[:-1][polygons.sizes > 0]
        places, cells = side.places[polygons.points], np.repeat(cell_numbers[owners], polygons.sizes)
        rows = np.c_[cells, places, places[following], places[following[following]]]
        keys = mixed(mixed(mixed(rows[:, 0]) ^ mixed(rows[:, 1])) + rows[:, 2].astype(np.uint64)) ^ mixed(rows[:, 3])
        runs.append((rows, keys))
    (ours, our_keys), (theirs, their_keys) = runs
    if np.array_equal(ours[np.argsort(our_keys)], theirs[np.argsort(their_keys)]):
        return np.empty(0, int)
    unlike = np.r_[ours[_surplus(our_keys, their_keys), 0], theirs[_surplus(their_keys, our_keys), 0]]
    return np.asarray(unlike if len(unlike) else ours[:1, 0])
