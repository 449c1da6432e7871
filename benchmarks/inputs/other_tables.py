"""Tables of other shapes than those with goals, to show where the speed holds and where it does not."""

import json
from datetime import timedelta

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from . import numbers
from .tables import write_csv_file

DAY_FIRST = "%d/%m/%Y %H:%M:%S"


def _measurements(side, rows, columns=6):
    return {f"c{n}": each for n, each in enumerate(numbers((columns, rows), side))}


def _instants(rows):
    return np.datetime64("2024-01-01T00:00:00") + np.arange(rows)


def _events(side, rows):
    sites = pa.array(["north field", "river bank", "ridge"]).take(np.arange(rows) % 3)
    return {"when": _instants(rows), "site": sites, "is_valid": np.arange(rows) % 7 > 0, **_measurements(side, rows)}


def decimal_commas(folder, side, rows):
    write_csv_file(folder / "a.csv", pa.table(_measurements(side, rows, 10)), ";")
    (folder / "a.csv").write_bytes((folder / "a.csv").read_bytes().replace(b".", b","))


def dates_and_text(folder, side, rows):
    write_csv_file(folder / "a.tsv", pa.table(_events(side, rows)), "\t")


def typed_parquet(folder, side, rows):
    parquet.write_table(pa.table(_events(side, rows)), folder / "a.parquet")


def vectors_in_parquet(folder, side, rows):
    vectors = pa.ListArray.from_arrays(np.arange(0, 3 * rows + 1, 3, np.int32), numbers(3 * rows, side))
    parquet.write_table(pa.table({"id": np.arange(rows), "velocity": vectors}), folder / "a.parquet")


def json_lines(folder, side, rows):
    with open(folder / "a.jsonl", "w") as file:
        for n, (loss, rate, norm) in enumerate(numbers((rows, 3), side).tolist()):
            file.write(json.dumps({"step": n, "phase": "train", "loss": loss, "rate": rate, "norm": norm}) + "\n")


def workbook(folder, side, rows):
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append([f"c{n}" for n in range(10)])
    for row in numbers((rows, 10), side).tolist():
        sheet.append(row)
    book.save(folder / "a.xlsx")


def history(folder, side, rows):
    write_csv_file(folder / "a.csv", pa.table({"time": (np.arange(rows) + 0.5) / 8, **_measurements(side, rows, 4)}))


def padded(folder, side, rows):
    header = "written by a solver\n" + ", ".join(f"c{n}" for n in range(8))
    np.savetxt(folder / "a.dat", numbers((rows, 8), side), "%18.10e", ", ", header=header)


def paged(folder, side, rows):
    with open(folder / "a.dat", "w") as file:
        for n, (u1, u2, u3) in enumerate(numbers((rows, 3), side).tolist()):
            if n % 50 == 0:
                file.write(f"\n NODAL DISPLACEMENTS    PAGE {n // 50 + 1}\n\n    NODE  U1  U2  U3\n")
            file.write(f"{n + 1:8} {u1:18.10E} {u2:18.10E} {u3:18.10E}\n")


def trajectory(folder, side, frames):
    with open(folder / "a.xyz", "w") as file:
        for frame, atoms in enumerate(numbers((frames, 100, 3), side).tolist()):
            file.write(f"100\nframe {frame}\n")
            file.writelines(f"Ar {x:18.10f} {y:18.10f} {z:18.10f}\n" for x, y, z in atoms)


def commented_files(folder, side, count):
    for n in range(count):
        np.savetxt(folder / f"{n:05}.dat", numbers((100, 4), side, n), header="written by a solver\nt u v w")


def _write_lines(path, head, lines):
    path.write_text("\n".join([head, *lines, ""]))


def durations(folder, side, rows):
    values = enumerate(numbers(rows, side).tolist())
    lines = (f"{n},{timedelta(seconds=n * 0.27)},{n % 997 * 0.5} ms,{value}" for n, value in values)
    _write_lines(folder / "a.csv", "step,elapsed,took,value", lines)


def day_first_dates(folder, side, rows):
    pairs = zip(_instants(rows).tolist(), numbers(rows, side).tolist(), strict=True)
    _write_lines(folder / "a.csv", "when,value", (f"{when:{DAY_FIRST}},{value}" for when, value in pairs))


def complex_cells(folder, side, rows):
    np.savetxt(folder / "a.dat", numbers((rows, 4), side).view(complex), header="s11 s21")


def records_in_parquet(folder, side, rows):
    points = pa.StructArray.from_arrays(list(numbers((3, rows), side)), ["x", "y", "z"])
    nodes = pa.ListArray.from_arrays(np.arange(0, 4 * rows + 1, 4, np.int32), np.arange(4 * rows))
    parquet.write_table(pa.table({"id": np.arange(rows), "centre": points, "nodes": nodes}), folder / "a.parquet")


def surface_for_gnuplot(folder, side, rows):
    values = enumerate(numbers((rows, 3), side).tolist())
    _write_lines(folder / "a.dat", "# x y z", (f"{x} {y} {z}" + "\n" * (n % 20 == 19) for n, (x, y, z) in values))


def dump(folder, side, frames):
    with open(folder / "a.dump", "w") as file:
        for frame, atoms in enumerate(numbers((frames, 100, 3), side).tolist()):
            file.write(f"ITEM: TIMESTEP\n{frame}\nITEM: ATOMS\n")
            file.writelines(f"{n} {x} {y} {z}\n" for n, (x, y, z) in enumerate(atoms, 1))
