"""Picking the worst values, in an order that does not depend on how the data was cut into pieces."""

import math
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.judge.measure import Measurement
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.result import Shown
from gaugeblock.vectors import Array

MOST_FINDINGS = 20
_LONGEST_SHOWN = 300


class Spot(NamedTuple):
    share: float
    error: float
    position: int
    term: Term
    place: str
    reference: Any
    actual: Any
    allowed: float
    note: str = ""
    quote: str = ""

    @property
    def rank(self) -> tuple[float, float, int, str]:
        return -self.share, -self.error, self.position, self.term.name


class Worst:
    """The failing values with the largest share of their allowance; where none fails, the closest one."""

    def __init__(self) -> None:
        self.spots: list[Spot] = []

    def add(self, spots: list[Spot]) -> None:
        ranked = sorted([*self.spots, *spots], key=lambda spot: spot.rank)
        self.spots = [spot for spot in ranked[:MOST_FINDINGS] if spot.share > 1] or ranked[:1]

    def consider(self, piece: Piece, measurement: Measurement, note: str) -> None:
        deviation, error, _, share, _ = measurement
        is_full = len(self.spots) == (MOST_FINDINGS if deviation.failed else 1) or not deviation.failed
        last = self.spots[-1] if self.spots and is_full else None
        if last and (deviation.max_share, deviation.max_abs) < (last.share, last.error):
            return
        if last and deviation.max_abs == 0 and piece.positions[0] > last.position:
            return
        if not deviation.failed:
            chosen = np.flatnonzero(share == deviation.max_share if deviation.max_share else error == deviation.max_abs)
        elif last and last.share == math.inf:
            chosen = np.flatnonzero((error >= last.error) & (share == math.inf))
        else:
            chosen = np.flatnonzero(share >= last.share if last else share > 1)
        most = MOST_FINDINGS if deviation.failed else 1
        for figure in (share, error) if deviation.max_share else ():
            if len(chosen) > most:
                candidates = figure[chosen]
                chosen = chosen[candidates >= np.partition(candidates, -most)[-most]]
                # Above the cut every value stays; only ties on it are thinned by the next figure.
                if len(chosen) > most and (above := figure[chosen] > figure[chosen].min()).any():
                    self._add_chosen(piece, measurement, chosen[above], note)
                    chosen = chosen[~above]
        self._add_chosen(piece, measurement, earliest(piece, chosen, most), note)

    def _add_chosen(self, piece: Piece, measurement: Measurement, chosen: Array, note: str) -> None:
        deviation, error, allowed, share, _ = measurement
        spots = []
        for flat in chosen.tolist():
            row = flat % piece.rows
            spots.append(
                Spot(
                    0.0 if math.isnan(share[flat]) else float(share[flat]),
                    float(error[flat]),
                    int(piece.positions[row]),
                    piece.term_at(flat),
                    piece.place(row),
                    piece.reference.item(flat),
                    piece.actual.item(flat),
                    float(allowed[flat] if isinstance(allowed, np.ndarray) else allowed),
                    note,
                    piece.quote(row) if piece.quote and deviation.failed else "",
                )
            )
        self.add(spots)


def earliest(piece: Piece, flat: Array, most: int) -> Array:
    """The values that come first in the reference."""
    if len(flat) <= 1:
        return flat
    if len(piece.terms) == 1 or (len(piece.reference) == 1 and isinstance(piece.positions, range)):
        return flat[:most]
    positions = piece.positions_of(flat % piece.rows)
    if most == 1:
        return flat[[positions.argmin()]]
    early = np.flatnonzero(positions <= np.partition(positions, min(most, len(flat)) - 1)[:most].max())
    return flat[early[np.argsort(positions[early], kind="stable")[:most]]]


def shown(value: Any) -> Shown:
    """A value as strict JSON can hold it, short enough to read."""
    if isinstance(value, np.generic):
        value = str(value) if isinstance(value, np.longdouble | np.clongdouble) else value.item()
    if value is None or type(value) is int or (type(value) is float and math.isfinite(value)):
        return value
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "..."
