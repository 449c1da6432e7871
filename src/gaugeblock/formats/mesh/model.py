"""One piece of a mesh at one time, as every format gives it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np

from gaugeblock.vectors import Array

_PIECE_NUMBER = re.compile(r"(?:block|grid|mesh|part|partition|piece|proc|processor|rank)?[ _-]*\d+", re.IGNORECASE)


class On(Enum):
    POINTS = "points"
    CELLS = "cells"
    WHOLE = "field"


@dataclass
class Field:
    name: str
    on: On
    values: Array  # a row for each point or cell, and a column for each component
    at: Array | None = None  # the points or cells that the rows belong to, where not all have one
    # Only of a set, whose members are `at`. For a set of sides: a number that tells sides of equal corners apart (a
    # point, or else negative), and then the side's corners, padded with -1. A set of points has no columns.
    sides: Array | None = None
    labels: dict[str, str] = field(default_factory=dict)  # such as units and the names of components
    within: str | None = None  # the name that it shares with its like in other blocks or sets
    vector: str | None = None  # the vector that it is one component of
    holds_numbering: bool = False  # its meaning may depend on the order of points and cells
    steps: int = 1  # where several are read together, and the columns are theirs
    copies: list[Array] = field(default_factory=list)  # of a field of the whole mesh, from further pieces


class Group(NamedTuple):
    """Cells of one type and size."""

    type: int
    cells: Array
    points: Array  # a row for each cell


@dataclass
class Cells:
    types: Array
    offsets: Array  # where each cell's points start, and where the last one's end
    points: Array

    @classmethod
    def alike(cls, cell_type: int, points: Array) -> "Cells":
        count, size = points.shape
        return cls(np.full(count, cell_type, np.uint8), np.arange(count + 1) * size, points.ravel())

    @classmethod
    def sized(cls, types: Array, sizes: Array, points: Array) -> "Cells":
        return cls(types, np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]), points)

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        if not parts:
            return cls(np.empty(0, np.uint8), np.zeros(1, np.int64), np.empty(0, np.int32))
        if len(parts) == 1:
            return parts[0]
        columns = [(np.empty(0, np.uint8), np.empty(0, int), np.empty(0, np.int32))]
        columns += [(part.types, part.sizes, part.points) for part in parts]
        return cls.sized(*map(np.concatenate, zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.types)

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def equals(self, other: "Cells") -> bool:
        pairs = (self.types, other.types), (self.offsets, other.offsets), (self.points, other.points)
        return all(ours is theirs or np.array_equal(ours, theirs) for ours, theirs in pairs)

    def renumbered(self, new_numbers: Array) -> "Cells":
        return Cells(self.types, self.offsets, new_numbers[self.points])

    def take(self, cells: Array) -> "Cells":
        sizes = self.sizes[cells]
        return Cells.sized(self.types[cells], sizes, self.points[spans(self.offsets[cells], sizes)])

    def groups(self) -> Iterator[Group]:
        if not len(self):
            return
        sorts = self.sizes.astype(np.int64) << 8 | self.types
        if (sorts == sorts[0]).all():
            yield Group(int(self.types[0]), np.arange(len(self)), self.points.reshape(len(self), sorts[0] >> 8))
            return
        order = np.argsort(sorts, kind="stable")
        for cells in np.split(order, np.flatnonzero(np.diff(sorts[order])) + 1):
            places = self.offsets[cells, np.newaxis] + np.arange(sorts[cells[0]] >> 8)
            yield Group(int(self.types[cells[0]]), cells, self.points[places])

    def check(self, point_count: int) -> None:
        ends = self.offsets[0], self.offsets[-1]
        if len(self.offsets) != len(self) + 1 or ends != (0, len(self.points)) or self.sizes.min(initial=0) < 0:
            raise ValueError("the offsets of the cells do not fit their points")
        if len(self.points) and not 0 <= self.points.min() <= self.points.max() < point_count:
            raise ValueError("a cell names a point that the mesh does not have")


class Faces(NamedTuple):
    """Of the polyhedra."""

    owners: Array
    polygons: Cells


@dataclass
class Mesh:
    points: Array = field(default_factory=lambda: np.empty((0, 3)))
    cells: Cells = field(default_factory=lambda: Cells.joined([]))
    faces: Faces = field(default_factory=lambda: Faces(np.empty(0, int), Cells.joined([])))
    fields: list[Field] = field(default_factory=list)
    name: str = ""  # of the block that this piece belongs to
    blocks: list[tuple[str, int]] = field(default_factory=list)  # within the piece: each one's name and its cells
    labels: dict[str, str] = field(default_factory=dict)
    records: dict[str, str] = field(default_factory=dict)  # titles and the like
    unread: list[str] = field(default_factory=list)  # what the file holds beyond all this

    def has_the_geometry_of(self, other: "Mesh") -> bool:
        has_the_points = self.points is other.points or np.array_equal(self.points, other.points)
        return has_the_points and self.has_the_cells_of(other)

    def has_the_cells_of(self, other: "Mesh") -> bool:
        has_the_faces = np.array_equal(self.faces.owners, other.faces.owners)
        return has_the_faces and self.faces.polygons.equals(other.faces.polygons) and self.cells.equals(other.cells)

    def count(self, on: On) -> int:
        return len(self.points) if on is On.POINTS else len(self.cells)

    def checked(self) -> "Mesh":
        """A reader may hand over what a damaged file says, whether or not it makes sense."""
        self.cells.check(len(self.points))
        self.faces.polygons.check(len(self.points))
        refuse_repeats([(each.name, each.on) for each in self.fields])
        for each in self.fields:
            if each.on is On.WHOLE:
                continue
            count = self.count(each.on)
            if len(each.values) != (count if each.at is None else len(each.at)):
                raise ValueError(f"{each.name!r} has {len(each.values)} values for {count} {each.on.value}")
            if each.at is None or not len(each.at):
                continue
            if not 0 <= each.at.min() <= each.at.max() < count:
                raise ValueError(f"{each.name!r} names {each.on.value} that the mesh does not have")
            if each.sides is None and each.values.size and np.bincount(each.at).max() > 1:
                raise ValueError(f"{each.name!r} has two values for one of its {each.on.value}")
        return self


def refuse_repeats(arrays: Sequence[tuple[str, On]]) -> None:
    seen = set()
    for name, on in arrays:
        if (name, on) in seen:
            raise ValueError(f"two arrays are named {name!r}, and readers keep only one; rename the other")
        seen.add((name, on))


def block_name(*names: str | None) -> str:
    """From the outermost block to the innermost. A name that only numbers a piece is no part of it."""
    return "/".join(name for name in names if name and not _PIECE_NUMBER.fullmatch(name))


def spans(starts: Array, sizes: Array) -> Array:
    """The indices of several stretches, one after another."""
    ends = np.cumsum(sizes, dtype=np.int64)
    indices: Array = np.repeat(starts - (ends - sizes), sizes) + np.arange(ends[-1] if len(ends) else 0)
    return indices


def as_rows(values: Array) -> Array:
    """Any array as a field's values."""
    values = np.atleast_1d(values)
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def narrowed(indices: Array) -> Array:
    """Connectivity is most of a mesh, and half the width nearly always holds it."""
    fits = not indices.size or (indices.min() >= -(2**31) and indices.max() < 2**31)
    return indices.astype(np.int32 if fits else np.int64, copy=False)
