"""The differences of one job other than numbers out of tolerance: a few of each classification, and a count of all."""

from collections import Counter
from typing import Any

from gaugeblock.judge.spots import MOST_FINDINGS, shown
from gaugeblock.result import Classification, Finding


class Findings:
    def __init__(self) -> None:
        self.listed: list[Finding] = []
        self.failed_values = 0
        self._counts: Counter[Classification] = Counter()

    def room(self, classification: Classification) -> int:
        return max(0, MOST_FINDINGS - self._counts[classification])

    def add(
        self,
        classification: Classification,
        message: str,
        place: str | None = None,
        component: str | None = None,
        reference: Any = None,
        actual: Any = None,
    ) -> None:
        if self.room(classification):
            self.listed.append(Finding(classification, message, place, component, shown(reference), shown(actual)))
        self._counts[classification] += 1
