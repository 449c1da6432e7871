"""HDF5. The library is not safe across threads, so only one at a time may read these variables."""

from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.formats import format_of, named, netcdf
from gaugeblock.formats.dataset import Dataset, Slab, Variable, by_meaning
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.storage.source import join

_BOOKKEEPING = ("DIMENSION_LIST", "REFERENCE_LIST", "DIMENSION_LABELS")


def open_arrays(request: Request) -> Opened[Dataset]:
    """Where the format is a guess, a file that turns out to be NetCDF-4 is read as that."""
    h5py = import_extra("h5py", "arrays")
    file = request.stack.enter_context(h5py.File(request.path, "r"))
    if format_of(request.source, request.read) is not named("hdf5") and "_NCProperties" in file.attrs:
        file.close()
        return netcdf.open_arrays(request)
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
    return dataset.opened(request)


def _hdf5_attributes(node: Any) -> dict[str, Any]:
    return {name: node.attrs[name] for name in node.attrs if name not in _BOOKKEEPING}


def _hdf5_variable(node: Any, h5py: Any) -> Variable:
    def fetch(slab: Slab) -> Any:
        values = np.asarray(node[slab[: node.ndim]])[(slice(None),) * node.ndim + slab[node.ndim :]]
        if h5py.check_ref_dtype(node.dtype):
            return np.vectorize(lambda link: node.file[link].name if link else "", [object])(values)
        return by_meaning(values, h5py.check_enum_dtype(node.dtype))

    variable = Variable(node.shape + node.dtype.shape, fetch, attributes=_hdf5_attributes(node))
    if not node.dtype.shape:  # an array type adds axes of its own
        labels = tuple(axis.label or (axis[0].name.lstrip("/") if len(axis) else "") for axis in node.dims)
        variable.axes, variable.chunks = labels if labels and all(labels) else None, node.chunks
    return variable
