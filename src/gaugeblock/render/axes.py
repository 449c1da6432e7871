"""An axis of a chart: where each value lies on it, and round ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal

_LONGEST_LABEL = 9
_PLAIN_POWERS = range(-4, 6)

Tick = tuple[float, str]  # a place on the page, and a label


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float  # on the page
    end: float

    @classmethod
    def of(cls, values: Iterable[float | None], start: float, end: float) -> "Scale":
        drawn = [value for value in values if value is not None] or [0.0]
        return cls(min(drawn), max(drawn), start, end)

    def __call__(self, value: float) -> float:
        span = self.high / 2 - self.low / 2  # halved, so that the widest range of floats does not overflow
        return round(self.start + (self.end - self.start) * ((value / 2 - self.low / 2) / span if span else 0.5), 1)

    def ticks(self, name: str, most: int = 6, whole: bool = False) -> tuple[list[Tick], str]:
        """With the axis's name, which says so if the labels leave out their common leading digits."""
        values, name = round_values(self.low, self.high, name, most, whole)
        return [(self(value), label) for value, label in values], name


def round_values(low: float, high: float, name: str, most: int, whole: bool) -> tuple[list[tuple[float, str]], str]:
    """Multiples of 1, 2 or 5 times a power of ten, each with its label."""
    first, last = Decimal(repr(float(low))), Decimal(repr(float(high)))
    if first == last:
        return [(low, f"{low:.4g}")], name
    least = max((last - first) / (most - 1), Decimal(whole))
    step = next(each for factor in (1, 2, 5, 10) if (each := Decimal(factor).scaleb(least.adjusted())) >= least * 3 / 4)
    step = max(step, Decimal(whole))
    start = (first / step).to_integral_value(ROUND_CEILING) * step
    values = [start + n * step for n in range(int((last - start) / step) + 1)]
    labels = _labels(values)
    if max(map(len, labels)) > _LONGEST_LABEL:
        roundest = min(values, key=lambda value: len(value.normalize().as_tuple().digits))
        labels = _labels([value - roundest for value in values])
        name += f" {'minus' if roundest > 0 else 'plus'} {float(abs(roundest))!r}".removesuffix(".0")
    return [(float(value), label) for value, label in zip(values, labels, strict=True)], name


def _labels(values: list[Decimal]) -> list[str]:
    """All in one notation."""
    notation = "f" if max(map(abs, values)).adjusted() in _PLAIN_POWERS else "e"
    return [f"{value.normalize():{notation}}".replace("e+", "e") if value else "0" for value in values]


def decades(powers: Iterable[float | None], start: float, end: float) -> tuple[Scale, list[Tick]]:
    """For the logarithms of some values."""
    span = Scale.of(powers, start, end)
    low, high = math.floor(span.low), math.floor(span.high) + 1
    scale, step = Scale(low, high, start, end), math.ceil((high - low) / 6)
    return scale, [(scale(power), f"1e{power}") for power in range(low, high + 1) if power % step == 0]


def digits_for(low: float, high: float) -> int:
    """Enough to tell these two apart."""
    if high / 2 <= low / 2:
        return 6
    return 3 + min(5, max(0, round(math.log10(max(abs(low), abs(high)) / (high / 2 - low / 2))) - 1))
