"""How a text table is laid out."""

from typing import NamedTuple

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.body import Body
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.splitters import Delimited


class Layout(NamedTuple):
    splitter: Delimited
    header: Header
    names: list[str]
    body: Body | None
    marks: tuple[str, ...]  # that start a comment among the rows
    are_names_given: bool = False  # by `read.names`
    indent: int = 0  # empty, nameless columns before the first

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def spare(self) -> int:
        """Empty cells at the end of each row."""
        return max(0, len(self.body.rows[0]) - self.width) if self.body else 0

    def types(self, column: int) -> list[str]:
        if self.body is None or column >= len(self.body.types):
            return []
        return self.body.types[column][max(0, self.header.rows_from - self.body.start) :]

    def cells(self, column: int) -> list[str]:
        """Those of the sample, for a column that has `types`."""
        assert self.body is not None
        return [row[column] for row in self.body.rows[max(0, self.header.rows_from - self.body.start) :]]

    def fits(self, line: str) -> bool:
        """Whether a line could be one more row."""
        cells = self.splitter.split(line)
        return head.filled(cells) <= self.width <= len(cells) and not (
            self.body and self.body.has_text_for_numbers(cells)
        )

    def is_comment(self, line: str) -> bool:
        """A key such as `#12` or `#ff0000` starts with a comment's mark, and is no comment."""
        if not line.lstrip().startswith(self.marks):
            return head.is_ruler(line)
        return self.splitter.is_blank_separated or not self.header.lines or not self.fits(line)
