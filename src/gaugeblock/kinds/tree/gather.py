"""Gathering a tree's numbers into vectors for the judge."""

import struct
from array import array
from bisect import bisect_right
from collections.abc import Callable
from operator import countOf
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.formats.trees import Location, json_path
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import LazyTerms, Piece, Term
from gaugeblock.kinds.tree.matrices import Matrices
from gaugeblock.vectors import LARGEST_EXACT_INTEGER, Array, as_float, concatenate

Path = tuple[Any, str | int] | None  # the parent's path and a key; cheaper to extend than a flat tuple
VALUES_IN_A_PIECE = 50_000
_LONG_LIST = 500


def location_of(path: Path) -> Location:
    keys = []
    while path is not None:
        path, key = path
        keys.append(key)
    return tuple(reversed(keys))


def as_vector(items: list[Any]) -> Array | None:
    """A list of floats alone, or of 64-bit integers alone, as a vector; None for any other list."""
    kind = type(items[0])
    if kind not in (int, float):
        return None
    code = "q" if kind is int else "d"
    try:
        vector = np.frombuffer(struct.Struct(f"{len(items)}{code}").pack(*items), code)
    except (struct.error, OverflowError):
        return None
    if len(items) > _LONG_LIST:
        # Packing lets integers in among floats, and truth values among both. Only whole values can have been those.
        doubtful = np.flatnonzero(vector == (vector & 1 if kind is int else np.trunc(vector)))
        if len(doubtful) < len(items) // 4:
            items = list(map(items.__getitem__, doubtful.tolist()))
    return vector if countOf(map(type, items), kind) == len(items) else None


class Gathered(NamedTuple):
    reference: Array
    actual: Array
    positions: Array
    location: Callable[[int], Location]  # of a value
    labels: Array
    owner: Callable[[int], tuple[Location, str | None]]  # of a label: its term's place, and its key in `tolerances`


class Gatherer:
    """Numbers of one type. A term is a key's value: one number, or lists of them to any depth."""

    def __init__(self, kind: type[int | float | complex], matrices: Matrices, ledger: Ledger) -> None:
        self._kind, self._matrices, self._ledger = kind, matrices, ledger
        self.has_infinity = False
        self._clear()

    def _clear(self) -> None:
        self._chunks: tuple[list[Any], list[Any]] = ([[]], [[]])  # for each side: vectors, and lists of numbers
        self._size = 0
        self._runs: list[tuple[int, int, int, Path, bool]] = []  # start, label, position, path, whether a list
        self._labels: dict[tuple[int, str | None], int] = {}
        self._owners: list[tuple[Path, str | None]] = []

    def add(self, reference: Any, actual: Any, path: Path, owner: Path, chosen: str | None, position: int) -> None:
        """Two numbers, two lists of numbers, or two vectors."""
        label = self._labels.setdefault((id(owner), chosen), len(self._owners))
        if label == len(self._owners):
            self._owners.append((owner, chosen))
        kind, (first, second) = type(reference), self._chunks
        is_list = kind is list or kind is np.ndarray
        self._runs.append((self._size, label, position, path, is_list))
        if kind is np.ndarray:
            first += reference, []
            second += actual, []
        else:
            first[-1] += reference if is_list else (reference,)
            second[-1] += actual if is_list else (actual,)
        self._size += len(reference) if is_list else 1
        if self._size >= VALUES_IN_A_PIECE:
            self.flush()

    def _joined(self, chunks: list[Any]) -> Array:
        vectors = [self._vector(chunk) if type(chunk) is list else chunk for chunk in chunks if len(chunk)]
        return concatenate(vectors)

    def _vector(self, numbers: list[Any]) -> Array:
        """Python's own numbers stay as they are where a machine's would round an integer."""
        if self._kind is complex:
            return np.array(numbers, complex)
        code = "q" if self._kind is int else "d"
        try:
            vector = np.frombuffer(array(code, numbers), code)
        except OverflowError:
            return np.array(numbers, object)
        if self._kind is float:
            large = np.flatnonzero(np.abs(vector) >= LARGEST_EXACT_INTEGER).tolist()
            if any(type(numbers[index]) is int for index in large):
                return np.array(numbers, object)
        return vector

    def flush(self) -> None:
        if not self._size:
            return
        starts, labels, positions, paths, are_lists = zip(*self._runs, strict=True)
        sizes = np.diff([*starts, self._size])
        places = np.arange(self._size) + np.repeat(np.subtract(positions, starts), sizes)

        owners = self._owners

        def location(row: int) -> Location:
            run = bisect_right(starts, row) - 1
            return location_of((paths[run], row - starts[run]) if are_lists[run] else paths[run])

        def owner(label: int) -> tuple[Location, str | None]:
            return location_of(owners[label][0]), owners[label][1]

        first, second = map(self._joined, self._chunks)
        self._clear()
        self.judge(Gathered(first, second, places, location, np.repeat(labels, sizes), owner))

    def judge(self, gathered: Gathered) -> None:
        first, second, positions, location, labels, owner = gathered
        matrices = self._matrices

        def term(label: int) -> Term:
            place, chosen = owner(label)
            return Term(json_path(place), is_nameable=False, chosen=chosen, family=json_path(place, any_index=True))

        def grid(wanted: Array) -> tuple[Array, Array]:
            """For the values of one term."""
            rows = np.searchsorted(positions, wanted).tolist()
            place = owner(int(labels[rows[0]]))[0]
            cells = np.array([matrices.cell(place, location(row)) for row in rows])
            return cells[:, 0], cells[:, 1]

        if self._kind is not int and not self.has_infinity:
            self.has_infinity = any(np.isinf(as_float(side)).any() for side in (first, second))
        terms, lines = LazyTerms(int(labels.max()) + 1, term), (first[np.newaxis], second[np.newaxis])
        piece = Piece(terms, *lines, positions, lambda row: json_path(location(row)), labels, grid=grid)
        piece.tolerant = self._kind is not int  # each pair has a float on one side or the other
        self._ledger.judge(piece)
