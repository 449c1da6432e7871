"""Where in a tree the contract's ignores, tolerances and unavailable terms apply."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from gaugeblock.formats.trees import Location, select
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.rules import Rules
from gaugeblock.kinds.tree.spec import TreeSpec

_SCALARS = {int, float, str, bool, type(None)}


class Marks:
    """A trie over the tree's keys. A mark holds for everything below it."""

    __slots__ = ("below", "ignored", "rank", "unavailable")

    def __init__(self) -> None:
        self.below: dict[str | int, Marks] = {}
        self.ignored = self.unavailable = False
        self.rank: int | None = None  # of the first key in `tolerances` that selects this place

    def at(self, location: Location) -> "Marks":
        marks = self
        for key in location:
            marks = marks.below.get(key) or marks.below.setdefault(key, Marks())
        return marks


def find_marks(spec: TreeSpec, reference: Any, actual: Any, ledger: Ledger) -> Marks | None:
    """Selections are made in the reference, so that no actual value can excuse itself by matching a filter."""
    root, declared = Marks(), spec.declared_names()
    if any(not selector.startswith("$") for selectors in declared.values() for selector in selectors):
        ledger.rules.meet({str(place[-1]) for tree in (reference, actual) for place in _keys(lambda _: True, tree, ())})
    for key, selectors in declared.items():
        for rank, selector in enumerate(selectors):
            places = list(_selected(selector, reference, ledger.rules))
            if key == "ignore" and actual is not reference:
                in_actual = _selected(selector, actual, ledger.rules)
                places += [location for location in in_actual if not _is_in(reference, location)]
            if places:
                ledger.rules.note_matches(key, [selector])
            for marks in map(root.at, places):
                marks.ignored |= key == "ignore"
                marks.unavailable |= key == "unavailable_terms"
                if key == "tolerances" and marks.rank is None:
                    marks.rank = rank
            if key == "ignore" and places:
                ledger.leave_out(selector, "ignore")
                ledger.saw_content()
    return root if any(declared.values()) else None


def _selected(selector: str, tree: Any, rules: Rules) -> Iterator[Location]:
    """A JSONPath, or else the name of a key at any depth."""
    if selector == "*":
        return iter([()])
    if not selector.startswith("$"):
        return _keys(partial(rules.stands_for, selector), tree, ())
    name = selector.removeprefix("$..")
    if name.isascii() and name.isidentifier():
        return _keys(name.__eq__, tree, ())  # skips lists of numbers, which the general engine would visit one by one
    return (location for location, _ in select(selector, tree))


def _keys(is_wanted: Callable[[str], bool], tree: Any, location: Location) -> Iterator[Location]:
    if isinstance(tree, dict):
        for key, value in tree.items():
            if is_wanted(key):
                yield (*location, key)
            if isinstance(value, dict | list):
                yield from _keys(is_wanted, value, (*location, key))
    elif isinstance(tree, list) and not set(map(type, tree)) <= _SCALARS:
        for index, value in enumerate(tree):
            yield from _keys(is_wanted, value, (*location, index))


def _is_in(tree: Any, location: Location) -> bool:
    for key in location:
        if not (key in tree if isinstance(tree, dict) else isinstance(tree, list) and key in range(len(tree))):
            return False
        tree = tree[key]
    return True
