"""Holding each side's samples to the other's curve. The reference's earn a pass; the actual's can only fail."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Column, Numbers
from gaugeblock.judge.forms import EXACT, Tolerance
from gaugeblock.judge.measure import allowance
from gaugeblock.judge.nonfinite import Side
from gaugeblock.judge.piece import Term
from gaugeblock.judge.signs import agreement, flipped
from gaugeblock.kinds.table.curves import estimates
from gaugeblock.kinds.table.curves.bends import leeway
from gaugeblock.kinds.table.curves.drawing import Excursion, drawn, furthest_out
from gaugeblock.kinds.table.curves.reach import Reach, at_own_time, in_tube
from gaugeblock.kinds.table.curves.samples import Samples, in_order, merge_close_times, with_round_off
from gaugeblock.kinds.table.keys import Keys
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.kinds.table.window import RowWindow, note_cut
from gaugeblock.names import counted
from gaugeblock.vectors import Array, are_integers, as_float

_TUBES_DRAWN = 3
_SHARE_AT_EVENTS = 0.25  # where more of the values fail, no moved event explains them
_NARROW_TUBES = (1e-4, 1e-6, 1e-8)  # of the axis's length


def compare_curves(wholes: Sequence[Batch], windows: Sequence[RowWindow], keys: Keys, judge: RowJudge) -> None:
    """Each sequence has the reference's and the actual's. A curve goes on beyond the window that its samples are in."""
    sides = in_order(wholes[0], wholes[1], keys, judge)
    if sides is None:
        return
    axis, ledger = str(judge.columns.interpolated), judge.ledger
    ours, theirs = (window.keeps(side.rows, [axis]) for window, side in zip(windows, sides, strict=True))
    if not (ours.all() and theirs.all()):
        note_cut({axis: judge.columns.window[axis]}, int((~ours).sum()), int((~theirs).sum()), ledger)
    curves = _Curves(*sides, judge)
    curves.judge_reference(ours)
    with ledger.uncounted():
        curves.judge_actual(theirs)
    curves.draw()
    if judge.columns.tube is None and 0 < ledger.failed_values <= _SHARE_AT_EVENTS * ledger.values:
        curves.suggest_tube(ours, theirs)
    ledger.accounts.compared("row", reference=len(ours), actual=len(theirs))


class _Curves:
    def __init__(self, reference: Samples, actual: Samples, judge: RowJudge) -> None:
        self._reference, self._actual, self._judge = reference, actual, judge
        self._columns, self._ledger = judge.columns, judge.ledger
        self._excursions: list[Excursion] = []
        if self._columns.tube is None:
            merge_close_times(reference, actual)
        self._held = set(filter(self._is_exact_integer, self._columns.numbers))
        for name in set(self._columns.numbers) - self._held:
            self._turn_signs(name)

    def judge_reference(self, is_wanted: Array) -> None:
        reference, actual = self._reference, self._actual
        reach = self._reach(reference, actual)
        if (is_missing := is_wanted & ~reach.is_covered).any():
            why = f"the actual does not cover this {self._columns.interpolated}"
            self._judge.unpaired(reference.rows.take(np.flatnonzero(is_missing)), True, why)
        estimate = self._estimate(reference, actual, reach, is_of_the_actual=False)
        rows = _in_order_of(reference.rows.position_array(), is_wanted & reach.is_covered)
        samples = _taken(reference.rows, rows)
        self._judge.paired(samples, _taken(estimate, rows))
        self._note_excursions(reference, actual, estimate, is_wanted & reach.is_covered)
        if self._columns.labels and self._columns.tube is None:  # both rows that a value comes from have its unit
            self._judge.labels(samples, actual.rows.take(reach.stop.right if rows is None else reach.stop.right[rows]))

    def judge_actual(self, is_wanted: Array) -> None:
        reference, actual = self._reference, self._actual
        reach = self._reach(actual, reference)
        estimate = self._estimate(actual, reference, reach, is_of_the_actual=True)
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

    def suggest_tube(self, ours: Array, theirs: Array) -> None:
        """Only a tube that is narrow, and that would hold every number of both sides."""
        reference, actual, axis = self._reference, self._actual, self._columns.interpolated
        length, found = float(np.ptp(reference.times)), None
        for share in _NARROW_TUBES if length else ():
            width = float(f"{share * length:.0e}")
            if not (
                self._is_in_tube(reference, actual, ours, width) and self._is_in_tube(actual, reference, theirs, width)
            ):
                break
            found = width
        if found:
            remedy = f"if events may move by that much, 'key_tolerances: {{{axis}: {{absolute: {found:g}}}}}' allows it"
            self._ledger.hint(f"the numbers agree if {axis} may be off by {found:g}; {remedy}")

    def _is_in_tube(self, own: Samples, other: Samples, is_wanted: Array, width: float) -> bool:
        reach = in_tube(own, other, with_round_off(own.times, width))
        estimate = self._estimate(own, other, reach, is_of_the_actual=False)
        for name in self._columns.numbers:
            tolerances = self._tolerances(name, integers=name in self._held)
            is_plain = own.rows.columns[name].values.dtype.kind != "c" and not any(each.period for each in tolerances)
            if not is_plain or furthest_out(name, own, other, estimate, is_wanted, tolerances):
                return False
        return bool(reach.is_covered[is_wanted].all())

    def _note_excursions(self, own: Samples, other: Samples, estimate: Batch, is_judged: Array) -> None:
        if self._columns.tube is None or not self._ledger.failed_values:
            return
        for name in self._columns.numbers:
            if name in self._held or name in self._columns.unavailable:
                continue
            if found := furthest_out(name, own, other, estimate, is_judged, self._tolerances(name)):
                self._excursions.append(found)

    def _reach(self, own: Samples, other: Samples) -> Reach:
        tube = self._columns.tube
        if tube is None:
            return at_own_time(own, other)
        return in_tube(own, other, with_round_off(own.times, allowance(own.times, own.times, tube)))

    def _estimate(self, own: Samples, other: Samples, reach: Reach, is_of_the_actual: bool) -> Batch:
        """With no tube, the reference's spacing gives the actual's samples some leeway."""
        has_leeway = is_of_the_actual and self._columns.tube is None
        columns: dict[str, Column] = {}
        for name, column in own.rows.columns.items():
            curve = other.rows.columns[name]
            if name in self._columns.keys or name == self._columns.interpolated:
                columns[name] = column
            elif not isinstance(column, Numbers):
                columns[name] = estimates.held_text(column, curve, reach, has_leeway)
            elif name in self._held:
                columns[name] = estimates.held_integers(column, curve, reach, has_leeway)
            else:
                periods = [tolerance.period for tolerance in self._tolerances(name)]
                bends = partial(leeway, other, points=reach.start) if has_leeway else None
                curve = _unwrapped(curve, other, periods)
                columns[name] = estimates.on_line(column, curve, reach, bends, _by_sample(periods, own))
                if has_leeway and self._ledger.spec.nonfinite != "fail":
                    columns[name] = self._excusing_edges(column, columns[name], reach)
        return Batch(columns, own.rows.positions)

    def _excusing_edges(self, samples: Numbers, estimate: Numbers, reach: Reach) -> Numbers:
        """Between the reference's last number and its gap, the actual may still have numbers."""
        is_at_an_edge = Side.of(*samples).finite & ~Side.of(*estimate).finite & (reach.start.weight > 0)
        if not is_at_an_edge.any():
            return estimate
        self._ledger.leave_out("samples of the actual beside a gap", "the reference has no line there")
        values = np.where(is_at_an_edge, as_float(samples.values), estimate.values)
        return Numbers(values, estimate.missing_mask() & ~is_at_an_edge)

    def _is_exact_integer(self, name: str) -> bool:
        are_whole = are_integers(self._reference.rows.columns[name].values, self._actual.rows.columns[name].values)
        is_a_count = are_whole and name not in self._columns.declared
        return is_a_count and all(each is EXACT for each in self._tolerances(name, integers=True))

    def _tolerances(self, name: str, integers: bool = False) -> list[Tolerance]:
        """A column's, in each group."""
        rules, component, reference = self._ledger.rules, self._columns.component, self._reference
        if component is None or not rules.differ_by_term:
            return [rules.tolerance(rules.of(Term(name)), integers)] * len(reference.groups)
        terms = (Term(reference.rows.cell(component, group.start), name) for group in reference.groups)
        return [rules.tolerance(rules.of(term), integers) for term in terms]

    def _turn_signs(self, name: str) -> None:
        """The nearest value within a reach depends on the sign, so a term that may flip is turned first."""
        reference, actual, component = self._reference, self._actual, self._columns.component
        groups_of_term: dict[str, list[int]] = {}
        for group, tolerance in enumerate(self._tolerances(name)):
            if tolerance.up_to_sign == "rows":
                problem = (
                    "with 'interpolate', rows do not pair, so 'up_to_sign' can be true or 'columns' but not 'rows'"
                )
                raise JobError("upstream-contract", problem)
            if tolerance.up_to_sign:
                term = reference.rows.cell(component, reference.groups[group].start) if component else name
                groups_of_term.setdefault(term, []).append(group)
        if not groups_of_term:
            return
        theirs = as_float(actual.rows.columns[name].values)
        alike = agreement(reference.rows.columns[name].values, at_own_time(reference, actual).start.of(theirs))
        is_flipped = np.zeros(len(theirs), bool)
        for term, groups in groups_of_term.items():
            votes = np.concatenate([alike[reference.groups[group]] for group in groups])
            if len(votes) > 1 and votes.sum() < 0:
                self._ledger.leave_out(f"the sign of {term}", "up_to_sign")
                for group in groups:
                    is_flipped[actual.groups[group]] = True
        actual.rows.columns[name] = actual.rows.columns[name]._replace(values=flipped(theirs, is_flipped))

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

            self._ledger.fail_each("nonfinite-result", "not a finite number", name, broken, cells)


def _in_order_of(positions: Array, is_kept: Array) -> Array | None:
    """The kept rows by their positions; None for all of them as they are."""
    if is_kept.all() and (positions[1:] >= positions[:-1]).all():
        return None
    rows = np.flatnonzero(is_kept)
    return rows[np.argsort(positions[rows], kind="stable")]


def _taken(batch: Batch, rows: Array | None) -> Batch:
    return batch if rows is None else batch.take(rows)


def _by_sample(periods: list[float | None], side: Samples) -> Array | None:
    if not any(periods):
        return None
    return np.repeat([period or np.nan for period in periods], [group.stop - group.start for group in side.groups])


def _unwrapped(curve: Numbers, side: Samples, periods: list[float | None]) -> Numbers:
    """A line from 359 to 1 goes through 360, and not through 180."""
    if not any(periods) or curve.values.dtype.kind == "c":
        return curve
    values, is_number = as_float(curve.values).copy(), Side.of(*curve).finite
    for group, period in zip(side.groups, periods, strict=True):
        if period:
            rows = group.start + np.flatnonzero(is_number[group])
            values[rows] = np.unwrap(values[rows], period=period)
    return curve._replace(values=values)
