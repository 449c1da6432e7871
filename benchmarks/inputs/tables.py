"""Tables, as text and as Parquet."""

import gzip
import shutil

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv, parquet

from . import numbers, of_side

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
_CHUNK = 1_000_000


def write_csv_file(target, table, delimiter=",", header=True):
    options = csv.WriteOptions(include_header=header, delimiter=delimiter, quoting_style="none", quoting_header="none")
    csv.write_csv(table, target, options)


def stress(folder, side, rows, shuffled=False):
    values = numbers(rows, side)
    order = np.random.default_rng(1).permutation(rows) if shuffled and side != "reference" else np.arange(rows)
    with open(folder / "a.csv", "wb") as file:
        for start in range(0, rows, _CHUNK):
            i = order[start : start + _CHUNK]
            constants = ("Step-1", "PART-1-1", "", "INTEGRATION_POINT", "GLOBAL", "MPa")
            step, part, section, position, system, unit = (pa.repeat(text, len(i)) for text in constants)
            component = pa.array(["S11", "S22", "S33", "S12", "S13", "S23"]).take(i % 6)
            columns = [step, i // 480_000 + 1, part, i // 48 % 10_000 + 1, i // 6 % 8 + 1, section, position, component]
            names = [*KEYS, "coordinate_system", "unit", "value"]
            write_csv_file(file, pa.table([*columns, system, unit, values[i]], names), header=start == 0)


def shuffled(folder, side, rows):
    stress(folder, side, rows, shuffled=True)


def long_keys(folder, side, rows):
    names = compute.binary_join_element_wise(
        "/assembly/wing/rib/flange/" * 4, pa.array(np.arange(rows)).cast(pa.string()), ""
    )
    write_csv_file(folder / "a.csv", pa.table({"path": names, "value": numbers(rows, side)}))


def wide(folder, side, rows, columns=20, name="a.csv", seed=0):
    write_csv_file(
        folder / name, pa.table({f"c{n}": each for n, each in enumerate(numbers((columns, rows), side, seed))})
    )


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


def many_files(folder, side, count):
    for n in range(count):
        wide(folder, side, 100, columns=6, name=f"{n:05}.csv", seed=n)


def same_bytes(folder, side, rows):
    """Only the planted fault, or the breaking of every value, tells a side from the reference."""
    wide(folder, side if side == "broken" else "reference", rows)
    if side == "faulty":
        text = (folder / "a.csv").read_bytes()
        line = text.index(b"\n", len(text) * 2 // 3) + 1
        (folder / "a.csv").write_bytes(text[:line] + b"12345" + text[text.index(b",", line) :])


def saved_by_r(folder, side, rows):
    """As `write.csv` does on Windows: quoted names and text, 15 digits, `NA` and CRLF."""
    values = numbers((rows, 9), side)
    is_missing = np.random.default_rng(2).random(values.shape) < 0.02
    is_missing.flat[values.size * 2 // 3] = False
    values[is_missing] = np.nan
    header = ",".join(f'"{name}"' for name in ["id", *(f"c{n}" for n in range(9))])
    line = '"sample %d"' + ",%.15g" * 9
    text = "\r\n".join([header, *(line % (n, *row) for n, row in enumerate(values.tolist())), ""])
    (folder / "a.csv").write_bytes(text.replace("nan", "NA").encode())


def keyed_parquet(folder, side, rows):
    columns = {f"c{n}": each for n, each in enumerate(numbers((9, rows), side))}
    parquet.write_table(pa.table({"id": np.arange(rows), **columns}), folder / "a.parquet")


def components(folder, side, rows):
    names = [f"dof{n}" for n in range(rows)]
    write_csv_file(folder / "a.csv", pa.table({"component": names, "value": numbers(rows, side)}))


def curve(folder, side, rows):
    time = np.linspace(0, 100, rows if side == "reference" else rows * 9 // 10)
    write_csv_file(folder / "a.csv", pa.table({"t": time, "y": of_side(100 + np.sin(time), side)}))


def small_folders(folder, side, count):
    for n in range(count):
        (folder / f"case{n}").mkdir()
        wide(folder / f"case{n}", side, 20, columns=3, seed=n)
