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

_WORTH_PACKING = 50_000
_BIT_OF = np.zeros(256, np.int32)
_BIT_OF[1 << np.arange(8)] = np.arange(8)


def _indices(mask: Array, expected: int) -> Array:
    """`flatnonzero`. Where no eight neighbours hold two, as between long numbers, eight are looked at in one step."""
    if len(mask) < _WORTH_PACKING:
        return mask.nonzero()[0]
    packed = np.packbits(mask, bitorder="little")
    filled = np.flatnonzero(packed != 0)
    bits = packed[filled]
    if len(filled) != expected or (bits & (bits - np.uint8(1))).any():
        return np.flatnonzero(mask)
    return np.asarray((filled.astype(np.int32) << 3) + _BIT_OF.take(bits))


def cell_bounds(data: bytes, splitter: Delimited, rows: int, width: int) -> Array | None:
    """Where each cell starts and ends, in turn. None unless every line has just `width` cells."""
    text = np.frombuffer(data, np.uint8)
    is_newline = text == 10
    bounds = np.zeros(2 * rows * width, np.int32)
    if splitter.is_blank_separated:
        is_control = text < 32
        if np.count_nonzero(is_control) > rows and np.count_nonzero(is_control & (text != 9)) > rows:
            return None
        filled = np.zeros(len(text) + 1, bool)
        np.greater(text, 32, out=filled[1:])
        starts, ends = (_indices(edge, rows * width) for edge in (filled[1:] > filled[:-1], filled[1:] < filled[:-1]))
        line_ends = np.flatnonzero(is_newline)
        if len(ends) != rows * width or (ends[width - 1 :: width] > line_ends).any():
            return None
        bounds[::2], bounds[1::2] = starts, ends
        return bounds if (starts[width::width] > line_ends[:-1]).all() else None
    ends = _indices(is_newline | (text == ord(splitter.delimiter)), rows * width)
    if len(ends) != rows * width or not is_newline[ends[width - 1 :: width]].all():
        return None
    bounds[1::2], bounds[2::2] = ends, ends[:-1] + 1
    return bounds


@lru_cache(maxsize=16)
def _eight_rows(width: int, places: tuple[int, ...]) -> bytes:
    chosen = np.zeros((8, width, 2), bool)
    chosen[:, places, 0] = True
    return np.packbits(chosen, bitorder="little").tobytes()


def convert(data: bytes, bounds: Array, width: int, places: Sequence[int], to: Any, dtype: Any) -> Array:
    """A matrix with a line for each of these columns. The other cells, and the gaps between, are marked as null."""
    rows = len(bounds) // (2 * width)
    validity = _eight_rows(width, tuple(places)) * (rows // 8 + 1)
    cells = pa.Array.from_buffers(pa.string(), len(bounds) - 1, [*map(pa.py_buffer, (validity, bounds, data))])
    values = arrow.to_numpy(arrow.cast(cells, to), dtype)[::2].reshape(rows, width).T
    return np.ascontiguousarray(values if list(places) == list(range(width)) else values[places])
