"""VTK's formats as VTK writes them, and what its readers would pass over."""

import os
import tarfile
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from meshes import box, data_array, judged, plate, pvd, pvtu, vtk_file, vtu, xdmf
from rig import verdict, verdicts, write
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules import vtkFiltersCore as filters
from vtkmodules import vtkFiltersGeneral as general
from vtkmodules import vtkFiltersGeometry as geometry
from vtkmodules import vtkIOHDF as hdf
from vtkmodules import vtkIOLegacy as legacy
from vtkmodules import vtkIOParallelXML as parallel
from vtkmodules import vtkIOXML as xml
from vtkmodules.util.numpy_support import numpy_to_vtk

from gaugeblock.errors import JobError
from gaugeblock.formats.mesh import apart

PLATE = plate()


def array(name, values):
    made = numpy_to_vtk(np.array(values), deep=True)
    made.SetName(name)
    return made


def image(value=20.5, name="heat"):
    data = model.vtkImageData()
    data.SetExtent(1, 5, 0, 2, 0, 1)
    data.SetSpacing(0.5, 1, 2)
    data.SetOrigin(-1, 0, 3)
    for holder, own, count in (
        (data.GetPointData(), "heat", 30),
        (data.GetCellData(), "stress", 8),
        (data.GetFieldData(), "energy", 1),
    ):
        holder.AddArray(array(own, [*np.arange(1, count) + 0.5, value if own == name else 20.5]))
    data.GetPointData().SetScalars(array("first", np.ones(30)))
    return data


def through(step, data):
    step.SetInputData(data)
    step.Update()
    return step.GetOutput()


def rectilinear(data):
    made = model.vtkRectilinearGrid()
    made.SetDimensions(5, 3, 2)
    made.SetXCoordinates(array("x", np.arange(5) / 2 - 0.5))
    made.SetYCoordinates(array("y", [0.0, 1, 2]))
    made.SetZCoordinates(array("z", [3.0, 5]))
    for holder in ("GetPointData", "GetCellData", "GetFieldData"):
        getattr(made, holder)().ShallowCopy(getattr(data, holder)())
    return made


def unstructured(data):
    made = through(filters.vtkAppendFilter(), data)
    made.GetFieldData().ShallowCopy(data.GetFieldData())
    return made


def blocks(data):
    made = model.vtkMultiBlockDataSet()
    made.SetBlock(0, unstructured(data))
    return made


SHAPES = {
    "image": lambda data: data,
    "rectilinear": rectilinear,
    "structured": lambda data: through(general.vtkImageDataToPointSet(), data),
    "unstructured": unstructured,
    "blocks": blocks,
    "surface": lambda data: through(geometry.vtkGeometryFilter(), data),
    "polyhedra": lambda data: through(filters.vtkConvertToPolyhedra(), unstructured(data)),
}
FORMS = [
    ("a.vti", "image", xml.vtkXMLImageDataWriter, {}),
    ("a.vtr", "rectilinear", xml.vtkXMLRectilinearGridWriter, {"DataMode": 0}),
    ("a.vts", "structured", xml.vtkXMLStructuredGridWriter, {"DataMode": 1}),
    ("a.vtp", "surface", xml.vtkXMLPolyDataWriter, {}),
    ("a.vtm", "blocks", xml.vtkXMLMultiBlockDataWriter, {}),
    ("a.vtu", "polyhedra", xml.vtkXMLUnstructuredGridWriter, {}),
    *(
        ("a.vtu", "unstructured", xml.vtkXMLUnstructuredGridWriter, {"CompressorType": n, "EncodeAppendedData": n % 2})
        for n in range(4)
    ),
    ("a.vtu", "unstructured", xml.vtkXMLUnstructuredGridWriter, {"ByteOrder": 0, "HeaderType": 64, "IdType": 32}),
    ("a.pvti", "image", parallel.vtkXMLPImageDataWriter, {}),
    ("a.pvtr", "rectilinear", parallel.vtkXMLPRectilinearGridWriter, {}),
    ("a.pvts", "structured", parallel.vtkXMLPStructuredGridWriter, {}),
    ("a.pvtp", "surface", parallel.vtkXMLPPolyDataWriter, {}),
    ("a.pvtu", "unstructured", parallel.vtkXMLPUnstructuredGridWriter, {}),
    *(
        ("a.vtk", shape, legacy.vtkDataSetWriter, {"FileType": n})
        for shape in SHAPES
        if shape != "blocks"
        for n in (1, 2)
    ),
    ("a.vtk", "unstructured", legacy.vtkUnstructuredGridWriter, {"FileVersion": 42}),
    *(("a.vtkhdf", shape, hdf.vtkHDFWriter, {}) for shape in ("unstructured", "surface", "blocks", "polyhedra")),
]


