"""Each peer, called as its users would call it: `python peers.py NAME REFERENCE ACTUAL [KEY...]`.

A difference gives exit code 1. Each function imports its own library, so that no peer pays for another's.
"""

import glob
import os
import sys
from functools import cache

RELATIVE, ABSOLUTE = 1e-6, 1e-8


@cache
def _first_lines(path):
    with open(path) as file:
        return file.readline() + file.readline()


def _separator(path):
    """What the peer's user would tell it."""
    if path.endswith(".gz"):
        return ","
    return next((mark for mark in "\t;," if mark in _first_lines(path)), None)


def diffly(reference, actual, *keys):
    import diffly
    import polars

    def scan(path):
        if path.endswith(".parquet"):
            return polars.scan_parquet(path)
        if path.endswith(".jsonl"):
            return polars.scan_ndjson(path)
        if path.endswith(".xlsx"):
            return polars.read_excel(path)
        separator = _separator(path)
        return polars.scan_csv(path, separator=separator or ",", decimal_comma=separator == ";", null_values="NA")

    primary_key = list(keys) or ["index"]
    frames = [scan(path) if keys else scan(path).with_row_index() for path in (reference, actual)]
    assert diffly.compare_frames(*frames, primary_key=primary_key, abs_tol=ABSOLUTE, rel_tol=RELATIVE).equal()


def loadtxt(reference, actual):
    import numpy

    for paths in zip(sorted(glob.glob(actual)), sorted(glob.glob(reference)), strict=True):
        told = {"delimiter": _separator(paths[0]), "dtype": complex if "j)" in _first_lines(paths[0]) else float}
        numpy.testing.assert_allclose(*(numpy.loadtxt(path, **told) for path in paths), RELATIVE, ABSOLUTE)


def pandas(reference, actual):
    import numpy
    import pandas

    frames = [pandas.read_csv(path, sep=r"\s+", comment="#", header=None) for path in (actual, reference)]
    numpy.testing.assert_allclose(*frames, RELATIVE, ABSOLUTE)


def pyfunnel(reference, actual):
    import tempfile

    import pandas
    import pyfunnel

    first, second = pandas.read_csv(reference), pandas.read_csv(actual)
    with tempfile.TemporaryDirectory() as folder:
        pyfunnel.compareAndReport(first.t, first.y, second.t, second.y, folder, atolx=1e-3, atoly=1e-3)
        assert not pandas.read_csv(f"{folder}/errors.csv").y.any()  # it returns 0 on a violation too


def climate_ref(reference, actual):
    from pathlib import Path

    from climate_ref_core.regression.compare import Tolerance, assert_bundle_regression

    tolerance = Tolerance(rtol=RELATIVE, atol=ABSOLUTE)
    assert_bundle_regression(Path(reference), Path(actual), slug="q", tol=tolerance, replacements={})


def xarray(reference, actual):
    import xarray

    for paths in zip(sorted(glob.glob(actual)), sorted(glob.glob(reference)), strict=True):
        datasets = [xarray.open_dataset(path) for path in paths]
        xarray.testing.assert_allclose(*datasets, rtol=RELATIVE, atol=ABSOLUTE)


def numpy(reference, actual):
    import numpy

    first, second = numpy.load(reference), numpy.load(actual)
    assert first.files == second.files
    for name in first.files:
        numpy.testing.assert_allclose(second[name], first[name], RELATIVE, ABSOLUTE)


def _agree(reference, actual):
    if isinstance(reference, dict):
        return reference.keys() == actual.keys() and all(_agree(reference[key], actual[key]) for key in reference)
    if isinstance(reference, list):
        return len(reference) == len(actual) and all(map(_agree, reference, actual))
    if isinstance(reference, float):
        return abs(actual - reference) <= ABSOLUTE + RELATIVE * abs(reference)
    return reference == actual


def pyyaml(reference, actual):
    import yaml

    with open(reference) as first, open(actual) as second:
        assert _agree(yaml.load(first, yaml.CSafeLoader), yaml.load(second, yaml.CSafeLoader))


def elementtree(reference, actual):
    from xml.etree import ElementTree

    def same(first, second):
        return first == second or _agree(list(map(float, first.split())), list(map(float, second.split())))

    for first, second in zip(*(ElementTree.parse(path).iter() for path in (reference, actual)), strict=True):
        assert (first.tag, len(first), first.keys()) == (second.tag, len(second), second.keys())
        assert same(first.text, second.text) and all(same(text, second.get(key)) for key, text in first.items())


def command(name, programs, comparison, folders):
    """`programs` is the folder of the peers' Python and its scripts; `folders` are the reference's and the actual's."""
    reference, actual = (folder / comparison["reference"] for folder in folders)
    if name == "h5diff":
        return ["h5diff", "--relative", RELATIVE, reference, actual]
    if name == "numdiff":
        patterns = comparison.get("ignore_lines") or comparison.get("mask")
        if not patterns:
            return ["numdiff", "-q", "-a", ABSOLUTE, "-r", RELATIVE, reference, actual]
        # numdiff reads each file twice, so it cannot take a pipe.
        edit = 'sed -E "s/$1//"' if "mask" in comparison else 'grep -v "$1"'
        script = f"""{edit} "$2" > "$4/1"; {edit} "$3" > "$4/2"
            numdiff -q -a {ABSOLUTE} -r {RELATIVE} "$4/1" "$4/2" """
        return ["sh", "-c", script, "sh", *patterns, reference, actual, folders[0].parent]
    if name == "fieldcompare":
        options = ["-rtol", RELATIVE, "-atol", ABSOLUTE]
        if reference.exists():
            return [programs / "fieldcompare", "file", actual, reference, *options]
        reading = ["--read-as", 'dsv{"delimiter":",","use_names":true}:*.csv', "--verbosity", "0"]
        return [programs / "fieldcompare", "dir", *reversed(folders), *options, *reading]
    return [programs / "python", os.path.abspath(__file__), name, reference, actual, *comparison.get("key_columns", [])]


if __name__ == "__main__":
    globals()[sys.argv[1].lower().replace("-", "_")](*sys.argv[2:])
