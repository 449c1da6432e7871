"""How far a curve may leave the straight line between two of its samples, as their spacing and curvature explain."""

import numpy as np

from gaugeblock.kinds.table.curves.reach import Points
from gaugeblock.kinds.table.curves.samples import Samples
from gaugeblock.vectors import Array

_MARGIN = 1.5  # second differences underrate a curvature that varies
_STEEPER = 4  # than both neighbours: such a stretch may hold a step


@np.errstate(all="ignore")
def leeway(curve: Samples, values: Array, points: Points) -> tuple[Array, Array]:
    """How far below and above the line the curve may be at these points. At a sample, not at all."""
    # Stretch n runs from sample n to the next. One across a jump or out of its group has no slope.
    steps, rises = np.diff(curve.times, append=np.nan), np.diff(values, append=np.nan)
    ends_group = np.roll(curve.starts_group(), -1)
    steps[(steps == 0) | ends_group] = np.nan
    rises[ends_group] = np.nan
    slopes = rises / steps
    widths = (steps + _moved(steps, 1)) / 2  # around each sample
    curvature = (slopes - _moved(slopes, 1)) / widths
    rise_before, rise_after = _rises_beside(curve, values, steps)
    # Between short steps and a long one, a sharp turn is a corner at the sample, and says nothing of the long stretch.
    ends_an_edge = np.abs(curvature) > _STEEPER * np.abs(rises - rise_before) / steps**2
    starts_an_edge = np.abs(curvature) > _STEEPER * _moved(np.abs(rise_after - rises) / steps**2, 1)
    earlier = _moved(steps, 1)
    curvature[(ends_an_edge & (2 * earlier < steps)) | (starts_an_edge & (2 * steps < earlier))] = np.nan

    # Around each point: at the samples that bound it, and at the next ones out.
    at, weight = points.left, points.weight
    step = steps[at]
    before, first, second, after = (_moved(curvature, shift)[at] for shift in (1, 0, -1, -2))
    before, after = np.where(np.isnan(first), np.nan, before), np.where(np.isnan(second), np.nan, after)
    first, second = _continued(first, second, after), _continued(second, first, before)

    def on_side(sign: int) -> Array:
        smooth = np.fmax(np.fmax(sign * first, sign * second), 0) * step**2 * weight * (1 - weight) / 2
        # A corner shows as curvature at both samples that the next ones out lack. It lies within the two tangents.
        turn_in = np.maximum(sign * first - np.fmax(sign * before, 0), 0) * widths[at]
        turn_out = np.maximum(sign * second - np.fmax(sign * after, 0), 0) * _moved(widths, -1)[at]
        corner = np.minimum(turn_in * weight, turn_out * (1 - weight)) * step
        return np.asarray(_MARGIN * np.nan_to_num(smooth) + np.nan_to_num(corner))

    nearby = np.abs([rises, rise_before, rise_after, _moved(rises, 1), _moved(rises, -1)])
    most = np.nan_to_num(np.fmax.reduce(nearby))[at]  # no bulge is larger than the changes around it
    below, above = np.minimum(on_side(1), most), np.minimum(on_side(-1), most)
    neighbours = np.maximum(np.abs(_moved(slopes, 1)), np.abs(_moved(slopes, -1)))
    is_step = (np.abs(slopes) > _STEEPER * neighbours)[at] & (weight > 0)
    to_first, to_second = -weight * rises[at], (1 - weight) * rises[at]
    below = np.where(is_step, -np.minimum(to_first, to_second), below)
    above = np.where(is_step, np.maximum(to_first, to_second), above)
    return below, above


def _rises_beside(curve: Samples, values: Array, steps: Array) -> tuple[Array, Array]:
    """For each stretch, how far the curve rises over the same length just before it, and just after it."""
    before, after = np.empty(len(values)), np.empty(len(values))
    for rows in curve.groups:
        times, given, lengths = curve.times[rows], values[rows], steps[rows]
        before[rows] = given - np.interp(times - lengths, times, given)
        after[rows] = np.interp(times + 2 * lengths, times, given) - _moved(given, -1)
    return before, after


def _moved(values: Array, shift: int) -> Array:
    """At each index, the value that many places earlier."""
    padding = np.full(abs(shift), np.nan)
    moved = np.concatenate([padding, values] if shift > 0 else [values, padding])
    return moved[: len(values)] if shift > 0 else moved[abs(shift) :]


def _continued(own: Array, nearer: Array, further: Array) -> Array:
    """At the end of a curve there is no second difference, so those of the next two samples are carried on."""
    return np.where(np.isnan(own), np.where(np.isnan(further), nearer, 2 * nearer - further), own)
