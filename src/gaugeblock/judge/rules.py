"""Which tolerance governs a term, and which of the contract's names have matched something."""

from typing import NamedTuple

from gaugeblock.contract.base import Tolerance
from gaugeblock.contract.comparison import Comparison
from gaugeblock.judge.measure import EXACT
from gaugeblock.judge.piece import Term
from gaugeblock.names import find_name, term_matches


class Rule(NamedTuple):
    named: str | None = None  # the key in `tolerances`
    unavailable: bool = False


class Rules:
    def __init__(self, spec: Comparison) -> None:
        self._spec = spec
        self._known: dict[Term, Rule] = {}
        self._respelled: dict[str, str] = {}
        self.matched: set[tuple[str, str]] = set()
        self.differ_by_term = bool(spec.tolerances or spec.unavailable_terms)

    def allow_other_case(self, names: list[str]) -> None:
        """Let the contract's names differ from these in letter case, where that is unambiguous.

        A name that is one of these stands for itself alone, even if it holds a `*`.
        """
        for declared in self._spec.declared_names().values():
            self._respelled.update({name: found for name in declared if (found := find_name(name, names))})

    def matching(self, key: str, patterns: list[str], *names: str) -> list[str]:
        """The patterns under a contract key that match one of these names, which are thereby not typos."""
        found = [
            pattern
            for pattern in patterns
            if any(
                self._respelled[pattern] == name if pattern in self._respelled else term_matches(pattern, name)
                for name in names
            )
        ]
        self.matched.update((key, pattern) for pattern in found)
        return found

    def of(self, term: Term) -> Rule:
        if not self.differ_by_term or not term.is_nameable:
            return Rule(term.chosen)
        if term not in self._known:
            named = self.matching("tolerances", list(self._spec.tolerances), *term.names)
            unavailable = self.matching("unavailable_terms", list(self._spec.unavailable_terms), *term.names)
            self._known[term] = Rule(next(iter(named), None), bool(unavailable))
        return self._known[term]

    def tolerance(self, rule: Rule, integers: bool = False) -> Tolerance:
        """`integers`: both sides are whole numbers, and the comparison does not name them as values."""
        if rule.named is not None:
            return self._spec.tolerances[rule.named]
        if self._spec.tolerance is None or (integers and self._spec.integers == "exact"):
            return EXACT
        return self._spec.tolerance


def spans_term(tolerance: Tolerance) -> bool:
    return tolerance.mse is not None or tolerance.scale == "peak"
