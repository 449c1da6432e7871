"""One XML file that holds data: `.vtu`, `.vtp`, `.vti`, `.vtr` or `.vts`. This runs in a reader's process."""

import mmap
import os
import re
import tempfile
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import Any

import numpy as np

from gaugeblock.formats.mesh.model import Field, Mesh, On, refuse_repeats
from gaugeblock.formats.vtk.datasets import fields_of, pieces_of
from gaugeblock.formats.vtk.library import module, refusing_complaints
from gaugeblock.formats.vtk.outline import APPENDED, Element, outline

_GRIDS = ("UnstructuredGrid", "PolyData", "ImageData", "RectilinearGrid", "StructuredGrid")
_HOLDERS = {"PointData": On.POINTS, "CellData": On.CELLS}
_GEOMETRY = ("Points", "Coordinates", "Verts", "Lines", "Polys", "Strips")
_OF_CELLS = ("connectivity", "offsets", "types", "faces", "faceoffsets", "face_connectivity", "face_offsets")
_OF_POLYHEDRA = ("polyhedron_to_faces", "polyhedron_offsets")
_STORAGE = re.compile(r"type|Name|[Ff]ormat|offset|NumberOf\w+|Range(?:Min|Max)|IdType|ComponentName\d+")
_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_FORMER_NAMES = {"vtkGhostLevels": "vtkGhostType"}
_END = b"</VTKFile>"
_NO_GRID = b'<Piece NumberOfPoints="0"/></PolyData>'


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
        self._path, self._root, self._content = path, root, content
        self._sort = root.attributes["type"]

    def pieces(self, placement: dict[str, str]) -> list[Mesh]:
        grids = self._root.named(self._sort)
        if self._sort not in _GRIDS or len(grids) != 1:
            raise ValueError(f"it should hold one grid, and its type is {self._sort}")
        self._check_whole(grids[0], placement)
        elements = grids[0].named("Piece")
        pieces = [
            self._piece(path, element) for element, path in zip(elements, self._one_by_one(grids[0]), strict=True)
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
            end, next_tag = self._content.rfind(_END), self._content.find(b"<", appended[0].start + 1)
            if end < appended[0].start:
                raise ValueError("it has no end; was it cut off?")
            if self._content.find(b"<VTKFile ", next_tag) >= 0 or self._content[end + len(_END) :].strip():
                raise ValueError("more follows its end; did a second run append to it?")
        for key, stated in placement.items():
            own = grid.attributes.get(key, stated)
            if list(map(float, own.split())) != list(map(float, stated.split())):
                raise ValueError(f"its {key} is {own}, and its index says {stated}")

    def _one_by_one(self, grid: Element) -> Iterator[str]:
        """For each piece, a file with no other. VTK would merge seams, and give all the first piece's arrays."""
        bounds = [*(piece.start for piece in grid.named("Piece")), grid.end]
        arrays = (each for each in grid.descendants() if each.attributes.get("format") == "ascii")
        ends_in_a_word = any(self._content[each.end - 1 : each.end].isalpha() for each in arrays)
        if len(bounds) == 1 or (len(bounds) == 2 and not ends_in_a_word):
            yield from [self._path] * (len(bounds) - 1)
            return
        room = max(len(self._slice(start, end)) for start, end in pairwise(bounds))
        with tempfile.TemporaryDirectory(prefix="gaugeblock-") as folder:
            path = os.path.join(folder, "piece")
            with open(path, "wb") as copy:
                copy.writelines([self._content[: bounds[0]], b" " * room, self._content[grid.end :]])
                for start, end in pairwise(bounds):
                    copy.seek(bounds[0])
                    copy.write(self._slice(start, end).ljust(room))
                    copy.flush()
                    yield path

    def _slice(self, start: int, end: int) -> bytes:
        """VTK would take the end tag for a part of a last `nan` or `inf`."""
        return self._content[start:end].replace(b"</DataArray", b" </DataArray")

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
        for holder in element.children:
            if holder.tag in ("Points", "Cells") and holder is not element.named(holder.tag)[0]:
                mesh.unread.append(f"a second <{holder.tag}>")
        for cells in element.named("Cells"):
            names = [each.attributes.get("Name", "") for each in cells.children]
            refuse_repeats([(name, On.CELLS) for name in names])
            mesh.unread += [name for name in names if name not in _OF_CELLS + _OF_POLYHEDRA]
        for points in element.named("Points"):
            mesh.unread += ["a second array of points"] * (len(points.children) > 1)
            if points.children and len(mesh.points):
                self._check_surplus(points.children[0], mesh.points.size)
        self._account(declared, mesh)
        return mesh

    def _account(self, declared: list[tuple[Element, On]], mesh: Mesh) -> None:
        delivered: dict[tuple[str, On], Field] = {(each.name, each.on): each for each in mesh.fields}
        for element, on in declared:
            name = element.attributes.get("Name", f"<{element.tag}>")
            found = delivered.get((name, on)) or delivered.get((_FORMER_NAMES.get(name, name), on))
            if found is not None:
                found.labels |= {key: text for key, text in element.attributes.items() if not _STORAGE.fullmatch(key)}
                if found.values.dtype != object:
                    self._check_surplus(element, found.values.size)
            elif on is On.WHOLE or mesh.count(on):
                mesh.unread.append(name)

    def _check_surplus(self, element: Element, wanted: int) -> None:
        """VTK stops reading numbers once it has enough."""
        tag = _START_TAG.match(self._content, element.start)
        if tag and element.attributes.get("format") == "ascii":
            is_word = np.frombuffer(self._content[tag.end() - 1 : self._content.find(b"<", tag.end())], np.uint8) > 32
            is_word[0] = False
            if (count := np.count_nonzero(is_word[1:] > is_word[:-1])) > wanted:
                name = element.attributes.get("Name", "an array")
                raise ValueError(f"{name} holds {count} numbers where {wanted} belong")

    def add_field_data(self, holder: Element, mesh: Mesh) -> None:
        """VTK reads it in only one place, so it is put there, in a file with no grid."""
        if not holder.children:
            return
        names = [each.attributes.get("Name", "") for each in holder.children]
        refuse_repeats([*((name, On.WHOLE) for name in names), *((each.name, each.on) for each in mesh.fields)])
        attributes = self._root.attributes | {"type": "PolyData"}
        head = "<VTKFile " + " ".join(f'{key}="{escape(text)}"' for key, text in attributes.items()) + "><PolyData>"
        parts = [head.encode(), self._slice(holder.start, holder.end), b"</FieldData>", _NO_GRID]
        parts.append(self._appended_data_of(holder) + b"</VTKFile>\n")
        with tempfile.TemporaryDirectory(prefix="gaugeblock-") as folder:
            path = os.path.join(folder, "fields")
            with open(path, "wb") as copy:
                copy.writelines(parts)
            mesh.fields += fields_of(_output("PolyData", path).GetFieldData(), On.WHOLE)
        self._account([(each, On.WHOLE) for each in holder.children], mesh)

    def _appended_data_of(self, holder: Element) -> bytes:
        """As far as this element's arrays reach into it."""
        appended, ours = self._root.named(APPENDED), _offsets(holder)
        if not appended or not ours:
            return b""
        later = [offset for offset in _offsets(self._root) if offset > max(ours)]
        if not later:
            return self._content[appended[0].start : self._content.rfind(_END)]
        first = self._content.find(b"_", appended[0].start) + 1
        return self._content[appended[0].start : first + min(later)] + b"\n</AppendedData>"


def _offsets(element: Element) -> list[int]:
    return [
        int(each.attributes["offset"]) for each in element.descendants() if each.attributes.get("format") == "appended"
    ]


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
