"""Where a piece passes on its relative errors, only a few of its shares are worked out. The result is the same."""

import numpy as np
import pytest

from gaugeblock.contract.comparison import Comparison
from gaugeblock.judge import measure
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term

TOLERANCES = [
    {"relative": 1e-6},
    {"relative": 1e-6, "absolute": 1e-8},
    {"relative": 1e-6, "absolute": 1e-5},
    {"relative": 1e-6, "relative_floor": 1.0},
    {"relative": 1e-6, "absolute": 1e-8, "rule": "max"},
    {"relative": 1e-6, "scale": "peak"},
]


def sides(seed):
    chance = np.random.default_rng(seed)
    reference = chance.normal(size=(chance.integers(1, 4), 400)) * 10.0 ** chance.integers(-3, 4)
    changes = chance.random(reference.shape)
    if seed % 5 == 0:  # with ties
        reference, changes = np.ceil(np.abs(reference)), np.where(changes < 0.97, 0.2, 1)
    if seed % 7 == 0:
        reference[0, 5] = 0
    return reference, reference * (1 + changes * chance.choice([1e-9, 1e-9, 0.99e-6, 1.02e-6]))


def judged(tolerance, reference, actual):
    ledger = Ledger(Comparison(kind="table", reference="a", tolerance=tolerance))
    terms = [Term(f"t{n}") for n in range(len(reference))]
    ledger.judge(Piece(terms, reference, actual, range(reference.shape[1]), str))
    return ledger.result("q").to_dict()


@pytest.mark.parametrize("tolerance", TOLERANCES)
def test_narrowed_or_whole(monkeypatch, tolerance):
    whole = [judged(tolerance, *sides(seed)) for seed in range(60)]
    monkeypatch.setattr(measure, "_WORTH_NARROWING", 1)
    assert [judged(tolerance, *sides(seed)) for seed in range(60)] == whole


def test_a_passing_piece_keeps_only_its_contenders():
    reference = np.full(10_000, 100.0)
    actual = reference + 1e-7
    actual[[7, 9]] += 1e-6
    tolerance = Tolerance(relative=1e-6, absolute=1e-8)
    assert measure.measure(reference, actual, tolerance, may_narrow=True).at.tolist() == [7, 9]
    actual[8] += 1e-4
    failing = measure.measure(reference, actual, tolerance, may_narrow=True)
    assert (failing.at, failing.deviation.failed) == (None, 1)
