"""Nested Python objects as the plain data that JSON could hold, with nothing rounded or dropped on the way."""

import dataclasses
import math
import os
from collections import deque
from collections.abc import Iterable, Mapping, Set, ValuesView
from datetime import timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from gaugeblock import limits
from gaugeblock.contract.base import Read
from gaugeblock.formats import Shape, format_of
from gaugeblock.formats.opening import read_whole
from gaugeblock.formats.trees import COMPLEX, Location, json_path
from gaugeblock.formats.values import SUPPORTED, UnsupportedValueError, type_name
from gaugeblock.storage.memory import Value

_AS_THEY_ARE = {float, int, bool, type(None)}


def as_tree(value: Any, at: Location = ()) -> Any:
    if type(value) in _AS_THEY_ARE:
        return value
    if type(value) is str and value.isascii():
        return value
    if len(at) > limits.NESTING:
        raise UnsupportedValueError(f"the value is nested past the limit of {limits.NESTING} levels, or holds itself")
    if type(value) is dict:
        return _mapping(value.items(), at)
    if isinstance(value, Enum):
        return as_tree(value.name or value.value, at)
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.ndarray | np.generic):
        return _from_numpy(value, at)
    if isinstance(value, int | float | complex | Decimal | Fraction):
        return _number(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _mapping(((name, getattr(value, name)) for name in _attribute_names(value)), at)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return _mapping(zip(value._fields, value, strict=True), at)
    if isinstance(value, list | tuple | range | deque | ValuesView):
        if set(map(type, value)) <= _AS_THEY_ARE:
            return list(value)
        return [as_tree(item, (*at, n)) for n, item in enumerate(value)]
    if isinstance(value, Set):
        return sorted(as_tree(list(value), at), key=_order)
    return _other(value, at)


def _attribute_names(instance: Any) -> list[str]:
    """A dataclass's fields, and what `__post_init__` or other code has set beside them. A cache is no result."""
    fields = [field.name for field in dataclasses.fields(instance)]
    others = [name for name in getattr(instance, "__dict__", ()) if name not in fields and not name.startswith("_")]
    return fields + sorted(
        name for name in others if not isinstance(getattr(type(instance), name, None), cached_property)
    )


def _other(value: Any, at: Location) -> Any:
    if type_name(value) in ("xarray.DataArray", "xarray.Dataset"):  # the second is a mapping too, of less than it holds
        return as_tree(value.to_dict(data="array"), at)
    if isinstance(value, Mapping) and not type_name(value).startswith("xarray."):
        return _mapping(value.items(), at)
    if type_name(value) in ("pandas.NAType", "pandas.NaTType"):
        return math.nan
    if hasattr(value, "isoformat") and not isinstance(value, type):
        return str(value.isoformat())
    if {"Index", "ExtensionArray"} & {each.__name__ for each in type(value).__mro__ if "pandas" in each.__module__}:
        return as_tree(list(value), at)
    if isinstance(value, timedelta) or type_name(value) == "uuid.UUID":
        return str(value)
    if isinstance(value, os.PathLike):
        return as_tree(os.fsdecode(value).replace(os.sep, "/"), at)
    source = Value.named(json_path(at), value)
    if (form := format_of(source, Read())) and form.shape is Shape.ROWS:
        return read_whole(Shape.ROWS, source, Read()).as_lists()
    raise unsupported(value, at)


def unsupported(value: Any, at: Location = ()) -> UnsupportedValueError:
    place = f" at {json_path(at)}" if at else ""
    return UnsupportedValueError(f"cannot compare the {type_name(value)}{place}. These can be compared: {SUPPORTED}")


def _order(item: Any) -> tuple[int, Any]:
    return (0, item) if type(item) in (int, float) and item == item else (1, repr(item))


def _mapping(items: Iterable[tuple[Any, Any]], at: Location) -> dict[str, Any]:
    mapping = {}
    for key, item in items:
        name = str(as_tree(key, at))
        if name in mapping:
            raise UnsupportedValueError(f"two keys of {json_path(at)} are both written {name!r}; rename one")
        mapping[name] = as_tree(item, (*at, name))
    return mapping


def _number(value: int | float | complex | Decimal | Fraction) -> Any:
    """A number that a float would round is kept as text, and so must be equal."""
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, complex):
        return {COMPLEX: [value.real, value.imag]}
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else str(value)
    if value.is_nan():
        return math.nan
    return float(value) if Decimal(repr(float(value))) == value else str(value)


def refuse_subclass(array: Any, at: Location = ()) -> None:
    """Arrays from other libraries carry more than their numbers, such as a unit."""
    if not type_name(array).startswith("numpy."):
        place = f" at {json_path(at)}" if at else ""
        problem = f"the {type_name(array)}{place} may hold more than its numbers, such as a unit"
        raise UnsupportedValueError(f"{problem}; pass numpy.asarray() of it, and check the rest beside it")
    if isinstance(array, np.ma.MaskedArray):
        refuse_subclass(array.data, at)


def _from_numpy(value: Any, at: Location) -> Any:
    refuse_subclass(value, at)
    array = np.asanyarray(value)
    kind = array.dtype.kind
    if array.dtype.names:
        return {name: _from_numpy(array[name], (*at, name)) for name in array.dtype.names}
    if 0 in array.shape[:-1]:
        return {f"empty, of shape {array.shape}": []}  # nested lists would not show the sizes after the zero
    if kind in "iufc" and array.size and np.ma.getmaskarray(array).all():
        return np.full(array.shape, math.nan).tolist()  # as nulls, it would pass with no number in it
    if kind in "Mm":
        is_missing = np.isnat(np.ma.getdata(array))
        array = array.astype(str).astype(object)
        array[is_missing] = math.nan  # as pandas' NaT is
    if array.dtype.char in "gG":
        return _long_numbers(array.tolist())
    if kind == "V":
        raise unsupported(value, at)
    return array.tolist() if kind in "iufb" else as_tree(array.tolist(), at)


def _long_numbers(item: Any) -> Any:
    if isinstance(item, list):
        return [_long_numbers(each) for each in item]
    if isinstance(item, complex | np.complexfloating):
        return {COMPLEX: [_long_numbers(item.real), _long_numbers(item.imag)]}
    if item is None:
        return None
    with np.errstate(over="ignore"):
        return float(item) if float(item) == item or item != item else np.format_float_scientific(item)
