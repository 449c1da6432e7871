"""Small files that ask for much memory or time, and damage that a library would pass over."""

import io
import json
import re
import struct
import sys
import zipfile
import zlib
from itertools import pairwise

import h5py
import netCDF4
import numpy as np
import pytest
import zarr
from meshes import plate, vtk_file, vtu
from rig import capped, verdict, write
from samples import IMAGE, INLINE_XDMF, SAMPLES, exodus, store

from gaugeblock import limits

HUGE = 10**13


def packed_zeros(mebibytes):
    packer = zlib.compressobj(9)
    first, again = (packer.compress(bytes(limits.MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + again * (mebibytes - 1)


def zarr_with(path, chunk=None, **keys):
    store(2, path)
    described = path / "heat/.zarray"
    write(described, json.dumps(json.loads(described.read_text()) | keys))
    if chunk:
        write(path / "heat/0.0", chunk)
        (path / "heat/1.0").unlink()


def hdf5_with(path, **keys):
    with h5py.File(path, "w") as file:
        file.create_dataset("heat", dtype="f8", **keys)


def netcdf_of_a_huge_size(path):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("x", 10**7)
        file.createVariable("heat", "f8", ("x", "x"), chunksizes=(100, 100))


def exodus_with_a_huge_set(path):
    exodus(path, form="NETCDF4")
    with netCDF4.Dataset(path, "a") as file:
        file.createDimension("many", 10**9)
        file.createVariable("more", "f8", ("many",), chunksizes=(1000,))


def npy_header(count):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (count,)})
    return header.getvalue()


def stored_zip(path):
    document = {"gaugeblock": "arrays", "version": 1, "variables": {}}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("gaugeblock-arrays.json", json.dumps(document))
        archive.writestr("0.npy", npy_header(HUGE))


def indexes(path, depth, times):
    """Each names the next, so many times."""
    write(path.with_name("end.vtu"), vtu(plate(2)))
    names = [path.name, *(f"{n}.vtm" for n in range(depth)), "end.vtu"]
    for name, following in pairwise(names):
        entries = "".join(f'<DataSet name="b{n}" file="{following}"/>' for n in range(times))
        write(path.with_name(name), vtk_file("vtkMultiBlockDataSet", entries))


def includes(path, depth, times, last=None):
    names = [path.name, *(f"{n}.xmf" for n in range(depth))]
    for name, following in zip(names, [*names[1:], last], strict=True):
        entries = f'<xi:include href="{following}"/>' * times if following else ""
        write(path.with_name(name), f'<Xdmf xmlns:xi="http://www.w3.org/2001/XInclude">{entries}</Xdmf>')


def compressed_vtu(path):
    size = 2000 * limits.MIB
    packed = packed_zeros(2000)
    array = f'<DataArray type="UInt8" Name="a" NumberOfTuples="{size}" format="appended" offset="0"/>'
    head = vtk_file("UnstructuredGrid", f"<FieldData>{array}</FieldData>").removesuffix("</VTKFile>\n")
    head = head.replace('version="1.0"', 'version="1.0" compressor="vtkZLibDataCompressor"')
    data = struct.pack("<4I", 1, size, size, len(packed)) + packed
    write(path, f'{head}<AppendedData encoding="raw">_'.encode() + data + b"</AppendedData></VTKFile>")


def text(content):
    return lambda path: write(path, content)


ENTITIES = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(11))
LEGACY = "# vtk DataFile Version 3.0\nt\nASCII\nDATASET "
STORED = '{"gaugeblock": "%s", "version": 1, %s}'
CASES = {
    "nested.xml": (text("<a>" * 10**6), "limit"),
    "entities.xml": (text(f"<!DOCTYPE a [{ENTITIES}]><a>&a11;</a>"), "entit"),
    "nested.gauge": (text(STORED % ("arrays", '"variables": ' + "[" * 10**6)), "limit"),
    "shape.gauge": (
        text(STORED % ("arrays", f'"variables": {{"a": {{"type": "f8", "shape": [{HUGE}], "values": [1]}}}}')),
        "cannot be read",
    ),
    "type.gauge": (
        text(STORED % ("arrays", '"variables": {"a": {"type": "U400000000", "shape": [1], "values": ["a"]}}')),
        "cannot be read",
    ),
    "member.gauge": (stored_zip, "cannot be read"),
    "shape.npy": (text(npy_header(HUGE)), "cannot be read"),
    "shape.zarr": (lambda path: zarr_with(path, shape=[HUGE, 3]), "limit"),
    "chunk.zarr": (lambda path: zarr_with(path, chunks=[10**9, 3]), "cannot be read"),
    "expands.zarr": (lambda path: zarr_with(path, packed_zeros(2000), compressor={"id": "zlib"}), "memory"),
    "shape.h5": (lambda path: hdf5_with(path, shape=(HUGE,), chunks=(1000,)), "limit"),
    "shape.nc": (netcdf_of_a_huge_size, "limit"),
    "shape.exo": (exodus_with_a_huge_set, "memory"),
    "nested.vtu": (text('<VTKFile type="UnstructuredGrid">' + "<a>" * 10**6), "limit"),
    "points.vtu": (text(vtu(plate()).replace('Points="16"', 'Points="2000000000"')), "cannot be read"),
    "expands.vtu": (compressed_vtu, "memory"),
    "extent.vti": (text(IMAGE.replace("0 1 0 1 0 0", "0 99999 0 99999 0 99999")), "cannot be read"),
    "points.vtk": (text(LEGACY + "POLYDATA\nPOINTS 2000000000 double\n0 0 0\n"), "cannot be read"),
    "extent.vtk": (
        text(LEGACY + "STRUCTURED_POINTS\nDIMENSIONS 9999 9999 9999\nSPACING 1 1 1\nORIGIN 0 0 0\n"),
        "limit",
    ),
    "circle.vtm": (
        lambda path: write(path, vtk_file("vtkMultiBlockDataSet", '<DataSet file="circle.vtm"/>')),
        "names itself",
    ),
    "chain.vtm": (lambda path: indexes(path, 1100, 1), "limit"),
    "doubling.vtm": (lambda path: indexes(path, 40, 2), "limit"),
    "circle.xdmf": (lambda path: includes(path, 3, 1, path.name), "include"),
    "chain.xdmf": (lambda path: includes(path, 1100, 1), "limit"),
    "doubling.xdmf": (lambda path: includes(path, 40, 2), "limit"),
    "nested.xdmf": (text("<Xdmf>" + '<Grid GridType="Tree">' * 1500 + "</Grid>" * 1500 + "</Xdmf>"), "limit"),
    "entities.xdmf": (text(f"<!DOCTYPE Xdmf [{ENTITIES}]><Xdmf>&a11;</Xdmf>"), "entit"),
    "reference.xdmf": (text(INLINE_XDMF.replace("/Xdmf/Domain/DataItem[1]", "//Attribute/DataItem")), "limit"),
    "extent.xdmf": (text(INLINE_XDMF.replace("2 2 2", "9999 9999 9999")), "limit"),
}


