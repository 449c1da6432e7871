"""A close view of each tube that a sample has left, for the report."""

from typing import NamedTuple

import numpy as np

from gaugeblock.figures import Tube
from gaugeblock.formats.batch import Batch
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.measure import allowance
from gaugeblock.kinds.table.curves.reach import in_tube
from gaugeblock.kinds.table.curves.samples import Samples
from gaugeblock.vectors import Array, as_float

_POINTS = 200
_WIDTHS = 8  # of the tube, to each side of the sample


class Excursion(NamedTuple):
    """A sample outside the tube of the other side's curve."""

    share: float  # of the allowed error
    name: str
    own: Samples
    other: Samples
    group: int
    row: int
    tolerance: Tolerance
    peak: float


@np.errstate(all="ignore")
def furthest_out(
    name: str, own: Samples, other: Samples, estimate: Batch, is_judged: Array, tolerances: list[Tolerance]
) -> Excursion | None:
    """`tolerances` has each group's. Angles and complex numbers are not drawn."""
    samples, nearest = as_float(own.rows.columns[name].values), as_float(estimate.columns[name].values)
    if "c" in (samples.dtype.kind, nearest.dtype.kind):
        return None
    errors = np.where(is_judged & np.isfinite(samples - nearest), np.abs(samples - nearest), 0)
    peak = float(np.abs(samples[np.isfinite(samples)]).max(initial=0))
    found = None
    for group, (rows, tolerance) in enumerate(zip(own.groups, tolerances, strict=True)):
        if tolerance.period or not errors[rows].any():
            continue
        shares = np.fmax(errors[rows] / allowance(samples[rows], nearest[rows], tolerance, peak), 0)
        row = int(np.where(shares == shares.max(), errors[rows], 0).argmax())
        if shares[row] > (found.share if found else 1):
            found = Excursion(float(shares[row]), name, own, other, group, rows.start + row, tolerance, peak)
    return found


@np.errstate(all="ignore")
def drawn(excursion: Excursion, axis: str, tube: Tolerance, reference: Samples) -> Tube:
    _, name, own, other, group, row, tolerance, peak = excursion
    rows = own.groups[group]
    time, neighbours = own.times[row : row + 1], own.times[max(row - 1, rows.start) : min(row + 2, rows.stop)]
    reach = _WIDTHS * float(np.max(allowance(time, time, tube))) or float(np.ptp(neighbours))
    start, stop = max(time[0] - reach, own.times[rows.start]), min(time[0] + reach, own.times[rows.stop - 1])
    given = as_float(own.rows.columns[axis].values)[rows]
    direction = 1 if np.dot(given, own.times[rows]) >= 0 else -1

    def band(times: Array, side: Samples, widths: Array) -> tuple[Array, Array]:
        grid = Samples(side.rows, times, [slice(0, len(times))])
        curve = Samples(side.rows, side.times, [side.groups[group]])
        return in_tube(grid, curve, widths).extremes(as_float(side.rows.columns[name].values))

    def points(times: Array, values: Array) -> list[list[float]]:
        listed: list[list[float]] = np.column_stack([direction * times, values])[np.isfinite(values)].tolist()
        return listed

    grid = np.linspace(start, stop, _POINTS)

    def curve(side: Samples) -> list[list[float]]:
        """Each stretch's least and greatest, so that no spike falls between the points."""
        low, high = band(grid, side, np.full(_POINTS, (stop - start) / _POINTS / 2))
        is_falling = np.append(np.diff(high) < 0, False)
        values = np.column_stack([np.where(is_falling, high, low), np.where(is_falling, low, high)])
        return points(grid.repeat(2), values.ravel())

    low, high = band(grid, other, np.zeros(_POINTS) + allowance(grid, grid, tube))
    lower = points(grid, low - allowance(low, low, tolerance, peak))
    upper = points(grid, high + allowance(high, high, tolerance, peak))
    [worst] = points(time, as_float(own.rows.columns[name].values[row : row + 1]))
    if own is reference:
        return Tube(name, axis, "actual", worst, curve(own), curve(other), lower, upper)
    return Tube(name, axis, "reference", worst, curve(other), curve(own), lower, upper)
