"""The named ways to read the lines above a table's rows. `verify`, `diff` and `init` all ask these.

A recogniser decides how a line is compared, as names or as text, and never whether. A wrong guess costs a failure.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers import abaqus, commented, numbered, plain, quoted, tecplot, xvg
from gaugeblock.formats.text_table.recognisers.search import Search


class Recogniser(NamedTuple):
    find: Callable[[Search], Header | None]
    rows_start: Callable[[Sequence[str]], int | None] | None = None  # where lines above the rows look like rows


# The first that finds the expected names wins, or else the first that finds any.
RECOGNISERS = {
    "Tecplot": Recogniser(tecplot.find, tecplot.rows_start),
    "names under column numbers": Recogniser(numbered.under_numbers, numbered.rows_start),
    "names with column numbers": Recogniser(numbered.with_numbers),
    "quoted names": Recogniser(quoted.find),
    "Abaqus report": Recogniser(abaqus.find),
    "the expected names": Recogniser(plain.expected),
    "names between delimiters": Recogniser(plain.between_delimiters),
    "xvg": Recogniser(xvg.find),
    "fields comment": Recogniser(commented.fields),
    "commented names": Recogniser(commented.find),
    "plain": Recogniser(plain.find),
    "names of another width": Recogniser(plain.of_another_width),
    "names among numbers": Recogniser(plain.among_numbers),
}


def rows_start(lines: Sequence[str]) -> int:
    starts = (each.rows_start(lines) for each in RECOGNISERS.values() if each.rows_start)
    return next(filter(None, starts), 0)


def recognise(search: Search) -> Header:
    first = None
    for recogniser in RECOGNISERS.values():
        header = recogniser.find(search)
        if header is not None and search.has_expected(header.names):
            return header._replace(banner=xvg.banner(search.lines))
        first = first or header
    return (first or Header.none(search.body.start))._replace(banner=xvg.banner(search.lines))
