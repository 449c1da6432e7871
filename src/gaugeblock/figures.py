"""What a result carries for a report to draw: plots, excerpts, tubes, views of a mesh and estimates."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Literal

VIEW_SIDE = 800
FIELD_SIDE = 40  # a field's plot has at most so many points along each of its two axes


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
