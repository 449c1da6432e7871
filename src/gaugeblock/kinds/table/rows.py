"""Judging rows that have been paired up."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from gaugeblock import numerals
from gaugeblock.formats import arrow
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Numbers
from gaugeblock.judge.assumptions import WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.table import texts
from gaugeblock.kinds.table.columns import Columns
from gaugeblock.placeholders import Placeholders
from gaugeblock.result import Classification
from gaugeblock.vectors import Array, are_integers, as_float, has_large_integers

_NOT_UNAVAILABLE: tuple[tuple[str, Classification, str], ...] = (
    (numerals.FINITE, "schema-mismatch", "declared unavailable, but it holds a number"),
    (numerals.STARS, "nonfinite-result", "a number overflowed its field"),
)


class DateKeys(NamedTuple):
    """Key columns that hold dates. They are respelled only once a row has found no partner as it is written."""

    names: frozenset[str] = frozenset()


class RowJudge:
    def __init__(
        self, columns: Columns, fractional: Collection[str], replacements: Mapping[str, str], ledger: Ledger
    ) -> None:
        """`fractional` holds the columns already known not to be integers throughout."""
        self.columns, self.ledger = columns, ledger
        self.fractional = set(fractional)
        self._judged_as_integers: set[str] = set()
        self._unpaired: dict[tuple[object, ...], str] = {}
        self._has_hinted = False
        self._date_keys = ledger.assumptions.of(DateKeys).names
        tolerances = [columns.spec.tolerance, *columns.spec.tolerances.values()]
        self._spans_terms = any(
            each.form.spans_term or each.up_to_sign for each in tolerances if each
        )  # then even equal values count
        self._declared = set(columns.declared)
        self._terms = {name: Term(name) for name in columns.numbers}
        patterns = columns.spec.replace_patterns
        self._placeholders = Placeholders(replacements, patterns) if replacements or patterns else None

    def judged_fractions_as_integers(self) -> bool:
        """Whether a column that began as integers, and was held to being equal, turned out to have fractions."""
        return bool(self._judged_as_integers & self.fractional)

    def prepared(self, batch: Batch, is_actual: bool) -> Batch:
        """With placeholders in the actual's text, and with dates in one spelling where rows cannot pair otherwise."""
        spec = self.columns.spec
        stated = (spec.read if is_actual else spec.reference_reading).dates
        for name, column in batch.columns.items():
            if isinstance(column, Numbers):
                continue
            if is_actual and self._placeholders:
                column = texts.rewritten(column, self._placeholders.apply)
            if spec.read.dates or spec.reference_reading.dates or name in self._date_keys:
                column = texts.with_dates_alike(column, stated)
            batch.columns[name] = column
        return batch

    def place(self, batch: Batch, row: int) -> str:
        keys = [*self.columns.keys, *filter(None, [self.columns.interpolated])]
        cells = (batch.cell(name, row) for name in keys or self.columns.index)
        label = "|".join("" if cell is None else str(cell) for cell in cells)
        if keys:
            return label
        return f"row {batch.positions[row] + 1}" + (f" ({label})" if label else "")

    def paired(self, reference: Batch, actual: Batch, prefix: str = "", sets_peak: bool = True) -> None:
        def place(row: int) -> str:
            return prefix + self.place(reference, row)

        columns, ledger = self.columns, self.ledger
        ledger.saw_content()
        if not len(reference):
            return
        ledger.rows_paired(len(reference))
        for piece in self._pieces(reference, actual, place):
            piece.sets_peak = sets_peak
            ledger.judge(piece)
        self.labels(reference, actual, prefix)
        for name, example in columns.texts.items():
            ledger.count(len(reference))
            first, second = reference.columns[name], actual.columns[name]
            if name in columns.with_inner_numbers:
                inner = texts.InnerNumbers(name, first, second)
                for piece in inner.pieces(reference.position_array(), place):
                    ledger.judge(piece)
                why = f"{name} differs in more than its numbers"
                self._fail_cells(name, inner.unlike, reference, actual, place, "content-mismatch", why)
            elif not first.equals(second):
                why = f"{name} is text, as the reference holds {example[:40]!r} there, so its cells must be equal"
                self._fail_cells(name, texts.unlike(first, second), reference, actual, place, "content-mismatch", why)
        for name, batch in product(columns.unavailable_text, (reference, actual)):
            for pattern, fault, problem in _NOT_UNAVAILABLE:
                if (found := arrow.matches(batch.columns[name], f"^(?:{pattern})$")).any():
                    ledger.fail(fault, problem, place(int(found.argmax())), name, values=int(found.sum()))

    def aligned(self, reference: Batch, actual: Batch) -> None:
        """Rows of the reference, and the rows of the actual that they pair with."""
        self.paired(reference, actual)
        self.ledger.accounts.compared("row", reference=len(reference), actual=len(actual))

    def labels(self, reference: Batch, actual: Batch, prefix: str = "") -> None:
        def place(row: int) -> str:
            return prefix + self.place(reference, row)

        for name in self.columns.labels:
            if not reference.columns[name].equals(actual.columns[name]):
                rows = np.flatnonzero(differing(reference.columns[name], actual.columns[name]))
                self._fail_cells(name, rows, reference, actual, place, "unit-or-coordinate-mismatch", f"{name} differs")

    def agree(self, reference: Batch, actual: Batch) -> Array:
        """Per row, whether it would pass. Nothing is recorded."""
        reference = Batch(reference.columns, range(len(reference)))
        agreeing = np.ones(len(reference), bool)
        for piece in self._pieces(reference, actual, str):
            agreeing &= self.ledger.agrees(piece)
        for name in (*self.columns.labels, *self.columns.texts):
            agreeing[texts.unlike(reference.columns[name], actual.columns[name])] = False
        return agreeing

    def unpaired(self, batch: Batch, is_missing: bool, why: str = "") -> None:
        self._notice_dates(batch)
        if is_missing:
            self.ledger.rows_unpaired(missing=len(batch))
        else:
            self.ledger.rows_unpaired(extra=len(batch))
        problem = why or ("missing from the actual" if is_missing else "only in the actual")
        room = self.ledger.has_room("id-mismatch")
        for row in range(min(len(batch), room // 2 or room)):  # half is kept for the other side's rows
            self.ledger.fail("id-mismatch", problem, place := self.place(batch, row))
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

    def _pieces(self, reference: Batch, actual: Batch, place: Callable[[int], str]) -> Iterator[Piece]:
        """Columns of like type go to the judge as one matrix. In a long table, each column is a piece of components."""
        component = self.columns.component
        labels, components = arrow.encode(reference.columns[component]) if component else (None, [])
        groups: dict[object, list[tuple[str, Numbers, Numbers]]] = {}
        for name in self.columns.numbers if len(reference) else ():
            first, second = self._typed(name, reference.columns[name], actual.columns[name])
            has_gaps = first.missing is not None or second.missing is not None
            is_tolerant = name in self._declared or name in self.fractional
            like = name if component else (first.values.dtype, second.values.dtype, has_gaps, is_tolerant)
            groups.setdefault(like, []).append((name, first, second))
        for group in groups.values():
            names, firsts, seconds = zip(*group, strict=True)
            terms = [Term(each, names[0]) for each in components] if component else [self._terms[n] for n in names]
            piece = Piece(
                terms,
                _matrix([c.values for c in firsts]),
                _matrix([c.values for c in seconds]),
                reference.positions,
                place,
                labels,
            )
            piece.is_of_a_table = True
            piece.tolerant = names[0] in self._declared or names[0] in self.fractional
            if firsts[0].missing is not None or seconds[0].missing is not None:
                piece.reference_missing = _matrix([column.missing_mask() for column in firsts])
                piece.actual_missing = _matrix([column.missing_mask() for column in seconds])
            yield piece

    def _typed(self, name: str, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
        """Whole numbers in a column with fractions elsewhere are judged as the rest of it is."""
        if not are_integers(first.values, second.values):
            self.fractional.add(name)
        elif name in self.fractional:
            return _as_measurements(first), _as_measurements(second)
        elif self._spans_terms or (name not in self._declared and (first.values != second.values).any()):
            self._judged_as_integers.add(name)
        return first, second


def _as_measurements(column: Numbers) -> Numbers:
    return column if has_large_integers(column.values) else column._replace(values=as_float(column.values))


def _matrix(columns: list[Array]) -> Array:
    return (columns[0] if len(columns) == 1 else np.concatenate(columns)).reshape(len(columns), -1)


def differing(first: arrow.Strings, second: arrow.Strings) -> Array:
    return ~arrow.equal(first, second)
