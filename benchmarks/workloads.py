"""The benchmark's inputs. Each maker writes one side; actual values differ from their references by about 1e-9."""

import gzip
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

TOLERANCE = {"absolute": 1e-8, "relative": 1e-6}
KEYS = [
    "step",
    "frame",
    "instance",
    "element_label",
    "integration_point",
    "section_point",
    "output_position",
    "component",
]
STRESS = {
    "key_columns": KEYS,
    "value_column": "value",
    "unit_column": "unit",
    "coordinate_system_column": "coordinate_system",
}
SIDES = ("reference", "actual", "faulty", "broken")  # faulty has one planted fault; in broken every value is wrong
_CHUNK = 1_000_000


def numbers(shape, side, seed=0):
    values = np.random.default_rng(seed).normal(size=shape) * 100
    if side != "reference":
        values *= 1 + np.random.default_rng(seed + 10_000).uniform(0.5, 1.5, shape) * (
            1e-2 if side == "broken" else 1e-9
        )
    if side == "faulty" and seed == 0:
        values.flat[values.size * 2 // 3] += 1
    return values


def _write_csv(target, table, delimiter=",", header=True):
    options = csv.WriteOptions(include_header=header, delimiter=delimiter, quoting_style="none", quoting_header="none")
    csv.write_csv(table, target, options)


def stress(folder, side, rows, shuffled=False, instance="PART-1-1"):
    values = numbers(rows, side)
    order = np.random.default_rng(1).permutation(rows) if shuffled and side != "reference" else np.arange(rows)
    with open(folder / "a.csv", "wb") as file:
        for start in range(0, rows, _CHUNK):
            i = order[start : start + _CHUNK]
            constants = ("Step-1", instance, "", "INTEGRATION_POINT", "GLOBAL", "MPa")
            step, part, section, position, system, unit = (pa.repeat(text, len(i)) for text in constants)
            component = pa.array(["S11", "S22", "S33", "S12", "S13", "S23"]).take(i % 6)
            columns = [step, i // 480_000 + 1, part, i // 48 % 10_000 + 1, i // 6 % 8 + 1, section, position, component]
            names = [*KEYS, "coordinate_system", "unit", "value"]
            _write_csv(file, pa.table([*columns, system, unit, values[i]], names), header=start == 0)


def shuffled(folder, side, rows):
    stress(folder, side, rows, shuffled=True)


def long_keys(folder, side, rows):
    names = compute.binary_join_element_wise(
        "/assembly/wing/rib/flange/" * 4, pa.array(np.arange(rows)).cast(pa.string()), ""
    )
    _write_csv(folder / "a.csv", pa.table({"path": names, "value": numbers(rows, side)}))


def wide(folder, side, rows, columns=20, name="a.csv", seed=0):
    _write_csv(folder / name, pa.table({f"c{n}": each for n, each in enumerate(numbers((columns, rows), side, seed))}))


def many_columns(folder, side, rows):
    wide(folder, side, rows, columns=2000)


def zipped(folder, side, rows):
    wide(folder, side, rows)
    with open(folder / "a.csv", "rb") as plain, gzip.open(folder / "a.csv.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    (folder / "a.csv").unlink()


def whitespace(folder, side, rows):
    np.savetxt(folder / "a.dat", numbers((rows, 20), side), "%19.12e", header=" ".join(f"c{n}" for n in range(20)))


def fortran(folder, side, rows):
    whitespace(folder, side, rows)
    (folder / "a.dat").write_bytes((folder / "a.dat").read_bytes().replace(b"e", b"D"))


def log(folder, side, lines):
    with open(folder / "a.log", "w") as file:
        for n, (energy, force, residual) in enumerate(numbers((lines, 3), side).tolist()):
            file.write(f"step {n} energy = {energy:.10e} force = {force:.10e} residual = {residual:.10e}\n")


def series(folder, side, count):
    values = numbers((count, 200), side).tolist()
    data = [{"name": f"series {n}", "index": list(range(200)), "values": each} for n, each in enumerate(values)]
    (folder / "a.json").write_text(json.dumps(data, separators=(",", ":")))


def netcdf(folder, side, steps):
    import netCDF4

    with netCDF4.Dataset(folder / "a.nc", "w") as file:
        for axis, size in (("time", steps), ("lat", 360), ("lon", 720)):
            file.createDimension(axis, size)
        for n, name in enumerate(("u", "v", "w", "t")):
            variable = file.createVariable(name, "f8", ("time", "lat", "lon"))
            for step in range(steps):
                variable[step] = numbers((360, 720), side, 4 * step + n)


def many_files(folder, side, count):
    for n in range(count):
        wide(folder, side, 100, columns=6, name=f"{n:05}.csv", seed=n)


def hexahedra(folder, side, size, is_renumbered=False):
    """A cube of hexahedra with a scalar and a vector at its points and a scalar in its cells, as VTK writes it."""
    from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import VTK_HEXAHEDRON, vtkCellArray, vtkUnstructuredGrid
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

    n = round(size ** (1 / 3))
    points = np.stack(np.meshgrid(*[np.linspace(0, 1, n)] * 3, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    if side != "reference":
        points *= 1 + np.random.default_rng(9).uniform(0.5, 1.5, points.shape) * 1e-9
    square = np.array([0, 1, n + 1, n])
    cells = np.arange(n**3).reshape(n, n, n)[:-1, :-1, :-1].reshape(-1, 1) + np.r_[square, square + n * n]
    point_order, cell_order = np.arange(len(points)), np.arange(len(cells))
    if is_renumbered and side != "reference":
        point_order, cell_order = map(np.random.default_rng(1).permutation, (point_order, cell_order))

    grid, listed, connectivity = vtkUnstructuredGrid(), vtkPoints(), vtkCellArray()
    listed.SetData(numpy_to_vtk(points[point_order], deep=True))
    corners = np.argsort(point_order)[cells[cell_order]].ravel()
    offsets = np.arange(0, len(corners) + 1, 8)
    connectivity.SetData(*(numpy_to_vtkIdTypeArray(each, deep=True) for each in (offsets, corners)))
    grid.SetPoints(listed)
    grid.SetCells(VTK_HEXAHEDRON, connectivity)
    for holder, name, values in (
        (grid.GetPointData(), "temperature", numbers(len(points), side)[point_order]),
        (grid.GetPointData(), "velocity", numbers(points.shape, side, 1)[point_order]),
        (grid.GetCellData(), "stress", numbers(len(cells), side, 2)[cell_order]),
    ):
        array = numpy_to_vtk(values, deep=True)
        array.SetName(name)
        holder.AddArray(array)
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetFileName(str(folder / "a.vtu"))
    writer.SetInputData(grid)
    writer.Write()


def renumbered_hexahedra(folder, side, size):
    hexahedra(folder, side, size, is_renumbered=True)


@dataclass
class Workload:
    title: str
    make: Callable
    size: int
    comparison: dict
    peer: str | None = None  # the fastest ready-made one
    goal: float | None = None
    memory_goal: int | None = None  # MB

    @property
    def reads_in_other_processes(self) -> bool:
        return self.comparison.get("kind") == "mesh"

    def prepare(self, data: Path, sides=SIDES[:3], scale=1.0) -> Path:
        size = max(1, int(self.size * scale))
        folder = data / f"{self.make.__name__}-{size}"
        for side in sides:
            if not (folder / side).exists():
                shutil.rmtree(unfinished := folder / "unfinished", ignore_errors=True)
                unfinished.mkdir(parents=True)
                self.make(unfinished, side, size)
                unfinished.rename(folder / side)
        contract = {"reference_root": "reference", "comparisons": {"q": {**self.comparison, "tolerance": TOLERANCE}}}
        (folder / "metadata.json").write_text(json.dumps(contract))
        return folder


_CSV = {"reference": "a.csv"}
_VTU = {"kind": "mesh", "reference": "a.vtu"}
MAIN = {
    "stress": Workload("Stress CSV, 2 M rows, 8 keys", stress, 2_000_000, _CSV | STRESS, "diffly-keyed", 3, 300),
    "shuffled": Workload("The same, actual rows shuffled", shuffled, 2_000_000, _CSV | STRESS, "diffly-keyed", 2, 500),
    "wide": Workload("Wide CSV, 500 k x 20 floats", wide, 500_000, _CSV, "diffly", 1.5, 200),
    "whitespace": Workload(
        "The same as whitespace columns", whitespace, 500_000, {"reference": "a.dat"}, "loadtxt", 2, 200
    ),
    "log": Workload(
        "Log, 300 k lines, 900 k floats", log, 300_000, {"kind": "text", "reference": "a.log"}, "numdiff", 4, 200
    ),
    "json": Workload(
        "JSON, 10 k series of 400 numbers",
        series,
        10_000,
        {"kind": "tree", "reference": "a.json"},
        "climate-ref",
        4,
        400,
    ),
    "netcdf": Workload(
        "NetCDF, 4 variables, 830 MB", netcdf, 100, {"kind": "array", "reference": "a.nc"}, "xarray", 3, 200
    ),
    "files": Workload("2,000 CSV files of 100 x 6", many_files, 2000, {"reference": "*.csv"}, "fieldcompare", 5, 200),
    "mesh": Workload("VTU, 1 M points, hexahedra, 3 fields", hexahedra, 1_000_000, _VTU, "fieldcompare-mesh", 2, 600),
    "renumbered": Workload(
        "The same, points and cells renumbered", renumbered_hexahedra, 1_000_000, _VTU, "fieldcompare-mesh", 5, 700
    ),
    "start-up": Workload("One 1,000-row table", stress, 1000, _CSV | STRESS, "diffly-keyed", 1, 120),
}
UNTUNED = {
    "long-keys": Workload("1 M rows with 110-byte keys", long_keys, 1_000_000, _CSV | {"key_columns": ["path"]}),
    "columns": Workload("5,000 rows x 2,000 columns", many_columns, 5000, _CSV),
    "gzip": Workload("Wide CSV as gzip", zipped, 500_000, {"reference": "a.csv.gz"}),
    "fortran": Workload("Whitespace columns with D exponents", fortran, 500_000, {"reference": "a.dat"}),
}
