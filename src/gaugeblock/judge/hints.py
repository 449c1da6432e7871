"""Likely causes of a tolerance failure. A hint is given only where every sampled value of the term bears it out."""

import re
from collections.abc import Iterable

import numpy as np

from gaugeblock.judge.piece import Term
from gaugeblock.judge.spots import Spot
from gaugeblock.judge.trace import Series, Trace
from gaugeblock.vectors import Array

_LEAST_VALUES = 3
_NOISE = 1e-10  # of the largest value: round-off that has been through a solver
_ROUNDING = 1e-12
_SINGLE = float(np.finfo(np.float32).eps)


@np.errstate(all="ignore")
def cause_of(term: Term, series: Series, trace: Trace, worst: list[Spot]) -> str | None:
    failing = np.abs(series.actual - series.reference) > series.allowed
    peak = trace.peak(term)
    largest = max(max(abs(spot.reference), abs(spot.actual)) for spot in worst)
    magnitudes = np.maximum(np.abs(series.reference), np.abs(series.actual))[failing]
    if max(largest, magnitudes.max(initial=0)) <= _NOISE * peak:
        return (
            f"only values near zero fail (at most {largest:.2g}, beside a peak of {peak:.3g}); "
            "such noise wants an 'absolute' floor or 'scale: peak'"
        )
    if np.count_nonzero(failing) < _LEAST_VALUES or "c" in (series.reference.dtype.kind, series.actual.dtype.kind):
        return None
    window = trace.window(term)
    return (
        _single_precision(series, failing)
        or _factor(series, failing, _NOISE * peak, worst[0])
        or (_swap(*window) if window else None)
        or _offset(series, failing, worst[0])
        or (_shift(window[0]) if window else None)
    )


def _explains(predicted: Array, series: Series, failing: Array, noise: float = 0.0) -> bool:
    """Whether a model leaves next to nothing of each failing error, and the passing values fit it too."""
    error, left = np.abs(series.actual - series.reference), np.abs(series.actual - predicted)
    telling = series.reference[failing & (error > 100 * noise)]
    if len(telling) < _LEAST_VALUES or (telling == telling[0]).all():
        return False
    sharpness = 1e-3 if len(telling) < 8 else 2e-2  # few values agree by chance more easily
    return bool((left <= np.where(failing, sharpness * error, 2 * series.allowed) + noise).all())


def _factor(series: Series, failing: Array, noise: float, worst: Spot) -> str | None:
    largest = np.abs(series.reference).argmax()
    factor = series.actual[largest] / series.reference[largest]
    if not _explains(factor * series.reference, series, failing, noise * max(1, abs(factor))):
        return None
    if abs(worst.actual - factor * worst.reference) > 0.02 * worst.error + noise * max(1, abs(factor)):
        return None
    if factor == 0:
        return "the actual is zero throughout"
    if abs(factor + 1) < 1e-4:
        return "the sign is flipped throughout"
    text = f"{factor:.6g}" if abs(factor - 1) > 1e-3 else f"1{factor - 1:+.3g}"
    is_decade = abs(np.log10(abs(factor)) - round(np.log10(abs(factor)))) < 1e-5 and abs(factor - 1) > 0.5
    cause = "a change of units" if is_decade else "a changed constant, load or unit"
    return f"the actual is {text} times the reference throughout, as from {cause}"


def _offset(series: Series, failing: Array, worst: Spot) -> str | None:
    offset = worst.actual - worst.reference
    if _explains(series.reference + offset, series, failing):
        return f"the actual is the reference {'plus' if offset > 0 else 'minus'} a constant offset of {abs(offset):.6g}"
    return None


def _alike(reference: Array, actual: Array, allowed: Array) -> bool:
    count = min(len(reference), len(actual))
    if count < _LEAST_VALUES or abs(actual[0] - reference[0]) > allowed[0] + _ROUNDING * abs(reference[0]):
        return False
    reference, actual, allowed = reference[:count], actual[:count], allowed[:count]
    return bool((np.abs(actual - reference) <= allowed + _ROUNDING * np.abs(reference)).all())


def _shift(window: Series) -> str | None:
    _, reference, actual, allowed = window
    if _alike(reference, actual, allowed):
        return None
    for rows in (1, 2, 3):
        for direction, early, late in (("later", reference, actual), ("earlier", actual, reference)):
            if _alike(early, late[rows:], allowed if early is reference else allowed[rows:]) and np.ptp(late[rows:]):
                return f"the rows are shifted: each value comes {rows} {direction} in the actual than in the reference"
    return None


def _swap(window: Series, others: Iterable[tuple[Term, Series]]) -> str | None:
    for term, other in others:
        if _alike(other.reference, window.actual, other.allowed) and _alike(
            window.reference, other.actual, window.allowed
        ):
            return None if _alike(*window[1:]) else f"its values are swapped with those of {term.name}"
    return None


def _single_precision(series: Series, failing: Array) -> str | None:
    reference, actual = series.reference[failing], series.actual[failing]
    if (np.abs(actual - reference) > 16 * _SINGLE * np.abs(reference)).any():
        return None

    def is_single(values: Array) -> bool:
        # A single-precision number is stored whole, or printed with just enough digits to name it.
        pairs = zip(values[:200].tolist(), values[:200].astype(np.float32), strict=True)
        return all(value in (float(single), float(str(single)), float(f"{single:.9g}")) for value, single in pairs)

    actual_is_single = is_single(actual)
    if actual_is_single == is_single(reference):
        return None
    return f"the {'actual' if actual_is_single else 'reference'} has single-precision round-off"


def diverges(series: Series | None, first_position: int) -> bool:
    """Whether the term agrees up to a point and then, nearly throughout, does not."""
    if series is None:
        return False
    later = series.position >= first_position
    with np.errstate(all="ignore"):
        failing = np.abs(series.actual - series.reference)[later] > series.allowed[later]
    return bool(np.count_nonzero(~later) >= 2 and len(failing) >= _LEAST_VALUES and failing.mean() >= 0.9)


def reads_a_clock(line: str) -> bool:
    return re.search(r"\d:\d\d:\d\d|\b(?:cpu|elapsed|wall|seconds|secs)\b", line, re.IGNORECASE) is not None
