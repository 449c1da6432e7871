"""Finding the numbers in text, a whole block at a time."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock import numerals
from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.cells import NotNumbersError, to_floats
from gaugeblock.formats.lines import line_offsets
from gaugeblock.vectors import Array

_FLOAT = f"{numerals.FINITE}|{numerals.DOUBTFUL_EXPONENT}"
_PAD = 4
_LONGEST_NUMBER = 100
_WORD = re.compile(
    rf"(?:(?<![a-z_])|(?<=nan))(?:{numerals.NAN}|{numerals.INFINITY})(?:(?![a-z0-9_])|(?=nan))".encode(), re.IGNORECASE
)
_STRETCH = 1 << 20  # the most bytes that are searched at once, as that takes twenty times as many
_MARGIN = 1 << 12  # how far a number's surroundings can matter


class Tokens(NamedTuple):
    starts: Array
    ends: Array
    is_integer: Array

    def keep(self, mask: Array) -> "Tokens":
        return self if mask.all() else Tokens(*(array[mask] for array in self))

    def bounds(self, size: int) -> Array:
        """Offsets of the gaps and the tokens in turn."""
        bounds = np.empty(2 * len(self.starts) + 2, np.int32)
        bounds[0], bounds[1:-1:2], bounds[2:-1:2], bounds[-1] = 0, self.starts, self.ends, size
        return bounds

    def strings(self, text: Array, chosen: Array) -> Strings:
        return arrow.take(arrow.from_offsets(self.bounds(len(text)), text), 2 * np.flatnonzero(chosen) + 1)

    def floats_in_place(self, text: Array, chosen: Array) -> Array:
        """For each token, its value if it is chosen. Arrow passes over the rest, which is marked as null."""
        is_valid = np.zeros(2 * len(chosen) + 1, bool)
        is_valid[1::2] = chosen
        buffers = np.packbits(is_valid, bitorder="little"), self.bounds(len(text)), text
        strings = pa.Array.from_buffers(pa.string(), len(is_valid), list(map(pa.py_buffer, buffers)))
        return arrow.to_numpy(arrow.cast(strings, pa.float64()), np.float64)[1::2]


def find_tokens(text: Array, with_numbers: bool) -> tuple[Tokens, Array]:
    """The tokens, and the values of those that are not integers. Without numbers, only NaN and infinity are found."""
    if len(text) <= _STRETCH:
        return _find(text, with_numbers)
    found: list[list[Array]] = [[], [], [], []]
    for start in range(0, len(text), _STRETCH):
        first = max(0, start - _MARGIN)
        tokens, values = _find(text[first : start + _STRETCH + _MARGIN], with_numbers)
        starts, ends = tokens.starts + first, tokens.ends + first
        is_inside = (starts >= start) & (starts < start + _STRETCH)
        for parts, part in zip(found, (starts, ends, tokens.is_integer, values), strict=True):
            parts.append(part[is_inside])
    starts, ends, is_integer, values = (np.concatenate(found.pop(0)) for _ in range(4))
    return Tokens(starts, ends, is_integer), values


def _find(data: Array, with_numbers: bool) -> tuple[Tokens, Array]:
    padded = b"".join([b"\n" * _PAD, data.data, b"\n" * _PAD])
    text = np.frombuffer(padded, np.uint8)
    none = np.empty(0, np.intp)
    tokens = _numerals(text) if with_numbers else Tokens(none, none, np.empty(0, bool))
    tokens, floats = _with_values(text, tokens)
    values = np.zeros(len(tokens.starts))
    values[~tokens.is_integer] = floats
    tokens, values = _with_words(padded, text, tokens, values)
    starts, ends = (each.astype(np.int32) - _PAD for each in (tokens.starts, tokens.ends))
    return Tokens(starts, ends, tokens.is_integer), values


def _at(mask: Array, shift: int) -> Array:
    """For each byte of the text proper and one more on either side, the mask that many bytes on."""
    return mask[_PAD - 1 + shift : len(mask) - _PAD + 1 + shift]


def _padded(inner: Array) -> Array:
    mask = np.zeros(len(inner) + 2 * _PAD - 2, bool)
    _at(mask, 0)[:] = inner
    return mask


def _is_letter(text: Array) -> Array:
    return np.asarray(((text | 32) - np.uint8(ord("a")) < 26) | (text == ord("_")))


def _numerals(text: Array) -> Tokens:
    """The runs of bytes that look like decimal numbers."""
    digit, point, letter = text - np.uint8(ord("0")) < 10, text == ord("."), _is_letter(text)
    sign = (text == ord("-")) | (text == ord("+"))
    marks_power = _padded(_at((text | 33) == ord("e"), 0) & (_at(digit, 1) | (_at(sign, 1) & _at(digit, 2))))
    # Dots that lead the eye, and the dots in file names, are text.
    opens = _at(digit, 1) & ~(_at(letter, -1) | _at(point, -1))
    closes = _at(digit, -1) & ~_at(point, 1) & (_at(marks_power, 1) | ~_at(letter, 1))
    point = _padded(_at(point, 0) & (opens | closes))
    mantissa = digit | point
    power = _padded(_at(marks_power, 0) & _at(mantissa, -1))
    leading_sign = _padded(_at(sign, 0) & _at(mantissa, 1) & ~_at(power, -1))
    inside = _padded(_at(mantissa | power | leading_sign, 0) | (_at(sign, 0) & _at(power, -1)))
    joins_on = _padded(_at(inside, 0) & _at(inside, -1) & ~_at(leading_sign, 0))
    starts = np.flatnonzero(inside ^ joins_on)
    ends = np.flatnonzero(inside[:-1] & ~joins_on[1:]) + 1
    if not len(starts):
        return Tokens(starts, ends, np.empty(0, bool))
    signed_power = _padded(_at(power, 0) & _at(sign, 1))
    marks = point.view(np.uint8) + (power.view(np.uint8) + signed_power.view(np.uint8) * np.uint8(2)) * np.uint8(2)
    features = np.bitwise_or.reduceat(marks, starts)  # 1: a point; 2: an exponent; 4: with a sign

    bare = _bare_exponents(text, starts, ends, features)
    ends[bare] = ends[bare + 1]
    # Digits in a name (S11) or a hash (9e34c) are text.
    has_point = (features & 1 == 1) & ~point[ends - 1]
    is_text = ~has_point & ((letter[starts - 1] & ~leading_sign[starts]) | ((features == 2) & letter[ends]))
    is_text[bare + 1] = True
    is_text[_spelled_around_commas(text, starts, ends, features)] = True
    # The point of "we took 10000." ends a sentence, and makes no count a measurement.
    ends_sentence = (
        (features == 1)
        & point[ends - 1]
        & (text[ends] == 10)
        & (text[starts - 1] == 32)
        & (text[starts - 2] - np.uint8(ord("a")) < 26)
    )
    ends_sentence[ends_sentence] = [
        text[a : b - 1].tobytes().isdigit() for a, b in zip(starts[ends_sentence], ends[ends_sentence], strict=True)
    ]
    return Tokens(starts, ends, (features == 0) | ends_sentence).keep(~is_text & (ends - starts <= _LONGEST_NUMBER))


def _bare_exponents(text: Array, starts: Array, ends: Array, features: Array) -> Array:
    """The tokens whose exponent, written with no letter, is the next token: 1.0000-100 is one number."""
    found = np.flatnonzero((starts[1:] == ends[:-1]) & (features[:-1] == 1) & (features[1:] == 0))
    found = found[~_is_letter(text[ends[found + 1]])]  # 1.5+2i
    found = found[np.diff(found, prepend=-2) > 1]
    if not len(found):
        return found
    is_candidate = np.ones(len(found), bool)
    strings = Tokens(starts[found], ends[found + 1], is_candidate).strings(text, is_candidate)
    is_exponent = arrow.matches(strings, f"^(?:{numerals.BARE_EXPONENT})$").copy()
    doubtful = np.flatnonzero(~is_exponent & arrow.matches(strings, f"^{numerals.DOUBTFUL_EXPONENT}$"))
    if len(doubtful):
        offsets = line_offsets(text)
        lines, line_of = arrow.from_offsets(offsets, text), np.searchsorted(offsets, starts[found], "right") - 1
        for decimals in range(1, 4):
            alike = doubtful[text[ends[found[doubtful]] - decimals - 1] == ord(".")]
            is_exponent[alike] = arrow.matches(lines, numerals.with_lettered_exponent(decimals))[line_of[alike]]
    return found[is_exponent]


def _spelled_around_commas(text: Array, starts: Array, ends: Array, features: Array) -> Array:
    """Where a comma may be a decimal one, -0 before it is not 0, and 05 after it is not 5. Those stay text."""
    left = np.flatnonzero(text[ends[:-1]] == ord(","))
    left = left[(starts[left + 1] == ends[left] + 1) & (features[left] == 0) & (features[left + 1] & 1 == 0)]
    right = left + 1
    is_minus_zero = (text[starts[left]] == ord("-")) & (text[starts[left] + 1] == ord("0"))
    has_leading_zero = (text[starts[right]] == ord("0")) & (ends[right] - starts[right] > 1)
    return np.concatenate([left[is_minus_zero], right[has_leading_zero]])


def _with_values(text: Array, tokens: Tokens) -> tuple[Tokens, Array]:
    """The values of the tokens that are not integers. Any that is no number after all, such as 1.2.3, is dropped."""
    try:
        floats = to_floats(tokens.strings(text, ~tokens.is_integer))
    except NotNumbersError:
        everything = np.ones(len(tokens.starts), bool)
        full_stop = arrow.matches(tokens.strings(text, everything), r"[.eEdD].*\.$")
        tokens = tokens._replace(ends=tokens.ends - full_stop)
        tokens = tokens.keep(arrow.matches(tokens.strings(text, everything), f"^(?:{_FLOAT})$"))
        floats = to_floats(tokens.strings(text, ~tokens.is_integer))
    if (overflowed := ~np.isfinite(floats)).any():  # such as the hash 9e999, which stays text
        is_kept = tokens.is_integer.copy()
        is_kept[~tokens.is_integer] = ~overflowed
        return tokens.keep(is_kept), floats[~overflowed]
    return tokens, floats


def _with_words(padded: bytes, text: Array, tokens: Tokens, values: Array) -> tuple[Tokens, Array]:
    """Add NaN and infinity, however they are spelled."""
    lower = text | 32
    before, here, after = lower[:-2], lower[1:-1], lower[2:]
    is_nan = (before == ord("n")) & (here == ord("a")) & (after == ord("n"))
    is_inf = (before == ord("i")) & (here == ord("n")) & ((after == ord("f")) | (after == ord("d")))
    found = np.flatnonzero(is_nan | is_inf)
    following = lower[found + 3]
    found = found[~_is_letter(following) | np.isin(following, list(b"inqs_"))]
    words: dict[int, re.Match[bytes]] = {}
    for place in found.tolist():
        for start in range(max(place - 5, 0), place + 1):
            if (word := _WORD.match(padded, start)) and word.end() > place:
                words.setdefault(word.end(), word)
                break
    if not words:
        return tokens, values
    starts, ends = np.array([word.span() for word in words.values()]).T
    numbers = [numerals.to_number(word[0].decode()) for word in words.values()]
    overlaps = np.searchsorted(starts, tokens.ends) > np.searchsorted(ends, tokens.starts, "right")
    tokens, values = tokens.keep(~overlaps), values[~overlaps]
    places = np.searchsorted(tokens.starts, starts)
    merged = (np.insert(old, places, new) for old, new in zip(tokens, (starts, ends, False), strict=True))
    return Tokens(*merged), np.insert(values, places, np.array(numbers, np.float64))
