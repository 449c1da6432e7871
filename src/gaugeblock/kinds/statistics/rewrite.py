"""An actual as `accept` stores it, which is as it stores a table."""

from collections.abc import Iterator

from gaugeblock.kinds.statistics.compare import as_tables
from gaugeblock.kinds.statistics.spec import StatisticsSpec
from gaugeblock.kinds.table.rewrite import rewrite as rewrite_table
from gaugeblock.run.job import Job


def rewrite(job: Job[StatisticsSpec]) -> Iterator[bytes] | None:
    return rewrite_table(as_tables(job))
