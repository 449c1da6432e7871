"""Small meshes, ways to renumber and cut them, and writers that need no VTK."""

import itertools
from dataclasses import dataclass, field, replace

import h5py
import netCDF4
import numpy as np
from rig import CLOSE, write

TRIANGLE, POLYGON, QUAD, TETRA, HEXAHEDRON, WEDGE, PYRAMID = 5, 7, 9, 10, 12, 13, 14
POLYHEDRON = 42  # here always a hexahedron, whose faces are written out
FACES = [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [0, 4, 7, 3], [0, 3, 2, 1], [4, 5, 6, 7]]
# Worked out by hand, so that they check the ones that the product derives. Each set generates all the others.
TURNS = {
    TRIANGLE: [[1, 2, 0]],
    QUAD: [[1, 2, 3, 0]],
    TETRA: [[1, 2, 0, 3], [1, 0, 3, 2]],
    HEXAHEDRON: [[1, 2, 3, 0, 5, 6, 7, 4], [3, 2, 6, 7, 0, 1, 5, 4]],
    WEDGE: [[1, 2, 0, 4, 5, 3], [3, 5, 4, 0, 2, 1]],
    PYRAMID: [[1, 2, 3, 0, 4]],
}


@dataclass
class Grid:
    points: np.ndarray
    cells: list = field(default_factory=list)  # (type, points)
    on_points: dict = field(default_factory=dict)
    on_cells: dict = field(default_factory=dict)

    def renumbered(self, seed=1):
        random = np.random.default_rng(seed)
        return self._taken(random.permutation(len(self.points)), random.permutation(len(self.cells)))

    def turned(self, seed=1):
        random, cells = np.random.default_rng(seed), []
        for sort, points in self.cells:
            for _ in range(random.integers(8)):
                options = TURNS.get(sort) or [np.roll(range(len(points)), 1)]
                points = [points[n] for n in options[random.integers(len(options))]]
            cells.append((sort, points))
        return replace(self, cells=cells)

    def part(self, cells):
        cells = list(cells)
        return self._taken(np.array(sorted({point for n in cells for point in self.cells[n][1]}), int), cells)

    def cracked(self):
        """Each cell has points of its own."""
        points = [point for _, own in self.cells for point in own]
        numbers = itertools.count()
        cells = [(sort, [next(numbers) for _ in own]) for sort, own in self.cells]
        return Grid(self.points[points], cells, {"heat": np.arange(len(points)) + 0.5}, self.on_cells)

    def changed(self, name, index, value):
        holder = "on_points" if name in self.on_points else "on_cells"
        values = getattr(self, holder)[name].copy()
        values[index] = value
        return replace(self, **{holder: getattr(self, holder) | {name: values}})

    def moved(self, index, by):
        points = self.points.copy()
        points[index] += by
        return replace(self, points=points)

    def with_cell(self, index, sort, points):
        return replace(self, cells=[*self.cells[:index], (sort, points), *self.cells[index + 1 :]])

    def with_fields(self, on_points=(), on_cells=()):
        return replace(self, on_points=self.on_points | dict(on_points), on_cells=self.on_cells | dict(on_cells))

    def _taken(self, points, cells):
        numbers = {old: new for new, old in enumerate(points.tolist())}
        return Grid(
            self.points[points],
            [(self.cells[n][0], [numbers[point] for point in self.cells[n][1]]) for n in cells],
            {name: values[points] for name, values in self.on_points.items()},
            {name: values[list(cells)] for name, values in self.on_cells.items()},
        )


def filled(points, cells):
    points = np.array(points, float)
    return Grid(points, cells, {"heat": 300 + np.arange(len(points)) * 1.5}, {"stress": np.arange(len(cells)) + 0.5})


def plate(n=4):
    firsts = [y * n + x for y in range(n - 1) for x in range(n - 1)]
    cells = [(QUAD, [first, first + 1, first + n + 1, first + n]) for first in firsts]
    return filled([(x, y, 0) for y in range(n) for x in range(n)], cells)


def box(n=3):
    firsts = [(z * n + y) * n + x for z in range(n - 1) for y in range(n - 1) for x in range(n - 1)]
    corners = [up + corner for up in (0, n * n) for corner in (0, 1, n + 1, n)]
    points = [(x, y, z) for z in range(n) for y in range(n) for x in range(n)]
    return filled(points, [(HEXAHEDRON, [first + corner for corner in corners]) for first in firsts])


def words(values):
    return " ".join(map(repr, np.ravel(values).tolist()))


