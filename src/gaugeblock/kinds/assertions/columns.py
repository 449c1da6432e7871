"""The cells of a table that an assertion looks at."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import Shape, arrow
from gaugeblock.formats.cells import Converter, Numbers, TextInNumbersError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.assertions.checker import Subject, as_cell, listed
from gaugeblock.kinds.assertions.spec import AssertSpec, Check
from gaugeblock.names import find_name, listing
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array, as_float


class ColumnSelection:
    """Holds the columns that the checks name."""

    def __init__(self, job: Job[AssertSpec], checks: Sequence[Check], ledger: Ledger) -> None:
        source, read = job.actual, job.spec.read
        named = list(dict.fromkeys(name for check in checks for name in (str(check.column), *check.where)))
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
        self._columns, self.rows = {name: whole.columns[spelled] for name, spelled in found.items()}, len(whole)
        if table.trailer_line:
            problem = "no rule would see what follows the table; cut it off with 'read.end'"
            raise JobError("schema-mismatch", f"{source}:{table.trailer_line}: {problem}")

    def select(self, check: Check) -> list[Subject]:
        rows, name = np.arange(self.rows), str(check.column)
        for column, wanted in check.where.items():
            rows = rows[self._matching(column, wanted, rows)]
        words = [check.equals, *(check.one_of or ()), *listed(check.contains), *listed(check.not_contains)]
        as_written = any(isinstance(word, str) for word in words) and not check.rules.keys() & {
            "min",
            "max",
            "increasing",
        }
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
