"""Telling what `read.start`, `end` and `skip_rows` leave out."""

from gaugeblock.contract.comparison import Comparison
from gaugeblock.evidence.ledger import Ledger
from gaugeblock.job import Job
from gaugeblock.read.lines import has_further_part, outside_window


def note_window(job: Job[Comparison], ledger: Ledger) -> None:
    read = job.spec.reference_reading
    if cut := outside_window(read) or outside_window(job.spec.read):
        ledger.leave_out("the rest of the file", cut)
    if has_further_part(job.reference, read):
        remedy = "set 'read.occurrence' to 'all', or to 1 if that is meant"
        ledger.hints.append(f"read.start matches again, and only the first part was compared; {remedy}")
