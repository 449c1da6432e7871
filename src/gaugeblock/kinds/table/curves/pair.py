"""Two sides' curves, and the value that one of them offers for each sample of the other."""

from functools import partial

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Column, Numbers
from gaugeblock.judge.forms import EXACT, Tolerance
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.measure import allowance, on_nearest_turn
from gaugeblock.judge.nonfinite import Side
from gaugeblock.judge.piece import Term
from gaugeblock.judge.signs import agreement, flipped
from gaugeblock.kinds.table.columns import Columns
from gaugeblock.kinds.table.curves import estimates
from gaugeblock.kinds.table.curves.bends import leeway
from gaugeblock.kinds.table.curves.reach import Reach, at_own_time, in_tube
from gaugeblock.kinds.table.curves.samples import Samples, merge_close_times, with_round_off
from gaugeblock.vectors import Array, are_integers, as_float


class Curves:
    def __init__(self, reference: Samples, actual: Samples, columns: Columns, ledger: Ledger) -> None:
        self.reference, self.actual, self.columns, self.ledger = reference, actual, columns, ledger
        if columns.tube is None:
            merge_close_times(reference, actual)
        self.held = set(filter(self._is_exact_integer, columns.numbers))

    def turn_signs(self, is_wanted: Array) -> None:
        """The nearest value within a reach depends on the sign, so the reference's wanted samples choose it first."""
        for name in self.columns.numbers:
            if name not in self.held:
                self._turn_sign(name, is_wanted)

    def reach(self, own: Samples, other: Samples) -> Reach:
        tube = self.columns.tube
        if tube is None:
            return at_own_time(own, other)
        return in_tube(own, other, with_round_off(own.times, allowance(own.times, own.times, tube)))

    def estimate(self, own: Samples, other: Samples, reach: Reach, is_of_the_actual: bool) -> Batch:
        """With no tube, the reference's spacing gives the actual's samples some leeway."""
        has_leeway = is_of_the_actual and self.columns.tube is None
        columns: dict[str, Column] = {}
        for name, column in own.rows.columns.items():
            curve = other.rows.columns[name]
            if name in self.columns.keys or name == self.columns.interpolated:
                columns[name] = column
            elif not isinstance(column, Numbers):
                columns[name] = estimates.held_text(column, curve, reach, has_leeway)
            elif name in self.held:
                columns[name] = estimates.held_integers(column, curve, reach, has_leeway)
            else:
                periods = self._periods(name)
                bends = partial(leeway, other, points=reach.start) if has_leeway else None
                curve = _unwrapped(curve, other, periods)
                columns[name] = estimates.on_line(column, curve, reach, bends, _by_sample(periods, own))
                if has_leeway and self.ledger.spec.nonfinite != "fail":
                    columns[name] = self._excusing_edges(column, columns[name], reach)
        return Batch(columns, own.rows.positions)

    def _periods(self, name: str) -> list[float | None]:
        """Each group's. A curve that has blown up is on no circle, and is compared as it stands."""
        periods = [tolerance.period for tolerance in self.tolerances(name)]
        for side in (self.reference, self.actual) if any(periods) else ():
            values = as_float(side.rows.columns[name].values)
            for group, rows in enumerate(side.groups):
                finite, period = values[rows][np.isfinite(values[rows])], periods[group]
                if period and (np.abs(on_nearest_turn(np.zeros(len(finite)), finite, period)) > period).any():
                    periods[group] = None
        return periods

    def _excusing_edges(self, samples: Numbers, estimate: Numbers, reach: Reach) -> Numbers:
        """Between the reference's last number and its gap, the actual may still have numbers."""
        is_at_an_edge = Side.of(*samples).finite & ~Side.of(*estimate).finite & (reach.start.weight > 0)
        if not is_at_an_edge.any():
            return estimate
        self.ledger.leave_out("samples of the actual beside a gap", "the reference has no line there")
        values = np.where(is_at_an_edge, as_float(samples.values), estimate.values)
        return Numbers(values, estimate.missing_mask() & ~is_at_an_edge)

    def _is_exact_integer(self, name: str) -> bool:
        are_whole = are_integers(self.reference.rows.columns[name].values, self.actual.rows.columns[name].values)
        is_a_count = are_whole and name not in self.columns.declared
        return is_a_count and all(each is EXACT for each in self.tolerances(name, integers=True))

    def tolerances(self, name: str, integers: bool = False) -> list[Tolerance]:
        """A column's, in each group."""
        rules, component, reference = self.ledger.rules, self.columns.component, self.reference
        if component is None or not rules.differ_by_term:
            return [rules.tolerance(rules.of(Term(name)), integers)] * len(reference.groups)
        terms = (Term(reference.rows.cell(component, group.start), name) for group in reference.groups)
        return [rules.tolerance(rules.of(term), integers) for term in terms]

    def _turn_sign(self, name: str, is_wanted: Array) -> None:
        reference, actual, component = self.reference, self.actual, self.columns.component
        groups_of_term: dict[str, list[int]] = {}
        for group, tolerance in enumerate(self.tolerances(name)):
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
        ours, theirs = reference.rows.columns[name], actual.rows.columns[name]
        alike = agreement(ours.values, at_own_time(reference, actual).start.of(as_float(theirs.values)))
        has_a_say = is_wanted & Side.of(*ours).finite
        is_flipped = np.zeros(len(theirs.values), bool)
        for term, groups in groups_of_term.items():
            spans = [reference.groups[group] for group in groups]
            votes = np.concatenate([alike[rows][has_a_say[rows]] for rows in spans])
            if len(votes) > 1 and votes.sum() < 0:
                self.ledger.leave_out(f"the sign of {term}", "up_to_sign")
                for group in groups:
                    is_flipped[actual.groups[group]] = True
        actual.rows.columns[name] = theirs._replace(values=flipped(theirs.values, is_flipped))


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
