"""The stretch of the other side's curve that each sample is held against: one point of it, or a tube's width."""

from typing import NamedTuple

import numpy as np

from gaugeblock.kinds.table.curves.samples import Samples
from gaugeblock.vectors import Array

_ROWS_AT_ONCE = 1 << 15


class Points(NamedTuple):
    """Places on a curve: between the samples `left` and `right`, which are one and the same at a sample."""

    left: Array
    right: Array
    weight: Array

    def of(self, values: Array) -> Array:
        low = values[self.left]
        return np.asarray(low + self.weight * (values[self.right] - low))


class Reach(NamedTuple):
    start: Points
    stop: Points
    is_covered: Array

    @property
    def is_one_point(self) -> bool:
        return self.start is self.stop

    def extremes(self, values: Array) -> tuple[Array, Array]:
        """The least and the greatest finite value of the curve within reach; NaN where it has none."""
        first = self.start.of(values)
        if self.is_one_point:
            return first, first
        last = self.stop.of(values)
        low, high = np.fmin(first, last), np.fmax(first, last)
        del first, last  # the next step is the peak of a comparison's memory
        _widen(low, high, values, self.start.right, self.stop.left + 1)
        return low, high


def _widen(low: Array, high: Array, values: Array, starts: Array, stops: Array) -> None:
    """To cover the samples from `starts` up to `stops`: a sparse table, with one level of it in memory at a time."""
    lengths = stops - starts
    least, greatest, span = values, values, 1
    while (is_longer := lengths >= span).any():
        is_of_this_level = is_longer & (lengths < 2 * span)
        for some in _stretches(len(lengths)):
            rows = some.start + np.flatnonzero(is_of_this_level[some])
            for ends in (starts[rows], stops[rows] - span):
                low[rows], high[rows] = np.fmin(low[rows], least[ends]), np.fmax(high[rows], greatest[ends])
        least = np.fmin(least[:-span], least[span:])
        greatest = np.fmax(greatest[:-span], greatest[span:])
        span *= 2


def _stretches(stop: int, start: int = 0) -> list[slice]:
    """Working through these in turn keeps the temporary arrays small."""
    return [slice(first, min(first + _ROWS_AT_ONCE, stop)) for first in range(start, stop, _ROWS_AT_ONCE)]


def in_tube(own: Samples, other: Samples, widths: Array) -> Reach:
    start, stop = own.times - widths, own.times + widths
    is_covered = _overlaps(start, stop, own, other)
    return Reach(_points(start, own, other, "left"), _points(stop, own, other, "right"), is_covered)


def at_own_time(own: Samples, other: Samples) -> Reach:
    """At a jump, the first row is held to the other side's first and the last to its last. Rows between may be any."""
    is_first = own.starts_group() | (np.diff(own.times, prepend=np.nan) != 0)
    is_last = np.append(is_first[1:], True)
    is_covered = _overlaps(own.times, own.times, own, other)
    before = _points(own.times, own, other, "left")
    if is_first.all():
        return Reach(before, before, is_covered)
    after = _points(own.times, own, other, "right")
    start = Points(*(np.where(is_last & ~is_first, late, early) for early, late in zip(before, after, strict=True)))
    stop = Points(*(np.where(is_first, early, late) for early, late in zip(before, after, strict=True)))
    return Reach(start, stop, is_covered)


def _overlaps(start: Array, stop: Array, own: Samples, other: Samples) -> Array:
    overlaps = np.empty(len(start), bool)
    for ours, theirs in zip(own.groups, other.groups, strict=True):
        overlaps[ours] = (stop[ours] >= other.times[theirs.start]) & (start[ours] <= other.times[theirs.stop - 1])
    return overlaps


def _points(times: Array, own: Samples, other: Samples, side: str) -> Points:
    """At a time that has several rows, `left` is the first of them and `right` the last. The ends hold beyond."""
    index = np.int32 if len(other.times) < 2**30 else np.int64
    points = Points(np.empty(len(times), index), np.empty(len(times), index), np.zeros(len(times)))
    for ours, theirs in zip(own.groups, other.groups, strict=True):
        given = other.times[theirs]
        for some in _stretches(ours.stop, ours.start):
            clipped = times[some].clip(given[0], given[-1])
            if side == "left":
                right = np.searchsorted(given, clipped, "left")
                left = right - (given[right] != clipped)
            else:
                left = np.searchsorted(given, clipped, "right") - 1
                right = left + (given[left] != clipped)
            span = given[right] - given[left]
            np.divide(clipped - given[left], span, out=points.weight[some], where=span != 0)
            points.left[some], points.right[some] = theirs.start + left, theirs.start + right
    return points
