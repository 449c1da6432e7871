"""The tolerances that good runs call for in one comparison, for `calibrate` and `init`."""

import math
import sys
from dataclasses import dataclass, field, replace
from typing import Any

from gaugeblock.commands.scatter import Scatter
from gaugeblock.commands.sensitivity import Sensitivity
from gaugeblock.commands.study import Pairing, study
from gaugeblock.errors import GaugeblockError
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.growth import follows, tenfold_rows
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds import attempts
from gaugeblock.names import counted
from gaugeblock.run.execute.one import Verdict
from gaugeblock.run.plan import AnyJob

WHEN_WITHHELD = (
    "Where runs part for good, as chaotic ones do, compare their first steps under a 'window' and the rest as "
    "'kind: statistics'. Leave out a clock, and give a coordinate that wraps its 'period'. For noise around zero, "
    "state the tolerance yourself."
)
WHEN_WIDE = "Leave out a clock, and mend a real change first. For a chaotic run, see 'window' and 'kind: statistics'."
_LISTED_TERMS = 30
_LISTED_WITHHELD = 5

Name = str | None  # under `tolerances`; None for numbers that only the default tolerance reaches
Stated = dict[str, Any]


@dataclass
class Proposal:
    keys: dict[str, Any]
    withheld: list[str] = field(default_factory=list)  # a sentence for each tolerance that would check nothing


class Calibration:
    def __init__(self) -> None:
        self.scatters: dict[Name, Scatter] = {}
        self._pairing: Pairing = {}
        self._jobs: dict[str, AnyJob] = {}  # one for each reference
        self._chaotic: dict[Name, str] = {}  # each with one of its terms
        self.wide: dict[str, str | None] = {}  # quantities that differ by more than round-off, and where

    @property
    def has_numbers(self) -> bool:
        return bool(self.scatters or self._pairing)

    def learn(self, job: AnyJob) -> Verdict:
        """From one file of one good run."""
        job = replace(job, spec=job.spec.for_calibrating())
        verdict, studies, needed = study(job, Scatter)
        self._jobs.setdefault(job.quantity, job)
        self._pairing |= {key: amount for key, amount in needed.items() if amount > self._pairing.get(key, 0.0)}
        if any(scatter.is_wide for scatter in studies.values()):
            self.wide.setdefault(job.quantity, verdict.result.worst_key)
            wide = (term for term in _chaotic_terms(job) if term in studies and studies[term].is_wide)
            self._chaotic |= {_name(term): term.name for term in wide}
        for term, scatter in studies.items():
            self.scatters.setdefault(_name(term), Scatter()).merge(scatter)
        return verdict

    def proposal(self, runs: int, margin: float, least: Stated | None = None) -> Proposal:
        """`least` is a default tolerance that stays, so that only the terms that need more get one of their own."""
        stated = {name: _tolerance(scatter, runs, margin, least or {}) for name, scatter in self.scatters.items()}
        if least is None:
            needy = [name for name, scatter in self.scatters.items() if any(scatter.tightest())]
        else:
            needy = [name for name, scatter in self.scatters.items() if margin * scatter.share > 1]
        withheld = self._weak(stated, needy) if needy else {}
        for name in (name for name in self._chaotic if name in needy):
            why = "diverges exponentially from round-off, so a tolerance would only measure how far chaos goes"
            withheld.setdefault(name, f"{self._chaotic[name]} {why}")
        if least is not None and (None not in needy or None in withheld):
            stated = {name: stated[name] for name in needy}
        elif least is None and len(stated) > _LISTED_TERMS and None not in needy:
            # Too many to list, as in a long log. Those that never differ are left to an exact default.
            kept = {name: each for name, each in stated.items() if name in needy or self.scatters[name].symmetries}
            stated = {None: _tolerance(Scatter(), runs, margin, {}), **kept}
        keys = self._keys({name: each for name, each in stated.items() if name not in withheld})
        return Proposal(_pairing_keys(self._pairing, margin) | keys, first_few(list(withheld.values())))

    def _keys(self, stated: dict[Name, Stated]) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        if None in stated:
            keys["tolerance"] = stated[None]
            if None in self.scatters and self.scatters[None].has_differing_integers:
                keys["integers"] = "tolerant"
        if names := sorted((name for name in stated if name is not None), key=_breadth):
            keys["tolerances"] = {name: stated[name] for name in names}
        return keys

    def _weak(self, stated: dict[Name, Stated], needy: list[Name]) -> dict[Name, str]:
        """Those of the needy terms that `audit` would call weak under these tolerances."""
        keys = self._keys(stated)
        # Unchecked, since one that a contract would refuse, such as half a period, is to be found weak.
        keys["tolerance"] = Tolerance.model_construct(**keys.get("tolerance", {}))
        keys["tolerances"] = {
            name: Tolerance.model_construct(**each) for name, each in keys.get("tolerances", {}).items()
        }
        weak: dict[Name, str] = {}
        for job in self._jobs.values():
            audited = replace(job, spec=job.spec.model_copy(update=keys)).on_its_reference()
            for term, sensitivity in study(audited, Sensitivity).terms.items():
                if sensitivity.unnoticed and (name := _name(term)) in needy:
                    amounts = _amounts({key: stated[name].get(key) for key in ("absolute", "relative")})
                    changes = " or ".join(sensitivity.unnoticed)
                    needer, passer = ("the default tolerance", f"{term.name} ") if name is None else (term.name, "")
                    why = f"{needer} would need {amounts}, and {passer}would then pass if {changes}"
                    weak.setdefault(name, why)
        return weak


