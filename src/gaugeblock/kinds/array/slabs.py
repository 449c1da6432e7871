"""Reading two variables slab by slab, and judging each slab."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from itertools import groupby, product, zip_longest
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.formats.dataset import NUMERIC, Dataset, Later, Slab, Variable
from gaugeblock.formats.workers import Workers
from gaugeblock.judge.assessment import Assessment
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.array.others import as_text, judge_others
from gaugeblock.vectors import Array

SLAB_VALUES = 1 << 18
_PIECE_VALUES = 1 << 17  # small enough to stay in the processor's cache
_LARGEST_CHUNK = 32  # slabs; one that is larger is cut
_MOST_CHUNKS = 4096  # in a slab, as HDF5 takes several kB for each
_RECORD_BYTES = 32  # a slab of wider records has fewer of them
WORTH_THREADS = 1 << 20  # values in all
WORTH_HANDING_OVER = 1 << 14  # values of one slab

Values = tuple[Array, Array | None]
Assessed = Sequence[tuple[Piece, list[Assessment] | None]]  # a slab's pieces, if a thread has done their arithmetic
Judge = Callable[[Piece, list[Assessment] | None], None]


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

    @property
    def has_numbers(self) -> bool:
        return self.reference[0].dtype.kind in NUMERIC and self.actual[0].dtype.kind in NUMERIC

    def positions(self, some: slice = slice(None)) -> Array | range:
        values, shape = self.reference[0], self.pair.reference.shape
        return (
            range(values.size)[some] if not self.slab or values.shape == shape else _positions(self.slab, shape, some)
        )


def slabs_of(shape: tuple[int, ...], chunks: tuple[int, ...] | None, most: int) -> Iterator[Slab]:
    """Boxes of about `most` values, and of whole chunks, so that none is decompressed twice."""
    if 0 < math.prod(shape) <= most and not chunks:
        return iter([tuple([slice(0, size) for size in shape])])
    box = [max(1, min(size, chunk)) for size, chunk in zip(shape, chunks or [1] * len(shape), strict=True)]
    if math.prod(box) > _LARGEST_CHUNK * most:
        box = [1] * len(shape)
    elif chunks:
        most = min(most, _MOST_CHUNKS * math.prod(box))
    for axis in reversed(range(len(shape))):
        box[axis] = max(1, min(shape[axis], box[axis] * max(1, most // math.prod(box))))
    steps = (
        [slice(n, min(n + step, size)) for n in range(0, size, step)] for size, step in zip(shape, box, strict=True)
    )
    return product(*steps)


@contextmanager
def reading(pairs: Sequence[Pair], ledger: Ledger) -> Iterator[Iterator[tuple[Slabs, Assessed]]]:
    """All their slabs. This thread alone calls the libraries; where there is much, others inflate and assess it."""
    is_large = sum(math.prod(pair.actual.shape) for pair in pairs) > WORTH_THREADS
    with closing(Workers()) if is_large else nullcontext() as workers:
        started = (_started(pair, slab, ledger, workers) for pair, slab in _in_order(pairs))
        yield map(operator.call, workers.in_hand(started) if workers else started)


def _in_order(pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Slab]]:
    """One variable after another, except that the fields of a compound take turns within each slab."""

    for compound, group in groupby(pairs, lambda pair: pair.reference.compound or pair.actual.compound):
        if compound is None:
            yield from ((pair, slab) for pair in group for slab in _slabs(pair, SLAB_VALUES))
            continue
        records = max(1, SLAB_VALUES * _RECORD_BYTES // max(_RECORD_BYTES, compound.record_bytes))
        fields = list(group)
        widths = (math.prod(pair.reference.shape[compound.rank :]) for pair in fields)
        turns = zip_longest(
            *(_slabs(pair, records * max(1, width)) for pair, width in zip(fields, widths, strict=True))
        )
        for slabs in turns:
            yield from ((pair, slab) for pair, slab in zip(fields, slabs, strict=True) if slab is not None)


def _slabs(pair: Pair, most: int) -> Iterator[Slab]:
    return slabs_of(pair.actual.shape, pair.reference.chunks or pair.actual.chunks, most)


def _started(pair: Pair, own: Slab, ledger: Ledger, workers: Workers | None) -> Callable[[], tuple[Slabs, Assessed]]:
    """`own` is the actual's slab."""
    slab = own
    if pair.origin:
        slab = tuple(slice(part.start + n, part.stop + n) for part, n in zip(own, pair.origin, strict=True))
    if workers and math.prod(part.stop - part.start for part in slab) < WORTH_HANDING_OVER:
        workers = None
    reference = _fetched(pair.reference, slab, workers)
    actual = None if pair.is_one else _fetched(pair.actual, own, workers)

    def read() -> tuple[Slabs, Assessed]:
        ours = reference()
        both = Slabs(pair, slab, ours, actual() if actual else ours)
        return both, _assessed(both, ledger) if workers else ()

    return workers.start(read) if workers else read


