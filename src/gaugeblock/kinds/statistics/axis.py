"""The column that a window cuts by. Its values do not pair, but show how far each run went, and at what interval."""

import numpy as np

from gaugeblock.contract.base import Read
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Converter, Numbers
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.table.columns import Columns
from gaugeblock.vectors import Array

_EVEN = 0.02  # how much the steps of an even axis may vary, as a share of one; times are printed short
_UNEVEN = 1.5  # how many times longer or shorter the mean step may be, on an axis whose steps vary


def check_axes(reference: Batch, actual: Batch, columns: Columns, ledger: Ledger) -> None:
    """Of the rows within the window."""
    for name, bounds in columns.window.items():
        is_ignored = ledger.rules.matching("ignore_columns", columns.spec.ignore_columns, name)
        if is_ignored or not isinstance(bounds, tuple):
            continue
        ours = _numbers(reference, name, columns.spec.reference_reading)
        theirs = _numbers(actual, name, columns.spec.read)
        if (np.diff(ours) < 0).any() or ours[0] == ours[-1]:
            continue  # it is no axis, but a value that the window selects by
        if problem := _uncovered(name, ours, theirs, bounds) or _other_interval(name, ours, theirs):
            ledger.fail("id-mismatch", f"{problem}; if that is intended, list {name} under 'ignore_columns'")


def _numbers(side: Batch, name: str, read: Read) -> Array:
    """The window has seen to it that they are finite."""
    column = side.columns[name]
    if not isinstance(column, Numbers):
        column = Converter(name, read.decimal).convert({name: column}, {name: False}, str)[name]
    values: Array = column.values.real.astype(float)
    return values


def _uncovered(name: str, ours: Array, theirs: Array, bounds: tuple[float | None, float | None]) -> str | None:
    """Where the window has a bound, the actual must come as near to it as the reference does."""
    slack = np.diff(ours).max() * (1 + _EVEN)
    if bounds[0] is not None and theirs[0] > ours[0] + slack:
        return f"within the window, the actual starts at {name} {theirs[0]:.10g} and the reference at {ours[0]:.10g}"
    if bounds[1] is not None and theirs[-1] < ours[-1] - slack:
        return f"within the window, the actual ends at {name} {theirs[-1]:.10g} and the reference at {ours[-1]:.10g}"
    return None


def _other_interval(name: str, ours: Array, theirs: Array) -> str | None:
    our_steps, steps = np.diff(ours), np.diff(theirs)
    interval = our_steps.mean()
    if np.abs(our_steps - interval).max() <= _EVEN * interval:
        odd = np.abs(steps - interval) > 2 * _EVEN * interval
    else:
        is_alike = not len(steps) or interval / _UNEVEN <= steps.mean() <= interval * _UNEVEN
        if not is_alike:
            return f"the actual's {name} goes on by {steps.mean():.4g} a row, and the reference's by {interval:.4g}"
        odd = steps < 0
    if not odd.any():
        return None
    row = int(odd.argmax())
    found = f"the actual's {name} goes from {theirs[row]:.10g} to {theirs[row + 1]:.10g} in one row"
    return f"{found}, and the reference's goes on by {interval:.4g} a row"
