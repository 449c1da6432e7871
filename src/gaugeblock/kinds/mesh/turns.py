"""The ways to list a cell's points that start at another corner and keep its orientation."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations

import numpy as np

from gaugeblock.formats.mesh import cell_types as types
from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.vectors import Array

IN_ANY_ORDER = (types.POLY_VERTEX, types.CONVEX_POINTS, types.POLYHEDRON)
_TRIANGLE = [(0, 0), (1, 0), (0, 1)]
_SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


def _prism(base: list[tuple[float, float]] | list[tuple[int, int]]) -> list[tuple[float, ...]]:
    return [(x, y, z) for z in (0, 1) for x, y in base]


def _regular(count: int) -> list[tuple[float, float]]:
    return [(math.cos(2 * math.pi * n / count), math.sin(2 * math.pi * n / count)) for n in range(count)]


_CORNERS = {
    "triangle": np.array(_TRIANGLE),
    "quad": np.array(_SQUARE),
    "tetra": np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]),
    "hexahedron": np.array(_prism(_SQUARE)),
    "wedge": np.array(_prism(_TRIANGLE)),
    "pyramid": np.array([*((x, y, 0) for x, y in _SQUARE), (0.5, 0.5, 1)]),
    "penta_prism": np.array(_prism(_regular(5))),
    "hexa_prism": np.array(_prism(_regular(6))),
}


def turns(cell_type: int, size: int) -> Iterator[Array]:
    """Orders of the points, other than their own, in which the cell is the same."""
    if cell_type == types.POLYGON:
        yield from (np.roll(np.arange(size), -shift) for shift in range(1, size))
    elif cell_type == types.QUADRATIC_POLYGON and size % 2 == 0:
        yield from (np.roll(np.arange(size).reshape(2, -1), -shift, 1).ravel() for shift in range(1, size // 2))
    elif types.cell_type(cell_type).family in _CORNERS:
        yield from _turns_of_a_shape(cell_type, size)


@cache
def _turns_of_a_shape(cell_type: int, size: int) -> list[Array]:
    shape = types.cell_type(cell_type)
    corners = _CORNERS[shape.family]
    if cell_type in types.OF_ANY_ORDER and size > len(corners):
        places = read_apart(shape.name, "vtk.datasets:places_in_cell", cell_type, size)[:, : corners.shape[1]]
    else:
        places = np.array([*corners, *(corners[each].mean(axis=0) for each in types.corner_lists(shape.between))])
    if len(places) != size:
        return []
    orders = (_order_of(_homogeneous(places) @ rotation, places) for rotation in _rotations(shape.family))
    return [order for order in orders if order is not None and (order != np.arange(size)).any()]


def _homogeneous(places: Array) -> Array:
    return np.concatenate([places, np.ones((*places.shape[:-1], 1))], axis=-1)


@cache
def _rotations(family: str) -> list[Array]:
    """The affine maps that take the corners to corners, and mirror nothing."""
    corners = _CORNERS[family]
    count, rank = len(corners), corners.shape[1] + 1
    bases = (_homogeneous(corners[list(each)]) for each in combinations(range(count), rank))
    basis = next(each for each in bases if abs(np.linalg.det(each)) > 1e-6)
    maps = np.linalg.inv(basis) @ corners[list(permutations(range(count), rank))]
    maps = maps[np.abs(np.linalg.det(maps[:, :-1]) - 1) < 1e-6]
    moved = _homogeneous(corners) @ maps
    gaps = np.abs(moved[:, :, np.newaxis] - corners).sum(axis=-1).min(axis=-1)
    return list(maps[gaps.max(axis=-1) < 1e-6])


def _order_of(moved: Array, places: Array) -> Array | None:
    gaps = np.abs(moved[:, np.newaxis] - places).sum(axis=-1)
    order = gaps.argmin(axis=1)
    return order if gaps.min(axis=1).max() < 1e-5 and len(set(order.tolist())) == len(order) else None
