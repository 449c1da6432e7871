"""Durations, lists and records: cells that hold numbers to judge."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from gaugeblock import numerals
from gaugeblock.documents import DocumentError, parse_json
from gaugeblock.formats import dates
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.arrow_cells import spelled
from gaugeblock.formats.cells import Column
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.table.inner_bulk import in_bulk
from gaugeblock.vectors import Array, has_large_integers

Place = Callable[[int], str]
_NO_DURATION = (*numerals.MISSING, "NaT")


def holds_numbers(example: str) -> bool:
    """Whether a column with this cell is one of durations, lists or records."""
    return dates.seconds(example) is not None or _nested(example) is not None


def _nested(text: str) -> list[Any] | dict[str, Any] | None:
    if not text.startswith(("[", "{")):
        return None
    try:
        nested: list[Any] | dict[str, Any] = parse_json(text.encode())
    except DocumentError:
        return None
    return nested


def inner_numbers(
    name: str, reference: Column, actual: Column, positions: Array, place: Place
) -> tuple[Iterable[Piece], Array]:
    """The numbers within one column's cells, paired, and the rows that differ in anything else."""
    ours = in_bulk(reference)
    theirs = ours and in_bulk(actual)
    if ours and theirs and ours.is_shaped_like(theirs):
        rows = np.arange(len(reference))
        if ours.lengths is not None:
            rows = np.repeat(rows, ours.lengths)
        sides = ours.values[np.newaxis], theirs.values[np.newaxis]
        piece = Piece([Term(name)], *sides, positions[rows], lambda n: place(int(rows[n])))
        piece.labels, piece.tolerant = np.zeros(len(rows), np.intp), True
        return [piece], np.empty(0, np.intp)
    inner = InnerNumbers(name, spelled(reference), spelled(actual))
    return inner.pieces(positions, place), inner.unlike


class InnerNumbers:
    """Cell by cell, for any durations, lists and records."""

    def __init__(self, name: str, reference: Strings, actual: Strings) -> None:
        self._name = name
        self._found: dict[bool, list[tuple[int, str, Any, Any]]] = {False: [], True: []}  # by whether both are integers
        unlike_rows = []
        for row, cells in enumerate(zip(reference.to_pylist(), actual.to_pylist(), strict=True)):
            if not self._pair(row, "", *map(_meaning, cells)):
                unlike_rows.append(row)
        self.unlike = np.array(unlike_rows, np.intp)

    def _pair(self, row: int, field: str, reference: Any, actual: Any) -> bool:
        """Whether the two are alike but for their numbers."""
        kinds = {type(reference), type(actual)}
        if kinds <= {int, float} or kinds <= {float, Decimal, _Gap}:
            self._found[kinds == {int}].append((row, field, reference, actual))
            return True
        if kinds == {list} and len(reference) == len(actual):
            alike = [self._pair(row, field, *items) for items in zip(reference, actual, strict=True)]
        elif kinds == {dict} and reference.keys() == actual.keys():
            alike = [self._pair(row, f"{field}.{key}", item, actual[key]) for key, item in reference.items()]
        else:
            return len(kinds) == 1 and bool(reference == actual)
        return all(alike)

    def pieces(self, positions: Array, place: Place) -> Iterator[Piece]:
        for found in filter(None, self._found.values()):
            row_list, fields, *sides = zip(*found, strict=True)
            rows, labels = np.array(row_list), {field: label for label, field in enumerate(dict.fromkeys(fields))}
            terms = [Term(self._name + field, self._name if field else None) for field in labels]
            (reference, reference_missing), (actual, actual_missing) = map(_line, sides)
            piece = Piece(terms, reference, actual, positions[rows], lambda n, rows=rows: place(int(rows[n])))  # type: ignore[misc]
            piece.labels = np.array([labels[field] for field in fields])
            piece.reference_missing, piece.actual_missing = reference_missing, actual_missing
            piece.tolerant = found is self._found[False]
            yield piece


class _Gap:
    """A cell with no duration in it."""


_GAP = _Gap()


def _meaning(cell: str) -> Any:
    if cell in _NO_DURATION:
        return _GAP
    if re.fullmatch(numerals.NONFINITE, cell):
        return numerals.to_number(cell)
    for read in (_nested, dates.seconds):
        if (meaning := read(cell)) is not None:
            return meaning
    return cell


def _line(numbers: tuple[Any, ...]) -> tuple[Array, Array | None]:
    missing = np.array([[number is _GAP for number in numbers]])
    exact = np.array([[math.nan if number is _GAP else number for number in numbers]], object)
    integers = [number for number in numbers if type(number) is int]
    is_large = bool(integers) and has_large_integers(np.array([min(integers), max(integers)]))
    if is_large or Decimal in map(type, numbers):
        return exact, missing if missing.any() else None
    return exact.astype(np.int64 if len(integers) == len(numbers) else np.float64), missing if missing.any() else None
