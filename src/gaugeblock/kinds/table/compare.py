"""The `table` kind."""

from collections.abc import Generator
from contextlib import closing

from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.batch import Batch, Table, TextInNumbersError
from gaugeblock.formats.tables import open_table
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.table.columns import Columns, expected_names
from gaugeblock.kinds.table.keys import CollisionError, Keys
from gaugeblock.kinds.table.lockstep import align
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.table.surroundings import compare_surroundings
from gaugeblock.run.job import Job

Batches = Generator[Batch, None, None]


def compare(job: Job[TableSpec], ledger: Ledger) -> None:
    """Stream on what the heads suggest. If the rest proves that wrong, start again knowing better."""
    spec = job.spec
    reference = open_table(job.reference, spec.reference_reading, expected_names(spec))
    renamed = {theirs: ours for ours, theirs in spec.rename.items()}
    expected = [renamed.get(name, name) for name in expected_names(spec) or reference.names[:20] * reference.has_names]
    parts = [open_table(source, spec.read, expected) for source in job.actuals]
    for table in (reference, *parts):
        table.ignorable = spec.ignore_lines
    text, fractional, salt, surveyed = dict(reference.known_text), set[str](), 0, False
    while True:
        columns = Columns(spec, reference, parts, text, ledger)
        judge = RowJudge(columns, fractional, job.replacements, ledger)
        try:
            _compare_rows(job, reference, parts, columns, judge, salt, ledger)
            if not judge.judged_fractions_as_integers():
                return
            fractional = judge.fractional
        except TextInNumbersError as error:
            found = {} if surveyed else reference.find_text(columns.numeric_by_content)
            if not found:
                ledger.lost.append(f"the numbers of column {error.column}")
                raise
            text, surveyed = text | found, True
        except CollisionError:
            salt += 1
        ledger.reset()


def _compare_rows(
    job: Job[TableSpec],
    reference: Table,
    parts: list[Table],
    columns: Columns,
    judge: RowJudge,
    salt: int,
    ledger: Ledger,
) -> None:
    ledger.terms_need_numbers = True
    keys = Keys(columns, reference, salt, ledger)

    def reference_rows() -> Batches:
        batches = (keys.stamped(batch) for batch in reference.batches(columns.wanted))
        return ahead(batches) if reference.is_large else batches

    def part_rows(part: Table) -> Batches:
        batches = (judge.with_placeholders(batch) for batch in columns.batches_of(part))
        return ahead(batches) if part.is_large else batches

    asides = None
    if len(parts) > 1:
        from gaugeblock.kinds.table.parts import Restart

        restart = Restart(parts, part_rows, judge, job)
        actual_rows, asides = restart.batches, restart.asides
    else:

        def actual_rows() -> Batches:
            return part_rows(parts[0])

    with closing(reference_rows()) as first, closing(actual_rows()) as second:
        if columns.interpolated:
            from gaugeblock.kinds.table.interpolate import interpolate

            interpolate(
                Batch.joined(list(first), columns.wanted), Batch.joined(list(second), columns.wanted), keys, judge
            )
        else:
            align(first, second, keys, judge)
    if not columns.interpolated:
        keys.refuse_repeats(reference_rows, actual_rows, reference.label, parts[0].label)
    compare_surroundings(job, reference, parts[0], parts[0].asides if asides is None else asides, ledger)
