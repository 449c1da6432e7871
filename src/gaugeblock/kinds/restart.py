"""How far the parts of a restarted run overlap."""

from collections.abc import Callable

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.vectors import Array


def repeated(stated: int | str, before: int, after: int, agree: Callable[[Array, Array], Array], label: str) -> int:
    """How many items at the start of a part repeat the end of the part before it.

    `agree` takes indices into the earlier and the later part, and says for each pair whether they agree.
    """
    if not before or not after:
        return 0
    most = min(before, after)
    if isinstance(stated, int):
        if stated > most:
            raise JobError("id-mismatch", f"{label}: 'overlap' is {stated}, but the joint has only {most} to repeat")
        return stated
    counts = np.arange(most, 0, -1)
    counts = counts[agree(before - counts, np.zeros(most, np.intp))]
    counts = counts[agree(np.full(len(counts), before - 1), counts - 1)] if len(counts) else counts
    while len(counts):
        count = int(counts[0])
        agreeing = agree(np.arange(before - count, before), np.arange(count))
        if agreeing.all():
            return count
        # What broke this overlap is the cheapest test of the shorter ones.
        broken, counts = before - count + int(agreeing.argmin()), counts[1:]
        covering = counts >= before - broken
        if covering.any():
            covering[covering] = ~agree(np.full(covering.sum(), broken), broken - (before - counts[covering]))
        counts = counts[~covering]
    return 0
