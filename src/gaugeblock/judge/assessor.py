"""Assessing a piece under the contract: each term by its own rule, with the sign and the peak known so far."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from gaugeblock.judge.assessment import Assessment, assess
from gaugeblock.judge.assumptions import Assumptions, WrongAssumptionError
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.measure import agree
from gaugeblock.judge.nonfinite import Screening
from gaugeblock.judge.peaks import Peaks
from gaugeblock.judge.piece import Piece
from gaugeblock.judge.rules import Rule, Rules
from gaugeblock.judge.signs import Signs, spans_terms
from gaugeblock.vectors import Array, are_integers


class Assessor:
    """It records no verdict. That is the ledger's job."""

    def __init__(self, rules: Rules, assumptions: Assumptions) -> None:
        self._rules = rules
        self._peaks = Peaks(dict(assumptions.of(Peaks).known))
        self._signs = Signs(assumptions.of(Signs).known)
        self._may_flip = True

    def by_rule(self, piece: Piece) -> Iterator[tuple[Rule, Tolerance, Piece]]:
        """The values under each rule; term by term where the verdict is on whole terms."""
        if not piece.reference.size:
            return
        integers = not piece.tolerant and are_integers(piece.reference, piece.actual)
        for rule, part in piece.by(self._rules.of) if self._rules.differ_by_term else [(Rule(), piece)]:
            tolerance = self._rules.tolerance(rule, integers)
            may_flip = bool(tolerance.up_to_sign) and not spans_terms(piece, tolerance.up_to_sign)
            if (tolerance.form.judges_whole_terms or may_flip) and not piece.stands_alone:
                yield from ((rule, tolerance, one) for _, one in part.by(lambda term: term))
            else:
                yield rule, tolerance, part

    def in_turn(self, part: Piece, tolerance: Tolerance) -> Assessment:
        """For the parts that `by_rule` gives, in the files' order, since each may move a sign or a peak."""
        if tolerance.up_to_sign and self._may_flip and not part.stands_alone:
            part = self._signs.applied(part, tolerance.up_to_sign)
        if tolerance.form.needs_peak:
            part = replace(part, peaks=self._peaks.of(part))
        return assess(part, tolerance)

    def ahead(self, piece: Piece) -> list[Assessment] | None:
        """For another thread. None where the verdict on this piece depends on those before it."""
        parts = list(self.by_rule(piece))
        if any(rule.unavailable or each.up_to_sign or each.form.needs_peak for rule, each, _ in parts):
            return None
        return [assess(part, tolerance) for _, tolerance, part in parts]

    def agrees(self, piece: Piece) -> Array:
        """Per row, whether all its values would pass."""
        agreeing, positions = np.ones(piece.rows, bool), piece.positions_of(np.arange(piece.rows))
        for _, tolerance, part in self.by_rule(piece):
            reference, actual = Screening.of(part)
            peak = Peaks(ChainMap({}, self._peaks.known)).of(part).ravel() if tolerance.form.needs_peak else 0.0
            close = agree(reference.values, actual.values, tolerance, peak)
            close = np.where(reference.missing | actual.missing, reference.missing == actual.missing, close)
            rows = np.searchsorted(positions, part.positions_of(np.arange(part.rows)))
            agreeing[rows] &= close.reshape(part.reference.shape).all(axis=0)
        return agreeing

    @contextmanager
    def signs_as_given(self) -> Iterator[None]:
        """In this block `up_to_sign` turns nothing."""
        may_flip, self._may_flip = self._may_flip, False
        yield
        self._may_flip = may_flip

    def flipped_terms(self) -> list[str]:
        return self._signs.flipped_terms()

    def confirm_assumptions(self) -> None:
        """End the attempt if the whole of the files shows that a part of them was judged by the wrong rule."""
        if spellings := self._rules.late_spellings():
            raise WrongAssumptionError(spellings)
        if self._peaks.have_moved or not self._signs.are_settled():
            raise WrongAssumptionError(self._peaks, self._signs.for_another_attempt())
