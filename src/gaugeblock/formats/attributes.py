"""The attributes of array files, and what each one is for."""

import re
from collections.abc import Collection, Iterator, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.vectors import Array

_UNITS = re.compile(r"unit(?!y|ies|ed|ar)|^uom$")  # units, Unit, time_units, BUNIT; not community
_MEANINGS = {"calendar", "positive", "flag_meanings", "elem_type"}
_STORAGE = {
    *("_fillvalue", "fillvalue", "fill_value", "missing_value", "_nofill", "_unsigned", "_encoding"),
    *("_chunksizes", "chunksizes", "_deflatelevel", "_shuffle", "_fletcher32", "_storage", "_endianness"),
    *("_ncproperties", "_netcdf4dimid", "_netcdf4coordinates", "_nc3_strict", "_superblockversion", "_isnetcdf4"),
}
_STORAGE_PREFIXES = ("_quantize", "_nczarr", "least_significant_digit")
FORMAT_VERSIONS = frozenset({"version", "api_version", "format_version", "file_version", "file_format_version"})


class Role(Enum):
    NUMBERS = auto()  # a term
    FACT = auto()  # neither number nor text: a truth value, an enumeration, a reference or opaque bytes
    MEANING = auto()  # text without which the numbers could not be read
    DESCRIPTION = auto()
    STORAGE = auto()


class Fact(str):
    """How a reader spells a value that is no text in the file, and so is not a description."""


class Attribute(NamedTuple):
    name: str
    place: str  # `name`, `group/name` or `variable:name`
    held_as: str  # its place in its own file, before any `rename`
    value: Array | str  # numbers, or else text
    role: Role

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ", ".join(map(str, self.value.ravel().tolist()))


Attributes = dict[str, Attribute]  # by place


def text_of(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return repr(value.tolist()) if isinstance(value, np.ndarray) else str(value)


def classified(stored: Mapping[str, Any], storage: Collection[str], owner: str = "", held_by: str = "") -> Attributes:
    """`storage` names further attributes that describe storage here. A variable's `owner` ends in a colon."""
    attributes: Attributes = {}
    for key, whole in stored.items():
        base = key.rpartition("/")[2].lower()
        is_storage = base in _STORAGE or base in storage or base.startswith(_STORAGE_PREFIXES)
        for path, values in _leaves(key, whole):
            name, place = path.rpartition("/")[2], owner + path
            if place in attributes:
                raise ValueError(f"two attributes are named {place!r}")
            value, role = _interpreted(name, values)
            attributes[place] = Attribute(name, place, held_by + path, value, Role.STORAGE if is_storage else role)
    return attributes


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    """Each value, and each list of like values, is one attribute: `name.field` or `name.3` where they are nested."""
    if isinstance(value, np.ndarray | np.generic):
        value = np.asarray(value)
        if value.dtype.names:
            value = {field: value[field] for field in value.dtype.names}
        elif value.dtype.kind == "O":
            value = value.ravel().tolist()
    if isinstance(value, list | tuple) and not _are_alike(value):
        value = dict(enumerate(value))
    if isinstance(value, Mapping) and value:
        for key, item in value.items():
            yield from _leaves(f"{name}.{key}", item)
    elif isinstance(value, np.ndarray):
        yield name, value
    else:
        items = value if isinstance(value, list | tuple) else [value]
        types = set(map(type, items))
        yield name, np.array(items, None if types in ({float}, {complex}, {bool}) else object)


def _are_alike(items: Collection[Any]) -> bool:
    types = set(map(type, items))
    return types <= {int, float} or types <= {str, bytes} or types in ({Fact}, {bool}, {complex})


def _interpreted(name: str, values: Array) -> tuple[Array | str, Role]:
    if values.size and values.dtype.kind in "iufc":
        return values.squeeze(), Role.NUMBERS
    items = values.ravel().tolist()
    if items and values.dtype.kind == "O" and {*map(type, items)} <= {int, float}:
        return values.squeeze(), Role.NUMBERS
    if values.dtype.kind in "Mm":
        items = values.astype(str).ravel().tolist()
    text = ", ".join(map(text_of, items))
    if values.dtype.kind in "bVm" or any(type(item) is Fact for item in items):
        return text, Role.FACT
    name = name.lower()
    if _UNITS.search(name) or name.rpartition(".")[2] in _MEANINGS:
        return text.strip(), Role.MEANING
    return text, Role.DESCRIPTION
