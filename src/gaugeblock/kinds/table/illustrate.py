"""The column that a failing table's plots are drawn against. It is read again, so that a pass pays nothing for it."""

import re
from contextlib import closing

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.figures import Axis
from gaugeblock.formats.batch import Table, read_table
from gaugeblock.kinds.table.columns import expected_names
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.limits import MIB
from gaugeblock.names import find_name
from gaugeblock.result import Result
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array

_LARGEST_FILE = 32 * MIB  # a larger one is drawn by row
_TIME = re.compile(r"(?i)\W*(?:t|\w*time\w*|\w*step\w*|iter\w*|cycle|frame)(?![a-z])")


def illustrate(job: Job[TableSpec], result: Result) -> None:
    if not result.plots:
        return
    for plot in result.plots:
        plot.axes = [Axis("row", [position + 1.0 for position in plot.position])]
    if job.reference.size() > _LARGEST_FILE:
        return
    table = read_table(job.reference, job.spec.reference_reading, expected_names(job.spec))
    table.ignorable = job.spec.ignore_lines
    # Numbers in the lines around the table have positions of their own.
    has_components = find_name("component", job.spec.key_columns) is not None
    plots = [plot for plot in result.plots if has_components or plot.term in table.names]
    for plot in result.plots:
        if plot not in plots:
            plot.axes = []
    for name, must_rise in _candidates(job.spec, table).items() if plots else ():
        values = _column(table, name, max(max(plot.position) for plot in plots))
        if values is not None and (not must_rise or (values[1:] >= values[:-1]).all()) and np.ptp(values) > 0:
            unit = (table.units or {}).get(name, "")
            for plot in plots:
                if plot.term != name:
                    plot.axes = [Axis(f"{name} ({unit})" if unit else name, values[plot.position].tolist())]
            return


def _candidates(spec: TableSpec, table: Table) -> dict[str, bool]:
    """In order of preference, each with whether it must never fall to be an axis."""
    keys = sorted(spec.key_columns, key=lambda name: not _TIME.match(name))
    stated = [name for name in (spec.interpolate, *keys) if name]
    likely = [*spec.window, *table.index, *filter(_TIME.match, table.names[:10]), *table.names[:1]]
    candidates: dict[str, bool] = {}
    for wanted in (*stated, *(likely if not stated else ())):
        name = find_name(wanted, table.names)
        if name and name not in table.known_text:
            # One key among several says little of where a row lies, unless it is the time.
            is_enough = wanted == spec.interpolate or len(keys) == 1 or (wanted in keys and _TIME.match(wanted))
            if is_enough or not stated:
                candidates.setdefault(name, not stated)
    return candidates


def _column(table: Table, name: str, last: int) -> Array | None:
    """As far as the row at this position, or a little further. None unless it holds finite numbers throughout."""
    parts, rows = [], 0
    try:
        with closing(table.batches({name: False})) as batches:  # type: ignore[type-var]
            for batch in batches:
                column = batch.columns[name]
                if column.values.dtype.kind not in "iuf" or column.missing_mask().any():
                    return None
                parts.append(column.values.astype(float))
                if (rows := rows + len(batch)) > last:
                    values = np.concatenate(parts)
                    return values if np.isfinite(values).all() else None
    except JobError:
        pass
    return None
