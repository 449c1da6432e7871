"""The largest magnitude of each term's reference, for `scale: peak`."""

from collections.abc import MutableMapping
from dataclasses import dataclass, field

import numpy as np

from gaugeblock.judge.piece import Piece, Term
from gaugeblock.vectors import Array, as_float


@dataclass(eq=False, repr=False)
class Peaks:
    known: MutableMapping[Term, float] = field(default_factory=dict)
    have_moved: bool = False  # earlier pieces were judged by too low a peak

    def of(self, piece: Piece) -> Array:
        """For each value, its term's peak so far."""
        magnitudes = np.abs(as_float(piece.reference))
        magnitudes[~np.isfinite(magnitudes)] = 0
        if piece.reference_missing is not None:
            magnitudes[piece.reference_missing] = 0
        if piece.stands_alone:
            return np.asarray(magnitudes)
        peaks = np.zeros(len(piece.terms), magnitudes.dtype)
        if piece.sets_peak and piece.labels is None:
            peaks = magnitudes.max(axis=1)
        elif piece.sets_peak and piece.labels is not None:
            np.maximum.at(peaks, piece.labels, magnitudes[0])
        for index in piece.present():
            peaks[index] = self._raise(piece.terms[index], float(peaks[index]))
        by_value = peaks[:, np.newaxis] if piece.labels is None else peaks[piece.labels]
        return np.asarray(np.maximum(by_value, magnitudes, out=magnitudes))

    def _raise(self, term: Term, peak: float) -> float:
        if term.vector is not None:
            term = Term("", vector=term.vector)
        known = self.known.setdefault(term, peak)
        if peak <= known:
            return known
        self.known[term], self.have_moved = peak, True
        return peak
