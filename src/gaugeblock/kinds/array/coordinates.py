"""Coordinates. A relative tolerance is no guard for one with a large origin, such as seconds since 1970."""

from collections.abc import Iterable

import numpy as np

from gaugeblock.formats.attributes import text_of
from gaugeblock.formats.dataset import Dataset
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.spots import shown
from gaugeblock.kinds.array.slabs import Slabs, namer
from gaugeblock.kinds.window import SHARE_OF_SPACING
from gaugeblock.vectors import Array, as_float, errors


def with_coordinates(names: Iterable[str], dataset: Dataset) -> set[str]:
    """These variables, their coordinates, and the bounds of those."""
    found = set(names)
    waiting = list(found)
    while waiting:
        name = waiting.pop()
        for other in {*dataset.coordinates_of(name), *dataset.named_by(name, "bounds")} - found:
            found.add(other)
            waiting.append(other)
    return found


def check_spacing(read: Slabs, ledger: Ledger) -> None:
    """Fail where a coordinate has moved by more than a hundredth of the distance to its neighbour."""
    pair, _, (ours, our_gaps), (theirs, their_gaps) = read
    if ours.dtype.kind not in "iuf" or theirs.dtype.kind not in "iuf":
        return
    with np.errstate(all="ignore"):
        moved = errors(ours.ravel(), theirs.ravel())
        for gaps in (our_gaps, their_gaps):
            if gaps is not None:
                moved[gaps.ravel()] = 0
        if not moved.any():
            return
        spacing = _spacing(read).ravel() if ours.shape else np.full(1, np.nan)
        units = text_of(pair.reference.attributes.get("units", ""))
        # An instant counts from any date that its writer likes, so with no neighbour it goes by its unit.
        stands_alone = np.isnan(spacing) & (" since " in units.lower())
        allowed = SHARE_OF_SPACING * np.where(stands_alone, 1.0, spacing)
    too_far = np.flatnonzero((moved > allowed) & np.isfinite(moved))
    if len(too_far) and ledger.has_room("unit-or-coordinate-mismatch"):
        row, name = int(too_far[0]), pair.term.name
        measure = f"its unit ({units})" if stands_alone[row] else "its spacing"
        problem = (
            f"the coordinate {name} has moved by more than a hundredth of {measure}; if it may, name it in 'tolerances'"
        )
        place = namer(pair, read.positions())(row)
        ledger.fail("unit-or-coordinate-mismatch", problem, place, name, shown(ours.flat[row]), shown(theirs.flat[row]))


def _spacing(read: Slabs) -> Array:
    """For each value of the slab, along the axis on which it changes most. NaN where there is none."""
    variable, slab = read.pair.reference, read.slab
    sizes = zip(slab, variable.shape, strict=True)
    wider = tuple(slice(max(0, part.start - 1), min(size, part.stop + 1)) for part, size in sizes)
    values, missing = variable.read(wider)
    values = as_float(values) if missing is None else np.where(missing, np.nan, values)
    spacing = np.full(values.shape, np.nan)
    is_an_axis = variable.axes == (read.pair.term.name.rpartition("/")[2],)
    for axis in range(values.ndim):
        steps = np.diff(values, axis=axis)
        # The neighbours in a list of scattered points say nothing about their spacing.
        if is_an_axis or values.ndim > 1 or not ((steps > 0).any() and (steps < 0).any()):
            spacing = np.fmax(spacing, _to_nearer_neighbour(np.abs(steps), axis))
    inner = (slice(part.start - outer.start, part.stop - outer.start) for part, outer in zip(slab, wider, strict=True))
    return np.asarray(spacing[tuple(inner)])


def _to_nearer_neighbour(steps: Array, axis: int) -> Array:
    """A value that only repeats its neighbours takes the smallest step that there is."""
    steps = np.moveaxis(np.where(steps > 0, steps, np.nan), axis, 0)
    edge = np.full((1, *steps.shape[1:]), np.nan)
    nearer = np.fmin(np.concatenate([edge, steps]), np.concatenate([steps, edge]))
    smallest = np.fmin.reduce(nearer, axis=None)
    nearer[np.isnan(nearer)] = smallest
    return np.asarray(np.moveaxis(nearer, 0, axis))
