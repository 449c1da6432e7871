"""What a run produces, and the one table of classifications, their precedence and exit codes."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from gaugeblock import figures

REPORT_VERSION = 1
_LONGEST_INTEGER_BITS = 1000

# Both lists are in order of precedence. A set-up fault means that no verdict on the numbers could be trusted.
SetupFault = Literal[
    "missing-reference-artifact",
    "missing-generated-output",
    "upstream-contract",
    "environment",
    "digest-mismatch",
    "source-hash-mismatch",
]
Difference = Literal[
    "run-failure",
    "schema-mismatch",
    "id-mismatch",
    "nonfinite-result",
    "unit-or-coordinate-mismatch",
    "content-mismatch",
    "tolerance-failure",
    "assertion-failure",
    "performance-regression",
    "nothing-compared",
]
Classification = Literal[SetupFault, Difference, "N/A"]
Outcome = Literal["pass", "fail", "not-validated"]
Shown = int | float | str | None

EXIT_CODES: dict[Classification, int] = {
    **dict.fromkeys(get_args(SetupFault), 2),
    **dict.fromkeys(get_args(Difference), 1),
    "N/A": 0,
}
PRECEDENCE = {classification: rank for rank, classification in enumerate(EXIT_CODES)}


def foremost(classifications: Iterable[Classification]) -> Classification:
    return min(classifications, key=PRECEDENCE.__getitem__, default="N/A")


def finite_or_none(figure: float | None) -> float | None:
    return figure if figure is not None and math.isfinite(figure) else None


def _with_lists(value: Any) -> Any:
    """JSON has no tuples."""
    if isinstance(value, dict):
        return {key: _with_lists(each) for key, each in value.items()}
    return list(map(_with_lists, value)) if isinstance(value, list | tuple) else value


class Place(str):
    """A row's keys as `worst_key` joins them, such as `243|1`, with the words that tell a reader what they are."""

    where: str

    @classmethod
    def of(cls, key: str, where: str) -> Place:
        place = cls(key)
        place.where = where
        return place


def in_words(place: str) -> str:
    return place.where if isinstance(place, Place) else place


@dataclass
class Finding:
    """One place where the two sides differ."""

    classification: Classification
    message: str
    place: str | None = None
    component: str | None = None
    reference: Shown = None
    actual: Shown = None
    allowed: float | None = None
    where: str | None = None  # the place with its keys' names and its frame, if it has any

    def __post_init__(self) -> None:
        if isinstance(self.place, Place):
            self.where = self.place.where
            self.place = str(self.place)
        self.reference, self.actual = _short(self.reference), _short(self.actual)


def _short(value: Shown) -> Shown:
    """Python will not print an integer of thousands of digits, and nobody would read it."""
    if not isinstance(value, int) or value.bit_length() <= _LONGEST_INTEGER_BITS:
        return value
    digits = math.floor(math.log10(abs(value))) + 1
    return f"an integer of about {digits} digits that ends in {abs(value) % 10**12:012}"


@dataclass
class Result:
    """The verdict on one quantity."""

    quantity: str
    kind: str | None
    result: Outcome
    classification: Classification = "N/A"
    message: str | None = None
    compared_rows: int = 0
    missing_rows: int = 0
    extra_rows: int = 0
    compared_values: int = 0
    failed_values: int = 0
    max_abs_error: float | None = None
    max_rel_error: float | None = None
    rms_error: float | None = None
    tolerance_used: float | None = None
    worst_key: str | None = None
    worst_component: str | None = None
    first_failing_key: str | None = None
    first_failing_where: str | None = None
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    plots: list[figures.Plot] = field(default_factory=list)
    tubes: list[figures.Tube] = field(default_factory=list)
    excerpts: list[list[figures.PairedLines]] = field(
        default_factory=list
    )  # failing lines of a text, and those around them
    drawing: figures.Drawing | None = None
    estimates: list[figures.Estimate] = field(default_factory=list)
    courses: list[figures.Courses] = field(default_factory=list)

    @classmethod
    def failure(cls, quantity: str, kind: str | None, *findings: Finding) -> Result:
        result = cls(quantity, kind, "fail")
        result.add(*findings)
        return result

    def diverges_at(self, place: str) -> None:
        self.first_failing_key = str(place)
        self.first_failing_where = place.where if isinstance(place, Place) else None

    def add(self, *findings: Finding) -> None:
        """Fail with these findings too. The foremost finding gives the classification and the message."""
        self.findings = sorted([*self.findings, *findings], key=lambda finding: PRECEDENCE[finding.classification])
        if self.findings:
            self.result = "fail"
            self.classification, self.message = self.findings[0].classification, self.findings[0].message

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "findings": [dict(vars(finding)) for finding in self.findings],
            "plots": [vars(plot) | {"axes": [dict(vars(axis)) for axis in plot.axes]} for plot in self.plots],
            "excerpts": [[dict(vars(lines)) for lines in excerpt] for excerpt in self.excerpts],
            "tubes": [dict(vars(tube)) for tube in self.tubes],
            "drawing": self.drawing and _with_lists(asdict(self.drawing)),
            "estimates": [_with_lists(asdict(estimate)) for estimate in self.estimates],
            "courses": [asdict(courses) for courses in self.courses],
        }


@dataclass
class Shard:
    """Which part of which plan a report covers. `positions` gives each result's place in the whole plan."""

    index: int
    count: int
    plan: str
    positions: list[int]


@dataclass
class Report:
    """The results of one run, in the order of its plan."""

    metadata: str
    actual_root: str
    quantities: list[Result]
    strict: bool = False
    unchecked: list[str] = field(default_factory=list)
    provenance: list[str] = field(default_factory=list)
    rerun: list[str] | None = None  # the command that, given `--quantity NAME`, runs one quantity again
    remedies: list[str] = field(default_factory=list)
    shard: Shard | None = None
    variant: str | None = None

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(result.result for result in self.quantities)

    @property
    def overall_result(self) -> Outcome:
        counts = self.counts
        return "fail" if counts["fail"] else "pass" if counts["pass"] else "not-validated"

    @property
    def exit_code(self) -> int:
        highest = EXIT_CODES[foremost(result.classification for result in self.quantities)]
        return max(highest, 1) if self.strict and self.counts["not-validated"] else highest

    def __bool__(self) -> bool:
        # Otherwise `assert verify(...)` would pass whatever the report says.
        return self.overall_result == "pass" and self.exit_code == 0

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        return {
            "report_version": REPORT_VERSION,
            "metadata": self.metadata,
            "actual_root": self.actual_root,
            "variant": self.variant,
            "overall_result": self.overall_result,
            "strict": self.strict,
            "unchecked": self.unchecked,
            "provenance": self.provenance,
            "rerun": self.rerun,
            "remedies": self.remedies,
            "shard": dict(vars(self.shard)) if self.shard else None,
            "quantities": [result.to_dict() for result in self.quantities],
        }
