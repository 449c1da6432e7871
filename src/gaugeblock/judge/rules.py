"""Which of the contract's names a term answers to, and so which tolerance governs it."""

import heapq
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.judge.forms import EXACT, Tolerance
from gaugeblock.judge.piece import Term
from gaugeblock.names import find_name, term_matches

_NAMES_TO_SUGGEST = 200


class Rule(NamedTuple):
    named: str | None = None  # the key in `tolerances`
    unavailable: bool = False


class Spellings(NamedTuple):
    """The contract's names that stand for one name of the files alone."""

    of: Mapping[str, str] = {}


class Rules:
    """The one rule for names, in every kind.

    A name stands for the term that is spelled just so, or else for the only one that differs in letter case or padding
    alone. Where there is neither, `*` and `?` in it are wildcards.
    """

    def __init__(self, spec: Comparison, spellings: Spellings) -> None:
        self._spec = spec
        self._known: dict[tuple[str, ...], Rule] = {}
        self._spelled = dict(spellings.of)
        self._seen: set[str] = set()
        self.matched: set[tuple[str, str]] = set()
        self.differ_by_term = bool(spec.tolerances or spec.unavailable_terms)

    def meet(self, names: Collection[str]) -> None:
        """Hear the files' names before any is matched, which spares a second attempt."""
        self._spelled |= self._spellings_among(names)

    def _spellings_among(self, names: Collection[str]) -> dict[str, str]:
        declared = (name for each in self._spec.declared_names().values() for name in each)
        return {name: found for name in declared if (found := find_name(name, names))}

    def late_spellings(self) -> Spellings | None:
        """What `meet` would have learned, if that changes which terms a name stands for."""
        spelled = self._spellings_among(self._seen) | self._spelled
        for name in spelled.keys() - self._spelled.keys():
            if {each for each in self._seen if term_matches(name, each)} != {spelled[name]}:
                return Spellings(spelled)
        return None

    def stands_for(self, pattern: str, name: str) -> bool:
        if pattern in self._spelled:
            return self._spelled[pattern] == name
        return term_matches(pattern, name)

    def matching(self, key: str, patterns: Iterable[str], *names: str) -> list[str]:
        """The patterns under a contract key that match one of these names, which are thereby not typos."""
        self._seen.update(names)
        found = [pattern for pattern in patterns if any(self.stands_for(pattern, name) for name in names)]
        self.note_matches(key, found)
        return found

    def some_names(self) -> tuple[str, ...]:
        """Of those that the files have, enough to suggest one for a typo."""
        return tuple(heapq.nsmallest(_NAMES_TO_SUGGEST, self._seen))

    def note_matches(self, key: str, names: Iterable[str]) -> None:
        self.matched.update((key, name) for name in names)

    def of(self, term: Term) -> Rule:
        if not self.differ_by_term or not term.is_nameable:
            return Rule(term.chosen)
        names = term.names
        if names not in self._known:
            named = self.matching("tolerances", self._spec.tolerances, *names)
            unavailable = self.matching("unavailable_terms", self._spec.unavailable_terms, *names)
            self._known[names] = Rule(next(iter(named), None), bool(unavailable))
        return self._known[names]

    def tolerance(self, rule: Rule, integers: bool = False) -> Tolerance:
        """`integers`: both sides are whole numbers, and the comparison does not name them as values."""
        if rule.named is not None:
            return self._spec.tolerances[rule.named]
        if self._spec.tolerance is None or (integers and self._spec.integers == "exact"):
            return EXACT
        return self._spec.tolerance
