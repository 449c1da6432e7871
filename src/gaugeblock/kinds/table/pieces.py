"""Paired columns of numbers, as pieces for the judge."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Numbers
from gaugeblock.judge.piece import LazyTerms, Piece, Term
from gaugeblock.kinds.table.columns import Columns
from gaugeblock.vectors import Array, are_integers, as_float, has_large_integers


class Group(NamedTuple):
    """Columns of like type, which go to the judge as one matrix."""

    names: list[str]
    references: list[Numbers]
    actuals: list[Numbers]
    is_tolerant: bool


class Pieces:
    """`groups` learns the columns' types from the rows in their order. `of` may then run on any thread."""

    def __init__(self, columns: Columns, fractional: Collection[str]) -> None:
        """`fractional` holds the columns already known not to be integers throughout."""
        self._columns = columns
        self.fractional = set(fractional)
        self._judged_as_integers: set[str] = set()
        tolerances = filter(None, [columns.spec.tolerance, *columns.spec.tolerances.values()])
        # Then even equal values count.
        self._spans_terms = any(each.form.spans_term or each.up_to_sign for each in tolerances)
        self._declared = set(columns.declared)
        self._terms = {name: Term(name) for name in columns.numbers}

    def judged_fractions_as_integers(self) -> bool:
        """Whether a column that began as integers, and was held to being equal, turned out to have fractions."""
        return bool(self._judged_as_integers & self.fractional)

    def groups(self, reference: Batch, actual: Batch) -> list[Group]:
        """In a long table, each column is a group of its own, whose terms are the components."""
        groups: dict[object, Group] = {}
        for name in self._columns.numbers if len(reference) else ():
            first, second = self._typed(name, reference.columns[name], actual.columns[name])
            has_gaps = first.missing is not None or second.missing is not None
            is_tolerant = name in self._declared or name in self.fractional
            like = name if self._columns.component else (first.values.dtype, second.values.dtype, has_gaps, is_tolerant)
            group = groups.get(like) or groups.setdefault(like, Group([], [], [], is_tolerant))
            group.names.append(name)
            group.references.append(first)
            group.actuals.append(second)
        return list(groups.values())

    def of(self, groups: list[Group], reference: Batch, place: Callable[[int], str]) -> Iterator[Piece]:
        component = self._columns.component
        labels, components = arrow.distinct(reference.columns[component]) if component else (None, None)
        for names, firsts, seconds, is_tolerant in groups:
            terms = _components(components, names[0]) if component else [self._terms[name] for name in names]
            sides = (_matrix([column.values for column in side]) for side in (firsts, seconds))
            piece = Piece(terms, next(sides), next(sides), reference.positions, place, labels)
            piece.is_of_a_table, piece.tolerant = True, is_tolerant
            if firsts[0].missing is not None or seconds[0].missing is not None:
                piece.reference_missing = _matrix([column.missing_mask() for column in firsts])
                piece.actual_missing = _matrix([column.missing_mask() for column in seconds])
            yield piece

    def _typed(self, name: str, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
        """Whole numbers in a column with fractions elsewhere are judged as the rest of it is."""
        if not are_integers(first.values, second.values):
            self.fractional.add(name)
        elif name in self.fractional:
            return _as_measurements(first), _as_measurements(second)
        elif self._spans_terms or (name not in self._declared and (first.values != second.values).any()):
            self._judged_as_integers.add(name)
        return first, second


def _components(names: arrow.Strings, column: str) -> LazyTerms:
    """There may be as many as there are rows."""
    return LazyTerms(len(names), lambda index: Term(names[index].as_py(), column))


def _as_measurements(column: Numbers) -> Numbers:
    return column if has_large_integers(column.values) else column._replace(values=as_float(column.values))


def _matrix(columns: list[Array]) -> Array:
    return (columns[0] if len(columns) == 1 else np.concatenate(columns)).reshape(len(columns), -1)
