"""Formats, and the kind that suits each."""

from gaugeblock.contract.base import Read
from gaugeblock.storage.source import Source

TEXT_TABLES = ("csv", "tsv", "whitespace", "fixed", "xyz")
KINDS = {
    **dict.fromkeys((*TEXT_TABLES, "parquet", "jsonl", "xlsx"), "table"),
    **dict.fromkeys(("json", "yaml", "toml"), "tree"),
    **dict.fromkeys(("npy", "npz", "hdf5", "netcdf", "exodus", "vtk"), "array"),
}
_SUFFIXES = {
    "csv": ".csv .tsv",  # the delimiter is found in the content
    "xyz": ".xyz .extxyz",
    "parquet": ".parquet .pq",
    "jsonl": ".jsonl .ndjson",
    "xlsx": ".xlsx .xlsm",
    "json": ".json",
    "yaml": ".yaml .yml",
    "toml": ".toml",
    "npy": ".npy",
    "npz": ".npz",
    "hdf5": ".h5 .hdf5 .hdf .he5",
    "netcdf": ".nc .nc4 .cdf",
    "exodus": ".e .exo .ex2 .exii",
    "vtk": ".vtk .vtu",
}
_BY_SUFFIX = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SIGNATURES = {
    b"\x93NUMPY": "npy",
    b"\x89HDF\r\n": "hdf5",
    b"CDF\x01": "netcdf",
    b"CDF\x02": "netcdf",
    b"CDF\x05": "netcdf",
}


def format_of(source: Source, read: Read) -> str | None:
    return read.format or _BY_SUFFIX.get(source.suffix)


def array_format(source: Source) -> str | None:
    """By the first bytes, since solvers name these files freely."""
    with source.open() as stream:
        start = stream.read(8)
    return next((form for signature, form in _SIGNATURES.items() if start.startswith(signature)), None)
