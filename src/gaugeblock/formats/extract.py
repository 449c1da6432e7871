"""Values that `read.extract` pulls from a log: a list for each of its names."""

import re
from typing import Any

from gaugeblock import numerals
from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.formats.opening import Opened, Request

_REACH = 40  # characters: the most of a number that is looked for outside a capture
# The longest reading comes first. A sign after a letter or a digit is a hyphen.
_NUMBER = rf"(?:(?<![0-9A-Za-z])[-+])?(?=[0-9.])(?:{numerals.BARE_EXPONENT}|{numerals.FINITE})"
_BETWEEN_NUMBERS = r"\s*+[,;]\s++|\s++|(?<=[0-9])(?=-[0-9]*+\.)"
# A line that starts with a star is a banner, and is matched whole so that its stars stay.
_BROKEN = re.compile(r"^ *+\*.*|((?<![\w.])(?i:nan|infinity|inf)(?!\w)|\*{3,}+)", re.MULTILINE)
_STAND_INS = ("9.09090909{:04}", "9.09090909{:04}E+00", "9.09090909{:04}e+00", "9.09090909{:04}D+00", "909090909{:04}")


def open_tree(request: Request) -> Opened[Any]:
    log, read = Text(request.source, request.read), request.read
    text = Lines.joined(log.blocks()).data.decode()
    found = {}
    broken_words = list(dict.fromkeys(filter(None, _BROKEN.findall(text))))
    for name, pattern in (read.extract or {}).items():
        matches, stand_ins = _matches(pattern, text, broken_words)
        matches = _chosen(matches, read)
        for match in matches:
            if number := _cut_number(match):
                problem = f"the pattern for {name!r} captures only a part of {number} in {request.source}"
                raise JobError("upstream-contract", f"read.extract: {problem}; (\\S+) takes a whole number")
        found[name] = [_captured(match, stand_ins) for match in matches]
    log.inventory.holds("line", count=0)
    log.inventory.leaves_out("the rest of the file", "read.extract")
    log.inventory.holds("document")
    return Opened(found, log.inventory)


def _matches(pattern: str, text: str, broken_words: list[str]) -> tuple[list[re.Match[str]], dict[str, str]]:
    """A pattern of digits would pass over a NaN, and an earlier match would be taken for the last.

    So digits stand in for what is no finite number. This also gives each stand-in, with what it stands for.
    """
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    for form in _STAND_INS if broken_words else ():
        digits = {word: form.format(n) for n, word in enumerate(broken_words)}
        mended = _BROKEN.sub(lambda found, digits=digits: digits.get(found[1], found[0]), text)  # type: ignore[misc]
        more = list(re.finditer(pattern, mended, re.MULTILINE))
        if len(more) > len(matches) and not any(map(_cut_number, more)):
            return more, {stand_in: word for word, stand_in in digits.items()}
    return matches, {}


def _chosen(matches: list[re.Match[str]], read: Read) -> list[re.Match[str]]:
    """With no `start` to mark out parts, `occurrence` counts each pattern's matches."""
    if read.start or read.occurrence in (None, "all"):
        return matches
    return matches[read.occurrence - 1 : read.occurrence] if isinstance(read.occurrence, int) else matches[-1:]


def _cut_number(match: re.Match[str]) -> str | None:
    """A number of which the captures hold some digits, and leave out others or its minus."""
    text = match.string
    spans = [match.span(group) for group in range(1, match.re.groups + 1) if match[group]] or [match.span()]
    for edge in {edge for span in spans for edge in span}:
        if (
            not 0 < edge < len(text)
            or text[edge - 1] not in numerals.CHARACTERS
            or text[edge] not in numerals.CHARACTERS
        ):
            continue
        start = edge
        while start > max(0, edge - _REACH) and text[start - 1] in numerals.CHARACTERS:
            start -= 1
        for number in re.compile(_NUMBER).finditer(text, start, edge + _REACH):
            if number.start() < edge < number.end():
                left_out = (n for n in range(*number.span()) if not any(low <= n < high for low, high in spans))
                if any(text[n] in "-0123456789" for n in left_out):
                    return number[0]
    return None


def _captured(match: re.Match[str], stand_ins: dict[str, str]) -> Any:
    groups = list(match.groups() or (match[0],))
    for stand_in, word in stand_ins.items():
        groups = [group and group.replace(stand_in, word) for group in groups]
    return _value(groups[0]) if len(groups) == 1 else [_value(group) for group in groups]


def _value(text: str | None) -> Any:
    if text is None:
        return None
    # A group that captures nothing has missed what stands where a number should.
    text = text.strip() or "nan"
    if (number := numerals.to_number(text)) is not None:
        return number
    row = text.strip("()[] ")
    if row.count(".") > row.count(","):
        row = row.replace(",", ", ")  # these commas are no decimal ones
    numbers = [numerals.to_number(word) for word in re.split(_BETWEEN_NUMBERS, row)]
    return text if None in numbers else numbers
