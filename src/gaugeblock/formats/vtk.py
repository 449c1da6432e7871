"""VTK meshes, through meshio, which reads a file whole."""

import io
import re
import warnings
from collections import Counter
from contextlib import redirect_stderr
from typing import Any

from gaugeblock.errors import import_extra
from gaugeblock.formats.dataset import Dataset
from gaugeblock.formats.opening import Opened, Request


def _read(path: str) -> Any:
    meshio = import_extra("meshio", "mesh")
    with open(path, "rb") as stream:
        is_legacy = stream.read(5).lower() == b"# vtk"
    # meshio.read would exit the process on a bad file, and its readers skip a bad array with only a printed warning.
    with redirect_stderr(io.StringIO()) as complaints, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        mesh = (meshio.vtk if is_legacy else meshio.vtu).read(path)
    if complaints.getvalue():
        raise ValueError(" ".join(complaints.getvalue().split()))
    return mesh


def _legacy_fields(path: str) -> str | None:
    """meshio drops the field data of a legacy file's whole data set, such as its time. It is compared as written."""
    with open(path, "rb") as stream:
        mesh = (
            re.split(rb"\n(?:POINT|CELL)_DATA ", stream.read(), maxsplit=1)[0]
            if stream.peek(5).startswith(b"#")
            else b""
        )
    found = re.search(rb"\nFIELD .*?(?=\n(?:POINTS|CELLS|CELL_TYPES|DIMENSIONS) |\Z)", mesh, re.DOTALL)
    return found and " ".join(found[0].decode(errors="backslashreplace").split())


def open_arrays(request: Request) -> Opened[Dataset]:
    path = request.path
    mesh, dataset = _read(path), Dataset(coordinates={"point": ["points"]})
    dataset.add_whole("points", mesh.points)
    if fields := _legacy_fields(path):
        dataset.add_whole("FIELD", fields)
    seen: Counter[str] = Counter()
    blocks = []
    for cells in mesh.cells:
        seen[cells.type] += 1
        blocks.append(cells.type if seen[cells.type] == 1 else f"{cells.type} {seen[cells.type]}")
        faces = [str([face.tolist() for face in cell]) for cell in cells.data] if isinstance(cells.data, list) else None
        dataset.add_whole(f"cells ({blocks[-1]})", faces or cells.data, "cells")
    arrays = [(name, "points", values) for name, values in mesh.point_data.items()]
    arrays += [(name, *block) for name, parts in mesh.cell_data.items() for block in zip(blocks, parts, strict=True)]
    arrays += [(name, "field", values) for name, values in mesh.field_data.items()]
    uses = Counter(name for name, _, _ in arrays) + Counter(dataset.variables.keys())
    for name, where, values in arrays:
        dataset.add_whole(name if uses[name] == 1 else f"{name} ({where})", values, name)
    for variable in filter(None, map(dataset.variables.get, ("points", *mesh.point_data))):
        variable.axes = ("point", *(f"axis {n}" for n in range(1, len(variable.shape))))
    return dataset.opened(request)
