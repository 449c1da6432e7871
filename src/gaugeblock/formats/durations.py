"""A column of durations in a usual spelling, read in bulk. Each gives the very double that `dates.seconds` gives."""

import numpy as np
import pyarrow as pa

from gaugeblock import numerals
from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.arrow_cells import is_text
from gaugeblock.formats.cells import Column, Numbers, to_floats
from gaugeblock.vectors import Array

NO_DURATION = (*numerals.MISSING, "NaT")
_DIGITS = 15  # that a double keeps
_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}  # in a second
_EXPONENTS = {"ms": "e-3", "us": "e-6", "µs": "e-6", "ns": "e-9"}
_WITH_UNIT = rf"^[0-9]{{1,30}}(?:\.[0-9]{{1,30}})? ?(?:s|{'|'.join(_EXPONENTS)})$"
_ON_A_CLOCK = r"^(?:[0-9]{1,4} days?,? )?[0-9]{1,6}:[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,9})?$"


def in_seconds(cells: Column) -> Numbers | None:
    """None if a cell is something else, or has more digits than a double holds."""
    if is_text(cells):
        is_gap: Array | None = arrow.is_in(cells, NO_DURATION)
    elif pa.types.is_duration(cells.type):
        is_gap = arrow.nulls(cells)
    else:
        return None
    if is_gap is None or not is_gap.any():
        seconds = _seconds(cells)
        return None if seconds is None else Numbers(seconds)
    values, rows = np.full(len(cells), np.nan), np.flatnonzero(~is_gap)
    if len(rows):
        if (seconds := _seconds(arrow.take(cells, rows))) is None:
            return None
        values[rows] = seconds
    return Numbers(values, is_gap)


def _seconds(cells: Column) -> Array | None:
    if not is_text(cells):
        return _from_ticks(arrow.to_numpy(cells, np.int64), _TICKS[cells.type.unit])
    if arrow.matches(cells, _WITH_UNIT).all():
        return _with_units(cells)
    return _on_a_clock(cells) if arrow.matches(cells, _ON_A_CLOCK).all() else None


def _from_ticks(ticks: Array, in_a_second: int) -> Array | None:
    while in_a_second > 1 and not (ticks % 1000).any():
        ticks, in_a_second = ticks // 1000, in_a_second // 1000
    are_exact = max(-int(ticks.min()), int(ticks.max())) < 10**_DIGITS
    return ticks / in_a_second if are_exact else None


def _with_units(cells: Strings) -> Array | None:
    amounts = arrow.replaced(cells, " ", "")
    for unit, exponent in _EXPONENTS.items():
        amounts = arrow.replaced(amounts, unit, exponent)
    amounts = arrow.trim_end(amounts, "s")
    seconds = to_floats(amounts)
    # Longer ones must be the shortest spelling of their double, as they are where a program printed one.
    long = np.flatnonzero(arrow.lengths(amounts) - len("e-3") * arrow.count(amounts, "e") > _DIGITS)
    shortest = arrow.cast(arrow.from_numpy(seconds[long]), pa.string())
    return seconds if shortest.equals(arrow.take(amounts, long)) else None


def _on_a_clock(cells: Strings) -> Array | None:
    counts, fields = arrow.split(arrow.replaced(cells, " day", ":"), ":")
    amounts, last = to_floats(arrow.trim(fields, "s, ")), np.cumsum(counts) - 1
    days = np.where(counts == 4, amounts.take(last - 3), 0)
    whole = (86_400 * days + 3600 * amounts[last - 2] + 60 * amounts[last - 1]).astype(np.int64)
    return _from_ticks(whole * _TICKS["ns"] + np.rint(amounts[last] * _TICKS["ns"]).astype(np.int64), _TICKS["ns"])
