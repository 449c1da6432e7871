"""A ledger that hands over each term's numbers on their own, for commands that study them."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

from gaugeblock.contract.comparison import Comparison
from gaugeblock.judge.assumptions import Assumptions
from gaugeblock.judge.forms import EXACT, Tolerance
from gaugeblock.judge.forms.base import Peak
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.run.execute.one import Verdict, run_job
from gaugeblock.run.plan import AnyJob
from gaugeblock.vectors import Array, are_integers


class Study(Protocol):
    def add(self, reference: Array, actual: Array, tolerance: Tolerance, peak: Peak) -> None: ...


AnyStudy = TypeVar("AnyStudy", bound=Study)
Pairing = dict[tuple[str, ...], float]  # the least amount under each key with which the sides pair


class Studied(NamedTuple, Generic[AnyStudy]):
    verdict: Verdict
    terms: dict[Term, AnyStudy]
    pairing: Pairing


class StudyLedger(Ledger, Generic[AnyStudy]):
    def __init__(self, new_study: Callable[[], AnyStudy], spec: Comparison, assumptions: Assumptions) -> None:
        super().__init__(spec, assumptions)
        self._new_study = new_study
        self.studies: dict[Term, AnyStudy] = {}
        self.pairing: Pairing = {}

    def pairing_needed(self, key: tuple[str, ...], amount: float) -> None:
        self.pairing[key] = max(amount, self.pairing.get(key, 0.0))

    def _observe(self, piece: Piece, tolerance: Tolerance) -> None:
        # Exact integers would catch any change, and so hide a loose tolerance on the numbers beside them.
        are_exact_integers = tolerance is EXACT and piece.shape is None and are_integers(piece.reference, piece.actual)

        def studied_as(term: Term) -> Term:
            if term.family and not term.is_nameable:  # such as the same key in every item of a list
                term = term._replace(name=term.family)
            return term._replace(within="integers") if are_exact_integers else term

        for term, part in piece.by(studied_as):
            if term not in self.studies:
                self.studies[term] = self._new_study()
            self.studies[term].add(part.reference.ravel(), part.actual.ravel(), tolerance, part.flat_peaks())


def study(job: AnyJob, new_study: Callable[[], AnyStudy]) -> Studied[AnyStudy]:
    ledgers: list[StudyLedger[AnyStudy]] = []

    def new_ledger(spec: Comparison, assumptions: Assumptions) -> Ledger:
        ledgers[:] = [StudyLedger(new_study, spec, assumptions)]
        return ledgers[0]

    verdict = run_job(job, new_ledger)
    if not ledgers:
        return Studied(verdict, {}, {})
    return Studied(verdict, ledgers[0].studies, ledgers[0].pairing)
