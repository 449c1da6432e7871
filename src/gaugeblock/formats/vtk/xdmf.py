"""Opening an XDMF file. Its collections are followed here, and VTK's reader is given one grid at a time."""

import os
import posixpath
from collections.abc import Iterator
from copy import deepcopy
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from gaugeblock.contract.base import Read
from gaugeblock.errors import import_extra
from gaugeblock.formats.dataset import Dataset
from gaugeblock.formats.members import resolve
from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.mesh.arrays import as_arrays
from gaugeblock.formats.mesh.linked import on_disk, survey
from gaugeblock.formats.mesh.model import Mesh, block_name
from gaugeblock.formats.mesh.series import Series, Step, by_time
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.vtk.xdmf_document import (
    SOURCE,
    Document,
    Element,
    elements,
    given,
    heavy_data,
    named_paths,
    parsed,
)
from gaugeblock.names import listing
from gaugeblock.storage.source import Source

_SHARED = ("Topology", "Geometry", "DataItem")  # outside a grid, these are there to be included in one


class _Grid(NamedTuple):
    element: Element
    name: str


class _File:
    def __init__(self, request: Request) -> None:
        self._source = request.source
        self._root = Document(request.source).root
        self._unread: list[str] = []
        self._on_disk = cache(partial(on_disk, read=Read(), stack=request.stack))

    def steps(self) -> list[Step]:
        if self._root.tag != "Xdmf":
            raise ValueError("it does not start with an Xdmf element")
        grids = by_time(self._grids(self._root, "", None))
        return [Step(time, partial(self._pieces, each)) for time, each in grids.items()]

    def _grids(self, parent: Element, name: str, time: float | None) -> Iterator[tuple[float | None, _Grid]]:
        children = [each for each in elements(parent) if each.tag in ("Domain", "Grid")]
        others = (
            each for each in elements(parent) if each.tag not in ("Domain", "Grid", "Time", "Information", *_SHARED)
        )
        self._unread += [each.get("Name") or f"<{each.tag}>" for each in others]
        is_temporal = given(parent, "CollectionType") == "temporal"
        listed = self._times(parent) if is_temporal else []
        for number, child in enumerate(children):
            is_collection = child.tag == "Domain" or given(child, "GridType", "Type") in ("collection", "tree")
            own_time = time
            if is_temporal:
                own_time = listed[number] if len(listed) >= len(children) else float(number)
            if given(child, "CollectionType") != "temporal":
                own_time = next(iter(self._times(child)), own_time)
            # The name of a step is no block's, and nor is that of a grid that stands alone.
            own_name = name if is_temporal or len(children) == 1 else block_name(name, child.get("Name"))
            if is_collection:
                yield from self._grids(child, own_name, own_time)
            else:
                yield own_time, _Grid(child, own_name)

    def _times(self, grid: Element) -> list[float]:
        time = grid.find("Time")
        if time is None:
            return []
        if time.get("Value") is not None:
            return [float(time.get("Value"))]
        item = time.find("DataItem")
        if heavy_data(item):
            numbers: list[float] = self._read("numbers", item)
        else:
            numbers = [float(word) for word in item.text.split()]
        if given(time, "TimeType", "Type") != "hyperslab":
            return numbers
        start, stride, count = numbers
        return [start + n * stride for n in range(min(int(count), len(grid)))]

    def _read(self, function: str, element: Element) -> Any:
        """The reader is given XML whose paths lead to this side's files from anywhere."""
        element, sizes = deepcopy(element), {}
        for item in element.iter("DataItem"):
            origin = self._source.root / item.attrib.pop(SOURCE)
            if found := heavy_data(item):
                path, name = self._on_disk(resolve(origin, found[0])), found[1]
                item.text = f"{path}:{name}" if name else path
                sizes[path] = os.path.getsize(path)
        xml = import_extra("lxml.etree", "mesh").tostring(element, with_tail=False)
        return read_apart(self._source, f"vtk.xdmf_reader:{function}", xml, more_bytes=sum(sizes.values()))

    def _pieces(self, grids: list[_Grid]) -> list[Mesh]:
        pieces: list[Mesh] = []
        for grid in grids:
            for piece in self._read("read", grid.element):
                piece.name = block_name(grid.name, piece.name)
                pieces.append(piece)
        pieces = pieces or [Mesh()]
        pieces[0].unread += self._unread
        pieces[0].records |= self._information
        return pieces

    @cached_property
    def _information(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        for each in self._root.iter("Information"):
            name = each.get("Name") or "Information"
            texts[name] = texts.get(name, "") + (each.get("Value") or "") + "".join(each.itertext()).strip()
        return texts


def open_mesh(request: Request) -> Opened[Series]:
    series = Series(request.source, _File(request).steps())
    for name, spare in spare_datasets(request).items():
        if spare:
            series.inventory.leaves_out(f"{listing(spare)} in {name}", "the XDMF file does not name it")
    return series.opened()


def spare_datasets(request: Request) -> dict[str, list[str]]:
    """For each HDF5 file that holds its heavy data, the datasets that are none of its business."""
    used: dict[Source, set[str]] = {}
    for item in Document(request.source).root.iter("DataItem"):
        if (found := heavy_data(item)) and found[1]:
            heavy = resolve(request.source.root / item.get(SOURCE), found[0])
            used.setdefault(heavy, set()).add(posixpath.normpath(found[1]).lstrip("/"))
    spare = {}
    for heavy, names in used.items():
        if held := survey(Request(heavy, Read(), request.stack)):
            spare[heavy.name] = [name for name, entry in held.entries.items() if entry.is_dataset and name not in names]
    return spare


def open_arrays(request: Request) -> Opened[Dataset]:
    return as_arrays(request, open_mesh(request).data)


def named_files(request: Request) -> Iterator[str]:
    return named_paths(parsed(request.source))
