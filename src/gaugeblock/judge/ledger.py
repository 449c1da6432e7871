"""The ledger: a comparator tells it what it saw, and it makes the result. Its safety rules hold for every kind."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from gaugeblock.contract.comparison import Comparison
from gaugeblock.formats.inventory import Excuse
from gaugeblock.judge.accounts import Accounts
from gaugeblock.judge.assessment import Assessment
from gaugeblock.judge.assessor import Assessor
from gaugeblock.judge.assumptions import Assumptions
from gaugeblock.judge.estimates import Estimates
from gaugeblock.judge.findings import Findings
from gaugeblock.judge.forms import EXACT, Tolerance
from gaugeblock.judge.gaps import GapJudge
from gaugeblock.judge.measure import Measurement
from gaugeblock.judge.nonfinite import Screening
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.judge.proof import check_unavailable_terms, check_work
from gaugeblock.judge.rules import Rules, Spellings
from gaugeblock.judge.sequences import as_piece, shape_of
from gaugeblock.judge.tally import Tally
from gaugeblock.judge.trace import Series
from gaugeblock.names import listing, unpaired
from gaugeblock.result import Classification, Finding, Result
from gaugeblock.vectors import Array

if TYPE_CHECKING:
    from gaugeblock.figures import Drawing, Tube

_EXACT_INTEGERS = "integers are compared exactly: {}set 'integers: tolerant' to relax that"
_MOST_LOSSES = 20


class Ledger:
    """One attempt at one job. Without a compared value there is no pass."""

    def __init__(self, spec: Comparison, assumptions: Assumptions | None = None) -> None:
        self.spec = spec
        self.assumptions = assumptions or Assumptions()
        self.rules = Rules(spec, self.assumptions.of(Spellings))
        self.accounts = Accounts(self.rules)
        self.estimates = Estimates()
        self.assessor = Assessor(self.rules, self.assumptions)
        self._tally, self._findings = Tally(), Findings()
        self._gaps = GapJudge(spec, self._findings)
        self._compared_rows = self._missing_rows = self._extra_rows = 0
        self._other_values = self._uncounted = 0
        self._is_counting = True
        self._has_content = False
        self._given: Counter[str] = Counter()  # how many values of each term `numbers` has had
        self._lost: dict[str, None] = {}
        self._hints: dict[str, None] = {}
        self._drawing: Drawing | None = None
        self.row_noun = "row"  # what the comparator pairs
        self._tubes: list[Tube] = []

    def count(self, values: int = 1) -> None:
        """Values other than numbers were compared: strings, booleans, lines, files or rules."""
        self._other_values += values

    def rows_paired(self, rows: int) -> None:
        if self._is_counting:
            self._compared_rows += rows

    def rows_unpaired(self, missing: int = 0, extra: int = 0) -> None:
        self._missing_rows += missing
        self._extra_rows += extra

    def saw_content(self) -> None:
        """The files are not empty, even if all that they hold is left out."""
        self._has_content = True

    def lose(self, what: str) -> None:
        """The reference holds something that the actual lacks, so `accept` would lose it."""
        if len(self._lost) < _MOST_LOSSES:
            self._lost[what] = None

    def hint(self, cause: str) -> None:
        self._hints[cause] = None

    def draw(self, drawing: "Drawing") -> None:
        self._drawing = drawing

    def draw_tubes(self, tubes: "list[Tube]") -> None:
        self._tubes = tubes

    def pairing_needed(self, key: tuple[str, ...], amount: float) -> None:
        """The sides would pair only with at least this amount under this key, for ledgers that propose contracts."""

    def leave_out(self, what: str, why: str) -> None:
        self.accounts.note(what, why)

    def has_room(self, classification: Classification) -> int:
        """How many more findings of this classification will be listed. The rest are only counted."""
        return self._findings.room(classification)

    def fail(
        self,
        classification: Classification,
        message: str,
        place: str | None = None,
        component: str | None = None,
        reference: Any = None,
        actual: Any = None,
        values: int = 0,
    ) -> None:
        """Record a difference. `values` is how many compared values it stands for."""
        self._findings.add(classification, message, place, component, reference, actual)
        self._findings.failed_values += values

    def fail_each(
        self,
        classification: Classification,
        message: str,
        component: str | None,
        rows: Array,
        describe: Callable[[int], tuple[str, Any, Any]],
        are_values: bool = True,
    ) -> None:
        """Record many like differences. `describe` gives the place and both sides of the few that are listed."""
        for row in rows[: self.has_room(classification)].tolist():
            place, reference, actual = describe(row)
            self.fail(classification, message, place, component, reference, actual)
        if are_values:
            self._findings.failed_values += len(rows)

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """What is compared in this block can fail the job, but cannot earn it a pass."""
        was_counting, self._is_counting = self._is_counting, False
        values, uncounted = self.values, self._uncounted
        with self._tally.apart():
            yield
        self._uncounted = uncounted + self.values - values
        self._is_counting = was_counting

    @contextmanager
    def at_a_joint(self) -> Iterator[None]:
        """Both sides are the actual's, so neither has the other's sign turned."""
        with self.assessor.signs_as_given(), self.uncounted():
            yield

    def numbers(self, term: str, reference: Any, actual: Any, place: Callable[[int], str] | None = None) -> None:
        """Judge two sequences or arrays of one shape. A later call for the same term continues it."""
        shapes = shape_of(reference), shape_of(actual)
        if shapes[0] != shapes[1]:
            self.fail("schema-mismatch", f"the shapes of {term} differ", term, term, str(shapes[0]), str(shapes[1]))
            return
        piece = as_piece(term, reference, actual, self._given[term], place)
        self._given[term] += piece.rows
        self.judge(piece)

    def judge(self, piece: Piece, assessed: Sequence[Assessment] | None = None) -> None:
        """`assessed` is what `assessor.ahead` gave for this piece."""
        if assessed is not None:
            for assessment in assessed:
                self._record(assessment)
            return
        for rule, tolerance, part in self.assessor.by_rule(piece):
            if rule.unavailable:
                self._gaps.check_unavailable(part)
            else:
                self._record(self.assessor.in_turn(part, tolerance))

    def _record(self, assessment: Assessment) -> None:
        if assessment.screening is not None:
            self._judge_gaps(assessment.piece, assessment.screening)
        if assessment.measurement is not None:
            self._add(assessment.finite, assessment.measurement, assessment.tolerance)

    def _add(self, piece: Piece, measurement: Measurement, tolerance: Tolerance) -> None:
        self._observe(piece, tolerance)
        note = ""
        if tolerance is EXACT and self.spec.tolerance is not None and measurement.deviation.failed:
            term = piece.term_at(0)
            note = _EXACT_INTEGERS.format(
                "name the term in 'tolerances' or " if term.is_nameable or term.family else ""
            )
        elif tolerance.period or tolerance.up_to_sign:
            note = "the actual is shown with the sign and on the turn that suit it best"
        self._tally.add(piece, measurement, tolerance, note)
        if self._is_counting:
            self._gaps.note_numbers(piece)

    def _observe(self, piece: Piece, tolerance: Tolerance) -> None:
        """Every finite piece passes here, for ledgers that study the numbers as well as judge them."""

    def _judge_gaps(self, piece: Piece, screening: Screening) -> None:
        self.saw_content()
        if self._is_counting:
            self._gaps.note_gaps(piece, screening)
        wrong = self._gaps.judge(piece, screening)
        self.count(len(wrong))
        if screening.reference.finite[wrong].any():
            self.lose("finite numbers")

    @property
    def values(self) -> int:
        return self._tally.count + self._other_values + len(self.estimates)

    @property
    def unlike_values(self) -> int:
        """How many have failed for another reason than their tolerance."""
        return self._findings.failed_values

    @property
    def failed_values(self) -> int:
        return self._tally.deviation.failed + self._findings.failed_values + self.estimates.failed

    def is_out_of_tolerance(self, term: Term) -> bool:
        return self._tally.is_out_of_tolerance(term)

    def failing_series(self, most: int, not_before: int = 0) -> tuple[int, dict[Term, Series]] | None:
        """The first failing position, and a sample of each failing term.

        None if anything else fails, or more than `most` terms do, or one does before the position `not_before`.
        """
        return None if self._findings.listed else self._tally.failing_series(most, not_before)

    def worst_position(self) -> int | None:
        return self._tally.worst_position()

    @property
    def has_content(self) -> bool:
        return self._has_content or self.values > self._uncounted

    @property
    def has_unpaired_rows(self) -> bool:
        return bool(self._missing_rows or self._extra_rows)

    def terms_without_numbers(self) -> list[str]:
        return self._gaps.terms_without_numbers()

    def result(self, quantity: str, finished: bool = True, with_plots: bool = True) -> Result:
        """`finished` is false if the comparator stopped early, with a failure that says why."""
        self._tally.close()
        result = Result(quantity, self.spec.kind, "pass")
        result.compared_rows = self._compared_rows
        result.missing_rows, result.extra_rows = self._missing_rows, self._extra_rows
        # Values that earn no pass can still fail, and no more fail than were compared.
        result.compared_values = self.values if self.failed_values else self.values - self._uncounted
        result.failed_values = self.failed_values
        if self._gaps.masked:
            self.accounts.note_default(Excuse.MASKED, self._gaps.masked)
        if flipped := self.assessor.flipped_terms():
            self.leave_out(f"the sign of {listing(flipped)}", "up_to_sign")
        if finished:
            check_unavailable_terms(self)
            if result.compared_values or not self._findings.listed:
                check_work(self, result.compared_values)
            result.add(*self.accounts.unlike_outlines())
        result.unchecked, result.lost, result.hints = self.accounts.unchecked(), list(self._lost), list(self._hints)
        result.drawing, result.tubes = self._drawing, self._tubes
        result.add(*self._findings.listed)
        self._tally.write(result, with_plots)
        self.estimates.write(result)
        if result.result == "pass":
            result.add(*self.accounts.unsettled())
        if result.findings and result.classification != "tolerance-failure":
            self._lead_with(result.findings[0], result)
        return result

    def _lead_with(self, lead: Finding, result: Result) -> None:
        if lead.classification == "id-mismatch" and self.has_unpaired_rows:
            result.message = unpaired(self._missing_rows, self._extra_rows, self.row_noun)
        if lead.place and not self._tally.deviation.failed:
            result.worst_key, result.worst_component = lead.place, lead.component
