"""`assert_matches` on values in memory."""

import dataclasses
import datetime
import enum
import functools
import subprocess
import sys
import tempfile
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from rig import write

from gaugeblock import GaugeblockError, assert_matches

NAN = float("nan")
FRAME = pd.DataFrame({"id": [1, 2], "u": [1.5, 2.5]})
RECORDS = np.array([(1, 1.5), (2, 2.5)], [("id", "i4"), ("u", "f8")])
Point = namedtuple("Point", "x y")
Phase = enum.Enum("Phase", "SOLID LIQUID")


@dataclasses.dataclass
class Fit:
    slope: float
    residuals: np.ndarray


class Metres(np.ndarray):
    pass


def field(values=(1.5, 2.5), x=(0.0, 1.0), units="K", **attributes):
    return xr.Dataset({"heat": ("x", list(values), {"units": units})}, {"x": list(x)}, attributes)


def fault(reference, actual, **keys):
    with pytest.raises(AssertionError) as raised:
        assert_matches(reference, actual, **keys)
    return str(raised.value)


@pytest.mark.parametrize(
    ("reference", "actual"),
    [
        (3, 3),
        (2.5, np.float32(2.5)),
        (2.5, np.array(2.5000001)),
        (1 + 2j, np.complex128(1 + 2.0000001j)),
        ([1.5, 2.5], np.array([1.5, 2.5000001])),
        (np.array([[1.5], [2.5]]), [(1.5,), (2.5000001,)]),
        (np.array([1.5, 2.5]), np.array([1.5, 2.5], object)),
        (np.array([1.5, 2.5]), pd.Series([1.5, 2.5])),
        (np.array([[1.5, 2.5]]), np.array([[1.5, 2.5]], ">f4").view(np.matrix)),
        (np.ma.array([1.5, 2.5], mask=[0, 1]), np.ma.array([1.5, 9.5], mask=[0, 1])),
        ({"slope": 2.5, "residuals": [0.5]}, Fit(2.5000001, np.array([0.5]))),
        ({"x": 1, "y": "SOLID"}, Point(1, Phase.SOLID)),
        ({"1": [1, 2], "day": "2024-01-02"}, {1: {2, 1}, "day": datetime.date(2024, 1, 2)}),
        ({"history": {"id": [1, 2], "u": [1.5, 2.5]}}, {"history": FRAME}),
        (FRAME, pl.from_pandas(FRAME)),
        (FRAME, pa.Table.from_pandas(FRAME)),
        (FRAME, FRAME.set_index("id")),
        (FRAME, FRAME.set_axis(pd.Index([0, 1]))),
        (FRAME, RECORDS),
        (FRAME, FRAME.to_dict("records")),
        (FRAME.to_dict("list"), FRAME),
        (FRAME["u"], pl.Series("u", [1.5, 2.5000001])),
        (pa.chunked_array([[1.5], [2.5]]), pa.array([1.5, 2.5])),
        (pd.Series(["a", "b"], dtype="category"), pl.Series(["a", "b"])),
        (field(), field(values=(1.5, 2.5000001), history="made today")),
        (field(), field()["heat"]),
        (xr.DataArray([[1.5, 2.5]], dims=("a", "b")), xr.DataArray([[1.5], [2.5]], dims=("b", "a"))),
    ],
)
def test_values_that_match(reference, actual):
    assert assert_matches(reference, actual, relative=1e-6).quantities[0].compared_values


