"""Whatever sequences of numbers a comparator has in hand, as a piece."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.judge.piece import Piece, Term, matrix_cells
from gaugeblock.vectors import Array


def shape_of(values: Any) -> tuple[int, ...]:
    return tuple(np.shape(values))


def as_piece(term: str, reference: Any, actual: Any, start: int, place: Callable[[int], str] | None) -> Piece:
    """The two have one shape. A masked value is missing, and must be so on both sides."""
    shape = shape_of(reference)

    def index_of(row: int) -> str:
        if len(shape) > 1 and not start:
            return f"{term}[{','.join(map(str, np.unravel_index(row, shape)))}]"
        return f"{term}[{start + row}]"

    def cells(positions: Array) -> tuple[Array, Array]:
        rows, columns = matrix_cells(shape, positions - start)
        return start + rows, start + columns

    (first, first_missing), (second, second_missing) = _line(term, reference), _line(term, actual)
    piece = Piece([Term(term)], first, second, range(start, start + first.size), place or index_of)
    piece.reference_missing, piece.actual_missing = first_missing, second_missing
    piece.missing_is_marked = True
    if len(shape) > 1:
        piece.grid = cells
    return piece


def _line(term: str, given: Any) -> tuple[Array, Array | None]:
    if type(given) is np.ndarray:  # making a masked array of it would take twenty times as long
        values, mask = given.reshape(1, -1), None
    else:
        masked = np.ma.asarray(given)
        values, mask = np.ma.getdata(masked).reshape(1, -1), np.ma.getmaskarray(masked).reshape(1, -1)
    if values.dtype.kind == "b":
        values = values.astype(np.uint8)
    elif values.dtype.kind == "O" and all(isinstance(value, int | float | np.integer) for value in values.flat):
        values = np.array([[value.item() if isinstance(value, np.generic) else value for value in values.flat]], object)
    elif values.dtype.kind not in "iufc":
        raise JobError("schema-mismatch", f"{term} holds something other than numbers")
    return values.astype(values.dtype.newbyteorder("="), copy=False), mask if mask is not None and mask.any() else None
