"""`interpolate`: the actual, linearly, at the reference's values of one column, within each group of keys."""

import numpy as np

from gaugeblock.compare.table.join import stable_order
from gaugeblock.compare.table.keys import CollisionError, Keys
from gaugeblock.compare.table.rows import RowJudge
from gaugeblock.errors import JobError
from gaugeblock.judge import Array, as_float
from gaugeblock.read import arrow
from gaugeblock.read.table.batch import Batch, Numbers

_ROUND_OFF = 4 * float(np.finfo(float).eps)  # a run that ends at 0.9999999999999999 covers 1


def interpolate(reference: Batch, actual: Batch, keys: Keys, judge: RowJudge) -> None:
    name = judge.columns.interpolated
    assert name is not None
    wanted, given = _axis(reference, name, "reference"), _axis(actual, name, "actual")
    left, right = np.full(len(reference), -1), np.full(len(reference), -1)
    actual_groups = _groups(keys.stamped(actual))
    for group, rows in _groups(keys.stamped(reference)).items():
        if (theirs := actual_groups.pop(group, None)) is not None:
            theirs = _ascending(theirs, given, name)
            below, above, covered = _brackets(wanted[rows], given[theirs])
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
    _screen_unused(actual, np.concatenate([left, right]), judge)


def _axis(batch: Batch, name: str, side: str) -> Array:
    column = batch.columns[name]
    values = as_float(column.values)
    if not np.isfinite(values).all() or column.missing_mask().any():
        raise JobError("nonfinite-result", f"the {side}'s {name!r} is not a finite number in every row")
    return values


def _groups(batch: Batch) -> dict[int, Array]:
    if batch.fingerprints is None or not len(batch):
        return {0: np.arange(len(batch))} if len(batch) else {}
    order = stable_order(batch.fingerprints)
    runs = np.split(order, np.flatnonzero(np.diff(batch.fingerprints[order])) + 1)
    return {int(batch.fingerprints[run[0]]): run for run in runs}


def _ascending(rows: Array, axis: Array, name: str) -> Array:
    steps = np.diff(axis[rows])
    if (steps < 0).any() and (steps > 0).any():
        turn = rows[int(np.argmax(steps * np.sign(steps[steps != 0][0]) < 0)) + 1]
        raise JobError(
            "schema-mismatch", f"the actual's {name!r} turns back at row {turn + 1}, so it cannot be interpolated"
        )
    return rows[::-1] if (steps < 0).any() else rows


def _brackets(wanted: Array, given: Array) -> tuple[Array, Array, Array]:
    """The rows on either side of each wanted value. At an event, where a value repeats, repeats pair in order."""
    covered = (wanted >= given[0] - _ROUND_OFF * abs(given[0])) & (wanted <= given[-1] + _ROUND_OFF * abs(given[-1]))
    wanted = wanted.clip(given[0], given[-1])
    first, end = np.searchsorted(given, wanted), np.searchsorted(given, wanted, "right")
    order = np.argsort(wanted, kind="stable")
    repeat = np.empty(len(wanted), np.intp)
    repeat[order] = np.arange(len(wanted)) - np.searchsorted(wanted[order], wanted[order])
    hit = np.minimum(first + repeat, end - 1)
    return np.where(end > first, hit, first - 1), np.where(end > first, hit, first), covered


@np.errstate(all="ignore")
def _between(column: Numbers, left: Array, right: Array, weight: Array) -> Numbers:
    if not weight.any():
        return column.select(left)
    low, high = as_float(column.values[left]), as_float(column.values[right])
    missing = None if column.missing is None else column.missing[left] | column.missing[right]
    return Numbers(np.where(left == right, low, low + weight * (high - low)), missing)


def _screen_unused(actual: Batch, used: Array, judge: RowJudge) -> None:
    """A NaN between the reference's points is still a NaN."""
    is_unused = np.ones(len(actual), bool)
    is_unused[used] = False
    if not is_unused.any():
        return
    judge.ledger.leave_out(f"{is_unused.sum()} rows of the actual", "they lie between or beyond the reference's points")
    unused = actual.take(np.flatnonzero(is_unused))
    is_broken = np.zeros(len(unused), bool)
    for name in judge.columns.numbers:
        if name not in judge.columns.unavailable:
            is_broken |= ~np.isfinite(as_float(unused.columns[name].values)) | unused.columns[name].missing_mask()
    if is_broken.any():
        broken = unused.take(np.flatnonzero(is_broken))
        with judge.ledger.uncounted():
            judge.paired(broken, broken, "actual ")
