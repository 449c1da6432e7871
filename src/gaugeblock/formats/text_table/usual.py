"""The commonest table, found without a search: a line of simple names, and rows of plain numbers right below it.

Over thousands of small files the search would be a quarter of the run. It finds the same layout in these.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.body import SAMPLE, Body
from gaugeblock.formats.text_table.header import Header

_NAMES = re.compile(r"[A-Za-z]\w*+([,;\t])[A-Za-z]\w*+(?:\1[A-Za-z]\w*+)*+", re.ASCII)
_LINES_SEARCHED = 50  # the furthest that any recogniser looks for a table that starts later


@lru_cache(maxsize=16)
def _names(line: str, expected: tuple[str, ...]) -> tuple[str, list[str]] | None:
    if (match := _NAMES.fullmatch(line)) is None:
        return None
    names = line.split(match[1])
    are_words = all(head.cell_type(name) == head.TEXT for name in names)
    return (match[1], names) if are_words and set(expected) <= set(names) else None


def find(lines: Sequence[str], expected: Collection[str]) -> tuple[str, Header, Body] | None:
    """Its delimiter, names and first rows."""
    if len(lines) <= SAMPLE or (found := _names(lines[0], tuple(expected))) is None:
        return None
    delimiter, names = found
    if "".join(lines[1:_LINES_SEARCHED]).encode().translate(None, b"0123456789+-.eE" + delimiter.encode()):
        return None
    rows = [line.split(delimiter) for line in lines[1 : SAMPLE + 1]]
    if any(len(row) != len(names) for row in rows):
        return None
    types = [list(map(head.cell_type, column)) for column in zip(*rows, strict=True)]
    if not set().union(*types) <= {head.INTEGER, head.FLOAT}:
        return None
    return delimiter, Header(list(names), (0,), 1), Body(1, rows, types, [True] * len(names))
