"""Durations, lists and records: cells that hold numbers to judge."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from gaugeblock import numerals
from gaugeblock.documents import DocumentError, parse_json
from gaugeblock.formats import dates
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.arrow_cells import spelled
from gaugeblock.formats.batch import join_columns
from gaugeblock.formats.cells import Column, Numbers
from gaugeblock.formats.durations import NO_DURATION
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.table.inner_bulk import Field, paired_in_bulk
from gaugeblock.vectors import LARGEST_EXACT_INTEGER, Array, are_integers

Place = Callable[[int], str]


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
    if (fields := paired_in_bulk(reference, actual)) is not None:
        floats = [field for field in fields if not are_integers(field.reference.values)]
        integers = [field for field in fields if are_integers(field.reference.values)]
        return [_joined(name, like, positions, place) for like in (floats, integers) if like], np.empty(0, np.intp)
    inner = InnerNumbers(name, spelled(reference), spelled(actual))
    return inner.pieces(positions, place), inner.unlike


def _joined(name: str, fields: list[Field], positions: Array, place: Place) -> Piece:
    rows = np.concatenate([field.rows for field in fields])
    order = np.argsort(rows, kind="stable") if len(fields) > 1 else slice(None)
    labels = np.repeat(np.arange(len(fields)), [len(field.rows) for field in fields])
    reference = join_columns([field.reference for field in fields]).select(order)
    actual = join_columns([field.actual for field in fields]).select(order)
    terms = [_term(name, field.path) for field in fields]
    piece = _piece(terms, labels[order], rows[order], (reference, actual), positions, place)
    piece.tolerant = not are_integers(reference.values)
    return piece


def _term(column: str, path: str) -> Term:
    return Term(column + path, column if path else None)


def _piece(
    terms: list[Term], labels: Array, rows: Array, sides: Sequence[Numbers], positions: Array, place: Place
) -> Piece:
    reference, actual = (side.values[np.newaxis] for side in sides)
    piece = Piece(terms, reference, actual, positions[rows], lambda n: place(int(rows[n])), labels)
    piece.reference_missing, piece.actual_missing = (
        None if side.missing is None else side.missing[np.newaxis] for side in sides
    )
    return piece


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
            label_of = {field: label for label, field in enumerate(dict.fromkeys(fields))}
            terms, labels = [_term(self._name, field) for field in label_of], [label_of[field] for field in fields]
            piece = _piece(terms, np.array(labels), np.array(row_list), list(map(_line, sides)), positions, place)
            piece.tolerant = found is self._found[False]
            yield piece


class _Gap:
    """A cell with no duration in it."""


_GAP = _Gap()


def _meaning(cell: str) -> Any:
    if cell in NO_DURATION:
        return _GAP
    if re.fullmatch(numerals.NONFINITE, cell):
        return numerals.to_number(cell)
    for read in (_nested, dates.seconds):
        if (meaning := read(cell)) is not None:
            return meaning
    return cell


def _line(numbers: tuple[Any, ...]) -> Numbers:
    missing = np.array([number is _GAP for number in numbers])
    values = np.array([math.nan if number is _GAP else number for number in numbers], object)
    integers = [number for number in numbers if type(number) is int]
    is_large = max(map(abs, integers), default=0) > LARGEST_EXACT_INTEGER
    if not is_large and Decimal not in map(type, numbers):
        values = values.astype(np.int64 if len(integers) == len(numbers) else np.float64)
    return Numbers(values, missing if missing.any() else None)
