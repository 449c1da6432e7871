"""Judging many small variables or attributes together. A piece costs as much as ten thousand of its values."""

import cmath
from typing import Any

import numpy as np

from gaugeblock.judge.assessment import Assessment
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece

JUDGED_ALONE = 100  # the first so many, so that a file of few gets the fullest hints
_LARGEST = 2048
_MOST_PIECES = 1000
_MOST_VALUES = 1 << 16


class SmallPieces:
    """Takes pieces of one term each, and holds back those that are small, whole and finite until `flush`."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._seen, self._values = ledger, 0, 0
        self._held: dict[tuple[Any, ...], list[Piece]] = {}

    def judge(self, piece: Piece, assessed: list[Assessment] | None = None) -> None:
        self._seen += 1
        if self._seen <= JUDGED_ALONE or not _may_wait(piece):
            self._ledger.judge(piece, assessed)
            return
        alike = self._held.setdefault((piece.reference.dtype, piece.actual.dtype, piece.shape, piece.rows), [])
        alike.append(piece)
        self._values += piece.rows
        if len(alike) >= _MOST_PIECES or self._values >= _MOST_VALUES:
            self.flush()

    def flush(self) -> None:
        for alike in self._held.values():
            self._ledger.judge(_joined(sorted(alike, key=lambda piece: piece.terms[0].name)))
        self._held, self._values = {}, 0


def _may_wait(piece: Piece) -> bool:
    is_whole = isinstance(piece.positions, range) and not piece.positions.start and piece.grid is None
    has_gaps = piece.reference_missing is not None or piece.actual_missing is not None
    if piece.rows > _LARGEST or not is_whole or has_gaps or object in (piece.reference.dtype, piece.actual.dtype):
        return False
    return cmath.isfinite(np.vdot(piece.reference, piece.actual))


def _joined(pieces: list[Piece]) -> Piece:
    """Each value keeps its position within its own term."""
    rows, places = pieces[0].rows, [piece.place for piece in pieces]
    labels, positions = np.divmod(np.arange(rows * len(pieces)), rows)
    return Piece(
        [piece.terms[0] for piece in pieces],
        np.concatenate([piece.reference for piece in pieces], axis=1),
        np.concatenate([piece.actual for piece in pieces], axis=1),
        positions,
        lambda row: places[row // rows](row % rows),
        labels,
        missing_is_marked=True,
        shape=pieces[0].shape,
    )
