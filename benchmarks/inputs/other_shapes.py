"""Arrays, meshes, trees and text of other shapes than those with goals."""

import numpy as np

from . import numbers
from .arrays import write_hexahedra
from .texts import log


def xml_results(folder, side, count):
    with open(folder / "a.xml", "w") as file:
        file.write('<?xml version="1.0"?>\n<results solver="implicit">\n')
        for n, (time, energy, *force) in enumerate(numbers((count, 5), side).tolist()):
            file.write(f'  <step id="{n}" time="{time}">\n    <state>converged</state>\n')
            file.write(f'    <energy unit="J">{energy}</energy>\n    <force>{" ".join(map(str, force))}</force>\n')
            file.write("  </step>\n")
        file.write("</results>\n")


def yaml_results(folder, side, count):
    with open(folder / "a.yaml", "w") as file:
        for n, (x, y, *readings) in enumerate(numbers((count, 5), side).tolist()):
            file.write(f"- id: {n}\n  name: probe {n}\n  position:\n    x: {x:.12e}\n    y: {y:.12e}\n")
            file.write(f"  readings: [{', '.join(f'{each:.12e}' for each in readings)}]\n")


def stamped_log(folder, side, lines):
    """Each line starts with a time of day, which differs from run to run."""
    log(folder, side, lines)
    text = (folder / "a.log").read_text().splitlines(keepends=True)
    stamps = (f"[{len(side):02}:{n // 60 % 60:02}:{n % 60:02}] " for n in range(lines))
    (folder / "a.log").write_text("".join(map(str.__add__, stamps, text)))


def attributes(folder, side, count):
    import h5py

    with h5py.File(folder / "a.h5", "w") as file:
        for n, values in enumerate(numbers((count, 58), side)):
            dataset = file.create_dataset(f"run{n // 100}/probe{n % 100}", data=values[8:])
            dataset.attrs.update({f"setting{m}": value for m, value in enumerate(values[:8])})
            dataset.attrs.update(units="m/s", long_name=f"probe {n}")


def zarr_store(folder, side, steps):
    import zarr

    group = zarr.open_group(folder / "a.zarr", mode="w")
    for n, name in enumerate(("u", "v", "w", "t")):
        values = numbers((steps, 180, 360), side, n)
        group.create_array(name, data=values, chunks=(1, 180, 360), dimension_names=("time", "lat", "lon"))


def npz_archive(folder, side, count):
    arrays = {f"layer{n}": numbers((250, 250), side, n) for n in range(count)}
    np.savez_compressed(folder / "a.npz", **arrays)


def small_netcdf_files(folder, side, count):
    import netCDF4

    for number in range(count):
        with netCDF4.Dataset(folder / f"{number:05}.nc", "w") as file:
            for axis, size in (("lat", 18), ("lon", 36)):
                file.createDimension(axis, size)
                file.createVariable(axis, "f8", (axis,))[:] = np.arange(size) * 10.0
            for n, name in enumerate(("u", "v", "t")):
                variable = file.createVariable(name, "f8", ("lat", "lon"))
                variable.units, variable[:] = "m/s", numbers((18, 36), side, 3 * number + n)


def mesh_series(folder, side, steps):
    for step in range(steps):
        write_hexahedra(folder / f"step{step}.vtu", side, 1000, seed=3 * step)
    entries = "".join(f'<DataSet timestep="{step / 8}" file="step{step}.vtu"/>\n' for step in range(steps))
    (folder / "a.pvd").write_text(f'<VTKFile type="Collection"><Collection>\n{entries}</Collection></VTKFile>\n')


def exodus_history(folder, side, steps):
    """A plate of 10 x 10 quadrilaterals, with six results at its nodes and four in its elements."""
    import netCDF4

    corners = np.arange(121).reshape(11, 11)[:-1, :-1].reshape(-1, 1) + np.array([1, 2, 13, 12])
    sizes = {"time_step": None, "len_name": 33, "num_dim": 2, "num_nodes": 121, "num_elem": 100, "num_el_blk": 1}
    sizes |= {"num_el_in_blk1": 100, "num_nod_per_el1": 4, "num_nod_var": 6, "num_elem_var": 4}
    with netCDF4.Dataset(folder / "a.e", "w", format="NETCDF3_64BIT_OFFSET") as file:

        def put(name, axes, values):
            variable = file.createVariable(name, values.dtype, axes.split())
            variable[:] = values
            return variable

        for axis, size in sizes.items():
            file.createDimension(axis, size)
        put("time_whole", "time_step", np.arange(steps) / 8)
        put("coordx", "num_nodes", np.arange(121.0) % 11)
        put("coordy", "num_nodes", np.arange(121.0) // 11)
        put("eb_prop1", "num_el_blk", np.ones(1, "i4"))
        put("connect1", "num_el_in_blk1 num_nod_per_el1", corners.astype("i4")).elem_type = "QUAD4"
        for sort, suffix, axis, seed in (("nod", "", "num_nodes", 0), ("elem", "eb1", "num_el_in_blk1", 10)):
            count = sizes[f"num_{sort}_var"]
            names = np.array([f"{sort}_{n}" for n in range(count)], "S33").view("S1").reshape(count, -1)
            put(f"name_{sort}_var", f"num_{sort}_var len_name", names)
            for n in range(count):
                values = numbers((steps, sizes[axis]), side, seed + n)
                put(f"vals_{sort}_var{n + 1}{suffix}", f"time_step {axis}", values)
