"""Variables that are not plain numbers: text, truth values, dates, and lists of varying length."""

from collections.abc import Callable

import numpy as np

from gaugeblock.formats.attributes import text_of
from gaugeblock.formats.dataset import NUMERIC
from gaugeblock.judge.ledger import Ledger
from gaugeblock.vectors import Array

Place = Callable[[int], str]


def as_text(values: Array) -> Array:
    return np.array([text_of(value) for value in values.ravel().tolist()], object)


def judge_others(name: str, reference: Array, actual: Array, place: Place, ledger: Ledger) -> None:
    """Two vectors of one length."""
    kinds = {reference.dtype.kind, actual.dtype.kind}
    are_lists = {side.dtype == object and isinstance(side[0], np.ndarray) for side in (reference, actual)}
    is_same_type = len(kinds) == 1 or kinds <= set("SUOT")
    if not is_same_type or len(are_lists) > 1 or reference.dtype.names != actual.dtype.names:
        ledger.fail("schema-mismatch", "the types differ", name, name, str(reference.dtype), str(actual.dtype))
        if reference.dtype.kind in NUMERIC:
            ledger.lose(f"the numbers of variable {name}")
    elif are_lists == {True}:
        _judge_lists(name, reference, actual, place, ledger)
    elif reference.dtype.names:
        for field in reference.dtype.names:
            _judge_items(f"{name}.{field}", reference[field], actual[field], place, ledger)
    else:
        _judge_equal(name, reference, actual, place, ledger)


def _judge_lists(name: str, reference: Array, actual: Array, place: Place, ledger: Ledger) -> None:
    ours, theirs = (np.array([len(items) for items in side]) for side in (reference, actual))

    def lengths(row: int) -> tuple[str, int, int]:
        return place(row), int(ours[row]), int(theirs[row])

    ledger.fail_each("schema-mismatch", "the lengths differ", name, np.flatnonzero(ours != theirs), lengths)
    if (theirs < ours).any():
        ledger.lose(f"part of variable {name}")
    rows = np.flatnonzero((ours == theirs) & (ours > 0))
    starts = np.cumsum(ours[rows]) - ours[rows]

    def item_place(index: int) -> str:
        n = int(np.searchsorted(starts, index, "right")) - 1
        return f"{place(int(rows[n]))}[{index - starts[n]}]"

    if len(rows):
        _judge_items(name, np.concatenate(reference[rows]), np.concatenate(actual[rows]), item_place, ledger)


def _judge_items(name: str, reference: Array, actual: Array, place: Place, ledger: Ledger) -> None:
    """Items of any type, along the first axis."""
    if reference.shape != actual.shape:
        ledger.fail("schema-mismatch", "the shapes differ", name, name, str(reference.shape), str(actual.shape))
        return
    width = reference.size // len(reference)

    def value_place(index: int) -> str:
        return place(index // width)

    if reference.dtype.kind in NUMERIC and actual.dtype.kind in NUMERIC:
        ledger.numbers(name, reference.ravel(), actual.ravel(), value_place)
    elif width:
        judge_others(name, reference.ravel(), actual.ravel(), value_place, ledger)


def _judge_equal(name: str, reference: Array, actual: Array, place: Place, ledger: Ledger) -> None:
    if reference.dtype.kind != actual.dtype.kind or reference.dtype.kind in "OV":
        reference, actual = as_text(reference), as_text(actual)
    ledger.count(reference.size)

    def cells(row: int) -> tuple[str, str, str]:
        return place(row), as_text(reference[row : row + 1])[0], as_text(actual[row : row + 1])[0]

    ledger.fail_each("content-mismatch", "the value differs", name, np.flatnonzero(reference != actual), cells)
