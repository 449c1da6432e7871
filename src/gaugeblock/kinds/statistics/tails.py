"""Heavy tails. A good run of such a process now and then goes much further out than the reference ever did."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gaugeblock.vectors import Array

_NORMAL = NormalDist()
_HEAVY_BY_CHANCE = 0.01  # how often a normal series is taken for a heavy-tailed one
_TAIL_VALUES = 50


class Tail(NamedTuple):
    """Distances from the reference's median."""

    farthest: float
    start: float  # of the tail
    share: float  # of the values that are in it
    power: float  # Hill's index: ten times as rare a value is 10 ** power times as far out

    def pulled_in(self, values: Array, chance: float) -> Array:
        """With those values that break the reference's record, but that its tail makes likely enough, at the record."""
        reach = self.start * (len(values) * self.share / chance) ** self.power
        median = np.median(values)
        distances = np.abs(values - median)
        is_record = (distances > self.farthest) & (distances <= reach)
        return np.where(is_record, median + np.copysign(self.farthest, values - median), values)


def heavy_tail(values: Array) -> Tail | None:
    """None unless the series goes further out than a normal one would."""
    distances = np.sort(np.abs(values - np.median(values)))
    rows, farthest = len(distances), float(distances[-1])
    spread = distances[rows // 2] / _NORMAL.inv_cdf(0.75)
    if not spread or farthest <= -spread * _NORMAL.inv_cdf(_HEAVY_BY_CHANCE / (2 * rows)):
        return None
    count = min(max(_TAIL_VALUES, math.isqrt(rows)), rows // 5)
    start = float(distances[-count - 1])
    index = float(np.mean(np.log(distances[-count:] / start)))
    # From an index of a half on there is no variance, and so nothing that this kind could measure.
    return Tail(farthest, start, count / rows, min(index, 0.5))
