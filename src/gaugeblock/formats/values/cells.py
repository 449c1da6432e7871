"""Arrow arrays from Python's lists. `pyarrow.array` would import pandas, and would take 1.5 or True for an integer."""

from collections.abc import Mapping
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.values import UnsupportedValueError
from gaugeblock.formats.values.trees import as_tree
from gaugeblock.vectors import Array

_NONE = type(None)


def table_of(columns: Mapping[str, Any]) -> Any:
    """Each column is a list of plain data, or a NumPy array."""
    return pa.Table.from_arrays([column_of(name, cells) for name, cells in columns.items()], names=list(columns))


def column_of(name: str, cells: Any) -> Any:
    if isinstance(cells, np.ndarray):
        if cells.ndim == 1 and _arrow_has(cells.dtype):
            return _from_vector(cells)
        cells = [as_tree(record) for record in cells] if cells.dtype.names else as_tree(cells, (name,))
    return array_of(cells, _type_of(name, cells))


def _arrow_has(dtype: np.dtype[Any]) -> bool:
    if dtype.kind in "Mm":
        return np.datetime_data(dtype) in (("s", 1), ("ms", 1), ("us", 1), ("ns", 1))
    return dtype.kind in "iufb" and dtype.char != "g"


def _from_vector(vector: Any) -> Any:
    values, mask = np.asarray(vector, vector.dtype.newbyteorder("=")), np.ma.getmaskarray(vector)
    if values.dtype.kind in "Mm":
        mask = mask | np.isnat(values)
    data = arrow.from_numpy(values.view(np.int64) if values.dtype.kind in "Mm" else values).buffers()[1]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_validity(mask), data])


def _validity(is_null: Any) -> Any:
    is_null = np.asarray(is_null, bool)
    return pa.py_buffer(np.packbits(~is_null, bitorder="little")) if is_null.any() else None


def exact_numbers(name: str, cells: list[Any]) -> Array:
    """In the first machine type that rounds none of them. None becomes 0."""
    numbers = [0 if cell is None else cell for cell in cells]
    are_integers = all(type(number) is int for number in numbers)
    for dtype in (np.int64, np.uint64, np.float64) if are_integers else (np.float64,):
        try:
            values = np.array(numbers, dtype)
        except OverflowError:
            continue
        if all(a == b for a, b in zip(numbers, values.tolist(), strict=True) if type(a) is int):
            return values
    raise UnsupportedValueError(f"{name} holds an integer that no array can hold exactly; in a plain list, it is exact")


def _type_of(name: str, cells: list[Any]) -> Any:
    present = [cell for cell in cells if cell is not None]
    types = set(map(type, present))
    if not types:
        return pa.null()
    if types <= {int, float}:
        return pa.from_numpy_dtype(exact_numbers(name, present).dtype)
    if len(types) > 1:
        found = " and ".join(sorted(each.__name__ for each in types))
        raise UnsupportedValueError(f"the column {name!r} mixes {found}; give it one type")
    if types == {list}:
        return pa.list_(_type_of(name, list(chain.from_iterable(present))))
    if types == {dict}:
        keys = sorted(set().union(*present))
        return pa.struct([(key, _type_of(name, [cell.get(key) for cell in present])) for key in keys])
    return pa.string() if types == {str} else pa.bool_()


def array_of(cells: list[Any], kind: Any) -> Any:
    """`kind` is made of numbers, booleans, strings, lists and structs."""
    types = set(map(type, cells))
    if misfits := types - _python_types(kind) - {_NONE}:
        raise ValueError(f"a column of type {kind} holds a {misfits.pop().__name__}")
    if pa.types.is_null(kind):
        return pa.nulls(len(cells))
    validity = _validity([cell is None for cell in cells]) if _NONE in types else None
    buffers, children = [], None
    if pa.types.is_list(kind):
        lists = [cell or [] for cell in cells]
        buffers = [pa.py_buffer(np.array([0, *accumulate(map(len, lists))], np.int32))]
        children = [array_of(list(chain.from_iterable(lists)), kind.value_type)]
    elif pa.types.is_struct(kind):
        records = [cell or {} for cell in cells]
        if unknown := set().union(*records) - {field.name for field in kind}:
            raise ValueError(f"a column of type {kind} holds the key {min(unknown)!r}")
        children = [array_of([record.get(field.name) for record in records], field.type) for field in kind]
    elif pa.types.is_string(kind):
        buffers = arrow.from_texts([cell or "" for cell in cells]).buffers()[1:]
    else:
        numbers = [0 if cell is None else cell for cell in cells] if _NONE in types else cells
        buffers = arrow.from_numpy(np.array(numbers, numpy_type(kind))).buffers()[1:]
    return pa.Array.from_buffers(kind, len(cells), [validity, *buffers], children=children)


def numpy_type(kind: Any) -> str:
    return f"float{kind.bit_width}" if pa.types.is_floating(kind) else str(kind)


def _python_types(kind: Any) -> set[type]:
    if pa.types.is_floating(kind):
        return {float, int}
    tests = {
        int: pa.types.is_integer,
        str: pa.types.is_string,
        bool: pa.types.is_boolean,
        list: pa.types.is_list,
        dict: pa.types.is_struct,
    }
    return {python_type for python_type, is_it in tests.items() if is_it(kind)}