def first_few(lines: list[str]) -> list[str]:
    if len(lines) <= _LISTED_WITHHELD:
        return lines
    return [*lines[: _LISTED_WITHHELD - 1], f"and {len(lines) - _LISTED_WITHHELD + 1} more"]


def _chaotic_terms(job: AnyJob) -> list[Term]:
    ledger, _ = attempts.compare(job, Ledger)
    _, by_term = ledger.failing_series(_LISTED_TERMS) or (0, {})
    leaders = {term: series for term, series in by_term.items() if tenfold_rows(series)}
    return [
        term
        for term, series in by_term.items()
        if term in leaders or any(follows(series, each) for each in leaders.values())
    ]


def _name(term: Term) -> Name:
    return term.family or (term.name if term.is_nameable else None)


def _breadth(name: str) -> int:
    """A JSONPath covers what is below it, a wildcard covers other names, and the first match wins."""
    return -len(name) if name.startswith("$") or "*" in name else -sys.maxsize


def _tolerance(scatter: Scatter, runs: int, margin: float, least: Stated) -> Stated:
    seen = dict(zip(("absolute", "relative"), scatter.tightest(), strict=True))
    if not all(map(math.isfinite, seen.values())):
        raise GaugeblockError("the runs differ by more than any tolerance can state")
    amounts = {key: max(_rounded_up(margin * value), least.get(key, 0)) for key, value in seen.items()}
    reason = "no difference"
    if any(seen.values()):
        reason = f"{margin:g} times the largest error ({_amounts(seen)})"
    reason += f" in {counted(runs, 'good run')}"
    for key, unit in scatter.last_digit().items() if any(seen.values()) else ():
        if unit > amounts[key]:
            amounts[key], reason = _rounded_up(unit), f"{reason}, and one unit of the last printed digit"
    stated = {key: amount for key, amount in amounts.items() if amount}
    return {**stated, **scatter.symmetries, "reason": reason}


def _amounts(amounts: Stated) -> str:
    return " and ".join(f"{value:.2g} {key}" for key, value in amounts.items() if value)


def _pairing_keys(pairing: Pairing, margin: float) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for (*outer, last), amount in pairing.items():
        mapping = keys
        for key in outer:
            mapping = mapping.setdefault(key, {})
        mapping[last] = _rounded_up(margin * amount)
    return keys


def _rounded_up(value: float) -> float:
    """To two significant digits, and strictly above, so that a margin of 1 still passes."""
    if not 0 < value < math.inf:
        return value
    mantissa, exponent = f"{value:.15e}".split("e")
    return float(f"{math.floor(float(mantissa) * 10 + 1e-9) + 1}e{int(exponent) - 1}")
