"""Variables, and the conventions for missing and packed values that NetCDF and HDF5 files share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats.inventory import Excuse, Inventory
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.vectors import Array

Slab = tuple[slice, ...]
NUMERIC = "iufc"
SOLE_NAME = "values"  # of an array that has no name of its own


def _one_number(attribute: Any) -> np.float64:
    if (values := np.ravel(attribute)).size != 1 or values.dtype.kind not in "iuf":
        raise JobError("environment", f"scale_factor and add_offset must each be one number, not {attribute!r}")
    return np.float64(float(values[0]))


def by_meaning(values: Any, enumeration: dict[str, int] | None) -> Any:
    meanings = {number: name for name, number in (enumeration or {}).items()}
    return np.vectorize(lambda number: meanings.get(number, number), [object])(values) if meanings else values


@dataclass
class Variable:
    shape: tuple[int, ...]
    fetch: Callable[[Slab], Any]  # the stored values
    axes: tuple[str, ...] | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    chunks: tuple[int, ...] | None = None
    default_fill: Any = None  # what the library gives for a value that was never written
    field_name: str | None = None  # the name that it shares with its like in other blocks of a mesh
    stored_name: str | None = None  # where the contract renames it

    def read(self, slab: Slab) -> tuple[Array, Array | None]:
        """The values, unpacked, and where the file marks them as missing."""
        stored = self.fetch(slab)
        values = np.asarray(stored)
        if values.dtype.kind not in NUMERIC:
            return values.astype(str) if values.dtype.kind in "Mm" else values, None
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        missing = np.ma.getmaskarray(stored) if type(stored) is not np.ndarray and np.ma.is_masked(stored) else None
        for mark in self._marks(values.dtype):
            found = np.asarray(np.isnan(values) if np.isnan(mark) else values == mark)
            if found.any():
                missing = found if missing is None else missing | found
        if str(self.attributes.get("_Unsigned")).lower() == "true" and values.dtype.kind == "i":
            values = values.view(f"u{values.itemsize}")
        if "scale_factor" in self.attributes or "add_offset" in self.attributes:
            scale, offset = self.attributes.get("scale_factor", 1), self.attributes.get("add_offset", 0)
            values = np.asarray(values * _one_number(scale) + _one_number(offset))
        return values, missing

    def _marks(self, dtype: np.dtype[Any]) -> Iterator[Any]:
        for stated in (self.attributes.get("_FillValue", self.default_fill), self.attributes.get("missing_value")):
            if stated is not None and (marks := np.ravel(stated)).dtype.kind in "iuf":
                with np.errstate(all="ignore"):
                    marks = marks.astype(dtype) if dtype.kind in "fc" else marks
                yield from marks

    def transposed(self, axes: tuple[str, ...]) -> "Variable":
        assert self.axes is not None
        order = [self.axes.index(axis) for axis in axes]
        back = np.argsort(order).tolist()
        return replace(
            self,
            shape=tuple(self.shape[n] for n in order),
            fetch=lambda slab: np.asarray(self.fetch(tuple(slab[n] for n in back))).transpose(order),
            axes=axes,
            chunks=self.chunks and tuple(self.chunks[n] for n in order),
        )

    def records(self, axis: int, start: int, stop: int) -> "Variable":
        """A stretch of one axis."""

        def fetch(slab: Slab) -> Any:
            return self.fetch(
                (*slab[:axis], slice(slab[axis].start + start, slab[axis].stop + start), *slab[axis + 1 :])
            )

        return replace(self, shape=(*self.shape[:axis], stop - start, *self.shape[axis + 1 :]), fetch=fetch)

    def column(self, axis: int, index: int) -> "Variable":
        """The variable at one index of an axis."""

        def without(items: tuple[Any, ...]) -> tuple[Any, ...]:
            return items[:axis] + items[axis + 1 :]

        def fetch(slab: Slab) -> Any:
            return np.asarray(self.fetch((*slab[:axis], slice(index, index + 1), *slab[axis:]))).squeeze(axis)

        return replace(self, shape=without(self.shape), fetch=fetch, axes=self.axes and without(self.axes), chunks=None)


@dataclass
class Dataset:
    variables: dict[str, Variable] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    coordinates: dict[str, list[str]] = field(default_factory=dict)  # axis → the variables that label it
    record_axis: str | None = None  # the one that a restarted run extends

    def add(self, name: str, variable: Variable, dtype: np.dtype[Any]) -> None:
        """Each field of a compound type becomes a variable of its own."""
        if dtype.names is None:
            if name in self.variables:
                raise ValueError(f"two variables are named {name!r}")
            self.variables[name] = variable
            return
        for member in dtype.names:
            inner = dtype[member]

            def fetch(slab: Slab, member: str = member, rank: int = len(variable.shape)) -> Any:
                return np.asarray(variable.fetch(slab[:rank]))[member][(slice(None),) * rank + slab[rank:]]

            axes = None if inner.shape else variable.axes
            part = replace(variable, shape=variable.shape + inner.shape, fetch=fetch, axes=axes, chunks=None)
            self.add(f"{name}.{member}", part, inner.base)

    def add_whole(self, name: str, values: Any, field_name: str | None = None) -> None:
        array = np.asanyarray(values)
        self.add(name, Variable(array.shape, array.__getitem__, field_name=field_name), array.dtype)

    def opened(self, request: Request) -> "Opened[Dataset]":
        inventory = Inventory(request.source)
        inventory.holds("variable", self.variables)
        places = dict(self.attributes)
        for name, variable in self.variables.items():
            places.update({f"{name}:{attribute}": value for attribute, value in variable.attributes.items()})
        for place, value in places.items():
            inventory.excuses(Excuse.DESCRIPTIONS, place, repr(value))
        return Opened(self, inventory)
