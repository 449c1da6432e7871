"""The one place that decides whether numbers agree. Every kind hands its numbers to `measure`."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaugeblock.contract.base import Tolerance
from gaugeblock.vectors import Array, are_integers, as_float

EXACT = Tolerance.model_construct()
_SAFE_TO_SQUARE = (1e-140, 1e140)


@dataclass(slots=True)
class Deviation:
    """The figures of some finite values. The sum of squared errors is `unit**2 * squares`, so it cannot overflow."""

    count: int = 0
    failed: int = 0
    max_abs: float = 0.0
    max_rel: float | None = None
    max_share: float = 0.0
    unit: float = 0.0
    squares: float = 0.0

    def merge(self, other: "Deviation") -> None:
        self.count += other.count
        self.failed += other.failed
        self.max_abs = max(self.max_abs, other.max_abs)
        self.max_share = max(self.max_share, other.max_share)
        if other.max_rel is not None:
            self.max_rel = max(self.max_rel or 0.0, other.max_rel)
        unit = max(self.unit, other.unit)
        if 0 < unit < math.inf:
            self.squares = self.squares * (self.unit / unit) ** 2 + other.squares * (other.unit / unit) ** 2
        self.unit = unit

    @property
    def rms(self) -> float:
        return math.inf if self.unit == math.inf else self.unit * math.sqrt(self.squares / self.count)

    def mse_share(self, allowed: float) -> float:
        """The mean squared error as a share of what is allowed. Above 1 the term fails."""
        if self.max_abs == 0:
            return 0.0
        if allowed == 0 or self.unit == math.inf:
            return math.inf
        return self.squares / self.count * self.unit / allowed * self.unit


class Measurement(NamedTuple):
    """Per value: the error, what was allowed, and the one as a share of the other. A share above 1 fails.

    A share is NaN where no error was allowed and none was made.
    """

    deviation: Deviation
    error: Array
    allowed: Array | float
    share: Array


def errors(reference: Array, actual: Array) -> Array:
    """`abs(actual - reference)`, zero only for equal numbers."""
    if not are_integers(reference, actual):
        difference = as_float(actual) - as_float(reference)
        return np.asarray(np.abs(difference, out=None if difference.dtype.kind == "c" else difference))
    if np.promote_types(reference.dtype, actual.dtype).kind not in "iu":
        return as_float(np.abs(actual.astype(object) - reference.astype(object)))
    # The larger minus the smaller is right modulo 2**64, and lies below it.
    larger, smaller = np.maximum(reference, actual).astype(np.uint64), np.minimum(reference, actual).astype(np.uint64)
    return np.asarray(larger - smaller, np.float64)


def _steps_apart(reference: Array, actual: Array) -> Array:
    """How many representable numbers lie between the two, at the reference's precision."""
    if are_integers(reference, actual):
        return errors(reference, actual)
    if "c" in (reference.dtype.kind, actual.dtype.kind):
        real, imaginary = _steps_apart(reference.real, actual.real), _steps_apart(reference.imag, actual.imag)
        return np.asarray(np.maximum(real, imaginary))
    if reference.dtype.kind != "f":
        reference = as_float(reference)
    if reference.itemsize > 8:  # no integer type is as wide as a long double
        return np.asarray(errors(reference, actual) / np.spacing(np.minimum(np.abs(reference), np.abs(actual))))

    def ordinal(values: Array) -> Array:
        bits = np.abs(values).view(f"i{values.itemsize}")
        return np.where(values < 0, -bits, bits)

    native = reference.dtype.newbyteorder("=")
    rounded = as_float(actual).astype(native)
    return np.where(np.isinf(rounded), np.inf, errors(ordinal(reference.astype(native)), ordinal(rounded)))


def allowance(reference: Array, actual: Array, tolerance: Tolerance, peak: float = 0.0) -> Array | float:
    """The largest error that passes. For `mse`, the error that would just pass if every value had it."""
    return _allowance(reference, actual, _magnitude(reference, tolerance), tolerance, peak)


