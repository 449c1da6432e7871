"""Laying out two series, each with its mean and the error band of that mean."""

from typing import NamedTuple

from gaugeblock.figures import Course, Courses, Estimate
from gaugeblock.render.axes import Scale, digits_for
from gaugeblock.render.charts import LEFT, RIGHT, Chart, across, up
from gaugeblock.result import Result

BAR_LEFT = 20
_BAND = 2  # standard errors, each way
_TITLES = {"mean": "Mean", "std": "Standard deviation"}


class Bar(NamedTuple):
    """One figure: the stretch in which the actual's passes, with both sides marked on it."""

    title: str
    lines: list[str]
    fails: bool
    low: float
    high: float
    reference: float
    actual: float


def chart(courses: Courses) -> Chart:
    sides = {"ours": courses.reference, "theirs": courses.actual}
    values = [value for side in sides.values() for value in (*side.lowest, *side.highest)]
    low, high = min(values), max(values)
    rows = max(side.rows for side in sides.values())
    x, y = across([0, rows]), up(values)

    def course(side: Course) -> str:
        xs = [x(1 + n * (side.rows - 1) / max(1, len(side.lowest) - 1)) for n in range(len(side.lowest))]
        outline = [*zip(xs, side.highest, strict=True), *zip(xs[::-1], side.lowest[::-1], strict=True)]
        return "M" + "L".join(f"{left:g} {y(value):g}" for left, value in outline) + "z"

    def band(side: Course) -> str:
        top, bottom = y(min(side.mean + _BAND * side.error, high)), y(max(side.mean - _BAND * side.error, low))
        return f"M{LEFT} {top:g}H{RIGHT}V{bottom:g}H{LEFT}z"

    lines = [(f"course {name}", course(side)) for name, side in sides.items()]
    lines += [(f"band {name}", band(side)) for name, side in sides.items()]
    lines += [(f"mean {name}", f"M{LEFT} {y(side.mean):g}H{RIGHT}") for name, side in sides.items()]
    title = f"Both series, with each mean \u00b1 {_BAND} standard errors"
    legend = [("ours", "reference"), ("theirs", "actual")]
    return Chart(title, *x.ticks("row", whole=True), *y.ticks(courses.term), lines, legend)


def bars(result: Result, term: str) -> list[Bar]:
    return [_bar(estimate) for estimate in result.estimates if estimate.term == term]


def _bar(estimate: Estimate) -> Bar:
    values = estimate.low, estimate.high, estimate.reference, estimate.actual
    x = Scale.of(values, BAR_LEFT + 6, RIGHT - 6)
    digits = digits_for(estimate.low, estimate.high) + 1
    low, high, reference, actual = (f"{value:.{digits}g}" for value in values)
    ours, theirs = estimate.independent_samples
    lines = [
        f"It passes from {low} to {high}. A shift of {estimate.smallest_shift:.2g} is caught 19 times in 20.",
        f"Independent samples: {ours:,.0f} in the reference, {theirs:,.0f} in the actual.",
    ]
    title = f"{_TITLES.get(estimate.measure, estimate.measure)}: {actual}, against {reference}"
    return Bar(title, lines, estimate.share > 1, *map(x, values))
