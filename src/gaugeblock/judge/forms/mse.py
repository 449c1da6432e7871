"""`mse`: a bound on a term's mean squared error."""

import math
from dataclasses import dataclass, replace

from gaugeblock.judge.deviation import Deviation
from gaugeblock.judge.forms.base import Form, Peak
from gaugeblock.vectors import Array


@dataclass
class Squares:
    allowed: float
    deviation: Deviation

    def merge(self, other: "Squares") -> None:
        self.deviation.merge(other.deviation)

    def share(self) -> float:
        deviation = self.deviation
        if deviation.max_abs == 0:
            return 0.0
        if self.allowed == 0 or deviation.unit == math.inf:
            return math.inf
        return deviation.squares / deviation.count * deviation.unit / self.allowed * deviation.unit

    def explain(self, term: str) -> str:
        rms = self.deviation.rms
        return f"the mean squared error of {term} is {rms * rms:.3g}, above {self.allowed:g}"


class MeanSquaredError(Form):
    judges_whole_terms = True

    def allowed(self, reference: Array, actual: Array, magnitude: Array, peak: Peak) -> Array | float:
        return math.sqrt(self.tolerance.mse or 0.0)

    def accumulate(self, reference: Array, actual: Array, deviation: Deviation) -> Squares:
        return Squares(self.tolerance.mse or 0.0, replace(deviation))
