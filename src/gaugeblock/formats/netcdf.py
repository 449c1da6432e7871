"""NetCDF. The library is not safe across threads, so only one at a time may read these variables."""

import math
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.formats.attributes import FORMAT_VERSIONS
from gaugeblock.formats.dataset import Dataset, Slab, Variable, by_meaning
from gaugeblock.formats.exodus import name_results
from gaugeblock.formats.hdf5_survey import Survey, survey
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.storage.source import join

_EXODUS_STORAGE = {"floating_point_word_size", "file_size", "maximum_name_length", "int64_status"}
_NAMED_LIKE_A_DIMENSION = "_nc4_non_coord_"
_NOT_UNDERSTOOD = (OSError, LookupError, RuntimeError, AttributeError, ValueError)


def open_arrays(request: Request) -> Opened[Dataset]:
    """netCDF4 passes over what it does not understand, and follows links anywhere. Such a file is read as HDF5."""
    held = survey(request.path)
    if held is None:
        return _read(request, request.stack, None).opened(request)
    if held.is_a_plain_tree:
        with ExitStack() as stack, suppress(*_NOT_UNDERSTOOD):
            dataset = _read(request, stack, held)
            request.stack.enter_context(stack.pop_all())
            return dataset.opened(request)
    return _as_hdf5(request).opened(request)


def _as_hdf5(request: Request) -> Dataset:
    from gaugeblock.formats.hdf5 import Reader

    return Reader(request).dataset()


def _open(netcdf: Any, path: str) -> Any:
    """An absolute path, because the library would take a name that looks like an address for one."""
    path = os.path.realpath(path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the types that it skips
        if os.name == "nt":
            return netcdf.Dataset(path)
        return netcdf.Dataset(os.fsencode(path).decode("latin-1"), encoding="latin-1")  # a name is any bytes


def open_whole(path: str) -> Any:
    """The file, giving its values as they are stored. The library would read past the end of a classic one as zeros."""
    file = _open(import_extra("netCDF4", "arrays"), path)
    file.set_auto_maskandscale(False)
    file.set_auto_chartostring(False)
    if file.data_model.startswith("NETCDF3") and os.path.getsize(path) < _least_classic_size(file):
        file.close()
        raise ValueError("the file is shorter than its variables; was it cut off?")
    return file


def _read(request: Request, stack: ExitStack, held: Survey | None) -> Dataset:
    netcdf = import_extra("netCDF4", "arrays")
    file = stack.enter_context(open_whole(request.path))
    dataset = Dataset(record_axis=next((name for name, axis in file.dimensions.items() if axis.isunlimited()), None))
    groups = dict(_groups(file, ""))
    if held is not None and not shows_all(file, held):
        raise LookupError("netCDF4 passes over a part of the file")
    is_exodus = "num_dim" in file.dimensions and "time_whole" in file.variables
    used_axes = {axis for group in groups.values() for node in group.variables.values() for axis in node.dimensions}
    as_hdf5 = cache(partial(_as_hdf5, request))
    for prefix, group in groups.items():
        dataset.add_attributes(prefix, {name: group.getncattr(name) for name in group.ncattrs()})
        if not is_exodus:  # there, these only count what the variables hold
            unused = {
                f"dimension {name}": len(axis) for name, axis in group.dimensions.items() if name not in used_axes
            }
            dataset.add_attributes(prefix, unused)
        if not group.variables and not group.groups:
            dataset.add_empty_group(prefix)
        for name, node in group.variables.items():
            dtype = np.dtype(object if node.dtype is str else node.dtype)
            variable = _netcdf_variable(node, dtype, netcdf.default_fillvals, is_exodus)
            variable.fetch = partial(_with_any_filter, variable.fetch, as_hdf5, join(prefix, name))
            dataset.add(join(prefix, name), variable, dtype)
            if node.dimensions == (name,):
                dataset.coordinates[name] = [join(prefix, name)]
    if is_exodus:
        dataset.storage = FORMAT_VERSIONS | _EXODUS_STORAGE
        name_results(dataset)
    return dataset


def _groups(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    yield prefix, group
    for name, inner in group.groups.items():
        yield from _groups(inner, join(prefix, name))


def shows_all(file: Any, held: Survey) -> bool:
    """Whether netCDF4 shows each dataset and attribute that the file holds."""
    groups = dict(_groups(file, ""))
    for path, entry in held.entries.items():
        node = groups.get(path)
        if entry.is_dataset:
            prefix, _, name = path.rpartition("/")
            if prefix not in groups:
                return False
            node = groups[prefix].variables.get(name.removeprefix(_NAMED_LIKE_A_DIMENSION))
            if node is None and not entry.is_bare_dimension:
                return False
        if not entry.attributes <= set(node.ncattrs() if node is not None else ()):
            return False
    return True


def _with_any_filter(fetch: Callable[[Slab], Any], as_hdf5: Callable[[], Dataset], name: str, slab: Slab) -> Any:
    """h5py can be given the filters that netCDF4 lacks, and it tells which one is needed."""
    try:
        return fetch(slab)
    except RuntimeError as error:
        if "filter" not in str(error).lower() or name not in as_hdf5().variables:
            raise
    return as_hdf5().variables[name].fetch(slab)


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
    if not node.ndim and type(node.datatype).__name__ == "VLType" and node.dtype is not str:
        items = np.atleast_1d(node[...])  # one list, which the library gives as a plain array
        return Variable(items.shape, items.__getitem__, None, attributes)
    chunks, enumeration = node.chunking(), getattr(node.datatype, "enum_dict", None)
    return Variable(
        node.shape,
        lambda slab: by_meaning(node[slab or ...], enumeration),
        node.dimensions,
        attributes,
        tuple(chunks) if isinstance(chunks, list) else None,
        default_fills.get(dtype.str[1:]) if dtype.itemsize > 1 else None,
    )
