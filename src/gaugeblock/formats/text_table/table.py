"""Tables in text files: the layout is found once in the head, then blocks go to the native parser."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from itertools import zip_longest

from gaugeblock import limits
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats import lines as line_reading
from gaugeblock.formats.batch import Aside, Table
from gaugeblock.formats.cells import Column, Converter, Numbers, Wanted, first_text, line_namer
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.layout import Layout, find_layout
from gaugeblock.formats.text_table.parser import Parser
from gaugeblock.formats.text_table.sorting import Sorter
from gaugeblock.formats.text_table.splitters import delimited
from gaugeblock.names import find_name

_COLUMNS_IN_A_BLOCK = 200  # beyond this, blocks grow, so that the cost of each column is spread over enough rows
_LARGEST_BLOCK = 16 * limits.MIB


def open_table(request: Request) -> Opened[Table]:
    return TextTable(Text(request.source, request.read), request.expected).opened()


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
        return Sorter(self._layout, self._header_lines, self.label, self.ignorable)

    def _describe(self, layout: Layout) -> None:
        header, lines = layout.header, self._texts
        self.names, self.has_names = layout.names[layout.indent :], bool(header.names or self._read.names)
        self.units = {name: head.bare_unit(unit) for name, unit in zip(layout.names, header.units or (), strict=False)}
        self.are_units_labels = header.are_units_labels
        self._header_lines = [lines[index] for index in header.lines]
        self._first_row = header.rows_from
        while not self.has_frames and self._first_row < len(lines):
            if not (head.is_blank(lines[self._first_row]) or layout.is_comment(lines[self._first_row])):
                break
            self._first_row += 1
        for index, line in enumerate(lines[: self._first_row]):
            if not head.is_blank(line) and (index not in header.lines or self._is_replaced(index)):
                above = self.leading if self._may_be_data(index) else self.preamble
                above.append(Aside(0, self._line_of(index), line.strip()))
        for place, name in enumerate(layout.names):
            if head.TEXT in layout.types(place):
                cell = first_text(arrow.from_texts(layout.cells(place)), self.decimal)
                if cell is not None:
                    self.known_text[name] = cell

    def _is_replaced(self, index: int) -> bool:
        """Whether this is the file's own line of names, and `read.names` gives others."""
        header, given = self._layout.header, self._read.names
        return (
            bool(given)
            and index == header.lines[0]
            and not all(
                find_name(ours, [theirs])
                for ours, theirs in zip_longest(given or (), header.names[: head.filled(header.names)], fillvalue="")
            )
        )

    def _may_be_data(self, index: int) -> bool:
        """What stands above the first row and could be a result or a damaged row is compared, never skipped."""
        layout, line = self._layout, self._texts[index].strip()
        header, body = layout.header, layout.body
        if line.startswith(layout.marks):
            may_be_label = line[1:2].isalnum() or not (layout.splitter.is_blank_separated or header.lines)
            is_marked_row = may_be_label and layout.fits(line) and head.holds_number(line)
            # xvg's `@` lines only style a plot.
            return is_marked_row or (line[0] != "@" and head.is_mostly_numbers(line.lstrip("#%!/")))
        has_labels = body is not None and not all(body.numeric[layout.indent : layout.width])
        if index in header.lines:
            is_reordered = sorted(header.names) == sorted(self._read.names or ())
            return has_labels or is_reordered or len(set(header.names)) < len(header.names)
        is_below_names = index > max(header.lines, default=-1)
        touches_rows = is_below_names and not any(map(head.is_blank, self._texts[index : self._first_row]))
        return head.is_mostly_numbers(line) or (touches_rows and head.holds_number(line))

    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        layout, sorter = self._layout, self._new_sorter()
        sorter.asides += self.leading
        self.asides = sorter.asides
        parser = Parser(layout, wanted, Converter(self.label, self._read.decimal))
        for block in self._body():
            start, columns = sorter.rows, None
            if sorter.expects_plain_rows and not self._may_hide_other_lines(block.data, parser):
                count = len(block.numbers)
                columns = parser.as_grid(block.data, count)
                columns = columns or parser.direct(layout.splitter.normalise(block.data), count, layout.spare)
            if columns is not None and not _may_have_empty_rows(columns):
                sorter.rows += len(block.numbers)
            else:
                rows = sorter.sort(block)
                if not len(rows.numbers):
                    continue
                columns = parser.careful(rows.data, len(rows.numbers), line_namer(f"{self.label}:", rows.numbers))
            yield sorter.rows - start, columns
        sorter.finish()
        self.inventory.holds("line", count=0)
        self.trailer_line = sorter.trailer_line

    def _body(self) -> Iterator[Lines]:
        size = line_reading.BLOCK_BYTES * max(1, self._layout.width // _COLUMNS_IN_A_BLOCK)
        is_in_hand = not self.is_large and len(self._head.data) <= size
        first_line = self._line_of(self._first_row)
        for block in [self._head] if is_in_hand else self._blocks(min(size, _LARGEST_BLOCK)):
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
        header = self._layout.header
        stands_out = any(
            place < len(header.names) and head.cell_type(header.names[place]) == head.TEXT
            for place in parser.numbers_at
        )
        return not stands_out and any(line.strip().encode() in data for line in self._header_lines)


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
