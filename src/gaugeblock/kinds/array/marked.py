"""xarray marks every NaN as missing. Most are land in a sea, but whole last steps of them are a run that diverged."""

import numpy as np

from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.array.slabs import Pair, Slabs


class _Steps:
    """Of one variable: the last step that was compared, and the last that holds a number."""

    def __init__(self) -> None:
        self.last = self.last_with_a_number = -1


class MarkedNans:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._steps: dict[tuple[str, str], _Steps] = {}

    def note(self, read: Slabs) -> None:
        pair, slab, (values, our_gaps), (_, their_gaps) = read
        if not pair.reference.attributes or values.dtype.kind != "f" or self._ledger.spec.nonfinite != "fail":
            return
        if (axis := _time_axis(pair)) is None or self._ledger.rules.of(pair.term).unavailable:
            return
        steps = self._steps.setdefault((pair.term.name, axis), _Steps())
        with_numbers = np.arange(slab[0].start, slab[0].stop)
        if our_gaps is not None and their_gaps is not None:
            is_nan = our_gaps & their_gaps & np.isnan(values)
            with_numbers = with_numbers[~is_nan.reshape(len(values), -1).all(axis=1)]
        steps.last = max(steps.last, slab[0].stop - 1)
        steps.last_with_a_number = int(with_numbers.max(initial=steps.last_with_a_number))

    def finish(self) -> None:
        for (name, axis), steps in self._steps.items():
            if 0 <= steps.last_with_a_number < steps.last:
                problem = f"{name} is all NaN on both sides from this step on; if that is right, set 'nonfinite: match'"
                self._ledger.fail("nonfinite-result", problem, f"{name} ({axis} {steps.last_with_a_number + 1})", name)


def _time_axis(pair: Pair) -> str | None:
    first = next(iter(pair.reference.axes or ()), None)
    return first if first and (first == pair.dataset.record_axis or first.lower() in ("time", "step", "t")) else None
