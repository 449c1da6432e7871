"""Tables of any format, as batches of columns."""

from collections.abc import Collection

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats import TEXT_TABLES, format_of
from gaugeblock.formats.batch import Table
from gaugeblock.formats.text_table.table import TextTable
from gaugeblock.storage.source import Source


def open_table(source: Source, read: Read, expected: Collection[str] = ()) -> Table:
    """`expected` holds names that the table should have. They help to tell the names line from a title."""
    form = format_of(source, read)
    if form is None or form in TEXT_TABLES:
        return TextTable(source, read, expected)
    from gaugeblock.formats import parquet as typed
    from gaugeblock.formats import xlsx as sheet

    if form == "xlsx":
        return sheet.Sheet(source, read, expected)
    if form == "parquet":
        return typed.Parquet(source, read)
    if form == "jsonl":
        return typed.JsonLines(source, read)
    raise JobError("upstream-contract", f"{source} is {form}, not a table; set 'kind', or else 'read.format'")
