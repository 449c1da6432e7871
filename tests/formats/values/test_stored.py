"""The `.gauge` file."""

import copy
import datetime
import io
import json
import zipfile
from decimal import Decimal
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from rig import fresh_rig, write

from gaugeblock import assert_matches
from gaugeblock.contract.base import Read
from gaugeblock.formats import format_of
from gaugeblock.formats.values import container
from gaugeblock.formats.values.storing import store
from gaugeblock.placeholders import Placeholders
from gaugeblock.storage.memory import Value

VERSION_1 = Path(__file__).parent / "version-1"
ANYTHING_GOES = {"nonfinite": "match-all", "allow_empty": True}


def stored(value, as_zip=False):
    source, stream = Value.named("value", value), io.BytesIO()
    with mock.patch.object(container, "MOST_VALUES_AS_TEXT", -1 if as_zip else container.MOST_VALUES_AS_TEXT):
        store(source, format_of(source, Read()).shape, Placeholders({}), stream)
    return stream.getvalue()


def samples(u=0.1 + 0.2):
    days = pd.to_datetime(["2024-01-01", "2024-01-02"]).as_unit("ns")
    columns = {
        "u": [u, -0.0],
        "count": pa.array([2**64 - 1, None], pa.uint64()),
        "tag": ["007", "é"],
        "day": pa.array([0, 1], pa.timestamp("ns", "UTC")),
        "lap": pa.array([90, 91], pa.duration("s")),
        "price": [Decimal("0.10"), Decimal("2.50")],
        "path": [[{"x": 1.5}], []],
        "done": [True, False],
    }
    fields = {
        "heat": (("day", "x"), np.array([[u, 1.5], [2.5, 3.5]]), {"units": "K"}),
        "wave": ("x", np.array([1 + 2j, 3j], "c8")),
        "name": ("x", ["left", "right"]),
    }
    return {
        "data": {"u": u, "n": 2**70, "curve": [[1.5, 2], [3, 4]], "notes": [None, True, "é", {}]},
        "table": pa.table(columns, metadata={"units": "mm", "pandas": '{"index_columns": ["tag"]}'}),
        "arrays": xr.Dataset(fields, {"day": days, "x": [0, 1]}, {"order": 2}),
        "masked": np.ma.array([u, 2.5], mask=[0, 1]),
    }


@pytest.mark.parametrize("name", ["data", "table", "arrays", "masked", "table-zip", "arrays-zip", "masked-zip"])
def test_files_of_version_1_still_open_and_are_still_what_is_written(rig, name):
    kept, sample, as_zip = VERSION_1 / f"{name}.gauge", name.removesuffix("-zip"), name.endswith("-zip")
    assert stored(samples()[sample], as_zip) == kept.read_bytes()
    assert_matches(kept, samples()[sample], nonfinite="match")
    same, other = (write(rig.out / f"{u}.gauge", stored(samples(u)[sample])) for u in (0.1 + 0.2, 0.3))
    rig.cli("diff", kept, same).expect(0, "PASS")
    rig.cli("diff", kept, other).expect(1, "tolerance-failure", "reference 0.30000000000000004, actual 0.3")


def test_a_stored_table_against_a_solver_s_file(rig):
    kept = write(rig.ref / "a.gauge", stored(pd.DataFrame({"id": [1, 2], "u": [1.5, 2.5]})))
    rig.cli("diff", kept, write(rig.out / "a.csv", "id,u\n2,2.5\n1,1.5\n"), "--key", "id").expect(0)


def test_small_values_are_json_and_large_ones_open_in_numpy():
    assert json.loads(stored(pl.DataFrame({"u": [1.5]})))["rows"] == [[1.5]]
    large = np.arange(container.MOST_VALUES_AS_TEXT + 1.0)
    assert (np.load(io.BytesIO(stored(large)))["0"] == large).all()


