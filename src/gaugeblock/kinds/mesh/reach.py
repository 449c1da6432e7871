"""How far apart two points may be and still be one."""

import numpy as np

from gaugeblock.formats.mesh.cell_types import edges
from gaugeblock.formats.mesh.model import Mesh
from gaugeblock.judge.measure import allowance
from gaugeblock.kinds.mesh.nearby import distances
from gaugeblock.kinds.mesh.spec import MeshSpec
from gaugeblock.vectors import Array

_SHARE_OF_AN_EDGE = 0.01
_SLANT = (0.4706, 0.5732, 0.6707)  # shorter than 1, and along no line that a regular mesh has
_CELLS_AT_ONCE = 1 << 14


def bounds(points: Array) -> tuple[Array, Array]:
    columns = [points[:, axis] for axis in range(3)]
    return np.array([each.min() for each in columns], float), np.array([each.max() for each in columns], float)


def point_tolerance(spec: MeshSpec, reference: Mesh) -> float:
    if spec.point_tolerance is not None:
        return spec.point_tolerance
    if not len(reference.points):
        return 0.0
    low, high = bounds(reference.points)
    magnitude = float(np.abs([low, high]).max())
    size = np.array([np.hypot.reduce(high - low) or magnitude])
    allowed = float(np.max(allowance(size, size, spec.pairing_tolerance, size)))
    if not allowed or np.array_equal(low, high):
        return allowed
    round_off = 4 * float(np.finfo(reference.points.dtype).eps) * magnitude
    shortest = _shortest_edge(reference, low, round_off, allowed / _SHARE_OF_AN_EDGE)
    if shortest is None:  # a cloud, whose points have a mean spacing instead
        dimensions = int(np.count_nonzero(high - low > round_off)) or 1
        shortest = float(size[0]) / len(reference.points) ** (1 / dimensions)
    return min(allowed, shortest * _SHARE_OF_AN_EDGE)


def _shortest_edge(mesh: Mesh, origin: Array, round_off: float, shortest: float) -> float | None:
    """Or `shortest`, if no edge is shorter. An edge that has collapsed to a point is none."""
    # An edge is at least as long as its shadow on a line, and one number for each point is quick to look up.
    shadows = sum((mesh.points[:, axis] - origin[axis]) * _SLANT[axis] for axis in range(3)) + np.zeros(1)
    has_edges = False
    for group in (*mesh.cells.groups(), *mesh.faces.polygons.groups()):
        ends = edges(group.type, group.points.shape[1])
        has_edges |= bool(ends)
        for start in range(0, len(group.cells) if ends else 0, _CELLS_AT_ONCE):
            corners = np.ascontiguousarray(group.points[start : start + _CELLS_AT_ONCE].T)
            cast = shadows.take(corners)
            for first, second in ends:
                short = np.flatnonzero(np.abs(cast[first] - cast[second]) < shortest)
                if len(short):
                    lengths = distances(*(mesh.points.take(corners[end, short], 0) for end in (first, second)))
                    shortest = float(lengths[lengths > round_off].min(initial=shortest))
    return shortest if has_edges else None
