"""`calibrate`: from runs that are known to be good, the tightest tolerance for each term that passes them all."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaugeblock.commands.study import Pairing, Studied, study
from gaugeblock.contract.rewrite import to_yaml
from gaugeblock.errors import GaugeblockError
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.forms.base import Peak
from gaugeblock.judge.piece import Term
from gaugeblock.names import counted
from gaugeblock.run.options import Options
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Session
from gaugeblock.vectors import Array, are_integers, as_float, errors

_ZERO = -1100  # the bin of zero: below the binary exponent of every other number
_LISTED_TERMS = 30
_WIDE = 1e-3
_BINS = 2 * -_ZERO


class Scatter:
    """A term's largest errors, by the size of the reference."""

    def __init__(self) -> None:
        self._bins: dict[int, tuple[int, float, float]] = {}  # exponent → count, largest error, largest relative error
        self.has_differing_integers = False
        self.symmetries: dict[str, Any] = {}  # of its tolerance, under which the errors were measured

    @np.errstate(all="ignore")
    def add(self, reference: Array, actual: Array, tolerance: Tolerance, peak: Peak) -> None:
        error, size = errors(reference, actual).astype(float), np.abs(as_float(reference)).astype(float)
        self.has_differing_integers |= are_integers(reference, actual) and bool(error.any())
        if tolerance.period or tolerance.up_to_sign:
            self.symmetries = tolerance.model_dump(include={"period", "up_to_sign"}, exclude_defaults=True)
        bins = np.where(size > 0, np.frexp(size)[1], _ZERO) - _ZERO
        largest, relative = np.zeros(_BINS), np.zeros(_BINS)
        np.maximum.at(largest, bins, error)
        np.maximum.at(relative, bins, np.where(error > 0, error / size, 0))
        counts = np.bincount(bins)
        for n in np.flatnonzero(counts).tolist():
            self._note(n + _ZERO, int(counts[n]), float(largest[n]), float(relative[n]))

    def _note(self, exponent: int, count: int, error: float, relative: float) -> None:
        old = self._bins.get(exponent, (0, 0.0, 0.0))
        self._bins[exponent] = old[0] + count, max(old[1], error), max(old[2], relative)

    def merge(self, other: "Scatter") -> None:
        self.has_differing_integers |= other.has_differing_integers
        self.symmetries |= other.symmetries
        for exponent, figures in other._bins.items():
            self._note(exponent, *figures)

    @property
    def is_wide(self) -> bool:
        absolute, relative = self.tightest()
        return (
            self.has_differing_integers
            or max(relative, absolute / math.ldexp(1, min(1023, max(-1000, *self._bins)))) > _WIDE
        )

    def tightest(self) -> tuple[float, float]:
        """An absolute part for the values below some size, and a relative part for the rest.

        Of all such sizes, the one that allows the least error as a share of each value, on geometric average.
        Values within round-off of zero do not vote: any tolerance is loose for them.
        """
        bins = sorted(self._bins.items())
        voters = [(math.ldexp(1, min(e, 1023)), count) for e, (count, _, _) in bins if e > max(_ZERO, bins[-1][0] - 34)]
        candidates = [
            (max((b[1] for _, b in bins[:cut]), default=0.0), max((b[2] for _, b in bins[cut:]), default=0.0))
            for cut in range(len(bins) + 1)
        ]

        def looseness(candidate: tuple[float, float]) -> tuple[float, float]:
            absolute, relative = candidate
            mean = sum(count * math.log(absolute / size + relative or 1e-300) for size, count in voters)
            return mean if relative < 1 or (not voters and not relative) else math.inf, relative

        return min(candidates, key=looseness)


def _rounded_up(value: float) -> float:
    """To two significant digits, and strictly above, so that a margin of 1 still passes."""
    if not 0 < value < math.inf:
        return value
    mantissa, exponent = f"{value:.15e}".split("e")
    return float(f"{math.floor(float(mantissa) * 10 + 1e-9) + 1}e{int(exponent) - 1}")


