"""Tables in text files: the layout is found once in the head, then blocks go to the native parser."""

import io
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from gaugeblock import limits
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats import lines as line_reading
from gaugeblock.formats.batch import Aside, Table
from gaugeblock.formats.cells import Column, Converter, Numbers, Wanted, first_text, line_namer
from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.text_table import head, usual
from gaugeblock.formats.text_table.finding import find_layout
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.parser import Attempt, Guess, Parser, attempt
from gaugeblock.formats.text_table.partition import Above
from gaugeblock.formats.text_table.sorting import Sorter
from gaugeblock.formats.text_table.splitters import delimited
from gaugeblock.formats.window import note_starts
from gaugeblock.names import find_name

_COLUMNS_IN_A_BLOCK = 200  # beyond this, blocks grow, so that the cost of each column is spread over enough rows
_GOES_ON = r"(?i)\bcont(?:inu|'?d\b|\.)|\bpage\b"
_LARGEST_BLOCK = 16 * limits.MIB


class _Started(NamedTuple):
    block: Lines
    plain: Lines  # those of its lines that are taken for rows
    guess: Guess
    early: Callable[[], Attempt] | None


def open_table(request: Request) -> Opened[Table]:
    source, read, expected = request.source, request.read, request.expected
    small = line_reading.BLOCK_BYTES // 16
    with source.open() as stream:
        data = stream.read(small)
    if len(data) == small:
        return TextTable(Text(source, read), expected).opened()
    table = None if read.model_fields_set else usual.usual_table(source, data, expected)
    return (table or TextTable(Text(source, read, lambda: io.BytesIO(data)), expected)).opened()


