"""A bounded sample of the judged values, kept for hints and plots."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.measure import allowance
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.judge.spots import Spot
from gaugeblock.vectors import Array, as_float, errors

_SAMPLED_VALUES = 60_000
_LEAST_ROWS = 256
_THINNING = 4
_FAILING_ROWS = 8
_WINDOW_ROWS = 512
_WINDOWS = 8
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Series(NamedTuple):
    """Values of one term, by position."""

    position: Array
    reference: Array
    actual: Array
    allowed: Array

    @np.errstate(all="ignore")
    def worst(self, term: Term) -> list[Spot]:
        """The worst of these values if it fails, for a term with none among the job's worst."""
        error = errors(self.reference, self.actual)
        share = np.fmax(error / self.allowed, 0)
        n = int(share.argmax())
        values = self.reference.item(n), self.actual.item(n), float(self.allowed[n])
        return (
            [Spot(float(share[n]), float(error[n]), int(self.position[n]), term, "", *values)] if share[n] > 1 else []
        )


class _Kept(NamedTuple):
    piece: Piece
    tolerance: Tolerance

    def take(self, rows: Array) -> "_Kept":
        piece = self.piece.take_rows(rows)
        piece.place, piece.quote, piece.grid = str, None, None  # the original would keep its whole batch alive
        return self._replace(piece=piece)

    def series(self, term: Term) -> Series:
        piece, index = self.piece, self.piece.terms.index(term)
        if piece.labels is None:
            line, rows = index, np.arange(piece.rows)
        else:
            line, rows = 0, np.flatnonzero(piece.labels == index)
        reference, actual = piece.reference[line, rows], piece.actual[line, rows]
        peaks = 0.0 if piece.peaks is None else piece.peaks[line, rows]
        allowed = np.zeros(len(rows)) + allowance(reference, actual, self.tolerance, peaks)
        return Series(piece.positions_of(rows), as_float(reference), as_float(actual), allowed)


@lru_cache(maxsize=256)
def _scattered(total: int, count: int) -> Array:
    """Ascending, well-spread indices that no period in the data can line up with."""
    indices = np.sort(((np.arange(1, count + 1) * _GOLDEN_RATIO) % 1 * total).astype(np.intp))
    return indices[np.diff(indices, prepend=-1) > 0]


class Trace:
    def __init__(self) -> None:
        self._samples: list[_Kept] = []
        self._windows: dict[Term, _Kept] = {}
        self._rate, self._size, self._budget = 1.0, 0, _SAMPLED_VALUES

    def keep(self, piece: Piece, tolerance: Tolerance, failing: Array | None) -> None:
        """`failing` is a flat mask of the values that failed, if any did."""
        kept = _Kept(piece, tolerance)
        self._budget = max(self._budget, _LEAST_ROWS * len(piece.reference))
        if failing is not None and len(self._windows) < _WINDOWS:
            first = int(failing.argmax())
            if (term := piece.term_at(first)) not in self._windows:
                start = max(0, min(first % piece.rows, piece.rows - _WINDOW_ROWS))
                self._windows[term] = kept.take(np.arange(start, min(start + _WINDOW_ROWS, piece.rows)))
        while self._size + piece.reference.size * self._rate > self._budget:
            self._thin()
        if self._rate < 1:
            rows = _scattered(piece.rows, math.ceil(piece.rows * self._rate))
            if failing is not None and not failing[rows].any():  # a local fault must not fall between the samples
                failed = np.flatnonzero(failing)
                rows = np.sort(np.append(rows, failed[_scattered(len(failed), _FAILING_ROWS)] % piece.rows))
            kept = kept.take(rows)
        self._samples.append(kept)
        self._size += kept.piece.reference.size

    def _thin(self) -> None:
        self._rate /= _THINNING
        self._samples = [
            kept.take(_scattered(kept.piece.rows, math.ceil(kept.piece.rows / _THINNING))) for kept in self._samples
        ]
        self._size = sum(kept.piece.reference.size for kept in self._samples)
        self._budget = max(self._budget, self._size * 3 // 2)  # pieces of one row cannot shrink

    def close(self) -> None:
        """Name just the terms that the samples hold; a tree's pieces have many more, and name them slowly."""
        for piece, _ in [*self._samples, *self._windows.values()]:
            if piece.labels is not None and not isinstance(piece.terms, list):
                used, piece.labels = np.unique(piece.labels, return_inverse=True)
                piece.terms = [piece.terms[index] for index in used.tolist()]

    def sample(self, term: Term) -> Series | None:
        return _series(self._samples, term)

    def window(self, term: Term) -> tuple[Series, Iterable[tuple[Term, Series]]] | None:
        """Consecutive rows from where a term first failed, and the other terms' values in the same rows."""
        for kept in self._windows.values():
            if series := _series([kept], term):
                others = (other for other in kept.piece.terms[:100] if other != term)
                return series, ((other, found) for other in others if (found := _series([kept], other)))
        return None

    def shape(self, term: Term) -> tuple[int, ...] | None:
        return next((kept.piece.shape for kept in self._samples if kept.piece.shape and term in kept.piece.terms), None)

    def peak(self, term: Term) -> float:
        """The largest sampled reference of this term."""
        samples = (kept.series(term) for kept in self._samples if term in kept.piece.terms)
        return max((float(np.abs(series.reference).max(initial=0)) for series in samples), default=0.0)


def _series(samples: list[_Kept], term: Term) -> Series | None:
    parts = [kept.series(term) for kept in samples if term in kept.piece.terms]
    if len(parts) > 1:
        joined = [np.concatenate(columns) for columns in zip(*parts, strict=True)]
        order = np.argsort(joined[0], kind="stable")
        parts = [Series(*(column[order] for column in joined))]
    return parts[0] if parts and len(parts[0].position) else None
