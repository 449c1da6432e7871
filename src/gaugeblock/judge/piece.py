"""Aligned numbers, as comparators hand them over."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar, overload

import numpy as np

from gaugeblock.vectors import Array

Key = TypeVar("Key", bound=Hashable)


class Term(NamedTuple):
    """What a tolerance can name: a column, a variable, a key's value, a block of a report."""

    name: str
    within: str | None = None  # a second name for it, such as a component's column
    is_nameable: bool = True  # false where the comparator matches the names itself, or none apply
    chosen: str | None = None  # the key of `tolerances` that the comparator matched
    family: str | None = None  # one name, as a contract would write it, for this term and its like
    instance: int = 0  # tells terms of one name apart
    vector: str | None = None  # terms that are components of one vector share one peak

    @property
    def names(self) -> tuple[str, ...]:
        """Those that a contract's names are held against."""
        if not self.is_nameable:
            return ()
        return (self.name,) if self.within is None else (self.name, self.within)


class LazyTerms(Sequence[Term]):
    """Terms that are named only when asked, for data that has nearly as many terms as numbers."""

    def __init__(self, count: int, term_at: Callable[[int], Term]) -> None:
        self._indices, self._term_at = range(count), term_at

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Term: ...

    @overload
    def __getitem__(self, index: slice) -> list[Term]: ...

    def __getitem__(self, index: int | slice) -> Term | list[Term]:
        if isinstance(index, slice):
            return [self._term_at(n) for n in self._indices[index]]
        return self._term_at(self._indices[index])


@dataclass(slots=True, eq=False, repr=False)
class Piece:
    """Two matrices with one line for each term and one column for each row of the data.

    With `labels` there is a single line, and each row's label is an index into `terms`.
    """

    terms: Sequence[Term]
    reference: Array
    actual: Array
    positions: Array | range  # each row's place in the whole reference, ascending
    place: Callable[[int], str]  # names a row of this piece for the user
    labels: Array | None = None
    reference_missing: Array | None = None
    actual_missing: Array | None = None
    missing_is_marked: bool = False  # by the file itself, so it need only be missing on both sides
    tolerant: bool = False  # these integers are measurements, not counts
    shape: tuple[int, ...] | None = None  # of the array whose flat indices the positions are
    quote: Callable[[int], str] | None = None  # the text that a row stands in
    stands_alone: bool = False  # each value is a term of its own, though it shares a name with others
    sets_peak: bool = True
    is_of_a_table: bool = False  # its rows run across its terms
    grid: Callable[[Array], tuple[Array, Array]] | None = None  # from positions to rows and columns, with no shape
    peaks: Array | None = None  # of each value's term; the ledger fills them in

    @property
    def rows(self) -> int:
        return int(self.reference.shape[1])

    def positions_of(self, rows: Array) -> Array:
        return rows + self.positions.start if isinstance(self.positions, range) else self.positions[rows]

    def term_at(self, flat: int) -> Term:
        return self.terms[flat // self.rows if self.labels is None else int(self.labels[flat])]

    def rows_and_columns(self, positions: Array) -> tuple[Array, Array] | None:
        """For a matrix, or a stack of them over the last two axes: the row of each value, and its column."""
        if self.grid is not None:
            return self.grid(positions)
        return None if self.shape is None or len(self.shape) < 2 else matrix_cells(self.shape, positions)

    def flat_peaks(self) -> Array | float:
        return 0.0 if self.peaks is None else self.peaks.ravel()

    def present(self) -> Sequence[int]:
        """The indices of the terms that have values here."""
        if self.labels is None:
            return range(len(self.terms))
        present: list[int] = np.flatnonzero(np.bincount(self.labels)).tolist()
        return present

    def _selected(self, select: Callable[[Array], Array]) -> "Piece":
        def selected(matrix: Array | None) -> Array | None:
            return None if matrix is None else select(matrix)

        return replace(
            self,
            reference=select(self.reference),
            actual=select(self.actual),
            reference_missing=selected(self.reference_missing),
            actual_missing=selected(self.actual_missing),
            peaks=selected(self.peaks),
        )

    def _moved(self, piece: "Piece", rows: Array, labels: Array | None) -> "Piece":
        place, quote = self.place, self.quote
        piece.quote = quote and (lambda row: quote(int(rows[row])))
        piece.positions, piece.labels, piece.place = self.positions_of(rows), labels, lambda row: place(int(rows[row]))
        return piece

    def take_rows(self, rows: Array) -> "Piece":
        labels = None if self.labels is None else self.labels[rows]
        return self._moved(self._selected(lambda matrix: matrix.take(rows, axis=1)), rows, labels)

    def take_values(self, flat: Array) -> "Piece":
        """Single values, by their flat index, as a labelled piece."""
        piece = self._selected(lambda matrix: matrix.take(flat)[np.newaxis])
        if len(self.reference) == 1:
            return self._moved(piece, flat, None if self.labels is None else self.labels[flat])
        lines = flat // self.rows
        return self._moved(piece, flat - lines * self.rows, lines)  # numpy's % is several times slower

    def _split(self, group_of_term: Mapping[int, int]) -> list[tuple[int, "Piece"]]:
        """One piece for each group. `group_of_term` covers the terms that are present."""
        if len(distinct := set(group_of_term.values())) == 1:
            return [(distinct.pop(), self)]
        groups = np.zeros(len(self.terms), np.intp)
        groups[list(group_of_term)] = list(group_of_term.values())
        if self.labels is not None:
            groups = groups[self.labels]
        order = np.argsort(groups, kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
        take = self.take_lines if self.labels is None else self.take_rows
        return [(int(groups[run[0]]), take(run)) for run in runs]

    def by(self, key_of: Callable[[Term], Key]) -> list[tuple[Key, "Piece"]]:
        """One piece for each distinct key of its terms."""
        groups: dict[Key, int] = {}
        group_of_term = {index: groups.setdefault(key_of(self.terms[index]), len(groups)) for index in self.present()}
        keys = list(groups)
        return [(keys[group], part) for group, part in self._split(group_of_term)]

    def take_lines(self, lines: Array) -> "Piece":
        piece = self._selected(lambda matrix: matrix[lines])
        piece.terms = [self.terms[line] for line in lines]
        return piece


def matrix_cells(shape: tuple[int, ...], positions: Array) -> tuple[Array, Array]:
    rows, columns = shape[-2:]
    return positions // columns, positions // (rows * columns) * columns + positions % columns
