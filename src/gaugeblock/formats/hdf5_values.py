"""The values of HDF5 datasets and attributes, of any type, as numbers and text that can be compared."""

import importlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.formats.attributes import Fact
from gaugeblock.formats.dataset import Slab, by_meaning
from gaugeblock.formats.hdf5_links import Node
from gaugeblock.formats.hdf5_survey import decoded
from gaugeblock.vectors import Array

_FIRST_PLUG_IN = 256  # filters below this number come with the library


class Kept(NamedTuple):
    """How a dataset keeps its values."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_raw: bool


class Values:
    """`target_of` names the object that a reference in a file points to."""

    def __init__(self, h5py: Any, target_of: Callable[[Node, Any], str]) -> None:
        self._h5py, self._target_of = h5py, target_of
        self._attribute_types: dict[bytes, tuple[np.dtype[Any], Any]] = {}  # a file has few, and each is slow to make

    def type_of(self, node: Node, stored: Any) -> tuple[np.dtype[Any], bool]:
        """Of a dataset or an attribute, and whether it is read with no conversion."""
        h5t, stored_type = self._h5py.h5t, stored.get_type()
        try:
            dtype = stored_type.dtype
        except (TypeError, ValueError) as error:
            if any(map(stored_type.detect_class, (h5t.VLEN, h5t.REFERENCE, h5t.STRING))):
                raise node.fault(f"has a type that h5py cannot read ({error}); 'ignore' leaves it out") from error
            return np.dtype(f"V{stored_type.get_size()}"), True
        # Opaque bytes convert only to a type with the same tag.
        return dtype, dtype.kind == "V" and not dtype.hasobject and stored_type.detect_class(h5t.OPAQUE)

    def of_attribute(self, node: Node, attribute: Any) -> Any:
        stored_type = attribute.get_type()
        if (spelled := stored_type.encode()) not in self._attribute_types:
            dtype, is_raw = self.type_of(node, attribute)
            self._attribute_types[spelled] = dtype, stored_type if is_raw else self._h5py.h5t.py_create(dtype)
        dtype, memory_type = self._attribute_types[spelled]
        if (shape := attribute.shape) is None:
            return ""
        values = np.zeros(shape, dtype)
        if values.size:
            attribute.read(values, memory_type)
        values = self._plain(node, values, dtype.base)
        return values.item() if not shape and values.dtype.kind in "OS" and not values.shape else values

    def of_dataset(self, node: Node, dataset: Any, kept: Kept, slab: Slab) -> Array:
        h5s, rank = self._h5py.h5s, len(kept.shape)
        spans = [range(size)[part] for part, size in zip(slab, kept.shape, strict=False)]
        values = np.zeros(shape := tuple(map(len, spans)), kept.dtype)
        if values.size:
            memory = space = h5s.ALL
            if shape != kept.shape:
                memory, space = h5s.create_simple(shape), dataset.get_space()
                space.select_hyperslab(tuple(span.start for span in spans), shape)
            memory_type = dataset.get_type() if kept.is_raw else self._h5py.h5t.py_create(kept.dtype)
            try:
                dataset.read(memory, space, values, memory_type)
            except OSError:
                self._load_filters(node, dataset)
                dataset.read(memory, space, values, memory_type)
        within_items: Any = (*[slice(None)] * rank, *slab[rank:], ...)  # an array type adds axes of its own
        return np.asarray(self._plain(node, values, kept.dtype.base)[within_items])

    def _load_filters(self, node: Node, dataset: Any) -> None:
        with suppress(ImportError):
            importlib.import_module("hdf5plugin")  # which registers them
        properties = dataset.get_create_plist()
        for n in range(properties.get_nfilters()):
            number, _, _, name = properties.get_filter(n)
            if not self._h5py.h5z.filter_avail(number):
                which = f"{number} ({decoded(name).partition(';')[0]})" if name else number
                remedy = "'pip install hdf5plugin' has the usual ones, and HDF5_PLUGIN_PATH finds others"
                if number < _FIRST_PLUG_IN:
                    remedy = "'pip install --force-reinstall h5py' gives a build that has it"
                raise node.fault(f"is compressed with the HDF5 filter {which}, which is not installed; {remedy}")

    def _is_plain(self, dtype: np.dtype[Any]) -> bool:
        if dtype.names:
            return all(self._is_plain(dtype[name].base) for name in dtype.names)
        return not dtype.metadata or not dtype.metadata.keys() & {"enum", "ref", "vlen"}

    def _plain(self, node: Node, values: Array, dtype: np.dtype[Any]) -> Array:
        """With each enumeration by its meaning and each reference by its target, at any depth."""
        h5py = self._h5py
        if self._is_plain(dtype) or h5py.check_string_dtype(dtype):
            return values
        if dtype.names:
            fields = {name: self._plain(node, values[name], dtype[name].base) for name in dtype.names}
            plain = np.empty(values.shape, [(name, fields[name].dtype, dtype[name].shape) for name in fields])
            for name, field in fields.items():
                plain[name] = field
            return plain
        if enumeration := h5py.check_enum_dtype(dtype):
            return np.asarray(by_meaning(values, enumeration))
        item_type = h5py.check_vlen_dtype(dtype)
        plain = np.empty(values.size, object)
        for n, item in enumerate(values.flat):
            plain[n] = self._reference(node, item) if item_type is None else self._plain(node, item, item_type.base)
        return plain.reshape(values.shape)

    def _reference(self, node: Node, reference: Any) -> Fact:
        if not reference:
            return Fact("")
        target = self._target_of(node, reference)
        if not isinstance(reference, self._h5py.RegionReference):
            return Fact(target)
        return Fact(f"{target}{self._region(self._h5py.h5r.get_region(reference, node.file))}")

    def _region(self, space: Any) -> str:
        h5s, selection = self._h5py.h5s, space.get_select_type()
        if selection == h5s.SEL_POINTS:
            return f" at {space.get_select_elem_pointlist().tolist()}"
        if not space.get_select_npoints():
            return "[none]"
        if space.get_select_npoints() == space.get_simple_extent_npoints():
            return "[all]"
        blocks = (zip(first, last, strict=True) for first, last in space.get_select_hyper_blocklist().tolist())
        return "".join(f"[{', '.join(f'{low}:{high + 1}' for low, high in block)}]" for block in blocks)
