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
    steps = np.append(np.diff(curve.times), np.nan)
    steps[(steps == 0) | np.append(curve.starts_group()[1:], True)] = np.nan
    rises = np.append(np.diff(values), np.nan)
    slopes = rises / steps
    widths = (steps + _moved(steps, 1)) / 2  # around each sample
    curvature = (slopes - _moved(slopes, 1)) / widths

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

    below, above = on_side(1), on_side(-1)
    neighbours = np.maximum(np.abs(_moved(slopes, 1)), np.abs(_moved(slopes, -1)))
    is_step = (np.abs(slopes) > _STEEPER * neighbours)[at] & (weight > 0)
    to_first, to_second = -weight * rises[at], (1 - weight) * rises[at]
    below = np.where(is_step, -np.minimum(to_first, to_second), below)
    above = np.where(is_step, np.maximum(to_first, to_second), above)
    return below, above


def _moved(values: Array, shift: int) -> Array:
    """At each index, the value that many places earlier."""
    padding = np.full(abs(shift), np.nan)
    moved = np.concatenate([padding, values] if shift > 0 else [values, padding])
    return moved[: len(values)] if shift > 0 else moved[abs(shift) :]


def _continued(own: Array, nearer: Array, further: Array) -> Array:
    """At the end of a curve there is no second difference, so those of the next two samples are carried on."""
    return np.where(np.isnan(own), np.where(np.isnan(further), nearer, 2 * nearer - further), own)
