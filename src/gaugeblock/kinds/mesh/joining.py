"""Making one mesh of its pieces. The copies of a point on a seam stay apart, so that each is judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from gaugeblock.formats.mesh.model import Cells, Faces, Field, Mesh, On
from gaugeblock.vectors import Array, concatenate

Key = tuple[str, On]
BLOCK = "block"
_GHOSTS = "vtkGhostType"
_DUPLICATE = 1
_HIDDEN = {On.POINTS: 2, On.CELLS: 8 | 32}  # blanked, or covered by finer cells


@dataclass
class Joined:
    mesh: Mesh = field(default_factory=Mesh)  # its geometry and labels
    fields: dict[Key, Field] = field(default_factory=dict)
    piece_of: Array | None = None  # for each point, where there are several pieces
    has_ghosts: bool = False  # cells, or points that no other cell uses
    unused_points: int = 0  # those that were dropped
    dropped_points: list[bytes] = field(default_factory=list)  # which they were
    unread: list[str] = field(default_factory=list)

    @property
    def has_blocks(self) -> bool:
        return any(name for name, _ in self.mesh.blocks)

    def block_codes(self, names: list[str]) -> Array:
        """For each cell, the index of its block among these names."""
        codes = {name: code for code, name in enumerate(names)}
        blocks = self.mesh.blocks
        return np.repeat([codes[name] for name, _ in blocks], [count for _, count in blocks]).astype(np.int32)

    def has_the_geometry_of(self, other: "Joined") -> bool:
        is_cut_alike = np.array_equal(self.piece_of, other.piece_of)  # type: ignore[arg-type]
        return is_cut_alike and self.mesh.blocks == other.mesh.blocks and self.mesh.has_the_geometry_of(other.mesh)


def joined(pieces: list[Mesh], drop_unused: bool) -> Joined:
    made = Joined(unread=[name for piece in pieces for name in piece.unread])
    drop_unused = drop_unused and any(len(piece.cells) for piece in pieces)
    pieces = [_trimmed(piece, drop_unused, made) for piece in _overlaid(pieces)]
    solid = [piece for piece in pieces if len(piece.points)]
    if len(solid) == 1:
        made.mesh = Mesh(solid[0].points, solid[0].cells, solid[0].faces)
    elif solid:
        made.mesh = _geometry(solid)
        made.piece_of = np.repeat(np.arange(len(solid), dtype=np.int32), [len(piece.points) for piece in solid])
    for piece in pieces:
        made.mesh.labels |= piece.labels
        if len(piece.cells):
            made.mesh.blocks += piece.blocks or [(piece.name, len(piece.cells))]
    made.fields = {(each.name, each.on): each for each in _fields(pieces, made.mesh)}
    return made


def _overlaid(pieces: list[Mesh]) -> list[Mesh]:
    """Some solvers write the mesh again for each field. Such pieces are one."""
    kept: list[Mesh] = []
    alike: dict[bytes, list[Mesh]] = {}
    for piece in pieces:
        candidates = alike.setdefault(piece.points[:16].tobytes() + piece.cells.points[:16].tobytes(), [])
        host = next((each for each in candidates if _complement(each, piece)), None) if len(piece.points) else None
        if host is None:
            kept.append(replace(piece, fields=list(piece.fields)))
            candidates.append(kept[-1])
        else:
            known = {(each.name, each.on) for each in host.fields}
            host.fields += [
                each for each in piece.fields if (each.name, each.on) not in known and each.on is not On.WHOLE
            ]
            of_the_whole = [each for each in piece.fields if each.on is On.WHOLE]
            kept.append(Mesh(fields=of_the_whole, labels=piece.labels))
            host.name = host.name if host.name == piece.name else ""  # they were named for their fields
    return kept


def _complement(first: Mesh, second: Mesh) -> bool:
    ours, theirs = (
        {(each.name, each.on): each for each in piece.fields if each.on is not On.WHOLE} for piece in (first, second)
    )
    is_bare = bool(ours) != bool(theirs)
    each_adds_something = ours.keys() - theirs.keys() and theirs.keys() - ours.keys()
    if not (is_bare or each_adds_something) or not first.has_the_geometry_of(second):
        return False
    return all(_are_equal(ours[key], theirs[key]) for key in ours.keys() & theirs.keys())


def _are_equal(first: Field, second: Field) -> bool:
    is_placed_alike = np.array_equal(first.at, second.at)  # type: ignore[arg-type]
    has_nan = first.values.dtype.kind == second.values.dtype.kind == "f"
    return is_placed_alike and first.labels == second.labels and np.array_equal(first.values, second.values, has_nan)


def _flags(piece: Mesh, on: On) -> Array | None:
    for each in piece.fields:
        if (each.name, each.on) == (_GHOSTS, on) and each.values.dtype.kind in "iu" and each.values.shape[1] == 1:
            return each.values[:, 0] if each.at is None else None
    return None


def _used(cells: Cells, count: int) -> Array:
    is_used = np.zeros(count, bool)
    is_used[cells.points] = True
    return is_used


def _trimmed(piece: Mesh, drop_unused: bool, tally: Joined) -> Mesh:
    """Without its ghost cells, and the points that are there only for them."""
    flags = {on: _flags(piece, on) for on in _HIDDEN}
    if not drop_unused and all(each is None for each in flags.values()):
        return piece
    fields, is_kept = list(piece.fields), {}
    for on, bits in flags.items():
        bits = np.zeros(piece.count(on), np.uint8) if bits is None else bits
        is_kept[on] = bits & _DUPLICATE == 0
        if len(hidden := np.flatnonzero((bits & _HIDDEN[on] != 0) & is_kept[on])):
            fields.append(Field(f"hidden {on.value}", on, np.empty((len(hidden), 0)), hidden))
    cells = piece.cells if is_kept[On.CELLS].all() else piece.cells.take(np.flatnonzero(is_kept[On.CELLS]))
    is_stray = is_kept[On.POINTS] & ~_used(piece.cells, len(piece.points))
    is_kept[On.POINTS] = _used(cells, len(piece.points)) | (is_stray & (not drop_unused))
    tally.has_ghosts |= len(cells) < len(piece.cells) or not (is_kept[On.POINTS] | is_stray).all()
    tally.unused_points += int(is_stray.sum()) * drop_unused
    tally.dropped_points.append(np.flatnonzero(~is_kept[On.POINTS]).tobytes())
    if all(each.all() for each in is_kept.values()):
        return replace(piece, fields=fields)
    numbers = {on: np.where(kept, np.cumsum(kept) - 1, -1).astype(cells.points.dtype) for on, kept in is_kept.items()}
    owners = numbers[On.CELLS][piece.faces.owners]
    polygons = piece.faces.polygons.take(np.flatnonzero(owners >= 0)).renumbered(numbers[On.POINTS])
    return replace(
        piece,
        points=piece.points[is_kept[On.POINTS]],
        cells=cells.renumbered(numbers[On.POINTS]),
        faces=Faces(owners[owners >= 0], polygons),
        fields=[_renumbered(each, numbers) for each in fields],
    )


def _renumbered(each: Field, numbers: dict[On, Array]) -> Field:
    if each.on is On.WHOLE:
        return each
    if each.at is None:
        return replace(each, values=each.values[numbers[each.on] >= 0])
    at = numbers[each.on][each.at]
    kept = replace(each, values=each.values[at >= 0], at=at[at >= 0])
    if each.sides is not None:
        kept.sides = each.sides[at >= 0]
        kept.sides[kept.sides >= 0] = numbers[On.POINTS][kept.sides[kept.sides >= 0]]
    return kept


def _geometry(pieces: list[Mesh]) -> Mesh:
    cells, owners, polygons = [], [], []
    point_count = cell_count = 0
    for piece in pieces:
        cells.append(replace(piece.cells, points=piece.cells.points + point_count))
        polygons.append(replace(piece.faces.polygons, points=piece.faces.polygons.points + point_count))
        owners.append(piece.faces.owners + cell_count)
        point_count, cell_count = point_count + len(piece.points), cell_count + len(piece.cells)
    faces = Faces(np.concatenate(owners), Cells.joined(polygons))
    return Mesh(np.concatenate([piece.points for piece in pieces]), Cells.joined(cells), faces)


def _fields(pieces: list[Mesh], whole: Mesh) -> Iterator[Field]:
    parts: dict[Key, list[tuple[Field, Mesh, int]]] = {}
    firsts, blocks = dict.fromkeys(On, 0), {piece.name for piece in pieces if len(piece.points)}
    for piece in pieces:
        for each in (*piece.fields, *_cloud_as_a_set(piece)):
            parts.setdefault((each.name, each.on), []).append((each, piece, firsts[each.on]))
        for on in (On.POINTS, On.CELLS):
            firsts[on] += piece.count(on)
    for (name, on), found in parts.items():
        if on is On.WHOLE:
            yield from _of_the_whole([(each, piece.name) for each, piece, _ in found], blocks)
            continue
        sorts: dict[str, list[tuple[Field, int]]] = {}
        for each, _, first in [part for part in found if len(part[0].values)] or found[:1]:
            sort = "text" if each.values.dtype == object else f"{each.values.shape[1]} components"
            sorts.setdefault(sort, []).append((each, first))
        for sort, alike in sorts.items():
            made = _concatenated(alike, whole.count(on))
            yield made if len(sorts) == 1 else replace(made, name=f"{name} ({sort})", within=name)


def _cloud_as_a_set(piece: Mesh) -> Iterator[Field]:
    """A block is known by its cells, or where it has none, by its points."""
    if piece.name and len(piece.points) and not len(piece.cells):
        yield Field(f"{BLOCK} ({piece.name})", On.POINTS, np.empty((len(piece.points), 0)), within=BLOCK)


def _concatenated(parts: list[tuple[Field, int]], count: int) -> Field:
    if len(parts) == 1 and parts[0][1] == 0 and (parts[0][0].at is not None or len(parts[0][0].values) == count):
        return parts[0][0]
    made = replace(parts[0][0], values=concatenate([each.values for each, _ in parts]), labels={}, at=None)
    for key in {key for each, _ in parts for key in each.labels}:
        made.labels[key] = " and ".join(sorted({each.labels[key] for each, _ in parts if key in each.labels}))
    if len(made.values) != count or any(each.at is not None for each, _ in parts):
        places = [first + (np.arange(len(each.values)) if each.at is None else each.at) for each, first in parts]
        made.at = np.concatenate(places)
    return made


def _of_the_whole(copies: list[tuple[Field, str]], blocks: set[str]) -> Iterator[Field]:
    """Each piece may repeat such a field. Unless all blocks have the same, it goes by block, and keeps its copies."""
    first = copies[0][0]
    if blocks <= {block for _, block in copies} and all(_are_equal(first, each) for each, _ in copies):
        yield first
        return
    by_block: dict[str, list[Field]] = {}
    for each, block in copies:
        by_block.setdefault(block, []).append(each)
    for block, own in by_block.items():
        made = replace(own[0], copies=[each.values for each in own[1:]])
        if all(_are_equal(own[0], each) for each in own):
            made.copies = []
        yield replace(made, name=f"{first.name} ({block})", within=first.name) if block else made
