"""Lines of text, parted into their numbers and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.vectors import Array, concatenate, has_large_integers

NUMBER_MARK = "\0"
NO_BLOCK = -1


@dataclass(slots=True)
class Lexed:
    """The numbers of line `n` are those from `first[n]` up to `first[n + 1]`."""

    written: Strings
    skeletons: Strings  # with a mark for each number
    line_numbers: Array
    blocks: Array  # for a row of numbers, which block it is in
    first: Array
    values: Array
    integers: Array  # exact, where `is_integer`
    is_integer: Array

    @property
    def lines(self) -> int:
        return len(self.line_numbers)

    def fractions_in_each_line(self) -> Array:
        """How many of its numbers are not integers."""
        return np.diff(np.concatenate([[0], np.cumsum(~self.is_integer)])[self.first])

    def start_of(self, line: int, size: int = 2000) -> str:
        """Its first bytes, as it may be very long."""
        return arrow.parts(self.written.slice(line, 1))[1][:size].tobytes().decode(errors="ignore")

    def slice(self, start: int, stop: int) -> "Lexed":
        lines, first = slice(start, stop), self.first[start : stop + 1]
        numbers = slice(first[0], first[-1])
        return Lexed(
            self.written[lines],
            self.skeletons[lines],
            self.line_numbers[lines],
            self.blocks[lines],
            first - first[0],
            self.values[numbers],
            self.integers[numbers],
            self.is_integer[numbers],
        )

    def take(self, lines: Array) -> "Lexed":
        counts = self.first[lines + 1] - self.first[lines]
        first = np.concatenate([[0], np.cumsum(counts)])
        numbers = np.arange(first[-1]) + np.repeat(self.first[lines] - first[:-1], counts)
        return Lexed(
            arrow.take(self.written, lines),
            arrow.take(self.skeletons, lines),
            self.line_numbers[lines],
            self.blocks[lines],
            first,
            self.values[numbers],
            self.integers[numbers],
            self.is_integer[numbers],
        )

    @classmethod
    def joined(cls, parts: Sequence["Lexed"]) -> "Lexed":
        if not parts:
            no_text, none = arrow.from_texts([]), np.empty(0, np.int64)
            return cls(no_text, no_text, none, none, np.zeros(1, np.int64), np.empty(0), none, np.empty(0, bool))
        if len(parts) == 1:
            return parts[0]
        counts = np.concatenate([np.diff(part.first) for part in parts])
        return cls(
            pa.concat_arrays([part.written for part in parts]),
            pa.concat_arrays([part.skeletons for part in parts]),
            np.concatenate([part.line_numbers for part in parts]),
            np.concatenate([part.blocks for part in parts]),
            np.concatenate([[0], np.cumsum(counts)]),
            np.concatenate([part.values for part in parts]),
            concatenate([part.integers for part in parts]),
            np.concatenate([part.is_integer for part in parts]),
        )

    def exact_values(self, chosen: Array) -> Array:
        """These numbers as floats, unless a float would round one of them."""
        values = self.values[chosen]
        is_integer = self.is_integer[chosen]
        if is_integer.any() and has_large_integers(self.integers[chosen]):
            values = values.astype(object)
            values[is_integer] = self.integers[chosen[is_integer]].tolist()
        return values
