"""Parting lines of text into their numbers and a skeleton of the rest, a whole block at a time."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.cells import to_floats, to_integers
from gaugeblock.formats.lexed import NO_BLOCK, NUMBER_MARK, Lexed
from gaugeblock.formats.lines import Lines, line_offsets
from gaugeblock.formats.tokens import Tokens, find_tokens
from gaugeblock.vectors import Array, as_float

_MARK = ord(NUMBER_MARK)
_FEWEST_LINES = 200  # for which shapes are worth the look
_EXACT_DIGITS = 15  # in a double
_LINES_TO_A_SHAPE = 3  # on average, at least
# In a shape, what is a number or not by its digits: 1.5-100, 1,05, 9e999 and 1.#INF.
_DEPENDS_ON_DIGITS = r"\.0*[-+]0|0,[-+]?0+(?:[^0.]|\.[^0])|[eEdD][-+]?000|\.#"


class _Scan(NamedTuple):
    tokens: Tokens
    values: Array
    integers: Array  # exact, where the token is one
    first: Array  # of each line's tokens
    skeletons: Strings


def lex(lines: Lines, with_numbers: bool = True) -> Lexed:
    """Without numbers, each line is its own skeleton, and only the words for NaN and infinity are picked out."""
    written = arrow.from_offsets(lines.offsets(), lines.data)
    is_long = with_numbers and len(written) >= _FEWEST_LINES
    tokens, values, integers, first, skeletons = (is_long and _scan_by_shape(written)) or _scan(written, with_numbers)
    blocks = np.full(len(written), NO_BLOCK)
    return Lexed(written, skeletons, lines.number_array(), blocks, first, values, integers, tokens.is_integer)


def _scan(written: Strings, with_numbers: bool = True) -> _Scan:
    offsets, text = arrow.parts(written)
    tokens, values = find_tokens(text, with_numbers)
    skeletons = _skeletons(text, tokens) if with_numbers else written
    return _Scan(tokens, values, _integers(text, tokens, values), np.searchsorted(tokens.starts, offsets), skeletons)


def _integers(text: Array, tokens: Tokens, values: Array) -> Array:
    """They are also filled in among the values."""
    if not tokens.is_integer.any():
        return np.zeros(len(values), np.int64)
    whole = to_integers(arrow.trim(tokens.strings(text, tokens.is_integer), "."))
    assert whole is not None
    integers = np.zeros(len(values), whole.dtype)
    integers[tokens.is_integer], values[tokens.is_integer] = whole, as_float(whole)
    return integers


def _scan_by_shape(written: Strings) -> _Scan | None:
    """A line's shape is the line with 0 for each digit. Most output has few, and then only those need searching."""
    offsets, text = arrow.parts(written)
    digits = text - np.uint8(ord("0"))
    digits *= (digits < 10).view(np.uint8)
    codes, shapes = arrow.distinct(arrow.from_offsets(offsets, np.subtract(text, digits, out=digits)))
    if len(shapes) * _LINES_TO_A_SHAPE > len(written):
        return None
    models, scan = shapes, _scan(shapes)
    # A line stands for itself if it has digits among its words, or a word among its numbers.
    is_odd = arrow.matches(shapes, _DEPENDS_ON_DIGITS) | (arrow.count(scan.skeletons, "0") > 0)
    is_odd[np.searchsorted(scan.first, np.flatnonzero(~np.isfinite(scan.values)), "right") - 1] = True
    odd = np.flatnonzero(is_odd.take(codes))
    if len(odd) * _LINES_TO_A_SHAPE > len(written):
        return None
    if len(odd):
        models = pa.concat_arrays([shapes, arrow.take(written, odd)])
        scan, codes = _scan(models), codes.copy()
        codes[odd] = len(shapes) + np.arange(len(odd))

    counts = np.diff(scan.first).take(codes)
    first = np.concatenate([[0], np.cumsum(counts)])
    line_of = np.repeat(np.arange(len(codes)), counts)
    model_of = (scan.first.take(codes) - first[:-1]).take(line_of)  # the token that each one is like
    model_of += np.arange(len(model_of))
    shifts = (offsets[:-1] - arrow.parts(models)[0].take(codes)).take(line_of)
    starts, ends, is_integer = (each.take(model_of) for each in scan.tokens)
    tokens, is_unread = Tokens(starts + shifts, ends + shifts, is_integer), model_of < scan.first[len(shapes)]

    if _are_plain(arrow.parts(models)[1], scan.tokens):
        values = tokens.floats_in_place(text, is_unread)
        if len(odd):
            values = np.where(is_unread, values, scan.values.take(model_of))
        integers = np.where(is_integer, values, 0).astype(np.int64)
        values = np.where(is_integer, integers, values)  # for -0
    else:
        values, is_unread = scan.values.take(model_of), is_unread & ~is_integer
        values[is_unread] = to_floats(tokens.strings(text, is_unread))
        integers = _integers(text, tokens, values)
    return _Scan(tokens, values, integers, first, arrow.take(scan.skeletons, codes))


def _are_plain(text: Array, tokens: Tokens) -> bool:
    """Whether Arrow reads each of these, whatever its digits, as a float that holds it."""
    sizes = tokens.ends - tokens.starts
    has_long_integers = (tokens.is_integer & (sizes > _EXACT_DIGITS)).any()
    has_fortran_exponents = arrow.matches(tokens.strings(text, ~tokens.is_integer), "[dD]").any()
    return not has_long_integers and not has_fortran_exponents


def _skeletons(data: Array, tokens: Tokens) -> Strings:
    """Each number becomes one mark. A run of blanks becomes one, or none beside a number or a line's end."""
    gaps = tokens._replace(starts=tokens.starts + 1).bounds(len(data))
    kept = arrow.take(arrow.from_offsets(gaps, data), np.arange(0, len(gaps) - 1, 2, dtype=np.int32))
    ends, rest = arrow.parts(kept)
    rest = np.concatenate([[10], rest, [10, 10]], dtype=np.uint8, casting="unsafe")
    rest[ends[1:-1]] = _MARK
    rest[rest == 9] = 32
    blank = rest == 32
    rest = rest[:-1][~(blank[:-1] & blank[1:])]
    is_edge = (rest == _MARK) | (rest == 10)
    rest = rest[1:-1][~((rest[1:-1] == 32) & (is_edge[:-2] | is_edge[2:]))]
    return arrow.from_offsets(line_offsets(rest), rest)
