"""Arrow's CSV parser, on blocks of plain delimited text."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats.cells import FORTRAN_EXPONENTS, Column, Converter, Numbers, Wanted
from gaugeblock.formats.text_table import grid, head
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.splitters import BLANKS, Delimited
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


class Parser:
    """Asks Arrow for numbers directly, as the types seen so far suggest, and converts strings where that fails."""

    def __init__(self, layout: Layout, wanted: Wanted, converter: Converter) -> None:
        self._layout, self._wanted, self._converter = layout, wanted, converter
        places = {name: n for n, name in enumerate(layout.names)}
        self._places = {name: places[name] for name in wanted}
        self._types = {
            name: head.TEXT if is_text else head.FLOAT if head.FLOAT in layout.types(places[name]) else head.INTEGER
            for name, is_text in wanted.items()
        }
        self._strikes = self._grid_failures = 0
        splitter = layout.splitter
        is_plain = splitter is BLANKS or (type(splitter) is Delimited and splitter.delimiter in ",;|\t")
        self._suits_grid = (
            is_plain and len(wanted) == layout.width and not any(wanted.values()) and converter.decimal != ","
        )
        self.numbers_at = {place for name, place in self._places.items() if not wanted[name]}

    def as_grid(self, data: bytes, rows: int) -> dict[str, Column] | None:
        """For a block as it was read. None unless every line is a row of plain numbers."""
        if not self._suits_grid or not self._types:
            return None
        if (b"D" in data or b"d" in data) and head.FLOAT in self._types.values():
            data = data.translate(FORTRAN_EXPONENTS)
        width = self._layout.width
        columns: dict[str, Column] = {}
        if (
            b"x" in data
            or b"X" in data
            or (bounds := grid.cell_bounds(data, self._layout.splitter, rows, width)) is None
        ):
            return None
        for kind, dtype in _NUMPY_TYPES.items():
            if names := [name for name in self._layout.names if self._types.get(name) == kind]:
                places = [self._places[name] for name in names]
                try:
                    matrix = grid.convert(data, bounds, width, places, _ARROW_TYPES[kind], dtype)
                except pa.ArrowInvalid:
                    self._grid_failures += 1
                    self._suits_grid = self._grid_failures < _STRIKES
                    return None
                if kind == head.FLOAT and _may_have_lost_digits(matrix, data):
                    return None
                columns.update(zip(names, map(Numbers, matrix), strict=True))
        return columns

    def direct(self, data: bytes, rows: int, spare: int = 0) -> dict[str, Column] | None:
        """None unless every line is a row whose cells Arrow reads as they should be read."""
        if self._strikes >= _STRIKES or (head.INTEGER in self._types.values() and _may_be_hexadecimal(data)):
            return None
        arrays = self._parse(data, rows, self._types, spare)
        if arrays is None:
            return None
        columns: dict[str, Column] = {}
        for name, kind in self._types.items():
            array = columns[name] = arrays[name]
            if kind != head.TEXT:
                columns[name] = Numbers(arrow.to_numpy(array, _NUMPY_TYPES[kind]), arrow.nulls(array))
            if kind == head.FLOAT and _may_have_lost_digits(columns[name].values, data):
                return None
        return columns

    def careful(self, data: bytes, rows: int, where: Callable[[int], str]) -> dict[str, Column]:
        """For lines that are known to be rows."""
        if (columns := self.direct(data, rows)) is not None:
            self._strikes = 0
            return columns
        strings = self._parse(data, rows, dict.fromkeys(self._types, head.TEXT), 0)
        if strings is None:
            problem = "a row from here on has a stray quote, or a cell before the first column"
            raise JobError("schema-mismatch", f"{where(0)}: {problem}; 'read.names' names every column")
        before = dict(self._types), self._converter.decimal
        columns = self._converter.convert(strings, self._wanted, where)
        for name, column in columns.items():
            if isinstance(column, Numbers) and not are_integers(column.values):
                self._types[name] = head.FLOAT
        self._strikes += before == (self._types, self._converter.decimal)
        return columns

    def _parse(self, data: bytes, rows: int, types: dict[str, str], spare: int) -> dict[str, Any] | None:
        splitter, width = self._layout.splitter, self._layout.width
        chosen = [(self._places[name], kind) for name, kind in types.items()]
        chosen += [(n, head.TEXT) for n in (*range(self._layout.indent), *range(width, width + spare))]
        quotes = splitter.has_quotes and b'"' in data
        decimal = self._converter.decimal or "."
        options = _options(width + spare, tuple(chosen or [(0, head.TEXT)]), splitter.delimiter, quotes, decimal)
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
        if any(arrow.parts(array)[1].size for array in arrays[len(types) : len(chosen)]):
            return None
        return dict(zip(types, arrays, strict=False))


def _may_have_lost_digits(floats: Array, data: bytes) -> bool:
    """Arrow rounds a long integer, and takes a number too large for a double for infinity."""
    largest = max(np.fmax.reduce(floats, None, initial=0), -np.fmin.reduce(floats, None, initial=0))
    if largest < LARGEST_EXACT_INTEGER:
        return False
    block = arrow.from_offsets(np.array([0, len(data)]), data)
    return bool(np.isinf(largest) or arrow.matches(block, "(?:^|[^.0-9])[0-9]{16,}[^.0-9eE]")[0])


def _may_be_hexadecimal(data: bytes) -> bool:
    """Arrow would read `0x10` as the integer 16."""
    return (b"x" in data and b"0x" in data) or (b"X" in data and b"0X" in data)


def _tidy(strings: arrow.Strings) -> arrow.Strings:
    data = arrow.parts(strings)[1]
    if data.min(initial=33) > 32:
        return strings
    return arrow.trim(arrow.substitute(strings, "\r", "\n") if (data == 13).any() else strings)
