"""Laying out two curves, with the tube around one of them."""

from gaugeblock.render.charts import BOTTOM, LEFT, RIGHT, TOP, Chart, scale, ticks
from gaugeblock.result import Tube


def chart(tube: Tube) -> Chart:
    outline = [*tube.upper, *reversed(tube.lower)]
    times, values = zip(tube.worst, *outline, *tube.reference, *tube.actual, strict=True)
    x, y = scale(min(times), max(times), LEFT + 6, RIGHT - 6), scale(min(values), max(values), BOTTOM - 6, TOP + 6)

    def path(points: list[list[float]]) -> str:
        return "".join(f"{'L' if n else 'M'}{x(time):g} {y(value):g}" for n, (time, value) in enumerate(points))

    lines = [("allowance", path(outline)), ("curve ours", path(tube.reference)), ("curve theirs", path(tube.actual))]
    legend = [("ours", "reference"), ("theirs", "actual"), ("allowance", f"the {tube.around}'s tube")]
    worst = x(tube.worst[0]), y(tube.worst[1])
    title = f"Where it leaves the tube, against {tube.axis}"
    return Chart(title, legend, lines, worst, ticks(min(times), max(times), x), ticks(min(values), max(values), y))
