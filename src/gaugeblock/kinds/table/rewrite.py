"""An actual table as `accept` stores it."""

from collections.abc import Iterator

from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.text.rewrite import rewrite as rewrite_lines
from gaugeblock.run.job import Job


def rewrite(job: Job[TableSpec]) -> Iterator[bytes] | None:
    return rewrite_lines(job)
