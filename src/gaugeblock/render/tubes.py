"""Laying out two curves, with the tube around one of them."""

from gaugeblock.figures import Tube
from gaugeblock.render.charts import Chart, across, line, up


def chart(tube: Tube) -> Chart:
    outline = [*tube.upper, *reversed(tube.lower)]
    times, values = zip(tube.worst, *outline, *tube.reference, *tube.actual, strict=True)
    x, y = across(times), up(values)

    def path(points: list[list[float]]) -> str:
        return line((x(time), y(value)) for time, value in points)

    paths = [("allowance", path(outline)), ("curve ours", path(tube.reference)), ("curve theirs", path(tube.actual))]
    legend = [("ours", "reference"), ("theirs", "actual"), ("allowance", f"the {tube.around}'s tube")]
    worst = x(tube.worst[0]), y(tube.worst[1])
    return Chart("Where it leaves the tube", *x.ticks(tube.axis, most=5), *y.ticks(tube.term), paths, legend, worst)
