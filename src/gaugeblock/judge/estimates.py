"""The figures of series that are judged as wholes, such as their means, for a job whose rows do not pair."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gaugeblock.judge.spots import MOST_FINDINGS
from gaugeblock.result import Finding, Result, finite_or_none

if TYPE_CHECKING:
    from gaugeblock.figures import Courses, Estimate

_DRAWN_TERMS = 6


class Estimates:
    def __init__(self) -> None:
        self._judged: list[tuple[Estimate, str]] = []  # each with what to say if it fails
        self._drawn: list[tuple[float, Courses]] = []
        self.failed = 0

    def __len__(self) -> int:
        return len(self._judged)

    def add(self, estimate: Estimate, problem: str) -> None:
        self._judged.append((estimate, problem))
        self.failed += estimate.share > 1

    def draw(self, courses: Courses, share: float) -> None:
        """Those that use the largest share of their allowance are kept."""
        self._drawn = sorted([*self._drawn, (share, courses)], key=lambda each: -each[0])[:_DRAWN_TERMS]

    def write(self, result: Result) -> None:
        result.courses = [courses for _, courses in self._drawn]
        result.estimates = [estimate for estimate, _ in self._judged]
        ranked = sorted(self._judged, key=lambda each: -each[0].share)
        for estimate, problem in ranked[: min(self.failed, MOST_FINDINGS)]:
            limit = estimate.high if estimate.actual > estimate.reference else estimate.low
            sides = estimate.reference, estimate.actual, finite_or_none(abs(limit - estimate.reference))
            result.add(Finding("tolerance-failure", problem, _place(estimate), estimate.term, *sides))
        if ranked:
            self._write_figures(ranked[0][0], result)

    def _write_figures(self, worst: Estimate, result: Result) -> None:
        errors = [(abs(each.actual - each.reference), abs(each.reference)) for each in result.estimates]
        result.max_abs_error = finite_or_none(max(result.max_abs_error or 0.0, *(error for error, _ in errors)))
        relative = [error / size for error, size in errors if size]
        result.max_rel_error = finite_or_none(max([result.max_rel_error or 0.0, *relative]))
        result.rms_error = None  # it would be that of the constants and the clock alone
        if result.result == "pass" or self.failed:
            result.worst_key, result.worst_component = _place(worst), worst.term
        result.tolerance_used = finite_or_none(max(result.tolerance_used or 0.0, worst.share))


def _place(estimate: Estimate) -> str:
    return f"{estimate.term}|{estimate.measure}"
