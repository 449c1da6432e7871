"""Judging rows that have been paired up."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gaugeblock import numerals
from gaugeblock.formats import arrow
from gaugeblock.formats.arrow_cells import spelled
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Column, Numbers
from gaugeblock.formats.workers import Workers
from gaugeblock.judge.assessment import Assessment
from gaugeblock.judge.assumptions import WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.table import inner, texts
from gaugeblock.kinds.table.columns import Columns
from gaugeblock.kinds.table.pieces import Group, Pieces
from gaugeblock.placeholders import Placeholders
from gaugeblock.result import Classification, Place
from gaugeblock.vectors import Array

_NOT_UNAVAILABLE: tuple[tuple[str, Classification, str], ...] = (
    (numerals.FINITE, "schema-mismatch", "declared unavailable, but it holds a number"),
    (numerals.STARS, "nonfinite-result", "a number overflowed its field"),
)


class DateKeys(NamedTuple):
    """Key columns that hold dates. They are respelled only once a row has found no partner as it is written."""

    names: frozenset[str] = frozenset()


Assessed = Sequence[tuple[Piece, list[Assessment] | None]]


class RowJudge:
    """With `workers`, rows that are `aligned` are recorded a little later, though in their order. `finish` waits."""

    def __init__(self, columns: Columns, pieces: Pieces, replacements: Mapping[str, str], ledger: Ledger) -> None:
        self.columns, self._pieces, self.ledger = columns, pieces, ledger
        self.workers: Workers | None = None
        self.frame_starts: Sequence[int] = ()  # the reference's
        self._in_hand: deque[tuple[Batch, Batch, Callable[[], Assessed]]] = deque()
        self._unpaired: dict[tuple[object, ...], str] = {}
        self._has_hinted = False
        self._date_keys = ledger.assumptions.of(DateKeys).names
        patterns = columns.spec.replace_patterns
        self._placeholders = Placeholders(replacements, patterns) if replacements or patterns else None

    def rewrites(self, name: str) -> bool:
        """Whether `prepared` may change this column's text."""
        return self._placeholders is not None or self._respells_dates(name)

    def _respells_dates(self, name: str) -> bool:
        spec = self.columns.spec
        return bool(spec.read.dates or spec.reference_reading.dates or name in self._date_keys)

    def prepared(self, batch: Batch, is_actual: bool) -> Batch:
        """With placeholders in the actual's text, and with dates in one spelling where rows cannot pair otherwise."""
        spec = self.columns.spec
        stated = (spec.read if is_actual else spec.reference_reading).dates
        for name, column in batch.columns.items():
            if isinstance(column, Numbers):
                continue
            if is_actual and self._placeholders:
                column = texts.rewritten(column, self._placeholders.apply)
            if self._respells_dates(name):
                column = texts.with_dates_alike(column, stated)
            batch.columns[name] = column
        return batch

    def place(self, batch: Batch, row: int, prefix: str = "", frames: Sequence[int] = ()) -> str:
        """`frames` are the first rows of the frames of the batch's table."""
        keys = [*self.columns.keys, *filter(None, [self.columns.interpolated])]
        cells = ["" if (cell := batch.cell(name, row)) is None else str(cell) for name in keys or self.columns.index]
        label, position = "|".join(cells), int(batch.positions[row])
        may_repeat = bool(keys) and self.columns.spec.duplicate_keys == "in-order" and not self.columns.interpolated
        if keys:
            where = (
                ", ".join(f"{name}={cell}" for name, cell in zip(keys, cells, strict=True) if cell) or "an empty key"
            )
        else:
            where = label = f"row {position + 1}" + (f" ({label})" if label else "")
        which = [f"frame {bisect_right(frames, position)}"] if frames and not self.columns.interpolated else []
        if may_repeat:
            which.append(f"row {position + 1}")
        if which:
            where += f" ({', '.join(which)})"
        return prefix + label if where == label else Place.of(prefix + label, prefix + where)

    def _namer(self, reference: Batch, prefix: str = "") -> Callable[[int], str]:
        frames = () if prefix else self.frame_starts  # with a prefix, both sides are parts of the actual
        return lambda row: self.place(reference, row, prefix, frames)

    def aligned(self, reference: Batch, actual: Batch) -> None:
        """Rows of the reference, and the rows of the actual that they pair with."""
        self.ledger.accounts.compared("row", reference=len(reference), actual=len(actual))
        if self.workers is None or not self.workers.have_cores:
            self.paired(reference, actual)
            return
        assessed = self.workers.start(self._assessed, self._pieces.groups(reference, actual), reference)
        self._in_hand.append((reference, actual, assessed))
        self._catch_up(leaving=self.workers.count)

    def _assessed(self, groups: list[Group], reference: Batch) -> Assessed:
        pieces = self._pieces.of(groups, reference, self._namer(reference))
        return [(piece, self.ledger.assessor.ahead(piece)) for piece in pieces]

    def _catch_up(self, leaving: int) -> None:
        while len(self._in_hand) > leaving:
            reference, actual, assessed = self._in_hand.popleft()
            self._record(reference, actual, assessed())

    def finish(self) -> None:
        self._catch_up(leaving=0)

    def paired(self, reference: Batch, actual: Batch, prefix: str = "", sets_peak: bool = True) -> None:
        self.finish()
        groups = self._pieces.groups(reference, actual)
        pieces = list(self._pieces.of(groups, reference, self._namer(reference, prefix)))
        for piece in pieces:
            piece.sets_peak = sets_peak
        self._record(reference, actual, [(piece, None) for piece in pieces], prefix)

    def _record(self, reference: Batch, actual: Batch, numbers: Assessed, prefix: str = "") -> None:
        columns, ledger, place = self.columns, self.ledger, self._namer(reference, prefix)
        ledger.saw_content()
        if not len(reference):
            return
        ledger.rows_paired(len(reference))
        for piece, assessed in numbers:
            ledger.judge(piece, assessed)
        self.labels(reference, actual, prefix)
        for name, example in columns.texts.items():
            ledger.count(len(reference))
            first, second = reference.columns[name], actual.columns[name]
            if name in columns.with_inner_numbers:
                pieces, unlike = inner.inner_numbers(name, first, second, reference.position_array(), place)
                for piece in pieces:
                    ledger.judge(piece)
                why = f"{name} differs in more than its numbers"
                self._fail_cells(name, unlike, reference, actual, place, "content-mismatch", why)
            elif not first.equals(second):
                why = f"{name} is text, as the reference holds {example[:40]!r} there, so its cells must be equal"
                self._fail_cells(name, texts.unlike(first, second), reference, actual, place, "content-mismatch", why)
        for batch in (reference, actual):
            self.check_unavailable_text(batch, place)

    def check_unavailable_text(self, batch: Batch, place: Callable[[int], str]) -> None:
        for name, (pattern, fault, problem) in product(self.columns.unavailable_text, _NOT_UNAVAILABLE):
            if (found := arrow.matches(batch.columns[name], f"^(?:{pattern})$")).any():
                self.ledger.fail(fault, problem, place(int(found.argmax())), name, values=int(found.sum()))

    def labels(self, reference: Batch, actual: Batch, prefix: str = "") -> None:
        place = self._namer(reference, prefix)
        for name in self.columns.labels:
            if not reference.columns[name].equals(actual.columns[name]):
                rows = np.flatnonzero(differing(reference.columns[name], actual.columns[name]))
                self._fail_cells(name, rows, reference, actual, place, "unit-or-coordinate-mismatch", f"{name} differs")

    def agree(self, reference: Batch, actual: Batch) -> Array:
        """Per row, whether it would pass. Nothing is recorded."""
        reference = Batch(reference.columns, range(len(reference)))
        agreeing = np.ones(len(reference), bool)
        for piece in self._pieces.of(self._pieces.groups(reference, actual), reference, str):
            agreeing &= self.ledger.assessor.agrees(piece)
        for name in (*self.columns.labels, *self.columns.texts):
            agreeing[texts.unlike(reference.columns[name], actual.columns[name])] = False
        return agreeing

    def unpaired(self, batch: Batch, is_missing: bool, why: str = "") -> None:
        self.finish()
        self._notice_dates(batch)
        if is_missing:
            self.ledger.rows_unpaired(missing=len(batch))
        else:
            self.ledger.rows_unpaired(extra=len(batch))
        problem = why or ("missing from the actual" if is_missing else "only in the actual")
        room = self.ledger.has_room("id-mismatch")
        for row in range(min(len(batch), room // 2 or room)):  # half is kept for the other side's rows
            place = self.place(batch, row, frames=self.frame_starts if is_missing else ())
            self.ledger.fail("id-mismatch", problem, place)
            self._note_spelling(place)
        if self.columns.component and self.ledger.rules.differ_by_term:
            for component in arrow.encode(batch.columns[self.columns.component])[1]:
                self.ledger.rules.of(Term(component))

    def _notice_dates(self, unpaired: Batch) -> None:
        keys = {
            name: unpaired.cell(name, 0) for name in self.columns.keys if self.columns.wanted[name] and len(unpaired)
        }
        date_keys = {name for name, cell in keys.items() if texts.is_date(cell)}
        if not date_keys <= self._date_keys:
            raise WrongAssumptionError(DateKeys(self._date_keys | date_keys))
        if any(map(texts.needs_a_date_format, keys.values())):
            self.ledger.hint(texts.DATES_REMEDY)

    def _note_spelling(self, key: str) -> None:
        meaning = tuple(
            part.casefold() if (number := numerals.to_number(part)) is None else number for part in key.split("|")
        )
        if (other := self._unpaired.setdefault(meaning, key)) != key and not self._has_hinted:
            self._has_hinted = True
            remedy = "keys are text; 'key_tolerances' makes one numeric"
            self.ledger.hint(f"the keys {other} and {key} differ only in how they are written ({remedy})")

    def _fail_cells(
        self,
        name: str,
        rows: Array,
        reference: Batch,
        actual: Batch,
        place: Callable[[int], str],
        fault: Classification,
        why: str,
    ) -> None:
        if len(rows) and (
            cause := texts.why_dates_differ(*(side.cell(name, int(rows[0])) for side in (reference, actual)))
        ):
            self.ledger.hint(cause)

        def cells(row: int) -> tuple[str, str, str]:
            return place(row), reference.cell(name, row), actual.cell(name, row)

        self.ledger.fail_each(fault, why, name, rows, cells, are_values=fault == "content-mismatch")


def differing(first: Column, second: Column) -> Array:
    return ~arrow.equal(spelled(first), spelled(second))
