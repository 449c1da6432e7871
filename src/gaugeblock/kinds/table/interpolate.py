"""`interpolate`: the actual, linearly, at the reference's values of one column, within each group of keys."""

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Numbers
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.table.join import occurrences, stable_order
from gaugeblock.kinds.table.keys import CollisionError, Keys
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.numerals import STARS_BITS
from gaugeblock.vectors import Array, as_float

_ROUND_OFF = 4 * float(np.finfo(float).eps)  # a run that ends at 0.9999999999999999 covers 1


def interpolate(reference: Batch, actual: Batch, keys: Keys, judge: RowJudge) -> None:
    name = judge.columns.interpolated
    assert name is not None
    wanted, given = _axis(reference, name, "reference"), _axis(actual, name, "actual")
    left, right = np.full(len(reference), -1), np.full(len(reference), -1)
    actual_groups = _groups(keys.stamped(actual))
    twin = np.full(len(actual), -1)  # the next row of the group, where it is at the same point
    for rows in actual_groups.values():
        twin[rows[:-1]] = np.where(np.diff(given[rows]) == 0, rows[1:], -1)
    for group, rows in _groups(keys.stamped(reference)).items():
        if (theirs := actual_groups.pop(group, None)) is not None:
            direction = _direction(theirs, given, name)
            below, above, covered = _brackets(direction * wanted[rows], direction * given[theirs])
            left[rows[covered]], right[rows[covered]] = theirs[below[covered]], theirs[above[covered]]
    for rows in actual_groups.values():
        judge.unpaired(actual.take(rows), is_missing=False)
    if (left < 0).any():
        judge.unpaired(reference.take(np.flatnonzero(left < 0)), True, f"the actual does not cover this {name}")
    covered = np.flatnonzero(left >= 0)
    if not len(covered):
        return
    reference, left, right = reference.take(covered), left[covered], right[covered]
    span = given[right] - given[left]
    weight = np.divide(wanted[covered] - given[left], span, out=np.zeros(len(span)), where=span != 0)
    columns = {
        each: _between(column, left, right, weight) if isinstance(column, Numbers) else arrow.take(column, left)
        for each, column in actual.columns.items()
    }
    estimate = Batch(columns, reference.positions)
    if keys.unequal(reference, estimate) is not None:
        raise CollisionError
    judge.paired(reference, estimate)
    judge.ledger.accounts.compared("row", reference=len(reference), actual=len(actual))  # the unused are named below
    judge.labels(reference, actual.take(right))
    _check_unused(reference, actual, left, right, twin, judge)


def _axis(batch: Batch, name: str, side: str) -> Array:
    column = batch.columns[name]
    values = as_float(column.values)
    if values.dtype.kind == "c" or not np.isfinite(values).all() or column.missing_mask().any():
        raise JobError("nonfinite-result", f"the {side}'s {name!r} is not a finite number in every row")
    return values


def _groups(batch: Batch) -> dict[int, Array]:
    if batch.fingerprints is None or not len(batch):
        return {0: np.arange(len(batch))} if len(batch) else {}
    order = stable_order(batch.fingerprints)
    runs = np.split(order, np.flatnonzero(np.diff(batch.fingerprints[order])) + 1)
    return {int(batch.fingerprints[run[0]]): run for run in runs}


def _direction(rows: Array, axis: Array, name: str) -> int:
    steps = np.diff(axis[rows])
    if (steps < 0).any() and (steps > 0).any():
        turn = rows[int(np.argmax(steps * np.sign(steps[steps != 0][0]) < 0)) + 1]
        raise JobError(
            "schema-mismatch", f"the actual's {name!r} turns back at row {turn + 1}, so it cannot be interpolated"
        )
    return -1 if (steps < 0).any() else 1


def _brackets(wanted: Array, given: Array) -> tuple[Array, Array, Array]:
    """The rows on either side of each wanted value. At an event, where a value repeats, repeats pair in order."""
    covered = (wanted >= given[0] - _ROUND_OFF * abs(given[0])) & (wanted <= given[-1] + _ROUND_OFF * abs(given[-1]))
    wanted = wanted.clip(given[0], given[-1])
    first, end = np.searchsorted(given, wanted), np.searchsorted(given, wanted, "right")
    hit = np.minimum(first + occurrences(wanted, np.argsort(wanted, kind="stable")), end - 1)
    return np.where(end > first, hit, first - 1), np.where(end > first, hit, first), covered


@np.errstate(all="ignore")
def _between(column: Numbers, left: Array, right: Array, weight: Array) -> Numbers:
    if not weight.any():
        return column.select(left)
    if column.values.dtype.kind == "c":
        real, imaginary = (
            _between(column._replace(values=part), left, right, weight)
            for part in (column.values.real, column.values.imag)
        )
        return real._replace(values=real.values + 1j * imaginary.values)
    low, high = (as_float(column.values[rows]).astype(np.float64) for rows in (left, right))
    missing = None if column.missing is None else column.missing[left] | column.missing[right]
    # Beside a NaN, an infinity or stars there is no number to give, so that stands in its place.
    broken = np.where(np.isfinite(low) | (high.view(np.uint64) == STARS_BITS), high, low)
    return Numbers(np.where(np.isfinite(low) & np.isfinite(high), low + weight * (high - low), broken), missing)


def _check_unused(reference: Batch, actual: Batch, left: Array, right: Array, twin: Array, judge: RowJudge) -> None:
    """A second row at one of the reference's points must agree with it, and a NaN between them is still a NaN."""
    ledger = judge.ledger
    is_unused = np.ones(len(actual), bool)
    is_unused[left] = is_unused[right] = False
    rows = np.flatnonzero(left == right)
    twins = twin[left[rows]]
    while (is_twin := (twins >= 0) & is_unused[twins]).any():
        rows, twins = rows[is_twin], twins[is_twin]
        is_unused[twins] = False
        with ledger.uncounted():
            judge.paired(reference.take(rows), actual.take(twins))
        twins = twin[twins]
    if is_unused.any():
        ledger.leave_out(f"{is_unused.sum()} rows of the actual", "they lie between or beyond the reference's points")
    for column in (each for each in judge.columns.numbers if each not in judge.columns.unavailable):
        ours, theirs = Side.of(*reference.columns[column]), Side.of(*actual.columns[column])
        may_have_gaps = ledger.spec.nonfinite != "fail" and not ours.finite.all()
        broken = np.flatnonzero(is_unused & (theirs.stars if may_have_gaps else ~theirs.finite))

        def cells(row: int, theirs: Side = theirs) -> tuple[str, None, object]:
            return f"actual {judge.place(actual, row)}", None, theirs.show(row)

        ledger.fail_each("nonfinite-result", "not a finite number", column, broken, cells)
