"""NumPy arrays: masked, complex and structured ones too."""

from typing import Any

import numpy as np

from gaugeblock.formats.batch import Table
from gaugeblock.formats.dataset import SOLE_NAME, Dataset, Variable
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import as_document
from gaugeblock.formats.values import UnsupportedValueError, WrongShapeError, value_of
from gaugeblock.formats.values.arrow import Frame
from gaugeblock.formats.values.cells import exact_numbers, table_of
from gaugeblock.formats.values.trees import as_tree, refuse_subclass


def _array(value: Any) -> Any:
    array = np.asanyarray(value)
    refuse_subclass(array)
    return array if isinstance(array, np.ma.MaskedArray) else np.asarray(array)  # a matrix keeps two axes when sliced


def open_arrays(request: Request) -> Opened[Dataset]:
    dataset = Dataset()
    add_array(dataset, SOLE_NAME, value_of(request, _array))
    return dataset.opened(request)


def open_tree(request: Request) -> Opened[Any]:
    return as_document(request, value_of(request, as_tree))


def open_table(request: Request) -> Opened[Table]:
    """The columns of a matrix are named as those of a text file without a header."""
    array = value_of(request, _array)
    if array.dtype.names and array.ndim == 1:
        columns = {name: array[name] for name in array.dtype.names}
    elif array.ndim == 2:
        columns = {f"column_{n + 1}": column for n, column in enumerate(array.T)}
    elif array.ndim == 1:
        columns = {SOLE_NAME: array}
    else:
        raise WrongShapeError(f"{request.source} has {array.ndim} axes, so it is not a table")
    table = Frame(request, table_of(columns))
    table.has_names = bool(array.dtype.names)
    return table.opened()


def add_array(
    dataset: Dataset,
    name: str,
    array: Any,
    axes: tuple[str, ...] | None = None,
    attributes: dict[str, Any] | None = None,
) -> None:
    """Each field of a structured array is a variable. What a mask hides is no part of the value."""
    for member in array.dtype.names or ():
        add_array(dataset, f"{name}.{member}", array[member], None if array.dtype[member].shape else axes, attributes)
    if array.dtype.names:
        return
    mask = np.ma.getmask(array)
    values: Any = np.asarray(array)
    if values.dtype.kind in "OTS":
        values, mask = _from_objects(name, array)
    elif values.dtype.kind == "V":
        raise UnsupportedValueError(f"{name} holds raw bytes; give it a type with .view()")
    if mask.any():
        values = np.ma.array(np.where(mask, np.zeros((), values.dtype), values), mask=mask)
    variable = Variable(values.shape, lambda slab: values[(*slab, ...)], axes, dict(attributes or {}))
    dataset.add(name, variable, values.dtype)


def _from_objects(name: str, array: Any) -> tuple[Any, Any]:
    """The values, and where they are None."""
    cells = as_tree(array.ravel().tolist(), (name,))
    types = set(map(type, cells)) - {type(None)}
    if str in types:  # among strings, pandas and xarray mark a gap with NaN
        cells = [cell if cell == cell else None for cell in cells]
        types = set(map(type, cells)) - {type(None)}
    mask = np.array([cell is None for cell in cells], bool).reshape(array.shape)
    if types == {str}:
        values = np.array([cell or "" for cell in cells], object)
    elif types == {bool}:
        values = np.array(cells, bool)
    elif types <= {int, float}:
        values = exact_numbers(name, cells)
    else:
        problem = f"{name} holds lists of several lengths, or objects of several types"
        raise UnsupportedValueError(f"{problem}; as a list, it is compared item by item")
    return values.reshape(array.shape), mask
