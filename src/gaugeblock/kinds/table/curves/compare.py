"""Holding each side's samples to the other's curve. The reference's earn a pass; the actual's can only fail."""

from collections.abc import Sequence

import numpy as np

from gaugeblock.formats.batch import Batch
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.table.curves.advice import suggest_tube
from gaugeblock.kinds.table.curves.drawing import Excursion, drawn, furthest_out
from gaugeblock.kinds.table.curves.pair import Curves
from gaugeblock.kinds.table.curves.samples import Samples, in_order
from gaugeblock.kinds.table.keys import Keys
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.kinds.table.window import RowWindow, note_cut
from gaugeblock.names import counted
from gaugeblock.vectors import Array

_TUBES_DRAWN = 3


def compare_curves(wholes: Sequence[Batch], windows: Sequence[RowWindow], keys: Keys, judge: RowJudge) -> None:
    """Each sequence has the reference's and the actual's. A curve goes on beyond the window that its samples are in."""
    sides = in_order(wholes[0], wholes[1], keys, judge)
    if sides is None:
        return
    axis, ledger = str(judge.columns.interpolated), judge.ledger
    ours, theirs = (window.keeps(side.rows, [axis]) for window, side in zip(windows, sides, strict=True))
    if not (ours.all() and theirs.all()):
        note_cut({axis: judge.columns.window[axis]}, int((~ours).sum()), int((~theirs).sum()), ledger)
    curves = Curves(*sides, judge.columns, ledger)
    curves.turn_signs(ours)
    comparison = _Comparison(curves, judge)
    with ledger.assessor.signs_as_given():
        comparison.judge_reference(ours)
        with ledger.uncounted():
            comparison.judge_actual(theirs)
    comparison.draw()
    if judge.columns.tube is None and ledger.failed_values:
        suggest_tube(curves, ours, theirs)
    ledger.accounts.compared("row", reference=len(ours), actual=len(theirs))


class _Comparison:
    def __init__(self, curves: Curves, judge: RowJudge) -> None:
        self._curves, self._judge = curves, judge
        self._reference, self._actual = curves.reference, curves.actual
        self._columns, self._ledger = judge.columns, judge.ledger
        self._excursions: list[Excursion] = []

    def judge_reference(self, is_wanted: Array) -> None:
        reference, actual = self._reference, self._actual
        reach = self._curves.reach(reference, actual)
        if (is_missing := is_wanted & ~reach.is_covered).any():
            why = f"the actual does not cover this {self._columns.interpolated}"
            self._judge.unpaired(reference.rows.take(np.flatnonzero(is_missing)), True, why)
        estimate = self._curves.estimate(reference, actual, reach, is_of_the_actual=False)
        rows = _in_order_of(reference.rows.position_array(), is_wanted & reach.is_covered)
        samples = _taken(reference.rows, rows)
        self._judge.paired(samples, _taken(estimate, rows))
        self._note_excursions(reference, actual, estimate, is_wanted & reach.is_covered)
        if self._columns.labels and self._columns.tube is None:  # both rows that a value comes from have its unit
            self._judge.labels(samples, actual.rows.take(reach.stop.right if rows is None else reach.stop.right[rows]))

    def judge_actual(self, is_wanted: Array) -> None:
        reference, actual = self._reference, self._actual
        reach = self._curves.reach(actual, reference)
        estimate = self._curves.estimate(actual, reference, reach, is_of_the_actual=True)
        estimate.positions = reference.rows.position_array()[reach.start.left]
        rows = _in_order_of(estimate.positions, is_wanted & reach.is_covered)
        self._judge.paired(_taken(estimate, rows), _taken(actual.rows, rows), "the actual's ", sets_peak=False)
        self._note_excursions(actual, reference, estimate, is_wanted & reach.is_covered)
        beyond = np.flatnonzero(is_wanted & ~reach.is_covered)
        if self._columns.tube is None:
            self._check_beyond(beyond)
        elif len(beyond):
            why = f"the reference does not cover this {self._columns.interpolated}; a 'window' leaves such rows out"
            self._judge.unpaired(actual.rows.take(beyond), False, why)

    def draw(self) -> None:
        if (tube := self._columns.tube) is None:
            return
        furthest: dict[str, Excursion] = {}
        for excursion in sorted(self._excursions, key=lambda each: -each.share):
            furthest.setdefault(excursion.name, excursion)
        axis, chosen = str(self._columns.interpolated), list(furthest.values())[:_TUBES_DRAWN]
        self._ledger.draw_tubes([drawn(each, axis, tube, self._reference) for each in chosen])

    def _note_excursions(self, own: Samples, other: Samples, estimate: Batch, is_judged: Array) -> None:
        if self._columns.tube is None or not self._ledger.failed_values:
            return
        for name in self._columns.numbers:
            if name in self._curves.held or name in self._columns.unavailable:
                continue
            if found := furthest_out(name, own, other, estimate, is_judged, self._curves.tolerances(name)):
                self._excursions.append(found)

    def _check_beyond(self, rows: Array) -> None:
        """Nothing is known of what the actual should be there, but a NaN is still a NaN."""
        if not len(rows):
            return
        beyond = self._actual.rows.take(rows)
        self._ledger.leave_out(f"{counted(len(rows), 'row')} of the actual", "they lie beyond the reference's ends")
        for name in (each for each in self._columns.numbers if each not in self._columns.unavailable):
            ours, theirs = Side.of(*self._reference.rows.columns[name]), Side.of(*beyond.columns[name])
            may_have_gaps = self._ledger.spec.nonfinite != "fail" and not ours.finite.all()
            broken = np.flatnonzero(theirs.stars if may_have_gaps else ~theirs.finite)

            def cells(row: int, theirs: Side = theirs) -> tuple[str, None, object]:
                return f"the actual's {self._judge.place(beyond, row)}", None, theirs.show(row)

            self._ledger.count(len(broken))
            self._ledger.fail_each("nonfinite-result", "not a finite number", name, broken, cells)


def _in_order_of(positions: Array, is_kept: Array) -> Array | None:
    """The kept rows by their positions; None for all of them as they are."""
    if is_kept.all() and (positions[1:] >= positions[:-1]).all():
        return None
    rows = np.flatnonzero(is_kept)
    return rows[np.argsort(positions[rows], kind="stable")]


def _taken(batch: Batch, rows: Array | None) -> Batch:
    return batch if rows is None else batch.take(rows)
