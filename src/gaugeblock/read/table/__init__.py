"""Tables of any format, as batches of columns."""

from collections.abc import Collection

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.read.formats import TEXT_TABLES, format_of
from gaugeblock.read.table.batch import Table
from gaugeblock.read.table.text import TextTable
from gaugeblock.storage.source import Source


def open_table(source: Source, read: Read, expected: Collection[str] = ()) -> Table:
    """`expected` holds names that the table should have. They help to tell the names line from a title."""
    form = format_of(source, read)
    if form is None or form in TEXT_TABLES:
        return TextTable(source, read, expected)
    from gaugeblock.read.table import sheet, typed

    if form == "xlsx":
        return sheet.Sheet(source, read, expected)
    if form == "parquet":
        return typed.Parquet(source, read)
    if form == "jsonl":
        return typed.JsonLines(source, read)
    raise JobError("upstream-contract", f"{source} is {form}, not a table; set 'kind', or else 'read.format'")
