"""The cells of a table that an assertion looks at."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gaugeblock import numerals
from gaugeblock.contract.window import Window
from gaugeblock.errors import JobError
from gaugeblock.formats import Shape, arrow
from gaugeblock.formats.batch import Batch, Table
from gaugeblock.formats.cells import Converter, Numbers, TextInNumbersError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.assertions.checker import Subject, as_cell, listed
from gaugeblock.kinds.assertions.spec import AssertSpec, Check
from gaugeblock.kinds.table.window import RowWindow
from gaugeblock.names import counted, find_name, listing
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array, as_float

_NAMING_VALUES = ("equals", "one_of", "contains", "not_contains")


class ColumnSelection:
    """Holds the columns that the checks name."""

    def __init__(self, job: Job[AssertSpec], checks: Sequence[Check], ledger: Ledger) -> None:
        source, read, window = job.actual, job.spec.read, job.spec.window
        named = list(dict.fromkeys(name for check in checks for name in (str(check.column), *check.where, *window)))
        [table] = ledger.accounts.open_actuals(job, Shape.ROWS, named)
        self._label, self._converter = table.label, Converter(table.label, read.decimal)
        found = {}
        for name in named:
            if (spelled := find_name(name, table.names)) is None:
                problem = f"{source} has no column {name!r} (it has: {listing(table.names)}), so it selects nothing"
                raise JobError("assertion-failure", problem)
            if table.names.count(spelled) > 1:
                raise JobError("schema-mismatch", f"{source}: the column name {spelled!r} is repeated")
            found[name] = spelled
        whole = table.whole(dict.fromkeys(found.values(), True))
        self._columns = {name: whole.columns[spelled] for name, spelled in found.items()}
        self.rows = _rows_within({found[name]: stretch for name, stretch in window.items()}, whole, table, ledger)
        if table.trailer_line:
            problem = "no rule would see what follows the table; cut it off with 'read.end'"
            raise JobError("schema-mismatch", f"{source}:{table.trailer_line}: {problem}")

    def select(self, check: Check, rule: str) -> list[Subject]:
        """A rule that names a text, such as `equals: "007"`, gets the cells as they are written."""
        as_written = rule in _NAMING_VALUES and any(isinstance(each, str) for each in listed(check.rules[rule]))
        rows, name = self.rows, str(check.column)
        for column, wanted in check.where.items():
            rows = rows[self._matching(column, wanted, rows)]
        return [Subject(self._cells(name, rows, as_written), name, lambda n: f"row {rows[n] + 1}")] if len(rows) else []

    def _matching(self, name: str, wanted: Any, rows: Array) -> Array:
        if type(wanted) in (int, float):
            return np.asarray(self._cells(name, rows, as_written=False) == wanted, bool)
        text = "" if wanted is None else str(as_cell(wanted))
        spellings = [text, text.title(), text.upper()] if isinstance(wanted, bool) else [text]
        return arrow.is_in(arrow.take(self._columns[name], rows), spellings)

    def _cells(self, name: str, rows: Array, as_written: bool) -> Array:
        """Numbers, with NaN for a missing one; or, in a column with text, Python objects."""
        strings = arrow.take(self._columns[name], rows)
        with suppress(TextInNumbersError):
            if not as_written:
                numbers: Numbers = self._converter.convert({name: strings}, {name: False}, lambda _: self._label)[name]
                values, missing = numbers
                return values if missing is None else np.where(missing, np.nan, as_float(values))
        codes, texts = arrow.encode(strings)
        cells = [text if as_written or (number := numerals.to_number(text)) is None else number for text in texts]
        return np.asarray(np.array(cells, object)[codes])


def _rows_within(window: Window, whole: Batch, table: Table, ledger: Ledger) -> Array:
    if not window:
        return np.arange(len(whole))
    kept = np.flatnonzero(RowWindow(window, lambda: (batch for batch in [whole]), table).keeps(whole, window))
    if not len(kept):
        raise JobError("nothing-compared", f"{table.label}: no row is within 'window'")
    if len(kept) < len(whole):
        ledger.leave_out(counted(len(whole) - len(kept), "row"), f"outside the window on {', '.join(window)}")
    return kept
