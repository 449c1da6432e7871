"""HDF5 and NetCDF. Neither library is safe across threads, so only one thread at a time may read these variables."""

import math
import os
from contextlib import ExitStack
from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.formats.dataset import Dataset, Slab, Variable
from gaugeblock.formats.exodus import name_results
from gaugeblock.storage.source import join

_BOOKKEEPING = ("DIMENSION_LIST", "REFERENCE_LIST", "DIMENSION_LABELS")


def open_hdf5(path: str, stack: ExitStack, is_guess: bool) -> Dataset:
    """Where the format is a guess, a file that turns out to be NetCDF-4 is read as that."""
    h5py = import_extra("h5py", "arrays")
    file = stack.enter_context(h5py.File(path, "r"))
    if is_guess and "_NCProperties" in file.attrs:
        file.close()
        return open_netcdf(path, stack)
    dataset = Dataset()

    def visit(group: Any, prefix: str, above: tuple[Any, ...]) -> None:
        dataset.attributes.update({join(prefix, name): value for name, value in _hdf5_attributes(group).items()})
        for name in group:
            node = group.get(name)
            if node is None:
                dataset.add_whole(join(prefix, name), f"a broken link to {group.get(name, getlink=True).path}")
            elif isinstance(node, h5py.Group) and node not in (*above, group):
                visit(node, join(prefix, name), (*above, group))
            elif isinstance(node, h5py.Dataset) and node.shape is None:
                dataset.add_whole(join(prefix, name), np.empty(0))
            elif isinstance(node, h5py.Dataset):
                dataset.add(join(prefix, name), _hdf5_variable(node, h5py), node.dtype.base)

    visit(file, "", ())
    dataset.coordinates = {name: [name] for name, variable in dataset.variables.items() if len(variable.shape) == 1}
    return dataset


def _hdf5_attributes(node: Any) -> dict[str, Any]:
    return {name: node.attrs[name] for name in node.attrs if name not in _BOOKKEEPING}


def _by_meaning(values: Any, enumeration: dict[str, int] | None) -> Any:
    meanings = {number: name for name, number in (enumeration or {}).items()}
    return np.vectorize(lambda number: meanings.get(number, number), [object])(values) if meanings else values


def _hdf5_variable(node: Any, h5py: Any) -> Variable:
    def fetch(slab: Slab) -> Any:
        values = np.asarray(node[slab[: node.ndim]])[(slice(None),) * node.ndim + slab[node.ndim :]]
        if h5py.check_ref_dtype(node.dtype):
            return np.vectorize(lambda link: node.file[link].name if link else "", [object])(values)
        return _by_meaning(values, h5py.check_enum_dtype(node.dtype))

    variable = Variable(node.shape + node.dtype.shape, fetch, attributes=_hdf5_attributes(node))
    if not node.dtype.shape:  # an array type adds axes of its own
        labels = tuple(axis.label or (axis[0].name.lstrip("/") if len(axis) else "") for axis in node.dims)
        variable.axes, variable.chunks = labels if labels and all(labels) else None, node.chunks
    return variable


def open_netcdf(path: str, stack: ExitStack) -> Dataset:
    netcdf = import_extra("netCDF4", "arrays")
    # An absolute path, because the library would take a name that looks like an address for one.
    file = stack.enter_context(netcdf.Dataset(os.path.abspath(path)))
    file.set_auto_maskandscale(False)
    file.set_auto_chartostring(False)
    dataset = Dataset(record_axis=next((name for name, axis in file.dimensions.items() if axis.isunlimited()), None))
    # The library reads past the end of a classic file as zeros.
    if file.data_model.startswith("NETCDF3") and os.path.getsize(path) < _least_classic_size(file):
        raise ValueError("the file is shorter than its variables; was it cut off?")
    is_exodus = "num_dim" in file.dimensions and "time_whole" in file.variables

    def visit(group: Any, prefix: str) -> None:
        dataset.attributes.update({join(prefix, name): group.getncattr(name) for name in group.ncattrs()})
        for name, node in group.variables.items():
            dtype = np.dtype(object if node.dtype is str else node.dtype)
            dataset.add(join(prefix, name), _netcdf_variable(node, dtype, netcdf.default_fillvals, is_exodus), dtype)
            if node.dimensions == (name,):
                dataset.coordinates[name] = [join(prefix, name)]
        for name, inner in group.groups.items():
            visit(inner, join(prefix, name))

    visit(file, "")
    if is_exodus:
        name_results(dataset)
    return dataset


def _least_classic_size(file: Any) -> int:
    """The header, field by field as the format lays it out, and the values."""
    count = 8 if file.data_model == "NETCDF3_64BIT_DATA" else 4
    offset = 4 if file.data_model == "NETCDF3_CLASSIC" else 8

    def counted(value: Any) -> int:
        size = len(value.encode()) if isinstance(value, str) else np.asarray(value).nbytes
        return count + -(-size // 4) * 4

    def attributes(node: Any) -> int:
        return 4 + count + sum(counted(name) + 4 + counted(node.getncattr(name)) for name in node.ncattrs())

    size = 4 + count + 2 * (4 + count) + sum(counted(name) + count for name in file.dimensions) + attributes(file)
    for name, node in file.variables.items():
        size += counted(name) + count * (2 + node.ndim) + attributes(node) + 4 + offset
        size += math.prod(node.shape) * node.dtype.itemsize
    return size


def _netcdf_variable(node: Any, dtype: np.dtype[Any], default_fills: dict[str, Any], is_exodus: bool) -> Variable:
    attributes = {name: node.getncattr(name) for name in node.ncattrs()}
    if dtype == "S1" and node.ndim:

        def strings(slab: Slab) -> Any:
            characters = np.array(node[(*slab, slice(None))])
            if is_exodus:  # its writers leave rubbish after the end of a name
                characters[np.logical_or.accumulate(characters == b"", axis=-1)] = b""
            width = characters.shape[-1]
            return characters.view(f"S{width}")[..., 0] if width else np.zeros(characters.shape[:-1], "S1")

        return Variable(node.shape[:-1], strings, node.dimensions[:-1], attributes)
    chunks, enumeration = node.chunking(), getattr(node.datatype, "enum_dict", None)
    return Variable(
        node.shape,
        lambda slab: _by_meaning(node[slab or ...], enumeration),
        node.dimensions,
        attributes,
        tuple(chunks) if isinstance(chunks, list) else None,
        default_fills.get(dtype.str[1:]) if dtype.itemsize > 1 else None,
    )
