"""HDF5. The library is not safe across threads, so only one at a time may read these variables."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gaugeblock import limits
from gaugeblock.errors import JobError, import_extra
from gaugeblock.formats import format_of, named
from gaugeblock.formats.attributes import text_of
from gaugeblock.formats.dataset import Dataset, Slab, Variable, unreadable_variable
from gaugeblock.formats.forking import in_halves
from gaugeblock.formats.hdf5_direct import FEWEST_VALUES, direct_reader
from gaugeblock.formats.hdf5_links import Files, Node
from gaugeblock.formats.hdf5_small import Small, small_datasets
from gaugeblock.formats.hdf5_survey import BARE_DIMENSION, decoded, survey
from gaugeblock.formats.hdf5_values import Kept, Values
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.loading import loaded

_NETCDF = f"{__package__}.netcdf:open_arrays"  # which in turn falls back on this module
_WORTH_A_FORK = 300  # objects with attributes
_USERS = "REFERENCE_LIST"  # of a scale, each of which lists it in turn


def open_arrays(request: Request) -> Opened[Dataset]:
    """Where the format is a guess, a file that turns out to be NetCDF-4 is read as that."""
    reader = Reader(request)
    if format_of(request.source, request.read) is not named("hdf5") and reader.is_netcdf():
        opened: Opened[Dataset] = loaded(_NETCDF)(request)
        return opened
    return reader.dataset().opened(request)


@dataclass
class _Group:
    node: Node
    members: dict[str, Hashable] = field(default_factory=dict)  # each one's key among the objects


@dataclass(slots=True)
class _Array:
    node: Node
    dtype: np.dtype[Any]
    variable: Variable


class Reader:
    """First finds every object, once however many links lead to it, and then gives each all its names."""

    def __init__(self, request: Request) -> None:
        h5py = self._h5py = import_extra("h5py", "arrays")
        self._files, self._values = Files(request, h5py), Values(h5py, self._target_of)
        self._root = self._files.root(request.source)
        self._objects: dict[Hashable, _Group | _Array | JobError] = {}
        self._names: dict[Hashable, str] = {}  # the first by hard links alone, where there is one
        self._attributes: dict[Hashable, dict[str, Any]] = {}
        self._with_attributes: list[Hashable] = []
        self._last_read: tuple[Node, Any] | None = None  # each open dataset holds a cache, so only one is kept
        self._repeats = 0
        self._small: dict[bytes, Small] = {}

    def is_netcdf(self) -> bool:
        return bool(self._h5py.h5a.exists(self._root.file, b"_NCProperties"))

    def dataset(self) -> Dataset:
        held = survey(self._files.path_of(self._root.source), with_attributes=False)
        self._small = small_datasets(self._h5py, self._root.file, held.datasets if held else [])
        waiting: list[tuple[_Group, bytes, str]] = []
        root = self._meet(self._root, "", waiting)
        for group, link, name in waiting:  # it grows meanwhile
            try:
                key = self._meet(self._files.follow(group.node.child(link)), name, waiting)
            except JobError as fault:
                self._objects[key := name] = fault
            group.members[decoded(link)] = key
        # Only now, since they may refer to any object.
        is_many = len(self._with_attributes) >= _WORTH_A_FORK
        for keys, attributes in in_halves(
            lambda keys: list(map(self._attributes_of, keys)), self._with_attributes, is_many
        ):
            for key, own in zip(keys, attributes, strict=True):
                self._take_attributes(key, own)
        dataset = Dataset()
        self._name(root, "", dataset, {}, set())
        dataset.coordinates = {name: [name] for name, variable in dataset.variables.items() if len(variable.shape) == 1}
        if size := self._root.file.get_create_plist().get_userblock():
            with open(self._files.path_of(self._root.source), "rb") as stream:
                dataset.add_attributes("", {"user block": stream.read(size).rstrip(b"\0")})
        return dataset

    def _meet(self, node: Node, name: str, waiting: list[tuple[_Group, bytes, str]]) -> Hashable:
        """Take in an object, and all that hard links lead to from it. Other links are left waiting."""
        h5py = self._h5py
        status = h5py.h5g.get_objinfo(node.file, node.path or b"/")
        key = _key(status)
        if key in self._objects:
            return key
        if name.count("/") > limits.NESTING:
            raise ValueError(f"its groups are nested past the limit of {limits.NESTING} levels")
        self._names[key] = name
        stored = self._open(node, is_dataset=status.type == h5py.h5g.DATASET)
        if status.type == h5py.h5g.DATASET:
            self._objects[key] = self._array(node, stored)
        else:
            self._objects[key] = group = _Group(node)
            links: list[bytes] = []
            if status.type == h5py.h5g.GROUP:  # a named type has only attributes
                stored.links.iterate(links.append)
            for link in sorted(links):
                inner = f"{name}/{decoded(link)}" if name else decoded(link)
                child = node.child(link)
                if node.file is self._root.file and (small := self._small.pop(child.path, None)):
                    group.members[decoded(link)] = self._meet_small(child, inner, status.fileno, small)
                elif stored.links.get_info(link).type == h5py.h5l.TYPE_HARD:
                    group.members[decoded(link)] = self._meet(child, inner, waiting)
                else:
                    waiting.append((group, link, inner))
        if h5py.h5a.get_num_attrs(stored):
            self._with_attributes.append(key)
        return key

    def _meet_small(self, node: Node, name: str, file_number: Hashable, small: Small) -> Hashable:
        key, values = (file_number, small.listed.address), small.values
        if key not in self._objects:
            self._names[key] = name
            self._objects[key] = _Array(node, values.dtype, Variable(values.shape, values.__getitem__))
            if small.listed.has_attributes:
                self._with_attributes.append(key)
        return key

    def _open(self, node: Node, is_dataset: bool) -> Any:
        return self._files.dataset(node) if is_dataset else self._h5py.h5o.open(node.file, node.path or b"/")

    def _array(self, node: Node, stored: Any) -> _Array:
        def fetch(slab: Slab) -> Any:
            if self._last_read is None or self._last_read[0] is not node:
                self._last_read = node, self._files.dataset(node)
            later = direct and direct.fetch(self._last_read[1], slab)
            return later or self._values.of_dataset(node, self._last_read[1], Kept(shape, dtype, is_raw), slab)

        properties = stored.get_create_plist()
        try:
            self._files.check_storage(node, stored, properties)
            dtype, is_raw = self._values.type_of(node, stored)
        except JobError as fault:
            return _Array(node, np.dtype(float), unreadable_variable(fault))
        if (shape := stored.shape) is None:
            return _Array(node, np.dtype(float), Variable((0,), np.empty(0).__getitem__))
        variable = Variable(shape + dtype.shape, fetch)
        is_large = math.prod(shape) >= FEWEST_VALUES and not is_raw
        direct = direct_reader(self._h5py, stored, self._files.path_of(node.source)) if is_large else None
        if properties.get_layout() == self._h5py.h5d.CHUNKED and not dtype.shape:
            variable.chunks = properties.get_chunk()
        return _Array(node, dtype.base, variable)

    def _target_of(self, node: Node, reference: Any) -> str:
        self._last_read = None  # the library opens no dataset twice with different settings
        try:
            target = self._h5py.h5r.dereference(reference, node.file)
            status = self._h5py.h5g.get_objinfo(target)
        except (KeyError, ValueError, OSError, RuntimeError) as error:
            raise node.fault("holds a reference that leads nowhere") from error
        if (name := self._names.get(_key(status))) is not None:
            return f"/{name}"
        if (path := self._h5py.h5i.get_name(target)) is None:
            raise node.fault("holds a reference to an object that no group holds")
        return f"{decoded(path)} of a linked file"

    def _attributes_of(self, key: Hashable) -> dict[str, Any]:
        h5a, owner = self._h5py.h5a, self._objects[key]
        assert not isinstance(owner, JobError)
        stored, names = self._open(owner.node, isinstance(owner, _Array)), list[bytes]()
        h5a.iterate(stored, names.append)
        return {
            decoded(name): None
            if decoded(name) == _USERS
            else self._values.of_attribute(owner.node, h5a.open(stored, name))
            for name in names
        }

    def _take_attributes(self, key: Hashable, attributes: dict[str, Any]) -> None:
        has_users, owner = _USERS in attributes, self._objects[key]
        attributes.pop(_USERS, None)
        self._attributes[key] = attributes
        if isinstance(owner, _Array):
            owner.variable.attributes = attributes
            _name_axes(owner.variable, self._names[key])
            is_bare = has_users and text_of(attributes.get("NAME", "")).startswith(BARE_DIMENSION)
            is_bare = is_bare and attributes.keys() <= {"CLASS", "NAME", "_Netcdf4Dimid"}
            if is_bare and not self._open(owner.node, is_dataset=True).get_storage_size():
                del self._objects[key]  # it has no values, and the variables that use it show its length

    def _name(self, key: Hashable, name: str, dataset: Dataset, above: dict[Hashable, str], met: set[Hashable]) -> None:
        is_repeat = key in met
        self._repeats += is_repeat
        if self._repeats > limits.ALIASED_NODES:
            raise ValueError(f"its links repeat objects past the limit of {limits.ALIASED_NODES} names")
        met.add(key)
        found = self._objects.get(key)
        if isinstance(found, JobError):
            dataset.add(name, unreadable_variable(found), np.dtype(float))
        elif isinstance(found, _Array):
            dataset.add(name, replace(found.variable) if is_repeat else found.variable, found.dtype)
        elif key in above:
            dataset.add_whole(name, f"a link to /{above[key]}")
        elif found is not None:
            dataset.add_attributes(name, self._attributes.get(key, {}))
            if not found.members and isinstance(self._open(found.node, False), self._h5py.h5g.GroupID):
                dataset.add_empty_group(name)
            inside = above | {key: name}
            for link, member in sorted(found.members.items()):
                self._name(member, f"{name}/{link}" if name else link, dataset, inside, met)


def _key(status: Any) -> Hashable:
    """An object's file and address. Where a C long has 32 bits, the library gives that in two halves."""
    low, high = status.objno
    return status.fileno, low + (high << 32)


