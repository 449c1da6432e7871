"""pandas' frames and series. An index counts as columns, unless it is the default one."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats.batch import Table
from gaugeblock.formats.dataset import SOLE_NAME
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.values import type_name, value_of
from gaugeblock.formats.values.arrow import Frame, usual_table, with_index
from gaugeblock.formats.values.cells import column_of
from gaugeblock.formats.values.trees import as_tree


def open_table(request: Request) -> Opened[Table]:
    return Frame(request, value_of(request, _table)).opened()


def _table(value: Any) -> Any:
    if value.ndim == 1:
        columns = [(SOLE_NAME if value.name is None else _name(value.name), value)]
    else:
        columns = [(_name(label), series) for label, series in value.items()]
    levels = _levels(value.index, {name for name, _ in columns})
    columns = levels + columns
    table = usual_table([name for name, _ in columns], [_column(name, series) for name, series in columns])
    table = with_index(table, [name for name, _ in levels])
    if not value.attrs:
        return table
    attributes = {"PANDAS_ATTRS": json.dumps(as_tree(value.attrs))}  # as pandas puts them in a Parquet file
    return table.replace_schema_metadata({**(table.schema.metadata or {}), **attributes})


def _name(label: Any) -> str:
    """`("u", "mean")`, as aggregating leaves it, is `u.mean`."""
    return ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _levels(index: Any, taken: set[str]) -> list[tuple[str, Any]]:
    is_numbered = index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or not len(index))
    if is_numbered and np.array_equal(index.to_numpy(na_value=-1) if index.hasnans else index, np.arange(len(index))):
        return []
    levels = []
    for n, label in enumerate(index.names):
        name = f"__index_level_{n}__" if label is None or _name(label) in taken else _name(label)
        levels.append((name, index.get_level_values(n)))
    return levels


def _column(name: str, series: Any) -> Any:
    """pandas marks a gap with NaN, so that is a missing number, as it is in the files that pandas writes."""
    dtype = series.dtype
    if type_name(dtype) == "pandas.CategoricalDtype":
        return _column(name, series.astype(object))
    if type_name(dtype) == "pandas.SparseDtype":
        return _column(name, series.astype(dtype.subtype))
    if type_name(dtype) in ("pandas.PeriodDtype", "pandas.IntervalDtype"):
        return _column(name, series.astype(object))
    if dtype.kind == "c" or (isinstance(dtype, np.dtype) and dtype.char == "g"):
        return column_of(name, series.to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind == "O":
        return _objects(name, series)
    if isinstance(dtype, np.dtype):
        return pa.array(np.asarray(series.values, dtype.newbyteorder("=")), from_pandas=True)
    return pa.array(series.array, from_pandas=True)


def _objects(name: str, series: Any) -> Any:
    cells = [None if is_gap else cell for cell, is_gap in zip(series, series.isna(), strict=True)]
    types = {type_name(cell) for cell in cells if cell is not None}
    if types <= {"pandas.Period", "pandas.Interval"}:
        return column_of(name, [None if cell is None else str(cell) for cell in cells])
    if len(types) == 1 and types <= {
        "decimal.Decimal",
        "datetime.date",
        "datetime.time",
        "datetime.timedelta",
        "bytes",
    }:
        return pa.array(cells)
    return column_of(name, as_tree(cells, (name,)))
