"""The parts of a restarted run, joined along one axis."""

from collections.abc import Sequence

import numpy as np

from gaugeblock.formats.dataset import Dataset, Variable
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.array.slabs import Pair, Slabs, Values, agrees, judge_slab, reading
from gaugeblock.kinds.restart import Restart
from gaugeblock.vectors import Array


class Records(Restart[Variable]):
    """One variable of each part."""

    def __init__(self, whole: Pair, parts: Sequence[tuple[str, Variable]], axis: int, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._whole, self._parts, self._axis = whole, parts, axis
        self._surplus = sum(self.length(part) for _, part in parts) - self.length(whole.reference)

    def pairs(self) -> tuple[list[Pair], int]:
        """The stretches to compare with the reference, and how long they are together."""
        pairs, total = [], 0
        for part, repeats in self.joined(self._parts):
            origin = tuple(total if axis == self._axis else 0 for axis in range(len(part.shape)))
            fresh = part.records(self._axis, repeats, self.length(part))
            pairs.append(self._whole._replace(actual=fresh, origin=origin))
            total += self.length(fresh)
            self._surplus -= repeats
        return pairs, total

    def length(self, part: Variable) -> int:
        return part.shape[self._axis]

    def overlap(self, earlier: Variable, later: Variable, label: str) -> int:
        if self.ledger.spec.overlap == "auto":
            # A steady variable repeats any number of records, so no more are dropped than there are too many.
            later = later.records(self._axis, 0, max(0, min(self.length(later), self._surplus)))
        return super().overlap(earlier, later, label)

    def agree(self, earlier: Variable, later: Variable, first: Array, second: Array) -> Array:
        indices = zip(first.tolist(), second.tolist(), strict=True)
        return np.array([self._agrees(self._record(earlier, i), self._record(later, j)) for i, j in indices], bool)

    def _record(self, part: Variable, index: int) -> Values:
        record = part.records(self._axis, index, index + 1)
        return record.read(tuple(slice(0, size) for size in record.shape))

    def _agrees(self, first: Values, second: Values) -> bool:
        return agrees(Slabs(self._whole, (), first, second), self.ledger)

    def judge_joint(self, earlier: Variable, later: Variable, count: int, prefix: str) -> None:
        end = self.length(earlier)
        joint = earlier.records(self._axis, end - count, end), later.records(self._axis, 0, count)
        with reading([Pair(self._whole.term, *joint, Dataset(), prefix=prefix)], self.ledger) as slabs:
            for slab, assessed in slabs:
                judge_slab(slab, assessed, self.ledger)
