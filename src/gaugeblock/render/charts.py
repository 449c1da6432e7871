"""Laying out a plot's points on the page, for the HTML template."""

import math
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from gaugeblock.figures import Axis, Plot
from gaugeblock.render.axes import Scale, Tick, decades

WIDTH, HEIGHT = 460, 246
LEFT, RIGHT, TOP, BOTTOM = 78, 446, 10, 206
_INSET = 7
_MOSTLY = 0.8
_LEAST_POINTS = 3


class Chart(NamedTuple):
    title: str
    x_ticks: list[Tick]
    x_name: str
    y_ticks: list[Tick]
    y_name: str
    paths: list[tuple[str, str]]  # CSS class, SVG path
    legend: list[tuple[str, str]]  # CSS class, label
    worst: tuple[float, float] | None = None


def across(values: Iterable[float | None]) -> Scale:
    return Scale.of(values, LEFT + _INSET, RIGHT - _INSET)


def up(values: Iterable[float | None]) -> Scale:
    return Scale.of(values, BOTTOM - _INSET, TOP + _INSET)


def line(points: Iterable[tuple[float, float]]) -> str:
    return "".join(f"{'L' if n else 'M'}{x:g} {y:g}" for n, (x, y) in enumerate(points))


def _series(name: str, xs: Sequence[float], ys: Sequence[float | None], is_joined: bool) -> tuple[str, str]:
    points = [(x, y) for x, y in zip(xs, ys, strict=True) if y is not None]
    if is_joined and len(points) > 1:
        return f"{name} curve", line(sorted(points, key=itemgetter(0)))
    return f"{name} dots", "".join(f"M{x:g} {y:g}h0" for x, y in dict.fromkeys(points))


def is_worth_drawing(plot: Plot) -> bool:
    """Fewer points are drawn only where there is nothing else to show."""
    return len(plot.position) >= _LEAST_POINTS


def charts(plot: Plot) -> list[Chart]:
    axis = plot.axes[0] if plot.axes else Axis("nth number of the file", [position + 1 for position in plot.position])
    is_a_curve = len(set(axis.values)) > _MOSTLY * len(axis.values)  # a jump repeats one time, and a long table each
    xs, x_axis = _along(axis)
    return [_values(plot, xs, x_axis, is_a_curve), _errors(plot, xs, x_axis, is_a_curve)]


def against_the_reference(plot: Plot) -> Chart:
    """For values whose order tells nothing, such as a mesh's."""
    return _errors(plot, *_along(Axis("the reference's value", [value or 0.0 for value in plot.reference])), False)


def _along(axis: Axis) -> tuple[list[float], tuple[list[Tick], str]]:
    x = across(axis.values)
    return list(map(x, axis.values)), x.ticks(axis.name, whole=_are_whole(axis.values))


def _values(plot: Plot, xs: list[float], x_axis: tuple[list[Tick], str], is_a_curve: bool) -> Chart:
    y = up([*plot.reference, *plot.actual])
    ours, theirs = ([None if value is None else y(value) for value in side] for side in (plot.reference, plot.actual))
    paths = [_series("ours", xs, ours, is_a_curve), _series("theirs", xs, theirs, False)]
    if is_a_curve:
        paths.reverse()  # many dots would cover the line
    legend = [("ours", "reference"), ("theirs", "actual")]
    y_axis = y.ticks(plot.term, whole=_are_whole([*plot.reference, *plot.actual]))
    return Chart("Reference and actual", *x_axis, *y_axis, paths, legend, _worst(plot, xs, theirs))


def _errors(plot: Plot, xs: list[float], x_axis: tuple[list[Tick], str], is_a_curve: bool) -> Chart:
    powers = [[math.log10(each) if each and each > 0 else None for each in side] for side in (plot.allowed, plot.error)]
    y, y_ticks = decades([*powers[0], *powers[1]], BOTTOM - _INSET, TOP + _INSET)
    allowed, errors = ([None if power is None else y(power) for power in side] for side in powers)
    paths = [_series("limit", xs, allowed, is_a_curve), _series("theirs", xs, errors, False)]
    legend = [("limit", "allowed"), ("theirs", "error")]
    if not any(plot.allowed):
        return Chart(
            "Error, where none is allowed", *x_axis, y_ticks, "error", paths, legend[1:], _worst(plot, xs, errors)
        )
    return Chart("Error and what is allowed", *x_axis, y_ticks, "error", paths, legend, _worst(plot, xs, errors))


def _are_whole(values: Iterable[float | None]) -> bool:
    return all(float(value or 0).is_integer() for value in values)


def _worst(plot: Plot, xs: list[float], ys: list[float | None]) -> tuple[float, float] | None:
    y = ys[plot.worst]
    return None if y is None else (xs[plot.worst], y)