def save(path, data, writer=xml.vtkXMLUnstructuredGridWriter, settings=()):
    writer = writer()
    for name, value in dict(settings).items():
        getattr(writer, f"Set{name}")(value)
    writer.SetFileName(str(path))
    writer.SetInputData(data)
    writer.Write()


@pytest.mark.parametrize(("name", "shape", "writer", "settings"), FORMS, ids=[f"{form[0]}-{form[1]}" for form in FORMS])
def test_what_vtk_writes(rig, name, shape, writer, settings):
    def made(*change):
        data = SHAPES[shape](image(*change))
        data.GetFieldData().ShallowCopy(image(*change).GetFieldData())
        return data

    save(rig.ref / name, made(), writer, settings)
    for kind in ("mesh", "array"):
        save(rig.out / name, made(20.5000001), writer, settings)
        assert verdict(judged(rig, name, kind=kind)) == "pass"
        for field in ("heat", "stress", "energy"):
            save(rig.out / name, made(21.5, field), writer, settings)
            result = judged(rig, name, kind=kind)
            assert (verdict(result), field in result.worst_component) == ("tolerance-failure", True)
    if shape not in ("surface", "polyhedra"):  # the others are all one mesh
        save(rig.out / "b.vtu", unstructured(image()))
        assert verdict(judged(rig, name, actual="b.vtu", ignore="*energy")) == "pass"
    largest = max((path for path in rig.ref.rglob("*.*") if path != rig.metadata), key=os.path.getsize)
    content = largest.read_bytes()
    if b"\0" not in content:  # so that the cut is at the same place on Windows
        content = content.replace(b"\r\n", b"\n")
    write(largest, content[: len(content) * 3 // 4])
    result = judged(rig, name)
    assert (verdict(result), largest.name in result.message) == ("environment", True)


def test_an_image_lies_where_its_direction_puts_it(rig):
    turned = image()
    turned.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, 1)
    save(rig.ref / "a.vti", turned, xml.vtkXMLImageDataWriter)
    save(rig.out / "a.vti", image(), xml.vtkXMLImageDataWriter)
    save(rig.out / "a.vtu", unstructured(turned))
    assert [verdict(judged(rig, "a.vti", actual=name)) for name in ("a.vtu", "a.vti")] == ["pass", "id-mismatch"]


def test_the_pieces_of_an_image_each_keep_their_seam(rig):
    def vti(*pieces):
        text = "".join(
            f'<Piece Extent="{at} 0 0 0 0"><PointData>{data_array("u", u)}</PointData></Piece>' for at, u in pieces
        )
        return vtk_file("ImageData", text, 'WholeExtent="0 2 0 0 0 0" Origin="0 0 0" Spacing="1 1 1"')

    write(rig.ref / "a.vti", vti(("0 2", [1.5, 2.5, 3.5])))
    for seam, expected in ((2.5, "pass"), (9.5, "tolerance-failure")):
        write(rig.out / "a.vti", vti(("0 1", [1.5, seam]), ("1 2", [2.5, 3.5])))
        assert verdict(judged(rig, "a.vti")) == expected
    write(rig.out / "a.pvti", vtk_file("PImageData", '<Piece Source="a.vti"/>', 'Origin="5 0 0"'))
    assert "its index says 5 0 0" in judged(rig, "a.vti", actual="a.pvti").message
    write(
        rig.out / "a.vti",
        vtk_file("ImageData", '<Piece Extent="0 999 0 999 0 999"/>', 'WholeExtent="0 999 0 999 0 999"'),
    )
    assert "limit" in judged(rig, "a.vti").message


def test_pieces_may_list_their_arrays_in_any_order(rig):
    whole = PLATE.with_fields({"cold": PLATE.on_points["heat"] / 2})
    right = whole.part(range(3, 9))
    right.on_points = dict(reversed(right.on_points.items()))
    assert verdict(judged(rig.pair("a.vtu", vtu(whole), vtu(whole.part(range(3)), right)))) == "pass"
    assert verdict(judged(rig.pair("a.vtu", vtu(PLATE), vtu(PLATE.part(range(3)), right)))) == "schema-mismatch"


def test_a_polyhedron_is_its_faces(rig):
    def cube(faces):
        grid, points = model.vtkUnstructuredGrid(), core.vtkPoints()
        points.SetData(array("points", box(2).points))
        grid.SetPoints(points)
        stream = core.vtkIdList()
        for number in [len(faces), *(n for face in faces for n in (len(face), *face))]:
            stream.InsertNextId(number)
        grid.InsertNextCell(42, stream)
        return grid

    faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6]]
    save(rig.ref / "a.vtu", cube(faces))
    for actual, expected in [
        ([face[1:] + face[:1] for face in reversed(faces)], "pass"),
        ([faces[0][::-1], *faces[1:]], "id-mismatch"),
        ([[0, 2, 3], [0, 3, 1], *faces[1:]], "id-mismatch"),
    ]:
        save(rig.out / "a.vtu", cube(actual))
        assert verdict(judged(rig)) == expected


