"""One grid of an XDMF file. This runs in a reader's process."""

import math
import os
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.formats.mesh.model import Field, Mesh, On, as_rows, refuse_repeats
from gaugeblock.formats.mesh.serving import scratch_folder
from gaugeblock.formats.vtk.datasets import pieces_of
from gaugeblock.formats.vtk.library import module, refusing_complaints
from gaugeblock.formats.vtk.xdmf_document import Element, elements, given, heavy_data

_CENTRES = {"node": On.POINTS, "cell": On.CELLS, "grid": On.WHOLE}
_NUMBER_TYPES = {"float": "f", "int": "i", "uint": "u", "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2"}
_PLAIN = ("", "uniform")


def numbers(xml: bytes) -> list[float]:
    return [float(each) for each in _values(import_extra("lxml.etree", "mesh").fromstring(xml)).ravel()]


def read(xml: bytes) -> list[Mesh]:
    etree = import_extra("lxml.etree", "mesh")
    grid = etree.fromstring(xml, etree.XMLParser(huge_tree=True))
    unread, arrays = [], []
    for child in elements(grid):
        if child.tag in ("Topology", "Geometry") and child is grid.find(child.tag):
            continue
        if (
            child.tag == "Attribute"
            and given(child, "Center", default="node") in _CENTRES
            and len(child.findall("DataItem")) == 1
        ):
            arrays.append(child)
            if _is_plain(child.find("DataItem")):
                grid.remove(child)
            continue
        if child.tag not in ("Time", "Information", "Set"):
            unread.append(child.get("Name") or f"<{child.tag}>")
        if child.tag != "Set":
            grid.remove(child)
    sets = grid.findall("Set")
    for each in sets:
        grid.remove(each)
    with scratch_folder() as folder, chdir(folder):
        for number, item in enumerate(grid.iter("DataItem")):
            if os.name == "nt":
                _restage(item, f"{number}.h5")
            else:
                _keep_every_digit(item)
        [mesh] = pieces_of(_output(b'<Xdmf Version="2.2"><Domain>' + etree.tostring(grid) + b"</Domain></Xdmf>"))
    _check_counts(grid, mesh)
    mesh.unread = unread
    _add_arrays(arrays, mesh)
    for each in sets:
        _add_set(each, mesh)
    return [mesh.checked()]


def _is_plain(item: Element) -> bool:
    """Its values are stored as they are. The others are a hyperslab or a function, which VTK works out."""
    return given(item, "ItemType", "Type") in _PLAIN and not elements(item)


def _count(item: Element) -> int:
    return math.prod(map(int, item.get("Dimensions", "").split()))


def _values(item: Element) -> Any:
    """VTK's reader would round them to single precision unless told otherwise, and take as many as it was told."""
    found = heavy_data(item)
    if found is None:
        words = (item.text or "").replace(",", " ").split()
        values = np.array(words, float if given(item, "NumberType", "DataType", default="float") == "float" else int)
    elif found[1]:
        with chdir(os.path.dirname(found[0])), import_extra("h5py", "mesh").File(found[0], "r") as file:
            values = np.asarray(file[found[1]][()])
    else:
        code = _NUMBER_TYPES[given(item, "NumberType", "DataType", default="float")]
        order = {"big": ">", "little": "<"}.get(given(item, "Endian"), "=")
        dtype = np.dtype(order + code + (item.get("Precision", "4") if len(code) == 1 else ""))
        start = int(item.get("Seek", 0))
        values = np.fromfile(found[0], dtype, min(_count(item), os.path.getsize(found[0])), offset=start)
    if item.get("Dimensions") and values.size != _count(item):
        raise ValueError(f"{found[1] if found else 'an item'} holds {values.size} numbers where {_count(item)} belong")
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _keep_every_digit(item: Element) -> None:
    if given(item, "Format") == "binary":
        _values(item)
        return
    is_whole = given(item, "NumberType", "DataType", default="float") != "float"
    if _is_plain(item):
        is_whole = _values(item).dtype.kind in "iu"
    item.attrib.pop("DataType", None)
    item.attrib.update({"NumberType": "Int" if is_whole else "Float", "Precision": "8"})


