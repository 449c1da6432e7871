"""Following what leads out of an HDF5 file. Left alone, the library would also look in the working folder."""

import math
import os
import shutil
import tempfile
from functools import cached_property
from typing import Any

from gaugeblock.errors import JobError, unreadable
from gaugeblock.formats import Shape
from gaugeblock.formats.hdf5_raw import raw_stretches
from gaugeblock.formats.hdf5_survey import decoded, is_numbered, with_a_small_cache
from gaugeblock.formats.members import lies_apart, resolve
from gaugeblock.formats.opening import Request
from gaugeblock.storage.source import Source

_MOST_LINKS = 16  # in a row, as the library has it
_BESIDE_THE_FILE = "${ORIGIN}"
_SEARCH_PATHS = ("HDF5_VDS_PREFIX", "HDF5_EXTFILE_PREFIX", "HDF5_EXT_PREFIX")


class Node:
    """An object, by a path of hard links within one file."""

    __slots__ = ("file", "has_raw_files", "path", "source")

    def __init__(self, source: Source, file: Any, path: bytes) -> None:
        self.source, self.file, self.path = source, file, path
        self.has_raw_files = False  # known once its storage has been checked

    def child(self, name: bytes) -> "Node":
        return Node(self.source, self.file, self.path.rstrip(b"/") + b"/" + name)

    def fault(self, problem: str) -> JobError:
        return unreadable(self.source, f"{decoded(self.path)} {problem}")


