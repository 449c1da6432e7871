"""The `.vtu` file that `--report-differences` writes. It needs no VTK, which a user of Exodus may not have."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from pathlib import Path
from urllib.parse import quote

import numpy as np

from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.formats.mesh import cell_types as types
from gaugeblock.formats.mesh.model import Cells, Field, Mesh, On, spans
from gaugeblock.storage.atomic import write_atomically
from gaugeblock.vectors import Array

_HEAD = '<?xml version="1.0"?>\n<!-- gaugeblock: actual minus reference -->\n'
_TYPES = {"f8": "Float64", "i8": "Int64", "u1": "UInt8"}


def _path(folder: str, quantity: str) -> Path:
    """A quantity may be named anything, and its file still lies in the folder."""
    steps = [quote(step, " +,=@[]()") if step.strip(".") else "%2E" * len(step) or "%" for step in quantity.split("/")]
    return Path(folder, *steps[:-1], f"{steps[-1]}.difference.vtu")


def _is_ours(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(_HEAD)) == _HEAD.encode()


def remove(folder: str, quantity: str) -> None:
    """The file of an earlier run would be taken for this one's."""
    path = _path(folder, quantity)
    with suppress(OSError):
        if path.is_file() and _is_ours(path):
            path.unlink()


def write(folder: str, quantity: str, mesh: Mesh, fields: list[Field], time: float | None) -> str:
    path = _path(folder, quantity)
    try:
        if path.exists() and not (path.is_file() and _is_ours(path)):
            raise GaugeblockError(f"--report-differences would write over {path}; choose another folder")
    except OSError as error:
        raise GaugeblockError(f"cannot write {describe(error)}") from error
    if time is not None:
        fields = [*fields, Field("TimeValue", On.WHOLE, np.array([[time]]))]
    write_atomically(path, "\n".join(_lines(mesh, fields)))
    return str(path)


def _array(name: str, values: Array, code: str = "f8") -> str:
    data = values.astype(f"<{code}").tobytes()
    text = base64.b64encode(len(data).to_bytes(8, "little") + data).decode()
    name = escape("".join(each if each.isprintable() else "?" for each in name))
    sizes = f'NumberOfComponents="{values.shape[1] if values.ndim > 1 else 1}" NumberOfTuples="{len(values)}"'
    return f'<DataArray type="{_TYPES[code]}" Name="{name}" {sizes} format="binary">{text}</DataArray>'


def _lines(mesh: Mesh, fields: list[Field]) -> Iterator[str]:
    def arrays(tag: str, on: On) -> list[str]:
        return [f"<{tag}>", *(_array(each.name, each.values) for each in fields if each.on is on), f"</{tag}>"]

    cells = _as_vtk_has_them(mesh.cells)
    yield _HEAD + '<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">'
    yield "<UnstructuredGrid>"
    yield from arrays("FieldData", On.WHOLE)
    yield f'<Piece NumberOfPoints="{len(mesh.points)}" NumberOfCells="{len(cells)}">'
    yield from arrays("PointData", On.POINTS)
    yield from arrays("CellData", On.CELLS)
    yield f"<Points>{_array('Points', mesh.points)}</Points>"
    yield "<Cells>"
    yield _array("connectivity", cells.points, "i8")
    yield _array("offsets", cells.offsets[1:], "i8")
    yield _array("types", cells.types, "u1")
    if len(mesh.faces.owners):
        yield from _faces(mesh)
    yield "</Cells></Piece></UnstructuredGrid></VTKFile>\n"


def _as_vtk_has_them(cells: Cells) -> Cells:
    """A cell of a type that VTK lacks is shown by its corners."""
    numbers, sizes = cells.types.copy(), cells.sizes
    for number in np.unique(numbers[numbers >= types.FIRST_UNKNOWN_TO_VTK]).tolist():
        if family := types.cell_type(number).family:
            sizes[cells.types == number] = types.corner_count(family)
            numbers[cells.types == number] = types.NUMBERS[family]
    return Cells.sized(numbers, sizes, cells.points[spans(cells.offsets[:-1], sizes)])


def _faces(mesh: Mesh) -> Iterator[str]:
    """For each polyhedron, its number of faces, and for each face its number of points and the points."""
    owners, polygons = mesh.faces
    cells, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    listed = np.insert(polygons.points, polygons.offsets[:-1], polygons.sizes)
    starts = polygons.offsets[firsts] + firsts
    listed = np.insert(listed, starts, counts)
    ends = np.full(len(mesh.cells), -1)
    ends[cells] = np.r_[(starts + np.arange(len(starts)))[1:], len(listed)]
    yield _array("faces", listed, "i8")
    yield _array("faceoffsets", ends, "i8")
