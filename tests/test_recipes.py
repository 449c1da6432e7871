"""Each recipe of the manual passes a good rerun, and fails what it should."""

import re
import shutil
import subprocess
import sys

import netCDF4
import pytest
from rig import PROJECT, verdicts, write

MANIFESTS = PROJECT / "manifests"


def recipe(title):
    page = (PROJECT / "docs/recipes.md").read_text("utf-8")
    return re.search(rf"^## {title}\n\n```\w+\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[1]


def failures(rig):
    return {name for name, verdict in verdicts(rig.verify()).items() if verdict != "pass"}


@pytest.mark.parametrize(
    ("run", "failing"),
    [("second", set()), ("third", set()), ("stiffer", {"reports:beam.dat.ref", "fields:beam.frd.ref"})],
)
def test_a_calculix_suite(rig, run, failing):
    for name in ("beam.dat", "beam.frd"):
        shutil.copy(MANIFESTS / "runs/first" / name, rig.ref / f"{name}.ref")
        shutil.copy(MANIFESTS / "runs" / run / name, rig.out)
    assert failures(rig.yaml(recipe("A CalculiX suite"))) == failing


REPORT = """
********************************************************************************
Field Output Report, written Tue Jun  4 10:00:00 2024

   ODB: C:/Temp/plate.odb
   Step: Step-1
   Frame: Increment      1: Step Time =    1.000

Field Output reported at nodes for part: PLATE-1

            Node            U.U1
           Label          @Loc 1
---------------------------------
               1              0.
               2     125.000E-06
               3     2.50000E-03


  Maximum            2.50000E-03
    At Node                    3
"""


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        ("Tue Jun  4 10", "Wed Jun  5 11", True),
        ("C:/Temp", "D:/work", True),
        ("125.000E", "125.001E", True),
        ("125.000E", "125.100E", False),
        ("=    1.000", "=    0.500", False),
    ],
)
def test_an_abaqus_report(rig, old, new, passes):
    rig.pair("plate.rpt", REPORT, REPORT.replace(old, new)).yaml(recipe("An Abaqus report"))
    assert failures(rig) == (set() if passes else {"displacements"})


@pytest.mark.parametrize(
    ("title", "example", "name"),
    [("A mesh on any number of processes", "bracket", "heat"), ("System simulation", "ball", "ball")],
)
@pytest.mark.parametrize("outputs", ["outputs", "outputs-changed"])
def test_the_recipes_of_the_examples(rig, title, example, name, outputs):
    shutil.copytree(MANIFESTS / "references" / example, rig.ref, dirs_exist_ok=True)
    shutil.copytree(MANIFESTS / outputs / example, rig.out, dirs_exist_ok=True)
    assert failures(rig.yaml(recipe(title))) == (set() if outputs == "outputs" else {name})


def frame(step, atoms):
    box = "0 6.8399e+00\n" * 3
    head = f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n{box}"
    return f"{head}ITEM: ATOMS id type x y z\n{atoms}"


DUMP = frame(0, "1 1 0 0 0\n2 1 0.85 0.85 0\n") + frame(100, "1 1 0.1 0.2 0.3\n2 1 0.9 0.8 6.7\n")


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("1 1 0.1 0.2 0.3\n2 1 0.9 0.8 6.7", "2 1 0.9 0.8 6.70001\n1 1 0.1 0.2 0.3", set()),
        ("6.7\n", "6.6\n", {"atoms"}),
        ("6.8399", "6.9399", {"frames"}),
        ("\n100\n", "\n200\n", {"frames"}),
        ("x y z", "xs ys zs", {"frames"}),
    ],
)
def test_molecular_dynamics(rig, old, new, failing):
    logs = ((MANIFESTS / side / "argon/log.lammps").read_text() for side in ("references", "outputs"))
    rig.pair("log.lammps", *logs).pair("dump.lammpstrj", DUMP, DUMP.replace(old, new))
    assert failures(rig.yaml(recipe("Molecular dynamics"))) == failing


def test_climate_data(rig):
    for side, folder in (("references", rig.ref), ("outputs", rig.out)):
        write(folder / "2024/plate.nc", (MANIFESTS / side / "field/plate.nc").read_bytes())
    with netCDF4.Dataset(rig.out / "2024/plate.nc", "a") as file:
        file.history = "made today"
    assert failures(rig.yaml(recipe("Climate data"))) == set()
    with netCDF4.Dataset(rig.out / "2024/plate.nc", "a") as file:
        file["temperature"][3, 2, 1] += 0.01
    assert failures(rig) == {"monthly means:2024/plate.nc"}


def test_a_python_library(rig):
    def exit_code(code, *options):
        write(rig.root / "test_modes.py", code)
        command = [sys.executable, "-B", "-m", "pytest", "-q", "test_modes.py", *options]
        return subprocess.run(command, cwd=rig.root, capture_output=True, check=False).returncode

    code = recipe("A Python library")
    assert exit_code(code, "--gaugeblock-accept") == 0
    assert exit_code(code.replace("check(shapes", "check(shapes * [1, -1]")) == 0
    assert exit_code(code.replace("3.0", "3.001")) == 1
