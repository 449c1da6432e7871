"""Which allowances a reference needs for the numbers that it lacks."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaugeblock.formats.trees import without_indices
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.nonfinite import Side
from gaugeblock.judge.piece import Piece
from gaugeblock.kinds.sketch import Sketch
from gaugeblock.names import listing
from gaugeblock.vectors import Array


@dataclass
class _Series:
    """A term over time. Each step is one row, or one record of an array."""

    had_number: Any = False  # by place in the record
    is_broken: Any = False
    has_gap: bool = False


class Gaps:
    def __init__(self) -> None:
        self._series: dict[Hashable, _Series] = {}

    def note(
        self, term: Hashable, side: Side, places: Array | None = None, record: int = 1, marked: bool = False
    ) -> None:
        """Values of one term in order. `marked`: the file itself vouches for the missing ones."""
        series = self._series.setdefault(term, _Series())
        series.has_gap |= not (side.finite | side.missing if marked else side.finite).all()
        broken = ~side.finite & ~side.missing
        if places is None:
            series.had_number = series.had_number or bool(side.finite.any())
            written = broken[~side.missing]
            series.is_broken = bool(written[-1]) if len(written) else series.is_broken
        else:
            if series.had_number is False:
                series.had_number, series.is_broken = np.zeros(record, bool), np.zeros(record, bool)
            series.had_number[places[side.finite]] = True
            series.is_broken[places] = broken

    def has_numbers(self, terms: set[str]) -> bool:
        return any(self._series[term].had_number for term in terms)

    def allow(self, sketch: Sketch, has_terms: bool) -> None:
        """`has_terms`: a term without any number must be declared."""
        series = self._series
        if diverged := [str(term) for term, each in series.items() if np.any(each.had_number & each.is_broken)]:
            sketch.remarks.append(
                f"no allowance: {listing(diverged)} turns to NaN or infinity and stays so, as in a diverged run"
            )
            return
        empty = [str(term) for term, each in series.items() if has_terms and not np.any(each.had_number)]
        if empty:
            sketch.allowances["unavailable_terms"] = empty
            sketch.remarks.append(f"unavailable_terms, since the reference has no number in {listing(empty)}")
        if any(each.has_gap for term, each in series.items() if term not in empty):
            sketch.allowances["nonfinite"] = "match"
            sketch.remarks.append("nonfinite: match, since the reference has NaN, infinite or missing numbers")


class GapLedger(Ledger):
    """Looks at a tree or an array file as it is compared with itself."""

    def reset(self) -> None:
        super().reset()
        self.gaps = Gaps()

    def judge(self, piece: Piece) -> None:
        self.count()
        if piece.shape is None and piece.reference.dtype.kind != "f":
            return
        if piece.labels is not None:
            self._note_tree(piece)
            return
        side, record = Side.of(piece.reference, piece.reference_missing), int(np.prod((piece.shape or (1,))[1:]))
        places = piece.positions_of(np.arange(piece.rows)) % record if record > 1 else None
        self.gaps.note(piece.terms[0].name, side, places, record, marked=True)

    def _note_tree(self, piece: Piece) -> None:
        groups: dict[str, int] = {}
        group_of_term = [groups.setdefault(without_indices(term.name), len(groups)) for term in piece.terms]
        names = list(groups)
        for group, part in piece.split(group_of_term):
            self.gaps.note(names[group], Side.of(part.reference, None))
