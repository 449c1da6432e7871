"""Telling rows from other lines, in a block that does not parse as it stands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.batch import Aside
from gaugeblock.formats.lines import Lines, line_offsets
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.splitters import QUOTED, escaped
from gaugeblock.vectors import Array


class Rows(NamedTuple):
    """Plain delimited text in which every line is a row of the table's width."""

    data: bytes
    numbers: Array


class Sorter:
    """Goes through a file's blocks in order. Lines that are no rows become asides, and only blank ones are dropped."""

    def __init__(self, layout: Layout, header_lines: list[str], label: str, ignorable: Sequence[str] = ()) -> None:
        self._ignorable = [re.compile(pattern) for pattern in ignorable]
        self._layout, self._label = layout, label
        self._repeats = {tuple(line.split()) for line in header_lines}
        self._repeated_texts = [line.strip() for line in header_lines]
        self.asides: list[Aside] = []
        self.rows = 0
        self.after_blank = False
        self.trailer_line: int | None = None

    @property
    def expects_plain_rows(self) -> bool:
        return not self.after_blank and self.trailer_line is None

    def sort(self, block: Lines) -> Rows:
        splitter = self._layout.splitter
        data = splitter.fold(block.data)
        offsets, numbers = line_offsets(data), block.number_array()
        if data is not block.data:
            numbers = numbers[np.searchsorted(block.offsets(), offsets[:-1])]
        raw = arrow.from_offsets(offsets, data)
        written = arrow.trim(raw)
        normal = splitter.normalise(data)
        lines, fields = self._without_spare_cells(arrow.from_offsets(line_offsets(normal), normal))

        blank = arrow.lengths(arrow.trim(written, splitter.delimiter + " \t")) == 0
        repeat = arrow.is_in(written, self._repeated_texts)
        aside = self._marked(written) & ~repeat
        for n, text in enumerate(raw.to_pylist() if self._ignorable else ()):
            if any(pattern.search(text[:-1]) for pattern in self._ignorable) and not (
                blank[n] or self._layout.fits(text)
            ):
                aside[n] = True
        is_row = ~(blank | repeat | aside)
        end = 0 if self.trailer_line else self._end_of_rows(raw, is_row, blank, fields, numbers)
        is_row[end:], aside[end:] = False, ~blank[end:]

        rows_before = self.rows + np.cumsum(is_row)
        chosen = np.flatnonzero(aside)
        texts = arrow.take(written, chosen).to_pylist()
        for before, line, text in zip(rows_before[chosen].tolist(), numbers[chosen].tolist(), texts, strict=True):
            if self.trailer_line or tuple(text.split()) not in self._repeats:
                self.asides.append(Aside(before, line, text.replace("\r", " ")))
        kept = np.flatnonzero(is_row)
        self.rows += len(kept)
        return Rows(arrow.parts(arrow.take(lines, kept))[1].tobytes(), numbers[kept])

    def finish(self) -> None:
        """Called at the end of the file."""

    def _marked(self, written: Strings) -> Array:
        """The comments and rulers."""
        starts = "".join(
            f"{''.join(map(escaped, mark)) if mark.isascii() else re.escape(mark)}|" for mark in self._layout.marks
        )
        marked = arrow.matches(written, f"^(?:{starts}{head.RULER}$)")
        if not self._layout.splitter.is_blank_separated:
            chosen = np.flatnonzero(marked)
            marked[chosen] = [self._layout.is_comment(text) for text in arrow.take(written, chosen).to_pylist()]
        return marked

    def _without_spare_cells(self, lines: Strings) -> tuple[Strings, Array]:
        """The lines, and how many fields each has: 0 where a quote is left open."""
        splitter, width = self._layout.splitter, self._layout.width
        mark = escaped(splitter.delimiter)
        bare, unclosed = lines, None
        if splitter.has_quotes and b'"' in arrow.parts(lines)[1].tobytes():
            bare = arrow.substitute(lines, f"(^|{mark}){QUOTED}", r"\1q")
            unclosed = arrow.matches(bare, f'(?:^|{mark})"')
        fields = arrow.count(bare, splitter.delimiter) + 1
        for surplus in np.flatnonzero(np.bincount(np.clip(fields - width, 0, 1000)))[::-1].tolist():
            pattern = f"(?:{mark} *){{{surplus}}}\n$"
            if surplus and (is_spare := (fields == width + surplus) & arrow.matches(lines, pattern)).any():
                lines = arrow.where(is_spare, arrow.substitute(lines, pattern, "\n"), lines)
                fields[is_spare] = width
        return lines, fields if unclosed is None else np.where(unclosed, 0, fields)

    def _end_of_rows(self, raw: Strings, is_row: Array, blank: Array, fields: Array, numbers: Array) -> int:
        """The table ends where a blank line is followed by one that does not fit. Any other misfit is an error."""
        rows = np.flatnonzero(is_row)
        blanks_above = np.cumsum(blank) + self.after_blank
        follows_blank = np.diff(blanks_above[rows], prepend=0) > 0
        self.after_blank = bool(blanks_above[-1] > (blanks_above[rows[-1]] if len(rows) else 0))
        is_ragged = fields[rows] != self._layout.width
        for n in np.flatnonzero(follows_blank | is_ragged).tolist():
            line, body = int(rows[n]), self._layout.body
            if not follows_blank[n] or self.rows + n == 0:
                if is_ragged[n]:
                    raise self._ragged(int(numbers[line]), int(fields[line]))
            elif is_ragged[n] or (body and body.has_text_for_numbers(self._layout.splitter.split(raw[line].as_py()))):
                self.trailer_line = int(numbers[line])
                return line
        return len(is_row)

    def _ragged(self, line: int, fields: int) -> JobError:
        width = self._layout.width
        shape = "short" if fields < width else "long"
        problem = f"a {shape} row, with {fields} fields for {width} columns" if fields else "a quote is never closed"
        remedy = "if the file is whole, set 'read' (names, start, end, skip_rows, delimiter, widths), or 'kind: text'"
        return JobError("schema-mismatch", f"{self._label}:{line}: {problem}; {remedy}")
