"""Most reruns write the very same bytes. Those are parsed once, and then judged against themselves as usual."""

from gaugeblock.contract.comparison import Comparison
from gaugeblock.limits import MIB
from gaugeblock.run.job import Job
from gaugeblock.storage.memory import Value


def reads_alike(job: Job[Comparison], most_bytes: float = float("inf")) -> bool:
    first, second = job.reference, job.actual
    if len(job.actuals) > 1 or job.spec.reference_read or first.suffix != second.suffix:
        return False
    if any(isinstance(each, Value) or each.is_folder() for each in (first, second)):
        return False
    if not 0 < first.size() == second.size() <= most_bytes:
        return False
    with first.open() as ours, second.open() as theirs:
        while block := ours.read(MIB):
            if block != theirs.read(MIB):
                return False
        if theirs.read(1):
            return False
    return not job.named_files(first) and not job.named_files(second)
