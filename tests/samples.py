"""A small good file of each format, and ways to damage one."""

import re
import shutil
from functools import partial
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pyarrow as pa
import zarr
from meshes import Exodus, box, plate, pvd, pvtu, vtm, vtu, xdmf
from pyarrow import parquet
from rig import write
from vtkmodules import vtkIOHDF, vtkIOLegacy, vtkIOXML

STORED = Path(__file__).parent / "formats/values/version-1"
HEAT = np.arange(1.5, 13.5).reshape(4, 3)
XML = """<?xml version="1.0" encoding="utf-8"?>
<run xmlns:u="units" steps="2"><!-- a remark --><?solver fast?>
<step n="1" u:unit="K"><heat>300.5 301.5</heat><![CDATA[a < b]]></step>
<step n="2"><heat>1e3</heat>&amp; &#233;<empty/></step>
</run>"""
INLINE_XDMF = """<Xdmf Version="3.0"><Domain>
<Topology TopologyType="3DCoRectMesh" Dimensions="2 2 2"/>
<DataItem Name="all" Dimensions="8">1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5</DataItem>
<Grid GridType="Collection" CollectionType="Temporal">
<Time TimeType="HyperSlab"><DataItem Dimensions="3">0.5 1 1</DataItem></Time>
<Grid><Topology Reference="/Xdmf/Domain/Topology[1]"/><Geometry GeometryType="ORIGIN_DXDYDZ">
<DataItem Dimensions="3">0 0 0</DataItem><DataItem Dimensions="3">1 2 3</DataItem></Geometry>
<Attribute Name="heat"><DataItem Reference="XML">/Xdmf/Domain/DataItem[1]</DataItem></Attribute>
<Set Name="held" SetType="Node"><DataItem NumberType="Int" Dimensions="2">0 3</DataItem></Set>
</Grid></Grid></Domain></Xdmf>"""
IMAGE = """<VTKFile type="ImageData"><ImageData WholeExtent="0 1 0 1 0 0" Origin="0 0 0" Spacing="1 2 3">
<Piece Extent="0 1 0 1 0 0"><PointData>
<DataArray type="Float64" Name="heat" format="ascii">1.5 2.5 3.5 4.5</DataArray>
</PointData></Piece></ImageData></VTKFile>"""


def by_vtk(writer, path, **settings):
    reader = vtkIOXML.vtkXMLUnstructuredGridReader()
    reader.ReadFromInputStringOn()
    reader.SetInputString(vtu(plate(3)))
    reader.Update()
    writer = writer()
    for name, value in {"FileName": str(path), "InputData": reader.GetOutput(), **settings}.items():
        getattr(writer, f"Set{name}")(value)
    writer.Write()


def store(version, path):
    group = zarr.open_group(path, mode="w", zarr_format=version, attributes={"steps": 2})
    group.create_array("heat", data=HEAT, chunks=(2, 3), attributes={"units": "K"})


def exodus(path, **options):
    with Exodus(path, box(2), **options) as file:
        file.file.title = "a box"
        file.node_set([0, 1], [0.5, 1.5])
        file.side_set(lambda points: points[:, 0] == 0)


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("core/heat", data=HEAT, chunks=(2, 3), compression="gzip").attrs["units"] = "K"


def netcdf(form, path):
    with netCDF4.Dataset(path, "w", format=form) as file:
        file.createDimension("t", None)
        file.createDimension("x", 3)
        file.createVariable("heat", "f8", ("t", "x"))[:] = HEAT


def table(path):
    moments = pa.array([0, 10**9], pa.timestamp("ms", "UTC"))
    parquet.write_table(pa.table({"when": moments, "heat": [1.5, 2.5]}), path)


