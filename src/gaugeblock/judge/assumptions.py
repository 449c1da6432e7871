"""A comparison streams on what it has seen so far. If the rest proves that wrong, it starts again knowing better."""

from typing import Any, TypeVar

Assumption = TypeVar("Assumption")


class WrongAssumptionError(Exception):
    """Ends an attempt. The next one has a fresh ledger, and these assumptions in place of those of their types."""

    def __init__(self, *better: object) -> None:
        super().__init__()
        self.better = better


class Assumptions(dict[type, Any]):
    def of(self, sort: type[Assumption]) -> Assumption:
        """What an earlier attempt learned, or else the type's defaults."""
        assumption: Assumption = self[sort] if sort in self else sort()
        return assumption

    def revised(self, error: WrongAssumptionError) -> "Assumptions":
        return Assumptions(self | {type(each): each for each in error.better})
