"""Finding the names, and the units, above a table's first rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.splitters import BLANKS, VECTORS, Delimited, delimited

_LEGEND = re.compile(r'@\s*(?:s(\d+)\s+legend|legend\s+string\s+(\d+))\s+"(.*)"')
_AXIS = re.compile(r'@\s*([xy])axis\s+label\s+"(.*)"')
_QUOTED_NAMES = re.compile(r'\s*(?:(?i:variables)\s*=|[(\[])(?:[\s,]*"[^"]*")+\s*[)\]]?\s*')
_GROUP = re.compile(r'[(\[]|[)\]]|[^\s,;"()\[\]]+')


class Body(NamedTuple):
    """A sample of the rows."""

    start: int  # index of the line where it begins
    rows: list[list[str]]
    types: list[list[str]]  # by column, of each cell
    numeric: list[bool]

    @property
    def width(self) -> int:
        return max(map(head.filled, self.rows))

    def has_text_for_numbers(self, cells: Sequence[str]) -> bool:
        return any(
            is_numeric and head.cell_type(cell) == head.TEXT
            for is_numeric, cell in zip(self.numeric, cells, strict=False)
        )


class Header(NamedTuple):
    names: list[str]
    lines: tuple[int, ...]  # of the names and the units
    rows_from: int
    units: list[str] | None = None
    are_units_labels: bool = False  # taken from an axis label, which other formats have no place for


class HeaderSearch:
    """`content` holds the indices of the lines above the body that are neither blank, comments nor rulers."""

    def __init__(
        self, lines: Sequence[str], content: Sequence[int], marks: tuple[str, ...], splitter: Delimited, body: Body
    ) -> None:
        self._lines, self._content, self._marks, self._splitter, self._body = lines, content, marks, splitter, body
        self._width = body.width

    def find(self, known_line: int | None) -> Header | None:
        """`known_line` holds the names that the caller expects."""
        if quoted := self._in_quotes():
            return quoted
        if known_line is not None:
            names = self._names_at(known_line) or self._splitter.split(self._lines[known_line])
            return self._with_units(known_line, names)
        plain, commented = self._plain(), None
        if plain is None or self._splitter.is_blank_separated:
            commented = self._in_legends() or self._in_comments()
        return commented or plain or self._of_another_width() or self._among_numbers()

    def _in_quotes(self) -> Header | None:
        """A line that quotes one name for each column among other marks, as in `VARIABLES = "X", "Y"`."""
        for index in reversed(self._content) if self._splitter is BLANKS else ():
            line = self._lines[index]
            if line.count('"') == 2 * self._width and line.strip()[0] != '"' and _QUOTED_NAMES.fullmatch(line):
                return Header([name.strip() for name in line.split('"')[1::2]], (index,), self._body.start)
        return None

    def _fitting(self, line: str) -> list[str] | None:
        for names in self._splitter.split_names(line):
            if self._splitter is VECTORS and len(names) != self._width:
                names = _spread(names, self._lines[self._body.start])
            if self._width <= len(names) and head.filled(names) <= len(self._body.rows[0]):
                return names
        return None

    def _names_at(self, index: int) -> list[str] | None:
        names = self._fitting(self._lines[index])
        is_setting = self._splitter.is_blank_separated and any(
            "=" in name and name.count("(") == 0 for name in names or ()
        )
        return None if is_setting else names

    def _plain(self) -> Header | None:
        """The names are in the unbroken run of lines above the body that are as wide as it is."""
        run: list[tuple[int, list[str]]] = []
        first_row = self._body.start
        for index in reversed(self._content):
            cells = self._names_at(index)
            if cells is None:
                break
            is_text = self._body.has_text_for_numbers(cells)
            if not is_text and not run:
                first_row = index  # a row with no number in it
                continue
            is_parted = bool(run) and any(map(head.is_blank, self._lines[index + 1 : run[0][0]]))
            if is_parted and self._body.has_text_for_numbers(run[0][1]) and not self._is_units(run[0][1]):
                break
            run.insert(0, (index, cells))
        if not run:
            return self._headless(first_row)
        while len(run) > 1 and self._is_title(run[0][1]):
            del run[0]
        if all(self._body.numeric[: self._width]):
            # No row of such a table is all text, so the last line that is not units holds the names.
            has_units_below = len(run) > 1 and self._are_units_of(run[-2][1], run[-1][1])
            chosen = len(run) - 1 - has_units_below
        else:
            chosen = int(len(run) > 1 and head.unit_share(run[0][1]) > max(0.5, head.unit_share(run[1][1])))
        return self._with_units(*run[chosen])

    def _headless(self, first_row: int) -> Header | None:
        return None if first_row == self._body.start else Header([], (), first_row)

    def _is_title(self, cells: list[str]) -> bool:
        return head.filled(cells) == 1 < self._width and head.unit_share(cells) == 0

    def _is_units(self, cells: list[str]) -> bool:
        return head.unit_share(cells) == 1

    def _are_units_of(self, names: list[str], cells: list[str]) -> bool:
        return head.are_bracketed(cells) or head.unit_share(cells) > 0.5 > head.unit_share(names)

    def _with_units(self, index: int, names: list[str]) -> Header:
        below = next((line for line in self._content if line > index), None)
        if below is not None and (cells := self._names_at(below)) and self._are_units_of(names, cells):
            return Header(names, (index, below), below + 1, cells)
        following = self._lines[index + 1].strip() if index + 1 < self._body.start else ""
        cells = self._fitting(following.lstrip("".join(self._marks))) if following.startswith(self._marks) else None
        if cells and head.are_bracketed(cells):
            return Header(names, (index, index + 1), index + 2, cells)
        above = self._names_at(index - 1) if index - 1 in self._content else None
        # Between real delimiters, a line as wide as the names belongs to them, unless it reads as a title.
        is_terse = not self._splitter.is_blank_separated and not any(" " in cell for cell in above or ())
        if above and (head.unit_share(above) >= 0.5 or (is_terse and head.filled(above) > 1)):
            return Header(names, (index, index - 1), index + 1, above)
        return Header(names, (index,), index + 1)

    def _comments(self) -> list[tuple[int, str]]:
        """Those between the body and the last other line, last first, without their marks."""
        start = self._content[-1] + 1 if self._content else 0
        characters = "".join(self._marks)
        stripped = ((index, self._lines[index].strip()) for index in range(self._body.start - 1, start - 1, -1))
        bare = ((index, line.lstrip(characters)) for index, line in stripped if line.startswith(self._marks))
        return [(index, line) for index, line in bare if not head.is_blank(line) and not head.is_ruler(line)]

    def _in_comments(self) -> Header | None:
        comments = self._comments()[:2]
        if not comments or self._lines[comments[0][0]].lstrip().startswith("@"):
            return None
        found = [(index, self._comment_names(index, line)) for index, line in comments]
        index, names = found[0]
        if names and len(found) > 1 and (above := found[1][1]) and self._are_units_of(above, names):
            return Header(above, (found[1][0], index), self._body.start, names)
        if names and len(found) > 1 and (above := found[1][1]) and head.are_bracketed(above):
            return Header(names, (index, found[1][0]), self._body.start, above)
        return Header(names, (index,), self._body.start) if names else None

    def _comment_names(self, index: int, line: str) -> list[str] | None:
        line = re.sub(r"^\s*(?i:columns|fields)\b:?", "", line)
        others = (BLANKS.split(line),) if "," not in line else (delimited(",").split(line),)
        names = self._fitting(line) if "," not in line or not self._splitter.is_blank_separated else None
        names = names or next((each for each in others if len(each) == self._width), None) or self._fitting(line)
        if names is None and self._splitter is BLANKS and 1 < len(line.split()) < self._width:
            # Some solvers name only the first columns. Which ones those are shows in how the names line up.
            ends = [[word.end() for word in re.finditer(r"[^\s#]+", self._lines[n])] for n in (index, self._body.start)]
            names = line.split() if ends[0] == ends[1][: len(ends[0])] else None
        is_prose = names is not None and any(
            name.endswith(":") or re.fullmatch(r"[-+:./\d]*\d", name) for name in names
        )
        return None if is_prose else names

    def _in_legends(self) -> Header | None:
        """xvg files name the first column by the x axis and the others by their legends."""
        names: dict[int, str] = {}
        labels: dict[str, str] = {}
        used = []
        for index in range(self._body.start):
            line = self._lines[index].strip()
            if line.startswith("@") and (legend := _LEGEND.fullmatch(line)):
                names[int(legend[1] or legend[2]) + 1] = legend[3]
            elif line.startswith("@") and (axis := _AXIS.fullmatch(line)):
                labels[axis[1]] = axis[2]
            else:
                continue
            used.append(index)
        if not used:
            return None
        names = {0: labels.get("x", ""), 1: labels.get("y", "") * (self._width == 2)} | names
        units = ["", *[labels.get("y", "")] * (self._width - 1)]
        return Header([names.get(n, "") for n in range(self._width)], tuple(used), self._body.start, units, True)

    def _of_another_width(self) -> Header | None:
        """Names that the rows do not fit are still names: the rows are then reported as short or long."""
        if self._splitter.is_blank_separated:
            return None
        found = None
        for index in reversed(self._content):
            cells = self._splitter.split(self._lines[index])
            if found and self._names_at(found[0]):
                break
            if self._names_at(index) or (not found and index == self._body.start - 1 and sum(map(bool, cells)) > 1):
                found = index, cells
            if head.is_blank(self._lines[index - 1]):
                break
        return Header(found[1], (found[0],), found[0] + 1) if found else None

    def _among_numbers(self) -> Header | None:
        """Names such as `time,100,200`, where only the first shows that this is no row."""
        first, *rest = self._body.types[0]
        if rest and first not in head.NUMBERS and all(each in head.NUMBERS for each in rest):
            cells = self._body.rows[0]
            if first == head.TEXT or not cells[0]:
                return Header(cells, (self._body.start,), self._body.start + 1)
        return None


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
