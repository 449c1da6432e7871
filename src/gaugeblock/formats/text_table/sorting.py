"""Telling rows from other lines, in a block that does not parse as it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.batch import Aside
from gaugeblock.formats.lines import Lines, line_offsets
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.recognisers.paged import Pages
from gaugeblock.formats.text_table.splitters import QUOTED, Delimited, escaped, tidy_cells
from gaugeblock.names import counted
from gaugeblock.vectors import Array


class Rows(NamedTuple):
    """Plain delimited text in which every line is a row of the table's width."""

    data: bytes
    numbers: Array


class _Sorted(NamedTuple):
    """A block's lines, and what each is."""

    raw: Strings
    numbers: Array
    fields: Array
    is_row: Array
    blank: Array
    is_header: Array
    is_title: Array


@dataclass(eq=False, repr=False)
class _Pause:
    """The rows have stopped. They go on below a repeat of their names, or right below a repeat of a title."""

    fault: JobError | None  # no blank line announced it, so it was a short or long row unless the names come again
    may_be_footer: bool
    is_after_title: bool = False


class Sorter:
    """Goes through a file's blocks in order. Each line becomes a row, an aside, or layout."""

    def __init__(self, layout: Layout, pages: Pages, label: str, ignorable: Sequence[str] = ()) -> None:
        self._ignorable = [re.compile(pattern) for pattern in ignorable]
        self._layout, self._pages, self._label = layout, pages, label
        self.asides: list[Aside] = []
        self.frame_lines: list[int] = []
        self.rows = self.empty_rows = self.repeats = 0
        self.folded_lines = 0  # the further lines of quoted cells
        self.trailer_line: int | None = None  # where the rows first stop
        self._pause: _Pause | None = None
        self._after_blank = self._after_heading = False

    @property
    def expects_plain_rows(self) -> bool:
        return not (self._after_blank or self._after_heading or self._pause)

    def take_plain_rows(self, block: Lines, rows: Lines) -> None:
        """These lines of the block have parsed as rows, and its others are empty."""
        self.rows += len(rows.numbers)
        self.empty_rows += len(block.numbers) - len(rows.numbers)
        self._after_blank = bool(rows.numbers[-1] < block.numbers[-1])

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
        is_header, is_title = self._pages.find(written)
        is_row = ~(blank | is_header | is_title | self._marked(written) | self._ignored(raw))
        self._find_pauses(_Sorted(raw, numbers, fields, is_row, blank, is_header, is_title))

        rows_before = self.rows + np.cumsum(is_row)
        others = np.flatnonzero(~(is_row | blank | is_header))
        texts = arrow.take(written, others).to_pylist()
        for before, line, text in zip(rows_before[others].tolist(), numbers[others].tolist(), texts, strict=True):
            self.asides.append(Aside(before, line, text.replace("\r", " ")))
        kept = np.flatnonzero(is_row)
        self.rows += len(kept)
        self.empty_rows += int(np.count_nonzero(blank))
        self.repeats += int(np.count_nonzero(is_header & ~blank))
        self.folded_lines += data.count(b"\r")
        return Rows(arrow.parts(arrow.take(lines, kept))[1].tobytes(), numbers[kept])

    def finish(self) -> None:
        """Called at the end of the file."""
        if self._pause and self._pause.fault and not self._pause.may_be_footer:
            raise self._pause.fault

    def _ignored(self, raw: Strings) -> Array:
        ignored = np.zeros(len(raw), bool)
        texts = arrow.parts(raw)[1].tobytes().decode().split("\n")[:-1] if self._ignorable else []
        for pattern in self._ignorable:
            for n in compress(count(), map(pattern.search, texts)):
                ignored[n] = not self._layout.fits(texts[n])
        return ignored

    def _marked(self, written: Strings) -> Array:
        """The comments and rulers."""
        starts = "".join(f"{''.join(map(escaped, mark))}|" for mark in self._layout.marks)
        marked = arrow.matches(written, f"^(?:{starts}{head.RULER}$)")
        if not self._layout.splitter.is_blank_separated:
            chosen = np.flatnonzero(marked)
            marked[chosen] = [self._layout.is_comment(text) for text in arrow.take(written, chosen).to_pylist()]
        return marked

    def _without_spare_cells(self, lines: Strings) -> tuple[Strings, Array]:
        """The lines, and how many fields each has: 0 where a quote is left open."""
        splitter, width = self._layout.splitter, self._layout.width
        mark = escaped(splitter.delimiter)
        fields, unclosed = _count_fields(lines, splitter)
        for surplus in np.flatnonzero(np.bincount(np.clip(fields - width, 0, 1000)))[::-1].tolist():
            pattern = f"(?:{mark} *){{{surplus}}}\n$"
            if surplus and (is_spare := (fields == width + surplus) & arrow.matches(lines, pattern)).any():
                lines = arrow.where(is_spare, arrow.substitute(lines, pattern, "\n"), lines)
                fields[is_spare] = width
        return lines, fields if unclosed is None else np.where(unclosed, 0, fields)

    def _find_pauses(self, lines: _Sorted) -> None:
        """Clear `is_row` for the lines that stand outside the table."""
        rows = np.flatnonzero(lines.is_row)
        follows_blank, self._after_blank = _follows(lines.blank, rows, self._after_blank)
        follows_heading, self._after_heading = _follows(lines.is_header | lines.is_title, rows, self._after_heading)
        is_suspect = follows_blank | follows_heading
        if not self.rows:
            is_suspect[:1] = follows_blank[:1] = False  # the first row has been found already
        is_suspect[is_suspect] = ~self._are_plain_numbers(arrow.take(lines.raw, rows[is_suspect]))
        suspects = np.flatnonzero(is_suspect | (lines.fields[rows] != self._layout.width))
        suspect_lines, line = rows[suspects], 0
        while line < len(lines.is_row):
            if self._pause is not None:
                self._go_on_pausing(self._pause, lines, line)
            elif (n := int(np.searchsorted(suspect_lines, line))) < len(suspects):
                line = int(suspect_lines[n])
                if not self._fits(lines, line):
                    self._begin_pause(lines, line, bool(follows_blank[suspects[n]]))
            else:
                break
            line += 1

    def _are_plain_numbers(self, lines: Strings) -> Array:
        """Such a line needs no closer look, and a file for gnuplot has one after every blank line."""
        splitter = self._layout.splitter
        if not splitter.is_plain or not len(lines):
            return np.zeros(len(lines), bool)
        between = r"[ \t]+" if splitter.is_blank_separated else f" *{escaped(splitter.delimiter)} *"
        return arrow.matches(lines, rf"^ *{numerals.PLAIN}(?:{between}{numerals.PLAIN})* *\n$")

    def _has_text_for_numbers(self, lines: _Sorted, line: int) -> bool:
        body = self._layout.body
        return body is not None and body.has_text_for_numbers(self._layout.splitter.split(lines.raw[line].as_py()))

    def _fits(self, lines: _Sorted, line: int) -> bool:
        return bool(lines.fields[line] == self._layout.width) and not self._has_text_for_numbers(lines, line)

    def _begin_pause(self, lines: _Sorted, line: int, follows_blank: bool) -> None:
        number, fields = int(lines.numbers[line]), int(lines.fields[line])
        fault = None if follows_blank or fields == self._layout.width else self._ragged(number, fields)
        if fault and (not fields or head.is_mostly_numbers(lines.raw[line].as_py())):
            raise fault
        self._pause = _Pause(fault, may_be_footer=self._has_text_for_numbers(lines, line))
        self.trailer_line = self.trailer_line or number
        lines.is_row[line] = False

    def _go_on_pausing(self, pause: _Pause, lines: _Sorted, line: int) -> None:
        if lines.is_header[line]:
            self._pause = None
        elif lines.is_title[line]:
            pause.is_after_title = True
        elif lines.is_row[line]:
            could_go_on = (pause.fault or pause.is_after_title) and self._fits(lines, line)
            if could_go_on and pause.fault:
                raise pause.fault
            if could_go_on:
                self._pause = None
            else:
                pause.is_after_title = lines.is_row[line] = False

    def _ragged(self, line: int, fields: int) -> JobError:
        width = self._layout.width
        shape = "short" if fields < width else "long"
        problem = (
            f"a {shape} row, with {counted(fields, 'field')} for {counted(width, 'column')}"
            if fields
            else "a quote is never closed"
        )
        remedy = "if the file is whole, set 'read' (names, start, end, skip_rows, delimiter, widths), or 'kind: text'"
        return JobError("schema-mismatch", f"{self._label}:{line}: {problem}; {remedy}")


