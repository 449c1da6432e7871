"""The ledger: a comparator tells it what it saw, and it makes the result."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gaugeblock.contract.base import Tolerance
from gaugeblock.contract.comparison import Comparison
from gaugeblock.judge.measure import EXACT, agree, measure
from gaugeblock.judge.nonfinite import Screening
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.judge.rules import Rule, Rules, spans_term
from gaugeblock.judge.spots import MOST_FINDINGS, earliest, shown
from gaugeblock.judge.tally import Tally
from gaugeblock.names import counted, listing
from gaugeblock.result import Classification, Finding, Result
from gaugeblock.vectors import Array, are_integers, as_float

_EXACT_INTEGERS = (
    "integers are compared exactly: name the term in 'tolerances' or set 'integers: tolerant' to relax that"
)


class Ledger:
    """Counts what was compared and what failed. Without a compared value there is no pass."""

    def __init__(self, spec: Comparison) -> None:
        self.spec = spec
        self.rules = Rules(spec)
        self._peaks: dict[Term, float] = {}
        self.reset()

    def reset(self) -> None:
        """Forget everything, for a comparator that starts again knowing more."""
        self.compared_rows = self.missing_rows = self.extra_rows = 0
        self.tally = Tally()
        self.peaks_moved = False
        self.lost: list[str] = []
        self.hints: list[str] = []
        self.terms_need_numbers = False
        self.has_content = False  # the files hold something, if only what the contract leaves out
        self._findings: list[Finding] = []
        self._failures: Counter[Classification] = Counter()
        self._other_values = self._failed_others = self._uncounted = 0
        self._unchecked: dict[str, None] = {}
        self._has_number: dict[str, bool] = {}
        self._saw_gaps = False

    def count(self, values: int = 1) -> None:
        """Values other than numbers were compared: strings, booleans, lines, files or rules."""
        self._other_values += values

    def has_room(self, classification: Classification) -> int:
        """How many more findings of this classification will be listed. The rest are only counted."""
        return max(0, MOST_FINDINGS - self._failures[classification])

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
        if self.has_room(classification):
            self._findings.append(Finding(classification, message, place, component, shown(reference), shown(actual)))
        self._failures[classification] += 1
        self._failed_others += values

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
        self._failed_others += len(rows) * are_values

    def leave_out(self, what: str, why: str) -> None:
        self._unchecked[f"{what}: {why}"] = None

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """What is compared in this block can fail the job, but cannot earn it a pass."""
        values, rows = self.values, self.compared_rows
        needed, self.terms_need_numbers = self.terms_need_numbers, False
        stretch, self.tally.stretch = self.tally.stretch, values + 1
        yield
        self.tally.stretch = stretch
        self._uncounted += self.values - values
        self.compared_rows, self.terms_need_numbers = rows, needed

    def numbers(self, term: str, reference: Any, actual: Any, place: Callable[[int], str] | None = None) -> None:
        """Judge two equally long sequences of numbers."""
        first, second = np.asarray(reference).reshape(1, -1), np.asarray(actual).reshape(1, -1)
        if first.size != second.size:
            self.fail(
                "schema-mismatch", f"{term} has {first.size} values in the reference, {second.size} in the actual"
            )
        else:
            self.judge(Piece([Term(term)], first, second, range(first.size), place or (lambda n: f"{term}[{n}]")))

    def judge(self, piece: Piece) -> None:
        for rule, tolerance, part in self._by_rule(piece):
            if rule.unavailable:
                self._check_unavailable(part)
                continue
            has_gaps = part.reference_missing is not None or part.actual_missing is not None
            if has_gaps or not self._measure(part, tolerance):
                finite = self._screen(part)
                if len(finite):
                    self._measure(part.take_values(finite), tolerance)

    def agrees(self, piece: Piece) -> Array:
        """Per row, whether all its values would pass. Nothing is recorded."""
        agreeing, positions = np.ones(piece.rows, bool), piece.positions_of(np.arange(piece.rows))
        for _, tolerance, part in self._by_rule(piece):
            screening = Screening.of(part)
            reference, actual = screening
            peak = _peak(reference.values[reference.finite]) if tolerance.scale == "peak" else 0.0
            close = agree(reference.values, actual.values, tolerance, peak)
            close = np.where(reference.missing | actual.missing, reference.missing == actual.missing, close)
            rows = np.searchsorted(positions, part.positions_of(np.arange(part.rows)))
            agreeing[rows] &= close.reshape(part.reference.shape).all(axis=0)
        return agreeing

    def _by_rule(self, piece: Piece) -> list[tuple[Rule, Tolerance, Piece]]:
        if not piece.reference.size:
            return []
        integers = are_integers(piece.reference, piece.actual) and not piece.tolerant
        default = self.rules.tolerance(Rule(), integers)
        if not self.rules.differ_by_term and not spans_term(default):
            return [(Rule(), default, piece)]
        groups: dict[tuple[Rule, Term | None], int] = {}
        group_of_term = []
        for term in piece.terms:
            rule = self.rules.of(term)
            alone = spans_term(self.rules.tolerance(rule, integers))
            group_of_term.append(groups.setdefault((rule, term if alone else None), len(groups)))
        rules = [rule for rule, _ in groups]
        return [
            (rules[group], self.rules.tolerance(rules[group], integers), part)
            for group, part in piece.split(group_of_term)
        ]

    def _measure(self, piece: Piece, tolerance: Tolerance) -> bool:
        """False, with nothing recorded, if the piece holds anything but finite numbers."""
        reference, peak = piece.reference.ravel(), 0.0
        if tolerance.scale == "peak":
            peak = self._raise_peak(piece.term_at(0), reference)
        measurement = measure(reference, piece.actual.ravel(), tolerance, peak)
        if measurement is None:
            return False
        self._observe(piece, tolerance, peak)
        was_made_exact = tolerance is EXACT and self.spec.tolerance is not None
        self.tally.add(piece, measurement, tolerance, peak, _EXACT_INTEGERS if was_made_exact else "")
        self._note_terms(piece, has_number=True)
        return True

    def _observe(self, piece: Piece, tolerance: Tolerance, peak: float) -> None:
        """Every finite piece passes here, for ledgers that study the numbers as well as judge them."""

    def _raise_peak(self, term: Term, reference: Array) -> float:
        peak = _peak(reference[np.isfinite(as_float(reference))])
        if peak > self._peaks.get(term, -1.0):
            self.peaks_moved |= term in self._peaks  # earlier pieces were judged by too low a peak
            self._peaks[term] = peak
        return self._peaks[term]

    def _note_terms(self, piece: Piece, has_number: bool) -> None:
        if not self.terms_need_numbers or not (self.spec.nonfinite == "match" or piece.missing_is_marked):
            return
        present = (
            range(len(piece.terms)) if piece.labels is None else np.flatnonzero(np.bincount(piece.labels)).tolist()
        )
        for name in {name for index in present for name in piece.terms[index].names}:
            self._has_number[name] = has_number or self._has_number.get(name, False)

    def _screen(self, piece: Piece) -> Array:
        """Judge what is not a finite number, and return the flat indices of the rest."""
        self._saw_gaps = True
        self._note_terms(piece, has_number=False)
        screening = Screening.of(piece)
        may_match = self.spec.nonfinite == "match"
        wrong = screening.unacceptable(may_match, piece.missing_is_marked)
        self.count(len(wrong))
        if screening.reference.finite[wrong].any() and "finite numbers" not in self.lost:
            self.lost.append("finite numbers")
        remedy = "" if may_match else "; where the reference rightly has the same, set 'nonfinite: match'"
        self._fail_values("nonfinite-result", f"not a finite number on both sides{remedy}", piece, screening, wrong)
        return np.flatnonzero(screening.finite)

    def _check_unavailable(self, piece: Piece) -> None:
        reference, actual = screening = Screening.of(piece)
        numbers, stars = (
            np.flatnonzero(reference.finite | actual.finite),
            np.flatnonzero(reference.stars | actual.stars),
        )
        self._fail_values("schema-mismatch", "declared unavailable, but it holds a number", piece, screening, numbers)
        self._fail_values("nonfinite-result", "a number overflowed its field", piece, screening, stars)

    def _fail_values(
        self, classification: Classification, message: str, piece: Piece, screening: Screening, flat: Array
    ) -> None:
        self._failed_others += len(flat)
        if len(flat) and (room := self.has_room(classification)):
            for index in earliest(piece, flat, room).tolist():
                place, name = piece.place(index % piece.rows), piece.term_at(index).name
                self.fail(classification, message, place, name, screening[0].show(index), screening[1].show(index))

    @property
    def values(self) -> int:
        return self.tally.count + self._other_values

    def result(self, quantity: str, finished: bool = True) -> Result:
        """`finished` is false if the comparator stopped early, with a failure that says why."""
        self.tally.close()
        result = Result(quantity, self.spec.kind, "pass")
        result.compared_rows, result.missing_rows, result.extra_rows = (
            self.compared_rows,
            self.missing_rows,
            self.extra_rows,
        )
        result.compared_values = self.values - self._uncounted
        result.failed_values = self.tally.deviation.failed + self._failed_others
        if finished:
            self._check_completeness(result.compared_values)
        result.unchecked, result.lost, result.hints = list(self._unchecked), self.lost, self.hints
        result.add(*self._findings)
        self.tally.write(result)
        lead = result.findings[0] if result.findings else None
        if lead and lead.classification != "tolerance-failure":
            result.message = self._summary(lead)
            if result.worst_key is None or not self.tally.deviation.failed:
                result.worst_key = lead.place or result.worst_key
                result.worst_component = lead.component if lead.place else result.worst_component
        return result

    def _summary(self, lead: Finding) -> str:
        if lead.classification == "id-mismatch" and (self.missing_rows or self.extra_rows):
            missing, extra = counted(self.missing_rows, "row"), counted(self.extra_rows, "row")
            return f"{missing} of the reference missing from the actual; {extra} in the actual alone"
        return lead.message

    def _check_completeness(self, compared: int) -> None:
        for name, reason in self.spec.unavailable_terms.items():
            if ("unavailable_terms", name) in self.rules.matched:
                self.leave_out(name, reason)
            else:
                self.fail("schema-mismatch", f"the unavailable term {name!r} must still be present, and is not")
        if self._findings and not compared:
            return
        if empty := [name for name, has_number in self._has_number.items() if not has_number]:
            remedy = "if that is intended, list it under 'unavailable_terms'"
            self.fail("nothing-compared", f"no number to compare in {listing(sorted(empty))}; {remedy}")
        elif not compared:
            is_empty = not (self._saw_gaps or self.has_content)
            if not (is_empty and self.spec.allow_empty):
                remedy = "; if both sides are meant to be empty, set 'allow_empty: true'" if is_empty else ""
                self.fail("nothing-compared", f"no value was compared{remedy}")


def _peak(finite: Array) -> float:
    return float(np.abs(as_float(finite)).max(initial=0))
