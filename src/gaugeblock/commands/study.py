"""A ledger that hands over each term's numbers on their own, for commands that study them."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from gaugeblock.contract.base import Tolerance
from gaugeblock.contract.comparison import Comparison
from gaugeblock.formats.trees import without_indices
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.measure import EXACT
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.vectors import Array, are_integers


class Study(Protocol):
    def add(self, reference: Array, actual: Array, tolerance: Tolerance, peak: float) -> None: ...


AnyStudy = TypeVar("AnyStudy", bound=Study)


class StudyLedger(Ledger, Generic[AnyStudy]):
    def __init__(self, spec: Comparison, new_study: Callable[[], AnyStudy]) -> None:
        self._new_study = new_study
        super().__init__(spec)

    def reset(self) -> None:
        super().reset()
        self.studies: dict[Term, AnyStudy] = {}

    def _observe(self, piece: Piece, tolerance: Tolerance, peak: float) -> None:
        # In a tree, the same key in every item of a list is studied as one term.
        terms = [term if term.is_nameable else term._replace(name=without_indices(term.name)) for term in piece.terms]
        # Exact integers would catch any change, and so hide a loose tolerance on the numbers beside them.
        if are_integers(piece.reference, piece.actual) and tolerance is EXACT and self.spec.kind != "array":
            terms = [term._replace(within="integers") for term in terms]
        groups = {term: group for group, term in enumerate(dict.fromkeys(terms))}
        distinct = list(groups)
        for group, part in piece.split([groups[term] for term in terms]):
            if distinct[group] not in self.studies:
                self.studies[distinct[group]] = self._new_study()
            self.studies[distinct[group]].add(part.reference.ravel(), part.actual.ravel(), tolerance, peak)
