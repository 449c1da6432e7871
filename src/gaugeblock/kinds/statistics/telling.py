"""Putting one column's verdict into words and pictures."""

import math

import numpy as np

from gaugeblock.figures import Course, Courses, Estimate
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.statistics.measures import Series
from gaugeblock.kinds.statistics.memory import LEAST_SAMPLES
from gaugeblock.kinds.statistics.verdict import Shortfall, Verdict, is_frozen
from gaugeblock.names import counted

_STRETCHES = 190
_UNLIKE_MEMORY = 3
_HARDLY_ANY = 10  # so few independent samples only show that the memory is about as long as the run, or longer
_SETTLED = 6  # standard deviations of the rest


def tell(name: str, verdict: Verdict, reference: Series, actual: Series, ledger: Ledger) -> None:
    for estimate in verdict.estimates:
        ledger.estimates.add(estimate, _difference(estimate))
    if verdict.shortfall:
        ledger.fail("nothing-compared", _too_few(name, verdict.shortfall, reference, actual))
    if verdict.has_records:
        ledger.leave_out(f"how far {name} goes beyond the reference's range", "the reference's heavy tails allow it")
    share = max([float(verdict.shortfall is not None), *(estimate.share for estimate in verdict.estimates)])
    ledger.estimates.draw(Courses(name, _course(reference), _course(actual)), share)
    if verdict.shortfall:
        return
    if _starts_unsettled(reference) or (share > 1 and _starts_unsettled(actual)):
        ledger.hint(f"{name} starts far from where it settles, which blurs its statistics; a 'window' cuts that off")
    if share > 1 and _remembers_longer(reference, actual):
        ledger.hint(f"{name} changes more slowly from row to row in the actual; are both written at the same interval?")


def _difference(estimate: Estimate) -> str:
    change = estimate.actual - estimate.reference
    causes = "chance and the tolerance explain" if estimate.tolerance else "chance explains"
    direction = "higher" if change > 0 else "lower"
    return f"the {estimate.measure} of {estimate.term} is {abs(change):.3g} {direction}, which is more than {causes}"


def _too_few(name: str, shortfall: Shortfall, reference: Series, actual: Series) -> str:
    side, measure, samples, needed = shortfall
    rows = reference.rows if side == "reference" else actual.rows
    worth = counted(max(int(samples), 1), "independent sample")
    if needed is None and is_frozen(reference, actual):
        longest = f"the reference's for at most {reference.longest_standstill}"
        return f"the actual's {name} is stuck: it keeps one value for {actual.longest_standstill} rows, and {longest}"
    if needed is None:
        return f"the actual's {name} drifts or is stuck: its {counted(rows, 'row')} are worth only {worth}"
    runs = "both" if side == "reference" else "it"
    advice = f"run {runs} about {_rounded_up(needed / rows)} times as long ({_rounded_up(needed)} rows)"
    if side == "reference" and _starts_unsettled(reference):
        advice = f"cut off its start with a 'window', or {advice}"
    elif side == "reference" and samples < _HARDLY_ANY < rows:
        advice += " or more; a series that drifts and never settles has no statistics"
    found = f"the {measure} of {name} needs {LEAST_SAMPLES} independent samples"
    return f"{found}, and the {side} has about {max(int(samples), 1)} in {counted(rows, 'row')}; {advice}"


def _rounded_up(value: float) -> str:
    """To two digits."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return f"{math.ceil(value / unit) * unit:,.10g}"


def _starts_unsettled(series: Series) -> bool:
    rest = series.standardised[series.rows // 2 :]
    if len(rest) < LEAST_SAMPLES:
        return False
    return bool(abs(series.standardised[0] - rest.mean()) > max(_SETTLED * rest.std(), 1.5 * np.ptp(rest)))


def _remembers_longer(reference: Series, actual: Series) -> bool:
    return actual.rows / actual.own_samples > _UNLIKE_MEMORY * reference.rows / reference.own_samples


def _course(series: Series) -> Course:
    starts = np.linspace(0, series.rows, min(series.rows, _STRETCHES), endpoint=False).astype(np.intp)
    lowest, highest = (each.reduceat(series.values, starts).tolist() for each in (np.minimum, np.maximum))
    return Course(series.rows, lowest, highest, series.mean, series.std / math.sqrt(series.worth.samples))
