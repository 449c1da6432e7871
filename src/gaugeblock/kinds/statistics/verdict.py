"""The verdict on one column, from its two series. It knows nothing of files, so a simulation can ask it too."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaugeblock.figures import Estimate
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.measure import allowance
from gaugeblock.kinds.statistics.measures import Measure, Series
from gaugeblock.kinds.statistics.memory import LEAST_SAMPLES

LEAST_OWN_SAMPLES = 8  # in the actual, going by its own; so low that a good run does not fall below it by chance
_BRIEF_STANDSTILL = 20  # rows
_SPARE = 2  # in what is advised, since a run that is barely long enough is refused as often as not


class Shortfall(NamedTuple):
    side: str
    measure: str
    samples: float
    rows_needed: float | None  # None where the actual has rows enough, but is stuck in them, or drifts


class Verdict(NamedTuple):
    estimates: list[Estimate]
    shortfall: Shortfall | None
    has_records: bool = False  # a figure passes only with the actual's likely records pulled in


def verdict_on(term: str, measures: Sequence[Measure], actual: Series, tolerance: Tolerance, chance: float) -> Verdict:
    """`chance` is that of a false alarm, for each measure alone."""
    estimates, has_records = [], False
    for measure in measures:
        if measure.evidence_in(min(measure.reference.rows, actual.rows)) < LEAST_SAMPLES:
            continue
        estimate = _estimate(term, measure, actual, tolerance, chance)
        tail = measure.reference.tail if estimate.share > 1 else None
        if tail:
            calmer = replace(estimate, actual=measure.of(Series(tail.pulled_in(actual.values, chance))))
            if calmer.share <= 1:
                estimate, has_records = calmer, True
        estimates.append(estimate)
    return Verdict(estimates, _shortfall(measures, actual), has_records)


def _estimate(term: str, measure: Measure, actual: Series, tolerance: Tolerance, chance: float) -> Estimate:
    value = np.array([measure.value])
    # The reference stands on both sides, or under `rule: max` the actual would widen its own allowance.
    with np.errstate(over="ignore"):
        stated = _finite(float(np.max(allowance(value, value, tolerance, measure.reference.peak))))
    down, up = measure.by_chance(actual.rows, chance)
    return Estimate(
        term,
        measure.name,
        measure.value,
        measure.of(actual),
        low=_finite(measure.value - down - stated),
        high=_finite(measure.value + up + stated),
        tolerance=stated,
        smallest_shift=_finite(measure.surely_caught(actual.rows, chance, stated)),
        independent_samples=(measure.worth.samples, measure.samples_in(actual.rows)),
    )


def _finite(figure: float) -> float:
    return max(-sys.float_info.max, min(figure, sys.float_info.max))


def is_frozen(reference: Series, actual: Series) -> bool:
    """For a stretch far longer than any of the reference's."""
    return actual.longest_standstill > 5 * reference.longest_standstill + _BRIEF_STANDSTILL


def _shortfall(measures: Sequence[Measure], actual: Series) -> Shortfall | None:
    reference = measures[0].reference
    for side, rows in (("reference", reference.rows), ("actual", actual.rows)):
        if short := [measure for measure in measures if measure.evidence_in(rows) < LEAST_SAMPLES]:
            lengthening = max(measure.lengthening(_SPARE * LEAST_SAMPLES) for measure in measures)
            return Shortfall(side, short[0].name, short[0].evidence_in(rows), reference.rows * lengthening)
    if actual.own_samples < LEAST_OWN_SAMPLES or is_frozen(reference, actual):
        return Shortfall("actual", "mean", actual.own_samples, None)
    return None
