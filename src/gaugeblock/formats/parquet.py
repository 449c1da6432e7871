"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.contract.base import Read
from gaugeblock.errors import describe, unreadable
from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Table
from gaugeblock.formats.cells import Column, Converter, Numbers, Wanted, line_namer, written
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.storage.source import Source

_VALUES_IN_A_BATCH = 200_000


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _as_strings(array: Any) -> arrow.Strings:
    if pa.types.is_dictionary(array.type):
        array = arrow.decoded(array)
    kind = array.type
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        array = arrow.substitute(arrow.cast(array, pa.string()), r"\.0+([^0-9]|$)|(\.[0-9]*[1-9])0*", r"\1\2")
    elif not (_is_number(kind) or _is_text(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind)):
        return arrow.from_texts([written(value) for value in array.to_pylist()])
    return arrow.trim(arrow.blank_for_null(arrow.cast(array, pa.string())))


def _is_text(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_boolean(kind))


def open_table(request: Request) -> Opened[Table]:
    return Parquet(request.source, request.read).opened()


class Parquet(Table):
    def __init__(self, source: Source, read: Read) -> None:
        super().__init__(Inventory(source), read.decimal)
        self._source = source
        with self._opened() as file:
            schema, self.is_large = file.schema_arrow, file.metadata.num_rows > 50_000
        self.names = list(schema.names)
        self.known_numbers = {field.name for field in schema if _is_number(field.type)}
        self.known_text = {field.name: f"type {field.type}" for field in schema if _is_text(field.type)}

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from pyarrow import parquet

        with self._source.on_disk() as path:
            try:
                with parquet.ParquetFile(path) as file:
                    yield file
            except (pa.ArrowException, OSError) as error:
                raise unreadable(self.label, f"is not a whole Parquet file ({describe(error)})") from error

    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        converter, start = Converter(self.label, self.decimal), 0
        with self._opened() as file:
            for batch in file.iter_batches(max(1000, _VALUES_IN_A_BATCH // (len(wanted) or 1)), columns=list(wanted)):
                columns: dict[str, Column] = {}
                strings = {}
                for name, is_text in wanted.items():
                    array = batch.column(name)
                    if name in self.known_numbers and not is_text:
                        columns[name] = Numbers(
                            arrow.to_numpy(array, np.dtype(_numpy_name(array.type))), arrow.nulls(array)
                        )
                    else:
                        strings[name] = _as_strings(array)
                rows = range(start + 1, start + 1 + batch.num_rows)
                columns |= converter.convert(strings, wanted, line_namer(f"{self.label}, row ", rows))
                start += batch.num_rows
                yield batch.num_rows, columns


def _numpy_name(kind: Any) -> str:
    return f"float{kind.bit_width}" if pa.types.is_floating(kind) else str(kind)
