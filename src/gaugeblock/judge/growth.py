"""Whether an error grows as in a chaotic run: from round-off, at a steady exponential rate, and no further."""

from typing import NamedTuple

import numpy as np

from gaugeblock.judge.trace import Series
from gaugeblock.vectors import Array

_ROUND_OFF = 1e-7  # of the largest value; single precision's, so nothing that a user would call a change
_NOISE = 1e-12  # below this an error may idle before it grows
_LAST_DIGITS = 10  # where few digits are printed, the first error that shows is a few units of the last one
_SATURATED = 0.3  # of the reference's own spread
_STILL_GROWING = 0.8  # of the rows, for a run that ends before the error is that large
_LEAST_DECADES = 2.5
_LEAST_POINTS = 5
_MOST_SCATTER = 1.5  # decades off the line
_MOST_AHEAD, _MOST_BEHIND = 30, 10  # times, for an error that follows another
_MOST_BEND = 3.0  # between the rates of the first and the second half


class _Error(NamedTuple):
    envelope: Array  # the largest error up to each row
    peak: float  # of the reference
    spread: float  # of the reference, once it has settled


def _error_of(series: Series) -> _Error | None:
    """None if the actual leaves the reference's range far behind, as chaos alone does not."""
    _, reference, actual, _ = series
    if "c" in (reference.dtype.kind, actual.dtype.kind):
        return None
    envelope = np.maximum.accumulate(np.abs(actual - reference))
    if envelope[-1] > 2 * np.ptp(reference):
        return None
    return _Error(envelope, float(np.abs(reference).max()), float(reference[len(reference) // 2 :].std()))


@np.errstate(all="ignore")
def tenfold_rows(series: Series) -> float | None:
    """The number of rows in which the error grows tenfold. None for a jump, a drift, a blow-up or a changed input."""
    if (error := _error_of(series)) is None:
        return None
    (envelope, peak, spread), position, reference = error, series.position, series.reference
    growing = np.flatnonzero((envelope > _NOISE * peak) & (envelope < _SATURATED * spread))
    if len(growing) < _LEAST_POINTS:
        return None
    if envelope[growing[0]] > max(_ROUND_OFF * peak, _LAST_DIGITS * _last_digit(reference[growing])):
        return None
    rows, decades = position[growing].astype(float), np.log10(envelope[growing]).astype(float)
    top = int(decades.argmax()) + 1
    if envelope[-1] < _SATURATED * spread and top < _STILL_GROWING * len(growing):
        return None  # it has levelled off at a small difference, where chaos would go on
    rows, decades = rows[:top], decades[:top]
    if top < _LEAST_POINTS or decades[-1] - decades[0] < _LEAST_DECADES:
        return None
    rate, start = np.polyfit(rows - position[0], decades, 1)
    is_straight = np.abs(decades - start - rate * (rows - position[0])).max() <= _MOST_SCATTER and _is_even(decades)
    # It must also come from round-off in the first row, and not leap to its end from where the line leaves off.
    after = envelope[min(growing[-1] + 1, len(envelope) - 1)]
    leap = np.log10(after) - decades[-1] - rate * np.median(np.diff(rows))
    if not is_straight or start > np.log10(_ROUND_OFF * peak) or leap > _MOST_SCATTER:
        return None
    return float(1 / rate)


@np.errstate(all="ignore")
def follows(series: Series, leader: Series) -> bool:
    """For a term with too few digits to show the growth itself: whether its error keeps pace with one that does."""
    own, leading = _error_of(series), _error_of(leader)
    if own is None or leading is None or not own.spread:
        return False
    lead = np.interp(series.position, leader.position, leading.envelope.astype(float))
    most = _MOST_AHEAD * own.peak * lead / leading.peak + _LAST_DIGITS * _last_digit(series.reference)
    progress = np.minimum(lead / leading.spread, 1)
    is_behind = (progress > _SATURATED) & (own.envelope / own.spread < progress / _MOST_BEHIND)
    return bool(progress[-1] > _SATURATED and (own.envelope <= most).all() and not is_behind.any())


def _is_even(decades: Array) -> bool:
    """A power of time, such as a drift in phase, gains most of its decades at once."""
    middle = decades[len(decades) // 2]
    early, late = middle - decades[0], decades[-1] - middle
    return bool(early <= _MOST_BEND * late and late <= _MOST_BEND * early)


def _last_digit(values: Array) -> float:
    """The unit of the last digit that was printed, for the value that has the coarsest of the full-length ones."""
    spelled = [np.format_float_scientific(value, trim="-").lstrip("-").split("e") for value in values[:50] if value]
    digits = [(len(mantissa.replace(".", "")), int(exponent)) for mantissa, exponent in spelled]
    most = max((count for count, _ in digits), default=0)
    return max((10.0 ** (exponent - count + 1) for count, exponent in digits if count == most), default=0.0)
