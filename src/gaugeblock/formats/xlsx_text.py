"""A worksheet's cells as CSV text. Arrow spells the numbers, ten times as fast as Python would."""

import re
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.cells import written

_CELLS_AT_ONCE = 100_000
_SPELLED_ALIKE = (1e-4, 1e9)  # outside these, Python and Arrow differ in when and how they write an exponent
_NEEDS_QUOTES = re.compile('[,"\r\n]')


def as_csv(rows: list[list[Any]]) -> bytes:
    """The rows are all of one length."""
    if not rows or not rows[0]:
        return b""
    step = max(1, _CELLS_AT_ONCE // len(rows[0]))
    return b"".join(_lines(rows[start : start + step]) for start in range(0, len(rows), step))


def _lines(rows: list[list[Any]]) -> bytes:
    cells = list(chain.from_iterable(rows))
    numbers = np.array([cell if type(cell) is float else np.nan for cell in cells])
    is_usual = (np.abs(numbers) >= _SPELLED_ALIKE[0]) & (np.abs(numbers) < _SPELLED_ALIKE[1])
    others = [_shown(cells[index]) for index in np.flatnonzero(~is_usual).tolist()]
    if len(rows[0]) == 1:
        others = [text or '""' for text in others]  # an empty cell, and not a blank line
    texts = pa.concat_arrays([arrow.cast(arrow.from_numpy(numbers[is_usual]), pa.string()), arrow.from_texts(others)])
    usual_so_far = np.cumsum(is_usual)
    order = np.where(is_usual, usual_so_far - 1, np.arange(len(cells)) - usual_so_far + usual_so_far[-1])
    lines = arrow.members_joined(np.arange(len(rows) + 1) * len(rows[0]), arrow.take(texts, order), ",")
    return arrow.parts(arrow.joined([lines, arrow.scalar("")], "\n"))[1].tobytes()


def _shown(value: Any) -> str:
    # A workbook stores every number as a float; a key such as 7 must not become 7.0.
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    text = written(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
