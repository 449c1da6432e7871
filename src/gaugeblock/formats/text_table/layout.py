"""Finding a table in the head of a text file, as a person would.

Each way of splitting lines is tried: it finds the first run of rows with numbers and the names above them. The
reading that has the expected names, then any names, then the most numbers, wins.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gaugeblock import limits
from gaugeblock.contract.base import Read
from gaugeblock.errors import unreadable
from gaugeblock.formats.cells import AmbiguousNumbersError
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.header import Body, Header, HeaderSearch
from gaugeblock.formats.text_table.splitters import BLANKS, VECTORS, Delimited, Fixed, delimited
from gaugeblock.names import find_name

_DELIMITERS = "\t;|,"
_FIRST_LOOK = 10  # lines: enough for nearly every file
_SAMPLE = 5  # rows


class Layout(NamedTuple):
    splitter: Delimited
    header: Header
    names: list[str]
    body: Body | None
    marks: tuple[str, ...]  # that start a comment among the rows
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


class _Reading(NamedTuple):
    score: tuple[bool, bool, bool, float]
    splitter: Delimited
    header: Header | None
    body: Body


def find_layout(lines: Sequence[str], read: Read, expected: Collection[str], label: str) -> Layout:
    marks = head.COMMENT_MARKS if read.comment is None else tuple(filter(None, read.comment))
    for most in (_FIRST_LOOK, limits.PREAMBLE_LINES):
        content = list(islice(_content(lines, marks), most))
        splitters = _splitters([lines[index] for index in content] or lines[-1:], read)
        readings = list(_readings(lines, content, marks, splitters, expected))
        best = max(readings, key=lambda reading: reading.score, default=None)
        if len(content) < most or (best and best.score[0] and (all(best.score) or len(best.body.rows) == _SAMPLE)):
            break

    if best is None:
        splitter, header, body = *_without_numbers(lines, content, marks, splitters, read, expected), None
    else:
        _refuse_ambiguity(best, readings, read, expected, label)
        splitter, header, body = best.splitter, best.header or Header([], (), best.body.start), best.body
    width = max(head.filled(header.names), body.width if body else 0)
    # Rows that are longer than a line of names are an error. Only a comment may name just the first columns.
    if header.names and not lines[header.lines[0]].lstrip().startswith(marks):
        width = min(width, len(header.names))
    if read.widths:
        width = len(read.widths)
    if width > limits.COLUMNS:
        raise unreadable(label, f"has more than the limit of {limits.COLUMNS} columns")
    names = read.names or [*header.names, *[""] * width][:width]
    names = [name or f"column_{n + 1}" for n, name in enumerate(names)]
    if read.comment is None:
        used = [line.lstrip() for line in lines[: body.start if body else header.rows_from]]
        marks = tuple(mark for mark in marks if mark == "#" or any(line.startswith(mark) for line in used))
    # A table may be set in from the margin, as in a worksheet or between bars.
    indent = 0
    while body and header.names and not read.names and indent < width - 1 and not header.names[indent]:
        if any(row[indent] for row in body.rows):
            break
        indent += 1
    return Layout(splitter, header, names, body, (*marks, "&") if "@" in marks else marks, indent)


def _content(lines: Sequence[str], marks: tuple[str, ...]) -> Iterator[int]:
    for index, line in enumerate(lines):
        if not (head.is_blank(line) or line.lstrip().startswith(marks) or head.is_ruler(line)):
            yield index


def _splitters(content: Sequence[str], read: Read) -> list[Delimited]:
    if read.widths:
        return [Fixed(read.widths)]
    stated = read.delimiter or {"tsv": "\t", "whitespace": " ", "xyz": " "}.get(read.format or "")
    text = "\n".join(content)
    vectors: list[Delimited] = [VECTORS] if ("(" in text or "[" in text) and any(map(head.has_vector, content)) else []
    if stated:
        return [delimited(stated), *(vectors if stated == " " else [])]
    return [*(delimited(mark) for mark in _DELIMITERS if mark in text), BLANKS, *vectors]


def _readings(
    lines: Sequence[str],
    content: list[int],
    marks: tuple[str, ...],
    splitters: list[Delimited],
    expected: Collection[str],
) -> Iterator[_Reading]:
    for splitter in splitters:
        known = _line_with(expected, lines, content, splitter)
        after = 0 if known is None else content.index(known) + 1
        body = _first_rows(lines, content, after, splitter)
        if body is None or (splitter is VECTORS and not head.has_vector(lines[body.start])):
            continue
        above = content[: content.index(body.start)]
        header = HeaderSearch(lines, above, marks, splitter, body).find(known)
        names = header.names if header else []
        skip = int(bool(header and header.rows_from > body.start))
        # An empty cell under a name is a gap. Without a name, it is more likely a sign of the wrong delimiter.
        cells = [
            each
            for place, column in enumerate(body.types[: body.width])
            for each in column[skip:]
            if each != head.MISSING or not (any(names[place : place + 1]) or {*column} != {head.MISSING})
        ]
        share = sum(each in head.NUMBERS for each in cells) / max(1, len(cells))
        # Tabs that merely pad blank-separated numbers do not make columns.
        is_padding = splitter.delimiter == "\t" and any(
            " " in c
            and head.is_mostly_numbers(c)
            and all(head.cell_type(word) in head.NUMBERS for word in VECTORS.split(c))
            for c in body.rows[-1]
        )
        is_named = bool(names) and (len(names) > 1 or body.width == 1)
        has_expected = all(find_name(name, names) or name.startswith("column_") for name in expected)
        yield (
            reading := _Reading((has_expected, is_named and not is_padding, share == 1, share), splitter, header, body)
        )
        if all(reading.score) and body.width > 1:
            return


def _line_with(expected: Collection[str], lines: Sequence[str], content: list[int], splitter: Delimited) -> int | None:
    for index in content if expected else ():
        for names in splitter.split_names(lines[index]):
            if all(find_name(name, names) for name in expected):
                return index
        if head.is_mostly_numbers(lines[index]):
            break
    return None


def _first_rows(lines: Sequence[str], content: list[int], after: int, splitter: Delimited) -> Body | None:
    """The first line with a number that is not alone in its shape. A line that is mostly numbers is never passed."""
    previous_length = len(splitter.split(lines[content[after - 1]])) if after else 0
    for n in range(after, len(content)):
        line = lines[content[n]]
        cells = splitter.split(line)
        numbers = [column for column, cell in enumerate(cells) if head.cell_type(cell) in head.NUMBERS]
        could_be_table = len(cells) > 1 or splitter.is_blank_separated or len(numbers) == len(cells)
        if numbers and could_be_table:
            following = splitter.split(lines[content[n + 1]]) if n + 1 < len(content) else cells
            continues = len(following) == len(cells) and any(
                head.cell_type(following[c]) in head.NUMBERS for c in numbers
            )
            follows = len(cells) == previous_length and (not splitter.is_blank_separated or n == after)
            if continues or follows or 2 * len(numbers) > head.filled(cells) or head.is_mostly_numbers(line):
                return _sample(lines, content[n : n + _SAMPLE], splitter)
        elif head.is_mostly_numbers(line):
            return None
        previous_length = len(cells)
    return None


def _sample(lines: Sequence[str], indices: list[int], splitter: Delimited) -> Body:
    rows: list[list[str]] = []
    row_types = []
    for offset, index in enumerate(indices):
        cells = splitter.split(lines[index])
        types = [head.cell_type(cell) for cell in cells]
        if rows and (index != indices[0] + offset or len(cells) != len(rows[0]) or not {*types} & {*head.NUMBERS}):
            break
        rows.append(cells)
        row_types.append(types)
    by_column = [list(column) for column in zip(*row_types, strict=True)]
    numeric = [c.count(head.INTEGER) + c.count(head.FLOAT) >= max(1, c.count(head.TEXT)) for c in by_column]
    return Body(indices[0], rows, by_column, numeric)


def _without_numbers(
    lines: Sequence[str],
    content: list[int],
    marks: tuple[str, ...],
    splitters: list[Delimited],
    read: Read,
    expected: Collection[str],
) -> tuple[Delimited, Header]:
    """A table of text alone, or with no rows. Nothing tells a title from a row here, bar its shape."""
    if not content:
        last = next((n for n in reversed(range(len(lines))) if not head.is_blank(lines[n])), None)
        line = "" if last is None else lines[last].strip().lstrip("".join(marks))
        names = splitters[0].split(line) if line else []
        return splitters[0], Header(names, () if last is None else (last,), len(lines))

    def usual_width(splitter: Delimited) -> tuple[int, int]:
        return Counter(len(splitter.split(lines[index])) for index in reversed(content)).most_common(1)[0]

    splitter = next((each for each in splitters if usual_width(each)[0] > 1), splitters[0])
    width, count = usual_width(splitter)
    if splitter is BLANKS and count < len(content) and not (read.delimiter or read.format):
        splitter, width = delimited("\x1e"), 1  # one column, whose cells may hold blanks
    index = _line_with(expected, lines, content, splitter)
    if index is None:
        is_title = (
            sum(map(bool, splitter.split(lines[n]))) == 1 < width and not re.search(r"\d\.\d", lines[n])
            for n in content
        )
        index = next((n for n, title in zip(content, is_title, strict=True) if not title), content[0])
    names = splitter.split(lines[index])
    if read.names and not all(find_name(name, names) for name in read.names):
        return splitter, Header([], (), index)
    return splitter, Header(names, (index,), index + 1)


def _refuse_ambiguity(
    best: _Reading, readings: list[_Reading], read: Read, expected: Collection[str], label: str
) -> None:
    is_one_column_with_commas = best.splitter is BLANKS and best.body.width == 1 and "," in best.body.rows[0][0]
    is_settled = read.decimal or (expected and best.score[0])
    if is_one_column_with_commas and not is_settled and any(each.score[2] for each in readings if each is not best):
        raise AmbiguousNumbersError(
            label,
            f"{best.body.rows[0][0]!r} may be one number or two columns; "
            "set 'read: {decimal: \",\"}' or 'read: {delimiter: \",\"}'",
        )
