"""The figures of some finite values. They merge, so the values may come in any pieces."""

import math
from dataclasses import dataclass


@dataclass(slots=True)
class Deviation:
    """The sum of squared errors is `unit**2 * squares`, so it cannot overflow."""

    count: int = 0
    failed: int = 0
    max_abs: float = 0.0
    max_rel: float | None = None
    max_share: float = 0.0
    unit: float = 0.0
    squares: float = 0.0

    def merge(self, other: "Deviation") -> None:
        self.count += other.count
        self.failed += other.failed
        self.max_abs = max(self.max_abs, other.max_abs)
        self.max_share = max(self.max_share, other.max_share)
        if other.max_rel is not None:
            self.max_rel = max(self.max_rel or 0.0, other.max_rel)
        unit = max(self.unit, other.unit)
        if 0 < unit < math.inf:
            self.squares = self.squares * (self.unit / unit) ** 2 + other.squares * (other.unit / unit) ** 2
        self.unit = unit

    @property
    def rms(self) -> float:
        return math.inf if self.unit == math.inf else self.unit * math.sqrt(self.squares / self.count)
