"""Finding a table in the head of a text file, as a person would: each way of splitting lines is tried."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from gaugeblock import limits
from gaugeblock.contract.base import Read
from gaugeblock.errors import unreadable
from gaugeblock.formats.cells import AmbiguousNumbersError
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.body import Body
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.reading import LONG_RUN, Head, Reading, read_with
from gaugeblock.formats.text_table.recognisers import rows_start
from gaugeblock.formats.text_table.splitters import BLANKS, VECTORS, Delimited, Fixed, delimited
from gaugeblock.names import find_name

_DELIMITERS = "\t;|,"
_FIRST_LOOK = LONG_RUN + 5  # lines: enough for nearly every file


def find_layout(lines: Sequence[str], read: Read, expected: Collection[str], label: str) -> Layout:
    marks = head.COMMENT_MARKS if read.comment is None else tuple(filter(None, read.comment))
    start = rows_start(lines)
    for most in (_FIRST_LOOK, limits.PREAMBLE_LINES):
        content = list(islice(_content(lines, marks), most))
        top = Head(lines, content, len(content) < most, marks, expected, start)
        splitters = _splitters([lines[index] for index in content] or lines[-1:], read)
        readings = list(_readings(top, splitters))
        best = max(readings, key=Reading.rank, default=None)
        if top.is_whole or (best and best.has_expected and best.is_convincing):
            break
    if best is None:
        return _layout(*_without_numbers(top, splitters, read), None, top, read, label)
    _refuse_ambiguity(best, readings, read, expected, label)
    return _layout(best.splitter, best.header, best.body, top, read, label)


def _readings(top: Head, splitters: list[Delimited]) -> Iterator[Reading]:
    for reading in filter(None, (read_with(splitter, top) for splitter in splitters)):
        yield reading
        if reading.is_beyond_doubt():
            return


def _layout(splitter: Delimited, header: Header, body: Body | None, top: Head, read: Read, label: str) -> Layout:
    width = max(head.filled(header.names), body.width if body else 0)
    # Rows that are longer than a line of names are an error. Only a comment may name just the first columns.
    if header.names and not top.lines[header.lines[0]].lstrip().startswith(top.marks):
        width = min(width, len(header.names))
    if read.widths:
        width = len(read.widths)
    if width > limits.COLUMNS:
        raise unreadable(label, f"has more than the limit of {limits.COLUMNS} columns")
    names = read.names or [*header.names, *[""] * width][:width]
    names = [name or f"column_{n + 1}" for n, name in enumerate(names)]
    marks = top.marks
    if read.comment is None:
        used = [line.lstrip() for line in top.lines[: body.start if body else header.rows_from]]
        marks = tuple(mark for mark in marks if mark == "#" or any(line.startswith(mark) for line in used))
    if "@" in marks:
        marks = (*marks, "&")  # ends a set in an xvg file
    indent = _indent(header, body, width) if body and header.names and not read.names else 0
    return Layout(splitter, header, names, body, marks, bool(read.names), indent)


def _indent(header: Header, body: Body, width: int) -> int:
    """A table may be set in from the margin, as in a worksheet or between bars."""
    indent = 0
    while indent < width - 1 and not header.names[indent] and not any(row[indent] for row in body.rows):
        indent += 1
    return indent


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


def _without_numbers(top: Head, splitters: list[Delimited], read: Read) -> tuple[Delimited, Header]:
    """A table of text alone, or with no rows. Nothing tells a title from a row here, bar its shape."""
    lines, content = top.lines, top.content
    if not content:
        last = next((n for n in reversed(range(len(lines))) if not head.is_blank(lines[n])), None)
        line = "" if last is None else lines[last].strip().lstrip("".join(top.marks))
        if last is None or not line:
            return splitters[0], Header.none(len(lines))
        return splitters[0], Header(splitters[0].split(line), (last,), len(lines))

    def usual_width(splitter: Delimited) -> tuple[int, int]:
        return Counter(len(splitter.split(lines[index])) for index in reversed(content)).most_common(1)[0]

    splitter = next((each for each in splitters if usual_width(each)[0] > 1), splitters[0])
    width, count = usual_width(splitter)
    if splitter is BLANKS and count < len(content) and not (read.delimiter or read.format):
        splitter, width = delimited("\x1e"), 1  # one column, whose cells may hold blanks

    def is_title(index: int) -> bool:
        return sum(map(bool, splitter.split(lines[index]))) == 1 < width and not re.search(r"\d\.\d", lines[index])

    index = top.line_with_expected(splitter)
    if index is None:
        # A frame's index has no name, so its line of names may have a single one.
        is_indexed = [
            n for n in content[:1] if len(splitter.split(lines[n])) == width and not splitter.split(lines[n])[0]
        ]
        index = next((n for n in content if n in is_indexed or not is_title(n)), content[0])
    names = splitter.split(lines[index])
    if read.names and not all(find_name(name, names) for name in read.names):
        return splitter, Header.none(index)
    return splitter, Header(names, (index,), index + 1)


def _refuse_ambiguity(
    best: Reading, readings: list[Reading], read: Read, expected: Collection[str], label: str
) -> None:
    is_settled = read.decimal or (expected and best.has_expected)
    has_rival = any(each.all_numeric for each in readings if each is not best)
    if best.is_one_column_with_commas and has_rival and not is_settled:
        remedy = "set 'read: {decimal: \",\"}' or 'read: {delimiter: \",\"}'"
        raise AmbiguousNumbersError(label, f"{best.body.rows[0][0]!r} may be one number or two columns; {remedy}")
