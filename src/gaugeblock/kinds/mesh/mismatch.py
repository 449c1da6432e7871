"""Two meshes that are not the same mesh."""

from typing import NamedTuple

import numpy as np

from gaugeblock.formats.mesh.model import Mesh, On
from gaugeblock.vectors import Array


class Where(NamedTuple):
    """Some points or cells of one side, and what is the matter with each."""

    problem: str
    mesh: Mesh
    on: On
    indices: Array


class OtherMeshError(Exception):
    def __init__(self, summary: str, *places: Where, hint: str | None = None) -> None:
        super().__init__(summary)
        self.summary, self.places, self.hint = summary, places, hint


def coordinates(mesh: Mesh, on: On, indices: Array) -> Array:
    """Of points, or of the middles of cells."""
    if on is On.POINTS:
        return mesh.points[indices].astype(float)
    cells = mesh.cells.take(indices)
    owners = np.repeat(np.arange(len(cells)), cells.sizes)
    sums = [np.bincount(owners, mesh.points[cells.points, axis], len(cells)) for axis in range(3)]
    return np.asarray(np.stack(sums, axis=1) / np.maximum(cells.sizes, 1)[:, np.newaxis])


def place_of(mesh: Mesh, on: On, index: int, time: float | None) -> str:
    words = [] if time is None else [f"time={time:.10g}"]
    if on is not On.WHOLE:
        place = coordinates(mesh, on, np.array([index]))[0]
        x, y, z = np.where(np.abs(place) < 1e-14 * np.abs(place).max(), 0.0, place + 0.0)  # round-off reads as 0
        words.append(f"{'cell at ' if on is On.CELLS else ''}x={x:.7g}, y={y:.7g}, z={z:.7g}")
    return ", ".join(words)
