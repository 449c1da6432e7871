"""Pairing rows. Both sides stream in step while their keys agree, and only then does a join begin."""

from collections.abc import Iterator
from itertools import chain

from gaugeblock.formats.batch import Batch
from gaugeblock.kinds.table.join import join, note_extra
from gaugeblock.kinds.table.keys import Keys
from gaugeblock.kinds.table.rows import RowJudge


def align(references: Iterator[Batch], actuals: Iterator[Batch], keys: Keys, judge: RowJudge) -> None:
    references, actuals = filter(len, _noted(references, keys)), filter(len, actuals)
    reference, actual = next(references, None), next(actuals, None)
    while reference is not None and actual is not None:
        count = min(len(reference), len(actual))
        first, second = reference.slice(0, count), actual.slice(0, count)
        if keys.unequal(first, second) is not None:
            join(chain([reference], references), map(keys.stamped, chain([actual], actuals)), keys, judge)
            return
        judge.aligned(first, second)
        reference = reference.slice(count, len(reference)) if count < len(reference) else next(references, None)
        actual = actual.slice(count, len(actual)) if count < len(actual) else next(actuals, None)
    for batch in chain([reference], references) if reference is not None else ():
        judge.unpaired(batch, is_missing=True)
    for batch in chain([actual], actuals) if actual is not None else ():
        note_extra(keys.stamped(batch), keys, judge)


def _noted(references: Iterator[Batch], keys: Keys) -> Iterator[Batch]:
    for batch in references:
        keys.note(batch)
        yield batch
