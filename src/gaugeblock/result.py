"""What a run produces, and the one table of classifications, their precedence and exit codes."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

REPORT_VERSION = 1
VIEW_SIDE = 800
_LONGEST_INTEGER_BITS = 1000
FIELD_SIDE = 40  # a field's plot has at most so many points along each of its two axes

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
class Axis:
    """What a plot is drawn against: a value for each of its points, or for evenly spaced indices of a field."""

    name: str
    values: list[float]


@dataclass
class Plot:
    """A sample of one failing term, with its worst point. `shape` is set for a field of two or more axes."""

    term: str
    worst: int
    position: list[int]
    reference: list[float | None]
    actual: list[float | None]
    error: list[float | None]
    allowed: list[float | None]
    shape: list[int] | None = None
    axes: list[Axis] = field(default_factory=list)  # one, or a field's last two; none if the values have no order


@dataclass
class PairedLines:
    """A line of each side, as it was compared. One side may lack it."""

    reference_number: int | None
    reference: str | None
    actual_number: int | None
    actual: str | None
    fails: bool


@dataclass
class Tube:
    """Two curves around the sample that is furthest outside the tube of the other side's. Points are [axis, value]."""

    term: str
    axis: str
    around: Literal["reference", "actual"]
    worst: list[float]
    reference: list[list[float]]
    actual: list[list[float]]
    lower: list[list[float]]
    upper: list[list[float]]


@dataclass
class View:
    """A mesh as seen along one axis. Places are whole numbers from 0 to `VIEW_SIDE`, from `low` to `high`."""

    axes: tuple[int, int]  # across and up, where 0 is x
    low: tuple[float, float]
    high: tuple[float, float]
    edges: list[tuple[int, int, int, int]]
    outline: list[tuple[int, int, int, int]]  # boxes that cover a mesh with too many edges to draw
    failing: list[tuple[int, int]]
    worst: tuple[int, int] | None


@dataclass
class Drawing:
    """Where on the reference mesh a comparison fails, at its worst step."""

    time: float | None
    views: list[View]
    differences: str | None = None  # the file that `--report-differences` wrote


@dataclass
class Estimate:
    """A figure of one series on both sides, such as its mean. The actual's passes from `low` to `high`."""

    term: str
    measure: str
    reference: float
    actual: float
    low: float
    high: float
    tolerance: float  # the part of that allowance, each way, that the contract gives; the rest is chance
    smallest_shift: float  # of the process, that fails 19 runs in 20
    independent_samples: tuple[float, float]  # in the reference and in the actual, going by the reference's memory

    @property
    def share(self) -> float:
        """How much of its allowance the actual uses. Above 1 it fails."""
        if self.actual == self.reference:
            return 0.0
        allowed = (self.high if self.actual > self.reference else self.low) - self.reference
        return (self.actual - self.reference) / allowed if allowed else math.inf


@dataclass
class Course:
    """One side's series, as the lowest and the highest value in each of some even stretches of its rows."""

    rows: int
    lowest: list[float]
    highest: list[float]
    mean: float
    error: float  # the standard error of that mean, going by this side's own memory


@dataclass
class Courses:
    term: str
    reference: Course
    actual: Course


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
    plots: list[Plot] = field(default_factory=list)
    tubes: list[Tube] = field(default_factory=list)
    excerpts: list[list[PairedLines]] = field(default_factory=list)  # failing lines of a text, and those around them
    drawing: Drawing | None = None
    estimates: list[Estimate] = field(default_factory=list)
    courses: list[Courses] = field(default_factory=list)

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
