"""`up_to_sign`: which terms, or which vectors of a matrix, the actual has the other way round."""

from dataclasses import replace

import numpy as np

from gaugeblock.judge.piece import Piece, Term
from gaugeblock.vectors import Array, as_float, has_large_integers

_ROWS = Term("rows")  # a table's rows run across its terms


@np.errstate(all="ignore")
def agreement(reference: Array, actual: Array) -> Array:
    """Per value, positive where the two point the same way. Large values have the most say, and none overflows."""
    first, second = as_float(reference), as_float(actual)
    cosine = (np.conj(first / np.abs(first)) * (second / np.abs(second))).real
    return np.nan_to_num(cosine * np.sqrt(np.minimum(np.abs(first), np.abs(second))), posinf=0, neginf=0)


def flipped(values: Array, is_flipped: Array) -> Array:
    if values.dtype.kind in "iu":
        values = values.astype(object if has_large_integers(values) else np.int64)
    return np.where(is_flipped & (values == values), -values, values)  # a NaN's bits may mark an overflow


class _Vectors:
    def __init__(self, signs: Array) -> None:
        self.signs: Array = signs.astype(np.int8)  # 0 until a vector has been seen
        self.votes: Array = np.zeros(len(signs))
        self.sizes: Array = np.zeros(len(signs))

    def add(self, vectors: Array, votes: Array, is_present: Array) -> Array:
        """Each value's sign. A vector keeps the one that its first values gave it."""
        if (more := int(vectors.max()) + 1 - len(self.signs)) > 0:
            room = (0, max(more, len(self.signs)))
            self.signs, self.votes, self.sizes = (np.pad(each, room) for each in (self.signs, self.votes, self.sizes))
        np.add.at(self.votes, vectors, votes)
        np.add.at(self.sizes, vectors, is_present.astype(float))
        new = vectors[self.signs[vectors] == 0]
        self.signs[new] = self.best(new)
        return np.asarray(self.signs[vectors])

    def best(self, vectors: Array) -> Array:
        """A single value never flips."""
        return np.where((self.votes[vectors] < 0) & (self.sizes[vectors] > 1), -1, 1)

    def is_settled(self) -> bool:
        seen = np.flatnonzero(self.signs)
        return bool((self.signs[seen] == self.best(seen)).all())


class Signs:
    def __init__(self, known: dict[Term, Array] | None = None) -> None:
        self.known = known or {}  # from an earlier attempt
        self._of_term: dict[Term, _Vectors] = {}

    def for_another_attempt(self) -> "Signs":
        """The best signs, as the whole of the values tells them."""
        return Signs({term: each.best(np.arange(len(each.signs))) for term, each in self._of_term.items()})

    def are_settled(self) -> bool:
        return all(vectors.is_settled() for vectors in self._of_term.values())

    def flipped_terms(self) -> list[str]:
        return [term.vector or term.name for term, each in self._of_term.items() if (each.signs < 0).any()]

    def applied(self, piece: Piece, choice: bool | str) -> Piece:
        """For the values of one term, or for the rows of a table."""
        term, positions = piece.term_at(0), piece.positions_of(np.arange(piece.rows))
        vectors = np.zeros(piece.rows, np.intp)
        if spans_terms(piece, choice):
            term, vectors = _ROWS, positions
        elif choice is not True and (cells := piece.rows_and_columns(positions)) is not None:
            vectors = cells[0 if choice == "rows" else 1]
        is_present = np.isfinite(as_float(piece.reference))
        for missing in (piece.reference_missing, piece.actual_missing):
            is_present &= True if missing is None else ~missing
        votes = np.where(is_present, agreement(piece.reference, piece.actual), 0)
        key = Term("", vector=term.vector) if term.vector else term
        everywhere = np.broadcast_to(vectors, votes.shape).ravel()
        if key not in self._of_term:
            self._of_term[key] = _Vectors(self.known.get(key, np.zeros(0)))
        signs = self._of_term[key].add(everywhere, votes.ravel(), is_present.ravel())
        if (signs > 0).all():
            return piece
        return replace(piece, actual=flipped(piece.actual, signs.reshape(votes.shape) < 0))


def spans_terms(piece: Piece, choice: bool | str) -> bool:
    return choice == "rows" and piece.is_of_a_table