def test_strings_bits_units_and_the_names_of_components(rig):
    def made(text="steel", bit=1, units="K", component="XX"):
        grid, strings, bits = unstructured(image()), core.vtkStringArray(), core.vtkBitArray()
        for each, name, value in ((strings, "material", text), (bits, "wet", bit)):
            each.SetName(name)
            for _ in range(8):
                each.InsertNextValue(value)
            grid.GetCellData().AddArray(each)
        heat = grid.GetPointData().GetArray("heat")
        heat.GetInformation().Set(core.vtkDataArray.UNITS_LABEL(), units)
        heat.SetComponentName(0, component)
        return grid

    save(rig.ref / "a.vtu", made())
    for change, expected in [
        ({}, "pass"),
        ({"text": "iron"}, "content-mismatch"),
        ({"bit": 0}, "tolerance-failure"),
        ({"units": "degC"}, "unit-or-coordinate-mismatch"),
        ({"component": "YY"}, "content-mismatch"),
    ]:
        save(rig.out / "a.vtu", made(**change))
        assert verdict(judged(rig)) == expected
        assert (verdict(judged(rig, kind="array")) == "pass") == (expected == "pass") or "component" in change


GOOD = vtu(PLATE)
LEGACY = "# vtk DataFile Version 3.0\nrun 1\nASCII\nDATASET POLYDATA\n"
LEGACY += "POINTS 2 double\n0 0 0 1 0 0\nLINES 1 3\n2 0 1\nPOINT_DATA 2\n"
SCALARS = "SCALARS {} double\nLOOKUP_TABLE default\n1.5 {}\n"


