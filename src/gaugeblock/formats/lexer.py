"""Parting lines of text into their numbers and a skeleton of the rest, a whole block at a time."""

from typing import NamedTuple

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.cells import to_floats, to_integers
from gaugeblock.formats.lexed import NO_BLOCK, NUMBER_MARK, Lexed
from gaugeblock.formats.lines import Lines, line_offsets
from gaugeblock.formats.tokens import Tokens, find_tokens
from gaugeblock.vectors import Array, as_float

_MARK = ord(NUMBER_MARK)
_FEWEST_LINES = 200  # for which shapes are worth the look
_LINES_TO_A_SHAPE = 3  # on average, at least
# In a shape, what is a number or not by its digits: 1.5-100, 1,05, 9e999 and 1.#INF.
_DEPENDS_ON_DIGITS = r"\.0*[-+]0|0,[-+]?0+(?:[^0.]|\.[^0])|[eEdD][-+]?000|\.#"


class _Scan(NamedTuple):
    tokens: Tokens
    values: Array  # of the tokens that are not integers
    first: Array  # of each line's tokens
    skeletons: Strings


def lex(lines: Lines, with_numbers: bool = True) -> Lexed:
    """Without numbers, each line is its own skeleton, and only the words for NaN and infinity are picked out."""
    text, written = np.frombuffer(lines.data, np.uint8), arrow.from_offsets(lines.offsets(), lines.data)
    is_long = with_numbers and len(written) >= _FEWEST_LINES
    tokens, values, first, skeletons = (is_long and _scan_by_shape(written)) or _scan(lines.data, with_numbers)

    whole = to_integers(arrow.trim(tokens.strings(text, tokens.is_integer), "."))
    assert whole is not None
    integers = np.zeros(len(values), whole.dtype)
    integers[tokens.is_integer], values[tokens.is_integer] = whole, as_float(whole)
    blocks = np.full(len(written), NO_BLOCK)
    return Lexed(written, skeletons, lines.number_array(), blocks, first, values, integers, tokens.is_integer)


def _scan(data: bytes, with_numbers: bool = True) -> _Scan:
    (tokens, values), offsets = find_tokens(data, with_numbers), line_offsets(data)
    skeletons = _skeletons(data, tokens) if with_numbers else arrow.from_offsets(offsets, data)
    return _Scan(tokens, values, np.searchsorted(tokens.starts, offsets), skeletons)


def _scan_by_shape(written: Strings) -> _Scan | None:
    """A line's shape is the line with 0 for each digit. Most output has few, and then only those need searching."""
    offsets, text = arrow.parts(written)
    digits = text - np.uint8(ord("0"))
    digits *= (digits < 10).view(np.uint8)
    codes, shapes = arrow.distinct(arrow.from_offsets(offsets, np.subtract(text, digits, out=digits)))
    if len(shapes) * _LINES_TO_A_SHAPE > len(written):
        return None
    data = arrow.parts(shapes)[1].tobytes()
    scan = _scan(data)
    # A line stands for itself if it has digits among its words, or a word among its numbers.
    is_odd = arrow.matches(shapes, _DEPENDS_ON_DIGITS) | (arrow.count(scan.skeletons, "0") > 0)
    is_odd[np.searchsorted(scan.first, np.flatnonzero(~np.isfinite(scan.values)), "right") - 1] = True
    odd = np.flatnonzero(is_odd[codes])
    if len(odd) * _LINES_TO_A_SHAPE > len(written):
        return None
    if len(odd):
        data += arrow.parts(arrow.take(written, odd))[1].tobytes()
        scan, codes = _scan(data), codes.copy()
        codes[odd] = len(shapes) + np.arange(len(odd))

    counts = np.diff(scan.first).take(codes)
    first = np.concatenate([[0], np.cumsum(counts)])
    models = np.arange(first[-1]) + np.repeat(scan.first.take(codes) - first[:-1], counts)
    shifts = np.repeat(offsets[:-1] - line_offsets(data).take(codes), counts)
    starts, ends, is_integer = (each.take(models) for each in scan.tokens)
    tokens, values = Tokens(starts + shifts, ends + shifts, is_integer), scan.values.take(models)
    is_unread = ~is_integer & (models < scan.first[len(shapes)])
    values[is_unread] = to_floats(tokens.strings(text, is_unread))
    return _Scan(tokens, values, first, arrow.take(scan.skeletons, codes))


def _skeletons(data: bytes, tokens: Tokens) -> Strings:
    """Each number becomes one mark. A run of blanks becomes one, or none beside a number or a line's end."""
    gaps = tokens._replace(starts=tokens.starts + 1).bounds(len(data))
    kept = arrow.take(arrow.from_offsets(gaps, data), np.arange(0, len(gaps) - 1, 2, dtype=np.int32))
    ends, rest = arrow.parts(kept)
    rest = np.concatenate([[10], rest, [10, 10]], dtype=np.uint8, casting="unsafe")
    rest[ends[1:-1]] = _MARK
    rest[rest == 9] = 32
    blank = rest == 32
    rest = rest[:-1].compress(~(blank[:-1] & blank[1:]))
    is_edge = (rest == _MARK) | (rest == 10)
    rest = rest[1:-1].compress(~((rest[1:-1] == 32) & (is_edge[:-2] | is_edge[2:])))
    return arrow.from_offsets(line_offsets(rest), rest)
