"""How many independent samples a series is worth, going by its slowest swings.

A wave that is much slower than the series' memory varies from run to run just as the mean does. So the power of each
such wave is one look at the error of the mean.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gaugeblock.vectors import Array

LEAST_SAMPLES = 50  # with fewer independent ones, their number is itself too uncertain

_FEWEST_WAVES = 4
_MOST_WAVES = 32  # more would gain little, and overlook a weak but slow part of the series
_SAMPLES_A_WAVE = 3
_BLOCKS = 2048  # longer series are summed in so many, since only slow waves matter

_ORDERS = np.linspace(0, 0.49, 50)  # of a power law; at a half, no length of run would settle the mean
_CORNERS = np.geomspace(12, 1536, 15)  # the wave at which a fading memory has halved its power
_FLOORS = np.append(0, np.geomspace(0.004, 4, 16))  # the power of noise beside it
# How much better a power law must fit, in the logarithm of the likelihood.
_BEATS_NO_MEMORY = 4.5
_MAY_BE_LASTING, _IS_LASTING = -3.0, 1.0  # than a fading memory does


class Worth(NamedTuple):
    samples: float  # so many independent ones would give as good a mean
    freedom: int  # the degrees of freedom of that estimate, which are even
    growth: float = 1.0  # the samples grow as the rows to this power


def worth(deviations: Array, may_last: bool = True, needed: float = LEAST_SAMPLES) -> Worth:
    """Of a series whose mean is zero. It is never worth more samples than it has rows.

    Without `may_last`, its memory is taken to fade. With fewer samples than `needed`, it will be refused.
    """
    rows, variance = len(deviations), float(np.mean(deviations**2))
    if not variance:
        return Worth(1.0, _FEWEST_WAVES)
    if rows < 2 * _FEWEST_WAVES:
        return Worth(rows, _FEWEST_WAVES)
    powers = _powers(deviations) / variance
    fading = _with_fading_memory(powers, rows)
    if not may_last or fading.samples < LEAST_SAMPLES:
        return fading
    lasting = _with_lasting_memory(powers, rows, needed)
    return lasting if lasting and lasting.samples < fading.samples else fading


def _powers(deviations: Array) -> Array:
    """The squares of the slower half of the orthonormal cosine transform, without the term that is the mean."""
    rows = len(deviations)
    blocks = min(rows, _BLOCKS)
    totals = np.interp(np.linspace(0, rows, blocks + 1), np.arange(rows + 1), np.append(0, np.cumsum(deviations)))
    waves = np.arange(1, blocks // 2 + 1)
    terms = np.fft.rfft(np.diff(totals), 2 * blocks)[waves] * np.exp(-0.5j * np.pi * waves / blocks)
    return np.asarray(terms.real**2 * 2 / rows)


def _with_fading_memory(powers: Array, rows: int) -> Worth:
    """The mean power of as many waves as are slow enough is the number of rows to an independent sample."""
    for waves in range(min(len(powers), _MOST_WAVES) // 2 * 2, _FEWEST_WAVES - 1, -2):
        memory = max(1.0, float(powers[:waves].mean()))
        if rows / memory >= _SAMPLES_A_WAVE * waves:
            break
    # Memory damps the quicker of these waves a little. This undoes it, for one that fades exponentially.
    damping = 1 + (memory**2 - 1) * np.sin(np.arange(1, waves + 1) * np.pi / (2 * rows)) ** 2
    return Worth(rows / max(1.0, float(np.mean(powers[:waves] * damping))), waves)


def _with_lasting_memory(powers: Array, rows: int, needed: float) -> Worth | None:
    """Where the power goes on rising towards the slowest wave, as a power law does, it is followed on to the mean."""
    count = len(powers)
    if not powers.any():
        return None
    power_laws, fadings = _shapes()
    fits = _likelihoods(powers, power_laws)
    best = int(fits.argmax())
    if fits[best] < fits[0] + _BEATS_NO_MEMORY:
        return None
    order = float(_ORDERS[best])
    slowest = float(np.mean(powers * np.arange(1, count + 1) ** (2 * order)))
    # How much more the mean of fractional noise varies than its slowest wave.
    gammas = math.gamma(1 - 2 * order) / (math.gamma(1 - order) * math.gamma(1 + order))
    beyond = math.pi ** (2 * order) * gammas / (1 + 2 * order)
    freedom = count / (1 + math.log(count) ** 2)  # an error in the slope grows on the way
    even = min(max(2 * int(freedom / 2), _FEWEST_WAVES), _MOST_WAVES)
    lasting = Worth(rows / (slowest * beyond), even, 1 - 2 * order)
    # A doubt is reason enough for a wider allowance, but not for refusing the series.
    lead = _MAY_BE_LASTING if lasting.samples >= needed else _IS_LASTING
    return lasting if fits[best] >= _likelihoods(powers, fadings).max() + lead else None


class _Spectra(NamedTuple):
    """A line for each candidate, and a column for each wave."""

    weakenings: Array  # one over the power
    summed_logarithms: Array


@lru_cache(maxsize=1)
def _shapes() -> tuple[_Spectra, _Spectra]:
    waves = np.arange(1.0, _BLOCKS // 2 + 1)
    power_laws = waves ** (2 * _ORDERS[:, np.newaxis])
    fadings = np.array([1 / (floor + 1 / (1 + (waves / corner) ** 2)) for corner in _CORNERS for floor in _FLOORS])
    return _Spectra(power_laws, np.log(power_laws).cumsum(axis=1)), _Spectra(fadings, np.log(fadings).cumsum(axis=1))


def _likelihoods(powers: Array, spectra: _Spectra) -> Array:
    """Whittle's, as logarithms, with each spectrum at the height that fits best."""
    count = len(powers)
    heights = spectra.weakenings[:, :count] @ powers
    return np.asarray((spectra.summed_logarithms[:, count - 1] - count * np.log(heights)) / 2)
