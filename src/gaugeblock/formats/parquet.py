"""Tables in formats that carry their own types: Parquet and JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock import limits, numerals
from gaugeblock.contract.base import Read
from gaugeblock.documents import DocumentError
from gaugeblock.errors import JobError, describe, unreadable
from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Batch, Column, Numbers, Table, Wanted
from gaugeblock.formats.cells import Converter, line_namer
from gaugeblock.formats.lines import Lines, outside_window, read_lines
from gaugeblock.formats.trees import json_line, malformed
from gaugeblock.names import listing
from gaugeblock.storage.source import Source

_VALUES_IN_A_BATCH = 200_000
_NONFINITE = f"(?i:{numerals.NAN}|{numerals.INFINITY})"


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def written(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, str):
        return value.strip()
    return (
        "" if value is None else json.dumps(value, default=str) if isinstance(value, bool | list | dict) else str(value)
    )


def _as_strings(array: Any) -> arrow.Strings:
    if pa.types.is_dictionary(array.type):
        array = arrow.call("dictionary_decode", array)
    kind = array.type
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        array = arrow.substitute(arrow.cast(array, pa.string()), r"\.0+([^0-9]|$)|(\.[0-9]*[1-9])0*", r"\1\2")
    elif not (_is_number(kind) or _is_text(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind)):
        return arrow.from_texts([written(value) for value in array.to_pylist()])
    return arrow.trim(arrow.call("coalesce", arrow.cast(array, pa.string()), arrow.scalar("")))


def _is_text(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_boolean(kind))


class Parquet(Table):
    def __init__(self, source: Source, read: Read) -> None:
        super().__init__(str(source), read.decimal)
        self._source = source
        if outside_window(read):
            raise JobError(
                "upstream-contract", f"{source}: Parquet has no lines for start, end or skip_rows to cut off"
            )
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

    def batches(self, wanted: Wanted) -> Iterator[Batch]:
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
                yield Batch(columns, range(start, start := start + batch.num_rows))


def _numpy_name(kind: Any) -> str:
    return f"float{kind.bit_width}" if pa.types.is_floating(kind) else str(kind)


def _is_word(value: Any) -> bool:
    """Strict JSON has no other way than a string to write NaN or infinity."""
    return isinstance(value, str) and value not in numerals.MISSING and not re.fullmatch(_NONFINITE, value)


class JsonLines(Table):
    """One object a line. The first MiB gives the columns; a later line may leave one out, but may not add one."""

    def __init__(self, source: Source, read: Read) -> None:
        super().__init__(str(source), ".")
        self._source, self._read = source, read
        head = next(read_lines(source, read, limits.PREAMBLE_BYTES), Lines(b"", range(0)))
        self.is_large = len(head.data) >= limits.PREAMBLE_BYTES
        records = self._records(head)[0]
        self.names = list(dict.fromkeys(name for record in records for name in record))
        self.known_text = {name: cell for record in records for name, cell in record.items() if _is_word(cell)}

    def _records(self, block: Lines) -> tuple[list[dict[str, Any]], list[int]]:
        """Arrow's JSON reader would turn 64-bit integers beside floats, and dates, into something else."""
        numbered = [(n, line) for n, line in zip(block.numbers, block.data.split(b"\n"), strict=False) if line.strip()]
        records = []
        for number, line in numbered:
            try:
                records.append(json_line(line, int(number)))
            except DocumentError as error:
                raise malformed(self._source, error) from error
            if not isinstance(records[-1], dict):
                raise unreadable(f"{self.label}:{number}", "each line of JSON Lines must be an object")
        return records, [number for number, _ in numbered]

    def batches(self, wanted: Wanted) -> Iterator[Batch]:
        converter, start, known = Converter(self.label, "."), 0, set(self.names)
        for block in read_lines(self._source, self._read):
            records, numbers = self._records(block)
            if unseen := set().union(*records) - known:
                line = next(n for n, record in zip(numbers, records, strict=True) if unseen & record.keys())
                raise JobError(
                    "schema-mismatch", f"{self.label}:{line}: a long row, with {listing(sorted(unseen))} too"
                )
            columns: dict[str, Column] = {}
            strings = {}
            for name, is_text in wanted.items():
                values = [record.get(name) for record in records]
                if not is_text and set(map(type, values)) == {float}:
                    columns[name] = Numbers(np.array(values))
                else:
                    # In quotes, a string is not taken for the number that it may spell.
                    cells = [
                        json.dumps(value) if not is_text and _is_word(value) else written(value) for value in values
                    ]
                    strings[name] = arrow.from_texts(cells)
            columns |= converter.convert(strings, wanted, line_namer(f"{self.label}:", numbers))
            if records:
                yield Batch(columns, range(start, start := start + len(records)))
