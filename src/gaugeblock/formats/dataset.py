"""What every format of arrays is read into: variables, their coordinates and attributes."""

import math
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from gaugeblock.errors import GaugeblockError, JobError, describe, unreadable
from gaugeblock.formats import Shape
from gaugeblock.formats.attributes import FORMAT_VERSIONS, Attributes, Fact, classified, text_of
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.members import named_files
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.stored import PACKING, as_instants, packing_of, unpacked
from gaugeblock.storage.memory import Value
from gaugeblock.vectors import Array

Slab = tuple[slice, ...]
NUMERIC = "iufc"
SOLE_NAME = "values"  # of an array that has no name of its own
# What was never written takes no room, so a small file can declare more values than could ever be compared.
_FREE_VALUES = 2_000_000_000
_VALUES_A_BYTE = 10_000


def by_meaning(values: Any, enumeration: dict[str, int] | None) -> Any:
    meanings = {number: Fact(name) for name, number in (enumeration or {}).items()}
    return np.vectorize(lambda number: meanings.get(number, number), [object])(values) if meanings else values


@dataclass(slots=True)
class Later:
    """Stored values that are yet to be read or inflated. Any thread may make them, once."""

    make: Callable[[], Any]
    inflates: bool = True  # which takes long enough for a thread of its own

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.asarray(self.make(), dtype)


