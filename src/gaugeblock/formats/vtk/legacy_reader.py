"""A legacy `.vtk` file. This runs in a reader's process."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gaugeblock.formats.mesh.model import Mesh, On, refuse_repeats
from gaugeblock.formats.mesh.serving import scratch_folder
from gaugeblock.formats.vtk.datasets import pieces_of
from gaugeblock.formats.vtk.library import as_text, module, refusing_complaints

_END = "gaugeblock-end"
_STRUCTURED = {1: "StructuredPoints", 2: "StructuredGrid", 3: "RectilinearGrid"}  # by VTK's number
_SORTS = ("Scalars", "Vectors", "Normals", "Tensors", "ColorScalars", "TCoords", "Fields")
_TYPE = r"(?:bit|(?:un)?(?:signed_)?(?:char|short|int|long)|float|double|vtk\w+|(?:utf8_)?string|variant)"
# Binary data need not end its line, so a keyword is looked for anywhere. The words around it make it sure.
_DECLARATION = re.compile(
    rf"(?P<section>POINT|CELL)_DATA\s+\d"
    rf"|(?:SCALARS|VECTORS|NORMALS|TENSORS6?|GLOBAL_IDS|PEDIGREE_IDS|EDGE_FLAGS)\s+(?P<typed>\S+)\s+{_TYPE}\b"
    rf"|(?:COLOR_SCALARS|TEXTURE_COORDINATES)\s+(?P<counted>\S+)\s+\d"
    rf"|(?<=\n)[ \t]*(?P<member>\S+)[ \t]+\d+[ \t]+\d+[ \t]+{_TYPE}\b".encode(),
    re.IGNORECASE,
)
_CELLS = re.compile(rb"\n[ \t]*CELLS\s+\d+\s+[1-9]\d*[ \t\r]*\n", re.IGNORECASE)
_HINT = re.compile(rb"_data\s|color_scalars|bit|char|short|int|long|float|double|vtk|string|variant")


def read(path: str) -> list[Mesh]:
    content = Path(path).read_bytes()
    declared = list(_declared(content))
    refuse_repeats(declared)
    # The format has no end mark, and VTK often makes up what a file lacks. It gets a copy with one more array.
    is_binary = re.match(rb"(?:.*\n){2}\s*binary", content, re.IGNORECASE)
    with scratch_folder() as folder:
        with open(copy := Path(folder, "mesh.vtk"), "wb") as stream:
            stream.writelines([content, b"" if is_binary else b"\n\n", f"FIELD end 1\n{_END} 1 1 char\n1\n".encode()])
        del content
        data, title = _output(str(copy))
    holders = [] if data is None else [data.GetPointData(), data.GetCellData(), data.GetFieldData()]
    if not any(holder.HasArray(_END) for holder in holders):
        raise ValueError("it ends before its data do; was it cut off?")
    if data.GetFieldData().HasArray(_END):  # where it has taken the place of the file's own field data
        data, title = _output(path)
    for holder in holders:
        holder.RemoveArray(_END)
    [mesh] = pieces_of(data)
    if not len(mesh.cells) and _CELLS.search(Path(path).read_bytes().split(b"\n", 2)[-1]):
        raise ValueError("its CELLS have no CELL_TYPES; was it cut off?")
    mesh.records["title"] = title
    delivered = {(each.name, each.on) for each in mesh.fields}
    for name, on in (each for each in declared if each not in delivered):
        if on is On.WHOLE:
            mesh.unread.append(name)
        elif mesh.count(on):
            raise ValueError(f"its array {name!r} is damaged or cut off")
    return [mesh]


def _output(path: str) -> tuple[Any, str]:
    with refusing_complaints(path):
        reader = _reader("DataSet", path)
        grid = _STRUCTURED.get(reader.ReadOutputType()) if os.name == "nt" else None
        if grid is None:
            reader.Update()
            data = reader.GetOutputDataObject(0)
        else:  # on Windows, the first pass of `Update` gives up at a zero byte in field data above the dimensions
            reader, data = _reader(grid, path), getattr(module("CommonDataModel"), f"vtk{grid}")()
            reader.ReadMeshSimple(path, data)
    return data, as_text(reader.GetHeader() or "")


def _reader(name: str, path: str) -> Any:
    reader = getattr(module("IOLegacy"), f"vtk{name}Reader")()
    reader.SetFileName(path)
    for sort in _SORTS:  # or else it reads only the first array of each
        getattr(reader, f"ReadAll{sort}On")()
    return reader


def _declared(content: bytes) -> Iterator[tuple[str, On]]:
    """The arrays that the file's own lines announce."""
    start = content.find(b"\n", content.find(b"\n") + 1)  # the title may say anything
    on, searched = On.WHOLE, start
    # The full pattern is slow, so it sees only the surroundings of a word that it needs.
    for hint in _HINT.finditer(content.lower(), start):
        if hint.start() < searched:
            continue
        line_start = max(searched, content.rfind(b"\n", searched, hint.start()), hint.start() - 600)
        match = _DECLARATION.search(content, line_start, hint.end() + 300)
        if match is None:
            continue
        searched = match.end()
        if match["section"]:
            on = On.POINTS if match["section"].upper() == b"POINT" else On.CELLS
        else:
            name = unquote(as_text(match["typed"] or match["counted"] or match["member"]))
            yield {"vtkGhostLevels": "vtkGhostType"}.get(name, name), on
