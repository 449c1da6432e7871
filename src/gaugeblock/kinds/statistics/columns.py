"""Which columns are series. The others (a clock, a constant, text) are compared here, each in the way that suits it."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Numbers
from gaugeblock.judge.nonfinite import Side
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.statistics.memory import LEAST_SAMPLES
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.names import counted
from gaugeblock.result import Classification
from gaugeblock.vectors import Array, as_float

_LEAVE_OUT = "leave it out with 'ignore_columns' or 'value_columns'"


class Samples(NamedTuple):
    """The finite values of a column, in the order of their rows."""

    name: str
    reference: Array
    actual: Array


class Sorting:
    """Both sides have rows."""

    def __init__(self, reference: Batch, actual: Batch, judge: RowJudge) -> None:
        self._reference, self._actual, self._judge = reference, actual, judge
        self._columns, self._ledger = judge.columns, judge.ledger
        self._common = min(len(reference), len(actual))

    def series(self) -> list[Samples]:
        columns = self._columns
        for name in columns.labels:
            self._compare_text(name, "unit-or-coordinate-mismatch")
        for name in columns.texts:
            self._compare_text(name, "content-mismatch")
        for side in (self._reference, self._actual):
            self._judge.check_unavailable_text(side, self._places(side))
        return [samples for name in columns.numbers if (samples := self._as_series(name))]

    def _places(self, side: Batch) -> Callable[[int], str]:
        return lambda row: self._judge.place(side, row)

    def _compare_text(self, name: str, fault: Classification) -> None:
        """Text has no mean, and how often each word occurs could change unseen. So it may only be one word."""
        (_, ours), (labels, theirs) = (arrow.encode(side.columns[name]) for side in (self._reference, self._actual))
        if len(ours) > 1:
            remedy = f"{_LEAVE_OUT}, or compare these rows as 'kind: table'"
            self._ledger.fail("nothing-compared", f"{name} is text that varies, which has no statistics; {remedy}")
            return
        rows = np.flatnonzero(np.array([text != ours[0] for text in theirs])[labels])

        def cells(row: int) -> tuple[str, str, str]:
            return self._judge.place(self._actual, row), ours[0], self._actual.cell(name, row)

        with self._ledger.uncounted():
            self._ledger.fail_each(fault, f"{name} differs", name, rows, cells)

    def _as_series(self, name: str) -> Samples | None:
        ours, theirs = self._reference.columns[name], self._actual.columns[name]
        if name in self._columns.unavailable:
            self._check_unavailable(name)
            return None
        if not self._gaps_match(name):
            return None
        reference, actual = (as_float(each.values[_side(each).finite]) for each in (ours, theirs))
        if not len(reference) and not len(actual):
            return None
        if not len(reference) or not len(actual):
            side = "actual" if len(reference) else "reference"
            self._ledger.fail("nonfinite-result", f"the {side} has no finite number in {name}")
        elif "c" in (reference.dtype.kind, actual.dtype.kind):
            self._ledger.fail("nothing-compared", f"{name} is complex; write its two parts as columns of their own")
        elif (reference == reference[0]).all():
            self._compare_constant(name)
        elif name in self._columns.declared:
            return Samples(name, reference.astype(float), actual.astype(float))
        elif name in self._columns.window and _never_falls(reference) and _never_falls(actual):
            self._ledger.leave_out(f"column {name}, but for its interval and reach", "it is the axis of the window")
        elif _never_falls(reference) and np.count_nonzero(reference[1:] > reference[:-1]) > len(reference) / 2:
            self._compare_clock(name, actual)
        else:
            return Samples(name, reference.astype(float), actual.astype(float))
        return None

    def _piece(self, name: str, ours: Numbers, theirs: Numbers, side: Batch, rows: Array) -> Piece:
        """Both columns have been cut down to these rows of `side`."""
        piece = Piece(
            [Term(name)],
            ours.values[np.newaxis],
            theirs.values[np.newaxis],
            side.position_array()[rows],
            lambda row: self._judge.place(side, int(rows[row])),
        )
        piece.reference_missing, piece.actual_missing = (
            None if each.missing is None else each.missing[np.newaxis] for each in (ours, theirs)
        )
        piece.tolerant = name in self._columns.declared
        return piece

    def _check_unavailable(self, name: str) -> None:
        for side in (self._reference, self._actual):
            nothing = Numbers(np.full(len(side), np.nan))
            ours, theirs = (side.columns[name], nothing) if side is self._reference else (nothing, side.columns[name])
            self._ledger.judge(self._piece(name, ours, theirs, side, np.arange(len(side))))

    def _gaps_match(self, name: str) -> bool:
        """What is not a finite number fails, unless the contract lets it match the same in the same row."""
        ledger, failures = self._ledger, self._ledger.failed_values
        ours, theirs = self._reference.columns[name], self._actual.columns[name]
        first, second = _side(ours), _side(theirs)
        rows = np.flatnonzero(~(first.finite[: self._common] & second.finite[: self._common]))
        # The ledger fails a counted term that shows it nothing but gaps.
        with ledger.uncounted() if first.finite.any() and second.finite.any() else nullcontext():
            ledger.judge(self._piece(name, ours.select(rows), theirs.select(rows), self._reference, rows))
        is_empty = not first.finite.any() and not second.finite.any()
        longer, values = (self._reference, first) if len(self._reference) > self._common else (self._actual, second)
        beyond = np.flatnonzero(~values.finite[self._common :]) + self._common

        def cells(row: int) -> tuple[str, object, object]:
            place, shown = self._judge.place(longer, row), values.show(row)
            return (place, shown, None) if longer is self._reference else (place, None, shown)

        if not is_empty:
            ledger.fail_each("nonfinite-result", "not a finite number", name, beyond, cells)
        return ledger.failed_values == failures

    def _compare_constant(self, name: str) -> None:
        """Chance does not move it, so every row of the actual is held to it."""
        ours, theirs = self._reference.columns[name], self._actual.columns[name]
        rows = np.flatnonzero(_side(theirs).finite)
        constant = ours.select(np.full(len(rows), _side(ours).finite.argmax()))
        failures = self._ledger.failed_values
        self._ledger.judge(self._piece(name, constant, theirs.select(rows), self._actual, rows))
        if self._ledger.failed_values > failures:
            self._ledger.hint(f"{name} is constant in the reference, so each of its values is held to the tolerance")
        elif self._common < LEAST_SAMPLES:
            problem = f"{counted(self._common, 'row')} cannot show that {name} is constant; run {LEAST_SAMPLES} or more"
            self._ledger.fail("nothing-compared", problem)

    def _compare_clock(self, name: str, actual: Array) -> None:
        """A step or a time must agree as far as both runs go, which also shows that they were sampled alike."""
        ledger, failures = self._ledger, self._ledger.failed_values
        rows = np.arange(self._common)
        ours, theirs = (side.columns[name].select(rows) for side in (self._reference, self._actual))
        with ledger.uncounted():
            ledger.judge(self._piece(name, ours, theirs, self._reference, rows))
        if not _never_falls(actual):
            ledger.fail("content-mismatch", f"{name} only rises in the reference, but falls in the actual")
        elif ledger.failed_values > failures:
            ledger.hint(f"{name} only rises, so it is compared row by row, as a clock; if it may differ, {_LEAVE_OUT}")
        elif len(self._reference) != len(self._actual):
            ledger.leave_out(f"column {name} beyond the shorter run", "it is a clock")


def _side(column: Numbers) -> Side:
    return Side.of(column.values, column.missing)


def _never_falls(values: Array) -> bool:
    return bool((values[1:] >= values[:-1]).all())