@pytest.mark.parametrize("kind", ["mesh", "array"])
@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        (
            "a.vtu",
            GOOD.replace("<PointData>", "<PointData>" + data_array("heat", np.ones(16))),
            "two arrays are named 'heat'",
        ),
        (
            "a.vtu",
            GOOD.replace("</Piece>", "<EdgeData/></Piece>"),
            "neither compared nor excused: the unsupported part <EdgeData>",
        ),
        (
            "a.vtu",
            GOOD.replace("</Piece>", f"<PointData>{data_array('more', np.ones(16))}</PointData></Piece>"),
            "excused",
        ),
        ("a.vtu", GOOD.replace("322.5<", "322.5 324.0<"), "17 numbers where 16 belong"),
        ("a.vtu", GOOD.replace(" 322.5<", "<"), "a.vtu: cannot be read"),
        ("a.vtu", GOOD.replace(">0 1 5 4", ">0 1 5 44"), "a point that the mesh does not have"),
        ("a.vtu", vtu(replace(PLATE, on_cells={})).replace('Cells="9"', 'Cells="8"'), "9 numbers where 8 belong"),
        ("a.vtu", vtu(PLATE, whole={"e": [1.5]}).replace('NumberOfTuples="1"', ""), "the unsupported part e"),
        ("a.vtu", GOOD + GOOD, "a.vtu: cannot be read"),
        ("a.vtu", "", "a.vtu: cannot be read"),
        ("a.pvd", vtk_file("Collection", '<DataSet file="a.pvd"/>'), "names itself"),
        ("a.pvd", vtk_file("Collection", '<DataSet file="../a.vtu"/>'), "outside"),
        ("a.pvd", vtk_file("Collection", ""), "no value was compared"),
        ("a.vtk", LEGACY + SCALARS.format("u", 2.5) * 2, "two arrays are named 'u'"),
        ("a.vtk", LEGACY + SCALARS.format("u", 2.5) + "FIELD f 1\nu 1 2 double\n1 2\n", "two arrays are named 'u'"),
        ("a.vtk", LEGACY + "FIELD f 1\nu 1 1 double\n1\n", "1 values for 2 points"),
        ("a.vtk", (LEGACY + SCALARS.format("u", 2.5)) * 2, "a.vtk: cannot be read"),
    ],
)
def test_nothing_passes_unread(rig, kind, name, text, told):
    result = judged(rig.pair(name, text, text), name, kind=kind)
    assert (result.result, told in result.message) == ("fail", True), result.message


@pytest.mark.parametrize("word", ["nan", "-nan", "inf", "NaN"])
def test_a_word_may_end_an_array(rig, word):
    assert verdict(judged(rig.pair("a.vtu", GOOD, GOOD.replace("322.5<", f"{word}<")))) == "nonfinite-result"


def test_points_may_have_two_coordinates(rig):
    for moved, expected in ((0, "pass"), (0.1, "id-mismatch")):
        flat = PLATE.moved(5, moved).renumbered()
        flat.points = flat.points[:, :2]
        for pieces in ([flat], [flat.part(range(4)), flat.part(range(4, 9))]):
            assert verdict(judged(rig.pair("a.vtu", GOOD, vtu(*pieces)))) == expected


def test_an_unsupported_part_can_be_ignored(rig):
    text = GOOD.replace("</Piece>", "<EdgeData/></Piece>")
    assert judged(rig.pair("a.vtu", text, text), ignore="<EdgeData>").unchecked == [
        "unsupported part <EdgeData>: ignore"
    ]


def test_a_second_run_appended_to_a_binary_file_is_refused(rig):
    save(rig.ref / "a.vtu", unstructured(image()))
    write(rig.out / "a.vtu", (rig.ref / "a.vtu").read_bytes() * 2)
    assert "second run" in judged(rig).message


def test_every_array_of_a_legacy_file_is_read_and_its_title_excused(rig):
    ours, theirs = (LEGACY + SCALARS.format("u", 2.5) + SCALARS.format("v%20w", value) for value in (2.5, 3.5))
    assert judged(rig.pair("a.vtk", ours, theirs), "a.vtk").worst_key == "v w (x=1, y=0, z=0)"
    assert "(title)" in judged(rig.pair("a.vtk", ours, ours.replace("run 1", "run 2")), "a.vtk").unchecked[0]


