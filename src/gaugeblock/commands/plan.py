"""`plan`: the jobs as text."""

import json
from collections.abc import Iterator

from gaugeblock.contract.load import Bundle
from gaugeblock.judge.forms import Tolerance
from gaugeblock.names import counted
from gaugeblock.run.part import Part
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Session
from gaugeblock.shell import command_line

_TOLD_APART = {"kind", "reference", "actual", "tolerance", "tolerances", "overrides", "about", "run", "skip"}


def describe_plan(session: Session) -> tuple[list[str], list[str]]:
    """The lines, and the problems that `verify` would report before reading anything."""
    lines = list(session.notes)
    problems = [str(result.message) for check in session.problems if (result := check.make())]
    for part in session.parts:
        lines.append(f"{part.bundle.document.path} ({part.bundle.dialect.name}): {counted(len(part.selected), 'job')}")
        lines += _describe_bundle(part)
        lines += [
            f"{part.named(name)} executes, with --run: {command_line(run.command)}"
            for name, run, _ in part.runs(part.selected)
        ]
        for job in part.selected:
            lines += [f"{job.quantity} kind={job.spec.kind}", *(f"    {line}" for line in _describe(job, part.bundle))]
            if job.settled and job.settled.result == "fail" and (job.options.actual_root or job.spec.reference_names()):
                problems.append(f"{job.quantity}: {job.settled.message}")
        lines += [
            f"{part.named(name)} is not validated: {why}" for name, why in part.bundle.contract.not_validated.items()
        ]
        for name in dict.fromkeys(job.comparison for job in part.selected):
            left_out = part.left_out[name]
            lines += [f"{part.named(name)} leaves out {file}: exclude" for file in left_out.excluded]
            lines += [f"{part.named(name)} leaves out {file}: unmatched_actuals" for file in left_out.unmatched]
    return lines, problems


def _describe_bundle(part: Part) -> Iterator[str]:
    bundle = part.bundle
    yield from (f"    extends: {document.path}" for document in bundle.shared)
    if bundle.variant:
        yield f"    variant: {bundle.variant}"
    elif part.options.variant:
        yield f"    variant: none, since it does not declare {part.options.variant!r}"


def _tolerance(tolerance: Tolerance | None) -> str:
    return "exact" if tolerance is None else f"{tolerance} ({tolerance.reason})" if tolerance.reason else str(tolerance)


def _describe(job: AnyJob, bundle: Bundle) -> Iterator[str]:
    """Where a value may come from several places, each says which."""
    origins = bundle.layers.origins(job.comparison, job.overrides) if bundle.shared or bundle.variant else {}
    for key, line in _values(job):
        yield f"{line}  (from {origins[key].place()})" if key in origins else line
    if "kind" in origins:
        yield f"kind: {job.spec.kind}  (from {origins['kind'].place()})"


def _values(job: AnyJob) -> Iterator[tuple[str, str]]:
    """Each line with its key."""
    if job.settled and job.settled.result == "not-validated":
        yield "skip", f"not validated: {job.settled.message}"
    if job.reference_name is not None:
        yield "reference", f"reference: {job.reference}"
    for source in job.actuals:
        yield "actual", f"actual: {source if job.options.actual_root else f'ACTUAL_ROOT/{source}'}"
    yield "tolerance", f"tolerance: {_tolerance(job.spec.tolerance)}"
    yield from (
        ("tolerances", f"tolerance of {name}: {_tolerance(each)}") for name, each in job.spec.tolerances.items()
    )
    others = job.spec.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=_TOLD_APART, warnings=False)
    yield from ((key, f"{key}: {json.dumps(value, ensure_ascii=False)}") for key, value in others.items())
