"""The accounting: every part of both sides is compared or excused, and a pass names the excuses that mattered."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from gaugeblock.formats import Shape
from gaugeblock.formats.inventory import Excuse, Inventory, Part, part_of
from gaugeblock.formats.opening import open_as
from gaugeblock.judge.rules import Rules
from gaugeblock.names import counted, listing
from gaugeblock.result import Finding

if TYPE_CHECKING:
    from gaugeblock.contract.comparison import Comparison
    from gaugeblock.run.job import Job

_NAMES_TOLD = 50


class _Side:
    def __init__(self) -> None:
        self.inventories: list[Inventory] = []
        self.settled: dict[Part, int] = defaultdict(int)

    def unsettled(self) -> Iterator[Finding]:
        held: dict[Part, int] = defaultdict(int)
        for inventory in self.inventories:
            for part, count in inventory.parts.items():
                held[part] += count
        settled = self.settled
        left = [_described(*part, count - settled[part]) for part, count in held.items() if count > settled[part]]
        if left:
            labels = " and ".join(inventory.label for inventory in self.inventories)
            yield Finding("nothing-compared", f"{labels}: neither compared nor excused: {listing(left)}")


def _described(sort: str, name: str, count: int) -> str:
    return f"the {sort} {name}" if name else counted(count, sort)


class Accounts:
    """Files are opened here, so that no comparator has one whose inventory the engine lacks."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._reference, self._actual = _Side(), _Side()
        self._notes: dict[str, None] = {}
        self.open_files = ExitStack()

    def open_reference(self, job: "Job[Comparison]", shape: Shape, expected: Collection[str] = ()) -> Any:
        key = "reference_read" if job.spec.reference_read else "read"
        opened, form = open_as(shape, job.reference, job.spec.reference_reading, self.open_files, expected)
        self._rules.note_matches(key, form.read_keys)
        self._reference.inventories.append(opened.inventory)
        return opened.data

    def open_actuals(self, job: "Job[Comparison]", shape: Shape, expected: Collection[str] = ()) -> list[Any]:
        parts = []
        for source in job.actuals:
            opened, form = open_as(shape, source, job.spec.read, self.open_files, expected)
            self._rules.note_matches("read", form.read_keys)
            self._actual.inventories.append(opened.inventory)
            parts.append(opened.data)
        return parts

    def actual_is_alike(self) -> None:
        """The actual has the reference's very bytes, and is read in the same way, so it need not be opened."""
        self._actual.inventories += self._reference.inventories

    def take(self, reference: Inventory, actual: Inventory) -> None:
        """Inventories that no format took, such as those of two folders."""
        self._reference.inventories.append(reference)
        self._actual.inventories.append(actual)

    def compared(self, sort: str, names: Iterable[str] = ("",), reference: int = 1, actual: int = 1) -> None:
        """So many parts with each of these names were compared on each side."""
        for name in names:
            self._reference.settled[part_of(sort, name)] += reference
            self._actual.settled[part_of(sort, name)] += actual

    def excuse(self, sort: str, names: Collection[str], why: str) -> None:
        """The contract leaves out the parts with these names, wherever they are."""
        if names:
            self.compared(sort, names, len(self._reference.inventories), len(self._actual.inventories))
            self.note(f"{sort if len(names) == 1 else f'{sort}s'} {listing(names, _NAMES_TOLD)}", why)

    def excuse_the_rest(self, what: str, why: str) -> None:
        for side in (self._reference, self._actual):
            for inventory in side.inventories:
                for part, count in inventory.parts.items():
                    side.settled[part] += count
        self.note(what, why)

    def note(self, what: str, why: str) -> None:
        self._notes[f"{what}: {why}"] = None

    def note_default(self, excuse: Excuse, which: Collection[str] = ()) -> None:
        """A default excuse hid a difference."""
        self.note(f"{excuse.what} ({listing(which)})" if which else excuse.what, excuse.why)

    def unchecked(self) -> list[str]:
        for inventory in (*self._reference.inventories, *self._actual.inventories):
            for what, key in inventory.left_out.items():
                self.note(what, key)
        differing: dict[Excuse, dict[str, None]] = {}
        for ours, theirs in self._pairs():
            for excuse, name in ours.excused | theirs.excused:
                if ours.excused.get((excuse, name)) != theirs.excused.get((excuse, name)):
                    differing.setdefault(excuse, {})[name] = None
        for excuse, names in differing.items():
            self.note_default(excuse, list(filter(None, names)))
        return list(self._notes)

    def _pairs(self) -> Iterator[tuple[Inventory, Inventory]]:
        return ((ours, theirs) for ours in self._reference.inventories for theirs in self._actual.inventories)

    def unlike_outlines(self) -> Iterator[Finding]:
        """The parts of a restarted run have outlines of their own."""
        if len(self._actual.inventories) != 1:
            return
        for ours, theirs in self._pairs():
            for problem in sorted(ours.outline.keys() & theirs.outline.keys()):
                if ours.outline[problem] != theirs.outline[problem]:
                    yield Finding(
                        "schema-mismatch", problem, None, None, ours.outline[problem], theirs.outline[problem]
                    )

    def unsettled(self) -> Iterator[Finding]:
        yield from self._reference.unsettled()
        yield from self._actual.unsettled()
