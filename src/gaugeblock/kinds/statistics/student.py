"""Student's t. With an even number of degrees of freedom it is a short sum, which spares users all of scipy."""

import math
from functools import lru_cache

_HALVINGS = 60


@lru_cache(maxsize=256)
def critical_value(chance: float, freedom: int) -> float:
    """The size that t exceeds, one way or the other, with this chance. `freedom` is even."""
    low, high = 0.0, math.pi / 2
    for _ in range(_HALVINGS):
        angle = (low + high) / 2
        if _chance_beyond(angle, freedom) > chance:
            low = angle
        else:
            high = angle
    return math.sqrt(freedom) * math.tan(high)


def _chance_beyond(angle: float, freedom: int) -> float:
    """Where t is the tangent of this angle, times the root of `freedom`."""
    term, total = 1.0, 0.0
    for n in range(1, freedom // 2 + 1):
        total += term
        term *= math.cos(angle) ** 2 * (2 * n - 1) / (2 * n)
    return 1 - math.sin(angle) * total