def _name_axes(variable: Variable, name: str) -> None:
    """Each axis goes by its label, or else by its first dimension scale."""
    attributes, rank = variable.attributes, len(variable.shape)
    if text_of(attributes.get("CLASS", "")) == "DIMENSION_SCALE":
        variable.scales = (name,)
    attached, labelled = (_one_for_each_axis(attributes, key, rank) for key in ("DIMENSION_LIST", "DIMENSION_LABELS"))
    if not attached and not labelled:
        return
    scales = [[str(scale).lstrip("/") for scale in np.ravel(each)] for each in attached or [[]] * rank]
    labels = [text_of(label or "") for label in labelled or [""] * rank]
    variable.scales += tuple(scale for each in scales for scale in each)
    axes = tuple(label or next(iter(each), "") for label, each in zip(labels, scales, strict=True))
    if all(axes):
        variable.axes = axes
    if variable.axes != variable.scales:  # then the names of the axes do not tell it all
        attributes["dimension scales"] = "; ".join(" ".join([a, *b]) for a, b in zip(labels, scales, strict=True))


def _one_for_each_axis(attributes: dict[str, Any], key: str, rank: int) -> list[Any]:
    """Taken out of the attributes, unless it is not what the library writes under this name."""
    value = attributes.get(key)
    if isinstance(value, np.ndarray) and value.shape == (rank,) and value.dtype.kind in "OS":
        return list(attributes.pop(key))
    return []
