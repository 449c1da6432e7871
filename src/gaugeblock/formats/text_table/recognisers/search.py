"""What a recogniser is given, and the questions that several of them ask."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.body import Body
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.splitters import VECTORS, Delimited
from gaugeblock.names import find_name

_GROUP = re.compile(r'[(\[]|[)\]]|[^\s,;"()\[\]]+')


@dataclass(eq=False, repr=False)
class Search:
    lines: Sequence[str]
    content: Sequence[int]  # the lines above the body that are neither blank, comments nor rulers
    marks: tuple[str, ...]
    splitter: Delimited
    body: Body
    expected: Collection[str]
    known_line: int | None  # holds the expected names

    @cached_property
    def width(self) -> int:
        return self.body.width

    def has_expected(self, names: Sequence[str]) -> bool:
        return all(find_name(name, names) or name.startswith("column_") for name in self.expected)

    def fitting(self, line: str) -> list[str] | None:
        """The line as names, if some reading of it gives one for each column."""
        for names in self.splitter.split_names(line):
            if self.splitter is VECTORS and len(names) != self.width:
                names = _spread(names, self.lines[self.body.start])
            if self.width <= len(names) and head.filled(names) <= len(self.body.rows[0]):
                return names
        return None

    def names_at(self, index: int) -> list[str] | None:
        names = self.fitting(self.lines[index])
        if names and self.splitter.is_blank_separated and any("=" in name and "(" not in name for name in names):
            return None  # settings
        return names

    @cached_property
    def comments(self) -> list[tuple[int, str]]:
        """Those between the body and the last other line, last first, without their marks."""
        start = self.content[-1] + 1 if self.content else 0
        characters = "".join(self.marks)
        stripped = ((index, self.lines[index].strip()) for index in range(self.body.start - 1, start - 1, -1))
        bare = ((index, line.lstrip(characters)) for index, line in stripped if line.startswith(self.marks))
        return [(index, line) for index, line in bare if not head.is_blank(line) and not head.is_ruler(line)]

    def with_units(self, index: int, names: list[str]) -> Header:
        """Names on this line, with the units that stand below or above them."""
        below = next((line for line in self.content if line > index), None)
        if below is not None and (cells := self.names_at(below)) and are_units_of(names, cells):
            return Header(names, (index,), below + 1, cells, (below,))
        following = self.lines[index + 1].strip() if index + 1 < self.body.start else ""
        cells = self.fitting(following.lstrip("".join(self.marks))) if following.startswith(self.marks) else None
        if cells and head.are_bracketed(cells):
            return Header(names, (index,), index + 2, cells, (index + 1,))
        above = self.names_at(index - 1) if index - 1 in self.content else None
        # Between real delimiters, a line as wide as the names belongs to them, unless it reads as a title.
        is_terse = not self.splitter.is_blank_separated and not any(" " in cell for cell in above or ())
        if above and (head.unit_share(above) >= 0.5 or (is_terse and head.filled(above) > 1)):
            return Header(names, (index,), index + 1, above, (index - 1,))
        return Header(names, (index,), index + 1)


def are_units_of(names: list[str], cells: list[str]) -> bool:
    return head.are_bracketed(cells) or head.unit_share(cells) > 0.5 > head.unit_share(names)


def _spread(names: list[str], row: str) -> list[str]:
    """One name for each member of the bracketed vectors: `U` becomes `U_1`, `U_2`, `U_3`."""
    sizes, depth = [], 0
    for token in _GROUP.findall(row):
        if depth == 0:
            sizes.append(0)
        depth += (token in "([") - (token in ")]")
        sizes[-1] += token not in ("(", "[", ")", "]")
    if len(sizes) != len(names):
        return []
    pairs = zip(names, sizes, strict=True)
    return [name if size == 1 else f"{name}_{n + 1}" for name, size in pairs for n in range(size)]
