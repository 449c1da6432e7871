"""xarray's objects, with their axes, coordinates and attributes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaugeblock.formats.dataset import SOLE_NAME, Dataset
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.values import UnsupportedValueError, type_name, value_of
from gaugeblock.formats.values.numpy import add_array
from gaugeblock.formats.values.trees import as_tree
from gaugeblock.storage.source import join


def open_arrays(request: Request) -> Opened[Dataset]:
    dataset = Dataset()
    for group, (attributes, variables, coordinates) in value_of(request, _groups).items():
        dataset.add_attributes(join(group), attributes)
        if not variables:
            dataset.add_empty_group(join(group))
        for name, (values, axes, own_attributes) in variables.items():
            add_array(dataset, join(group, name), values, axes, own_attributes)
            if name in coordinates and len(axes) == 1:
                dataset.coordinates.setdefault(axes[0], []).append(join(group, name))
    return dataset.opened(request)


def _groups(value: Any) -> dict[str, tuple[dict[str, Any], dict[str, Any], set[str]]]:
    """For each group, its attributes, its variables, and which of those are coordinates."""
    if hasattr(value, "subtree"):
        nodes = {node.relative_to(value): node.to_dataset(inherit=node is value) for node in value.subtree}
        return {path: _group(node.attrs, node.data_vars, node.coords) for path, node in nodes.items()}
    if hasattr(value, "data_vars"):
        return {"": _group(value.attrs, value.data_vars, value.coords)}
    coordinates, name = getattr(value, "coords", {}), getattr(value, "name", None)
    return {"": _group({}, {SOLE_NAME if name is None or name in coordinates else name: value}, coordinates)}


def _group(
    attributes: Mapping[Any, Any], fields: Mapping[Any, Any], coordinates: Mapping[Any, Any]
) -> tuple[dict[str, Any], dict[str, Any], set[str]]:
    variables = {}
    for name, variable in (*coordinates.items(), *fields.items()):
        if str(name) in variables:
            raise UnsupportedValueError(f"two variables are both written {str(name)!r}; rename one")
        own = _attributes(variable.attrs)
        if name in fields and (others := _auxiliary(variable, coordinates)):
            own.setdefault("coordinates", " ".join(others))  # as a file names them
        variables[str(name)] = _values(str(name), variable), tuple(map(str, variable.dims)), own
    return _attributes(attributes), variables, set(map(str, coordinates))


def _auxiliary(variable: Any, coordinates: Mapping[Any, Any]) -> list[str]:
    axes = set(variable.dims)
    return sorted(str(name) for name, each in coordinates.items() if name not in axes and axes >= set(each.dims))


def _values(name: str, variable: Any) -> Any:
    data = variable.data
    if hasattr(data, "units") or (hasattr(data, "unit") and not type_name(data).startswith("pandas.")):
        remedy = "move the unit to the attribute 'units', as .pint.dequantify() does"
        raise UnsupportedValueError(f"{name} holds a {type_name(data)}, whose unit would go unchecked; {remedy}")
    values = np.asarray(data)
    if values.dtype.kind == "O" and values.size and _is_label(values.flat[0]):
        return np.array([str(each) for each in values.flat], object).reshape(values.shape)
    return values


def _is_label(item: Any) -> bool:
    """What stacking and binning leave in a coordinate."""
    return isinstance(item, tuple) or type_name(item) in ("pandas.Interval", "pandas.Period")


def _attributes(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name): _attribute(value) for name, value in attributes.items()}


def _attribute(value: Any) -> Any:
    """Libraries leave objects of their own among the attributes, and those count by their text."""
    try:
        return as_tree(value)
    except UnsupportedValueError:
        return str(value)
