"""Opening an Exodus file as a mesh. Its geometry is read once, and its results a step at a time."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial

from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.mesh.linked import on_disk
from gaugeblock.formats.mesh.model import Mesh
from gaugeblock.formats.mesh.series import Series, Step
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.vectors import Array

_VALUES_AT_ONCE = 1 << 17  # small steps are read several at a time, as each call opens the file


def open_mesh(request: Request) -> Opened[Series]:
    source, path = request.source, on_disk(request.source, request.read, request.stack)
    mesh, times, results = read_apart(source, "exodus.reader:read_model", path)

    most_values = (len(mesh.points) + len(mesh.cells)) * len(results)
    at_once = max(1, _VALUES_AT_ONCE // max(1, most_values))

    def values_at(steps: range) -> list[Array]:
        """For each result, a row for each step."""
        read: list[Array] = read_apart(
            source, "exodus.reader:read_results", path, [each.stored for each in results], steps
        )
        return read

    def with_results(rows: Iterable[Array]) -> Mesh:
        fields = (replace(each.field, values=own.T, steps=len(own)) for each, own in zip(results, rows, strict=True))
        whole: Mesh = replace(mesh, fields=[*mesh.fields, *fields])
        return whole

    @lru_cache(maxsize=1)
    def run_of_steps(first: int) -> list[Array]:
        run_of_steps.cache_clear()  # the run before makes room for this one
        return values_at(range(first, min(first + at_once, len(times))))

    def pieces(step: int) -> list[Mesh]:
        within = step % at_once
        return [with_results(values[within : within + 1] for values in run_of_steps(step - within))]

    steps = [Step(time, partial(pieces, n), n) for n, time in enumerate(times)]
    return Series(source, steps or [Step(None, lambda: [mesh])], lambda steps: with_results(values_at(steps))).opened()
