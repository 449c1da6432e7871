"""The quick way with JSON Lines: Arrow's reader, for blocks of flat objects whose fields keep the types of the head.

It gives way wherever Arrow might read anything otherwise than the general parser does.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import json

from gaugeblock.formats import arrow, scanning
from gaugeblock.formats.cells import Column, Numbers, Wanted
from gaugeblock.vectors import LARGEST_EXACT_INTEGER

Fields = tuple[tuple[str, type], ...]

_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string(), bool: pa.bool_()}
_NUMPY_TYPES = {int: np.int64, float: np.float64}


def fields_of(records: Collection[dict[str, Any]]) -> Fields | None:
    """Each field's type, if it has a single, plain one."""
    found: dict[str, set[type]] = {}
    for record in records:
        for name, value in record.items():
            found.setdefault(name, set()).add(type(value))
    fields = []
    for name, types in found.items():
        types -= {type(None), int} if float in types else {type(None)}
        if len(types) != 1 or not types <= _ARROW_TYPES.keys():
            return None
        fields.append((name, types.pop()))
    return tuple(fields)


def suits(fields: Fields, wanted: Wanted) -> bool:
    """Arrow would spell a float in another way."""
    types = dict(fields)
    return all(types[name] in ((str, int, bool) if is_text else (int, float)) for name, is_text in wanted.items())


def columns(fields: Fields, wanted: Wanted, data: bytes, rows: int) -> dict[str, Column] | None:
    # Arrow takes no notice of lines. With no nesting, these braces start and end objects.
    starts, ends = data.startswith(b"{") + scanning.count(data, b"\n{"), scanning.count(data, b"}\n")
    if not starts == ends == rows or scanning.count(data, b"\\u"):
        return None
    schema = pa.schema([(name, _ARROW_TYPES[kind]) for name, kind in fields])
    reading = json.ReadOptions(use_threads=False, block_size=len(data))
    parsing = json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
    try:
        table = json.read_json(pa.BufferReader(data), reading, parsing)
    except pa.ArrowInvalid:
        return None
    if table.num_rows != rows:
        return None
    found = {}
    for (name, kind), array in zip(fields, map(arrow.single, table.columns), strict=True):
        if kind is float and not _are_exact(array):
            return None
        if name in wanted:
            found[name] = _as_text(array) if wanted[name] else _as_numbers(array, kind)
    return found


def _as_numbers(array: Any, kind: type) -> Numbers:
    return Numbers(arrow.to_numpy(array, _NUMPY_TYPES[kind]), arrow.nulls(array))


def _are_exact(floats: Any) -> bool:
    """Not so a long integer, a number too large for a double, or a word for NaN that JSON does not have."""
    column = _as_numbers(floats, float)
    return bool(((np.abs(column.values) < LARGEST_EXACT_INTEGER) | column.missing_mask()).all())


def _as_text(array: Any) -> arrow.Strings:
    strings = arrow.filled(arrow.cast(array, pa.string()), "")
    offsets, data = arrow.parts(strings)
    filled = np.flatnonzero(np.diff(offsets))
    edges = data[np.concatenate([offsets[filled], offsets[filled + 1] - 1])]
    if ((edges <= 32) | (edges >= 128)).any():
        return arrow.from_texts([text.strip() for text in strings.to_pylist()])
    return strings