@pytest.mark.parametrize("as_zip", [False, True])
def test_the_bytes_depend_on_the_value_alone(as_zip):
    grid, frame = np.arange(6.0).reshape(2, 3), pd.DataFrame({"u": [1.5, None], "tag": ["a", "b"]})
    sliced = pa.concat_tables(
        [
            pa.table({"u": [9.5, 1.5], "tag": ["z", "a"]})[1:],
            pl.from_pandas(frame[1:]).to_arrow().cast(pa.schema({"u": pa.float64(), "tag": pa.string()})),
        ]
    )
    for first, *others in [
        (grid, np.asfortranarray(grid), grid.astype(">f8")),
        (np.ma.array([1.5, 2.5], mask=[0, 1]), np.ma.array([1.5, 7.5], mask=[0, 1])),
        ({"a": 1, "b": {2.5, 1.5}}, {"b": (1.5, 2.5), "a": np.int8(1)}),
        (frame, pl.from_pandas(frame), frame.astype({"tag": "category"}), sliced),
    ]:
        assert {stored(other, as_zip) for other in others} == {stored(first, as_zip)}


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("data", '"version": 1', '"version": 2', "upgrade gaugeblock"),
        ("data", '"value"', '"more": 1, "value"', "'more'"),
        ("data", '"value"', '<<<<<<< HEAD\n"value"', "malformed JSON"),
        ("table", "18446744073709551615", "1.5", "uint64 holds a float"),
        ("table", '"007", ', "", "does not have 8 cells"),
        ("table", '{"x": 1.5}', '{"x": 1.5, "y": 1}', "'y'"),
        ("arrays", '"shape": [2, 2]', '"shape": [2, 3]', "cannot be read"),
        ("masked", "null", "true", "holds a bool"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(rig, name, old, new, words):
    kept = VERSION_1 / f"{name}.gauge"
    edited = write(rig.out / "a.gauge", kept.read_text("utf-8").replace(old, new))
    rig.cli("diff", kept, edited).expect(2, words)


def test_a_pickle_is_never_loaded(rig):
    with zipfile.ZipFile(VERSION_1 / "masked-zip.gauge") as kept, zipfile.ZipFile(rig.ref / "a.gauge", "w") as new:
        new.writestr(kept.namelist()[0], kept.read(kept.namelist()[0]))
        with new.open("0.npy", "w") as member:
            np.save(member, np.array([1.5, None]))
    rig.cli("diff", rig.ref / "a.gauge", VERSION_1 / "masked-zip.gauge").expect(2, "allow_pickle")


def test_line_ends_that_git_converted_do_no_harm(rig):
    converted = write(rig.ref / "a.gauge", (VERSION_1 / "table.gauge").read_bytes().replace(b"\n", b"\r\n"))
    assert assert_matches(converted, samples()["table"], nonfinite="match")


NAMES = st.text("abé_ .", min_size=1, max_size=4)
TEXTS = st.text(max_size=5)
SHAPES = npst.array_shapes(min_dims=0, min_side=0, max_side=3)
SCALAR_TYPES = st.one_of(
    npst.boolean_dtypes(),
    npst.integer_dtypes(),
    npst.unsigned_integer_dtypes(),
    npst.floating_dtypes(),
    npst.complex_number_dtypes(),
    st.sampled_from(["U3", "S3", "M8[D]", "M8[ns]", "m8[s]"]).map(np.dtype),
)


def elements(dtype):
    return {"alphabet": st.characters(codec="utf-8")} if dtype.kind == "U" else None


@st.composite
def arrays(draw, shapes=SHAPES, may_be_odd=True):
    shape, dtype = draw(shapes), draw(SCALAR_TYPES)
    array = draw(npst.arrays(dtype, shape, elements=elements(dtype)))
    if may_be_odd and dtype.kind in "fc" and draw(st.booleans()):
        with np.errstate(all="ignore"):
            array = np.asarray(array.astype(np.clongdouble if dtype.kind == "c" else np.longdouble) / 3)
    if may_be_odd and draw(st.booleans()):
        records = np.zeros(shape, [("first", array.dtype), ("pair", "f4", 2)])
        records["first"] = array
        array = records
    return np.ma.array(array, mask=draw(npst.arrays(bool, shape))) if may_be_odd and draw(st.booleans()) else array


LEAVES = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.complex_numbers(), st.decimals(), TEXTS)
TREES = st.recursive(
    LEAVES | arrays() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
).map(lambda tree: {"tree": tree, "n": 1})
MOMENTS = st.datetimes(datetime.datetime(1700, 1, 1), datetime.datetime(2200, 1, 1))
CELLS = [
    (pa.float64(), st.floats()),
    (pa.float32(), st.floats(width=32)),
    (pa.int64(), st.integers(-(2**63), 2**63 - 1)),
    (pa.uint8(), st.integers(0, 255)),
    (pa.bool_(), st.booleans()),
    (pa.string(), TEXTS | st.sampled_from(["007", "NA", "1.5", "nan"])),
    (pa.dictionary(pa.int32(), pa.string()), TEXTS),
    (pa.timestamp("us"), MOMENTS),
    (pa.timestamp("ns", "Europe/Amsterdam"), MOMENTS),
    (pa.date32(), st.dates()),
    (pa.time64("us"), st.times()),
    (pa.duration("ms"), st.integers(-(10**12), 10**12)),
    (pa.decimal128(30, 10), st.decimals(-(10**19), 10**19, places=10)),
    (pa.list_(pa.float64()), st.lists(st.floats(), max_size=3)),
    (
        pa.struct({"at": pa.timestamp("us"), "u": pa.float64()}),
        st.fixed_dictionaries({"at": MOMENTS, "u": st.floats()}),
    ),
]


