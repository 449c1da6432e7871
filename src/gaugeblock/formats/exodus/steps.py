"""Opening an Exodus file as a mesh. Its geometry is read once, and its results a step at a time."""

from dataclasses import replace
from functools import partial

from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.mesh.linked import on_disk
from gaugeblock.formats.mesh.model import Mesh
from gaugeblock.formats.mesh.series import Series, Step
from gaugeblock.formats.opening import Opened, Request


def open_mesh(request: Request) -> Opened[Series]:
    source, path = request.source, on_disk(request.source, request.read, request.stack)
    mesh, times, results = read_apart(source, "exodus.reader:read_model", path)

    def pieces(step: int) -> list[Mesh]:
        read = read_apart(source, "exodus.reader:read_results", path, [each.stored for each in results], step)
        fields = [replace(each.field, values=values) for each, values in zip(results, read, strict=True)]
        return [replace(mesh, fields=[*mesh.fields, *fields])]

    steps = [Step(time, partial(pieces, n)) for n, time in enumerate(times)]
    return Series(source, steps or [Step(None, lambda: [mesh])]).opened()
