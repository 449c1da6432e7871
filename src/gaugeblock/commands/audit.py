"""`audit`: what a contract would let through. Each reference term is changed in memory and put to the judge."""

from collections.abc import Iterator

from gaugeblock.commands.sensitivity import Sensitivity, Shifts, shifts_of
from gaugeblock.commands.study import study
from gaugeblock.judge.piece import Term
from gaugeblock.names import counted
from gaugeblock.result import EXIT_CODES
from gaugeblock.run.part import Part
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Session

_LISTED_TERMS = 30


Studies = dict[Term, Sensitivity | Shifts]


def audit(session: Session) -> tuple[list[str], int]:
    """The lines, and the exit code: 1 for a weak term, and 2 for a reference that cannot be studied."""
    lines = [f"ERROR {result.quantity}: {result.message}" for check in session.problems if (result := check.make())]
    code = 2 if lines else 0
    terms = weak = 0
    for part in session.parts:
        for job in part.selected:
            told, job_code, studies = _audit_job(job, part)
            lines, code = lines + told, max(code, job_code)
            terms, weak = terms + len(studies), weak + sum(bool(each.unnoticed) for each in studies.values())
        lines += [f"UNCHECKED {part.named(name)}: {why}" for name, why in part.bundle.contract.not_validated.items()]
        lines += [f"UNCHECKED {note}" for note in part.unchecked()]
        if not part.bundle.comparisons:
            lines, code = [*lines, f"WEAK {part.bundle.document.path}: it has no comparisons"], max(code, 1)
    return [*lines, f"{counted(terms, 'term')} audited, {weak} weak"], code


def _audit_job(job: AnyJob, part: Part) -> tuple[list[str], int, Studies]:
    if job.settled and job.settled.result == "not-validated":
        return [f"UNCHECKED {job.quantity}: {job.settled.message}"], 0, {}
    if (job.reference_name is None and not job.spec.reference_names()) or job.spec.reference_in == "actual":
        return [f"NOT AUDITED {job.quantity}: it has no stored reference to change"], 0, {}
    if job.reference_name is None and not job.settled:
        return [f"NOT AUDITED {job.quantity}: it has no numbers of its own"], 0, {}
    itself = job if job.settled else job.on_its_reference()
    verdict, judged, _ = study(itself, Sensitivity)
    studies: Studies = {**judged, **shifts_of(verdict.result)}
    part.typos.remember(job, verdict)
    result = part.typos.result(job)
    if result.result == "fail":
        problem = f"the reference does not pass against itself ({result.classification}: {result.message})"
        return [f"ERROR {job.quantity}: {problem}"], EXIT_CODES[result.classification], {}
    is_weak = any(each.unnoticed for each in studies.values())
    lines = [f"{'WEAK' if is_weak else 'OK'} {job.quantity}", *(f"    {line}" for line in _described(studies))]
    if not studies:
        lines.append("    no numbers are judged; everything must be equal")
    lines += [f"    unchecked: {note}" for note in result.unchecked]
    if job.spec.skip:
        lines.append(f"    unchecked: all of it, when its skip applies ({job.spec.skip.reason})")
    return lines, int(is_weak), studies


def _described(studies: Studies) -> Iterator[str]:
    """Every weak term, and of the others the least sensitive."""
    ranked = sorted(
        studies.items(), key=lambda item: (not item[1].unnoticed, -item[1].least_scale if item[1].nonzero else 0)
    )
    shown = [item for n, item in enumerate(ranked) if n < _LISTED_TERMS or item[1].unnoticed]
    for term, each in shown:
        weakness = f"would pass if {' or '.join(each.unnoticed)}; " if each.unnoticed else ""
        within = f" ({term.within})" if term.within and not term.name.startswith(term.within) else ""
        yield f"{term.name}{within}: {weakness}{each}"
    if len(ranked) > len(shown):
        yield f"and {counted(len(ranked) - len(shown), 'more term')}, at least as sensitive"