@pytest.mark.parametrize(
    ("reference", "actual", "words"),
    [
        (2.5, 2.6, "tolerance-failure"),
        (2.5, NAN, "nonfinite-result"),
        (2**70, 2**70 + 1, "tolerance-failure"),
        (1, True, "schema-mismatch"),
        (2.5, np.array([2.5, 2.5]), "schema-mismatch"),
        (np.ones(3), 1.0, "schema-mismatch"),
        (np.ones((3, 1)), np.ones(3), "schema-mismatch"),
        (np.ones(2), [1.0, "1.0"], "schema-mismatch"),
        (np.ones((2, 2)), [[1.0, 1.0], [1.0]], "schema-mismatch"),
        (np.array([1 + 2j]), np.array([1 - 2j]), "tolerance-failure"),
        ({}, {}, "nothing-compared"),
        ({"u": np.ma.masked_all(2)}, {"u": np.ma.masked_all(2)}, "nonfinite-result"),
        ({"u": np.ma.array([1.5, 2.5])}, {"u": np.ma.array([1.5, 2.5], mask=[0, 1])}, "$.u[1]"),
        ({"u": pd.Series([1.5, NAN])}, {"u": pd.Series([1.5, NAN])}, "nonfinite-result"),
        ({"u": field()["heat"]}, {"u": field(units="C")["heat"]}, "units"),
        ([Fraction(1, 3)], [Fraction(1, 4)], "content-mismatch"),
        (np.ma.array(RECORDS), np.ma.array(RECORDS, mask=[(0, 0), (0, 1)]), "values.u[1]"),
        (np.ma.array([True, False], mask=[1, 0]), np.ma.array([True, False], mask=[0, 1]), "values[1]"),
        (np.array(["None"], object), np.array([None], object), "content-mismatch"),
        (FRAME, FRAME.set_axis([0, 2]), "schema-mismatch"),
        (FRAME.set_axis([5, 6]), FRAME.set_axis([5, 7]), "__index_level_0__"),
        (FRAME, pa.Table.from_pandas(FRAME.set_axis(pd.RangeIndex(1, 3))), "schema-mismatch"),
        (FRAME, FRAME.assign(u=[1.5, NAN]), "nonfinite-result"),
        (FRAME.describe(), FRAME.assign(u=[1.5, 3.5]).describe(), "at row 3 (std), u: "),
        ([1.5, NAN], [1.5, NAN], "set nonfinite='match'"),
        (FRAME.columns, FRAME.columns[::-1], "content-mismatch"),
        (FRAME, FRAME.assign(v=1.5), "schema-mismatch"),
        (FRAME, FRAME[::-1].reset_index(drop=True), "tolerance-failure"),
        (pd.Series(["a"]), pd.Series(["a "]), "content-mismatch"),
        (pd.Series(["a", ""]), pd.Series(["a", None]), "content-mismatch"),
        (pd.Series([1.5]), pd.Series(["1.5"]), "is of another type"),
        (pd.Series(["true"]), pd.Series([True]), "is of another type"),
        (pd.Series([1.5]), pd.Series(np.array([2.5], ">f8")), "tolerance-failure"),
        (xr.DataTree.from_dict({"a": field(), "b": None}), xr.DataTree.from_dict({"a": field()}), "'b/' is missing"),
        (pd.Series(["007"]), pd.Series(["7"]), "content-mismatch"),
        (pd.Series(["run 1.5"]), pd.Series(["run 1.5000001"]), "content-mismatch"),
        (pd.Series([1 + 2j]), pd.Series([1 + 3j]), "tolerance-failure"),
        (pl.Series([[1.5, 2.5]]), pl.Series([[1.5, NAN]]), "nonfinite-result"),
        (field(), field(x=(0.0, 2.0)), "x[1]"),
        (field(), field(values=(1.5, 9.5)), "heat[1] (x=1)"),
        (field(energy={"total": 1.5}), field(energy={"total": 2.5}), "energy.total"),
        (field(), field(units="C"), "unit-or-coordinate-mismatch"),
        (field(), field().assign_coords(level=3), "schema-mismatch"),
        (xr.DataTree.from_dict({"a": field()}), xr.DataTree.from_dict({"a": field((1.5, 9.5))}), "a/heat[1]"),
        (field(), FRAME, "the reference is made of arrays, and the actual is a table"),
    ],
)
def test_values_that_do_not(reference, actual, words):
    assert words in fault(reference, actual, relative=1e-6)


