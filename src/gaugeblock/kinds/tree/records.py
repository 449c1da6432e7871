"""Items of a list or a mapping that are built alike, taken apart into columns. That spares a step for each value.

Anything but a difference in numbers is left to the walk, which knows how to tell of it.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from operator import countOf, itemgetter
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.formats.trees import KeyOrder, Location
from gaugeblock.kinds.tree.gather import Gathered, as_vector
from gaugeblock.vectors import Array

_MOST_COLUMNS = 200


class NotAlikeError(Exception):
    pass


class _Column(NamedTuple):
    """Numbers at one place within each item: a row for each item."""

    place: Location
    reference: Array
    actual: Array
    are_lists: bool
    offset: int  # among the numbers of one item


class Records:
    def __init__(self, reference: list[Any], actual: list[Any], is_plain_key: Callable[[str], bool]) -> None:
        """`is_plain_key` is false for a key that the contract has a rule about."""
        self._count, self._is_plain_key = len(reference), is_plain_key
        self._columns: list[_Column] = []
        self._visited = self.width = self.other_values = 0
        self._take(reference, actual, ())

    def _take(self, ours: list[Any], theirs: list[Any], place: Location) -> None:
        self._visited += 1
        _expect(self._visited <= _MOST_COLUMNS)
        kind = type(ours[0])
        if kind in (int, float):
            self._take_numbers(ours, theirs, place, are_lists=False)
        elif kind in (dict, list):
            size = len(ours[0])
            for side in (ours, theirs):
                _expect(countOf(map(type, side), kind) == self._count)
                _expect(countOf(map(len, side), size) == self._count)
            if kind is list and size and type(ours[0][0]) in (int, float) and len({*map(type, ours[0])}) == 1:
                self._take_numbers(list(chain.from_iterable(ours)), list(chain.from_iterable(theirs)), place, True)
                return
            _expect(kind is list or all(map(self._is_plain_key, ours[0])))
            for key in ours[0] if kind is dict else range(size):
                self._take(_column(ours, key), _column(theirs, key), (*place, key))
        else:
            # True equals 1, and the order of keys a list, so there the other side's types count as well.
            kinds = {*map(type, ours)}
            is_alike = kinds <= {str, type(None)} or (kinds in ({bool}, {KeyOrder}) and kinds == {*map(type, theirs)})
            _expect(is_alike and ours == theirs)
            self.other_values += 0 if kind is KeyOrder else self._count

    def _take_numbers(self, ours: list[Any], theirs: list[Any], place: Location, are_lists: bool) -> None:
        first, second = as_vector(ours), as_vector(theirs)
        if first is None or second is None or first.dtype != second.dtype:
            raise NotAlikeError
        first, second = first.reshape(self._count, -1), second.reshape(self._count, -1)
        self._columns.append(_Column(place, first, second, are_lists, self.width))
        self.width += first.shape[1]

    def numbers(self, are_integers: bool, run: "Run") -> Gathered | None:
        columns = [each for each in self._columns if (each.reference.dtype.kind == "i") == are_integers]
        if not columns:
            return None
        widths = [each.reference.shape[1] for each in columns]
        column_of = np.repeat(np.arange(len(columns)), widths)
        offsets = np.concatenate([each.offset + np.arange(each.reference.shape[1]) for each in columns])
        items = np.arange(self._count)[:, np.newaxis]
        # A term is a key's value. Numbers under no key of a list's item belong to the list's, whose label is 0.
        terms = list(dict.fromkeys(_up_to_last_key(each.place) for each in columns))
        term_of = np.repeat([terms.index(_up_to_last_key(each.place)) for each in columns], widths)
        is_own = np.array([bool(term) or run.owner is None for term in terms])
        labels = (1 + items * len(terms) + term_of) * is_own[term_of]
        places = [(each.place, each.are_lists, each.offset) for each in columns]

        def location(row: int) -> Location:
            item, slot = divmod(row, len(offsets))
            place, are_lists, offset = places[column_of[slot]]
            index = (int(offsets[slot]) - offset,) if are_lists else ()
            return (*run.location, run.keys[item], *place, *index)

        def owner(label: int) -> tuple[Location, str | None]:
            item, term = divmod(label - 1, len(terms))
            return (*run.location, run.keys[item], *terms[term]) if label else run.owner or (), run.tolerance

        first = np.hstack([each.reference for each in columns]).ravel()
        second = np.hstack([each.actual for each in columns]).ravel()
        positions = run.position + items * self.width + offsets
        return Gathered(first, second, positions.ravel(), location, labels.ravel(), owner)


class Run(NamedTuple):
    """Where some items lie in their tree."""

    location: Location  # of their list or mapping
    keys: Sequence[str | int]
    owner: Location | None  # the term of a list
    tolerance: str | None
    position: int


def _expect(is_alike: bool) -> None:
    if not is_alike:
        raise NotAlikeError


def _column(items: list[Any], key: str | int) -> list[Any]:
    try:
        return list(map(itemgetter(key), items))
    except KeyError:
        raise NotAlikeError from None


def _up_to_last_key(place: Location) -> Location:
    while place and isinstance(place[-1], int):
        place = place[:-1]
    return place