def _count_fields(lines: Strings, splitter: Delimited) -> tuple[Array, Array | None]:
    """For each line, how many it has, and whether it leaves a quote open."""
    offsets, text = arrow.parts(lines)
    has_quotes = splitter.has_quotes and bool((text == ord('"')).any())
    mark = escaped(splitter.delimiter)
    if has_quotes and not _are_quoted_whole(lines, mark):
        bare = arrow.substitute(lines, f"(^|{mark}){QUOTED}", r"\1q")
        return arrow.count(bare, splitter.delimiter) + 1, arrow.matches(bare, f'(?:^|{mark})"')
    marks = np.flatnonzero(text == ord(splitter.delimiter))
    if has_quotes:
        marks = marks[np.searchsorted(np.flatnonzero(text == ord('"')), marks) % 2 == 0]
    return np.diff(np.searchsorted(marks, offsets)) + 1, None


def _are_quoted_whole(lines: Strings, mark: str) -> bool:
    return bool(arrow.matches(lines, tidy_cells(mark)).all())


def _follows(marks: Array, rows: Array, is_pending: bool) -> tuple[Array, bool]:
    """For each row, whether a marked line stands between it and the row before; and whether one follows the last."""
    marks_above = np.cumsum(marks) + is_pending
    before_last = marks_above[rows[-1]] if len(rows) else 0
    return np.diff(marks_above[rows], prepend=0) > 0, bool(marks_above[-1] > before_last)