def test_empty_arrays_in_plain_data_keep_their_shapes():
    assert_matches({"n": 1, "u": np.zeros((2, 0, 3))}, {"n": 1, "u": np.zeros((2, 0, 3))})
    with pytest.raises(AssertionError, match=r"empty, of shape \(0, 3\)"):
        assert_matches({"n": 1, "u": np.zeros((0, 3))}, {"n": 1, "u": np.zeros((0, 4))})
    with pytest.raises(AssertionError, match="nothing-compared"):
        assert_matches({"u": np.zeros((0, 3))}, {"u": np.zeros((0, 3))})


@pytest.mark.parametrize("count", [1, 300])
def test_complex_numbers_in_plain_data_are_judged_by_their_modulus(count):
    def modes(last):
        return {"modes": np.array([2 + 1j] * (count - 1) + [last])}

    assert_matches(modes(1 + 1e-17j), modes(1 - 1e-17j), relative=1e-9)
    with pytest.raises(AssertionError, match=rf"at \$.modes\[{count - 1}\]: reference '\(1\+1j\)'"):
        assert_matches(modes(1 + 1j), modes(1.08 + 1.08j), absolute=0.1)
    with pytest.raises(AssertionError, match="nonfinite-result"):
        assert_matches(modes(complex(1, np.nan)), modes(complex(1, np.nan)), relative=1e-9)
    with pytest.raises(AssertionError, match="nonfinite-result"):
        assert_matches(modes(complex(1, np.inf)), modes(complex(2, np.inf)), nonfinite="match")


def test_what_a_dataclass_holds_beside_its_fields_counts():
    @dataclasses.dataclass
    class Run:
        steps: int

        @functools.cached_property
        def cost(self):
            return 2.5 * self.steps

    first, second = Run(3), Run(3)
    first.energy, second.energy, second._solver = -12.5, -12.5, object()
    assert second.cost
    assert_matches(first, second)
    second.energy = -99.5
    with pytest.raises(AssertionError, match=r"at \$.energy: reference -12.5"):
        assert_matches(first, second)


def test_no_digit_is_rounded_away():
    fault([Decimal("0.1")], [Decimal("0.10000000000000000001")])
    fault(np.array([2**53]), [2**53 + 1])
    nearly_one = np.longdouble(1) + np.finfo(np.longdouble).eps
    fault({"u": np.longdouble(1)}, {"u": nearly_one})
    fault(np.ones(1, np.longdouble), np.array([nearly_one]))


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (None, "NoneType. These can be compared: numbers; nested dicts"),
        (b"1.5", "pandas, polars and Arrow"),
        ((n for n in [1.5]), "generator"),
        (pl.LazyFrame({"u": [1.5]}), "polars.LazyFrame"),
        ({"fit": [object()]}, "the object at $.fit[0]"),
        ({1: 1.5, "1": 2.5}, "both written '1'"),
        (np.ones(2).view(Metres), "such as a unit"),
        ({"u": np.ones(2).view(Metres)}, "such as a unit"),
        (np.array([[1.5], [1.5, 2.5]], object), "several lengths"),
        (pd.DataFrame({"u": [1.5, "a"]}), "mixes float and str"),
        (pd.DataFrame([[1, 2]], columns=["u", "u"]), "two columns are named 'u'"),
        (pl.Series([object()], dtype=pl.Object), "Object"),
    ],
)
def test_any_other_value_is_refused(value, words):
    for sides in ((value, 1.5), (1.5, value)):
        with pytest.raises(TypeError) as raised:
            assert_matches(*sides)
        assert words in str(raised.value)


def test_a_value_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(TypeError, match="holds itself"):
        assert_matches(loop, loop)


