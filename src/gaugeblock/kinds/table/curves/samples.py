"""Each side's samples, in order along the axis within each group of keys."""

from dataclasses import dataclass

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats.batch import Batch
from gaugeblock.kinds.table.join import stable_order
from gaugeblock.kinds.table.keys import CollisionError, Keys
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.vectors import Array, as_float

_LEAST_ROUND_OFF = 4 * float(np.finfo(float).eps)  # a run that ends at 0.9999999999999999 covers 1
_MOST_ROUND_OFF = 1e-12  # of a time: what adding up many steps leaves
_OF_A_STEP = 1e-6


@dataclass
class Samples:
    rows: Batch
    times: Array  # ascending within each group, since a falling axis is turned round
    groups: list[slice]  # in the same order on both sides

    def starts_group(self) -> Array:
        starts = np.zeros(len(self.times), bool)
        starts[[group.start for group in self.groups]] = True
        return starts


def in_order(reference: Batch, actual: Batch, keys: Keys, judge: RowJudge) -> tuple[Samples, Samples] | None:
    """The groups that both sides have, if there are any. The rows of the others are reported as unpaired."""
    name = str(judge.columns.interpolated)
    our_axis, their_axis = _axis(reference, name, "reference"), _axis(actual, name, "actual")
    their_groups = _groups(keys.stamped(actual))
    ours: list[tuple[Array, Array]] = []
    theirs: list[tuple[Array, Array]] = []
    for group, rows in _groups(keys.stamped(reference)).items():
        if (others := their_groups.pop(group, None)) is None:
            judge.unpaired(reference.take(rows), is_missing=True)
            continue
        direction = _direction(others, their_axis, name)
        times = direction * our_axis[rows]
        if (times[1:] < times[:-1]).any():
            order = np.argsort(times, kind="stable")
            rows, times = rows[order], times[order]
        ours.append((rows, times))
        theirs.append((others, np.maximum.accumulate(direction * their_axis[others])))
    for rows in their_groups.values():
        judge.unpaired(actual.take(rows), is_missing=False)
    if not ours:
        return None
    sides = _gathered(reference, ours), _gathered(actual, theirs)
    _confirm_groups(sides, keys)
    return sides


def merge_close_times(reference: Samples, actual: Samples) -> None:
    for ours, theirs in zip(reference.groups, actual.groups, strict=True):
        first, second = reference.times[ours], actual.times[theirs]
        both = np.concatenate([first, second])
        order = np.argsort(both, kind="stable")
        merged = both[order]
        mean_step = max(first[-1] - first[0], second[-1] - second[0]) / max(len(first), len(second))
        sizes = np.abs(merged[1:])
        round_off = np.clip(_OF_A_STEP * mean_step, _LEAST_ROUND_OFF * sizes, _MOST_ROUND_OFF * sizes)
        is_new = np.append(True, np.diff(merged) > round_off)
        both[order] = merged[is_new][np.cumsum(is_new) - 1]
        first[:], second[:] = both[: len(first)], both[len(first) :]


def with_round_off(times: Array, widths: Array | float) -> Array:
    return np.asarray(widths + _LEAST_ROUND_OFF * np.abs(times))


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
    return {int(batch.fingerprints[run[0]]): run for run in sorted(runs, key=lambda run: run[0])}


def _direction(rows: Array, axis: Array, name: str) -> int:
    times = axis[rows]
    steps = np.diff(times)
    steps[np.abs(steps) <= _LEAST_ROUND_OFF * np.abs(times[1:])] = 0
    if (steps < 0).any() and (steps > 0).any():
        turn = rows[int(np.argmax(steps * np.sign(steps[steps != 0][0]) < 0)) + 1]
        problem = f"the actual's {name!r} turns back at row {turn + 1}, so it cannot be interpolated"
        raise JobError("schema-mismatch", problem)
    return -1 if (steps < 0).any() else 1


def _gathered(batch: Batch, groups: list[tuple[Array, Array]]) -> Samples:
    rows, times = (np.concatenate(parts) for parts in zip(*groups, strict=True))
    ends = np.cumsum([len(group) for group, _ in groups]).tolist()
    is_as_written = len(rows) == len(batch) and (rows[1:] > rows[:-1]).all()
    spans = [slice(start, stop) for start, stop in zip([0, *ends], ends, strict=False)]
    return Samples(batch if is_as_written else batch.take(rows), times, spans)


def _confirm_groups(sides: tuple[Samples, Samples], keys: Keys) -> None:
    """Fingerprints only proposed them."""
    leaders = [group.start for group in sides[0].groups]
    for side in sides if keys.names else ():
        sizes = [group.stop - group.start for group in side.groups]
        if keys.unequal(sides[0].rows.take(np.repeat(leaders, sizes)), side.rows) is not None:
            raise CollisionError