def calibrate(metadata: str, options: Options, runs: Sequence[str], margin: float) -> Iterator[str]:
    found: dict[tuple[str, str], dict[str | None, Scatter]] = {}  # by contract and comparison, then by name
    pairings: dict[tuple[str, str], Pairing] = {}
    remarks: dict[str, None] = {}
    for run in runs:
        session = Session(metadata, options._replace(actual_root=run))
        for result in filter(None, (check.make() for check in session.problems)):
            raise GaugeblockError(str(result.message))
        for part, job in [(each, job) for each in session.parts for job in each.selected]:
            is_skipped = job.settled is not None and job.settled.result != "fail"
            if is_skipped or job.spec.reference is None or not job.spec.can_be_calibrated:
                remarks[f"# {job.quantity} is left out: it is skipped, or has no tolerance to calibrate"] = None
                continue
            scatters = found.setdefault((str(part.bundle.document.path), job.comparison), {})
            verdict, studies, needed = _study(job, run)
            worst = verdict.result.worst_key
            pairing = pairings.setdefault((str(part.bundle.document.path), job.comparison), {})
            pairing |= {key: amount for key, amount in needed.items() if amount > pairing.get(key, 0.0)}
            if any(scatter.is_wide for scatter in studies.values()):
                cause = "more than round-off. If it is a clock or a real change, leave it out or mend it first"
                remarks[f"# CHECK {job.quantity}: the runs differ at {worst} by {cause}."] = None
            for term, scatter in studies.items():
                scatters.setdefault(_name(term), Scatter()).merge(scatter)
    if not any(found.values()) and not any(pairings.values()):
        raise GaugeblockError("there are no numbers to calibrate in these comparisons")
    yield f"# The tightest tolerances that pass {counted(len(runs), 'run')} with a margin of {margin:g}."
    yield "# Put each in place of its comparison's own, then check the result with 'gaugeblock audit'."
    yield from remarks
    for n, contract in enumerate(dict.fromkeys(contract for contract, _ in found)):
        comparisons = {
            name: _pairing_keys(pairings[path, name], margin) | _keys(scatters, len(runs), margin)
            for (path, name), scatters in found.items()
            if path == contract and (scatters or pairings[path, name])
        }
        if n:
            yield "---"
        yield f"# {contract}"
        yield from to_yaml({"comparisons": comparisons}).split("\n")[:-1]


def _study(job: AnyJob, run: str) -> Studied[Scatter]:
    studied = study(replace(job, spec=job.spec.for_calibrating()), Scatter)
    for finding in studied.verdict.result.findings:
        if finding.classification != "tolerance-failure":
            raise GaugeblockError(
                f"{run} passes under no tolerance: {job.quantity}: {finding.classification}: {finding.message}"
            )
    return studied


def _pairing_keys(pairing: Pairing, margin: float) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for (*outer, last), amount in pairing.items():
        mapping = keys
        for key in outer:
            mapping = mapping.setdefault(key, {})
        mapping[last] = _rounded_up(margin * amount)
    return keys


def _name(term: Term) -> str | None:
    """None for numbers that only the default tolerance reaches."""
    return term.family or (term.name if term.is_nameable else None)


def _keys(scatters: dict[str | None, Scatter], runs: int, margin: float) -> dict[str, object]:
    def tolerance(scatter: Scatter) -> dict[str, object]:
        seen = dict(zip(("absolute", "relative"), scatter.tightest(), strict=True))
        if not all(map(math.isfinite, seen.values())):
            raise GaugeblockError("the runs differ by more than any tolerance can state")
        stated = {key: _rounded_up(margin * value) for key, value in seen.items() if value}
        largest = " and ".join(f"{value:.2g} {key}" for key, value in seen.items() if value)
        reason = f"{margin:g} times the largest error ({largest})" if stated else "no difference"
        return {**stated, **scatter.symmetries, "reason": f"{reason} in {counted(runs, 'good run')}"}

    def breadth(name: str) -> int:
        # A JSONPath covers what is below it, a wildcard covers other names, and the first match wins.
        return -len(name) if name.startswith("$") or "*" in name else -sys.maxsize

    names = sorted((name for name in scatters if name is not None), key=breadth)
    if len(names) > _LISTED_TERMS:  # such as a long log's; the default, which is exact, takes those that never differ
        names = [name for name in names if any(scatters[name].tightest()) or scatters[name].symmetries]
        scatters = {None: Scatter(), **scatters}
    keys: dict[str, object] = {}
    if None in scatters:
        keys["tolerance"] = tolerance(scatters[None])
        keys |= {"integers": "tolerant"} if scatters[None].has_differing_integers else {}
    return keys | ({"tolerances": {name: tolerance(scatters[name]) for name in names}} if names else {})