def test_the_keywords_act_as_they_do_on_files():
    assert_matches(FRAME, FRAME.to_dict("records")[::-1], key="id")
    assert_matches(RECORDS, RECORDS[::-1], key="id")
    assert_matches(FRAME, FRAME.assign(u=[1.6, 2.6]), tolerances={"u": {"absolute": 0.2}})
    assert_matches([1.5, NAN], [1.5, NAN], nonfinite="match")
    assert_matches({"log": "<TMP>/a", "u": 1.5}, {"log": "/scratch/a", "u": 1.5}, replace={"/scratch": "<TMP>"})
    report = assert_matches({"u": 1.5, "seconds": 3.5}, {"u": 1.5, "seconds": 4.5}, ignore="seconds")
    assert report.quantities[0].unchecked == ["seconds: ignore"]
    assert "'secnds' matches nothing" in fault({"u": 1.5}, {"u": 1.5}, ignore="secnds")
    assert "no column 'step'" in fault(FRAME, FRAME, key="step")
    for keys, words in [
        ({"rtol": 1}, "'relative'"),
        ({"nonfinit": "match"}, "'nonfinite'"),
        ({"key": "x"}, "a table"),
        ({"tolerances": {"heat": 1e-6}}, "which tolerance"),
        ({"tolerances": {"heat": {"atol": 1}}}, "'absolute'"),
    ]:
        with pytest.raises(GaugeblockError, match=words):
            assert_matches(field(), field(), **keys)


def test_a_value_against_a_file(rig, monkeypatch):
    np.savez(rig.ref / "a.npz", u=[1.5, 2.5])
    field().to_netcdf(rig.ref / "a.nc")
    FRAME.set_axis([5, 6]).to_parquet(rig.ref / "a.parquet")
    monkeypatch.setattr(tempfile, "tempdir", str(rig.root / "absent"))  # so that a temporary file would be an error
    for path, value, other in [
        (write(rig.ref / "a.csv", "id,u\n1,1.5\n2,2.5\n"), FRAME, FRAME.assign(u=1.5)),
        (write(rig.ref / "a.dat", "1 1.5\n2 2.5\n"), FRAME.to_numpy(), np.ones((2, 2))),
        (write(rig.ref / "a.json", '{"u": [1.5]}'), {"u": np.array([1.5])}, {"u": np.array([2.5])}),
        (rig.ref / "a.npz", {"u": np.array([1.5, 2.5])}, {"u": np.array([1.5, 9.5])}),
        (rig.ref / "a.nc", field(), field((1.5, 9.5))),
        (rig.ref / "a.parquet", FRAME.set_axis([5, 6]), FRAME.set_axis([5, 7])),
    ]:
        assert assert_matches(str(path), value) and assert_matches(value, path)
        assert "tolerance-failure" in fault(path, other)
    assert "missing-reference-artifact" in fault("1.5", 1.5)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("m({'u': [1.5]}, {'u': np.array([1.5])}); m(np.ones(2), [1.0, 1.0])", set()),
        ("m([{'id': 1, 'u': [1.5], 'tag': 'a'}], [{'id': 1, 'u': [1.5], 'tag': 'a'}], key='id')", set()),
        ("import polars; f = polars.DataFrame({'u': [1.5], 'tag': ['a']}); m(f, f)", {"polars"}),
    ],
)
def test_no_library_is_imported_unasked(code, wanted):
    head = "import sys, numpy as np; from gaugeblock import assert_matches as m"
    tail = f"assert sys.modules.keys() & {{'pandas', 'polars', 'xarray'}} == {wanted}"
    subprocess.run([sys.executable, "-c", f"{head}\n{code}\n{tail}"], check=True)


def test_a_frame_s_attrs_count():
    def frame(**attributes):
        copy = FRAME.copy()
        copy.attrs.update(attributes)
        return copy

    assert_matches({"nested": frame(units="m")}, {"nested": frame(units="m")})
    with pytest.raises(AssertionError, match="metadata"):
        assert_matches({"nested": frame(units="m")}, {"nested": frame(units="km")})
    assert_matches(frame(energy=1.5, units="m"), frame(energy=1.5000001, units="m"), relative=1e-6)
    for changed in (frame(energy=NAN, units="m"), frame(energy=1.5, units="mm"), frame()):
        with pytest.raises(AssertionError):
            assert_matches(frame(energy=1.5, units="m"), changed, relative=1e-6)


def test_numpy_s_missing_date_is_no_value_in_plain_data():
    value = {"when": np.datetime64("NaT"), "days": np.array(["2024-01-01", "NaT"], "M8[D]"), "x": 1.5}
    for key in ("when", "days"):
        with pytest.raises(AssertionError, match="nonfinite-result"):
            assert_matches(value, value, ignore=[key])
