"""What a form of tolerance tells the judge. A form only ever sees finite numbers."""

from abc import ABC, abstractmethod
from typing import Protocol, Self

from gaugeblock.judge.deviation import Deviation
from gaugeblock.judge.forms import Tolerance
from gaugeblock.vectors import Array

Peak = Array | float  # the largest magnitude of each value's term


class Accumulator(Protocol):
    """The figures of some of a term's values, for a form whose verdict is on the whole term."""

    def merge(self, other: Self) -> None: ...

    def share(self) -> float:
        """How much of the tolerance the term uses. Above 1 it fails."""

    def explain(self, term: str) -> str:
        """Why a term with these figures fails."""


class Form(ABC):
    needs_peak = False
    least_relative = 0.0  # no value is allowed less than this share of its magnitude
    judges_whole_terms = False  # through `accumulate`, and not value by value

    def __init__(self, tolerance: Tolerance) -> None:
        self.tolerance = tolerance

    @abstractmethod
    def allowed(self, reference: Array, actual: Array, magnitude: Array, peak: Peak) -> Array | float:
        """The largest error that passes: for a whole term, the one that would just pass if every value had it."""

    def shares(self, reference: Array, actual: Array, error: Array, allowed: Array | float) -> Array:
        """Each error as a share of what is allowed."""
        return error / allowed

    def accumulate(self, reference: Array, actual: Array, deviation: Deviation) -> Accumulator:
        raise NotImplementedError

    @property
    def spans_term(self) -> bool:
        """Whether one value's verdict depends on the others."""
        return self.needs_peak or self.judges_whole_terms
