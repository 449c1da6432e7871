"""Exodus files as meshes."""

import numpy as np
import pytest
from meshes import Exodus, Grid, box, filled, judged, plate, pvd, vtu
from rig import CLOSE, verdict, write
from vtkmodules.vtkCommonDataModel import vtkGenericCell
from vtkmodules.vtkIOExodus import vtkExodusIIReader
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

BOX = box().with_fields(on_cells={"block": np.arange(8) // 4 + 10})


def model(path, grid=BOX, nodes_at=0, sides_at=2, energy=1.5, load=1.0, pressure=1.0, form="NETCDF3_64BIT_OFFSET"):
    with Exodus(path, grid, form=form) as file:
        nodes = np.flatnonzero(grid.points[:, 0] == nodes_at)
        file.node_set(nodes, grid.points[nodes, 1] + load)
        corners = file.side_set(lambda points: points[:, 1] == sides_at)
        file.put("dist_fact_ss1", "num_df_ss1", np.full(corners.size, 2.0))
        file.names("name_sset_var", "num_sset_var", ["pressure"])
        file.put(
            "vals_sset_var1ss1",
            "time_step num_side_ss1",
            file.history(pressure + grid.points[corners].sum(axis=(1, 2))),
        )
        file.names("name_glo_var", "num_glo_var", ["mass", "energy"])
        file.put("vals_glo_var", "time_step num_glo_var", [[1.0, 1.0], [1.0, energy]])
        file.put(
            "node_num_map", "num_nodes", np.random.default_rng(len(str(path)) + ord(str(path)[-5])).permutation(27)
        )


@pytest.mark.parametrize(
    ("change", "expected", "place"),
    [
        ({}, "pass", ""),
        ({"form": "NETCDF4"}, "pass", ""),
        ({"grid": BOX.changed("heat", 26, 1.5)}, "tolerance-failure", "heat (time=1, x=2, y=2, z=2)"),
        ({"grid": BOX.changed("stress", 7, 1.5)}, "tolerance-failure", "stress (time=1, cell at x=1.5, y=1.5, z=1.5)"),
        ({"grid": BOX.changed("block", 3, 11)}, "content-mismatch", "block (time=0.5, cell at x=1.5, y=1.5, z=0.5)"),
        ({"energy": 2.5}, "tolerance-failure", "energy (time=1)"),
        ({"nodes_at": 1}, "id-mismatch", "node set 3"),
        ({"sides_at": 0}, "id-mismatch", "side set 4"),
        ({"load": 3.0}, "tolerance-failure", "distribution factors (node set 3)"),
        ({"pressure": 3.0}, "tolerance-failure", "pressure (side set 4)"),
    ],
)
def test_blocks_sets_and_results_in_any_order(rig, change, expected, place):
    model(rig.ref / "a.e")
    model(rig.out / "a.e", **change | {"grid": change.get("grid", BOX).renumbered().turned()})
    result = judged(rig, "a.e")
    assert (verdict(result), result.worst_key.startswith(place)) == (expected, True)
    assert "info_records" in str(result.unchecked) and "node_num_map" in str(result.unchecked)


def test_a_side_belongs_to_one_of_the_two_elements_that_meet_there(rig):
    for folder, element, side in ((rig.ref, 1, 2), (rig.out, 2, 4)):
        with Exodus(folder / "a.e", box()) as file:
            file.put("ss_prop1", "num_side_sets", [4])
            file.put("elem_ss1", "num_side_ss1", [element])
            file.put("side_ss1", "num_side_ss1", [side])
    assert verdict(judged(rig, "a.e")) == "id-mismatch"
    assert verdict(judged(rig, "a.e", ignore="side set *")) == "pass"


def test_a_plane_mesh_equals_the_same_in_another_format(rig):
    Exodus(rig.ref / "a.e", plate(), "QUAD4", times=[1.0], dimensions=2).file.close()
    pvd(rig.out, {1.0: plate().renumbered()})
    assert verdict(judged(rig, "a.e", actual="a.pvd")) == "pass"
    write(rig.out / "a.vtu", vtu(plate().moved(slice(None), [0, 0, 1])))
    assert verdict(judged(rig, "a.e", actual="a.vtu")) == "id-mismatch"


@pytest.mark.parametrize(
    ("element", "sort"),
    [("HEX20", 25), ("HEX27", 29), ("TETRA10", 24), ("WEDGE15", 26), ("WEDGE", 13), ("PYRAMID13", 27)],
)
def test_nodes_are_in_the_order_that_vtk_s_own_reader_gives(rig, element, sort):
    cell = vtkGenericCell()
    cell.SetCellType(sort)
    count = cell.GetNumberOfPoints()
    grid = Grid(np.random.default_rng(0).uniform(size=(count, 3)).round(2), [(sort, list(range(count)))])
    with Exodus(rig.ref / "a.e", grid, element, times=[1.0]) as file:
        file.file.setncatts({"version": np.float32(8.1), "file_size": 1})
        file.put("eb_status", "num_el_blk", [1])
    reader, writer = vtkExodusIIReader(), vtkXMLUnstructuredGridWriter()
    reader.SetFileName(str(rig.ref / "a.e"))
    reader.Update()
    converted = reader.GetOutput().GetBlock(0).GetBlock(0)
    converted.GetFieldData().Initialize()
    writer.SetInputData(converted)
    writer.SetFileName(str(rig.out / "a.vtu"))
    writer.Write()
    assert verdict(judged(rig, "a.e", actual="a.vtu", ignore="ObjectId")) == "pass"


def test_the_components_of_a_vector_share_a_peak(rig):
    for folder, noise in ((rig.ref, 0), (rig.out, 1e-9)):
        grid = box().with_fields({"disp_x": np.arange(27.0), "disp_y": np.zeros(27) + noise})
        Exodus(folder / "a.e", grid, times=[1.0]).file.close()
    assert judged(rig, "a.e").worst_component == "disp_y"
    assert verdict(judged(rig, "a.e", tolerance=CLOSE | {"scale": "peak"})) == "pass"


def test_what_has_no_place_in_a_mesh_is_compared_as_it_is_stored(rig):
    def made(folder, grid=BOX, edges=(1, 2), thickness=0.5, name="steel", element="HEX8", radius=1.5):
        with Exodus(folder / "a.e", grid, element) as file:
            file.put("edge_es1", "num_edge_es1", edges)
            file.put("attrib1", "num_el_in_blk1 num_att_in_blk1", np.full((4, 1), thickness))
            file.names("eb_names", "num_el_blk", [name, "rubber"])
            file.file.radius = radius

    made(rig.ref)
    for change, expected in [
        ({"element": "hex"}, "pass"),
        ({"edges": (1, 3)}, "tolerance-failure"),
        ({"thickness": 0.7}, "tolerance-failure"),
        ({"name": "iron"}, "content-mismatch"),
        ({"radius": 2.5}, "content-mismatch"),
        ({"grid": BOX.turned()}, "schema-mismatch"),
    ]:
        made(rig.out, **change)
        assert verdict(judged(rig, "a.e")) == expected


def test_a_shell_is_no_plane_element(rig):
    for folder, element in ((rig.ref, "QUAD4"), (rig.out, "SHELL4")):
        Exodus(folder / "a.e", plate(), element).file.close()
    assert verdict(judged(rig, "a.e")) == "content-mismatch"


def test_polygons_and_polyhedra(rig):
    def made(folder, faces):
        corners = filled([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [])
        with Exodus(folder / "a.e", Grid(corners.points, [(0, [0, 1, 2])], corners.on_points), "nsided") as file:
            file.file.renameVariable("connect1", "unused")
            file.file.renameVariable("eb_prop1", "unused too")
            file.file.renameDimension("num_el_blk", "one")
            file.put("eb_prop1", "num_el_blk", [1, 2])
            file.put("connect1", "num_nodes_in_1", faces[0] if faces[0][0] == 1 else [2, 1, 3])
            file.put("ebepecnt1", "one", [3])
            file.sizes(num_fa_blk=1)
            file.put("fbconn1", "num_nodes_of_faces", np.ravel(faces))
            file.put("fbepecnt1", "four", [3] * 4)
            file.put("facconn2", "four", [1, 2, 3, 4])
            file.put("ebepecnt2", "one", [4])

    faces = [[1, 3, 2], [1, 2, 4], [2, 3, 4], [3, 1, 4]]
    made(rig.ref, faces)
    made(rig.out, faces[::-1])
    assert verdict(judged(rig, "a.e", ignore="unused*")) == "pass"
    made(rig.out, [*faces[:3], faces[3][::-1]])
    assert verdict(judged(rig, "a.e", ignore="unused*")) == "id-mismatch"


def test_a_file_that_is_cut_off_or_has_unwritten_values_fails(rig):
    model(rig.ref / "a.e")
    content = (rig.ref / "a.e").read_bytes()
    result = judged(rig.pair("a.e", content[:-40], content[:-40]), "a.e")
    assert (verdict(result), "a.e" in result.message) == ("environment", True)
    for folder in (rig.ref, rig.out):
        with Exodus(folder / "a.e", box()) as file:
            file.file["time_whole"][2] = 2.0
    assert verdict(judged(rig, "a.e")) == "nonfinite-result"
