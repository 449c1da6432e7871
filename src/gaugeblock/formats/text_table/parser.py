"""Arrow's CSV parser, on blocks of plain delimited text."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow, scanning
from gaugeblock.formats.cells import Column, Converter, Numbers, Wanted
from gaugeblock.formats.text_table import grid, head
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.splitters import Delimited
from gaugeblock.vectors import LARGEST_EXACT_INTEGER, Array, are_integers

_ARROW_TYPES = {head.INTEGER: pa.int64(), head.FLOAT: pa.float64(), head.TEXT: pa.string()}
_NUMPY_TYPES = {head.INTEGER: np.int64, head.FLOAT: np.float64}
_STRIKES = 2  # blocks in a row that needed converting by hand, before we stop asking Arrow for numbers


@lru_cache(maxsize=64)
def _options(fields: int, types: tuple[tuple[int, str], ...], delimiter: str, quotes: bool, decimal: str) -> Any:
    return (
        csv.ReadOptions(column_names=[str(n) for n in range(fields)], use_threads=False, block_size=1 << 30),
        csv.ParseOptions(delimiter=delimiter, quote_char='"' if quotes else False, newlines_in_values=quotes),
        csv.ConvertOptions(
            column_types={str(n): _ARROW_TYPES[kind] for n, kind in types},
            include_columns=[str(n) for n, _ in types],
            null_values=numerals.MISSING,
            decimal_point=decimal,
            check_utf8=False,
        ),
    )


class Guess(NamedTuple):
    """How to ask Arrow for a block's cells. It holds all that a parse depends on, so equal guesses parse alike."""

    splitter: Delimited
    width: int
    indent: int
    spare: int
    columns: tuple[tuple[int, str], ...]  # each wanted one's place and type
    decimal: str
    tries_grid: bool
    tries_arrow: bool


class Attempt(NamedTuple):
    columns: list[Column] | None  # None unless every line is a row whose cells were read as they should be
    has_grid_failed: bool = False


class Parser:
    """Asks Arrow for numbers directly, as the types seen so far suggest, and converts strings where that fails."""

    def __init__(self, layout: Layout, wanted: Wanted, converter: Converter) -> None:
        self._wanted, self._converter = wanted, converter
        places = {name: n for n, name in enumerate(layout.names)}
        columns = tuple(
            (places[name], head.TEXT if is_text else _number_type(layout, places[name]))
            for name, is_text in wanted.items()
        )
        self._strikes = self._grid_failures = 0
        splitter = layout.splitter
        self.numbers_at = {place for place, kind in columns if kind != head.TEXT}
        suits_grid = splitter.is_plain and 0 < len(self.numbers_at) == layout.width
        shape = layout.width, layout.indent, layout.spare
        self.guess = Guess(splitter, *shape, columns, converter.decimal or ".", suits_grid, tries_arrow=True)

    def take(self, attempt: Attempt) -> dict[str, Column] | None:
        """The columns of an attempt under the present guess."""
        self._grid_failures = self._grid_failures + 1 if attempt.has_grid_failed else 0
        if self._grid_failures >= _STRIKES:
            self.guess = self.guess._replace(tries_grid=False)
        return None if attempt.columns is None else dict(zip(self._wanted, attempt.columns, strict=True))

    def careful(self, data: bytes, rows: int, where: Callable[[int], str]) -> dict[str, Column]:
        """For lines that are known to be rows."""
        guess = self.guess._replace(spare=0)
        if (direct := _direct(guess, data, rows)) is not None:
            self._strikes = 0
            return dict(zip(self._wanted, direct, strict=True))
        strings = _parse(guess._replace(columns=tuple((place, head.TEXT) for place, _ in guess.columns)), data, rows)
        if strings is None:
            problem = "a row from here on has a stray quote, or a cell before the first column"
            raise JobError("schema-mismatch", f"{where(0)}: {problem}; 'read.names' names every column")
        decimal = self._converter.decimal
        columns = self._converter.convert(dict(zip(self._wanted, strings, strict=True)), self._wanted, where)
        types = tuple(
            (place, head.FLOAT if isinstance(column, Numbers) and not are_integers(column.values) else kind)
            for (place, kind), column in zip(guess.columns, columns.values(), strict=True)
        )
        self._strikes += (types, self._converter.decimal) == (guess.columns, decimal)
        tries_arrow = self._strikes < _STRIKES
        self.guess = self.guess._replace(columns=types, decimal=self._converter.decimal or ".", tries_arrow=tries_arrow)
        return columns


def _number_type(layout: Layout, place: int) -> str:
    return head.FLOAT if head.FLOAT in layout.types(place) else head.INTEGER


