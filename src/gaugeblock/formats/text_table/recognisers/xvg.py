"""xvg: the first column is named by the x axis and the others by their legends, under GROMACS's banner."""

import re
from collections.abc import Sequence

from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers.search import Search

_LEGEND = re.compile(r'@\s*+(?:s(\d{1,6})\s++legend|legend\s++string\s++(\d{1,6}))\s++"(.*)"')
_AXIS = re.compile(r'@\s*+([xy])axis\s++label\s++"(.*)"')
_OF_THE_BANNER = re.compile(r"This file was created|Created by:|:-\).*\(-:$|(?:Executable|Data prefix|Working dir):")
_BEFORE_THE_COMMAND = ("Command line:", "by the following command:")
_BEFORE_THE_MOTTO = "is part of G R O M A C S:"
_BANNER_LINES = 30


def find(search: Search) -> Header | None:
    labels: dict[int | str, tuple[int, str]] = {}  # by column or axis: the line, and its text
    for index in range(search.body.start):
        line = search.lines[index].strip()
        if line.startswith("@") and (legend := _LEGEND.fullmatch(line)):
            labels[int(legend[1] or legend[2]) + 1] = index, legend[3]
        elif line.startswith("@") and (axis := _AXIS.fullmatch(line)):
            labels[0 if axis[1] == "x" else "y"] = index, axis[2]
    unit = labels.pop("y", None)
    if unit and search.width == 2:
        labels.setdefault(1, unit)
    named = {column: labels[column] for column in range(search.width) if column in labels}
    if not named and not unit:
        return None
    names = [named[column][1] if column in named else "" for column in range(search.width)]
    name_lines = tuple(index for index, _ in named.values())
    if unit is None or search.width == 1:
        return Header(names, name_lines, search.body.start, [""] * search.width, (), are_units_labels=True)
    units = ["", *[unit[1]] * (search.width - 1)]
    return Header(names, name_lines, search.body.start, units, (unit[0],), are_units_labels=True)


def banner(lines: Sequence[str]) -> frozenset[int]:
    """The date, the paths, the command and a motto drawn by chance. Any other comment among them still counts."""
    if not lines or not lines[0].startswith("# This file was created"):
        return frozenset()
    comments = [(n, line[1:].strip()) for n, line in enumerate(lines[:_BANNER_LINES]) if line.startswith("#")]
    found, previous = set(), ""
    for index, text in comments:
        is_motto = previous.endswith(_BEFORE_THE_MOTTO) and not re.search(r"=|\d\.\d", text)
        is_announced = previous in _BEFORE_THE_COMMAND or is_motto
        if (
            is_announced
            or text in _BEFORE_THE_COMMAND
            or text.endswith(_BEFORE_THE_MOTTO)
            or _OF_THE_BANNER.match(text)
        ):
            found.add(index)
        previous = text or previous
    is_gromacs = any("GROMACS" in lines[index].replace(" ", "") for index in found)
    return frozenset(found if is_gromacs else ())
