"""Gathering a tree's numbers into vectors for the judge."""

import marshal
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, overload

import numpy as np

from gaugeblock.formats.trees import Location, json_path
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.vectors import Array

Path = tuple[Any, str | int] | None  # the parent's path and a key; cheaper to extend than a flat tuple
VALUES_IN_A_PIECE = 50_000


def location_of(path: Path) -> Location:
    keys = []
    while path is not None:
        path, key = path
        keys.append(key)
    return tuple(reversed(keys))


def as_vector(items: list[Any]) -> Array | None:
    """A list of floats alone, or of small integers alone, as a vector; None for any other list.

    marshal writes each such item as a tag and a fixed-size value, so one quick pass both checks and converts them.
    """
    data, count = marshal.dumps(items, 2), len(items)
    for tag, size, dtype in ((b"g", 9, "<f8"), (b"i", 5, "<i4")):
        if len(data) == 5 + size * count and data[5::size] == tag * count:
            return np.ndarray(count, dtype, data, 6, (size,))
    return None


class _Terms(Sequence[Term]):
    """Named only when asked, since a list of records has a term for every number."""

    def __init__(self, owners: list[tuple[Path, str | None]]) -> None:
        self._owners = owners

    def __len__(self) -> int:
        return len(self._owners)

    @overload
    def __getitem__(self, index: int) -> Term: ...
    @overload
    def __getitem__(self, index: slice) -> list[Term]: ...
    def __getitem__(self, index: int | slice) -> Term | list[Term]:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        owner, chosen = self._owners[index]
        return Term(json_path(location_of(owner)), is_nameable=False, chosen=chosen)


class Gatherer:
    """Numbers of one type. A term is a key's value: one number, or lists of them to any depth."""

    def __init__(self, are_integers: bool, ledger: Ledger) -> None:
        self._code, self._ledger = "q" if are_integers else "d", ledger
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
        return np.concatenate(vectors)[np.newaxis]

    def _vector(self, numbers: list[Any]) -> Array:
        try:
            return np.frombuffer(array(self._code, numbers), self._code)
        except OverflowError:
            if self._code == "q":
                return np.array(numbers, object)
            return np.array([float(Decimal(n)) if type(n) is int else n for n in numbers])  # too large: infinite

    def flush(self) -> None:
        if not self._size:
            return
        starts, labels, positions, paths, are_lists = zip(*self._runs, strict=True)
        sizes = np.diff([*starts, self._size])
        places = np.arange(self._size) + np.repeat(np.subtract(positions, starts), sizes)

        def place(row: int) -> str:
            run = bisect_right(starts, row) - 1
            return json_path(location_of((paths[run], row - starts[run]) if are_lists[run] else paths[run]))

        vectors = self._joined(self._chunks[0]), self._joined(self._chunks[1])
        self._ledger.judge(Piece(_Terms(self._owners), *vectors, places, place, np.repeat(labels, sizes)))
        self._clear()