def attempt(guess: Guess, data: bytes, rows: int) -> Attempt:
    """For a block as it was read."""
    has_cast_failed = False
    try:
        if guess.tries_grid and (columns := _as_grid(guess, data, rows)) is not None:
            return Attempt(columns)
    except pa.ArrowInvalid:
        has_cast_failed = True
    columns = _direct(guess, guess.splitter.normalise(data), rows) if guess.tries_arrow else None
    return Attempt(columns, has_grid_failed=guess.tries_grid and (has_cast_failed or columns is not None))


def _as_grid(guess: Guess, data: bytes, rows: int) -> list[Column] | None:
    """None unless every line is a row of plain numbers."""
    places = {kind: sorted(place for place, each in guess.columns if each == kind) for kind in _NUMPY_TYPES}
    if (places[head.INTEGER] and _may_be_hexadecimal(data)) or (guess.decimal == "," and b"." in data):
        return None
    if (bounds := grid.cell_bounds(data, guess.splitter, rows, guess.width)) is None:
        return None
    text = _respelled(data, guess.decimal)
    found: dict[int, Column] = {}
    for kind, dtype in _NUMPY_TYPES.items():
        if places[kind]:
            matrix = grid.convert(text, bounds, guess.width, places[kind], _ARROW_TYPES[kind], dtype)
            if kind == head.FLOAT and _may_have_lost_digits(matrix, text):
                return None
            found.update(zip(places[kind], map(Numbers, matrix), strict=True))
    return [found[place] for place, _ in guess.columns]


def _respelled(data: bytes, decimal: str) -> bytes | Array:
    """With decimal points, and with an E in the place of Fortran's D."""
    text: bytes | Array = data
    for letter in b"Dd":
        if letter in data:
            text = scanning.replaced(text, letter, ord("e"))
    return scanning.replaced(text, ord(","), ord(".")) if decimal == "," else text


def _direct(guess: Guess, data: bytes, rows: int) -> list[Column] | None:
    has_integers = any(kind == head.INTEGER for _, kind in guess.columns)
    if not guess.tries_arrow or (has_integers and _may_be_hexadecimal(data)):
        return None
    columns = _parse(guess, data, rows)
    if columns is None:
        return None
    for n, (_, kind) in enumerate(guess.columns):
        if kind != head.TEXT:
            columns[n] = Numbers(arrow.to_numpy(columns[n], _NUMPY_TYPES[kind]), arrow.nulls(columns[n]))
        if kind == head.FLOAT and _may_have_lost_digits(columns[n].values, data):
            return None
    return columns


def _parse(guess: Guess, data: bytes, rows: int) -> list[Any] | None:
    splitter, width, wanted = guess.splitter, guess.width, len(guess.columns)
    chosen = guess.columns + tuple((n, head.TEXT) for n in (*range(guess.indent), *range(width, width + guess.spare)))
    quotes = splitter.has_quotes and b'"' in data
    options = _options(width + guess.spare, chosen or ((0, head.TEXT),), splitter.delimiter, quotes, guess.decimal)
    try:
        table = csv.read_csv(pa.BufferReader(data), *options)
    except pa.ArrowInvalid:
        return None
    if table.num_rows != rows:
        return None
    arrays = [arrow.single(column) for column in table.columns]
    texts = [n for n, (_, kind) in enumerate(chosen) if kind == head.TEXT]
    if texts and (b" " in data or b"\t" in data or quotes):
        for n in texts:
            arrays[n] = _tidy(arrays[n])
    if any(arrow.parts(array)[1].size for array in arrays[wanted : len(chosen)]):
        return None
    return arrays[:wanted]


def _may_have_lost_digits(floats: Array, data: bytes | Array) -> bool:
    """Arrow rounds a long integer, and takes a number too large for a double for infinity."""
    largest = np.fmax.reduce(np.abs(floats.ravel()), initial=0)
    if largest < LARGEST_EXACT_INTEGER:
        return False
    block = arrow.from_offsets(np.array([0, len(data)]), data)
    return bool(np.isinf(largest) or arrow.matches(block, "(?:^|[^.0-9])[0-9]{16,}[^.0-9eE]")[0])


def _may_be_hexadecimal(data: bytes) -> bool:
    """Arrow would read `0x10` as the integer 16."""
    return bool(scanning.count(data, b"0x") or scanning.count(data, b"0X"))


def _tidy(strings: arrow.Strings) -> arrow.Strings:
    data = arrow.parts(strings)[1]
    if data.min(initial=33) > 32:
        return strings
    return arrow.trim(arrow.substitute(strings, "\r", "\n") if (data == 13).any() else strings)