_VTU, _LEGACY = vtkIOXML.vtkXMLUnstructuredGridWriter, vtkIOLegacy.vtkUnstructuredGridWriter
# By the name of the file to compare: its kind, and what writes it.
SAMPLES = {
    "a.xml": ("tree", lambda path: write(path, XML)),
    "a.parquet": ("table", table),
    "a.npy": ("array", lambda path: np.save(path, HEAT)),
    "a.npz": ("array", lambda path: np.savez_compressed(path, heat=HEAT)),
    "a.h5": ("array", hdf5),
    "classic.nc": ("array", partial(netcdf, "NETCDF3_CLASSIC")),
    "modern.nc": ("array", partial(netcdf, "NETCDF4")),
    "two.zarr": ("array", partial(store, 2)),
    "three.zarr": ("array", partial(store, 3)),
    "a.vti": ("mesh", lambda path: write(path, IMAGE)),
    "text.vtu": ("mesh", lambda path: write(path, vtu(plate(3)))),
    "inline.vtu": ("mesh", partial(by_vtk, _VTU, DataMode=1)),
    "raw.vtu": ("mesh", partial(by_vtk, _VTU, EncodeAppendedData=0, CompressorType=0)),
    "text.vtk": ("mesh", partial(by_vtk, _LEGACY, FileVersion=42)),
    "binary.vtk": ("mesh", partial(by_vtk, _LEGACY, FileType=2)),
    "a.vtkhdf": ("mesh", partial(by_vtk, vtkIOHDF.vtkHDFWriter)),
    "a.pvtu": ("mesh", lambda path: pvtu(path.parent, plate(3).part([0, 1]), plate(3).part([2, 3]))),
    "a.pvd": ("mesh", lambda path: pvd(path.parent, {0.5: plate(2), 1.0: plate(2)})),
    "a.vtm": ("mesh", lambda path: vtm(path.parent, {"core": plate(2)})),
    "a.xdmf": ("mesh", lambda path: xdmf(path.parent, plate())),
    "inline.xdmf": ("mesh", lambda path: write(path, INLINE_XDMF)),
    "classic.exo": ("mesh", exodus),
    "modern.exo": ("mesh", partial(exodus, form="NETCDF4")),
    **{
        file.name: (
            {"data": "tree", "table": "table"}.get(file.stem.partition("-")[0], "array"),
            partial(shutil.copy, file),
        )
        for file in sorted(STORED.glob("*.gauge"))
    },
}

_NUMBERS = [b"0", b"-1", b"1", b"7", b"0.5", b"nan", b"1e999", b"2147483647", b"4294967296", b"9" * 25, b""]
_VALUES = [b"null", b"true", b"[]", b"{}", b'""', b'"x"', b"[[1]]", b'{"a": 1}', b'"\\ud800"', b'"\xff"', b"-1"]
_INTEGERS = [b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\0\0\0\x09"]


def damaged(content, random):
    """The content after one random accident."""
    start = random.randrange(len(content))
    if random.random() < 0.5:  # the start of a binary file says how to read the rest
        start %= 2048
    end = start + random.choice([1, 2, 8, 64])

    def swapped(pattern, others):
        if not (found := list(re.finditer(pattern, content))):
            return content[:start]
        match = random.choice(found)
        return content[: match.start()] + random.choice(others or [each[0] for each in found]) + content[match.end() :]

    accidents = [
        lambda: content[:start],
        lambda: content[:start] + content[end:],
        lambda: content[:end] + content[start:],
        lambda: content[:start] + bytes([content[start] ^ 1 << random.randrange(8)]) + content[start + 1 :],
        lambda: content[: start & ~3] + random.choice(_INTEGERS) + content[(start & ~3) + 4 :],
        lambda: swapped(rb"[0-9][0-9.]*", _NUMBERS),
        lambda: swapped(rb'"[^"\n<>]*"|\[[^][]*\]', random.choice([_VALUES, None])),
        lambda: swapped(rb"[A-Za-z_]{3,}", None),
        lambda: swapped(rb"<[^<>]*/>|<(\w+)[^<>]*>[^<]*</\1>|(?m:^).*\n", random.choice([[b""], None])),
    ]
    return random.choice(accidents)()
