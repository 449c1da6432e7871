"""Many small steps, judged together. Anything but a difference in finite numbers is left to the steps one by one."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gaugeblock.formats.mesh.model import Mesh
from gaugeblock.formats.mesh.series import Series, Step
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.mesh.choice import Choice
from gaugeblock.kinds.mesh.fields import FieldPair, Frame, OverSteps
from gaugeblock.kinds.mesh.pairing import Pairing
from gaugeblock.kinds.mesh.showing import Shown
from gaugeblock.kinds.mesh.values import UnlikeError, is_text

STEPS_ALONE = 32  # the first so many. They fill the list of what is wrong in every step
FEWEST_STEPS = 8
_VALUES_AT_ONCE = 1 << 19


def steps_in_a_run(frame: Frame) -> int:
    """For steps of the size of this one."""
    values = sum(each.values.size for side in (frame.reference, frame.actual) for each in side.fields.values())
    return 2 * _VALUES_AT_ONCE // max(1, values)


def reader(series: Series, steps: Sequence[Step]) -> Callable[[], Mesh] | None:
    """None unless the file can give these steps together, as they follow each other in it."""
    numbers = range(steps[0].number, steps[0].number + len(steps))
    if series.together is None or [step.number for step in steps] != list(numbers):
        return None
    return partial(series.together, numbers)


def fields_over_steps(frame: Frame, count: int, before: Shown, choice: Choice, ledger: Ledger) -> list[OverSteps]:
    """`frame` holds so many steps, which follow the one `before`. Empty if they must go one by one."""
    sides = (frame.reference, before.frame.reference), (frame.actual, before.frame.actual)
    is_as_before = all(now.fields.keys() == then.fields.keys() and now.has_the_geometry_of(then) for now, then in sides)
    if not is_as_before or not isinstance(before.pairing, Pairing):
        return []
    pairs = frame.chosen(choice, ledger)
    if [each.term for each in pairs] != [each.term for each in before.fields]:
        return []
    fields = [found for each in pairs if (found := _over_steps(frame, each, before.pairing, count, ledger))]
    return fields if len(fields) == len(pairs) else []


def _over_steps(frame: Frame, pair: FieldPair, pairing: Pairing, count: int, ledger: Ledger) -> OverSteps | None:
    if pair.reference.steps != pair.actual.steps:
        return None
    try:
        values, hidden = frame.values(pair, pairing, ledger)
    except UnlikeError:
        return None
    sides = values.reference, values.actual
    if hidden is not None or len(values.missing) or len(values.extra) or ledger.rules.of(pair.term).unavailable:
        return None
    if not all(is_text(side) or (side.dtype != object and np.isfinite(side).all()) for side in sides):
        return None
    on = pair.reference.on
    if pair.reference.steps == 1:  # it does not change with time
        ours, theirs = (np.broadcast_to(side.ravel(), (count, side.size)) for side in sides)
        return OverSteps(pair.term, on, ours, theirs, values)
    ours, theirs = (side.T for side in sides)
    return OverSteps(pair.term, on, ours, theirs, values._replace(reference=sides[0][:, :1], actual=sides[1][:, :1]))
