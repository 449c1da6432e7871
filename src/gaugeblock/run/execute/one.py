"""Running one job. Whatever goes wrong becomes a classified result."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.errors import JobError, describe
from gaugeblock.judge.assumptions import Assumptions
from gaugeblock.result import Result
from gaugeblock.run.plan import AnyJob
from gaugeblock.storage.source import Source
from gaugeblock.storage.streams import close_abandoned

if TYPE_CHECKING:
    from gaugeblock.judge.ledger import Ledger

_States = dict[Source, tuple[int, ...] | None]


class Verdict(NamedTuple):
    """A result, and the contract's names (key, name) that matched nothing in this job's files."""

    result: Result
    unmatched: frozenset[tuple[str, str]] = frozenset()
    names: tuple[str, ...] = ()  # some that the files do have, if any is unmatched


def run_batch(jobs: Sequence[AnyJob]) -> list[Verdict]:
    return [run_job(job) for job in jobs]


def lost(job: AnyJob, why: str) -> Verdict:
    return Verdict(job.failure("environment", f"the worker that ran this job was lost ({why}); run it again"))


def run_job(job: AnyJob, new_ledger: Callable[[Comparison, Assumptions], Ledger] | None = None) -> Verdict:
    if job.settled:
        return Verdict(job.settled)
    verdict = _compared(job, new_ledger)
    close_abandoned([source.path for source in job.inputs])
    if os.name == "nt" and verdict.result.classification == "environment":
        gc.collect()  # there a mapped file cannot be replaced either, and libraries map files that we never see
    return verdict


def _compared(job: AnyJob, new_ledger: Callable[[Comparison, Assumptions], Ledger] | None) -> Verdict:
    from gaugeblock.judge.ledger import Ledger  # numpy is loaded only once there is something to compare
    from gaugeblock.kinds.attempts import compare, illustrate

    try:
        states = _checked_inputs(job)
        ledger, is_finished = compare(job, new_ledger or Ledger)
        for source, state in states.items():
            if source.state() != state and not source.is_folder():
                ledger.fail("environment", f"{source} changed while it was read; wait for the run to end")
                is_finished = False
        result = ledger.result(job.quantity, is_finished, with_plots=job.options.illustrate)
        if result.result == "fail" and new_ledger is None:
            illustrate(job, result)
    except JobError as error:
        return Verdict(_cut_short(job, Result.failure(job.quantity, job.spec.kind, error.finding)))
    except Exception as error:
        if os.environ.get("GAUGEBLOCK_TRACEBACK") and not isinstance(error, OSError | MemoryError):
            raise
        files = " and ".join(map(str, job.inputs))
        problem = describe(error) if getattr(error, "filename", None) else f"cannot compare {files}: {describe(error)}"
        return Verdict(_cut_short(job, job.failure("environment", problem)))
    if not is_finished:
        return Verdict(_cut_short(job, result))
    unmatched = frozenset(job.spec.must_match() - ledger.rules.matched)
    return Verdict(result, unmatched, ledger.rules.some_names() if unmatched else ())


def _cut_short(job: AnyJob, result: Result) -> Result:
    """Nobody knows what else the reference holds that the actual lacks."""
    with suppress(OSError, JobError):
        if job.reference_name is not None and job.reference.exists() and job.reference.size():
            result.lost.append("whatever the reference holds beyond the fault")
    return result


def _checked_inputs(job: AnyJob) -> _States:
    """The state of each file that the job reads. All must exist, and the two sides may share none."""
    references: _States = {}
    actuals: _States = {}
    if job.reference_name is not None:
        references = _states(job, job.reference, is_stored=job.spec.reference_in == "reference")
    for source in job.actuals:
        actuals |= _states(job, source, is_stored=False)
    by_state = {} if job.against_itself else {state: source for source, state in references.items()}
    for source, state in actuals.items():
        if state in by_state and any(source.is_same_file(each) for each in references if references[each] == state):
            raise JobError("nothing-compared", f"{source} is the reference itself; check --actual-root")
    return references | actuals


def _states(job: AnyJob, file: Source, is_stored: bool) -> _States:
    states = {source: source.state() for source in (file, *job.named_files(file))}
    for source, state in states.items():
        if state is None or (source.root.inside is not None and not source.exists()):
            absent = f"{source} does not exist" if source is file else f"{file} names {source}, which does not exist"
            if is_stored:
                raise JobError("missing-reference-artifact", f"{absent}; {_for_a_missing_reference(job)}")
            raise JobError("missing-generated-output", f"{absent}; {_for_a_missing_output(source)}")
    return states


def _for_a_missing_reference(job: AnyJob) -> str:
    if job.options.reference_root is not None:  # as in `diff`, where there is nothing to accept
        return "check the reference's path"
    return "restore it, or create it with 'gaugeblock accept'"


def _for_a_missing_output(source: Source) -> str:
    if source.root.inside is None and not os.path.isdir(source.root.path):
        return f"there is no folder {source.root}, so check that the run was made, and the path of its output"
    return "check that the run wrote it, and under this name"
