"""Hints at `period` and `up_to_sign`, given only where that key would leave no sampled value failing."""

import math

import numpy as np

from gaugeblock.judge.piece import matrix_cells
from gaugeblock.judge.spots import Spot
from gaugeblock.judge.trace import Series
from gaugeblock.vectors import Array

_ANGLES = (2 * math.pi, 360.0, math.pi, 180.0)
_OVERHANG = 1.1  # an atom may be a little outside its box before it is wrapped
_WRAPS_THAT_TELL = 3  # of a period that is no angle


def symmetry_of(series: Series, failing: Array, shape: tuple[int, ...] | None, worst: list[Spot]) -> str | None:
    if not failing.any():
        return None
    return _flips(series, failing, shape, worst) or _wraps(series, failing, worst)


def _flips(series: Series, failing: Array, shape: tuple[int, ...] | None, worst: list[Spot]) -> str | None:
    is_opposite = np.abs(series.actual + series.reference) <= series.allowed
    if np.count_nonzero(failing) < 2 or not is_opposite[failing].all():
        return None
    if any(abs(spot.actual + spot.reference) > spot.allowed for spot in worst):
        return None
    remedy = "if that sign is arbitrary, as an eigenvector's is, 'up_to_sign: {}' in its tolerance allows it"
    if is_opposite.all():
        return f"the sign is flipped throughout; {remedy.format('true')}"
    if shape is not None and len(shape) > 1:
        for choice, vectors in zip(("rows", "columns"), matrix_cells(shape, series.position), strict=True):
            flipped, counts = np.unique(vectors[failing], return_counts=True)
            if counts.max() > 1 and not np.isin(vectors[~is_opposite], flipped).any():
                return f"whole {choice} have their sign flipped; {remedy.format(choice)}"
    return None


def _wraps(series: Series, failing: Array, worst: list[Spot]) -> str | None:
    """A value that wraps goes from one end of its range to the other, and the rest stay within that range."""
    if "c" in (series.reference.dtype.kind, series.actual.dtype.kind):
        return None
    errors = np.append(np.abs(series.actual - series.reference)[failing], [spot.error for spot in worst])
    allowed = np.append(series.allowed[failing], [spot.allowed for spot in worst])
    if np.ptp(errors) > 2 * allowed.max() + errors.max() / 100:
        return None  # no one period is near them all
    has_several = len(np.unique(series.reference[failing])) >= _WRAPS_THAT_TELL and not failing.all()
    for period in (*_ANGLES, *([float(np.median(errors))] if has_several else ())):
        is_explained = (np.abs(errors - period) <= allowed + 1e-9 * period).all() and allowed.max() < period / 100
        is_one_turn = max(np.ptp(series.reference), np.ptp(series.actual)) <= _OVERHANG * period
        fills_a_turn = period in _ANGLES or np.ptp(series.reference) > period / 2
        if is_explained and is_one_turn and fills_a_turn:
            return (
                f"the failing values are off by {period:.7g}; if they wrap around, as an angle or a place in a "
                f"periodic box does, 'period: {period:.16g}' in the tolerance allows it"
            )
    return None
