"""Likely causes of a tolerance failure. A hint is given only where every sampled value of the term bears it out."""

import re
from collections.abc import Iterable

import numpy as np

from gaugeblock import numerals
from gaugeblock.judge.piece import Term
from gaugeblock.judge.spots import Spot
from gaugeblock.judge.symmetries import symmetry_of
from gaugeblock.judge.trace import Series, Trace
from gaugeblock.vectors import Array, as_float

_LEAST_VALUES = 3
_NOISE = 1e-10  # of the largest value: round-off that has been through a solver
_UNRELATED = 0.2  # a relative difference
_FLOOR_MARGIN = 4
_ROUNDING = 1e-12
_CLOCK_WORDS = r"(?i)\b(?:cpu|elapsed|took|(?:wall|run|clock|execution|loop)[ -]?(?:clock|time))\b"
_CLOCK_WORDS_AFTER = r"(?i) ?(?:s|secs?|seconds) (?:cpu|wall|elapsed)\W*"
_SINGLE = float(np.finfo(np.float32).eps)


@np.errstate(all="ignore")
def cause_of(term: Term, series: Series, trace: Trace, worst: list[Spot]) -> str | None:
    failing = np.abs(series.actual - series.reference) > series.allowed
    worst = [_in_floats(spot) for spot in worst]
    peak = trace.peak(term)
    if symmetry := symmetry_of(series, failing, trace.shape(term), worst):
        return symmetry
    if np.count_nonzero(failing) < _LEAST_VALUES or "c" in (series.reference.dtype.kind, series.actual.dtype.kind):
        return _noise(series, failing, peak, worst)
    window = trace.window(term)
    return (
        _single_precision(series, failing)
        or _factor(series, failing, _NOISE * peak, worst[0])
        or _noise(series, failing, peak, worst)
        or (_swap(*window) if window else None)
        or _offset(series, failing, worst[0])
        or (_shift(window[0]) if window else None)
    )


def _in_floats(spot: Spot) -> Spot:
    """Its values may be long decimals or integers, which do not mix with the floats of a series."""
    reference, actual = (as_float(np.array([side])).item() for side in (spot.reference, spot.actual))
    return spot._replace(reference=reference, actual=actual)


def _noise(series: Series, failing: Array, peak: float, worst: list[Spot]) -> str | None:
    """Round-off is tiny beside its own term's peak, and shares no digit between two runs. A small result does."""
    reference = np.concatenate([series.reference[failing], as_float(np.array([spot.reference for spot in worst]))])
    actual = np.concatenate([series.actual[failing], as_float(np.array([spot.actual for spot in worst]))])
    magnitudes = np.maximum(np.abs(reference), np.abs(actual))
    if magnitudes.max() > _NOISE * peak or np.median(np.abs(actual - reference) / magnitudes) < _UNRELATED:
        return None
    ratios = (actual / reference)[np.unique(reference, return_index=True)[1]]
    if len(ratios) > 1 and np.allclose(ratios, ratios[0], rtol=_UNRELATED, atol=0):
        return None  # scaled, flipped or zeroed alike
    return (
        f"only values near zero fail (at most {magnitudes.max():.2g}, beside a peak of {peak:.3g}); if they are noise, "
        f"give this term alone an 'absolute' of {_FLOOR_MARGIN * magnitudes.max():.1g} under 'tolerances'"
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
    """A shift makes most values fail, and undoing it leaves next to nothing of their errors."""
    _, reference, actual, allowed = window
    for rows in (1, 2, 3):
        error = np.abs(actual - reference)[rows:]
        if np.count_nonzero(error > allowed[rows:]) < max(_LEAST_VALUES, len(error) / 2):
            continue
        for direction, early, late in (("later", reference, actual), ("earlier", actual, reference)):
            is_alike = _alike(early, late[rows:], allowed if early is reference else allowed[rows:])
            if is_alike and np.abs(late[rows:] - early[:-rows]).sum() <= 0.02 * error.sum():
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


def clock_advice(spot: Spot) -> str | None:
    """For a number that the words beside it call a timing. The advice never covers another result in its line."""
    if not spot.quote:
        return None
    pieces = re.split(f"({numerals.PLAIN.removeprefix('[-+]?')})", spot.quote)
    words, numbers = pieces[::2], pieces[1::2]

    def is_timing(index: int) -> bool:
        in_a_time = words[index] == ":" or words[index + 1] == ":"
        is_named = re.search(_CLOCK_WORDS, words[index]) or re.fullmatch(_CLOCK_WORDS_AFTER, words[index + 1])
        return bool(is_named or (in_a_time and re.search(r"\d:\d\d:\d\d", spot.quote)))

    places = [index for index, number in enumerate(numbers) if float(number) == spot.reference]
    if not places or not all(map(is_timing, places)):
        return None
    if all(map(is_timing, range(len(numbers)))):
        return f"{spot.place} looks like a clock or a timing; 'ignore_lines' or 'mask' leaves it out"
    return f"{spot.place} looks like a clock or a timing; a 'mask' for that number alone leaves it out"