class TextTable(Table):
    def __init__(self, text: Text, expected: Collection[str]) -> None:
        super().__init__(text.inventory, text.read.decimal)
        self._text, self._read = text, text.read
        with closing(self._blocks(limits.PREAMBLE_BYTES)) as blocks:
            self._head, self.is_large = _head(blocks)
        self._texts, self._line_of = _head_lines(self._head)
        self._layout = self._find_layout(expected)
        self._describe(self._layout)

    def _blocks(self, size: int) -> Generator[Lines, None, None]:
        return self._text.blocks(size, quoted=True)

    def _find_layout(self, expected: Collection[str]) -> Layout:
        return find_layout(self._texts, self._read, expected, self.label)

    def _new_sorter(self) -> Sorter:
        return Sorter(self._layout, self._above.pages, self.label, self.ignorable)

    def _describe(self, layout: Layout) -> None:
        header = layout.header
        self.names, self.has_names = layout.names[layout.indent :], bool(header.names or self._read.names)
        self.units = {name: head.bare_unit(unit) for name, unit in zip(layout.names, header.units or (), strict=False)}
        self.are_units_labels = header.are_units_labels
        self._above = Above(self._texts, layout, self._line_of, self.has_frames)
        self.preamble = self._above.preamble
        self._numeric_columns = sum(layout.body.numeric) if layout.body else 0
        for place, name in enumerate(layout.names):
            if head.TEXT in layout.types(place):
                cells = layout.cells(place)
                starts_with_a_word = layout.types(place)[0] == head.TEXT and cells[0][0].isalpha()
                cell = cells[0] if starts_with_a_word else first_text(arrow.from_texts(cells), self.decimal)
                if cell is not None:
                    self.known_text[name] = cell

    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        layout, sorter = self._layout, self._new_sorter()
        sorter.asides += self._above.rows_unlike_the_rest
        self.asides = sorter.asides
        converter = Converter(self.label, self._read.decimal)
        parser = Parser(layout, wanted, converter)
        started = (self._start(number, block, parser, sorter) for number, block in enumerate(self._body()))
        for block, plain, guess, early in self.workers.in_hand(started) if self.workers else started:
            start, columns, numbers = sorter.rows, None, plain.numbers
            if sorter.expects_plain_rows and not self._may_hide_other_lines(block.data, parser):
                is_current = guess == parser.guess  # a block in between may have taught the parser better
                columns = parser.take(
                    early() if early and is_current else attempt(parser.guess, plain.data, len(plain.numbers))
                )
            if columns is not None and not _may_have_empty_rows(columns):
                sorter.take_plain_rows(block, plain)
            else:
                rows = sorter.sort(block)
                if not len(rows.numbers):
                    continue
                columns = parser.careful(rows.data, len(rows.numbers), line_namer(f"{self.label}:", rows.numbers))
                numbers = rows.numbers
            note_starts(self.frame_starts, sorter.frame_lines or self.inventory.frame_lines, start, numbers)
            yield sorter.rows - start, columns
        sorter.finish()
        self.trailer_line, self.decimal_found = sorter.trailer_line, converter.decimal
        self._account(sorter)

    def _start(self, number: int, block: Lines, parser: Parser, sorter: Sorter) -> _Started:
        """A worker parses the block as plain rows, while those above it have yet to show that it is."""
        # In a table of numbers alone, a blank line before a row means nothing. Files for gnuplot are full of them.
        has_blank_lines = sorter.empty_rows and len(parser.numbers_at) == self._layout.width
        plain = _without_empty_lines(block) if has_blank_lines else block
        if self.workers is None or not sorter.expects_plain_rows:
            return _Started(block, plain, parser.guess, None)
        early = self.workers.start_once(number, attempt, parser.guess, plain.data, len(plain.numbers))
        return _Started(block, plain, parser.guess, early)

    def _account(self, sorter: Sorter) -> None:
        """A line that the partition missed stays in the inventory, where no comparator can settle it."""
        layout_lines = self._above.layout_lines + sorter.folded_lines + sorter.repeats + sorter.empty_rows
        sorted_lines = sorter.rows + len(self.preamble) + len(self.asides) + layout_lines
        self.inventory.holds("line", count=abs(self._text.line_count - sorted_lines))
        self.inventory.excuses(Excuse.EMPTY_ROWS, "", sorter.empty_rows or None)
        self.inventory.excuses(Excuse.REPEATS, "", sorter.repeats or None)

    def stray_line(self, columns: Collection[str]) -> Aside | None:
        layout, is_under_other_names = self._layout, False
        for aside in self.asides if self.trailer_line else ():
            if aside.line < (self.trailer_line or 0) or layout.is_comment(aside.text):
                continue
            cells = layout.splitter.split(aside.text)
            if not head.holds_number(aside.text):
                if len(cells) > 1 and any(find_name(column, cells) for column in columns):
                    return aside
                readings = layout.splitter.split_names(aside.text)
                is_as_wide = any(len(names) == layout.width for names in readings)
                is_under_other_names = self.has_names and is_as_wide and not re.search(_GOES_ON, aside.text)
            elif layout.fits(aside.text) and not is_under_other_names:
                return aside
        return None

    def _body(self) -> Iterator[Lines]:
        size = line_reading.BLOCK_BYTES * max(1, self._layout.width // _COLUMNS_IN_A_BLOCK)
        is_in_hand = not self.is_large and len(self._head.data) <= size
        first_line = self._line_of(self._above.first_row)
        for block in [self._head] if is_in_hand else _filled(self._blocks(min(size, _LARGEST_BLOCK)), size // 2):
            if len(block.numbers) and block.numbers[-1] >= first_line:
                if not self.names:
                    raise JobError(
                        "schema-mismatch", f"{self.label}: no table starts in the first MiB; set 'read.start'"
                    )
                yield block.after(bisect_left(block.numbers, first_line))

    def _may_hide_other_lines(self, data: bytes, parser: Parser) -> bool:
        """Whether a comment or a repeat of the names could get through the parser as a row."""
        if 0 not in parser.numbers_at and any(mark.encode() in data for mark in self._layout.marks):
            return True
        # A ruler has no delimiter but blanks and bars, and only a numeric column would stumble over it.
        if not parser.numbers_at and re.search(rb"[-=_]{3}", data):
            return True
        header, pages = self._layout.header, self._above.pages
        # A numeric column stumbles over a title, unless the title's words fall in columns that are not read.
        if len(parser.numbers_at) < self._numeric_columns and (
            any(word.encode() in data for word in pages.title_words) or (header.records and b"=" in data)
        ):
            return True
        names = [header.names[place] for place in parser.numbers_at if place < len(header.names)]
        stands_out = any(head.cell_type(name) == head.TEXT for name in names)
        return not stands_out and any(word.encode() in data for word in pages.header_words)


def _without_empty_lines(block: Lines) -> Lines:
    offsets = block.offsets()
    kept = np.flatnonzero(np.diff(offsets) > 1)
    if len(kept) in (0, len(block.numbers)):
        return block
    lines = arrow.take(arrow.from_offsets(offsets, block.data), kept)
    return Lines(arrow.parts(lines)[1].tobytes(), block.number_array()[kept])


def _filled(blocks: Iterator[Lines], least: int) -> Iterator[Lines]:
    """Short blocks joined. Each part that `read.start` marks out comes as one, and a dump has thousands."""
    waiting: list[Lines] = []
    size = 0
    try:
        for block in blocks:
            waiting.append(block)
            size += len(block.data)
            if size >= least:
                yield Lines.joined(waiting)
                waiting, size = [], 0
    except JobError:
        yield Lines.joined(waiting)  # the rows above a fault count too
        raise
    yield Lines.joined(waiting)


def _head(blocks: Iterator[Lines]) -> tuple[Lines, bool]:
    """The first MiB or so, and whether more may follow."""
    taken: list[Lines] = []
    size = 0
    for block in blocks:
        taken.append(block)
        size += len(block.data)
        if size >= limits.PREAMBLE_BYTES and sum(len(each.numbers) for each in taken) > 3:
            return Lines.joined(taken), True
    return Lines.joined(taken), False


def _head_lines(block: Lines) -> tuple[list[str], Callable[[int], int]]:
    """The lines, with each quoted cell on one, and the number in the file of each."""
    data = block.data
    for delimiter in ",;\t" if b'"' in data else "":
        data = delimited(delimiter).fold(data)
    texts = data.decode().split("\n")[:-1]
    numbers, is_folded = block.numbers, data != block.data

    def line_of(index: int) -> int:
        index += sum(text.count("\r") for text in texts[:index]) if is_folded else 0
        return int(numbers[index]) if index < len(numbers) else int(numbers[-1]) + 1 if len(numbers) else 1

    return texts, line_of


def _may_have_empty_rows(columns: dict[str, Column]) -> bool:
    """A row of bare delimiters leaves a gap in every column."""
    if any(isinstance(column, Numbers) and column.missing is None for column in columns.values()):
        return False
    return all(isinstance(column, Numbers) or not arrow.lengths(column).all() for column in columns.values())
