"""Names over two lines, each part above its column, as in an Abaqus report."""

import re

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers.search import Search, are_units_of
from gaugeblock.formats.text_table.splitters import BLANKS
from gaugeblock.names import find_name

_PHRASE = re.compile(r"\S++(?: \S++)*+")
_LOCATION = re.compile(r"@Loc \d+")  # where Abaqus took a column's values; it qualifies a name as a unit would


def find(search: Search) -> Header | None:
    if search.splitter is not BLANKS or search.width < 2:
        return None
    lines, lower = search.lines, search.body.start - 1
    while lower > 0 and (head.is_blank(lines[lower]) or head.is_ruler(lines[lower])):
        lower -= 1
    if lower < 1 or any(lines[index].lstrip().startswith("#") for index in (lower - 1, lower)):
        return None
    cells = [cell.span() for cell in re.finditer(r"\S+", lines[search.body.start])]
    tops, bottoms = (_over_columns(lines[index], cells) for index in (lower - 1, lower))
    if (
        len(cells) != search.width
        or tops is None
        or bottoms is None
        or not _are_one_header(tops, bottoms, search, lower)
    ):
        return None
    locations = [bottom if _LOCATION.fullmatch(bottom) else "" for bottom in bottoms]
    names = []
    for top, bottom, location in zip(tops, bottoms, locations, strict=True):
        whole = f"{top} {bottom}".strip()
        can_stand_alone = bool(top) and tops.count(top) == 1 and not find_name(whole, search.expected)
        names.append(top if can_stand_alone and (location or find_name(top, search.expected)) else whole)
    # Whatever of the lower line is in no name is still compared, as units are.
    rest = [bottom if name == top else "" for name, top, bottom in zip(names, tops, bottoms, strict=True)]
    return Header(names, (lower - 1, lower), search.body.start, rest if any(rest) else None, are_units_labels=any(rest))


def _over_columns(line: str, cells: list[tuple[int, int]]) -> list[str] | None:
    """Each column's phrase. None unless every phrase stands over a column of its own."""
    phrases = [""] * len(cells)
    for phrase in _PHRASE.finditer(line):
        distances = [min(abs(phrase.end() - end), abs(phrase.start() - start)) for start, end in cells]
        column = distances.index(min(distances))
        if phrases[column] or head.cell_type(phrase[0]) == head.FLOAT:
            return None
        phrases[column] = phrase[0]
    return phrases


def _are_one_header(tops: list[str], bottoms: list[str], search: Search, lower: int) -> bool:
    """A title or a row of units may stand over or under the names too."""
    if sum(map(bool, tops)) < 2 or not any(bottoms) or not all(map(max, tops, bottoms)):
        return False
    if are_units_of(tops, bottoms) or head.unit_share(tops) > 0.5 or "=" in "".join(tops):
        return False
    names_alone = search.fitting(search.lines[lower])
    if names_alone is None or len(set(names_alone)) < len(names_alone) or any(map(_LOCATION.fullmatch, bottoms)):
        return True
    return all(tops) and any(map(head.is_ruler, search.lines[lower + 1 : search.body.start]))
