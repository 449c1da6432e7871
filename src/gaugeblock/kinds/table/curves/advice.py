"""The hint at a tube, for curves that fail only where an event has moved a little."""

import numpy as np

from gaugeblock.kinds.table.curves.drawing import furthest_out
from gaugeblock.kinds.table.curves.pair import Curves
from gaugeblock.kinds.table.curves.reach import in_tube
from gaugeblock.kinds.table.curves.samples import Samples, with_round_off
from gaugeblock.vectors import Array

_SHARE_AT_EVENTS = 0.25  # where more of the values fail, no moved event explains them
_NARROW_TUBES = (1e-4, 1e-6, 1e-8)  # of the axis's length


def suggest_tube(curves: Curves, ours: Array, theirs: Array) -> None:
    """Only one that is narrow, and that would hold each side's wanted samples."""
    ledger, axis = curves.ledger, curves.columns.interpolated
    length, found = float(np.ptp(curves.reference.times)), None
    if not length or ledger.failed_values > _SHARE_AT_EVENTS * ledger.values:
        return
    directions = (curves.reference, curves.actual, ours), (curves.actual, curves.reference, theirs)
    for share in _NARROW_TUBES:
        width = float(f"{share * length:.0e}")
        if not all(_is_in_tube(curves, *direction, width) for direction in directions):
            break
        found = width
    if found:
        remedy = f"if events may move by that much, 'key_tolerances: {{{axis}: {{absolute: {found:g}}}}}' allows it"
        ledger.hint(f"the numbers agree if {axis} may be off by {found:g}; {remedy}")


def _is_in_tube(curves: Curves, own: Samples, other: Samples, is_wanted: Array, width: float) -> bool:
    reach = in_tube(own, other, with_round_off(own.times, width))
    estimate = curves.estimate(own, other, reach, is_of_the_actual=False)
    for name in curves.columns.numbers:
        tolerances = curves.tolerances(name, integers=name in curves.held)
        is_plain = own.rows.columns[name].values.dtype.kind != "c" and not any(each.period for each in tolerances)
        if not is_plain or furthest_out(name, own, other, estimate, is_wanted, tolerances):
            return False
    return bool(reach.is_covered[is_wanted].all())
