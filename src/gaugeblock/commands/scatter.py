"""How far good runs lie apart in one term, and the tightest tolerance that covers that."""

import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.forms.base import Peak
from gaugeblock.judge.measure import allowance
from gaugeblock.vectors import Array, are_integers, as_float, errors

_ZERO = -1100  # the bin of zero: below the binary exponent of every other number
_WIDE = 1e-3
_SAMPLED = 50
_PRINTED_DIGITS = range(5, 16)  # fewer may be round numbers, and more are a double's own
_BINS = 2 * -_ZERO
_ROUND_OFF_EXPONENTS = 34  # a value so many powers of two below the largest is within round-off of zero


class _Bin(NamedTuple):
    """The values whose reference has one binary exponent."""

    values: int = 0
    error: float = 0.0  # the largest
    relative: float = 0.0


class Scatter:
    """A term's largest errors, by the size of the reference."""

    def __init__(self) -> None:
        self._bins: dict[int, _Bin] = {}  # by exponent
        self.has_differing_integers = False
        self.share = 0.0  # the most that is used of the tolerance that the term has now
        self._spelled: list[Decimal] = []  # a few of the values, as they were printed
        self.symmetries: dict[str, Any] = {}  # of its tolerance, under which the errors were measured

    @np.errstate(all="ignore")
    def add(self, reference: Array, actual: Array, tolerance: Tolerance, peak: Peak) -> None:
        error, size = errors(reference, actual).astype(float), np.abs(as_float(reference)).astype(float)
        self.has_differing_integers |= are_integers(reference, actual) and bool(error.any())
        self.share = float(np.fmax.reduce(error / allowance(reference, actual, tolerance, peak), initial=self.share))
        if tolerance.period or tolerance.up_to_sign:
            self.symmetries = tolerance.model_dump(include={"period", "up_to_sign"}, exclude_defaults=True)
        if reference.dtype == actual.dtype == np.float64 and len(self._spelled) < _SAMPLED:
            step = 1 + len(reference) // _SAMPLED
            self._spelled += (
                Decimal(repr(each)) for side in (reference, actual) for each in side[::step].tolist() if each
            )
        bins = np.where(size > 0, np.frexp(size)[1], _ZERO) - _ZERO
        largest, relative = np.zeros(_BINS), np.zeros(_BINS)
        np.maximum.at(largest, bins, error)
        np.maximum.at(relative, bins, np.where(error > 0, error / size, 0))
        counts = np.bincount(bins)
        for n in np.flatnonzero(counts).tolist():
            self._note(n + _ZERO, _Bin(int(counts[n]), float(largest[n]), float(relative[n])))

    def _note(self, exponent: int, new: _Bin) -> None:
        old = self._bins.get(exponent, _Bin())
        self._bins[exponent] = _Bin(old.values + new.values, max(old.error, new.error), max(old.relative, new.relative))

    def merge(self, other: "Scatter") -> None:
        self.has_differing_integers |= other.has_differing_integers
        self.symmetries |= other.symmetries
        self._spelled += other._spelled[: max(0, 4 * _SAMPLED - len(self._spelled))]
        self.share = max(self.share, other.share)
        for exponent, figures in other._bins.items():
            self._note(exponent, figures)

    @property
    def spread(self) -> float:
        """The largest relative error."""
        return max((each.relative for each in self._bins.values()), default=0.0)

    @property
    def is_wide(self) -> bool:
        absolute, relative = self.tightest()
        peak = math.ldexp(1, min(1023, max(-1000, *self._bins)))  # to within a factor of two
        return self.has_differing_integers or max(relative, absolute / peak) > _WIDE

    def last_digit(self) -> dict[str, float]:
        """For numbers that were printed short, the tolerance that lets their last digit round the other way."""
        spellings = [each.normalize().as_tuple() for each in self._spelled]
        digits, places = [len(each.digits) for each in spellings], [int(each.exponent) for each in spellings]
        if max(digits, default=0) not in _PRINTED_DIGITS:
            return {}
        if places.count(min(places)) > digits.count(max(digits)):
            return {"absolute": 10.0 ** min(places)}
        return {"relative": 10.0 ** (1 - max(digits))}

    def tightest(self) -> tuple[float, float]:
        """An absolute part for the values below some size, and a relative part for the rest.

        Of all such sizes, the one that allows the least error as a share of each value, on geometric average.
        Values within round-off of zero do not vote: any tolerance is loose for them.
        """
        exponents = sorted(self._bins)
        bins = [self._bins[exponent] for exponent in exponents]
        noise = max(_ZERO, max(exponents, default=0) - _ROUND_OFF_EXPONENTS)
        voters = [(math.ldexp(1, min(each, 1023)), self._bins[each].values) for each in exponents if each > noise]
        candidates = []
        for cut in range(len(bins) + 1):
            absolute = max((each.error for each in bins[:cut]), default=0.0)
            relative = max((each.relative for each in bins[cut:]), default=0.0)
            candidates.append((absolute, relative))

        def looseness(candidate: tuple[float, float]) -> tuple[float, float]:
            absolute, relative = candidate
            mean = sum(count * math.log(absolute / size + relative or 1e-300) for size, count in voters)
            return mean if relative < 1 or (not voters and not relative) else math.inf, relative

        return min(candidates, key=looseness)
