"""The parts of a restarted run, joined into one table."""

from collections.abc import Callable, Generator

import numpy as np

from gaugeblock.formats.batch import Aside, Batch, Table
from gaugeblock.judge.measure import agree
from gaugeblock.kinds.restart import repeated
from gaugeblock.kinds.table.rows import RowJudge, differing
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.table.surroundings import compare_asides
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array


class Restart:
    """Holds two parts in memory at a time. Rows that repeat at a joint are judged against the rows they repeat."""

    def __init__(
        self,
        parts: list[Table],
        rows_of: Callable[[Table], Generator[Batch, None, None]],
        judge: RowJudge,
        job: Job[TableSpec],
    ) -> None:
        self._parts, self._rows_of, self._judge, self._job = parts, rows_of, judge, job
        self.asides: list[Aside] = []
        self._has_judged_joints = False

    def batches(self) -> Generator[Batch, None, None]:
        asides: list[Aside] = []
        previous, total = None, 0
        for part in self._parts:
            rows = Batch.joined(list(self._rows_of(part)), self._judge.columns.wanted)
            count = self._overlap(previous, rows, part) if previous else 0
            own = part.asides
            if part is not self._parts[0]:
                above = sorted([*part.preamble, *part.leading], key=lambda aside: aside.line)
                own = [aside._replace(optional=True) for aside in above] + own[len(part.leading) :]
            if count and previous and not self._has_judged_joints:
                self._judge_joint(previous.slice(len(previous) - count, len(previous)), rows.slice(0, count), part)
                repeats = [
                    aside for aside in asides if aside.rows_before >= total - count and aside.rows_before < total
                ]
                if part.has_frames:
                    compare_asides(self._job, repeats, [a for a in own if a.rows_before < count], self._judge.ledger)
                else:
                    self._compare_repeated_comments(repeats, part, count, total)
            asides += [a._replace(rows_before=a.rows_before + total - count) for a in own if a.rows_before >= count]
            fresh = rows.slice(count, len(rows))
            yield Batch(fresh.columns, range(total, total := total + len(fresh)))
            previous = rows if len(rows) else previous
        self.asides[:], self._has_judged_joints = asides, True

    def _compare_repeated_comments(self, earlier: list[Aside], part: Table, count: int, total: int) -> None:
        inside = [aside for aside in part.asides if 0 < aside.rows_before < count]
        earlier = [aside for aside in earlier if aside.rows_before > total - count]
        compare_asides(self._job, earlier, inside, self._judge.ledger)

    def _overlap(self, previous: Batch, rows: Batch, part: Table) -> int:
        stated = self._job.spec.overlap
        frame_starts = [*sorted({aside.rows_before for aside in part.asides}), len(rows)] if part.has_frames else None
        if frame_starts and isinstance(stated, int):
            stated = frame_starts[stated] if stated < len(frame_starts) else len(rows) + 1

        def rows_agree(earlier: Array, later: Array) -> Array:
            first, second = previous.take(earlier), rows.take(later)
            return np.asarray(self._judge.agree(first, second) & self._keys_agree(first, second))

        count = repeated(stated, len(previous), len(rows), rows_agree, part.label)
        return count if frame_starts is None or count in frame_starts else 0

    def _keys_agree(self, first: Batch, second: Batch) -> Array:
        columns = self._judge.columns
        agreeing = np.ones(len(first), bool)
        for name in filter(None, [*columns.keys, columns.interpolated]):
            ours, theirs = first.columns[name], second.columns[name]
            if name in columns.key_tolerances:
                agreeing &= agree(ours.values, theirs.values, columns.key_tolerances[name])
            else:
                agreeing &= ours.values == theirs.values if name == columns.interpolated else ~differing(ours, theirs)
        return agreeing

    def _judge_joint(self, earlier: Batch, later: Batch, part: Table) -> None:
        prefix = f"joint of {part.label}, "
        with self._judge.ledger.uncounted():
            self._judge.paired(earlier, later, prefix)
        if not (agreeing := self._keys_agree(earlier, later)).all():
            row = int(agreeing.argmin())
            keys = self._judge.place(earlier, row), self._judge.place(later, row)
            self._judge.ledger.fail(
                "id-mismatch", "the joint does not repeat the keys before it", prefix + keys[0], None, *keys
            )
