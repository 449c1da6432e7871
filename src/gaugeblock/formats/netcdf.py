"""NetCDF. The library is not safe across threads, so only one at a time may read these variables."""

import math
import mmap
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.formats.attributes import FORMAT_VERSIONS
from gaugeblock.formats.dataset import Dataset, Slab, Variable, by_meaning
from gaugeblock.formats.exodus import name_results
from gaugeblock.formats.hdf5_direct import FEWEST_VALUES, Direct, direct_reader
from gaugeblock.formats.hdf5_survey import Survey, survey
from gaugeblock.formats.netcdf_classic import least_size
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.storage.source import join

_EXODUS_STORAGE = {"floating_point_word_size", "file_size", "maximum_name_length", "int64_status"}
_NAMED_LIKE_A_DIMENSION = "_nc4_non_coord_"
_CACHED_BYTES = 64 << 20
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
        if os.name != "nt":
            return netcdf.Dataset(os.fsencode(path).decode("latin-1"), encoding="latin-1")  # a name is any bytes
        with suppress(UnicodeEncodeError):
            return netcdf.Dataset(path, encoding="mbcs")  # there, the library takes names in the system's code page
        with open(path, "rb") as stream:
            return netcdf.Dataset("mapped", memory=mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))


def open_whole(path: str) -> Any:
    """The file, giving its values as they are stored. The library would read past the end of a classic one as zeros."""
    file = _open(import_extra("netCDF4", "arrays"), path)
    file.set_auto_maskandscale(False)
    file.set_auto_chartostring(False)
    if file.data_model.startswith("NETCDF3") and _is_cut_off(path):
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
    as_hdf5, caches, stored = cache(partial(_as_hdf5, request)), _ChunkCaches(), _AsStored(request)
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
            path, dtype = join(prefix, name), np.dtype(object if node.dtype is str else node.dtype)
            variable = _netcdf_variable(node, dtype, netcdf.default_fillvals, is_exodus)
            other_name = join(prefix, _NAMED_LIKE_A_DIMENSION + name)
            # Setting a cache makes the library open the variable again by name, and so read a dimension's zeros.
            has_its_name = held is not None and other_name not in held.entries
            if variable.chunks and has_its_name:
                variable.fetch = partial(caches.fetch, node, variable.chunks, variable.fetch)
            if held is not None and variable.shape == node.shape:
                is_large = math.prod(node.shape) >= FEWEST_VALUES and isinstance(node.datatype, np.dtype)
                if is_large and has_its_name and path in held.entries:
                    variable.fetch = partial(stored.fetch, path, node, variable.fetch)
                variable.fetch = partial(
                    _by_either_library, variable.fetch, as_hdf5, path if has_its_name else other_name
                )
            dataset.add(path, variable, dtype)
            if node.dimensions == (name,):
                dataset.coordinates[name] = [path]
    if is_exodus:
        dataset.storage = FORMAT_VERSIONS | _EXODUS_STORAGE
        name_results(dataset)
    return dataset


class _ChunkCaches:
    """The library keeps tens of megabytes for each variable. Only the last whose chunks were cut needs them."""

    def __init__(self) -> None:
        self._has_a_cache: tuple[Any, ...] = ()

    def fetch(self, node: Any, chunks: tuple[int, ...], fetch: Callable[[Slab], Any], slab: Slab) -> Any:
        spans = [
            (*part.indices(size)[:2], size, chunk) for part, size, chunk in zip(slab, node.shape, chunks, strict=True)
        ]
        cuts_a_chunk = any(start % chunk or (stop % chunk and stop < size) for start, stop, size, chunk in spans)
        if cuts_a_chunk and node not in self._has_a_cache:
            for earlier in self._has_a_cache:
                earlier.set_var_chunk_cache(0)
            node.set_var_chunk_cache(_CACHED_BYTES)
            self._has_a_cache = (node,)
        elif node not in self._has_a_cache and node.get_var_chunk_cache()[0]:
            node.set_var_chunk_cache(0)
        return fetch(slab)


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


def _by_either_library(fetch: Callable[[Slab], Any], as_hdf5: Callable[[], Dataset], name: str, slab: Slab) -> Any:
    """h5py reads text in any encoding, can be given the filters that netCDF4 lacks, and tells which one it needs."""
    try:
        return fetch(slab)
    except (RuntimeError, UnicodeError):
        if name not in as_hdf5().variables:
            raise
    return as_hdf5().variables[name].fetch(slab)


class _AsStored:
    """netCDF4 does not tell where values are stored, and h5py does."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._readers: dict[str, tuple[Direct | None, Any]] = {}

    @cached_property
    def _file(self) -> Any:
        return self._request.stack.enter_context(import_extra("h5py", "arrays").File(self._request.path, "r"))

    def fetch(self, name: str, node: Any, otherwise: Callable[[Slab], Any], slab: Slab) -> Any:
        if name not in self._readers:
            dataset = self._file[name].id
            is_whole = dataset.shape == node.shape  # it may have fewer records than its dimension
            direct = direct_reader(import_extra("h5py", "arrays"), dataset, self._request.path) if is_whole else None
            self._readers[name] = direct, dataset
        direct, dataset = self._readers[name]
        return (direct and direct.fetch(dataset, slab)) or otherwise(slab)


def _is_cut_off(path: str) -> bool:
    with open(path, "rb") as stream:
        return os.path.getsize(path) < least_size(stream)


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
