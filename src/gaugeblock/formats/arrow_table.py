"""A table whose columns have Arrow's types, as Parquet's and a data frame's do."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Aside, Table
from gaugeblock.formats.cells import Column, Converter, Numbers, Wanted, line_namer, written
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
        self.known_numbers = {name for name, kind in types.items() if _is_number(kind) or pa.types.is_decimal(kind)}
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
            values, missing = _as_numbers(batch.column(0))
            if missing is not None or (values != np.arange(start, start + len(values))).any():
                return False
            start += len(values)
        return True

    def _as_text(self, array: Any, is_wanted_as_text: bool) -> arrow.Strings:
        if (
            self.is_verbatim
            and is_wanted_as_text
            and "string" in str(array.type)
            and not pa.types.is_nested(array.type)
        ):
            return arrow.filled(arrow.cast(array, pa.string()), _NULL)
        return _as_strings(array)

    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        converter, start = Converter(self.label, self.decimal), 0
        stored = [name for name in wanted if name not in self._ranges]
        for batch in self._record_batches(stored, max(1000, _VALUES_IN_A_BATCH // max(1, len(stored)))):
            rows = np.arange(start, start + batch.num_rows)
            arrays = {name: _plain(batch.column(name)) for name in stored}
            for name in wanted.keys() & self._ranges.keys():
                first, step = self._ranges[name]
                arrays[name] = arrow.from_numpy(first + step * rows)
            numbers = {name for name in wanted if not wanted[name] and _is_number(arrays[name].type)}
            strings = {
                name: self._as_text(array, wanted[name]) for name, array in arrays.items() if name not in numbers
            }
            columns = converter.convert(strings, wanted, line_namer(f"{self.label}, row ", rows + 1))
            for name, array in arrays.items():
                if name in numbers:
                    columns[name] = _as_numbers(array)
                elif pa.types.is_decimal(array.type) and not wanted[name]:
                    columns[name] = _with_every_digit(columns[name], strings[name])
            start += batch.num_rows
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


def _plain(array: Any) -> Any:
    if isinstance(array.type, pa.BaseExtensionType):
        return _plain(array.storage)
    return _plain(arrow.decoded(array)) if pa.types.is_dictionary(array.type) else array


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _example(kind: Any) -> str | None:
    """A cell that shows what sort of text a column of this type holds; None for numbers."""
    if _is_number(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind):
        return None
    if pa.types.is_nested(kind):
        return "[]"
    if pa.types.is_duration(kind):
        return "1s"
    return "2000-01-01" if pa.types.is_timestamp(kind) or pa.types.is_date(kind) else f"type {kind}"


def _as_numbers(array: Any) -> Numbers:
    dtype = f"float{array.type.bit_width}" if pa.types.is_floating(array.type) else str(array.type)
    return Numbers(arrow.to_numpy(array, np.dtype(dtype)), arrow.nulls(array))


def _with_every_digit(column: Numbers, strings: arrow.Strings) -> Numbers:
    long = np.flatnonzero(arrow.matches(strings, rf"[1-9](?:\.?[0-9]){{{_DIGITS_OF_A_DOUBLE - 1},}}\.?[1-9]"))
    if column.values.dtype.kind != "f" or not len(long):
        return column
    values = column.values.astype(object)
    values[long] = [Decimal(text) for text in arrow.take(strings, long).to_pylist()]
    return column._replace(values=values)


def _as_strings(array: Any) -> arrow.Strings:
    kind = array.type
    if _is_number(kind) and not array.null_count:
        return arrow.cast(array, pa.string())
    if _is_list(kind) and pa.types.is_floating(kind.value_type):
        return _lists_of_floats(array)
    if pa.types.is_nested(kind):
        return arrow.from_texts([written(value) for value in _as_data(array)])
    if pa.types.is_duration(kind):
        counts = arrow.cast(array.view(pa.int64()), pa.string())
        strings = arrow.joined([counts, arrow.scalar(kind.unit)], "")
    elif pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        # The values of a column with a zone are in UTC, so no database of zones is needed.
        has_zone = pa.types.is_timestamp(kind) and kind.tz is not None
        strings = arrow.cast(array.view(pa.timestamp(kind.unit)) if has_zone else array, pa.string())
        if kind.unit != "s":  # then every cell has a fraction
            strings = arrow.trim_end(arrow.trim_end(strings, "0"), ".")
        strings = arrow.joined([strings, arrow.scalar("Z")], "") if has_zone else strings
    elif "binary" in str(kind) or pa.types.is_interval(kind):
        return arrow.from_texts([written(value) for value in array.to_pylist()])
    else:
        strings = arrow.cast(array, pa.string())
    return arrow.trim(arrow.filled(strings, ""))


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _lists_of_floats(array: Any) -> arrow.Strings:
    """As JSON, without a Python object for each number."""
    values, missing = _as_numbers(array.flatten())
    with np.errstate(invalid="ignore"):
        values = values.astype(np.float64)
        is_whole = values == np.rint(values)
    members = arrow.cast(arrow.from_numpy(values), pa.string())
    if is_whole.any():
        members = arrow.substitute(members, "^-?[0-9]+$", r"\0.0")
    if not np.isfinite(values).all():
        members = arrow.substitute(arrow.substitute(members, "inf", "Infinity"), "-?nan", "NaN")
    if missing is not None:
        members = arrow.where(missing, arrow.scalar("null"), members)
    inside = arrow.members_joined(arrow.list_offsets(array), members, ", ")
    cells = arrow.joined([arrow.scalar("["), inside, arrow.scalar("]")], "")
    is_null = arrow.nulls(array)
    return cells if is_null is None else arrow.where(is_null, arrow.scalar(""), cells)


def _as_data(array: Any) -> list[Any]:
    """`to_pylist`, but with dates and durations as text: in nanoseconds Python has no type for them."""
    array = _plain(array)
    kind = array.type
    if pa.types.is_null(kind) or not (pa.types.is_nested(kind) or pa.types.is_temporal(kind)):
        return list(array.to_pylist())
    if pa.types.is_struct(kind):
        fields = {field.name: _as_data(values) for field, values in zip(kind, array.flatten(), strict=True)}
        cells: list[Any] = [{name: values[row] for name, values in fields.items()} for row in range(len(array))]
    elif pa.types.is_fixed_size_list(kind):
        items, size = _as_data(array.values), kind.list_size
        cells = [items[row * size : (row + 1) * size] for row in range(array.offset, array.offset + len(array))]
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_map(kind):
        offsets = array.offsets.to_pylist()
        items = _as_data(array.values[offsets[0] : offsets[-1]])
        cells = [items[start - offsets[0] : stop - offsets[0]] for start, stop in pairwise(offsets)]
    else:
        cells = (_as_strings(array) if pa.types.is_temporal(kind) else array).to_pylist()
    is_null = arrow.nulls(array)
    return cells if is_null is None else [None if null else cell for cell, null in zip(cells, is_null, strict=True)]
