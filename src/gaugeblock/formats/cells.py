"""Turning a column of strings into numbers, in bulk."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.vectors import LARGEST_EXACT_INTEGER, Array

FORTRAN_EXPONENTS = bytes.maketrans(b"dD", b"ee")
_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_LONGEST_INTEGER = 300


Wanted = Mapping[str, bool]  # column name → whether to read it as text
Column = Any  # Numbers, Strings, or an Arrow array that its table has `left_as_stored`


class Numbers(NamedTuple):
    """A numeric column. It holds integers only if every finite number in it was written as one."""

    values: Array
    missing: Array | None = None

    def select(self, rows: Array | slice) -> "Numbers":
        return Numbers(self.values[rows], None if self.missing is None else self.missing[rows])

    def missing_mask(self) -> Array:
        return np.zeros(len(self.values), bool) if self.missing is None else self.missing


def _about_commas(cell: str) -> str:
    if "," not in cell:
        return ""
    if re.fullmatch(r"[-+]?[0-9]{1,3}(,[0-9]{3})+(\.[0-9]*)?", cell):
        return "; thousands separators are never read"
    if numerals.to_number(cell.replace(",", ".")) is not None:
        return ", which has a decimal comma; write one decimal mark throughout, and 'read.decimal' says which"
    return ""


class TextInNumbersError(JobError):
    def __init__(self, where: str, column: str, cell: str) -> None:
        problem = f"the numeric column {column!r} holds {cell[:80]!r}{_about_commas(cell.strip())}"
        super().__init__("schema-mismatch", f"{where}: {problem}")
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
    if integers is not None:
        return Numbers(integers, missing)
    if (usual := _usual_complex(strings)) is not None:
        return Numbers(usual, missing)
    try:
        return Numbers(_keeping_integers(to_floats(strings), strings), missing)
    except NotNumbersError:
        if not arrow.matches(strings, f"^{numerals.COMPLEX}$").any():
            raise
    return Numbers(_one_by_one(strings, np.arange(len(strings)), _complex_or_real, np.complex128), missing)


def _keeping_integers(floats: Array, strings: Strings) -> Array:
    """Integers stay integers beside a NaN, and wherever a double would round them."""
    finite = np.isfinite(floats)
    is_large = np.abs(floats) >= LARGEST_EXACT_INTEGER
    if not is_large.any() and (finite.all() or (floats[finite] % 1).any()):
        return floats
    is_integer = arrow.matches(strings, f"^{numerals.INTEGER}$") & finite
    if not (is_integer == finite).all() and not (is_integer & is_large).any():
        return floats
    mixed, rows = floats.astype(object), np.flatnonzero(is_integer)
    mixed[rows] = [int(text) for text in arrow.take(strings, rows).to_pylist()]
    return mixed


def _usual_complex(strings: Strings) -> Array | None:
    """If every cell has two finite parts, as `(1.5-2j)` and `1.5-2i` do."""
    both = rf"{numerals.PLAIN}[-+]{numerals.DIGITS}(?:[eE][-+]?[0-9]+)?[ij]"
    if not strings[0].as_py().endswith(("i", "j", ")")):
        return None
    if not arrow.matches(strings, rf"^(?:{both}|\({both}\))$").all():
        return None
    offsets, text = arrow.parts(arrow.trim(strings, "()ij"))
    starts_a_part = np.append((text == ord("+")) | (text == ord("-")), True)
    starts_a_part[1:-1] &= text[:-1] <= ord("9")  # and so is no exponent's sign
    starts_a_part[offsets] = True
    values = _cast_floats(arrow.from_offsets(np.flatnonzero(starts_a_part), text))
    return values.view(np.complex128) if np.isfinite(values).all() else None


def _complex_or_real(text: str) -> complex | None:
    if text.startswith("*"):
        return None  # no complex number could keep the mark of an overflow
    return numerals.to_number(text) if numerals.is_number(text) else numerals.to_complex(text)


def _one_by_one(strings: Strings, rows: Array, convert: Callable[[str], Any], dtype: Any) -> Array:
    codes, distinct = arrow.encode(arrow.take(strings, rows))
    numbers = []
    for code, text in enumerate(distinct):
        if (number := convert(text)) is None:
            raise NotNumbersError(int(rows[np.argmax(codes == code)]))
        numbers.append(number)
    return np.asarray(np.array(numbers, dtype)[codes])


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
    try:
        _cast_floats(usual[:16])  # a failing cast is slow, so let a text column fail early
        values = _cast_floats(usual)
        is_odd = np.isinf(values)
    except pa.ArrowInvalid:
        is_odd = ~arrow.matches(usual, f"^{numerals.PLAIN}$")
        values = _cast_floats(arrow.where(is_odd, arrow.scalar("0"), usual))
        is_odd |= np.isinf(values)  # an infinity, or a number too large for a double
    if not is_odd.any():
        return values

    @cache
    def is_borne_out(decimals: int) -> bool:
        return bool(arrow.matches(strings, numerals.with_lettered_exponent(decimals)).any())

    def odd_number(text: str) -> float | None:
        doubtful = re.fullmatch(numerals.DOUBTFUL_EXPONENT, text)
        if re.fullmatch(numerals.INTEGER, text) or (doubtful and is_borne_out(len(doubtful[1]))):
            return numerals.fortran_float(text)
        return numerals.to_number(text)

    values, rows = values.copy(), np.flatnonzero(is_odd)
    values[rows] = _one_by_one(strings, rows, odd_number, np.float64)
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
            has_points = any(arrow.matches(column, f"^{numerals.WITH_POINT}$").any() for column in numeric.values())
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
    if value is None:
        return ""
    return json.dumps(value, default=str) if isinstance(value, bool | list | dict) else str(value)
