"""What `audit` says of a series that is judged by its figures: the smallest shift that would be caught."""

from gaugeblock.figures import Estimate
from gaugeblock.judge.piece import Term
from gaugeblock.result import Result


class Shifts:
    """One term's estimates, from a reference against itself. It answers what `audit` asks of any term."""

    nonzero = True

    def __init__(self) -> None:
        self.estimates: list[Estimate] = []

    @property
    def unnoticed(self) -> list[str]:
        """A mean that chance alone cannot tell from zero is no fault of the contract."""
        return [
            f"its {each.measure} were zero"
            for each in self.estimates
            if each.low <= 0 <= each.high and not each.low + each.tolerance <= 0 <= each.high - each.tolerance
        ]

    @property
    def least_scale(self) -> float:
        return min((each.smallest_shift / abs(each.reference) for each in self.estimates if each.reference), default=0)

    def __str__(self) -> str:
        shifts = (f"{each.smallest_shift:.2g} in its {each.measure} of {each.reference:.4g}" for each in self.estimates)
        samples = min(each.independent_samples[0] for each in self.estimates)
        return (
            f"catches a shift of {', or of '.join(shifts)}, in 19 of 20 runs as long as the reference "
            f"({samples:.0f} independent samples)"
        )


def shifts_of(result: Result) -> dict[Term, Shifts]:
    by_term: dict[Term, Shifts] = {}
    for estimate in result.estimates:
        by_term.setdefault(Term(estimate.term), Shifts()).estimates.append(estimate)
    return by_term
