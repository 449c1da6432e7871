"""Running one job. Whatever goes wrong becomes a classified result."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from gaugeblock.errors import JobError, describe
from gaugeblock.kinds import find_kind
from gaugeblock.result import Result
from gaugeblock.run.plan import AnyJob

if TYPE_CHECKING:
    from gaugeblock.judge.ledger import Ledger


class Verdict(NamedTuple):
    """A result, and the contract's names (key, name) that matched nothing in this job's files."""

    result: Result
    unmatched: frozenset[tuple[str, str]] = frozenset()


def run_batch(jobs: Sequence[AnyJob]) -> list[Verdict]:
    return [run_job(job) for job in jobs]


def lost(job: AnyJob, why: str) -> Verdict:
    return Verdict(job.failure("environment", f"the worker that ran this job was lost ({why}); run it again"))


def run_job(job: AnyJob, ledger: Ledger | None = None) -> Verdict:
    if job.settled:
        return Verdict(job.settled)
    from gaugeblock.judge.ledger import Ledger

    ledger = ledger or Ledger(job.spec)
    try:
        _compare(job, ledger, find_kind(job.spec.kind).function("compare"))
        result = ledger.result(job.quantity)
    except JobError as error:
        ledger.fail(error.finding.classification, error.finding.message)
        return Verdict(_cut_short(job, ledger.result(job.quantity, finished=False)))
    except Exception as error:
        if os.environ.get("GAUGEBLOCK_TRACEBACK") and not isinstance(error, OSError):
            raise
        files = " and ".join(map(str, job.inputs))
        problem = describe(error) if getattr(error, "filename", None) else f"cannot compare {files}: {describe(error)}"
        return Verdict(_cut_short(job, job.failure("environment", problem)))
    declared = {(key, name) for key, names in job.spec.declared_names().items() for name in names}
    return Verdict(result, frozenset(declared - ledger.rules.matched))


def _cut_short(job: AnyJob, result: Result) -> Result:
    """Nobody knows what else the reference holds that the actual lacks."""
    with suppress(OSError, JobError):
        if job.reference_name is not None and job.reference.exists() and job.reference.size():
            result.lost.append("whatever the reference holds beyond the fault")
    return result


def _compare(job: AnyJob, ledger: Ledger, compare: Callable[..., None]) -> None:
    inputs = job.inputs
    states = [source.state() for source in inputs]
    for source, state in zip(inputs, states, strict=True):
        if state is None or (source.root.inside is not None and not source.exists()):
            if source is inputs[0] and job.reference_name is not None and job.spec.reference_in == "reference":
                raise JobError("missing-reference-artifact", f"{source} does not exist; restore it or 'accept' one")
            raise JobError("missing-generated-output", f"{source} does not exist; check the run and --actual-root")
    if job.reference_name is not None and not job.against_itself:
        for source, state in zip(inputs[1:], states[1:], strict=True):
            if state == states[0] and source.is_same_file(inputs[0]):
                raise JobError("nothing-compared", f"{source} is the reference itself; check --actual-root")

    compare(job, ledger)
    if ledger.peaks_moved:
        ledger.reset()
        compare(job, ledger)
    for source, state in zip(inputs, states, strict=True):
        if source.state() != state and not source.is_folder():
            raise JobError("environment", f"{source} changed while it was read; wait for the run to end")
