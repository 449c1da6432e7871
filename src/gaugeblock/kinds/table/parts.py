"""The actual's rows: those of one table, or of the parts of a restarted run, two of which are in memory at a time."""

from collections.abc import Callable, Generator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gaugeblock.formats.batch import Aside, Batch, Table
from gaugeblock.judge.measure import agree
from gaugeblock.kinds.restart import Restart, repeated
from gaugeblock.kinds.table.rows import RowJudge, differing
from gaugeblock.vectors import Array

if TYPE_CHECKING:
    from gaugeblock.kinds.table.surroundings import Surroundings


class _Part(NamedTuple):
    table: Table
    rows: Batch


class Parts(Restart[_Part]):
    def __init__(
        self,
        tables: list[Table],
        rows_of: Callable[[Table], Generator[Batch, None, None]],
        judge: RowJudge,
        surroundings: Callable[[], "Surroundings"],
    ) -> None:
        super().__init__(judge.ledger)
        self._tables, self._rows_of, self._judge, self._surroundings = tables, rows_of, judge, surroundings
        self.asides: list[Aside] = []  # the lines that are not rows, once the rows have been read
        self.later_heads: list[Aside] = []
        self._has_judged_joints = False

    def batches(self) -> Generator[Batch, None, None]:
        if len(self._tables) == 1:
            yield from self._rows_of(self._tables[0])
            self.asides = self._tables[0].asides
            return
        wanted = self._judge.columns.wanted
        parts = (
            (table.label, _Part(table, Batch.joined(list(self._rows_of(table)), wanted))) for table in self._tables
        )
        self.asides, self.later_heads, total = [], [], 0
        for (table, rows), count in self.joined(parts):
            below = table.asides
            if table is not self._tables[0] and not table.has_frames:
                above = [*table.preamble, *(aside for aside in below if not aside.rows_before)]
                # Where rows repeat, the head stands above those and has no place in the full run.
                place = -1 if count else total
                self.later_heads += [aside._replace(rows_before=place) for aside in sorted(above)]
                below = [aside for aside in below if aside.rows_before]
            shift = total - count
            self.asides += [
                each._replace(rows_before=each.rows_before + shift) for each in below if each.rows_before >= count
            ]
            fresh = rows.slice(count, len(rows))
            yield Batch(fresh.columns, range(total, total + len(fresh)))
            total += len(fresh)
        self._has_judged_joints = True

    def length(self, part: _Part) -> int:
        return len(part.rows)

    def overlap(self, earlier: _Part, later: _Part, label: str) -> int:
        if not later.table.has_frames:
            return super().overlap(earlier, later, label)
        stated = self.ledger.spec.overlap
        frame_starts = [*sorted({aside.rows_before for aside in later.table.asides}), len(later.rows)]
        if isinstance(stated, int):
            stated = frame_starts[stated] if stated < len(frame_starts) else len(later.rows) + 1
        count = repeated(stated, len(earlier.rows), len(later.rows), partial(self.agree, earlier, later), label)
        return count if count in frame_starts else 0

    def agree(self, earlier: _Part, later: _Part, first: Array, second: Array) -> Array:
        rows = earlier.rows.take(first), later.rows.take(second)
        return np.asarray(self._judge.agree(*rows) & self._keys_agree(*rows))

    def _keys_agree(self, first: Batch, second: Batch) -> Array:
        columns = self._judge.columns
        agreeing = np.ones(len(first), bool)
        for name in filter(None, [*columns.keys, columns.interpolated]):
            ours, theirs = first.columns[name], second.columns[name]
            if name in columns.key_tolerances:
                agreeing &= agree(ours.values, theirs.values, columns.key_tolerances[name])
            elif name == columns.interpolated:
                agreeing &= ours.values == theirs.values
            else:
                agreeing &= ~differing(ours, theirs)
        return agreeing

    def judge_joint(self, earlier: _Part, later: _Part, count: int, prefix: str) -> None:
        if self._has_judged_joints:  # the rows are being read again, to name a repeated key
            return
        end = len(earlier.rows)
        first, second = earlier.rows.slice(end - count, end), later.rows.slice(0, count)
        self._judge.paired(first, second, prefix)
        self.ledger.accounts.compared("row", reference=0, actual=count)
        agreeing = self._keys_agree(first, second)
        if not agreeing.all():
            row = int(agreeing.argmin())
            keys = self._judge.place(first, row), self._judge.place(second, row)
            self.ledger.fail(
                "id-mismatch", "the joint does not repeat the keys before it", prefix + keys[0], None, *keys
            )
        # A frame's own lines stand above its first row, and are repeated with it.
        start = 0 if later.table.has_frames else 1
        ours = [aside for aside in earlier.table.asides if end - count + start <= aside.rows_before < end]
        theirs = [aside for aside in later.table.asides if start <= aside.rows_before < count]
        self._surroundings().compare_at_joint(ours, theirs, prefix)
