"""Each peer, called as its users would call it: `python peers.py NAME REFERENCE_FOLDER ACTUAL_FOLDER`."""

import os
import sys

RELATIVE, ABSOLUTE = 1e-6, 1e-8


def diffly(reference, actual, keys=None):
    import diffly
    import polars

    frames = [polars.scan_csv(f"{folder}/a.csv") for folder in (reference, actual)]
    frames = frames if keys else [frame.with_row_index() for frame in frames]
    assert diffly.compare_frames(*frames, primary_key=keys or ["index"], abs_tol=ABSOLUTE, rel_tol=RELATIVE).equal()


def diffly_keyed(reference, actual):
    with open(f"{reference}/a.csv") as file:
        diffly(reference, actual, file.readline().split(",")[:8])


def loadtxt(reference, actual):
    import numpy

    numpy.testing.assert_allclose(
        numpy.loadtxt(f"{actual}/a.dat"), numpy.loadtxt(f"{reference}/a.dat"), RELATIVE, ABSOLUTE
    )


def climate_ref(reference, actual):
    from pathlib import Path

    from climate_ref_core.regression.compare import Tolerance, assert_bundle_regression

    tolerance = Tolerance(rtol=RELATIVE, atol=ABSOLUTE)
    assert_bundle_regression(
        Path(reference, "a.json"), Path(actual, "a.json"), slug="q", tol=tolerance, replacements={}
    )


def xarray(reference, actual):
    import xarray

    datasets = [xarray.open_dataset(f"{folder}/a.nc") for folder in (actual, reference)]
    xarray.testing.assert_allclose(*datasets, rtol=RELATIVE, atol=ABSOLUTE)


def command(name, programs, reference, actual):
    """`programs` is the folder of the peers' Python and its scripts."""
    if name == "numdiff":
        return ["numdiff", "-q", "-a", str(ABSOLUTE), "-r", str(RELATIVE), f"{reference}/a.log", f"{actual}/a.log"]
    if name == "fieldcompare-mesh":
        files = [f"{folder}/a.vtu" for folder in (actual, reference)]
        return [f"{programs}/fieldcompare", "file", *files, "-rtol", str(RELATIVE), "-atol", str(ABSOLUTE)]
    if name == "fieldcompare":
        reading = ["--read-as", 'dsv{"delimiter":",","use_names":true}:*.csv', "--verbosity", "0"]
        return [
            f"{programs}/fieldcompare",
            "dir",
            actual,
            reference,
            "-rtol",
            str(RELATIVE),
            "-atol",
            str(ABSOLUTE),
            *reading,
        ]
    return [f"{programs}/python", os.path.abspath(__file__), name, reference, actual]


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
