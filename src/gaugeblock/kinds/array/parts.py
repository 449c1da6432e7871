"""The parts of a restarted run, joined along one axis."""

from collections.abc import Callable

import numpy as np

from gaugeblock.formats.dataset import NUMERIC, Dataset, Variable
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.array.slabs import Pair, Values, pieces
from gaugeblock.kinds.array.spec import ArraySpec
from gaugeblock.kinds.restart import repeated
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array


def join_parts(
    job: Job[ArraySpec], whole: Pair, parts: list[Variable], axis: int, ledger: Ledger
) -> tuple[list[Pair], int]:
    """The stretches to compare, joints included, and how long the parts are together."""
    pairs, length, previous = [], 0, None
    for n, (part, source) in enumerate(zip(parts, job.actuals, strict=True)):
        size, count = part.shape[axis], 0
        if previous is not None:
            before, agree = previous.shape[axis], _agreement(whole, previous, part, axis, ledger)
            # A steady variable repeats any number of records, so no more are dropped than there are too many.
            surplus = length + sum(each.shape[axis] for each in parts[n:]) - whole.reference.shape[axis]
            most = max(0, min(size, surplus)) if job.spec.overlap == "auto" else size
            count = repeated(job.spec.overlap, before, most, agree, str(source))
            joint = previous.records(axis, before - count, before), part.records(axis, 0, count)
            pairs.append(Pair(whole.term, *joint, Dataset(), is_counted=False, prefix=f"joint of {source}, "))
        origin = tuple(length if each == axis else 0 for each in range(len(part.shape)))
        pairs.append(whole._replace(actual=part.records(axis, count, size), origin=origin))
        length, previous = length + size - count, part if size else previous
    return pairs, length


def _agreement(
    whole: Pair, previous: Variable, part: Variable, axis: int, ledger: Ledger
) -> Callable[[Array, Array], Array]:
    def record(variable: Variable, index: int) -> Values:
        return variable.read(
            tuple(slice(index, index + 1) if n == axis else slice(0, size) for n, size in enumerate(part.shape))
        )

    def agrees(earlier: int, later: int) -> bool:
        first, second = record(previous, earlier), record(part, later)
        if first[0].dtype.kind not in NUMERIC or second[0].dtype.kind not in NUMERIC:
            return bool(np.array_equal(first[0], second[0]))
        return all(ledger.agrees(piece).all() for piece in pieces(whole, first, second, range(first[0].size)))

    return lambda earlier, later: np.array([*map(agrees, earlier.tolist(), later.tolist())], bool)