@st.composite
def tables(draw):
    rows, columns = draw(st.integers(0, 3)), {}
    for name in draw(st.lists(NAMES, max_size=3, unique=True)):
        kind, cells = draw(st.sampled_from(CELLS))
        columns[name] = pa.array(draw(st.lists(st.none() | cells, min_size=rows, max_size=rows)), kind)
    table = pa.table({**columns, "row": pa.array(range(rows), pa.int64())})
    frame = table.to_pandas()
    indexed = (
        frame.set_index(table.column_names[0]) if columns and not pa.types.is_nested(table[0].type) else frame[::-1]
    )
    return draw(st.sampled_from([lambda: table, lambda: pl.from_arrow(table), lambda: frame, lambda: indexed]))()


@st.composite
def datasets(draw):
    variables = {
        name: (("y", "x"), draw(arrays(st.just((2, 3)), may_be_odd=False)))
        for name in ("u", "v")[: draw(st.integers(1, 2))]
    }
    variables = {name: each for name, each in variables.items() if each[1].dtype != "M8[D]"}
    attributes = draw(st.dictionaries(NAMES, LEAVES | st.lists(st.floats(), max_size=2), max_size=2))
    return xr.Dataset(variables, {"x": [0.5, 1.5, 2.5], "name": ("y", ["a", "b"]), "level": 3}, attributes)


@pytest.mark.parametrize("values", [TREES, arrays(), tables(), datasets()], ids=["data", "numpy", "tables", "xarray"])
@pytest.mark.filterwarnings("ignore:overflow encountered in cast")  # numpy's own fill value, in a float16 field
@settings(max_examples=120)
@given(data=st.data(), as_zip=st.booleans())
def test_any_value_passes_exactly_against_its_stored_self(values, data, as_zip):
    value = data.draw(values)
    with fresh_rig() as rig:
        path = write(rig.ref / "a.gauge", content := stored(value, as_zip))
        assert stored(copy.deepcopy(value), as_zip) == content
        try:
            assert not assert_matches(path, value, **ANYTHING_GOES).quantities[0].max_abs_error
        except AssertionError as error:
            # A value that is nothing but NaN and masks passes against nothing, itself included.
            assert "nothing-compared" in str(error) and "no value was compared" in str(error)
            with pytest.raises(AssertionError, match="no value was compared"):
                assert_matches(value, value, **ANYTHING_GOES)
