"""How far chance alone moves a mean or a standard deviation. The reference's values decide, and never the actual's."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from statistics import NormalDist

import numpy as np

from gaugeblock.kinds.statistics.memory import LEAST_SAMPLES, Worth, worth
from gaugeblock.kinds.statistics.student import critical_value
from gaugeblock.kinds.statistics.tails import Tail, heavy_tail
from gaugeblock.vectors import Array

_MARGIN = 2  # on the chance of a false alarm, for the errors of the approximations; simulation shows the need
_SLOWEST_GROWTH = 0.5  # that advice goes by; a longer run shows more of the memory anyway
_SURELY = NormalDist().inv_cdf(0.95)


class Series:
    """Finite values in the order of their rows."""

    def __init__(self, values: Array) -> None:
        self.values, self.rows, self.peak = values, len(values), float(np.abs(values).max())
        # In units of a power of two, squares neither overflow nor vanish. From the first value, a constant is exact.
        unit = math.ldexp(0.5, math.frexp(self.peak)[1])
        offsets = values / unit - values[0] / unit
        middle, spread = float(offsets.mean()), float(offsets.std())
        self.mean, self.std = (float(values[0]) / unit + middle) * unit, spread * unit
        self.standardised = (offsets - middle) / (spread or 1.0)

    @cached_property
    def worth(self) -> Worth:
        return worth(self.standardised)

    @cached_property
    def own_samples(self) -> float:
        """A plainer count of its independent samples, for a series that sets no allowance."""
        return worth(self.standardised, may_last=False).samples

    @cached_property
    def longest_standstill(self) -> int:
        """The most rows in a row that have one value."""
        changes = np.flatnonzero(self.values[1:] != self.values[:-1])
        return int(np.diff(changes, prepend=-1, append=self.rows - 1).max())

    @cached_property
    def tail(self) -> Tail | None:
        return heavy_tail(self.values)


class Measure(ABC):
    """One figure of the reference. Its errors are on a scale where they are nearly normal."""

    name: str
    worth: Worth
    _spread: float  # the error of a single independent sample
    _skew: float
    _needed = 1.0  # how many times the usual number of samples it takes for the errors to be nearly normal

    def __init__(self, reference: Series) -> None:
        self.reference, self.value = reference, self.of(reference)

    @staticmethod
    @abstractmethod
    def of(series: Series) -> float: ...

    @abstractmethod
    def _moves(self, error: float) -> tuple[float, float]:
        """How far down and up such an error takes the figure."""

    def samples_in(self, rows: int) -> float:
        return float(self.worth.samples * (rows / self.reference.rows) ** self.worth.growth)

    def evidence_in(self, rows: int) -> float:
        """The samples that count towards `LEAST_SAMPLES`."""
        return self.samples_in(rows) / self._needed

    def lengthening(self, samples: float) -> float:
        """How many times as long as the reference a run must be to be worth so many samples."""
        return _lengthening(self.worth, samples * self._needed)

    def _error(self, rows: int) -> float:
        """The standard error of the difference from a run of so many rows."""
        return self._spread * math.sqrt(1 / self.worth.samples + 1 / self.samples_in(rows))

    def _limit(self, rows: int, chance: float) -> float:
        critical = critical_value(chance / _MARGIN, self.worth.freedom)
        skew = self._skew / math.sqrt(min(self.worth.samples, self.samples_in(rows)))
        return (critical + skew * (2 * critical**2 + 1) / 6) * self._error(rows)  # Cornish and Fisher's first term

    def by_chance(self, rows: int, chance: float) -> tuple[float, float]:
        """How far down and up a good run of so many rows may be. It is further off only with this chance."""
        return self._moves(self._limit(rows, chance))

    def surely_caught(self, rows: int, chance: float, tolerance: float) -> float:
        """The smallest shift, either way, that takes 19 runs in 20 beyond that and the tolerance."""
        return tolerance + max(self._moves(self._limit(rows, chance) + _SURELY * self._error(rows)))


class Mean(Measure):
    name = "mean"

    def __init__(self, reference: Series) -> None:
        super().__init__(reference)
        self.worth, self._spread = reference.worth, reference.std
        self._skew = abs(_third_moment(reference.standardised))
        self._needed = max(1.0, self._skew**2 / 2)  # Cochran's rule: else a few wild values would set the allowance

    @staticmethod
    def of(series: Series) -> float:
        return series.mean

    def _moves(self, error: float) -> tuple[float, float]:
        return error, error


class Std(Measure):
    """A variance is the mean of the squares, so they are a series like any other. Errors are in its logarithm."""

    name = "std"

    def __init__(self, reference: Series) -> None:
        super().__init__(reference)
        squares = reference.standardised**2 - 1
        variance = float(np.mean(squares**2))  # 2 for a normal series, and more under heavy tails
        own = worth(squares, needed=LEAST_SAMPLES * variance / 2)
        samples = float(reference.rows)
        if variance:
            samples = min(samples, 2 * own.samples / variance)
        self._by_squares = own._replace(samples=samples)
        # The squares of a two-level signal hardly vary. It is allowed a wider variance, which dilutes their skew too.
        allowed_variance = 2 * own.samples / samples
        # The squares are taken from the mean, so its error enters too. A variance is not known before its mean is.
        samples = min(samples, reference.worth.samples**2 / LEAST_SAMPLES)
        self.worth, self._spread = own._replace(samples=samples), math.sqrt(2)
        # The logarithm takes away as much skew as the squares of a normal series have.
        self._skew = max(0.0, _third_moment(squares) / allowed_variance**2 - 2) * math.sqrt(2)

    @staticmethod
    def of(series: Series) -> float:
        return series.std

    def lengthening(self, samples: float) -> float:
        worths = self._by_squares, self.reference.worth
        return max(_lengthening(each, samples) for each in worths)

    def _moves(self, error: float) -> tuple[float, float]:
        return -self.value * math.expm1(-error / 2), self.value * math.expm1(error / 2)


def _lengthening(now: Worth, samples: float) -> float:
    return float((samples / now.samples) ** (1 / max(now.growth, _SLOWEST_GROWTH)))


def _third_moment(values: Array) -> float:
    return float(np.mean(values * values * values))


MEASURES: dict[str, type[Measure]] = {"mean": Mean, "std": Std}
