"""Opening an Exodus file as a mesh. Its geometry is read once, and its results a step at a time."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.mesh.linked import on_disk
from gaugeblock.formats.mesh.model import Mesh
from gaugeblock.formats.mesh.series import Series, Step
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.vectors import Array

_VALUES_AT_ONCE = 1 << 20  # small steps are read several at a time, as each call opens the file


def open_mesh(request: Request) -> Opened[Series]:
    source, path = request.source, on_disk(request.source, request.read, request.stack)
    mesh, times, results = read_apart(source, "exodus.reader:read_model", path)

    most_values = (len(mesh.points) + len(mesh.cells)) * len(results)
    together = max(1, _VALUES_AT_ONCE // max(1, most_values))

    @lru_cache(maxsize=1)
    def run_of_steps(first: int) -> list[Array]:
        run_of_steps.cache_clear()  # the run before makes room for this one
        steps = range(first, min(first + together, len(times)))
        read: list[Array] = read_apart(
            source, "exodus.reader:read_results", path, [each.stored for each in results], steps
        )
        return read

    def pieces(step: int) -> list[Mesh]:
        read = (values[step % together, :, np.newaxis] for values in run_of_steps(step - step % together))
        fields = [replace(each.field, values=values) for each, values in zip(results, read, strict=True)]
        return [replace(mesh, fields=[*mesh.fields, *fields])]

    steps = [Step(time, partial(pieces, n)) for n, time in enumerate(times)]
    return Series(source, steps or [Step(None, lambda: [mesh])]).opened()