def _magnitude(reference: Array, tolerance: Tolerance) -> Array:
    magnitude: Array = np.abs(as_float(reference))
    return np.maximum(magnitude, tolerance.relative_floor, out=magnitude) if tolerance.relative_floor else magnitude


def _allowance(reference: Array, actual: Array, magnitude: Array, tolerance: Tolerance, peak: float) -> Array | float:
    if tolerance.mse is not None:
        return math.sqrt(tolerance.mse)
    if tolerance.ulps is not None:
        if are_integers(reference, actual):
            return float(tolerance.ulps)
        spacing = np.spacing(np.abs(reference if reference.dtype.kind in "fc" else as_float(reference)))
        return tolerance.ulps * as_float(spacing)
    if not tolerance.relative:
        return tolerance.absolute
    if tolerance.rule == "max":
        if tolerance.scale == "peak":
            return max(tolerance.absolute, tolerance.relative * peak)
        larger = np.maximum(np.abs(as_float(reference)), np.abs(as_float(actual)))
        return np.asarray(np.maximum(tolerance.relative * larger, tolerance.absolute))
    if tolerance.scale == "peak":
        return tolerance.absolute + tolerance.relative * max(peak, tolerance.relative_floor)
    allowed = magnitude * tolerance.relative
    allowed += tolerance.absolute
    return allowed


def measure(reference: Array, actual: Array, tolerance: Tolerance, peak: float = 0.0) -> Measurement | None:
    """Judge two vectors of equal, non-zero length. None if either holds a NaN or an infinity: no formula sees those.

    `peak` is the largest magnitude of the whole term, for `scale: peak`. Under `mse` the verdict belongs to the whole
    term: merge its deviations and ask `mse_share`.
    """
    with np.errstate(all="ignore"):
        return _measure(reference, actual, tolerance, peak)


def _measure(reference: Array, actual: Array, tolerance: Tolerance, peak: float) -> Measurement | None:
    error = errors(reference, actual)
    largest = error.max()
    overflowed = not math.isfinite(largest)
    if overflowed and not (np.isfinite(as_float(reference)).all() and np.isfinite(as_float(actual)).all()):
        return None

    magnitude = _magnitude(reference, tolerance)
    allowed = _allowance(reference, actual, magnitude, tolerance, peak)
    share = error / allowed if tolerance.ulps is None else _steps_apart(reference, actual) / float(tolerance.ulps)
    if overflowed:
        share[np.isinf(error)] = np.inf
    max_share = float(np.fmax.reduce(share, initial=0.0))

    relative = error / magnitude
    max_rel: float | None = float(relative.max())
    if not math.isfinite(max_rel or 0.0):
        relative = relative[magnitude > 0]
        max_rel = float(np.nan_to_num(relative.max(), nan=np.inf, posinf=np.inf)) if relative.size else None

    max_abs = float(largest)
    unit = 1.0 if _SAFE_TO_SQUARE[0] < max_abs < _SAFE_TO_SQUARE[1] else max_abs
    scaled = error if unit in (0.0, 1.0, math.inf) else error / unit
    squares = float(np.einsum("i,i", scaled, scaled)) if 0 < unit < math.inf else 0.0
    failed = int(np.count_nonzero(share > 1)) if max_share > 1 else 0
    return Measurement(Deviation(error.size, failed, max_abs, max_rel, max_share, unit, squares), error, allowed, share)


def agree(reference: Array, actual: Array, tolerance: Tolerance, peak: float = 0.0) -> Array:
    """Per value, whether it would pass on its own. NaN agrees with NaN, and an infinity with its like."""
    if measurement := reference.size and measure(reference, actual, tolerance, peak):
        return ~(measurement.share > 1)
    first, second = as_float(reference), as_float(actual)
    agreeing: Array = (first == second) | (np.isnan(first) & np.isnan(second))
    finite = np.isfinite(first) & np.isfinite(second)
    if finite.any():
        agreeing[finite] = agree(reference[finite], actual[finite], tolerance, peak)
    return agreeing