def test_a_legacy_file_needs_no_arrays_but_its_own(rig):
    bare = LEGACY.removesuffix("\nPOINT_DATA 2\n")
    assert verdict(judged(rig.pair("a.vtk", bare, bare), "a.vtk")) == "pass"
    ours, theirs = (bare.replace("POINTS", f"FIELD f 1\nTIME 1 1 double\n{time}\nPOINTS") for time in (1.0, 9.0))
    for kind in ("mesh", "array"):
        assert judged(rig.pair("a.vtk", ours, theirs), "a.vtk", kind=kind).failed_values == 1


def test_kind_array_goes_by_position_through_every_piece_and_step(rig):
    assert (
        verdict(judged(rig.pair("a.vtu", GOOD, vtu(PLATE.renumbered())), kind="array")) == "unit-or-coordinate-mismatch"
    )
    rig.pair("a.vtu", None, vtu(PLATE.changed("heat", 2, 1.5)))
    assert judged(rig, kind="array").worst_key == "heat[2] (points=2,0,0)"
    assert verdict(judged(rig, kind="array", ignore=["cells", "points", "heat"])) == "pass"
    for folder, first in ((rig.ref, PLATE), (rig.out, PLATE.changed("stress", 0, 9.5))):
        pvd(folder, {0.5: vtu(first, PLATE), 1.0: PLATE})
    assert judged(rig, "a.pvd", kind="array").worst_component == "stress (step 1, piece 1)"


def test_an_index_and_its_pieces_in_an_archive(rig):
    pvtu(rig.out, PLATE.part(range(3)), PLATE.part(range(3, 9)))
    with tarfile.open(rig.ref / "golden.tgz", "w:gz") as archive:
        archive.add(rig.out, "run")
    rig.contract({"reference_root": "golden.tgz/run"}, kind="mesh", reference="a.pvtu")
    assert verdicts(rig.verify()) == {"q": "pass"}
    pvtu(rig.out, PLATE.part(range(3)).changed("stress", 0, 9.5), PLATE.part(range(3, 9)))
    assert verdicts(rig.verify()) == {"q": "tolerance-failure"}


def vtkhdf(path, times, last=2.5):
    with h5py.File(path, "w") as file:
        root = file.create_group("VTKHDF")
        root.attrs.update(Version=(2, 0), Type=np.bytes_("UnstructuredGrid"))
        root.update(
            NumberOfPoints=[2], NumberOfCells=[1], NumberOfConnectivityIds=[2], Connectivity=[0, 1], Offsets=[0, 2]
        )
        root.update(Points=[[0.0, 0, 0], [1, 0, 0]], Types=np.array([3], "u1"))
        root["PointData/u"] = [*[1.5] * (2 * len(times) - 1), last]
        steps, zeros = root.create_group("Steps"), np.zeros(len(times), int)
        steps.attrs["NSteps"] = len(times)
        steps.update(Values=times, PartOffsets=zeros, NumberOfParts=zeros + 1, PointOffsets=zeros)
        steps.update(CellOffsets=zeros[:, None], ConnectivityIdOffsets=zeros[:, None])
        steps["PointDataOffsets/u"] = 2 * np.arange(len(times))


def test_vtkhdf_has_steps_and_may_hold_more_than_vtk_reads(rig):
    vtkhdf(rig.ref / "a.vtkhdf", [0.5, 1.0])
    vtkhdf(rig.out / "a.vtkhdf", [0.5, 1.0], 9.5)
    assert judged(rig, "a.vtkhdf").worst_key == "u (time=1, x=1, y=0, z=0)"
    for place in ("history/energy", "VTKHDF/energy"):
        for folder, energy in ((rig.ref, 1.5), (rig.out, 2.5)):
            vtkhdf(folder / "a.vtkhdf", [0.5, 1.0])
            with h5py.File(folder / "a.vtkhdf", "a") as file:
                file[place] = [energy]
        assert judged(rig, "a.vtkhdf").worst_component == f"/{place}"


