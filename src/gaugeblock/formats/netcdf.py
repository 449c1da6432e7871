"""NetCDF. The library is not safe across threads, so only one at a time may read these variables."""

import math
import os
from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.formats.dataset import Dataset, Slab, Variable, by_meaning
from gaugeblock.formats.exodus import name_results
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.storage.source import join


def open_arrays(request: Request) -> Opened[Dataset]:
    path, stack = request.path, request.stack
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
    return dataset.opened(request)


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
        lambda slab: by_meaning(node[slab or ...], enumeration),
        node.dimensions,
        attributes,
        tuple(chunks) if isinstance(chunks, list) else None,
        default_fills.get(dtype.str[1:]) if dtype.itemsize > 1 else None,
    )