def data_array(name, values, more=""):
    values = np.asarray(values)
    sort = {"f": "Float64", "i": "Int64", "u": "UInt8"}[values.dtype.kind]
    width = values.shape[1] if values.ndim > 1 else 1
    return (
        f'<DataArray type="{sort}" Name="{name}" NumberOfComponents="{width}" format="ascii" {more}>'
        f"{words(values)}</DataArray>"
    )


def vtk_file(sort, content, more=""):
    return (
        f'<VTKFile type="{sort}" version="1.0" byte_order="LittleEndian"><{sort} {more}>{content}</{sort}></VTKFile>\n'
    )


def vtu(*grids, whole=None):
    def arrays(tag, fields):
        return f"<{tag}>{''.join(itertools.starmap(data_array, fields.items()))}</{tag}>"

    def piece(grid):
        cells = {
            "connectivity": np.array([point for _, own in grid.cells for point in own], int),
            "offsets": np.cumsum([len(own) for _, own in grid.cells], dtype=int),
            "types": np.array([sort for sort, _ in grid.cells], np.uint8),
        }
        if any(sort == POLYHEDRON for sort, _ in grid.cells):
            faces = [[6, *np.c_[[4] * 6, np.array(own)[FACES]].flat] for _, own in grid.cells]
            cells |= {"faces": np.ravel(faces), "faceoffsets": np.cumsum([len(each) for each in faces])}
        parts = {"PointData": grid.on_points, "CellData": grid.on_cells, "Points": {"p": grid.points}, "Cells": cells}
        content = "".join(itertools.starmap(arrays, parts.items()))
        return f'<Piece NumberOfPoints="{len(grid.points)}" NumberOfCells="{len(grid.cells)}">{content}</Piece>\n'

    fields = [data_array(name, values, f'NumberOfTuples="{len(values)}"') for name, values in (whole or {}).items()]
    return vtk_file("UnstructuredGrid", f"<FieldData>{''.join(fields)}</FieldData>" + "".join(map(piece, grids)))


def pvtu(folder, *grids, name="a"):
    for n, grid in enumerate(grids):
        write(folder / f"{name}_{n}.vtu", grid if isinstance(grid, str) else vtu(grid))
    pieces = "".join(f'<Piece Source="{name}_{n}.vtu"/>' for n in range(len(grids)))
    write(folder / f"{name}.pvtu", vtk_file("PUnstructuredGrid", pieces))


def pvd(folder, steps):
    for n, grid in enumerate(steps.values()):
        write(folder / f"steps/{n}.vtu", grid if isinstance(grid, str) else vtu(grid))
    entries = "".join(f'<DataSet timestep="{time!r}" file="steps/{n}.vtu"/>' for n, time in enumerate(steps))
    write(folder / "a.pvd", vtk_file("Collection", entries))


def vtm(folder, blocks):
    for n, grid in enumerate(blocks.values()):
        write(folder / f"blocks/{n}.vtu", grid if isinstance(grid, str) else vtu(grid))
    entries = "".join(f'<DataSet index="{n}" name="{name}" file="blocks/{n}.vtu"/>' for n, name in enumerate(blocks))
    write(folder / "a.vtm", vtk_file("vtkMultiBlockDataSet", entries))


def xdmf(folder, grid, times=(0.5, 1.0)):
    """As FEniCS writes it: the mesh, then a series for each field, with no word on precision."""
    with h5py.File(folder / "a.h5", "w") as file:
        file.update(xy=grid.points[:, :2] / 3, cells=[own for _, own in grid.cells], **grid.on_points, **grid.on_cells)

    def item(name, *shape):
        return f'<DataItem Dimensions="{words(shape)}" Format="HDF">&heavy;:/{name}</DataItem>'

    def series(name, centre, count):
        pointer = "xpointer(/Xdmf/Domain/Grid[@GridType='Uniform'][1]/*[self::Topology or self::Geometry])"
        content = f'<xi:include xpointer="{pointer}"/>'
        content += f'<Attribute Name="{name}" Center="{centre}">{item(name, count, 1)}</Attribute>'
        steps = "".join(f'<Grid Name="{name}"><Time Value="{time}"/>{content}</Grid>' for time in times)
        return f'<Grid Name="{name}" GridType="Collection" CollectionType="Temporal">{steps}</Grid>'

    text = (
        '<!DOCTYPE Xdmf SYSTEM "Xdmf.dtd" [<!ENTITY heavy "a.h5">]>'
        '<Xdmf Version="3.0" xmlns:xi="https://www.w3.org/2001/XInclude"><Domain><Grid Name="mesh" GridType="Uniform">'
        f'<Topology TopologyType="Quadrilateral" NumberOfElements="9">{item("cells", 9, 4)}</Topology>'
        f'<Geometry GeometryType="XY">{item("xy", 16, 2)}</Geometry></Grid>'
        f"{series('heat', 'Node', 16)}{series('stress', 'Cell', 9)}</Domain></Xdmf>"
    )
    return write(folder / "a.xdmf", text)


