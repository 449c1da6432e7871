"""What is no finite number: whether it may pass, and which terms hold nothing else."""

import numpy as np

from gaugeblock.contract.comparison import Comparison
from gaugeblock.judge.census import Census
from gaugeblock.judge.findings import Findings
from gaugeblock.judge.gap_words import what_is_wrong
from gaugeblock.judge.nonfinite import Screening
from gaugeblock.judge.piece import Piece
from gaugeblock.judge.spots import earliest
from gaugeblock.result import Classification
from gaugeblock.vectors import Array


class GapJudge:
    def __init__(self, spec: Comparison, findings: Findings) -> None:
        self._may_match, self._findings = spec.nonfinite != "fail", findings
        self._census = Census()
        self.masked: dict[str, None] = {}  # the terms with values that both files mark as missing

    def note_numbers(self, piece: Piece) -> None:
        """Only where a gap may pass could a term end with no number."""
        if self._may_match or piece.missing_is_marked:
            self._census.note_numbers(piece)

    def note_gaps(self, piece: Piece, screening: Screening) -> None:
        if (self._may_match or piece.missing_is_marked) and not screening.finite.all():
            self._census.note_gaps(piece.take_values(np.flatnonzero(~screening.finite)))

    def terms_without_numbers(self) -> list[str]:
        return self._census.without_numbers()

    def judge(self, piece: Piece, screening: Screening) -> Array:
        """Gives the flat indices of the values that fail."""
        if piece.missing_is_marked and (screening.reference.missing & screening.actual.missing).any():
            self.masked.update(dict.fromkeys(piece.terms[index].name for index in piece.present()))
        wrong = screening.unacceptable(self._may_match, piece.missing_is_marked)
        self._fail("nonfinite-result", None, piece, screening, wrong)
        return wrong

    def check_unavailable(self, piece: Piece) -> None:
        reference, actual = screening = Screening.of(piece)
        numbers = np.flatnonzero(reference.finite | actual.finite)
        stars = np.flatnonzero(reference.stars | actual.stars)
        self._fail("schema-mismatch", "declared unavailable, but it holds a number", piece, screening, numbers)
        self._fail("nonfinite-result", None, piece, screening, stars)

    def _fail(
        self, classification: Classification, message: str | None, piece: Piece, screening: Screening, flat: Array
    ) -> None:
        """Without a message, each says which of its sides is no finite number."""
        self._findings.failed_values += len(flat)
        if len(flat) and (room := self._findings.room(classification)):
            for index in earliest(piece, flat, room).tolist():
                place, name = piece.place(index % piece.rows), piece.term_at(index).name
                told = message or what_is_wrong(screening, index, self._may_match)
                shown = screening.reference.show(index), screening.actual.show(index)
                self._findings.add(classification, told, place, name, *shown)