@dataclass(slots=True)
class Variable:
    shape: tuple[int, ...]
    fetch: Callable[[Slab], Any]  # the stored values, or a `Later`
    axes: tuple[str, ...] | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    chunks: tuple[int, ...] | None = None
    default_fill: Any = None  # what the library gives for a value that was never written
    field_name: str | None = None  # the name that it shares with its like in other blocks of a mesh
    stored_name: str | None = None  # where the contract renames it
    scales: tuple[str, ...] = ()  # coordinates that the file attaches to it, beyond those of its axes
    fault: JobError | None = None  # why it cannot be read, which matters unless the contract leaves it out
    compound: "Compound | None" = None  # that it is a field of
    _classified: tuple[tuple[str, str], Attributes] | None = field(default=None, init=False, repr=False)

    def read(self, slab: Slab) -> tuple[Array, Array | None]:
        return self.interpreted(self.fetch(slab))

    def interpreted(self, stored: Any) -> tuple[Array, Array | None]:
        """The values, unpacked, and where the file marks them as missing. Unlike `fetch`, any thread may do this."""
        values = np.asarray(stored)
        is_masked = type(stored) is not np.ndarray and np.ma.is_masked(stored)
        missing = np.ma.getmaskarray(stored) if is_masked else None
        if values.dtype.kind in NUMERIC:
            return unpacked(values, missing, self.attributes, self.default_fill)
        if values.dtype.kind in "Mm":
            values = as_instants(values)
        return values, missing

    def own_attributes(self, name: str) -> Attributes:
        if not self.attributes:
            return {}
        names = name, self.stored_name or name
        if self._classified is None or self._classified[0] != names:
            storage = PACKING if packing_of(self.attributes) else ()
            self._classified = names, classified(self.attributes, storage, *(f"{each}:" for each in names))
        return self._classified[1]

    def transposed(self, axes: tuple[str, ...]) -> "Variable":
        assert self.axes is not None
        order = [self.axes.index(axis) for axis in axes]
        back = np.argsort(order).tolist()
        return replace(
            self,
            shape=tuple(self.shape[n] for n in order),
            fetch=lambda slab: np.asanyarray(self.fetch(tuple(slab[n] for n in back))).transpose(order),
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
            return np.asanyarray(self.fetch((*slab[:axis], slice(index, index + 1), *slab[axis:]))).squeeze(axis)

        return replace(self, shape=without(self.shape), fetch=fetch, axes=self.axes and without(self.axes), chunks=None)


@dataclass(eq=False)
class Compound:
    """A variable of records. A slab of it gives that slab of all its fields, which are best compared in turn."""

    rank: int
    record_bytes: int


@dataclass
class Dataset:
    variables: dict[str, Variable] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    coordinates: dict[str, list[str]] = field(default_factory=dict)  # axis → the variables that label it
    record_axis: str | None = None  # the one that a restarted run extends
    storage: frozenset[str] = FORMAT_VERSIONS  # those of its own attributes that only describe the format
    _last_records: dict[tuple[Compound, str], Any] = field(default_factory=dict)

    def add(self, name: str, variable: Variable, dtype: np.dtype[Any]) -> None:
        """Each field of a compound type becomes a variable of its own."""
        if not dtype.names:
            if name in self.variables:
                raise ValueError(f"two variables are named {name!r}")
            self.variables[name] = variable
            return
        if variable.compound is None:
            compound = Compound(len(variable.shape), dtype.itemsize)
            variable = replace(variable, compound=compound, fetch=partial(self._records, compound, variable.fetch))
        for member in dtype.names:
            inner = dtype[member]

            def fetch(slab: Slab, member: str = member, rank: int = len(variable.shape)) -> Any:
                return np.asanyarray(variable.fetch(slab[:rank]))[member][(slice(None),) * rank + slab[rank:]]

            axes = None if inner.shape else variable.axes
            chunks = variable.chunks and variable.chunks + inner.shape
            part = replace(variable, shape=variable.shape + inner.shape, fetch=fetch, axes=axes, chunks=chunks)
            self.add(f"{name}.{member}", part, inner.base)

    def _records(self, compound: Compound, fetch: Callable[[Slab], Any], slab: Slab) -> Any:
        if (key := (compound, repr(slab))) not in self._last_records:
            self._last_records.clear()
            self._last_records[key] = np.asanyarray(fetch(slab))
        return self._last_records[key]

    def add_whole(self, name: str, values: Any, field_name: str | None = None) -> None:
        array = np.asanyarray(values)
        self.add(name, Variable(array.shape, array.__getitem__, field_name=field_name), array.dtype)

    def add_empty_group(self, name: str) -> None:
        """No variable would show that it is there."""
        if name:
            self.add_whole(f"{name}/", np.empty(0))

    def add_attributes(self, group: str, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            place = f"{group}/{name}" if group else name
            if place in self.attributes:
                raise ValueError(f"two attributes are named {place!r}")
            self.attributes[place] = value

    def own_attributes(self) -> Attributes:
        """Those of the file and of its groups."""
        return classified(self.attributes, self.storage)

    def coordinates_of(self, name: str) -> Iterator[str]:
        """The variables that say where its values lie."""
        variable = self.variables[name]
        for axis in variable.axes or ():
            yield from self.labels_of(axis, name)
        if variable.scales or variable.attributes:
            yield from (each for each in variable.scales if each in self.variables)
            yield from self.named_by(name, "coordinates")

    def labels_of(self, axis: str, seen_from: str) -> list[str]:
        """The variables that label one axis of a variable."""
        own = self._nearest(axis, seen_from)
        if own is not None and self.variables[own].axes == (axis,):
            return [own]
        return [name for name in self.coordinates.get(axis, ()) if name in self.variables]

    def named_by(self, name: str, attribute: str) -> Iterator[str]:
        """The variables that one of its attributes lists, as the CF conventions have it."""
        for word in text_of(self.variables[name].attributes.get(attribute, "")).split():
            if found := self._nearest(word, name):
                yield found

    def _nearest(self, wanted: str, seen_from: str) -> str | None:
        """A name is looked for in a variable's own group first, and then in each group above."""
        groups = seen_from.split("/")[:-1]
        for depth in range(len(groups), -1, -1):
            path = posixpath.normpath(posixpath.join(*groups[:depth], wanted)).lstrip("/")
            if path in self.variables:
                return path
        return None

    def opened(self, request: Request) -> "Opened[Dataset]":
        inventory = Inventory(request.source)
        inventory.holds("variable", self.variables)
        inventory.holds("attribute", self.own_attributes())
        for name, variable in self.variables.items():
            if fault := _too_many_values(name, variable, request):
                variable = self.variables[name] = replace(unreadable_variable(fault), attributes=variable.attributes)
            if variable.attributes:
                inventory.holds("attribute", variable.own_attributes(name))
            variable.fetch = partial(_or_explain, name, request.source, variable.fetch)
        return Opened(self, inventory)


def _too_many_values(name: str, variable: Variable, request: Request) -> JobError | None:
    source, count = request.source, math.prod(variable.shape)
    if count <= _FREE_VALUES or isinstance(source, Value):
        return None
    files = (file for each in (source, *named_files(source, request.read, Shape.ARRAYS)) for file in each.files())
    most = max(_FREE_VALUES, _VALUES_A_BYTE * sum(file.size() for file in files))
    if count <= most:
        return None
    problem = f"{name} declares {count:,} values, past the limit of {most:,} for a file of this size"
    return unreadable(source, f"{problem}; 'ignore' leaves it out")


def unreadable_variable(fault: JobError) -> Variable:
    def fetch(slab: Slab) -> Any:
        raise fault

    return Variable((), fetch, fault=fault)


def _or_explain(name: str, file: object, read: Callable[..., Any], *arguments: Any) -> Any:
    """Damage within a variable shows only when it is read, and each library has its own errors for it."""
    try:
        stored = read(*arguments)
        if isinstance(stored, Later):
            stored.make = partial(_or_explain, name, file, stored.make)
        return stored
    except (GaugeblockError, MemoryError):
        raise
    except Exception as error:
        raise unreadable(file, f"the variable {name} cannot be read; is it damaged? ({describe(error)})") from error
