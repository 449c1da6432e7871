"""The usual `.vtu`, read without VTK: a few times as fast, and in this process, as nothing here can crash."""

import mmap
from collections.abc import Iterator

import numpy as np

from gaugeblock.formats.mesh.cell_types import CONVEX_POINTS
from gaugeblock.formats.mesh.model import Cells, Field, Mesh, On, narrowed
from gaugeblock.formats.vtk.datasets import straightened
from gaugeblock.formats.vtk.outline import Element
from gaugeblock.formats.vtk.xml_arrays import Decoder, expect
from gaugeblock.vectors import Array

_RANGES = ("L2_NORM_RANGE", "L2_NORM_FINITE_RANGE")  # what VTK notes about any vector
_MOST_NAMED_COMPONENTS = 10


class Plain:
    def __init__(self, path: str, root: Element, content: mmap.mmap) -> None:
        expect(root.attributes["type"] == "UnstructuredGrid")
        self._decoder = Decoder(root, content)

    def pieces(self, grid: Element) -> Iterator[Mesh]:
        return map(self._piece, grid.named("Piece"))

    def arrays(self, holder: Element, more: dict[str, str]) -> list[Field]:
        expect(not more)
        return [self._field(each, On.WHOLE, _count(each, "NumberOfTuples")) for each in holder.children]

    def _piece(self, piece: Element) -> Mesh:
        [points], [cells] = piece.named("Points"), piece.named("Cells")
        [coordinates] = points.children
        mesh = Mesh(cells=self._cells(cells, _count(piece, "NumberOfCells")))  # first, as they shrink once read
        mesh.points = self._rows(coordinates, _count(piece, "NumberOfPoints"))
        expect(mesh.points.dtype.kind == "f" and mesh.points.shape[1] == 3)
        straightened(mesh.cells, len(mesh.points))
        for tag, on in (("PointData", On.POINTS), ("CellData", On.CELLS)):
            expect(len(piece.named(tag)) <= 1)
            arrays = (each for holder in piece.named(tag) for each in holder.children)
            mesh.fields += [self._field(each, on, mesh.count(on)) for each in arrays]
        return mesh.checked()

    def _cells(self, cells: Element, count: int) -> Cells:
        arrays = {each.attributes["Name"]: each for each in cells.children}
        expect(len(cells.children) == 3)
        types, ends = self._indices(arrays["types"], count), self._indices(arrays["offsets"], count)
        expect(0 < types.min() <= types.max() < CONVEX_POINTS)  # VTK reorders the points of some later ones
        points = self._indices(arrays["connectivity"], int(ends[-1]))
        return Cells(types.astype(np.uint8), np.insert(ends, 0, 0), points)

    def _indices(self, array: Element, count: int) -> Array:
        rows = self._rows(array, count)
        expect(rows.dtype.kind in "iu" and rows.shape[1] == 1)
        return narrowed(rows.ravel())

    def _rows(self, array: Element, count: int) -> Array:
        given = array.attributes
        expect(array.tag == "DataArray" and "TimeStep" not in given and _count(array, "NumberOfTuples", count) == count)
        expect(all(each.tag == "InformationKey" and each.attributes["name"] in _RANGES for each in array.children))
        width = _count(array, "NumberOfComponents", 1)
        return self._decoder.values(array, count * width).reshape(count, width)

    def _field(self, array: Element, on: On, count: int) -> Field:
        given = array.attributes
        expect(given["Name"] not in ("", "vtkGhostLevels"))
        made = Field(given["Name"], on, self._rows(array, count))
        if any(key.startswith("ComponentName") for key in given):
            width = made.values.shape[1]
            expect(width <= _MOST_NAMED_COMPONENTS)
            made.labels["components"] = ", ".join(given[f"ComponentName{n}"] for n in range(width))
        return made


def _count(element: Element, key: str, default: int | None = None) -> int:
    text = element.attributes.get(key, str(default)).strip()
    expect(text.isascii() and text.isdigit())
    return int(text)