KINDS = {"xml": "tree", **dict.fromkeys(["gauge", "npy", "zarr", "h5", "nc"], "array")}


@pytest.mark.skipif(sys.platform != "linux", reason="needs the cap on memory that only Linux enforces")
@pytest.mark.parametrize("name", CASES)
def test_a_small_file_that_asks_for_much(rig, name):
    make, told = CASES[name]
    for folder in (rig.ref, rig.out):
        make(folder / name)
    rig.contract(kind=KINDS.get(name.partition(".")[2], "mesh"), reference=name)
    said = capped(rig).expect(2, name, told)
    assert not re.search("(Memory|Recursion)Error", said.text)


def test_a_variable_past_the_limit_can_be_left_out(rig):
    for folder in (rig.ref, rig.out):
        hdf5_with(folder / "a.h5", shape=(HUGE,), chunks=(1000,))
        with h5py.File(folder / "a.h5", "a") as file:
            file["small"] = [1.5]
    assert verdict(rig.result(kind="array", reference="a.h5", ignore="heat")) == "pass"


def test_a_reader_that_goes_round_in_a_circle_is_stopped(rig, monkeypatch):
    good = vtu(plate())
    endless = good.replace('Name="p" NumberOfComponents="3"', f'Name="p" NumberOfComponents="{2**32}"')
    assert verdict(rig.check(good, good, "a.vtu", kind="mesh")) == "pass"  # and VTK has been imported
    monkeypatch.setenv("GAUGEBLOCK_READER_SECONDS", "1")
    assert "stopped at its limit of 1 s" in rig.check(good, endless, "a.vtu", kind="mesh").message


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_chunks_that_were_cut_off_alike(rig, version):
    for folder in (rig.ref, rig.out):
        blosc = zarr.codecs.BloscCodec() if version == 3 else {"id": "blosc"}
        zarr.create_array(folder / "a.zarr", data=np.arange(6.0), zarr_format=version, compressors=blosc)
    assert verdict(rig.result(kind="array", reference="a.zarr")) == "pass"
    for chunk in rig.root.glob("*/a.zarr/**/0"):
        write(chunk, chunk.read_bytes()[:-5])
    assert "was it cut off?" in rig.verify().quantities[0].message


