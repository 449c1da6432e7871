"""Gathering a tree's numbers into vectors for the judge."""

import struct
from array import array
from bisect import bisect_right
from functools import partial
from operator import countOf
from typing import Any

import numpy as np

from gaugeblock.formats.trees import Location, json_path, without_indices
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import LazyTerms, Piece, Term
from gaugeblock.kinds.tree.matrices import Matrices
from gaugeblock.vectors import LARGEST_EXACT_INTEGER, Array, as_float, concatenate

Path = tuple[Any, str | int] | None  # the parent's path and a key; cheaper to extend than a flat tuple
VALUES_IN_A_PIECE = 50_000


def location_of(path: Path) -> Location:
    keys = []
    while path is not None:
        path, key = path
        keys.append(key)
    return tuple(reversed(keys))


def as_vector(items: list[Any]) -> Array | None:
    """A list of floats alone, or of 64-bit integers alone, as a vector; None for any other list."""
    kind = type(items[0])
    if countOf(map(type, items), kind) < len(items) or kind not in (int, float):
        return None
    code = "q" if kind is int else "d"
    try:
        return np.frombuffer(struct.pack(f"{len(items)}{code}", *items), code)
    except struct.error:
        return None


def _term(owners: list[tuple[Path, str | None]], index: int) -> Term:
    owner, chosen = owners[index]
    path = json_path(location_of(owner))
    return Term(path, is_nameable=False, chosen=chosen, family=without_indices(path))


class Gatherer:
    """Numbers of one type. A term is a key's value: one number, or lists of them to any depth."""

    def __init__(self, are_integers: bool, matrices: Matrices, ledger: Ledger) -> None:
        self._matrices = matrices
        self._code, self._ledger = "q" if are_integers else "d", ledger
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
        return concatenate(vectors)[np.newaxis]

    def _vector(self, numbers: list[Any]) -> Array:
        """Python's own numbers stay as they are where a machine's would round an integer."""
        try:
            vector = np.frombuffer(array(self._code, numbers), self._code)
        except OverflowError:
            return np.array(numbers, object)
        if self._code == "d":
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

        owners, matrices = self._owners, self._matrices

        def location(row: int) -> Location:
            run = bisect_right(starts, row) - 1
            return location_of((paths[run], row - starts[run]) if are_lists[run] else paths[run])

        def place(row: int) -> str:
            return json_path(location(row))

        def grid(wanted: Array) -> tuple[Array, Array]:
            """For the values of one term."""
            rows = np.searchsorted(places, wanted).tolist()
            owner = location_of(owners[labels[bisect_right(starts, rows[0]) - 1]][0])
            cells = np.array([matrices.cell(owner, location(row)) for row in rows])
            return cells[:, 0], cells[:, 1]

        vectors = self._joined(self._chunks[0]), self._joined(self._chunks[1])
        if self._code == "d" and not self.has_infinity:
            self.has_infinity = any(np.isinf(as_float(side)).any() for side in vectors)
        terms = LazyTerms(len(self._owners), partial(_term, self._owners))
        piece = Piece(terms, *vectors, places, place, np.repeat(labels, sizes), grid=grid)
        piece.tolerant = self._code == "d"  # each pair has a float on one side or the other
        self._ledger.judge(piece)
        self._clear()
