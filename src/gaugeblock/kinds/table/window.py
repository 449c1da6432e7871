"""`window`: keeping only the rows within bounds, or those of the last step."""

from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from itertools import pairwise
from typing import Any

import numpy as np

from gaugeblock.contract.window import LAST, Window
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow, dates
from gaugeblock.formats.batch import Aside, Batch, Table
from gaugeblock.formats.cells import Column, Converter, Numbers, TextInNumbersError
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.window import last_step, lasts_pair, within
from gaugeblock.names import counted
from gaugeblock.vectors import Array, are_integers


class RowWindow:
    """One side's rows. The window's names are columns of the batches, as numbers or as text."""

    def __init__(
        self,
        window: Window,
        read: Callable[[], Generator[Batch, None, None]],
        table: Table,
        tolerances: Mapping[str, Tolerance] | None = None,
        unordered: bool = False,
    ) -> None:
        """`tolerances` are those of numeric keys. With `unordered`, the rows may come in any order."""
        self._read, self._table, self._tolerances, self._unordered = read, table, tolerances or {}, unordered
        self._bounds = {name: stretch for name, stretch in window.items() if stretch != LAST}
        self.lasts: dict[str, Any] = {}
        self.last_steps: dict[str, float] = {}
        self.cut = 0
        self._kept: list[Array] = []
        for name in window:
            if name not in self._bounds:
                self.lasts[name] = self._last(name)

    def batches(self, but_for: str | None = None) -> Generator[Batch, None, None]:
        """The rows within the window. `but_for` is a name that the caller applies itself, through `keeps`."""
        self.cut, self._kept = 0, []
        names = [name for name in (*self._bounds, *self.lasts) if name != but_for]
        with closing(self._read()) as batches:
            for batch in batches:
                if not names:
                    yield batch
                    continue
                rows = np.flatnonzero(self.keeps(batch, names))
                self.cut += len(batch) - len(rows)
                self._kept.append(batch.position_array()[rows])
                yield batch if len(rows) == len(batch) else batch.take(rows)

    def keeps(self, batch: Batch, names: Iterable[str]) -> Array:
        kept = np.ones(len(batch), bool)
        for name in names if len(batch) else ():
            if name in self._bounds:
                bounds = self._bounds[name]
                kept &= within(bounds, self._numbers(name, batch.columns[name]), self._tolerances.get(name))
            elif isinstance(last := self.lasts.get(name), str):
                kept &= arrow.is_in(batch.columns[name], [last])
            elif last is not None:
                kept &= within((last, last), self._numbers(name, batch.columns[name]), self._tolerances.get(name))
        return kept

    def lines_within(self, asides: list[Aside]) -> list[Aside]:
        """A line among the rows heads those below it, up to the next such line. One below the last row stays."""
        if not self.cut:
            return asides
        kept = np.concatenate(self._kept)
        rows = len(kept) + self.cut
        starts = sorted({aside.rows_before for aside in asides} | {rows})
        places = dict(zip(starts, np.searchsorted(kept, starts).tolist(), strict=True))
        with_rows = {start for start, end in pairwise(starts) if places[end] > places[start]} | {rows}
        return [each._replace(rows_before=places[each.rows_before]) for each in asides if each.rows_before in with_rows]

    def _last(self, name: str) -> Any:
        """The last row's value, among the rows that the names before this one keep. In any order, the largest."""
        last: Any = None
        largest: Any = None
        has_risen = False
        ends: list[Array] = []
        for batch in filter(len, self.batches()):
            try:
                values = self._numbers(name, batch.columns[name])
            except TextInNumbersError:
                last, largest = batch.cell(name, len(batch) - 1), None
                continue
            has_risen |= bool((values[1:] > values[:-1]).any()) or (largest is not None and values[0] > last)
            top = values.item(int(values.argmax()))
            last, largest = values.item(-1), top if largest is None else max(largest, top)
            distinct = np.unique(values)
            place = int(np.searchsorted(distinct, last))
            ends += [distinct[:2], distinct[-2:], distinct[max(0, place - 1) : place + 2]]
        if self._unordered and has_risen and largest is not None:
            last = largest
        if largest is not None:
            self.last_steps[name] = last_step(np.concatenate(ends), last)
        return last

    def _numbers(self, name: str, column: Column) -> Array:
        if not isinstance(column, Numbers):
            converter = Converter(self._table.label, self._table.decimal)
            column = converter.convert({name: column}, {name: False}, lambda _: f"{self._table.label}: window")[name]
        if column.values.dtype.kind == "c":
            raise JobError("schema-mismatch", f"{self._table.label}: {name!r} is complex, so it has no 'window'")
        is_whole = column.values.dtype.kind in "iu"
        if column.missing_mask().any() or not (is_whole or np.isfinite(column.values.astype(complex)).all()):
            raise JobError("nonfinite-result", f"{self._table.label}: 'window' needs a finite {name!r} in every row")
        values: Array = column.values
        return values


def settle_window(
    window: Window, reference: RowWindow, actual: RowWindow, tolerances: Mapping[str, Tolerance], ledger: Ledger
) -> None:
    """Account for the rows that were cut, say so, and hold each side's last to the other's."""
    ledger.accounts.compared("row", reference=reference.cut, actual=actual.cut)
    if reference.cut or actual.cut:
        note_cut(window, reference.cut, actual.cut, ledger)
    for name, ours in reference.lasts.items():
        theirs = actual.lasts[name]
        if ours is None or theirs is None:
            continue  # a side with no rows fails as such
        if isinstance(ours, str) and isinstance(theirs, str):
            are_alike = (dates.one_spelling(ours) or ours) == (dates.one_spelling(theirs) or theirs)
        elif isinstance(ours, str) or isinstance(theirs, str):
            are_alike = False
        elif name in tolerances:
            are_alike = lasts_pair(ours, theirs, tolerances[name])
        else:
            rule = ledger.rules.of(Term(name))
            tolerance = ledger.rules.tolerance(rule, are_integers(np.array([ours]), np.array([theirs])))
            are_alike = lasts_pair(ours, theirs, tolerance, np.inf if rule.named else reference.last_steps[name])
        if not are_alike:
            ledger.fail("id-mismatch", f"the two sides end at another {name}", f"last {name}", None, ours, theirs)


def note_cut(window: Window, reference: int, actual: int, ledger: Ledger) -> None:
    ledger.saw_content()
    rows = f"{counted(reference, 'row')} of the reference and {actual} of the actual"
    ledger.leave_out(rows, f"outside the window on {', '.join(window)}")
