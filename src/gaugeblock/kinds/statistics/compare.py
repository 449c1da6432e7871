"""Comparing two tables whose rows do not pair. Each column that varies is a series, and is judged by its figures."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import cast

from gaugeblock.formats.batch import Batch
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.statistics import telling
from gaugeblock.kinds.statistics.axis import check_axes
from gaugeblock.kinds.statistics.columns import Samples, Sorting
from gaugeblock.kinds.statistics.measures import MEASURES, Series
from gaugeblock.kinds.statistics.spec import StatisticsSpec
from gaugeblock.kinds.statistics.verdict import verdict_on
from gaugeblock.kinds.table.compare import compare as compare_tables
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.run.job import Job

_MOST_OF = 0.95  # runs with adaptive steps differ a little in length


def compare(job: Job[StatisticsSpec], ledger: Ledger) -> None:
    compare_tables(as_tables(job), ledger, instead_of_pairing=partial(_compare_rows, job.spec))


def as_tables(job: Job[StatisticsSpec]) -> Job[TableSpec]:
    return replace(cast(Job[TableSpec], job), spec=job.spec.as_table())


def _compare_rows(spec: StatisticsSpec, ours: Iterable[Batch], theirs: Iterable[Batch], judge: RowJudge) -> None:
    ledger = judge.ledger
    reference, actual = (Batch.joined(list(batches), judge.columns.wanted) for batches in (ours, theirs))
    ledger.accounts.compared("row", reference=len(reference), actual=len(actual))
    if not len(reference) and not len(actual):
        return
    ledger.saw_content()
    if not len(reference) or not len(actual):
        side = "actual" if len(reference) else "reference"
        ledger.fail("nothing-compared", f"the {side} has no rows{' in the window' if spec.window else ''}")
        if len(reference):
            ledger.lose("all its rows")
        return
    ledger.rows_paired(len(reference))
    if len(actual) < _MOST_OF * len(reference):
        ledger.lose(f"{len(reference) - len(actual)} of its {len(reference)} rows")
    check_axes(reference, actual, judge.columns, ledger)
    columns = Sorting(reference, actual, judge).series()
    if columns and (unasked := [name for name in MEASURES if name not in spec.measures]):
        ledger.leave_out(f"each column's {' and '.join(unasked)}", "not among the measures")
    for samples in columns:
        # However the figures depend on each other, their chances of a false alarm add up to no more than the whole.
        _judge(samples, spec, spec.false_alarms / (len(columns) * len(spec.measures)), ledger)


def _judge(samples: Samples, spec: StatisticsSpec, chance: float, ledger: Ledger) -> None:
    reference, actual = Series(samples.reference), Series(samples.actual)
    measures = [MEASURES[name](reference) for name in spec.measures]
    tolerance = ledger.rules.tolerance(ledger.rules.of(Term(samples.name)))
    telling.tell(samples.name, verdict_on(samples.name, measures, actual, tolerance, chance), reference, actual, ledger)
