"""`ulps`: at most so many representable numbers away."""

import numpy as np

from gaugeblock.judge.forms.base import Form, Peak
from gaugeblock.vectors import Array, are_integers, as_float, errors


class Ulps(Form):
    @property
    def _steps(self) -> float:
        return float(self.tolerance.ulps or 0)

    def allowed(self, reference: Array, actual: Array, magnitude: Array, peak: Peak) -> Array | float:
        if are_integers(reference, actual):
            return self._steps
        at_own_precision = reference if reference.dtype.kind in "fc" else as_float(reference)
        return self._steps * as_float(np.spacing(np.abs(at_own_precision)))

    def shares(self, reference: Array, actual: Array, error: Array, allowed: Array | float) -> Array:
        steps = _steps_apart(reference, actual)
        if reference.dtype.kind in "iuO" or actual.dtype.kind in "iuO":
            steps = np.maximum(steps, error > 0)  # a large integer may round to the very float that it differs from
        return steps / self._steps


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
