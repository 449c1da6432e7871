"""Reading two variables slab by slab, and judging each slab."""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import product
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.formats.dataset import NUMERIC, Dataset, Slab, Variable
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.vectors import Array

SLAB_VALUES = 1 << 19
_PIECE_VALUES = 1 << 16  # small enough to stay in the processor's cache
_LIBRARY = Lock()  # coordinates are looked up on the judging thread while the next slab is being read

Values = tuple[Array, Array | None]


class Pair(NamedTuple):
    """The actual covers the reference from `origin` on; by default, all of it."""

    term: Term
    reference: Variable
    actual: Variable
    dataset: Dataset
    origin: tuple[int, ...] | None = None
    is_counted: bool = True
    prefix: str = ""


class Slabs(NamedTuple):
    pair: Pair
    slab: Slab
    reference: Values
    actual: Values


def slabs_of(shape: tuple[int, ...], chunks: tuple[int, ...] | None) -> Iterator[Slab]:
    """Boxes of whole chunks, so that none is decompressed twice."""
    box = [max(1, min(size, chunk)) for size, chunk in zip(shape, chunks or [1] * len(shape), strict=True)]
    box = box if math.prod(box) <= 16 * SLAB_VALUES else [1] * len(shape)
    for axis in reversed(range(len(shape))):
        box[axis] = max(1, min(shape[axis], box[axis] * max(1, SLAB_VALUES // math.prod(box))))
    steps = (
        [slice(n, min(n + step, size)) for n in range(0, size, step)] for size, step in zip(shape, box, strict=True)
    )
    return product(*steps)


def read_slabs(pair: Pair) -> Iterator[Slabs]:
    for slab in slabs_of(pair.actual.shape, pair.reference.chunks or pair.actual.chunks):
        moved = slab
        if pair.origin:
            moved = tuple(slice(part.start + n, part.stop + n) for part, n in zip(slab, pair.origin, strict=True))
        with _LIBRARY:
            read = Slabs(pair, moved, pair.reference.read(moved), pair.actual.read(slab))
        yield read


def _positions(slab: Slab, shape: tuple[int, ...]) -> Array | range:
    """The flat indices of a slab's values."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    first = sum(part.start * stride for part, stride in zip(slab, strides, strict=True))
    last = sum((part.stop - 1) * stride for part, stride in zip(slab, strides, strict=True))
    if last - first + 1 == math.prod(part.stop - part.start for part in slab):
        return range(first, last + 1)
    return np.ravel(sum(axis * stride for axis, stride in zip(np.ogrid[slab], strides, strict=True)))


def _namer(pair: Pair, positions: Array | range) -> Callable[[int], str]:
    def place(row: int) -> str:
        index = [int(n) for n in np.unravel_index(positions[row], pair.reference.shape)]
        labels = ", ".join(_coordinates(pair, index))
        return f"{pair.prefix}{pair.term.name}[{','.join(map(str, index))}]" + (f" ({labels})" if labels else "")

    return place


def _coordinates(pair: Pair, index: list[int]) -> Iterator[str]:
    for axis, n in zip(pair.reference.axes or (), index, strict=False):
        for name in pair.dataset.coordinates.get(axis, ()):
            coordinate = pair.dataset.variables.get(name)
            if coordinate and coordinate.shape and n < coordinate.shape[0] and name != pair.term.name:
                with _LIBRARY:
                    values = coordinate.read((slice(n, n + 1), *[slice(None)] * (len(coordinate.shape) - 1)))[0].ravel()
                shown = map("{:.7g}".format, values) if values.dtype.kind == "f" else as_text(values)
                yield f"{name}={','.join(shown)}"


def as_text(values: Array) -> Array:
    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode(errors="backslashreplace")
        return repr(value.tolist()) if isinstance(value, np.ndarray) else str(value)

    return np.array([text(value) for value in values.ravel().tolist()], object)


def pieces(pair: Pair, reference: Values, actual: Values, positions: Array | range) -> Iterator[Piece]:
    first, second = reference[0].reshape(1, -1), actual[0].reshape(1, -1)
    masks = [None if mask is None else mask.reshape(1, -1) for mask in (reference[1], actual[1])]
    for start in range(0, first.size, _PIECE_VALUES):
        rows = slice(start, start + _PIECE_VALUES)
        piece = Piece([pair.term], first[:, rows], second[:, rows], positions[rows], _namer(pair, positions[rows]))
        gaps = (mask[:, rows] if mask is not None and mask[:, rows].any() else None for mask in masks)
        piece.reference_missing, piece.actual_missing = gaps
        piece.missing_is_marked, piece.shape = True, pair.reference.shape
        yield piece


def judge_slab(read: Slabs, ledger: Ledger) -> None:
    pair, slab, reference, actual = read
    positions = _positions(slab, pair.reference.shape)
    with nullcontext() if pair.is_counted else ledger.uncounted():
        if reference[0].dtype.kind in NUMERIC and actual[0].dtype.kind in NUMERIC:
            for piece in pieces(pair, reference, actual, positions):
                ledger.judge(piece)
        else:
            _judge_others(pair, reference[0].ravel(), actual[0].ravel(), _namer(pair, positions), ledger)


def _item_of(place: Callable[[int], str], row: int, item: int) -> str:
    return f"{place(row)}[{item}]"


def _judge_others(pair: Pair, reference: Array, actual: Array, place: Callable[[int], str], ledger: Ledger) -> None:
    """Strings, booleans and dates must be equal."""
    name, kinds = pair.term.name, {reference.dtype.kind, actual.dtype.kind}
    if len(kinds) > 1 and not kinds <= set("SUOT"):
        ledger.fail("schema-mismatch", "the types differ", name, name, str(reference.dtype), str(actual.dtype))
        return
    if all(
        side.dtype == object and isinstance(side[0], np.ndarray) and side[0].dtype.kind in NUMERIC
        for side in (reference, actual)
    ):
        for row, (ours, theirs) in enumerate(zip(reference, actual, strict=True)):  # lists of varying length
            ledger.numbers(name, ours, theirs, partial(_item_of, place, row))
        return
    if len(kinds) > 1 or kinds & set("OV"):
        reference, actual = as_text(reference), as_text(actual)
    ledger.count(reference.size)

    def cells(row: int) -> tuple[str, str, str]:
        return place(row), as_text(reference[row : row + 1])[0], as_text(actual[row : row + 1])[0]

    ledger.fail_each("content-mismatch", "the value differs", name, np.flatnonzero(reference != actual), cells)