def test_xdmf_keeps_every_digit_and_names_its_heavy_data(rig):
    xdmf(rig.ref, PLATE)
    pvd(rig.out, dict.fromkeys((0.5, 1.0), PLATE.moved(slice(None), PLATE.points / 3 - PLATE.points).renumbered()))
    assert verdict(judged(rig, "a.xdmf", actual="a.pvd", tolerance={"relative": 1e-14})) == "pass"
    for actual, expected in [
        (PLATE.renumbered(), "pass"),
        (PLATE.changed("heat", 0, 300 + 1e-9), "tolerance-failure"),
        (PLATE.moved(5, 1e-9), "id-mismatch"),
    ]:
        xdmf(rig.out, actual)
        assert verdict(judged(rig, "a.xdmf", tolerance=None)) == expected
    rig.seal().expect(0, "2 digests")
    (rig.out / "a.h5").unlink()
    assert verdicts(rig.verify()) == {"q": "missing-generated-output"}


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('Center="Cell"', 'Center="Edge"', "neither compared nor excused: the unsupported part stress"),
        ('Dimensions="16 1"', 'Dimensions="8 1"', "16 numbers where 8 belong"),
        (":/heat", ":/cold", "a.xdmf: cannot be read"),
        ("Quadrilateral", "Blob", "a.xdmf: cannot be read"),
        ('"Quadrilateral" NumberOfElements="9"', '"Quadrilateral" NumberOfElements="8"', "a.xdmf: cannot be read"),
        ("[1]", "[7]", "leads nowhere"),
        ("</Xdmf>", "", "cut off"),
        ('"a.h5"', '"../a.h5"', "outside"),
    ],
)
def test_nothing_in_an_xdmf_file_passes_unread(rig, old, new, told):
    for folder in (rig.ref, rig.out):
        write(folder / "a.xdmf", xdmf(folder, PLATE).read_text().replace(old, new))
    result = judged(rig, "a.xdmf")
    assert (result.result, told in result.message) == ("fail", True), result.message


def test_xdmf_with_a_regular_grid_a_list_of_times_references_slabs_and_sets(rig):
    def made(folder, value=8.1, member=1, time=2):
        np.array([1, 2, 3, 4, 5, 6, 7, value], ">f8").tofile(folder / "u.bin")
        slab = (
            '<DataItem ItemType="HyperSlab" Dimensions="2 2 2">'
            '<DataItem Dimensions="3 3" Format="XML">0 0 0 1 1 1 2 2 2</DataItem>'
            '<DataItem Reference="XML">/Xdmf/Domain/DataItem[1]</DataItem></DataItem>'
        )
        grid = (
            '<Grid><Topology Reference="/Xdmf/Domain/Topology[1]"/><Geometry GeometryType="ORIGIN_DXDYDZ">'
            '<DataItem Dimensions="3">0 0 0</DataItem><DataItem Dimensions="3">0.1 0.1 0.1</DataItem></Geometry>'
            f'<Attribute Name="u">{slab}</Attribute>'
            f'<Set Name="inlet" SetType="Node"><DataItem NumberType="Int" Dimensions="2">0 {member}</DataItem>'
            "</Set></Grid>"
        )
        text = (
            '<Xdmf><Domain><Topology TopologyType="3DCoRectMesh" Dimensions="2 2 2"/>'
            '<DataItem Format="Binary" Dimensions="2 2 2" Precision="8" Endian="Big">u.bin</DataItem>'
            '<Grid GridType="Collection" CollectionType="Temporal"><Time TimeType="List">'
            f'<DataItem Dimensions="2">1 {time}</DataItem></Time>{grid * 2}</Grid></Domain></Xdmf>'
        )
        write(folder / "a.xmf", text)

    made(rig.ref)
    for change, expected in (({}, "pass"), ({"member": 2}, "id-mismatch"), ({"time": 3}, "id-mismatch")):
        made(rig.out, **change)
        assert verdict(judged(rig, "a.xmf")) == expected
    made(rig.out, 8.1 + 1e-10)
    assert judged(rig, "a.xmf", tolerance=None).worst_key == "u (time=1, x=0.1, y=0.1, z=0.1)"


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_reader_that_crashes_takes_no_other_job_down(rig, jobs):
    """The reader is made to abort on one file, as its library might, when it has a temporary copy of it."""
    crashing = (
        "import os, sys\n"
        "def crash(event, words):\n"
        "    if event == 'open' and os.path.basename(str(words[0])) == 'copy':\n"
        "        os.abort()\n"
        "sys.addaudithook(crash)\n"
    )
    write(rig.root / "site/sitecustomize.py", crashing)
    for name, content in (("a", GOOD), ("b", vtu(plate(), plate())), ("c", GOOD)):
        rig.pair(f"{name}.vtu", content, content)
    rig.contract(kind="mesh", reference="*.vtu")
    (temporary := rig.root / "temporary").mkdir()
    environment = os.environ | {"PYTHONPATH": str(rig.root / "site"), "TMPDIR": str(temporary)}
    said = rig.process(*rig.arguments("verify", "--jobs", jobs), env=environment)
    said.expect(2, "2 passed, 1 failed", "environment", "b.vtu: cannot be read as a mesh (the reader crashed")
    assert not list(temporary.glob("gaugeblock-*"))  # on Windows, an idle reader's output has a name until it ends


