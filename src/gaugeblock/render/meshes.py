"""Laying out a view of a mesh on the page."""

from typing import NamedTuple

from gaugeblock.figures import VIEW_SIDE, View

WIDTH = 460
_LEFT, _TOP, _BELOW = 72, 12, 34
_MOST_WIDTH, _MOST_HEIGHT = 372, 280
_THINNEST = 12  # a mesh that is more than so many times as long as it is thick is drawn thicker
_AXES = "xyz"


class Picture(NamedTuple):
    title: str
    height: int
    outline: str  # these three are SVG paths
    edges: str
    failing: str
    worst: tuple[float, float] | None
    ticks: list[tuple[float, float, str, str]]  # x, y, anchor and label


def picture(view: View) -> Picture:
    across, up = (high - low for low, high in zip(view.low, view.high, strict=True))
    longest = max(across, up) or 1.0
    shares = [max(span / longest, 1 / _THINNEST) for span in (across, up)]
    scale = min(_MOST_WIDTH / shares[0], _MOST_HEIGHT / shares[1])
    width, height = shares[0] * scale, shares[1] * scale

    def at(x: int, y: int) -> tuple[float, float]:
        return round(_LEFT + width * x / VIEW_SIDE, 1), round(_TOP + height * (1 - y / VIEW_SIDE), 1)

    def point(x: int, y: int) -> str:
        return "{:g} {:g}".format(*at(x, y))

    def label(value: float) -> str:
        return f"{value:.5g}" if abs(value) > longest * 1e-12 else "0"

    names = [_AXES[axis % 3] for axis in view.axes]
    title = f"{names[0]} across, {names[1]} up"
    if 0 < min(across, up) < longest / _THINNEST:
        title += ", not to scale"
    below = round(_TOP + height + 20)
    ticks: list[tuple[float, float, str, str]] = [(_LEFT + 4, below, "end", label(view.low[0]))]
    ticks.append((_LEFT - 10, round(_TOP + height + 4), "end", label(view.low[1])))
    if across:
        ticks.append((round(_LEFT + width + 8), below, "end" if width > 100 else "start", label(view.high[0])))
    if up:
        ticks.append((_LEFT - 10, _TOP + 4, "end", label(view.high[1])))
    return Picture(
        title,
        round(_TOP + height + _BELOW),
        "".join(f"M{point(a, b)}H{at(c, d)[0]:g}V{at(c, d)[1]:g}H{at(a, b)[0]:g}z" for a, b, c, d in view.outline),
        "".join(f"M{point(a, b)}L{point(c, d)}" for a, b, c, d in view.edges),
        "".join(f"M{point(x, y)}h0" for x, y in view.failing),
        view.worst and at(*view.worst),
        ticks,
    )
