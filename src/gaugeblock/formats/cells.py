"""Turning a column of strings into numbers, in bulk."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.vectors import Array

_PLAIN = rf"^[-+]?{numerals.DIGITS}(?:[eE][-+]?[0-9]+)?$"
FORTRAN_EXPONENTS = bytes.maketrans(b"dD", b"ee")
_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_LONGEST_INTEGER = 300


Wanted = Mapping[str, bool]  # column name → whether to read it as text
Column = Any  # Numbers or Strings


class Numbers(NamedTuple):
    """A numeric column. Its type is an integer one only if every number in it was written as an integer."""

    values: Array
    missing: Array | None = None

    def select(self, rows: Array | slice) -> "Numbers":
        return Numbers(self.values[rows], None if self.missing is None else self.missing[rows])

    def missing_mask(self) -> Array:
        return np.zeros(len(self.values), bool) if self.missing is None else self.missing


class TextInNumbersError(JobError):
    def __init__(self, where: str, column: str, cell: str) -> None:
        never = "; thousands separators are never read" if "," in cell and cell[-1].isdigit() else ""
        super().__init__("schema-mismatch", f"{where}: the numeric column {column!r} holds {cell[:80]!r}{never}")
        self.column, self.cell = column, cell


class AmbiguousNumbersError(JobError):
    """The file is a table, and only `read.decimal` can tell what its numbers are."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__("environment", f"{where}: {problem}")


class NotNumbersError(Exception):
    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.row = row


def _translated(strings: Strings, table: bytes) -> Strings:
    offsets, data = arrow.parts(strings)
    return arrow.from_offsets(offsets, data.tobytes().translate(table))


def to_numbers(strings: Strings) -> Numbers:
    """Trimmed cells with decimal points, by the quickest means that reads them all."""
    missing: Array | None = arrow.is_in(strings, numerals.MISSING)
    if missing is not None and missing.any():
        strings = arrow.where(missing, arrow.scalar("0"), strings)
    else:
        missing = None
    integers = to_integers(strings)
    return Numbers(to_floats(strings) if integers is None else integers, missing)


def to_integers(strings: Strings) -> Array | None:
    data = arrow.parts(strings)[1].tobytes()
    if data.translate(None, b"0123456789+-"):
        return None
    unsigned = arrow.substitute(strings, r"^\+([0-9])", r"\1") if b"+" in data else strings
    with suppress(pa.ArrowInvalid):
        return arrow.to_numpy(arrow.cast(unsigned, pa.int64()), np.int64)
    if not arrow.matches(strings, f"^{numerals.INTEGER}$").all() or arrow.lengths(strings).max() > _LONGEST_INTEGER:
        return None
    with suppress(pa.ArrowInvalid):
        return arrow.to_numpy(arrow.cast(unsigned, pa.uint64()), np.uint64)
    return np.array([int(text) for text in strings.to_pylist()], object)


def _cast_floats(strings: Strings) -> Array:
    return arrow.to_numpy(arrow.cast(strings, pa.float64()), np.float64)


def to_floats(strings: Strings) -> Array:
    usual = _translated(strings, FORTRAN_EXPONENTS)
    with suppress(pa.ArrowInvalid):
        _cast_floats(usual[:16])  # a failing cast is slow, so let a text column fail early
        return _cast_floats(usual)
    usual = arrow.substitute(usual, f"^{numerals.BARE_EXPONENT}$", r"\1e\2")
    is_odd = ~arrow.matches(usual, _PLAIN)
    values = _cast_floats(arrow.where(is_odd, arrow.scalar("0"), usual)).copy()
    rows = np.flatnonzero(is_odd)
    codes, distinct = arrow.encode(arrow.take(strings, rows))
    numbers = []
    for code, text in enumerate(distinct):
        if (number := numerals.to_number(text)) is None:
            raise NotNumbersError(int(rows[np.argmax(codes == code)]))
        numbers.append(number)
    values[rows] = np.array(numbers, np.float64)[codes]
    return values


def _has_decimal_commas(strings: Strings) -> bool:
    """Whether every comma in the column could be a decimal one."""
    if b"," not in arrow.parts(strings)[1].tobytes():
        return False
    return bool((arrow.matches(strings, f"^{numerals.WITH_COMMA}$") == arrow.matches(strings, "[,.]")).all())


def first_text(strings: Strings, decimal: str | None) -> str | None:
    try:
        to_numbers(
            _translated(strings, _COMMA_TO_POINT) if decimal != "." and _has_decimal_commas(strings) else strings
        )
    except NotNumbersError as error:
        return str(strings[error.row].as_py())
    return None


def line_namer(prefix: str, numbers: Sequence[int] | Array) -> Callable[[int], str]:
    return lambda row: f"{prefix}{numbers[row]}"


class Converter:
    """Converts one table's columns, and settles on the way which mark it uses for decimals."""

    def __init__(self, label: str, decimal: str | None) -> None:
        self._label, self._is_stated = label, decimal is not None
        self.decimal = decimal

    def convert(self, strings: dict[str, Strings], wanted: Wanted, where: Callable[[int], str]) -> dict[str, Column]:
        numeric = {name: column for name, column in strings.items() if not wanted[name]}
        with_commas = set() if self.decimal == "." else {n for n in numeric if _has_decimal_commas(numeric[n])}
        if with_commas and self.decimal is None:
            has_points = any(arrow.matches(column, r"^[-+]?[0-9]*\.[0-9]+$").any() for column in numeric.values())
            self._settle([numeric[name] for name in sorted(with_commas)], has_points, where)
        columns = dict(strings)
        for name, column in numeric.items():
            if self.decimal == "," and name not in with_commas:
                self._refuse_points(column, where)
            try:
                columns[name] = to_numbers(_translated(column, _COMMA_TO_POINT) if name in with_commas else column)
            except NotNumbersError as error:
                raise TextInNumbersError(where(error.row), name, column[error.row].as_py()) from None
        return columns

    def _settle(self, columns: list[Strings], has_points: bool, where: Callable[[int], str]) -> None:
        thousands = f"^{numerals.THOUSANDS_WITH.format(',')}$"
        if not has_points and any(
            (arrow.matches(column, ",") & ~arrow.matches(column, thousands)).any() for column in columns
        ):
            self.decimal = ","
            return
        row = int(arrow.matches(columns[0], ",").argmax())
        problem = f"{columns[0][row].as_py()!r} may have a decimal comma, have a thousands separator, or be text"
        remedy = "set 'read.decimal' to ',' for the first or to '.' for the last; thousands separators are never read"
        raise AmbiguousNumbersError(where(row), f"{problem}; {remedy}")

    def _refuse_points(self, column: Strings, where: Callable[[int], str]) -> None:
        suspect = arrow.matches(column, f"^{numerals.THOUSANDS_WITH.format('.')}$")
        if suspect.any() and (self._is_stated or (suspect == arrow.matches(column, r"\.")).all()):
            row = int(suspect.argmax())
            raise AmbiguousNumbersError(
                where(row),
                f"{column[row].as_py()!r} stands in a file with decimal commas, and thousands separators are never "
                "read; write the file without them, or set 'read.decimal'",
            )


def written(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, str):
        return value.strip()
    return (
        "" if value is None else json.dumps(value, default=str) if isinstance(value, bool | list | dict) else str(value)
    )
