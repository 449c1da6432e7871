"""Which terms hold no number at all. Gaps that match on both sides would pass them, and prove nothing."""

from collections.abc import Iterator, Sequence

from gaugeblock.judge.piece import LazyTerms, Piece, Term


class Census:
    def __init__(self) -> None:
        self._with_gaps: set[str] = set()
        self._with_numbers: set[str] = set()
        self._unnamed: list[tuple[Sequence[Term], Sequence[int]]] = []  # named only if some term is in doubt

    def note_gaps(self, piece: Piece) -> None:
        self._with_gaps.update(_names(piece.terms, piece.present()))

    def note_numbers(self, piece: Piece) -> None:
        if isinstance(piece.terms, LazyTerms):
            self._unnamed.append((piece.terms, piece.present()))
        else:
            self._with_numbers.update(_names(piece.terms, piece.present()))

    def without_numbers(self) -> list[str]:
        in_doubt = self._with_gaps - self._with_numbers
        for terms, present in self._unnamed:
            if in_doubt:
                in_doubt.difference_update(_names(terms, present))
        return sorted(in_doubt)


def _names(terms: Sequence[Term], indices: Sequence[int]) -> Iterator[str]:
    for index in indices:
        term = terms[index]
        if term.is_nameable:
            yield from term.names
        elif term.family is not None:
            yield term.family
