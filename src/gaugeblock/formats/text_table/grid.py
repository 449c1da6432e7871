"""The quick way with blocks that are mostly numbers: numpy finds the cells, and Arrow converts them where they lie.

This spares the copy that a CSV parser makes of every cell, and its cost for each call and column.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock import numerals
from gaugeblock.formats import arrow
from gaugeblock.formats.cells import Numbers
from gaugeblock.formats.text_table.splitters import Delimited
from gaugeblock.vectors import Array

_QUOTE = ord('"')
_LONGEST_GAP = max(map(len, numerals.MISSING))
_LONG_BLOCK = 50_000  # bytes


def _packed(mask: Array) -> Array:
    return np.packbits(mask, bitorder="little")


def _set_bits(packed: Array, expected: int) -> Array:
    """Their indices. Where few bytes hold more than one, as between long numbers, eight are looked at in one step."""
    if expected > len(packed) * 2 // 3 or 8 * len(packed) < _LONG_BLOCK:
        return np.unpackbits(packed, bitorder="little").view(bool).nonzero()[0]
    indices: Array = (packed != 0).nonzero()[0]
    bits = packed.take(indices)
    below_first = bits - np.uint8(1)
    further = bits & below_first
    indices <<= 3
    indices += np.bitwise_count(below_first ^ further)
    if not further.any():
        return indices
    crowded = (further != 0).nonzero()[0]
    others = np.unpackbits(further[crowded], bitorder="little").view(bool).nonzero()[0]
    after = crowded[others >> 3]
    return np.insert(indices, after + 1, (indices[after] & ~7) + (others & 7))


def cell_bounds(data: bytes, splitter: Delimited, rows: int, width: int) -> Array | None:
    """Where each cell starts and ends, in turn. None unless every line has just `width` cells."""
    text = np.frombuffer(data, np.uint8)
    if splitter.is_blank_separated:
        return _between_blanks(text, rows, width)
    mark = ord(splitter.delimiter)
    # One pass finds both kinds of end where no other character is so low.
    are_ends_lowest = mark <= ord(",") and not any(low in data for low in b'+ "')
    ends = _ends(text <= ord(","), text, mark, rows, width) if are_ends_lowest else None
    if ends is None:
        is_end = text == mark
        is_end |= text == 10
        ends = _ends(is_end, text, mark, rows, width)
    if ends is None:
        return None
    bounds = np.empty(2 * rows * width, np.int32)
    bounds[0], bounds[1::2] = 0, ends
    np.add(bounds[1:-1:2], 1, out=bounds[2::2])
    return bounds


def _ends(is_end: Array, text: Array, mark: int, rows: int, width: int) -> Array | None:
    ends = is_end.nonzero()[0] if len(text) < _LONG_BLOCK else _set_bits(_packed(is_end), rows * width)
    if len(ends) != rows * width or text.take(ends).tobytes() != bytes([mark] * (width - 1) + [10]) * rows:
        return None
    return ends


def _between_blanks(text: Array, rows: int, width: int) -> Array | None:
    is_control = text < 32
    if np.count_nonzero(is_control) > rows and np.count_nonzero(is_control & (text != 9)) > rows:
        return None
    filled = _packed(np.greater(text, 32, out=is_control))
    follows_filled = filled * np.uint8(2)
    follows_filled[1:] |= filled[:-1] >= 128
    starts, ends = (_set_bits(edge, rows * width) for edge in (filled & ~follows_filled, follows_filled & ~filled))
    if len(ends) != rows * width:
        return None
    last_ends = ends[width - 1 :: width]
    if (text[last_ends] != 10).any():
        line_ends = (text == 10).nonzero()[0]
        if (last_ends > line_ends).any() or (starts[width::width] <= line_ends[:-1]).any():
            return None
    bounds = np.empty(2 * rows * width, np.int32)
    bounds[::2], bounds[1::2] = starts, ends
    return bounds


@lru_cache(maxsize=16)
def _in_a_row(width: int, places: tuple[int, ...]) -> bytes:
    """A flag for each cell, and for what parts it from the next."""
    chosen = np.zeros((width, 2), bool)
    chosen[places, 0] = True
    return chosen.tobytes()


class Grid:
    """A block as one Arrow array, whose strings are the cells and what parts them, in turn."""

    def __init__(self, data: bytes, bounds: Array, width: int) -> None:
        self._data, self._bounds, self._width = data, bounds, width
        self._rows = len(bounds) // (2 * width)

    def texts(self, place: int) -> arrow.Strings | None:
        """A column's cells, without quotes around them. None if it has any other quote."""
        cells = self._taken(np.arange(2 * place, len(self._bounds), 2 * self._width))
        offsets, text = arrow.parts(cells)
        if not (quotes := np.count_nonzero(text == _QUOTE)):
            return cells
        starts, ends = offsets[:-1], offsets[1:]
        is_quoted = (text.take(starts, mode="clip") == _QUOTE) & (text.take(ends - 1) == _QUOTE) & (ends - starts > 1)
        return arrow.trim(cells, '"') if quotes == 2 * np.count_nonzero(is_quoted) else None

    def _taken(self, indices: Array) -> arrow.Strings:
        return arrow.take(arrow.from_offsets(self._bounds, self._data), indices)

    def numbers(self, places: Sequence[int], to: Any, dtype: Any, respelled: Any) -> tuple[Array, list[Numbers]]:
        """These columns, as a matrix and one by one. `respelled` is the block as Arrow should read it."""
        is_number = np.frombuffer(bytearray(_in_a_row(self._width, tuple(places))) * self._rows, bool)
        gaps = self._gaps(is_number)
        is_number[gaps] = False  # Arrow passes over what is marked as null
        buffers = map(pa.py_buffer, (_packed(is_number), self._bounds, respelled))
        cells = pa.Array.from_buffers(pa.string(), len(self._bounds) - 1, list(buffers))
        if len(self._data) > _LONG_BLOCK:
            arrow.cast(cells[: 2 * self._width], to)  # a cast that fails in every row is slow, so try one first
        values = self._by_column(arrow.to_numpy(arrow.cast(cells, to), dtype), places)
        if not len(gaps):
            return values, list(map(Numbers, values))
        missing = ~self._by_column(is_number, places)
        return values, [Numbers(line, mask if mask.any() else None) for line, mask in zip(values, missing, strict=True)]

    def _gaps(self, is_number: Array) -> Array:
        """The indices of the cells that are empty, or a word for a missing number. Each of those words has an N."""
        longest = _LONGEST_GAP if b"N" in self._data or b"n" in self._data else 0
        short = 2 * (self._bounds[1::2] - self._bounds[::2] <= longest).nonzero()[0]
        short = short[is_number[short]]
        return short[arrow.is_in(self._taken(short), numerals.MISSING)] if longest and len(short) else short

    def _by_column(self, flat: Array, places: Sequence[int]) -> Array:
        lines = flat[::2].reshape(self._rows, self._width).T
        are_adjacent = places[-1] - places[0] == len(places) - 1
        return np.ascontiguousarray(lines[places[0] : places[-1] + 1] if are_adjacent else lines[places])
