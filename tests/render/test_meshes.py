"""Showing where a mesh fails: the drawing, and the file for a viewer."""

import json
import os
from html.parser import HTMLParser

import numpy as np
import pytest
from meshes import Exodus, Grid, box, compared, judged, plate, pvd, vtu
from rig import CLOSE, PROJECT, verdicts, write
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkConvertToPolyhedra
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader, vtkXMLUnstructuredGridWriter

from gaugeblock.figures import VIEW_SIDE

PLATE = plate(5)
QUARTER = VIEW_SIDE // 4


def opened(path):
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def values(holder, name):
    return vtk_to_numpy(holder.GetArray(name)).tolist()


def differences(rig, name="a.vtu", quantity="q", **keys):
    rig.contract({"comparisons": {quantity: {"kind": "mesh", "reference": name, "tolerance": CLOSE, **keys}}})
    return rig.run("verify", "--report-differences", "differences")


@pytest.mark.parametrize("tolerance", [CLOSE, {"mse": 1e-6}, CLOSE | {"scale": "peak"}])
def test_the_worst_step_is_drawn_and_written(rig, tolerance):
    pvd(rig.ref, dict.fromkeys((1.0, 2.0, 3.0), PLATE))
    worst = PLATE.changed("heat", [7, 13], [410.5, 320.5]).changed("stress", 0, 0.5000001)
    pvd(rig.out, {1.0: PLATE.changed("heat", 0, 301), 2.0: worst.renumbered(), 3.0: PLATE})
    drawing = judged(rig, "a.pvd", tolerance=tolerance).drawing
    [view] = drawing.views
    assert (drawing.time, len(view.edges), view.worst) == (2.0, 40, (2 * QUARTER, QUARTER))
    assert view.failing == [(2 * QUARTER, QUARTER), (3 * QUARTER, 2 * QUARTER)]
    differences(rig, "a.pvd", tolerance=tolerance).expect(1, f"differences: differences{os.sep}q.difference.vtu")
    grid = opened(rig.root / "differences/q.difference.vtu")
    assert vtk_to_numpy(grid.GetPoints().GetData()).tolist() == PLATE.points.tolist()
    assert values(grid.GetPointData(), "heat difference") == [{7: 100, 13: 1}.get(n, 0) for n in range(25)]
    assert values(grid.GetCellData(), "stress difference")[:2] == pytest.approx([1e-7, 0])
    assert values(grid.GetFieldData(), "TimeValue") == [2.0]


def test_each_copy_on_a_seam_of_the_reference_gets_the_difference(rig):
    rig.pair("a.vtu", vtu(PLATE.part(range(4)), PLATE.part(range(4, 16))), vtu(PLATE.changed("heat", 5, 310.5)))
    differences(rig).expect(1)
    found = values(opened(rig.root / "differences/q.difference.vtu").GetPointData(), "heat difference")
    assert found == [3 if n in (5, 10) else 0 for n in range(30)]


def test_polyhedra_and_cells_that_vtk_lacks_can_be_viewed(rig):
    for folder, grid in ((rig.ref, box()), (rig.out, box().changed("heat", 0, 1.5))):
        step, writer = vtkConvertToPolyhedra(), vtkXMLUnstructuredGridWriter()
        step.SetInputData(opened(write(folder / "a.vtu", vtu(grid))))
        writer.SetInputConnection(step.GetOutputPort())
        writer.SetFileName(str(folder / "a.vtu"))
        writer.Write()
        Exodus(folder / "a.e", Grid(grid.points, [(0, [0, 1, 3, 9, 13])], grid.on_points), "TETRA").file.close()
    differences(rig).expect(1)
    written = opened(rig.root / "differences/q.difference.vtu")
    assert [written.GetCell(n).GetNumberOfFaces() for n in range(8)] == [6] * 8
    differences(rig, "a.e").expect(1)
    assert opened(rig.root / "differences/q.difference.vtu").GetCellType(0) == 10


def test_the_file_stays_in_its_folder_replaces_nothing_else_and_goes_with_its_failure(rig):
    rig.pair("a.vtu", vtu(PLATE), vtu(PLATE.changed("heat", 0, 1.5)))
    differences(rig, quantity="../a <b>").expect(1)
    [path] = rig.root.rglob("*.difference.vtu")
    assert path.is_relative_to(rig.root / "differences")
    mine = write(rig.root / "differences/q.difference.vtu", "mine")
    differences(rig).expect(2, "would write over")
    rig.pair("a.vtu", None, vtu(PLATE))
    differences(rig).expect(0)
    differences(rig, quantity="../a <b>").expect(0)
    assert (mine.read_text(), path.exists()) == ("mine", False)


def test_other_geometry_and_values_that_are_no_numbers_are_marked(rig):
    assert compared(rig, PLATE, PLATE.with_cell(0, 9, [0, 5, 6, 1])).drawing.views[0].failing == [(100, 100)]
    assert compared(rig, PLATE, PLATE.changed("heat", 24, np.nan)).drawing.views[0].failing == [(800, 800)]
    assert compared(rig, PLATE, PLATE).drawing is None


def test_a_large_solid_is_three_outlines_in_a_small_report(rig):
    result = compared(rig, box(22), box(22).changed("heat", slice(None), 1.5))
    assert [(view.axes, bool(view.outline), view.edges) for view in result.drawing.views] == [
        (axes, True, []) for axes in ((0, 1), (0, 2), (1, 2))
    ]
    assert len(json.dumps(result.to_dict()["drawing"])) < 30_000


def test_the_page_draws_the_mesh_and_a_saved_report_draws_the_same(rig):
    rig.pair("a.vtu", vtu(PLATE), vtu(PLATE.changed("heat", [0, 7], 1.5))).contract(kind="mesh", reference="a.vtu")
    rig.run("verify", "--report-html", "a.html", "--report-json", "a.json").expect(1)
    rig.cli("report", "a.json", "--report-html", "b.html").expect(1)
    page, paths = (rig.root / "a.html").read_text(), {}
    parser = HTMLParser()
    parser.handle_starttag = lambda _, found: paths.update(
        {dict(found).get("class"): dict(found).get("d")} if "d" in dict(found) else {}
    )
    parser.feed(page)
    assert (paths["edges"].count("M"), paths["failing"].count("M")) == (40, 2)
    assert json.loads((rig.root / "a.json").read_text()) == rig.verify().to_dict()
    assert page == (rig.root / "b.html").read_text()


def test_a_report_from_before_drawings_still_opens(rig):
    rig.pair("a.csv", "x\n1.5\n", "x\n2.5\n").contract(reference="a.csv").run("verify", "--report-json", "a.json")
    saved = json.loads((rig.root / "a.json").read_text())
    del saved["quantities"][0]["drawing"]
    write(rig.root / "a.json", json.dumps(saved))
    rig.cli("report", "a.json", "--report-html", "a.html").expect(1, "tolerance-failure")


@pytest.mark.parametrize(("outputs", "expected"), [("outputs", "pass"), ("outputs-changed", "tolerance-failure")])
def test_a_real_solver_s_parallel_runs_against_its_serial_one(rig, outputs, expected):
    rig.metadata, rig.out = PROJECT / "manifests/references/bracket", PROJECT / "manifests" / outputs / "bracket"
    assert verdicts(rig.verify()) == {"heat": expected}
