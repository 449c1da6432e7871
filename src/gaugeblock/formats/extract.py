"""Values that `read.extract` pulls from a log: a list for each of its names."""

import re
from typing import Any

from gaugeblock import numerals
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.formats.opening import Opened, Request


def open_tree(request: Request) -> Opened[Any]:
    log = Text(request.source, request.read)
    text = Lines.joined(log.blocks()).data.decode()
    found = {name: _captured(pattern, text) for name, pattern in (request.read.extract or {}).items()}
    log.inventory.holds("line", count=0)
    log.inventory.leaves_out("the rest of the file", "read.extract")
    log.inventory.holds("document")
    return Opened(found, log.inventory)


def _captured(pattern: str, text: str) -> list[Any]:
    captures = (match.groups() or (match[0],) for match in re.finditer(pattern, text, re.MULTILINE))
    return [_value(groups[0]) if len(groups) == 1 else [*map(_value, groups)] for groups in captures]


def _value(text: str | None) -> Any:
    if text is None:
        return None
    # A group that captures nothing has missed what stands where a number should.
    number = numerals.to_number(text.strip() or "nan")
    return text.strip() if number is None else number