def _fetched(variable: Variable, slab: Slab, workers: Workers | None) -> Callable[[], Values]:
    stored: Any = variable.fetch(slab)
    if workers and isinstance(stored, Later) and stored.inflates:
        return workers.start(variable.interpreted, stored)
    return partial(variable.interpreted, stored)


def _assessed(read: Slabs, ledger: Ledger) -> Assessed:
    """A slab that is one large chunk is left, as its figures would take several times its memory."""
    if not read.has_numbers or read.reference[0].size > SLAB_VALUES:
        return ()
    return [(piece, ledger.assessor.ahead(piece)) for piece in _pieces(read)]


def _positions(slab: Slab, shape: tuple[int, ...], some: slice = slice(None)) -> Array | range:
    """The flat indices of some of a slab's values."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    first = sum(part.start * stride for part, stride in zip(slab, strides, strict=True))
    last = sum((part.stop - 1) * stride for part, stride in zip(slab, strides, strict=True))
    count = math.prod(part.stop - part.start for part in slab)
    if last - first + 1 == count:
        return range(first, last + 1)[some]
    wanted, row = range(count)[some], np.arange(slab[-1].start, slab[-1].stop)
    starts = np.ravel(sum(axis * stride for axis, stride in zip(np.ogrid[slab[:-1]], strides, strict=False)))
    first_row, skipped = divmod(wanted.start, len(row))
    rows = starts[first_row : math.ceil(wanted.stop / len(row)), np.newaxis] + row
    return np.asarray(rows.ravel()[skipped : skipped + len(wanted)])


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
                values = coordinate.read((slice(n, n + 1), *[slice(None)] * (len(coordinate.shape) - 1)))[0].ravel()
                shown = map("{:.7g}".format, values) if values.dtype.kind == "f" else as_text(values)
                yield f"{name}={','.join(shown)}"


def _pieces(read: Slabs) -> Iterator[Piece]:
    pair, reference, actual = read.pair, read.reference, read.actual
    first, second = reference[0].reshape(1, -1), actual[0].reshape(1, -1)
    our_mask, their_mask = _as_a_line(reference[1]), _as_a_line(actual[1])
    for start in range(0, first.size, _PIECE_VALUES):
        rows = slice(start, start + _PIECE_VALUES)
        positions = read.positions(rows)
        piece = Piece([pair.term], first[:, rows], second[:, rows], positions, namer(pair, positions))
        piece.reference_missing, piece.actual_missing = _gaps(our_mask, rows), _gaps(their_mask, rows)
        piece.missing_is_marked, piece.shape = True, pair.reference.shape
        yield piece


def _as_a_line(mask: Array | None) -> Array | None:
    return None if mask is None else mask.reshape(1, -1)


def _gaps(mask: Array | None, rows: slice) -> Array | None:
    return mask[:, rows] if mask is not None and mask[:, rows].any() else None


def agrees(read: Slabs, ledger: Ledger) -> bool:
    """Whether all its values would pass. Nothing is recorded."""
    if not read.has_numbers:
        return bool(np.array_equal(read.reference[0], read.actual[0]))
    return all(ledger.assessor.agrees(each).all() for each in _pieces(read))


def judge_slab(read: Slabs, assessed: Assessed, ledger: Ledger, judge: Judge | None = None) -> None:
    with nullcontext() if read.pair.is_counted else ledger.uncounted():
        if read.has_numbers:
            for piece, assessments in assessed or ((each, None) for each in _pieces(read)):
                (judge or ledger.judge)(piece, assessments)
        else:
            ours, theirs = (_with_gaps_spelled(*side).ravel() for side in (read.reference, read.actual))
            judge_others(read.pair.term.name, ours, theirs, namer(read.pair, read.positions()), ledger)


def _with_gaps_spelled(values: Array, missing: Array | None) -> Array:
    return values if missing is None else np.where(missing, "(missing)", as_text(values).reshape(values.shape))
