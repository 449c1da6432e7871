"""The ways in which a line holds cells.

Each splits a single line of the head in Python, and rewrites a whole block, line for line, into plain delimited text
for Arrow's parser.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from gaugeblock.formats import arrow, scanning
from gaugeblock.formats.lines import line_offsets
from gaugeblock.vectors import Array

UNIT_SEPARATOR = "\x1f"  # one below a blank, and in no real file
QUOTED = r'"(?:[^"]|"")*"'
_WIDE_GAP = re.compile(r"\s{2,}|\t")
_NAME_WITH_UNIT = re.compile(r"\S+(?: (?:\([^()]*\)|\[[^\[\]]*\]))?")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\S+")


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def escaped(character: str) -> str:
    """For a regex, in a form that both Python and Arrow read."""
    return f"\\x{ord(character):02x}" if character.isascii() else character


def tidy_cells(mark: str) -> str:
    """The pattern of lines in which each cell is quoted from end to end, or has no quote."""
    return rf'^(?:(?:{QUOTED}|[^"\n{mark}]*)[\n{mark}])*$'


class Delimited:
    is_blank_separated = False
    has_quotes = True

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self._mark = escaped(delimiter)

    @property
    def is_plain(self) -> bool:
        """Whether nothing parts cells but blanks, or one of the usual marks."""
        return self is BLANKS or self.delimiter in ",;|\t"

    def split(self, line: str) -> list[str]:
        if '"' not in line:
            return [cell.strip() for cell in line.split(self.delimiter)]
        cell = rf"(?:^|{self._mark})( *{QUOTED} *(?={self._mark}|$)|[^{self._mark}]*)"
        return [_unquoted(found) for found in re.findall(cell, " " + line)]

    def split_names(self, line: str) -> list[list[str]]:
        """The ways to read a line as names, likeliest first."""
        return [self.split(line)]

    def normalise(self, data: bytes) -> bytes:
        if scanning.count(data, b' "') and self._has_padded_cells(data):
            return self._quoted_cells().sub(rb"\1\2", data)  # Arrow sees a quote only at the very start of a cell
        return data

    def _has_padded_cells(self, data: bytes) -> bool:
        return data.startswith(b" ") or self.delimiter.encode() + b" " in data or b"\n " in data

    def fold(self, data: bytes) -> bytes:
        """Turn the line ends inside quoted cells into carriage returns, so that each row is one line."""
        if b'"' not in data:
            return data
        text, ends = np.frombuffer(data, np.uint8), line_offsets(data)[1:] - 1
        inside = ends[np.searchsorted(np.flatnonzero(text == ord('"')), ends) % 2 == 1]
        if not len(inside):
            return data
        if self._are_quotes_tidy(data):
            folded = text.copy()
            folded[inside] = ord("\r")
            return folded.tobytes()
        return self._quoted_cells().sub(lambda cell: cell[0].replace(b"\n", b"\r"), data)

    def _are_quotes_tidy(self, data: bytes) -> bool:
        """Whether each belongs to a cell that is quoted from end to end, so that counting them tells what is inside."""
        return bool(arrow.matches(arrow.from_offsets(np.array([0, len(data)]), data), tidy_cells(self._mark))[0])

    def _quoted_cells(self) -> re.Pattern[bytes]:
        return re.compile(rf'(^|{self._mark}) *("(?:[^"]++|"")*+")(?= *(?:{self._mark}|$))'.encode(), re.MULTILINE)


class Blanks(Delimited):
    """Cells apart by runs of blanks. With `vectors`, brackets and what parts their members count as blanks too."""

    is_blank_separated = True

    def __init__(self, vectors: bool = False) -> None:
        super().__init__(UNIT_SEPARATOR)
        self.vectors = vectors
        self._blanks = '\t()[],;"' if vectors else "\t"
        self._to_blanks = bytes.maketrans(self._blanks.encode(), b" " * len(self._blanks))

    def split(self, line: str) -> list[str]:
        if self.vectors:
            line = line.encode().translate(self._to_blanks).decode()
        return [_unquoted(cell) for cell in re.findall(rf"{QUOTED}(?!\S)|\S+", line)] if '"' in line else line.split()

    def split_names(self, line: str) -> list[list[str]]:
        line = line.strip()
        readings = [_WIDE_GAP.split(line), BLANKS.split(line), _NAME_WITH_UNIT.findall(line), _BRACKETED.findall(line)]
        if self.vectors:
            readings += [delimited(",").split(line), delimited(";").split(line)]
        return [[_unquoted(name) for name in names] for names in readings]

    def fold(self, data: bytes) -> bytes:
        return data

    def normalise(self, data: bytes) -> bytes:
        """The first blank after each cell but a line's last becomes the delimiter. Arrow trims the padding."""
        if self.vectors or b"\t" in data:
            data = data.translate(self._to_blanks)
        text = np.frombuffer(data, np.uint8)
        blank = text == 32
        ends = np.zeros(len(text), bool)
        np.logical_and(blank[1:], text[:-1] > 32, out=ends[1:])
        has_quotes = b'"' in data
        if has_quotes or (blank[:-1] & (text[1:] == 10)).any():
            ends[_false_ends(text, np.flatnonzero(ends), has_quotes)] = False
        return super().normalise((text - ends.view(np.uint8)).tobytes())


def _false_ends(text: Array, ends: Array, has_quotes: bool) -> Array:
    """Those inside quotes, and those that only padding follows."""
    starts = line_offsets(text)
    padded = np.flatnonzero(text[starts[1:] - 2] == 32)
    last = np.searchsorted(ends, starts[padded + 1]) - 1
    false = ends[last[last >= 0]]
    false = false[false > starts[padded][last >= 0]]
    if not has_quotes:
        return np.asarray(false)
    quotes = np.flatnonzero(text == ord('"'))
    line_starts = starts[np.searchsorted(starts, ends, "right") - 1]
    inside = (np.searchsorted(quotes, ends) - np.searchsorted(quotes, line_starts)) % 2 == 1
    return np.concatenate([false, ends[inside]])


class Fixed(Delimited):
    """Cells of stated widths. What lies beyond the last is one more cell, which must be blank."""

    has_quotes = False

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__(UNIT_SEPARATOR)
        self._spans = list(pairwise([0, *accumulate(widths), 1 << 30]))

    def split(self, line: str) -> list[str]:
        return [line[start:stop].strip() for start, stop in self._spans]

    def split_names(self, line: str) -> list[list[str]]:
        return [names for names in BLANKS.split_names(line) if len(names) == len(self._spans) - 1] + [self.split(line)]

    def fold(self, data: bytes) -> bytes:
        return data

    def normalise(self, data: bytes) -> bytes:
        lines = arrow.from_offsets(line_offsets(data), data)
        lines = arrow.trim_end(lines, "\n")
        cells = [arrow.cut(lines, *span) for span in self._spans]
        cells[-1] = arrow.joined([cells[-1], arrow.scalar("")], "\n")
        return arrow.parts(arrow.joined(cells, self.delimiter))[1].tobytes()


BLANKS, VECTORS = Blanks(), Blanks(vectors=True)


@cache
def delimited(delimiter: str) -> Delimited:
    return BLANKS if delimiter == " " else Delimited(delimiter)
