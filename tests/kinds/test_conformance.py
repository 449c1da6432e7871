"""Each safety rule against every kind, the manual's plug-in included.

A sample is a mapping from a term's name to its numbers. Each kind has a way to store one.
"""

import io
import json
import math
import re
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import NamedTuple

import netCDF4
import numpy as np
import pytest
from meshes import Grid, vtu
from rig import PROJECT, verdict, write

from gaugeblock import Comparison, Kind, kinds

GOOD = {"eigenvalue": [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]}
MASKED = np.ma.masked


def with_last(value):
    return {"eigenvalue": [*GOOD["eigenvalue"][:-1], value]}


def spelled(value, missing):
    return missing if value is MASKED else repr(value)


def as_table(path, sample):
    rows = zip(
        *(np.ma.ravel(values) if isinstance(values[0], list) else values for values in sample.values()), strict=False
    )
    lines = [f"{n},{','.join(spelled(value, 'NA') for value in row)}\n" for n, row in enumerate(rows)]
    write(path, "".join([",".join(["n", *sample]), "\n", *lines]) if sample else "")


def as_series(path, sample):
    """Each term's values again and again, in an order that has no memory."""
    draws = np.random.default_rng(1).integers(0, 60, 1500)
    as_table(path, {name: [values[n % len(values)] for n in draws] for name, values in sample.items()})


def as_text(path, sample):
    lines = []
    for name, values in sample.items():
        rows = values if isinstance(values[0], list) else [[value] for value in values]
        lines += [name, *(" ".join(spelled(value, "NA") for value in row) for row in rows)]
    write(path, "".join(f"{line}\n" for line in lines))


def as_json(path, sample):
    write(path, json.dumps(sample, default=lambda masked: None))


def masked_array(values):
    if isinstance(values[0], list):
        return np.ma.array(values)
    return np.ma.array(
        [6.5 if value is MASKED else value for value in values], float, mask=[v is MASKED for v in values]
    )


def as_netcdf(path, sample):
    with netCDF4.Dataset(path, "w") as file:
        for name, values in sample.items():
            array = masked_array(values)
            axes = [file.createDimension(f"{name}{n}", size).name for n, size in enumerate(array.shape)]
            file.createVariable(name, "f8", axes)[:] = array


def as_mesh(path, sample):
    """Each term is a field on a row of points."""
    fields = {name: masked_array(values).filled(math.nan) for name, values in sample.items()}
    count = max(map(len, fields.values()), default=0)
    write(path, vtu(Grid(np.arange(count * 3.0).reshape(-1, 3), on_points=fields)))


def as_doubles(path, sample):
    write(path, b"".join(masked_array(values).filled(math.nan).tobytes() for values in sample.values()))


def as_masked_npz(path, sample):
    arrays = {name: masked_array(values) for name, values in sample.items()}
    stacked = {name: np.stack([array.data, np.ma.getmaskarray(array)]) for name, array in arrays.items()}
    np.savez(buffer := io.BytesIO(), **stacked)
    write(path, buffer.getvalue())


def compare_masked(job, ledger):
    """A plug-in that hands over whatever it has, and leaves every rule to the ledger."""
    reference, actual = (np.load(io.BytesIO(source.read_bytes())) for source in (job.reference, job.actual))
    for name in sorted({*reference, *actual}):
        sides = (np.ma.array(side[name][0], mask=side[name][1]) if name in side else [] for side in (reference, actual))
        ledger.numbers(name, *sides)


def as_call(path, sample):
    if path.parent.name == "ref":
        entries = {"solve": {"name": "solve", "result": sample}} if sample else {}
        write(path, json.dumps({"format": 2, "service": "model", "entries": entries}, default=lambda masked: None))
    else:
        text = json.dumps(sample, default=lambda masked: None)
        write(path.with_name("model.py"), f"import json\ndef solve():\n    return json.loads({text!r})\n")


def assertions(sample):
    return {"checks": [{"select": "$", "equals": json.loads(json.dumps(sample, default=lambda masked: None))}]}


class Way(NamedTuple):
    file: str
    store: Callable
    exempt: dict = {}  # rule → why it cannot apply


WAYS = {
    "table": Way("a.csv", as_table, {"shape": "a column has one axis"}),
    "text": Way("a.log", as_text),
    "tree": Way("a.json", as_json),
    "array": Way("a.nc", as_netcdf),
    "mesh": Way("a.vtu", as_mesh),
    "statistics": Way("a.csv", as_series, {"shape": "a column has one axis", "length": "its rows do not pair"}),
    "files": Way("a.json", as_json, dict.fromkeys(["nan", "no number", "case"], "bytes hold no numbers")),
    "assert": Way("a.json", as_json, dict.fromkeys(["empty", "no number", "case"], "its checks are its terms")),
    "calls": Way("golden.json", as_call, dict.fromkeys(["nan", "no number"], "a recorded NaN is the call's answer")),
    "spectrum": Way("a.bin", as_doubles, {"shape": "raw doubles have one axis"}),
    "masked": Way("a.bin", as_masked_npz),
}


