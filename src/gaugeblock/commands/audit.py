"""`audit`: what a contract would let through. Each reference term is changed in memory and put to the judge."""

import math
from collections.abc import Iterator

import numpy as np

from gaugeblock.commands.shifts import Shifts, shifts_of
from gaugeblock.commands.study import study
from gaugeblock.judge.deviation import Deviation
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.forms.base import Accumulator, Peak
from gaugeblock.judge.measure import allowance, measure
from gaugeblock.judge.piece import Term
from gaugeblock.names import counted
from gaugeblock.result import EXIT_CODES
from gaugeblock.run.part import Part
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Session
from gaugeblock.vectors import Array, as_float

_CHANGES = {"zeroed": 0.0, "sign-flipped": -1.0}
_LISTED_TERMS = 30


class Sensitivity:
    """How one term's verdict answers to changes."""

    def __init__(self) -> None:
        self._changed = {name: Deviation() for name in _CHANGES}
        self._as_wholes: dict[str, Accumulator] = {}  # under a form that judges whole terms
        self._least_scale, self.least_error, self.most_error = math.inf, math.inf, 0.0
        self.nonzero = 0
        self._may_flip = False

    @np.errstate(all="ignore")
    def add(self, reference: Array, actual: Array, tolerance: Tolerance, peak: Peak) -> None:
        values, self._may_flip = as_float(reference), bool(tolerance.up_to_sign)
        unchanged = values if reference.dtype.kind in "iuO" else reference
        for name, factor in _CHANGES.items():
            measurement = measure(unchanged, values * factor, tolerance, peak)
            if measurement is None:
                continue
            self._changed[name].merge(measurement.deviation)
            if tolerance.form.judges_whole_terms:
                figures = tolerance.form.accumulate(unchanged, values * factor, measurement.deviation)
                if self._as_wholes.setdefault(name, figures) is not figures:
                    self._as_wholes[name].merge(figures)
        allowed = np.broadcast_to(allowance(reference, reference, tolerance, peak), len(values))
        self._least_scale = min(self._least_scale, float(np.fmin.reduce(allowed / np.abs(values), initial=math.inf)))
        self.least_error, self.most_error = min(self.least_error, allowed.min()), max(self.most_error, allowed.max())
        self.nonzero += int(np.count_nonzero(values))

    def _catches(self, change: str) -> bool:
        if self._as_wholes:
            return self._as_wholes[change].share() > 1
        return self._changed[change].failed > 0

    @property
    def unnoticed(self) -> list[str]:
        return [change for change in _CHANGES if self.nonzero and not self._catches(change)]

    @property
    def least_scale(self) -> float:
        """The smallest relative change of the whole term that fails."""
        if self._as_wholes and self.nonzero:
            return self.most_error / self._changed["zeroed"].rms
        return self._least_scale

    def __str__(self) -> str:
        return f"may flip its sign; otherwise {self._described()}" if self._may_flip else self._described()

    def _described(self) -> str:
        if not self.nonzero:
            return f"all zero in the reference; catches a value above {self.most_error:.2g}"
        if not self.most_error:
            return "exact; catches any change"
        scaled = f"catches a scaling by more than {self.least_scale:.2g}" if self.least_scale else "catches any scaling"
        if self._as_wholes:
            return f"{scaled}, or an rms error above {self.most_error:.2g}"
        blind = self.nonzero - self._changed["zeroed"].failed
        zeroed = f"; {blind} of {self.nonzero} values could each be zeroed unnoticed" if blind else ""
        span = " to ".join(dict.fromkeys(f"{error:.2g}" for error in (self.least_error, self.most_error)))
        return f"{scaled}; one value may be off by {span}{zeroed}"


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
