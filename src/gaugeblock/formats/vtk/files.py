"""Opening a legacy or an XML file, which may be an index of others.

VTK has no reader for `.pvd`, and its parallel readers drop the arrays that an index declares otherwise than its pieces.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from gaugeblock import limits
from gaugeblock.errors import unreadable
from gaugeblock.formats.dataset import Dataset
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.members import resolve
from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.mesh.arrays import as_arrays
from gaugeblock.formats.mesh.model import Mesh, block_name
from gaugeblock.formats.mesh.series import Series, Step, by_time
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.vtk.outline import APPENDED, Element, outline
from gaugeblock.storage.source import Source

_PARALLEL = ("PUnstructuredGrid", "PPolyData", "PImageData", "PRectilinearGrid", "PStructuredGrid")
_COMPOSITE = ("vtkMultiBlockDataSet", "vtkMultiPieceDataSet", "vtkPartitionedDataSet")
_INDEXES = ("Collection", *_COMPOSITE, *_PARALLEL)
_DECLARATIONS = ("PPointData", "PCellData", "PFieldData", "PPoints", "PCells", "PCoordinates")  # the pieces tell it too
_OF_SURFACES = ("PVerts", "PLines", "PPolys", "PStrips")
_LEGACY = "legacy"
_MOST_REPEATS = 100  # of one index within a step; indexes that each name the next twice would never end


class _Entry(NamedTuple):
    path: str
    name: str
    time: float | None


class _Index:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.entries: list[_Entry] = []
        self.unread: list[str] = []
        self.placement: dict[str, str] = {}
        self.has_field_data = False
        try:
            with source.open() as stream:
                self._visit(outline(stream), "")
        except ValueError as error:
            raise unreadable(source, f"cannot be read as a mesh ({error})") from error

    def _visit(self, parent: Element, name: str) -> None:
        for element in parent.children:
            given = element.attributes
            path = given.get("file") or given.get("Source")
            # The parts of a multi-piece block are named for the processes that wrote them.
            own = name if parent.tag == "Piece" else block_name(name, given.get("group"), given.get("name"))
            if element.tag == "FieldData":
                self.has_field_data = True
            elif element.tag in (*_INDEXES, "Block", "Piece", "DataSet"):
                self.placement |= {key: given[key] for key in ("Origin", "Spacing", "Direction") if key in given}
                if path:
                    self.entries.append(_Entry(path, own, float(given["timestep"]) if given.get("timestep") else None))
                self._visit(element, own)
            elif element.tag not in (*_DECLARATIONS, *_OF_SURFACES, APPENDED):
                self.unread.append(f"<{element.tag}>")

    def step(self, entries: list[_Entry]) -> list[Mesh]:
        return self.pieces(entries, (), Counter())

    def pieces(self, entries: list[_Entry], above: tuple[Source, ...], uses: Counter[Source]) -> list[Mesh]:
        pieces = [Mesh(unread=self.unread)] if self.unread else []
        if self.has_field_data:
            pieces += _read(self.source, "xml_reader:read_field_data")
        for entry in entries:
            for piece in _pieces(resolve(self.source, entry.path), self.placement, (*above, self.source), uses):
                piece.name = block_name(entry.name, piece.name)
                pieces.append(piece)
        return pieces


def _sort(source: Source) -> str:
    try:
        with source.open() as stream:
            return outline(stream, root_only=True).attributes["type"]
    except ValueError as error:
        with source.open() as stream:
            if stream.read(5).lower() == b"# vtk":
                return _LEGACY
        raise unreadable(source, f"cannot be read as a mesh ({error})") from error


def _read(source: Source, function: str, *arguments: object) -> list[Mesh]:
    with source.on_disk() as path:
        pieces: list[Mesh] = read_apart(source, f"vtk.{function}", os.path.abspath(path), *arguments)
    return pieces


def _pieces(source: Source, placement: dict[str, str], above: tuple[Source, ...], uses: Counter[Source]) -> list[Mesh]:
    if source in above:
        raise unreadable(source, "names itself")
    if len(above) > limits.NESTING:
        raise unreadable(above[0], f"its indexes nest deeper than the limit of {limits.NESTING}")
    sort = _sort(source)
    if sort == _LEGACY:
        return _read(source, "legacy_reader:read")
    if sort not in _INDEXES:
        return _read(source, "xml_reader:read", placement)
    uses[source] += 1
    if uses[source] > _MOST_REPEATS:
        raise unreadable(above[0], f"one step names {source.name} more often than the limit of {_MOST_REPEATS} times")
    index = _Index(source)
    if any(entry.time is not None for entry in index.entries):
        raise unreadable(source, f"has times of its own within a step of {above[0]}")
    return index.pieces(index.entries, above, uses)


def _ends_within_a_number(source: Source) -> bool:
    """It may have been cut off there, but some writers end every file so."""
    with source.open() as stream:
        head = tail = stream.read(1024)
        if stream.seekable():
            stream.seek(-1, os.SEEK_END)
        while block := stream.read(limits.MIB):
            tail = block
    return bool(re.match(rb"(?:.*\n){2}\s*ascii", head, re.IGNORECASE)) and not tail[-1:].isspace()


def _note_its_end(source: Source, inventory: Inventory) -> None:
    may_be_cut = _ends_within_a_number(source)
    problem = "only one side has no line end after its last number; was it cut off? If not, add one"
    inventory.must_be_alike(problem, "no line end" if may_be_cut else "whole")
    if may_be_cut:
        inventory.leaves_out(f"whether the last number of {source.name} is whole", "no line end follows it")


def open_mesh(request: Request) -> Opened[Series]:
    source = request.source
    sort = _sort(source)
    if sort not in _INDEXES:
        series = Series(source, [Step(None, partial(_pieces, source, {}, (), Counter()))])
        if sort == _LEGACY:
            _note_its_end(source, series.inventory)
        return series.opened()
    index = _Index(source)
    steps = by_time((entry.time, entry) for entry in index.entries)
    return Series(source, [Step(time, partial(index.step, entries)) for time, entries in steps.items()]).opened()


def open_arrays(request: Request) -> Opened[Dataset]:
    return as_arrays(request, open_mesh(request).data)


def named_files(request: Request) -> Iterator[str]:
    if _sort(request.source) in _INDEXES:
        yield from (entry.path for entry in _Index(request.source).entries)
