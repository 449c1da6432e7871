"""A ledger, and pieces for it as a comparator would make them."""

import numpy as np

from gaugeblock import Comparison, Ledger
from gaugeblock.judge.piece import Piece, Term


def ledger(**keys):
    return Ledger(Comparison(reference="a", **keys))


def piece(terms, reference, actual, start=0, **more):
    """A line of values for each term. None is a missing value, with 99 beneath it."""

    def split(lines):
        missing = np.array([[value is None for value in line] for line in lines])
        values = np.array([[99.0 if value is None else value for value in line] for line in lines])
        return values, missing if missing.any() else None

    (ours, our_gaps), (theirs, their_gaps) = split(reference), split(actual)
    terms = [Term(each) if isinstance(each, str) else each for each in terms]
    positions = range(start, start + ours.shape[1])
    gaps = {"reference_missing": our_gaps, "actual_missing": their_gaps}
    return Piece(terms, ours, theirs, positions, lambda row: f"row {start + row}", **gaps, **more)


def result_of(*pieces, **keys):
    book = ledger(**keys)
    for each in pieces:
        book.judge(each)
    return book.result("q")
