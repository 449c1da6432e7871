"""One XML file that holds data: `.vtu`, `.vtp`, `.vti`, `.vtr` or `.vts`. This runs in a reader's process."""

import mmap
import re
import sys
from typing import Any

import numpy as np

from gaugeblock.formats.mesh.model import Field, Mesh, On, refuse_repeats
from gaugeblock.formats.vtk.datasets import fields_of, pieces_of
from gaugeblock.formats.vtk.library import module, refusing_complaints
from gaugeblock.formats.vtk.outline import APPENDED, Element, outline
from gaugeblock.formats.vtk.xml_copies import END, Copies, flat_points
from gaugeblock.formats.vtk.xml_words import count_numbers

_GRIDS = ("UnstructuredGrid", "PolyData", "ImageData", "RectilinearGrid", "StructuredGrid")
_HOLDERS = {"PointData": On.POINTS, "CellData": On.CELLS}
_GEOMETRY = ("Points", "Coordinates", "Verts", "Lines", "Polys", "Strips")
_OF_CELLS = ("connectivity", "offsets", "types", "faces", "faceoffsets", "face_connectivity", "face_offsets")
_OF_POLYHEDRA = ("polyhedron_to_faces", "polyhedron_offsets")
_STORAGE = re.compile(r"type|Name|[Ff]ormat|offset|NumberOf\w+|Range(?:Min|Max)|IdType|ComponentName\d+")
_FORMER_NAMES = {"vtkGhostLevels": "vtkGhostType"}


def read(path: str, placement: dict[str, str]) -> list[Mesh]:
    """`placement` is where the index that names this file says that an image lies."""
    with open(path, "rb") as stream:
        root = outline(stream)
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return _File(path, root, content).pieces(placement)


def read_field_data(path: str) -> list[Mesh]:
    """An index may hold field data of its own."""
    with open(path, "rb") as stream:
        root = outline(stream)
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            file, mesh = _File(path, root, content), Mesh()
            for holder in root.descendants():
                if holder.tag == "FieldData":
                    file.add_field_data(holder, mesh)
            return [mesh]


