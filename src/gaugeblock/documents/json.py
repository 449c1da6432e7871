"""JSON, and where its entries stand in the text."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import jiter

from gaugeblock.documents.faults import DocumentError, decode
from gaugeblock.numerals import fortran_float

_BLANKS = re.compile(r"[ \t\r\n]*")
# A number past the largest double has an exponent of three digits, or else over 200 digits, which cover a whole stride.
_LONG_EXPONENTS = [re.compile(letter + rb"\+?[0-9]{3,}+\s*+(?:[,\]}]|\Z)") for letter in (b"e", b"E")]
_NO_LONG_MANTISSA = re.compile(rb"(?:(?![0-9]{100}).{100})*+.{0,99}", re.DOTALL)


def parse_json(data: bytes, finds_overflow: bool = True) -> Any:
    """NaN and Infinity are numbers; a repeated key is an error; a number too large for a double has overflowed."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        tree = jiter.from_json(data, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        decode(data)  # a wrong encoding is the better explanation
        position = re.search(r"at line (\d+)", str(error))
        problem = str(error).replace("Detected duplicate", "repeated").replace("recursion limit", "nesting limit")
        is_repeated = problem.startswith("repeated")
        raise DocumentError(
            int(position[1]) if position else 1, problem if is_repeated else f"malformed JSON: {problem}", is_repeated
        ) from error
    if finds_overflow and may_overflow(data):  # jiter would give infinity, and so make all such numbers equal
        return json.loads(data.decode(), parse_float=fortran_float)
    return tree


def may_overflow(data: bytes) -> bool:
    lower, upper = _LONG_EXPONENTS
    return bool(lower.search(data) or (b"E" in data and upper.search(data)) or not _NO_LONG_MANTISSA.fullmatch(data))


class Member(NamedTuple):
    """Where one entry of a JSON object or array stands in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


def skip_blanks(text: str, position: int) -> int:
    match = _BLANKS.match(text, position)
    return match.end() if match else position


def json_members(text: str, start: int = 0) -> Iterator[Member]:
    """The entries of the object or array at `start` in valid JSON."""
    decoder, position = json.JSONDecoder(), skip_blanks(text, start)
    opening, index = text[position], 0
    while opening in "{[" and text[position] not in "}]":
        position = value_start = skip_blanks(text, position + 1)
        if text[position] in "}]":
            return
        key: str | int = index
        if opening == "{":
            key, after_key = decoder.raw_decode(text, position)
            value_start = skip_blanks(text, skip_blanks(text, after_key) + 1)
        end = decoder.raw_decode(text, value_start)[1]
        yield Member(key, position, value_start, end)
        position, index = skip_blanks(text, end), index + 1


def json_lines(text: str) -> dict[tuple[str | int, ...], int]:
    """The line of every key and item."""
    lines: dict[tuple[str | int, ...], int] = {}
    counted_to, line = 0, 1

    def visit(location: tuple[str | int, ...], start: int) -> None:
        nonlocal counted_to, line
        for member in json_members(text, start):
            line, counted_to = line + text.count("\n", counted_to, member.start), member.start
            lines[(*location, member.key)] = line
            visit((*location, member.key), member.value_start)

    visit((), 0)
    return lines
