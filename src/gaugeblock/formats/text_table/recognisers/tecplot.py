"""Tecplot: `VARIABLES =` with the names on one line or on many, and `ZONE` records above and among the rows."""

import re
from collections.abc import Sequence

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers.search import Search

_VARIABLES = re.compile(r"\s*+variables\s*+=", re.IGNORECASE)
_MORE_NAMES = re.compile(r'(?:[\s,]*+"[^"]*+")++[\s,]*')
_NAME = re.compile(r'"([^"]*+)"|([^\s,"]++)')
# A zone's settings may run on over further lines.
_RECORD = r"(?i)^[\s,]*(?:zone\b|(?:dataset|var)?auxdata\b|[a-z]+\s*=)"
_LINES_ABOVE = 50  # the title and the comments


def _name_lines(lines: Sequence[str]) -> range | None:
    first = next((n for n, line in enumerate(lines[:_LINES_ABOVE]) if "=" in line and _VARIABLES.match(line)), None)
    if first is None:
        return None
    stop = first + 1
    while stop < len(lines) and _MORE_NAMES.fullmatch(lines[stop]):
        stop += 1
    return range(first, stop)


def rows_start(lines: Sequence[str]) -> int | None:
    name_lines = _name_lines(lines)
    if name_lines is None:
        return None
    start = name_lines.stop
    while start < len(lines) and (head.is_blank(lines[start]) or re.match(_RECORD, lines[start])):
        start += 1
    return start


def find(search: Search) -> Header | None:
    name_lines = _name_lines(search.lines[: search.body.start])
    if name_lines is None:
        return None
    text = " ".join(search.lines[index] for index in name_lines).partition("=")[2]
    names = [(quoted or bare).strip() for quoted, bare in _NAME.findall(text)]
    if len(names) != search.width:
        return None
    return Header(names, tuple(name_lines), search.body.start, records=_RECORD)
