"""Joining the parts of a restarted run, in every kind that takes them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.vectors import Array

Part = TypeVar("Part")


class Restart(ABC, Generic[Part]):
    """A kind says what the items of its parts are: rows, lines or records."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    @abstractmethod
    def length(self, part: Part) -> int: ...

    @abstractmethod
    def agree(self, earlier: Part, later: Part, first: Array, second: Array) -> Array:
        """For each pair of indices into the two parts, whether those items would pass for each other."""

    @abstractmethod
    def judge_joint(self, earlier: Part, later: Part, count: int, prefix: str) -> None:
        """Compare the last items of one part with as many at the start of the next."""

    def overlap(self, earlier: Part, later: Part, label: str) -> int:
        stated = self.ledger.spec.overlap
        return repeated(stated, self.length(earlier), self.length(later), partial(self.agree, earlier, later), label)

    def joined(self, parts: Iterable[tuple[str, Part]]) -> Iterator[tuple[Part, int]]:
        """Each labelled part, with how many of its items only repeat the part before, and have been held to it."""
        earlier: Part | None = None
        for label, part in parts:
            count = 0 if earlier is None else self.overlap(earlier, part, label)
            if count and earlier is not None:
                with self.ledger.at_a_joint():
                    self.judge_joint(earlier, part, count, f"joint of {label}, ")
            yield part, count
            if self.length(part):
                earlier = part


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
