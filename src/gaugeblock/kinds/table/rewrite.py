"""An actual table as `accept` stores it. A column of numbers stays one."""

from collections.abc import Iterator
from contextlib import suppress

from gaugeblock.errors import GaugeblockError, JobError
from gaugeblock.formats.batch import Table, read_table
from gaugeblock.kinds.table.columns import expected_names
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.text.rewrite import as_file, placeholders_for, sparing_numbers
from gaugeblock.limits import MIB
from gaugeblock.names import find_name, listing
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job
from gaugeblock.storage.source import Source


def rewrite(job: Job[TableSpec]) -> Iterator[bytes] | None:
    placeholders = placeholders_for(job)
    return _rewritten(job, placeholders) if placeholders else None


def _rewritten(job: Job[TableSpec], placeholders: Placeholders) -> Iterator[bytes]:
    numeric = _numeric_columns(job)

    def numbers_in(file: Source) -> Iterator[str]:
        table = _read(job, file)
        for batch in table.batches({name: True for name in numeric if name in table.names}):
            yield from (str(batch.cell(name, row)) for name in batch.columns for row in range(len(batch)))

    with as_file(job, sparing_numbers(job, placeholders, numbers_in)) as file:
        if spoiled := _text_among(job, file, numeric):
            problem = f"a placeholder would be written into the numbers of {listing(spoiled)}"
            raise GaugeblockError(f"cannot accept {job.quantity}: {problem}; make 'replace' more specific")
        with file.open() as stream:
            yield from iter(lambda: stream.read(MIB), b"")


def _read(job: Job[TableSpec], file: Source) -> Table:
    table = read_table(file, job.spec.read, expected_names(job.spec))
    table.ignorable = job.spec.ignore_lines
    return table


def _numeric_columns(job: Job[TableSpec]) -> list[str]:
    """Those that hold no text in the actual, nor in the reference so far. Keys and labels are text."""
    spec = job.spec
    try:
        names = _read(job, job.actual).names
    except JobError:
        return []  # accept goes on to say that it would not pass
    keys = [key for key in spec.key_columns if key not in spec.key_tolerances]
    text = {find_name(name, names) for name in (*keys, spec.unit_column, spec.coordinate_system_column) if name}
    for file in (job.actual, job.reference):
        text.update(_text_among(job, file, names) if file.exists() else ())
    return [name for name in names if name not in text]


def _text_among(job: Job[TableSpec], file: Source, names: list[str]) -> list[str]:
    with suppress(JobError):
        table = _read(job, file)
        return list(table.find_text([name for name in names if name in table.names]))
    return []