class Files:
    """One side's file, and those that it names."""

    def __init__(self, request: Request, h5py: Any) -> None:
        self._request, self._h5py = request, h5py
        self._roots: dict[str, Node] = {}
        self._checked: dict[tuple[str, bytes], bool] = {}  # false while its sources are being looked at
        self._is_packed = request.source.root.inside is not None or request.source.codec is not None
        self._is_packed |= lies_apart(request.source, request.read, Shape.ARRAYS)

    def root(self, source: Source) -> Node:
        if source.name not in self._roots:
            file = self._request.stack.enter_context(self._h5py.File(self.path_of(source), "r"))
            self._roots[source.name] = Node(source, with_a_small_cache(file.id), b"/")
        return self._roots[source.name]

    def dataset(self, node: Node) -> Any:
        if not node.has_raw_files:
            return self._h5py.h5d.open(node.file, node.path)
        # For these alone: a dataset that is open with this setting cannot be opened without it, as a source is.
        access = self._h5py.h5p.create(self._h5py.h5p.DATASET_ACCESS)
        access.set_efile_prefix(_BESIDE_THE_FILE.encode())
        return self._h5py.h5d.open(node.file, node.path, access)

    @cached_property
    def _unpacked(self) -> str:
        return self._request.stack.enter_context(tempfile.TemporaryDirectory(prefix="gaugeblock-"))

    def path_of(self, source: Source) -> str:
        """The files of an archive are unpacked side by side, so that the library finds one from another."""
        if not self._is_packed:
            source.open_stored().close()  # refuses a pipe, which the library would wait on
            return source.path
        path = os.path.join(self._unpacked, source.name)
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            content = source.open() if source == self._request.source else source.open_stored()
            with content, open(path, "wb") as copy:
                shutil.copyfileobj(content, copy)
        return path

    def _named(self, node: Node, name: bytes | str) -> Source:
        source = resolve(node.source, decoded(name))
        if not source.exists():
            raise node.fault(f"leads to {source}, which does not exist")
        return source

    def follow(self, link: Node, depth: int = 0) -> Node:
        """The object that a link of any sort leads to."""
        links, h5l = link.file.links, self._h5py.h5l
        link_type = links.get_info(link.path).type
        if link_type == h5l.TYPE_HARD:
            return link
        if depth > _MOST_LINKS:
            raise link.fault("is a link that leads round in a circle")
        if link_type == h5l.TYPE_SOFT:
            start, target = Node(link.source, link.file, link.path.rpartition(b"/")[0]), links.get_val(link.path)
        else:
            file_name, target = links.get_val(link.path)
            start = self.root(self._named(link, file_name))
        return self._find(start, target, link, depth + 1)

    def _find(self, start: Node, target: bytes, asker: Node, depth: int = 0) -> Node:
        node = self.root(start.source) if target.startswith(b"/") else start
        for step in target.split(b"/"):
            if step in (b"", b"."):
                continue
            is_group = self._h5py.h5g.get_objinfo(node.file, node.path or b"/").type == self._h5py.h5g.GROUP
            node = node.child(step)
            if not is_group or not node.file.links.exists(node.path):
                raise asker.fault(f"leads to {decoded(target)} in {start.source}, which does not exist")
            node = self.follow(node, depth)
        return node

    def check_storage(self, node: Node, dataset: Any, properties: Any) -> None:
        """The library reads data that it cannot find as zeros, or as the fill value."""
        is_virtual = properties.get_layout() == self._h5py.h5d.VIRTUAL
        node.has_raw_files = properties.get_external_count() > 0
        if not is_virtual and not node.has_raw_files:
            return
        for variable in _SEARCH_PATHS:
            if os.environ.get(variable, "") not in ("", _BESIDE_THE_FILE):
                raise node.fault(f"would be looked for under {variable}, on both sides alike; unset that variable")
        key = node.source.name, node.path
        if key not in self._checked:
            self._checked[key] = False
            try:
                if is_virtual:
                    self._check_sources(node, properties)
                else:
                    self._check_raw_files(node, dataset, properties)
            finally:
                del self._checked[key]
            self._checked[key] = True
        elif not self._checked[key]:
            raise node.fault("is a virtual dataset that is its own source")

    def _check_raw_files(self, node: Node, dataset: Any, properties: Any) -> None:
        for name, _, stop in raw_stretches(dataset, properties):
            source = self._named(node, name)
            if os.path.getsize(self.path_of(source)) < stop:
                raise node.fault(f"keeps its values in {source}, which is too short for them; was it cut off?")

    def _check_sources(self, node: Node, properties: Any) -> None:
        for n in range(properties.get_virtual_count()):
            names = properties.get_virtual_filename(n), properties.get_virtual_dsetname(n)
            if any(map(is_numbered, names)):
                raise node.fault(f"takes its sources by a pattern ({':'.join(names)}); compare those files themselves")
            file_name, target = (name.replace("%%", "%") for name in names)
            root = self.root(node.source if file_name == "." else self._named(node, file_name))
            part = self._find(root, target.encode(errors="surrogateescape"), node)
            if self._h5py.h5g.get_objinfo(part.file, part.path).type != self._h5py.h5g.DATASET:
                raise node.fault(f"leads to {target} in {part.source}, which is no dataset")
            dataset = self.dataset(part)
            self.check_storage(part, dataset, dataset.get_create_plist())
            if part.has_raw_files:
                problem = "whose raw files the library would look for in the working folder; 'ignore' leaves it out"
                raise node.fault(f"takes its values from {target} in {part.source}, {problem}")
            if not self._covers(dataset.shape, properties.get_virtual_srcspace(n), properties.get_virtual_vspace(n)):
                raise node.fault(f"takes more from {target} in {part.source} than is there; was it cut off?")

    def _covers(self, shape: tuple[int, ...], taken: Any, filled: Any) -> bool:
        h5s = self._h5py.h5s
        if taken.get_select_type() == h5s.SEL_ALL:
            return bool(math.prod(shape) >= filled.get_select_npoints())
        if taken.get_select_type() == h5s.SEL_NONE:
            return True
        if taken.is_regular_hyperslab():
            _, _, count, block = taken.get_regular_hyperslab()
            if h5s.UNLIMITED in (*count, *block):
                return True  # it takes as much as there is
        last = taken.get_select_bounds()[1]
        return len(last) == len(shape) and all(index < size for index, size in zip(last, shape, strict=True))
