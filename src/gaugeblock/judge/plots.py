"""The points that a report draws for a failing term."""

import numpy as np

from gaugeblock.figures import FIELD_SIDE, Plot
from gaugeblock.judge.spots import Spot
from gaugeblock.judge.trace import Series
from gaugeblock.vectors import Array, as_float, errors

_LINE_POINTS = 400


@np.errstate(all="ignore")
def plot(series: Series | None, worst: list[Spot], shape: tuple[int, ...] | None) -> Plot:
    """Where there are too many points, each stretch of a line or patch of a field keeps its worst."""
    spots = Series(
        np.array([spot.position for spot in worst]),
        as_float(np.array([spot.reference for spot in worst])),
        as_float(np.array([spot.actual for spot in worst])),
        np.array([spot.allowed for spot in worst]),
    )
    position, reference, actual, allowed = map(np.concatenate, zip(spots, series, strict=True)) if series else spots
    error = errors(reference, actual)
    error[: len(worst)] = [spot.error for spot in worst]
    share = np.fmax(error / allowed, 0)

    field = tuple(size for size in shape or () if size > 1)
    if len(field) >= 2:
        rows, columns = field[-2:]
        patch = position // columns % rows * FIELD_SIDE // rows * FIELD_SIDE
        patch += position % columns * FIELD_SIDE // columns
    else:
        patch = (position - position.min()) * _LINE_POINTS // max(_LINE_POINTS, int(np.ptp(position)) + 1)
    order = np.lexsort((-share, np.arange(len(share)) > 0, patch))  # the worst spot of all leads its patch
    kept = order[np.diff(patch[order], prepend=-1) != 0]
    kept = kept[np.argsort(position[kept])]
    values = (_drawable(each[kept]) for each in (reference, actual, error, allowed))
    drawn = Plot(worst[0].term.name, int(np.flatnonzero(kept == 0)[0]), position[kept].tolist(), *values)  # type: ignore[arg-type]
    drawn.shape = list(field) if len(field) >= 2 else None
    return drawn


def _drawable(values: Array) -> list[float | None]:
    numbers = (np.abs(values) if values.dtype.kind == "c" else values).astype(np.float64)
    finite = np.isfinite(numbers)
    return list(numbers.tolist() if finite.all() else np.where(finite, numbers.astype(object), np.array(None)))
