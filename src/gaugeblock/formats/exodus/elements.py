"""Exodus's elements as cells, and their sides."""

from typing import NamedTuple

import numpy as np

from gaugeblock.formats.mesh import cell_types as types
from gaugeblock.formats.mesh.model import Cells
from gaugeblock.vectors import Array

_FAMILIES = {
    "line": ("BAR", "BEAM", "EDGE", "LINE", "ROD", "TRUSS"),
    "triangle": ("TRI",),
    "quad": ("QUAD", "SHELL"),
    "tetra": ("TET",),
    "hexahedron": ("HEX",),
    "wedge": ("WEDGE",),
    "pyramid": ("PYR",),
}
_HEXAHEDRON20 = [*range(12), *range(16, 20), *range(12, 16)]
_WEDGE15 = [*range(9), 12, 13, 14, 9, 10, 11]
# Where VTK's order of points is another: the Exodus node in each of its places.
_ORDERS = {
    "hexahedron20": _HEXAHEDRON20,
    "hexahedron27": [*_HEXAHEDRON20, 23, 24, 25, 26, 21, 22, 20],
    "wedge15": _WEDGE15,
    "wedge18": [*_WEDGE15, 15, 16, 17],
}
_SIDES = {
    "triangle": "01 12 20",
    "quad": "01 12 23 30",
    "tetra": "013 123 032 021",
    "hexahedron": "0154 1265 2376 0473 0321 4567",
    "wedge": "0143 1254 0352 021 345",
    "pyramid": "014 124 234 304 0321",
}
_MOST_CORNERS = 4


class Block(NamedTuple):
    cells: Cells
    sides: list[list[int]] | None  # each side's corners; none for one that no turn of the element changes


def block_of(element_type: str, nodes: Array, dimensions: int) -> Block:
    """`nodes` has a row for each element."""
    element_type, size = element_type.upper(), nodes.shape[1]
    if size == 1:
        return Block(Cells.alike(types.VERTEX, nodes), [[]] * 2)
    family = next((name for name, starts in _FAMILIES.items() if element_type.startswith(starts)), None)
    if element_type.startswith("SHELL"):
        family = {2: "line", 3: "triangle" if dimensions == 3 else "line", 6: "triangle"}.get(size, family)
    if family is None or size < types.corner_count(family):
        raise ValueError(f"elements of the type {element_type} with {size} nodes are not supported")
    name = family if size == types.corner_count(family) else f"{family}{size}"
    cells = Cells.alike(
        types.NUMBERS.get(name) or types.NUMBERS[f"other_{family}"], nodes[:, _ORDERS.get(name, slice(None))]
    )
    if family == "line":
        return Block(cells, [[]] * 4)
    is_shell = "SHELL" in element_type or (family == "triangle" and dimensions == 3)
    faces: list[list[int]] = [[], []] if is_shell else []  # a shell's first two sides are its top and its bottom
    return Block(cells, faces + types.corner_lists(_SIDES[family]))


def sides_of(blocks: list[Block], elements: Array, numbers: Array) -> Array | None:
    """Sides by their corners, as a field of a set has them: a side's number depends on where its element starts."""
    sides, first = np.full((len(elements), 1 + _MOST_CORNERS), -1), 0
    for block in blocks:
        within = np.flatnonzero((elements >= first) & (elements < first + len(block.cells)))
        if len(within) and block.sides is None:
            return None
        for number in np.unique(numbers[within]).tolist():
            if not 1 <= number <= len(block.sides or ()):
                raise ValueError(f"a side set names side {number}, which its element does not have")
            rows, corners = within[numbers[within] == number], np.array((block.sides or [])[number - 1], int)
            starts = block.cells.offsets[elements[rows] - first, np.newaxis]
            sides[rows, 1 : 1 + len(corners)] = block.cells.points[starts + corners]
            if not len(corners):
                sides[rows, 0] = -1 - number
        first += len(block.cells)
    return sides
