"""The variables of an Exodus file, with a note of those that have been taken."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from gaugeblock.errors import import_extra
from gaugeblock.vectors import Array


class Stored:
    def __init__(self, file: Any) -> None:
        self.file = file
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self.file.variables

    def size(self, dimension: str) -> int:
        return len(self.file.dimensions.get(dimension, ()))

    def take(self, *names: str) -> None:
        self._taken.update(names)

    def numbers(self, name: str, index: Any = ...) -> Array:
        """A number that was never written is NaN."""
        self.take(name)
        variable = self.file.variables[name]
        values = np.array(variable[index])
        if values.dtype.kind not in "iuf":
            raise ValueError(f"{name} should hold numbers")
        if values.dtype.kind == "f":
            default = import_extra("netCDF4", "mesh").default_fillvals[values.dtype.str[1:]]
            values[values == getattr(variable, "_FillValue", default)] = np.nan
        return values

    def indices(self, name: str) -> Array:
        """Exodus counts from 1."""
        return self.numbers(name) - 1 if name in self else np.empty(0, int)

    def texts(self, name: str) -> list[str]:
        if name not in self:
            return []
        self.take(name)
        characters = np.atleast_1d(self.file.variables[name][...])
        rows = characters.reshape(-1, characters.shape[-1]) if characters.size else ()
        # Writers leave rubbish after the end of a name.
        return [row.tobytes().partition(b"\0")[0].decode(errors="backslashreplace").strip() for row in rows]

    def names(self, name: str, count: int, otherwise: str) -> list[str]:
        """So many distinct names. Long ones are stored cut short, which can make two alike."""
        listed, uses, names = self.texts(name), Counter[str](), []
        for number in range(count):
            text = (listed[number] if number < len(listed) else "") or f"{otherwise} {number + 1}"
            uses[text] += 1
            names.append(text if uses[text] == 1 else f"{text} #{uses[text]}")
        return names

    def left(self) -> Iterator[str]:
        return (name for name in list(self.file.variables) if name not in self._taken)
