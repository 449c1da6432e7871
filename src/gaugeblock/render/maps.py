"""Laying out a field of two or more axes as maps over its last two."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from gaugeblock.figures import FIELD_SIDE, Axis, Plot
from gaugeblock.render.axes import Scale, Tick, digits_for, round_values
from gaugeblock.render.charts import BOTTOM, LEFT, RIGHT, TOP, Chart

_HEATS, _LEVELS = 4, 7  # the page's style has so many colours of each

_Colouring = tuple[list[str | None], list[tuple[str, str]]]  # a CSS class for each point, and the legend


class _Side:
    """One side of the map, cut into cells."""

    def __init__(self, size: int, axis: Axis, start: float, end: float) -> None:
        self._size, self._axis, self._start, self._end = size, axis, start, end
        self._cells = min(size, FIELD_SIDE)
        self.cell = (end - start) / self._cells

    def cell_of(self, index: int) -> int:
        return index % self._size * self._cells // self._size

    def edge(self, cell: int) -> float:
        return self._start + cell * self.cell

    def ticks(self) -> tuple[list[Tick], str]:
        values, sign = self._axis.values, 1 if self._axis.values[0] < self._axis.values[-1] else -1
        is_whole = float(values[0]).is_integer() and abs(values[-1] - values[0]) == self._size - 1
        labels, name = round_values(min(values), max(values), self._axis.name, 6, is_whole)
        rising = [sign * value for value in values]
        return [(self._place(rising, sign * value), label) for value, label in labels], name

    def _place(self, rising: Sequence[float], value: float) -> float:
        knot = min(max(bisect_left(rising, value), 1), len(rising) - 1)
        between = Scale(rising[knot - 1], rising[knot], 0, 100)(value) / 100
        index = (knot - 1 + between) / (len(rising) - 1) * (self._size - 1)
        return round(self._start + (self._end - self._start) * (index + 0.5) / self._size, 1)


def maps(plot: Plot, shape: list[int]) -> list[Chart]:
    rows, columns = shape[-2:]
    down, along = plot.axes or (Axis("index", [0, rows - 1]), Axis("index", [0, columns - 1]))
    # A coordinate rises up the page, and a matrix is read from the top.
    is_upward = not down.name.startswith("index") and down.values[0] < down.values[-1]
    x, y = _Side(columns, along, LEFT, RIGHT), _Side(rows, down, *((BOTTOM, TOP) if is_upward else (TOP, BOTTOM)))
    point_in = {(x.cell_of(n), y.cell_of(n // columns)): point for point, n in enumerate(plot.position)}
    if max(rows, columns) > FIELD_SIDE:  # the sample of a large field misses a cell here and there
        across = {(a + 1, b): point for (a, b), point in point_in.items() if (a + 2, b) in point_in}
        upward = {(a, b + 1): point for (a, b), point in point_in.items() if (a, b + 2) in point_in}
        point_in = across | upward | point_in
    n = plot.position[plot.worst]
    worst = round(x.edge(x.cell_of(n)) + x.cell / 2, 1), round(y.edge(y.cell_of(n // columns)) + y.cell / 2, 1)

    def chart(title: str, colouring: _Colouring) -> Chart:
        classes, legend = colouring
        paths: dict[str, str] = {}
        for (a, b), point in point_in.items():
            if name := classes[point]:
                cell = f"M{x.edge(a):.1f} {y.edge(b):.1f}h{x.cell:.2f}v{y.cell:.2f}h{-x.cell:.2f}z"
                paths[f"cells {name}"] = paths.get(f"cells {name}", "") + cell
        return Chart(title, *x.ticks(), *y.ticks(), list(paths.items()), legend, worst)

    if len(shape) == 2:
        return [
            chart("The reference", _levels(plot.reference)),
            chart("Error, as a multiple of what is allowed", _heats(plot)),
        ]
    return [chart("Error, as a multiple of what is allowed: the worst along the other axes", _heats(plot))]


def _levels(values: list[float | None]) -> _Colouring:
    scale = Scale.of(values, 0, _LEVELS - 0.1)
    classes = [None if value is None else f"level{int(scale(value))}" for value in values]
    digits = digits_for(scale.low, scale.high)
    ends = {0: f"{scale.low:.{digits}g}", _LEVELS - 1: f"{scale.high:.{digits}g}"}
    if scale.low == scale.high:
        return classes, [(f"level{int(scale(scale.low))}", ends[0])]
    return classes, [(f"level{n}", ends.get(n, "")) for n in range(_LEVELS)]


def _heats(plot: Plot) -> _Colouring:
    errors = [math.inf if error is None else error for error in plot.error]
    if not any(plot.allowed):
        return ["heat2" if error else "within" for error in errors], [("within", "equal"), ("heat2", "differs")]
    shares = [
        error / allowed if allowed else math.inf if error else 0.0
        for error, allowed in zip(errors, plot.allowed, strict=True)
    ]
    top = max((share for share in shares if share < math.inf), default=1.0)
    step = math.log(max(top, 2)) / _HEATS
    classes = ["within" if share <= 1 else f"heat{int(min(_HEATS - 1, math.log(share) / step))}" for share in shares]
    legend = [(f"heat{n}", f"> {float(f'{math.exp(step * n):.2g}'):g}\u00d7") for n in range(_HEATS)]
    return list(classes), [("within", "within"), *legend]
