"""The types of cell, by VTK's numbers and in VTK's order of points."""

from typing import NamedTuple

VERTEX, POLY_VERTEX, LINE, POLY_LINE, TRIANGLE, STRIP, POLYGON, PIXEL, QUAD, TETRA, VOXEL, HEXAHEDRON = range(1, 13)
QUADRATIC_POLYGON, CONVEX_POINTS, POLYHEDRON = 36, 41, 42
OF_ANY_ORDER = range(68, 82)  # Lagrange and Bezier cells, whose number of points tells their order


class CellType(NamedTuple):
    name: str
    family: str = ""  # the linear cell that has the same corners
    between: str = ""  # for each further point, the corners that it lies in the middle of


_QUAD_EDGES, _TRIANGLE_EDGES = "01 12 23 30", "01 12 20"
_HEXAHEDRON_EDGES = f"{_QUAD_EDGES} 45 56 67 74 04 15 26 37"
_HEXAHEDRON_SIDES = f"{_HEXAHEDRON_EDGES} 0374 1265 0154 3267"
_WEDGE_ENDS = f"{_TRIANGLE_EDGES} 34 45 53"
_WEDGE_EDGES = f"{_WEDGE_ENDS} 03 14 25"
_TETRA_EDGES = f"{_TRIANGLE_EDGES} 03 13 23"
_PYRAMID_EDGES = f"{_QUAD_EDGES} 04 14 24 34"

# Corners are hexadecimal digits.
EDGES = {
    "line": "01",
    "triangle": _TRIANGLE_EDGES,
    "quad": _QUAD_EDGES,
    "tetra": _TETRA_EDGES,
    "hexahedron": _HEXAHEDRON_EDGES,
    "wedge": _WEDGE_EDGES,
    "pyramid": _PYRAMID_EDGES,
    "penta_prism": "01 12 23 34 40 56 67 78 89 95 05 16 27 38 49",
    "hexa_prism": "01 12 23 34 45 50 67 78 89 9a ab b6 06 17 28 39 4a 5b",
}
_FAMILIES_OF_ANY_ORDER = ("line", "triangle", "quad", "tetra", "hexahedron", "wedge", "pyramid")

TYPES = {
    0: CellType("empty"),
    VERTEX: CellType("vertex"),
    POLY_VERTEX: CellType("poly_vertex"),
    LINE: CellType("line", "line"),
    POLY_LINE: CellType("poly_line"),
    TRIANGLE: CellType("triangle", "triangle"),
    STRIP: CellType("triangle_strip"),
    POLYGON: CellType("polygon"),
    QUAD: CellType("quad", "quad"),
    TETRA: CellType("tetra", "tetra"),
    HEXAHEDRON: CellType("hexahedron", "hexahedron"),
    13: CellType("wedge", "wedge"),
    14: CellType("pyramid", "pyramid"),
    15: CellType("penta_prism", "penta_prism"),
    16: CellType("hexa_prism", "hexa_prism"),
    21: CellType("line3", "line", "01"),
    22: CellType("triangle6", "triangle", _TRIANGLE_EDGES),
    23: CellType("quad8", "quad", _QUAD_EDGES),
    24: CellType("tetra10", "tetra", _TETRA_EDGES),
    25: CellType("hexahedron20", "hexahedron", _HEXAHEDRON_EDGES),
    26: CellType("wedge15", "wedge", _WEDGE_EDGES),
    27: CellType("pyramid13", "pyramid", _PYRAMID_EDGES),
    28: CellType("quad9", "quad", f"{_QUAD_EDGES} 0123"),
    29: CellType("hexahedron27", "hexahedron", f"{_HEXAHEDRON_SIDES} 0123 4567 01234567"),
    30: CellType("quad6", "quad", "01 23"),
    31: CellType("wedge12", "wedge", _WEDGE_ENDS),
    32: CellType("wedge18", "wedge", f"{_WEDGE_EDGES} 0143 1254 2035"),
    33: CellType("hexahedron24", "hexahedron", _HEXAHEDRON_SIDES),
    34: CellType("triangle7", "triangle", f"{_TRIANGLE_EDGES} 012"),
    35: CellType("line4", "line", "001 011"),
    QUADRATIC_POLYGON: CellType("quadratic_polygon"),
    37: CellType("pyramid19", "pyramid", f"{_PYRAMID_EDGES} 0123 014 124 234 304 01234"),
    CONVEX_POINTS: CellType("convex_point_set"),
    POLYHEDRON: CellType("polyhedron"),
    **{68 + n: CellType(f"lagrange_{family}", family) for n, family in enumerate(_FAMILIES_OF_ANY_ORDER)},
    **{75 + n: CellType(f"bezier_{family}", family) for n, family in enumerate(_FAMILIES_OF_ANY_ORDER)},
    # Exodus has these and VTK does not. The points that follow the corners are in Exodus's order.
    200: CellType("triangle4", "triangle", "012"),
    201: CellType("quad5", "quad", "0123"),
    202: CellType("tetra5", "tetra", "0123"),
    203: CellType("tetra11", "tetra", f"{_TETRA_EDGES} 0123"),
    204: CellType("tetra14", "tetra", f"{_TETRA_EDGES} 013 123 023 012"),
    205: CellType("hexahedron9", "hexahedron", "01234567"),
    206: CellType("pyramid14", "pyramid", f"{_PYRAMID_EDGES} 0123"),
    # Those of any other size. Only their corners are known, so they must start at the same one.
    **{210 + n: CellType(f"other_{family}", family) for n, family in enumerate(_FAMILIES_OF_ANY_ORDER)},
}
FIRST_UNKNOWN_TO_VTK = 200
NUMBERS = {each.name: number for number, each in TYPES.items()}


def cell_type(number: int) -> CellType:
    return TYPES.get(number) or CellType(f"type {number}")


def corner_lists(text: str) -> list[list[int]]:
    return [[int(digit, 16) for digit in word] for word in text.split()]


def corner_count(family: str) -> int:
    return 1 + max(map(max, corner_lists(EDGES[family])))


def edges(number: int, size: int) -> list[list[int]]:
    """Of a cell with so many points. A polyhedron's are those of its faces."""
    family = cell_type(number).family
    if family:
        return corner_lists(EDGES[family]) if size >= corner_count(family) else []
    if number in (POLYGON, QUADRATIC_POLYGON):
        corners = size if number == POLYGON else size // 2
        return [[n, (n + 1) % corners] for n in range(corners)]
    steps = {POLY_LINE: [1], STRIP: [1, 2], CONVEX_POINTS: list(range(1, size))}.get(number, [])
    return [[n, n + step] for step in steps for n in range(size - step)]
