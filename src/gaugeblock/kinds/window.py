"""Which values lie within a window, in every kind that has one."""

import numpy as np

from gaugeblock.contract.window import Bounds
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.measure import agree
from gaugeblock.vectors import Array, as_float

# How far a time or a coordinate may move under a tolerance that was chosen for the values, which could span many steps.
SHARE_OF_SPACING = 0.01
_ROUND_OFF = 4  # steps of the values' own precision: 0.1 + 0.2 is within a window that ends at 0.3


def within(bounds: Bounds, values: Array, tolerance: Tolerance | None = None) -> Array:
    """Both bounds are included, and so is what a key's tolerance takes for one of them."""
    low, high = bounds
    kept = np.ones(len(values), bool)
    if low is not None:
        kept &= (values >= low) | _is_at(low, values, tolerance)
    if high is not None:
        kept &= (values <= high) | _is_at(high, values, tolerance)
    return kept


def last_step(values: Array, last: float) -> float:
    """The distance to the nearest other value."""
    distances = np.abs(as_float(values) - float(last))
    return float(distances[distances > 0].min(initial=np.inf))


def lasts_pair(reference: float, actual: float, tolerance: Tolerance, step: float = np.inf) -> bool:
    """Give the reference's last `step` where the tolerance was not chosen for this axis."""
    if reference == actual:
        return True
    is_near = abs(float(actual) - float(reference)) <= SHARE_OF_SPACING * step
    return is_near and bool(_is_at(reference, np.array([actual]), tolerance)[0])


def _is_at(bound: float, values: Array, tolerance: Tolerance | None) -> Array:
    is_at = np.zeros(len(values), bool)
    if values.dtype.kind == "f":
        round_off = _ROUND_OFF * float(np.finfo(values.dtype).eps) * abs(float(bound))
        is_at = np.abs(as_float(values) - float(bound)) <= round_off
    if tolerance is not None:
        is_at |= agree(np.full(len(values), bound), values, tolerance)
    return is_at
