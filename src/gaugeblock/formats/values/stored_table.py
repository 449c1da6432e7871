"""A table in a `.gauge` file: by rows as text, and by columns in a zip."""

from typing import Any

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow_cells import is_number
from gaugeblock.formats.batch import Aside
from gaugeblock.formats.opening import Request
from gaugeblock.formats.values.arrow import Frame, with_index
from gaugeblock.formats.values.arrow_types import cells_of, column_from, described, type_from
from gaugeblock.formats.values.cells import column_of, numpy_type
from gaugeblock.formats.values.container import Lines, Members, OneLine, members_for, refuse_leftovers
from gaugeblock.placeholders import Placeholders


def table_document(table: Frame, placeholders: Placeholders) -> tuple[dict[str, Any], Members | None]:
    columns = table.arrays()
    document: dict[str, Any] = {"metadata": [line.text for line in table.preamble]} if table.preamble else {}
    if table.index:
        document["index"] = tuple(table.index)
    document["columns"] = OneLine({name: described(column.type) for name, column in columns.items()})
    members = members_for(sum(map(len, columns.values())))
    if members is None:
        cells = [_cells(column, placeholders) for column in columns.values()]
        return document | {"rows": Lines(zip(*cells, strict=True))}, None
    stored = {}
    for name, column in columns.items():
        if not is_number(column.type):
            stored[name] = OneLine(values=_cells(column, placeholders))
            continue
        values, nulls = arrow.to_numpy(column, numpy_type(column.type)), arrow.nulls(column)
        if nulls is None:
            stored[name] = OneLine(member=members.keep(values))
        else:
            stored[name] = OneLine(member=members.keep(np.where(nulls, 0, values)), mask=members.keep(nulls))
    return document | {"cells": stored}, members


def _cells(column: Any, placeholders: Placeholders) -> list[Any]:
    cells = cells_of(column)
    if placeholders and pa.types.is_string(column.type):
        return [cell and placeholders.apply(cell) for cell in cells]
    return cells


def table_from(request: Request, document: dict[str, Any], members: Members) -> Frame:
    types = {name: type_from(description) for name, description in document.pop("columns").items()}
    if "rows" in document:
        rows = document.pop("rows")
        if misfits := [row for row in rows if type(row) is not list or len(row) != len(types)]:
            raise ValueError(f"the row {str(misfits[0])[:80]} does not have {len(types)} cells")
        by_column = zip(*rows, strict=True) if rows else [()] * len(types)
        columns = [column_from(list(cells), kind) for cells, kind in zip(by_column, types.values(), strict=True)]
    else:
        stored = document.pop("cells")
        columns = [_column(name, stored.pop(name), kind, members) for name, kind in types.items()]
        refuse_leftovers(stored)
    table = Frame(request, with_index(pa.Table.from_arrays(columns, names=list(types)), document.pop("index", ())))
    table.preamble = [Aside(0, n, text, is_title=True) for n, text in enumerate(document.pop("metadata", ()), 1)]
    return table


def _column(name: str, entry: dict[str, Any], kind: Any, members: Members) -> Any:
    if "values" in entry:
        column = column_from(entry.pop("values"), kind)
    else:
        values = members.pop(entry.pop("member"))
        column = column_of(name, np.ma.array(values, mask=members.pop(entry.pop("mask"))) if entry else values)
    refuse_leftovers(entry)
    return column
