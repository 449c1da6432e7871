"""Planning a golden file: one job for each entry, all sharing one replay."""

from dataclasses import replace
from pathlib import Path

from gaugeblock.contract.document import Document
from gaugeblock.contract.load import Bundle
from gaugeblock.errors import ContractError, JobError
from gaugeblock.kinds.calls.golden import Golden
from gaugeblock.kinds.calls.spec import CallsSpec
from gaugeblock.result import Result
from gaugeblock.run.job import Job


def split(job: Job[CallsSpec], bundle: Bundle) -> list[Job[CallsSpec]]:
    if not job.reference.exists():
        return [job]
    try:
        golden = Document.read(Path(str(job.reference)), job.reference).require(Golden)
    except ContractError as error:
        raise JobError("upstream-contract", str(error)) from error
    shared = {"golden": golden}
    jobs = [
        replace(
            job,
            name=name,
            item=name,
            shared=shared,
            spec=job.spec.model_copy(
                update={"tolerance": golden.tolerance_of(entry, job.spec.tolerance), "nonfinite": "match-all"}
            ),
        )
        for name, entry in golden.entries.items()
    ]
    if not jobs:
        jobs = [replace(job, settled=job.failure("nothing-compared", f"{job.reference} has no entries"))]
    elif job.options.actual_root and not job.options.run:
        for each in jobs:
            each.settled = each.failure(
                "upstream-contract", f"replaying imports and executes {golden.service}; allow that with --run"
            )
    for name, reason in golden.skipped.items():
        jobs.append(skipped := replace(job, name=name))
        skipped.settled = Result(skipped.quantity, "calls", "not-validated", message=f"skipped: {reason}")
    return jobs
