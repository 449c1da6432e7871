"""Which changes to a reference's term would be caught, for `audit` and `calibrate`."""

import math

import numpy as np

from gaugeblock.figures import Estimate
from gaugeblock.judge.deviation import Deviation
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.forms.base import Accumulator, Peak
from gaugeblock.judge.measure import allowance, measure
from gaugeblock.judge.piece import Term
from gaugeblock.result import Result
from gaugeblock.vectors import Array, as_float

_CHANGES = {"zeroed": 0.0, "sign-flipped": -1.0}  # each with the factor that makes it


class Sensitivity:
    """How one term's verdict answers to changes."""

    def __init__(self) -> None:
        self._changed = {name: Deviation() for name in _CHANGES}
        self._as_wholes: dict[str, Accumulator] = {}  # under a form that judges whole terms
        self._least_scale, self.least_error, self.most_error = math.inf, math.inf, 0.0
        self.nonzero = 0
        self._may_flip = False

    @np.errstate(all="ignore")
    def add(self, reference: Array, actual: Array, tolerance: Tolerance, peak: Peak) -> None:
        values, self._may_flip = as_float(reference), bool(tolerance.up_to_sign)
        unchanged = values if reference.dtype.kind in "iuO" else reference
        for name, factor in _CHANGES.items():
            measurement = measure(unchanged, values * factor, tolerance, peak)
            if measurement is None:
                continue
            self._changed[name].merge(measurement.deviation)
            if tolerance.form.judges_whole_terms:
                figures = tolerance.form.accumulate(unchanged, values * factor, measurement.deviation)
                if self._as_wholes.setdefault(name, figures) is not figures:
                    self._as_wholes[name].merge(figures)
        allowed = np.broadcast_to(allowance(reference, reference, tolerance, peak), len(values))
        self._least_scale = min(self._least_scale, float(np.fmin.reduce(allowed / np.abs(values), initial=math.inf)))
        self.least_error, self.most_error = min(self.least_error, allowed.min()), max(self.most_error, allowed.max())
        self.nonzero += int(np.count_nonzero(values))

    def _catches(self, change: str) -> bool:
        if self._as_wholes:
            return self._as_wholes[change].share() > 1
        return self._changed[change].failed > 0

    @property
    def unnoticed(self) -> list[str]:
        return [change for change in _CHANGES if self.nonzero and not self._catches(change)]

    @property
    def least_scale(self) -> float:
        """The smallest relative change of the whole term that fails."""
        if self._as_wholes and self.nonzero:
            size = self._changed["zeroed"].rms  # zero if every value is a whole number of its `period`
            return self.most_error / size if size else math.inf
        return self._least_scale

    def __str__(self) -> str:
        return f"may flip its sign; otherwise {self._described()}" if self._may_flip else self._described()

    def _described(self) -> str:
        if not self.nonzero:
            return f"all zero in the reference; catches a value above {self.most_error:.2g}"
        if not self.most_error:
            return "exact; catches any change"
        scaled = f"catches a scaling by more than {self.least_scale:.2g}" if self.least_scale else "catches any scaling"
        if self._as_wholes:
            return f"{scaled}, or an rms error above {self.most_error:.2g}"
        blind = self.nonzero - self._changed["zeroed"].failed
        zeroed = f"; {blind} of {self.nonzero} values could each be zeroed unnoticed" if blind else ""
        span = " to ".join(dict.fromkeys(f"{error:.2g}" for error in (self.least_error, self.most_error)))
        return f"{scaled}; one value may be off by {span}{zeroed}"


class Shifts:
    """The same for a series that is judged by its statistics, from the estimates of a reference against itself."""

    nonzero = True

    def __init__(self) -> None:
        self.estimates: list[Estimate] = []

    @property
    def unnoticed(self) -> list[str]:
        """A mean that chance alone cannot tell from zero is no fault of the contract."""
        return [
            f"its {each.measure} were zero"
            for each in self.estimates
            if each.low <= 0 <= each.high and not each.low + each.tolerance <= 0 <= each.high - each.tolerance
        ]

    @property
    def least_scale(self) -> float:
        return min((each.smallest_shift / abs(each.reference) for each in self.estimates if each.reference), default=0)

    def __str__(self) -> str:
        shifts = (f"{each.smallest_shift:.2g} in its {each.measure} of {each.reference:.4g}" for each in self.estimates)
        samples = min(each.independent_samples[0] for each in self.estimates)
        return (
            f"catches a shift of {', or of '.join(shifts)}, in 19 of 20 runs as long as the reference "
            f"({samples:.0f} independent samples)"
        )


def shifts_of(result: Result) -> dict[Term, Shifts]:
    by_term: dict[Term, Shifts] = {}
    for estimate in result.estimates:
        by_term.setdefault(Term(estimate.term), Shifts()).estimates.append(estimate)
    return by_term
