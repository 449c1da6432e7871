"""NaN, infinity, missing numbers and Fortran's stars: judged here, before any formula."""

from typing import NamedTuple

import numpy as np

from gaugeblock.judge.piece import Piece
from gaugeblock.judge.spots import shown
from gaugeblock.numerals import STARS_BITS
from gaugeblock.result import Shown
from gaugeblock.vectors import Array, as_float


class Side(NamedTuple):
    """One side's values, flat, and which of them are missing, stars, or proper numbers."""

    values: Array
    missing: Array
    stars: Array
    finite: Array

    @classmethod
    def of(cls, matrix: Array, missing: Array | None) -> "Side":
        values = matrix.ravel()
        none = np.zeros(values.size, bool)
        absent = none if missing is None else missing.ravel()
        if values.dtype.kind not in "fcO":
            return cls(values, absent, none, ~absent)
        floats = as_float(values) if values.dtype.kind == "O" else values
        stars = (floats.view(np.uint64) == STARS_BITS) & ~absent if floats.dtype == np.float64 else none
        return cls(values, absent, stars, np.isfinite(floats) & ~absent)

    def show(self, flat: int) -> Shown:
        return "missing" if self.missing[flat] else "*****" if self.stars[flat] else shown(self.values[flat])


class Screening(NamedTuple):
    reference: Side
    actual: Side

    @classmethod
    def of(cls, piece: Piece) -> "Screening":
        return cls(Side.of(piece.reference, piece.reference_missing), Side.of(piece.actual, piece.actual_missing))

    @property
    def finite(self) -> Array:
        return np.asarray(self.reference.finite & self.actual.finite)

    def unacceptable(self, may_match: bool, missing_is_marked: bool) -> Array:
        """The flat indices of the values that fail for not being numbers."""
        reference, actual = self
        both_missing = reference.missing & actual.missing
        suspect = np.flatnonzero(~(self.finite | both_missing) if may_match or missing_is_marked else ~self.finite)
        if not may_match:
            return suspect
        first, second = as_float(reference.values[suspect]), as_float(actual.values[suspect])
        alike = _same(first.real, second.real) & _same(first.imag, second.imag)
        never_alike = (reference.missing | actual.missing | reference.stars | actual.stars)[suspect]
        return np.asarray(suspect[~alike | never_alike])


def _same(first: Array, second: Array) -> Array:
    return np.asarray((first == second) | (np.isnan(first) & np.isnan(second)))
