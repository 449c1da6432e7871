"""The arithmetic of judging a piece. It records nothing, so any thread may do it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.measure import Measurement, measure, on_nearest_turn
from gaugeblock.judge.nonfinite import Screening
from gaugeblock.judge.piece import Piece


class Assessment(NamedTuple):
    piece: Piece
    tolerance: Tolerance
    screening: Screening | None  # where the piece may hold anything but finite numbers
    finite: Piece  # the rest of it
    measurement: Measurement | None  # of those, if there are any


def assess(piece: Piece, tolerance: Tolerance) -> Assessment:
    if tolerance.period:
        piece = replace(piece, actual=on_nearest_turn(piece.reference, piece.actual, tolerance.period))
    has_gaps = piece.reference_missing is not None or piece.actual_missing is not None
    if not has_gaps and (measurement := _measured(piece, tolerance)):
        return Assessment(piece, tolerance, None, piece, measurement)
    screening = Screening.of(piece)
    finite = piece.take_values(np.flatnonzero(screening.finite))
    return Assessment(piece, tolerance, screening, finite, _measured(finite, tolerance) if finite.rows else None)


def _measured(piece: Piece, tolerance: Tolerance) -> Measurement | None:
    return measure(piece.reference.ravel(), piece.actual.ravel(), tolerance, piece.flat_peaks(), may_narrow=True)
