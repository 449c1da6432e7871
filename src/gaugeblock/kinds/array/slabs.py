"""Reading two variables slab by slab, and judging each slab."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from itertools import product
from threading import Lock
from typing import NamedTuple

import numpy as np

from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.dataset import NUMERIC, Dataset, Slab, Variable
from gaugeblock.formats.forking import made_beside
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.array.others import as_text, judge_others
from gaugeblock.vectors import Array

SLAB_VALUES = 1 << 19
_PIECE_VALUES = 1 << 17  # small enough to stay in the processor's cache
_WORTH_A_THREAD = 1 << 20  # values
WORTH_A_FORK = 1 << 21
LIBRARY = Lock()  # coordinates are looked up on the judging thread while the next slab is being read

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
    keeps_spacing: bool = False  # it is a coordinate, and no tolerance is named for it

    @property
    def is_one(self) -> bool:
        return self.actual is self.reference and not self.origin


class Slabs(NamedTuple):
    pair: Pair
    slab: Slab
    reference: Values
    actual: Values


def slabs_of(shape: tuple[int, ...], chunks: tuple[int, ...] | None) -> Iterator[Slab]:
    """Boxes of whole chunks, so that none is decompressed twice."""
    if 0 < math.prod(shape) <= SLAB_VALUES:
        return iter([tuple([slice(0, size) for size in shape])])
    box = [max(1, min(size, chunk)) for size, chunk in zip(shape, chunks or [1] * len(shape), strict=True)]
    box = box if math.prod(box) <= 16 * SLAB_VALUES else [1] * len(shape)
    for axis in reversed(range(len(shape))):
        box[axis] = max(1, min(shape[axis], box[axis] * max(1, SLAB_VALUES // math.prod(box))))
    steps = (
        [slice(n, min(n + step, size)) for n in range(0, size, step)] for size, step in zip(shape, box, strict=True)
    )
    return product(*steps)


@contextmanager
def reading(pairs: Sequence[Pair]) -> Iterator[Iterator[Slabs]]:
    """All their slabs. Where there is much to decompress, a fork reads the actual's."""
    wanted = [(pair, slab) for pair in pairs for slab in _slabs(pair)]
    compressed = sum(math.prod(pair.actual.shape) for pair in pairs if pair.actual.is_compressed and not pair.is_one)
    is_large = sum(math.prod(pair.actual.shape) for pair in pairs) > _WORTH_A_THREAD
    with made_beside(
        _of_the_actual, [each for each in wanted if not each[0].is_one], compressed > WORTH_A_FORK
    ) as actuals:
        slabs = (_beside_the_reference(pair, slab, actuals) for pair, slab in wanted)
        with closing(ahead(slabs, depth=1) if is_large else slabs) as read:
            yield read


def _slabs(pair: Pair) -> Iterator[Slab]:
    return slabs_of(pair.actual.shape, pair.reference.chunks or pair.actual.chunks)


def _beside_the_reference(pair: Pair, slab: Slab, actuals: Iterator[Values]) -> Slabs:
    if pair.origin:
        slab = tuple(slice(part.start + n, part.stop + n) for part, n in zip(slab, pair.origin, strict=True))
    with LIBRARY:
        reference = pair.reference.read(slab)
    return Slabs(pair, slab, reference, reference if pair.is_one else next(actuals))


def _of_the_actual(wanted: tuple[Pair, Slab]) -> Values:
    pair, slab = wanted
    with LIBRARY:
        return pair.actual.read(slab)


def positions_of(slab: Slab, shape: tuple[int, ...]) -> Array | range:
    """The flat indices of a slab's values."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    first = sum(part.start * stride for part, stride in zip(slab, strides, strict=True))
    last = sum((part.stop - 1) * stride for part, stride in zip(slab, strides, strict=True))
    if last - first + 1 == math.prod(part.stop - part.start for part in slab):
        return range(first, last + 1)
    return np.ravel(sum(axis * stride for axis, stride in zip(np.ogrid[slab], strides, strict=True)))


def namer(pair: Pair, positions: Array | range) -> Callable[[int], str]:
    def place(row: int) -> str:
        index = [int(n) for n in np.unravel_index(positions[row], pair.reference.shape)]
        labels = ", ".join(_coordinates(pair, index))
        return f"{pair.prefix}{pair.term.name}[{','.join(map(str, index))}]" + (f" ({labels})" if labels else "")

    return place


def _coordinates(pair: Pair, index: list[int]) -> Iterator[str]:
    for axis, n in zip(pair.reference.axes or (), index, strict=False):
        for name in pair.dataset.labels_of(axis, pair.term.name):
            coordinate = pair.dataset.variables.get(name)
            if coordinate and coordinate.shape and n < coordinate.shape[0] and name != pair.term.name:
                with LIBRARY:
                    values = coordinate.read((slice(n, n + 1), *[slice(None)] * (len(coordinate.shape) - 1)))[0].ravel()
                shown = map("{:.7g}".format, values) if values.dtype.kind == "f" else as_text(values)
                yield f"{name}={','.join(shown)}"


def pieces(pair: Pair, reference: Values, actual: Values, positions: Array | range) -> Iterator[Piece]:
    first, second = reference[0].reshape(1, -1), actual[0].reshape(1, -1)
    our_mask, their_mask = _as_a_line(reference[1]), _as_a_line(actual[1])
    for start in range(0, first.size, _PIECE_VALUES):
        rows = slice(start, start + _PIECE_VALUES)
        piece = Piece([pair.term], first[:, rows], second[:, rows], positions[rows], namer(pair, positions[rows]))
        piece.reference_missing, piece.actual_missing = _gaps(our_mask, rows), _gaps(their_mask, rows)
        piece.missing_is_marked, piece.shape = True, pair.reference.shape
        yield piece


def _as_a_line(mask: Array | None) -> Array | None:
    return None if mask is None else mask.reshape(1, -1)


def _gaps(mask: Array | None, rows: slice) -> Array | None:
    return mask[:, rows] if mask is not None and mask[:, rows].any() else None


def agrees(read: Slabs, ledger: Ledger) -> bool:
    """Whether all its values would pass. Nothing is recorded."""
    pair, _, first, second = read
    if first[0].dtype.kind not in NUMERIC or second[0].dtype.kind not in NUMERIC:
        return bool(np.array_equal(first[0], second[0]))
    return all(ledger.agrees(each).all() for each in pieces(pair, first, second, range(first[0].size)))


def judge_slab(read: Slabs, ledger: Ledger, judge: Callable[[Piece], None] | None = None) -> None:
    pair, slab, reference, actual = read
    shape = pair.reference.shape
    positions = range(reference[0].size) if reference[0].shape == shape else positions_of(slab, shape)
    with nullcontext() if pair.is_counted else ledger.uncounted():
        if reference[0].dtype.kind in NUMERIC and actual[0].dtype.kind in NUMERIC:
            for piece in pieces(pair, reference, actual, positions):
                (judge or ledger.judge)(piece)
        else:
            ours, theirs = (_with_gaps_spelled(*side).ravel() for side in (reference, actual))
            judge_others(pair.term.name, ours, theirs, namer(pair, positions), ledger)


def _with_gaps_spelled(values: Array, missing: Array | None) -> Array:
    return values if missing is None else np.where(missing, "(missing)", as_text(values).reshape(values.shape))
