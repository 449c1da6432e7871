"""`absolute` and `relative`: a band around each value, whose width follows the value or its term's peak."""

import numpy as np

from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.forms.base import Form, Peak
from gaugeblock.vectors import Array, magnitudes


class Band(Form):
    def __init__(self, tolerance: Tolerance) -> None:
        super().__init__(tolerance)
        self.needs_peak = tolerance.scale == "peak"
        if not self.needs_peak and tolerance.rule != "max":
            self.least_relative = tolerance.relative

    def allowed(self, reference: Array, actual: Array, magnitude: Array, peak: Peak) -> Array | float:
        absolute, relative = self.tolerance.absolute, self.tolerance.relative
        if not relative:
            return absolute
        if self.tolerance.rule == "max":
            size = peak if self.needs_peak else np.maximum(magnitudes(reference), magnitudes(actual))
            return np.maximum(relative * size, absolute)
        if self.needs_peak:
            return absolute + relative * np.maximum(peak, self.tolerance.relative_floor)
        allowed = magnitude * relative
        allowed += absolute
        return allowed
