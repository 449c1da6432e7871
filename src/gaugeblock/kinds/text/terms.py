"""The terms of a text: each block of rows under a heading, and each number within a line of words."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from gaugeblock import numerals
from gaugeblock.formats import arrow
from gaugeblock.formats.lexed import NO_BLOCK, NUMBER_MARK, Lexed
from gaugeblock.judge.piece import LazyTerms, Term
from gaugeblock.kinds.text.patterns import matching_lines
from gaugeblock.vectors import Array

_UNHEADED = "text"  # the name of the rows above the first heading
_LONGEST_NAME = 200
_WORD = "[L]"  # in these three, L stands for the letters
# A row may carry a label or two, such as an atom's or an element set's, if three of its numbers stand together.
_LABELS_AT_MOST = r"^[^L=:]*(?:[L][^\s\x00=:]*[^L=:]*){1,2}$"
_THREE_NUMBERS = r"\x00[^L\x00]*\x00[^L\x00]*\x00"
_NUMBER_IN_A_HEADING = rf"(?<![\w.])[-+]?{numerals.DIGITS}(?:[eEdD][-+]?[0-9]+)?"


class Headings:
    """Those of all the blocks of one comparison, by the blocks' numbers."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self.matched: set[str] = set()  # of the contract's patterns

    def add(self, lines: list[str]) -> Array:
        self._lines += lines
        return np.arange(len(self._lines) - len(lines), len(self._lines))

    def terms(self, blocks: Array, is_nameable: bool) -> tuple[Array, LazyTerms]:
        """For numbers in these blocks: each one's label, and the terms that the labels index."""
        first = int(blocks.min())
        return blocks - first, LazyTerms(int(blocks.max()) - first + 1, partial(self._term, first, is_nameable))

    def _term(self, first: int, is_nameable: bool, index: int) -> Term:
        name = _as_name(self._lines[first + index])
        family = re.sub(_NUMBER_IN_A_HEADING, "*", name) if is_nameable else None
        return Term(name, is_nameable=is_nameable, family=family, instance=first + index)


class Blocks:
    """Goes through one file's lines in order. A heading is the last line of words above a row."""

    def __init__(self, patterns: Sequence[str], headings: Headings) -> None:
        """Where there are patterns, only the lines that match one are headings."""
        self._patterns, self._headings = patterns, headings
        self._heading, self._block = _UNHEADED, NO_BLOCK  # in force at the end of the lines so far

    def assign(self, lines: Lexed) -> Lexed:
        is_row, is_heading = self._sorted(lines)
        headings, rows = np.flatnonzero(is_heading), np.flatnonzero(is_row)
        above = np.searchsorted(headings, rows)  # 0 for the heading that was in force before these lines
        blocks = np.full(len(headings) + 1, NO_BLOCK)
        if len(rows) and above[0] == 0 and self._block == NO_BLOCK:
            self._block = int(self._headings.add([self._heading])[0])
        blocks[0] = self._block
        used = above[np.diff(above, prepend=0) > 0]
        blocks[used] = self._headings.add(_starts_of(lines, headings[used - 1]))
        lines.blocks[rows] = blocks[above]
        if len(headings):
            self._heading, self._block = _starts_of(lines, headings[-1:])[0], int(blocks[-1])
        return lines

    def _sorted(self, lines: Lexed) -> tuple[Array, Array]:
        """For each line, whether it is a row, and whether it is a heading."""
        codes, shapes = arrow.distinct(lines.skeletons)
        # A pattern for the letters of all scripts takes longer to compile than a block takes to search.
        letter = "A-Za-z" if arrow.parts(shapes)[1].max(initial=0) < 128 else r"\pL"
        has_words, has_few_labels, has_three_numbers = (
            arrow.matches(shapes, pattern.replace("L", letter))[codes]
            for pattern in (_WORD, _LABELS_AT_MOST, _THREE_NUMBERS)
        )
        is_row = ~has_words & (np.diff(lines.first) > 0)
        is_labelled = has_few_labels & has_three_numbers
        if is_labelled.any():
            is_row |= is_labelled & (lines.fractions_in_each_line() >= 2)
        if not self._patterns:
            return is_row, has_words & ~is_row
        is_heading = np.zeros(lines.lines, bool)
        for pattern in self._patterns:
            if len(found := matching_lines(pattern, lines.written)):
                is_heading[found] = True
                self._headings.matched.add(pattern)
        return is_row & ~is_heading, is_heading


class LoneTerms:
    """Numbers in lines of words are named by their line, with `#` for each number, and by their place in it."""

    def __init__(self, lines: Lexed, is_nameable: bool) -> None:
        self._first, (self._codes, shapes) = lines.first, arrow.distinct(lines.skeletons)
        self._starts = np.concatenate([[0], np.cumsum(np.maximum(1, arrow.count(shapes, NUMBER_MARK)))])
        names = arrow.cut(shapes, 0, 2 * _LONGEST_NAME)
        name_of = cache(lambda shape: _as_name(names[shape].as_py().replace(NUMBER_MARK, " # ")))
        self.terms = LazyTerms(int(self._starts[-1]), partial(_lone_term, name_of, self._starts.tolist(), is_nameable))

    def labels(self, line_of: Array, chosen: Array) -> Array:
        codes = self._codes[line_of]
        places = np.minimum(chosen - self._first[line_of], np.diff(self._starts)[codes] - 1)
        return np.asarray(self._starts[codes] + places)


def _lone_term(name_of: Callable[[int], str], starts: list[int], is_nameable: bool, index: int) -> Term:
    shape = bisect_right(starts, index) - 1
    name = name_of(shape)
    if starts[shape + 1] - starts[shape] == 1:
        return Term(name, is_nameable=is_nameable)
    return Term(f"{name} (number {index - starts[shape] + 1})", name, is_nameable)


def _starts_of(lines: Lexed, rows: Array) -> list[str]:
    """Enough of each to name it by."""
    return [lines.start_of(row) for row in rows.tolist()]


def _as_name(line: str) -> str:
    return " ".join(line.split())[:_LONGEST_NAME].rstrip()
