"""A quoted name for each column within brackets, as Fluent writes: `("step" "drag")`."""

import re

from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers.search import Search
from gaugeblock.formats.text_table.splitters import BLANKS

_NAMES = re.compile(r'\s*+[(\[](?:[\s,]*+"[^"]*+")++\s*+[)\]]?\s*')


def find(search: Search) -> Header | None:
    for index in reversed(search.content) if search.splitter is BLANKS else ():
        line = search.lines[index]
        if line.count('"') == 2 * search.width and _NAMES.fullmatch(line):
            return Header([name.strip() for name in line.split('"')[1::2]], (index,), search.body.start)
    return None
