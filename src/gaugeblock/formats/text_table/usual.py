"""The commonest small table, read without a search: a line of simple names, and nothing below it but plain numbers.

Over thousands of small files, finding each one's layout and sorting its lines would be a third of the run.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np

from gaugeblock.formats import arrow, scanning
from gaugeblock.formats.batch import Table
from gaugeblock.formats.cells import Column, Wanted
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.body import SAMPLE
from gaugeblock.formats.text_table.parser import Guess, attempt
from gaugeblock.formats.text_table.splitters import delimited

_NAMES = re.compile(rb"[A-Za-z]\w*+([,;\t])[A-Za-z]\w*+(?:\1[A-Za-z]\w*+)*+")


class UsualTable(Table):
    def __init__(self, label: object, columns: dict[str, Column], body: bytes, delimiter: bytes, rows: int) -> None:
        super().__init__(Inventory(label), None)
        self.names, self.units = list(columns), {}
        self._numbers, self._body, self._delimiter, self._rows = columns, body, delimiter, rows

    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        columns = {name: self._numbers[name] for name in wanted}
        if as_text := [name for name, is_text in wanted.items() if is_text]:
            line = self._body[:-1].replace(b"\n", self._delimiter)
            cells = arrow.split(arrow.from_offsets(np.array([0, len(line)]), line), self._delimiter.decode())[1]
            for name in as_text:
                columns[name] = arrow.take(cells, np.arange(self.names.index(name), len(cells), len(self.names)))
        yield self._rows, columns


def usual_table(label: object, data: bytes, expected: Collection[str]) -> UsualTable | None:
    """None unless the whole file is such a table."""
    first_line, _, body = scanning.with_line_feeds(data).partition(b"\n")
    found = _names(first_line)
    if found is None or not body.endswith(b"\n"):
        return None
    delimiter, names = found
    line_ends = body.translate(None, b"0123456789+-.eE" + delimiter)
    rows = len(line_ends)
    if rows < SAMPLE or line_ends.strip(b"\n") or not set(expected) <= set(names):
        return None
    sample = zip(*(line.split(delimiter) for line in body.split(b"\n", SAMPLE)[:SAMPLE]), strict=False)
    types = [head.FLOAT if b"".join(cells).strip(b"0123456789+-") else head.INTEGER for cells in sample]
    if len(types) != len(names):
        return None
    columns = tuple(enumerate(types))
    guess = Guess(delimited(delimiter.decode()), len(names), 0, 0, columns, ".", tries_grid=True, tries_arrow=False)
    numbers = attempt(guess, body, rows).columns
    return None if numbers is None else UsualTable(label, dict(zip(names, numbers, strict=True)), body, delimiter, rows)


@lru_cache(maxsize=16)
def _names(line: bytes) -> tuple[bytes, list[str]] | None:
    if (match := _NAMES.fullmatch(line)) is None:
        return None
    names = line.decode().split(match[1].decode())
    are_words = all(head.cell_type(name) == head.TEXT for name in names)
    return (match[1], names) if are_words and len(set(names)) == len(names) else None
