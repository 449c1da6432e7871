"""`plan`: the jobs as text."""

import json
import shlex
from collections.abc import Iterator

from gaugeblock.judge.forms import Tolerance
from gaugeblock.names import counted
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Session

_TOLD_APART = {"kind", "reference", "actual", "tolerance", "tolerances", "overrides", "about", "run", "skip"}


def describe_plan(session: Session) -> tuple[list[str], list[str]]:
    """The lines, and the problems that `verify` would report before reading anything."""
    lines = list(session.notes)
    problems = [str(result.message) for check in session.problems if (result := check.make())]
    for part in session.parts:
        lines.append(f"{part.bundle.document.path} ({part.bundle.dialect.name}): {counted(len(part.selected), 'job')}")
        lines += [
            f"{part.named(name)} executes, with --run: {shlex.join(run.command)}"
            for name, run, _ in part.runs(part.selected)
        ]
        for job in part.selected:
            lines += [f"{job.quantity} kind={job.spec.kind}", *(f"    {line}" for line in _describe(job))]
            if job.settled and job.settled.result == "fail" and (job.options.actual_root or job.spec.reference_names()):
                problems.append(f"{job.quantity}: {job.settled.message}")
        lines += [
            f"{part.named(name)} is not validated: {why}" for name, why in part.bundle.contract.not_validated.items()
        ]
    return lines, problems


def _tolerance(tolerance: Tolerance | None) -> str:
    return "exact" if tolerance is None else f"{tolerance} ({tolerance.reason})" if tolerance.reason else str(tolerance)


def _describe(job: AnyJob) -> Iterator[str]:
    if job.settled and job.settled.result == "not-validated":
        yield f"not validated: {job.settled.message}"
    if job.reference_name is not None:
        yield f"reference: {job.reference}"
    for source in job.actuals:
        yield f"actual: {source if job.options.actual_root else f'ACTUAL_ROOT/{source}'}"
    yield f"tolerance: {_tolerance(job.spec.tolerance)}"
    yield from (f"tolerance of {name}: {_tolerance(each)}" for name, each in job.spec.tolerances.items())
    others = job.spec.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=_TOLD_APART, warnings=False)
    yield from (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in others.items())
