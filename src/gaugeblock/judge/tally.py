"""Running figures over the finite numbers of one job."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from gaugeblock.judge.deviation import Deviation
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.forms.base import Accumulator
from gaugeblock.judge.measure import Measurement
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.judge.spots import MOST_FINDINGS, Spot, Worst, earliest, shown
from gaugeblock.judge.trace import Series, Trace
from gaugeblock.names import counted, listing
from gaugeblock.result import Finding, Result, finite_or_none, in_words
from gaugeblock.vectors import Array

_COUNTED_TERMS = 1000
_EXPLAINED_TERMS = 3


class _First(NamedTuple):
    position: int
    term: Term
    place: str


class _WholeTerm(NamedTuple):
    figures: Accumulator
    deviation: Deviation
    worst: Worst


class Tally:
    def __init__(self) -> None:
        self.count = 0
        self.deviation = Deviation()
        self.worst = Worst()
        self.failed_by_term: Counter[Term] = Counter()
        self._first: _First | None = None
        self._trace = Trace()
        self._whole_terms: dict[tuple[Term, int], _WholeTerm] = {}
        self._stretch = self._stretches = 0

    @contextmanager
    def apart(self) -> Iterator[None]:
        """These values, such as a restart's joint, get verdicts of their own, and never dilute their terms'."""
        self._stretches += 1
        outer, self._stretch = self._stretch, self._stretches
        yield
        self._stretch = outer

    def add(self, piece: Piece, measurement: Measurement, tolerance: Tolerance, note: str) -> None:
        self.count += measurement.deviation.count
        failing = measurement.share > 1 if measurement.deviation.failed else None
        self._trace.keep(piece, tolerance, failing)
        deviation, worst = self.deviation, self.worst
        if tolerance.form.judges_whole_terms and not piece.stands_alone:
            figures = tolerance.form.accumulate(piece.reference.ravel(), piece.actual.ravel(), measurement.deviation)
            key = piece.term_at(0), self._stretch
            if key in self._whole_terms:
                self._whole_terms[key].figures.merge(figures)
            _, deviation, worst = self._whole_terms.setdefault(key, _WholeTerm(figures, Deviation(), Worst()))
        elif failing is not None:
            self._note_failures(piece, failing, measurement.deviation.failed)
        deviation.merge(measurement.deviation)
        worst.consider(piece if measurement.at is None else piece.take_values(measurement.at), measurement, note)

    def _note_failures(self, piece: Piece, failing: Array, failed: int) -> None:
        if len(piece.terms) == 1:
            counts = np.array([failed])
        elif piece.labels is None:
            counts = np.array([np.count_nonzero(line) for line in failing.reshape(piece.reference.shape)])
        else:
            counts = np.bincount(piece.labels[failing])
        for index in np.flatnonzero(counts)[:_COUNTED_TERMS].tolist():
            self.failed_by_term[piece.terms[index]] += int(counts[index])
        if self._first is None or piece.positions[0] <= self._first.position:
            flat = int(earliest(piece, np.flatnonzero(failing), 1)[0])
            row = flat % piece.rows
            first = _First(int(piece.positions[row]), piece.term_at(flat), piece.place(row))
            self._first = min(self._first or first, first, key=lambda each: (each.position, each.term.name))

    def worst_position(self) -> int | None:
        """Of the value that is furthest out of tolerance so far, if any is."""
        spots = self.worst.spots[:1]
        for figures, _, worst in self._whole_terms.values():
            spots += [spot._replace(share=figures.share()) for spot in worst.spots[:1]]
        failing = [spot for spot in spots if spot.share > 1]
        return min(failing, key=lambda spot: spot.rank).position if failing else None

    def is_out_of_tolerance(self, term: Term) -> bool:
        wholes = (whole.figures for (each, _), whole in self._whole_terms.items() if each == term)
        return term in self.failed_by_term or any(figures.share() > 1 for figures in wholes)

    def failing_series(self, most: int, not_before: int) -> tuple[int, dict[Term, Series]] | None:
        if self._first is None or self._first.position < not_before:
            return None
        if self._whole_terms or len(self.failed_by_term) > most:
            return None
        samples = {term: series for term in self.failed_by_term if (series := self._trace.sample(term))}
        return (self._first.position, samples) if len(samples) == len(self.failed_by_term) else None

    def close(self) -> None:
        """Give the terms that are judged as wholes their verdicts, now that all their values are in."""
        for (term, _), (figures, deviation, worst) in self._whole_terms.items():
            deviation.max_share = share = figures.share()
            deviation.failed = max(deviation.failed, 1) if share > 1 else 0
            if deviation.failed:
                self.failed_by_term[term] += deviation.failed
            note = figures.explain(term.name)
            self.deviation.merge(deviation)
            self.worst.add([spot._replace(share=share, note=note) for spot in worst.spots])
        self._whole_terms.clear()

    def write(self, result: Result, with_plots: bool) -> None:
        deviation = self.deviation
        if not deviation.count:
            return
        result.max_abs_error, result.max_rel_error = (
            finite_or_none(deviation.max_abs),
            finite_or_none(deviation.max_rel),
        )
        result.rms_error, result.tolerance_used = finite_or_none(deviation.rms), finite_or_none(deviation.max_share)
        result.worst_key, result.worst_component = str(self.worst.spots[0].place), self.worst.spots[0].term.name
        if deviation.failed:
            if self._first:
                result.diverges_at(self._first.place)
            result.add(*self._findings())
            self._explain(result, with_plots)
        self._trace = Trace()  # its pieces refer back to the comparator, and would wait for the garbage collector

    def _findings(self) -> Iterator[Finding]:
        terms = [f"{term.name} ({count})" for term, count in sorted(self.failed_by_term.items(), key=_most_first)]
        failed, values = self.deviation.failed, counted(self.deviation.count, "value")
        summary = f"{failed} of {values} {'is' if failed == 1 else 'are'} out of tolerance, in {listing(terms)}"
        notes_told = set()
        for spot in self.worst.spots[:MOST_FINDINGS]:
            note = "" if spot.note in notes_told else spot.note
            notes_told.add(note)
            words = [note, spot.quote and f"in {spot.quote!r}"]
            if spot is self.worst.spots[0]:
                words.insert(0, summary)
            yield Finding(
                "tolerance-failure",
                "; ".join(filter(None, words)) or "out of tolerance",
                spot.place,
                spot.term.name,
                shown(spot.reference),
                shown(spot.actual),
                finite_or_none(spot.allowed),
            )

    def _explain(self, result: Result, with_plots: bool) -> None:
        from gaugeblock.judge.hints import cause_of, clock_advice, diverges
        from gaugeblock.judge.plots import plot

        self._trace.close()
        spots_of: dict[Term, list[Spot]] = {}
        for spot in self.worst.spots:
            spots_of.setdefault(spot.term, []).append(spot)
        terms_of: dict[str, list[str]] = {}
        also_failing = (term for term, _ in self.failed_by_term.most_common(_EXPLAINED_TERMS))
        for term in list(dict.fromkeys([*spots_of, *also_failing]))[:_EXPLAINED_TERMS]:
            series = self._trace.sample(term)
            spots = spots_of.get(term) or (series and series.worst(term))
            if spots and with_plots:
                result.plots.append(plot(series, spots, self._trace.shape(term)))
            if series and spots and (cause := cause_of(term, series, self._trace, spots)):
                if not any(term.name in names for names in terms_of.values()):  # blocks may share a heading
                    terms_of.setdefault(cause, []).append(term.name)
            elif len(self.failed_by_term) > _EXPLAINED_TERMS:
                break  # many terms fail and this one shows no cause; one more of them would tell nothing new
        result.hints += [f"{', '.join(terms)}: {cause}" for cause, terms in terms_of.items()]
        if advice := next(filter(None, map(clock_advice, self.worst.spots)), None):
            result.hints.append(advice)
        if self._first and diverges(self._trace.sample(self._first.term), self._first.position):
            result.hints.append(
                f"{self._first.term.name} agrees at first and diverges from {in_words(self._first.place)} on"
            )


def _most_first(item: tuple[Term, int]) -> tuple[int, str]:
    return -item[1], item[0].name
