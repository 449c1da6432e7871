"""Where in a tree the contract's ignores, tolerances and unavailable terms apply."""

from collections.abc import Iterator
from typing import Any

from gaugeblock.formats.trees import Location, select
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.tree.spec import TreeSpec
from gaugeblock.names import term_matches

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
    root = Marks()
    for key, selectors in spec.declared_names().items():
        for rank, selector in enumerate(selectors):
            places = list(selected(selector, reference))
            if key == "ignore" and actual is not reference:
                places += [location for location in selected(selector, actual) if not _is_in(reference, location)]
            if places:
                ledger.rules.matched.add((key, selector))
            for marks in map(root.at, places):
                marks.ignored |= key == "ignore"
                marks.unavailable |= key == "unavailable_terms"
                if key == "tolerances" and marks.rank is None:
                    marks.rank = rank
            if key == "ignore" and places:
                ledger.leave_out(selector, "ignore")
                ledger.has_content = True
    return root if any(spec.declared_names().values()) else None


def selected(selector: str, tree: Any) -> Iterator[Location]:
    """A JSONPath, or else the name of a key at any depth."""
    if selector == "*":
        return iter([()])
    name = selector.removeprefix("$..")
    if selector.startswith("$") and not (name.isascii() and name.isidentifier()):
        return (location for location, _ in select(selector, tree))
    return _keys_named(name, tree, ())  # skips lists of numbers, which the general engine would visit one by one


def _keys_named(pattern: str, tree: Any, location: Location) -> Iterator[Location]:
    if isinstance(tree, dict):
        for key, value in tree.items():
            if term_matches(pattern, key):
                yield (*location, key)
            if isinstance(value, dict | list):
                yield from _keys_named(pattern, value, (*location, key))
    elif isinstance(tree, list) and not set(map(type, tree)) <= _SCALARS:
        for index, value in enumerate(tree):
            yield from _keys_named(pattern, value, (*location, index))


def _is_in(tree: Any, location: Location) -> bool:
    for key in location:
        if not (key in tree if isinstance(tree, dict) else isinstance(tree, list) and key in range(len(tree))):
            return False
        tree = tree[key]
    return True
