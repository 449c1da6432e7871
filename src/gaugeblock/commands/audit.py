"""`audit`: what a contract would let through. Each reference term is changed in memory and put to the judge."""

import math
from collections.abc import Iterator

import numpy as np

from gaugeblock.commands.study import StudyLedger
from gaugeblock.contract.base import Tolerance
from gaugeblock.judge.measure import Deviation, allowance, measure
from gaugeblock.judge.piece import Term
from gaugeblock.names import counted
from gaugeblock.provenance.check import left_unchecked
from gaugeblock.result import EXIT_CODES
from gaugeblock.run.execute.one import run_job
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Part, Session
from gaugeblock.vectors import Array, as_float

_CHANGES = {"zeroed": 0.0, "sign-flipped": -1.0}
_LISTED_TERMS = 30


class Sensitivity:
    """How one term's verdict answers to changes."""

    def __init__(self) -> None:
        self._changed = {name: Deviation() for name in _CHANGES}
        self._mse: float | None = None
        self._least_scale, self.least_error, self.most_error = math.inf, math.inf, 0.0
        self.nonzero = 0

    @np.errstate(all="ignore")
    def add(self, reference: Array, actual: Array, tolerance: Tolerance, peak: float) -> None:
        values, self._mse = as_float(reference), tolerance.mse
        for name, factor in _CHANGES.items():
            measurement = measure(
                values if reference.dtype.kind in "iuO" else reference, values * factor, tolerance, peak
            )
            self._changed[name].merge(measurement.deviation if measurement else Deviation())
        allowed = np.broadcast_to(allowance(reference, reference, tolerance, peak), len(values))
        self._least_scale = min(self._least_scale, float(np.fmin.reduce(allowed / np.abs(values), initial=math.inf)))
        self.least_error, self.most_error = min(self.least_error, allowed.min()), max(self.most_error, allowed.max())
        self.nonzero += int(np.count_nonzero(values))

    def _catches(self, deviation: Deviation) -> bool:
        return deviation.failed > 0 if self._mse is None else deviation.mse_share(self._mse) > 1

    @property
    def unnoticed(self) -> list[str]:
        return [name for name, deviation in self._changed.items() if self.nonzero and not self._catches(deviation)]

    @property
    def least_scale(self) -> float:
        """The smallest relative change of the whole term that fails."""
        return (
            self._least_scale
            if self._mse is None or not self.nonzero
            else self.most_error / self._changed["zeroed"].rms
        )

    def __str__(self) -> str:
        if not self.nonzero:
            return f"all zero in the reference; catches a value above {self.most_error:.2g}"
        if not self.most_error:
            return "exact; catches any change"
        scaled = f"catches a scaling by more than {self.least_scale:.2g}" if self.least_scale else "catches any scaling"
        if self._mse is not None:
            return f"{scaled}, or an rms error above {self.most_error:.2g}"
        blind = self.nonzero - self._changed["zeroed"].failed
        zeroed = f"; {blind} of {self.nonzero} values could each be zeroed unnoticed" if blind else ""
        span = " to ".join(dict.fromkeys(f"{error:.2g}" for error in (self.least_error, self.most_error)))
        return f"{scaled}; one value may be off by {span}{zeroed}"


def audit(session: Session) -> tuple[list[str], int]:
    """The lines, and the exit code: 1 for a weak term, and 2 for a reference that cannot be studied."""
    lines = [f"ERROR {result.quantity}: {result.message}" for check in session.problems if (result := check.make())]
    code, terms, weak = 2 * bool(lines), 0, 0
    for part in session.parts:
        for job in part.selected:
            told, job_code, studies = _audit_job(job, part)
            lines, code = lines + told, max(code, job_code)
            terms, weak = terms + len(studies), weak + sum(bool(study.unnoticed) for study in studies.values())
        lines += [f"UNCHECKED {part.named(name)}: {why}" for name, why in part.bundle.contract.not_validated.items()]
        lines += [f"UNCHECKED {note}" for note in left_unchecked(part.bundle, session.options)]
        if not part.bundle.comparisons:
            lines, code = [*lines, f"WEAK {part.bundle.document.path}: it has no comparisons"], max(code, 1)
    return [*lines, f"{counted(terms, 'term')} audited, {weak} weak"], code


def _audit_job(job: AnyJob, part: Part) -> tuple[list[str], int, dict[Term, Sensitivity]]:
    if job.settled and job.settled.result == "not-validated":
        return [f"UNCHECKED {job.quantity}: {job.settled.message}"], 0, {}
    if (job.reference_name is None and not job.spec.reference_names()) or job.spec.reference_in == "actual":
        return [f"NOT AUDITED {job.quantity}: it has no stored reference to change"], 0, {}
    if job.reference_name is None and not job.settled:
        return [f"NOT AUDITED {job.quantity}: it has no numbers of its own"], 0, {}
    itself = job if job.settled else job.on_its_reference()
    verdict = run_job(itself, ledger := StudyLedger(itself.spec, Sensitivity))
    part.typos.remember(job, verdict)
    result = part.typos.result(job)
    if result.result == "fail":
        problem = f"the reference does not pass against itself ({result.classification}: {result.message})"
        return [f"ERROR {job.quantity}: {problem}"], EXIT_CODES[result.classification], {}
    studies = ledger.studies
    is_weak = any(study.unnoticed for study in studies.values())
    lines = [f"{'WEAK' if is_weak else 'OK'} {job.quantity}", *(f"    {line}" for line in _described(studies))]
    lines += ["    no numbers are judged; everything must be equal"] * (not studies)
    lines += [f"    unchecked: {note}" for note in result.unchecked]
    if job.spec.skip:
        lines.append(f"    unchecked: all of it, when its skip applies ({job.spec.skip.reason})")
    return lines, int(is_weak), studies


def _described(studies: dict[Term, Sensitivity]) -> Iterator[str]:
    """Every weak term, and of the others the least sensitive."""
    ranked = sorted(
        studies.items(), key=lambda item: (not item[1].unnoticed, -item[1].least_scale if item[1].nonzero else 0)
    )
    shown = [item for n, item in enumerate(ranked) if n < _LISTED_TERMS or item[1].unnoticed]
    for term, study in shown:
        weakness = f"would pass if {' or '.join(study.unnoticed)}; " if study.unnoticed else ""
        yield f"{term.name}{f' ({term.within})' if term.within else ''}: {weakness}{study}"
    if len(ranked) > len(shown):
        yield f"and {counted(len(ranked) - len(shown), 'more term')}, at least as sensitive"
