"""Laying out a plot's points on the page: pixel positions, ticks and colours for the HTML template."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gaugeblock.result import Plot

WIDTH, HEIGHT = 460, 230
LEFT, RIGHT, TOP, BOTTOM = 62, 448, 10, 200
_FIELD_SIDE = 40
_HEAT = ("#fed976", "#fd8d3c", "#e31a1c", "#800026")  # from just over the allowance to the worst
_WITHIN = "#cfe3f3"


class Chart(NamedTuple):
    title: str
    legend: list[tuple[str, str]]  # CSS class, label
    lines: list[tuple[str, str]]  # CSS class, SVG path
    worst: tuple[float, float] | None
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    patches: Sequence[tuple[str, str]] = ()  # colour, SVG path
    swatches: Sequence[tuple[str, str]] = ()  # colour, label


def scale(low: float, high: float, start: int, end: int) -> Callable[[float], float]:
    span = high / 2 - low / 2  # halved, so that the widest range of floats does not overflow
    return lambda value: round(start + (end - start) * ((value / 2 - low / 2) / span if span else 0.5), 1)


def digits_for(low: float, high: float) -> int:
    """Enough to tell these two apart."""
    if high / 2 <= low / 2:
        return 6
    return 3 + min(5, max(0, round(math.log10(max(abs(low), abs(high)) / (high / 2 - low / 2))) - 1))


def ticks(low: float, high: float, y: Callable[[float], float]) -> list[tuple[float, str]]:
    return sorted((y(value), f"{value:.{digits_for(low, high)}g}") for value in {low, low / 2 + high / 2, high})


def _path(xs: Sequence[float], ys: Sequence[float | None], as_dots: bool) -> str:
    points = [f"{x:g} {y:g}" for x, y in zip(xs, ys, strict=True) if y is not None]
    return "".join(f"M{point}h0" for point in points) if as_dots or len(points) < 2 else "M" + "L".join(points)


def _chart(title: str, plot: Plot, series: dict[str, list[float | None]], is_log: bool) -> Chart:
    if is_log:
        series = {
            name: [math.log10(value) if value and value > 0 else None for value in values]
            for name, values in series.items()
        }
    drawn = [value for values in series.values() for value in values if value is not None] or [0.0]
    low, high = (math.floor(min(drawn)), math.floor(max(drawn)) + 1) if is_log else (min(drawn), max(drawn))
    first, last = min(plot.position) + 1, max(plot.position) + 1
    x, y = scale(first, last, LEFT + 6, RIGHT - 6), scale(low, high, BOTTOM - 6, TOP + 6)
    xs = [x(position + 1) for position in plot.position]
    ys = {name: [None if value is None else y(value) for value in values] for name, values in series.items()}
    lines = [(name, _path(xs, values, as_dots=name in ("actual", "error"))) for name, values in ys.items()]
    worst = ys["error" if is_log else "actual"][plot.worst]
    if is_log:
        y_ticks = [(y(power), f"1e{power}") for power in range(int(low), int(high) + 1, math.ceil((high - low) / 5))]
    else:
        y_ticks = ticks(low, high, y)
    x_ticks = [(x(value), str(value)) for value in sorted({first, (first + last) // 2, last})]
    legend = [(name, name) for name in series]
    return Chart(title, legend, lines, None if worst is None else (xs[plot.worst], worst), x_ticks, sorted(y_ticks))


def _heat_map(plot: Plot, shape: list[int]) -> Chart:
    rows, columns = shape[-2:]
    down, across = min(rows, _FIELD_SIDE), min(columns, _FIELD_SIDE)
    height, width = (BOTTOM - TOP) / down, (RIGHT - LEFT) / across
    errors = [math.inf if error is None else error for error in plot.error]
    shares = [
        error / allowed if allowed else math.inf if error else 0.0
        for error, allowed in zip(errors, plot.allowed, strict=True)
    ]
    top = max((share for share in shares if share < math.inf), default=1.0)
    step = math.log(max(top, 1.01)) / len(_HEAT)
    corners = [
        (LEFT + n % columns * across // columns * width, TOP + n // columns % rows * down // rows * height)
        for n in plot.position
    ]
    patches: dict[str, str] = dict.fromkeys((_WITHIN, *_HEAT), "")
    for (x, y), share in zip(corners, shares, strict=True):
        colour = _WITHIN if share <= 1 else _HEAT[int(min(len(_HEAT) - 1, math.log(share) / step))]
        patches[colour] += f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h-{width:.1f}z"
    swatches = [(_WITHIN, "within"), *((colour, f"> {math.exp(step * n):.2g}\u00d7") for n, colour in enumerate(_HEAT))]
    worst = round(corners[plot.worst][0] + width / 2, 1), round(corners[plot.worst][1] + height / 2, 1)
    x_ticks, y_ticks = (
        [(LEFT + 6.0, "0"), (RIGHT - 6.0, str(columns - 1))],
        [(TOP + 6.0, "0"), (BOTTOM - 6.0, str(rows - 1))],
    )
    return Chart(
        "Error over its allowance, by the last two axes", [], [], worst, x_ticks, y_ticks, [*patches.items()], swatches
    )


def charts(plot: Plot) -> list[Chart]:
    made = [
        _chart(
            "Reference and actual, by position",
            plot,
            {"reference": plot.reference, "actual": plot.actual},
            is_log=False,
        ),
        _chart(
            "Error and its allowance, by position", plot, {"allowed": plot.allowed, "error": plot.error}, is_log=True
        ),
    ]
    return [*made, _heat_map(plot, plot.shape)] if plot.shape else made