def kinds_under(rule):
    return pytest.mark.parametrize("kind", [name for name, way in WAYS.items() if rule not in way.exempt])


@pytest.fixture
def judged(rig, kind, monkeypatch):
    manual = {"__name__": "spectra"}
    exec(re.search("```python\n(.*?)```", (PROJECT / "docs/plugins.md").read_text("utf-8"), re.DOTALL)[1], manual)
    monkeypatch.setitem(sys.modules, "spectra", SimpleNamespace(**manual))
    plug_ins = {"spectrum": manual["KIND"], "masked": Kind(Comparison, compare_masked)}
    points = {name: SimpleNamespace(load=lambda each=each: each) for name, each in plug_ins.items()}
    monkeypatch.setattr(kinds, "_entry_points", lambda: points)

    def judge(reference, actual, **keys):
        way = WAYS[kind]
        way.store(rig.ref / way.file, reference)
        way.store(rig.out / way.file, actual)
        files = {"actual": way.file, **assertions(reference)} if kind == "assert" else {"reference": way.file}
        [result] = rig.contract(kind=kind, tolerance={"relative": 1e-6}, **files, **keys).verify(run=True).quantities
        return verdict(result)

    yield judge
    kinds.find_kind.cache_clear()


def test_every_built_in_kind_is_here():
    assert kinds.BUILT_IN.keys() <= WAYS.keys()


@kinds_under("none")
def test_a_copy_passes_and_a_change_fails(judged):
    assert judged(GOOD, GOOD) == "pass"
    assert judged(GOOD, with_last(9.5)) != "pass"


@kinds_under("nan")
@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_value_that_is_not_finite_fails_even_on_both_sides(judged, value):
    assert judged(with_last(value), with_last(value)) in ("nonfinite-result", "assertion-failure")


@kinds_under("none")
def test_a_nan_never_matches_a_number(judged):
    assert judged(GOOD, with_last(math.nan), nonfinite="match") != "pass"


@kinds_under("empty")
def test_two_empty_sides_prove_nothing(judged, rig, kind, monkeypatch):
    if kind == "files":
        monkeypatch.setitem(WAYS, kind, Way("a.txt", as_text))
    assert judged({}, {}) == "nothing-compared"


@kinds_under("no number")
def test_a_term_with_no_number_must_be_declared(judged):
    sample = {"eigenvalue": [math.nan] * 6}
    assert judged(sample, sample, nonfinite="match") == "nothing-compared"


@pytest.mark.parametrize("kind", ["table", "text", "tree", "array", "mesh", "statistics", "masked"])
def test_the_other_terms_do_not_vouch_for_one_with_no_number(judged):
    sample = {**GOOD, "damping": [math.nan] * 6}
    assert judged(sample, sample, nonfinite="match") == "nothing-compared"
    assert judged(sample, sample, unavailable_terms=["damping"]) == "pass"
    assert judged(sample, sample, nonfinite="match-all") == "pass"


@kinds_under("further part")
def test_a_further_part_on_either_side_fails(judged):
    wider = {**GOOD, "stress": GOOD["eigenvalue"]}
    assert judged(GOOD, wider) != "pass"
    assert judged(wider, GOOD) != "pass"


@kinds_under("length")
def test_further_values_on_either_side_fail(judged):
    longer = {"eigenvalue": GOOD["eigenvalue"] * 2}
    assert judged(GOOD, longer) != "pass"
    assert judged(longer, GOOD) != "pass"


@kinds_under("typo")
def test_a_typo_in_a_name_fails(judged):
    assert judged(GOOD, GOOD, tolerances={"eigenvalu": {"relative": 0.5}}) == "upstream-contract"
    assert judged(GOOD, GOOD, read={"sheet": "modes"}) == "upstream-contract"


@kinds_under("case")
@pytest.mark.parametrize("name", ["eigenvalue", "eigen*", "eigenvalu?", "EigenValue"])
def test_a_name_matches_by_one_rule(judged, name):
    assert judged(GOOD, with_last(6.6), tolerances={name: {"relative": 0.5}}) == "pass"


@kinds_under("shape")
def test_the_same_numbers_in_another_shape_fail(judged):
    wide, tall = ({"eigenvalue": np.reshape(GOOD["eigenvalue"], shape).tolist()} for shape in ((2, 3), (3, 2)))
    assert judged(wide, wide) == "pass"
    assert judged(wide, tall) != "pass"


@kinds_under("mask")
def test_a_value_that_one_side_marks_as_missing_fails(judged):
    assert judged(GOOD, with_last(MASKED), nonfinite="match") != "pass"
    assert judged(with_last(MASKED), GOOD, nonfinite="match") != "pass"
