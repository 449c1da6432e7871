"""Finding the tables within a log, such as LAMMPS's thermo output, so that each can be compared by column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from gaugeblock import numerals
from gaugeblock.kinds.text.masks import literal

_LEAST_ROWS = 3  # in all the tables of one width
_MOST_TABLES = 12
_MOST_INTERRUPTING_LINES = 3  # such as a warning among the rows
_WORDS = re.compile(r"(?<!\S)[^\W\d]+(?: [^\W\d]+\b){0,3}\b")


@dataclass
class _Block:
    names: list[str]
    head: int  # the index of its line of names
    last: int
    rows: int = 1


class InnerTable(NamedTuple):
    names: list[str]
    rows: int
    read: dict[str, Any]
    interruptions: list[str]  # patterns for the lines of words among its rows


def row_pattern(width: int) -> str:
    return rf"^\s*(?:[-+.]*\d[\d.eEdD+-]*(?:\s+|$)){{{width}}}$"


def inner_tables(lines: list[str]) -> list[InnerTable]:
    """Only of a width at which every row of the text lies in a table, since the text's own comparison masks them."""
    widths = list(map(_width, lines))
    blocks, everywhere, within = list(_blocks(lines, widths)), Counter(widths), Counter[int]()
    for block in blocks:
        within[len(block.names)] += block.rows
    alike: dict[tuple[str | None, ...], list[_Block]] = {}
    for block in blocks:
        if _LEAST_ROWS <= within[len(block.names)] == everywhere[len(block.names)]:
            above, below = range(block.head - 1, -1, -1), range(block.last + 1, len(lines))
            alike.setdefault((_marker(lines, above), _marker(lines, below), *block.names), []).append(block)
    if len(alike) > _MOST_TABLES:
        return []
    tables = [table for (start, end, *_), group in alike.items() for table in _tables(lines, group, start, end)]
    return tables if len(tables) <= _MOST_TABLES else []


def _width(line: str) -> int:
    """How many numbers a row has, and 0 for any other line."""
    cells = line.split()
    return len(cells) if all(map(numerals.is_number, cells)) else 0


def _blocks(lines: list[str], widths: list[int]) -> Iterator[_Block]:
    block = None
    for n, width in enumerate(widths):
        if width < 2:
            continue
        names = lines[n - 1].lstrip("# \t").split() if n and not widths[n - 1] else []
        if len(set(names)) == len(names) == width and not any(map(numerals.is_number, names)):
            yield from filter(None, [block])
            block = _Block(names, n - 1, n)
        elif block and width == len(block.names) and n - block.last <= _MOST_INTERRUPTING_LINES + 1:
            block.last, block.rows = n, block.rows + 1
    yield from filter(None, [block])


def _marker(lines: list[str], indices: Iterable[int]) -> str | None:
    """A pattern for the first of these lines that has words. None if none has."""
    for n in indices:
        if words := _WORDS.search(lines[n]):
            return ("^" if words.start() == 0 else "") + literal(words[0])
    return None


def _tables(lines: list[str], blocks: list[_Block], start: str | None, end: str | None) -> Iterator[InnerTable]:
    """Blocks that look alike are one table, unless other blocks start in the same way."""
    read = {key: pattern for key, pattern in (("start", start), ("end", end)) if pattern}
    starts = [n for n, line in enumerate(lines) if start and re.search(start, line)]
    among = (_marker(lines, [n]) for block in blocks for n in range(block.head + 1, block.last) if not _width(lines[n]))
    interruptions = list(dict.fromkeys(filter(None, among)))
    if len(starts) <= len(blocks):
        yield InnerTable(blocks[0].names, sum(block.rows for block in blocks), read, interruptions)
        return
    for block in blocks[: _MOST_TABLES + 1]:
        occurrence = sum(n < block.head for n in starts)
        yield InnerTable(block.names, block.rows, {**read, "occurrence": occurrence}, interruptions)
