"""Rows held for a join. A text column of one value, which long tables are full of, is kept as that value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow, fingerprints
from gaugeblock.formats.arrow_cells import is_text
from gaugeblock.formats.batch import Batch, join_columns, take_column
from gaugeblock.formats.cells import Column, Numbers
from gaugeblock.vectors import Array

_INDEX_BYTES_A_ROW = 40


class Repeated(NamedTuple):
    value: str

    def strings(self, rows: int) -> arrow.Strings:
        data = self.value.encode()
        return arrow.from_offsets(np.arange(rows + 1, dtype=np.int32) * len(data), data * rows)


def _expanded(column: Column, rows: int) -> Column:
    return column.strings(rows) if isinstance(column, Repeated) else column


def expanded(batch: Batch) -> Batch:
    columns = {name: _expanded(column, len(batch)) for name, column in batch.columns.items()}
    return Batch(columns, batch.positions, batch.fingerprints)


def gathered(column: Column, rows: Array) -> Column:
    return column.strings(len(rows)) if isinstance(column, Repeated) else take_column(column, rows)


class Held:
    def __init__(self) -> None:
        self._batches: list[Batch] = []
        self.size = 0

    def add(self, batch: Batch) -> None:
        """It holds copies, since the allocator would keep what a parser's thread made for that thread."""
        columns = dict(batch.columns)
        for name, column in columns.items():
            if isinstance(column, Repeated):
                continue
            if isinstance(column, Numbers):
                columns[name] = column._replace(values=column.values.copy())
                self.size += column.values.nbytes
            elif is_text(column) and fingerprints.constant(column):
                columns[name] = Repeated(column[0].as_py())
            else:
                columns[name] = pa.concat_arrays([column])
                self.size += column.nbytes
        self._batches.append(Batch(columns, batch.positions, batch.fingerprints))
        self.size += _INDEX_BYTES_A_ROW * len(batch)

    def release(self) -> Iterator[Batch]:
        self._batches.reverse()
        while self._batches:
            yield self._batches.pop()

    def whole(self) -> Batch:
        """One batch, built a column at a time so that only one is ever held twice. Nothing is held afterwards."""
        sizes = [len(batch) for batch in self._batches]
        names = list(self._batches[0].columns)
        columns = {name: _joined([batch.columns.pop(name) for batch in self._batches], sizes) for name in names}
        rows = Batch.joined(self._batches)
        self._batches, self.size = [], 0
        return Batch(columns, rows.positions, rows.fingerprints)


def _joined(parts: Sequence[Column], sizes: Sequence[int]) -> Column:
    if all(isinstance(part, Repeated) for part in parts) and len(set(parts)) == 1:
        return parts[0]
    return join_columns([_expanded(part, size) for part, size in zip(parts, sizes, strict=True)])
