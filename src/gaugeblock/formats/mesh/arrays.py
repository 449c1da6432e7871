"""A mesh as a file of arrays, for comparing it by position."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from gaugeblock.formats.dataset import Dataset, Slab, Variable
from gaugeblock.formats.mesh.cell_types import cell_type
from gaugeblock.formats.mesh.model import Mesh, On
from gaugeblock.formats.mesh.series import UNREAD, Series
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.vectors import Array


def as_arrays(request: Request, series: Series) -> Opened[Dataset]:
    """Each step is read once to learn its arrays, and again when they are compared."""

    @lru_cache(maxsize=1)
    def variables_of(step: int) -> dict[str, Variable]:
        variables_of.cache_clear()  # the step before makes room for this one
        pieces = series.read(series.steps[step])
        found = Dataset()
        for number, piece in enumerate(pieces, 1):
            place = [f"step {step + 1}"] if len(series.steps) > 1 else []
            if len(pieces) > 1:
                place.append(f"piece {number}")
            for name, variable in _variables(piece, place):
                found.add(name, variable, np.dtype(float))
        return found.variables

    dataset = Dataset()
    if times := [step.time for step in series.steps if step.time is not None]:
        dataset.add_whole("time (steps)", times, "time")
    for step in range(len(series.steps)):
        for name, variable in variables_of(step).items():
            fetch = partial(_fetch, variables_of, step, name)
            dataset.variables[name] = replace(variable, fetch=fetch)
            if variable.field_name == "points" and variable.axes:
                dataset.coordinates[variable.axes[0]] = [name]
    opened = dataset.opened(request)
    opened.inventory.holds(UNREAD, [part.name for part in series.inventory.parts if part.sort == UNREAD])
    opened.inventory.excused |= series.inventory.excused
    opened.inventory.left_out |= series.inventory.left_out
    return opened


def _fetch(variables_of: Callable[[int], dict[str, Variable]], step: int, name: str, slab: Slab) -> Any:
    return variables_of(step)[name].fetch(slab)


def _variables(piece: Mesh, place: list[str]) -> Iterator[tuple[str, Variable]]:
    def named(name: str, *details: str) -> str:
        return f"{name} ({', '.join([*details, *place])})" if details or place else name

    def variable(name: str, values: Array, on: On | None = None) -> Variable:
        axes = (named("point"), *(f"axis {n}" for n in range(1, values.ndim))) if on is On.POINTS else None
        return Variable(values.shape, values.__getitem__, axes, field_name=name)

    yield named("points"), variable("points", piece.points, On.POINTS)
    groups = list(piece.cells.groups())
    sizes_of_type = Counter(group.type for group in groups)
    for group in groups:
        size = f" of {group.points.shape[1]}" if sizes_of_type[group.type] > 1 else ""
        yield named("cells", cell_type(group.type).name + size), variable("cells", group.points)
    if len(groups) > 1:
        yield named("cells", "types and sizes"), variable("cells", np.c_[piece.cells.types, piece.cells.sizes])
    if len(piece.faces.owners):
        yield named("cells", "faces"), variable("cells", np.c_[piece.faces.owners, piece.faces.polygons.sizes])
        yield named("cells", "points of faces"), variable("cells", piece.faces.polygons.points)
    texts = piece.labels | ({"block": piece.name} if piece.name else {})
    for name, text in texts.items():
        yield named(name, "label"), variable(name, np.array(text))
    uses = Counter(["points", *(each.name for each in piece.fields)])
    for each in piece.fields:
        where = [each.on.value] if uses[each.name] > 1 else []
        made = variable(each.name, each.values[:, 0] if each.values.shape[1] == 1 else each.values, each.on)
        made.attributes = dict(each.labels)
        yield named(each.name, *where), made
