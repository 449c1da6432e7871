"""Parquet."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from gaugeblock.errors import describe, unreadable
from gaugeblock.formats.arrow_table import ArrowTable
from gaugeblock.formats.batch import Table
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.storage.source import Source

_BUFFER_BYTES = 1 << 16  # for each column


def open_table(request: Request) -> Opened[Table]:
    return Parquet(request.source, request.read.decimal).opened()


class Parquet(ArrowTable):
    def __init__(self, source: Source, decimal: str | None) -> None:
        self._source = source
        with self._file() as file:
            super().__init__(Inventory(source), decimal, file.schema_arrow, file.metadata.num_rows)

    @contextmanager
    def _file(self) -> Iterator[Any]:
        with self._source.on_disk() as path:
            try:
                with (
                    pa.OSFile(os.fsencode(path)) as stream,
                    # By default Arrow fetches the whole file first.
                    parquet.ParquetFile(stream, pre_buffer=False, buffer_size=_BUFFER_BYTES) as file,
                ):
                    yield file
            except (pa.ArrowException, OSError) as error:
                raise unreadable(self._source, f"is not a whole Parquet file ({describe(error)})") from error

    def _record_batches(self, names: Sequence[str], rows: int) -> Iterator[Any]:
        use_threads = self.workers is not None and self.workers.have_cores
        with self._file() as file:
            yield from file.iter_batches(rows, columns=list(names), use_threads=use_threads)
