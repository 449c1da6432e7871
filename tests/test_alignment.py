"""The pieces that pair rows, against plain Python."""

import random
from collections import defaultdict

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock.compare.joints import repeated
from gaugeblock.compare.table.join import Index, stable_order
from gaugeblock.read.table.batch import Batch

# Few values, alike in their first or last bits, so that buckets and runs are crowded.
hashes = st.lists(
    st.builds(lambda high, low: (high << 61) + low, st.integers(0, 7), st.integers(0, 5)), min_size=1, max_size=40
)


@given(hashes)
def test_the_order_is_stable(values):
    assert stable_order(np.array(values, np.uint64)).tolist() == sorted(range(len(values)), key=values.__getitem__)


@given(hashes, st.lists(hashes, max_size=3), st.booleans())
def test_the_index_hands_out_each_row_once_and_in_order(held, lookups, is_unique):
    held = list(dict.fromkeys(held)) if is_unique else held
    index, waiting = Index(Batch({}, np.arange(len(held)) + 100, np.array(held, np.uint64))), defaultdict(list)
    for row, value in enumerate(held):
        waiting[value].append(row)
    for values in lookups:
        assert index.find(np.array(values, np.uint64)).tolist() == [
            waiting[v].pop(0) if waiting[v] else -1 for v in values
        ]
    left = [
        (row, value)
        for batch in index.left_over()
        for row, value in zip(batch.positions, batch.fingerprints, strict=True)
    ]
    assert left == sorted((row + 100, value) for value, rows in waiting.items() for row in rows)


def test_an_automatic_overlap_is_the_longest_one():
    chance = random.Random(0)
    for _ in range(3000):
        before, after = (np.array(chance.choices([0, 0, 1], k=chance.randint(0, 9))) for _ in range(2))
        longest = max(
            n for n in range(min(len(before), len(after)) + 1) if list(before[len(before) - n :]) == list(after[:n])
        )
        assert repeated("auto", len(before), len(after), lambda i, j, a=before, b=after: a[i] == b[j], "") == longest
