"""What a run tells beside its failures: what has moved, and how to accept a change."""

from collections.abc import Sequence

from gaugeblock.provenance.explain import how_to_accept, what_moved
from gaugeblock.result import Report, Result
from gaugeblock.run.job import Job
from gaugeblock.run.options import Options
from gaugeblock.run.part import Entry, Part
from gaugeblock.run.plan import AnyJob

_DRIFT = ("schema-mismatch", "id-mismatch", "unit-or-coordinate-mismatch", "content-mismatch", "tolerance-failure")
# A changed source or compiler explains none of these.
_NOT_OF_THE_OUTPUT = ("missing-reference-artifact", "upstream-contract", "digest-mismatch", "source-hash-mismatch")
_ROUND_OFF = 1e-4  # of single precision, or of six printed digits, with room to spare


def advise(report: Report, options: Options, failures: Sequence[tuple[Entry, Result]]) -> None:
    parts: dict[int, Part] = {}
    failed: dict[int, list[AnyJob]] = {}
    for (part, entry), result in failures:
        if part is None or result.classification in _NOT_OF_THE_OUTPUT or result.kind in (None, "provenance"):
            continue
        parts[id(part)] = part
        jobs = failed.setdefault(id(part), [])
        if not isinstance(entry, Job):
            continue
        jobs.append(entry)
        can_be_accepted = part.bundle.dialect.changed_by or not entry.spec.not_a_copy()
        if result.classification in _DRIFT and not result.lost and can_be_accepted:
            remedy = how_to_accept(part.bundle, report.metadata, options)
            if remedy and remedy not in report.remedies:
                report.remedies.append(remedy)
    if any(isinstance(job, Job) and _lacks_a_tolerance(job, result) for (_, job), result in failures):
        remedy = "'tolerance: {relative: R}' in a comparison allows round-off, and 'gaugeblock calibrate' proposes one"
        report.remedies.insert(0, f"where no tolerance is stated, numbers must be equal; {remedy}")
    for key, part in parts.items():
        report.provenance += what_moved(part.bundle, options, failed[key])


def _lacks_a_tolerance(job: AnyJob, result: Result) -> bool:
    return job.spec.tolerance is None and not job.spec.tolerances and may_be_round_off(result)


def may_be_round_off(result: Result) -> bool:
    return result.classification == "tolerance-failure" and 0 < (result.max_rel_error or 0) < _ROUND_OFF
