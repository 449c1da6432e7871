"""Arrow's and polars' tables and series. Every other table in memory becomes one of these."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow_cells import is_number
from gaugeblock.formats.arrow_table import ArrowTable
from gaugeblock.formats.batch import Table
from gaugeblock.formats.dataset import SOLE_NAME
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.values import UnsupportedValueError, value_of
from gaugeblock.formats.values.arrow_types import cells_of, in_usual_type
from gaugeblock.formats.values.trees import as_tree


def open_table(request: Request) -> Opened[Table]:
    return Frame(request, value_of(request, _table)).opened()


def _table(value: Any) -> Any:
    if not hasattr(value, "schema"):
        return usual_table([getattr(value, "name", "") or SOLE_NAME], [_in_arrow(value)])
    if not isinstance(value, pa.Table | pa.RecordBatch):
        return usual_table(value.columns, [_in_arrow(series) for series in value.get_columns()])
    table = usual_table(value.column_names, value.columns)
    fields = [field.with_type(kind) for field, kind in zip(value.schema, table.schema.types, strict=True)]
    return pa.Table.from_arrays(table.columns, schema=pa.schema(fields, value.schema.metadata))


def _in_arrow(series: Any) -> Any:
    if isinstance(series, pa.Array | pa.ChunkedArray):
        return series
    if str(series.dtype) in ("Object", "Int128", "UInt128"):  # Arrow would get addresses, or nothing that it knows
        raise UnsupportedValueError(f"the column {series.name!r} is of type {series.dtype}; cast it to another")
    return series.to_arrow()


def usual_table(names: Sequence[str], columns: Sequence[Any]) -> Any:
    if len(set(names)) < len(names):
        raise UnsupportedValueError(f"two columns are named {Counter(names).most_common(1)[0][0]!r}; rename one")
    usual = [in_usual_type(name, column) for name, column in zip(names, columns, strict=True)]
    return pa.Table.from_arrays(usual, names=list(names))


def with_index(table: Any, names: Sequence[str]) -> Any:
    """Marked as pandas marks it, so that a failure names a row by these columns."""
    return table.replace_schema_metadata({"pandas": json.dumps({"index_columns": names})}) if names else table


def _sort_of(kind: Any) -> str | None:
    """A file may spell a number as text, but in memory 1.5 is not "1.5". A column of nulls could be of any sort."""
    if is_number(kind) or pa.types.is_decimal(kind):
        return "numbers"
    if pa.types.is_null(kind):
        return None
    return "booleans" if pa.types.is_boolean(kind) else "text, dates or lists"


class Frame(ArrowTable):
    def __init__(self, request: Request, table: Any) -> None:
        self._table = table
        super().__init__(Inventory(request.source), ".", table.schema, table.num_rows)
        for name, kind in zip(table.column_names, table.schema.types, strict=True):
            if sort := _sort_of(kind):
                self.inventory.must_be_alike(f"the column {name!r} is of another type", sort)

    def _record_batches(self, names: Sequence[str], rows: int) -> Iterator[Any]:
        yield from self._table.select(names).to_batches(rows)

    def arrays(self) -> dict[str, Any]:
        """Each column whole."""
        columns = {name: arrow.single(self._table[name]) for name in self.names if name not in self._ranges}
        for name, (first, step) in self._ranges.items():
            columns[name] = arrow.from_numpy(first + step * np.arange(self._table.num_rows))
        return columns

    def as_lists(self) -> dict[str, list[Any]]:
        """For a table inside plain data. A missing number is NaN there, since a null would pass unasked."""
        lists = {}
        for name, column in self.arrays().items():
            cells = as_tree(column.to_pylist()) if pa.types.is_decimal(column.type) else cells_of(column)
            lists[name] = [math.nan if cell is None else cell for cell in cells] if is_number(column.type) else cells
        if self.preamble:
            lists["#metadata"] = [line.text for line in self.preamble]
        return lists
