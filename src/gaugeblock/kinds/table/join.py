"""Pairing rows in any order: the actual is indexed by fingerprint, and the reference streams past it."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from gaugeblock.formats.batch import Batch
from gaugeblock.formats.workers import Workers
from gaugeblock.kinds.table.held import Held, expanded, gathered
from gaugeblock.kinds.table.keys import CollisionError, Keys
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.limits import MIB
from gaugeblock.settings import amount_from
from gaugeblock.vectors import Array

_EXTRA_ROWS_AT_ONCE = 100_000
_USUAL_STEPS = 3  # from the start of a hash's bucket to its place
_MOST_SPLITS = 3  # rows that still do not fit then share a key, and no split parts them


def memory_budget() -> int:
    return int(amount_from("GAUGEBLOCK_JOIN_MB", 256) * MIB)


def stable_order(hashes: Array) -> Array:
    """`argsort(kind="stable")`, several times faster: a plain sort of hash and index in one word nearly does it."""
    bits = np.uint64(max(1, len(hashes) - 1).bit_length())
    packed = (hashes >> bits << bits) | np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    packed &= (np.uint64(1) << bits) - np.uint64(1)
    order = packed.view(np.int64)
    ordered = hashes[order]
    return order if (ordered[1:] >= ordered[:-1]).all() else order[np.argsort(ordered, kind="stable")]


def occurrences(values: Array, order: Array) -> Array:
    """For each value, how many equal ones come before it. `order` sorts them stably."""
    counts = np.empty(len(values), np.intp)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


class Index:
    """Hands out each row once. Rows with one key are handed out in their order."""

    def __init__(self, rows: Batch) -> None:
        assert rows.fingerprints is not None
        self._rows = Batch(rows.columns, rows.positions)
        self._order = stable_order(rows.fingerprints)
        self._sorted = rows.fingerprints[self._order]
        self._used = np.zeros(len(rows), bool)
        has_repeats = (self._sorted[1:] == self._sorted[:-1]).any()
        self._taken = np.zeros(len(rows), np.int32) if has_repeats else None  # counted at each run's start
        # Hashes are evenly spread, so their first bits lead almost straight to their place.
        self._shift = np.uint64(64 - len(rows).bit_length())
        self._buckets = np.zeros((1 << len(rows).bit_length()) + 1, np.int32)
        np.add.at(self._buckets[1:], (self._sorted >> self._shift).view(np.int64), np.int32(1))
        np.cumsum(self._buckets, out=self._buckets)

    def _first_not_below(self, hashes: Array) -> Array:
        places = self._buckets.take((hashes >> self._shift).view(np.int64)).astype(np.intp)
        for _ in range(_USUAL_STEPS):
            places += self._sorted.take(places, mode="clip") < hashes
        further = np.flatnonzero(self._sorted.take(places, mode="clip") < hashes)
        places[further] = np.searchsorted(self._sorted, hashes[further])
        return np.asarray(places.clip(0, len(self._sorted) - 1))

    def find(self, hashes: Array) -> Array:
        """For each hash, its row, or -1."""
        starts = self._first_not_below(hashes)
        slots = starts if self._taken is None else starts + self._taken[starts]
        if not np.diff(np.sort(hashes)).all():
            slots = slots + occurrences(hashes, stable_order(hashes))
        inside = slots.clip(0, len(self._sorted) - 1)
        found = (slots == inside) & (self._sorted[inside] == hashes) & ~self._used[inside]
        self._used[inside[found]] = True
        if self._taken is not None:
            np.add.at(self._taken, starts[found], np.int32(1))
        return np.where(found, self._order[inside], -1)

    def take(self, rows: Array) -> Batch:
        return Batch({name: gathered(column, rows) for name, column in self._rows.columns.items()}, range(len(rows)))

    def left_over(self) -> Iterator[Batch]:
        slots = np.flatnonzero(~self._used)
        slots = slots[np.argsort(self._order[slots])]
        for start in range(0, len(slots), _EXTRA_ROWS_AT_ONCE):
            chosen = slots[start : start + _EXTRA_ROWS_AT_ONCE]
            rows = self._order[chosen]
            positions = Batch({}, self._rows.positions).take(rows).positions
            yield Batch(self.take(rows).columns, positions, self._sorted[chosen])


def join(references: Iterator[Batch], actuals: Iterator[Batch], keys: Keys, judge: RowJudge, splits: int = 0) -> None:
    held, budget, workers = Held(), memory_budget(), judge.workers
    if workers:
        workers.expect_one_reader()
    for batch in actuals:
        held.add(batch)
        if held.size > budget and splits < _MOST_SPLITS:
            from gaugeblock.kinds.table.spill import partitions

            with closing(partitions(references, chain(held.release(), actuals), splits, budget)) as parts:
                for reference_part, actual_part in parts:
                    join(reference_part, actual_part, keys, judge, splits + 1)
            return
    if not held.size:
        for batch in map(expanded, references):
            judge.unpaired(batch, is_missing=True)
        return
    rows = held.whole()
    pa.default_memory_pool().release_unused()
    index = Index(rows)
    del rows  # the index has its own, sorted, fingerprints
    found = (_look_up(reference, index, workers) for reference in map(expanded, references))
    for reference, is_missing, partners in workers.in_hand(found) if workers else found:
        if is_missing.any():
            judge.unpaired(reference.take(np.flatnonzero(is_missing)), is_missing=True)
            reference = reference.take(np.flatnonzero(~is_missing))
        if len(reference):
            _judge_confirmed(reference, partners(), keys, judge)
    for batch in index.left_over():
        note_extra(batch, keys, judge)


def _look_up(reference: Batch, index: Index, workers: Workers | None) -> tuple[Batch, Array, Callable[[], Batch]]:
    """The rows, which of them have no partner, and a function that gives the partners of the rest."""
    assert reference.fingerprints is not None
    rows = index.find(reference.fingerprints)
    gather = partial(index.take, rows[rows >= 0])
    return reference, rows < 0, workers.start(gather) if workers else gather


def note_extra(batch: Batch, keys: Keys, judge: RowJudge) -> None:
    judge.unpaired(batch, is_missing=False)
    if batch.fingerprints is not None:
        keys.unpaired_actual.append(batch.fingerprints)


def _judge_confirmed(reference: Batch, actual: Batch, keys: Keys, judge: RowJudge) -> None:
    if (unequal := keys.unequal(reference, actual)) is not None:
        # Either two keys share a fingerprint, or two numeric keys are in one cluster and still too far apart.
        rows = np.flatnonzero(unequal)
        if any(keys.identity(reference, row) != keys.identity(actual, row) for row in rows[:100].tolist()):
            raise CollisionError
        judge.unpaired(reference.take(rows), is_missing=True)
        judge.unpaired(actual.take(rows), is_missing=False)
        rows = np.flatnonzero(~unequal)
        reference, actual = reference.take(rows), actual.take(rows)
    if len(reference):
        judge.aligned(reference, actual)
