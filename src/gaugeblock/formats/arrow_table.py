"""A table whose columns have Arrow's types, as Parquet's and a data frame's do."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow_cells import as_numbers, as_strings, is_number, plain
from gaugeblock.formats.batch import Aside, Table
from gaugeblock.formats.cells import Column, Converter, Numbers, Wanted, line_namer
from gaugeblock.formats.inventory import Inventory

UNNAMED_INDEX = "__index_level_0__"  # as pandas calls it
_VALUES_IN_A_BATCH = 200_000
_NULL = "\0null"  # no text that a table would hold
_LARGE_ROWS = 50_000
_DIGITS_OF_A_DOUBLE = 15
_OF_THE_WRITER = (b"pandas", b"ARROW:", b"PARQUET:", b"org.apache.", b"_PL_", b"writer.", b"parquet.")


class ArrowTable(Table):
    """A string stays a string. Dates, durations and nested cells are handed on as a CSV file would spell them."""

    is_typed = True

    def __init__(self, inventory: Inventory, decimal: str | None, schema: Any, rows: int) -> None:
        super().__init__(inventory, decimal)
        self.is_large = rows > _LARGE_ROWS
        self.names = list(schema.names)
        types = {field.name: _stored(field.type) for field in schema}
        self.stored_types = types
        self.known_numbers = {name for name, kind in types.items() if is_number(kind) or pa.types.is_decimal(kind)}
        self.known_text = {name: example for name, kind in types.items() if (example := _example(kind))}
        self.preamble = [Aside(0, n, text, is_title=True) for n, text in enumerate(_metadata_lines(schema), 1)]
        self._ranges = _pandas_ranges(schema)
        if UNNAMED_INDEX in types and pa.types.is_integer(types[UNNAMED_INDEX]) and self._counts_rows(UNNAMED_INDEX):
            self.names.remove(UNNAMED_INDEX)
        self.names += self._ranges
        self.known_numbers.update(self._ranges)
        self.index = [*(name for name in _pandas_index(schema) if name in self.names), *self._ranges]

    @abstractmethod
    def _record_batches(self, names: Sequence[str], rows: int) -> Iterator[Any]:
        """These columns, at most so many rows at a time."""

    def _counts_rows(self, name: str) -> bool:
        start = 0
        for batch in self._record_batches([name], _VALUES_IN_A_BATCH):
            values, missing = as_numbers(batch.column(0))
            if missing is not None or (values != np.arange(start, start + len(values))).any():
                return False
            start += len(values)
        return True

    def _as_text(self, array: Any, is_wanted_as_text: bool) -> arrow.Strings:
        is_string = "string" in str(array.type) and not pa.types.is_nested(array.type)
        if self.is_verbatim and is_wanted_as_text and is_string:
            return arrow.filled(arrow.cast(array, pa.string()), _NULL)
        return as_strings(array)

    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        converter, start = Converter(self.label, self.decimal), 0
        stored = [name for name in wanted if name not in self._ranges]
        for batch in self._record_batches(stored, max(1000, _VALUES_IN_A_BATCH // max(1, len(stored)))):
            stop = start + batch.num_rows
            arrays = {name: plain(batch.column(name)) for name in stored}
            for name in wanted.keys() & self._ranges.keys():
                first, step = self._ranges[name]
                arrays[name] = arrow.from_numpy(first + step * np.arange(start, stop))
            numbers = {name for name in wanted if not wanted[name] and is_number(arrays[name].type)}
            as_stored = {name for name in self.left_as_stored if wanted.get(name)}
            others = (name for name in arrays if name not in numbers and name not in as_stored)
            strings = {name: self._as_text(arrays[name], wanted[name]) for name in others}
            columns = converter.convert(strings, wanted, line_namer(f"{self.label}, row ", range(start + 1, stop + 1)))
            for name, array in arrays.items():
                if name in numbers:
                    columns[name] = as_numbers(array)
                elif name in as_stored:
                    columns[name] = array
                elif pa.types.is_decimal(array.type) and not wanted[name]:
                    columns[name] = _with_every_digit(columns[name], strings[name])
            start = stop
            yield batch.num_rows, columns


def _pandas_index(schema: Any) -> list[Any]:
    """Each level: the name of a column, or the description of a range."""
    described = (schema.metadata or {}).get(b"pandas")
    return list(json.loads(described).get("index_columns", ())) if described else []


def _pandas_ranges(schema: Any) -> dict[str, tuple[int, int]]:
    """pandas keeps an index of evenly spaced integers in the metadata alone. Each one's start and step."""
    ranges = {}
    for index in _pandas_index(schema):
        if isinstance(index, dict) and (index["name"], index["start"], index["step"]) != (None, 0, 1):
            name = str(index["name"])
            if index["name"] is None or name in schema.names:
                name = UNNAMED_INDEX
            ranges[name] = index["start"], index["step"]
    return ranges


def _metadata_lines(schema: Any) -> Iterator[str]:
    """What its author attached to the table and its columns, such as units, stands where a preamble would."""
    holders: list[tuple[str, Mapping[bytes, bytes] | None]] = [("", schema.metadata)]
    holders += [(f"{field.name} ", field.metadata) for field in schema]
    for owner, metadata in holders:
        for key, value in sorted((metadata or {}).items()):
            if not key.startswith(_OF_THE_WRITER) and value != b"{}":
                text = (key + b": " + value).decode(errors="backslashreplace").replace("\0", r"\0")
                yield " ".join((owner + text).split())


def _stored(kind: Any) -> Any:
    if isinstance(kind, pa.BaseExtensionType):
        return _stored(kind.storage_type)
    return _stored(kind.value_type) if pa.types.is_dictionary(kind) else kind


def _example(kind: Any) -> str | None:
    """A cell that shows what sort of text a column of this type holds; None for numbers."""
    if is_number(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind):
        return None
    if pa.types.is_nested(kind):
        return "[]"
    if pa.types.is_duration(kind):
        return "1s"
    return "2000-01-01" if pa.types.is_timestamp(kind) or pa.types.is_date(kind) else f"type {kind}"


def _with_every_digit(column: Numbers, strings: arrow.Strings) -> Numbers:
    long = np.flatnonzero(arrow.matches(strings, rf"[1-9](?:\.?[0-9]){{{_DIGITS_OF_A_DOUBLE - 1},}}\.?[1-9]"))
    if column.values.dtype.kind != "f" or not len(long):
        return column
    values = column.values.astype(object)
    values[long] = [Decimal(text) for text in arrow.take(strings, long).to_pylist()]
    return column._replace(values=values)