def judged(rig, name="a.vtu", **keys):
    return rig.result(**{"kind": "mesh", "reference": name, "tolerance": CLOSE, **keys})


def compared(rig, reference, *actual, **keys):
    return judged(rig.pair("a.vtu", vtu(reference), vtu(*actual)), **keys)


class Exodus:
    """Writes a grid whose cells are all of one type. Its fields are those of the last step."""

    def __init__(self, path, grid, element="HEX8", times=(0.5, 1.0), dimensions=3, form="NETCDF3_64BIT_OFFSET"):
        self.file = netCDF4.Dataset(path, "w", format=form)
        self.grid, self.times = grid, times
        self.file.setncatts({"api_version": np.float32(8.1), "title": str(path), "floating_point_word_size": 8})
        self.sizes(
            time_step=None, len_name=33, num_dim=dimensions, num_nodes=len(grid.points), num_elem=len(grid.cells)
        )
        self.put("time_whole", "time_step", np.array(times, float))
        for axis in range(dimensions):
            self.put(f"coord{'xyz'[axis]}", "num_nodes", grid.points[:, axis])
        self.names("info_records", "num_info", [str(path)[-30:]])
        self.names("name_nod_var", "num_nod_var", grid.on_points)
        for n, values in enumerate(grid.on_points.values(), 1):
            self.put(f"vals_nod_var{n}", "time_step num_nodes", self.history(values))
        self._blocks(element)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.file.close()

    def history(self, values):
        return [*[np.full(len(values), 0.25)] * (len(self.times) - 1), values]

    def sizes(self, **sizes):
        for name, size in sizes.items():
            self.file.createDimension(name, size)

    def put(self, name, axes, values):
        values = np.asarray(values)
        for axis, size in zip(axes.split(), values.shape, strict=True):
            if axis not in self.file.dimensions:
                self.sizes(**{axis: size})
        variable = self.file.createVariable(name, "i4" if values.dtype.kind == "i" else values.dtype, axes.split())
        variable[:] = values
        return variable

    def names(self, name, axis, texts):
        if texts := list(texts):
            self.put(name, f"{axis} len_name", np.array(texts, "S33").view("S1").reshape(-1, 33))

    def _blocks(self, element):
        fields = dict(self.grid.on_cells)
        ids = fields.pop("block", np.full(len(self.grid.cells), 7))
        self.names("name_elem_var", "num_elem_var", fields)
        self.order = []
        for n, block in enumerate(dict.fromkeys(ids.tolist()), 1):
            cells = np.flatnonzero(ids == block).tolist()
            self.order += cells
            nodes = np.array([self.grid.cells[cell][1] for cell in cells]) + 1
            self.put(f"connect{n}", f"num_el_in_blk{n} num_nod_per_el{n}", nodes).elem_type = element
            for k, values in enumerate(fields.values(), 1):
                self.put(f"vals_elem_var{k}eb{n}", f"time_step num_el_in_blk{n}", self.history(values[cells]))
        self.put("eb_prop1", "num_el_blk", list(dict.fromkeys(ids.tolist()))).setncattr("name", "ID")

    def node_set(self, nodes, factors=None):
        self.put("ns_prop1", "num_node_sets", [3])
        self.put("node_ns1", "num_nod_ns1", np.array(nodes) + 1)
        if factors is not None:
            self.put("dist_fact_ns1", "num_nod_ns1", factors)

    def side_set(self, is_wanted):
        """The sides of hexahedra whose corners are all wanted. Returns those corners."""
        corners = {
            (element, number): np.array(self.grid.cells[cell][1])[side]
            for element, cell in enumerate(self.order, 1)
            for number, side in enumerate(FACES, 1)
        }
        found = {key: nodes for key, nodes in corners.items() if is_wanted(self.grid.points[nodes]).all()}
        self.put("ss_prop1", "num_side_sets", [4])
        self.put("elem_ss1", "num_side_ss1", [element for element, _ in found])
        self.put("side_ss1", "num_side_ss1", [number for _, number in found])
        return np.array(list(found.values()))
