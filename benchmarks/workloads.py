"""What is timed: each input with its contract, its peers and its goals."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inputs import SIDES, arrays, other_shapes, other_tables, tables, texts

TOLERANCE = {"absolute": 1e-8, "relative": 1e-6}


@dataclass
class Workload:
    title: str
    make: Callable
    size: int
    comparison: dict
    peers: str = ""  # their names in peers.py; the fastest one counts
    goal: float | None = None  # times the speed of the peer
    memory_goal: int | None = None  # MB
    command: str = "verify"
    exit_code: int = 0

    @property
    def reads_in_other_processes(self) -> bool:
        return self.comparison.get("kind") in ("mesh", "array")

    @property
    def growth_sides(self) -> tuple[str, ...]:
        has_a_passing_run = self.command == "verify" and not self.exit_code
        return ("reference", "actual", "broken") if has_a_passing_run else ("reference", "actual")

    def prepare(self, data: Path, sides=SIDES[:3], scale=1.0) -> Path:
        """Writes the sides that `data` does not have yet, and the contract."""
        size = max(1, int(self.size * scale))
        folder = data / f"{self.make.__name__}-{size}"
        folder.mkdir(parents=True, exist_ok=True)
        for side in sides:
            if not (folder / side).exists():
                unfinished = Path(tempfile.mkdtemp(dir=folder))
                self.make(unfinished, side, size)
                unfinished.rename(folder / side)
        contract = {"reference_root": "reference", "comparisons": {"q": {"tolerance": TOLERANCE, **self.comparison}}}
        (folder / "metadata.json").write_text(json.dumps(contract))
        return folder


_CSV = {"reference": "a.csv"}
_STRESS = _CSV | {
    "key_columns": tables.KEYS,
    "value_column": "value",
    "unit_column": "unit",
    "coordinate_system_column": "coordinate_system",
}
_R = _CSV | {"key_columns": ["id"], "nonfinite": "match"}
_TUBE = _CSV | {"interpolate": "t", "key_tolerances": {"t": {"absolute": 1e-3}}, "tolerance": {"absolute": 1e-3}}
_PARQUET = {"reference": "a.parquet", "key_columns": ["id"]}
_COLUMNS = {"reference": "a.dat"}
_DUMP = {"reference": "a.dump", "read": {"start": "^ITEM: ATOMS", "end": "^ITEM: TIMESTEP", "occurrence": "all"}}
_LOG = {"kind": "text", "reference": "a.log"}
_REPORT = _LOG | {"headings": ["^Block"], "ignore_lines": ["^Elapsed"]}
_JSON = {"kind": "tree", "reference": "a.json"}
_NETCDF = {"kind": "array", "reference": "a.nc"}
_HDF5 = {"kind": "array", "reference": "a.h5"}
_VTU = {"kind": "mesh", "reference": "a.vtu"}

# fmt: off
WITH_PEERS = {
    "stress": Workload("Stress CSV, 2 M rows, 8 keys", tables.stress, 2_000_000, _STRESS, "diffly", 4, 200),
    "shuffled": Workload("The same, actual rows shuffled", tables.shuffled, 2_000_000, _STRESS, "diffly", 2.5, 400),
    "wide": Workload("Wide CSV, 500 k x 20 floats", tables.wide, 500_000, _CSV, "diffly", 1.5, 200),
    "same": Workload("The same, with equal bytes on both sides", tables.same_bytes, 500_000, _CSV, "diffly", 2, 200),
    "whitespace": Workload(
        "The same as whitespace columns", tables.whitespace, 500_000, _COLUMNS, "loadtxt pandas", 3, 200),
    "r": Workload("CSV as R saves it, 500 k x 10", tables.saved_by_r, 500_000, _R, "diffly", 1.2, 200),
    "parquet": Workload("Parquet, 5 M x 10, one key", tables.keyed_parquet, 5_000_000, _PARQUET, "diffly", 3, 300),
    "files": Workload(
        "2,000 CSV files of 100 x 6", tables.many_files, 2000, {"reference": "*.csv"}, "fieldcompare", 8, 200),
    "start-up": Workload("One 1,000-row table", tables.stress, 1000, _STRESS, "diffly", 1, 120),
    "tube": Workload("A tube, 1 M samples against 900 k", tables.curve, 1_000_000, _TUBE, "pyfunnel", 6, 300),
    "log": Workload("Log, 300 k lines, 900 k floats", texts.log, 300_000, _LOG, "numdiff", 12, 200),
    "report": Workload("Report of 400 blocks, 1.2 M floats", texts.report, 400, _REPORT, "numdiff", 12, 200),
    "json": Workload("JSON, 10 k series of 400 numbers", texts.series, 10_000, _JSON, "climate-ref", 5, 300),
    "records": Workload("JSON, 200 k small nested records", texts.records, 200_000, _JSON, "climate-ref", 3, 400),
    "netcdf": Workload("NetCDF, 4 variables, 830 MB", arrays.netcdf, 100, _NETCDF, "xarray", 4, 200),
    "deflated": Workload("NetCDF, deflated float32, 250 MB", arrays.deflated_netcdf, 240, _NETCDF, "xarray", 2.2, 200),
    "hdf5": Workload("HDF5, 10,000 datasets of 50 values", arrays.datasets, 10_000, _HDF5, "h5diff", 0.7, 200),
    "mesh": Workload("VTU, 1 M points, hexahedra, 3 fields", arrays.hexahedra, 1_000_000, _VTU, "fieldcompare", 2, 600),
    "renumbered": Workload(
        "The same, points and cells renumbered", arrays.renumbered_hexahedra, 1_000_000, _VTU, "fieldcompare", 5, 700),
}
OTHER_TABLES = {
    "commas": Workload("CSV with decimal commas, 500 k x 10", other_tables.decimal_commas, 500_000, _CSV, "diffly"),
    "dates": Workload(
        "TSV keyed by a date, with text, 500 k x 9", other_tables.dates_and_text, 500_000,
        {"reference": "a.tsv", "key_columns": ["when"]}, "diffly"),
    "typed": Workload("The same as Parquet, 2 M rows", other_tables.typed_parquet, 2_000_000,
        {"reference": "a.parquet", "key_columns": ["when"]}, "diffly"),
    "lists": Workload("Parquet, 300 k lists of 3", other_tables.vectors_in_parquet, 300_000, _PARQUET, "diffly"),
    "gzip": Workload("Wide CSV as gzip", tables.zipped, 500_000, {"reference": "a.csv.gz"}, "diffly"),
    "columns": Workload("5,000 rows x 2,000 columns", tables.many_columns, 5000, _CSV, "diffly"),
    "jsonl": Workload("JSON Lines, 500 k x 5", other_tables.json_lines, 500_000, {"reference": "a.jsonl"}, "diffly"),
    "xlsx": Workload("A workbook, 30 k x 10", other_tables.workbook, 30_000, {"reference": "a.xlsx"}, "diffly"),
    "window": Workload(
        "A window on 1 M rows", other_tables.history, 1_000_000, _CSV | {"window": {"time": [100, None]}}, "diffly"),
    "numeric-key": Workload(
        "1 M rows with a numeric key", other_tables.history, 1_000_000,
        _CSV | {"key_columns": ["time"], "key_tolerances": {"time": {"absolute": 1e-6}}}, "diffly"),
    "padded": Workload("Padded commas under comments, 500 k x 8", other_tables.padded, 500_000, _COLUMNS, "loadtxt"),
    "paged": Workload("A listing of 4,000 pages", other_tables.paged, 200_000, _COLUMNS, "numdiff"),
    "xyz": Workload("xyz, 2,000 frames of 100 atoms", other_tables.trajectory, 2000, {"reference": "a.xyz"}, "numdiff"),
    "commented": Workload(
        "500 files of commented columns", other_tables.commented_files, 500, {"reference": "*.dat"}, "loadtxt"),
    "durations": Workload("300 k rows with two durations", other_tables.durations, 300_000, _CSV, "diffly"),
    "day-first": Workload(
        "300 k rows keyed by a stated date format", other_tables.day_first_dates, 300_000,
        _CSV | {"key_columns": ["when"], "read": {"dates": other_tables.DAY_FIRST}}, "diffly"),
    "complex": Workload("Complex columns, 200 k x 2", other_tables.complex_cells, 200_000, _COLUMNS, "loadtxt"),
    "structs": Workload(
        "Parquet, 1 M records and lists of integers", other_tables.records_in_parquet, 1_000_000, _PARQUET, "diffly"),
    "gnuplot": Workload(
        "500 k rows, a blank line after every 20", other_tables.surface_for_gnuplot, 500_000, _COLUMNS, "loadtxt"),
    "dump": Workload("A dump of 2,000 marked-out parts", other_tables.dump, 2000, _DUMP, "numdiff"),
}
OTHER_SHAPES = {
    "xml": Workload(
        "XML, 50 k steps of 4 elements", other_shapes.xml_results, 50_000,
        {"kind": "tree", "reference": "a.xml"}, "ElementTree"),
    "yaml": Workload(
        "YAML, 20 k records", other_shapes.yaml_results, 20_000, {"kind": "tree", "reference": "a.yaml"}, "PyYAML"),
    "masked": Workload(
        "Log, 300 k lines, each with a masked time", other_shapes.stamped_log, 300_000,
        _LOG | {"mask": [r"^\[[0-9:]+\]"]}, "numdiff"),
    "attributes": Workload("HDF5, 2,000 datasets with 10 attributes", other_shapes.attributes, 2000, _HDF5, "h5diff"),
    "zarr": Workload(
        "Zarr, 4 variables in 400 chunks, 200 MB", other_shapes.zarr_store, 100,
        {"kind": "array", "reference": "a.zarr"}, "xarray"),
    "npz": Workload(
        "npz, 200 deflated arrays, 100 MB", other_shapes.npz_archive, 200,
        {"kind": "array", "reference": "a.npz"}, "NumPy"),
    "netcdf-files": Workload(
        "200 small NetCDF files", other_shapes.small_netcdf_files, 200, _NETCDF | {"reference": "*.nc"}, "xarray"),
    "small-mesh": Workload("VTU, 1,000 points", arrays.hexahedra, 1000, _VTU, "fieldcompare"),
    "pvd": Workload(
        "A .pvd of 200 such steps", other_shapes.mesh_series, 200, _VTU | {"reference": "a.pvd"}, "fieldcompare"),
    "exodus": Workload(
        "Exodus, 2,000 steps of 121 nodes, 10 results", other_shapes.exodus_history, 2000,
        _VTU | {"reference": "a.e"}, "xarray"),
}
GROWTH_ONLY = {
    "components": Workload(
        "400,000 values of a `component` key", tables.components, 400_000,
        _CSV | {"key_columns": ["component"], "value_column": "value"}),
    "long-keys": Workload("1 M rows with 110-byte keys", tables.long_keys, 1_000_000, _CSV | {"key_columns": ["path"]}),
    "fortran": Workload("Whitespace columns with D exponents", tables.fortran, 500_000, _COLUMNS),
    "inserted": Workload("1 M log lines, 5 inserted", texts.log_with_insertions, 1_000_000, _LOG, exit_code=1),
    "one-line": Workload("One JSON line of 30 MB as `text`", texts.one_line, 1_500_000, _JSON | {"kind": "text"}),
    "init": Workload("`init` on 4,000 folders", tables.small_folders, 4000, {}, command="init"),
    "diff": Workload("`diff` on 20,000 small files", tables.small_folders, 20_000, {}, command="diff"),
}
# fmt: on
WORKLOADS = WITH_PEERS | OTHER_TABLES | OTHER_SHAPES | GROWTH_ONLY
