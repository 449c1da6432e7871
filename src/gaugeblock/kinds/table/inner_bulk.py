"""The quick way with the numbers within cells, where the two sides' cells are alike in everything else."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow, durations
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.arrow_cells import as_numbers, is_list, is_number, is_text
from gaugeblock.formats.cells import Column, Numbers, to_floats
from gaugeblock.vectors import Array, has_large_integers

_JSON_INTEGER = r"-?(?:0|[1-9][0-9]{0,14})"
_JSON_FLOAT = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)"


class Field(NamedTuple):
    """The numbers at one place within a column's cells: doubles, or integers of 64 bits."""

    path: str
    rows: Array
    reference: Numbers
    actual: Numbers


class _UnusualError(Exception):
    """These cells have to be paired one by one."""


def paired_in_bulk(reference: Column, actual: Column) -> list[Field] | None:
    rows = np.arange(len(reference))
    if (ours := durations.in_seconds(reference)) is not None:
        theirs = ours if actual.equals(reference) else durations.in_seconds(actual)
        return None if theirs is None else [Field("", rows, ours, theirs)]
    try:
        if is_text(reference):
            reference, actual = _as_lists(reference), _as_lists(actual)
        if not pa.types.is_nested(reference.type):
            return None
        return [field for field in _fields("", rows, reference, actual) if len(field.rows)]
    except _UnusualError:
        return None


def _as_lists(cells: Strings) -> Any:
    for number in (_JSON_FLOAT, _JSON_INTEGER):
        if arrow.matches(cells, rf"^\[{number}(?:, ?{number})*\]$").all():
            lengths, members = arrow.split(cells, ",")
            values = to_floats(arrow.trim(members, "[] "))
            offsets = arrow.from_numpy(np.cumsum(np.append(0, lengths), dtype=np.int32))
            typed = values.astype(np.int64) if number == _JSON_INTEGER else values
            return pa.ListArray.from_arrays(offsets, arrow.from_numpy(typed))
    raise _UnusualError


def _fields(path: str, rows: Array, reference: Any, actual: Any) -> Iterator[Field]:
    kind = reference.type
    if kind != actual.type or reference.null_count or actual.null_count:
        raise _UnusualError
    if is_number(kind):
        yield Field(path, rows, _finite(reference), _finite(actual))
    elif pa.types.is_struct(kind) and len({each.name for each in kind}) == kind.num_fields:
        for each, ours, theirs in zip(kind, reference.flatten(), actual.flatten(), strict=True):
            yield from _fields(f"{path}.{each.name}", rows, ours, theirs)
    elif is_list(kind) and np.array_equal(offsets := arrow.list_offsets(reference), arrow.list_offsets(actual)):
        yield from _fields(path, np.repeat(rows, np.diff(offsets)), arrow.members(reference), arrow.members(actual))
    elif not ((is_text(reference) or pa.types.is_boolean(kind)) and reference.equals(actual)):
        raise _UnusualError


def _finite(array: Any) -> Numbers:
    values = as_numbers(array).values
    if has_large_integers(values) or not np.isfinite(values).all():
        raise _UnusualError
    return Numbers(values.astype(np.float64 if values.dtype.kind == "f" else np.int64, copy=False))
