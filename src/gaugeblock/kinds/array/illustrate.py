"""The axes of a failing variable's plot: their names, and the coordinates along them."""

from contextlib import ExitStack

import numpy as np

from gaugeblock.figures import Axis, Plot
from gaugeblock.formats import Shape
from gaugeblock.formats.attributes import text_of
from gaugeblock.formats.dataset import Dataset
from gaugeblock.formats.opening import open_as
from gaugeblock.kinds.array.spec import ArraySpec
from gaugeblock.result import Result
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array

_KNOTS = 41  # along each side of a map
_LONGEST_COORDINATE = 1 << 22


def illustrate(job: Job[ArraySpec], result: Result) -> None:
    if not result.plots:
        return
    with ExitStack() as stack:
        dataset: Dataset = open_as(Shape.ARRAYS, job.reference, job.spec.reference_reading, stack)[0].data
        for plot in result.plots:
            if plot.term in dataset.variables:
                plot.axes = _axes(plot, dataset)


def _axes(plot: Plot, dataset: Dataset) -> list[Axis]:
    shape = dataset.variables[plot.term].shape
    long = [axis for axis, size in enumerate(shape) if size > 1][-2:]
    if not long or max(plot.position) >= np.prod(shape):
        return []
    axes = []
    for axis in long:
        indices = np.linspace(0, shape[axis] - 1, min(shape[axis], _KNOTS)) if plot.shape else np.array(plot.position)
        name, values = _coordinate(dataset, plot.term, axis)
        along = indices if values is None else np.interp(indices, np.arange(len(values)), values)
        axes.append(Axis(name, along.astype(float).tolist()))
    return axes


def _coordinate(dataset: Dataset, term: str, axis: int) -> tuple[str, Array | None]:
    """With no values, the axis goes by its indices."""
    variable = dataset.variables[term]
    if not variable.axes:
        return f"index on axis {axis}" if len(variable.shape) > 1 else "index", None
    size = variable.shape[axis]
    for name in dataset.labels_of(variable.axes[axis], term):
        coordinate = dataset.variables[name]
        if name != term and coordinate.shape == (size,) and size <= _LONGEST_COORDINATE:
            values, missing = coordinate.read((slice(0, size),))
            if values.dtype.kind in "iuf" and (missing is None or not missing.any()) and _is_monotonic(values):
                unit = text_of(coordinate.attributes.get("units", ""))
                return f"{name} ({unit})" if unit else name, values.astype(float)
    return f"index on {variable.axes[axis]}", None


@np.errstate(all="ignore")
def _is_monotonic(values: Array) -> bool:
    steps = np.diff(values.astype(float))
    return bool(np.isfinite(steps).all() and ((steps > 0).all() or (steps < 0).all()))
