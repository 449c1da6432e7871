"""A mesh as seen along the axes, small enough to keep in a report."""

from typing import Any

import numpy as np

from gaugeblock.figures import VIEW_SIDE, View
from gaugeblock.formats.mesh.cell_types import edges
from gaugeblock.formats.mesh.model import Cells, Mesh
from gaugeblock.kinds.mesh.reach import bounds
from gaugeblock.vectors import Array

_MOST_EDGES = 1200
_MOST_MARKS = 600
_SAMPLED_CELLS = 6000
_SAMPLED_POINTS = 200_000
_BOXES = 100  # along the longer side of an outline


def views(mesh: Mesh, marks: Array, worst: Array | None) -> list[View]:
    """One for a mesh that lies in the plane of two axes, and three for any other."""
    marks = marks[np.isfinite(marks).all(axis=1)]
    if not len(mesh.points) or not np.isfinite(mesh.points).all() or np.abs(bounds(mesh.points)).max() > 1e300:
        return []
    low, high = bounds(mesh.points)
    marks = marks[np.abs(marks).max(axis=1, initial=0) < 1e300]
    if len(marks):
        low, high = np.minimum(low, marks.min(axis=0)), np.maximum(high, marks.max(axis=0))
    is_flat = high - low <= (high - low).max() * 1e-6
    planes = [(0, 1), (0, 2), (1, 2)]
    if is_flat.any():
        planes = [next(plane for plane in planes if is_flat[3 - sum(plane)])]
    ends = mesh.points[_edges(mesh)].astype(float)
    points = mesh.points[_sample(len(mesh.points), _SAMPLED_POINTS)].astype(float)
    is_whole = max(len(mesh.cells), len(mesh.faces.polygons)) <= _SAMPLED_CELLS
    return [_view(plane, low, high, ends, points, is_whole, marks, worst) for plane in planes]


def _sample(count: int, most: int) -> Array:
    return np.arange(count) if count <= most else np.random.default_rng(0).integers(count, size=most)


def _edges(mesh: Mesh) -> Array:
    found = [np.empty((0, 2), int)]
    cells: Cells
    for cells in (mesh.cells, mesh.faces.polygons):
        for group in cells.take(_sample(len(cells), _SAMPLED_CELLS)).groups():
            if ends := edges(group.type, group.points.shape[1]):
                found.append(group.points[:, ends].reshape(-1, 2))
    return np.concatenate(found)


def _rows(numbers: Array) -> list[Any]:
    return list(map(tuple, numbers.tolist()))


def _distinct(numbers: Array) -> Array:
    shape = (VIEW_SIDE + 1,) * numbers.shape[1]
    return np.stack(np.unravel_index(np.unique(np.ravel_multi_index(tuple(numbers.T), shape)), shape), axis=1)


def _view(
    plane: tuple[int, int],
    low: Array,
    high: Array,
    ends: Array,
    points: Array,
    is_whole: bool,
    marks: Array,
    worst: Array | None,
) -> View:
    axes = list(plane)
    low, high = low[axes], high[axes]
    spans = np.where(high > low, high - low, 1)

    def placed(coordinates: Array) -> Array:
        return np.asarray(np.rint((coordinates[..., axes] - low) / spans * VIEW_SIDE).astype(int))

    lines = placed(ends)
    is_backwards = (lines[:, 0] - lines[:, 1]) @ [VIEW_SIDE + 1, 1] > 0
    lines[is_backwards] = lines[is_backwards, ::-1]
    lines = _distinct(lines.reshape(-1, 4))
    outline = []
    if not is_whole or not 0 < len(lines) <= _MOST_EDGES:
        along = np.linspace(0, 1, 12)[:, np.newaxis, np.newaxis]
        on_edges = (lines[:, :2] * along + lines[:, 2:] * (1 - along)).reshape(-1, 2)
        outline, lines = _outline(np.r_[placed(points), on_edges], high - low, has_cells=bool(len(lines))), lines[:0]
    failing, step = _distinct(placed(marks)), 1
    while len(failing) > _MOST_MARKS:
        step *= 2
        failing = failing[np.unique(failing // step @ [VIEW_SIDE + 1, 1], return_index=True)[1]]
    ringed = None if worst is None else _rows(placed(worst[np.newaxis]))[0]
    return View(plane, *_rows(np.array([low, high])), _rows(lines), outline, _rows(failing), ringed)  # type: ignore[call-arg]


def _outline(places: Array, spans: Array, has_cells: bool) -> list[tuple[int, int, int, int]]:
    """Runs of the boxes of a coarse grid that hold some of the mesh."""
    across, up = np.clip(_BOXES * spans / (spans.max() or 1), _BOXES // 5, _BOXES).astype(int).tolist()
    boxes = np.minimum(places * [across, up] // VIEW_SIDE, [across - 1, up - 1]).astype(int)
    is_covered = np.zeros((up, across), bool)
    is_covered[boxes[:, 1], boxes[:, 0]] = True
    if has_cells:  # fill the gaps between edges, by growing the cover and shrinking it again
        windows = np.lib.stride_tricks.sliding_window_view
        grown = windows(np.pad(is_covered, 4), (5, 5)).any(axis=(2, 3))
        is_covered[:] = windows(grown, (5, 5)).all(axis=(2, 3))
    rows, columns = np.nonzero(np.diff(is_covered, prepend=False, append=False))
    corners = np.c_[columns[::2], rows[::2], columns[1::2], rows[1::2] + 1]
    return _rows(corners * VIEW_SIDE // [across, up, across, up])
