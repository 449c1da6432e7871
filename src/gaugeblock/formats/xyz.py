"""xyz: each frame is a count of atoms, one free line, and that many rows."""

import re
from collections.abc import Collection

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Aside, Table
from gaugeblock.formats.lines import Lines, Text, line_offsets
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.text_table.finding import find_layout
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.recognisers.paged import Pages
from gaugeblock.formats.text_table.sorting import Rows, Sorter
from gaugeblock.formats.text_table.table import TextTable

_FRAME_START = re.compile(rb"\s*+[0-9]++[ \t]*+\n[^\n]*+\n[ \t]*+\S++[ \t]++\S")


def open_table(request: Request) -> Opened[Table]:
    return Frames(Text(request.source, request.read), request.expected).opened()


class Frames(TextTable):
    """A file of this name that does not start with a frame is a plain table of points."""

    def _find_layout(self, expected: Collection[str]) -> Layout:
        self.has_frames = _FRAME_START.match(self._head.data) is not None
        if not self.has_frames:
            return super()._find_layout(expected)
        first_atom = next(n for n, line in enumerate(self._texts) if line.strip()) + 2
        read = self._read.model_copy(update={"delimiter": " "})
        layout = find_layout(self._texts[first_atom : first_atom + 1], read, (), self.label)
        return layout._replace(header=Header.none(0))

    def _new_sorter(self) -> Sorter:
        return FrameSorter(self._layout, self.label) if self.has_frames else super()._new_sorter()


class FrameSorter(Sorter):
    def __init__(self, layout: Layout, label: str) -> None:
        super().__init__(layout, Pages((), (), None), label)
        self._atoms_left, self._wants_title = 0, False

    @property
    def expects_plain_rows(self) -> bool:
        return False

    def sort(self, block: Lines) -> Rows:
        offsets, numbers = block.offsets().tolist(), block.number_array()
        is_row = np.zeros(len(numbers), bool)
        line, chunks = 0, []
        while line < len(numbers):
            if self._atoms_left and not self._wants_title:
                count = min(self._atoms_left, len(numbers) - line)
                is_row[line : line + count] = True
                chunks.append(block.data[offsets[line] : offsets[line + count]])
                line, self._atoms_left, self.rows = line + count, self._atoms_left - count, self.rows + count
            else:
                self._take_frame_line(
                    block.data[offsets[line] : offsets[line + 1]].decode().strip(), int(numbers[line])
                )
                line += 1
        normal = self._layout.splitter.normalise(b"".join(chunks)) if chunks else b""
        fields = self._without_spare_cells(arrow.from_offsets(line_offsets(normal), normal))[1]
        if len(ragged := np.flatnonzero(fields != self._layout.width)):
            raise self._ragged(int(numbers[is_row][ragged[0]]), int(fields[ragged[0]]))
        return Rows(normal, numbers[is_row])

    def _take_frame_line(self, text: str, number: int) -> None:
        if self._wants_title:
            self._wants_title = False
        elif not text:
            self.empty_rows += 1
            return
        elif re.fullmatch("[0-9]{1,12}", text):
            self._atoms_left, self._wants_title = int(text), True
            self.frame_lines.append(number)
        else:
            raise JobError("schema-mismatch", f"{self._label}:{number}: expected the atom count of an xyz frame")
        self.asides.append(Aside(self.rows, number, text))

    def finish(self) -> None:
        if self._atoms_left or self._wants_title:
            raise JobError(
                "schema-mismatch", f"{self._label}: the last xyz frame lacks {self._atoms_left} of its atoms"
            )
