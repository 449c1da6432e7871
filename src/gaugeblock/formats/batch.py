"""What every table reader gives."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock.contract.base import Read
from gaugeblock.formats import Shape, arrow
from gaugeblock.formats.arrow_cells import spelled
from gaugeblock.formats.cells import Column, Numbers, Wanted, first_text
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.opening import Opened, read_whole
from gaugeblock.formats.workers import Workers
from gaugeblock.storage.source import Source
from gaugeblock.vectors import Array, concatenate

OTHER_LINE = "other line"  # the sort of part that an `Aside` is


def join_columns(columns: Sequence[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    if not isinstance(columns[0], Numbers):
        return pa.concat_arrays(columns)
    has_gaps = any(column.missing is not None for column in columns)
    missing = np.concatenate([column.missing_mask() for column in columns]) if has_gaps else None
    return Numbers(concatenate([column.values for column in columns]), missing)


def take_column(column: Column, rows: Array) -> Column:
    return column.select(rows) if isinstance(column, Numbers) else arrow.take(column, rows)


@dataclass(slots=True, eq=False, repr=False)
class Batch:
    columns: dict[str, Column]
    positions: Array | range  # of its rows in the whole table, from 0
    fingerprints: Array | None = None  # of its keys, once they are needed

    def __len__(self) -> int:
        return len(self.positions)

    def position_array(self) -> Array:
        rows = self.positions
        return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows

    def slice(self, start: int, stop: int) -> "Batch":
        if start == 0 and stop >= len(self):
            return self
        rows = slice(start, stop)
        columns = {
            name: column.select(rows) if isinstance(column, Numbers) else column.slice(start, stop - start)
            for name, column in self.columns.items()
        }
        return Batch(columns, self.positions[rows], None if self.fingerprints is None else self.fingerprints[rows])

    def take(self, rows: Array) -> "Batch":
        columns = {name: take_column(column, rows) for name, column in self.columns.items()}
        fingerprints = None if self.fingerprints is None else self.fingerprints[rows]
        if isinstance(self.positions, range):
            return Batch(columns, np.add(rows, self.positions.start, dtype=np.int64), fingerprints)
        return Batch(columns, self.positions[rows], fingerprints)

    def cell(self, name: str, row: int) -> Any:
        column = self.columns[name]
        if not isinstance(column, Numbers):
            return spelled(column.slice(row, 1))[0].as_py()
        return None if column.missing is not None and column.missing[row] else column.values.item(row)

    @classmethod
    def joined(cls, batches: Sequence["Batch"], wanted: Wanted | None = None) -> "Batch":
        """`wanted` gives the columns of the result where there may be no batch at all."""
        if not batches:
            empty = {True: arrow.from_texts([]), False: Numbers(np.empty(0, np.int64))}
            return cls({name: empty[is_text] for name, is_text in (wanted or {}).items()}, range(0))
        if len(batches) == 1:
            return batches[0]
        columns = {name: join_columns([batch.columns[name] for batch in batches]) for name in batches[0].columns}
        fingerprints = [batch.fingerprints for batch in batches if batch.fingerprints is not None]
        return cls(columns, _joined_positions(batches), np.concatenate(fingerprints) if fingerprints else None)


def _joined_positions(batches: Sequence[Batch]) -> Array | range:
    runs = [batch.positions for batch in batches if isinstance(batch.positions, range)]
    if len(runs) == len(batches) and all(earlier.stop == later.start for earlier, later in pairwise(runs)):
        return range(runs[0].start, runs[-1].stop)
    return np.concatenate([batch.position_array() for batch in batches])


class Aside(NamedTuple):
    """A line that is neither a row, nor the names or the units."""

    rows_before: int
    line: int
    text: str
    is_title: bool = False  # it stands above the rows, and could be neither a row nor their names
    is_banner: bool = False


class Table(ABC):
    """A table whose head has been read. `batches` reads it from the top each time, and refills `asides`."""

    has_names = True
    is_large = False
    has_frames = False
    is_typed = False
    stored_types: Mapping[str, Any] = {}  # Arrow's, where it is typed
    left_as_stored: Collection[str] = ()  # columns of text that whoever compares it will spell, where it has to
    is_verbatim = False  # set where every side is typed: strings keep their padding, and a null is no empty one
    are_units_labels = False
    ignorable: Sequence[str] = ()  # patterns of lines that may interrupt the rows
    index: Sequence[str] = ()  # the columns that label its rows, as a pandas index does
    trailer_line: int | None = None
    workers: Workers | None = None  # lent by whoever compares it

    def __init__(self, inventory: Inventory, decimal: str | None) -> None:
        self.inventory, self.label, self.decimal = inventory, inventory.label, decimal
        self.names: list[str] = []
        self.units: dict[str, str] | None = None  # None where the format has no place for a units row
        self.decimal_found = decimal  # what the rows turn out to use
        self.preamble: list[Aside] = []  # the lines above the rows
        self.asides: list[Aside] = []  # the other lines, once the rows have been read
        self.frame_starts: list[int] = []  # the first row of each frame, as far as the rows have been read
        self.known_text: dict[str, str] = {}  # columns with text in the head, each with a cell that shows it
        self.known_numbers: set[str] = set()  # columns whose stored type is numeric

    def opened(self) -> "Opened[Table]":
        self.inventory.holds("column", self.names)
        self.inventory.is_read(to_the_end=False)
        return Opened(self, self.inventory)

    @abstractmethod
    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        """Runs of rows: how many, and their columns."""

    def batches(self, wanted: Wanted) -> Iterator[Batch]:
        start = 0
        for rows, columns in self._columns(wanted):
            yield Batch(columns, range(start, start + rows))
            start += rows
        self.inventory.holds("row", count=start)
        self.inventory.holds(OTHER_LINE, count=len(self.preamble) + len(self.asides))
        self.inventory.is_read(to_the_end=True)

    def stray_line(self, columns: Collection[str]) -> Aside | None:
        """A line outside the table that names one of these columns, or could be a row of it."""
        return None

    def whole(self, wanted: Wanted) -> Batch:
        return Batch.joined(list(self.batches(wanted)), wanted)

    def find_text(self, names: Sequence[str]) -> dict[str, str]:
        """Those of these columns that hold text anywhere, each with a cell that shows it."""
        found = {name: self.known_text[name] for name in names if name in self.known_text}
        unknown = [name for name in names if name not in found and name not in self.known_numbers]
        for batch in self.batches(dict.fromkeys(unknown, True)) if unknown else ():
            for name in unknown:
                if name not in found and (cell := first_text(batch.columns[name], self.decimal)) is not None:
                    found[name] = cell
        return found


def read_table(source: Source, read: Read, expected: Collection[str] = ()) -> Table:
    table: Table = read_whole(Shape.ROWS, source, read, expected)
    return table
