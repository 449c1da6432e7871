"""A VTKHDF file. VTK reads the mesh, and h5py whatever VTK passes over. This runs in a reader's process."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import chdir
from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.formats.mesh.model import Field, Mesh, On, as_rows
from gaugeblock.formats.vtk.datasets import pieces_of
from gaugeblock.formats.vtk.library import as_text, module, refusing_complaints

_ROOT = "/VTKHDF"
_HOLDERS = {"PointData": On.POINTS, "CellData": On.CELLS, "FieldData": On.WHOLE}
_GEOMETRY = re.compile(
    r"NumberOf\w+|Points|Types|Offsets|Connectivity|Face(?:Connectivity|Offsets)|Polyhedron(?:ToFaces|Offsets)"
    r"|[XYZ]Coordinates"
)
_LAYOUT = {"Type", "Version", "Index", "NSteps", "WholeExtent", "Dimensions", "Origin", "Spacing", "Direction"}
_ROLES = {"Attribute", "Scalars", "Vectors", "Normals", "Tensors", "TCoords"}  # which array a viewer shows first


def _reader(path: str) -> Any:
    reader = module("IOHDF").vtkHDFReader()
    reader.SetFileName(path)
    with refusing_complaints(path):
        reader.UpdateInformation()
    return reader


def times(path: str) -> list[float | None]:
    key, reader = module("CommonExecutionModel").vtkStreamingDemandDrivenPipeline.TIME_STEPS(), _reader(path)
    return list(reader.GetOutputInformation(0).Get(key) or [None])


def read(path: str, step: int) -> list[Mesh]:
    with chdir(os.path.dirname(path)):  # HDF5 looks there for data that is stored outside the file
        return _read(path, step)


def _read(path: str, step: int) -> list[Mesh]:
    reader = _reader(path)
    reader.SetStep(step)
    with refusing_complaints(path):
        reader.Update()
    pieces = list(pieces_of(reader.GetOutputDataObject(0)))
    with import_extra("h5py", "mesh").File(path, "r") as file:
        nodes = list(_nodes(file, "/", set()))
        stored = {_as_field(name) for name, _ in nodes}
        for piece in pieces:  # VTK adds arrays of its own, such as the time
            piece.fields = [each for each in piece.fields if (each.name, each.on) in stored]
        rest = _the_rest(nodes, pieces)
    return [*pieces, rest] if rest.fields or rest.unread else pieces


def _nodes(node: Any, name: str, seen: set[Any]) -> Iterator[tuple[str, Any]]:
    yield name, node
    if hasattr(node, "keys") and node.id not in seen:
        seen.add(node.id)
        for child in sorted(node, key=lambda child: child == "Assembly"):  # which only links to the blocks
            yield from _nodes(node[child], posixpath.join(name, child), seen)


def _as_field(path: str) -> tuple[str, On | None]:
    folder, name = posixpath.split(path)
    return name, _HOLDERS.get(posixpath.basename(folder)) if path.startswith(f"{_ROOT}/") else None


def _the_rest(nodes: list[tuple[str, Any]], pieces: list[Mesh]) -> Mesh:
    rest = Mesh()
    delivered = {(each.name, each.on) for piece in pieces for each in piece.fields}
    assembled = {node.id for path, node in nodes if path.startswith(f"{_ROOT}/Assembly/")}
    has_blocks = any(path == f"{_ROOT}/Assembly" for path, _ in nodes)
    for path, node in nodes:
        is_within = f"{path}/".startswith(f"{_ROOT}/")
        for key in node.attrs:
            if not (is_within and key in _LAYOUT | _ROLES):
                rest.fields.append(_stored(f"{path}:{key}", node.attrs[key]))
        name, on = _as_field(path)
        if hasattr(node, "keys"):
            is_block = has_blocks and posixpath.dirname(path) == _ROOT and "Type" in node.attrs
            if is_block and assembled and node.id not in assembled and "Index" not in node.attrs:
                rest.unread.append(path)
        elif on is On.WHOLE and (has_blocks or (name, on) not in delivered):
            rest.fields.append(_stored(path, node[()]))
        elif on is not None:
            if (name, on) not in delivered and node.size:
                rest.unread.append(name)
        elif not (is_within and ("/Steps/" in path or _GEOMETRY.fullmatch(name))):
            rest.fields.append(_stored(path, node[()], holds_numbering=True))
    return rest


def _stored(name: str, content: Any, holds_numbering: bool = False) -> Field:
    values = as_rows(np.asarray(content))
    if values.dtype.kind not in "iufc":
        texts = [as_text(each) if isinstance(each, bytes) else str(each) for each in values.ravel().tolist()]
        values = np.array(texts, object).reshape(values.shape)
    return Field(name, On.WHOLE, values, holds_numbering=holds_numbering and values.size > 1)
