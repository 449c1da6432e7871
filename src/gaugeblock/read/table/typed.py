"""Tables in formats that carry their own types: Parquet, JSON Lines and spreadsheets."""

import csv
import io
import json
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock import limits
from gaugeblock.contract.base import Read
from gaugeblock.documents import DocumentError
from gaugeblock.errors import JobError, describe, import_extra, unreadable
from gaugeblock.names import listing
from gaugeblock.read import arrow
from gaugeblock.read.lines import Lines, read_lines, split_lines
from gaugeblock.read.table.batch import Batch, Column, Numbers, Table, Wanted
from gaugeblock.read.table.cells import Converter, line_namer
from gaugeblock.read.table.text import TextTable
from gaugeblock.read.trees import json_line, malformed
from gaugeblock.storage.source import Source

_VALUES_IN_A_BATCH = 200_000


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _written(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, str):
        return value.strip()
    return (
        "" if value is None else json.dumps(value, default=str) if isinstance(value, bool | list | dict) else str(value)
    )


def _as_strings(array: Any) -> arrow.Strings:
    if pa.types.is_nested(array.type) or pa.types.is_binary(array.type):
        return arrow.from_texts([_written(value) for value in array.to_pylist()])
    return arrow.trim(arrow.call("coalesce", arrow.cast(array, pa.string()), arrow.scalar("")))


class Parquet(Table):
    def __init__(self, source: Source, read: Read) -> None:
        super().__init__(str(source))
        self._source, self._decimal = source, read.decimal
        with self._opened() as file:
            schema, self.is_large = file.schema_arrow, file.metadata.num_rows > 50_000
        self.names = list(schema.names)
        self.known_numbers = {field.name for field in schema if _is_number(field.type)}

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
        converter, start = Converter(self.label, self._decimal), 0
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


class JsonLines(Table):
    """One object a line. The first gives the columns; a later line may leave one out, but may not add one unseen."""

    def __init__(self, source: Source, read: Read) -> None:
        super().__init__(str(source))
        self._source, self._read = source, read
        head = next(read_lines(source, read, limits.PREAMBLE_BYTES), Lines(b"", range(0)))
        self.is_large = len(head.data) >= limits.PREAMBLE_BYTES
        self.names = list(dict.fromkeys(name for record in self._records(head)[0] for name in record))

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
                    strings[name] = arrow.from_texts([_written(value) for value in values])
            columns |= converter.convert(strings, wanted, line_namer(f"{self.label}:", numbers))
            if records:
                yield Batch(columns, range(start, start := start + len(records)))


class Sheet(TextTable):
    """A worksheet, read as the CSV file that it would be saved as, so that the same rules find its table."""

    def __init__(self, source: Source, read: Read, expected: Collection[str]) -> None:
        self._saved = _saved_as_csv(source, read.sheet)
        super().__init__(source, read.model_copy(update={"delimiter": ",", "encoding": "utf-8"}), expected)

    def _blocks(self, size: int) -> Generator[Lines, None, None]:
        return split_lines(io.BytesIO(self._saved), self.label, self._read, size, quoted=True)


def _saved_as_csv(source: Source, sheet: str | int | None) -> bytes:
    calamine = import_extra("python_calamine", "excel")
    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.read_bytes()))
        sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
    except calamine.CalamineError as error:
        raise unreadable(source, f"is not a whole workbook ({describe(error)})") from error
    used = [name for name, each in sheets.items() if each.height] or list(sheets)
    if sheet is None and len(used) > 1:
        raise unreadable(source, f"has several sheets ({listing(used)}); name one with 'read.sheet'")
    name = used[0] if sheet is None else str(sheet)
    if name not in sheets and isinstance(sheet, int) and 1 <= sheet <= len(sheets):
        name = list(sheets)[sheet - 1]
    if name not in sheets:
        raise JobError("schema-mismatch", f"{source} has no sheet {name!r} (it has: {listing(sheets)})")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_shown_cell, row) for row in sheets[name].to_python())
    return text.getvalue().encode()


def _shown_cell(value: Any) -> str:
    # A workbook stores every number as a float; a key such as 7 must not become 7.0.
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else _written(value)
