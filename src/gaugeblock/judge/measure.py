"""The one place that decides whether numbers agree. Every kind hands its numbers to `measure`."""

import math
from typing import NamedTuple

import numpy as np

from gaugeblock.judge.deviation import Deviation
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.forms.base import Peak
from gaugeblock.vectors import Array, as_float, errors, magnitudes

_SAFE_TO_SQUARE = (1e-140, 1e140)

_WORTH_NARROWING = 1 << 13  # values
_SHORT_OF_ROUNDING = 1 - 1e-9
_MOST_TURNS = 1e9  # beyond this, a double no longer tells where on the circle it is


class Measurement(NamedTuple):
    """Per value: the error, what was allowed, and the one as a share of the other. A share above 1 fails.

    A share is NaN where no error was allowed and none was made.
    """

    deviation: Deviation
    error: Array
    allowed: Array | float
    share: Array
    at: Array | None = None  # where all pass, the vectors may be of only these values, which have the worst among them


def allowance(reference: Array, actual: Array, tolerance: Tolerance, peak: Peak = 0.0) -> Array | float:
    """The largest error that passes."""
    return tolerance.form.allowed(reference, actual, _magnitude(reference, tolerance), peak)


def _magnitude(reference: Array, tolerance: Tolerance) -> Array:
    magnitude = magnitudes(reference)
    return np.maximum(magnitude, tolerance.relative_floor, out=magnitude) if tolerance.relative_floor else magnitude


@np.errstate(all="ignore")
def on_nearest_turn(reference: Array, actual: Array, period: float | None) -> Array:
    """The actual, moved by whole periods to within half a period of the reference."""
    if period is None or "c" in (reference.dtype.kind, actual.dtype.kind):
        return actual
    first, second = as_float(reference), as_float(actual)
    is_far = (np.abs(second - first) > period / 2) & (np.maximum(np.abs(first), np.abs(second)) < _MOST_TURNS * period)
    if not is_far.any():
        return actual
    difference = np.fmod(second, period) - np.fmod(first, period)  # exact, however many turns apart they are
    return np.where(is_far, first + (difference - period * np.round(difference / period)), second)


def measure(
    reference: Array, actual: Array, tolerance: Tolerance, peak: Peak = 0.0, may_narrow: bool = False
) -> Measurement | None:
    """Judge two vectors of equal, non-zero length. None if either holds a NaN or an infinity: no formula sees those.

    Where the form judges whole terms, the verdict is its accumulator's and not this measurement's.
    """
    with np.errstate(all="ignore"):
        return _measure(reference, on_nearest_turn(reference, actual, tolerance.period), tolerance, peak, may_narrow)


def _measure(reference: Array, actual: Array, tolerance: Tolerance, peak: Peak, may_narrow: bool) -> Measurement | None:
    error = errors(reference, actual)
    largest = error.max()
    overflowed = not math.isfinite(largest)
    if overflowed and not (np.isfinite(as_float(reference)).all() and np.isfinite(as_float(actual)).all()):
        return None

    magnitude = _magnitude(reference, tolerance)
    # In place, since a fresh vector costs more than the division.
    relative = np.divide(error, magnitude, out=magnitude if magnitude.dtype == error.dtype else None)
    furthest = int(relative.argmax())
    max_rel: float | None = float(relative[furthest])
    at = _contenders(reference, actual, error, relative, furthest, tolerance) if may_narrow else None
    if not math.isfinite(max_rel or 0.0):
        relative = relative[_magnitude(reference, tolerance) > 0]
        max_rel = float(np.nan_to_num(relative.max(), nan=np.inf, posinf=np.inf)) if relative.size else None
    del magnitude, relative  # their memory is still in the cache, for the vectors below

    max_abs = float(largest)
    unit = 1.0 if _SAFE_TO_SQUARE[0] < max_abs < _SAFE_TO_SQUARE[1] else max_abs
    scaled = error if unit in (0.0, 1.0, math.inf) else error / unit
    squares = float(np.einsum("i,i", scaled, scaled)) if 0 < unit < math.inf else 0.0

    count = error.size
    if at is not None:
        reference, actual, error = reference[at], actual[at], error[at]
    allowed = allowance(reference, actual, tolerance, peak)
    share = tolerance.form.shares(reference, actual, error, allowed)
    if overflowed:
        share[np.isinf(error)] = np.inf
    max_share = float(np.fmax.reduce(share, initial=0.0))
    failed = int(np.count_nonzero(share > 1)) if max_share > 1 else 0
    return Measurement(Deviation(count, failed, max_abs, max_rel, max_share, unit, squares), error, allowed, share, at)


def _contenders(
    reference: Array, actual: Array, error: Array, relative: Array, furthest: int, tolerance: Tolerance
) -> Array | None:
    """Where the relative tolerance alone passes every value: the few that may have the largest share.

    No share is above the relative error's share of that tolerance, and the largest is at least the furthest value's.
    """
    surely_allowed = tolerance.form.least_relative * _SHORT_OF_ROUNDING
    if error.size < _WORTH_NARROWING or not _SAFE_TO_SQUARE[0] < relative[furthest] < surely_allowed:
        return None
    one = slice(furthest, furthest + 1)
    [share] = error[one] / allowance(reference[one], actual[one], tolerance)
    is_contender = relative >= min(share * surely_allowed, relative[furthest])
    return np.flatnonzero(is_contender) if np.count_nonzero(is_contender) < error.size // 16 else None


def agree(reference: Array, actual: Array, tolerance: Tolerance, peak: Peak = 0.0) -> Array:
    """Per value, whether it would pass on its own. NaN agrees with NaN, and an infinity with its like."""
    if measurement := reference.size and measure(reference, actual, tolerance, peak):
        return ~(measurement.share > 1)
    first, second = as_float(reference), as_float(actual)
    agreeing: Array = (first == second) | (np.isnan(first) & np.isnan(second))
    finite = np.isfinite(first) & np.isfinite(second)
    if finite.any():
        agreeing[finite] = agree(
            reference[finite], actual[finite], tolerance, peak[finite] if isinstance(peak, np.ndarray) else peak
        )
    return agreeing
