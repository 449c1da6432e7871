"""The quick way with blocks that are all numbers: find the cells with numpy, and let Arrow convert them where they lie.

This spares the copy that a CSV parser makes of every cell, and its cost for each call and column.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.text_table.splitters import Delimited
from gaugeblock.vectors import Array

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
    # One pass finds both kinds of end where no other character of a number is so low.
    are_ends_lowest = mark <= ord(",") and b"+" not in data
    is_end = text <= ord(",") if are_ends_lowest else (text == 10) | (text == mark)
    ends = is_end.nonzero()[0] if len(text) < _LONG_BLOCK else _set_bits(_packed(is_end), rows * width)
    if len(ends) != rows * width or text.take(ends).tobytes() != bytes([mark] * (width - 1) + [10]) * rows:
        return None
    bounds = np.empty(2 * rows * width, np.int32)
    bounds[0], bounds[1::2] = 0, ends
    np.add(bounds[1:-1:2], 1, out=bounds[2::2])
    return bounds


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
def _eight_rows(width: int, places: tuple[int, ...]) -> bytes:
    chosen = np.zeros((8, width, 2), bool)
    chosen[:, places, 0] = True
    return _packed(chosen).tobytes()


def convert(data: bytes | Array, bounds: Array, width: int, places: Sequence[int], to: Any, dtype: Any) -> Array:
    """A matrix with a line for each of these columns. The other cells, and the gaps between, are marked as null."""
    rows = len(bounds) // (2 * width)
    validity = _eight_rows(width, tuple(places)) * (rows // 8 + 1)
    cells = pa.Array.from_buffers(pa.string(), len(bounds) - 1, [*map(pa.py_buffer, (validity, bounds, data))])
    if len(data) > _LONG_BLOCK:
        arrow.cast(cells[: 2 * width], to)  # a cast that fails in every row is slow, so try one first
    values = arrow.to_numpy(arrow.cast(cells, to), dtype)[::2].reshape(rows, width).T
    return np.ascontiguousarray(values if list(places) == list(range(width)) else values[places])
