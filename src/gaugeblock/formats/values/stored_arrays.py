"""Arrays in a `.gauge` file. In text, a masked value is null and a complex one is a pair."""

import math
from typing import Any

import numpy as np

from gaugeblock.formats.dataset import Dataset, Variable
from gaugeblock.formats.values.container import Lines, Members, members_for, refuse_leftovers
from gaugeblock.formats.values.numpy import add_array

_TEXT = "text"
_LONG = {"g": "longdouble", "G": "clongdouble"}  # their padding is not the same twice, so they are always text
_CELL_TYPES: dict[str, set[type]] = {"i": {int}, "u": {int}, "b": {bool}, "f": {int, float}, "c": {list}, "m": {int}}


def dataset_document(dataset: Dataset) -> tuple[dict[str, Any], Members | None]:
    members = members_for(sum(math.prod(each.shape) for each in dataset.variables.values()))
    document: dict[str, Any] = {}
    if dataset.attributes:
        document["attributes"] = _attributes(dataset.attributes)
    if dataset.coordinates:
        document["coordinates"] = {axis: tuple(sorted(names)) for axis, names in sorted(dataset.coordinates.items())}
    document["variables"] = {name: _described(dataset.variables[name], members) for name in sorted(dataset.variables)}
    return document, members


def _attributes(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: _attribute(attributes[name]) for name in sorted(attributes)}


def _attribute(value: Any) -> Any:
    if isinstance(value, dict):
        return _attributes(value)
    return tuple(map(_attribute, value)) if isinstance(value, list) else value


def _described(variable: Variable, members: Members | None) -> dict[str, Any]:
    array = variable.fetch(tuple(slice(0, size) for size in variable.shape))
    dtype = array.dtype
    is_text = dtype.kind in "UO"
    entry: dict[str, Any] = {"type": _TEXT if is_text else _LONG.get(dtype.char, dtype.name), "shape": variable.shape}
    if variable.axes is not None:
        entry["axes"] = variable.axes
    if variable.attributes:
        entry["attributes"] = _attributes(variable.attributes)
    if members is not None and not is_text and dtype.char not in _LONG:
        entry["member"] = members.keep(np.asarray(array))
        if np.ma.is_masked(array):
            entry["mask"] = members.keep(np.ma.getmaskarray(array))
        return entry
    cells = _cells(array.ravel())
    if array.ndim > 1 and cells:
        cells = [cells[start : start + array.shape[-1]] for start in range(0, len(cells), array.shape[-1])]
    entry["values"] = Lines(cells)
    return entry


def _cells(vector: Any) -> list[Any]:
    kind = vector.dtype.kind
    if kind == "c":
        pairs = zip(_cells(vector.real), _cells(vector.imag), strict=True)
        return [None if real is None else [real, imaginary] for real, imaginary in pairs]
    if vector.dtype.char == "g":
        return [None if number is np.ma.masked else np.format_float_scientific(number) for number in vector]
    if kind in "Mm":
        vector = vector.astype(str if kind == "M" else np.int64)
    return list(vector.tolist())


def dataset_from(document: dict[str, Any], members: Members) -> Dataset:
    dataset = Dataset(attributes=document.pop("attributes", {}), coordinates=document.pop("coordinates", {}))
    for name, entry in document.pop("variables").items():
        type_name, shape, axes = entry.pop("type"), entry.pop("shape"), entry.pop("axes", None)
        dtype = np.dtype(object if type_name == _TEXT else type_name)
        if "member" in entry:
            array: Any = members.pop(entry.pop("member"))
            if "mask" in entry:
                array = np.ma.array(array, mask=members.pop(entry.pop("mask")))
        else:
            cells = entry.pop("values")
            array = _vector([cell for row in cells for cell in row] if len(shape) > 1 else cells, dtype)
        attributes = entry.pop("attributes", None)
        add_array(dataset, name, array.reshape(shape), None if axes is None else tuple(axes), attributes)
        refuse_leftovers(entry)
    return dataset


def _vector(cells: list[Any], dtype: np.dtype[Any]) -> Any:
    present = [cell for cell in cells if cell is not None]
    if misfits := set(map(type, present)) - ({str} if dtype.char == "g" else _CELL_TYPES.get(dtype.kind, {str})):
        raise ValueError(f"an array of type {dtype} holds a {misfits.pop().__name__}")
    if dtype.kind == "O" and not present:
        dtype = np.dtype(str)  # no cell would tell that it is text
    values = np.zeros(len(present), dtype)
    if dtype.kind == "c":
        values.real = _vector([real for real, _ in present], values.real.dtype)
        values.imag = _vector([imaginary for _, imaginary in present], values.real.dtype)
    else:
        values[:] = np.array(present, np.int64).view(dtype) if dtype.kind == "m" else np.array(present, dtype)
    if len(present) == len(cells):
        return values
    mask = np.array([cell is None for cell in cells])
    whole = np.zeros(len(cells), dtype)
    whole[~mask] = values
    return np.ma.array(whole, mask=mask)
