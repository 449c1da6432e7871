"""For each sample, the value of the other side's curve that comes nearest to it within its reach."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.cells import Numbers
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.table.curves.reach import Reach
from gaugeblock.vectors import Array, as_float, concatenate, has_large_integers

Leeway = Callable[[Array], tuple[Array, Array]]  # from a curve's values: how far below and above its line it may be


def on_line(own: Numbers, other: Numbers, reach: Reach, leeway: Leeway | None, periods: Array | None) -> Numbers:
    """Where the sample or the curve has no number, the curve's gap stands in, and is judged as any other."""
    if reach.is_one_point and not reach.start.weight.any():
        return other.select(reach.start.left)
    ours, theirs = Side.of(*own), Side.of(*other)
    values = as_float(other.values) if theirs.finite.all() else np.where(theirs.finite, as_float(other.values), np.nan)
    samples = as_float(own.values)
    if "c" in (values.dtype.kind, samples.dtype.kind):
        nearest = _nearest(samples.real, values.real, reach, leeway, None)
        nearest = nearest + 1j * _nearest(samples.imag, values.imag, reach, leeway, None)
    else:
        nearest = _nearest(samples, values, reach, leeway, periods)
    if has_large_integers(other.values):
        is_at_a_sample = reach.start.left == reach.stop.right
        nearest = np.where(is_at_a_sample, other.values[reach.start.left].astype(object), nearest.astype(object))
    gaps = np.flatnonzero(~theirs.finite)
    if not len(gaps):
        return Numbers(nearest)
    gap = gaps[np.searchsorted(gaps, reach.start.left).clip(0, len(gaps) - 1)]
    is_within = (gap >= reach.start.left) & (gap <= reach.stop.right)
    takes_gap = is_within & (~ours.finite | ~np.isfinite(as_float(nearest)))
    return Numbers(np.where(takes_gap, as_float(other.values)[gap], nearest), takes_gap & theirs.missing[gap])


@np.errstate(all="ignore")
def _nearest(samples: Array, values: Array, reach: Reach, leeway: Leeway | None, periods: Array | None) -> Array:
    low, high = reach.extremes(values)
    if leeway is not None:
        below, above = leeway(values)
        low, high = low - below, high + above
    if periods is not None:  # the curve has been unwrapped, and the sample may be on any turn of it
        turns = np.nan_to_num(np.round((samples - (low + high) / 2) / periods) * periods)
        low, high = low + turns, high + turns
    return np.where(np.isfinite(samples), np.minimum(np.maximum(samples, low), high), low)


def held_integers(own: Numbers, other: Numbers, reach: Reach, may_be_between: bool) -> Numbers:
    """`may_be_between`: a counter takes all the values from one of the curve's samples to the next."""
    values = concatenate([other.values, own.values])
    is_number = np.concatenate([Side.of(*other).finite, Side.of(*own).finite])
    codes = np.full(len(values), -1)
    codes[is_number] = np.unique(values[is_number], return_inverse=True)[1]
    theirs, ours = codes[: len(other.values)], codes[len(other.values) :]
    held = other.select(_holder(ours, theirs, reach, may_be_between))
    if not may_be_between:
        return held
    first, second = theirs[reach.start.left], theirs[reach.stop.right]
    is_between = (np.minimum(first, second) >= 0) & (np.sign(ours - first) * np.sign(ours - second) < 0)
    rows = np.where(is_between, len(held.values) + np.arange(len(ours)), np.arange(len(ours)))
    return Numbers(concatenate([held.values, own.values])[rows], held.missing_mask() & ~is_between)


def held_text(own: Strings, other: Strings, reach: Reach, may_be_next: bool) -> Strings:
    codes = arrow.distinct(pa.concat_arrays([other, own]))[0]
    return arrow.take(other, _holder(codes[len(other) :], codes[: len(other)], reach, may_be_next))


def _holder(ours: Array, theirs: Array, reach: Reach, may_be_next: bool) -> Array:
    """A sample of the curve within reach that has this value, or else the one whose value holds there."""
    first, last = reach.start.left, reach.stop.right if may_be_next else reach.stop.left
    count = len(theirs)
    by_value = np.sort(theirs.astype(np.int64) * count + np.arange(count))
    wanted = ours.astype(np.int64) * count
    found = by_value[np.searchsorted(by_value, wanted + first).clip(0, count - 1)] - wanted
    return np.where((found >= first) & (found <= last), found, first)