def test_the_command_stops_a_reader_at_its_limit_and_goes_on(rig):
    """There the readers are forks, where the system allows."""
    endless = GOOD.replace('Name="p" NumberOfComponents="3"', f'Name="p" NumberOfComponents="{2**32}"')
    rig.pair("a.vtu", GOOD, endless).pair("b.vtu", GOOD, GOOD + " ").contract(kind="mesh", reference="*.vtu")
    said = rig.process(*rig.arguments("verify"), env=os.environ | {"GAUGEBLOCK_READER_SECONDS": "2"})
    said.expect(2, "1 passed, 1 failed", "stopped at its limit of 2 s")


def test_a_reader_outlives_the_folder_that_it_was_started_in(rig, monkeypatch):
    for folder in (rig.ref, rig.out):
        xdmf(folder, PLATE)
    apart._end_readers()
    (scratch := rig.root / "scratch").mkdir()
    monkeypatch.chdir(scratch)
    assert verdict(judged(rig, "a.xdmf")) == "pass"
    monkeypatch.chdir(rig.root)
    scratch.rmdir()
    assert verdict(judged(rig, "a.xdmf")) == "pass"


def test_a_reader_serves_many_calls_and_is_replaced_once_it_has_died(rig):
    path = str(write(rig.ref / "a.vtu", GOOD))
    with pytest.raises(JobError, match="label: cannot be read"):
        apart.read_apart("label", "vtk.legacy_reader:read", path)
    apart.read_apart("label", "vtk.xml_reader:read", path, {})
    reader = apart._idle[-1]
    apart.read_apart("label", "vtk.xml_reader:read", path, {})
    assert apart._idle[-1] is reader
    reader.process.kill()
    reader.process.wait()
    assert len(apart.read_apart("label", "vtk.xml_reader:read", path, {})[0].points) == 16


def test_a_missing_vtk_gives_its_install_command(rig):
    write(rig.root / "site/vtkmodules/__init__.py", "raise ImportError('not here')")
    rig.pair("a.vtu", GOOD, GOOD).contract(kind="mesh", reference="a.vtu")
    environment = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
    rig.process(*rig.arguments("verify"), env=environment).expect(2, "pip install 'gaugeblock[mesh]'")
