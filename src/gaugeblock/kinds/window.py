"""Telling what `read.start`, `end` and `skip_rows` leave out."""

from gaugeblock.contract.comparison import Comparison
from gaugeblock.formats.lines import has_further_part, outside_window
from gaugeblock.judge.ledger import Ledger
from gaugeblock.run.job import Job


def note_window(job: Job[Comparison], ledger: Ledger) -> None:
    read = job.spec.reference_reading
    if cut := outside_window(read) or outside_window(job.spec.read):
        ledger.leave_out("the rest of the file", cut)
    remedy = "set 'read.occurrence' to 'all', or to 1 if that is meant"
    hint = f"read.start matches again, and only the first part was compared; {remedy}"
    if has_further_part(job.reference, read):
        ledger.hints.append(hint)
    elif longer := next((actual for actual in job.actuals if has_further_part(actual, job.spec.read)), None):
        if read.start and read.end:
            # A solver that appends to its log leaves the old run first, and that one would pass for the new.
            problem = f"{longer}: read.start matches again, but not in the reference; was a run appended to an old one?"
            ledger.fail("schema-mismatch", f"{problem} If not, {remedy}")
        else:
            ledger.hints.append(hint)
