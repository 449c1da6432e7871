"""The quick way with the numbers within cells: a column of vectors, or of durations in a usual spelling."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.arrow_cells import as_numbers, is_list_of_floats, is_text
from gaugeblock.formats.cells import Column, to_floats
from gaugeblock.vectors import Array

_JSON_FLOAT = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)"
_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}  # in a second
_MOST_TICKS = 10**15  # a double keeps this many digits
_FRACTION = r"(?:\.[0-9]{1,9})?"
_IN_SECONDS = rf"^[0-9]{{1,9}}{_FRACTION} ?s$"
_ON_A_CLOCK = rf"[0-9]{{1,6}}:[0-5][0-9]:[0-5][0-9]{_FRACTION}$"
_DAYS = "[0-9]{1,4} days "  # as pandas writes them


class Bulk(NamedTuple):
    values: Array  # all finite
    lengths: Array | None = None  # of each row's list

    def is_shaped_like(self, other: "Bulk") -> bool:
        if self.lengths is None or other.lengths is None:
            return self.lengths is other.lengths
        return np.array_equal(self.lengths, other.lengths)


def in_bulk(cells: Column) -> Bulk | None:
    if is_text(cells):
        return _written_vectors(cells) if cells[0].as_py().startswith("[") else _written_durations(cells)
    if cells.null_count:
        return None
    if pa.types.is_duration(cells.type):
        return _durations(arrow.to_numpy(cells, np.int64), _TICKS[cells.type.unit])
    if not is_list_of_floats(cells.type):
        return None
    values, missing = as_numbers(cells.flatten())
    if missing is not None or not np.isfinite(values).all():
        return None
    return Bulk(values.astype(np.float64, copy=False), np.diff(arrow.list_offsets(cells)))


def _written_vectors(cells: Strings) -> Bulk | None:
    if not arrow.matches(cells, rf"^\[{_JSON_FLOAT}(?:, ?{_JSON_FLOAT})*\]$").all():
        return None
    lengths, members = arrow.split(cells, ",")
    values = to_floats(arrow.trim(members, "[] "))
    return Bulk(values, lengths) if np.isfinite(values).all() else None


def _durations(ticks: Array, in_a_second: int) -> Bulk | None:
    are_exact = int(ticks.min()) > -_MOST_TICKS and int(ticks.max()) < _MOST_TICKS
    return Bulk(ticks / in_a_second) if are_exact else None


def _written_durations(cells: Strings) -> Bulk | None:
    if arrow.matches(cells, _IN_SECONDS).all():
        fields, sizes = arrow.trim_end(cells, " s"), [1]
    elif arrow.matches(cells, f"^{_ON_A_CLOCK}").all():
        fields, sizes = cells, [3600, 60, 1]
    elif arrow.matches(cells, f"^{_DAYS}{_ON_A_CLOCK}").all():
        fields, sizes = arrow.replaced(cells, " days ", ":"), [86_400, 3600, 60, 1]
    else:
        return None
    amounts = to_floats(arrow.split(fields, ":")[1]).reshape(len(cells), len(sizes))
    if amounts[:, -1].max() * _TICKS["ns"] >= _MOST_TICKS:
        return None
    whole = (amounts[:, :-1].astype(np.int64) * np.array(sizes[:-1], np.int64)).sum(axis=1)
    nanoseconds = whole * _TICKS["ns"] + np.rint(amounts[:, -1] * _TICKS["ns"]).astype(np.int64)
    microseconds, rest = np.divmod(nanoseconds, 1000)
    return _durations(nanoseconds, _TICKS["ns"]) if rest.any() else _durations(microseconds, _TICKS["us"])
