"""Arrow's types, reduced to those that are stored, and their cells as plain data."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow_cells import is_number
from gaugeblock.formats.values import UnsupportedValueError
from gaugeblock.formats.values.cells import array_of

_is = pa.types


def _mapped(kind: Any, leaf: Callable[[Any], Any]) -> Any:
    if _is.is_struct(kind):
        return pa.struct([(field.name, _mapped(field.type, leaf)) for field in kind])
    if _is.is_map(kind):
        return pa.list_(_mapped(pa.struct([("key", kind.key_type), ("value", kind.item_type)]), leaf))
    if _is.is_list(kind) or _is.is_large_list(kind) or _is.is_fixed_size_list(kind):
        return pa.list_(_mapped(kind.value_type, leaf))
    if _is.is_dictionary(kind):
        return _mapped(kind.value_type, leaf)
    if isinstance(kind, pa.BaseExtensionType):
        return _mapped(kind.storage_type, leaf)
    return leaf(kind)


def _usual(kind: Any) -> Any:
    if str(kind) in ("large_string", "string_view", "binary", "large_binary", "binary_view"):
        return pa.string()
    return pa.float32() if _is.is_float16(kind) else kind


def _zoneless(kind: Any) -> Any:
    """A zone's offset is written to the minute, and old ones had seconds."""
    return pa.timestamp(kind.unit) if _is.is_timestamp(kind) else kind


def _textual(kind: Any) -> Any:
    if _is.is_timestamp(kind) or _is.is_date(kind) or _is.is_decimal(kind):
        return pa.string()
    if _is.is_duration(kind) or _is.is_time(kind):
        return pa.int64() if kind.bit_width == 64 else pa.int32()
    return kind


def _cast(array: Any, leaf: Callable[[Any], Any]) -> Any:
    kind = _mapped(array.type, leaf)
    return array if kind == array.type else arrow.cast(array, kind)


def in_usual_type(name: str, column: Any) -> Any:
    """Each library has its own choice among the types of strings and lists, and none of it is part of the value."""
    if is_number(column.type) and not _is.is_float16(column.type):
        return column
    try:
        usual = _cast(column, _usual)
        type_from(described(usual.type))
    except (pa.ArrowException, ValueError) as error:
        problem = f"the column {name!r} is of type {column.type}, which cannot be compared"
        raise UnsupportedValueError(f"{problem}; convert it to numbers or to text") from error
    return usual


def cells_of(column: Any) -> list[Any]:
    return list(_cast(_cast(column, _zoneless), _textual).to_pylist())


def column_from(cells: list[Any], kind: Any) -> Any:
    if is_number(kind):
        return array_of(cells, kind)
    column = array_of(cells, _mapped(kind, _textual))
    for step in (_mapped(kind, _zoneless), kind):
        column = column if column.type == step else arrow.cast(column, step)
    return column


def described(kind: Any) -> Any:
    """A name, or a list of a name and its parameters."""
    if _is.is_struct(kind):
        return ["struct", {field.name: described(field.type) for field in kind}]
    if _is.is_list(kind):
        return ["list", described(kind.value_type)]
    if _is.is_decimal(kind):
        return ["decimal", kind.precision, kind.scale]
    if _is.is_timestamp(kind) and kind.tz:
        return ["timestamp", kind.unit, kind.tz]
    return f"float{kind.bit_width}" if _is.is_floating(kind) else str(kind)


def type_from(description: Any) -> Any:
    match description:
        case ["struct", fields]:
            return pa.struct([(name, type_from(each)) for name, each in fields.items()])
        case ["list", item]:
            return pa.list_(type_from(item))
        case ["decimal", precision, scale]:
            return pa.decimal128(precision, scale) if precision <= 38 else pa.decimal256(precision, scale)
        case ["timestamp", unit, zone]:
            return pa.timestamp(unit, zone)
        case str() if "interval" not in description:
            return pa.type_for_alias(description)
    raise ValueError(f"{description} is not a type of column")
