"""From VTK's objects to pieces of a mesh."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gaugeblock import limits
from gaugeblock.errors import import_extra
from gaugeblock.formats.mesh import cell_types as types
from gaugeblock.formats.mesh.model import Cells, Faces, Field, Mesh, On, as_rows, block_name, narrowed
from gaugeblock.formats.vtk.library import as_text, module, refusing_complaints
from gaugeblock.vectors import Array

# A pixel is a quad, and a voxel a hexahedron, with their corners in another order.
_ALIGNED = {types.PIXEL: (types.QUAD, [0, 1, 3, 2]), types.VOXEL: (types.HEXAHEDRON, [0, 1, 3, 2, 4, 5, 7, 6])}


def pieces_of(data: Any, name: str = "") -> Iterator[Mesh]:
    if data is None:
        return
    if data.IsA("vtkDataSet"):
        yield _piece(data, name)
        return
    for part, own_name in _parts(data):
        yield from pieces_of(part, block_name(name, own_name))
    if fields := list(fields_of(data.GetFieldData(), On.WHOLE)):
        yield Mesh(fields=fields, name=name)


def _parts(data: Any) -> Iterator[tuple[Any, str | None]]:
    def name(index: int) -> str | None:
        text = data.GetMetaData(index).Get(data.NAME()) if data.HasMetaData(index) else None
        return text and as_text(text)

    if data.IsA("vtkMultiBlockDataSet"):
        yield from ((data.GetBlock(n), name(n)) for n in range(data.GetNumberOfBlocks()))
    elif data.IsA("vtkPartitionedDataSet"):
        yield from ((data.GetPartitionAsDataObject(n), None) for n in range(data.GetNumberOfPartitions()))
    elif data.IsA("vtkPartitionedDataSetCollection"):
        yield from ((data.GetPartitionedDataSet(n), name(n)) for n in range(data.GetNumberOfPartitionedDataSets()))
    else:
        raise ValueError(f"it holds a {data.GetClassName()}, which is not supported")


def _piece(data: Any, name: str) -> Mesh:
    mesh = Mesh(name=name)
    if data.IsA("vtkUnstructuredGrid"):
        mesh.points, mesh.cells = _listed_points(data), _listed_cells(data)
        if (mesh.cells.types == types.POLYHEDRON).any():
            mesh.faces = _faces(data)
    elif data.IsA("vtkPolyData"):
        mesh.points, mesh.cells = _listed_points(data), _surface_cells(data)
    else:
        extent = data.GetExtent()
        axes = [range(extent[2 * n], extent[2 * n + 1] + 1) for n in range(3)]
        if math.prod(map(len, axes)) > limits.GRID_POINTS:
            raise ValueError(f"the grid has more than the limit of {limits.GRID_POINTS:,} points")
        if all(axes):
            mesh.points, mesh.cells = _grid_points(data, axes), _grid_cells([len(axis) for axis in axes])
    if len(mesh.points) != data.GetNumberOfPoints():
        raise ValueError(f"it has coordinates for {len(mesh.points)} of its {data.GetNumberOfPoints()} points")
    for holder, on in (
        (data.GetPointData(), On.POINTS),
        (data.GetCellData(), On.CELLS),
        (data.GetFieldData(), On.WHOLE),
    ):
        mesh.fields += fields_of(holder, on)
    return mesh.checked()


def fields_of(holder: Any, on: On) -> Iterator[Field]:
    for index in range(holder.GetNumberOfArrays()):
        array = holder.GetAbstractArray(index)
        made = Field(as_text(array.GetName() or ""), on, as_rows(_values(array)))
        if array.HasAComponentName():
            names = (array.GetComponentName(n) or "" for n in range(array.GetNumberOfComponents()))
            made.labels["components"] = ", ".join(map(as_text, names))
        units = module("CommonCore").vtkDataArray.UNITS_LABEL()
        if array.HasInformation() and array.GetInformation().Has(units):
            made.labels["units"] = as_text(array.GetInformation().Get(units))
        yield made
        if array.IsA("vtkDataArray") and array.GetLookupTable() is not None:
            yield Field(f"lookup table of {made.name}", On.WHOLE, _values(array.GetLookupTable().GetTable()))


def _values(array: Any) -> Array:
    shape, everything = (array.GetNumberOfTuples(), array.GetNumberOfComponents()), range(array.GetNumberOfValues())
    if array.IsA("vtkBitArray"):
        return np.array([array.GetValue(n) for n in everything], np.uint8).reshape(shape)
    if not array.IsA("vtkDataArray"):
        return np.array([as_text(array.GetVariantValue(n).ToString()) for n in everything], object).reshape(shape)
    values: Array = np.asarray(import_extra("vtkmodules.util.numpy_support", "mesh").vtk_to_numpy(array))
    return values.reshape(shape)


def _listed_points(data: Any) -> Array:
    if data.GetPoints() is None:
        return np.empty((0, 3))
    points = _values(data.GetPoints().GetData())
    return points if points.dtype.kind == "f" else points.astype(float)


def _cells(array: Any, cell_types: Array | int) -> Cells:
    if array is None or not array.GetNumberOfCells():
        return Cells.joined([])
    offsets, points = (
        narrowed(_values(each).ravel()) for each in (array.GetOffsetsArray(), array.GetConnectivityArray())
    )
    return Cells(np.full(len(offsets) - 1, cell_types, np.uint8), offsets, points)


def _listed_cells(data: Any) -> Cells:
    if not data.GetNumberOfCells():
        return Cells.joined([])
    cells = _cells(data.GetCells(), _values(data.GetCellTypes()).ravel())
    for aligned, (general, order) in _ALIGNED.items():
        chosen = np.flatnonzero(cells.types == aligned)
        if len(chosen):
            cells.check(data.GetNumberOfPoints())
            chosen = chosen[cells.sizes[chosen] == len(order)]
            starts = cells.offsets[chosen, np.newaxis].astype(np.intp)
            places = starts + np.arange(len(order))
            cells.points[places] = cells.points[places[:, order]]
            cells.types[chosen] = general
    return cells


def _faces(data: Any) -> Faces:
    polygons, listed = _cells(data.GetPolyhedronFaces(), types.POLYGON), _cells(data.GetPolyhedronFaceLocations(), 0)
    polygons.check(data.GetNumberOfPoints())
    listed.check(len(polygons))
    return Faces(np.repeat(np.arange(len(listed)), listed.sizes), polygons.take(listed.points))


def _surface_cells(data: Any) -> Cells:
    sorts = [
        (data.GetVerts(), types.POLY_VERTEX, {1: types.VERTEX}),
        (data.GetLines(), types.POLY_LINE, {2: types.LINE}),
        (data.GetPolys(), types.POLYGON, {3: types.TRIANGLE, 4: types.QUAD}),
        (data.GetStrips(), types.STRIP, {}),
    ]
    parts = []
    for array, general, by_size in sorts:
        parts.append(cells := _cells(array, general))
        cells.check(data.GetNumberOfPoints())
        for size, special in by_size.items():
            cells.types[cells.sizes == size] = special
    return Cells.joined(parts)


def _grid_points(data: Any, axes: list[range]) -> Array:
    if data.IsA("vtkPointSet"):
        return _listed_points(data)
    if data.IsA("vtkRectilinearGrid"):
        listed = data.GetXCoordinates(), data.GetYCoordinates(), data.GetZCoordinates()
        return _lattice([_values(each).ravel() for each in listed])
    points = _lattice([np.array(axis) * spacing for axis, spacing in zip(axes, data.GetSpacing(), strict=True)])
    direction = np.array(data.GetDirectionMatrix().GetData()).reshape(3, 3)
    if not np.array_equal(direction, np.eye(3)):
        points = sum(points[:, [n]] * direction[:, n] for n in range(3)) + np.zeros(3)
    points += data.GetOrigin()
    return points


def _lattice(axes: list[Array]) -> Array:
    x, y, z = axes
    points = np.empty((len(z), len(y), len(x), 3), np.result_type(x, y, z, np.float32))
    points[..., 0], points[..., 1], points[..., 2] = x, y[:, np.newaxis], z[:, np.newaxis, np.newaxis]
    return points.reshape(-1, 3)


def _grid_cells(counts: list[int]) -> Cells:
    counts = [count for count in counts if count > 1]
    strides = [math.prod(counts[:n]) for n in range(len(counts))]
    corners = [0]
    if strides:
        corners = [0, strides[0]]
    if len(strides) > 1:
        corners += [corner + strides[1] for corner in reversed(corners)]
    if len(strides) > 2:
        corners += [corner + strides[2] for corner in corners]
    firsts = np.arange(math.prod(counts), dtype=np.int32).reshape(counts[::-1])[(slice(-1),) * len(counts)]
    cell_type = (types.VERTEX, types.LINE, types.QUAD, types.HEXAHEDRON)[len(counts)]
    return Cells.alike(cell_type, np.reshape(firsts, (-1, 1)) + np.array(corners, np.int32))


def places_in_cell(cell_type: int, size: int) -> Array:
    """The parametric coordinates of the points of a Lagrange or Bezier cell of one order in all directions."""
    grid, points = module("CommonDataModel").vtkUnstructuredGrid(), module("CommonCore").vtkPoints()
    for _ in range(size):
        points.InsertNextPoint(0, 0, 0)
    grid.SetPoints(points)
    grid.InsertNextCell(cell_type, size, list(range(size)))
    try:
        with refusing_complaints("\0"):
            places = grid.GetCell(0).GetParametricCoords()
    except ValueError:
        return np.empty((0, 3))
    return np.reshape(places or (), (-1, 3))
