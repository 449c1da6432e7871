"""`diff` and `init` on folders in which some files are only parts of a mesh."""

import h5py
import yaml
from meshes import plate, pvtu, vtk_file, vtu, xdmf
from rig import verdicts, write

PLATE = plate()


def test_diff_compares_the_pieces_through_their_index_and_any_other_file_alone(rig):
    pvtu(rig.ref, PLATE)
    pvtu(rig.out, PLATE.part(range(3)), PLATE.part(range(3, 9)))
    rig.cli("diff", rig.ref, rig.out).expect(0, "1 passed")
    write(rig.ref / "a_1.vtu", vtu(PLATE))
    rig.cli("diff", rig.ref, rig.out).expect(1, "FAIL a_1.vtu")


def test_indexes_that_name_each_other_are_still_compared(rig):
    rig.pair("a.csv", "x\n1\n", "x\n1\n")
    for name, other in ("ab", "ba"):
        text = vtk_file("Collection", f'<DataSet file="{other}.pvd"/>')
        rig.pair(f"{name}.pvd", text, text)
    rig.cli("diff", rig.ref, rig.out).expect(2, "names itself")


def test_heavy_data_is_compared_alone_only_if_it_holds_more_than_the_mesh(rig):
    xdmf(rig.ref, PLATE)
    xdmf(rig.out, PLATE.renumbered())
    rig.cli("diff", rig.ref, rig.out).expect(0, "1 passed")
    for folder, energy in ((rig.ref, 1.5), (rig.out, 2.5)):
        xdmf(folder, PLATE)
        with h5py.File(folder / "a.h5", "a") as file:
            file["energy"] = energy
    rig.cli("diff", rig.ref, rig.out).expect(1, "FAIL a.h5", "energy in a.h5: the XDMF file does not name it")


def test_init_drafts_a_contract_that_holds_for_another_partition(rig):
    pvtu(rig.ref, PLATE.part(range(3)), PLATE.part(range(3, 9)))
    pvtu(rig.out, PLATE)
    for name in ("b.vtu", "c.vtu"):
        rig.pair(name, vtu(PLATE), vtu(PLATE.renumbered()))
    rig.cli("init", rig.ref).expect(0, "3 comparisons, 5 references sealed")
    rig.metadata = rig.ref / "metadata.yaml"
    assert {each["kind"] for each in yaml.safe_load(rig.metadata.read_text())["comparisons"].values()} == {"mesh"}
    assert set(verdicts(rig.verify()).values()) == {"pass"}
