"""NetCDF, HDF5 and meshes."""

import numpy as np

from . import numbers


def netcdf(folder, side, steps):
    import netCDF4

    with netCDF4.Dataset(folder / "a.nc", "w") as file:
        for axis, size in (("time", steps), ("lat", 360), ("lon", 720)):
            file.createDimension(axis, size)
        for n, name in enumerate(("u", "v", "w", "t")):
            variable = file.createVariable(name, "f8", ("time", "lat", "lon"))
            for step in range(steps):
                variable[step] = numbers((360, 720), side, 4 * step + n)


def deflated_netcdf(folder, side, steps):
    import netCDF4

    with netCDF4.Dataset(folder / "a.nc", "w") as file:
        for axis, size in (("time", steps), ("lat", 180), ("lon", 360)):
            file.createDimension(axis, size)
        for n, name in enumerate(("u", "v", "w", "t")):
            variable = file.createVariable(name, "f4", ("time", "lat", "lon"), compression="zlib")
            variable[:] = numbers((steps, 180, 360), side, n)


def datasets(folder, side, count):
    import h5py

    with h5py.File(folder / "a.h5", "w") as file:
        for n, values in enumerate(numbers((count, 50), side)):
            file[f"group{n // 100}/set{n % 100}"] = values


def write_hexahedra(path, side, size, is_renumbered=False, seed=0):
    """A cube of hexahedra with a scalar and a vector at its points and a scalar in its cells, as VTK writes it."""
    from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import VTK_HEXAHEDRON, vtkCellArray, vtkUnstructuredGrid
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

    n = round(size ** (1 / 3))
    points = np.stack(np.meshgrid(*[np.linspace(0, 1, n)] * 3, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    if side != "reference":
        points *= 1 + np.random.default_rng(9).uniform(0.5, 1.5, points.shape) * 1e-9
    square = np.array([0, 1, n + 1, n])
    cells = np.arange(n**3).reshape(n, n, n)[:-1, :-1, :-1].reshape(-1, 1) + np.r_[square, square + n * n]
    point_order, cell_order = np.arange(len(points)), np.arange(len(cells))
    if is_renumbered and side != "reference":
        point_order, cell_order = map(np.random.default_rng(1).permutation, (point_order, cell_order))

    grid, listed, connectivity = vtkUnstructuredGrid(), vtkPoints(), vtkCellArray()
    listed.SetData(numpy_to_vtk(points[point_order], deep=True))
    corners = np.argsort(point_order)[cells[cell_order]].ravel()
    offsets = np.arange(0, len(corners) + 1, 8)
    connectivity.SetData(*(numpy_to_vtkIdTypeArray(each, deep=True) for each in (offsets, corners)))
    grid.SetPoints(listed)
    grid.SetCells(VTK_HEXAHEDRON, connectivity)
    for holder, name, values in (
        (grid.GetPointData(), "temperature", numbers(len(points), side, seed)[point_order]),
        (grid.GetPointData(), "velocity", numbers(points.shape, side, seed + 1)[point_order]),
        (grid.GetCellData(), "stress", numbers(len(cells), side, seed + 2)[cell_order]),
    ):
        array = numpy_to_vtk(values, deep=True)
        array.SetName(name)
        holder.AddArray(array)
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetFileName(str(path))
    writer.SetInputData(grid)
    writer.Write()


def hexahedra(folder, side, size):
    write_hexahedra(folder / "a.vtu", side, size)


def renumbered_hexahedra(folder, side, size):
    write_hexahedra(folder / "a.vtu", side, size, is_renumbered=True)
