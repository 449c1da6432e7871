"""A paged listing: the names and titles above the first rows come again, and the table goes on below them."""

import re
from collections.abc import Sequence

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.splitters import escaped
from gaugeblock.vectors import Array

_MOST_TITLES = 100  # those nearest to the rows
_LONGEST_WORD = 40


class Pages:
    def __init__(self, header_lines: Sequence[str], titles: Sequence[str], records: str | None) -> None:
        """A title may come again with other numbers in it."""
        self._headers = {tuple(line.split()) for line in header_lines}
        titled = {
            max(words, key=len)[:_LONGEST_WORD]: None
            for line in titles[-_MOST_TITLES:]
            if (words := re.findall(r"[^\W\d]+", line))
        }
        self._titles = set(map(head.shape, titles[-_MOST_TITLES:]))
        self._records = records
        self.header_words = [max(words, key=len)[:_LONGEST_WORD] for words in self._headers if words]
        self.title_words = list(titled)

    def find(self, lines: Strings) -> tuple[Array, Array]:
        """For each trimmed line, whether it repeats the names or the units, and whether it is a title or a record."""
        is_header = np.zeros(len(lines), bool)
        is_title = arrow.matches(lines, self._records).copy() if self._records else is_header.copy()
        words = {"".join(map(escaped, word)) for word in (*self.header_words, *self.title_words)}
        suspects = np.flatnonzero(arrow.matches(lines, "|".join(sorted(words)))) if words else np.empty(0, np.intp)
        for index, line in zip(suspects.tolist(), arrow.take(lines, suspects).to_pylist(), strict=True):
            is_header[index] = tuple(line.split()) in self._headers
            is_title[index] |= head.shape(line) in self._titles
        return is_header, is_title & ~is_header
