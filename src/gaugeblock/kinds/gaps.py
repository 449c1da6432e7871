"""Which allowances a reference needs for the numbers that it lacks."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaugeblock.contract.comparison import Comparison
from gaugeblock.judge.assumptions import Assumptions
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.nonfinite import Side
from gaugeblock.judge.piece import Piece
from gaugeblock.kinds import attempts, find_kind
from gaugeblock.kinds.attempts import AnyLedger
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.names import listing
from gaugeblock.run.job import Job
from gaugeblock.run.options import Options
from gaugeblock.storage.source import Source
from gaugeblock.vectors import Array


@dataclass
class _Series:
    """A term over time. Each step is one row, or one record of an array."""

    had_number: Any = False  # by place in the record
    is_broken: Any = False
    has_gap: bool = False
    is_a_term: bool = True  # that `unavailable_terms` can name


class Gaps:
    def __init__(self) -> None:
        self._series: dict[Hashable, _Series] = {}

    def note(
        self,
        term: Hashable,
        side: Side,
        places: Array | None = None,
        record: int = 1,
        marked: bool = False,
        is_a_term: bool = True,
    ) -> None:
        """Values of one term in order. `marked`: the file itself vouches for the missing ones."""
        series = self._series.setdefault(term, _Series(is_a_term=is_a_term))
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
        return any(self._series[term].had_number for term in terms if term in self._series)

    def allow(self, sketch: Sketch) -> None:
        series = self._series
        if diverged := [str(term) for term, each in series.items() if np.any(each.had_number & each.is_broken)]:
            sketch.remarks.append(
                f"no allowance: {listing(diverged)} turns to NaN or infinity and stays so, as in a diverged run"
            )
            return
        empty = [str(term) for term, each in series.items() if each.is_a_term and not np.any(each.had_number)]
        declare_unavailable(sketch, empty)
        if any(each.has_gap for term, each in series.items() if term not in empty):
            sketch.allowances["nonfinite"] = "match"
            sketch.remarks.append("nonfinite: match, since the reference has NaN, infinite or missing numbers")


def declare_unavailable(sketch: Sketch, terms: list[str]) -> None:
    if terms:
        sketch.allowances["unavailable_terms"] = terms
        sketch.remarks.append(f"unavailable_terms, since the reference has no number in {listing(terms)}")


class GapLedger(Ledger):
    """Looks at a file as it is compared with itself."""

    def __init__(self, spec: Comparison, assumptions: Assumptions) -> None:
        super().__init__(spec, assumptions)
        self.gaps = Gaps()

    def judge(self, piece: Piece, assessed: object = None) -> None:
        self.count()
        if piece.shape is None and piece.reference.dtype.kind in "iu":
            return
        if piece.labels is not None:
            for name, part in piece.by(lambda term: term.family or term.name):
                self.gaps.note(name, Side.of(part.reference, None))
            return
        side, record = Side.of(piece.reference, piece.reference_missing), int(np.prod((piece.shape or (1,))[1:]))
        places = piece.positions_of(np.arange(piece.rows)) % record if record > 1 else None
        self.gaps.note(piece.terms[0].name, side, places, record, marked=True)


def compare_with_itself(
    source: Source, wishes: Wishes, keys: dict[str, Any], new_ledger: type[AnyLedger]
) -> tuple[AnyLedger, bool]:
    model = find_kind(keys["kind"]).model
    spec = model.model_validate({**keys, "reference": source.name, "read": wishes.reading()})
    job = Job("", "", "", spec, source.root, source.root, Options(), source.name, (source.name,))
    return attempts.compare(job.on_its_reference(), new_ledger)


def sketch_by_comparing(kind: str, source: Source, wishes: Wishes, ignore: Sequence[str]) -> Sketch:
    """For a kind with the key `ignore`. Those of these names that the file has are kept in it."""
    ledger, is_finished = compare_with_itself(source, wishes, {"kind": kind, "ignore": list(ignore)}, GapLedger)
    made = Sketch({})
    if found := [name for name in ignore if ("ignore", name) in ledger.rules.matched]:
        made.keys["ignore"] = found
        made.names.update(found)
    ledger.gaps.allow(made)
    if is_finished and not ledger.has_content:
        made.allowances["allow_empty"] = True
    return made
