"""Names in a comment."""

import re

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers.search import Search, are_units_of
from gaugeblock.formats.text_table.splitters import BLANKS, delimited

_LABEL = re.compile(r"\s*(?i:columns|fields)\b:?")
_FIGURES = re.compile(r"[-+:./\d]*\d")


def fields(search: Search) -> Header | None:
    """A comment that says that it names the columns, such as `#! FIELDS time width`, may stand above others."""
    for index, line in search.comments[1:]:
        if (label := _LABEL.match(line)) and (names := _names(search, index, line[label.end() :])):
            return Header(names, (index,), search.body.start)
    return None


def find(search: Search) -> Header | None:
    """The last comment, with units in the one before or after it."""
    comments, start = search.comments[:2], search.body.start
    if not comments or search.lines[comments[0][0]].lstrip().startswith("@"):
        return None
    found = [(index, _names(search, index, _without_label(line))) for index, line in comments]
    last, names = found[0]
    if not names:
        return None
    earlier, above = found[1] if len(found) > 1 else (last, None)
    if above and are_units_of(above, names):
        return Header(above, (earlier,), start, names, (last,))
    if above and head.are_bracketed(above):
        return Header(names, (last,), start, above, (earlier,))
    return Header(names, (last,), start)


def _without_label(line: str) -> str:
    return line[label.end() :] if (label := _LABEL.match(line)) else line


def _names(search: Search, index: int, line: str) -> list[str] | None:
    has_commas = "," in line
    names = None if has_commas and search.splitter.is_blank_separated else search.fitting(line)
    if names is None:
        parted = delimited(",").split(line) if has_commas else BLANKS.split(line)
        names = parted if len(parted) == search.width else search.fitting(line)
    if names is None and search.splitter is BLANKS and 1 < len(line.split()) < search.width:
        # Some solvers name only the first columns. Which ones those are shows in how the names line up.
        ours, rows = (
            [word.end() for word in re.finditer(r"[^\s#]+", search.lines[n])] for n in (index, search.body.start)
        )
        names = line.split() if ours == rows[: len(ours)] else None
    is_prose = any(name.endswith(":") or _FIGURES.fullmatch(name) for name in names or ())
    return None if is_prose else names