class _File:
    def __init__(self, path: str, root: Element, content: mmap.mmap) -> None:
        self._root, self._content, self._copies = root, content, Copies(path, root, content)
        self._sort = root.attributes["type"]
        in_ascii = (each for each in root.descendants() if each.attributes.get("format") == "ascii")
        self._counts = {each.start: count_numbers(each, content) for each in in_ascii}

    def pieces(self, placement: dict[str, str]) -> list[Mesh]:
        grids = self._root.named(self._sort)
        if self._sort not in _GRIDS or len(grids) != 1:
            raise ValueError(f"it should hold one grid, and its type is {self._sort}")
        self._check_whole(grids[0], placement)
        if sys.platform != "win32":
            self._content.madvise(mmap.MADV_DONTNEED)  # the checks have been through all of it
        elements = grids[0].named("Piece")
        pieces = [
            self._piece(path, element)
            for element, path in zip(elements, self._copies.piece_by_piece(grids[0]), strict=True)
        ]
        pieces = pieces or [Mesh()]
        for parent, piece in [(grids[0], pieces[0]), *zip(elements, pieces, strict=False)]:
            for holder in parent.named("FieldData"):
                self.add_field_data(holder, piece)
        pieces[0].unread += _strangers(self._root, self._sort, APPENDED) + _strangers(grids[0], "Piece", "FieldData")
        return pieces

    def _check_whole(self, grid: Element, placement: dict[str, str]) -> None:
        if "TimeValues" in grid.attributes:
            raise ValueError("it holds several steps, which is not supported; write each to a file, with a .pvd")
        if appended := self._root.named(APPENDED):
            end, next_tag = self._content.rfind(END), self._content.find(b"<", appended[0].start + 1)
            if end < appended[0].start:
                raise ValueError("it has no end; was it cut off?")
            if self._content.find(b"<VTKFile ", next_tag) >= 0 or self._content[end + len(END) :].strip():
                raise ValueError("more follows its end; did a second run append to it?")
        for key, stated in placement.items():
            own = grid.attributes.get(key, stated)
            if list(map(float, own.split())) != list(map(float, stated.split())):
                raise ValueError(f"its {key} is {own}, and its index says {stated}")

    def _piece(self, path: str, element: Element) -> Mesh:
        declared = [
            (each, _HOLDERS[holder.tag])
            for holder in element.children
            if holder.tag in _HOLDERS
            for each in holder.children
        ]
        refuse_repeats([(each.attributes.get("Name", ""), on) for each, on in declared])
        extent = element.attributes.get("Extent")
        [mesh] = pieces_of(_output(self._sort, path, extent))
        mesh.fields = [each for each in mesh.fields if each.on is not On.WHOLE]
        mesh.unread = _strangers(element, *_HOLDERS, *_GEOMETRY, "Cells", "FieldData")
        coordinates = mesh.points
        if holder := flat_points(element):
            coordinates = self._arrays(holder, {"Name": "points", "NumberOfTuples": str(len(mesh.points))})[0].values
            padding = (0, 0), (0, 3 - coordinates.shape[1])
            mesh.points = np.pad(coordinates.astype(np.result_type(coordinates, np.float32)), padding)
        for tag in (*_GEOMETRY, "Cells"):
            self._account_for_geometry(element, tag, coordinates.size, mesh)
        self._account(declared, mesh)
        return mesh

    def _account_for_geometry(self, piece: Element, tag: str, coordinates: int, mesh: Mesh) -> None:
        holders = piece.named(tag)
        arrays = holders[0].children if holders else []
        if len(holders) > 1 or len(arrays) > {"Points": 1, "Coordinates": 3}.get(tag, len(arrays)):
            mesh.unread.append(f"a second <{tag}>")
        if tag == "Points" and arrays:
            self._check_surplus(arrays[0], coordinates)
        elif tag != "Coordinates":
            refuse_repeats([(each.attributes.get("Name", ""), On.CELLS) for each in arrays])
            for each in arrays:
                name = each.attributes.get("Name", "")
                if name not in _OF_CELLS + _OF_POLYHEDRA:
                    mesh.unread.append(name)
                if name == "offsets":  # a piece with no cells may still list a 0
                    self._check_surplus(each, int(piece.attributes.get(f"NumberOf{tag}", 0)) + (not len(mesh.cells)))

    def _account(self, declared: list[tuple[Element, On]], mesh: Mesh) -> None:
        delivered: dict[tuple[str, On], Field] = {(each.name, each.on): each for each in mesh.fields}
        for element, on in declared:
            name = element.attributes.get("Name", f"<{element.tag}>")
            found = delivered.get((name, on)) or delivered.get((_FORMER_NAMES.get(name, name), on))
            if found is not None and (on is not On.WHOLE or "NumberOfTuples" in element.attributes):
                found.labels |= {key: text for key, text in element.attributes.items() if not _STORAGE.fullmatch(key)}
                if found.values.dtype != object:
                    self._check_surplus(element, found.values.size)
            elif on is On.WHOLE or mesh.count(on):
                mesh.unread.append(name)

    def _check_surplus(self, element: Element, wanted: int) -> None:
        """VTK stops reading numbers once it has enough."""
        if (count := self._counts.get(element.start, 0)) > wanted:
            name = element.attributes.get("Name", "an array")
            raise ValueError(f"{name} holds {count} numbers where {wanted} belong")

    def add_field_data(self, holder: Element, mesh: Mesh) -> None:
        """VTK itself reads it in only one of the places where writers put it."""
        if not holder.children:
            return
        names = [each.attributes.get("Name", "") for each in holder.children]
        refuse_repeats([*((name, On.WHOLE) for name in names), *((each.name, each.on) for each in mesh.fields)])
        mesh.fields += self._arrays(holder, {})
        self._account([(each, On.WHOLE) for each in holder.children], mesh)

    def _arrays(self, holder: Element, more: dict[str, str]) -> list[Field]:
        with self._copies.as_field_data(holder, more) as path:
            return list(fields_of(_output("PolyData", path).GetFieldData(), On.WHOLE))


def _strangers(element: Element, *known: str) -> list[str]:
    return [f"<{child.tag}>" for child in element.children if child.tag not in known]


def _output(sort: str, path: str, extent: str | None = None) -> Any:
    reader = getattr(module("IOXML"), f"vtkXML{sort}Reader")()
    reader.SetFileName(path)
    with refusing_complaints(path):
        if extent is None or sort in ("UnstructuredGrid", "PolyData"):
            reader.Update()
        else:
            reader.UpdateExtent([int(word) for word in extent.split()])
    return reader.GetOutputDataObject(0)
