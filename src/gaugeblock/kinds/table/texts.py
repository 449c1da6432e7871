"""Cells that are not plain numbers. Dates are equal as instants; durations, lists and records hold numbers to judge."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from gaugeblock import numerals
from gaugeblock.documents import DocumentError, parse_json
from gaugeblock.formats import arrow, dates
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.cells import to_floats
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.vectors import Array, has_large_integers

Place = Callable[[int], str]
_JSON_FLOAT = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)"
_IN_EVERY_YEAR = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_ISO_INSTANT = (
    rf"^[1-9][0-9]{{3}}-(?:{_IN_EVERY_YEAR})[T ](?:[01][0-9]|2[0-3])(?::[0-5][0-9]){{2}}(?:\.[0-9]{{1,18}})?Z?$"
)
_NO_DURATION = (*numerals.MISSING, "NaT")
DATES_REMEDY = (
    "whether a day or a month comes first is never guessed: 'read.dates' takes a strptime format such as '%d/%m/%Y'"
)


def rewritten(strings: Strings, rewrite: Callable[[str], str]) -> Strings:
    codes, texts = arrow.encode(strings)
    return arrow.take(arrow.from_texts([rewrite(text) for text in texts]), codes)


def with_dates_alike(strings: Strings, stated: str | None = None) -> Strings:
    def respelled(cells: Strings) -> Strings:
        return rewritten(cells, lambda text: dates.one_spelling(text, stated) or text)

    if stated or not (is_iso := arrow.matches(strings, _ISO_INSTANT)).any():
        return respelled(strings)
    # The usual spelling needs no Python for each cell.
    usual = arrow.replaced(strings, "T", " ")
    if arrow.count(usual, ".").any():
        usual = arrow.substitute(usual, r"(?:\.0+|(\.[0-9]*[1-9])0*)(Z?)$", r"\1\2")
    return arrow.where(is_iso, usual, respelled(arrow.where(is_iso, arrow.scalar(""), strings)))


def is_date(text: str) -> bool:
    return dates.one_spelling(text) is not None


def needs_a_date_format(text: str) -> bool:
    return re.match(dates.EITHER_WAY, text) is not None and not is_date(text)


def why_dates_differ(reference: str, actual: str) -> str | None:
    if needs_a_date_format(reference) or needs_a_date_format(actual):
        return DATES_REMEDY
    spelled = [dates.one_spelling(cell) for cell in (reference, actual)]
    if any(spelled) and (numerals.is_number(reference) or numerals.is_number(actual)):
        return "one side has dates and the other numbers, such as a spreadsheet's serial days; save those as dates"
    if all(spelled) and str(spelled[0]).endswith("Z") != str(spelled[1]).endswith("Z"):
        return "only one side's dates have a time zone, and none is assumed for the other's"
    return None


def unlike(reference: Strings, actual: Strings) -> Array:
    """The rows whose cells differ, other than in how they spell a date."""
    rows = np.flatnonzero(~arrow.equal(reference, actual))
    maybe = rows[arrow.matches(arrow.take(reference, rows), "[0-9]{4}")]
    alike = arrow.equal(*(with_dates_alike(arrow.take(side, maybe)) for side in (reference, actual)))
    return np.setdiff1d(rows, maybe[alike], assume_unique=True)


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
    name: str, reference: Strings, actual: Strings, positions: Array, place: Place
) -> tuple[Iterable[Piece], Array]:
    """The numbers within one column's cells, paired, and the rows that differ in anything else."""
    ours = _lists_of_floats(reference)
    theirs = ours and _lists_of_floats(actual)
    if ours and theirs and np.array_equal(ours[0], theirs[0]):
        rows = np.repeat(np.arange(len(reference)), ours[0])
        piece = Piece([Term(name)], ours[1], theirs[1], positions[rows], lambda n: place(int(rows[n])))
        piece.labels, piece.tolerant = np.zeros(len(rows), np.intp), True
        return [piece], np.empty(0, np.intp)
    inner = InnerNumbers(name, reference, actual)
    return inner.pieces(positions, place), inner.unlike


def _lists_of_floats(cells: Strings) -> tuple[Array, Array] | None:
    """If every cell is a list of finite floats, such as a vector: their lengths, and a line of all their numbers."""
    if not arrow.matches(cells, rf"^\[{_JSON_FLOAT}(?:, ?{_JSON_FLOAT})*\]$").all():
        return None
    lengths, members = arrow.split(cells, ",")
    values = to_floats(arrow.trim(members, "[] "))
    return (lengths, values[np.newaxis]) if np.isfinite(values).all() else None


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
