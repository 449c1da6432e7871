"""Opening a VTKHDF file."""

from functools import partial

from gaugeblock.formats.dataset import Dataset
from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.mesh.arrays import as_arrays
from gaugeblock.formats.mesh.linked import on_disk
from gaugeblock.formats.mesh.series import Series, Step
from gaugeblock.formats.opening import Opened, Request


def open_mesh(request: Request) -> Opened[Series]:
    source, path = request.source, on_disk(request.source, request.read, request.stack)
    times = read_apart(source, "vtk.hdf_reader:times", path)
    steps = [Step(time, partial(read_apart, source, "vtk.hdf_reader:read", path, n)) for n, time in enumerate(times)]
    return Series(source, steps).opened()


def open_arrays(request: Request) -> Opened[Dataset]:
    return as_arrays(request, open_mesh(request).data)
