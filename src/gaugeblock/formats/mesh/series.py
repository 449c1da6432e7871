"""A mesh over time. Its steps are read one at a time, and its inventory grows as they are."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from gaugeblock.errors import unreadable
from gaugeblock.formats.inventory import Excuse, Inventory
from gaugeblock.formats.mesh.model import Mesh
from gaugeblock.formats.opening import Opened
from gaugeblock.storage.source import Source

Item = TypeVar("Item")
UNREAD = "unsupported part"


class Step(NamedTuple):
    time: float | None
    pieces: Callable[[], list[Mesh]]
    number: int = 0  # in a file whose steps can be read together


class Series:
    def __init__(self, source: Source, steps: Sequence[Step], together: Callable[[range], Mesh] | None = None) -> None:
        """`together` reads several steps at once, of a file in which only numbers change from one to the next."""
        if not all(step.time is None or math.isfinite(step.time) for step in steps):
            raise unreadable(source, "the time of a step is not a number; was the run cut off?")
        self.source, self.together = source, together
        self.steps = sorted(steps, key=lambda step: step.time or 0.0)
        self.inventory = Inventory(source)
        self.inventory.holds("step", count=len(steps))

    def read(self, step: Step) -> list[Mesh]:
        pieces = step.pieces()
        for piece in pieces:
            self.inventory.holds("variable", (each.name for each in piece.fields))
            self.inventory.holds(UNREAD, piece.unread)
            for name, content in piece.records.items():
                known = self.inventory.excused.get((Excuse.MESH_RECORDS, name))
                contents = known | {content} if isinstance(known, set) else {content}
                self.inventory.excuses(Excuse.MESH_RECORDS, name, contents)
        return pieces

    def opened(self) -> "Opened[Series]":
        return Opened(self, self.inventory)


def by_time(timed: Iterable[tuple[float | None, Item]]) -> Mapping[float | None, list[Item]]:
    """What has no time belongs to every step."""
    items: dict[float | None, list[Item]] = {}
    for time, item in timed:
        items.setdefault(time, []).append(item)
    always = items.pop(None, [])
    return {time: [*always, *own] for time, own in items.items()} or {None: always}
