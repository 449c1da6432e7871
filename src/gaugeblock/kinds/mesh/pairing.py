"""Pairing the points and the cells of two meshes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaugeblock.formats.mesh.model import Mesh, On
from gaugeblock.kinds.mesh.cells import AmbiguousError, Side, confirmed_corners, pair_cells
from gaugeblock.kinds.mesh.joining import Joined
from gaugeblock.kinds.mesh.mismatch import OtherMeshError, Where
from gaugeblock.kinds.mesh.nearby import CrowdedError, components, distances, places
from gaugeblock.kinds.mesh.reach import point_tolerance
from gaugeblock.kinds.mesh.spec import MeshSpec
from gaugeblock.names import counted, unpaired
from gaugeblock.vectors import Array

_POINTS_AT_ONCE = 1 << 15
_UNUSED = "'unused_points: ignore' leaves out the points that no cell uses"


class Pairs(NamedTuple):
    """Indices into the two sides. None stands for all of a side, in its order."""

    reference: Array | None = None
    actual: Array | None = None
    groups: Array | None = None  # for each pair, the first copy in the reference of the point that it is a copy of


@dataclass
class Pairing:
    points: Pairs
    cells: Pairs
    distance: float  # the largest between paired points

    @property
    def is_by_position(self) -> bool:
        return self.points.actual is None and self.cells.actual is None

    def of(self, on: On) -> Pairs:
        return self.points if on is On.POINTS else self.cells


def pair(reference: Joined, actual: Joined, spec: MeshSpec, by_blocks: bool) -> Pairing:
    """Raises `OtherMeshError` unless the two are one mesh."""
    ours, theirs = reference.mesh, actual.mesh
    has_same_cells = len(ours.points) == len(theirs.points) and ours.has_the_cells_of(theirs)
    is_whole = reference.piece_of is None and actual.piece_of is None
    distance = float(_distances(ours, theirs, Pairs()).max(initial=0)) if has_same_cells else np.inf
    if is_whole and not distance:
        return Pairing(Pairs(), Pairs(), 0.0)
    tolerance = point_tolerance(spec, ours)
    if is_whole and distance <= tolerance:
        return Pairing(Pairs(), Pairs(), distance)
    try:
        return _search(reference, actual, tolerance, by_blocks)
    except AmbiguousError:
        if distance <= tolerance:  # the order tells what nothing else does
            return Pairing(Pairs(), Pairs(), distance)
        raise


def _distances(reference: Mesh, actual: Mesh, pairs: Pairs) -> Array:
    found = np.empty(len(reference.points if pairs.reference is None else pairs.reference))
    for start in range(0, len(found), _POINTS_AT_ONCE):
        some = slice(start, start + _POINTS_AT_ONCE)
        ours = reference.points[some] if pairs.reference is None else reference.points.take(pairs.reference[some], 0)
        theirs = actual.points[some] if pairs.actual is None else actual.points.take(pairs.actual[some], 0)
        found[some] = distances(ours, theirs)
    return found


def _search(reference: Joined, actual: Joined, tolerance: float, by_blocks: bool) -> Pairing:
    try:
        our_places, their_places = places(reference.mesh.points, actual.mesh.points, tolerance)
    except CrowdedError:
        problem = f"too many points lie within {tolerance:.3g} of each other; lower 'point_tolerance'"
        raise AmbiguousError(f"the pairing is ambiguous: {problem}") from None
    names = sorted({name for side in (reference, actual) for name, _ in side.mesh.blocks})
    ours = Side(reference.mesh, our_places, reference.block_codes(names) if by_blocks else None)
    theirs = Side(actual.mesh, their_places, actual.block_codes(names) if by_blocks else None)
    total = len(our_places) + len(their_places)
    our_counts, their_counts = np.bincount(our_places, minlength=total), np.bincount(their_places, minlength=total)
    if not np.array_equal(our_counts > 0, their_counts > 0):
        missing, extra = np.flatnonzero(their_counts[our_places] == 0), np.flatnonzero(our_counts[their_places] == 0)
        raise _unpaired(ours.mesh, theirs.mesh, missing, extra, tolerance)
    is_shared = our_counts + their_counts > 2
    del our_counts, their_counts

    cells = pair_cells(ours, theirs)
    has_shared, links = is_shared.any(), [np.empty(0, np.int64)]
    for first, second in confirmed_corners(ours, theirs, cells):
        if has_shared:
            chosen = is_shared[our_places[first]]
            links.append(np.unique(first[chosen].astype(np.int64) * len(their_places) + second[chosen]))
    one_of_theirs = np.empty(total, np.intp)
    one_of_theirs[their_places] = np.arange(len(their_places))
    points = Pairs(None, one_of_theirs[our_places])
    if has_shared:
        linked = np.divmod(np.unique(np.concatenate(links)), len(their_places))
        points = _Coincident((reference, actual), (our_places, their_places), is_shared).pairs(*linked)

    apart = _distances(ours.mesh, theirs.mesh, points)
    if len(far := np.flatnonzero(apart > tolerance)):
        missing = far if points.reference is None else np.unique(points.reference[far])
        raise _unpaired(ours.mesh, theirs.mesh, missing, np.unique(np.asarray(points.actual)[far]), tolerance)
    return Pairing(points, Pairs(None, cells), float(apart.max(initial=0)))


def _unpaired(reference: Mesh, actual: Mesh, missing: Array, extra: Array, tolerance: float) -> OtherMeshError:
    summary = f"the geometry differs: {unpaired(len(missing), len(extra), 'point')}"
    hint = None
    sides = (reference, missing), (actual, extra)
    if all(len(mesh.cells) and not np.isin(points, mesh.cells.points).any() for mesh, points in sides):
        hint = _UNUSED
    elif len(missing) and len(extra):
        nearest = distances(actual.points[extra], reference.points[missing[:1]]).min()
        hint = f"the first is {nearest:.3g} from one of the actual's, and 'point_tolerance' is {tolerance:.3g}"
    return OtherMeshError(
        summary,
        Where("a point that the actual lacks", reference, On.POINTS, missing),
        Where("a point that only the actual has", actual, On.POINTS, extra),
        hint=hint,
    )


class _Coincident:
    """Places that hold several points of a side: copies on a seam if their pieces differ, and otherwise a crack."""

    def __init__(self, sides: tuple[Joined, Joined], places: tuple[Array, Array], is_shared: Array) -> None:
        self._sides, self._places, self._is_shared = sides, places, is_shared
        self._is_crack = np.zeros(len(is_shared), bool)
        for n, own in enumerate(places):
            shared = np.flatnonzero(is_shared[own])
            self._is_crack[self._twice_in_a_piece(own[shared], n, shared)] = True

    def _twice_in_a_piece(self, keys: Array, side: int, points: Array) -> Array:
        """The keys that go with two of these points in one piece."""
        piece_of = self._sides[side].piece_of
        count = 1 if piece_of is None else int(piece_of[-1]) + 1
        ordered = np.sort(keys.astype(np.int64) * count + (0 if piece_of is None else piece_of[points]))
        return np.unique(ordered[1:][ordered[1:] == ordered[:-1]] // count)

    def _first_at(self, side: int, points: Array) -> Array:
        first = np.full(len(self._is_shared), len(self._places[side]))
        np.minimum.at(first, self._places[side][points], points)
        return first

    def pairs(self, ours: Array, theirs: Array) -> Pairs:
        """`ours` and `theirs` are the pairs that the cells make in these places."""
        self._refuse_other_joints(ours, theirs)
        our_places, their_places = self._places
        left = [
            np.setdiff1d(np.arange(len(own)), linked) for own, linked in zip(self._places, (ours, theirs), strict=True)
        ]
        in_cracks = [points[self._is_crack[own[points]]] for own, points in zip(self._places, left, strict=True)]
        self._refuse_strays(in_cracks)
        our_first, their_first = (self._first_at(n, np.arange(len(self._places[n]))) for n in (0, 1))
        our_rest = np.setdiff1d(left[0], in_cracks[0])
        their_rest = np.setdiff1d(left[1], np.r_[in_cracks[1], their_first[our_places[our_rest]]])
        ours = np.r_[ours, our_rest, our_first[their_places[their_rest]], in_cracks[0]]
        their_strays = self._first_at(1, in_cracks[1])[our_places[in_cracks[0]]]
        theirs = np.r_[theirs, their_first[our_places[our_rest]], their_rest, their_strays]

        groups, cracked = our_first[our_places[ours]], self._is_crack[our_places[ours]]
        count = len(our_places)
        groups[cracked] = components(count + len(their_places), ours[cracked], theirs[cracked] + count)[ours[cracked]]
        order = np.argsort(groups, kind="stable")
        if len(ours) == count and np.array_equal(groups[order], np.arange(count)):
            return Pairs(None, theirs[order])
        return Pairs(ours[order], theirs[order], groups[order])

    def _refuse_other_joints(self, ours: Array, theirs: Array) -> None:
        split = self._twice_in_a_piece(ours, 1, theirs)
        welded = np.unique(ours[np.isin(theirs, self._twice_in_a_piece(theirs, 0, ours))])
        if len(split) or len(welded):
            raise OtherMeshError(
                f"the geometry differs: the cells are joined otherwise at {counted(len(split) + len(welded), 'point')}",
                Where("one point, where the actual has several", self._sides[0].mesh, On.POINTS, split),
                Where("one of several points, where the actual has one", self._sides[0].mesh, On.POINTS, welded),
            )

    def _refuse_strays(self, strays: list[Array]) -> None:
        """Points that no cell uses, and that have company, pair only if each side has just one in the place."""
        at = [own[points] for own, points in zip(self._places, strays, strict=True)]
        ours, theirs = (np.bincount(each, minlength=len(self._is_shared)) for each in at)
        reference, actual = (side.mesh for side in self._sides)
        hint = _UNUSED if len(reference.cells) else None
        if not np.array_equal(ours, theirs):
            error = _unpaired(
                reference, actual, strays[0][(ours > theirs)[at[0]]], strays[1][(theirs > ours)[at[1]]], 0
            )
            raise OtherMeshError(
                "the geometry differs: the sides have other numbers of points in one place", *error.places, hint=hint
            )
        if len(doubtful := strays[0][ours[at[0]] > 1]):
            raise AmbiguousError(
                f"the pairing is ambiguous: {counted(len(doubtful), 'point')} lie on each other, "
                "and no cell tells them apart",
                Where("one of several points in one place", reference, On.POINTS, doubtful),
                hint=hint,
            )
