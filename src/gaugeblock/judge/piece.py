"""Aligned numbers, as comparators hand them over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaugeblock.vectors import Array


class Term(NamedTuple):
    """What a tolerance can name. `within` is a second name for it, such as a component's column."""

    name: str
    within: str | None = None
    is_nameable: bool = True  # false where the comparator matches the names itself, or none apply
    chosen: str | None = None  # the key of `tolerances` that the comparator matched

    @property
    def names(self) -> tuple[str, ...]:
        return () if not self.is_nameable else (self.name,) if self.within is None else (self.name, self.within)


@dataclass(slots=True)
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

    @property
    def rows(self) -> int:
        return int(self.reference.shape[1])

    def positions_of(self, rows: Array) -> Array:
        return rows + self.positions.start if isinstance(self.positions, range) else self.positions[rows]

    def term_at(self, flat: int) -> Term:
        return self.terms[flat // self.rows if self.labels is None else int(self.labels[flat])]

    def _selected(self, select: Callable[[Array], Array]) -> "Piece":
        return Piece(
            self.terms,
            select(self.reference),
            select(self.actual),
            self.positions,
            self.place,
            self.labels,
            None if self.reference_missing is None else select(self.reference_missing),
            None if self.actual_missing is None else select(self.actual_missing),
            self.missing_is_marked,
            self.tolerant,
            self.shape,
            self.quote,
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
        return self._moved(piece, flat % self.rows, flat // self.rows)

    def split(self, group_of_term: Sequence[int]) -> list[tuple[int, "Piece"]]:
        """One piece for each group of terms that has values here."""
        if len(set(group_of_term)) == 1:
            return [(group_of_term[0], self)]
        groups = np.array(group_of_term) if self.labels is None else np.array(group_of_term)[self.labels]
        order = np.argsort(groups, kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
        take = self._take_lines if self.labels is None else self.take_rows
        return [(int(groups[run[0]]), take(run)) for run in runs]

    def _take_lines(self, lines: Array) -> "Piece":
        piece = self._selected(lambda matrix: matrix[lines])
        piece.terms = [self.terms[line] for line in lines]
        return piece
