"""Makes the examples' references and outputs again: `python manifests/solvers/regenerate.py`.

Needs CalculiX (`ccx`), LAMMPS (`lmp`), SciPy, gaugeblock with its `arrays` extra, and FEniCSx 0.11 with `mpirun`
(`FENICS_PYTHON` names its Python). Give the names of examples to make only those. Afterwards, seal the contracts with
`gaugeblock seal --metadata manifests/references --reason TEXT --made-here`.
"""

import csv
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import netCDF4
import numpy as np

SOLVERS = Path(__file__).parent
REFERENCES, OUTPUTS, CHANGED = (SOLVERS.parent / name for name in ("references", "outputs", "outputs-changed"))
BRICKS, LENGTHS = (5, 1, 2), (100, 10, 10)
BLOCK = re.compile(r"(displacements|stresses) .* time +(\S+)\n\n((?: +\d.*\n)+)")


def made(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def mesh(origin):
    """Moving the origin changes only the round-off, as another compiler might."""
    points = itertools.product(*(range(count + 1) for count in BRICKS))
    nodes = {point: n for n, point in enumerate(points, 1)}
    lines = ["*NODE, NSET=NALL"]
    for point, n in nodes.items():
        lines.append(
            ", ".join([str(n), *(str(origin + point[axis] * LENGTHS[axis] / BRICKS[axis]) for axis in range(3))])
        )
    corners = [(i, j, k) for k in (0, 1) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]
    elements = [
        ", ".join(map(str, [n, *(nodes[x + i, y + j, z + k] for i, j, k in corners)]))
        for n, (x, y, z) in enumerate(itertools.product(*map(range, BRICKS)), 1)
    ]
    lines += ["*ELEMENT, TYPE=C3D8I, ELSET=EALL", *elements]
    for name, x in (("CLAMP", 0), ("TIP", BRICKS[0])):
        lines += [f"*NSET, NSET={name}", *(f"{n}," for point, n in nodes.items() if point[0] == x)]
    return "\n".join(lines) + "\n"


def cantilever(folder, origin=0.0, modulus="210000."):
    with tempfile.TemporaryDirectory() as work:
        Path(work, "job.inp").write_text((SOLVERS / "cantilever.inp").read_text().replace("210000.", modulus))
        Path(work, "mesh.inp").write_text(mesh(origin))
        subprocess.run(["ccx", "job"], cwd=work, check=True, capture_output=True)
        printed = Path(work, "job.dat").read_text()
    tables = {
        "displacements": [["step", "node", "component", "coordinate_system", "unit", "value"]],
        "stresses": [["step", "element_label", "integration_point", "component", "coordinate_system", "unit", "value"]],
    }
    for quantity, time, lines in BLOCK.findall(printed):
        components, unit = ("U1 U2 U3", "mm") if quantity == "displacements" else ("S11 S22 S33 S12 S13 S23", "MPa")
        count = len(components.split())
        for cells in map(str.split, lines.splitlines()):
            for component, value in zip(components.split(), cells[-count:], strict=True):
                tables[quantity].append([f"Step-{float(time):.0f}", *cells[:-count], component, "GLOBAL", unit, value])
    for quantity, rows in tables.items():
        with open(made(folder / "extracted") / f"{quantity}.csv", "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


def argon(folder, skin):
    """Another neighbour-list skin changes the order in which forces are summed, and nothing else."""
    with tempfile.TemporaryDirectory() as work:
        shutil.copy(SOLVERS / "argon.lmp", work)
        subprocess.run(["lmp", "-in", "argon.lmp", "-var", "skin", skin], cwd=work, check=True, capture_output=True)
        for name in ("log.lammps", "diffusion.dat"):
            shutil.copy(Path(work, name), made(folder))


def liquid(folder, seed, temperature="1.0"):
    """Another seed gives another trajectory of the same liquid."""
    settings = ["-var", "seed", str(seed), "-var", "temperature", temperature]
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(
            ["lmp", "-in", SOLVERS.resolve() / "liquid.lmp", *settings], cwd=work, check=True, capture_output=True
        )
        shutil.copy(Path(work, "log.lammps"), made(folder))


def ball(folder, method, longest_step, restitution="0.8"):
    command = [sys.executable, SOLVERS / "ball.py", made(folder) / "ball.csv", method, longest_step, restitution]
    subprocess.run(command, check=True)


def bracket(folder, processes, conductivity="1.0"):
    for old in made(folder).glob("heat*"):
        old.unlink()
    solver = [os.environ.get("FENICS_PYTHON", "python3"), SOLVERS / "bracket.py", folder, conductivity]
    subprocess.run(["mpirun", "-n", str(processes), *solver], check=True)


def heated_plate(root, dtype_of_sum):
    """A plate that cools by explicit diffusion, written in the shapes that the other kinds compare."""
    x, y = np.linspace(0, 1, 24), np.linspace(0, 0.5, 12)
    plate = 300 + 50 * np.exp(-40 * ((x - 0.3) ** 2 + (y[:, None] - 0.2) ** 2))
    frames = [plate]
    for _ in range(6):
        around = [np.roll(frames[-1], shift, axis) for axis in (0, 1) for shift in (1, -1)]
        frames.append(0.2 * (frames[-1] + np.sum(around, axis=0, dtype=dtype_of_sum)).astype(float))

    with netCDF4.Dataset(made(root / "field") / "plate.nc", "w", format="NETCDF3_CLASSIC") as file:
        for axis, values in (("time", np.arange(7.0)), ("y", y), ("x", x)):
            file.createDimension(axis, len(values))
            file.createVariable(axis, "f8", (axis,))[:] = values
        temperature = file.createVariable("temperature", "f8", ("time", "y", "x"))
        temperature.units, temperature[:] = "K", frames

    peaks = [float(frame.max()) for frame in frames]
    summary = {
        "cells": plate.size,
        "peak_K": peaks,
        "mean_K": float(frames[-1].mean()),
        "sum_in": dtype_of_sum.__name__,
    }
    (made(root / "summary") / "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
    (made(root / "checkpoint/state") / "grid.bin").write_bytes(np.concatenate([x, y]).astype("<f8").tobytes())
    (root / "checkpoint/state/step.txt").write_text(f"{len(frames) - 1}\n")

    rows = [
        f"{step},{peak!r},{float(frame.mean())!r}\n"
        for step, (peak, frame) in enumerate(zip(peaks, frames, strict=True))
    ]
    histories = {"restart/full.csv": rows}
    if root != REFERENCES:
        histories = {"restart/first.csv": rows[:4], "restart/second.csv": rows[3:], "balance/history.csv": rows}
    for name, part in histories.items():
        (made((root / name).parent) / Path(name).name).write_text("step,peak,mean\n" + "".join(part))


RUNS = {
    cantilever: [
        (REFERENCES / "cantilever",),
        (OUTPUTS / "cantilever", 0.375),
        (CHANGED / "cantilever", 0.0, "200000."),
    ],
    argon: [(REFERENCES / "argon", "0.3"), (OUTPUTS / "argon", "0.4")],
    liquid: [
        (REFERENCES / "liquid", 1),
        (OUTPUTS / "liquid", 2),
        (OUTPUTS / "liquid/third-seed", 3),
        (CHANGED / "liquid", 4, "1.05"),
    ],
    ball: [
        (REFERENCES / "ball", "RK45", "0.01"),
        (OUTPUTS / "ball", "BDF", "0.008"),
        (CHANGED / "ball", "BDF", "0.008", "0.799"),
    ],
    bracket: [(REFERENCES / "bracket", 1), (OUTPUTS / "bracket", 3), (CHANGED / "bracket", 2, "1.001")],
    heated_plate: [(REFERENCES, np.longdouble), (OUTPUTS, np.float64)],
}

if __name__ == "__main__":
    for example, runs in RUNS.items():
        if example.__name__ in sys.argv[1:] or not sys.argv[1:]:
            for arguments in runs:
                example(*arguments)
