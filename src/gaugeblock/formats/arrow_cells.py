"""Arrow's typed columns as numbers, and as the text that a CSV file would hold."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.cells import Numbers, written


def is_text(column: Any) -> bool:
    """Otherwise this column of a batch holds numbers, or is still of its stored type."""
    return isinstance(column, pa.StringArray)


def spelled(column: Any) -> arrow.Strings:
    """A column that was wanted as text, and may still be of its stored type."""
    return column if is_text(column) else as_strings(column)


def plain(array: Any) -> Any:
    if isinstance(array.type, pa.BaseExtensionType):
        return plain(array.storage)
    return plain(arrow.decoded(array)) if pa.types.is_dictionary(array.type) else array


def is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def as_numbers(array: Any) -> Numbers:
    dtype = f"float{array.type.bit_width}" if pa.types.is_floating(array.type) else str(array.type)
    return Numbers(arrow.to_numpy(array, np.dtype(dtype)), arrow.nulls(array))


def as_strings(array: Any) -> arrow.Strings:
    kind = array.type
    if is_number(kind) and not array.null_count:
        return arrow.cast(array, pa.string())
    if is_list(kind) and pa.types.is_floating(kind.value_type):
        return _lists_of_floats(array)
    if pa.types.is_nested(kind):
        return arrow.from_texts([written(value) for value in _as_data(array)])
    if pa.types.is_duration(kind):
        counts = arrow.cast(array.view(pa.int64()), pa.string())
        strings = arrow.joined([counts, arrow.scalar(kind.unit)], "")
    elif pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        # The values of a column with a zone are in UTC, so no database of zones is needed.
        has_zone = pa.types.is_timestamp(kind) and kind.tz is not None
        strings = arrow.cast(array.view(pa.timestamp(kind.unit)) if has_zone else array, pa.string())
        if kind.unit != "s":  # then every cell has a fraction
            strings = arrow.trim_end(arrow.trim_end(strings, "0"), ".")
        strings = arrow.joined([strings, arrow.scalar("Z")], "") if has_zone else strings
    elif "binary" in str(kind) or pa.types.is_interval(kind):
        return arrow.from_texts([written(value) for value in array.to_pylist()])
    else:
        strings = arrow.cast(array, pa.string())
    return arrow.trim(arrow.filled(strings, ""))


def is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _lists_of_floats(array: Any) -> arrow.Strings:
    """As JSON, without a Python object for each number."""
    values, missing = as_numbers(arrow.members(array))
    with np.errstate(invalid="ignore"):
        values = values.astype(np.float64)
        is_whole = values == np.rint(values)
    members = arrow.cast(arrow.from_numpy(values), pa.string())
    if is_whole.any():
        members = arrow.substitute(members, "^-?[0-9]+$", r"\0.0")
    if not np.isfinite(values).all():
        members = arrow.substitute(arrow.substitute(members, "inf", "Infinity"), "-?nan", "NaN")
    if missing is not None:
        members = arrow.where(missing, arrow.scalar("null"), members)
    inside = arrow.members_joined(arrow.list_offsets(array), members, ", ")
    cells = arrow.joined([arrow.scalar("["), inside, arrow.scalar("]")], "")
    is_null = arrow.nulls(array)
    return cells if is_null is None else arrow.where(is_null, arrow.scalar(""), cells)


def _as_data(array: Any) -> list[Any]:
    """`to_pylist`, but with dates and durations as text: in nanoseconds Python has no type for them."""
    array = plain(array)
    kind = array.type
    if pa.types.is_null(kind) or not (pa.types.is_nested(kind) or pa.types.is_temporal(kind)):
        return list(array.to_pylist())
    if pa.types.is_struct(kind):
        fields = {field.name: _as_data(values) for field, values in zip(kind, array.flatten(), strict=True)}
        cells: list[Any] = [{name: values[row] for name, values in fields.items()} for row in range(len(array))]
    elif pa.types.is_fixed_size_list(kind):
        items, size = _as_data(array.values), kind.list_size
        cells = [items[row * size : (row + 1) * size] for row in range(array.offset, array.offset + len(array))]
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_map(kind):
        offsets = array.offsets.to_pylist()
        items = _as_data(array.values[offsets[0] : offsets[-1]])
        cells = [items[start - offsets[0] : stop - offsets[0]] for start, stop in pairwise(offsets)]
    else:
        cells = (as_strings(array) if pa.types.is_temporal(kind) else array).to_pylist()
    is_null = arrow.nulls(array)
    return cells if is_null is None else [None if null else cell for cell, null in zip(cells, is_null, strict=True)]


def is_a_count(kind: Any) -> bool:
    """Whether a cell is stored as one integer, so that two are spelled alike just if those are equal."""
    return bool(pa.types.is_integer(kind) or pa.types.is_timestamp(kind) or pa.types.is_duration(kind))


def holds_plain_numbers(kind: Any) -> bool:
    """Whether this is a list or a record, of any depth, with nothing in it but numbers, strings and booleans."""
    if not is_list(kind) and not pa.types.is_struct(kind):
        return False
    members = [kind.field(n).type for n in range(kind.num_fields)]
    return all(is_number(each) or each in (pa.string(), pa.bool_()) or holds_plain_numbers(each) for each in members)
