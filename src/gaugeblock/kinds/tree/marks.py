"""Where in a tree the contract's ignores, tolerances and unavailable terms apply."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any

from gaugeblock.formats.trees import Location, select
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.rules import Rules
from gaugeblock.kinds.tree.spec import TreeSpec

_SCALARS = {int, float, str, bool, type(None)}
_HOLDERS = dict, list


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
    ours, theirs = _Keys(reference), _Keys(actual)
    if any(not selector.startswith("$") for selectors in declared.values() for selector in selectors):
        ledger.rules.meet(set().union(*ours.by_depth, *theirs.by_depth))
    for key, selectors in declared.items():
        for rank, selector in enumerate(selectors):
            places = list(_selected(selector, ours, ledger.rules))
            if key == "ignore" and actual is not reference:
                in_actual = _selected(selector, theirs, ledger.rules)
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


class _Keys:
    """Finding keys by their names. Most are near the top of a tree, and the search goes no deeper than they lie."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    @cached_property
    def by_depth(self) -> list[set[str]]:
        names, level = [], [self.tree]
        while level:
            mappings = [each for each in level if isinstance(each, dict)]
            names.append(set(chain.from_iterable(mappings)))
            holders = (
                each.values() if isinstance(each, dict) else each for each in level if isinstance(each, _HOLDERS)
            )
            level = [each for each in chain.from_iterable(holders) if type(each) not in _SCALARS]
        return names

    def places(self, is_wanted: Callable[[str], bool]) -> Iterator[Location]:
        wanted = [set(filter(is_wanted, names)) for names in self.by_depth]
        while wanted and not wanted[-1]:
            wanted.pop()
        return _places(wanted, self.tree, ()) if wanted else iter(())


def _places(wanted: list[set[str]], tree: Any, location: Location) -> Iterator[Location]:
    """`wanted` has the names for each depth."""
    goes_deeper = len(location) + 1 < len(wanted)
    if isinstance(tree, dict):
        for key, value in tree.items():
            if key in wanted[len(location)]:
                yield (*location, key)
            if goes_deeper and type(value) not in _SCALARS:
                yield from _places(wanted, value, (*location, key))
    elif goes_deeper and isinstance(tree, list) and not set(map(type, tree)) <= _SCALARS:
        for index, value in enumerate(tree):
            yield from _places(wanted, value, (*location, index))


def _selected(selector: str, keys: _Keys, rules: Rules) -> Iterator[Location]:
    """A JSONPath, or else the name of a key at any depth."""
    if selector == "*":
        return iter([()])
    if not selector.startswith("$"):
        return keys.places(partial(rules.stands_for, selector))
    name = selector.removeprefix("$..")
    if name.isascii() and name.isidentifier():
        return keys.places(name.__eq__)  # skips lists of numbers, which the general engine would visit one by one
    return (location for location, _ in select(selector, keys.tree))


def _is_in(tree: Any, location: Location) -> bool:
    for key in location:
        if not (key in tree if isinstance(tree, dict) else isinstance(tree, list) and key in range(len(tree))):
            return False
        tree = tree[key]
    return True