def test_a_legacy_file_that_may_end_within_a_number_says_so(rig):
    cut = LEGACY + "POLYDATA\nPOINTS 1 double\n0 0 0\nPOINT_DATA 1\nSCALARS heat double\nLOOKUP_TABLE default\n300.2"
    assert rig.check(cut + "5\n", cut + "5\n", "a.vtk", kind="mesh").unchecked == []
    found = rig.check(cut + "5\n", cut, "a.vtk", kind="mesh").findings
    assert [finding.classification for finding in found] == ["schema-mismatch", "tolerance-failure"]
    assert (
        "was it cut off?"
        in rig.check(cut + "000001\n", cut, "a.vtk", kind="mesh", tolerance={"relative": 1e-6}).message
    )
    assert "whether the last number of a.vtk is whole" in rig.check(cut, cut, "a.vtk", kind="mesh").unchecked[0]


def test_an_exodus_file_with_text_for_coordinates(rig):
    for folder in (rig.ref, rig.out):
        exodus(folder / "a.exo")
        with netCDF4.Dataset(folder / "a.exo", "a") as file:
            file.renameVariable("coordz", "old")
            file.createVariable("coordz", "S1", ("num_nodes",))
    assert "coordz should hold numbers" in rig.result(kind="mesh", reference="a.exo").message


@pytest.mark.parametrize("name", ["a.xdmf", "modern.exo"])
def test_hdf5_under_a_mesh_is_opened_in_a_readers_process_alone(rig, monkeypatch, name):
    for folder in (rig.ref, rig.out):
        SAMPLES[name][1](folder / name)
    monkeypatch.setattr(h5py, "File", None)
    rig.contract(kind="mesh", reference=name).seal().expect(0)
    assert verdict(rig.verify().quantities[0]) == "pass"


def test_legacy_files_that_were_cut_off_before_their_cell_types(rig):
    cut = LEGACY + "UNSTRUCTURED_GRID\nPOINTS 3 double\n0 0 0 1 0 0 0 1 0\nCELLS 1 3\n2 0 %d\n"
    assert "have no CELL_TYPES" in rig.check(cut % 1, cut % 2, "a.vtk", kind="mesh").message


@pytest.mark.parametrize("text", ["1GB", "-1", "nan"])
def test_a_limit_from_the_environment_must_be_a_number(rig, monkeypatch, text):
    monkeypatch.setenv("GAUGEBLOCK_JOIN_MB", text)
    result = rig.check("k,x\n1,0.5\n2,1.5\n", "k,x\n2,1.5\n1,0.5\n", key_columns=["k"])
    assert (verdict(result), result.message) == (
        "environment",
        f"GAUGEBLOCK_JOIN_MB is {text!r}; set it to a number, such as 256, or unset it",
    )