def _restage(item: Element, file_name: str) -> None:
    """On Windows, VTK's reader follows no path with a drive, and garbles binary files and integers of 64 bits."""
    is_whole = given(item, "NumberType", "DataType", default="float") != "float"
    if _is_plain(item):
        values = _values(item)
        is_whole = values.dtype.kind in "iu"
        stored = values.astype(np.int32 if is_whole else np.float64)
        if is_whole and not np.array_equal(stored, values):
            raise ValueError("on Windows, VTK cannot read an integer beyond 32 bits in a topology or a hyperslab")
        if heavy_data(item):
            with import_extra("h5py", "mesh").File(file_name, "w") as file:
                file["values"] = stored.reshape([int(size) for size in item.get("Dimensions", "-1").split()])
            item.set("Format", "HDF")
            item.text = f"{file_name}:/values"
    item.attrib.pop("DataType", None)
    item.attrib.update({"NumberType": "Int" if is_whole else "Float", "Precision": "4" if is_whole else "8"})


def _output(document: bytes) -> Any:
    """Through a file in the working folder, since on Windows the reader crashes on a string."""
    Path("grid.xmf").write_bytes(document)
    reader = module("IOXdmf2").vtkXdmfReader()
    reader.SetFileName("grid.xmf")
    with refusing_complaints("grid.xmf"):
        reader.Update()
    output = reader.GetOutputDataObject(0)
    if output is None or not output.IsA("vtkDataSet"):
        raise ValueError("a grid has no topology or geometry that VTK knows")
    return output


def _check_counts(grid: Element, mesh: Mesh) -> None:
    """VTK's reader of XDMF returns an empty or partial grid without a word where it cannot make sense of one."""
    topology, geometry = grid.find("Topology"), grid.find("Geometry")
    if topology is None or geometry is None or not len(mesh.points):
        raise ValueError("a grid has no topology or geometry that VTK knows")
    listed = sum(map(_count, topology.findall("DataItem")))
    is_mixed = given(topology, "TopologyType", "Type") == "mixed"
    if listed and (not len(mesh.cells) or (not is_mixed and listed != len(mesh.cells.points))):
        raise ValueError(f"a topology lists {listed} points, and its cells have {len(mesh.cells.points)}")


def _add_arrays(arrays: list[Element], mesh: Mesh) -> None:
    declared = [(each.get("Name", ""), _CENTRES[given(each, "Center", default="node")]) for each in arrays]
    refuse_repeats(declared)
    worked_out = {(each.name, each.on): each for each in mesh.fields}
    mesh.fields = []
    for element, (name, on) in zip(arrays, declared, strict=True):
        item = element.find("DataItem")
        if _is_plain(item):
            mesh.fields.append(Field(name, on, _rows(name, _values(item), None if on is On.WHOLE else mesh.count(on))))
        elif (name, on) in worked_out and worked_out[name, on].values.size >= _count(item):
            mesh.fields.append(worked_out[name, on])
        else:
            mesh.unread.append(name)
            continue
        if element.get("Units"):
            mesh.fields[-1].labels["units"] = element.get("Units")


def _rows(name: str, values: Any, count: int | None) -> Any:
    if not count:
        return as_rows(values.ravel())
    if not values.size or values.size % count:
        raise ValueError(f"{name!r} has {values.size} numbers for {count} points or cells")
    return values.reshape(count, -1)


def _add_set(element: Element, mesh: Mesh) -> None:
    on, items = _CENTRES.get(given(element, "SetType", "Type")), element.findall("DataItem")
    name = f"set {element.get('Name', '')}".strip()
    if on not in (On.POINTS, On.CELLS) or len(items) != 1 or not all(map(_is_plain, element.iter("DataItem"))):
        mesh.unread.append(name)
        return
    assert on is not None
    members = _values(items[0]).ravel().astype(int)
    mesh.fields.append(Field(name, on, np.empty((len(members), 0)), members))
    for array in element.findall("Attribute"):
        values = _rows(name, _values(array.find("DataItem")), len(members))
        mesh.fields.append(Field(f"{array.get('Name')} ({name})", on, values, members, within=array.get("Name")))
